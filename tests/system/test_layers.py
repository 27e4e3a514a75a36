"""Several layers on the command line and in scene files."""

import json
from pathlib import Path

import meshio
import numpy as np
import pytest
from conftest import ROOT, distances, read_picture, report, run, write_nrrd
from writers import label_table_xml, write_nifti, write_ome_tiff

SHAPE = (20, 20, 20)
BALL = 100 * (6 - distances(SHAPE, (7, 9, 10)))
PLAIN = ["--size", "96x72", "--no-outline", "--no-shadows", "--no-occlusion"]


def picture(*arguments):
    done = run("render", *arguments, *PLAIN, "-o", "p.png")
    assert "overlap" not in done.stderr
    return read_picture("p.png")


def share_of(pixels, channel):
    """Of the pixels that are mostly red, green or blue."""
    return (2 * pixels[..., channel] > pixels[..., :3].sum(axis=2) + 40).mean()


def test_files_in_other_spaces_and_units_agree():
    write_nifti("ras.nii", BALL, origin=(30, 40, 50))
    fields = ["space: LPS", 'space units: "um" "um" "um"', "space directions: (-1000,0,0) (0,-1000,0) (0,0,1000)"]
    write_nrrd("lps.nrrd", BALL.astype(np.int16), *fields, "space origin: (-30000,-40000,50000)")
    run("extract", "ras.nii", "--iso", 0.5, "-o", "a.ply")
    run("extract", "ras.nii", "--no-visible", "--layer", "lps.nrrd", "--iso", 0.5, "-o", "b.ply")
    assert meshio.read("b.ply").points == pytest.approx(meshio.read("a.ply").points, abs=1e-4)


def test_a_layer_is_turned_and_then_moved_and_one_apart_gets_a_note():
    np.save("ball.npy", BALL)
    run("extract", "ball.npy", "--iso", 0, "--turn", "0,0,90", "--move", "100,0,0", "-o", "a.ply")
    assert meshio.read("a.ply").points.mean(axis=0) == pytest.approx([110, 7, 10], abs=0.05)
    for move, is_apart in [("19,0,0", False), ("21,0,0", True)]:
        said = run("render", "ball.npy", "--layer", "ball.npy", "--move", move, *PLAIN, "-o", "p.png").stderr
        assert ("does not overlap" in said) == is_apart


def test_options_belong_to_the_latest_layer():
    np.save("ball.npy", BALL)
    red, blue = ["ball.npy", "--colour", "#ff0000"], ["--layer", "ball.npy", "--colour", "#0000ff"]
    outer_red, outer_blue = (
        picture(*red, "--iso", 0, *blue, "--iso", 200),
        picture(*red, "--iso", 200, *blue, "--iso", 0),
    )
    assert share_of(outer_red, 0) == pytest.approx(share_of(outer_blue, 2), abs=0.005)
    assert share_of(outer_red, 0) > 0.03 and share_of(outer_red, 2) == share_of(outer_blue, 0) == 0


def test_a_surface_is_coloured_by_another_layer():
    np.save("ball.npy", BALL)
    write_nrrd("height.nrrd", np.indices((11, 11, 11))[0], "spacings: 2 2 2")
    options = ["--iso", 0, "--colour-by", "height.nrrd", "--colour-map", "grey", "--colour-range", "0:10"]
    run("extract", "ball.npy", *options, "--layer", "height.nrrd", "-o", "a.ply")
    mesh = meshio.read("a.ply")
    assert mesh.point_data["red"].astype(np.uint8) == pytest.approx(mesh.points[:, 2] / 20 * 255, abs=2)


def saved_layers():
    scene = json.loads(Path("s.json").read_text())
    return [scene, *scene["layers"]]


def saved_colour_range():
    return [float(end) for end in saved_layers()[0]["colour-range"].split(":")]


def test_another_layers_colours_span_its_values_on_the_surface():
    np.save("ball.npy", BALL)
    np.save("field.npy", np.indices(SHAPE)[0] + 1000.0 * (BALL < -300))
    layers = ["ball.npy", "--iso", 0, "--colour-by", "field.npy", "--colour-map", "grey", "--layer", "field.npy"]
    picture(*layers, "--save-scene", "s.json")
    assert saved_colour_range() == pytest.approx([4, 16], abs=0.3)
    run("extract", *layers, "-o", "a.ply")
    mesh = meshio.read("a.ply")
    assert mesh.point_data["red"].astype(np.uint8) == pytest.approx((mesh.points[:, 2] - 4) / 12 * 255, abs=7)


