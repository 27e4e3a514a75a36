import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, distances, needs, read_picture, report, run, write_nrrd
from PIL import Image

SMALL = ["--size", "160x120", "--samples", "1"]


def picture(*arguments):
    run("render", *arguments, *SMALL, "-o", "p.png")
    return read_picture("p.png")


@pytest.mark.parametrize("mode", ["mesh", "rays", "volume", "mip"])
@pytest.mark.parametrize("space", ["lps", "ras"])
def test_nothing_is_mirrored(mode, space):
    """A ball on the patient's left, towards the head, is seen top right from the front."""
    samples = np.maximum(6 - distances((40, 40, 40), (8, 20, 30)), 0)
    write_nrrd("v.nrrd", samples, "space: LPS", "space directions: (-1,0,0) (0,1,0) (0,0,1)")
    alpha = picture(
        "v.nrrd", "--iso", 1, "--mode", mode, "--space", space, "--view", "front", "--transparent", "--no-outline"
    )[..., 3]
    rows, columns = np.nonzero(alpha > 100)
    assert len(rows) > 100 and rows.max() < 60 and columns.min() > 80


def test_uneven_slices_are_drawn_where_they_lie():
    coordinates = [range(9), range(9), [0, 1, 2, 3, 4, 8, 12, 16, 20]]
    axes = "".join(
        f"{n}_COORDINATES 9 float\n{' '.join(map(str, c))}\n" for n, c in zip("XYZ", coordinates, strict=True)
    )
    values = " ".join(map(str, (3.2 - distances((9, 9, 9), (4, 4, 4))).ravel()))
    Path("v.vtk").write_text(
        f"# vtk DataFile Version 3.0\nt\nASCII\nDATASET RECTILINEAR_GRID\nDIMENSIONS 9 9 9\n{axes}"
        f"POINT_DATA 729\nSCALARS s float\nLOOKUP_TABLE default\n{values}\n"
    )
    for mode in ("mesh", "rays"):
        view = ["--view", "front", "--orthographic", "--radius", 12, "--transparent", "--no-outline"]
        rows = np.nonzero(picture("v.vtk", "--iso", 0, "--mode", mode, *view)[..., 3] > 20)[0]
        assert (rows.min(), rows.max()) == pytest.approx((60 - 6.8 * 5, 60 + 9.2 * 5), abs=2)


def test_a_volume_is_hidden_by_the_surface_in_front_of_it():
    fog = ["builtin:sphere:40", "--iso", 0.6, "--mode", "volume", "--no-lighting", "--colour", "ff0000"]
    fog += ["--transfer", "0.7:0:0000ff,0.75:0.9:0000ff"]
    assert picture(*fog)[60, 80, 2] > 200
    red, _, blue, _ = picture(*fog, "--with-surfaces")[60, 80]
    assert red > 150 and blue < 60


def test_a_scene_gives_the_same_picture_after_moving(balls):
    options = ["--iso", "0,3", "--opacity", "0.4,1", "--azimuth", 70, "--box", "2:50,:,:", "--scale-bar"]
    first = picture(balls, *options, "--save-scene", "s.json")
    os.mkdir("moved")
    for name in (balls, "s.json"):
        shutil.move(name, "moved")
    assert (picture("moved/s.json") == first).all()
    os.remove(f"moved/{balls}")
    assert "no longer at" in run("render", "moved/s.json", "-o", "p.png", status=1).stderr


def test_silhouettes_and_a_hollow_cut_are_stored_only_when_asked_for(balls):
    usual = picture(balls, "--iso", 0, "--clip", "--save-scene", "usual.json")
    assert not {"silhouettes", "solid-cut"} & json.loads(Path("usual.json").read_text()).keys()
    for flag in ("--silhouettes", "--no-solid-cut"):
        changed = picture("usual.json", flag, "--save-scene", f"{flag[2:]}.json")
        assert (changed != usual).any()
        assert (picture(f"{flag[2:]}.json") == changed).all()


def test_pieces_are_coloured_alike_by_both_painters_and_can_be_cut(balls):
    def picture(*options):
        run("render", balls, "--iso", 0, "--size", "160x120", "--no-outline", *options, "-o", "p.png")
        return read_picture("p.png")

    def blue_share(pixels):
        return (pixels[..., 2] > pixels[..., 0] + 25).mean()

    by_piece = picture("--colour-pieces", "piece")
    assert blue_share(picture()) == 0 and 0.005 < blue_share(by_piece) < 0.05
    cut = picture("--colour-pieces", "piece", "--clip")[..., :3]
    assert ((np.ptp(cut, axis=2) < 8) & (cut[..., 0] > 60)).mean() > 0.02
    if report("devices")["opengl"]:
        assert np.abs(picture("--colour-pieces", "piece", "--raster", "gl") - by_piece).mean() < 0.5


