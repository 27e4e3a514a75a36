"""A closed surface for each label of a segmentation."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypedDict

from inkvis import _core, _keywords
from inkvis._arrays import HOST, Home
from inkvis._keywords import Path
from inkvis._layer import Layer
from inkvis._machine import Backend, Machine
from inkvis._mesh import Mesh

# Smaller maps take the CPU less time than CUDA takes to start.
_SAMPLES_FOR_GPU = 2**23

_KNOWN = _keywords.READING | _keywords.PLACEMENT | _keywords.FINISH | {"box", "label_names", "label_smoothing"}


class LabelRow(TypedDict):
    """One label's line of the table, in the volume's unit."""

    label: int
    name: str
    colour: str
    voxels: int
    volume: float
    area: float
    centroid: tuple[float, float, float]
    triangles: int


class LabelSurfaces(Mapping[int, Mesh]):
    """A mapping from each label that has voxels to its Mesh. A label's name also serves as a key."""

    def __init__(self, held: _core.Labels, home: Home, machine: Machine) -> None:
        self._held, self._home, self._machine = held, home, machine
        self._rows = dict(held.rows())
        self._numbers = {row["label"]: number for number, row in self._rows.items()}
        self._meshes: dict[int, Mesh] = {}

    @property
    def table(self) -> list[LabelRow]:
        """A row for each label, which `pandas.DataFrame` takes as it is."""
        return [row.copy() for row in self._rows.values()]

    def save(self, path: Path) -> None:
        """Writes a file for each label if the path has {label} or {name} in it, or else one file of named parts."""
        Machine(threads=self._machine.threads).run(
            HOST, False, lambda lease: lease.save_labels(self._held, os.fsdecode(path))
        )

    def __getitem__(self, label: int | str) -> Mesh:
        number = self._number_named(label) if isinstance(label, str) else self._numbers[label]
        if number not in self._meshes:
            self._meshes[number] = Mesh(self._held.mesh(number), self._home, self._machine)
        return self._meshes[number]

    def __iter__(self) -> Iterator[int]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __repr__(self) -> str:
        return f"<inkvis.LabelSurfaces of {len(self):,} label{'' if len(self) == 1 else 's'}>"

    def _number_named(self, name: str) -> int:
        numbers = [number for number, row in self._rows.items() if row["name"] == name]
        if len(numbers) != 1:
            raise KeyError(f"{len(numbers)} labels are called {name!r}; use a number" if numbers else name)
        return numbers[0]


def label_surfaces(
    volume: Any,
    labels: int | str | Iterable[int | str] | None = None,
    *,
    backend: Backend = "auto",
    device: int | None = None,
    threads: int | None = None,
    **keywords: Any,
) -> LabelSurfaces:
    """Extracts a smooth, closed surface for each label. Neighbours share their walls, and 0 is the background.

    Args:
        volume: A Volume, an array of whole numbers, a nibabel or SimpleITK image, or a path.
        labels: Which to extract, by number or by name. The default is "all", or the choice that a scene holds.
        backend: Where to compute for data on the host. An array on a GPU is always worked on there.
        device: Which GPU to compute on.
        threads: The most CPU threads to use.
        **keywords: The command's options. `smooth=0` gives the voxels' faces, `triangles` and `tolerance` simplify all
            labels together, and `label_names` is the path of a colour table, or a dict from id to name.
    """
    _keywords.require_known(keywords, _KNOWN, "label_surfaces")
    machine = Machine.of(backend, device, threads)
    layer = Layer.of(volume, {**keywords, "labels": "all" if labels is None else labels})
    if not layer.settings["labels"]:
        raise ValueError('labels is empty; give some, or "all"')
    held = machine.run(
        layer.home.gpu,
        layer.has_at_least(_SAMPLES_FOR_GPU),
        lambda lease: lease.labels(layer.source(lease), layer.settings, labels is None),
    )
    return LabelSurfaces(held, layer.home, machine)
