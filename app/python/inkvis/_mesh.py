"""Triangle meshes, and all that is done with them."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from inkvis import _core, _keywords
from inkvis._arrays import HOST, Array, Home
from inkvis._keywords import Path
from inkvis._machine import Machine, Result

# Smaller meshes are finished on the CPU in less time than CUDA takes to start.
_TRIANGLES_FOR_GPU = 200_000


class _Measures(TypedDict):
    triangles: int
    area: float
    area_without_caps: float
    volume: float | None
    open_edges: int
    non_manifold_edges: int


class PieceMeasures(_Measures):
    """Of one connected piece. A cavity's volume is negative."""

    centre: tuple[float, float, float]


class Measures(_Measures):
    """In the mesh's unit. `volume` is None unless the mesh is closed, and `pieces` go by falling area."""

    vertices: int
    components: int
    unit: str
    pieces: list[PieceMeasures]


class Mesh:
    """A surface of triangles in world coordinates, whose faces point outward.

    `isosurface` and `label_surfaces` make meshes. No method changes one: each returns another. The arrays are of the
    same library as the volume's and on the same device. They are yours to change, which the methods do not see.
    """

    def __init__(self, held: _core.Mesh, home: Home, machine: Machine) -> None:
        if not isinstance(held, _core.Mesh):
            raise TypeError("meshes are made by inkvis.isosurface and inkvis.label_surfaces")
        self._held, self._home, self._machine = held, home, machine

    @property
    def vertices(self) -> Array:
        """Positions, as (N, 3) float32."""
        return self._arrays[0]

    @property
    def faces(self) -> Array:
        """Each triangle's vertices, as (M, 3) int32. They go counter-clockwise when seen from outside."""
        return self._arrays[2]

    @property
    def normals(self) -> Array:
        """One for each vertex, of unit length and pointing outward, as (N, 3) float32."""
        return self._arrays[1]

    @property
    def unit(self) -> str:
        """Of lengths. It is empty if it is not known."""
        return self._held.unit

    @property
    def level(self) -> float | None:
        """The value that an isosurface was extracted at."""
        return self._held.level

    @property
    def deviation(self) -> float | None:
        """If the mesh was simplified, how far that moved it at most."""
        return self._held.deviation

    def largest(self, count: int = 1) -> "Mesh":
        """Keeps the connected piece with the most area, or that many of the largest."""
        return self.keep(keep_largest=_keywords.whole_number("count", count, 1, 10**9))

    def keep(self, **keywords: Any) -> "Mesh":
        """Keeps some of the connected pieces.

        Args:
            **keywords: Any of `largest`, `keep_largest`, `piece_at`, `drop_at`, `drop_border`, `min_piece`,
                `min_volume`, `max_volume` and `cavities`, as the command has them.
        """
        _keywords.require_known(keywords, _keywords.PIECES, "keep")
        return self._finished(_keywords.as_settings(keywords))

    def pieces(self) -> list["Mesh"]:
        """Each connected piece as a mesh of its own, by falling area."""
        pieces = self._run(False, lambda lease: lease.split(self._held))
        return [Mesh(piece, self._home, self._machine) for piece in pieces]

    def smooth(self, passes: int = 20) -> "Mesh":
        """Smooths the surface, and keeps each closed piece's volume."""
        return self._finished({"smooth": str(_keywords.whole_number("passes", passes, 0, 500))})

    def simplify(self, triangles: int | None = None, *, tolerance: float | None = None) -> "Mesh":
        """Takes triangles away, and keeps the topology and each closed piece's volume.

        Args:
            triangles: How many may remain.
            tolerance: How far the surface may move, in its unit. With both, it stops at the first that it reaches.
        """
        if triangles is None and tolerance is None:
            raise TypeError("simplify() needs a number of triangles, or a tolerance")
        if triangles is not None and 0 < _keywords.real_number("triangles", triangles) < 1:
            raise ValueError(f"triangles is how many may remain, not a share such as {triangles}")
        return self._finished(_keywords.as_settings({"triangles": triangles, "tolerance": tolerance}))

    def measure(self) -> Measures:
        """Area, volume, counts and open edges, of the whole and of each piece, named as in the command's JSON."""
        return self._run(False, lambda lease: lease.measure(self._held))

    def save(self, path: Path) -> None:
        """Writes a file in the format that its extension names, such as .stl, .ply, .obj, .glb or .vtp."""
        self._run(False, lambda lease: lease.save(self._held, os.fsdecode(path)))

    def to_trimesh(self) -> Any:
        """A `trimesh.Trimesh` with the same vertices and faces, in the same order."""
        import trimesh

        vertices, normals, faces = self._on_host()
        mesh = trimesh.Trimesh(vertices, faces, vertex_normals=normals if len(faces) else None, process=False)
        if self.unit:
            mesh.units = self.unit
        return mesh

    def to_pyvista(self) -> Any:
        """A `pyvista.PolyData` with the same vertices, faces and normals."""
        import pyvista

        vertices, normals, faces = self._on_host()
        if len(faces) == 0:
            return pyvista.PolyData()
        mesh = pyvista.PolyData.from_regular_faces(vertices, faces, deep=True)
        mesh.point_data.active_normals = normals
        return mesh

    def __repr__(self) -> str:
        vertices, triangles = self._held.size
        return f"<inkvis.Mesh of {vertices:,} vertices and {triangles:,} triangles>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._run(False, lambda lease: lease.serialise(self._held)), self._home, self._machine)

    def _run(self, is_heavy: bool, work: Callable[[_core.Lease], Result]) -> Result:
        return self._machine.run(self._home.gpu, is_heavy and self._held.size[1] >= _TRIANGLES_FOR_GPU, work)

    def _finished(self, settings: Mapping[str, str]) -> "Mesh":
        held = self._run(True, lambda lease: lease.finish(self._held, dict(settings), self._home.gpu == HOST))
        return Mesh(held, self._home, self._machine)

    def _exported(self, home: Home) -> list[Array]:
        def export(lease: _core.Lease) -> list[Any]:
            vertices, triangles = self._held.size
            forms = [((vertices, 3), "float32"), ((vertices, 3), "float32"), ((triangles, 3), "int32")]
            arrays, lent = home.allocate(forms, lease)
            lease.export_mesh(self._held, *lent)
            return arrays

        # A mesh on the host is written where it lies.
        return [
            home.adopt(array) for array in Machine(threads=self._machine.threads).run(self._home.gpu, False, export)
        ]

    @cached_property
    def _arrays(self) -> list[Array]:
        return self._exported(self._home)

    def _on_host(self) -> list[NDArray[np.generic]]:
        return self._exported(Home())


def _unpickle(serialised: bytes, home: Home, machine: Machine) -> Mesh:
    return Mesh(_core.deserialise(serialised), home, machine)
