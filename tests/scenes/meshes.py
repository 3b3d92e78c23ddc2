"""Meshes made without the engine, as tables for the `shape` key."""

import itertools

import numpy as np

from inspection import volumes


def tet_shape(vertices, tets):
    tets = np.array(tets)
    inverted = volumes(vertices, tets) < 0
    tets[inverted] = tets[inverted][:, [0, 2, 1, 3]]
    return {"type": "mesh", "vertices": vertices, "tets": tets}


def triangle_shape(vertices, triangles):
    return {"type": "mesh", "vertices": np.array(vertices, float), "triangles": np.array(triangles)}


def lattice(size, cells):
    """The vertices of a grid from the origin to `size`, and the step in index along each axis."""
    axes = [np.linspace(0, length, count + 1) for length, count in zip(size, cells, strict=True)]
    vertices = np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, 3)
    return vertices, np.array([(cells[1] + 1) * (cells[2] + 1), cells[2] + 1, 1])


def kuhn_cell(corner, stride):
    """The six tetrahedra around the diagonal that leaves the vertex `corner`."""
    orders = itertools.permutations(range(3))
    return [corner + np.r_[0, np.cumsum(stride[list(order)])] for order in orders]


def kuhn_box(size, cells, keep=lambda cell: True):
    """A box from the origin to `size`, every cell split the same way."""
    vertices, stride = lattice(size, cells)
    kept = filter(keep, np.ndindex(*cells))
    tets = np.concatenate([kuhn_cell(np.dot(cell, stride), stride) for cell in kept])
    used, renumbered = np.unique(tets, return_inverse=True)
    return tet_shape(vertices[used], renumbered.reshape(-1, 4))


def mirrored_cube(cells):
    """A cube from the origin to (2, 2, 2), split with mirror symmetry."""
    vertices, stride = lattice([2] * 3, [cells] * 3)
    tets = []
    for cell in np.ndindex(cells, cells, cells):
        low = np.array(cell) < cells // 2
        tets += kuhn_cell(np.dot(cell + low, stride), np.where(low, -stride, stride))
    return tet_shape(vertices, tets)


def ball(radius, cells=8):
    """That cube, mapped onto a ball."""
    cube = mirrored_cube(cells)
    vertices, tets = cube["vertices"] - 1, cube["tets"]
    shell = np.maximum(np.abs(vertices).max(1, keepdims=True), 1e-12)
    directions = np.tan(vertices / shell * np.pi / 4)
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-12)
    return tet_shape(radius * shell * directions, tets)


def hairpin():
    """Two arms along x, 0.2 m long and 10 mm thick, joined at x = 0, with 20 mm between them."""
    return kuhn_box([0.2, 0.03, 0.04], [20, 3, 4], lambda cell: cell[0] < 2 or cell[2] in (0, 3))


def split_quads(quads):
    return [triangle for a, b, c, d in quads for triangle in ((a, b, c), (a, c, d))]


def sheet(size, cells):
    """A rectangle about the origin that faces +z, with two triangles in each cell."""
    vertices, (along, across, _) = lattice([*size, 0], [*cells, 0])
    corners = [i * along + j * across for i, j in np.ndindex(*cells)]
    quads = [(first, first + along, first + along + across, first + across) for first in corners]
    return triangle_shape(vertices - vertices.mean(0), split_quads(quads))


def square(half_width, height):
    return [
        (x * half_width, y * half_width, height) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]


def spike(half_width, height):
    """A pyramid that points up, with its tip at the origin."""
    sides = [(corner, (corner + 1) % 4, 4) for corner in range(4)]
    base = split_quads([(3, 2, 1, 0)])
    return triangle_shape([*square(half_width, -height), (0, 0, 0)], sides + base)


def open_bin(half_width, height):
    """A floor at z = 0 and four walls, all facing inward."""
    walls = [(corner, corner + 4, (corner + 1) % 4 + 4, (corner + 1) % 4) for corner in range(4)]
    vertices = square(half_width, 0) + square(half_width, height)
    return triangle_shape(vertices, split_quads([(0, 1, 2, 3), *walls]))


def rod(radius, length, facets=8):
    """A prism along y, with vertices at its ends only, and an edge on top."""
    angles = np.arange(facets) * 2 * np.pi / facets
    ring = [(radius * np.sin(angle), radius * np.cos(angle)) for angle in angles]
    vertices = [(x, y, z) for y in (-length / 2, length / 2) for x, z in ring]
    sides = [(i, (i + 1) % facets, (i + 1) % facets + facets, i + facets) for i in range(facets)]
    near_cap = [(0, i + 1, i) for i in range(1, facets - 1)]
    far_cap = [(facets, facets + i, facets + i + 1) for i in range(1, facets - 1)]
    return triangle_shape(vertices, split_quads(sides) + near_cap + far_cap)


def ring(inner, outer, length, facets=64):
    """A tube along y."""
    section = [(inner, -length / 2), (outer, -length / 2), (outer, length / 2), (inner, length / 2)]
    angles = np.arange(facets) * 2 * np.pi / facets
    vertices = [(r * np.sin(angle), y, r * np.cos(angle)) for angle in angles for r, y in section]
    steps = ((0, 0), (1, 0), (1, 1), (0, 1))
    quads = [
        [(i + di) % facets * 4 + (j + dj) % 4 for di, dj in steps] for i, j in np.ndindex(facets, 4)
    ]
    return triangle_shape(vertices, split_quads(quads))
