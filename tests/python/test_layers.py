"""An opened volume or a nibabel image, as a layer, is what its file is."""

import json
from pathlib import Path

import inkvis
import numpy as np
import pytest
from inkvis._machine import Machine
from inkvis._pictures import checked_layers
from inkvis._window import _command_words, _write_nrrd

nibabel = pytest.importorskip("nibabel")

SMALL = {"size": (160, 120), "legend": False, "backend": "cpu"}


def boxes(first=1, second=2, dtype="i2"):
    samples = np.zeros((16, 14, 12), dtype)
    samples[2:8, 3:10, 4:9], samples[8:12, 3:6, 4:7] = first, second
    return samples


def save(samples, name, intent="none"):
    image = nibabel.Nifti1Image(samples, np.eye(4), dtype=samples.dtype)
    image.header.set_xyzt_units("mm", "sec")
    image.header.set_intent(intent)
    image.to_filename(name)
    return name


def test_files_and_the_stamp_follow_the_step_of_an_opened_volume():
    image = save(np.stack([boxes(10 * step + 10, 5) for step in range(3)], -1), "image.nii")
    labels = {"data": save(np.stack([boxes(step + 1, 0) for step in range(3)], -1), "seg.nii"), "labels": "all"}
    for options in ({"time_stamp": True}, {"layers": [labels], "opacity": 0.1}):
        of_file, at_start = (inkvis.render(image, 3, time=step, **options, **SMALL) for step in (2, 0))
        assert np.array_equal(inkvis.render(inkvis.open(image, time=2), 3, **options, **SMALL), of_file)
        assert not np.array_equal(of_file, at_start)


def test_an_opened_step_needs_no_file_and_does_not_move_a_scene():
    series = save(np.stack([boxes(10 * step + 10, 5) for step in range(3)], -1), "series.nii")
    opened = inkvis.open(save(np.stack([boxes()] * 2, -1), "gone.nii"))
    Path("gone.nii").unlink()
    Path("s.json").write_text(json.dumps({"inkvis_scene": 1, "file": series, "time": 2, "iso": "25"}))
    options = {"layers": [{"data": opened, "level": 1.5}], "time_stamp": True, **SMALL}
    assert np.array_equal(inkvis.render("s.json", **options), inkvis.render("s.json", time=2, **options))


def test_an_opened_mask_without_geometry_takes_its_image_s_grid():
    scan = inkvis.Volume(boxes(9, 9), spacing=(0.5, 0.25, 2), unit="mm")
    np.save("mask.npy", boxes())
    of_opened, of_file = (
        inkvis.render(scan, 1, opacity=0.1, layers=[{"data": mask, "labels": "all"}], **SMALL)
        for mask in (inkvis.open("mask.npy"), "mask.npy")
    )
    assert np.array_equal(of_opened, of_file)


def test_an_opened_volume_keeps_its_step_beside_a_later_one():
    series = save(np.stack([np.roll(boxes(), 3 * step, 1) for step in range(2)], -1), "series.nii")
    first = {"data": inkvis.open(series), "level": 0.5}
    beside_first, beside_file = (
        inkvis.render(series, 0.5, time=1, layers=[layer], **SMALL)
        for layer in (first, {**first, "data": series, "time": 0})
    )
    assert np.array_equal(beside_first, beside_file)


@pytest.mark.parametrize("dtype", ["i2", "i8"])
def test_an_opened_mask_that_is_read_again_keeps_its_step(dtype):
    image = save(np.stack([boxes(9, 9)] * 3, -1), "image.nii")
    seg = save(np.stack([boxes(step + 1, 0, dtype) for step in range(3)], -1), "seg.nii")
    mask = {"data": inkvis.open(seg), "labels": "all"}
    first, last = (
        inkvis.render(image, 3, time=2, opacity=0.1, layers=[{**mask, "data": seg, "time": step}], **SMALL)
        for step in (0, 2)
    )
    assert not np.array_equal(first, last)
    assert np.array_equal(inkvis.render(image, 3, time=2, opacity=0.1, layers=[mask], **SMALL), first)
    assert np.array_equal(inkvis.render(inkvis.open(image, time=2), 3, opacity=0.1, layers=[mask], **SMALL), first)
    words = _command_words(checked_layers(inkvis.open(image, time=2), {}, [mask], "show"), Machine(), ".")
    assert [word for word in words if word.startswith("--time")] == ["--time=2", "--time=0"]


def test_a_bare_mask_lies_on_an_opened_map_at_the_origin():
    nibabel.Nifti1Image(boxes(), np.diag([2, 2, 3, 1])).to_filename("seg.nii")
    opened = inkvis.open("seg.nii")
    layers = checked_layers(opened, {"labels": 1}, [{"data": opened.array == 2, "labels": "all"}], "render")
    assert np.array_equal(layers[1].data.affine, opened.affine)


