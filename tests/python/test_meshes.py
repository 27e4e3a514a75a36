"""Finishing, measuring, saving and converting meshes, and label surfaces."""

import copy
import json
import pickle
from pathlib import Path

import inkvis
import numpy as np
import pytest
from conftest import CENTRE, RADIUS, ball, matching, signed_volume
from inkvis._window import _write_nrrd

SMALL = (4, 4, 4)


def two_balls():
    return np.maximum(ball(), ball(centre=SMALL, radius=2.5))


def test_a_ball_measures_as_geometry_says_in_its_unit():
    measures = inkvis.isosurface(inkvis.Volume(ball(), spacing=0.5, origin=(10, 0, -3), unit="mm"), 0).measure()
    assert measures["volume"] == pytest.approx(4 / 3 * np.pi * 4**3, rel=0.02)
    assert measures["area"] == pytest.approx(4 * np.pi * 4**2, rel=0.01)
    assert measures["pieces"][0]["centre"] == pytest.approx(CENTRE / 2 + (10, 0, -3), abs=0.01)
    assert (measures["unit"], measures["components"], measures["open_edges"]) == ("mm", 1, 0)


def test_a_cut_ball_has_a_volume_only_with_its_cap():
    half = ball(centre=(0, 14, 18))
    assert inkvis.isosurface(half, 0).measure()["volume"] is None
    for mesh in (inkvis.isosurface(half, 0, cap=True), inkvis.isosurface(-half, 0, True, "below")):
        assert mesh.measure()["volume"] == pytest.approx(2 / 3 * np.pi * RADIUS**3, rel=0.02)


def test_pieces_are_chosen_and_split():
    mesh = inkvis.isosurface(two_balls(), 0)
    large, small = mesh.pieces()
    matching(large.vertices, inkvis.isosurface(ball(), 0).vertices)
    assert signed_volume(small.vertices, small.faces) == pytest.approx(mesh.measure()["pieces"][1]["volume"], rel=1e-4)
    for chosen, wanted in [
        (mesh.largest(), large),
        (mesh.largest(2), mesh),
        (mesh.keep(piece_at=SMALL), small),
        (mesh.keep(piece_at=np.array([SMALL, CENTRE])), mesh),
        (mesh.keep(max_volume=100), small),
        (inkvis.isosurface(two_balls(), 0, largest=True), large),
    ]:
        matching(chosen.vertices, wanted.vertices)


def test_finishing_keeps_the_volume_and_leaves_the_original():
    rough = inkvis.isosurface(ball() > 0, 0.5)
    before = rough.measure()
    finished = rough.smooth(20).simplify(3e2)
    after = finished.measure()
    assert 250 < len(finished.faces) <= 300 and finished.deviation < 1 and rough.deviation is None
    assert after["volume"] == pytest.approx(before["volume"], rel=0.01) and after["area"] < 0.95 * before["area"]
    assert rough.measure()["area"] == pytest.approx(before["area"])
    assert 0 < rough.smooth().simplify(tolerance=0.1).deviation <= 0.1


@pytest.mark.parametrize("extension", ["stl", "ply", "obj"])
def test_a_saved_mesh_is_the_same_surface(extension):
    trimesh = pytest.importorskip("trimesh")
    mesh = inkvis.isosurface(inkvis.Volume(ball(), np.diag([-1, 2, 1, 1])), 0)
    mesh.save(Path(f"it's ü.{extension}"))
    read = trimesh.load(f"it's ü.{extension}")
    matching(read.vertices, mesh.vertices, 1e-3)
    assert read.is_watertight and read.volume == pytest.approx(mesh.measure()["volume"], rel=1e-4)


def test_meshes_convert_to_trimesh_and_pyvista():
    pytest.importorskip("trimesh"), pytest.importorskip("pyvista")
    mesh = inkvis.isosurface(ball(), 0)
    for converted in (mesh.to_trimesh(), mesh.to_pyvista()):
        assert converted.volume == pytest.approx(mesh.measure()["volume"], rel=1e-4)
    assert np.array_equal(mesh.to_trimesh().faces, mesh.faces)
    assert np.array_equal(mesh.to_pyvista().active_normals, mesh.normals)
    empty = inkvis.isosurface(ball(), 99)
    assert empty.to_pyvista().n_points == len(empty.to_trimesh().faces) == 0


def test_a_pickled_mesh_is_whole():
    mesh = inkvis.isosurface(inkvis.Volume(ball(), spacing=(1, 2, 3), unit="um"), 0.5).simplify(200)
    for twin in (pickle.loads(pickle.dumps(mesh)), copy.deepcopy(mesh)):
        assert (twin.unit, twin.level, twin.deviation) == ("um", 0.5, mesh.deviation)
        assert np.array_equal(twin.smooth().vertices, mesh.smooth().vertices)


