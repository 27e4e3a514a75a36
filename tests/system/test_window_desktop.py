"""The real window among other programs: dropped files, the desktop's file dialog, and the clipboard."""

import io
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, needs, read_picture
from window import wait_for
from writers import label_table_xml, write_cube, write_nifti

desktop = pytest.importorskip("desktop", reason="jeepney and python-xlib are not both installed")


@pytest.fixture
def bus(open_window, monkeypatch):
    started = desktop.Bus()
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", started.address)
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    yield started
    started.daemon.terminate()
    started.daemon.wait()


def test_a_dropped_file_opens_and_the_next_becomes_a_layer(open_window, balls):
    shutil.copy(balls, "zwei Bälle 100%.nrrd")
    window = open_window()
    desktop.drop_files(window, balls)
    wait_for(lambda: window.named("balls"))
    desktop.drop_files(window, "zwei Bälle 100%.nrrd")
    window.area("Solo")
    scene = window.scene()
    assert [scene["file"], scene["layers"][0]["file"]] == [balls, "zwei Bälle 100%.nrrd"]


@needs("dbus-daemon")
def test_the_desktops_dialog_opens_and_saves(bus, open_window, balls):
    shutil.copy(balls, "a ü%20.nrrd")
    Path("old.stl").write_text("old")
    bus.serve_portal([None, "a ü%20.nrrd", "old", "new picture.png"])
    window = open_window()
    window.click("Open a folder…")
    wait_for(lambda: bus.calls and not window.says("Waiting"))
    window.click("Open a file…")
    wait_for(lambda: window.named(".nrrd - inkvis"))
    window.do("key", "ctrl+e")
    # The desktop has asked about "old", but not about the name with its ending.
    window.click("Go back")
    window.click("Cancel")
    window.do("key", "ctrl+i")
    window.fill("Width", "200")
    window.click("Choose a name…")
    wait_for(Path("new picture.png").exists)
    assert read_picture("new picture.png").shape[:2] == (1440, 200) and Path("old.stl").read_text() == "old"
    methods, parents, options = zip(*bus.calls, strict=True)
    assert methods == ("OpenFile", "OpenFile", "SaveFile", "SaveFile") and parents[0] == f"x11:{int(window.id):x}"
    assert options[0]["directory"] and (0, "*.[nN][rR][rR][dD]") in options[1]["filters"][0][1]
    assert (options[2]["current_name"], options[2]["current_folder"]) == ("a ü%20.stl", os.getcwdb() + b"\0")


@needs("dbus-daemon")
def test_without_a_portal_the_windows_own_dialog_opens_a_file_by_a_double_click(bus, open_window, balls):
    window = open_window()
    window.click("Open a file…")
    window.double_click(balls)
    wait_for(lambda: window.named("balls"))


@needs("xclip")
def test_errors_appear_by_the_field_or_in_the_middle_and_can_be_copied(window):
    window.fill("Level", "high")
    assert 0 < window.area("Copy")[1] - window.area("Level")[3] < 100
    window.click("Copy")
    assert desktop.clipboard().startswith(b"'high' is not a level")
    window.answer("ctrl+o", "gone.nrrd")
    window.click("Copy")
    assert desktop.clipboard().decode() == window.says("gone.nrrd")
    window.click("Close")


@needs("xclip")
def test_the_copied_command_makes_the_copied_picture(open_window, monkeypatch):
    x = np.indices((12, 12, 12))[2] - 5.5
    write_cube("it's $HOME.cube", np.exp(-x * x / 9), [(8, (5, 5, 5))])
    write_nifti("-seg.nii", (x > 3) * 1, label_table_xml(["edge"]))
    window = open_window("it's $HOME.cube", "--layer", "./-seg.nii", "--slices", "--no-shadows", "--no-occlusion")
    window.click("Figure tab")
    window.fill("Title", "-1 'or' \"two\"; $(touch made) [a,b]")
    for name in ("White", "Legend", "Axes", "Save this view", "Copy picture"):
        window.click(name)
    wait_for(lambda: window.says("Copied the picture"))
    copied = read_picture(io.BytesIO(desktop.clipboard("image/png")))
    window.click("Copy command")
    monkeypatch.setenv("PATH", f"{Path(PROGRAM).parent}:{os.environ['PATH']}")
    os.mkdir("elsewhere")
    done = subprocess.run(desktop.clipboard(), shell=True, cwd="elsewhere", check=True, capture_output=True, text=True)
    assert os.listdir("elsewhere") == ["it's $HOME-figure.png"] and "not apply" not in done.stderr
    assert copied.std() > 20 and np.abs(read_picture(next(Path("elsewhere").iterdir())) - copied).mean() < 0.01
