"""Slices, the first picture, and what figures say, from the command line."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import distances, read_picture, report, run, write_nrrd
from writers import write_cube, write_nifti

PLAIN = ["--no-slice-outlines", "--no-slice-marks"]
SHAPE = (9, 12, 12)
NOISE = np.random.default_rng(3).integers(0, 256, SHAPE).astype(np.uint8)


def picture(*arguments, size="400x400"):
    run("render", *arguments, "--size", size, "-o", "p.png", "--save-scene", "s.json")
    return read_picture("p.png")


def scene():
    return json.loads(Path("s.json").read_text())


def greys_at_samples(*options, name="v.npy"):
    """Of a z slice of SHAPE, by y and x. The zoom leaves the marks at the picture's edges out of the way."""
    shown = picture(name, "--slice", "z", "--window", "0:255", "--slice-zoom", 0.65, *PLAIN, *options, size="704x704")
    per_sample = 704 / (11 * 1.04) * 0.65
    places = (352 + (np.arange(1, 11) - 5.5) * per_sample).astype(int)
    return shown[places[::-1]][:, places, 1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--crosshair", "0,0,3"], NOISE[3]),
        (["--crosshair", "0,0,3.4"], NOISE[3]),
        (["--crosshair", "0,0,4", "--slab", 5], NOISE[2:7].mean(0)),
        (["--crosshair", "0,0,1", "--slab", 3], NOISE[:3].mean(0)),
        (["--slab", 100], NOISE.mean(0)),
        (["--crosshair", "0,0,4", "--slab", 2], np.average(NOISE[3:6], 0, [1, 2, 1])),
        (["--crosshair", "0,0,4", "--slab", 4, "--slab-mode", "max"], NOISE[2:7].max(0)),
        (["--crosshair", "0,0,-2", "--slab", 1e9, "--slab-mode", "max"], NOISE.max(0)),
        (["--crosshair", "0,0,12", "--spacing", "1,1,3", "--slab", 9], NOISE[3:6].mean(0)),
    ],
)
def test_a_slice_has_the_samples_and_a_slab_their_mean_or_maximum(options, expected):
    np.save("v.npy", NOISE)
    assert np.abs(greys_at_samples("--sampling", "nearest", *options) - expected[1:11, 1:11]).max() <= 1.5


@pytest.mark.parametrize("slab", [0, 0.01, 1])
def test_linear_sampling_blends_the_slices_either_side(slab):
    np.save("v.npy", np.broadcast_to(NOISE[:, :1, :1], SHAPE))
    expected = 0.75 * NOISE[3, 0, 0] + 0.25 * NOISE[4, 0, 0]
    assert np.abs(greys_at_samples("--crosshair", "0,0,3.25", "--slab", slab) - expected).max() <= 1.5


@pytest.mark.parametrize("missing", [3, 5])
def test_samples_beside_missing_ones_are_shown(missing):
    samples = np.broadcast_to(np.float32([20, 20, 20, 20, 200, 20, 20, 20, 20])[:, None, None], SHAPE).copy()
    samples[missing] = np.nan
    np.save("v.npy", samples)
    for options, expected in (([], 200), (["--slab", 99, "--slab-mode", "max"], 200), (["--slab", 99], 42.5)):
        assert np.abs(greys_at_samples("--crosshair", "0,0,4", *options) - expected).max() <= 1.5


def test_a_slabs_maximum_is_of_the_values_where_the_samples_run_the_other_way():
    write_nifti("v.nii", 255 - NOISE)
    data = bytearray(Path("v.nii").read_bytes())
    data[112:120] = np.array([-1, 255], "<f4").tobytes()
    Path("v.nii").write_bytes(data)
    np.save("v.npy", NOISE)
    options = ["--sampling", "nearest", "--slab", 99, "--slab-mode", "max"]
    assert np.array_equal(*(np.sort(greys_at_samples(*options, name=name), None) for name in ("v.nii", "v.npy")))


def test_an_oblique_slice_of_a_ball_is_a_disc_of_the_right_size():
    np.save("v.npy", 15 - distances((41, 41, 41), (20, 20, 20)))
    through = 20 + 9 * np.array([1, 2, 2]) / 3
    options = ["v.npy", "--window=-0.01:0.01", "--crosshair", ",".join(map(str, through)), *PLAIN]
    disc = (picture(*options, "--slice", "1,2,2")[40:360, 40:360, 0] > 200).sum()
    assert disc * (40 * 1.04 / 400) ** 2 == pytest.approx(np.pi * 12**2, rel=0.02)
    turned = picture(*options, "--slice", "z", "--slice-turn", "0,90,0")[40:360, 40:360, 0] > 200
    assert turned.sum() * (40 * 1.04 / 400) ** 2 == pytest.approx(np.pi * (15**2 - 3**2), rel=0.02)


