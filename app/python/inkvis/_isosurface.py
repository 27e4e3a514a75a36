"""The surface at one level of a volume."""

import math
from typing import Any, Literal

from inkvis import _arrays, _core, _keywords
from inkvis._arrays import HOST, Array
from inkvis._layer import Layer
from inkvis._machine import Backend, Machine
from inkvis._mesh import Mesh
from inkvis._volume import OpenedVolume

_AFTER_EXTRACTION = _keywords.PIECES | _keywords.FINISH
_KNOWN = _keywords.READING | _keywords.PLACEMENT | _keywords.FILTERS | _AFTER_EXTRACTION | {"box", "iso"}


def _in_memory(layer: Layer, machine: Machine) -> tuple[Any, dict[str, str]]:
    """The volume, and the settings that reading it has not used up."""
    settings = dict(layer.settings)
    if not isinstance(layer.data, str):
        return layer.data, settings
    later = {"iso": settings.pop("iso")} if "iso" in settings else {}
    if "box" in settings:
        later["box"] = _keywords.with_axes_reversed(settings.pop("box"))
    return OpenedVolume(layer.data, settings, Machine(threads=machine.threads)), later


def isosurface(
    volume: Any,
    level: float | str | None = None,
    cap: bool = False,
    inside: Literal["above", "below"] = "above",
    mask: Array | None = None,
    *,
    backend: Backend = "auto",
    device: int | None = None,
    threads: int | None = None,
    **keywords: Any,
) -> Mesh:
    """Extracts the surface on which a volume has one value. The mesh is empty if it has that value nowhere.

    Args:
        volume: A Volume, an array, a nibabel or SimpleITK image, or a path. A bare array's coordinates are its
            indices, in the order of its axes.
        level: A number, or "3sigma", "99%", "otsu" or "auto". None lets inkvis choose, and `Mesh.level` tells.
        cap: Closes the surface on the faces of the volume.
        inside: Which side of the level is the inside. Samples at the level count as above it.
        mask: Of the volume's shape, and false where there is no data. Cells that touch such a sample are left out.
        backend: Where to compute for data on the host. An array on a GPU is always worked on there.
        device: Which GPU to compute on.
        threads: The most CPU threads to use.
        **keywords: The command's options, such as `spacing`, `denoise`, `space`, `unit`, `largest`, `smooth` and
            `triangles`. `box` takes three slices of the array.
    """
    _keywords.require_known(keywords, _KNOWN, "isosurface")
    machine = Machine.of(backend, device, threads)
    is_below = _keywords.is_inside_below(inside)
    if "iso" in keywords and level is not None:
        raise TypeError("iso is another name for level; give one of them")
    level = keywords.pop("iso", level)
    value = None if level is None or isinstance(level, str) else _keywords.finite_level(level)
    if isinstance(level, str):
        if "," in level:
            raise ValueError(f"a mesh has one level, not {level!r}; call isosurface for each")
        keywords["level"] = level
    finish = {name: keywords.pop(name) for name in keywords.keys() & _AFTER_EXTRACTION}
    data, settings = _in_memory(Layer.of(volume, keywords), machine)
    home = data._home
    shown = None if mask is None else _arrays.checked_mask(mask, data.shape, home)

    def extract(lease: _core.Lease) -> _core.Mesh:
        source = data._source(lease)
        if shown is not None:
            lease.mask(source, shown[1].lend(shown[0], lease))
        return lease.isosurface(source, value, bool(cap), is_below, settings, home.gpu == HOST)

    mesh = Mesh(machine.run(home.gpu, machine.extracts_sooner_on_gpu(math.prod(data.shape)), extract), home, machine)
    return mesh._finished(_keywords.as_settings(finish)) if finish else mesh
