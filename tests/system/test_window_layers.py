"""Layers and labels in the real window, at 1280x720."""

import csv
from pathlib import Path

import numpy as np
import pytest
from conftest import distances, report, run
from window import wait_for
from writers import label_table_xml, write_nifti, write_ome_tiff

SHAPE = (20, 20, 20)
BALL = 100 * (8 - distances(SHAPE, (9.5, 9.5, 9.5)))
HALVES = (BALL > 0) * (1 + (np.indices(SHAPE)[0] > 9))


def layers_in(scene):
    return [scene, *scene.get("layers", [])]


def test_the_list_adds_hides_reorders_and_removes(open_window):
    np.save("ball.npy", BALL)
    window = open_window("ball.npy")
    window.answer("ctrl+l", "builtin:gyroid:20")
    window.click("Solo")
    assert [layer["visible"] for layer in layers_in(window.scene())] == [False, True]
    window.click("Visible")
    window.click("↑")
    assert [(layer["file"], layer["visible"]) for layer in layers_in(window.scene())] == [
        ("builtin:gyroid:20", True),
        ("ball.npy", True),
    ]
    window.click("Remove")
    scene = window.scene()
    assert (scene["file"], scene["inkvis_scene"]) == ("ball.npy", 1)
    window.do("key", "ctrl+z")
    assert len(layers_in(window.scene())) == 2


def test_a_segmentation_opens_as_labels_that_a_click_selects(open_window):
    write_nifti("seg.nii", HALVES, label_table_xml(["low", "high"]))
    window = open_window("seg.nii")
    window.click("3D view", 0.5, 0.3)
    window.click("Hide")
    scene = window.scene()
    assert (scene["labels"], scene["hide-labels"]) == ("all", "2")
    window.answer("ctrl+t", "table.csv")
    wait_for(Path("table.csv").exists)
    assert [row["name"] for row in csv.DictReader(Path("table.csv").read_text().splitlines())] == ["low"]
    window.answer("ctrl+e", "parts/{name}.stl")
    wait_for(lambda: window.says("One hidden label was left out") and Path("parts/low.stl").exists())
    window.click("low")
    window.click("Hide")
    window.answer("ctrl+e", "none/{name}.stl")
    assert wait_for(lambda: window.says("every label is hidden")) and not window.says("Saved none")


def test_a_file_of_a_pattern_that_was_not_asked_about_is_kept(open_window):
    write_nifti("seg.nii", HALVES, label_table_xml(["low", "high"]))
    Path("high.stl").write_text("mine")
    # With its table closed, a hidden layer is not extracted again, so the dialog knows of only one file.
    window = open_window("seg.nii", "--labels", "low", "--no-visible")
    window.click("Close the table")
    window.click("Data tab")
    window.fill("Labels", "all")
    window.answer("ctrl+e", "{name}.stl")
    wait_for(lambda: window.says("high.stl already exists, so nothing was written"))
    assert Path("high.stl").read_text() == "mine" and not Path("low.stl").exists()


def test_a_file_of_a_pattern_is_replaced_after_asking(open_window):
    write_nifti("seg.nii", HALVES, label_table_xml(["low", "high"]))
    Path("high.stl").write_text("mine")
    window = open_window("seg.nii")
    window.answer("ctrl+e", "{name}.stl")
    assert wait_for(lambda: window.says("high.stl already exists.")) and Path("high.stl").read_text() == "mine"
    window.click("Replace it")
    wait_for(lambda: window.says("2 files were written"))
    assert Path("high.stl").stat().st_size > 1000


def test_the_layer_that_gives_the_means_keeps_its_name_in_the_heading_and_the_choice(open_window):
    write_nifti("seg.nii", HALVES, label_table_xml(["low", "high"]))
    np.save("image.npy", HALVES)
    window = open_window("seg.nii", "--layer", "image.npy", "--name", "a##b")
    window.click("seg.nii")
    wait_for(lambda: window.says("Mean of a##b"))
    # In the list of layers, and in the choice.
    assert window.state()["texts"].count("a##b") == 2


