"""Names of labels that come from a dict or from an image's header, and not from a file."""

import csv
import logging
import operator
import os
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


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


def table_in_header(image: Any) -> NameTable | None:
    """The names and colours that TotalSegmentator keeps in an extension of a nibabel image's header."""
    for extension in getattr(image.header, "extensions", ()):
        content = extension.get_content()
        if not (isinstance(content, bytes) and b"<LabelTable" in content):
            continue
        from xml.etree import ElementTree

        try:
            rows = [
                (label.get("Key", label.get("Index")), label.text, *map(label.get, ("Red", "Green", "Blue")))
                for label in ElementTree.fromstring(content.strip(b"\0 \r\n")).iter("Label")
            ]
        except ElementTree.ParseError:
            logging.getLogger("inkvis").warning("The table of labels in the image's header is not well formed.")
            return None
        return NameTable([("LabelValue", "Name", "R", "G", "B"), *rows]) if rows else None
    return None
