"""What a call is given to work on, and the settings that go with it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from inkvis import _arrays, _core, _keywords
from inkvis._label_names import NameTable, table_of
from inkvis._volume import OpenedVolume, Volume, as_volume, is_path

_NEEDS_FILE = _keywords.READING | {"channels"}


@dataclass(frozen=True)
class Layer:
    """`data` is a volume, or else the path of a file. A box among the settings is in the axes of that."""

    data: Volume | str
    settings: dict[str, str]
    #: Keeps the file that the settings name.
    names: NameTable | None = None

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
                return Layer(data._path, data._settings | _keywords.file_settings(keywords, shape))
            if isinstance(keywords.get("box"), str):  # It is as the flag has it.
                keywords["box"] = _keywords.with_axes_reversed(keywords["box"])
        volume = as_volume(data, keywords.pop("spacing", None))
        for name in keywords.keys() & _NEEDS_FILE:
            raise TypeError(f"{name} says how to read a file, so it does not go with an array; index the array instead")
        if not isinstance(keywords.get("box"), str | None):
            keywords["box"] = _keywords.index_ranges("box", keywords["box"], volume.shape)
        return Layer(volume, _keywords.as_settings(keywords))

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
