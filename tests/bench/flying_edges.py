"""Times Flying Edges in this Python's VTK, for `inkvis_bench cpu --peer`.

The samples come on standard input. It prints the median in ms, the numbers of vertices and triangles, and the version.
"""

import argparse
import statistics
import sys
import time

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkSMPTools, vtkVersion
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs=3)
    parser.add_argument("type")
    parser.add_argument("level", type=float)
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

    vertices, triangles = extract(image, given.level)
    times = []
    for _ in range(given.repeats):
        start = time.perf_counter()
        extract(image, given.level)
        times.append(1000 * (time.perf_counter() - start))
    print(statistics.median(times), vertices, triangles, vtkVersion.GetVTKVersion())


if __name__ == "__main__":
    main()
