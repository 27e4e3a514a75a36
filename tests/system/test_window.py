"""The real window, used as people use it."""

import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import report, run
from PIL import Image
from window import wait_for


def test_the_level_is_dragged_and_undone_and_then_nothing_runs(window):
    window.drag("Histogram", 65, 0)
    assert 0.65 < float(window.scene()["iso"][0]) < 0.85
    window.do("key", "ctrl+z")
    assert window.scene()["iso"] == ["0.5"]
    wait_for(lambda: not window.says("Saved") and window.is_idle())
    assert window.rests()


def test_a_notice_goes_by_itself_and_the_window_sleeps_until_then(window):
    window.answer("ctrl+s", "scene.json", wait=False)
    wait_for(lambda: window.says("Saved"))
    before = window.sleeps()
    wait_for(lambda: not window.says("Saved"))
    # To poll for its four seconds would take a thousand.
    assert window.sleeps() - before < 200


def test_the_mouse_moves_the_camera_and_r_resets_it(window):
    first = window.scene()
    window.drag("3D view", -100, 40)
    window.drag("3D view", 50, 0, button=2)
    window.drag("3D view", 0, -50, button=3)
    window.drag("3D view", 0, -96, 0.6, 0.5, key="ctrl")
    moved = window.scene()
    assert moved["azimuth"] > first["azimuth"] and moved["elevation"] > first["elevation"]
    assert moved["focus"] != first["focus"] and moved["zoom"] > 1 and moved["roll"] == pytest.approx(45, abs=2)
    window.do("key", "r")
    assert window.scene() == first


def test_a_failed_load_leaves_the_volume_and_a_good_one_replaces_it(window, balls):
    Path("bad.nrrd").write_text("NRRD0004\n")
    window.answer("ctrl+o", "bad.nrrd")
    window.do("key", "Escape")
    assert window.scene()["file"] == "builtin:sphere:24"
    window.answer("ctrl+o", balls)
    wait_for(lambda: window.named("balls"))


def test_exports_ask_before_overwriting(window):
    Path("old.stl").write_text("old")
    window.answer("ctrl+e", "old.stl")
    window.do("key", "Escape")
    window.do("key", "Escape")
    window.answer("ctrl+e", "new.stl")
    wait_for(Path("new.stl").exists)
    run("extract", "builtin:sphere:24", "-o", "command.stl")
    assert Path("new.stl").read_bytes() == Path("command.stl").read_bytes()
    assert Path("old.stl").read_text() == "old"


def test_a_picture_cannot_replace_a_slice_that_is_open(open_window):
    os.mkdir("slices")
    for z in range(3):
        Image.new("L", (4, 4), 100 * z).save(f"slices/s{z}.png")
    window = open_window("slices")
    window.answer("ctrl+i", "slices/s1.png")
    window.click("Replace it")
    assert window.says("s1.png")
    window.do("key", "Escape")
    assert window.scene()["file"] == "slices" and Image.open("slices/s1.png").size == (4, 4)


def test_only_its_owner_may_see_which_files_were_opened(open_window):
    window = open_window("builtin:sphere:8")
    window.do("key", "ctrl+q", wait=False)
    assert window.process.wait(30) == 0
    assert Path("state/inkvis/window.json").exists() and Path("state/inkvis").stat().st_mode & 0o777 == 0o700


def test_keys_reach_the_lab_and_slices_and_a_tiny_window_survives(window):
    for key in ("l", "2", "x", "v", "v"):
        window.do("key", key)
    window.do("windowsize", window.id, 1, 1)
    window.do("windowsize", window.id, 1280, 720)
    scene = window.scene()
    assert scene["mode"] == "volume" and scene["slices"] and scene["strategy"] in ("scan", "thrust")


def test_a_saved_picture_is_the_one_that_render_gives(window):
    window.answer("ctrl+i", "window.png")
    wait_for(Path("window.png").exists)
    window.scene()
    run("render", "1.json", "--size", "1920x1440", "--supersample", 2, "-o", "command.png")
    saved, rendered = (np.array(Image.open(name)).astype(int) for name in ("window.png", "command.png"))
    assert saved.std() > 10 and np.abs(saved - rendered).mean() < 0.01


def test_a_scene_whose_volume_has_moved_asks_for_it(window, balls):
    Path("s.json").write_text(json.dumps({"inkvis_scene": 1, "file": "gone.nrrd", "iso": ["1.5"]}))
    window.answer("ctrl+o", "s.json")
    window.answer("Return", balls)
    scene = window.scene()
    assert (scene["file"], scene["iso"]) == (balls, ["1.5"])


def test_pieces_are_selected_in_the_picture_or_the_table_and_then_removed_or_kept(open_window, balls):
    def volume_left():
        window.scene()
        return report("extract", f"{window.saved}.json")["volume"]

    window = open_window(balls, "--iso", 0, "--smooth", 5, "--focus", "70,32,31")
    for name in ("Surface tab", "Pieces…", "3D view", "Remove"):
        window.click(name)
    assert volume_left() == pytest.approx(4189, rel=0.04)
    window.click("Bring back")
    # The second click on a heading puts the smallest first.
    for name in ("Volume column", "Volume column", "Piece"):
        window.click(name)
        time.sleep(0.35)  # Or two would be a double click.
    window.click("Keep only these")
    assert volume_left() == pytest.approx(4189, rel=0.04) and "drop-at" not in window.scene()


def test_a_slow_picture_is_marked_until_it_is_final(open_window):
    window = open_window("builtin:gyroid:128", "--backend", "cpu", "--threads", 1)
    assert not window.says("Drawing…")
    window.do("mousemove", *window.place("Volume"), "click", 1, wait=False)
    wait_for(lambda: window.says("Drawing…"))
    window.click("Mesh")
    assert not window.says("Drawing…")


def test_a_movie_can_be_cancelled_and_the_window_answers_meanwhile(window):
    # A frame that is a pipe holds the movie up, however fast the machine is.
    os.mkfifo("turn_0001.png")
    window.answer("ctrl+m", "turn.png", wait=False)
    wait_for(Path("turn_0000.png").exists)
    window.do("mousemove", *window.place("Cancel the work"), "sleep", 0.5, "mousedown", 1, wait=False)
    window.do("sleep", 0.5, "mouseup", 1, "sleep", 0.5, "key", "F1", wait=False)
    wait_for(lambda: window.says("Mouse and keys"))
    assert subprocess.run(["cat", "turn_0001.png"], capture_output=True, check=True).stdout[1:4] == b"PNG"
    window.do("key", "Escape")
    assert window.scene()["file"] == "builtin:sphere:24" and not Path("turn_0002.png").exists()
