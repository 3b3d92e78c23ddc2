"""Geometric checks of results that share no code with the engine."""

from collections.abc import Sequence

import ipctk
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Indices = NDArray[np.int64]

# The meshes are small, and tests run side by side.
ipctk.set_num_threads(1)


def volumes(vertices: Points, tets: Indices) -> Points:
    """The signed volume of each tetrahedron."""
    return np.asarray(np.linalg.det(vertices[tets[:, 1:]] - vertices[tets[:, :1]]) / 6)


def boundary(tets: Indices) -> Indices:
    """The faces that belong to one tetrahedron only, counter-clockwise from outside."""
    sides = ([0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2])
    faces = np.concatenate([tets[:, side] for side in sides])
    _, first, count = np.unique(np.sort(faces, 1), axis=0, return_index=True, return_counts=True)
    return np.asarray(faces[first[count == 1]])


def shape_error(positions: Points, rest: Points) -> float:
    """The farthest that a vertex lies from the rest shape, after the best rigid motion."""
    positions, rest = positions - positions.mean(0), rest - rest.mean(0)
    left, _, right = np.linalg.svd(rest.T @ positions)
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    return float(np.linalg.norm(rest @ left @ right - positions, axis=1).max())


def surfaces_cross(surfaces: Sequence[tuple[Points, Indices]], *, own: bool = False) -> bool:
    """Whether, by the IPC Toolkit, an edge of one surface passes through a triangle of another.

    Each surface is its vertices and its triangles. With `own`, a surface that crosses itself
    counts too.
    """
    counts = [len(points) for points, _ in surfaces]
    starts = np.cumsum([0, *counts[:-1]])
    vertices = np.concatenate([points for points, _ in surfaces])
    triangles = np.concatenate(
        [faces + start for (_, faces), start in zip(surfaces, starts, strict=True)]
    ).astype(np.int32)
    mesh = ipctk.CollisionMesh(vertices, ipctk.edges(triangles), triangles)
    if not own:
        owners = np.repeat(np.arange(len(surfaces), dtype=np.int32), counts)
        mesh.can_collide = ipctk.make_vertex_patches_filter(owners)
    return bool(ipctk.has_intersections(mesh, vertices))


def encloses(vertices: Points, triangles: Indices, point: Points) -> bool:
    """Whether a closed surface winds round a point, by the solid angles of its triangles."""
    rays = vertices[triangles] - point
    a, b, c = (rays / np.linalg.norm(rays, axis=2, keepdims=True)).transpose(1, 0, 2)
    halves = np.arctan2((a * np.cross(b, c)).sum(1), 1 + (a * b + b * c + c * a).sum(1))
    return bool(halves.sum() > np.pi)
