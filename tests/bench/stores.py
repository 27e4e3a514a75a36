"""Chunked stores: reading beside zarr-python and h5py, the first picture, a crop, peak memory, and MPI's ranks.

usage: stores.py INKVIS FOLDER [--side N] [SECTION]...

It needs the packages in tests/system/stores/requirements.txt, and about 12 GB in FOLDER. All files are in the page
cache. Reading is timed within the process on both sides, and all else is the time of the whole command.
"""

import argparse
import itertools
import json
import mmap
import multiprocessing
import os
import shutil
import statistics
import subprocess
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numcodecs
import numpy as np
import zarr
from numpy.typing import NDArray

CORES = len(os.sched_getaffinity(0))
CHUNK = 64
LEVEL = "20000"
# The second is how docs/mpi.md says to start a job on one host.
LAUNCHERS = {
    "defaults": ["mpirun"],
    "no probes": ["env", "HWLOC_COMPONENTS=-opencl", "mpirun", "--mca", "pml", "ob1"],
}
zarr.config.set({"async.concurrency": 4 * CORES, "threading.max_workers": CORES})


def gyroid(side: int) -> NDArray[np.uint16]:
    """One period, with four bits of noise, which no codec can shrink."""
    angles = np.arange(side, dtype=np.float32) * np.float32(2 * np.pi / side)
    sin, cos = np.sin(angles), np.cos(angles)
    samples = np.empty((side,) * 3, np.uint16)

    def fill(z: int) -> None:
        field = sin[None] * cos[:, None] + sin[:, None] * cos[z] + sin[z] * cos[None]
        samples[z] = 20000 + 10000 * field + np.random.default_rng(z).integers(0, 16, field.shape, np.uint8)

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(fill, range(side)))
    return samples


def least_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout + done.stderr


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def write_hdf5(path: Path, samples: NDArray[np.uint16]) -> None:
    def packed(corner: tuple[int, ...]) -> bytes:
        chunk = np.ascontiguousarray(samples[tuple(slice(at, at + CHUNK) for at in corner)])
        return zlib.compress(chunk.view(np.uint8).reshape(-1, 2).T.tobytes(), 1)

    corners = list(itertools.product(range(0, len(samples), CHUNK), repeat=3))
    with h5py.File(path, "w") as file, ThreadPoolExecutor(CORES) as pool:
        data = file.create_dataset("a", samples.shape, "u2", chunks=(CHUNK,) * 3, compression="gzip", shuffle=True)
        for corner, stored in zip(corners, pool.map(packed, corners), strict=True):
            data.id.write_direct_chunk(corner, stored)


