"""Sliding, sticking and rolling, against Coulomb's law."""

import numpy as np
import pytest

import pliant
from scenes import meshes
from scenes.bodies import RIGID, Slope, add_block, box, each_stiffness, material
from scenes.measures import assert_clear, run_checked

SLOPE = Slope(30)
each_size = pytest.mark.parametrize("size", [1.4, 0.14, 0.014])


def slope_scene(friction):
    scene = pliant.Scene()
    scene.add_rigid("slope", shape={"type": "plane", "normal": SLOPE.normal}, friction=friction)
    return scene


def block_on_slope(size, young, friction):
    scene = slope_scene(friction)
    place = {"position": SLOPE.normal * size / 2, "rotation": SLOPE.rotation}
    add_block(scene, "block", size, young, friction=friction, **place)
    return pliant.World(scene)


def acceleration(world, name, steps):
    """The mean over two spans of `steps`, from the second difference of the centre's positions."""
    start, centers = world.time, [world[name].center_of_mass]
    for _ in range(2):
        world.step(steps)
        centers.append(world[name].center_of_mass)
    return np.diff(centers, 2, axis=0)[0] / ((world.time - start) / 2) ** 2


@each_size
@each_stiffness(RIGID, 1e9)
def test_v12_block_slides(figure, size, young):
    world = block_on_slope(size, young, 0.3)
    world.step(10)
    measured = acceleration(world, "block", 50) @ SLOPE.downhill
    figure.near("acceleration, m/s^2", measured, 2.356, 0.01)
    assert_clear(world, ["block"], floor=SLOPE.normal)


@each_size
@each_stiffness(RIGID, 1e9)
def test_v12_block_sticks(figure, size, young):
    world = block_on_slope(size, young, 0.6)
    world.step(100)
    settled = world["block"].positions
    world.step(1000)
    slip = np.linalg.norm(world["block"].positions - settled, axis=1).max()
    figure.below("slip in 10 s, over the size", slip / size, 1e-5)
    assert_clear(world, ["block"], floor=SLOPE.normal)


def test_v12_ball_rolls(figure):
    scene = slope_scene(0.6)
    shape = {"type": "sphere", "radius": 0.1}
    scene.add_rigid("ball", shape=shape, position=0.1 * SLOPE.normal, friction=0.6)
    world = pliant.World(scene)

    measured = acceleration(world, "ball", 50) @ SLOPE.downhill
    figure.near("acceleration, m/s^2", measured, 3.504, 0.02)
    figure.near(
        "speed of the rim after 1 s, m/s", 0.1 * world["ball"].angular_velocity[1], 3.504, 0.02
    )
    assert world["ball"].center_of_mass @ SLOPE.normal > 0.1


PADS = {"left": -1, "right": 1}


def grip(force):
    """A 40 mm cube between pads that reach far enough down for it to slide along them."""
    scene = pliant.Scene()
    scene.add_solid("cube", shape=box(0.04, 4), material=material(1e5), friction=0.5)
    for name, side in PADS.items():
        place = [side * 0.025, 0, -0.3]
        scene.add_rigid(name, shape=box([0.01, 0.08, 0.7]), mass=0.05, position=place, friction=0.5)
        scene.add_joint(f"{name}_rail", type="slider", body=name, axis=[1, 0, 0])
        scene.add_load(f"{name}_push", body=name, force=[-side * force, 0, 0])
    return pliant.World(scene)


def slip(cube):
    """How far the gripped faces have gone down."""
    gripped = np.abs(cube.initial_positions[:, 0]) > 0.019
    return abs((cube.positions - cube.initial_positions)[gripped, 2].mean())


def test_v13_light_grip_holds(figure):
    world = grip(0.8)
    run_checked(world, 50, ["cube", *PADS])
    settled = slip(world["cube"])
    figure.below("slip while the pads close, mm", 1e3 * settled, 1)
    world.step(500)
    figure.below("slip in 5 s more, mm", 1e3 * abs(slip(world["cube"]) - settled), 0.01)
    assert_clear(world, ["cube", *PADS])


def test_v13_weak_grip_slides(figure):
    world = grip(0.5)
    run_checked(world, 20, ["cube", *PADS])
    figure.near("acceleration, m/s^2", -acceleration(world, "cube", 20)[2], 2.0, 0.03)
    assert_clear(world, ["cube", *PADS])


def test_v13_firm_grip_does_not_creep(figure):
    world = grip(5)
    world.step(6000)
    figure.below("slip in 60 s, mm", 1e3 * slip(world["cube"]), 0.1)
    for name, side in PADS.items():
        force = world.contact_force(name, by="cube")
        figure.near(f"normal force on the {name} pad, N", side * force[0], 5, 0.01)
        figure.near(f"friction on the {name} pad, N", -force[2], 0.314, 0.01)
    assert_clear(world, ["cube", *PADS])


@pytest.mark.parametrize("cells", [(1, 1), (50, 20)], ids=["2 triangles", "2000 triangles"])
@each_stiffness(RIGID, 1e9)
def test_v18_seams_do_not_deflect_a_block(figure, cells, young):
    ramp = Slope(10)
    scene = pliant.Scene()
    shape = meshes.sheet([2, 0.8], cells)
    scene.add_rigid("ramp", shape=shape, kinematic=True, rotation=ramp.rotation, friction=0)
    start = 0.05 * ramp.normal - 0.7 * ramp.downhill + [0, 0.013, 0]
    add_block(scene, "block", 0.1, young, position=start, rotation=ramp.rotation, friction=0)
    world = pliant.World(scene)
    run_checked(world, 120, ["block", "ramp"])

    block = world["block"]
    assert (block.positions @ ramp.normal).min() > 0
    figure.near(
        "acceleration, m/s^2", block.linear_velocity @ ramp.downhill / world.time, 1.703, 0.01
    )
    travel = block.center_of_mass - start
    figure.below("sideways drift, mm a metre", 1e3 * abs(travel[1]) / (travel @ ramp.downhill), 0.1)