def test_a_search_ends_the_selection(open_window):
    write_nifti("seg.nii", HALVES, label_table_xml(["low", "high"]))
    window = open_window("seg.nii")
    window.click("low")
    window.click("Search labels")
    window.do("type", "high")
    window.click("Only these")
    assert window.scene()["hide-labels"] == "1"


def test_the_file_menus_keys_work_from_the_search_and_the_others_do_not(open_window):
    write_nifti("seg.nii", HALVES, label_table_xml(["low", "high"]))
    window = open_window("seg.nii")
    window.click("Search labels")
    window.do("type", "h")
    window.answer("ctrl+t", "table.csv")
    assert wait_for(Path("table.csv").exists) and window.scene()["visible"]


def test_the_status_bar_names_the_label_under_the_pointer(open_window):
    write_nifti("seg.nii", HALVES, label_table_xml(["low", "high"]))
    window = open_window("seg.nii")
    window.click("Close the table")
    for down, name, other in [(0.3, "high", "low"), (0.7, "low", "high")]:
        window.point_at("3D view", 0.5, down)
        wait_for(lambda name=name, other=other: {name, other} & set(window.state()["texts"]) == {name})


def test_the_table_of_an_overview_says_so(open_window):
    write_nifti("seg.nii", np.kron(HALVES, np.ones((7, 7, 7), int)))
    window = open_window("seg.nii", "--labels", "all", "--memory-limit", "3M")
    assert wait_for(lambda: window.says("These figures are estimates from an overview"))


def test_labels_that_do_not_fit_leave_the_other_layers_in_view(open_window):
    np.save("map.npy", np.random.default_rng(1).integers(1, 41, (48, 48, 48)).astype(np.uint8))
    labels = ["--layer", "map.npy", "--labels", "all", "--opacity", "0.5"]
    window = open_window("builtin:sphere:48", "--colour", "#00ff00", *labels, "--memory-limit", "30M")
    wait_for(lambda: window.says("'map.npy' shows only in slices"))
    picture = window.picture("3D view").astype(int)
    assert np.mean(picture[..., 1] > 2 * picture[..., 0] + 50) > 0.01


def test_a_mask_is_put_on_an_image_that_is_added_later(open_window):
    np.save("mask.npy", HALVES)
    write_nifti("image.nii", 10 * HALVES, spacing=(0.5, 0.5, 2), origin=(7, 8, 9))
    window = open_window("mask.npy", "--labels", "all")
    window.answer("ctrl+l", "image.nii")
    wait_for(lambda: window.says("takes that of 'image.nii'"))
    window.click("mask.npy")
    window.answer("ctrl+t", "table.csv")
    wait_for(Path("table.csv").exists)
    rows = list(csv.DictReader(Path("table.csv").read_text().splitlines()))
    assert [(row["mean"], row["unit"]) for row in rows] == [("10", "mm"), ("20", "mm")]
    window.do("key", "ctrl+z")
    assert not {"layers", "image-grid"} & window.scene().keys()


def test_a_mask_follows_the_spacing_that_is_typed_for_its_image_and_the_undo(open_window):
    np.save("mask.npy", HALVES)
    write_nifti("image.nii", 10 * HALVES, spacing=(0.5, 0.5, 2))
    window = open_window("image.nii", "--layer", "mask.npy", "--labels", "all")

    def step_of_mask():
        return window.scene()["layers"][0]["image-grid"]["axes"][2][2]

    window.click("image.nii")
    window.click("Data tab")
    window.fill("Spacing", "1,1,3")
    wait_for(lambda: step_of_mask() == 3)
    window.do("key", "ctrl+z")
    assert wait_for(lambda: step_of_mask() == 2)


def test_a_click_on_a_wall_at_the_border_leaves_the_slices_in_the_map(open_window):
    write_nifti("full.nii", np.ones((8, 8, 8), np.uint8))
    window = open_window("full.nii", "--labels", "all", "--slices", "--view", "top")
    window.click("3D view")
    assert window.says("Axial · 8 / 8")


