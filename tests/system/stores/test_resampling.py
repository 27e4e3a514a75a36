"""Grids that are not regular, as VTK writes them. Linear fields survive resampling exactly."""

import itertools
import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import PROGRAM, report
from stores import refusal
from vtkmodules import vtkIOLegacy, vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkIdList, vtkPoints
from vtkmodules.vtkCommonDataModel import (
    vtkMultiBlockDataSet,
    vtkPartitionedDataSet,
    vtkPolyData,
    vtkStructuredGrid,
    vtkUnstructuredGrid,
)
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter
from vtkmodules.vtkIOHDF import vtkHDFWriter
from window import wait_for

LEVEL = 2.3


def add_array(arrays, name, values):
    array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
    array.SetName(name)
    arrays.AddArray(array)


def curved(first=0, last=4, shift=0.0):
    """A box from z = `first` to `last`, 4 by 2 across, that leans along x by half its height. Its field is z."""
    z, y, x = np.mgrid[first : last + 1, 0:3, 0:5].astype(float).reshape(3, -1)
    grid, points = vtkStructuredGrid(), vtkPoints()
    grid.SetDimensions(5, 3, last - first + 1)
    points.SetData(numpy_to_vtk(np.column_stack([x + z / 2, y, z]), deep=True))
    grid.SetPoints(points)
    add_array(grid.GetPointData(), "height", (z + shift).astype("f4"))
    add_array(grid.GetPointData(), "whole", z.astype("i4"))
    add_array(grid.GetPointData(), "flow", np.column_stack([0 * z, z, 0 * z]))
    add_array(grid.GetCellData(), "storey", np.repeat(np.arange(first, last, dtype="i4") + 1, 8))
    return grid


def tetrahedra(*range_and_shift):
    split = vtkDataSetTriangleFilter()
    split.SetInputData(curved(*range_and_shift))
    split.Update()
    return split.GetOutput()


def write(writer, data, path):
    writer.SetFileName(path)
    writer.SetInputData(data)
    assert writer.Write() == 1
    return path


def write_vtu(path, *range_and_shift):
    return write(vtkIOXML.vtkXMLUnstructuredGridWriter(), tetrahedra(*range_and_shift), path)


def polyhedra():
    boxes, grid = curved(), vtkUnstructuredGrid()
    grid.SetPoints(boxes.GetPoints())
    grid.GetPointData().ShallowCopy(boxes.GetPointData())
    grid.GetCellData().ShallowCopy(boxes.GetCellData())
    for number in range(boxes.GetNumberOfCells()):
        box, stream = boxes.GetCell(number), vtkIdList()
        faces = [[4, *map(box.GetFace(face).GetPointId, range(4))] for face in range(6)]
        for value in [6, *itertools.chain(*faces)]:
            stream.InsertNextId(value)
        grid.InsertNextCell(*((12, box.GetPointIds()) if number % 3 == 0 else (42, stream)))
    return grid


def blocks(with_surface=True):
    tree = vtkMultiBlockDataSet()
    for number, block in enumerate(
        [tetrahedra(0, 2), curved(2, 4), vtkPolyData()] if with_surface else [tetrahedra(0, 2), tetrahedra(2, 4)]
    ):
        tree.SetBlock(number, block)
    return tree


def partitions():
    parts = vtkPartitionedDataSet()
    parts.SetPartition(0, tetrahedra(0, 2))
    parts.SetPartition(1, tetrahedra(2, 4))
    return parts


def write_parallel(path, kind, pieces, extent=""):
    arrays = [("Float32", "height", 1), ("Int32", "whole", 1), ("Float64", "flow", 3)]
    listed = "".join(f'<PDataArray type="{t}" Name="{name}" NumberOfComponents="{n}"/>' for t, name, n in arrays)
    Path(path).write_text(
        f'<VTKFile type="{kind}" version="0.1"><{kind} {extent} GhostLevel="0"><PPointData>{listed}</PPointData>'
        f'<PPoints><PDataArray type="Float64" NumberOfComponents="3"/></PPoints>{"".join(pieces)}</{kind}></VTKFile>'
    )
    return path


def write_pvtu():
    return write_parallel(
        "a.pvtu", "PUnstructuredGrid", [f'<Piece Source="{write_vtu(f"{z}.vtu", z, z + 2)}"/>' for z in (0, 2)]
    )


def write_pvts():
    pieces = []
    for z in (0, 2):
        grid = curved(z, z + 2)
        grid.SetExtent(0, 4, 0, 2, z, z + 2)
        name = write(vtkIOXML.vtkXMLStructuredGridWriter(), grid, f"{z}.vts")
        pieces.append(f'<Piece Extent="0 4 0 2 {z} {z + 2}" Source="{name}"/>')
    return write_parallel("a.pvts", "PStructuredGrid", pieces, 'WholeExtent="0 4 0 2 0 4"')


