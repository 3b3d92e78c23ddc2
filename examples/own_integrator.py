"""Drapes a cloth over a ball, with a time stepper of its own and Pliant's contact query.

The stepper is position-based dynamics. The query tells it which points to push apart, and stops any
move that would take a triangle through another.

    python examples/own_integrator.py
"""

import numpy as np
from numpy.typing import NDArray

import pliant

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

STEP = 0.004
THICKNESS = 0.003
RADIUS = 0.1


def square(cells: int, side: float) -> tuple[Floats, Indices]:
    """The vertices and triangles of a level sheet, whose diagonals alternate."""
    along = np.linspace(-side / 2, side / 2, cells + 1)
    vertices = np.array([[x, y, 0.0] for y in along for x in along])
    triangles = []
    for row, column in np.ndindex(cells, cells):
        first = row * (cells + 1) + column
        ring = [first, first + 1, first + cells + 2, first + cells + 1]
        a, b, c, d = np.roll(ring, (row + column) % 2)
        triangles += [[a, b, c], [a, c, d]]
    return vertices, np.array(triangles)


def averaged(count: int, vertices: Indices, shifts: Floats) -> Floats:
    """For each vertex, the mean of the shifts that are asked of it."""
    total = np.zeros((count, 3))
    np.add.at(total, vertices, shifts)
    return total / np.maximum(np.bincount(vertices, minlength=count), 1)[:, None]


def keep_lengths(goal: Floats, edges: Indices, lengths: Floats) -> None:
    """Moves `goal` toward giving each edge its length."""
    along = goal[edges[:, 1]] - goal[edges[:, 0]]
    excess = along * (1 - lengths / np.linalg.norm(along, axis=1))[:, None]
    goal += averaged(len(goal), edges.T.ravel(), 0.75 * np.concatenate([excess, -excess]))


def keep_apart(goal: Floats, start: Floats, contacts: pliant.ContactPoints, cloth: int) -> None:
    """Moves `goal` toward leaving no overlap at the contacts that were found at `start`."""
    # A normal pushes the first body and pulls the second. Only the cloth can move.
    weights = contacts.weights * ((contacts.bodies == cloth) * [1, -1])[:, :, None]
    vertices = np.where(weights != 0, contacts.vertices, 0)
    opened = np.einsum("nsv,nsvx,nx->n", weights, (goal - start)[vertices], contacts.normals)
    pushes = np.maximum(contacts.overlaps - opened, 0) / (weights**2).sum(axis=(1, 2))
    shares = weights * pushes[:, None, None]
    shifts = shares[..., None] * contacts.normals[:, None, None]
    goal += averaged(len(goal), vertices[shares != 0], shifts[shares != 0])


def drape(steps: int) -> pliant.ContactQuery:
    """Drops the cloth, and returns the query as it is after some steps."""
    vertices, triangles = square(12, 0.4)
    query = pliant.ContactQuery()
    sheet = {"type": "mesh", "vertices": vertices, "triangles": triangles}
    height = 2.3 * RADIUS
    cloth = query.add(
        "cloth", shape=sheet, thickness=THICKNESS, position=[0, 0, height], deforms=True
    )
    ball = {"type": "sphere", "radius": RADIUS}
    query.add("ball", shape=ball, thickness=THICKNESS, position=[0, 0, RADIUS], kinematic=True)
    query.add("floor", shape={"type": "plane"}, thickness=THICKNESS)

    edges = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    lengths = np.linalg.norm(vertices[edges[:, 1]] - vertices[edges[:, 0]], axis=1)
    velocities = np.zeros_like(vertices)
    for _ in range(steps):
        start = query.vertices("cloth")
        velocities = 0.99 * velocities + STEP * np.array([0, 0, -9.81])
        goal = start + STEP * velocities
        contacts = query.contacts(margin=2 * STEP * np.abs(velocities).max())
        for _ in range(10):
            keep_lengths(goal, edges, lengths)
            keep_apart(goal, start, contacts, cloth)
        query.advance({"cloth": goal})
        velocities = (query.vertices("cloth") - start) / STEP
    return query


if __name__ == "__main__":
    draped = drape(150)
    heights, touching = draped.vertices("cloth")[:, 2], draped.contacts()
    print(f"The cloth hangs from {heights.max():.3f} m down to {heights.min():.3f} m.")
    print(f"It has {len(touching)} contacts; the least gap is {1e3 * touching.gaps.min():.2f} mm.")
    print(f"Pairs of bodies that cross: {len(draped.crossings())}.")
