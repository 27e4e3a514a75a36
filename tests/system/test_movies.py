"""Movies: what holds from frame to frame, and the colours of videos."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import distances, needs, read_picture, run, within, write_nrrd, write_vtk
from PIL import Image

SMALL = ["--size", "96x72"]
BLOB = np.exp(-(distances((20, 20, 20), (9, 9, 9)) ** 2) / 40)


def frames():
    return [read_picture(path) for path in sorted(Path().glob("f_*.png"))]


def test_a_run_that_starts_at_rest_takes_its_level_and_colours_from_later_steps():
    for step in range(4):
        write_vtk(f"s{step}.vtk", speed=BLOB * 100 * step, pressure=101300 + step * np.indices(BLOB.shape)[0])
    command = ["render", "s0.vtk", "--sequence", "--colour-by", "pressure", "--movie", "time", *SMALL, "-o", "f.png"]
    assert "--iso, --colour-range from 4 steps" in run(*command, "--save-scene", "s.json").stderr
    scene = json.loads(Path("s.json").read_text())
    assert 40 < float(scene["iso"][0]) < 100
    assert [float(end) for end in scene["colour-range"].split(":")] == pytest.approx([101300, 101357], abs=0.1)
    shown = [(frame != frames()[0]).any(axis=2).sum() for frame in frames()]
    assert 0 == shown[0] < shown[1] < shown[2] < shown[3]
    assert "steps across" not in run(*command, "--iso", 5, "--colour-range", "0:1").stderr


@pytest.mark.parametrize("heights", [[0, 2, 2] + [0] * 10, [1e-7] * 6 + [2] * 3])
def test_a_short_pulse_is_found_and_round_off_is_rest_and_a_pair_stays_symmetric(heights):
    for step, height in enumerate(heights):
        odd = BLOB - BLOB[::-1]
        write_vtk(f"s{step}.vtk", wave=20 * odd * height * (1 + step / 10))
    movie = ["--movie", "time", "--frames", 1, *SMALL, "-o", "f.png"]
    run("render", "s0.vtk", "--sequence", "--pair", *movie, "--save-scene", "s.json")
    above, below = map(float, json.loads(Path("s.json").read_text())["iso"])
    assert above > 1 and below == pytest.approx(-above, rel=1e-4)


@pytest.mark.parametrize("mode", ["volume", "mip"])
def test_a_value_keeps_its_colour_from_step_to_step_and_in_a_saved_scene(mode):
    for step, outside in enumerate((0, 5, -1)):
        write_nrrd(f"s{step}.nrrd", np.where(np.indices(BLOB.shape)[2] > 17, outside, BLOB))
    options = [
        "--sequence",
        "--box",
        "0:14,:,:",
        "--iso",
        0.4,
        "--mode",
        mode,
        "--movie",
        "time",
        "--save-scene",
        "s.json",
    ]
    run("render", "s0.nrrd", *options, *SMALL, "-o", "f.png")
    run("render", "s.json", "--time", 1, *SMALL, "-o", "f_saved.png")
    first, *others = frames()
    assert first[..., 0].std() > 3 and len(others) == 3 and all(np.array_equal(first, other) for other in others)


def test_frames_are_not_binned_to_make_room_for_the_next_step():
    samples = np.zeros((1024, 512, 512), np.uint8)
    samples[100:161, 100:201, 100:131] = 100
    np.save("s0.npy", samples)
    for name in ("s1.npy", "s2.npy"):
        Path(name).symlink_to("s0.npy")
    options = ["--sequence", "--iso", 50, "--box", "90:140,90:210,90:170", "--backend", "cpu", *SMALL]
    said = run("render", "s0.npy", *options, "--movie", "time", "-o", "f.png", preexec_fn=within(720 << 20)).stderr
    run("render", "s0.npy", *options, "-o", "f_still.png")
    first, *others = frames()
    assert "binned" not in said and len(others) == 3 and all(np.array_equal(first, other) for other in others)


@needs("ffmpeg", "ffprobe")
@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.webm", "v.mov", "v.gif"])
def test_a_video_keeps_its_colours_to_the_edge(name):
    options = [
        "--iso",
        99,
        "--no-outline",
        "--background",
        "e8746d",
        "--size",
        "65x49",
        "--movie",
        "turntable",
        "--frames",
        2,
    ]
    run("render", "builtin:sphere:8", *options, "-o", name)
    if name == "v.gif":
        assert {tuple(pixel) for pixel in np.array(Image.open(name).convert("RGB")).reshape(-1, 3)} == {(232, 116, 109)}
        return
    tags = subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", name], text=True)
    assert all(tag in tags for tag in ("color_space=bt709", "color_primaries=bt709", "color_transfer=iec61966-2-1"))
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", name, "-frames:v", "1", "-vf", "scale=in_color_matrix=bt709", "p.png"],
        check=True,
    )
    assert np.abs(read_picture("p.png")[..., :3] - [232, 116, 109]).max() <= 4


def test_a_later_step_that_is_too_large_is_binned_with_a_note():
    Path("grow").mkdir()
    for step, side in enumerate([20, 200, 20]):
        np.save(f"grow/s{step}.npy", distances((side,) * 3, (side / 2,) * 3).astype("f4") / side)
    done = run("render", "grow", "--movie", "time", "--iso", 0.3, "--memory-limit", "8M", *SMALL, "-o", "f.png")
    assert "frames from 1 on are binned by 2" in done.stderr and Path("f_0002.png").exists()


def test_a_frame_is_finished_in_the_memory_of_the_one_before():
    z, y, x = np.indices((32, 512, 512), dtype="f4")
    np.save("v.npy", np.sin(x / 25) * np.sin(y / 25) + np.sin(z / 9))
    sweep = ["--movie", "level", "--levels", "0.4:0.6", "--frames", 2, "--smooth", 1]
    run("render", "v.npy", *sweep, "--memory-limit", "66M", *SMALL, "-o", "f.png")
    assert Path("f_0001.png").exists()
