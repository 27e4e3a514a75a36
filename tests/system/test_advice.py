"""The command line words the readers' advice with its flags. tests/app/remedies_test.cpp has the window's words."""

from pathlib import Path

import numpy as np
import pytest
from conftest import report, run, write_nrrd, write_vtk

CUBE = np.arange(8, dtype=np.uint8).reshape(2, 2, 2)
NO_SPACING = "The file gives no spacing, or not for every axis, so 1 is assumed; --spacing sets it."


@pytest.fixture(autouse=True)
def files(scratch):
    np.save("cube.npy", CUBE)
    np.save("vectors.npy", np.zeros((2, 2, 2, 3), np.float32))
    for step in range(3):
        np.save(f"run_{step}.npy", CUBE)
    write_vtk("named.vtk", **{"--bin": CUBE, "{}": CUBE})
    write_nrrd("far.nrrd", CUBE, "axis mins: 1e30 0 0")
    for name in ("scan.raw", "{} --crop.raw", "{} --crop.mhd"):
        Path(name).write_bytes(bytes(16))
    Path("slices").mkdir()
    for z in (1, 2):
        write_nrrd(f"slices/s{z}.nrrd", CUBE[0], f"spacings: {z} {z}")


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        (["run_0.npy", "--sequence", "--time", 3], "it has no time step 3; give --time from 0 to 2"),
        (["vectors.npy", "--component", 3], "it has no component 3; give --component from 0 to 2"),
        (["named.vtk", "--array", "x"], "it has no array 'x'; give --array one of '--bin', '{}'"),
        (["cube.npy", "--time", 2], "one time step; leave out --time 2, or add --sequence for numbered files"),
        (["cube.npy", "--series", 2], "it holds no series to choose from; leave out --series"),
        (["cube.npy", "--crop", "5:9,:,:"], "2x2x2 samples; give --crop indices within that size"),
        (["builtin:sphere:8", "--spacing", "1e300,1,1"], "limits of 1e-30 and 1e+30; give --spacing in another unit"),
        (["far.nrrd"], "samples from zero; correct it, or give --spacing"),
        (["slices"], "is not the first slice's; move it out of the folder, or give --spacing"),
        (["scan.raw"], "raw samples, give --dims XxYxZ and --type, or name it like scan_256x256x128_uint16.raw"),
        (["{} --crop.raw"], "no header of its own; open '{} --crop.mhd', or give --dims XxYxZ and --type"),
        (["scan.raw", "--dims", "2x2x2"], "is unknown; give --type (uint16 or int16 would fit)"),
        (
            ["scan.raw", "--dims", "2x2x1", "--type", "int8"],
            "it holds 16; check --dims, --offset and --type (float32, uint32 or int32 would fit)",
        ),
        (
            ["scan.raw", "--dims", "2x2x2", "--type", "bit"],
            "give --type uint8, int8, uint16, int16, uint32, int32, uint64, int64, float16, float32 or float64",
        ),
    ],
)
def test_a_refusal_names_the_flags_to_try(arguments, ending):
    said = run("info", *arguments, status=1).stderr
    assert said.startswith(f"inkvis: {arguments[0]}") and said.endswith(ending + "\n"), said


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        (["cube.npy"], NO_SPACING),
        (["vectors.npy"], "Showing the magnitude of 3 components; --component picks one."),
        (["run_1.npy"], "This is one of 3 numbered files; --sequence plays them as time steps."),
        (["scan.raw", "--dims", "4x2x2"], "No type is given, so uint8 is assumed; --type sets it."),
        (
            ["cube.npy", "--big-endian"],
            "--dims, --type, --offset and --big-endian do not apply, since the file has a header.",
        ),
    ],
)
def test_a_note_names_its_flags_on_stderr_and_in_json(arguments, note):
    assert f"inkvis: {note}\n" in run("info", *arguments).stderr
    assert note in report("info", *arguments)["notes"]


@pytest.mark.parametrize("command", ["extract", "compare"])
def test_other_commands_word_notes_alike(command):
    assert NO_SPACING in run(command, "cube.npy", "--backend", "cpu").stderr


def test_a_time_movie_of_one_step_points_to_sequence():
    said = run("render", "builtin:sphere:8", "--movie", "time", "-o", "m.png", status=1).stderr
    assert said.rstrip().endswith("there is only one time step; add --sequence for numbered files")