def test_those_colours_span_just_the_surfaces_that_are_drawn():
    lobe = np.clip(BALL, 0, None)
    np.save("x.npy", np.indices((20, 20, 40))[2].astype(float))
    np.save("pair.npy", np.concatenate([lobe, -lobe], axis=2))
    np.save("two.npy", np.concatenate([lobe, lobe - 200], axis=2))
    np.save("steps.npy", np.stack([np.pad(BALL, [(0, 0), (0, 0), (0, 20)], "edge") + 100 * step for step in range(3)]))
    for first, more, low, high in [
        (["pair.npy"], [], (1, 6), (28, 33)),
        (["two.npy", "--iso", 100, "--largest"], [], (1.9, 2.4), (11.6, 12.1)),
        (["steps.npy", "--iso", "98%"], ["--movie", "time"], (1.6, 2.1), (11.9, 12.4)),
        (["two.npy", "--iso", 100], ["--movie", "level", "--frames", 2], (-1, 1), (38, 40)),
    ]:
        run(
            "render",
            *first,
            "--colour-by",
            2,
            "--layer",
            "x.npy",
            *more,
            *PLAIN,
            "-o",
            "m.png",
            "--save-scene",
            "s.json",
        )
        found = saved_colour_range()
        assert low[0] <= found[0] <= low[1] and high[0] <= found[1] <= high[1], first


@pytest.mark.parametrize("steps", [1, 3])
def test_a_time_movie_spans_all_steps_of_the_layer_that_colours_it(steps):
    np.save("ball.npy", np.stack([BALL] * steps))
    np.save("field.npy", np.stack([np.indices(SHAPE)[0] * (1.0 + step) for step in range(3)]))
    layers = ["ball.npy", "--iso", 0, "--colour-by", "field.npy", "--layer", "field.npy"]
    run("render", *layers, *PLAIN, "--movie", "time", "-o", "m.png", "--save-scene", "s.json")
    assert saved_colour_range() == pytest.approx([4, 48], abs=1)


@pytest.mark.parametrize("levels", [[], ["--iso", 100, "--pair"], ["--iso", "100,200"]])
def test_no_two_surfaces_of_several_layers_have_one_colour(levels):
    np.save("ball.npy", BALL)
    np.save("orbital.npy", np.clip(BALL, 0, None) * (np.indices(SHAPE)[0] - 10.0))
    added = ["--layer", "orbital.npy", *levels]
    picture("ball.npy", "--iso", 0, *added, *added, "--save-scene", "s.json")
    colours = [colour for layer in saved_layers() for colour in layer["colour"]]
    assert len(set(colours)) == len(colours) == 5


def test_steps_that_were_asked_for_as_channels_get_a_note():
    write_nifti("two.nii", np.stack([BALL] * 2))
    assert "one channel, at 2 time steps" in run("render", "two.nii", "--channels", "all", *PLAIN, "-o", "p.png").stderr


def test_a_plain_array_gives_the_channels_of_a_file_that_names_its_axes():
    channels = np.clip([BALL, BALL[:, :, ::-1]], 0, 255).astype(np.uint8)
    np.save("two.npy", channels)
    write_ome_tiff("two.ome.tif", a=(0x00FF00FF, channels[0]), b=(-0x00FF0001, channels[1]))
    plain = picture("two.npy", "--channels", "all", "--no-legend", "--no-scale-bar", "--save-scene", "s.json")
    assert np.array_equal(plain, picture("two.ome.tif", "--channels", "all", "--no-legend", "--no-scale-bar"))
    assert np.array_equal(plain, picture("s.json"))
    assert "time steps" in run("render", "two.npy", "--channels", "all", "--time", 1, *PLAIN, "-o", "p.png").stderr

    np.save("five.npy", channels[None])
    assert np.array_equal(
        plain, picture("five.npy", "--channels-first", "--channels", "all", "--no-legend", "--no-scale-bar")
    )
    np.save("t_0.npy", channels)
    np.save("t_1.npy", channels * [[[[0]]], [[[1]]]])
    series = ["t_0.npy", "--sequence", "--channels-first", "--channels", "all", "--no-legend"]
    assert share_of(picture(*series), 1) > 0.01 and share_of(picture(*series, "--time", 1), 1) == 0


def test_a_channel_of_a_file_that_opens_as_channels_can_give_the_means():
    write_ome_tiff("cells.ome.tif", DAPI=(0x0000FFFF, BALL > 0), actin=(0x00FF00FF, BALL > 0))
    np.save("mask.npy", BALL > 0)
    for name, is_noted in [("actin", False), ("GFP", True)]:
        layers = ["mask.npy", "--labels", "all", "--mean-of", name, "--layer", "cells.ome.tif"]
        assert (f"is called '{name}'" in run("render", *layers, *PLAIN, "-o", "p.png").stderr) == is_noted


