import csv
import gzip
import json
import math
import os
import subprocess
from pathlib import Path

import meshio
import numpy as np
import pytest
from conftest import distances, needs, report, run, write_nrrd

BIG_BALL = 4 / 3 * math.pi * 24**3


def read_mesh(name):
    """With readers that share no code with inkvis."""
    if name.endswith(".glb"):
        subprocess.run(["assimp", "export", name, "converted.stl", "-fstlb"], check=True, capture_output=True)
        # Back from glTF's upright metres to the patient's millimetres.
        points, faces = read_mesh("converted.stl")
        return 1000 * points[:, [0, 2, 1]] * [1, -1, 1], faces
    mesh = meshio.read(name)
    return mesh.points[:, :3].astype(float), mesh.cells_dict["triangle"].astype(int)


def enclosed(points, faces):
    a, b, c = (points[faces[:, i]] - points[0] for i in range(3))
    return np.einsum("ij,ij", a, np.cross(b, c)) / 6


def is_closed(faces):
    edges = [(f[i - 1], f[i]) for f in faces.tolist() for i in range(3)]
    return len(set(edges)) == len(edges) and set(edges) == {(b, a) for a, b in edges}


@pytest.mark.parametrize("name", ["m.ply", "m.stl", "m.obj", pytest.param("m.glb", marks=needs("assimp"))])
def test_each_format_holds_the_outward_mesh_in_world_space(balls, name):
    result = report("extract", balls, "--iso", 0, "--largest", "--colour", "ff8000", "-o", name)
    points, faces = read_mesh(name)
    assert len(faces) == result["triangles"] and is_closed(faces)
    assert enclosed(points, faces) == pytest.approx(BIG_BALL, rel=0.01)
    assert result["volume"] == pytest.approx(enclosed(points, faces), rel=1e-5)
    assert points.mean(axis=0) == pytest.approx([69.6, 32.6, 31.2], abs=0.2)
    assert result["bounds"]["low"] == pytest.approx(points.min(axis=0), abs=1e-4)
    assert b"SPACE=LPS" in Path(name).read_bytes()[:300]


def test_normals_face_outward_under_a_mirror(balls):
    run("extract", balls, "--iso", 0, "--largest", "-o", "m.ply")
    mesh = meshio.read("m.ply")
    normals = np.stack([mesh.point_data[n] for n in ("nx", "ny", "nz")], axis=1)
    assert np.einsum("ij,ij->i", normals, mesh.points - [69.6, 32.6, 31.2]).min() > 23.8


def test_space_turns_the_mesh_and_says_so(balls):
    assert report("extract", balls, "--iso", 0, "--space", "ras", "-o", "m.ply")["bounds"]["high"][0] < 0
    assert b"SPACE=RAS" in Path("m.ply").read_bytes()[:200]


def test_a_far_origin_gets_doubles_or_a_warning():
    write_nrrd(
        "far.nrrd",
        3 - distances((9, 9, 9), (4, 4, 4)),
        "space dimension: 3",
        "space directions: (0.001,0,0) (0,0.001,0) (0,0,0.001)",
        "space origin: (500000,0,0)",
    )
    run("extract", "far.nrrd", "--iso", 0, "-o", "m.ply")
    points, _ = read_mesh("m.ply")
    assert len(np.unique(points, axis=0)) == len(points)
    assert "merge" in run("extract", "far.nrrd", "--iso", 0, "-o", "m.stl").stderr


def test_written_bytes_do_not_depend_on_strategy_or_slabs():
    np.save("noise.npy", np.random.default_rng(1).integers(0, 100, (90, 40, 70), dtype=np.uint8))
    variants = [["--strategy", name] for name in ("ink-compact", "ink-collate", "atomic", "sort", "none", "ballot")]
    written = set()
    for options in [*variants, ["--memory-limit", "250K"], ["--memory-limit", "900K"]]:
        result = report("extract", "noise.npy", "--iso", 97, "--cap", "-o", "m.ply", *options)
        assert result["streamed"] == (options[0] == "--memory-limit")
        written.add((Path("m.ply").read_bytes(), result["active_cells"], result["components"]))
    assert len(written) == 1


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--iso", "2sigma", "--pair"],
        ["--iso", "90%", "--largest", "--smooth", 2],
        ["--iso", "otsu", "--denoise", 0.8, "--cap"],
        ["--iso", 20, "--crop", "3:,:,7:150", "--bin", 2, "--box", "1:20,:,5:60", "--cap"],
    ],
)
def test_a_streamed_file_gives_the_same_bytes_with_any_option(options):
    z, y, x = np.indices((200, 40, 50))
    samples = 80 * np.sin(x / 5) * np.sin(y / 4) * np.sin(z / 6) + np.random.default_rng(3).integers(-3, 4, z.shape)
    header = b"NRRD0004\ntype: short\ndimension: 3\nsizes: 50 40 200\nendian: little\nencoding: gzip\n\n"
    Path("v.nrrd").write_bytes(header + gzip.compress(samples.astype("<i2").tobytes()))
    limit = "900K" if "--denoise" in options else "160K" if "--bin" in options else "500K"
    whole = report("extract", "v.nrrd", *options, "-o", "whole.ply")
    streamed = report("extract", "v.nrrd", *options, "-o", "streamed.ply", "--memory-limit", limit)
    assert streamed["streamed"] and not whole["streamed"] and whole["triangles"] > 0
    assert Path("streamed.ply").read_bytes() == Path("whole.ply").read_bytes()


