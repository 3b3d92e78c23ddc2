"""Meshes of tetrahedra."""

import copy
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self
from warnings import warn

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, Indices
from ._errors import SceneError, SceneWarning
from ._mesh_topology import Topology

Length = float | str


@dataclass(frozen=True, eq=False)
class MeshGroup:
    """A named part of a mesh, which `select={"group": name}` takes."""

    vertices: Indices
    """Its vertices, in rising order."""
    faces: Indices
    """Its triangles, n x 3. It has none unless it is made of faces."""


class TetMesh:
    """A checked mesh of tetrahedra, all of positive volume. It can be a body's `shape`.

    Vertices and tetrahedra keep the order in which they were given, and are counted from 0. The
    constructor for each shape takes that shape's keys, with the same defaults.
    """

    __slots__ = ("_native",)

    def __init__(self, vertices: ArrayLike, tets: ArrayLike) -> None:
        """Checks a mesh. A tetrahedron of negative volume has two of its corners swapped."""
        self._native = _native.TetMesh({"type": "mesh", "vertices": vertices, "tets": tets})

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a file of tetrahedra, with its groups and mid-edge nodes, in its own unit."""
        return cls._wrap(_native.TetMesh.read(path))

    @classmethod
    def box(cls, half_extents: ArrayLike, cells: ArrayLike | None = None) -> Self:
        """A box about the origin: six tetrahedra, or `cells` along each axis for more."""
        return cls._of("box", half_extents=half_extents, cells=cells)

    @classmethod
    def sphere(cls, radius: Length, resolution: float = 0.5) -> Self:
        """A ball about the origin. A resolution of 0.2 is coarse, and 1 is fine."""
        return cls._of("sphere", radius=radius, resolution=resolution)

    @classmethod
    def cylinder(
        cls, radius: Length, length: Length, resolution: float = 0.5, axis: ArrayLike = "y"
    ) -> Self:
        """A cylinder about the origin. `axis` is "x", "y", "z" or a vector."""
        return cls._of("cylinder", radius=radius, length=length, resolution=resolution, axis=axis)

    @classmethod
    def capsule(
        cls, radius: Length, length: Length, resolution: float = 0.5, axis: ArrayLike = "y"
    ) -> Self:
        """A capsule about the origin. `length` is without the caps."""
        return cls._of("capsule", radius=radius, length=length, resolution=resolution, axis=axis)

    @classmethod
    def cone(
        cls,
        top_radius: Length,
        bottom_radius: Length,
        height: Length,
        resolution: float = 0.5,
        axis: ArrayLike = "y",
    ) -> Self:
        """A cone with the centre of its base on the origin. `top_radius` may be 0."""
        radii = {"top_radius": top_radius, "bottom_radius": bottom_radius}
        return cls._of("cone", **radii, height=height, resolution=resolution, axis=axis)

    @classmethod
    def beam(
        cls,
        start: ArrayLike,
        end: ArrayLike,
        width: Length,
        height: Length,
        segments: int | None = None,
        up: ArrayLike | None = None,
    ) -> Self:
        """A beam of rectangular section, with its height turned to `up`, by default z."""
        section = {"width": width, "height": height, "up": up}
        return cls._of("beam", start=start, end=end, segments=segments, **section)

    @classmethod
    def heightfield(
        cls, heights: ArrayLike, size: ArrayLike, base_thickness: Length | None = None
    ) -> Self:
        """The ground under `heights[x][y]`, down to `base_thickness` below the least of them."""
        mesh = cls._of("heightfield", heights=heights, size=size, base_thickness=base_thickness)
        return mesh._warned()

    @classmethod
    def convex(cls, source: "SurfaceLike", simplify: float | None = None) -> Self:
        """A convex surface, with the mean of its vertices as the last and only inner vertex.

        `source` is a file, or a dictionary of `vertices` and `triangles`. `simplify` is the share
        of the triangles to keep. A surface that is not convex gets a `SceneWarning`.
        """
        return cls._of("convex", source=source, simplify=simplify)._warned()

    @classmethod
    def tetrahedron(cls, vertices: ArrayLike) -> Self:
        """A single tetrahedron, from its four corners."""
        return cls._of("tetrahedron", vertices=vertices)

    @classmethod
    def from_surface(
        cls, surface: "SurfaceLike", *, cell_size: float | None = None, tets: int | None = None
    ) -> Self:
        """Fills the surface of any `shape`, to a `cell_size` in its unit or a budget of `tets`.

        Holes, overlaps and flipped faces are tolerated, and a `SceneWarning` says what was guessed
        or lost. The result keeps neither the surface nor its groups.
        """
        if (cell_size is None) == (tets is None):
            raise SceneError("give either `cell_size` or `tets`")
        if isinstance(surface, Mapping):
            surface = {"type": "mesh", **surface}
        return cls._wrap(_native.TetMesh.from_surface(surface, cell_size, tets))._warned()

    @classmethod
    def _of(cls, kind: str, /, **keys: object) -> Self:
        return cls._from_table({"type": kind, **keys})

    @classmethod
    def _from_table(cls, shape: Mapping[str, object]) -> Self:
        return cls._wrap(_native.TetMesh(shape))

    @classmethod
    def _wrap(cls, native: _native.TetMesh) -> Self:
        mesh = cls.__new__(cls)
        mesh._native = native
        return mesh

    def _warned(self) -> Self:
        for text in self.warnings:
            warn(text, SceneWarning, stacklevel=3)
        return self

    @property
    def vertices(self) -> Floats:
        """The positions of the vertices, n x 3."""
        return self._native.vertices()

    @property
    def tets(self) -> Indices:
        """The four vertices of each tetrahedron."""
        return self._native.tets()

    @property
    def edges(self) -> Indices:
        """The two vertices of every edge, the lower index first."""
        return self._native.edges()

    @property
    def faces(self) -> Indices:
        """The three vertices of every face, inner ones included."""
        return self._native.faces()

    @property
    def mid_nodes(self) -> Indices:
        """For each tetrahedron, the vertices in the middle of its edges 01, 12, 02, 03, 13 and 23.

        It has no rows unless the mesh was given with ten nodes to a tetrahedron.
        """
        return self._native.mid_nodes()

    @property
    def groups(self) -> dict[str, MeshGroup]:
        """The named parts that it was given with."""
        groups = self._native.groups()
        return {name: MeshGroup(vertices.ravel(), faces) for name, vertices, faces in groups}

    @property
    def topology(self) -> Topology:
        """Its vertices, edges, faces and tetrahedra, and the ways between them."""
        return Topology(self._native)

    @property
    def swapped_count(self) -> int:
        """How many tetrahedra were given with negative volume, and had two indices swapped."""
        return self._native.swapped_count()

    @property
    def warnings(self) -> list[str]:
        """What is likely wrong with it, though it can be used."""
        return self._native.warnings()

    @property
    def volume(self) -> float:
        """The volume, m^3."""
        return self._native.volume()

    @property
    def surface_area(self) -> float:
        """The area of the boundary, cavities included, m^2."""
        return self._native.surface_area()

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes `.vtu`, `.msh`, `.node` with `.ele`, or its surface as `.obj` or `.stl`.

        Groups are not written.
        """
        self._native.write(path)

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[dict[str, object]]]:
        shape: dict[str, object] = {"type": "mesh", "vertices": self.vertices, "tets": self.tets}
        shape["mid_nodes"] = self.mid_nodes if len(self.mid_nodes) else None
        shape["groups"] = [{"name": name, **vars(group)} for name, group in self.groups.items()]
        return self._from_table, (shape,)

    def __repr__(self) -> str:
        return f"<pliant.TetMesh of {len(self.vertices)} vertices and {len(self.tets)} tetrahedra>"


SurfaceLike = str | os.PathLike[str] | Mapping[str, object] | TetMesh


class TetMeshBuilder:
    """Collects vertices and tetrahedra, in any order. Nothing is checked until `finish`."""

    __slots__ = ("_tets", "_vertices")

    def __init__(self) -> None:
        self._vertices: list[ArrayLike] = []
        self._tets: list[ArrayLike] = []

    def add_vertex(self, position: ArrayLike) -> int:
        """Adds a vertex, and returns its index."""
        self._vertices.append(copy.copy(position))
        return len(self._vertices) - 1

    def add_tet(self, vertices: ArrayLike) -> int:
        """Adds a tetrahedron on four vertices, and returns its index."""
        self._tets.append(copy.copy(vertices))
        return len(self._tets) - 1

    def finish(self) -> TetMesh:
        """The mesh so far. A tetrahedron of negative volume has its second and third index swapped.

        `MeshError` names the first tetrahedron that is flat, repeated, the third on a face, or on a
        vertex that is not there. Lesser faults get a `SceneWarning`.
        """
        return TetMesh._of("mesh", vertices=self._vertices, tets=self._tets)._warned()
