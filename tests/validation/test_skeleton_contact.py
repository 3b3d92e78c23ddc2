"""Skeletons in contact with every kind of body."""

import itertools

import numpy as np
import pytest

import pliant
from scenes.bodies import NO_GRAVITY, add_block, add_floor, box, material
from scenes.skeletons import RADIUS, THICKNESS, chain, linked, lump

GAP = RADIUS + 2 * THICKNESS


def add_ground(scene, kind):
    """Something level at z = 0."""
    if kind == "plane":
        return add_floor(scene)
    keys = {"shape": box([0.4, 0.06, 0.02], [4, 2, 1]), "position": [0, 0, -0.01]}
    if kind == "solid":
        scene.add_solid("floor", material=material(1e9), **keys)
        return scene.add_pin("base", body="floor", select={"box": [[-1] * 3, [1, 1, -0.015]]})
    field = {"distance_field": 0.003} if kind == "field" else {}
    return scene.add_rigid("floor", kinematic=True, **keys, **field)


@pytest.mark.parametrize("integrator", ["euler", "bdf2", "static"])
@pytest.mark.parametrize("ground", ["plane", "mesh", "field", "solid"])
def test_it_starts_touching_and_rests(ground, integrator):
    scene = pliant.Scene(thickness=THICKNESS, integrator=integrator)
    scene.add_skeleton("lump", material=material(2e11), **lump(2))
    add_ground(scene, ground)
    world = pliant.World(scene, threads=1)
    world.step(5)
    body, top = world["lump"], world["floor"].positions[:, 2].max() if ground == "solid" else 0
    assert body.positions[:, 2].min() - top == pytest.approx(GAP, abs=0.1 * THICKNESS)
    assert world.contact_force("lump")[2] == pytest.approx(body.mass * 9.81, rel=0.01)


@pytest.mark.parametrize("ground", ["plane", "mesh"])
def test_friction_stops_it(figure, ground):
    scene = pliant.Scene(thickness=THICKNESS, time_step=2e-3)
    scene.add_skeleton("lump", material=material(1e7), velocity=[0.7, 0, 0], **lump(2))
    add_ground(scene, ground)
    world = pliant.World(scene, threads=1)
    world.step(90)
    figure.near("distance", world["lump"].center_of_mass[0], 0.7**2 / 9.81, 0.02)


def test_spheres_that_overlap_at_rest_leave_each_other_alone():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_skeleton("lump", material=material(1e3), **lump(3))
    world = pliant.World(scene, threads=1)
    start = world["lump"].positions
    assert world.step(3).contacts == 0
    assert world["lump"].positions == pytest.approx(start, abs=1e-12)


def test_a_skeleton_meets_itself():
    scene = pliant.Scene(thickness=THICKNESS)
    scene.add_skeleton("pair", **linked([[0, 0, 0], [0, 0, 0.05]], fixed=[0]))
    world = pliant.World(scene, threads=1)
    world.step(20)
    assert world["pair"].positions[1, 2] == pytest.approx(2 * (RADIUS + THICKNESS), rel=1e-3)


def test_links_rest_across_each_other():
    scene = pliant.Scene(thickness=THICKNESS)
    ends, made_of = np.array([[-0.05, 0, 0], [0.05, 0, 0]]), material(1e9)
    for name, y in [("near", -0.02), ("far", 0.02)]:
        rail = linked(ends, reach=1, fixed=[0, 1])
        scene.add_skeleton(name, material=made_of, position=[0, y, 0], **rail)
    bar = linked(ends[:, [1, 0, 2]], reach=1)
    scene.add_skeleton("bar", material=made_of, position=[0, 0, 0.05], **bar)
    world = pliant.World(scene, threads=1)
    world.step(20)
    assert world["bar"].positions[:, 2] == pytest.approx(2 * (RADIUS + THICKNESS), rel=1e-3)
    assert world.contact_force("bar", "near")[2] == pytest.approx(
        world["bar"].mass * 4.905, rel=0.01
    )


