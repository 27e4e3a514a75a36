"""Results that could look right and still mislead."""

import json
import math
import struct
from pathlib import Path

import meshio
import numpy as np
import pytest
from conftest import ROOT, distances, read_picture, report, run, write_nrrd, write_vtk

RADII = distances((40, 40, 40), (19.3, 19.6, 19.1))


def test_each_surface_has_its_own_measurements():
    write_nrrd("v.nrrd", -RADII)
    result = report("extract", "v.nrrd", "--iso=-15,-8,-22")
    outer, inner, cut = result["surfaces"]
    for surface, radius in ((outer, 15), (inner, 8)):
        assert surface["volume"] == pytest.approx(4 / 3 * math.pi * radius**3, rel=0.01)
        assert surface["area"] == pytest.approx(4 * math.pi * radius**2, rel=0.01) and surface["components"] == 1
    assert cut["volume"] is None and cut["open_edges"] == result["open_edges"] > 0
    assert result["area"] == pytest.approx(sum(surface["area"] for surface in result["surfaces"]))
    assert "Surface 2        above -8" in run("extract", "v.nrrd", "--iso=-15,-8").stdout


def test_hidden_points_leave_no_skin_whole_or_streamed_and_nan_still_does():
    valid = RADII < 16
    write_vtk("v.vtk", heat=np.where(valid, 300 + RADII, 0), vtkGhostType=np.where(valid, 0, 2))
    whole = report("extract", "v.vtk", "--iso", 308, "--cap", "-o", "whole.ply")
    assert whole["components"] == 1 and whole["area"] == pytest.approx(4 * math.pi * 64, rel=0.01)
    assert report("extract", "v.vtk", "--iso", 308, "--cap", "--memory-limit", "280K", "-o", "slabs.ply")["streamed"]
    assert Path("whole.ply").read_bytes() == Path("slabs.ply").read_bytes()
    assert report("extract", "v.vtk", "--iso", 308, "--denoise", 1, "--bin", 2)["components"] == 1
    info = report("info", "v.vtk")
    assert info["range"][0] > 300 and (info["hidden"], info["not_finite"]) == ((~valid).sum(), 0)
    for mode in ("mesh", "rays"):
        run(
            "render",
            "v.vtk",
            "--iso",
            308,
            "--mode",
            mode,
            "--transparent",
            "--no-outline",
            "--fit=box",
            "--size",
            "64x64",
            "-o",
            "p.png",
        )
        assert 80 < (read_picture("p.png")[..., 3] > 127).sum() < 300
    write_vtk("v.vtk", heat=np.where(valid, 300 + RADII, np.nan))
    assert report("extract", "v.vtk", "--iso", 308)["components"] == 2


@pytest.mark.parametrize("options", ["--denoise 1", "--bin 2", "--denoise 1 --memory-limit 600K"])
def test_a_filter_does_not_hand_the_level_to_a_mask_or_take_labels_away(options):
    grey = 1000 + 200 * (RADII < 9) + np.random.default_rng(1).normal(0, 20, RADII.shape)
    np.save("masked.npy", np.where(RADII < 19, grey, 0).astype(np.uint16))
    assert 1050 < report("extract", "masked.npy", "--iso", "otsu", *options.split())["level"] < 1150
    np.save("labels.npy", np.select([RADII < 6, RADII < 12], [14175, 2]).astype(np.uint16))
    assert report("extract", "labels.npy", "--iso", "auto", *options.split())["level"] == 1


def test_denoising_does_not_hand_the_level_to_a_hot_pixel():
    stack = (25 + 75 * (RADII < 12) + np.random.default_rng(1).normal(0, 3, RADII.shape)).astype(np.uint16)
    stack[3, 4, 5] = 65535
    np.save("v.npy", stack)
    assert 40 < report("extract", "v.npy", "--iso", "otsu", "--denoise", 1)["level"] < 85


def test_a_narrow_range_far_from_zero_keeps_its_colours_and_digits():
    for offset in (0, 1e9):
        np.save("v.npy", offset - RADII)
        options = [f"--iso={offset - 12}", "--colour-by", "values", f"--colour-range={offset - 15}:{offset - 5}"]
        run("extract", "v.npy", *options, "--colour-map", "grey", "-o", "m.ply")
        assert set(meshio.read("m.ply").point_data["red"].astype(np.uint8)) <= {76, 77}
    assert "to 999999999.49" in run("info", "v.npy").stdout