def test_a_map_that_only_looks_like_labels_gets_an_offer(open_window):
    write_nifti("map.nii", HALVES)
    window = open_window("map.nii")
    assert window.scene()["inkvis_scene"] == 1
    window.click("Looks like a label map: show as labels")
    assert window.scene()["labels"] == "all"


def test_the_histogram_of_huge_ids_gives_its_upper_end_as_a_distance(open_window):
    np.save("ids.npy", 864691135123456768 + 4096 * HALVES.astype(np.uint64))
    window = open_window("ids.npy")
    assert wait_for(lambda: window.says("+8192"))


def test_a_unit_can_be_typed_again_and_is_not_lost_to_a_shortcut(open_window):
    write_nifti("map.nii", HALVES)
    window = open_window("map.nii")
    window.click("Data tab")
    for unit in ("um", "cm"):
        window.fill("Unit", unit)
    assert window.scene()["unit"] == "cm"
    window.click("Unit")
    window.do("type", "nm")
    window.do("key", "ctrl+s", "Return")
    assert window.scene()["unit"] == "nm"


def test_a_layer_that_colours_another_is_not_offered_as_labels(open_window):
    write_nifti("map.nii", HALVES)
    window = open_window("builtin:sphere:20", "--colour-by", "map.nii", "--layer", "map.nii")
    window.click("map.nii")
    window.click("Data tab")
    assert window.area("Unit") and not [name for name in window.controls() if "as labels" in name]


def test_flat_patches_of_fractions_get_no_such_offer(open_window):
    np.save("shares.npy", HALVES * np.float32(0.3))
    window = open_window("shares.npy")
    assert window.area("Level") and "Looks like a label map: show as labels" not in window.controls()


def test_the_status_bar_counts_only_the_pieces_that_are_kept(open_window, balls):
    kept = report("extract", balls, "--iso", "0", "--largest")["triangles"]
    window = open_window(balls, "--iso", "0", "--largest")
    window.click("Surface tab")
    assert wait_for(lambda: window.says(" triangles")) == f"{kept:,} triangles"


def open_after_a_move(open_window, before, after):
    """Renames a file of the scene s.json, and finds it again."""
    Path(before).rename(after)
    window = open_window("s.json")
    window.do("key", "Escape")
    window.click("Find…")
    window.do("type", after)
    window.do("key", "Return")
    wait_for(lambda: "Find…" not in window.controls())
    return window


@pytest.mark.parametrize(
    "moved, found", [("a.csv", ("old/seg.nii", "new/a.csv")), ("seg.nii", ("new/seg.nii", "new/a.csv"))]
)
def test_a_table_of_names_is_found_alone_or_with_its_map(open_window, moved, found):
    Path("old").mkdir()
    Path("new").mkdir()
    write_nifti("old/seg.nii", HALVES)
    Path("old/a.csv").write_text("id,name\n1,low\n2,high\n")
    labels = ["--layer", "old/seg.nii", "--labels", "all", "--label-names", "old/a.csv"]
    run("render", "builtin:sphere:20", *labels, "--size", "32x32", "-o", "p.png", "--save-scene", "s.json")
    if moved != "a.csv":
        Path("old/a.csv").rename("new/a.csv")
    layer = open_after_a_move(open_window, f"old/{moved}", f"new/{moved}").scene()["layers"][0]
    assert (layer["file"], layer["label-names"]) == found


def test_the_table_of_a_scenes_only_layer_can_be_found(open_window):
    write_nifti("seg.nii", HALVES)
    Path("a.csv").write_text("id,name\n1,low\n2,high\n")
    run("render", "seg.nii", "--labels", "all", "--label-names", "a.csv", "-o", "p.png", "--save-scene", "s.json")
    Path("a.csv").rename("b.csv")
    window = open_window()
    window.answer("ctrl+o", "s.json")
    window.click("Find it…")
    window.do("type", "b.csv")
    window.do("key", "Return")
    assert window.area("high")


