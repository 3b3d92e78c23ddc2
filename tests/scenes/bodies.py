"""Bodies that many scenes share, with the defaults of the validation cases."""

import numpy as np
import pytest

GRAVITY = 9.81
NO_GRAVITY = (0, 0, 0)
UP = (0, 0, 1)
RIGID = None

# A cube that is turned by these angles has a corner on top.
CORNER_UP = np.array([np.pi / 4, -np.arctan(np.sqrt(0.5)), 0])


def each_stiffness(*moduli):
    """Runs a test with `young` set to each modulus in turn; `RIGID` stands for a rigid body."""
    names = ["rigid" if young is RIGID else f"{young:g} Pa" for young in moduli]
    return pytest.mark.parametrize("young", moduli, ids=names)


def material(young, **keys):
    return {"young": young, "poisson": 0.3, "density": 1000} | keys


def box(size, cells=None):
    """A box's shape. `size` and `cells` are each one number, or one for each axis."""
    shape = {"type": "box", "half_extents": np.broadcast_to(size, 3) / 2}
    return shape if cells is None else shape | {"cells": np.broadcast_to(cells, 3)}


def add_block(scene, name, size, young, cells=2, density=1000, **keys):
    """Adds a box, as a rigid body or as a solid."""
    if young is RIGID:
        scene.add_rigid(name, shape=box(size), density=density, **keys)
    else:
        made_of = material(young, density=density)
        scene.add_solid(name, shape=box(size, cells), material=made_of, **keys)


def add_floor(scene, **keys):
    scene.add_rigid("floor", shape={"type": "plane"}, **keys)


def layer(axis, coordinate):
    """Selects the vertices that lie at a coordinate along an axis."""
    low, high = np.full(3, -10.0), np.full(3, 10.0)
    low[axis], high[axis] = coordinate - 1e-6, coordinate + 1e-6
    return {"box": [low, high]}


def add_pulled_beam(scene, made_of, force, axis=0):
    """Adds a beam of 100 x 10 x 10 mm along x or y, clamped at one end and pulled at the other."""
    turn = [0, 0, axis * np.pi / 2]
    shape = box([0.1, 0.01, 0.01], [20, 2, 2])
    scene.add_solid("beam", shape=shape, material=made_of, rotation=turn)
    scene.add_pin("root", body="beam", select=layer(axis, -0.05))
    scene.add_load("pull", body="beam", select=layer(axis, 0.05), force=force * np.eye(3)[axis])


class Slope:
    """The plane through the origin that falls by an angle, in degrees, toward +x."""

    def __init__(self, degrees):
        angle = np.radians(degrees)
        self.rotation = [0, angle, 0]
        self.downhill = np.array([np.cos(angle), 0, -np.sin(angle)])
        self.normal = np.array([np.sin(angle), 0, np.cos(angle)])