def test_info_reads_every_sample_of_a_volume_that_does_not_fit():
    samples = np.random.default_rng(4).normal(0, 1, (300, 20, 20)).astype(np.float32)
    samples[-1, -1, -2:] = 99, np.nan
    np.save("v.npy", samples)
    info = report("info", "v.npy", "--memory-limit", "100K")
    assert (info["size"], info["range"], info["not_finite"]) == ([20, 20, 300], [np.nanmin(samples), 99], 1)
    assert info["sigma"] == pytest.approx(np.nanstd(samples.astype(float)))


def test_cleaning_keeps_a_closed_mesh_of_the_same_size(balls):
    result = report("extract", balls, "--iso", 0, "--largest", "--smooth", 30, "--triangles", 2000, "-o", "m.stl")
    points, faces = read_mesh("m.stl")
    assert 1800 < len(faces) <= 2000 and is_closed(faces)
    assert enclosed(points, faces) == pytest.approx(BIG_BALL, rel=0.02)
    assert (result["components"], result["open_edges"], result["non_manifold_edges"]) == (1, 0, 0)


def test_pieces_are_chosen_by_size_or_place(balls):
    assert report("extract", balls, "--iso", 0)["components"] == 2
    assert report("extract", balls, "--iso", 0, "--min-piece", 2000)["components"] == 1
    assert report("extract", balls, "--iso", 0, "--piece-at", "10,20,40")["volume"] == pytest.approx(4189, rel=0.04)


def test_several_pieces_are_kept_or_dropped_and_a_scene_holds_the_choice(balls):
    def volume(*options):
        return round(report("extract", balls, "--iso", 0, *options)["volume"])

    both, small = volume(), volume("--max-volume", 5000)
    assert small == pytest.approx(4189, rel=0.04)
    assert volume("--piece-at", "16,21,41/70,32,31") == volume("--keep-largest", 2) == both
    assert volume("--drop-at", "70,32,31", "--save-scene", "s.json") == small
    assert round(report("extract", "s.json")["volume"]) == small
    assert volume("--drop-at", "70,32,31@2") == both
    assert volume("--drop-border", "--cap", "--box", "10:,:,:") == small
    said = run("extract", balls, "--iso", 0, "--min-volume", 1e9).stderr
    assert "leaves nothing of surface 1" in said and "range of values" not in said
    assert "4,5,6/7,8,9" in run("extract", balls, "--drop-at", "1,2,3;4,5,6", status=2).stderr


def test_a_budget_that_cannot_be_met_gives_the_smallest_sound_mesh_and_says_what_would_help(balls):
    done = run("extract", balls, "--iso", 0, "--triangles", 1, "--json")
    result = json.loads(done.stdout)
    assert result["triangles"] < 20 and result["components"] == 2 and result["open_edges"] == 0
    assert "drop small pieces" in done.stderr and "level" not in done.stderr


def test_a_tolerance_is_in_the_files_units_and_the_deviation_is_reported(balls):
    assert report("extract", balls, "--iso", 0)["deviation"] is None
    result = report("extract", balls, "--iso", 0, "--largest", "--tolerance", 0.5, "-o", "m.ply")
    points, faces = read_mesh("m.ply")
    samples = np.vstack([points, points[faces].mean(axis=1)])
    off_the_ball = np.abs(np.linalg.norm(samples - (69.6, 32.6, 31.2), axis=1) - 24).max()
    assert len(faces) < 800 and 0.2 < result["deviation"] <= 0.5
    assert off_the_ball == pytest.approx(result["deviation"], abs=0.12)