@pytest.mark.parametrize("first", ["array", "path"])
def test_a_volume_that_is_read_again_stays_where_it_was_moved(first):
    motions = {"move": (4, -2, 1), "turn": (20, 10, 30)}
    held, again = (inkvis.open(save(boxes(dtype=dtype), f"{dtype}.nii"), **motions) for dtype in ("i2", "i8"))
    scan = inkvis.Volume(np.indices((9, 9, 9)).sum(0), spacing=0.5, origin=(-2, -2, -2), unit="cm", space="lps")
    if first == "path":
        _write_nrrd(scan, False, Path("scan.nrrd"))
        scan = "scan.nrrd"
    layers = [[{"data": volume, "labels": "all"}] for volume in (held, again)]
    wanted, found = (np.asarray(inkvis.render(scan, 2, layers=own, **SMALL), int) for own in layers)
    assert (np.abs(wanted - found) > 8).mean() < 0.001
    assert (np.abs(wanted - np.asarray(inkvis.render(scan, 2, **SMALL))) > 8).mean() > 0.005
    words = _command_words(checked_layers(scan, {}, layers[0], "show"), Machine(), ".")
    assert {"--move=-0.4,0.2,0.1", "--turn=-20,-10,30"} <= set(words)


def test_a_second_placement_or_blur_never_replaces_the_first():
    held, again = (inkvis.open(save(boxes(dtype=dtype), f"{dtype}.nii"), move=(10, 0, 0)) for dtype in ("i2", "i8"))
    for options in ({"move": (5, 0, 0)}, {"unit": "cm"}, {"space": "lps"}):
        with pytest.raises(ValueError, match="was opened with move"):
            inkvis.label_surfaces(again, **options)
    with pytest.raises(ValueError, match="was opened with denoise"):
        inkvis.isosurface(inkvis.open("i2.nii", denoise=2), 0.5, denoise=0.3, time=0)
    wanted, found = (inkvis.label_surfaces(volume, turn=(0, 0, 90)).table[1]["centroid"] for volume in (held, again))
    assert found == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("code", [0, 2, 18, 30, 32, 40])
def test_names_are_read_from_any_extension_and_others_do_no_harm(code):
    image = nibabel.Nifti1Image(boxes(), np.eye(4))
    table = b'<CaretExtension><LabelTable><Label Key="2">spleen</Label></LabelTable></CaretExtension>'
    for own_code, content in ((code, b"hello, \xff"), (30, table)):
        image.header.extensions.append(nibabel.nifti1.Nifti1Extension(own_code, content))
    assert [row["name"] for row in inkvis.label_surfaces(image).table] == ["", "spleen"]


def test_scaled_integers_may_miss_a_whole_number_by_their_rounding_alone():
    header = nibabel.Nifti1Image(boxes(dtype="u1"), np.eye(4)).header
    nibabel.Nifti1Image(boxes(1, 0, "f8"), np.eye(4), header).to_filename("mask.nii")
    mask = nibabel.load("mask.nii")
    assert mask.get_fdata().max() != 1
    _write_nrrd(inkvis.Volume.from_nibabel(mask), True, Path("for_window.nrrd"))
    declared = nibabel.load("mask.nii")
    declared.header.set_intent("label")
    _write_nrrd(inkvis.Volume.from_nibabel(declared), False, Path("declared.nrrd"))
    for given in ("mask.nii", mask, "for_window.nrrd", "declared.nrrd"):
        assert [(row["label"], row["voxels"]) for row in inkvis.label_surfaces(given).table] == [(1, 210)]
    nibabel.Nifti1Image(boxes(1, 0.99, "f8"), np.eye(4), header).to_filename("soft.nii")
    with pytest.raises(ValueError, match="whole numbers"):
        inkvis.label_surfaces(nibabel.load("soft.nii"))


def test_the_intent_of_a_nibabel_layer_makes_it_labels():
    _write_nrrd(inkvis.Volume.from_nibabel(nibabel.load(save(boxes(), "seg.nii", "label"))), False, Path("window.nrrd"))
    assert inkvis.open("window.nrrd")._file.is_segmentation
    of_image, of_file = (
        inkvis.render("builtin:sphere:12", layers=[given], opacity=0.05, **SMALL)
        for given in (nibabel.load("seg.nii"), "seg.nii")
    )
    assert np.array_equal(of_image, of_file)


def test_the_window_gets_any_unit_and_a_note_on_a_mask(caplog):
    volume = inkvis.Volume(np.ma.masked_equal(boxes(), 2), unit="1/nm")
    _write_nrrd(volume, False, Path("window.nrrd"))
    assert inkvis.open("window.nrrd").unit == "1/nm" and "a wall along the mask" in caplog.text


def test_a_scene_without_labels_is_not_taken_for_them():
    layers = [{"file": save(boxes(), name)} for name in ("ct.nii", "seg.nii")]
    Path("s.json").write_text(json.dumps({"inkvis_scene": 2, **layers[0], "layers": layers[1:]}))
    with pytest.raises(ValueError, match=r"s\.json: none of its layers is of labels"):
        inkvis.label_surfaces("s.json")


def test_opening_a_scene_says_that_it_reads_only_the_first_layer(caplog):
    scan, labels = save(boxes(7, 9), "ct.nii"), {"file": save(boxes(), "seg.nii"), "labels": "all"}
    Path("s.json").write_text(json.dumps({"inkvis_scene": 2, "file": scan, "layers": [labels]}))
    assert inkvis.open("s.json").array.max() == 9
    inkvis.isosurface("s.json", 3)
    assert caplog.text.count("s.json has 2 layers, and only the first, 'ct.nii', is read") == 2