@pytest.mark.parametrize("projection", ["--orthographic", "--no-orthographic"])
def test_a_plane_in_3d_hides_what_is_behind_it_and_not_what_is_in_front(projection):
    np.save("v.npy", 6 - distances((31, 31, 31), (15, 15, 15)))
    options = ["v.npy", "--iso", 0, "--colour", "ff0000", "--window=-99:-98", "--view", "front", projection]
    hidden, seen = (picture(*options, "--slice-planes", "y", "--crosshair", f"15,{y},15") for y in (5, 25))
    assert (hidden[200, 200, :3] > 250).all() and (seen[200, 100, :3] > 250).all()
    assert seen[200, 200, 0] > 2 * seen[200, 200, 1]


def test_four_up_has_the_slices_that_are_drawn_alone(balls):
    whole = picture(balls, "--layout", "four-up", "--no-slice-marks", size="801x601")
    for name, part in (("axial", whole[:300, :400]), ("coronal", whole[301:, :400]), ("sagittal", whole[301:, 401:])):
        alone = picture(balls, "--slice", name, "--no-slice-marks", size="400x300")
        assert alone.std() > 20 and np.array_equal(alone[60:240, 50:350], part[60:240, 50:350])


def test_a_profile_has_the_values_along_its_line():
    z, y, x = np.indices((10, 10, 10))
    write_nrrd(
        "v.nrrd",
        x + 10 * y + 100 * z,
        "space: LPS",
        'space units: "mm" "mm" "mm"',
        "space directions: (2,0,0) (0,1,0) (0,0,1)",
    )
    picture("v.nrrd", "--name", "=a,b", "--measure", "2,1,1/26,8,1;0,0,0/1,0,0/1,1,0", "--profile", "p.csv")
    head, *rows = csv.reader(Path("p.csv").read_text().splitlines())
    assert head == ["distance (mm)", "x (mm)", "y (mm)", "z (mm)", "'=a,b"] and float(rows[-1][0]) == 25
    for _, x, y, z, value in rows:
        assert (
            value == ""
            if float(x) > 18
            else float(value) == pytest.approx(float(x) / 2 + 10 * float(y) + 100 * float(z))
        )
    assert "--measure" in run("render", "v.nrrd", "--profile", "p.csv", "-o", "p.png", status=2).stderr


@pytest.mark.parametrize("side", [40, 160])
@pytest.mark.parametrize("mode", ["mesh", "volume"])
def test_the_first_picture_is_filled_by_the_object_and_not_by_its_box(side, mode):
    np.save("v.npy", np.clip(side / 6 - distances((side,) * 3, (side / 4, side / 2, side * 0.7)), 0, 2))
    shown = picture("v.npy", "--mode", mode, "--transparent")[..., 3] > 30
    rows, columns = np.nonzero(shown)
    assert 0.55 < np.ptp(columns) / 400 < 0.97 and abs(rows.mean() - 200) < 25 and abs(columns.mean() - 200) < 25


def test_a_camera_that_is_set_by_flags_or_that_must_last_through_time_starts_from_the_box():
    ball = 3 - distances((21, 21, 21), (5, 5, 5))
    np.save("v.npy", ball)
    write_nifti("steps.nii", np.stack([ball, ball + 9]))
    for options in (
        ["v.npy", "--azimuth", 10],
        ["v.npy", "--zoom", 2],
        ["v.npy", "--view", "top"],
        ["v.npy", "--fit", "box"],
    ):
        picture(*options, "--iso", 0, size="16x16")
        assert scene()["focus"] == "10,10,10" and scene()["outline"]
    box = scene()["radius"]
    picture("steps.nii", "--iso", 0, size="16x16")
    assert scene()["radius"] == pytest.approx(box)
    picture("v.npy", "--iso", 0, "--view", "top", "--fit", "object", size="16x16")
    assert scene()["focus"] == "5,5,5" and scene()["elevation"] == 90 and not scene()["outline"]