def test_each_sphere_has_its_own_radius():
    scene = pliant.Scene(thickness=THICKNESS)
    keys = chain(2)
    keys["nodes"][1]["radius"] = 2 * RADIUS
    scene.add_skeleton("cone", material=material(1e9), position=[0, 0, 0.011], **keys)
    add_ground(scene, "mesh")
    world = pliant.World(scene, threads=1)
    world.step(20)
    assert world["cone"].positions[:, 2] == pytest.approx([GAP, GAP + RADIUS], rel=2e-3)


@pytest.mark.parametrize("bullet", ["skeleton", "sphere", "mesh"])
def test_nothing_slips_through_a_net(bullet):
    """The holes are wide enough for a centre, but not for its sphere."""
    scene = pliant.Scene(gravity=NO_GRAVITY, thickness=THICKNESS)
    square = [[x, y, 0] for x, y in itertools.product([-0.007, 0.007], repeat=2)]
    scene.add_skeleton("net", material=material(1e9), **linked(square, 0.015, fixed=range(4)))
    shot = {"position": [0, 0, 0.1], "velocity": [0, 0, -100]}
    if bullet == "skeleton":
        scene.add_skeleton("bullet", **chain(1), **shot)
    else:
        shape = box(0.01) if bullet == "mesh" else {"type": "sphere", "radius": RADIUS}
        scene.add_rigid("bullet", shape=shape, **shot)
    world = pliant.World(scene, threads=1)
    world.step(3)
    assert world["bullet"].center_of_mass[2] > 0


@pytest.mark.parametrize("young", [1e6, 2e11])
def test_two_skeletons_collide_at_speed(young):
    scene = pliant.Scene(gravity=NO_GRAVITY, thickness=THICKNESS)
    shot = {"position": [-0.1, 0.002, 0.001], "velocity": [10, 0, 0]}
    scene.add_skeleton("a", material=material(young), **lump(3), **shot)
    scene.add_skeleton("b", material=material(young), **lump(3))
    world = pliant.World(scene, threads=1)
    a, b = world["a"], world["b"]
    for _ in range(4):
        world.step()
        assert np.linalg.norm(a.positions[:, None] - b.positions, axis=2).min() > 2 * RADIUS
    assert a.linear_velocity + b.linear_velocity == pytest.approx([10, 0, 0], abs=0.01)
    assert b.linear_velocity[0] > 4


def test_a_soft_floor_gives_only_by_its_layer():
    scene = pliant.Scene(thickness=THICKNESS)
    scene.add_skeleton("lump", material=material(1e7), **lump(2))
    add_floor(scene, contact_stiffness=1e3)
    world = pliant.World(scene, threads=1)
    world.step(10)
    assert RADIUS < world["lump"].positions[:, 2].min() < RADIUS + THICKNESS


def test_a_sphere_sinks_into_a_soft_floor_as_a_rigid_one_does():
    scene = pliant.Scene(thickness=THICKNESS)
    scene.add_skeleton("node", position=[0, 0, GAP], **chain(1))
    scene.add_rigid("ball", shape={"type": "sphere", "radius": RADIUS}, position=[0.1, 0, GAP])
    add_floor(scene, contact_stiffness=1e8)
    world = pliant.World(scene, threads=1)
    world.step(20)
    node, ball = (GAP - world[name].center_of_mass[2] for name in ["node", "ball"])
    assert 0.1 * THICKNESS < ball < THICKNESS
    assert node == pytest.approx(ball, rel=0.02)


def test_the_same_bits_on_any_threads_and_after_a_snapshot():
    scene = pliant.Scene(thickness=THICKNESS, integrator="bdf2")
    scene.add_skeleton("lump", material=material(1e5), angular_velocity=[1, 2, 0], **lump(2))
    scene.add_skeleton("rope", material=material(1e5), position=[-0.02, 0, 0.03], **chain(6))
    add_block(scene, "block", 0.01, 1e5, position=[0.02, 0, 0.006])
    add_floor(scene)
    first, second = (pliant.World(scene, threads=count) for count in (1, 3))
    first.step(14)
    second.step(6)
    snapshot = second.snapshot()
    second.step(3)
    second.restore(snapshot)
    second.step(8)
    for name in ["lump", "rope"]:
        assert np.array_equal(first[name].positions, second[name].positions)
        assert np.array_equal(first[name].rotations, second[name].rotations)
