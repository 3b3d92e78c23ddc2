"""Many bodies at rest on each other."""

import numpy as np

import pliant
from scenes import meshes
from scenes.bodies import GRAVITY, RIGID, UP, add_block, add_floor, each_stiffness
from scenes.measures import checked_steps, run_checked, top_speed


@each_stiffness(RIGID, 1e12)
def test_v22_bin_carries_thirty_cubes(figure, young):
    scene = pliant.Scene()
    scene.add_rigid("bin", shape=meshes.open_bin(0.2, 2), kinematic=True, friction=0)
    names = [f"cube{index}" for index in range(30)]
    turns = np.random.default_rng(22).uniform(-np.pi, np.pi, (30, 3))
    for name, turn, (level, row, column) in zip(names, turns, np.ndindex(8, 2, 2), strict=False):
        place = [0.18 * row - 0.09, 0.18 * column - 0.09, 0.18 * level + 0.1]
        add_block(scene, name, 0.1, young, cells=1, position=place, rotation=turn, friction=0)
    world = pliant.World(scene)
    assert len(world["cube0"].surface.triangles) == 12

    loads = [-world.contact_force("bin")[2] for _ in checked_steps(world, 400, ["bin", *names])]

    figure.near("load on the bin in the last second, N", np.mean(loads[-100:]), 294.3, 0.01)
    assert min(world[name].positions[:, 2].min() for name in names) > 0
    assert max(np.abs(world[name].positions[:, :2]).max() for name in names) < 0.2


def assert_stack_rests(figure, young, masses):
    scene = pliant.Scene()
    add_floor(scene)
    names = [f"cube{level}" for level in range(len(masses))]
    for level, (name, mass) in enumerate(zip(names, masses, strict=True)):
        place = [0, 0, 0.1 * level + 0.05]
        add_block(scene, name, 0.1, young, cells=1, density=1000 * mass, position=place)
    world = pliant.World(scene)
    start = np.array([world[name].positions for name in names])
    run_checked(world, 300, names, floor=UP)

    moved = np.array([world[name].positions for name in names]) - start
    figure.below("sideways movement, mm", 1e3 * np.abs(moved[..., :2]).max(), 0.1)
    figure.below("greatest speed, mm/s", 1e3 * max(top_speed(world[name]) for name in names), 0.1)
    figure.near(
        "load on the floor, N", -world.contact_force("floor")[2], sum(masses) * GRAVITY, 0.01
    )
    assert (np.diff([world[name].center_of_mass[2] for name in names]) > 0.0999).all()


@each_stiffness(RIGID, 1e12)
def test_v22_aligned_stack_rests(figure, young):
    assert_stack_rests(figure, young, [1] * 10)


@each_stiffness(RIGID, 1e12)
def test_v22_tonne_rests_on_a_kilogram(figure, young):
    assert_stack_rests(figure, young, [1, 1000])