def test_a_scene_keeps_its_own_camera_colour_and_level():
    np.save("v.npy", np.sin(np.indices((20, 20, 20)).sum(0) / 2) * (distances((20, 20, 20), (5, 5, 5)) < 4))
    Path("old.json").write_text(json.dumps({"inkvis_scene": 1, "file": "v.npy"}))
    picture("old.json")
    kept = scene()
    assert (kept["focus"], kept["colour"], len(kept["iso"]), kept["outline"], kept["inkvis_scene"]) == (
        "9.5,9.5,9.5",
        None,
        1,
        True,
        1,
    )
    picture("v.npy")
    assert scene()["focus"] != kept["focus"] and len(scene()["iso"]) == 2 and scene()["inkvis_scene"] == 1


def test_kinds_of_data_get_colours_of_their_own():
    ball = np.clip(6 - distances((16, 16, 16), (8, 8, 8)), 0, 1)
    write_nrrd("ct.nrrd", 2000 * ball - 1000, "space: LPS", "space directions: (1,0,0) (0,1,0) (0,0,1)")
    write_nrrd("mri.nrrd", 900 * ball, "space: LPS", "space directions: (1,0,0) (0,1,0) (0,0,1)")
    write_nrrd("cells.nrrd", ball, "spacings: 1 1 1", 'units: "um" "um" "um"')
    write_cube("density.cube", ball, [])
    np.save("field.npy", ball)
    np.save("part.npy", (200 * ball).astype(np.uint8))
    colours = {}
    for name in ("ct.nrrd", "mri.nrrd", "cells.nrrd", "density.cube", "field.npy", "part.npy"):
        picture(name, size="16x16")
        colours[name] = scene()["colour"][0]
    assert len(set(colours.values())) == 6, colours


def orbital(angstrom, unit_sign=1):
    """Carbon monoxide along x, with a p orbital's lobes above and below it."""
    z = np.indices((31, 31, 31))[0] - 15
    atoms = [(6, np.array([15, 15, 15]) * 0.2 * angstrom + [shift * angstrom, 0, 0]) for shift in (-0.56, 0.56)]
    atoms[1] = (8, atoms[1][1])
    write_cube("o.cube", z * np.exp(-distances((31, 31, 31), (15, 15, 15)) / 2), atoms, 0.2 * angstrom, unit_sign)
    return "o.cube"


def test_a_signed_field_is_shown_as_a_pair_but_extracted_as_it_was():
    name = orbital(1.8897)
    shown = picture(name, "--no-atoms", "--view", "front", "--fit", "object")
    high, low = scene()["iso"]
    assert float(high) == -float(low) > 0 and scene()["inside"] == ["above", "below"]
    assert shown[120, 200, 0] > shown[120, 200, 2] + 50 and shown[280, 200, 2] > shown[280, 200, 0] + 50
    picture(name, "--iso", high)
    assert len(scene()["iso"]) == 1 and report("extract", name)["level"] == pytest.approx(float(high))


