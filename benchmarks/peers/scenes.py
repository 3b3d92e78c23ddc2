"""The scenes of the race, as plain arrays. SI units, with gravity along -z."""

import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inspection import volumes

Array = NDArray[Any]
#: Vertices, with tetrahedra or with triangles.
Mesh = tuple[Array, Array]

DURATION = 2.0
SLAB_HALF = (1.0, 1.0, 0.1)
SLAB_MASS = 2000.0
#: Of its centre: the underside starts 0.5 m above the ball.
SLAB_HEIGHT = 1.6
#: The radii of a link's ring and of its wire.
RING, WIRE = 0.05, 0.01
#: Links start with 5 mm of slack.
PITCH = 0.075


@dataclass
class Scene:
    """Bodies of one material. Those of the `chain` are rigid, and its first is fixed."""

    name: str
    bodies: list[Mesh]
    young: float = 0.0
    poisson: float = 0.0
    density: float = 1000.0
    friction: float = 0.4
    pinned: Array = field(default_factory=lambda: np.zeros(0, int))

    @property
    def has_floor(self) -> bool:
        """Whether the plane z = 0 is in it."""
        return self.name in ("slab", "pile")


def lumped_masses(points: Array, tets: Array, density: float) -> Array:
    """The mass at each vertex."""
    quarters = np.repeat(volumes(points, tets) * density / 4, 4)
    return np.bincount(tets.ravel(), quarters, len(points))


def _oriented(points: Array, corners: ArrayLike) -> Mesh:
    tets: Array = np.array(corners, np.int32)
    inverted = volumes(points, tets) < 0
    tets[inverted] = tets[inverted][:, [0, 2, 1, 3]]
    return points, tets


def _split(first: int, strides: Array) -> list[Array]:
    """Kuhn's six tetrahedra around the diagonal of a cell."""
    orders = itertools.permutations(range(3))
    return [first + np.r_[0, np.cumsum(strides[list(order)])] for order in orders]


def box(size: list[float], cells: list[int]) -> Mesh:
    """A box with a corner at the origin."""
    axes = [np.linspace(0, side, count + 1) for side, count in zip(size, cells, strict=True)]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, 3)
    strides = np.array([(cells[1] + 1) * (cells[2] + 1), cells[2] + 1, 1])
    firsts = (int(np.dot(cell, strides)) for cell in np.ndindex(*cells))
    return _oriented(points, [tet for first in firsts for tet in _split(first, strides)])


def ball(radius: float, cells: int = 8) -> Mesh:
    """A cube that is split with mirror symmetry, and mapped onto a ball."""
    points = box([2, 2, 2], [cells] * 3)[0] - 1
    strides = np.array([(cells + 1) ** 2, cells + 1, 1])
    tets = []
    for cell in np.ndindex(cells, cells, cells):
        low = np.array(cell) < cells // 2
        tets += _split(int(np.dot(low + cell, strides)), np.where(low, -strides, strides))
    shell = np.maximum(np.abs(points).max(1, keepdims=True), 1e-12)
    outward = np.tan(points / shell * np.pi / 4)
    outward /= np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-12)
    return _oriented(radius * shell * outward, tets)


def link(around: int = 32, across: int = 16) -> Mesh:
    """A torus about the y axis."""
    angles = [np.arange(count) * 2 * np.pi / count for count in (around, across)]
    u, v = np.meshgrid(*angles, indexing="ij")
    reach = RING + WIRE * np.cos(v)
    points = np.stack([reach * np.cos(u), WIRE * np.sin(v), reach * np.sin(u)], -1)
    triangles = []
    for i, j in np.ndindex(around, across):
        steps = ((0, 0), (1, 0), (1, 1), (0, 1))
        a, b, c, d = ((i + p) % around * across + (j + q) % across for p, q in steps)
        triangles += [[a, c, b], [a, d, c]]
    return points.reshape(-1, 3), np.array(triangles, np.int32)


def cantilever(cells: tuple[int, int, int] = (40, 4, 4)) -> Scene:
    """A beam of 1 m that sags from a wall."""
    points, tets = box([1, 0.1, 0.1], list(cells))
    pinned = np.flatnonzero(points[:, 0] < 1e-9)
    return Scene("cantilever", [(points, tets)], 1e8, 0.3, friction=0.0, pinned=pinned)


def slab(young: float = 1.3e6) -> Scene:
    """A slab of 2 t that falls on a ball of 3,072 tetrahedra."""
    points, tets = ball(0.5)
    return Scene("slab", [(points + np.array([0, 0, 0.5]), tets)], young, 0.45)


def pile() -> Scene:
    """Eight soft cubes in a crooked tower."""
    points, tets = box([0.2] * 3, [5] * 3)
    places = [
        [0.03 * (-1) ** i - 0.1, 0.02 * (-1) ** (i // 2) - 0.1, 0.05 + 0.25 * i] for i in range(8)
    ]
    return Scene("pile", [(points + place, tets) for place in np.array(places)], 1e5, 0.4)


def chain() -> Scene:
    """Five steel links of 1,024 triangles that hang from a sixth."""
    points, triangles = link()
    poses = [points, points[:, [1, 0, 2]] * [-1, 1, 1]]
    links = [(poses[i % 2] + np.array([0, 0, 1 - PITCH * i]), triangles) for i in range(6)]
    return Scene("chain", links, density=7850.0)