def test_channels_have_the_names_and_colours_of_the_file_and_add_up():
    bright = np.clip(BALL, 0, 255)
    write_ome_tiff("cells.ome.tif", DAPI=(0x0000FFFF, bright), actin=(0x00FF00FF, bright[:, :, ::-1]))
    assert report("info", "cells.ome.tif")["channels"] == [
        {"name": "DAPI", "colour": "#0000ff"},
        {"name": "actin", "colour": "#00ff00"},
    ]
    both = picture("cells.ome.tif", "--channels", "0,1", "--background", "black", "--save-scene", "s.json")
    scene = json.loads(Path("s.json").read_text())
    assert [scene["name"], scene["layers"][0]["name"]] == ["DAPI", "actin"]
    each = [picture("cells.ome.tif", "--channels", number, "--background", "black") for number in (0, 1)]
    assert share_of(each[0], 2) > 0.02 and np.abs(both - each[0] - each[1])[..., :3].max() <= 3
    assert "no channel 2" in run("render", "cells.ome.tif", "--channels", "0,2", "-o", "p.png", status=1).stderr


def test_an_added_segmentation_is_shown_as_labels():
    write_nifti("ct.nii", BALL)
    write_nifti("seg.nii", (BALL > -100) * (1 + (np.indices(SHAPE)[0] > 9)), label_table_xml(["low", "high"]))
    shown = picture("ct.nii", "--iso", 0, "--layer", "seg.nii")
    assert min(share_of(shown, 0), share_of(shown, 1)) > 0.01
    assert share_of(picture("ct.nii", "--iso", 0, "--layer", "seg.nii", "--hide-labels", "high"), 1) == 0


def test_labels_are_chosen_in_the_layer_of_a_scene_that_has_them():
    write_nifti("ct.nii", BALL)
    write_nifti("seg.nii", (BALL > -100) * (1 + (np.indices(SHAPE)[0] > 9)), label_table_xml(["low", "high"]))
    hidden = ["--layer", "seg.nii", "--no-visible"]
    picture("ct.nii", *hidden, "--layer", "seg.nii", "--save-scene", "s.json")
    for options, names in [(["--labels", "high"], ["high"]), (["--hide-labels", "high"], ["low"])]:
        assert [row["name"] for row in report("extract", "s.json", *options)["labels"]] == names


def test_options_after_a_scene_reach_what_is_extracted_and_its_frame_stays_the_first_layers():
    write_nifti("ct.nii", BALL)
    write_nifti("seg.nii", (BALL > -100) * (1 + (np.indices(SHAPE)[0] > 9)))
    plain = report("extract", "ct.nii", "--layer", "seg.nii", "--labels", "all", "--save-scene", "s.json")["labels"]
    converted = report("extract", "s.json", "--space", "lps", "--unit", "um", "--hide-labels", 2)["labels"]
    assert [row["centroid"] for row in converted] == [
        pytest.approx(np.multiply(plain[0]["centroid"], (-1e3, -1e3, 1e3)))
    ]
    assert report("extract", "s.json", "--triangles", 200)["labels"][0]["triangles"] < plain[0]["triangles"] / 2
    assert report("extract", "s.json", "--box", ":,0:9,:")["labels"][0]["voxels"] < plain[0]["voxels"]


@pytest.mark.parametrize(
    "shown, options, same_as",
    [
        ((True, True), ["--no-visible", "--iso", 0.3], ["b.nii", "--iso", 0.3]),
        ((False, True), ["--visible", "--iso", 105], ["a.nii", "--iso", 105]),
        ((True, False), ["--labels", "all", "--visible"], ["b.nii", "--labels", "all"]),
    ],
)
def test_options_after_a_scene_go_by_the_visibility_that_they_ask_for(shown, options, same_as):
    write_nifti("a.nii", BALL)
    write_nifti("b.nii", BALL > 0)
    second = {"file": "b.nii", "visible": shown[1]} | ({"labels": "all"} if "--labels" in options else {})
    Path("s.json").write_text(json.dumps({"inkvis_scene": 2, "file": "a.nii", "visible": shown[0], "layers": [second]}))
    run("extract", "s.json", *options, "-o", "of_scene.stl")
    run("extract", *same_as, "-o", "alone.stl")
    assert np.array_equal(meshio.read("of_scene.stl").points, meshio.read("alone.stl").points)


def test_both_ways_to_the_next_layer_that_the_note_names_lead_there():
    write_nifti("ct.nii", BALL)
    write_nifti("seg.nii", BALL > 300)
    layers = ["ct.nii", "--layer", "seg.nii", "--labels", "all", "--mean-of", "none"]
    assert "in its scene, or put --no-visible after its own file" in run("extract", *layers).stderr
    alone = report("extract", "ct.nii")["surfaces"][0]["triangles"]
    for arguments in [[*layers, "--no-visible", "--save-scene", "s.json"], ["s.json"]]:
        assert report("extract", *arguments)["surfaces"][0]["triangles"] == alone


