"""inkvis-mpi with several ranks on this host, beside one process."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, distances, needs, report, run, write_nrrd, write_vtk

MPI_PROGRAM = Path(PROGRAM).with_name("inkvis-mpi")
pytestmark = [needs("mpirun"), pytest.mark.skipif(not MPI_PROGRAM.exists(), reason="inkvis-mpi was not built")]
# Open MPI's own settings: any user, more ranks than cores, and shared memory alone, which starts soonest.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^openib,ofi,uct,tcp",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


def run_ranks(ranks, *arguments, status=0):
    command = ["mpirun", "-n", str(ranks), MPI_PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env={**os.environ, **SETTINGS})
    assert done.returncode == status, done.stderr
    return done


def assert_alike(ours, expected):
    if isinstance(expected, dict):
        for key in expected.keys() - {"milliseconds", "streamed", "strategy"}:
            assert_alike(ours[key], expected[key])
    elif isinstance(expected, list):
        for one, other in zip(ours, expected, strict=True):
            assert_alike(one, other)
    else:
        assert ours == (pytest.approx(expected, rel=1e-9, abs=1e-9) if isinstance(expected, float) else expected)


def assert_as_one_process(ranks, *arguments, ending="ply"):
    shared = run_ranks(ranks, "extract", *arguments, "-o", f"shared.{ending}", "--json")
    assert_alike(json.loads(shared.stdout), report("extract", *arguments, "-o", f"alone.{ending}"))
    assert Path(f"shared.{ending}").read_bytes() == Path(f"alone.{ending}").read_bytes()
    return shared.stderr


@pytest.fixture
def foam():
    """Many pieces that cross every seam, in a mirrored space."""
    samples = np.random.default_rng(3).normal(size=(41, 19, 37))
    write_nrrd("foam.nrrd", samples, "space: LPS", "space directions: (-2,0,0) (0,1,0) (0,0,0.5)")
    return "foam.nrrd"


@pytest.mark.parametrize("ending", ["ply", "stl", "obj", "vtp", "glb"])
def test_every_format_has_the_bytes_of_one_process(foam, ending):
    assert_as_one_process(3, foam, "--iso", "0.7,-1", "--cap", ending=ending)


@pytest.mark.parametrize(
    "ranks, options",
    [
        (1, ["--iso", 0.5]),
        (2, ["--iso", 0.5, "--inside", "below"]),
        (4, ["--iso", "1.5sigma", "--cap", "--denoise", 0.7]),
        (3, ["--iso", "90%", "--box", "3:30,2:15,9:33", "--cap"]),
        (3, ["--crop", "0:36,0:18,5:40", "--bin", 2]),
        (5, ["--iso", "otsu", "--memory-limit", "900K", "--cap"]),
        (3, ["--iso", 99]),
    ],
    ids=str,
)
def test_levels_counts_and_measurements_are_those_of_one_process(foam, ranks, options):
    assert_as_one_process(ranks, foam, *options)


@pytest.mark.parametrize("depth", [1, 2, 9])
def test_more_ranks_than_slabs(depth):
    np.save("thin.npy", np.random.default_rng(depth).integers(0, 99, (depth, 9, 9), "u1"))
    assert_as_one_process(6, "thin.npy", "--iso", "50%", "--cap")


def write_store(samples, depth):
    Path("a.zarr").mkdir()
    metadata = {"zarr_format": 2, "shape": samples.shape, "chunks": [depth, *samples.shape[1:]], "dtype": "<f4"}
    Path("a.zarr/.zarray").write_text(json.dumps(metadata))
    for number, chunk in enumerate(np.split(samples.astype("<f4"), len(samples) // depth)):
        Path(f"a.zarr/{number}.0.0").write_bytes(chunk.tobytes())


@needs("strace")
def test_each_chunk_is_read_by_one_rank_only():
    write_store(20 - distances((64, 24, 24), (12, 12, 30)), 8)
    assert_as_one_process(4, "a.zarr", "--iso", 9)
    command = ["mpirun", "-n", "4", "strace", "-ffo", "calls", "-e", "trace=openat", MPI_PROGRAM]
    subprocess.run([*command, "extract", "a.zarr", "--iso", "9"], check=True, env={**os.environ, **SETTINGS})
    calls = "".join(path.read_text() for path in Path().glob("calls.*"))
    assert [calls.count(f"a.zarr/{number}.0.0") for number in range(8)] == [1] * 8


@pytest.mark.parametrize(
    "options", [["--largest"], ["--smooth", 3, "--triangles", 9000], ["--table", "t.csv"]], ids=str
)
def test_what_needs_the_whole_mesh_is_gathered_and_says_so(foam, options):
    assert "needs the whole mesh" in assert_as_one_process(3, foam, "--iso", "0.7,-1", "--cap", *options)


def test_what_needs_the_whole_volume_is_left_to_the_first_rank():
    ball = 8 - distances((20, 20, 20), (9, 9, 9))
    write_vtk("a.vtk", ball=ball, other=ball**2)
    assert "--colour-by needs the whole volume" in assert_as_one_process(2, "a.vtk", "--iso", 1, "--colour-by", "other")


def messages_in(done):
    return [line for line in done.stderr.splitlines() if line.startswith("inkvis:") and "back end" not in line]


@pytest.mark.parametrize("damaged", [[0], [5], [3, 7]])
def test_a_rank_that_fails_ends_the_job_with_one_message(damaged):
    write_store(20 - distances((64, 24, 24), (12, 12, 30)), 8)
    for number in damaged:
        Path(f"a.zarr/{number}.0.0").write_bytes(b"cut")
    Path("out").mkdir()
    Path("out/a.ply").write_text("older")
    (message,) = messages_in(run_ranks(4, "extract", "a.zarr", "--iso", 9, "-o", "out/a.ply", status=1))
    assert any(f"chunk {number}.0.0: it is cut short" in message for number in damaged)
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {"a.ply": "older"}


def test_a_failed_write_leaves_the_older_file(foam):
    Path("out:put").mkdir()
    run_ranks(2, "extract", foam, "--iso", 0.5, "-o", "out:put/a.stl")
    older = Path("out:put/a.stl").read_bytes()
    # The limit is over what a rank spools, and under where the second one writes. MPI's own files must pass it too.
    command = ["mpirun", "-n", "2", "prlimit", f"--fsize={len(older) * 3 // 4}", MPI_PROGRAM, "extract", foam]
    settings = {**os.environ, **SETTINGS, "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    done = subprocess.run(
        [*command, "--iso", "0.4", "-o", "out:put/a.stl"], capture_output=True, text=True, env=settings
    )
    assert (done.returncode, len(messages_in(done))) == (1, 1), done.stderr
    assert "rank 1 cannot write it" in done.stderr
    assert {path.name: path.read_bytes() for path in Path("out:put").iterdir()} == {"a.stl": older}


def test_wrong_usage_is_said_once():
    assert len(messages_in(run_ranks(3, "extract", "--nonsense", status=2))) == 1
    assert "has no window" in run_ranks(2, "builtin:sphere", status=2).stderr
    assert run_ranks(2, "--version").stdout.count("inkvis") == 1


def write_steps(count):
    Path("steps").mkdir()
    for step in range(count):
        np.save(f"steps/s{step}.npy", 3 + step - distances((20, 20, 20), (9, 9, 9)))


@pytest.mark.parametrize(
    "ranks, movie", [(3, ["time"]), (6, ["turntable", "--frames", 4]), (2, ["level", "--frames", 5])]
)
def test_ranks_share_a_movies_frames(ranks, movie):
    write_steps(5)
    options = ["render", "steps", "--size", "96x64", "--movie", *movie, "-o"]
    run_ranks(ranks, *options, "shared.png")
    run(*options, "alone.png")
    shared, alone = (
        [path.read_bytes() for path in sorted(Path().glob(f"{name}_*.png"))] for name in ("shared", "alone")
    )
    assert len(set(alone)) >= 3
    assert shared == alone


@needs("ffmpeg")
def test_the_first_rank_encodes_a_video():
    write_steps(5)
    options = ["render", "steps", "--size", "96x64", "--movie", "time", "-o"]
    run_ranks(3, *options, "shared.gif")
    run(*options, "alone.gif")
    assert Path("shared.gif").read_bytes() == Path("alone.gif").read_bytes()


def test_a_movie_that_fails_leaves_older_frames():
    write_steps(5)
    shutil.copy("steps/s0.npy", "whole.npy")
    Path("steps/s4.npy").write_bytes(Path("whole.npy").read_bytes()[:500])
    Path("out").mkdir()
    Path("out/a_0000.png").write_text("older")
    options = ["--iso", 0, "--spacing", "1,1,1", "--size", "96x64", "--movie", "time"]
    assert len(messages_in(run_ranks(3, "render", "steps", *options, "-o", "out/a.png", status=1))) == 1
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {"a_0000.png": "older"}