def two_boxes(first, second, dtype):
    labels = np.zeros((12, 16, 20), dtype)
    labels[2:8, 3:10, 4:9], labels[2:8, 3:10, 9:18] = first, second
    return labels


def test_pieces_of_a_label_on_the_border_or_on_the_box_can_be_dropped():
    labels = np.zeros((10, 10, 20), "u1")
    labels[0:4, 2:6, 2:6] = labels[5:9, 1:9, 12:16] = 1
    for box, volume in [(None, 128), (np.s_[:, :, :16], 0)]:
        left = inkvis.label_surfaces(labels, box=box)[1].keep(drop_border=True)
        assert signed_volume(left.vertices, left.faces) == pytest.approx(volume, rel=0.05)


def test_a_cavity_is_found_in_a_label_that_fills_its_map():
    labels = np.ones((9, 9, 9), "u1")
    labels[3:6, 3:6, 3:6] = 0
    mesh = inkvis.label_surfaces(labels, smooth=0)[1]
    assert mesh.keep(cavities="fill").measure()["volume"] == pytest.approx(9**3)


def test_a_fraction_among_labels_is_named_by_its_index():
    labels = np.zeros((4, 5, 6))
    labels[1, 2, 3] = 0.5
    for given in (labels, np.asfortranarray(labels), labels[::-1].copy()[::-1]):
        with pytest.raises(Exception, match="sample 1, 2, 3 is 0.5"):
            inkvis.label_surfaces(given)


def test_labels_come_from_the_layer_of_a_scene_that_has_them_and_a_crop_is_not_cropped_again():
    np.save("map.npy", two_boxes(3, 4, "u1"))
    layer = {"file": "map.npy", "labels": "all"}
    Path("s.json").write_text(json.dumps({"inkvis_scene": 2, "file": "builtin:sphere:8", "layers": [layer]}))
    assert list(inkvis.label_surfaces("s.json")) == [3, 4]
    Path("s.json").write_text(Path("s.json").read_text().replace("all", "4"))
    assert list(inkvis.label_surfaces("s.json", smooth=0)) == [4]
    assert list(inkvis.label_surfaces("s.json", "all")) == [3, 4]
    Path("c.json").write_text(json.dumps({"inkvis_scene": 2, **layer, "label-colours": "4=#102030"}))
    assert inkvis.label_surfaces("c.json").table[1]["colour"] == "#102030"
    with pytest.raises(ValueError, match="use box"):
        inkvis.label_surfaces(inkvis.open("map.npy", crop=np.s_[4:, :, :]), crop=np.s_[:4, :, :])


@pytest.mark.parametrize(
    "ids, dtype",
    [((3, 200), "u1"), ((-7, 9), ">i2"), ((2**60, 2**60 + 1), "i8"), ((5, 2**64 - 1), "u8"), ((1, 2), "f2")],
)
def test_each_label_keeps_its_id_and_gets_a_closed_mesh(ids, dtype):
    parts = inkvis.label_surfaces(np.asfortranarray(two_boxes(*ids, dtype)), spacing=(2, 1, 1))
    assert list(parts) == list(ids) and 0 not in parts
    for row, voxels, centre in zip(parts.table, (210, 378), (6, 13), strict=True):
        mesh = parts[row["label"]]
        assert row["voxels"] == voxels and row["centroid"] == pytest.approx((9, 6, centre), abs=0.1)
        assert signed_volume(mesh.vertices, mesh.faces) == pytest.approx(2 * voxels, rel=0.02)
        assert mesh.measure()["volume"] == pytest.approx(row["volume"], rel=1e-4)


def test_a_dict_names_labels_and_leaves_no_file(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    names = {np.int64(-7): '# 5,6;"lobe" 1', 2**60: "Côte 7 0 255 0", 9: "absent"}
    parts = inkvis.label_surfaces(two_boxes(-7, 2**60, "i8"), label_names=names)
    assert [row["name"] for row in parts.table] == list(names.values())[:2]
    assert list(inkvis.label_surfaces(two_boxes(1, 2, "u1"), "b", label_names={1: "a", 2: "b"})) == [2]
    assert list(inkvis.label_surfaces(two_boxes(1, 2, "u1"), label_names={})) == [1, 2]
    assert not list(Path.cwd().iterdir())
    with pytest.raises(TypeError, match="maps ids to names"):
        inkvis.label_surfaces(two_boxes(1, 2, "u1"), label_names={"a": 1})


def test_a_nibabel_image_has_the_names_and_colours_of_its_file():
    nibabel = pytest.importorskip("nibabel")
    image = nibabel.Nifti1Image(np.asfortranarray(two_boxes(1, 2, "u1")), np.eye(4))
    rows = '<Label Key="1" Red="1" Green="0.2" Blue="0"><![CDATA[liver]]></Label><Label Key="2">spleen</Label>'
    xml = f"<CaretExtension><LabelTable>{rows}</LabelTable></CaretExtension>"
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension(0, xml.encode()))
    image.to_filename("seg.nii")
    wanted = [(row["name"], row["colour"]) for row in inkvis.label_surfaces("seg.nii").table]
    assert wanted[0] == ("liver", "#ff3300")
    _write_nrrd(inkvis.Volume.from_nibabel(image), False, Path("for_window.nrrd"))
    for given in (image, nibabel.load("seg.nii"), "for_window.nrrd"):
        assert [(row["name"], row["colour"]) for row in inkvis.label_surfaces(given).table] == wanted
        renamed = inkvis.label_surfaces(given, label_names={1: "Leber"}).table
        assert [(row["name"], row["colour"]) for row in renamed] == [("Leber", "#ff3300"), wanted[1]]

    def picture(given, own, **options):
        return inkvis.render("seg.nii", size=(60, 40), legend=False, layers=[{"data": given, **own}], **options)

    for own, options in [({}, {"level": 5}), ({"smooth": 0}, {"level": 5}), ({}, {"level": 0.5, "colour_by": 2})]:
        assert np.array_equal(picture(image, own, **options), picture("seg.nii", own, **options))


