"""Blows that are fast, glancing or crushing."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pliant
from scenes import meshes
from scenes.bodies import NO_GRAVITY, RIGID, add_block, add_floor, each_stiffness
from scenes.measures import inverted


@each_stiffness(RIGID, 1e11)
def test_cube_does_not_slip_round_another(young):
    scene = pliant.Scene(gravity=NO_GRAVITY, time_step=1 / 60)
    thrown = {"position": [-0.163, 0.04, 0.01], "rotation": [0.1, 0.2, 0.3], "velocity": [20, 0, 0]}
    add_block(scene, "thrown", 0.1, young, **thrown)
    add_block(scene, "struck", 0.1, young)
    world = pliant.World(scene)
    world.step()
    struck = world["struck"].linear_velocity
    assert struck[0] > 6
    assert_allclose(world["thrown"].linear_velocity + struck, [20, 0, 0], atol=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_cube_never_comes_out_behind_a_wire(seed):
    for rotation, offset in np.random.default_rng(seed).uniform(-1, 1, (10, 2, 3)):
        scene = pliant.Scene(gravity=NO_GRAVITY)
        scene.add_rigid("wire", shape=meshes.rod(0.001, 4, 6), kinematic=True)
        place = [-0.3, 0, 0] + offset * [0.1, 0.05, 0.025]
        add_block(
            scene, "cube", 0.1, RIGID, position=place, rotation=rotation, velocity=[100, 0, 0]
        )
        world = pliant.World(scene)
        world.step()
        assert world["cube"].linear_velocity[0] < 80


@pytest.mark.parametrize(("young", "speed", "step"), [(1e4, 4.4, 0.002), (1e3, 3.1, 1 / 60)])
def test_jelly_that_lands_faster_than_sound_stays_above_the_floor(young, speed, step):
    scene = pliant.Scene(time_step=step)
    add_floor(scene)
    add_block(scene, "jelly", 0.1, young, cells=4, position=[0, 0, 0.051], velocity=[0, 0, -speed])
    world = pliant.World(scene)
    for _ in range(25):
        world.step()
        assert inverted(world["jelly"]) == 0
        assert world["jelly"].positions[:, 2].min() > 0


@pytest.mark.parametrize("step", [1e-2, 1e-3, 1e-4])
def test_body_put_inside_its_gap_is_not_thrown(step):
    scene = pliant.Scene(time_step=step)
    add_floor(scene)
    add_block(scene, "cube", 1, RIGID, position=[0, 0, 0.6])
    world = pliant.World(scene)
    world["cube"].set_pose(position=[0, 0, 0.5001])
    for _ in range(50):
        world.step()
        assert abs(world["cube"].linear_velocity[2]) < 0.02