@pytest.mark.parametrize(
    ("angstrom", "sign", "options"),
    [(1.8897, 1, []), (1, -1, []), (1.8897, 1, ["--unit", "nm", "--move", "5,0,0", "--bin", 2])],
)
def test_atoms_and_their_bond_lie_where_the_file_puts_them(angstrom, sign, options):
    shown = picture(
        orbital(angstrom, sign),
        "--iso",
        99,
        "--view",
        "front",
        "--fit",
        "object",
        "--orthographic",
        "--transparent",
        "--no-outline",
        *options,
    )
    heights = (shown[..., 3] > 128).sum(0)
    left, right = np.flatnonzero(heights)[[0, -1]]
    per_angstrom = (right - left) / (1.12 + 0.292 + 0.272)
    assert heights[(left + right) // 2] == pytest.approx(0.2 * per_angstrom, abs=3)
    carbon, oxygen = shown[200, left + 30, :3], shown[200, right - 30, :3]
    assert np.ptp(carbon) < 25 and oxygen[0] > 2 * oxygen[1]


def test_a_damaged_atom_leaves_the_field_and_says_so():
    lines = Path(orbital(1.8897)).read_text().splitlines()
    Path("o.cube").write_text("\n".join([*lines[:6], "C 6.0 1 2 3", *lines[7:]]))
    assert "no atom is drawn" in run("render", "o.cube", "-o", "p.png").stderr


def test_captions_take_room_of_their_own_and_grow_with_the_picture(balls):
    options = [balls, "--iso", 0, "--colour", "ff0000", "--zoom", 9, "--focus", "70,32,31"]
    options += ["--style", "white", "--legend"]
    options += ["--title", "100%s {0} <b>&amp; ##x\t\x1b Å"]
    small, large = (picture(*options, size=size) for size in ("640x480", "1920x1440"))
    for shown in (small, large):
        rows, columns = np.nonzero(shown[..., 0] - shown[..., 1] > 60)
        is_ink = shown[..., :3].max(axis=2) < 90
        top, bottom = rows.min(), rows[columns == columns.min()].max()
        assert is_ink[:top].sum() > 100 and is_ink[bottom + 1 :].sum() > 20
        assert top / len(shown) == pytest.approx(0.07, abs=0.01)
    assert scene()["title"] == options[-1] and scene()["background"] == "#ffffff"


def test_a_legend_that_changes_does_not_move_a_movies_picture():
    options = ["--legend", "--outline", "--opacity", 0.01, "--transparent", "--size", "640x400", "--fit", "box"]
    run("render", "builtin:sphere:8", *options, "--movie", "level", "--levels", "0.1:0.5", "--frames", 4, "-o", "f.png")
    boxes = [np.nonzero(read_picture(path)[:360, :, 3] > 50) for path in Path().glob("f_*.png")]
    assert len(boxes) == 4 and len({(rows.min(), columns.min(), columns.max()) for rows, columns in boxes}) == 1


def test_a_point_far_beyond_the_data_leaves_the_picture_as_it_is():
    np.save("v.npy", np.clip(255 - 25 * distances((21, 21, 21), (10, 10, 10)), 0, 255).astype(np.uint8))
    curve = "0:0:#000000,100:0:#ff0000,120:0.5:#ffffff,255:0.5:#ffffff"
    near, far = (picture("v.npy", "--mode", "volume", "--transfer", curve + end) for end in ("", ",1e9:0.5:#ffffff"))
    assert near.std() > 20 and np.abs(near - far).mean() < 0.5


def test_bohrs_are_converted():
    write_cube("v.cube", NOISE, [])
    bohrs, angstroms = (report("info", "v.cube", *unit) for unit in ([], ["--unit", "angstrom"]))
    assert (bohrs["unit"], angstroms["unit"]) == ("bohr", "Å")
    assert angstroms["spacing"] == pytest.approx(np.multiply(bohrs["spacing"], 0.529177))


def test_only_a_files_own_times_have_its_unit():
    def stamp(*arguments):
        return picture(*arguments, "--time", 1, "--time-stamp")[:30]

    for name, unit in (("s0.nrrd", "ms"), ("s1.nrrd", "ms"), ("none.nrrd", "")):
        fields = ["kinds: domain domain domain time", "spacings: 1 1 1 1", f'units: "" "" "" "{unit}"']
        write_nrrd(name, np.stack([NOISE, NOISE]), *fields)
    assert not np.array_equal(stamp("s0.nrrd"), stamp("none.nrrd"))
    assert np.array_equal(stamp("s0.nrrd", "--sequence"), stamp("none.nrrd"))


def test_a_roll_turns_the_picture_anticlockwise(balls):
    options = [balls, "--iso", 0, "--radius", 70, "--transparent"]
    upright, rolled = (picture(*options, "--roll", roll)[..., 3] for roll in (0, 90))
    assert upright.std() > 30 and np.abs(np.rot90(upright) - rolled).mean() < 1


def test_a_movie_flies_from_one_saved_view_to_the_next(balls):
    options = [balls, "--iso", 0, "--size", "80x60", "--radius", 60, "--views", "front;near top=40,60,10,2"]
    run("render", *options, "--movie", "views", "--fps", 2, "-o", "f.png", "--save-scene", "s.json")
    frames = [read_picture(path) for path in sorted(Path().glob("f_*.png"))]
    assert len(frames) == 5 and all(np.abs(a - b).mean() > 0.5 for a, b in zip(frames, frames[1:], strict=False))
    shutil.copy("s.json", "views.json")
    for frame, name in ((frames[0], "front"), (frames[-1], "near top")):
        assert np.abs(picture("views.json", "--view", name, size="80x60") - frame).mean() < 0.1
    assert "two saved views" in run("render", balls, "--movie", "views", "-o", "g.png", status=1).stderr


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--slice", "up"),
        ("--slice", "0,0,0"),
        ("--slice-planes", "w"),
        ("--measure", "1,2,3"),
        ("--views", "a=1"),
        ("--view", "side"),
        ("--slab", -1),
        pytest.param("--title", "x" * 1001, id="title"),
        pytest.param("--measure", "0,0,0/1,1,1;" * 1001, id="measures"),
        pytest.param("--views", "top;" * 1001, id="views"),
    ],
)
def test_a_wrong_value_names_its_flag(flag, value):
    assert flag + ":" in run("render", "builtin:sphere:8", f"{flag}={value}", "-o", "p.png", status=2).stderr
