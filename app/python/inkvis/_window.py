"""Shows volumes in the window or a notebook, from another process, so that nothing there can end the interpreter."""

import logging
import operator
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from inkvis import _core, _keywords
from inkvis._layer import Layer, together
from inkvis._machine import Backend, Machine
from inkvis._pictures import Picture, checked_layers, checked_size, render
from inkvis._viewer import CannotServe, Viewer
from inkvis._volume import Volume

COMMAND = os.path.join(os.path.dirname(_core.__file__), "inkvis-command")
# Its status where there can be no window, if INKVIS_WINDOW_ONLY is set. See app/cli/view.cpp.
_NO_WINDOW = 69


def _segment_fields(volume: Volume) -> Iterator[str]:
    """That it holds labels, and their names and colours, as 3D Slicer stores them."""
    if volume._is_segmentation:
        yield "Segmentation_SourceRepresentation:=Binary labelmap"
    # Ids that repeat would all be numbered anew.
    by_id = {label.id: label for label in reversed(volume._labels) if label.id != "0"}
    for number, label in enumerate(by_id.values()):
        yield f"Segment{number}_LabelValue:={label.id}"
        yield f"Segment{number}_Name:=" + label.name.replace("\\", "\\\\")
        if label.colour:
            yield "Segment{}_Color:={} {} {}".format(number, *label.colour)


def _write_nrrd(volume: Volume, as_labels: bool, path: pathlib.Path) -> None:
    samples = volume._home.to_numpy(
        volume._rounded(volume.array) if as_labels or volume._is_segmentation else volume.array
    )
    if isinstance(volume.array, np.ma.MaskedArray):
        if not as_labels and np.ma.is_masked(volume.array):
            logging.getLogger("inkvis").warning(
                "show() takes masked samples for NaN, so surfaces get a wall along the mask; render() leaves them open."
            )
        samples = np.where(np.ma.getmaskarray(volume.array), False if as_labels else np.float32("nan"), samples)
    if samples.dtype.kind in "iu":
        name = samples.dtype.name
    else:
        name = "uint8" if samples.dtype.kind == "b" else "float32" if samples.itemsize <= 4 else "float64"
    vectors = ["({},{},{})".format(*column) for column in volume.affine[:3].T.tolist()]
    lines = [
        "NRRD0005",
        "type: " + {"float32": "float", "float64": "double"}.get(name, name),
        "dimension: 3",
        f"space: {volume.space.upper()}" if volume.space else "space dimension: 3",
        "sizes: {2} {1} {0}".format(*volume.shape),
        "space directions: {2} {1} {0}".format(*vectors),
        f"space origin: {vectors[3]}",
        *(["space units:" + f' "{volume.unit}"' * 3] if re.fullmatch(r'[^"\\\s]+', volume.unit) else []),
        f"endian: {sys.byteorder}",
        "encoding: raw",
        *_segment_fields(volume),
    ]
    with path.open("wb") as file:
        file.write("\n".join([*lines, "", ""]).encode())
        for section in samples:
            file.write(np.ascontiguousarray(section, name).data)


def _words_of(layer: Layer, spare_path: pathlib.Path) -> list[str]:
    """The layer's file and flags. An array is written to the spare path, and a dict of names beside that."""
    data, settings = layer.data, dict(layer.settings)
    if layer.names:  # A viewer outlasts the layer.
        settings["label-names"] = shutil.copy(layer.names, str(spare_path.with_name("names.csv")))
    if isinstance(data, Volume):
        if "box" in settings:
            settings["box"] = _keywords.with_axes_reversed(settings["box"])
        _write_nrrd(data, "labels" in settings, spare_path)
        data = str(spare_path)
    return [data, *(f"--{name}={text}" for name, text in settings.items() if text)]


def _command_words(layers: list[Layer], machine: Machine, folder: str) -> list[str]:
    """All but the command and its subcommand. Arrays are written into the folder."""
    words = [f"--backend={machine.backend}"]
    words += [] if machine.device is None else [f"--device={machine.device}"]
    words += [f"--threads={machine.threads}"] if machine.threads else []
    for number, layer in enumerate(together([layer.from_its_file() for layer in layers])):
        name = "array.nrrd" if len(layers) == 1 else f"array {number + 1}.nrrd"
        # In one folder, numbered files would pass for a time series.
        words += ["--layer"] * (number > 0) + _words_of(layer, pathlib.Path(tempfile.mkdtemp(dir=folder), name))
    return words


def _ran_window(layers: list[Layer], size: tuple[int, int] | None, machine: Machine) -> bool:
    """False if there is no display that it can open on."""
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return False
    words = [COMMAND] + ([] if size is None else ["--size={}x{}".format(*checked_size(size))])
    with tempfile.TemporaryDirectory(prefix="inkvis-") as folder:
        words += _command_words(layers, machine, folder)
        environment = os.environ | {"INKVIS_WINDOW_ONLY": "1"}
        result = subprocess.run(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment, check=False)
    if result.returncode not in (0, _NO_WINDOW):
        cause = os.fsdecode(result.stderr).strip().partition(";")[0] or f"it ended with status {result.returncode}"
        raise OSError(f"the window failed: {cause}; inkvis.render draws without one")
    return result.returncode == 0


def show(
    volume: Any,
    level: Any = None,
    *,
    size: tuple[int, int] | None = None,
    layers: list[Any] | tuple[Any, ...] = (),
    port: int = 0,
    backend: Backend = "auto",
    device: int | None = None,
    threads: int | None = None,
    **keywords: Any,
) -> Viewer | Picture | None:
    """Opens the inkvis window on a volume, and returns when it is closed. The arguments are those of `render`.

    In a notebook it returns a Viewer at once, which embeds the same controls. That listens on `port`, which must be
    forwarded if the notebook runs on another machine than the browser; 0 picks a free one. Where neither can be shown,
    it returns a Picture, with a warning. An array reaches them through a temporary file, so a scene that is saved
    there cannot open it again.
    """
    shown = checked_layers(volume, {"level": level, **keywords}, layers, "show")
    _core.check_layers([(layer.data if isinstance(layer.data, str) else "array", layer.settings) for layer in shown])
    machine = Machine.of(backend, device, threads)
    if not 0 <= operator.index(port) <= 65535:
        raise ValueError(f"port is {port}; give a number from 0 to 65535")
    if "ipykernel" in sys.modules:
        try:
            return Viewer(
                lambda folder: [COMMAND, "serve", f"--port={port}", *_command_words(shown, machine, folder)],
                None if size is None else checked_size(size),
            )
        except CannotServe as error:
            warnings.warn(f"{error}. So show() returns a picture", stacklevel=2)
    elif _ran_window(shown, size, machine):
        return None
    else:
        warnings.warn("there is no display that a window can open on, so show() returns a picture", stacklevel=2)
    options: dict[str, Any] = {"backend": backend, "device": device, "threads": threads, **keywords}
    return render(volume, level, size=size or (800, 600), layers=layers, **options)