def test_a_dropped_table_names_labels_and_a_row_leads_into_a_hollow_one(open_window):
    write_nifti("seg.nii", (BALL > 0) * (1 + (BALL > 300)))
    Path("names.csv").write_text("id,name\n1,rind\n2,core\n")
    window = open_window("seg.nii", "--labels", "all")
    pytest.importorskip("desktop").drop_files(window, "names.csv")
    for name, low, high in [("rind", 5, 8), ("core", 0, 0.1)]:
        window.click(name)
        assert low <= np.linalg.norm(np.array(window.scene()["crosshair"].split(","), float) - 9.5) < high


def test_channels_share_a_spacing_keep_their_names_true_and_are_found_together(open_window):
    write_ome_tiff("cells.ome.tif", DAPI=(0x0000FFFF, HALVES * 100), actin=(0x00FF00FF, np.clip(BALL, 0, 255)))
    run("render", "builtin:sphere:20", "--layer", "cells.ome.tif", "-o", "p.png", "--save-scene", "s.json")
    window = open_after_a_move(open_window, "cells.ome.tif", "moved.ome.tif")
    window.click("DAPI")
    window.click("Data tab")
    window.fill("Spacing", "1,1,3")
    window.choose("Component", "1")
    found = [(layer["file"], layer["spacing"], layer["name"]) for layer in window.scene()["layers"]]
    assert found == [("moved.ome.tif", "1,1,3", name) for name in ("moved.ome.tif actin", "actin")]


def test_finding_the_layer_that_colours_another_keeps_the_range(open_window):
    np.save("ball.npy", BALL)
    np.save("field.npy", BALL[::-1])
    layers = ["ball.npy", "--colour-by", "field.npy", "--colour-range", "10:20", "--layer", "field.npy"]
    run("render", *layers, "--size", "32x32", "-o", "p.png", "--save-scene", "s.json")
    window = open_after_a_move(open_window, "field.npy", "moved.npy")
    scene = window.scene()
    assert (scene["colour-by"], scene["colour-range"]) == ("moved.npy", "10:20")


def test_a_plain_array_becomes_channels_in_one_step(open_window):
    np.save("two.npy", np.stack([BALL, BALL[::-1] * 50]))
    window = open_window("two.npy", "--time", 1)
    window.click("Data tab")
    window.click("Show as channels")
    first, second = layers_in(window.scene())
    assert [(one["component"], one["time"]) for one in (first, second)] == [("0", 0), ("1", 0)]
    assert first["window"] != second["window"] and first["colour"] != second["colour"]
    window.do("key", "ctrl+z")
    assert window.scene()["inkvis_scene"] == 1


def test_undoing_channels_brings_an_array_back_at_the_others_step(open_window):
    np.save("three.npy", np.stack([BALL] * 3))
    np.save("map.npy", np.stack([HALVES] * 3))
    window = open_window("three.npy", "--time", 2, "--layer", "map.npy", "--labels", "all")
    window.click("three.npy")
    window.click("Data tab")
    window.click("Show as channels")
    assert len(layers_in(window.scene())) == 4
    window.do("key", "ctrl+z")
    assert wait_for(lambda: [layer["time"] for layer in layers_in(window.scene())] == [2, 2])
    window.do("key", "ctrl+shift+z")
    channels = layers_in(window.scene())[:3]
    assert [(layer["component"], layer["time"]) for layer in channels] == [("0", 0), ("1", 0), ("2", 0)]


def test_a_file_of_channels_opens_as_layers(open_window):
    write_ome_tiff("cells.ome.tif", DAPI=(0x0000FFFF, HALVES * 100), actin=(0x00FF00FF, np.clip(BALL, 0, 255)))
    layers = layers_in(open_window("cells.ome.tif").scene())
    assert [(layer["name"], layer["blend"]) for layer in layers] == [("DAPI", "add"), ("actin", "add")]


def test_numbered_masks_can_become_steps(open_window):
    for step in range(3):
        np.save(f"mask00{step}.npy", (BALL > 0) * (step + 1))
    window = open_window("mask000.npy", "--labels", "all")
    window.click("Data tab")
    window.click("Numbered files as steps")
    assert wait_for(lambda: window.scene().get("sequence"))
