"""Checks keywords, and turns their values into the text that the settings of the same names take."""

import difflib
import errno
import math
import operator
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from inkvis import _core

Path: TypeAlias = str | os.PathLike[str]

_GROUPS = {name.replace("-", "_"): group for name, group in _core.setting_groups().items()}

#: What can be done to samples that are in memory already.
PLACEMENT = frozenset({"space", "unit", "turn", "move"})
FILTERS = frozenset({"denoise"})
#: What only reading a file can do.
READING = frozenset(name for name, group in _GROUPS.items() if group == "data") - (
    PLACEMENT | FILTERS | {"labels", "label_names", "name", "colour_by"}
)
PIECES = frozenset(
    "largest keep_largest piece_at drop_at drop_border min_piece min_volume max_volume cavities".split(),
)
FINISH = frozenset({"smooth", "triangles", "tolerance"})
OF_LAYER = frozenset(name for name, group in _GROUPS.items() if group != "view") | {"level", "pair", "channels"}
OF_PICTURE = OF_LAYER | _GROUPS.keys() | {"view", "fit"}

# What stands between the entries of a list, and between those of the lists in it. Commas serve for all others.
_SEPARATORS = {"dims": "x", "window": ":", "colour_range": ":", "preset_range": ":", "transfer": ",:", "views": ";"}
_POINT_LISTS = ("piece_at", "drop_at", "measure")
_COLOURS = ("colour", "background", "label_colours")


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def real_number(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, RuntimeError):
        raise TypeError(f"{name} must be one number, not {type(value).__name__}") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{name} must be one number, not {value!r}") from None


def finite_level(level: Any) -> float:
    value = real_number("level", level)
    if not math.isfinite(value):
        raise ValueError(f"level must be finite, not {value}")
    return value


def is_inside_below(inside: str) -> bool:
    if inside not in ("above", "below"):
        raise ValueError(f'inside must be "above" or "below", not {inside!r}')
    return inside == "below"


def existing_path(path: Path) -> str:
    """Absolute, so that it names the same file later, and cannot pass for a flag."""
    name = os.fsdecode(path)
    if name.startswith("builtin:") or name.lower().startswith(("http://", "https://")):
        return name
    if not os.path.lexists(name):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    return os.path.join(os.getcwd(), name)


def require_known(names: Iterable[str], known: Collection[str], function: str) -> None:
    for name in names:
        if name not in known:
            advice = "".join(f"; did you mean {close!r}?" for close in difflib.get_close_matches(name, known, 1))
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{advice}")


def _colour_text(name: str, shares: Sequence[float]) -> str:
    if len(shares) != 3 or not all(0 <= share <= 1 for share in shares):
        raise ValueError(f'{name}: a colour is "#rrggbb", or three numbers from 0 to 1, not {tuple(shares)}')
    return "#" + bytes(round(255 * share) for share in shares).hex()


def _text(name: str, value: Any, separators: str) -> str:
    if isinstance(value, str | os.PathLike):
        return existing_path(value) if name == "label_names" else os.fsdecode(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Mapping):
        return ",".join(f"{key}={_text(name, entry, ',')}" for key, entry in value.items())
    if not isinstance(value, Iterable) or isinstance(value, bytes):
        raise TypeError(f"{name} must be text, a number or a list of those, not {type(value).__name__}")
    entries = list(value)
    is_flat = all(isinstance(entry, Real) or getattr(entry, "ndim", None) == 0 for entry in entries)
    if name in _COLOURS and is_flat:
        return _colour_text(name, [float(entry) for entry in entries])
    if name == "measure" and np.ndim(entries[0] if entries else 0) > 1:
        return ";".join(_text(name, entry, "") for entry in entries)
    separator = "/" if name in _POINT_LISTS and not is_flat else separators[:1] or ","
    return separator.join(_text(name, entry, separators[1:]) for entry in entries)


def as_settings(keywords: Mapping[str, Any]) -> dict[str, str]:
    """Those that are None are left out."""
    return {
        "iso" if name == "level" else name.replace("_", "-"): _text(name, value, _SEPARATORS.get(name, ""))
        for name, value in keywords.items()
        if value is not None
    }


def index_ranges(name: str, slices: Any, shape: Sequence[int] | None) -> str:
    """For each of three slices, its first and last index as a flag has them. Negative ones need the shape."""
    if not isinstance(slices, Sequence) or len(slices) != 3 or not all(isinstance(one, slice) for one in slices):
        raise TypeError(f"{name} must be three slices, such as np.s_[10:50, :, 20:80]")
    ranges = []
    for axis, part in enumerate(slices):
        if shape is None and min(part.start or 0, part.stop or 0) < 0:
            raise ValueError(f"{name} cannot count from the end of a file that is not read yet; give indices from 0")
        start, stop, step = part.indices(2**31 if shape is None else shape[axis])
        if step != 1 or start >= stop:
            raise ValueError(f"{name} needs slices that have samples and no step, but that of axis {axis} is {part}")
        ranges.append(f"{start}:{stop - 1 if part.stop is not None else ''}")
    return ",".join(ranges)


def with_axes_reversed(ranges: str) -> str:
    """From a file's x, y and z to its array's axes, or back."""
    return ",".join(reversed(ranges.split(",")))


def file_settings(keywords: Mapping[str, Any], shape: Sequence[int] | None = None) -> dict[str, str]:
    """As `as_settings`, for a file, whose x is the last axis of its array."""
    ranges = {
        name: with_axes_reversed(index_ranges(name, keywords[name], shape if name == "box" else None))
        for name in ("crop", "box")
        if not isinstance(keywords.get(name), str | None)
    }
    return as_settings({**keywords, **ranges})
