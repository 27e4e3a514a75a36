"""Times vtkSurfaceNets3D in this Python's VTK, for `inkvis_bench cpu-labels --peer`.

The samples come on standard input. It prints the best times in ms without and with smoothing, the number of quads, and
the version.
"""

import argparse
import sys
import time

import numpy as np
import vtkmodules.vtkFiltersCore
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkSMPTools, vtkVersion
from vtkmodules.vtkCommonDataModel import vtkImageData


def extract(image: vtkImageData, highest: int, smooths: bool) -> tuple[float, int]:
    start = time.perf_counter()
    nets = vtkmodules.vtkFiltersCore.vtkSurfaceNets3D()
    nets.SetInputData(image)
    nets.GenerateLabels(highest, 1, highest)
    nets.SetSmoothing(smooths)
    nets.Update()
    return 1000 * (time.perf_counter() - start), nets.GetOutput().GetNumberOfPolys()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs=3)
    parser.add_argument("type")
    parser.add_argument("highest", type=int)
    parser.add_argument("threads", type=int)
    parser.add_argument("repeats", type=int)
    given = parser.parse_args()
    # The wheels run on one thread unless they are told otherwise.
    if not vtkSMPTools.SetBackend("STDThread"):
        sys.exit("this VTK has no threads")
    vtkSMPTools.Initialize(given.threads)
    samples = np.fromfile(sys.stdin.buffer, given.type)
    image = vtkImageData()
    image.SetDimensions(given.size)
    image.GetPointData().SetScalars(numpy_to_vtk(samples))
    plain, smooth = (min(extract(image, given.highest, on) for _ in range(given.repeats)) for on in (False, True))
    print(plain[0], smooth[0], plain[1], vtkVersion.GetVTKVersion())


if __name__ == "__main__":
    main()
