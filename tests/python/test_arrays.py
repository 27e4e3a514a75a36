"""Any order, strides and type gives the same surface, in the array's own axes."""

import gc
import itertools
import tracemalloc

import inkvis
import numpy as np
import pytest
from conftest import CENTRE, RADIUS, ball, matching, noise, signed_volume


def test_a_ball_is_where_its_indices_say_and_faces_outward():
    mesh = inkvis.isosurface(ball(), 0)
    assert [(one.dtype, one.shape[1]) for one in (mesh.vertices, mesh.faces, mesh.normals)] == [
        (np.float32, 3),
        (np.int32, 3),
        (np.float32, 3),
    ]
    outward = mesh.vertices - CENTRE
    assert np.linalg.norm(outward, axis=1) == pytest.approx(RADIUS, abs=0.03)
    assert np.abs(mesh.normals - outward / RADIUS).max() < 0.02
    assert signed_volume(mesh.vertices, mesh.faces) == pytest.approx(4 / 3 * np.pi * RADIUS**3, rel=0.02)


def stored_as(values, order, flips):
    """The same values, with their axes in that order in memory, and those in `flips` running backward."""
    return np.flip(np.flip(values, flips).transpose(order).copy().transpose(np.argsort(order)), flips)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("flips", [(), (0,), (2,), (0, 1), (0, 1, 2)])
def test_every_order_in_memory_gives_the_same_surface(order, flips):
    values, box = noise(), np.s_[1:7, :-2, 3:]
    mask = noise(seed=2) < 2
    for options in ({"cap": True}, {"box": box, "cap": True}, {"mask": mask}):
        wanted, mesh = (inkvis.isosurface(one, 0.2, **options) for one in (values, stored_as(values, order, flips)))
        matching(mesh.vertices, wanted.vertices, 2e-3)
    whole = inkvis.isosurface(stored_as(ball(), order, flips), 0)
    assert signed_volume(whole.vertices, whole.faces) == pytest.approx(4 / 3 * np.pi * RADIUS**3, rel=0.02)
    assert (np.sum(whole.normals * (whole.vertices - CENTRE), axis=1) > 0.99 * RADIUS).all()


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape)


def in_records(values):
    records = np.zeros(values.shape, [("flag", "u1"), ("value", values.dtype)])
    records["value"] = values
    return records["value"]


VIEWS = {
    "steps": lambda values: values[::2, ::-3, 1::2],
    "part": lambda values: values[2:-1, 3:, :-4],
    "channel": lambda values: np.stack([values, -values], axis=-1)[..., 1],
    "broadcast": lambda values: np.broadcast_to(values[3], values.shape),
    "unaligned": unaligned,
    "records": in_records,
}


@pytest.mark.parametrize("name", VIEWS)
def test_a_view_gives_the_surface_of_its_copy(name):
    view = VIEWS[name](noise((12, 17, 15)))
    matching(inkvis.isosurface(view, 0).vertices, inkvis.isosurface(view.copy(order="C"), 0).vertices)


@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("code", "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 g".split())
def test_every_real_type_gives_the_same_surface(code, byte_order):
    values = np.random.default_rng(3).integers(0 if code[0] == "u" else -60, 120, (7, 8, 9))
    mesh = inkvis.isosurface(values.astype(byte_order + code), 30.5)
    matching(mesh.vertices, inkvis.isosurface(values.astype(float), 30.5).vertices)


@pytest.mark.parametrize("true", [1, 255])
def test_booleans_are_zero_and_one(true):
    inside = ball() > 0
    stored = (inside.astype(np.uint8) * true).view(bool)
    matching(inkvis.isosurface(stored, 0.5).vertices, inkvis.isosurface(inside.astype(float), 0.5).vertices)
    assert 0 < inkvis.isosurface(stored).level < 1


def test_values_too_close_for_float32_are_told_apart():
    for values in (ball().astype(float) * 1e-3 + 1e6, np.rint(ball() * 100).astype(np.int64) + 2**40):
        level = 1e6 if values.dtype == float else 2.0**40
        assert np.linalg.norm(inkvis.isosurface(values, level).vertices - CENTRE, axis=1) == pytest.approx(8, abs=0.04)


def test_a_packed_array_is_not_copied_or_changed():
    values = np.asfortranarray(ball((100, 100, 100)))[::-1]
    values.flags.writeable = False
    tracemalloc.start()
    inkvis.isosurface(values, 0), inkvis.marching_cubes(values, 0)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < values.nbytes / 10
    assert inkvis.Volume(values).array is values


def test_results_outlive_their_mesh_their_volume_and_later_calls():
    values = ball()
    mesh = inkvis.isosurface(values, 0)
    wanted = inkvis.isosurface(values.copy(), 0).vertices.copy()
    values[:] = 0
    vertices = mesh.vertices
    del mesh, values
    inkvis.isosurface(noise((40, 40, 40)), 0)
    inkvis.release_memory()
    gc.collect()
    assert vertices.flags.owndata and vertices.flags.writeable and np.array_equal(vertices, wanted)


def test_a_mask_hides_the_cells_that_touch_it():
    values, mask = ball(), np.ones(ball().shape, bool)
    mask[12:] = False
    values[12:] = 1e6
    half = inkvis.isosurface(values[:12], 0)
    for mesh in (
        inkvis.isosurface(values, 0, mask=mask),
        inkvis.isosurface(values, 0, mask=mask * 0.25),
        inkvis.isosurface(np.ma.array(values, mask=~mask), 0),
    ):
        assert len(mesh.faces) == len(half.faces)
        agreement = np.sum(mesh.normals * half.normals[matching(mesh.vertices, half.vertices)], axis=1)
        assert agreement.min() > 0 and agreement[mesh.vertices[:, 0] < 10].min() > 0.999
    assert inkvis.isosurface(values, "100%", mask=mask).level < RADIUS


def test_nested_lists_and_bare_dlpack_serve_too():
    class Bare:
        def __dlpack__(self, **options):
            return ball().__dlpack__(**options)

        def __dlpack_device__(self):
            return 1, 0

    for given in (ball().tolist(), Bare()):
        matching(inkvis.isosurface(given, 0).vertices, inkvis.isosurface(ball(), 0).vertices)


@pytest.mark.parametrize("shape", [(1, 5, 5), (5, 1, 1), (1, 1, 1), (4, 4, 4)])
def test_a_volume_without_a_surface_gives_an_empty_mesh(shape):
    mesh = inkvis.isosurface(noise(shape), 0 if 1 in shape else 99).largest().smooth().simplify(10)
    assert mesh.vertices.shape == mesh.faces.shape == mesh.normals.shape == (0, 3)
    assert mesh.measure()["area"] == 0 and mesh.pieces() == []


def test_jax_arrays_give_jax_arrays():
    jax = pytest.importorskip("jax")
    cpu = jax.devices("cpu")[0]
    values = jax.device_put(ball(), cpu)
    mesh = inkvis.isosurface(values, 0, mask=values > -5)
    results = inkvis.marching_cubes(values.astype("bfloat16"), 0, spacing=(1, 2, 3), allow_degenerate=False)
    for result in (mesh.vertices, mesh.faces, inkvis.isosurface(values, 99).faces, *results):
        assert isinstance(result, jax.Array) and result.devices() == {cpu}
    matching(mesh.vertices, inkvis.isosurface(ball(), 0).vertices)
    assert np.linalg.norm(np.asarray(results[0]) / (1, 2, 3) - CENTRE, axis=1) == pytest.approx(RADIUS, abs=0.05)
