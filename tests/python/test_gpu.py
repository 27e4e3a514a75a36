"""Arrays on a GPU, of each library that is installed, and host arrays that go through one."""

import importlib
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import inkvis
import numpy as np
import pytest
from conftest import ball, gyroid, in_new_process, matching, noise


def has_gpu():
    """As in the other suites: where there is a card, or a switch says so, GPU tests fail rather than skip."""
    if "INKVIS_REQUIRE_GPU" in os.environ:
        return os.environ["INKVIS_REQUIRE_GPU"] != "0"
    try:
        inkvis.isosurface(ball(), 0, backend="cuda")
    except OSError as error:
        return any(Path("/dev").glob("nvidia[0-9]*")) and "build" not in str(error)
    return True


pytestmark = pytest.mark.skipif(not has_gpu(), reason="there is no usable GPU")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def with_cuda(name):
    module = pytest.importorskip(name)
    if (name == "torch" and not module.cuda.is_available()) or (name == "jax" and module.default_backend() != "gpu"):
        pytest.skip(f"this {name} has no CUDA")
    return module


@pytest.fixture(params=["torch", "cupy", "jax"])
def upload(request):
    module = with_cuda(request.param)
    if request.param == "torch":
        return lambda array: module.from_numpy(array).cuda()
    return module.asarray if request.param == "cupy" else importlib.import_module("jax.numpy").asarray


def download(array):
    return array.cpu().numpy() if hasattr(array, "cpu") else array.get() if hasattr(array, "get") else np.asarray(array)


def assert_same(results, wanted):
    for found, right in zip(results, wanted, strict=True):
        assert found.shape == right.shape
        # Where a gradient cancels to rounding error, the two devices' normals may point anywhere.
        is_normals = right.shape[1:] == (3,) and np.allclose(np.linalg.norm(right, axis=1), 1)
        assert np.mean(~(np.abs(download(found) - right) <= 2e-3)) <= (1e-3 if is_normals else 0)


def arrays_of(mesh):
    return mesh.vertices, mesh.faces, mesh.normals


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "int64", "uint8", "bool"])
def test_results_are_on_the_gpu_and_equal_the_cpus(upload, dtype):
    values = (noise((20, 33, 70)) * 4).clip(0).astype(dtype)
    given = upload(values)
    for extract in (
        lambda one: arrays_of(inkvis.isosurface(one, 0.6, cap=True)),
        lambda one: inkvis.marching_cubes(one, spacing=(1, 2, 3)),
        lambda one: inkvis.marching_cubes(one, 0.6, step_size=2, allow_degenerate=False),
    ):
        results = extract(given)
        assert all(type(one) is type(given) and one.__dlpack_device__() == (2, 0) for one in results)
        assert_same(results, extract(values))


def test_views_masks_and_empty_results(upload):
    values, mask = noise((20, 33, 70)), noise((20, 33, 70), 2) < 2
    given = upload(values)
    views = [lambda one: one.swapaxes(0, 2), lambda one: one[1::2, 3:, :-5]]
    for view in views if hasattr(given, "cpu") else [*views, lambda one: one[::-1], lambda one: one[:, ::-2, ::-1]]:
        matching(
            download(inkvis.isosurface(view(given), 0).vertices), inkvis.isosurface(view(values), 0).vertices, 2e-3
        )
    for own in (mask, upload(mask)):
        assert_same(inkvis.marching_cubes(given, 0, mask=own), inkvis.marching_cubes(values, 0, mask=mask))
        assert_same(
            arrays_of(inkvis.isosurface(given, 0, mask=own))[:2], arrays_of(inkvis.isosurface(values, 0, mask=mask))[:2]
        )
    assert [tuple(one.shape) for one in arrays_of(inkvis.isosurface(given, 99))] == [(0, 3)] * 3
    for call in (lambda: inkvis.isosurface(given, backend="cpu"), lambda: inkvis.isosurface(values, mask=upload(mask))):
        with pytest.raises(ValueError, match="GPU 0"):
            call()


def test_all_of_the_engine_works_on_a_gpus_array(upload):
    given = upload(ball())
    mesh, wanted = (inkvis.isosurface(one, "90%").largest().smooth(5).simplify(300) for one in (given, ball()))
    assert type(mesh.vertices) is type(mesh.pieces()[0].faces) is type(given)
    assert mesh.measure()["volume"] == pytest.approx(wanted.measure()["volume"], rel=1e-3)
    assert_same(arrays_of(pickle.loads(pickle.dumps(mesh))), [download(one) for one in arrays_of(mesh)])
    mesh.save("ball.stl")
    assert Path("ball.stl").stat().st_size == 84 + 50 * len(mesh.faces)
    labels = np.rint(ball() / 3).clip(0).astype(np.int64)
    parts, right = inkvis.label_surfaces(upload(labels)), inkvis.label_surfaces(labels, backend="cpu")
    assert list(parts) == list(right) == [1, 2]
    assert_same(arrays_of(parts[2]), arrays_of(right[2]))
    for mode in ("mesh", "volume"):
        options = {"mode": mode, "size": (80, 60), "layers": [{"data": labels, "labels": 2}], "opacity": 0.5}
        pixels = np.asarray(inkvis.render(given, 0, **options), int)
        assert np.abs(pixels - inkvis.render(ball(), 0, backend="cpu", **options).array).mean() < 1


