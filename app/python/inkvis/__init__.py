"""Isosurfaces, label surfaces and pictures of volumes, on the GPU or the CPU.

    mesh = inkvis.isosurface(inkvis.open("scan.nii.gz"), 300, cap=True)
    mesh.largest().smooth(20).simplify(100_000).save("bone.stl")

Arrays of NumPy, PyTorch, CuPy and JAX serve as volumes, and results are of the same kind and on the same device.
`marching_cubes` stands in for scikit-image's, and `inkvis.torch.marching_cubes` is differentiable.
"""

import atexit
import importlib
import os
from typing import TYPE_CHECKING

from inkvis import _core
from inkvis._isosurface import isosurface
from inkvis._labels import LabelRow, LabelSurfaces, label_surfaces
from inkvis._mesh import Measures, Mesh, PieceMeasures
from inkvis._pictures import Picture, render
from inkvis._skimage import marching_cubes
from inkvis._viewer import Viewer
from inkvis._volume import OpenedVolume, Volume
from inkvis._volume import open as open  # It is left out of __all__, so that `import *` keeps Python's own.
from inkvis._window import show

__version__: str = _core.version
__all__ = [
    "LabelRow",
    "LabelSurfaces",
    "Measures",
    "Mesh",
    "OpenedVolume",
    "Picture",
    "PieceMeasures",
    "Viewer",
    "Volume",
    "isosurface",
    "label_surfaces",
    "marching_cubes",
    "release_memory",
    "render",
    "show",
]


def release_memory() -> None:
    """Frees the scratch memory that is kept between calls, on the host and on every GPU."""
    _core.release_idle()


atexit.register(_core.stop_other_threads)
os.register_at_fork(before=_core.prepare_to_fork, after_in_child=_core.note_fork_in_child)

if TYPE_CHECKING:
    from inkvis import torch as torch
else:

    def __getattr__(name: str) -> object:
        """PyTorch takes seconds to import, so that waits until `inkvis.torch` is used."""
        if name == "torch":
            return importlib.import_module("inkvis.torch")
        raise AttributeError(f"module 'inkvis' has no attribute {name!r}")
