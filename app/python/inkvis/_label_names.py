"""Names of labels that come from a dict or from an image's header, and not from a file."""

import csv
import io
import logging
import operator
import os
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from inkvis import _core


class NamedLabel(NamedTuple):
    #: In decimal.
    id: str
    name: str
    #: sRGB, from 0 to 1.
    colour: Sequence[float] | None


class NameTable(os.PathLike[str]):
    """A CSV file that lasts as long as this does, since a file is also all that the window's process can be given."""

    def __init__(self, rows: Iterable[Sequence[object]]) -> None:
        descriptor, self._path = tempfile.mkstemp(".csv", "inkvis-names-")
        weakref.finalize(self, os.remove, self._path)
        with open(descriptor, "w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)

    def __fspath__(self) -> str:
        return self._path


def table_of(names: Mapping[Any, Any]) -> NameTable | None:
    rows: list[tuple[object, ...]] = []
    for label, name in names.items():
        if not (hasattr(label, "__index__") and isinstance(name, str)):
            raise TypeError(f'label_names maps ids to names, as in {{5: "liver"}}, but has {label!r}: {name!r}')
        rows.append((operator.index(label), name))
    return NameTable([("LabelValue", "Name"), *rows]) if rows else None


def labels_in_header(image: Any) -> list[NamedLabel]:
    """Those that TotalSegmentator lists in an extension of a nibabel image's header."""
    for extension in getattr(image.header, "extensions", ()):
        # As a file has it, after its size and code. Asked for its content, nibabel would parse it, and often fail.
        stored = io.BytesIO()
        extension.write_to(stored, False)
        labels, notes = _core.labels_in_extension(stored.getvalue()[8:])
        for note in notes:
            logging.getLogger("inkvis").warning(note)
        if labels:
            return [NamedLabel(*label) for label in labels]
    return []
