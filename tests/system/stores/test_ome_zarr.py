"""OME-Zarr's images, labels and plates, and showing what does not fit."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import zarr
from conftest import PROGRAM, needs, read_picture, report, run
from ome_zarr import writer
from ome_zarr.format import FormatV04, FormatV05
from stores import (
    SHAPE,
    assert_holds,
    edit_json,
    new_group,
    noise,
    placement,
    refusal,
    set_ome,
    write_image,
    write_pyramid,
)
from window import wait_for
from writers import write_nifti

pytestmark = pytest.mark.filterwarnings("ignore")
FORMATS = {"0.4": FormatV04(), "0.5": FormatV05()}
both_versions = pytest.mark.parametrize("version", FORMATS)


@both_versions
def test_the_reference_writers_image_and_labels(version):
    group, samples = new_group("a.zarr", version), noise(shape=(2, 3, 12, 32, 32))
    writer.write_image(samples, group, fmt=FORMATS[version], axes="tczyx")
    cells = np.zeros((12, 32, 32), "u4")
    cells[2:5, 3:7, 4:9], cells[7:9, 20:30, 20:30] = 7, 70000
    described = {
        "colors": [{"label-value": 7, "rgba": [255, 0, 0, 255]}],
        "properties": [{"label-value": 70000, "name": "nucleus"}],
    }
    writer.write_labels(cells, group, "cells", fmt=FORMATS[version], axes="zyx", label_metadata=described)
    assert_holds(samples[1, 2], "a.zarr", "--time", 1, "--component", 2)
    info = report("info", "a.zarr")
    assert [array["name"] for array in info["arrays"]] == ["image", "labels/cells"]
    assert [level["size"] for level in info["resolutions"][:2]] == [[32, 32, 12], [16, 16, 12]]
    for where in (["a.zarr"], ["a.zarr", "--array", "cells"], ["a.zarr/labels/cells"], ["a.zarr/labels"]):
        small, large = report("extract", *where, "--labels", "all")["labels"]
        assert (small["label"], small["voxels"], small["colour"]) == (7, 60, "#ff0000")
        assert (large["label"], large["voxels"], large["name"]) == (70000, 200, "nucleus")
    assert report("info", "a.zarr/labels/cells")["segmentation"]


@both_versions
def test_scales_translations_and_units(version):
    group = write_image(new_group("a.zarr", version), [noise(), noise(shape=(13, 9, 12))], version)
    image = (group.attrs["ome"] if version == "0.5" else group.attrs)["multiscales"][0]
    image["axes"][0]["unit"] = "nanometer"
    for level, scale in zip(image["datasets"], ([500, 0.25, 0.125], [500, 0.5, 0.25]), strict=True):
        level["coordinateTransformations"] = [
            {"type": "scale", "scale": scale},
            {"type": "translation", "translation": [1000, 2, 3]},
        ]
    image["coordinateTransformations"] = [
        {"type": "scale", "scale": [1, 2, 2]},
        {"type": "translation", "translation": [0, 0, 10]},
    ]
    set_ome(group, version, multiscales=[image])
    origin, spacing, unit = placement("a.zarr")
    assert (origin, spacing, unit) == (pytest.approx([16, 4, 1]), pytest.approx([0.25, 0.5, 0.5]), "µm")
    assert placement("a.zarr", "--resolution", 1)[1] == pytest.approx([0.5, 1, 0.5])
    assert "give --resolution from 0 to 1" in refusal("a.zarr", "--resolution", 2)


@pytest.mark.parametrize(("scale", "is_noted"), [([3, 2, 1], True), ([6, 4, 2], True), ([3, 4, 2], False)])
def test_a_level_whose_scale_contradicts_its_size_covers_the_image_all_the_same(scale, is_noted):
    group = write_image(new_group("a.zarr", "0.4"), [noise(shape=(6, 16, 20)), noise(shape=(6, 8, 10))], "0.4")
    image = group.attrs["multiscales"][0]
    for level, own, shift in zip(image["datasets"], ([3, 2, 1], scale), ([9, 8, 7], [9, 9, 7.5]), strict=True):
        level["coordinateTransformations"] = [
            {"type": "scale", "scale": own},
            {"type": "translation", "translation": shift},
        ]
    set_ome(group, "0.4", multiscales=[image])
    assert placement("a.zarr", "--resolution", 1)[:2] == ([7.5, 9, 9], [2, 4, 3])
    assert any("the size sets it" in note for note in report("info", "a.zarr", "--resolution", 1)["notes"]) == is_noted


def test_axes_go_by_their_names():
    samples = noise(shape=(23, 18, 13, 2))
    write_image(new_group("a.zarr"), [samples], names="xyzc", chunks=(5, 4, 3, 2), unit=None)
    assert_holds(samples[..., 1].T, "a.zarr", "--component", 1)


def test_channels_have_their_names_and_colours():
    group = write_image(new_group("a.zarr"), [noise(shape=(2, *SHAPE))], names="czyx")
    group.attrs["omero"] = {"channels": [{"label": "DAPI", "color": "0000FF"}, {"label": "a\nb", "color": "ff8000"}]}
    assert report("info", "a.zarr")["channels"] == [
        {"name": "DAPI", "colour": "#0000ff"},
        {"name": "a?b", "colour": "#ff8000"},
    ]
    run("render", "a.zarr", "--channels", "all", "--size", "64x64", "-o", "a.png", "--save-scene", "a.json")
    scene = json.loads(Path("a.json").read_text())
    assert (scene["file"], scene["name"], len(scene["layers"])) == ("a.zarr", "DAPI", 1)


@both_versions
def test_a_plates_wells_are_series(version):
    plate = new_group("p.zarr", version)
    writer.write_plate_metadata(plate, ["A", "B"], ["1", "2"], ["A/1", "B/2"], fmt=FORMATS[version])
    for seed, path in enumerate(["A/1", "B/2"]):
        well = plate.require_group(path)
        writer.write_well_metadata(well, ["0", "1"], fmt=FORMATS[version])
        for field in range(2):
            write_image(well.require_group(str(field)), [noise(seed=2 * seed + field)], version, unit=None)
    assert [series["id"] for series in report("info", "p.zarr")["series"]] == ["A/1", "A/1/1", "B/2"]
    assert_holds(noise(seed=0), "p.zarr")
    for series, seed in [("B/2", 2), ("B2", 2), ("B/2/0", 2), ("B/2/1", 3)]:
        assert_holds(noise(seed=seed), "p.zarr", "--series", series)
    assert_holds(noise(seed=3), "p.zarr/B/2", "--series", 1)
    assert "B/2 (well B2)" in refusal("p.zarr", "--series", "C/3")


@pytest.mark.parametrize("path", ["../other.zarr/0", "0/../../other.zarr/0", "{}/other.zarr/0", "..\\other.zarr\\0"])
def test_a_path_in_metadata_cannot_leave_the_store(path):
    for name in ("a.zarr", "other.zarr"):
        write_image(new_group(name), [noise()])
    edit_json("a.zarr/.zattrs", lambda it: it["multiscales"][0]["datasets"][0].update(path=path.format(Path.cwd())))
    assert "leads outside the store" in refusal("a.zarr")


def test_a_missing_level_is_named():
    write_image(new_group("a.zarr"), [noise(), noise(shape=(7, 9, 12))])
    shutil.rmtree("a.zarr/1")
    assert "it lacks '1'" in refusal("a.zarr")


def level_shown(*arguments):
    said = run("render", *arguments, "--iso", 50, "--size", "480x360", "-o", "a.png").stderr
    return int(re.search(r"the picture is of resolution level (\d)", said)[1])


def test_render_shows_the_finest_level_that_fits_and_says_so():
    write_pyramid("a.zarr", 256, 3, 40)
    assert level_shown("a.zarr") == 0
    assert level_shown("a.zarr", "--resolution", 2) == 2
    assert level_shown("a.zarr", "--memory-limit", "16M", "--save-scene", "a.json") == 1
    assert "resolution" not in json.loads(Path("a.json").read_text())
    assert level_shown("a.zarr", "--memory-limit", "16M", "--box", "80:170,80:170,80:170") == 0
    assert level_shown("a.zarr", "--memory-limit", "16M", "--crop", "0:255,0:255,80:130") == 0


@pytest.mark.parametrize("options", [[], ["--resolution", 3], ["--resolution", 3, "--crop", "0:2,0:2,0:2"]], ids=str)
def test_every_level_turns_about_the_middle_of_the_finest(options):
    labels = np.zeros((39, 39, 39), "u1")
    labels[8:16, 8:16, 8:16] = 4
    group = zarr.open_group("a.zarr", mode="w", zarr_format=2)
    levels = []
    for number, step in enumerate([1, 2, 4, 8]):
        part = slice(0, 39 // step * step, step)
        group.create_array(str(number), data=labels[part, part, part])
        place = [{"type": "scale", "scale": [step] * 3}, {"type": "translation", "translation": [(step - 1) / 2] * 3}]
        levels.append({"path": str(number), "coordinateTransformations": place})
    axes = [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    group.attrs["multiscales"] = [{"version": "0.4", "axes": axes, "datasets": levels}]
    (row,) = report("extract", "a.zarr", "--labels", "all", "--smooth", 0, "--turn", "0,0,180", *options)["labels"]
    assert row["centroid"] == pytest.approx([26.5, 26.5, 11.5])


def test_an_overview_lies_where_the_finest_level_does():
    write_pyramid("a.zarr", 256, 3, 40)
    options = ["a.zarr", "--crop", "20:235,60:255,0:200", "--spacing", "1,2,1", "--turn", "0,0,30"]
    options += ["--transparent", "--no-outline"]
    assert level_shown(*options, "--save-scene", "a.json") == 0
    fine = read_picture("a.png")[..., 3] > 0
    assert level_shown("a.json", "--memory-limit", "8M") == 1
    assert ((read_picture("a.png")[..., 3] > 0) ^ fine).sum() < 0.06 * fine.sum()


@pytest.mark.parametrize(
    "options, limit",
    [(["--crop", "128:255,0:255,0:255"], "8M"), (["--box", "128:255,0:255,0:255"], "8M"), (["--denoise", 8], "64M")],
    ids=str,
)
def test_a_crop_and_a_blur_are_the_same_at_a_level_that_starts_elsewhere(options, limit):
    write_pyramid("a.zarr", 256, 2, 40)
    coarse = zarr.open_array("a.zarr/1")
    coarse[...] = np.roll(coarse[...], -10, axis=2)
    edit_json(
        "a.zarr/zarr.json",
        lambda it: it["attributes"]["ome"]["multiscales"][0]["datasets"][1]["coordinateTransformations"][1].update(
            translation=[0.5, 0.5, 20.5]
        ),
    )
    assert level_shown("a.zarr", *options, "--cap", "--transparent", "--no-outline", "--save-scene", "a.json") == 0
    fine = read_picture("a.png")[..., 3] > 0
    assert level_shown("a.json", "--memory-limit", limit) == 1
    assert ((read_picture("a.png")[..., 3] > 0) ^ fine).sum() < 0.1 * fine.sum()


def test_slices_are_finer_than_the_overview():
    write_pyramid("a.zarr", 256, 3, 40)
    assert level_shown("a.zarr", "--memory-limit", "16M", "--slices", "--window", "0:255") == 1
    greys = read_picture("a.png")[:, -119:, 0]
    level_shown("a.zarr", "--slices", "--window", "0:255")
    finest = read_picture("a.png")[:, -119:, 0]
    for row in (55, 175, 295):
        assert greys[row, 55] == finest[row, 55] > 100


def test_extract_takes_the_finest_level_unless_told_otherwise():
    write_pyramid("a.zarr", 256, 3, 40)
    streamed = report("extract", "a.zarr", "--iso", 190, "--memory-limit", "16M")
    assert streamed["streamed"]
    assert streamed["volume"] == pytest.approx(4 / 3 * np.pi * 39.55**3, rel=0.02)
    coarse = report("extract", "a.zarr", "--iso", 80, "--resolution", 2)
    assert coarse["volume"] == pytest.approx(4 / 3 * np.pi * 40**3, rel=0.02)
    assert "resolution level 2" in coarse["method"]


@needs("strace")
@pytest.mark.parametrize("flag, low, high", [("--crop", 2016, 2079), ("--box", 2017, 2078)])
def test_a_crop_of_a_huge_store_reads_only_its_own_chunks(flag, low, high):
    write_pyramid("a.zarr", 4096, 6, 20)
    command = [PROGRAM, "extract", "a.zarr", "--iso", "100", flag, ",".join([f"{low}:{high}"] * 3), "--json"]
    done = subprocess.run(["strace", "-fo", "calls", "-e", "trace=%file", *command], capture_output=True, check=True)
    found = json.loads(done.stdout)
    assert (found["volume"], found["region"]["low"]) == (pytest.approx(4 / 3 * np.pi * 20**3, rel=0.02), [low] * 3)
    touched = set(re.findall(r'a\.zarr/(\d/c/[\d/]+)"', Path("calls").read_text()))
    assert touched == {f"0/c/{z}/{y}/{x}" for z in (63, 64) for y in (63, 64) for x in (63, 64)}


def test_the_window_brings_in_finer_slices(open_window):
    write_pyramid("a.zarr", 256, 3, 40)
    options = ["a.zarr", "--slices", "--iso", 50, "--window", "0:255"]
    window = open_window(*options)
    finest = window.screen()[:, 1000:]
    window.process.kill()
    window.process.wait()
    window = open_window(*options, "--memory-limit", "16M")
    in_ball = np.all(finest == np.median(finest[finest.min(axis=2) > 150], axis=0), axis=2)
    assert in_ball.sum() > 1000
    wait_for(lambda: np.mean(window.screen()[:, 1000:][in_ball] == finest[in_ball]) > 0.9)


def test_labels_that_were_written_without_a_scale_lie_on_their_image_at_every_level():
    group = new_group("a.zarr", "0.5")
    writer.write_labels(np.ones((12, 32, 32), "u1"), group, "cells", axes="zyx")
    write_nifti("image.nii", np.ones((12, 32, 32)), spacing=(0.5, 0.25, 2), origin=(5, 6, 7))
    for level in (0, 1):
        layers = ["image.nii", "--layer", "a.zarr/labels/cells", "--resolution", level]
        (label,) = report("extract", *layers, "--labels", "all", "--smooth", 0)["labels"]
        assert label["volume"] == pytest.approx(12 * 32 * 32 / 4)
        assert label["centroid"] == pytest.approx([12.75, 9.875, 18], abs=0.26)


def test_a_mask_without_spacing_takes_that_of_the_level_of_its_size():
    write_pyramid("a.zarr", 64, 2, 8)
    for level in (0, 1):
        np.save("mask.npy", np.ones((64 >> level,) * 3, np.uint8))
        spacing = placement("a.zarr", "--resolution", level)[1]
        for shown in (0, 1):
            found = report("extract", "a.zarr", "--resolution", shown, "--layer", "mask.npy", "--labels", "all")
            assert found["voxel_size"] == pytest.approx(spacing)