def test_smoothing_reaches_labels_that_only_their_header_declares():
    write_nifti("seg.nii", BALL > 0, label_table_xml(["ball"]))
    layers = ["builtin:sphere:20", "--opacity", 0.1, "--layer", "seg.nii"]
    blocky = picture(*layers, "--smooth", 0)
    assert np.array_equal(blocky, picture(*layers, "--labels", "all", "--smooth", 0))
    assert not np.array_equal(blocky, picture(*layers))
    assert np.array_equal(blocky, picture(*layers, "--smooth", 6, "--label-smoothing", 0))
    assert "pieces cannot be chosen" in run("render", *layers, "--largest", "--size", "40x30", "-o", "p.png").stderr


def test_extract_writes_hidden_labels_if_they_are_asked_for():
    np.save("ball.npy", BALL)
    np.save("seg.npy", (BALL > 0) * 7)
    picture("ball.npy", "--layer", "seg.npy", "--labels", "all", "--no-visible", "--save-scene", "s.json")
    assert "labels" not in report("extract", "s.json")
    assert [row["label"] for row in report("extract", "s.json", "--labels", "all")["labels"]] == [7]


def test_extract_does_not_offer_the_other_channels_of_the_image_under_labels():
    write_ome_tiff("cells.ome.tif", DAPI=(0, BALL * 0), actin=(0, BALL * 0 + 1))
    np.save("seg.npy", BALL > 0)
    words = ["extract", "cells.ome.tif", "--channels", "all", "--layer", "seg.npy", "--labels", "all"]
    assert "only the layer" not in run(*words).stderr
    assert "only the layer" in run(*words, "--layer", "builtin:sphere:20").stderr


def test_a_mask_with_the_header_of_a_whole_map_gets_a_note():
    header = label_table_xml(["spleen", "kidney", "stomach", "aorta", "liver"])
    for samples, is_noted in [(BALL > 0, True), (5 * (BALL > 0), False), ((BALL > 0) + 1, False)]:
        write_nifti("seg.nii", samples, header)
        assert ("made from another map" in run("extract", "seg.nii", "--labels", "all").stderr) == is_noted


def test_one_time_step_is_for_all_layers_wherever_it_is_typed():
    np.save("image.npy", np.stack([np.full(SHAPE, step, "f4") for step in range(3)]))
    np.save("map.npy", np.stack([(BALL > 0) * step for step in range(1, 6)]))
    labels = ["--layer", "map.npy", "--labels", "all"]
    for words in (["--time", 3, *labels], [*labels, "--time", 3]):
        assert [(row["label"], row["mean"]) for row in report("extract", "image.npy", *words)["labels"]] == [(4, 2)]
    assert "means are from" not in run("extract", "image.npy", *labels, "--time", 3).stderr
    assert "means are from step 1" in run("extract", "image.npy", "--time", 1, *labels, "--time", 3).stderr
    assert "no time step 5" in run("extract", "image.npy", "--time", 5, *labels, status=1).stderr
    assert "no time step 3" in run("extract", "image.npy", "--time", 3, *labels, "--time", 0, status=1).stderr


def test_a_scene_whose_means_have_lost_their_layer_opens_without_them():
    write_nifti("seg.nii", BALL > 0)
    Path("s.json").write_text(json.dumps({"inkvis_scene": 2, "file": "seg.nii", "labels": "all", "mean-of": "ct.nii"}))
    done = run("extract", "s.json", "--json")
    assert "so it has no means" in done.stderr and json.loads(done.stdout)["labels"][0]["mean"] is None


def test_means_are_found_in_an_image_that_does_not_fit():
    image = np.random.default_rng(3).random((128, 128, 128), "f4")
    mask = np.zeros(image.shape, "u1")
    mask[5:20, 7:30, 9:25], mask[100:110, 90:120, 64:70] = 3, 8
    np.save("image.npy", image), np.save("mask.npy", mask)
    layers = ["image.npy", "--layer", "mask.npy", "--labels", "all", "--box", ":,:,0:104"]
    done = run("extract", *layers, "--memory-limit", "3M", "--json")
    wanted = [image[:105][mask[:105] == label].mean(dtype="f8") for label in (3, 8)]
    assert [row["mean"] for row in json.loads(done.stdout)["labels"]] == pytest.approx(wanted)
    assert "The means were found" in done.stderr


def test_an_uneven_grid_turns_about_the_middle_of_its_box():
    Path("grid.vtk").write_text(
        "# vtk DataFile Version 3.0\n\nASCII\nDATASET RECTILINEAR_GRID\nDIMENSIONS 3 2 2\n"
        "X_COORDINATES 3 float\n0 1 10\nY_COORDINATES 2 float\n0 1\nZ_COORDINATES 2 float\n0 1\n"
        "POINT_DATA 12\nSCALARS f float\nLOOKUP_TABLE default\n" + "0 1 2\n" * 4
    )
    for crop in ([], ["--crop", "0:1,:,:"]):
        run("extract", "grid.vtk", "--iso", 0.5, "--turn", "0,0,180", *crop, "-o", "m.ply")
        assert meshio.read("m.ply").points[:, 0] == pytest.approx(9.5)