def test_a_version_1_scene_opens_whole():
    stored = json.loads((ROOT / "tests/system/scene_v1.json").read_text())
    run("render", ROOT / "tests/system/scene_v1.json", *SMALL, "-o", "p.png", "--save-scene", "s.json")
    again = json.loads(Path("s.json").read_text())
    assert {key: again[key] for key in stored} == stored


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"inkvis_scene": 3}', "update inkvis"),
        ('{"inkvis_sc', "cut short"),
        ("[1]", "not an inkvis scene"),
        ('{"inkvis_scene": 1, "file": "builtin:sphere", "zoom": "x"}', "zoom"),
    ],
)
def test_bad_scenes_are_refused(text, words):
    Path("s.json").write_text(text)
    assert words in run("render", "s.json", "-o", "p.png", status=1).stderr


@needs("ffmpeg", "ffprobe")
def test_a_video_has_its_frames_whatever_its_name():
    name = "a:b %d $(x).mp4"
    run("render", "builtin:sphere:16", "--movie", "turntable", "--frames", 5, "--size", "65x49", "-o", name)
    count = ["ffprobe", "-v", "error", "-count_frames", "-show_entries", "stream=nb_read_frames", "-of", "csv=p=0"]
    assert subprocess.run([*count, f"file:{name}"], capture_output=True, text=True).stdout.strip() == "5"


def test_with_no_display_each_run_makes_a_new_picture(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    first, second = (run("builtin:sphere:16", "--size", "64x48") for _ in range(2))
    assert "no display" in first.stderr and first.stdout != second.stdout
    assert Image.open(second.stdout.strip()).size == (64, 48)


def test_only_raster_gl_needs_opengl_and_says_so(monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent")
    for mode in ("mesh", "rays", "volume", "mip"):
        run("render", "builtin:sphere:8", "--mode", mode, "--scale-bar", "--slices", "--size", "96x64", "-o", "p.png")
        assert read_picture("p.png").std() > 10, mode
    assert "OpenGL 4.5" in run("render", "builtin:sphere:8", "--raster", "gl", "-o", "p.png", status=1).stderr
    assert report("devices")["interop"] is False


def test_compare_reports_verified_times_in_each_form():
    result = report("compare", "builtin:gyroid:32", "--sweep", "--repeats", 1)
    cells = report("extract", "builtin:gyroid:32")["active_cells"]
    assert all(s["verified"] and s["active"] == cells and s["milliseconds"] > 0 for s in result["strategies"])
    assert len(result["sweep"]) == 16
    rows = list(csv.DictReader(run("compare", "builtin:gyroid:32", "--csv").stdout.splitlines()))
    assert [row["strategy"] for row in rows] == [s["name"] for s in result["strategies"]]
    assert rows[0]["device"] == result["device"]


def test_compare_races_on_an_array_without_a_file():
    flags = ("compare", "--workload", "array", "--elements", 50000, "--width", 8, "--share", 0.2, "--cluster", 10)
    result = report(*flags, "--sweep", "--repeats", 2)
    assert (result["elements"], result["width"], result["share"], result["cluster"]) == (50000, 8, 0.2, 10)
    assert all(s["verified"] and abs(s["active"] - 10000) < 1000 for s in result["strategies"])
    assert result["leader"] == min(result["strategies"], key=lambda s: s["milliseconds"])["name"]
    assert result["verdict"].startswith(result["leader"])
    assert [result["sweep"][i]["active_share"] for i in (0, -1)] == [0, 1]
    assert {row["width"] for row in csv.DictReader(run(*flags, "--csv").stdout.splitlines())} == {"8"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "FILE is required"),
        (("builtin:sphere", "--workload", "array"), "leave out builtin:sphere"),
        (("--workload", "array", "--share", 50), "from 0 to 1"),
        (("--workload", "array", "--width", 3), "--width"),
    ],
)
def test_compare_names_a_mistake_in_its_input(arguments, message):
    assert message in run("compare", *arguments, status=2).stderr


def test_info_describes_the_volume(balls):
    info = report("info", balls)
    assert (info["size"], info["type"], info["space"], info["spacing"]) == ([52, 34, 32], "float32", "LPS", [2, 2, 2])
