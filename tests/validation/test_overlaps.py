"""Scenes that start in contact, start wrong, or are driven into the impossible."""

import re

import numpy as np
import pytest

import pliant
from scenes.bodies import GRAVITY, NO_GRAVITY, RIGID, UP, add_block, add_floor, box, each_stiffness
from scenes.measures import assert_clear, checked_steps, top_speed

each_kind = each_stiffness(RIGID, 1e6)
each_floor = pytest.mark.parametrize("floor", ["plane", "box"])


def cube_on_floor(young, floor, depth):
    scene = pliant.Scene()
    if floor == "plane":
        add_floor(scene)
    else:
        scene.add_rigid("floor", shape=box([1, 1, 0.2]), kinematic=True, position=[0, 0, -0.1])
    add_block(scene, "cube", 0.1, young, position=[0, 0, 0.05 - depth])
    return scene


def assert_rests(figure, world):
    cube = world["cube"]
    assert top_speed(cube) == 0
    assert_clear(world, ["cube"], floor=UP)
    highest = max(cube.positions[:, 2].min() for _ in checked_steps(world, 50, ["cube"], floor=UP))
    figure.below("greatest height of the underside, mm", 1e3 * highest, 0.5)
    figure.near("load on the floor, N", -world.contact_force("floor")[2], GRAVITY, 0.01)


@each_kind
@each_floor
def test_v15_exact_touch_runs(figure, young, floor):
    world = pliant.World(cube_on_floor(young, floor, 0))
    assert world.warnings == []
    assert_rests(figure, world)


@each_kind
@each_floor
def test_v15_slight_overlap_is_moved_clear(figure, young, floor):
    with pytest.warns(pliant.SceneWarning, match="cube"):
        world = pliant.World(cube_on_floor(young, floor, 0.001))
    [warning] = world.warnings
    assert "cube" in warning
    assert "floor" in warning
    assert_rests(figure, world)


@each_kind
@pytest.mark.parametrize("offset", [[0.05, 0, 0], [0.05, 0.013, 0.007]], ids=["aligned", "askew"])
def test_v15_deep_overlap_is_refused(young, offset):
    scene = pliant.Scene()
    add_block(scene, "host", 0.1, young)
    add_block(scene, "guest", 0.1, young, position=offset)
    with pytest.raises(pliant.SceneError, match=r"(face|triangle)s? \d+") as refusal:
        pliant.World(scene)
    assert "host" in str(refusal.value)
    assert "guest" in str(refusal.value)


@each_kind
def test_v15_crushing_stops_with_the_last_good_state(figure, young):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    add_block(scene, "cube", 0.1, young)
    for name, side in (("anvil", -1), ("hammer", 1)):
        closing = {"keys": [[0, [0, 0, side * 0.11]], [0.6, [0, 0, side * 0.05]]]}
        scene.add_rigid(name, shape=box([4, 4, 0.1]), kinematic=True, position=closing)
    world = pliant.World(scene)
    cube = world["cube"]

    good = []
    with pytest.raises(pliant.StepError) as failure:
        good.extend(
            (world.time, cube.positions, cube.velocities)
            for _ in checked_steps(world, 70, ["cube", "anvil", "hammer"])
        )

    time, positions, velocities = good[-1]
    figure.between("time of the last good state, s", time, 0.08, 0.6)
    assert world.time == time
    np.testing.assert_array_equal(cube.positions, positions)
    np.testing.assert_array_equal(cube.velocities, velocities)
    message = str(failure.value)
    assert "cube" in message
    assert "anvil" in message or "hammer" in message
    times = [float(number) for number in re.findall(r"(\d+\.?\d*) s\b", message)]
    assert any(time - 1e-3 <= named <= time + 0.011 for named in times), message