def test_a_mask_that_fills_its_images_box_with_other_axes_gets_a_note():
    for name, axes in [("image", "(0,1,0) (0,0,1) (1,0,0)"), ("mask", "(1,0,0) (0,1,0) (0,0,1)")]:
        write_nrrd(f"{name}.nrrd", (BALL > 0).astype(np.uint8), "space: LPS", f"space directions: {axes}")
    assert "does not lie on" in run("extract", "image.nrrd", "--layer", "mask.nrrd", "--labels", "all").stderr


def test_files_of_one_name_are_told_apart_by_their_folders():
    for folder in ("pre", "post", "late"):
        Path(folder, "anat").mkdir(parents=True)
        write_nifti(f"{folder}/anat/t1.nii", BALL)
    picture("pre/anat/t1.nii", "--layer", "post/anat/t1.nii", "--layer", "late/anat/t1.nii", "--save-scene", "s.json")
    assert [layer["name"] for layer in json.loads(Path("s.json").read_text())["layers"]] == [
        "post/t1.nii",
        "late/t1.nii",
    ]
    picture("pre/anat/t1.nii", "--layer", Path("pre/anat/t1.nii").resolve(), "--save-scene", "s.json")
    assert not json.loads(Path("s.json").read_text())["layers"][0].get("name")
    write_nifti("post/anat/t1.nii", np.full(SHAPE, 7))
    write_nifti("seg.nii", BALL > 0)
    layers = ["pre/anat/t1.nii", "--layer", "post/anat/t1.nii", "--layer", "seg.nii", "--labels", "all"]
    assert mean_of_ball(*layers, "--mean-of", "post/t1.nii") == 7
    write_nifti("post/t1.nii", BALL)
    assert "no other layer" in run("extract", *layers, "--mean-of", "post/t1.nii", status=2).stderr


def test_a_scene_holds_a_long_list_of_hidden_labels():
    ids = 10**18 + np.arange(8, dtype=np.uint64).reshape(2, 2, 2)
    np.save("map.npy", ids)
    hidden = ",".join(str(10**18 + number) for number in range(1, 100_000))
    Path("s.json").write_text(
        json.dumps({"inkvis_scene": 2, "file": "map.npy", "labels": "all", "hide-labels": hidden})
    )
    picture("s.json", "--save-scene", "again.json")
    assert [row["label"] for row in report("extract", "again.json")["labels"]] == [10**18]


def test_time_moves_all_layers():
    for step in range(3):
        np.save(f"a_{step}.npy", BALL - 150 * step)
        np.save(f"b_{step}.npy", BALL[::-1, :, ::-1] - 150 * (2 - step))
    layers = ["a_0.npy", "--sequence", "--iso", 0, "--colour", "#ff0000"]
    layers += ["--layer", "b_0.npy", "--sequence", "--iso", 0, "--colour", "#0000ff"]
    run("render", *layers, *PLAIN, "--movie", "time", "-o", "m.png")
    first, last = read_picture("m_0000.png"), read_picture("m_0002.png")
    assert share_of(first, 0) > 2 * share_of(last, 0) and share_of(last, 2) > 2 * share_of(first, 2)
    assert np.array_equal(picture(*layers, "--time", 2), last)


def test_a_scene_is_of_version_2_only_if_it_needs_to_be_and_gives_the_same_picture():
    np.save("ball.npy", BALL)
    for more, version in [([], 1), (["--move", "1,0,0"], 2), (["--layer", "ball.npy", "--mode", "volume"], 2)]:
        drawn = picture("ball.npy", "--slices", *more, "--save-scene", "s.json")
        assert json.loads(Path("s.json").read_text())["inkvis_scene"] == version
        assert np.array_equal(picture("s.json"), drawn)


