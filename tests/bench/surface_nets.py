"""Times vtkSurfaceNets3D in this Python's VTK, for `inkvis_bench cpu-labels --peer`.

The samples come on standard input. It prints the best times in ms without and with smoothing, the number of quads, and
the version.
"""

import time

import vtk_peer
import vtkmodules.vtkFiltersCore
from vtkmodules.vtkCommonCore import vtkVersion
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
    given, image = vtk_peer.start(__doc__, "highest", int)
    plain, smooth = (min(extract(image, given.highest, on) for _ in range(given.repeats)) for on in (False, True))
    print(plain[0], smooth[0], plain[1], vtkVersion.GetVTKVersion())


if __name__ == "__main__":
    main()
