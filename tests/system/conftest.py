"""Runs the real program, on inputs that the tests write themselves."""

import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from window import Window

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("INKVIS", str(ROOT / "build/inkvis"))
HELPERS = Path(PROGRAM).parent / "tests/system"


def run(*arguments, status=0, through=(), **options):
    command = [*through, PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done


def report(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {' '.join(missing)}")


def requires_gpu():
    """As in tests/kernels/support.hpp: where there is a card, or a switch says so, GPU tests fail rather than skip."""
    if "INKVIS_REQUIRE_GPU" in os.environ:
        return os.environ["INKVIS_REQUIRE_GPU"] != "0"
    has_card = any(Path("/dev").glob("nvidia[0-9]*")) or Path("/usr/lib/wsl/lib/libcuda.so.1").exists()
    return has_card and (HELPERS / "libfailing_kernel.so").exists()


needs_gpu = pytest.mark.skipif(not report("devices")["gpus"] and not requires_gpu(), reason="there is no usable GPU")


def read_picture(path):
    return np.array(Image.open(path).convert("RGBA")).astype(int)


def within(memory):
    """A machine with two cores, since each thread's stack counts, and that much memory."""

    def limit():
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))

    return limit


def distances(shape, centre):
    """From `centre`, given as x, y, z, for an array of shape z, y, x."""
    z, y, x = np.indices(shape)
    return np.sqrt((x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2)


def write_nrrd(path, samples, *fields):
    sizes = " ".join(map(str, reversed(samples.shape)))
    header = ["NRRD0004", "type: float", f"dimension: {samples.ndim}", f"sizes: {sizes}", "encoding: raw"]
    Path(path).write_bytes(
        "\n".join([*header, "endian: little", *fields, "", ""]).encode() + samples.astype("<f4").tobytes()
    )


def write_vtk(path, **arrays):
    """Point arrays of one shape, in z, y, x."""
    shape = next(iter(arrays.values())).shape
    head = "# vtk DataFile Version 3.0\n\nBINARY\nDATASET STRUCTURED_POINTS\nSPACING 1 1 1\n"
    head += f"DIMENSIONS {shape[2]} {shape[1]} {shape[0]}\nPOINT_DATA {np.prod(shape)}\nFIELD f {len(arrays)}\n"
    parts = [f"{name} 1 {a.size} float\n".encode() + a.astype(">f4").tobytes() + b"\n" for name, a in arrays.items()]
    Path(path).write_bytes(head.encode() + b"".join(parts))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def balls():
    """Balls of radius 12 and 5 at level 0, in a mirrored patient space with 2 mm voxels."""
    shape = (32, 34, 52)
    samples = np.maximum(12 - distances(shape, (15.2, 16.3, 15.6)), 5 - distances(shape, (42.1, 10.4, 20.3)))
    write_nrrd(
        "balls.nrrd",
        samples,
        "space: LPS",
        'space units: "mm" "mm" "mm"',
        "space directions: (-2,0,0) (0,2,0) (0,0,2)",
        "space origin: (100,0,0)",
    )
    return "balls.nrrd"


@pytest.fixture(scope="module")
def display():
    """INKVIS_TEST_DISPLAY names an X server to use in place of a new one."""
    if "INKVIS_TEST_DISPLAY" in os.environ:
        yield os.environ["INKVIS_TEST_DISPLAY"]
        return
    if not shutil.which("Xvfb") or not shutil.which("xdotool"):
        pytest.skip("Xvfb and xdotool are not both installed")
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL)
    os.close(writer)
    with os.fdopen(reader) as number:
        yield ":" + number.readline().strip()
    server.terminate()
    server.wait()


@pytest.fixture
def open_window(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    opened = []

    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)

    def start(*arguments, **options):
        opened.append(Window([PROGRAM, *arguments], " - inkvis" if arguments else "^inkvis$", **options))
        return opened[-1]

    yield start
    for window in opened:
        window.process.kill()
        window.process.wait()


@pytest.fixture
def window(open_window):
    opened = open_window("builtin:sphere:24")
    yield opened
    opened.do("key", "ctrl+q", wait=False)
    assert opened.process.wait(30) == 0


@pytest.fixture
def serve(monkeypatch):
    from serving import Served  # Only these tests need its WebSocket library.

    monkeypatch.delenv("DISPLAY", raising=False)
    started = []

    def start(*arguments, **options):
        started.append(Served(PROGRAM, *arguments, **options))
        return started[-1]

    yield start
    for one in started:
        one.kill()


@pytest.fixture
def served(serve, balls):
    return serve(balls)