def test_a_version_2_scene_opens_whole():
    np.save("values.npy", BALL)
    np.save("map.npy", (BALL > 0) * (1 + np.indices(SHAPE)[0] // 7))
    Path("names.txt").write_text("1 low\n2 middle\n3 high\n")
    text = (ROOT / "tests/system/scene_v2.json").read_text()
    Path("old.json").write_text(text)
    run("render", "old.json", "--size", "96x72", "-o", "p.png", "--save-scene", "new.json")
    stored, again = json.loads(text), json.loads(Path("new.json").read_text())
    for old, new in zip([stored, *stored.pop("layers")], [again, *again["layers"]], strict=True):
        assert {key: new[key] for key in old} == old


def test_a_layer_that_cannot_be_loaded_is_named_and_nothing_is_written():
    np.save("ball.npy", BALL)
    arguments = ["render", "ball.npy", "--layer", "gone.nii", *PLAIN, "-o", "p.png", "--save-scene", "s.json"]
    assert "gone.nii" in run(*arguments, status=1).stderr and not Path("p.png").exists()
    run(*arguments, "--no-visible")
    assert json.loads(Path("s.json").read_text())["layers"][0]["file"] == "gone.nii"


def test_no_output_replaces_a_layer():
    np.save("ball.npy", BALL)
    Path("names.csv").write_text("id,name\n1,a\n")
    np.save("map.npy", BALL > 0)
    run(
        "extract",
        "ball.npy",
        "--layer",
        "map.npy",
        "--labels",
        "all",
        "--label-names",
        "names.csv",
        "--table",
        "names.csv",
        status=2,
    )
    assert Path("names.csv").read_text() == "id,name\n1,a\n"


def mean_of_ball(*arguments):
    found = report("extract", *arguments)
    return found["labels"][0]["mean"]


def write_flat_layers():
    """Three with the same file name, whose values are 1, 2 and 3, and a label map."""
    for value, folder in enumerate(["pre", "post", "late"], 1):
        Path(folder).mkdir()
        write_nifti(f"{folder}/t1.nii", np.full(SHAPE, value))
    write_nifti("seg.nii", BALL > 0)
    return ["pre/t1.nii", "--layer", "post/t1.nii", "--layer", "seg.nii", "--labels", "all"]


def test_a_layer_is_named_by_its_whole_path_and_a_word_for_several_is_refused():
    layers = write_flat_layers()
    for word, mean in [("pre/t1.nii", 1), ("./post/t1.nii", 2), (Path("post/t1.nii").resolve(), 2), (2, 2)]:
        assert mean_of_ball(*layers, "--mean-of", word, "--save-scene", "late/s.json") == mean
        assert mean_of_ball("late/s.json") == mean
    assert "'pre/t1.nii', 'post/t1.nii'" in run("extract", *layers, "--mean-of", "t1.nii", status=2).stderr
    assert "no other layer" in run("extract", *layers, "--mean-of", "late/t1.nii", status=2).stderr
    coloured = ["seg.nii", "--iso", 0.5, "--colour-by", "post/t1.nii", "--colour-map", "grey", "--colour-range", "1:2"]
    run("extract", *coloured, "--layer", "pre/t1.nii", "--layer", "post/t1.nii", "-o", "a.ply")
    assert (meshio.read("a.ply").point_data["red"].astype(np.uint8) == 255).all()
    assert "add that file as a layer" in run("extract", *coloured, "-o", "a.ply", status=1).stderr


def test_a_scene_written_by_hand_may_name_a_layer_by_its_file():
    write_flat_layers()
    layers = [{"file": "../post/t1.nii"}, {"file": "../seg.nii", "labels": "all", "mean-of": "../post/t1.nii"}]
    Path("pre/s.json").write_text(json.dumps({"inkvis_scene": 2, "file": "t1.nii", "layers": layers}))
    assert mean_of_ball("pre/s.json") == 2


@pytest.mark.parametrize("choice, mean", [([], 1), (["--mean-of", 1], 1), (["--mean-of", 2], 2)])
def test_a_scene_that_joins_others_keeps_its_references(choice, mean):
    run("extract", *write_flat_layers(), *choice, "--save-scene", "s.json")
    write_ome_tiff("c.ome.tif", a=(0, BALL * 0), b=(0, BALL * 0))
    assert mean_of_ball("late/t1.nii", "--layer", "s.json") == mean
    assert mean_of_ball("c.ome.tif", "--channels", "all", "--layer", "s.json") == mean


def test_a_channel_that_is_not_there_gives_no_means_but_an_error():
    write_ome_tiff("c.ome.tif", DAPI=(0, BALL * 0), actin=(0, BALL * 0 + 7))
    np.save("seg.npy", BALL > 0)
    layers = ["c.ome.tif", "--channels", "all", "--layer", "seg.npy", "--labels", "all", "--mean-of"]
    assert mean_of_ball(*layers, "actin") == mean_of_ball(*layers, 2) == 7
    assert "'DAPI', 'actin'" in run("extract", *layers, "GFP", status=2).stderr


RAMP = np.tensordot([400, 20, 1], np.indices(SHAPE), 1)


def write_moved_scene():
    """A RAS scan in mm, the same in LPS and um, and labels that name no space or unit and are turned and moved."""
    write_nifti("ras.nii", RAMP)
    fields = ["space: LPS", 'space units: "um" "um" "um"', "space directions: (-1000,0,0) (0,-1000,0) (0,0,1000)"]
    write_nrrd("lps.nrrd", RAMP.astype(np.int16), *fields)
    write_nrrd("seg.nrrd", (BALL > 300).astype(np.uint8), "spacings: 1 1 1")
    placed = ["--turn", "90,0,90", "--move", "2,3,0", "--mean-of", "lps.nrrd", "--save-scene", "s.json"]
    mean = mean_of_ball("ras.nii", "--layer", "lps.nrrd", "--layer", "seg.nrrd", "--labels", "all", *placed)
    # The turn takes the ball's centre from (7, 9, 10) to (10, 7, 9).
    assert mean == pytest.approx(12 + 20 * 10 + 400 * 9)
    return mean


@pytest.mark.parametrize(
    "arguments",
    [
        ["s.json", "--space", "lps"],
        ["s.json", "--unit", "cm"],
        ["lps.nrrd", "--layer", "s.json"],
        ["lps.nrrd", "--unit", "m", "--space", "ras", "--layer", "s.json"],
    ],
)
def test_layers_line_up_as_before_in_another_space_or_unit(arguments):
    mean = write_moved_scene()
    assert mean_of_ball(*arguments, "--save-scene", "again.json") == pytest.approx(mean)
    assert mean_of_ball("again.json") == pytest.approx(mean)


def test_a_scene_keeps_its_space_and_unit_without_its_first_layer():
    write_moved_scene()
    whole = report("extract", "s.json")
    Path("ras.nii").unlink()
    left = report("extract", "s.json", "--no-visible")
    assert (left["space"], left["unit"], left["labels"]) == ("RAS", "mm", whole["labels"])


def test_a_move_that_is_given_with_a_new_unit_is_in_that_unit():
    write_nifti("seg.nii", BALL > 300)
    run("extract", "seg.nii", "--labels", "all", "--move", "10,0,0", "--save-scene", "s.json")
    for more, x in [([], 1.7), (["--move", "2,0,0"], 2.7)]:
        label = report("extract", "s.json", "--unit", "cm", *more)["labels"][0]
        assert label["centroid"][0] == pytest.approx(x, abs=1e-3)


def test_saying_what_unit_a_file_means_moves_nothing():
    np.save("ramp.npy", RAMP)
    np.save("seg.npy", BALL > 300)
    layers = ["ramp.npy", "--unit", "mm", "--layer", "seg.npy", "--labels", "all", "--move", "2,0,0"]
    assert mean_of_ball(*layers, "--save-scene", "s.json") == mean_of_ball("s.json", "--unit", "um")


@pytest.mark.parametrize("frame", [3, {"space": "up"}, {"unit": 1}])
def test_a_frame_that_is_none_is_named(frame):
    Path("s.json").write_text(json.dumps({"inkvis_scene": 2, "file": "builtin:sphere:8", "frame": frame}))
    assert 's.json: "frame"' in run("extract", "s.json", status=1).stderr


@pytest.mark.parametrize("frame", [["--unit", "cm"], ["--space", "lps"]])
def test_a_scene_looks_the_same_in_another_space_or_unit(frame):
    write_nifti("ball.nii", BALL, origin=(30, 40, 50))
    clipped = ["--clip", "--clip-normal", "1,1,0", "--clip-point", "37,49,60", "--save-scene", "s.json"]
    drawn = picture("ball.nii", "--iso", 0, *clipped)
    assert np.abs(picture("s.json", *frame) - drawn).mean() < 0.2 and drawn.std(axis=(0, 1)).max() > 10


def test_a_slice_is_the_same_plane_in_another_space():
    write_nifti("ball.nii", BALL)
    picture("ball.nii", "--slice", "1,1,0.3", "--save-scene", "s.json")
    picture("s.json", "--space", "lps", "--save-scene", "lps.json")
    assert json.loads(Path("lps.json").read_text())["slice"] == "-1,-1,0.3"


def test_the_view_is_converted_once_without_the_first_layer():
    for name in ("gone.nii", "ball.nii"):
        write_nifti(name, BALL)
    picture("gone.nii", "--layer", "ball.nii", "--focus", "10,20,30", "--save-scene", "s.json")
    Path("gone.nii").unlink()
    for _ in range(2):
        picture("s.json", "--no-visible", "--unit", "cm", "--save-scene", "s.json")
        focus = json.loads(Path("s.json").read_text())["focus"]
        assert [float(part) for part in focus.split(",")] == pytest.approx([1, 2, 3])


@pytest.mark.parametrize("camera", [[], ["--orthographic"]])
@pytest.mark.parametrize("under", [["--iso", -300], ["--iso", -300, "--mode", "rays"], ["--mode", "mip"]])
@pytest.mark.parametrize("top", [["ball.npy", "--iso", 0], ["mask.npy", "--labels", "all"]])
def test_where_cuts_overlap_labels_or_the_later_layer_show(top, under, camera):
    np.save("ball.npy", BALL)
    np.save("mask.npy", BALL > 0)
    is_label = "--labels" in top
    top = [*top, *(["--label-colours", "1=#00ff00"] if is_label else ["--colour", "#00ff00"])]
    under = ["ball.npy", *under, "--colour", "#ff0000", "--turn", "10,20,30"]
    first, second = (top, under) if is_label else (under, top)
    view = ["--clip", "--clip-normal", "0.3,0.2,1", "--clip-point", "7,9,10", "--elevation", 55, *camera]
    view += ["--focus", "7,9,10", "--radius", 10]
    alone, both = picture(*top, *view), picture(*first, "--layer", *second, *view)
    in_cut = (alone == alone[36, 48]).all(axis=2)
    assert in_cut.sum() > 300 and (np.abs(both - alone).max(axis=2) < 8)[in_cut].mean() > 0.97


def test_a_cut_between_two_slices_shows_the_labels_of_the_one_that_is_kept():
    write_nifti("seg.nii", 1 + (np.indices(SHAPE)[0] > 9), spacing=(3, 3, 3), origin=(-177.9, 11.3, 94.3))
    colours = ["--labels", "all", "--label-colours", "1=#00ff00,2=#ff0000"]
    drawn = picture("seg.nii", *colours, "--clip", "--clip-normal", "0,0,1", "--elevation", 60)
    assert share_of(drawn, 1) > 0.1 and share_of(drawn, 0) < 0.002


def test_the_cut_of_a_smooth_label_leaves_no_gap_and_does_not_stick_out():
    np.save("mask.npy", BALL > 0)
    view = ["mask.npy", "--labels", "all", "--label-colours", "1=#00ff00", "--background", "black", "--view", "top"]
    view += ["--orthographic", "--clip", "--clip-normal", "0,0,1", "--clip-point", "7,9,10", "--focus", "7,9,10"]
    hollow, solid = (picture(*view, "--radius", 8, cut)[..., 1] for cut in ("--no-solid-cut", "--solid-cut"))
    inner = np.all([np.roll(hollow > 0, step, axis) for step in (-1, 1) for axis in (0, 1)], axis=0)
    assert inner.sum() > 1500 and (solid[inner] == solid[36, 48]).mean() > 0.995
    assert ((solid > 0) & (hollow == 0)).sum() < 5


def test_a_position_that_is_given_with_a_new_unit_is_in_that_unit():
    write_nifti("ball.nii", BALL)
    picture("ball.nii", "--focus", "10,20,30", "--save-scene", "s.json")
    picture("s.json", "--unit", "cm", "--layer", "ball.nii", "--crosshair", "1,1,1", "--save-scene", "cm.json")
    scene = json.loads(Path("cm.json").read_text())
    assert [float(part) for part in scene["focus"].split(",")] == pytest.approx([1, 2, 3])
    assert scene["crosshair"] == "1,1,1"


def test_channels_of_two_files_have_different_names():
    for name, value in [("a.ome.tif", 1), ("b.ome.tif", 2)]:
        write_ome_tiff(name, DAPI=(0, BALL * 0), actin=(0, BALL * 0 + value))
    np.save("seg.npy", BALL > 0)
    layers = ["a.ome.tif", "--channels", "all", "--layer", "b.ome.tif", "--channels", "all", "--layer", "seg.npy"]
    for name, mean in [("actin", 1), ("b.ome.tif actin", 2)]:
        assert mean_of_ball(*layers, "--labels", "all", "--mean-of", name) == mean


def test_a_movie_s_stamp_follows_a_hidden_layer_that_gives_colours():
    write_nifti("ball.nii", BALL)
    np.save("heat.npy", np.stack([BALL * 0 + step for step in range(3)]))
    words = ["render", "ball.nii", "--iso", 0, "--colour-by", "heat.npy", "--layer", "heat.npy", "--time-stamp"]
    run(*words, "--movie", "time", "--size", "240x180", "-o", "m.png")
    run(*words, "--time", 2, "--size", "240x180", "-o", "still.png")
    first, last, still = (read_picture(name)[:24] for name in ("m_0000.png", "m_0002.png", "still.png"))
    assert np.array_equal(last, still) and not np.array_equal(first, last)


def test_the_legend_has_no_swatch_of_a_colour_that_is_not_drawn():
    np.save("ball.npy", BALL)
    words = ["render", "ball.npy", "--iso", 0, "--colour", "#ff0000", "--legend", "--size", "240x180", "-o", "p.png"]
    for colouring in (["--show-order"], ["--colour-pieces", "area"], ["--colour-pieces", "piece"]):
        run(*words, *colouring)
        assert not (read_picture("p.png")[..., :3] == (255, 0, 0)).all(axis=2).any()
    run(*words, "--opacity", 0.1)
    assert (read_picture("p.png")[..., :3] == (255, 0, 0)).all(axis=2).any()