def test_a_host_array_through_the_gpu_gives_what_the_cpu_does():
    values = np.asfortranarray(gyroid(210, 8))
    for extract in (inkvis.marching_cubes, lambda *given, **options: arrays_of(inkvis.isosurface(*given, **options))):
        results = extract(values, 0.1, backend="cuda")
        assert all(type(one) is np.ndarray for one in results)
        assert_same(results, extract(values, 0.1, backend="cpu"))


def test_pytorchs_work_on_any_stream_is_waited_for():
    torch = with_cuda("torch")
    wanted, source = inkvis.marching_cubes(ball(), 0), torch.from_numpy(ball()).cuda()
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
        field = torch.zeros_like(source)
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(200_000_000)
            results = inkvis.marching_cubes(field.copy_(source), 0)
            mesh = inkvis.isosurface(field, 0)
            # Memory that is freed while work on it is still to come, and that the results will get.
            torch.cuda._sleep(200_000_000)
            spoilt = [torch.empty(len(wanted[0]), 3, device="cuda").fill_(-1) for _ in range(8)]
            del spoilt
            vertices = mesh.vertices
        with torch.cuda.stream(torch.cuda.Stream()):
            assert_same(results, wanted)
        torch.cuda.synchronize()
        assert_same([vertices], [inkvis.isosurface(ball(), 0).vertices])


def test_cupys_work_on_any_stream_is_waited_for():
    cupy = with_cuda("cupy")
    source = 'extern "C" __global__ void spin() { for (long long end = clock64() + 200000000; clock64() < end;); }'
    spin, values = cupy.RawKernel(source, "spin"), cupy.asarray(ball())
    for stream in (cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)):
        field = cupy.zeros_like(values)
        cupy.cuda.Device().synchronize()
        with stream:
            spin((1,), (1,), ())
            field[...] = values
            results = inkvis.marching_cubes(field, 0)
        assert_same(results, inkvis.marching_cubes(ball(), 0))


def test_jaxs_work_is_waited_for():
    jax = with_cuda("jax")
    slowly = jax.jit(lambda field: jax.lax.fori_loop(0, 20_001, lambda _, so_far: -so_far, field))
    assert_same(inkvis.marching_cubes(slowly(-ball()), 0), inkvis.marching_cubes(ball(), 0))


def test_gradients_on_the_gpu_are_right_and_repeatable():
    torch = with_cuda("torch")
    fields = torch.tensor(np.stack([noise((3, 4, 5), seed) for seed in (1, 2)]), dtype=torch.float64, device="cuda")
    level = torch.tensor(0.1, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(
        lambda *given: torch.cat(inkvis.torch.marching_cubes(*given, spacing=(1, 2, 3))[0]),
        (fields.requires_grad_(), level),
    )
    gradients = []
    for device in ("cuda", "cuda", "cpu"):
        field = torch.from_numpy(gyroid(64, 3)).to(device).requires_grad_()
        inkvis.torch.marching_cubes(field, 0.1)[0].square().sum().backward()
        gradients.append(field.grad.cpu())
    assert torch.equal(gradients[0], gradients[1]) and torch.allclose(gradients[0], gradients[2], rtol=1e-3, atol=0.1)


def test_threads_share_a_gpu(upload):
    def work(seed):
        values = noise((20 + seed, 30, 40), seed)
        assert_same(inkvis.marching_cubes(upload(values), 0), inkvis.marching_cubes(values, 0))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(64)))


def test_gpu_memory_is_flat_over_ten_thousand_calls():
    torch = with_cuda("torch")
    field = torch.from_numpy(gyroid(48)).cuda()

    def free_after(calls):
        for call in range(calls):
            inkvis.marching_cubes(field, call % 50 / 100)
        return torch.cuda.mem_get_info()[0]

    assert free_after(500) - free_after(10_000) <= 0


def test_a_child_forked_before_cuda_starts_can_use_it_and_a_later_one_uses_the_cpu():
    said = in_new_process("""
        import inkvis, multiprocessing
        def work(backend):
            try:
                return inkvis.render(ball(), size=(20, 20), backend=backend).size[0]
            except OSError as error:
                return "spawn" in str(error)
        for _ in range(2):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                print(*pool.map(work, ["cuda", "auto"]), work("cuda"))
    """)
    assert said.splitlines() == ["20 20 20", "True 20 20"]
