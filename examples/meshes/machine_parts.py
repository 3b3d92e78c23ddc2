"""Writes the machine parts of the examples, in millimetres: `python machine_parts.py [FOLDER]`."""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

SIDES = 36
ANGLES = 2 * np.pi * np.arange(SIDES) / SIDES
PITCH = 2.0
# The corners of a ridge, as shares of the pitch along the axis, each with its radius. The two leave
# 0.2 mm of radial play.
BOLT_RIDGE = [(0.0, 6.82), (0.3125, 7.9), (0.4375, 7.9), (0.75, 6.82)]
NUT_RIDGE = [(0.4375, 8.1), (0.75, 7.02), (1.0, 7.02), (1.3125, 8.1)]
MODULE, PRESSURE_ANGLE, BACKLASH = 2.0, np.radians(20), 0.2


class Mesh:
    """A surface that grows by rows of points about the z axis."""

    def __init__(self) -> None:
        self.points: list[NDArray[np.float64]] = []
        self.triangles: list[tuple[int, int, int]] = []

    def row(self, radii: ArrayLike, heights: ArrayLike, angles: ArrayLike = ANGLES) -> list[int]:
        """Adds points, and returns their indices."""
        r, z, turn = np.broadcast_arrays(radii, heights, angles)
        first = len(self.points)
        self.points.extend(np.column_stack([r * np.cos(turn), r * np.sin(turn), z]))
        return list(range(first, len(self.points)))

    def ring(self, radii: ArrayLike, height: float, angles: ArrayLike = ANGLES) -> list[int]:
        """Adds a row that ends where it began."""
        row = self.row(radii, height, angles)
        return [*row, row[0]]

    def center(self, height: float, sides: int = SIDES) -> list[int]:
        """Adds a point on the axis, as a ring."""
        return self.row(0, height, [0]) * (sides + 1)

    def join(self, *rows: list[int]) -> None:
        """Covers the strips between rows, facing right as one goes from each to the next."""
        for lower, upper in pairwise(rows):
            for (a, b), (d, c) in zip(pairwise(lower), pairwise(upper), strict=False):
                self.triangles += [face for face in [(a, b, c), (a, c, d)] if len(set(face)) == 3]

    def thread(
        self, ridge: list[tuple[float, float]], start: float, turns: int, ends: list[list[int]]
    ) -> None:
        """Adds a right-handed thread between two rings."""
        steps = np.arange(SIDES * turns + 1) / SIDES
        rows = [
            self.row(radius, start + PITCH * (steps + share), 2 * np.pi * steps)
            for share, radius in ridge
        ]
        self.join(ends[0], rows[0][: SIDES + 1])
        self.join(*rows, rows[0][SIDES:])
        self.join(rows[3][-SIDES - 1 :], ends[1])
        # At each end a flat face closes the ridge.
        a, b, c, d = (row[0] for row in rows)
        self.triangles += [
            (a, b, c),
            (a, c, d),
            (ends[0][0], a, d),
            (ends[0][0], d, rows[0][SIDES]),
        ]
        a, b, c, d = (row[-1] for row in rows)
        below = rows[3][-SIDES - 1]
        self.triangles += [(a, c, b), (a, d, c), (ends[1][0], d, a), (ends[1][0], a, below)]

    def write(self, path: Path) -> None:
        """Writes an OBJ file."""
        lines = [f"v {x:g} {y:g} {z:g}" for x, y, z in np.round(self.points, 4) + 0.0]
        lines += [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in self.triangles]
        path.write_text("\n".join(lines) + "\n")


def hexagon(across_flats: float) -> NDArray[np.float64]:
    """Its radius at each of `ANGLES`."""
    return np.asarray(across_flats / 2 / np.cos(ANGLES % (np.pi / 3) - np.pi / 6))


def bolt() -> Mesh:
    """An M16 bolt that stands on its head."""
    mesh = Mesh()
    head = [mesh.center(0), mesh.ring(hexagon(24), 0), mesh.ring(hexagon(24), 10)]
    neck, tip = mesh.ring(6.5, 10), mesh.ring(6, 42)
    mesh.join(*head, neck)
    mesh.thread(BOLT_RIDGE, 12, 14, [neck, tip])
    mesh.join(tip, mesh.center(42))
    return mesh


def nut() -> Mesh:
    """Its nut, at the top of the thread."""
    mesh = Mesh()
    ends = [mesh.ring(8.6, 26.5), mesh.ring(8.6, 37)]
    mesh.thread(NUT_RIDGE, 26, 4, ends)
    mesh.join(ends[1], mesh.ring(hexagon(24), 37), mesh.ring(hexagon(24), 26.5), ends[0])
    mesh.triangles = [(a, c, b) for a, b, c in mesh.triangles]
    return mesh


def gear(teeth: int) -> Mesh:
    """An involute spur gear, with a tooth along x."""
    pitch = MODULE * teeth / 2
    base, root = pitch * np.cos(PRESSURE_ANGLE), pitch - 1.25 * MODULE
    rolls = np.sqrt(np.array([max(base, root), pitch + MODULE]) ** 2 / base**2 - 1)
    roll = np.sqrt(np.linspace(rolls[0] ** 2, rolls[1] ** 2, 8))
    half = (np.pi * MODULE - BACKLASH) / (4 * pitch) + np.tan(PRESSURE_ANGLE) - PRESSURE_ANGLE
    radii, widths = base * np.hypot(1, roll), half - roll + np.arctan(roll)
    if root < base:
        radii, widths = np.r_[root, radii], np.r_[1.1 * widths[0], widths]
    angles = (2 * np.pi * np.arange(teeth)[:, None] / teeth + np.r_[-widths, widths[::-1]]).ravel()
    mesh, outline = Mesh(), np.tile(np.r_[radii, radii[::-1]], teeth)
    rims = [mesh.ring(outline, height, angles) for height in (0, 10)]
    mesh.join(mesh.center(0, len(angles)), *rims, mesh.center(10, len(angles)))
    return mesh


def bowl() -> Mesh:
    """A feeder's bowl as sheets without thickness. Its track leans toward the wall."""
    mesh = Mesh()
    mesh.join(mesh.ring(150, 80), mesh.ring(150, 0), mesh.ring(115, 4), mesh.center(35))
    angles = ANGLES[:31]
    rise = 9 * angles
    mesh.join(
        mesh.row(150, rise, angles), mesh.row(115, 4 + rise, angles), mesh.row(115, 3, angles)
    )
    return mesh


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    parts = {"bolt": bolt(), "nut": nut(), "gear_18": gear(18), "gear_36": gear(36), "bowl": bowl()}
    for name, part in parts.items():
        part.write(folder / f"{name}.obj")
