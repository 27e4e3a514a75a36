"""inkvis.marching_cubes beside scikit-image's."""

import inspect

import inkvis
import numpy as np
import pytest
from conftest import ball, gyroid, in_new_process, matching, noise, signed_volume

theirs = pytest.importorskip("skimage.measure").marching_cubes


def both(*arguments, **options):
    return (function(*arguments, method="lorensen", **options) for function in (inkvis.marching_cubes, theirs))


def test_the_signature_starts_with_theirs():
    wanted = list(inspect.signature(theirs).parameters.values())
    found = inspect.signature(inkvis.marching_cubes).parameters.values()
    assert [one.replace(annotation=one.empty) for one in found][: len(wanted)] == wanted


OPTIONS = [
    {},
    {"level": 0.3},
    {"spacing": (0.5, 2, 3)},
    {"spacing": np.array([1, -1, 2])},
    {"gradient_direction": "ascent"},
    {"step_size": 2},
    {"step_size": 3, "spacing": (2, 1, 1)},
    {"mask": noise((13, 17, 20), 7) < 0.5},
    {"mask": noise((13, 17, 20), 8) < 0.5, "step_size": 2},
    {"allow_degenerate": False},
    {"allow_degenerate": False, "spacing": (2, 1, 1)},
]


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "+".join(options))
@pytest.mark.parametrize("seed", [1, 2])
def test_noise_gives_their_vertices_counts_values_and_types(options, seed):
    values = noise((13, 17, 20), seed)
    ours, wanted = both(values if seed == 1 else np.asfortranarray(values)[::-1], **options)
    assert [(one.dtype, one.shape) for one in ours] == [(one.dtype, one.shape) for one in wanted]
    assert ours[3] == pytest.approx(wanted[3][matching(ours[0], wanted[0])], rel=1e-5)


@pytest.mark.parametrize("options", OPTIONS[:7], ids=lambda options: "+".join(options))
def test_a_ball_has_their_winding_and_normals(options):
    ours, wanted = both(ball(), **{"level": 0, **options})
    assert signed_volume(*ours[:2]) == pytest.approx(signed_volume(*wanted[:2]), rel=5e-3)
    assert np.sum(ours[2] * wanted[2][matching(ours[0], wanted[0])], axis=1).min() > 0.95
    assert np.linalg.norm(ours[2], axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int16, np.int64, np.float16, np.float64, ">f4"])
@pytest.mark.parametrize("level", [None, 0, 0.5])
def test_samples_at_the_level_are_outside(dtype, level):
    ours, wanted = both(np.random.default_rng(4).integers(0, 3, (8, 9, 10)).astype(dtype), level)
    matching(ours[0], wanted[0])
    assert len(ours[1]) == len(wanted[1])


def test_float64_is_rounded_first_as_they_do():
    ours, wanted = both(np.random.default_rng(5).choice([0.9, 1, 1 + 1e-9, 1.1], (8, 9, 10)), 1)
    matching(ours[0], wanted[0])


def test_a_long_axis_keeps_its_vertices_on_their_edges():
    values = np.random.default_rng(6).choice([-1, 0, 1e-6, 1], (2, 2, 60_000)).astype(np.float32)
    ours, wanted = both(values, 0)
    matching(ours[0], wanted[0], 1e-2)


def test_degenerate_faces_go_and_the_surface_stays_closed():
    values = np.rint(ball())
    whole, welded = (inkvis.marching_cubes(values, 0, allow_degenerate=allows) for allows in (True, False))
    vertices, faces, normals, ranges = welded
    sides = vertices[faces] - vertices[np.roll(faces, 1, axis=1)]
    assert np.linalg.norm(sides, axis=2).min() > 0 and len(faces) < len(whole[1])
    assert len(vertices) == len(normals) == len(ranges) == len(np.unique(whole[0], axis=0))
    assert signed_volume(vertices, faces) == pytest.approx(signed_volume(*whole[:2]))
    edges = np.stack([faces.ravel(), np.roll(faces, 1, axis=1).ravel()], axis=1).tolist()
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)


def test_samples_that_are_not_finite_give_finite_vertices():
    values = gyroid(12)
    values[3, 4, 5], values[6, 6, 6], values[8, 2, 3] = np.nan, np.inf, -np.inf
    for level in (0, None):
        vertices, faces, normals, _ = inkvis.marching_cubes(values, level)
        assert np.isfinite(vertices).all() and np.isfinite(normals).all() and faces.max() == len(vertices) - 1


@pytest.mark.parametrize(
    "arguments, options",
    [
        ((noise().tolist(),), {}),
        ((noise()[0],), {}),
        ((noise()[:1],), {}),
        ((noise(), 99), {}),
        ((noise(), -1e300), {}),
        ((noise(), np.inf), {}),
        ((noise(), np.nan), {}),
        ((noise(), "high"), {}),
        ((noise(), [0, 1]), {}),
        ((noise(), noise().max()), {}),
        ((np.ones((4, 4, 4)),), {}),
        ((noise(),), {"spacing": (1, 2)}),
        ((noise(),), {"spacing": 1}),
        ((noise(),), {"step_size": 0}),
        ((noise(),), {"step_size": 9}),
        ((noise(),), {"method": "fast"}),
        ((noise(),), {"gradient_direction": "up"}),
        ((noise(),), {"mask": np.ones((2, 2, 2), bool)}),
        ((noise(),), {"mask": np.zeros(noise().shape, bool)}),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_bad_input_raises_what_they_raise(arguments, options):
    with pytest.raises((TypeError, ValueError, RuntimeError)) as wanted:
        theirs(*arguments, **options)
    with pytest.raises(wanted.type) as found:
        inkvis.marching_cubes(*arguments, **options)
    assert found.type is wanted.type


def test_lewiner_warns_once_and_only_by_name():
    counts = in_new_process("""
        import warnings, inkvis
        for options in ({}, {"method": "lorensen"}, {"method": "lewiner"}, {"method": "lewiner"}):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                inkvis.marching_cubes(ball(), 0, **options)
            print(len(caught))
    """)
    assert counts.split() == ["0", "0", "1", "0"]
    assert "lewiner" in inkvis.marching_cubes.__doc__
