"""What the window does when the machine, or the level, lets it down."""

import json
import subprocess
from pathlib import Path

import numpy as np
from conftest import HELPERS, needs_gpu, report, run
from PIL import Image
from window import wait_for


def test_a_display_without_opengl_4_5_is_named(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa")
    monkeypatch.setenv("MESA_GL_VERSION_OVERRIDE", "3.3")
    said = run("builtin:sphere:8", status=1).stderr
    assert "OpenGL 4.5" in said and "LIBGL_ALWAYS_SOFTWARE=1" in said


def test_a_minimised_window_finishes_its_picture_rests_and_comes_back(window):
    with window.stalled():
        window.answer("ctrl+i", "p.png")
        window.set_minimised(True)
    assert Image.open(wait_for(lambda: next(Path().glob("p.png"), None))).size == (1920, 1440)
    wait_for(window.is_idle)
    assert window.rests()
    window.set_minimised(False)
    assert window.scene()["file"] == "builtin:sphere:24"


def test_what_is_typed_during_one_slow_frame_arrives_in_order(window):
    with window.stalled():
        window.find("title")
        window.do("type", "abxx")
        window.do("key", "BackSpace", "BackSpace", "c", "Return")
        window.answer("ctrl+s", "ahead.json")
    assert wait_for(lambda: list(Path().glob("*.json"))) == [Path("ahead.json")]
    assert json.loads(Path("ahead.json").read_text())["title"] == "abc"


def test_quitting_waits_for_an_export(open_window):
    options = ["builtin:gyroid:100", "--smooth", 200]
    window = open_window(*options)
    window.do("key", "ctrl+e")
    window.do("type", "m.ply")
    window.do("key", "Return", "sleep", 0.3, "key", "ctrl+q", wait=False)
    assert window.process.wait(120) == 0
    assert f"element face {report('extract', *options)['triangles']}\n".encode() in Path("m.ply").read_bytes()[:400]


def test_a_level_with_too_many_triangles_is_shown_with_rays_and_the_window_works_on(open_window):
    np.save("v.npy", np.random.default_rng(1).integers(0, 100, (128, 128, 128), dtype=np.uint8))
    options = ["v.npy", "--iso", 50, "--memory-limit", "20M", "--no-shadows", "--no-occlusion"]
    traced = open_window(*options, "--mode", "rays")
    expected = traced.screen()[200:520, 600:1000]
    traced.do("key", "ctrl+q", wait=False)
    traced.process.wait(30)
    window = open_window(*options)
    assert expected.std() > 20 and np.abs(window.screen()[200:520, 600:1000] - expected).mean() < 1
    window.do("key", "Up")
    assert float(window.scene()["iso"][0]) > 50


@needs_gpu
def test_a_cuda_error_saves_the_scene_and_says_so(open_window, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("LD_PRELOAD", str(HELPERS / "libfailing_kernel.so"))
        window = open_window("builtin:gyroid:64", "--azimuth", 77, stderr=subprocess.PIPE, text=True)
    Path("fail").touch()
    wait_for(lambda: not Path("fail").exists())
    window.do("key", "Up", wait=False)
    said = window.process.communicate(timeout=60)[1]
    assert window.process.returncode == 1 and "CUDA failed in" in said, said
    rescued = said.split("the scene was saved as ")[1].strip()
    assert json.loads(Path(rescued).read_text())["azimuth"] == 77
    assert report("extract", rescued)["level"] > 0.5