def test_each_piece_is_written_in_one_colour_of_its_own(balls):
    for colours in ("piece", "area", "volume"):
        run("extract", balls, "--iso", 0, "--triangles", 300, "--colour-pieces", colours, "-o", "m.ply")
        mesh = meshio.read("m.ply")
        is_small = mesh.points[:, 0] < 35
        red = mesh.point_data["red"]
        assert len(set(red[is_small])) == len(set(red[~is_small])) == 1 and len(set(red)) == 2


def test_an_open_surface_has_no_volume_until_it_is_capped(balls):
    cut = ["extract", balls, "--iso", 0, "--box", "0:15,:,:"]
    opened, capped = report(*cut), report(*cut, "--cap")
    assert opened["volume"] is None and opened["open_edges"] > 0
    assert capped["area_without_caps"] == pytest.approx(opened["area"])
    assert capped["volume_fraction"] == pytest.approx(capped["volume"] / (30 * 66 * 62))


def test_the_table_names_its_method_and_keeps_text_as_text(balls):
    os.rename(balls, '=a,"b".nrrd')
    run("extract", '=a,"b".nrrd', "--iso", 0, "--cap", "--denoise", 1, "--table", "t.csv")
    rows = list(csv.DictReader(open("t.csv")))
    assert [row["piece"] for row in rows] == ["1", "2"]
    assert rows[0]["file"] == '\'=a,"b".nrrd' and "Gaussian" in rows[0]["method"]
    assert (rows[0]["voxel_x"], rows[0]["region"]) == ("2", "0:51,0:33,0:31")


def test_levels_as_sigmas_and_percentiles():
    samples = np.random.default_rng(2).normal(5, 2, (20, 20, 20)).astype(np.float32)
    np.save("v.npy", samples)
    assert report("extract", "v.npy", "--iso", "3sigma")["level"] == pytest.approx(samples.mean() + 3 * samples.std())
    assert report("extract", "v.npy", "--iso", "99%")["level"] == np.sort(samples, axis=None)[7919]


def test_both_halves_of_a_pair_face_outward():
    np.save(
        "p.npy", np.exp(-distances((24, 24, 40), (12, 12, 12)) / 4) - np.exp(-distances((24, 24, 40), (27, 12, 12)) / 4)
    )
    run("extract", "p.npy", "--iso", 0.2, "--pair", "--table", "t.csv")
    volumes = [float(row["volume"]) for row in csv.DictReader(open("t.csv"))]
    assert len(volumes) == 2 and volumes[0] > 100 and volumes[0] == pytest.approx(volumes[1], rel=1e-4)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["extract", "missing.nii", "--iso", "1"], 1, "missing.nii"),
        (["extract", "builtin:nothing"], 1, "gyroid"),
        (["extract", "builtin:sphere:8", "--iso", "abc"], 2, "--iso"),
        (["extract", "builtin:sphere:8", "--strategy", "abc"], 2, "ink-compact"),
        (["extract", "builtin:sphere:8", "-o", "m.xyz"], 2, ".ply"),
        (["extract", "builtin:sphere:8", "-o", "nowhere/m.ply"], 1, "create the folder"),
        (["extract", "builtin:sphere:8", "-o", "/proc/m.ply"], 1, "cannot write"),
        (["extract", "builtin:sphere:9000"], 1, "memory"),
        (["extract"], 2, "FILE"),
    ],
)
def test_mistakes_are_named(arguments, status, words):
    done = run(*arguments, status=status)
    assert words in done.stderr and done.stdout == ""


def test_a_flat_volume_gives_an_empty_mesh_and_a_note():
    done = run("extract", "builtin:noise:9x9x1", "--iso=0.5", "--cap", "-o", "m.ply")
    assert "one sample" in done.stderr and b"element face 0\n" in Path("m.ply").read_bytes()


@pytest.mark.parametrize("options", [["--cap"], ["--box", "5:80,0:70,11:77"]], ids=str)
def test_a_streamed_mesh_is_measured_as_a_whole_one_is(options):
    """It has more triangles than are measured at once, in pieces that cross every cut."""
    command = ["extract", "foam.npy", "--iso", "1sigma", "--backend", "cpu", *options]
    np.save("foam.npy", np.random.default_rng(5).normal(size=(90, 80, 85)).astype("f4"))
    whole, streamed = report(*command), report(*command, "--memory-limit", "4M")
    assert streamed["streamed"] and streamed["triangles"] > 1 << 18
    for key in ("level", "triangles", "components", "open_edges", "non_manifold_edges"):
        assert streamed[key] == whole[key]
    for key in ("area", "area_without_caps", "volume"):
        assert streamed[key] == pytest.approx(whole[key], rel=1e-9)
