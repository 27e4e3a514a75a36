"""Files, affines, and other libraries' images put the surface in the same place."""

import json
import logging
import pickle
import subprocess
import sys
from pathlib import Path

import inkvis
import numpy as np
import pytest
from conftest import CENTRE, ball, matching, noise, signed_volume

TURNED = np.array([[0, -0.8, 0.9, 40], [0, 0.6, 1.2, -12], [2, 0, 0, 7], [0, 0, 0, 1]])


def in_world(affine, points):
    return points @ affine[:3, :3].T + affine[:3, 3]


@pytest.mark.parametrize("seed", range(6))
def test_any_affine_moves_the_surface_and_keeps_it_outward(seed):
    affine = np.vstack([np.random.default_rng(seed).normal(size=(3, 4)), [0, 0, 0, 1]])
    plain, mesh = inkvis.isosurface(ball(), 0), inkvis.isosurface(inkvis.Volume(ball(), affine), 0)
    assert mesh.vertices == pytest.approx(in_world(affine, plain.vertices), abs=1e-3)
    wanted = plain.measure()["volume"] * abs(np.linalg.det(affine))
    assert signed_volume(mesh.vertices, mesh.faces) == pytest.approx(wanted, rel=1e-3)
    assert mesh.measure()["volume"] == pytest.approx(wanted, rel=1e-3)
    normals = plain.normals @ np.linalg.inv(affine[:3, :3])
    assert np.sum(mesh.normals * normals, axis=1) / np.linalg.norm(normals, axis=1) == pytest.approx(1, abs=1e-3)


@pytest.fixture
def scan():
    """Stored as integers with a slope and an intercept."""
    nibabel = pytest.importorskip("nibabel")
    image = nibabel.Nifti1Image(ball() * 10 + 300, TURNED, dtype=np.int16)
    image.header.set_xyzt_units("mm")
    image.to_filename("scan.nii.gz")
    return nibabel.load("scan.nii.gz")


def test_a_file_its_array_and_its_images_give_one_surface(scan):
    sitk = pytest.importorskip("SimpleITK")
    volume = inkvis.open(Path("scan.nii.gz"))
    assert (volume.unit, volume.space, volume.array.flags.writeable) == ("mm", "ras", False)
    assert volume.array == pytest.approx(scan.get_fdata().T, abs=1e-3)
    wanted = in_world(TURNED, inkvis.isosurface(ball(), 0).vertices)
    twin = pickle.loads(pickle.dumps(volume))
    for given in (volume, twin, "scan.nii.gz", inkvis.Volume(volume.array, volume.affine), scan):
        matching(inkvis.isosurface(given, 300).vertices, wanted, 0.05)
    image = sitk.ReadImage("scan.nii.gz")
    matching(inkvis.isosurface(image, 300).vertices * (-1, -1, 1), wanted, 0.05)
    matching(inkvis.isosurface(inkvis.Volume.from_sitk(image), 300, space="ras").vertices, wanted, 0.05)
    matching(inkvis.isosurface(inkvis.Volume.from_nibabel(scan), 300, unit="cm").vertices * 10, wanted, 0.05)


def test_slices_mean_the_same_for_a_file_as_for_its_array(scan):
    volume, part = inkvis.open("scan.nii.gz"), np.s_[15:, 2:16, :14]
    wanted = inkvis.isosurface(inkvis.Volume(volume.array, volume.affine), 300, box=part).vertices
    assert np.array_equal(inkvis.open("scan.nii.gz", crop=part).array, volume.array[part])
    for given in (volume, "scan.nii.gz"):
        for options in ({"box": part}, {"crop": part}, {"box": "0:13,2:15,15:"}):
            matching(inkvis.isosurface(given, 300, **options).vertices, wanted, 0.01)
    mask = np.zeros(volume.shape, bool)
    mask[part] = True
    matching(inkvis.isosurface(volume, 300, mask=mask).vertices, wanted, 0.01)


def test_the_package_and_the_command_make_the_same_file(scan):
    flags = "--iso 90% --denoise 1 --cap --largest --smooth 5 --space lps -o theirs.ply --json".split()
    command = [sys.executable, "-m", "inkvis", "extract", "scan.nii.gz", "--backend", "cpu", *flags]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    mesh = inkvis.isosurface(inkvis.open("scan.nii.gz", denoise=1, space="lps"), "90%", cap=True).largest().smooth(5)
    mesh.save("ours.ply")
    assert Path("ours.ply").read_bytes() == Path("theirs.ply").read_bytes()
    assert all(report[name] == pytest.approx(mesh.measure()[name]) for name in ("area", "volume", "triangles"))


def test_keywords_choose_what_is_read():
    nibabel = pytest.importorskip("nibabel")
    steps = noise((5, 6, 7, 3))
    nibabel.Nifti1Image(steps, np.eye(4)).to_filename("steps.nii")
    volume = inkvis.open("steps.nii", time=2)
    assert np.array_equal(volume.array, steps[..., 2].T) and len(volume.times) == 3
    matching(inkvis.isosurface(volume, 0, time=1).vertices, inkvis.isosurface(steps[..., 1], 0).vertices)
    ball().astype(">f4").tofile("ball.raw")
    volume = inkvis.open("ball.raw", dims=(37, 30, 24), type="float32", big_endian=True, spacing=(1, 2, 3))
    centre = inkvis.isosurface(volume, 0).measure()["pieces"][0]["centre"]
    assert centre == pytest.approx(CENTRE[::-1] * (1, 2, 3), abs=0.05)


def test_an_array_outlives_its_volume():
    np.save("ball.npy", ball())
    array = inkvis.open("ball.npy").array
    Path("ball.npy").unlink()
    inkvis.open("builtin:gyroid:40")
    assert np.array_equal(array, ball())


def test_labels_of_a_file_keep_all_their_bits():
    labels = np.zeros((6, 6, 6), np.int64)
    labels[1:3], labels[3:5] = 2**60, 2**60 + 1
    np.save("labels.npy", labels)
    for given in ("labels.npy", inkvis.open("labels.npy")):
        assert list(inkvis.label_surfaces(given)) == [2**60, 2**60 + 1]


def test_an_uneven_grid_keeps_its_positions_and_its_affine_warns():
    Path("grid.vtk").write_text(
        "# vtk DataFile Version 3.0\n\nASCII\nDATASET RECTILINEAR_GRID\nDIMENSIONS 3 2 2\n"
        "X_COORDINATES 3 float\n0 1 10\nY_COORDINATES 2 float\n0 1\nZ_COORDINATES 2 float\n0 1\n"
        "POINT_DATA 12\nSCALARS f float\nLOOKUP_TABLE default\n" + "0 1 2\n" * 4
    )
    volume = inkvis.open("grid.vtk")
    assert pickle.loads(pickle.dumps(inkvis.isosurface(volume, 1.5))).vertices[:, 0] == pytest.approx(5.5)
    with pytest.warns(UserWarning, match="unevenly"):
        assert in_world(volume.affine, np.array([1, 1, 2])).tolist() == [10, 1, 1]


def test_notes_go_to_the_log(caplog):
    with caplog.at_level(logging.WARNING, "inkvis"):
        inkvis.isosurface(ball(), 0).simplify(1)
    assert "triangles" in caplog.text and "--" not in caplog.text
