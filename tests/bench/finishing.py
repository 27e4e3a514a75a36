"""Checks inkvis's finished meshes with another reader, and sets its simplifying beside meshoptimizer's and VTK's.

Usage: finishing.py INKVIS FILE... [--share 0.2] [--no-peers] [-- OPTION...]

It needs NumPy, SciPy, trimesh, libigl and VTK from PyPI, and meshoptimizer's shared library.
Options go to `inkvis extract`.
"""

import argparse
import ctypes
import ctypes.util
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import igl
import numpy as np
import trimesh
from scipy.sparse import coo_matrix, csgraph
from vtkmodules.util import numpy_support
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkFiltersCore import vtkQuadricDecimation

SAMPLES = 300_000


def extract(command, *options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mesh.ply")
        words = [*command, "--cap", "--json", "-o", path, *options]
        report = json.loads(subprocess.run(list(map(str, words)), check=True, capture_output=True).stdout)
        return trimesh.load(path, process=False), report


def piece_volumes(mesh):
    """In the order of the pieces' first vertices."""
    size = len(mesh.vertices)
    _, pieces = csgraph.connected_components(coo_matrix((np.ones(len(mesh.edges)), mesh.edges.T), (size, size)))
    firsts = np.unique(pieces, return_index=True)[1]
    of_face = pieces[mesh.faces[:, 0]]
    return np.bincount(of_face, np.linalg.det(mesh.triangles - mesh.vertices[firsts[of_face], None]) / 6)


def check(name, mesh, original, voxel):
    """Specks of less than a thousandth of a voxel are beyond the precision of a file's float32."""
    before, after = piece_volumes(original), piece_volumes(mesh)
    is_sound = mesh.is_watertight and mesh.is_winding_consistent and igl.is_vertex_manifold(mesh.faces).all()
    is_sound = is_sound and len(after) == len(before) and mesh.euler_number == original.euler_number
    counted = np.abs(before) > 1e-3 * voxel
    worst = np.abs(after[counted] / before[counted] - 1).max() if is_sound else np.nan
    handles = len(after) - mesh.euler_number // 2
    print(f"  {name:<14}{len(mesh.faces):>9} triangles, {len(after)} pieces, {handles} handles,", end=" ")
    print(f"worst piece's volume {worst:.2%}:", "sound" if is_sound and worst < 0.01 else "WRONG")
    return is_sound and worst < 0.01


def by_meshoptimizer(mesh, triangles):
    simplify = ctypes.CDLL(ctypes.util.find_library("meshoptimizer")).meshopt_simplify
    size, pointer = ctypes.c_size_t, ctypes.c_void_p
    simplify.restype = size
    simplify.argtypes = [pointer, pointer, size, pointer, size, size, size, ctypes.c_float, ctypes.c_uint, pointer]
    points = np.ascontiguousarray(mesh.vertices - mesh.centroid, np.float32)
    faces = np.ascontiguousarray(mesh.faces, np.uint32)
    result = np.empty_like(faces)
    given = (faces.ctypes.data, faces.size, points.ctypes.data, len(points), 12)
    count = simplify(result.ctypes.data, *given, 3 * triangles, 1, 0, None)
    return trimesh.Trimesh(mesh.vertices, result[: count // 3], process=False)


def by_vtk(mesh, triangles):
    points, cells, data = vtkPoints(), vtkCellArray(), vtkPolyData()
    points.SetData(numpy_support.numpy_to_vtk(mesh.vertices, deep=True))
    cells.SetData(3, numpy_support.numpy_to_vtkIdTypeArray(mesh.faces.ravel(), deep=True))
    data.SetPoints(points)
    data.SetPolys(cells)
    decimation = vtkQuadricDecimation()
    decimation.SetInputData(data)
    decimation.SetTargetReduction(1 - triangles / len(mesh.faces))
    decimation.Update()
    result = decimation.GetOutput()
    faces = numpy_support.vtk_to_numpy(result.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    return trimesh.Trimesh(numpy_support.vtk_to_numpy(result.GetPoints().GetData()), faces, process=False)


def one_way(source, target):
    """The mean from random points, and the greatest from those and all vertices."""
    points = np.vstack(
        [trimesh.sample.sample_surface(source, SAMPLES, seed=1)[0], source.vertices[np.unique(source.faces)]]
    )
    lengths = np.sqrt(igl.point_mesh_squared_distance(points, target.vertices, target.faces)[0])
    return lengths[:SAMPLES].mean(), lengths.max()


def distances(mesh, original):
    """The mean and greatest both ways, and the greatest from the result alone."""
    (lost_mean, lost), (strayed_mean, strayed) = one_way(original, mesh), one_way(mesh, original)
    return np.array([(lost_mean + strayed_mean) / 2, max(lost, strayed), strayed])


def run(command, share, with_peers):
    original, report = extract(command)
    voxel = np.prod(report["voxel_size"])
    print(f"{Path(report['file']).name}, level {report['level']:g}, {len(original.faces)} triangles")
    smoothed, _ = extract(command, "--smooth", 20)
    simplified, report = extract(command, "--triangles", int(share * len(original.faces)))
    is_sound = [check("smoothed", smoothed, original, voxel), check("simplified", simplified, original, voxel)]
    if with_peers:
        ours = distances(simplified, original)
        peers = [distances(peer(original, len(simplified.faces)), original) for peer in (by_meshoptimizer, by_vtk)]
        ratios = ours / np.min(peers, axis=0)
        for name, figures in zip(
            ("inkvis", "meshoptimizer", "VTK", "over the best"), (ours, *peers, ratios), strict=True
        ):
            print("  {:<14}mean {:<10.4g}greatest {:<10.4g}greatest from the result {:.4g}".format(name, *figures))
        print(
            f"  reported deviation {report['deviation']:.4g}; target 1.2:",
            "met" if max(ratios[:2]) <= 1.2 else "missed",
        )
    return all(is_sound)


def main():
    own = sys.argv[1 : sys.argv.index("--")] if "--" in sys.argv else sys.argv[1:]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inkvis")
    parser.add_argument("files", nargs="+")
    parser.add_argument("--share", type=float, default=0.2, help="of the triangles to keep")
    parser.add_argument("--no-peers", action="store_true")
    given = parser.parse_args(own)
    options = sys.argv[len(own) + 2 :]
    results = [run([given.inkvis, "extract", file, *options], given.share, not given.no_peers) for file in given.files]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
