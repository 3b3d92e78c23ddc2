"""How the cost of `shrink` grows with the mesh: python benchmarks/shrinking.py.

The tube is all long slivers, narrower than its thickness; the box has square cells.
"""

import time
from typing import Any

import numpy as np

import pliant


def tube(triangles: int) -> dict[str, Any]:
    """A tube with vertices on its four rims only."""
    facets = triangles // 8
    angles = np.repeat(np.arange(facets) * 2 * np.pi / facets, 4)
    radii, heights = np.tile([[0.9, 1, 1, 0.9], [0, 0, 1, 1]], facets)
    vertices = np.stack([radii * np.cos(angles), radii * np.sin(angles), heights], 1)
    a = np.arange(4 * facets)
    d = a // 4 * 4 + (a + 1) % 4
    b, c = (a + 4) % len(a), (d + 4) % len(a)
    faces = np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)])
    return {"type": "mesh", "vertices": vertices, "triangles": faces}


def box(triangles: int) -> dict[str, Any]:
    """A unit cube."""
    return {"type": "box", "half_extents": [0.5] * 3, "cells": round((triangles / 12) ** 0.5)}


def loading_time(shape: dict[str, Any], *, shrink: bool) -> float:
    """The processor time that a world of one such part takes to build."""
    scene = pliant.Scene(thickness=0.002)
    scene.add_rigid("part", shape=shape, shrink=shrink)
    start = time.process_time()
    pliant.World(scene, threads=1)
    return time.process_time() - start


if __name__ == "__main__":
    print("| Shape | Triangles | Loading with `shrink`, over that without |\n| --- | --- | --- |")
    for make in (tube, box):
        for count in (10_000, 40_000, 160_000):
            plain, shrunk = (loading_time(make(count), shrink=own) for own in (False, True))
            print(f"| {make.__name__} | {count} | {shrunk / plain:.1f} |")
