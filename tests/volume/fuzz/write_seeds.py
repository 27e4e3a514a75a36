"""Writes the fuzzers' seeds for the formats that have no file in data/samples, with each format's own library.

Needs: pip install h5py numpy vtk
"""

import os
from pathlib import Path

import h5py
import numpy as np
import vtk
from vtk.util.numpy_support import numpy_to_vtk

VALUES = np.arange(12, dtype=np.uint16).reshape(2, 2, 3)


def describe(group, **texts):
    group.attrs.update({key: np.frombuffer(str(text).encode(), "S1") for key, text in texts.items()})


def write_hdf5():
    with h5py.File("two_arrays.h5", "w") as file:
        data = file.create_dataset("a", data=VALUES, chunks=(1, 2, 2), compression="gzip", shuffle=True)
        data.attrs["element_size_um"] = [2.0, 1.0, 1.0]
        file["b"] = VALUES.astype(">f4")
    with h5py.File("channel.ims", "w") as file:
        channel = file.create_group("DataSet/ResolutionLevel 0/TimePoint 0/Channel 0")
        channel["Data"] = VALUES
        describe(channel, ImageSizeX=3, ImageSizeY=2, ImageSizeZ=2)
        bounds = {f"Ext{end}{axis}": at for axis in range(3) for end, at in (("Min", -0.5), ("Max", 12.5))}
        describe(file.create_group("DataSetInfo/Image"), Unit="um", **bounds)
        describe(file.create_group("DataSetInfo/Channel 0"), Name="GFP", Color="0.0 1.0 0.0")
        describe(file.create_group("DataSetInfo/TimeInfo"), TimePoint1="2020-02-28 23:59:59.000")


def write_grids():
    """As text, in which a changed byte is still a number."""
    points, values = vtk.vtkPoints(), numpy_to_vtk(VALUES.ravel(), deep=True)
    points.SetData(numpy_to_vtk(np.indices(VALUES.shape, np.float32).reshape(3, -1).T[:, ::-1], deep=True))
    values.SetName("density")
    curvilinear, joined = vtk.vtkStructuredGrid(), vtk.vtkAppendFilter()
    curvilinear.SetDimensions(*VALUES.shape[::-1])
    curvilinear.SetPoints(points)
    curvilinear.GetPointData().SetScalars(values)
    joined.AddInputData(curvilinear)
    joined.Update()
    cells = joined.GetOutput()
    cells.InsertNextCell(vtk.VTK_TETRA, 4, [0, 1, 3, 6])
    legacy = vtk.vtkUnstructuredGridWriter()
    legacy.SetFileVersion(42)
    for writer, grid, name in (
        (vtk.vtkXMLStructuredGridWriter(), curvilinear, "curvilinear.vts"),
        (vtk.vtkXMLUnstructuredGridWriter(), cells, "cells.vtu"),
        (legacy, cells, "cells.vtk"),
    ):
        if writer is not legacy:
            writer.SetDataModeToAscii()
        writer.SetInputData(grid)
        writer.SetFileName(name)
        writer.Write()


if __name__ == "__main__":
    os.chdir(Path(__file__).resolve().parent)
    write_hdf5()
    write_grids()
