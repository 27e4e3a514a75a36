"""What a call is given to work on, and the settings that go with it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from inkvis import _arrays, _core, _keywords
from inkvis._label_names import NameTable, table_of
from inkvis._machine import Machine
from inkvis._volume import OpenedVolume, Volume, as_volume, is_path

_NEEDS_FILE = _keywords.READING | {"channels"}
_MOTIONS = frozenset({"move", "turn"})


@dataclass(frozen=True)
class Layer:
    """`data` is a volume, or else the path of a file. A box among the settings is in the axes of that."""

    data: Volume | str
    settings: dict[str, str]
    #: Keeps the file that the settings name.
    names: NameTable | None = None
    #: The volume that the file is read again for.
    opened: OpenedVolume | None = None

    @staticmethod
    def of(data: Any, given: Mapping[str, Any], follows_header: bool = False) -> "Layer":
        """If it `follows_header`, a file that was opened is shown as labels where it says that it holds them."""
        keywords = {name: value for name, value in given.items() if value is not None}
        names = table_of(keywords.pop("label_names")) if isinstance(keywords.get("label_names"), Mapping) else None
        if names:
            keywords["label_names"] = names
        return replace(Layer._from_keywords(data, keywords, follows_header), names=names)

    @staticmethod
    def _from_keywords(data: Any, keywords: dict[str, Any], follows_header: bool) -> "Layer":
        if is_path(data):
            return Layer(_keywords.existing_path(data), _keywords.file_settings(keywords))
        if isinstance(data, OpenedVolume):
            if "crop" in keywords and data._settings.keys() & {"crop", "bin"}:
                raise ValueError(
                    "crop counts the file's samples, but this volume is cropped or binned; use box instead"
                )
            as_labels = "labels" in keywords or (follows_header and data._file.is_segmentation)
            if keywords.keys() & _NEEDS_FILE or (as_labels and data._file.must_read_labels_again):
                shape = None if keywords.keys() & _NEEDS_FILE else data.shape
                return Layer._reading_again(data, _keywords.file_settings(keywords, shape))
            if isinstance(keywords.get("box"), str):  # It is as the flag has it.
                keywords["box"] = _keywords.with_axes_reversed(keywords["box"])
        volume = as_volume(data, keywords.pop("spacing", None))
        for name in keywords.keys() & _NEEDS_FILE:
            raise TypeError(f"{name} says how to read a file, so it does not go with an array; index the array instead")
        if not isinstance(keywords.get("box"), str | None):
            keywords["box"] = _keywords.index_ranges("box", keywords["box"], volume.shape)
        return Layer(volume, _keywords.as_settings(keywords))

    @staticmethod
    def _reading_again(volume: OpenedVolume, settings: dict[str, str]) -> "Layer":
        """A file takes one of each setting, so a second cannot be done on top of the first, as it is for an array."""
        for new in sorted(settings.keys() & (_keywords.PLACEMENT | _keywords.FILTERS)):
            is_frame = new in ("space", "unit")
            if is_frame and settings[new] == volume._settings.get(new):
                continue
            for old in sorted(volume._settings.keys() & ({new, *_MOTIONS} if is_frame else {new})):
                raise ValueError(
                    f"{volume._path} was opened with {old}, and must be read again here, so {new} cannot follow that; "
                    "give both to inkvis.open, or both to this call"
                )
        return Layer(volume._path, volume._settings | settings, opened=volume)

    def from_its_file(self) -> "Layer":
        """For a volume that was opened: the same layer, but read again."""
        if not isinstance(self.data, OpenedVolume):
            return self
        box = {"box": _keywords.with_axes_reversed(self.settings["box"])} if "box" in self.settings else {}
        return replace(Layer._reading_again(self.data, self.settings | box), names=self.names)

    def after(self, earlier: Iterable["Layer"]) -> "Layer":
        """A volume was moved and turned in its own space and unit, but its file will be in those of earlier layers."""
        if self.opened is None or not self.opened._settings.keys() & _MOTIONS:
            return self
        space = unit = ""
        for layer in earlier:
            own_space, own_unit = layer._frame()
            space, unit = space or own_space, unit or own_unit
        motions = {name: text for name, text in self.opened._settings.items() if name in _MOTIONS}
        motions = _core.carry_to_frame(motions, self.opened._file.space, self.opened.unit, space, unit)
        return replace(self, settings=self.settings | motions)

    def _has_later_step(self) -> bool:
        settings = self.data._settings if isinstance(self.data, OpenedVolume) else self.settings
        return settings.get("time", "0") != "0"

    def _at_own_step(self) -> "Layer":
        if self.opened is None or len(self.opened.times) < 2:
            return self
        return replace(self, settings={"time": "0"} | self.settings)

    def _frame(self) -> tuple[str, str]:
        """Its space and its unit."""
        data = self.data
        if isinstance(data, str):
            return Machine.of("cpu", None, None).run(
                _arrays.HOST, False, lambda lease: lease.frame_of(data, self.settings)
            )
        space = self.settings.get("space", "file")
        return ((data.space or "") if space == "file" else space).upper(), self.settings.get("unit", data.unit)

    def on_grid_of(self, images: Iterable[Volume | str]) -> "Layer":
        """For a bare array of labels: puts it on the first of these volumes that has its shape."""
        for image in images:
            if isinstance(self.data, Volume) and isinstance(image, Volume) and image.shape == self.data.shape:
                return replace(self, data=Volume(self.data.array, image.affine, unit=image.unit, space=image.space))
        return self

    @property
    def home(self) -> _arrays.Home:
        return _arrays.NUMPY if isinstance(self.data, str) else self.data._home

    def has_at_least(self, samples: int) -> bool:
        """A file is taken to have."""
        return isinstance(self.data, str) or math.prod(self.data.shape) >= samples

    def source(self, lease: _core.Lease) -> _core.Source | str:
        return self.data if isinstance(self.data, str) else self.data._source(lease, "labels" in self.settings)


def together(layers: list[Layer]) -> list[Layer]:
    """Keeps each volume that is read again at its own place and step, which a file would take from the others."""
    if any(layer._has_later_step() for layer in layers):
        layers = [layer._at_own_step() for layer in layers]
    return [layer.after(layers[:number]) for number, layer in enumerate(layers)]