@pytest.mark.parametrize("low, dtype", [(2**53, "i8"), (2**63, "u8")])
def test_a_nibabel_layer_that_only_its_header_declares_keeps_wide_ids_apart(low, dtype):
    nibabel = pytest.importorskip("nibabel")
    image = nibabel.Nifti1Image(np.asfortranarray(two_boxes(low, low + 1, dtype)), np.eye(4), dtype=dtype)
    xml = f'<CaretExtension><LabelTable><Label Key="{low + 1}" Red="1">liver</Label></LabelTable></CaretExtension>'
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension(0, xml.encode()))
    image.to_filename("seg.nii")
    options = {"size": (60, 40), "legend": False, "opacity": 0.05}
    of_image, of_file = (inkvis.render("builtin:sphere:12", layers=[given], **options) for given in (image, "seg.nii"))
    assert np.array_equal(of_image, of_file)


@pytest.mark.parametrize(
    "first, wanted",
    [
        ('<Label Key="1" Red="nan" Green="1" Blue="">liver</Label>', ["liver", "spleen"]),
        ("<Label>no id</Label>", ["", "spleen"]),
        ('<Label Key="1">a:=\\n ü</Label><Label Key="1">again</Label>', ["a:=\\n ü", "spleen"]),
        ('<Label Key="1">never closed', ["", ""]),
    ],
)
def test_a_damaged_header_gives_a_nibabel_image_what_it_gives_its_file(first, wanted, caplog):
    nibabel = pytest.importorskip("nibabel")
    image = nibabel.Nifti1Image(np.asfortranarray(two_boxes(1, 2, "u1")), np.eye(4))
    xml = f'<CaretExtension><LabelTable>{first}<Label Key="2">spleen</Label></LabelTable></CaretExtension>'
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension(0, xml.encode()))
    image.to_filename("seg.nii")
    _write_nrrd(inkvis.Volume.from_nibabel(image), False, Path("for_window.nrrd"))
    assert ("not well formed" in caplog.text) == (wanted == ["", ""])
    tables = [inkvis.label_surfaces(given).table for given in ("seg.nii", image, "for_window.nrrd")]
    assert [[row["name"] for row in table] for table in tables] == [wanted] * 3
    assert len({tuple(row["colour"] for row in table) for table in tables}) == 1


def test_labels_are_chosen_named_and_saved():
    Path("names.txt").write_text("1 liver 200 100 50 255\n2 spleen 0 0 255 255\n")
    parts = inkvis.label_surfaces(two_boxes(1, 2, "i4"), label_names=Path("names.txt"), smooth=0)
    assert parts["spleen"] is parts[np.int64(2)] and parts.table[0]["colour"] == "#c86432"
    assert parts[1].vertices.min(axis=0).tolist() == [1.5, 2.5, 3.5]
    # A GPU adds the triangles in any order.
    assert parts[1].measure()["volume"] == pytest.approx(210, rel=1e-12)
    parts.save("organs/{name}.stl")
    assert sorted(path.name for path in Path("organs").iterdir()) == ["liver.stl", "spleen.stl"]
    assert list(inkvis.label_surfaces(two_boxes(1, 2, "i4"), [2])) == [2]
    assert inkvis.label_surfaces(two_boxes(1, 2, "i4"), box=np.s_[:, :, :7]).table[0]["voxels"] == 6 * 7 * 3
    assert list(inkvis.label_surfaces(np.ma.masked_equal(two_boxes(1, 2, "i4"), 1))) == [2]
    assert list(inkvis.label_surfaces(two_boxes(1, 2, bool))) == [1]
    assert len(inkvis.label_surfaces(np.zeros((3, 3, 3), int))) == 0
