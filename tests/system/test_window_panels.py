"""The panels of the real window: the transfer editor, linked levels, the palette, and where everything lies."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import distances
from window import wait_for
from writers import write_dicom_series

CURVE = "0.2:0:#000000,0.5:0.125:#ff0000,0.7:0.5:#ffffff"


def size_of(area):
    return (area[2] - area[0]) * (area[3] - area[1])


def curve_in(scene):
    return np.array([point.split(":")[:2] for point in scene["transfer"]], float)


@pytest.fixture
def editor(open_window):
    return open_window("builtin:sphere:16", "--mode", "volume", "--transfer", CURVE)


def test_transfer_points_are_dragged_typed_added_and_removed(editor):
    editor.drag("Transfer point 2", 20, -15)
    value, opacity = curve_in(editor.scene())[1]
    assert 0.55 < value < 0.65 and 0.2 < opacity < 0.5
    editor.fill("Point's value", "0.9")
    editor.fill("Point's opacity", "0.25")
    assert editor.scene()["transfer"][2] == "0.9:0.25:#ff0000"
    editor.click("Transfer function", 0.4, 0.2)
    editor.drag("Transfer point 1", 0, 0, button=3)
    assert len(curve := curve_in(editor.scene())) == 3 and 0.3 < curve[0, 0] < 0.5


def test_one_drag_shifts_or_widens_the_whole_curve_and_the_wheel_zooms_its_axis(editor):
    before = curve_in(editor.scene())
    editor.drag("Shift the curve", 25, 0)
    shifted = curve_in(editor.scene())
    assert shifted[0, 0] > 0.25 and np.diff(shifted[:, 0]) == pytest.approx([0.3, 0.2])
    editor.drag("Curve's low end", -50, 0)
    widened = curve_in(editor.scene())
    gaps = np.diff(widened[:, 0])
    assert gaps[0] > 0.35 and gaps[0] / gaps[1] == pytest.approx(1.5) and widened[2, 0] == pytest.approx(shifted[2, 0])
    assert (widened[:, 1] == before[:, 1]).all()
    editor.wheel("Transfer point 2", 12)
    assert [name for name in editor.controls() if "Transfer point" in name] == ["Transfer point 2"]
    editor.click("Fit")
    assert "Transfer point 3" in editor.controls()


def test_presets_show_the_data_and_ones_own_are_kept_for_the_next_window(editor, open_window):
    editor.click("Presets")
    names = ["ct-bone", "ct-vessels", "ct-lung", "soft-tissue", "mri", "fluorescence", "signed"]
    editor.area("colour-map picture")
    wait_for(editor.is_idle)
    pictures = [editor.picture(name + " picture")[4:-4, 4:-4] for name in names]
    assert all(one.std(axis=(0, 1)).max() > 3 for one in pictures) and len({one.sum() for one in pictures}) == len(
        names
    )
    editor.fill("Preset's name", 'my "##%s"')
    editor.choose("Presets", "fluorescence")
    assert [editor.scene()[key] for key in ("preset", "transfer", "inkvis_scene")] == ["fluorescence", None, 2]
    editor.process.kill()
    editor.process.wait()
    other = open_window("builtin:gyroid:16", "--mode", "volume")
    other.choose("Presets", 'my "##%s"')
    other.saved = 9
    assert ",".join(other.scene()["transfer"]) == CURVE and other.says('Preset: my "##%s"')
    other.find("preset: mri")
    assert [other.scene()[key] for key in ("preset", "transfer")] == ["mri", None]
    other.find("preset my")
    assert ",".join(other.scene()["transfer"]) == CURVE
    other.choose("Presets", "Delete the preset")
    wait_for(lambda: Path("state/inkvis/presets.json").read_text().strip() == "{}")


def test_a_damaged_file_of_presets_is_named_and_left_alone(editor):
    Path("state/inkvis/presets.json").write_text('{"a": ')
    editor.find("preset: mri")
    assert editor.says("Preset: mri") and not editor.says("presets.json")
    editor.click("Presets")
    assert editor.says("presets.json")
    editor.click("Close")
    editor.fill("Preset's name", "new")
    assert editor.says("presets.json") and Path("state/inkvis/presets.json").read_text() == '{"a": '


def test_a_signed_field_opens_as_a_pair_that_stays_linked(open_window):
    np.save("p.npy", (np.indices((21, 21, 21))[0] - 10) * np.exp(-distances((21, 21, 21), (10, 10, 10)) / 2))
    window = open_window("p.npy")
    window.fill("Level", "0.3")
    assert window.scene()["iso"] == ["0.3", "-0.3"]
    window.drag("Histogram", -15, 0, 0.3, 0.5)
    high, low = map(float, window.scene()["iso"])
    assert high == -low > 0.3
    window.click("Linked")
    window.fill("Level", "-0.1")
    assert list(map(float, window.scene()["iso"])) == [high, -0.1]


def test_the_palette_finds_commands_and_settings_and_explains_a_mistake(window):
    window.find("four-up")
    window.find("mode vol")
    window.find("scale bar")
    window.find("title")
    window.do("type", "50% ##of it")
    window.do("key", "Return")
    assert window.says("50% ##of it")
    window.find("--roll")
    window.do("type", "400")
    window.do("key", "Return")
    assert window.says("400 is not from -180 to 180")
    window.do("key", "Escape")
    scene = window.scene()
    assert [scene[key] for key in ("layout", "mode", "scale-bar", "title", "roll")] == [
        "four-up",
        "volume",
        True,
        "50% ##of it",
        0,
    ]


def test_a_key_that_goes_down_and_up_between_two_frames_is_not_lost(window):
    window.click("Level")
    window.do("type", "0.256")
    for key in ("BackSpace", "Return"):
        with window.stalled():
            window.do("key", key, wait=False)
    assert window.scene()["iso"] == ["0.25"]


def test_no_control_moves_with_the_mode_and_the_common_ones_need_no_scrolling(window):
    shared = ["Histogram", "Level", "Colour", "Opacity", "Add surface", "Cap", "Look tab", "Figure tab", "3D view"]
    places = [window.area(name) for name in shared]
    for mode, last in (("Rays", "Tracer"), ("Volume", "Step"), ("MIP", "Step"), ("Mesh", "Ambient occlusion")):
        window.click(mode)
        assert [window.area(name) for name in shared] == places and last in window.controls()
    for tab, last in (
        ("Data", "Show as labels"),
        ("Crop", "Clip plane"),
        ("Surface", "Tolerance"),
        ("Figure", "Background"),
    ):
        window.click(tab + " tab")
        assert last in window.controls()
    window.drag("Opacity slider", 500, 0)
    assert window.area("Opacity slider")[2] <= window.area("Opacity")[0]


def test_panes_resize_and_are_remembered_and_old_preferences_open_whole(open_window):
    Path("state/inkvis").mkdir(parents=True)
    old = {"width": 900, "height": 600, "show_lab": False, "open_sections": ["Data", "View"], "recent": ["/a/b.nii"]}
    Path("state/inkvis/window.json").write_text(json.dumps(old))
    window = open_window("builtin:sphere:8", "--slices")
    assert "Title" in window.controls()
    side, column = window.area("Side panel"), window.area("Slice z")
    window.drag("Side panel edge", 80, 0)
    window.drag("Slices edge", -60, 0)
    assert window.area("Side panel")[2] == pytest.approx(side[2] + 80, abs=4)
    assert window.area("Slice z")[0] == pytest.approx(column[0] - 60, abs=4)
    resized = window.area("3D view")
    window.do("key", "ctrl+q", wait=False)
    window.process.wait(30)
    assert open_window("builtin:sphere:8", "--slices").area("3D view") == resized
    assert (
        json.loads(Path("state/inkvis/window.json").read_text()).items()
        >= (old | {"width": 1280, "height": 720}).items()
    )


@pytest.mark.parametrize("layout", ["beside", "four-up"])
def test_the_3d_view_stays_the_largest_beside_the_lab_which_has_the_kernels_times(open_window, layout):
    window = open_window("builtin:sphere:8", "--layout", layout)
    window.do("key", "s")
    strategy = window.scene()["strategy"]
    assert window.says("triangles") and not window.says(" ms")
    window.do("key", "l", wait=False)
    others = [window.area(name) for name in ("Lab panel", "Side panel", "Slice x")]
    assert size_of(window.area("3D view")) > max(map(size_of, others)) and wait_for(lambda: window.says("select "))
    window.do("key", "s", "sleep", 0.5, "key", "l")
    assert window.scene()["strategy"] != strategy


def test_a_folders_series_are_offered_with_pictures(open_window):
    ball = np.where(distances((6, 16, 20), (10, 8, 3)) < 5, 900, -1000)
    write_dicom_series("scan", 2, "Bone kernel", ball)
    write_dicom_series("scan", 5, "Inverse", -ball[:5])
    window = open_window("scan")
    window.area("5: CT Inverse picture")
    wait_for(window.is_idle)
    assert window.says("20 × 16 × 6") and window.says("20 × 16 × 5")
    middles = [window.picture(name + " picture")[80, 80, 0] for name in ("2: CT Bone kernel", "5: CT Inverse")]
    assert middles == [255, 0]
    window.click("5: CT Inverse")
    assert window.scene()["series"] == "5"


def test_the_start_screen_offers_built_in_and_recent_volumes(open_window, balls):
    window = open_window()
    assert window.says("Drop a volume")
    window.area("sphere picture")
    window.click("sphere")
    wait_for(lambda: window.named("sphere - inkvis"))
    window.answer("ctrl+o", balls)
    wait_for(lambda: window.named("balls"))
    window.do("key", "ctrl+q", wait=False)
    window.process.wait(30)
    open_window().click("balls.nrrd")
    wait_for(lambda: window.named("balls"))
