"""Pins and sliders on rigid bodies."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pliant
from scenes.bodies import CORNER_UP, GRAVITY, RIGID, Slope, add_block

SIDE = 0.5


@pytest.mark.parametrize(
    ("hanging", "arm"),
    [([0, np.pi / 4, 0], SIDE / np.sqrt(2)), (CORNER_UP, SIDE * np.sqrt(3) / 2)],
    ids=["by an edge", "by a corner"],
)
def test_pinned_cube_swings_as_a_pendulum(figure, hanging, arm):
    tilt = 0.05
    top = arm * np.cos(tilt)
    scene = pliant.Scene()
    add_block(scene, "cube", SIDE, RIGID, rotation=np.add(hanging, [0, tilt, 0]))
    scene.add_pin("pivot", body="cube", select={"box": [[-1, -1, top - 1e-6], [1, 1, 1]]})
    world = pliant.World(scene)
    cube = world["cube"]
    start = cube.positions
    held = start[:, 2] > top - 1e-6

    swing, support = [], []
    for _ in range(500):
        world.step()
        swing.append(cube.center_of_mass[0] - arm * np.sin(tilt))
        support.append(world.pins["pivot"].force[2])

    swing = np.array(swing)
    before = np.flatnonzero(swing[:-1] * swing[1:] < 0)
    passes = 0.01 * (before + swing[before] / (swing[before] - swing[before + 1]))
    period = 2 * np.pi * np.sqrt((SIDE**2 / 6 + arm**2) / (GRAVITY * arm))
    figure.near("period, s", 2 * np.diff(passes).mean(), period, 0.005)
    figure.near("mean force of the pin, N", np.mean(support), 125 * GRAVITY, 0.005)
    assert_allclose(cube.positions[held], start[held], atol=1e-5)


def test_slider_keeps_a_body_on_its_rail(figure):
    rail = Slope(30).downhill
    scene = pliant.Scene()
    add_block(scene, "car", 0.1, RIGID, external_force=[0, 50, 0])
    scene.add_joint("rail", type="slider", body="car", axis=rail)
    world = pliant.World(scene)
    world.step(100)

    joint = world.joints["rail"]
    figure.near("speed after 1 s, m/s", joint.speed, GRAVITY / 2, 0.001)
    assert joint.position == pytest.approx(GRAVITY / 4, rel=0.011)
    assert_allclose(world["car"].position, joint.position * rail, atol=1e-9)
    assert_allclose(world["car"].rotation, np.eye(3), atol=1e-9)
