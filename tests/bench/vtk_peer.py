"""What the scripts that time VTK share: the arguments and the samples that `ask_peer` in peer.hpp sends."""

import argparse
import sys

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkSMPTools
from vtkmodules.vtkCommonDataModel import vtkImageData


def start(description: str | None, own_name: str, own_type: type) -> tuple[argparse.Namespace, vtkImageData]:
    """Each script has one argument of its own, which comes after the samples' type."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("size", type=int, nargs=3)
    parser.add_argument("type")
    parser.add_argument(own_name, type=own_type)
    parser.add_argument("threads", type=int)
    parser.add_argument("repeats", type=int)
    given = parser.parse_args()
    # The wheels run on one thread unless they are told otherwise.
    if not vtkSMPTools.SetBackend("STDThread"):
        sys.exit("this VTK has no threads")
    vtkSMPTools.Initialize(given.threads)
    image = vtkImageData()
    image.SetDimensions(given.size)
    image.GetPointData().SetScalars(numpy_to_vtk(np.fromfile(sys.stdin.buffer, given.type)))
    return given, image