def write_legacy(data, is_binary, version=51):
    writer = vtkIOLegacy.vtkUnstructuredGridWriter() if is_binary else vtkIOLegacy.vtkStructuredGridWriter()
    writer.SetFileVersion(version)
    writer.SetFileType(2 if is_binary else 1)
    return write(writer, data, "a.vtk")


WRITERS = {
    "vtu": lambda: write_vtu("a.vtu"),
    "vts": lambda: write(vtkIOXML.vtkXMLStructuredGridWriter(), curved(), "a.vts"),
    "polyhedra": lambda: write(vtkIOXML.vtkXMLUnstructuredGridWriter(), polyhedra(), "a.vtu"),
    "pvtu": write_pvtu,
    "pvts": write_pvts,
    "vtm": lambda: write(vtkIOXML.vtkXMLMultiBlockDataWriter(), blocks(), "a.vtm"),
    "legacy": lambda: write_legacy(tetrahedra(), True),
    "legacy 4.2": lambda: write_legacy(tetrahedra(), True, 42),
    "legacy structured": lambda: write_legacy(curved(), False),
    "vtkhdf": lambda: write(vtkHDFWriter(), tetrahedra(), "a.vtkhdf"),
    "vtkhdf parts": lambda: write(vtkHDFWriter(), partitions(), "a.vtkhdf"),
    "vtkhdf blocks": lambda: write(vtkHDFWriter(), blocks(False), "a.vtkhdf"),
}


def assert_is_floor(height, *arguments):
    """Flat, with no skin where the domain ends, and short of that by at most a sample each way."""
    mesh = report("extract", *arguments, "--resample", 61, "--iso", LEVEL)
    low, high = mesh["bounds"]["low"], mesh["bounds"]["high"]
    assert (low[1:], high[1:]) == (pytest.approx([0, height], abs=1e-3), pytest.approx([2, height], abs=1e-3))
    assert height / 2 <= low[0] <= height / 2 + 0.151
    assert 7.5 < mesh["area"] <= 8.001
    assert mesh["components"] == 1


@pytest.mark.parametrize("kind", WRITERS)
def test_each_kind_is_resampled_and_otherwise_refused(kind):
    path = WRITERS[kind]()
    assert "give --resample" in refusal(path)
    assert_is_floor(LEVEL, path, "--array", "height")
    info = report("info", path, "--resample", 61, "--array", "height")
    assert (info["size"], info["origin"], info["spacing"]) == ([61, 21, 41], [0, 0, 0], pytest.approx([0.1] * 3))
    assert info["hidden"] == pytest.approx(61 * 21 * 41 / 3, rel=0.03)


@pytest.mark.parametrize("kind", ["vtu", "polyhedra"])
def test_integers_vectors_and_cells(kind):
    path = WRITERS[kind]()
    assert_is_floor(LEVEL, path, "--array", "whole")
    assert_is_floor(LEVEL, path, "--array", "flow")
    assert_is_floor(LEVEL, path, "--array", "flow", "--component", 1, "--colour-by", "height")
    labels = report("extract", path, "--resample", 121, "--array", "storey", "--labels", "all")["labels"]
    assert [label["volume"] for label in labels] == pytest.approx([8] * 4, rel=0.1)


def test_hidden_cells_are_outside_the_domain():
    grid = curved()
    add_array(grid.GetCellData(), "vtkGhostType", np.repeat(np.array([0, 0, 32, 0], "u1"), 8))
    path = write(vtkIOXML.vtkXMLStructuredGridWriter(), grid, "a.vts")
    assert report("extract", path, "--resample", 61, "--iso", 2.5)["triangles"] == 0


def test_time_series():
    rows = [
        f'<DataSet timestep="{step / 2}" part="{z}" file="{write_vtu(f"{z}_{step}.vtu", z, z + 2, step)}"/>'
        for step in range(2)
        for z in (0, 2)
    ]
    Path("a.pvd").write_text(f'<VTKFile type="Collection"><Collection>{"".join(rows)}</Collection></VTKFile>')
    assert "give --resample" in refusal("a.pvd")
    assert report("info", "a.pvd", "--resample", 9)["times"] == [0, 0.5]
    assert_is_floor(LEVEL, "a.pvd")
    assert_is_floor(LEVEL - 1, "a.pvd", "--time", 1)
    assert_is_floor(LEVEL - 1, "a.pvd", "--time", 1, "--series", 0)
    for step in range(2):
        write_vtu(f"flow{step}.vtu", 0, 4, step)
    assert_is_floor(LEVEL - 1, "flow0.vtu", "--sequence", "--time", 1)


