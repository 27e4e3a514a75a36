"""A stand-in for `skimage.measure.marching_cubes`."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from inkvis import _arrays, _core, _keywords
from inkvis._arrays import Array, Home
from inkvis._machine import Backend, Machine

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


class _Unnamed(str):
    """Equal to a name that the caller might have given, and yet told apart from it."""


_DEFAULT_METHOD = _Unnamed("lewiner")
_has_warned = False


def _check_method(method: str) -> None:
    global _has_warned
    if method not in ("lewiner", "lorensen"):
        raise ValueError(f"method should be either 'lewiner' or 'lorensen', not {method!r}")
    if method == "lewiner" and method is not _DEFAULT_METHOD and not _has_warned:
        _has_warned = True
        warnings.warn(
            "inkvis does not resolve ambiguous cells as method='lewiner' does: the surface has no holes, "
            "but its counts are those of method='lorensen', and its topology may differ in such cells",
            stacklevel=3,
        )


def _checked_volume(volume: Any) -> tuple[Array, Home]:
    if not hasattr(volume, "shape") or len(volume.shape) != 3:
        found = (
            f"its shape is {tuple(volume.shape)}" if hasattr(volume, "shape") else f"it is a {type(volume).__name__}"
        )
        raise ValueError(f"Input volume should be a 3D array, but {found}.")
    if min(volume.shape) < 2:
        raise ValueError(f"Input array must be at least 2x2x2, but its shape is {tuple(volume.shape)}.")
    array, home = _arrays.recognise(volume, "volume")
    return np.asarray(array) if home is _arrays.NUMPY else array, home


def _source_of(lease: _core.Lease, array: Array, home: Home, step: int = 1) -> _core.Source:
    rows = (step, 0, 0, 0, 0, step, 0, 0, 0, 0, step, 0)
    return lease.take(home.lend(array, lease), rows, "", "", False)


def _range_of(lease: _core.Lease, source: _core.Source) -> NDArray[np.float32]:
    return np.clip(lease.range(source) or (math.nan, math.nan), -_LARGEST_FLOAT32, _LARGEST_FLOAT32).astype(np.float32)


def _refuse_empty(level: float, extremes: NDArray[np.float32]) -> NoReturn:
    low, high = extremes
    if abs(level) > _LARGEST_FLOAT32 or np.float32(level) < low or np.float32(level) > high:
        raise ValueError(f"Surface level must be within volume data range. It is {level}, and that is {low} to {high}.")
    raise RuntimeError("No surface found at the given iso value.")


def _without_degenerate_faces(arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
    """Welds the ends of each edge that has no length, and drops the faces that had one."""
    vertices, faces, normals, values = arrays
    # Vertices meet only on samples.
    is_on_sample = (vertices == np.rint(vertices)).all(axis=1)
    suspects = faces[is_on_sample[faces].any(axis=1)]
    edges = np.stack([suspects.ravel(), np.roll(suspects, 1, axis=1).ravel()])
    edges = edges[:, (vertices[edges[0]] == vertices[edges[1]]).all(axis=1)]
    welded_to = np.arange(len(vertices))
    while (welded_to[edges[0]] != welded_to[edges[1]]).any():
        lesser = welded_to[edges].min(axis=0)
        for ends in edges:
            np.minimum.at(welded_to, ends, lesser)
    stays = welded_to == np.arange(len(vertices))
    faces = (np.cumsum(stays) - 1)[welded_to][faces]
    return [vertices[stays], faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)], normals[stays], values[stays]]


def marching_cubes(
    volume: Array,
    level: float | None = None,
    *,
    spacing: Sequence[float] = (1.0, 1.0, 1.0),
    gradient_direction: str = "descent",
    step_size: int = 1,
    allow_degenerate: bool = True,
    method: str = _DEFAULT_METHOD,
    mask: Array | None = None,
    backend: Backend = "auto",
    device: int | None = None,
    threads: int | None = None,
) -> tuple[Array, Array, Array, Array]:
    """Finds a surface as `skimage.measure.marching_cubes` does, with its arguments, conventions and errors.

    There is one difference: ambiguous cells are not resolved as by Lewiner's method. With either `method`, the vertices
    and the number of faces are those of scikit-image's "lorensen", and the surface has no holes. Asking for "lewiner"
    by name warns once. Vertices and faces come in another order than scikit-image's.

    Args:
        volume: A three-dimensional array of NumPy, PyTorch, CuPy or JAX.
        level: The value to find. By default it is halfway between the least and the greatest.
        spacing: The distance between samples along each axis of the array.
        gradient_direction: "descent" if objects are brighter than what is round them, and otherwise "ascent". The
            faces go clockwise when seen from outside the object.
        step_size: Uses only every so many samples along each axis.
        allow_degenerate: If false, faces without area are removed, and their vertices are welded.
        method: "lewiner" or "lorensen".
        mask: Of the volume's shape. A cell is left out if this is false at the corner with the highest indices.
        backend: Where to compute for an array on the host. An array on a GPU is always worked on there.
        device: Which GPU to compute on.
        threads: The most CPU threads to use.

    Returns:
        Positions (V, 3) in the order of the array's axes; faces (F, 3); unit normals (V, 3), which point to lower
        values and ignore `spacing`; and for each vertex the widest range of values in a cell beside it (V,). All are of
        the volume's library and on its device.

    Raises:
        ValueError: An argument is wrong, or the level is beyond the volume's values.
        RuntimeError: There is no surface at that level.
    """
    _check_method(method)
    array, home = _checked_volume(volume)
    wanted = None if level is None else _keywords.real_number("level", level)
    if len(spacing) != 3:
        raise ValueError("`spacing` must consist of three floats.")
    lengths = [_keywords.real_number("each spacing", length) for length in spacing]
    step = int(step_size)
    if step < 1:
        raise ValueError(f"step_size must be at least one, not {step}.")
    if gradient_direction not in ("descent", "ascent"):
        raise ValueError(f"gradient_direction should be either 'descent' or 'ascent', not {gradient_direction!r}")
    shown = None if mask is None else _arrays.checked_mask(mask, array.shape, home)
    machine = Machine.of(backend, device, threads)

    def extract(lease: _core.Lease) -> list[Any]:
        source = _source_of(lease, array if step == 1 else array[::step, ::step, ::step], home, step)

        def extremes() -> NDArray[np.float32]:
            return _range_of(lease, source if step == 1 else _source_of(lease, array, home))

        # Looking for the range takes a pass of its own, and any surface shows that the level is within it.
        value = float((extremes() / 2).sum()) if wanted is None else wanted
        if step >= min(array.shape) or not abs(value) < _LARGEST_FLOAT32:
            _refuse_empty(value, extremes())
        if shown is not None:
            lease.mask(source, shown[1].lend(shown[0][step::step, step::step, step::step], lease))
        contour = lease.contour(source, value, _core.InsideRule.above_in_float32)
        vertices, triangles = contour.size
        if triangles == 0:
            _refuse_empty(value, extremes())
        forms = [
            ((vertices, 3), "float32"),
            ((triangles, 3), "int32"),
            ((vertices, 3), "float32"),
            ((vertices,), "float32"),
        ]
        allocated, (positions, faces, normals, ranges) = home.allocate(forms, lease)
        lease.export_contour(contour, positions, faces, normals, ranges, None, gradient_direction == "descent")
        return allocated

    is_worth_gpu = machine.extracts_sooner_on_gpu(math.prod(array.shape) // step**3)
    results = [home.adopt(result) for result in machine.run(home.gpu, is_worth_gpu, extract)]
    if not allow_degenerate:
        results = [home.from_numpy(one) for one in _without_degenerate_faces([home.to_numpy(one) for one in results])]
    if lengths != [1, 1, 1]:
        is_double = home is _arrays.NUMPY and allow_degenerate
        results[0] = results[0] * home.from_numpy(np.array(lengths, np.float64 if is_double else np.float32))
    return results[0], results[1], results[2], results[3]
