"""The parts of a mesh, and the ways between them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, Indices
from ._errors import SceneError


class Topology:
    """Arrays with one row for each vertex, directed edge, face or tetrahedron of a mesh.

    Edge `2 i` is edge `i` of `TetMesh.edges`, and `2 i + 1` is its opposite. Face `4 t + k` lies
    opposite corner `k` of tetrahedron `t`, so an inner triangle is two faces. An index of -1 means
    that there is none. Each array is made anew when asked for: keep it in a variable.
    """

    __slots__ = ("_native", "_positions")

    def __init__(self, native: _native.TetMesh) -> None:
        self._native = native
        self._positions = native.vertices()

    def at(self, positions: ArrayLike) -> "Topology":
        """The same parts, measured with the vertices at other positions."""
        moved = Topology(self._native)
        moved._positions = _finite(positions, self._positions.shape, "positions")
        return moved

    @property
    def positions(self) -> Floats:
        """The position of each vertex, n x 3."""
        return self._positions.copy()

    @property
    def vertex_to_surface(self) -> Indices:
        """For each vertex, its number as a surface vertex, or -1."""
        return self._native.topology("vertex_to_surface")

    @property
    def surface_vertices(self) -> Indices:
        """For each surface vertex, its number as a vertex."""
        return self._native.topology("surface_vertices")

    @property
    def edges(self) -> Indices:
        """The vertices at which each directed edge starts and ends."""
        return self._native.topology("edges").reshape(-1, 2)

    @property
    def opposite_edges(self) -> Indices:
        """For each edge, the one that runs the other way."""
        return self._native.topology("opposite_edges")

    @property
    def edge_lengths(self) -> Floats:
        """The length of each edge, m."""
        start, end = self._corners(self.edges)
        return _lengths(end - start)

    def edge_distances(self, point: ArrayLike) -> Floats:
        """The distance from a point to the nearest place on each edge, ends included, m."""
        start, end = self._corners(self.edges)
        along, offset = end - start, _finite(point, (3,), "point") - start
        squares = np.maximum(np.sum(along * along, axis=1), np.finfo(np.float64).tiny)
        share = np.clip(np.sum(offset * along, axis=1) / squares, 0, 1)
        return _lengths(offset - share[:, None] * along)

    @property
    def faces(self) -> Indices:
        """The vertices of each face, counter-clockwise as seen from outside its tetrahedron."""
        return self._native.topology("faces").reshape(-1, 3)

    @property
    def face_edges(self) -> Indices:
        """The edges of each face, each from one of its vertices to the next."""
        return self._native.topology("face_edges").reshape(-1, 3)

    @property
    def face_tets(self) -> Indices:
        """The tetrahedron that each face bounds."""
        return self._native.topology("face_tets")

    @property
    def face_areas(self) -> Floats:
        """The area of each face, m^2."""
        return _lengths(self._area_vectors())

    @property
    def face_normals(self) -> Floats:
        """For each face, the unit vector that points out of its tetrahedron."""
        vectors = self._area_vectors()
        areas = np.maximum(_lengths(vectors), np.finfo(np.float64).tiny)
        return vectors / areas[:, None]

    @property
    def opposite_faces(self) -> Indices:
        """For each face, the same triangle as a face of the neighbouring tetrahedron, or -1."""
        return self._native.topology("opposite_faces")

    @property
    def face_on_surface(self) -> NDArray[np.bool_]:
        """Whether each face is on the surface, cavities included."""
        return self.face_to_surface >= 0

    @property
    def face_to_surface(self) -> Indices:
        """For each face, its number as a surface face, or -1."""
        return self._native.topology("face_to_surface")

    @property
    def surface_faces(self) -> Indices:
        """For each surface face, its number as a face."""
        return self._native.topology("surface_faces")

    @property
    def surface_triangles(self) -> Indices:
        """The surface vertices of each surface face, counter-clockwise as seen from outside."""
        return self._native.topology("surface_triangles").reshape(-1, 3)

    @property
    def tets(self) -> Indices:
        """The four vertices of each tetrahedron."""
        return self._native.tets()

    @property
    def tet_edges(self) -> Indices:
        """The edges of each tetrahedron, from corner to corner: 01, 12, 02, 03, 13 and 23."""
        return self._native.topology("tet_edges").reshape(-1, 6)

    @property
    def tet_faces(self) -> Indices:
        """For each tetrahedron, the face opposite each corner."""
        return self._native.topology("tet_faces").reshape(-1, 4)

    @property
    def tet_volumes(self) -> Floats:
        """The volume between the corners of each tetrahedron, m^3."""
        a, b, c, d = self._corners(self.tets)
        return np.asarray(np.sum(np.cross(b - a, c - a) * (d - a), axis=1) / 6)

    def _corners(self, elements: Indices) -> Floats:
        return self._positions[elements.T]

    def _area_vectors(self) -> Floats:
        a, b, c = self._corners(self.faces)
        return np.asarray(np.cross(b - a, c - a) / 2, dtype=np.float64)


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=1))


def _finite(given: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    refusal = SceneError(f"{name}: expected {' x '.join(map(str, shape))} finite numbers")
    try:
        numbers = _native.TetMesh.rows(given if len(shape) == 2 else [given])
    except SceneError:
        raise refusal from None
    if numbers.size != np.prod(shape) or not (np.abs(numbers) <= 1e50).all():
        raise refusal
    return numbers.reshape(shape)
