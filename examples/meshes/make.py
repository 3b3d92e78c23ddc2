"""Writes the examples' shapes and animations: `python make.py [FOLDER]`. Needs numpy."""

import struct
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Surface = tuple[Points, list[list[int]]]

# The bracket, in millimetres: a strip that runs down a wall, round a bend, and out along x.
THICKNESS, WIDTH, BEND_RADIUS = 6.0, 40.0, 11.0
UPRIGHT, ARM = 35.0, 45.0
BEND = BEND_RADIUS * np.pi / 2
HOLE_RADIUS, HOLE_SIDES = 4.5, 32


def flat_bracket() -> Surface:
    """The strip before it is bent, in two dimensions: two bolt holes, and an eye at the far end."""
    end = UPRIGHT + BEND + ARM
    along = [0, 20, *np.linspace(UPRIGHT, UPRIGHT + BEND, 13), end - 20, end]
    across = np.linspace(-WIDTH / 2, WIDTH / 2, 3)
    points = [np.array([s, y]) for s in along for y in across]
    triangles = []

    def pierce(outline: list[int], center: Points) -> None:
        """Fans a convex outline to a hole: each corner takes the sides that face it."""
        angles = 2 * np.pi * np.arange(HOLE_SIDES) / HOLE_SIDES
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        toward = np.array([points[corner] - center for corner in outline])
        toward /= np.linalg.norm(toward, axis=1)[:, None]
        middles = rays + np.roll(rays, -1, axis=0)
        owners = [outline[np.argmax(toward @ middle)] for middle in middles]
        first = len(points)
        points.extend(center + HOLE_RADIUS * rays)
        for side, owner in enumerate(owners):
            triangles.append([first + side, owner, first + (side + 1) % HOLE_SIDES])
            if owners[side - 1] != owner:
                triangles.append([first + side, owners[side - 1], owner])

    for row in range(len(along) - 2):
        for a in (3 * row, 3 * row + 1):
            if row == 0:
                pierce([a, a + 3, a + 4, a + 1], (points[a] + points[a + 4]) / 2)
            else:
                triangles += [[a, a + 3, a + 4], [a, a + 4, a + 1]]
    a = 3 * (len(along) - 2)
    pierce([a, a + 3, a + 4, a + 5, a + 2, a + 1], np.array([end - 10, 0]))
    return np.array(points), triangles


def bracket() -> Surface:
    """Its back is in the plane x = 0, and the underside of its arm in z = 0."""
    flat, top = flat_bracket()
    s, y = flat.T
    turn = np.clip(s - UPRIGHT, 0, BEND) / BEND_RADIUS
    outer = BEND_RADIUS + THICKNESS / 2

    def layer(radius: float) -> Points:
        x = outer - radius * np.cos(turn) + np.maximum(s - UPRIGHT - BEND, 0)
        z = outer - radius * np.sin(turn) + np.maximum(UPRIGHT - s, 0)
        return np.column_stack([x, y, z])

    count = len(flat)
    edges = {(face[k - 1], face[k]) for face in top for k in range(3)}
    rim = sorted((a, b) for a, b in edges if (b, a) not in edges)
    bottom = [[c + count, b + count, a + count] for a, b, c in top]
    walls = [face for a, b in rim for face in ([b, a, a + count], [b, a + count, b + count])]
    return np.vstack([layer(outer - THICKNESS), layer(outer)]), top + bottom + walls


# The bear, in metres, for y >= 0: capsules, as their two ends and their radius.
LIMBS = [
    ([0, 0, 0.27], [0, 0, 0.40], 0.27),
    ([0.02, 0, 0.78], [0.02, 0, 0.78], 0.21),
    ([0.15, 0, 0.74], [0.21, 0, 0.73], 0.085),
    ([0, 0.17, 0.94], [0, 0.17, 0.94], 0.07),
    ([0.02, 0.22, 0.52], [0.20, 0.38, 0.42], 0.085),
    ([0.05, 0.15, 0.11], [0.38, 0.28, 0.11], 0.11),
]


def bear_distance(points: Points) -> Points:
    """About the distance to the bear, negative inside: its limbs, blended where they meet."""
    points = np.where([False, True, False], np.abs(points), points)
    total = np.zeros(points.shape[:-1])
    for start, end, radius in LIMBS:
        axis = np.subtract(end, start)
        share = np.clip((points - start) @ axis / (axis @ axis + 1e-12), 0, 1)
        distance = np.linalg.norm(points - start - share[..., None] * axis, axis=-1) - radius
        total += np.exp(-distance / 0.015)
    return -0.015 * np.log(total)


def bear(cell: float = 0.05) -> Surface:
    """A surface net: a vertex in each cell that the surface cuts, and a quad for each cut edge."""
    origin = np.array([-8, -11.5, -2.3]) * cell
    inside = bear_distance(origin + cell * np.moveaxis(np.indices((21, 24, 25)), 0, -1)) < 0
    cells: dict[tuple[int, ...], int] = {}
    triangles = []
    for axis in range(3):
        u, v = np.eye(3, dtype=int)[[(axis + 1) % 3, (axis + 2) % 3]]
        for node in np.argwhere(np.diff(inside, axis=axis)):
            around = [node - u - v, node - v, node, node - u][:: 1 if inside[tuple(node)] else -1]
            a, b, c, d = (cells.setdefault(tuple(own), len(cells)) for own in around)
            triangles += [[a, b, c], [a, c, d]]
    points = origin + cell * (np.array(list(cells)) + 0.5)
    corners = np.array(triangles)
    for _ in range(6):
        sums = np.zeros_like(points)
        np.add.at(sums, corners, points[corners].mean(axis=1, keepdims=True))
        points = sums / np.bincount(corners.ravel())[:, None]
        steps = 1e-4 * np.eye(3)
        slope = np.column_stack(
            [bear_distance(points + d) - bear_distance(points - d) for d in steps]
        )
        points -= (bear_distance(points) / np.linalg.norm(slope, axis=1))[:, None] * slope
    return points - [0, 0, points[:, 2].min()], triangles