def test_steps_within_an_xml_file():
    grid, writer = tetrahedra(), vtkIOXML.vtkXMLUnstructuredGridWriter()
    writer.SetFileName("a.vtu")
    writer.SetInputData(grid)
    writer.SetNumberOfTimeSteps(2)
    writer.Start()
    for step in range(2):
        grid.GetPointData().DeepCopy(tetrahedra(0, 4, step).GetPointData())
        writer.WriteNextTime(step)
    writer.Stop()
    for step in range(2):
        assert_is_floor(LEVEL - step, "a.vtu", "--array", "height", "--time", step)


def test_steps_within_a_vtkhdf_file():
    path = write(vtkHDFWriter(), tetrahedra(), "a.vtkhdf")
    with h5py.File(path, "a") as file:
        root, height = file["VTKHDF"], vtk_to_numpy(tetrahedra().GetPointData().GetArray("height")).copy()
        del root["PointData/height"]
        root["PointData/height"] = np.concatenate([height, height + 1])
        steps = root.create_group("Steps")
        steps.attrs["NSteps"] = 2
        steps.update({"Values": [0.5, 2], "NumberOfParts": [1, 1], "PointDataOffsets/height": [0, len(height)]})
        steps.update({"PartOffsets": [0, 0], "PointOffsets": [0, 0], "CellOffsets": [[0], [0]]})
    assert report("info", path, "--resample", 9)["times"] == [0.5, 2]
    assert_is_floor(LEVEL - 1, path, "--array", "height", "--time", 1)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_that_is_cut_short_is_refused(kind):
    path = WRITERS[kind]()
    largest = max((file for file in Path().rglob("*.*")), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[: largest.stat().st_size * 3 // 4])
    said = refusal(path, "--resample", 20)
    assert "damaged" in said or "truncated" in said
    assert len(said.splitlines()) == 1


def write_appended(is_packed):
    writer = vtkIOXML.vtkXMLStructuredGridWriter()
    writer.SetEncodeAppendedData(False)
    writer.SetCompressorType(int(is_packed))
    return write(writer, curved(), "a.vts")


def test_raw_values_that_end_early_are_not_made_up():
    path = Path(write_appended(False))
    path.write_bytes(path.read_bytes()[:-300])
    assert "truncated" in refusal(path, "--resample", 20)


@pytest.mark.parametrize("kind", ["vtu", "packed", "legacy", "legacy structured"])
def test_no_wrong_count_crashes_or_hangs(kind):
    path = Path(WRITERS.get(kind, lambda: write_appended(True))())
    whole = path.read_bytes()
    counts = list(re.finditer(rb'(?:(?:Points|Cells|Components|offset)="|^[A-Za-z_]+ (?:\d+ )?)(\d+)', whole, re.M))
    assert len(counts) > 5
    for count, wrong in itertools.product(counts, [b"7", b"4000000000"]):
        path.write_bytes(whole[: count.start(1)] + wrong + whole[count.end(1) :])
        done = subprocess.run([PROGRAM, "info", path, "--resample", "9"], capture_output=True, timeout=60)
        assert done.returncode in (0, 1), count


def test_other_faults_are_refused():
    write_pvtu()
    Path("2.vtu").unlink()
    assert "2.vtu" in refusal("a.pvtu", "--resample", 20)
    head = "# vtk DataFile Version 3.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 4 float\n0 0 0 1 0 0 0 1 0 0 0 1\n"
    values = "POINT_DATA 4\nSCALARS v float\nLOOKUP_TABLE default\n1 2 3 4\n"
    for cell, kind, cause in [
        ("4 0 1 2 99", 10, "not among its 4"),
        ("3 0 1 2", 10, "too few points"),
        ("3 0 1 2", 5, "a surface"),
        ("19" + " 0" * 19, 37, "pyramids of 19 points"),
    ]:
        Path("a.vtk").write_text(f"{head}CELLS 1 {len(cell.split())}\n{cell}\nCELL_TYPES 1\n{kind}\n{values}")
        assert cause in refusal("a.vtk", "--resample", 20)


def test_the_window_asks_how_many_samples(open_window):
    write_vtu("a.vtu")
    window = open_window("builtin:sphere:16")
    window.answer("ctrl+o", "a.vtu")
    window.fill("Samples", "40")
    wait_for(lambda: window.named("a.vtu - inkvis"))
    assert window.scene()["resample"] == "40"
