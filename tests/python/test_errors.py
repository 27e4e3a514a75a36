"""Bad input raises one of Python's own errors, whose message has the cause and no flag."""

import itertools
import re
from pathlib import Path

import inkvis
import numpy as np
import pytest
from conftest import ball, in_new_process, noise


def mesh():
    return inkvis.isosurface(ball(), 0)


def written(name, content):
    Path(name).write_bytes(content)
    return name


CASES = [
    (TypeError, "NoneType", lambda: inkvis.isosurface(None)),
    (TypeError, "complex", lambda: inkvis.isosurface(ball() * 1j)),
    (TypeError, "real numbers", lambda: inkvis.Volume(np.full((2, 2, 2), "a"))),
    (ValueError, r"\(30, 37\)", lambda: inkvis.isosurface(ball()[0])),
    (ValueError, "channel", lambda: inkvis.render(noise((2, 3, 4, 5)))),
    (ValueError, "empty", lambda: inkvis.isosurface(ball()[:0])),
    (ValueError, "axis 2", lambda: inkvis.isosurface(np.broadcast_to(0.0, (2, 2, 2**33)))),
    (MemoryError, "", lambda: inkvis.isosurface(np.broadcast_to(0.0, (60_000,) * 3), 0)),
    (ValueError, "finite", lambda: inkvis.isosurface(ball(), np.nan)),
    (ValueError, "level.*high", lambda: inkvis.isosurface(ball(), "high")),
    (TypeError, "level", lambda: inkvis.isosurface(ball(), [1, 2])),
    (ValueError, "one level", lambda: inkvis.isosurface(ball(), "1,2")),
    (ValueError, "inside", lambda: inkvis.isosurface(ball(), inside="out")),
    (ValueError, "same shape", lambda: inkvis.isosurface(ball(), mask=noise() > 0)),
    (TypeError, "did you mean 'smooth'", lambda: inkvis.isosurface(ball(), smoth=3)),
    (TypeError, "time", lambda: inkvis.isosurface(ball(), time=1)),
    (TypeError, "three slices", lambda: inkvis.isosurface(ball(), box=(1, 2, 3))),
    (ValueError, "axis 1", lambda: inkvis.isosurface(ball(), box=np.s_[:, 50:, :])),
    (ValueError, "backend", lambda: inkvis.isosurface(ball(), backend="gpu")),
    (ValueError, "threads", lambda: inkvis.isosurface(ball(), threads=0)),
    (OSError, "", lambda: inkvis.isosurface(ball(), device=1000)),
    (ValueError, "singular", lambda: inkvis.Volume(ball(), np.diag([1, 0, 1, 1]))),
    (ValueError, "transposed", lambda: inkvis.Volume(ball(), np.tri(4))),
    (ValueError, "shape", lambda: inkvis.Volume(ball(), np.eye(3))),
    (ValueError, "either", lambda: inkvis.Volume(ball(), np.eye(4), spacing=2)),
    (ValueError, "the array: its spacing", lambda: inkvis.render(ball(), spacing=1e300)),
    (ValueError, "moved", lambda: inkvis.render(ball(), layers=[{"data": ball(), "move": (1e300, 0, 0)}])),
    (ValueError, "zero", lambda: inkvis.Volume(ball(), spacing=(1, 0, 1))),
    (ValueError, "finite", lambda: inkvis.Volume(ball(), origin=(0, np.inf, 0))),
    (FileNotFoundError, "absent.nii", lambda: inkvis.open("absent.nii")),
    (OSError, "cut.nii", lambda: inkvis.open(written("cut.nii", b"\x5c\x01\0\0"))),
    (ValueError, "dims", lambda: inkvis.open(written("bare.raw", bytes(1001)))),
    (OSError, "cut.nii", lambda: inkvis.render(written("cut.nii", b"\x5c\x01\0\0"))),
    (ValueError, "bin", lambda: inkvis.open("builtin:gyroid:8", bin=0)),
    (TypeError, "", lambda: inkvis.open(3)),
    (ValueError, "stl", lambda: mesh().save("mesh.txt")),
    (OSError, "file", lambda: mesh().save(written("file", b"") + "/mesh.stl")),
    (ValueError, "null", lambda: mesh().save("a\0.stl")),
    (ValueError, "passes", lambda: mesh().smooth(-1)),
    (TypeError, "passes", lambda: mesh().smooth("some")),
    (TypeError, "tolerance", lambda: mesh().simplify()),
    (ValueError, "share", lambda: mesh().simplify(0.5)),
    (ValueError, "triangles", lambda: mesh().simplify(-5)),
    (ValueError, "min_volume", lambda: mesh().keep(min_volume="big")),
    (ValueError, r"0\.5", lambda: inkvis.label_surfaces(np.full((3, 3, 3), 0.5))),
    (ValueError, "heart", lambda: inkvis.label_surfaces(ball() > 0, "heart")),
    (FileNotFoundError, "absent.txt", lambda: inkvis.label_surfaces(ball() > 0, label_names="absent.txt")),
    (ValueError, "mode.*mesh", lambda: inkvis.render(ball(), mode="pretty")),
    (ValueError, "size", lambda: inkvis.render(ball(), size=(0, 10))),
    (ValueError, "colour", lambda: inkvis.render(ball(), colour=(255, 0, 0))),
    (ValueError, "colour_by.*heat", lambda: inkvis.render(ball(), colour_by="heat")),
    (TypeError, "zoom", lambda: inkvis.render(ball(), layers=[{"data": ball(), "zoom": 2}])),
    (ValueError, "png", lambda: inkvis.render(ball(), size=(8, 8)).save("picture.jpg")),
]


@pytest.mark.parametrize("kind, cause, call", CASES)
def test_bad_input_names_its_cause(kind, cause, call):
    with pytest.raises(kind, match=cause or None) as raised:
        call()
    assert not re.search(r"--[a-z]", str(raised.value))
    assert len(mesh().faces) > 0


def test_a_mesh_that_memory_cannot_hold_is_a_memory_error():
    said = in_new_process("""
        import resource, inkvis
        values = np.random.default_rng(1).integers(0, 255, (400, 400, 400), np.uint8)
        inkvis.isosurface(ball(), 0, threads=2)
        used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (used + 2**29, resource.RLIM_INFINITY))
        with pytest.raises(MemoryError) as raised:
            inkvis.isosurface(values, 127, backend="cpu", threads=2)
        print(raised.value, len(inkvis.isosurface(ball(), 0, threads=2).faces))
    """)
    assert "--" not in said and said.endswith(f" {len(mesh().faces)}")


@pytest.mark.parametrize(
    "function, options",
    [
        (inkvis.isosurface, {}),
        (inkvis.label_surfaces, {}),
        (inkvis.render, {"size": (12, 8), "samples": 1}),
        (inkvis.render, {"size": (12, 8), "samples": 1, "mode": "volume", "clip": True, "slices": True}),
    ],
)
def test_no_value_of_any_keyword_ends_the_interpreter(function, options):
    odd = [-1, 0, 2, 1e300, 1e-300, 2**70, np.nan, "", "x", True, (1, 2), (0, 0, 0), [[1e300] * 3], object(), {}]
    outcomes = set()
    for name, value in itertools.product(sorted(inkvis._keywords.OF_PICTURE), odd):
        try:
            function(np.rint(noise((5, 6, 7))), backend="cpu", **options | {name: value})
            outcomes.add(None)
        except (TypeError, ValueError, OSError, MemoryError) as error:
            assert not re.search(r"--[a-z]", str(error))
            outcomes.add(type(error))
    assert {None, TypeError, ValueError} <= outcomes