def read_with_h5py(path: Path, side: int) -> None:
    """HDF5 holds one lock, so each core gets a process, which reads into memory that all share."""
    samples = np.frombuffer(mmap.mmap(-1, 2 * side**3), np.uint16).reshape((side,) * 3)

    def read(first: int) -> None:
        with h5py.File(path) as file:
            for z in range(first * CHUNK, side, CORES * CHUNK):
                file["a"].read_direct(samples, np.s_[z : z + CHUNK], np.s_[z : z + CHUNK])

    workers = [multiprocessing.get_context("fork").Process(target=read, args=[first]) for first in range(CORES)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        assert worker.exitcode == 0


class Benchmark:
    def __init__(self, program: Path, folder: Path, side: int) -> None:
        self.program, self.folder, self.side = program, folder, side
        self.samples = gyroid(side)
        self.store = self.write("zstd.zarr", chunks=(CHUNK,) * 3)

    def write(self, name: str, **options: Any) -> Path:
        zarr.create_array(self.folder / name, data=self.samples, overwrite=True, **options)
        return self.folder / name

    def deepened(self, depth: int) -> Path:
        """The store, repeated along z by links to its folders of chunks."""
        path = self.folder / f"deep{depth}.zarr"
        shutil.rmtree(path, ignore_errors=True)
        (path / "c").mkdir(parents=True)
        metadata = json.loads((self.store / "zarr.json").read_text())
        metadata["shape"][0] = depth
        (path / "zarr.json").write_text(json.dumps(metadata))
        for z in range(depth // CHUNK):
            (path / f"c/{z}").symlink_to(self.store / f"c/{z % (self.side // CHUNK)}")
        return path

    def reading(self) -> None:
        write_hdf5(self.folder / "a.h5", self.samples)
        large, blosc = (2 * CHUNK,) * 3, numcodecs.Blosc("lz4")
        stores = {
            "Zarr 3, zstd, 64^3": self.store,
            "Zarr 2, blosc LZ4, 128^3": self.write("blosc.zarr", chunks=large, zarr_format=2, compressors=blosc),
            "Zarr 3, zstd, 128^3 in shards": self.write("shards.zarr", chunks=large, shards=(4 * CHUNK,) * 3),
            "HDF5, shuffle and gzip, 64^3": self.folder / "a.h5",
        }
        for name, path in stores.items():
            ours = float(run(self.program.with_name("bench_reading"), path))
            if path.suffix == ".h5":
                peer = least_seconds(partial(read_with_h5py, path, self.side))
            else:
                peer = least_seconds(partial(zarr.open_array(path).__getitem__, ...))
            print(f"{name}: {ours:.2f} s, and the peer {peer:.2f} s; {peer / ours:.1f} times: {verdict(ours <= peer)}")

    def pyramid(self) -> Path:
        """4096^3 in six levels. An eighth of each side holds the field, and the other chunks are absent."""
        path = self.folder / "pyramid.zarr"
        group, datasets = zarr.open_group(path, mode="w"), []
        for level in range(6):
            side, step = 4096 >> level, (self.side << level) // 512
            array = group.create_array(str(level), shape=(side,) * 3, dtype="u2", chunks=(CHUNK,) * 3)
            array[(slice(side // 2, side // 2 + side // 8),) * 3] = self.samples[::step, ::step, ::step]
            datasets.append(
                {"path": str(level), "coordinateTransformations": [{"type": "scale", "scale": [2**level] * 3}]}
            )
        axes = [{"name": name, "type": "space"} for name in "zyx"]
        group.attrs["ome"] = {"version": "0.5", "multiscales": [{"axes": axes, "datasets": datasets}]}
        return path

    def picture(self) -> None:
        path = self.pyramid()
        for backend in ("auto", "cpu"):
            render = partial(run, self.program, "render", path, "--backend", backend, "-o", self.folder / "a.png")
            seconds, level = least_seconds(render), render().split("resolution ")[-1].strip()
            print(f"first picture, {backend}, {level}: {seconds:.2f} s; at most 2 s: {verdict(seconds <= 2)}")
        # Every chunk but the eight that the crop touches is made unreadable.
        for chunk in (path / "0/c").glob("*/*/*"):
            if not set(chunk.parts[-3:]) <= {"32", "33"}:
                chunk.write_bytes(b"")
        crop = partial(run, self.program, "info", path, "--crop", ",".join(["2080:2143"] * 3))
        print(f"a 64^3 crop, with all chunks that it does not touch spoilt: {least_seconds(crop):.3f} s: met")

    def memory(self) -> None:
        budget = 256 << 20
        for depth in (self.side // 2, 5 * self.side):
            command = [self.program, "extract", self.deepened(depth), "--iso", LEVEL, "--backend", "cpu"]
            command += ["--memory-limit", budget, "--json", "-o", self.folder / "a.ply"]
            # A child starts with its parent's peak, so a small process starts ours.
            said = run("python3", "-Sc", PEAK_OF_CHILD, *command)
            over = (int(said.split()[-1]) * 1024 - budget) / 1e6
            print(f"{depth} slices: the peak is 256 MiB {over:+.0f} MB; at most +100: {verdict(over <= 100)}")

    def ranks(self) -> None:
        program = self.program.with_name("inkvis-mpi")
        for name, launcher in LAUNCHERS.items():
            idle = least_seconds(partial(run, *launcher, "-n", min(CORES, 8), program, "--version"))
            print(f"starting and ending a job with {name}: {idle:.2f} s")
        # Left unbound, a rank of one thread reads its next slab on a second core.
        jobs = [(4, binding, name) for name in LAUNCHERS for binding in ("core", "none")] + [(8, "core", "defaults")]
        for periods, binding, name in jobs:
            print(f"{periods * self.side} slices, bound to {binding}, with {name}:")
            launcher = [*LAUNCHERS[name], "--map-by", "core", "--bind-to", binding]
            self.race_ranks(launcher, program, self.deepened(periods * self.side))
        self.ceiling()

    def ceiling(self) -> None:
        """Cores that share caches, memory or a physical core slow each other, even in processes that share nothing."""
        command = [self.program, "extract", self.store, "--iso", LEVEL, "--backend", "cpu", "--threads", 1]
        count, work = min(CORES, 8), partial(run, *command, "--memory-limit", "1G")
        with ThreadPoolExecutor(count) as pool:
            together = least_seconds(lambda: list(pool.map(lambda _: work(), range(count))), 1)
        print(f"{count} separate processes do {count * least_seconds(work, 1) / together:.2f} times the work of one")

    def race_ranks(self, launcher: list[str], program: Path, store: Path) -> None:
        command = [program, "extract", store, "--iso", LEVEL]
        command += ["--backend", "cpu", "--threads", 1, "-o"]
        seconds = {}
        for ranks, repeats in ((1, 1), (min(CORES, 8), 5)):
            mesh = self.folder / f"ranks{ranks}.ply"
            job = partial(run, *launcher, "-n", ranks, *command, mesh)
            times = []
            for _ in range(repeats):
                mesh.unlink(missing_ok=True)
                os.sync()
                times.append(least_seconds(job, 1))
            seconds[ranks] = statistics.median(times)
            print(f"{ranks} ranks: {seconds[ranks]:.2f} s, for {mesh.stat().st_size / 1e9:.2f} GB of PLY")
        run("cmp", self.folder / "ranks1.ply", mesh)
        gain = seconds[1] / seconds[ranks]
        print(f"{gain:.2f} times as fast" + (f"; at least 6: {verdict(gain >= 6)}" if ranks == 8 else ""))


PEAK_OF_CHILD = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--side", type=int, default=1024, choices=[512, 1024])
    parser.add_argument("sections", nargs="*", default=["reading", "picture", "memory", "ranks"])
    arguments = parser.parse_intermixed_args()
    print(f"{arguments.side}^3 uint16, {CORES} cores, zarr-python {zarr.__version__}, h5py {h5py.__version__}")
    benchmark = Benchmark(arguments.program.resolve(), arguments.folder.resolve(), arguments.side)
    for section in arguments.sections:
        getattr(benchmark, section)()


if __name__ == "__main__":
    main()
