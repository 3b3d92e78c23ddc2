"""Skeletons of equal spheres, built by hand."""

import itertools

import numpy as np

RADIUS = 0.005
THICKNESS = 1e-4


def linked(points, reach=2.1 * RADIUS, fixed=()):
    """The keys of a skeleton with a sphere at each point, and a link between those within reach."""
    points = np.asarray(points, float)
    pairs = itertools.combinations(range(len(points)), 2)
    return {
        "nodes": [
            {"position": point, "radius": RADIUS, "fixed": index in fixed}
            for index, point in enumerate(points)
        ],
        "links": [
            {"nodes": [a, b]} for a, b in pairs if np.linalg.norm(points[a] - points[b]) < reach
        ],
    }


def chain(count, fixed=()):
    """Spheres that touch in a row along x."""
    return linked(np.outer(np.arange(count), [2 * RADIUS, 0, 0]), fixed=fixed)


def lump(count):
    """A cube of spheres that overlap, whose diagonal links cross. The lowest rest on z = 0."""
    points = np.array(list(itertools.product(range(count), repeat=3))) * 1.8 * RADIUS
    return linked(points - points.mean(0) * [1, 1, 0] + [0, 0, RADIUS], reach=2.6 * RADIUS)


def on_node(index, count, vector):
    rows = np.zeros((count, 3))
    rows[index] = vector
    return rows
