"""Reading and measuring in the real window: slices, their layouts, and the handles in the 3D view."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from conftest import distances, write_nrrd
from window import wait_for

VIEWS = {"3D view", "Slice x", "Slice y", "Slice z"}


@pytest.fixture
def scan(open_window):
    """A CT of a ball of bone, 12 mm in radius, in the middle of 41 mm of air."""
    samples = np.clip(300 + 400 * (12 - distances((41, 41, 41), (20, 20, 20))), -1000, 1500)
    write_nrrd(
        "ct.nrrd", samples, "space: LPS", 'space units: "mm" "mm" "mm"', "space directions: (1,0,0) (0,1,0) (0,0,1)"
    )
    return open_window("ct.nrrd", "--layout", "four-up")


def numbers(text):
    return np.array(text.split(","), float)


def pixels_per_mm(window):
    _, top, _, bottom = window.area("Slice z")
    return (bottom - top) / (40 * 1.04)


def test_a_double_click_maximises_any_view_and_another_goes_back(scan):
    for name in sorted(VIEWS):
        scan.double_click(name, 0.42, 0.42)
        assert VIEWS & scan.controls().keys() == {name} and scan.area(name) == scan.area("Views")
        scan.double_click(name, 0.42, 0.42)
        assert scan.controls().keys() >= VIEWS
    assert scan.scene()["crosshair"] == "20,20,20"
    scan.click("3D")
    assert VIEWS & scan.controls().keys() == {"3D view"}


def test_clicks_and_drags_that_come_during_one_slow_frame_all_count_where_they_were_made(scan):
    with scan.stalled():
        scan.double_click("Slice z", 0.42, 0.42)
        scan.point_at("Status")
    assert VIEWS & scan.controls().keys() == {"Slice z"}
    with scan.stalled():
        scan.drag("Slice z", round(5 * pixels_per_mm(scan)), 0)
        scan.point_at("Status")
    assert numbers(scan.scene()["crosshair"]) == pytest.approx([25, 20, 20], abs=0.2)


def test_a_key_that_is_held_during_a_slow_frame_counts_for_the_wheel(scan):
    with scan.stalled():
        scan.wheel("Slice z", 2, key="ctrl")
    assert scan.scene()["slice-zoom"] == pytest.approx(np.exp(0.36)) and scan.says("Axial · 21 / 41")


def test_two_clicks_with_a_pause_between_them_are_no_double_click(scan):
    scan.point_at("Slice z", 0.42, 0.42)
    scan.do("click", 1)
    scan.do("sleep", 0.5, "click", 1)
    assert scan.controls().keys() >= VIEWS


def test_the_wheel_steps_through_and_zooms_round_the_pointer_and_a_drag_pans(scan):
    assert scan.says("Axial · 21 / 41") and scan.says("10 mm")
    scan.wheel("Slice z", -3, 0.6, 0.4)
    assert scan.says("Axial · 24 / 41")
    position = scan.says("mm LPS")
    scan.wheel("Slice z", 5, 0.6, 0.4, key="ctrl")
    assert scan.says("mm LPS") == position and scan.says("sample ")
    zoomed = scan.scene()
    assert zoomed["slice-zoom"] == pytest.approx(np.exp(0.9))
    scan.drag("Slice z", 60, 0, button=2)
    moved = numbers(scan.scene()["slice-focus"]) - numbers(zoomed["slice-focus"])
    assert moved == pytest.approx([-60 / pixels_per_mm(scan) / zoomed["slice-zoom"], 0, 0], abs=0.01)
    for _ in range(2):
        scan.do("key", "ctrl+z")
    assert scan.scene()["slice-zoom"] == 1


def test_a_handle_turns_the_other_planes_and_leaves_its_own_picture(scan):
    scan.click("Slice options")
    scan.click("Outlines")
    scan.click("Status")
    (x, y), (middle, _) = scan.place("Slice z turns y"), scan.place("Slice z")
    scan.drag("Slice z turns y", 0, middle - x)
    assert numbers(scan.scene()["slice-turn"]) == pytest.approx([0, 0, -45], abs=1)
    assert scan.says("Axial") and scan.says("Oblique") and scan.place("Slice z turns y")[1] < y - 50


def test_windows_are_chosen_typed_and_dragged_and_slabs_and_planes_are_set(scan):
    scan.choose("Window preset", "lung")
    assert scan.scene()["window"] == "-1350:150"
    scan.fill("Window level", "40")
    scan.fill("Window width", "400")
    assert scan.scene()["window"] == "-160:240"
    scan.drag("Slice y", 80, 0, button=3)
    scan.click("Slice options")
    scan.fill("Slab", "5")
    scan.choose("Slab shows", "max")
    scan.choose("Sampling", "nearest")
    before = scan.picture("3D view")[:, 300:]
    scan.click("Coronal")
    scan.click("Status")
    assert scan.says("max of 5 mm") and np.abs(scan.picture("3D view")[:, 300:] - before).mean() > 3
    scene = scan.scene()
    assert float(scene["window"].split(":")[1]) > 300
    assert [scene[key] for key in ("slab", "slab-mode", "sampling", "slice-planes")] == [5, "max", "nearest", ["y"]]


def test_lengths_angles_and_a_profile_are_measured_in_a_slice(scan):
    scan.click("Profile")
    scale = pixels_per_mm(scan)
    scan.drag("Slice z", round(16 * scale), 0, 0.5, 0.5)
    assert scan.says("16") and "Profile plot" in scan.controls()
    scan.drag("Slice z point 1.2", round(2 * scale), 0)
    scan.click("Export…")
    scan.do("type", "p.csv")
    scan.do("key", "Return")
    wait_for(Path("p.csv").exists)
    rows = np.array(list(csv.reader(Path("p.csv").read_text().splitlines()))[1:], float)
    assert rows[-1, 0] == pytest.approx(18, abs=0.3) and np.interp(12, rows[:, 0], rows[:, 4]) == pytest.approx(
        300, abs=90
    )
    scan.click("Close")
    scan.click("Angle")
    for where in ((0.3, 0.3), (0.3, 0.8), (0.6, 0.8)):
        scan.click("Slice x", *where)
    assert scan.says("90.0°") and scan.scene()["measure"].count(";") == 1
    scan.do("key", "ctrl+z")
    assert scan.says("90.0°") is None


def test_a_click_on_the_surface_moves_the_crosshair_and_the_ruler_lies_on_it(scan):
    scan.click("3D view", 0.45, 0.4)
    assert np.linalg.norm(numbers(scan.scene()["crosshair"]) - 20) == pytest.approx(12, abs=0.2)
    scan.click("Ruler")
    for where in ((0.02, 0.5), (0.4, 0.5), (0.6, 0.6)):
        scan.click("3D view", *where)
    ends = [numbers(end) for end in scan.scene()["measure"].split("/")]
    assert [np.linalg.norm(end - 20) for end in ends] == pytest.approx([12, 12], abs=0.2)
    assert scan.says(f"{np.linalg.norm(ends[1] - ends[0]):.4g} mm")


def test_the_crop_and_clip_handles_move_what_they_hold(open_window):
    window = open_window("builtin:gyroid:41", "--view", "front", "--orthographic", "--clip", "--clip-normal", "0,0,1")
    window.click("Crop tab")
    width = window.place("Crop i high")[0] - window.place("Crop i low")[0]
    window.drag("Crop i high", -width // 4, 0)
    before = window.scene()
    assert before["box"] == "0:30,0:40,0:40"
    window.click("Look tab")
    window.drag("Move the clip plane", 30, -width // 8)
    (_, y), (_, foot) = window.place("Turn the clip plane"), window.place("Move the clip plane")
    window.drag("Turn the clip plane", foot - y, 0)
    scene = window.scene()
    moved = numbers(scene["clip-point"]) - numbers(before["clip-point"])
    assert moved[:2].tolist() == [0, 0] and moved[2] == pytest.approx(numbers(before["clip-point"])[2] / 4, rel=0.1)
    assert numbers(scene["clip-normal"]) == pytest.approx([0.707, 0, 0.707], abs=0.02)


def test_measurements_keep_to_their_samples_when_the_unit_or_the_bin_changes(scan):
    for name, value in (("measure", "10,20,20/30,20,20"), ("slab", 10), ("unit", "cm"), ("bin", 2)):
        scan.find(name)
        scan.do("type", value)
        scan.do("key", "Return")
    assert scan.says("2 cm") and scan.scene()["slab"] == pytest.approx(1)
    assert numbers(scan.scene()["measure"].replace("/", ",")) == pytest.approx([1, 2, 2, 3, 2, 2])


def test_work_that_an_opening_replaced_can_be_reopened(scan):
    scan.click("Crop tab")
    scan.fill("Last sample in j", "25")
    before = scan.scene()
    np.save("other.npy", distances((9, 9, 9), (4, 4, 4)))
    scan.answer("ctrl+o", "other.npy")
    assert scan.scene()["box"] is None
    scan.find("reopen")
    scan.answer("ctrl+s", "again")
    wait_for(Path("again.json").exists)
    assert before["box"] == "0:40,0:25,0:40" and json.loads(Path("again.json").read_text()) == before
