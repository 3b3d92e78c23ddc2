"""A ball falls into a membrane: a grid of spheres with a fixed rim, under a sheet of triangles.

`python examples/membrane.py FOLDER` also records the run there, with its report.
"""

import sys

import numpy as np

import pliant

SIDE, SPACING = 9, 0.02


def grid(count: int, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Points in a square around the origin, and their numbers by row and column."""
    steps = spacing * (np.arange(count) - (count - 1) / 2)
    points = np.array([[x, y, 0] for x in steps for y in steps])
    return points, np.arange(count**2).reshape(count, count)


def membrane() -> pliant.World:
    """The membrane, with the ball above it."""
    centers, at = grid(SIDE, SPACING)
    nodes = [
        {"position": center, "radius": "4 mm", "mass": "1 g", "fixed": node not in at[1:-1, 1:-1]}
        for node, center in enumerate(centers)
    ]
    links = [
        {"nodes": pair, "elongation": "200 N/m", "flexion": 1e-4, "torsion": 1e-4}
        for lines in (at, at.T)
        for pair in zip(lines[:-1].flat, lines[1:].flat, strict=True)
    ]
    vertices, at = grid(3 * SIDE - 2, SPACING / 3)
    a, b, c, d = (own.ravel() for own in (at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, 1:]))
    triangles = np.vstack([np.column_stack([a, b, c]), np.column_stack([a, c, d])])
    skin = {"type": "mesh", "vertices": vertices, "triangles": triangles}

    scene = pliant.Scene()
    scene.add_skeleton("membrane", nodes=nodes, links=links, skin=skin, damping_time="20 ms")
    ball = {"type": "sphere", "radius": "30 mm"}
    scene.add_rigid("ball", shape=ball, mass="100 g", position=[0, 0, "50 mm"])
    return pliant.World(scene, threads=1)


if __name__ == "__main__":
    world = membrane()
    recorder = pliant.Recorder(world, sys.argv[1]) if len(sys.argv) > 1 else None
    for _ in range(8):
        (recorder or world).step(10)
        hit = world["membrane"].intersect_segment([0, 0, 1], [0, 0, -1])
        assert hit is not None
        force = world.contact_force("ball")[2]
        print(f"{world.time:.1f} s: sags by {-1e3 * hit.point[2]:.1f} mm, bears {force:.3f} N")
    if recorder:
        recorder.finish()
