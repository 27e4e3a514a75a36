"""Times the installed Python package beside its peers, and prints a Markdown table.

Every time is the median wall time of a call, from an array to finished arrays, after one call that is not counted. A
peer or a library that is not installed is left out.
"""

import importlib
import importlib.metadata
import importlib.util
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import inkvis
import numpy as np

#: A row's name, and its call, which returns the faces.
Rows = Iterator[tuple[str, Callable[[], Any]]]

SIDES = (512, 32)
SECONDS_FOR_EACH = 1.0
CORES = len(os.sched_getaffinity(0))


def gyroid(side: int) -> Any:
    angles = np.linspace(0, 2 * np.pi, side, dtype=np.float32)
    sin, cos = np.sin(angles), np.cos(angles)
    return sin[:, None, None] * cos[:, None] + sin[:, None] * cos + sin * cos[:, None, None]


def installed(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name.partition(".")[0]) else None


def median_ms(call: Callable[[], Any]) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < SECONDS_FOR_EACH:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def peers(field: Any) -> Rows:
    if measure := installed("skimage.measure"):
        for method in ("lewiner", "lorensen"):
            yield f"scikit-image, {method}", lambda method=method: measure.marching_cubes(field, 0, method=method)[1]
    if mcubes := installed("mcubes"):
        yield "PyMCubes, without normals", lambda: mcubes.marching_cubes(field, 0)[1]
    if pyvista := installed("pyvista"):
        threading = importlib.import_module("vtkmodules.vtkCommonCore").vtkSMPTools
        threading.SetBackend("STDThread")  # Its wheels use one thread unless they are told otherwise.

        def flying_edges() -> Any:
            grid = pyvista.ImageData(dimensions=field.shape[::-1])
            grid.point_data["field"] = field.ravel()
            return grid.contour([0], compute_normals=True, compute_scalars=False, method="flying_edges").regular_faces

        for threads in sorted({2, CORES}):
            threading.Initialize(threads)
            yield f"PyVista, flying edges, {threads} threads", flying_edges


def both_functions(place: str, field: Any, wait: Callable[[], Any] = lambda: None, **options: Any) -> Rows:
    def finished(extract: Callable[[], Any]) -> Any:
        faces = extract()
        wait()
        return faces

    yield f"`marching_cubes`, {place}", partial(finished, lambda: inkvis.marching_cubes(field, 0, **options)[1])
    yield f"`isosurface`, {place}", partial(finished, lambda: inkvis.isosurface(field, 0, **options).faces)


def ours(field: Any) -> Rows:
    for threads in sorted({2, CORES}):
        yield from both_functions(f"NumPy, {threads} threads", field, backend="cpu", threads=threads)
    torch = installed("torch")
    if not torch or not torch.cuda.is_available():
        return
    yield from both_functions("NumPy through the GPU", field, backend="cuda")
    tensor = torch.from_numpy(field).cuda()
    yield from both_functions("CUDA tensor", tensor, torch.cuda.synchronize)
    if cupy := installed("cupy"):
        yield from both_functions("CuPy", cupy.asarray(field), torch.cuda.synchronize)
    learnt = tensor.clone().requires_grad_()

    def there_and_back() -> Any:
        vertices, faces = inkvis.torch.marching_cubes(learnt, 0)
        torch.autograd.grad(vertices.sum(), learnt)
        torch.cuda.synchronize()
        return faces

    yield "`torch.marching_cubes` and its gradient, CUDA tensor", there_and_back


def import_ms() -> float:
    code = "import time, numpy; start = time.perf_counter(); import inkvis; print(time.perf_counter() - start)"
    return 1000 * statistics.median(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9))


def main() -> None:
    times: dict[str, list[float]] = {}
    triangles: dict[str, int] = {}
    for side in SIDES:
        field = gyroid(side)
        for rows in (peers(field), ours(field)):
            for name, call in rows:
                triangles.setdefault(name, len(call()))
                times.setdefault(name, []).append(median_ms(call))
    baseline = min((ms[0] for name, ms in times.items() if name.startswith("scikit-image")), default=float("nan"))
    print("| | triangles | 512³, ms | times as fast as scikit-image | 32³, ms |\n|---|---|---|---|---|")
    for name, (large, small) in times.items():
        print(f"| {name} | {triangles[name]:,} | {large:.4g} | {baseline / large:.1f} | {small:.3g} |")
    print(f"\nAfter NumPy, `import inkvis` takes {import_ms():.0f} ms. There are {CORES} cores.")
    for package in importlib.metadata.distributions():
        if package.name.lower() in ("numpy", "pymcubes", "pyvista", "scikit-image", "torch", "vtk"):
            print(package.name, package.version)


if __name__ == "__main__":
    main()
