"""Pictures of volumes, which need no display and no OpenGL."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from inkvis import _core, _keywords
from inkvis._arrays import HOST
from inkvis._keywords import Path
from inkvis._layer import Layer, together
from inkvis._machine import Backend, Machine
from inkvis._volume import OpenedVolume, Volume, is_bare


class Picture:
    """What `render` draws. It displays itself in a notebook, and `np.asarray` gives its pixels."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self._pixels = pixels

    @property
    def array(self) -> NDArray[np.uint8]:
        """Red, green, blue and alpha, as (height, width, 4) uint8, from the top row down."""
        return self._pixels

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, in pixels."""
        return self._pixels.shape[1], self._pixels.shape[0]

    def save(self, path: Path) -> None:
        """Writes a PNG file."""
        name = os.fsdecode(path)
        if not name.lower().endswith(".png"):
            raise ValueError(f"{name}: pictures are written as PNG, so the name must end in .png")
        _core.write_png(self._pixels, name)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._pixels, dtype) if copy else np.asarray(self._pixels, dtype)

    def _repr_png_(self) -> bytes:
        return _core.encode_png(self._pixels)

    def __repr__(self) -> str:
        return "<inkvis.Picture of {} x {} pixels>".format(*self.size)


def checked_size(size: Any) -> tuple[int, int]:
    if isinstance(size, str) or not hasattr(size, "__len__") or len(size) != 2:
        raise TypeError(f"size must be a width and a height in pixels, such as (800, 600), not {size!r}")
    width, height = (_keywords.whole_number("each side of size", side, 1, _core.max_figure_side) for side in size)
    return width, height


def _following_headers(layers: list[Layer]) -> list[Layer]:
    """An array is taken another way as labels, to keep its ids exact, so it cannot wait for the engine to choose."""
    declared = [isinstance(layer.data, Volume) and layer.data._is_segmentation for layer in layers]
    if not any(declared):
        return layers
    files = [
        layer.data if isinstance(layer.data, str) else f"the array (layer {number})"
        for number, layer in enumerate(layers, 1)
    ]
    following = _core.check_layers([(file, layer.settings) for file, layer in zip(files, layers, strict=True)])
    return [
        replace(layer, settings=layer.settings | {"labels": "all"}) if is_declared and file in following else layer
        for layer, file, is_declared in zip(layers, files, declared, strict=True)
    ]


def _may_need_image(layer: Layer) -> bool:
    """Whether it is an opened mask that may take the grid of another layer, which only its file can do."""
    return isinstance(layer.data, OpenedVolume) and "labels" in layer.settings and layer.data._file.may_need_image


def checked_layers(volume: Any, keywords: Mapping[str, Any], others: Iterable[Any], function: str) -> list[Layer]:
    _keywords.require_known(keywords, _keywords.OF_PICTURE, function)
    if not isinstance(others, list | tuple):
        raise TypeError(f"layers must be a list, not {type(others).__name__}")
    given = [(volume, keywords)]
    for other in others:
        own = dict(other) if isinstance(other, Mapping) else {"data": other}
        if "data" not in own:
            raise TypeError('a layer that is a dict needs its volume under the key "data"')
        data = own.pop("data")
        _keywords.require_known(own, _keywords.OF_LAYER, f"a layer of {function}")
        given.append((data, own))
    layers = [Layer.of(data, own, follows_header=number > 0) for number, (data, own) in enumerate(given)]
    are_bare = [is_bare(data) and own.get("spacing") is None for data, own in given]
    placed = [layer.data for layer, bare in zip(layers, are_bare, strict=True) if not bare]
    layers = [one.from_its_file() if others and _may_need_image(one) else one for one in _following_headers(layers)]
    return [
        layer.on_grid_of(placed) if bare and "labels" in layer.settings else layer
        for layer, bare in zip(layers, are_bare, strict=True)
    ]


def render(
    volume: Any,
    level: Any = None,
    *,
    size: tuple[int, int] = (1280, 960),
    layers: list[Any] | tuple[Any, ...] = (),
    supersample: int = 1,
    samples: int | None = None,
    backend: Backend = "auto",
    device: int | None = None,
    threads: int | None = None,
    **keywords: Any,
) -> Picture:
    """Draws a volume, as the command's `render` does.

    Args:
        volume: A Volume, an array, a nibabel or SimpleITK image, or the path of a volume or a scene.
        level: As for `isosurface`, or a list with one for each surface.
        size: Width and height, in pixels.
        layers: More volumes to draw with it. One with keywords of its own is a dict, with the volume under "data".
        supersample: Draws this many times as large, and averages.
        samples: Rays for each pixel, in the traced modes.
        backend: Where to compute for data on the host. An array on a GPU is always worked on there.
        device: Which GPU to compute on.
        threads: The most CPU threads to use.
        **keywords: Any of the command's settings, with underscores for hyphens: `mode="volume"`, `view="left"`,
            `colour="#c08040"`, `window=(0, 400)`, `labels="all"`, `slices=True` and so on.
    """
    machine = Machine.of(backend, device, threads)
    width, height = checked_size(size)
    factor = _keywords.whole_number("supersample", supersample, 1, 8)
    rays = 0 if samples is None else _keywords.whole_number("samples", samples, 1, 65536)
    shown = together(checked_layers(volume, {"level": level, **keywords}, layers, "render"))
    gpus = {layer.home.gpu for layer in shown} - {HOST}
    if len(gpus) > 1:
        raise ValueError(f"the layers are on the GPUs {sorted(gpus)}; move them to one")

    def draw(lease: _core.Lease) -> NDArray[np.uint8]:
        return lease.render([(layer.source(lease), layer.settings) for layer in shown], width, height, factor, rays)

    return Picture(machine.run(gpus.pop() if gpus else HOST, True, draw))
