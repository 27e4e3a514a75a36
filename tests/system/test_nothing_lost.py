"""Outputs that must not destroy anything, and inputs that must be refused at once."""

import json
import os
import resource
from pathlib import Path

import numpy as np
import pytest
from conftest import distances, needs, read_picture, report, run, write_nrrd
from PIL import Image

TINY = ["--size", "64x48", "--samples", 1]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@needs("ffmpeg")
@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.webm", "v.mov", "v.gif"])
def test_a_disk_that_fills_anywhere_in_a_video_leaves_the_old_file(name, monkeypatch):
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")
    command = ["render", "builtin:gyroid:16", "--movie", "turntable", "--frames", 6, *TINY, "-o", name]
    run(*command)
    size = Path(name).stat().st_size
    Path(name).write_text("old")
    for room in (100, size - 50):
        done = run(*command, status=1, preexec_fn=lambda n=room: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n)))
        assert name in done.stderr and "space" in done.stderr
        assert contents() == {Path(name): b"old"}


@pytest.mark.parametrize(
    "command",
    [
        "render slices -o slices/s_0002.png",
        "render slices/s_0000.png --sequence -o slices/s_0002.png",
        "render slices -o link.png",
        "render scene.json --movie turntable --frames 3 -o slices/s.png",
        "extract scene.json -o new.ply --table scene.json",
        "extract text.nhdr -o new.ply --table data.csv",
        "extract slices -o new.ply --table both.json --save-scene ./both.json",
        "extract slices -o dangling.ply --table new.csv",
    ],
)
def test_an_output_never_replaces_an_input_or_another_output(command):
    os.mkdir("slices")
    for z, layer in enumerate(distances((4, 4, 4), (1, 1, 1))):
        Image.fromarray((40 * layer).astype(np.uint8)).save(f"slices/s_000{z}.png")
    Path("scene.json").write_text('{"inkvis_scene": 1, "file": "slices"}')
    Path("text.nhdr").write_text(
        "NRRD0004\ntype: int\ndimension: 3\nsizes: 2 2 2\nencoding: text\ndata file: data.csv\n"
    )
    Path("data.csv").write_text("1\n2\n3\n4\n5\n6\n7\n8\n")
    os.symlink("slices/s_0001.png", "link.png")
    os.symlink("new.csv", "dangling.ply")
    before = contents()
    said = run(*command.split(), status=2).stderr
    assert "choose another name" in said or "its own name" in said
    assert contents() == before


def test_a_scene_may_be_saved_over_itself():
    Path("s.json").write_text('{"inkvis_scene": 1, "file": "builtin:sphere:8"}')
    run("extract", "s.json", "--cap", "--save-scene", "s.json")
    assert json.loads(Path("s.json").read_text())["cap"]


def test_writing_through_links_keeps_them_even_where_their_target_is_new():
    os.mkdir("elsewhere")
    os.symlink("elsewhere/second.ply", "first.ply")
    os.symlink("mesh.ply", "elsewhere/second.ply")
    run("extract", "builtin:sphere:8", "-o", "first.ply")
    assert Path("first.ply").is_symlink() and Path("elsewhere/mesh.ply").read_bytes().startswith(b"ply")
    os.symlink("loop.ply", "loop.ply")
    assert "loop.ply" in run("extract", "builtin:sphere:8", "-o", "loop.ply", status=1).stderr
    assert Path("loop.ply").is_symlink()


@needs("strace")
def test_a_file_reaches_the_disk_before_it_takes_its_name():
    run(
        "extract",
        "builtin:sphere:8",
        "--backend",
        "cpu",
        "-o",
        "m.ply",
        through=["strace", "-o", "calls", "-e", "fsync,/rename.*"],
    )
    assert [line[:5] for line in Path("calls").read_text().splitlines()[:2]] == ["fsync", "renam"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"iso":' + "[" * 400_000 + "]" * 400_000 + "}", "nested more than 16"),
        ("{" + ",".join(f'"{i}":0' for i in range(100_000)) + "}", "over 4096 keys"),
        ("[" + "{}," * 300_000 + "{}]", "over 4096 keys"),
        (" " * 9_000_000, "over 8.0 MiB"),
        (None, "not an ordinary file"),
    ],
    ids=["deep", "keys", "objects", "long", "pipe"],
)
def test_a_scene_past_the_limits_is_refused(text, words):
    os.mkfifo("s.json") if text is None else Path("s.json").write_text(text)
    said = run("extract", "s.json", status=1).stderr
    assert "s.json" in said and words in said


def test_a_scene_reloads_a_file_whose_name_is_not_utf_8():
    name = os.fsdecode(b"t\xeate.nrrd")
    write_nrrd(name, distances((8, 8, 8), (3, 3, 3)))
    first = report("extract", name, "--iso", 2.5, "--save-scene", "s.json")
    assert report("extract", "s.json")["triangles"] == first["triangles"] > 0


@pytest.mark.parametrize("mode", ["mesh", "rays", "volume", "mip"])
def test_any_scale_within_the_limits_gives_the_same_picture_and_others_are_refused(mode):
    write_nrrd("v.nrrd", 6 - distances((16, 16, 16), (7, 8, 7)))

    def picture(*options, status=0):
        said = run("render", "v.nrrd", "--mode", mode, "--iso", 0, *TINY, *options, "-o", "p.png", status=status).stderr
        return said if status else read_picture("p.png")

    plain = picture()
    for spacing in ("1e-30", "1e30"):
        assert np.abs(picture("--spacing", ",".join([spacing] * 3)) - plain).mean() < 0.2
    for spacing in ("1e-40,1e-40,1e-40", "1e160,1e160,1e160", "1,1,1e-20"):
        assert "limit" in picture("--spacing", spacing, status=1)
    for extreme in (["--spacing", "1,1,1e-9"], ["--radius", "1e300"], ["--radius", "1e-300"], ["--focus", "1e20,0,0"]):
        assert picture(*extreme).shape == plain.shape


@pytest.mark.parametrize("limit", ["1G", "1M"])
@pytest.mark.parametrize("kind", [np.float64, np.int32])
def test_denoising_does_not_depend_on_an_offset(kind, limit):
    samples = np.round(
        100 - 10 * distances((96, 24, 24), (11, 12, 20)) + np.random.default_rng(1).normal(0, 5, (96, 24, 24))
    )
    results = []
    for offset in (0, 1e9):
        np.save("v.npy", (samples + offset).astype(kind))
        results.append(report("extract", "v.npy", "--denoise", 1, "--iso", offset + 20.25, "--memory-limit", limit))
    assert results[0]["triangles"] == results[1]["triangles"] and results[0]["streamed"] == (limit != "1G")
    assert results[0]["volume"] == pytest.approx(results[1]["volume"], rel=1e-6)


def test_a_scene_saved_through_a_link_to_another_folder_reloads():
    np.save("v.npy", distances((4, 4, 4), (1, 1, 1)))
    os.makedirs("far/away")
    os.symlink("far/away/scene.json", "near.json")
    made = run("extract", "v.npy", "--iso", 1.5, "--save-scene", "near.json").stdout
    assert run("extract", "near.json").stdout == run("extract", "far/away/scene.json").stdout == made
