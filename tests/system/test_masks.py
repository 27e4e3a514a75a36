"""Masks and segmentations whose files lack what would put them on their images."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import report, run, write_nrrd
from writers import write_dicom_seg, write_dicom_series, write_nifti, write_ome_tiff

RAMP = np.tensordot([400, 20, 1], np.indices((16, 18, 20)), 1)
MASK = np.pad(np.ones((4, 4, 4), np.uint8), [(2, 10), (4, 10), (10, 6)])
MEAN = RAMP[MASK > 0].mean()
LABELS = ["--labels", "all", "--smooth", 0]


def measured(*arguments):
    label = report("extract", *arguments)["labels"][0]
    return pytest.approx((label["volume"], label["mean"]), rel=1e-5)


@pytest.mark.parametrize("more", [[], ["--crop", "3:18,1:15,0:9"]])
def test_a_mask_without_spacing_takes_that_of_the_image_of_its_size(more):
    write_nrrd("image.nrrd", RAMP.astype(np.int16), "spacings: 0.25 0.25 2", 'units: "um" "um" "um"')
    np.save("mask.npy", MASK)
    image, mask = ["image.nrrd", *more], ["mask.npy", *LABELS]
    for layers in ([*image, "--layer", *mask], [*mask, "--layer", *image]):
        done = run("extract", *layers, "--json", "--save-scene", "s.json")
        assert "takes that of 'image.nrrd'" in done.stderr and "1 is assumed" not in done.stderr
        assert json.loads(done.stdout)["unit"] == "µm"
        assert measured(*layers) == (8, MEAN) and measured("s.json") == (8, MEAN)
        assert measured("s.json", "--unit", "nm", "--space", "ras") == (8e9, MEAN)


@pytest.mark.parametrize(
    "before, after",
    [
        (["a.nii", "--layer", "b.nii", "--layer"], []),
        (["b.nii", "--layer", "a.nii", "--layer"], ["--mean-of", "a.nii"]),
        (["a.nii", "--space", "lps", "--unit", "cm", "--layer"], []),
        (["b.nii", "--space", "lps", "--layer"], []),
        ([], ["--unit", "um", "--layer", "b.nii"]),
        ([], ["--layer", "a.nii"]),
    ],
)
def test_a_mask_without_geometry_lies_on_the_layer_of_its_means(before, after):
    write_nifti("a.nii", RAMP, origin=(-6, -5, 4))
    write_nifti("b.nii", RAMP, spacing=(0.5, 0.5, 3), origin=(1, 2, 3))
    np.save("mask.npy", MASK)
    for arguments in ([*before, "mask.npy", *LABELS, *after, "--save-scene", "s.json"], ["s.json"]):
        assert report("extract", *arguments)["labels"][0]["mean"] == pytest.approx(MEAN)


@pytest.mark.parametrize("mask", [MASK, np.asfortranarray(MASK), MASK.T], ids=["c", "fortran", "nibabel"])
def test_a_mask_takes_any_grid_and_keeps_it_without_the_image(mask):
    np.save("mask.npy", mask)
    for seed in range(4):
        axes = np.random.default_rng(seed).normal(size=(3, 3))
        directions = " ".join(f"({x},{y},{z})" for x, y, z in axes)
        write_nrrd("image.nrrd", RAMP, "space: LPS", f"space directions: {directions}", "space origin: (5,-6,7)")
        volume = 64 * abs(np.linalg.det(axes))
        assert measured("image.nrrd", "--layer", "mask.npy", *LABELS, "--save-scene", "s.json") == (volume, MEAN)
    Path("image.nrrd").unlink()
    scene = json.loads(Path("s.json").read_text())
    Path("s.json").write_text(json.dumps({"inkvis_scene": 2, **scene["layers"][0]}))
    assert report("extract", "s.json")["labels"][0]["volume"] == pytest.approx(volume, rel=1e-5)


def test_a_mask_follows_its_own_image_and_no_other():
    write_nifti("own.nii", RAMP, spacing=(2, 2, 2))
    write_nifti("other.nii", RAMP)
    write_nifti("swapped.nii", RAMP.T)
    np.save("mask.npy", MASK)
    run(
        "extract",
        "own.nii",
        "--layer",
        "swapped.nii",
        "--layer",
        "mask.npy",
        *LABELS,
        "--mean-of",
        2,
        "--save-scene",
        "s.json",
    )

    def volume(*arguments):
        return pytest.approx(report("extract", *arguments)["labels"][0]["volume"])

    assert volume("s.json") == 64 * 8 and volume("other.nii", "--layer", "s.json") == 64 * 8
    assert volume("s.json", "--spacing", "3,3,3") == 64 * 27
    Path("own.nii").unlink()
    assert volume("s.json", "--no-visible", "--layer", "other.nii") == 64 * 8


def test_a_new_spacing_reaches_all_channels_and_their_mask():
    write_ome_tiff("cells.ome.tif", DAPI=(0x0000FFFF, 7 * MASK), actin=(0x00FF00FF, 9 * MASK))
    np.save("mask.npy", MASK)
    for means, mean in [("DAPI", 7), ("actin", 9)]:
        layers = ["cells.ome.tif", "--channels", "all", "--spacing", "1,1,2", "--layer", "mask.npy", *LABELS]
        run("extract", *layers, "--mean-of", means, "--save-scene", "s.json")
        assert measured("s.json", "--spacing", "1,1,3") == (192, mean)


def test_a_mask_with_its_images_spacing_but_not_its_origin_gets_a_note():
    write_nifti("mask.nii", MASK, spacing=(0.5, 0.5, 2))
    for origin, is_noted in [((0, 0, 0), False), ((-2, 1, 0), True)]:
        write_nifti("image.nii", RAMP, spacing=(0.5, 0.5, 2), origin=origin)
        assert ("does not lie on" in run("extract", "image.nii", "--layer", "mask.nii", *LABELS).stderr) == is_noted
    write_nifti("own.nii", RAMP, spacing=(0.5, 0.5, 2))
    for more in (["--layer", "own.nii"], ["--move", "2,-1,0"]):
        assert "does not lie on" not in run("extract", "image.nii", *more, "--layer", "mask.nii", *LABELS).stderr


def test_a_mask_gives_up_a_spacing_that_its_image_no_longer_has():
    np.save("image.npy", RAMP)
    np.save("mask.npy", MASK)
    assert measured("image.npy", "--spacing", "2,2,2", "--layer", "mask.npy", *LABELS, "--save-scene", "s.json") == (
        512,
        MEAN,
    )
    Path("s.json").write_text(json.dumps(json.loads(Path("s.json").read_text()) | {"spacing": None}))
    assert measured("s.json") == (64, MEAN)


def test_a_mask_that_cannot_safely_be_put_on_its_image_gets_a_note():
    write_nifti("image.nii", RAMP, spacing=(2, 2, 2))
    write_nifti("cube.nii", RAMP[:16, :16, :16], spacing=(2, 2, 2))
    write_nrrd("cube.nrrd", RAMP[:16, :16, :16], "spacings: 1 2 3")
    write_nifti("plain.nii", MASK)
    np.save("reversed.npy", MASK.T.copy())
    np.save("either.npy", np.asfortranarray(MASK[:16, :16, :16]))
    pairs = [("image.nii", "plain.nii"), ("image.nii", "reversed.npy")]
    for image, mask in [*pairs, ("cube.nii", "either.npy"), ("cube.nrrd", "either.npy")]:
        said = run("extract", image, "--layer", mask, *LABELS).stderr
        assert "does not lie on that" in said and "takes that of" not in said
    assert "does not lie" not in run("extract", "plain.nii", "--layer", "plain.nii", *LABELS).stderr


@pytest.mark.parametrize(
    "change", [{"size": [0, 1, 1]}, {"axes": [[1, 0, 0]] * 3}, {"coordinates": [[1, 2], [], []]}, {"origin": "here"}]
)
def test_a_stored_grid_that_is_unsound_is_named(change):
    write_nifti("image.nii", RAMP)
    np.save("mask.npy", MASK)
    run("extract", "mask.npy", *LABELS, "--layer", "image.nii", "--save-scene", "s.json")
    scene = json.loads(Path("s.json").read_text())
    scene["image-grid"] |= change
    Path("s.json").write_text(json.dumps(scene))
    assert 's.json: "image-grid"' in run("extract", "s.json", status=1).stderr


@pytest.mark.parametrize("slices", [[2, 3, 4, 5], [0], [15], [1, 4, 7, 10], [9, 10, 14, 15]])
def test_a_dicom_segmentation_without_spacing_takes_the_slices_of_its_images(slices):
    heights = np.cumsum([0, 2, 2, 2, 6, 6, 6, 2, 2, 5, 5, 5, 3, 3, 3, 3]).tolist()
    mask = np.zeros(RAMP.shape, bool)
    mask[slices, 4:8, 3:6] = True
    write_dicom_series("ct", 1, "", RAMP, heights)
    write_dicom_seg("seg.dcm", [("part", (0, 32896, 32896), mask)], False, heights)
    right = (12 * np.gradient(heights)[slices].sum(), RAMP[mask].mean())
    done = run("extract", "ct", "--layer", "seg.dcm", *LABELS, "--save-scene", "s.json")
    assert "takes the slices of 'ct'" in done.stderr and "is assumed" not in done.stderr
    assert measured("s.json") == right and measured("seg.dcm", *LABELS, "--layer", "ct") == right


def test_a_dicom_segmentation_takes_no_slices_that_it_was_not_drawn_on():
    write_dicom_seg("seg.dcm", [("part", (0, 32896, 32896), MASK)], False)
    for name, series, heights in [("another", 2, list(range(16))), ("between", 1, list(range(1, 33, 2)))]:
        write_dicom_series(name, series, "", RAMP, heights)
        done = run("extract", name, "--layer", "seg.dcm", *LABELS, "--json")
        assert "2 mm is assumed" in done.stderr and json.loads(done.stdout)["labels"][0]["volume"] == pytest.approx(128)