def test_colour_by_gives_each_vertex_its_value():
    write_vtk("v.vtk", ball=-RADII, height=np.indices(RADII.shape)[0] * 2.0 + 100)
    grey = ["--colour-map", "grey", "--colour-range", "120:160"]
    run("extract", "v.vtk", "--iso=-12", "--colour-by", "height", *grey, "-o", "m.ply")
    mesh = meshio.read("m.ply")
    expected = 255 * np.clip((mesh.points[:, 2] - 10) / 20, 0, 1)
    assert np.abs(mesh.point_data["red"].astype(np.uint8) - expected).max() <= 0.51


@pytest.mark.parametrize(("unit", "metres"), [("mm", 0.001), ("cm", 0.01), ("m", 1), ("um", 1)])
@pytest.mark.parametrize(
    ("space", "signs"), [("LPS", (1, 1, 1)), ("RAS", (-1, -1, 1)), ("LAS", (1, -1, 1)), (None, None)]
)
def test_gltf_stands_upright_in_metres_and_stores_the_files_positions(space, signs, unit, metres):
    for origin in (10, 1e7):
        fields = ["space directions: (1,0,0) (0,2,0) (0,0,3)", f"space origin: ({origin},20,30)"]
        fields += [f'space units: "{unit}" "{unit}" "{unit}"', f"space: {space or '3D-right-handed'}"]
        write_nrrd("v.nrrd", np.pad([[[1]]], 1), *fields)
        run("extract", "v.nrrd", "-o", "m.glb")
        data = Path("m.glb").read_bytes()
        document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
        node, stored = document["nodes"][0], np.array(document["accessors"][1]["max"])
        *axis, w = node.get("rotation", [0, 0, 0, 1])
        scaled = stored * node.get("scale", 1)
        placed = scaled + 2 * np.cross(axis, np.cross(axis, scaled) + w * scaled) + node["translation"]
        corner = np.array([origin + 1.5, 23, 34.5])
        left, posterior, superior = corner * (signs or 1)
        assert placed / metres == pytest.approx([left, superior, -posterior] if space else corner, abs=1e-4)
        assert origin > 10 or list(stored) == list(corner)


def test_space_puts_a_left_handed_file_right():
    write_nrrd("v.nrrd", np.pad([[[1]]], 1), "space: LAS", "space directions: (1,0,0) (0,2,0) (0,0,3)")
    for space, centre in (("lps", [1, -2, 3]), ("ras", [-1, 2, 3]), ("file", [1, 2, 3])):
        result = report("extract", "v.nrrd", "--space", space)
        assert np.mean(list(result["bounds"].values()), axis=0) == pytest.approx(centre) and result["volume"] > 0


@pytest.mark.parametrize(
    ("command", "idle"),
    [
        ("render --mode rays --largest --colour-by b", "--largest, --colour-by do not apply"),
        ("render --mode volume --smooth 3", "--smooth does not apply"),
        ("render --mode mip --iso 3", "--iso does not apply"),
        ("render --colour #ff0000 --colour-by b", "--colour does not apply"),
        ("render --preset fire", "--preset does not apply"),
        ("render --mode volume --no-shadows", "--shadows does not apply"),
        ("render --no-solid-cut", "--solid-cut does not apply"),
        ("render --no-shadows --no-occlusion --silhouettes", None),
        ("render --clip-normal 1,0,0", "--clip-normal does not apply"),
        ("render --movie turntable --frames 1 --fps 5", "--fps does not apply"),
        ("render --mode volume --with-surfaces --largest --colour-by b --slices --window 0:1", None),
        ("extract --mode rays", "--mode does not apply"),
        ("extract --colour-by b -o m.stl", "STL holds no colours"),
        ("extract --big-endian", "the file has a header"),
        ("extract --largest --colour-by b -o m.ply", None),
        ("info --iso 3", "--iso does not apply"),
    ],
)
def test_an_option_works_or_says_that_it_does_not_apply(command, idle):
    write_vtk("v.vtk", a=-RADII[::4, ::4, ::4], b=RADII[::4, ::4, ::4])
    subcommand, *options = command.split()
    said = run(
        subcommand, "v.vtk", *options, *(["--size", "32x32", "-o", "p.png"] if subcommand == "render" else [])
    ).stderr
    assert idle in said if idle else "apply" not in said


@pytest.mark.parametrize("path", sorted((ROOT / "data/samples").iterdir()), ids=lambda path: path.name)
def test_each_sample_from_its_formats_own_library_holds_the_same_ball(path):
    result = report("extract", path, "--iso", 99.5)
    assert result["bounds"]["low"] == pytest.approx([1, 2, 3], abs=0.02)
    assert result["bounds"]["high"] == pytest.approx([7, 8, 9], abs=0.02)
    assert result["components"] == 1 and result["volume"] == pytest.approx(4 / 3 * math.pi * 27, rel=0.06)
