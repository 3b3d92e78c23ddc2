"""A soft contact layer sinks by its pressure over its stiffness, whatever the meshes."""

import numpy as np
import pytest

import pliant
from scenes.bodies import GRAVITY, RIGID, add_block, box, each_stiffness

STIFFNESS, THICKNESS, PRESSURE = 2e6, 1e-3, 1000 * GRAVITY * 0.1
# The area that two equal squares share when one is turned by 0.3 rad.
TURNED = 2 / (1 + np.sin(0.3) + np.cos(0.3))


def settled(young, floor, turn=0):
    scene = pliant.Scene(thickness=THICKNESS)
    keys = {"kinematic": True, "contact_stiffness": STIFFNESS, "friction": 0}
    scene.add_rigid(
        "floor", shape=floor, position=[0, 0, -0.05 * ("half_extents" in floor)], **keys
    )
    add_block(scene, "cube", 0.1, young, cells=3, position=[0, 0, 0.052], rotation=[0, 0, turn])
    world = pliant.World(scene)
    world.step(120)
    cube = world["cube"]
    return cube, cube.surface.vertices[:, 2] < 0.01


@each_stiffness(RIGID, 1e9)
@pytest.mark.parametrize(
    ("floor", "turn", "share"),
    [
        ({"type": "plane"}, 0, 1),
        (box(0.1), 0, 1),
        (box([0.1002, 0.1002, 0.1]), 0, 1),
        (box([0.5, 0.5, 0.1], [12, 12, 1]), 0.2, 1),
        (box(0.1), 0.3, TURNED),
    ],
    ids=["plane", "the same", "a little wider", "finely meshed", "turned"],
)
def test_a_cube_sinks_evenly(young, floor, turn, share):
    cube, under = settled(young, floor, turn)
    sunk = 2 * THICKNESS - cube.surface.vertices[under, 2]
    assert sunk == pytest.approx(PRESSURE / share / STIFFNESS, rel=0.03)
    assert cube.center_of_mass[:2] == pytest.approx(0, abs=2e-4)
    if share == 1:
        assert cube.contact_pressure[under] == pytest.approx(PRESSURE, rel=0.03)
