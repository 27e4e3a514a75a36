"""Runs the real program, on inputs that the tests write themselves."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from window import Window

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("INKVIS", str(ROOT / "build/inkvis"))
HELPERS = Path(PROGRAM).parent / "tests/system"


def run(*arguments, status=0, **options):
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done


def report(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {' '.join(missing)}")


needs_gpu = pytest.mark.skipif(not report("devices")["gpus"], reason="there is no usable GPU")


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
        "balls.nrrd", samples, "space: LPS", "space directions: (-2,0,0) (0,2,0) (0,0,2)", "space origin: (100,0,0)"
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

    def start(*arguments, **options):
        opened.append(Window([PROGRAM, *arguments], " - inkvis", **options))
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