# The bear's bones: the two ends of each, and its radius. Each turns about its first end.
BONES: dict[str, tuple[list[float], list[float], float]] = {
    "spine": ([0, 0, 0.15], [0, 0, 0.55], 0.08),
    "head": ([0, 0, 0.58], [0.02, 0, 0.82], 0.06),
    "left arm": ([0.02, 0.22, 0.52], [0.20, 0.38, 0.42], 0.03),
    "right arm": ([0.02, -0.22, 0.52], [0.20, -0.38, 0.42], 0.03),
    "left leg": ([0.05, 0.15, 0.11], [0.38, 0.28, 0.11], 0.04),
    "right leg": ([0.05, -0.15, 0.11], [0.38, -0.28, 0.11], 0.04),
}
RINGS, SIDES = 4, 4


def bones() -> Surface:
    """An open tube for each bone."""
    points: list[Points] = []
    triangles = []
    for start, end, radius in BONES.values():
        along = np.subtract(end, start)
        sideways = np.cross(along, [0, 1, 0])
        across = np.array([sideways, np.cross(along, sideways)])
        across /= np.linalg.norm(across, axis=1)[:, None]
        for ring, center in enumerate(np.linspace(start, end, RINGS)):
            first = len(points)
            for side, angle in enumerate(2 * np.pi * np.arange(SIDES) / SIDES):
                points.append(center + radius * np.array([np.cos(angle), np.sin(angle)]) @ across)
                a, b = first + side, first + (side + 1) % SIDES
                triangles += [[a - SIDES, b - SIDES, b], [a - SIDES, b, a]] if ring else []
    return np.array(points), triangles


def turned(points: Points, pivot: Sequence[float], axis: int, angle: float | Points) -> Points:
    """About a line along a coordinate axis, by one angle or by one for each point."""
    u, v = (axis + 1) % 3, (axis + 2) % 3
    arms: Points = points - np.array(pivot)
    plane = (arms[:, u] + 1j * arms[:, v]) * np.exp(1j * angle)
    arms[:, u], arms[:, v] = plane.real, plane.imag
    arms += pivot
    return arms


def dance(frames: int = 24) -> Points:
    """One loop of the bones: two hops, a twist to each side, and flapping arms."""
    poses = []
    for phase in 2 * np.pi * np.arange(frames) / frames:
        hop = np.sin(phase) ** 2
        parts = dict(zip(BONES, np.split(bones()[0], len(BONES)), strict=True))
        for name, angle in [("left arm", 0.6 * hop), ("right arm", -0.6 * hop)]:
            parts[name] = turned(parts[name], BONES[name][0], 0, angle)
        pose = turned(np.vstack(list(parts.values())), [0, 0, 0], 2, 0.4 * np.sin(phase) * hop)
        poses.append(pose + np.array([0, 0, 0.15 * hop]))
    return np.array(poses)


def bone_weights() -> Points:
    """Firm but for the head and the left arm, which hang loose."""
    weights = [0.1 if name in ("head", "left arm") else 1 for name in BONES]
    return np.repeat(weights, RINGS * SIDES)


def bow() -> Points:
    """Two frames of the bear's own vertices: at rest, then bowing and looking to its left."""
    points = bear()[0]
    height = np.clip((points[:, 2] - 0.2) / 0.6, 0, 1)
    share = height**2 * (3 - 2 * height)
    looking = turned(points, [0, 0, 0], 2, 0.7 * share)
    return np.array([points, turned(looking, [0, 0, 0.3], 1, 0.6 * share)])


def write_pc2(path: Path, frames: Points) -> None:
    """A point cache, with one sample for each frame."""
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, frames.shape[1], 0, 1, len(frames))
    path.write_bytes(header + frames.astype("<f4").tobytes())


def write_stl(path: Path, surface: Surface) -> None:
    """Binary, with normals left to the reader."""
    points, triangles = surface
    records = [struct.pack("<12fH", 0, 0, 0, *points[face].ravel(), 0) for face in triangles]
    path.write_bytes(b"millimetres".ljust(80) + struct.pack("<I", len(records)) + b"".join(records))


def write_obj(path: Path, surface: Surface) -> None:
    """To a tenth of a millimetre."""
    points, triangles = surface
    lines = [f"v {x:.4f} {y:.4f} {z:.4f}\n" for x, y, z in points]
    path.write_text("".join(lines + [f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in triangles]))


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    write_stl(folder / "bracket.stl", bracket())
    write_obj(folder / "bear.obj", bear())
    write_obj(folder / "bones.obj", bones())
    write_pc2(folder / "dance.pc2", dance())
    write_pc2(folder / "bow.pc2", bow())
    np.save(folder / "bone_weights.npy", bone_weights())
