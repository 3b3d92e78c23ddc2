"""Measures how right the frames of a run are.

A depth is that of vertices at the frames, so it misses edges that cross. The IPC Toolkit finds
those.
"""

import itertools

import numpy as np

from inspection import boundary, surfaces_cross, volumes

from .scenes import RING, SLAB_HALF, WIRE, Array, Scene
from .timing import Frame


def score(scene: Scene, frames: list[Frame]) -> dict[str, float]:
    """The measures of a scene, by name. Lengths are in m."""
    measure = {"cantilever": _cantilever, "slab": _slab, "pile": _pile, "chain": _chain}
    found = measure[scene.name](scene, frames)
    if scene.name != "chain":
        ends = zip(frames[-1][0], scene.bodies, strict=True)
        found["inverted"] = sum(int((volumes(x, tets) <= 0).sum()) for x, (_, tets) in ends)
    if scene.has_floor:
        lowest = min(points[:, 2].min() for bodies, _ in frames for points in bodies)
        found["depth"] = max(found["depth"], -lowest)
    return found


def _cantilever(scene: Scene, frames: list[Frame]) -> dict[str, float]:
    rest = scene.bodies[0][0]
    tip = rest[:, 0] > 1 - 1e-9
    return {"depth": 0.0, "sag": (rest[tip, 2] - frames[-1][0][0][tip, 2]).mean()}


def _slab(_: Scene, frames: list[Frame]) -> dict[str, float]:
    under = np.array([height for _, height in frames]) - SLAB_HALF[2]
    tops = [ball[(np.abs(ball[:, :2]) < 1).all(1), 2].max(initial=0) for (ball,), _ in frames]
    turn = int(np.argmax(np.r_[np.diff(under) > 0, True]))
    return {
        "depth": max(0.0, (tops - under).max()),
        "lowest": under.min(),
        "rebound": under[turn:].max(),
        "last": under[-1],
    }


def _pile(scene: Scene, frames: list[Frame]) -> dict[str, float]:
    triangles = boundary(scene.bodies[0][1])
    skin = np.unique(triangles)
    pairs = (pair for bodies, _ in frames[1::2] for pair in itertools.permutations(bodies, 2))
    return {
        "depth": max(_depth_inside(a[skin], b, triangles) for a, b in pairs),
        "crossings": _crossing_frames(triangles, frames),
        "top": max(points[:, 2].max() for points in frames[-1][0]),
    }


def _chain(scene: Scene, frames: list[Frame]) -> dict[str, float]:
    centres = np.array([[points.mean(0) for points in links] for links, _ in frames])
    pitches = np.linalg.norm(np.diff(centres, axis=1), axis=2).max(1)
    pairs = (pair for links, _ in frames for pair in itertools.pairwise(links))
    return {
        "depth": max(0.0, *(_depth_in_link(*pair) for pair in pairs)),
        "crossings": _crossing_frames(scene.bodies[0][1], frames),
        "widest": pitches.max(),
        "pitch": pitches[-1],
    }


def _dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i", a, b))


def _depth_in_link(points: Array, link: Array) -> float:
    """By the torus that fits the link."""
    arms = points - link.mean(0)
    height = arms @ np.linalg.eigh(np.cov(link.T))[1][:, 0]
    reach = np.sqrt(np.maximum(_dot(arms, arms) - height**2, 0))
    return float((WIRE - np.hypot(reach - RING, height)).max())


def _depth_inside(points: Array, vertices: Array, triangles: Array) -> float:
    """The greatest distance from a closed surface, of the points that it winds around."""
    points = points[((points > vertices.min(0)) & (points < vertices.max(0))).all(1)]
    a, b, c = (vertices[triangles[:, corner]][None] - points[:, None] for corner in range(3))
    la, lb, lc = (np.sqrt(_dot(arm, arm)) for arm in (a, b, c))
    cosine = la * lb * lc + _dot(a, b) * lc + _dot(b, c) * la + _dot(c, a) * lb
    inside = np.abs(np.arctan2(_dot(a, np.cross(b, c)), cosine).sum(1)) > np.pi
    if not inside.any():
        return 0.0
    a, b, c = a[inside], b[inside], c[inside]
    normal = np.cross(b - a, c - a)
    over, to_edge = np.ones(a.shape[:2], bool), np.full(a.shape[:2], np.inf)
    for u, v in ((a, b), (b, c), (c, a)):
        over &= _dot(np.cross(u, v), normal) >= 0
        along = np.clip(-_dot(u, v - u) / (_dot(v - u, v - u) + 1e-300), 0, 1)
        to_edge = np.minimum(to_edge, np.linalg.norm(u + along[..., None] * (v - u), axis=-1))
    to_plane = np.abs(_dot(a, normal)) / np.sqrt(_dot(normal, normal) + 1e-300)
    return float(np.where(over, to_plane, to_edge).min(1).max())


def _crossing_frames(triangles: Array, frames: list[Frame]) -> int:
    """Of every fourth frame, how many have two bodies that cross. All have these triangles."""
    return sum(surfaces_cross([(own, triangles) for own in bodies]) for bodies, _ in frames[::4])
