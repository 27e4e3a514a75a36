"""Times Flying Edges in this Python's VTK, for `inkvis_bench cpu --peer`.

The samples come on standard input. It prints the median in ms, the numbers of vertices and triangles, and the version.
"""

import statistics
import time

import vtk_peer
from vtkmodules.vtkCommonCore import vtkVersion
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D


def extract(image: vtkImageData, level: float) -> tuple[int, int]:
    edges = vtkFlyingEdges3D()
    edges.SetInputData(image)
    edges.SetValue(0, level)
    edges.ComputeNormalsOn()
    edges.ComputeScalarsOff()
    edges.Update()
    return edges.GetOutput().GetNumberOfPoints(), edges.GetOutput().GetNumberOfPolys()


def main() -> None:
    given, image = vtk_peer.start(__doc__, "level", float)

    vertices, triangles = extract(image, given.level)
    times = []
    for _ in range(given.repeats):
        start = time.perf_counter()
        extract(image, given.level)
        times.append(1000 * (time.perf_counter() - start))
    print(statistics.median(times), vertices, triangles, vtkVersion.GetVTKVersion())


if __name__ == "__main__":
    main()
