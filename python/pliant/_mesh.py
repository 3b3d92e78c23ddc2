"""Meshes of tetrahedra."""

import os
from typing import Self

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, Indices


class TetMesh:
    """A checked mesh of four-node tetrahedra, all of positive volume. It can be a body's `shape`.

    Vertices and tetrahedra keep the order in which they were given, and are counted from 0.
    """

    __slots__ = ("_native",)

    def __init__(self, vertices: ArrayLike, tets: ArrayLike) -> None:
        """Checks a mesh. A tetrahedron of negative volume has two of its corners swapped."""
        self._native = _native.TetMesh({"type": "mesh", "vertices": vertices, "tets": tets})

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Reads TetGen files (either of the two, or their base name) or a Gmsh file."""
        return cls._wrap(_native.TetMesh.read(path))

    @classmethod
    def box(cls, half_extents: ArrayLike, cells: ArrayLike | None = None) -> Self:
        """A box about the origin. `cells` is one count, or one for each axis."""
        shape = {"type": "box", "half_extents": half_extents, "cells": cells}
        return cls._wrap(_native.TetMesh(shape))

    @classmethod
    def sphere(cls, radius: float | str, resolution: float = 0.5) -> Self:
        """A ball about the origin, from coarse at a resolution of 0 to fine at 1."""
        shape = {"type": "sphere", "radius": radius, "resolution": resolution}
        return cls._wrap(_native.TetMesh(shape))

    @classmethod
    def _wrap(cls, native: _native.TetMesh) -> Self:
        mesh = cls.__new__(cls)
        mesh._native = native
        return mesh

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
    def volume(self) -> float:
        """The volume, m^3."""
        return self._native.volume()

    @property
    def surface_area(self) -> float:
        """The area of the boundary, cavities included, m^2."""
        return self._native.surface_area()

    def __reduce__(self) -> tuple[type[Self], tuple[Floats, Indices]]:
        return type(self), (self.vertices, self.tets)

    def __repr__(self) -> str:
        return f"<pliant.TetMesh of {len(self.vertices)} vertices and {len(self.tets)} tetrahedra>"
