"""The real window under Xvfb, driven by xdotool. What it did is read from the scene that it saves."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PROGRAM, run


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture(scope="module")
def display():
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL)
    os.close(writer)
    with os.fdopen(reader) as number:
        yield ":" + number.readline().strip()
    server.terminate()
    server.wait()


class Window:
    def __init__(self):
        self.process = subprocess.Popen([PROGRAM, "builtin:sphere:24", "--size", "1280x720"])
        self.saved = 0
        self.id = wait_for(lambda: self.named("sphere"))
        self.do("windowfocus", self.id, "mousemove", 800, 100)

    @staticmethod
    def named(title):
        return subprocess.run(["xdotool", "search", "--name", title], capture_output=True, text=True).stdout.strip()

    def activity(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        states = [task.read_text().split()[2] for task in Path(f"/proc/{self.process.pid}/task").glob("*/stat")]
        return int(fields[13]) + int(fields[14]), "R" in states

    def is_idle(self, seconds=0.2):
        before, _ = self.activity()
        time.sleep(seconds)
        return self.activity() == (before, False)

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], check=True)
        wait_for(self.is_idle)

    def drag(self, button, start, end):
        for step in (["mousemove", *start], ["mousedown", button], ["mousemove", *end], ["mouseup", button]):
            self.do(*step)

    def answer(self, shortcut, name):
        self.do("key", shortcut)
        self.do("type", name)
        self.do("key", "Return")

    def scene(self):
        self.saved += 1
        path = Path(f"{self.saved}.json")
        self.answer("ctrl+s", path)
        wait_for(path.exists)
        return json.loads(path.read_text())


@pytest.fixture
def window(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    opened = Window()
    yield opened
    try:
        subprocess.run(["xdotool", "key", "ctrl+q"], check=True)
        assert opened.process.wait(30) == 0
    finally:
        opened.process.kill()


def test_the_level_is_dragged_and_undone_and_then_nothing_runs(window):
    window.drag(1, (150, 170), (240, 170))
    assert 0.65 < float(window.scene()["iso"][0]) < 0.85
    window.do("key", "ctrl+z")
    assert window.scene()["iso"] == ["0.5"]
    assert window.is_idle(2)


def test_the_mouse_moves_the_camera_and_r_resets_it(window):
    first = window.scene()
    window.drag(1, (800, 300), (700, 340))
    window.drag(2, (800, 300), (850, 300))
    window.drag(3, (800, 300), (800, 250))
    moved = window.scene()
    assert moved["azimuth"] > first["azimuth"] and moved["elevation"] > first["elevation"]
    assert moved["focus"] != first["focus"] and moved["zoom"] > 1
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


def test_keys_reach_the_lab_and_slices_and_a_tiny_window_survives(window):
    for key in ("l", "2", "x", "v", "v"):
        window.do("key", key)
    window.do("windowsize", window.id, 1, 1)
    window.do("windowsize", window.id, 1280, 720)
    scene = window.scene()
    assert scene["mode"] == "volume" and scene["slices"] and scene["strategy"] in ("scan", "thrust")


def test_a_display_without_opengl_4_5_is_named(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.setenv("MESA_GL_VERSION_OVERRIDE", "3.3")
    assert "OpenGL 4.5" in run("builtin:sphere:8", status=1).stderr
