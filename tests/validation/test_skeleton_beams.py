"""Skeletons against beam theory and the laws of motion."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import pliant
from scenes.bodies import NO_GRAVITY, box, material
from scenes.skeletons import RADIUS, chain, linked, lump, on_node

STEEL, COUNT = 2e11, 40
LENGTH = (COUNT - 1) * 2 * RADIUS
SECOND_MOMENT = np.pi * RADIUS**4 / 4
BENDING, TWISTING = STEEL * SECOND_MOMENT, STEEL / 1.3 * SECOND_MOMENT


def alone(keys, young=STEEL, **settings):
    scene = pliant.Scene(**{"gravity": NO_GRAVITY} | settings)
    scene.add_skeleton("body", material=material(young), **keys)
    return scene


def loaded(keys, force=(0, 0, 0), moment=(0, 0, 0), steps=1, **settings):
    """A skeleton at rest under a load on its last node."""
    world = pliant.World(alone(keys, **{"integrator": "static"} | settings), threads=1)
    body, count = world["body"], len(keys["nodes"])
    body.set_forces(on_node(-1, count, force))
    body.set_moments(on_node(-1, count, moment))
    world.step(steps)
    return body


def last_turn(body):
    return Rotation.from_matrix(body.rotations[-1]).as_rotvec()


@pytest.mark.parametrize("integrator", ["static", "euler", "bdf2"])
def test_v28_one_link(figure, integrator):
    link = {"nodes": [0, 1], "elongation": 300, "flexion": 0.02, "torsion": 0.007}
    keys = chain(2, fixed=[0]) | {"links": [link]}
    settings = {"integrator": integrator, "steps": 30}
    stretch = loaded(keys, force=[0.01, 0, 0], **settings).positions[1, 0] - 2 * RADIUS
    figure.near("stretch", stretch, 0.01 / 300, 0.01)
    twist = last_turn(loaded(keys, moment=[1e-4, 0, 0], **settings))[0]
    figure.near("twist", twist, 1e-4 / 0.007, 0.01)
    turn = last_turn(loaded(keys, moment=[0, 1e-4, 0], **settings))[1]
    figure.near("turn", turn, 2 * 1e-4 / 0.02, 0.01)


def test_v29_cantilever(figure):
    keys = chain(COUNT, fixed=[0]) | {"self_contact": False}
    deflection = loaded(keys, force=[0, 0, 1]).positions[-1, 2]
    figure.near("deflection", deflection, LENGTH**3 / (3 * BENDING), 0.03)
    figure.near("twist", last_turn(loaded(keys, moment=[1, 0, 0]))[0], LENGTH / TWISTING, 0.03)
    points = loaded(keys, moment=[0, -2 * np.pi * BENDING / LENGTH, 0]).positions
    radius = LENGTH / (2 * np.pi)
    figure.below("opening of the circle, in lengths", np.linalg.norm(points[-1]) / LENGTH, 1e-3)
    distances = np.linalg.norm(points - [0, 0, radius], axis=1)
    figure.below("error of its radius", np.abs(distances / radius - 1).max(), 0.01)


def test_an_oblique_moment_winds_a_helix(figure):
    """With no force, a rod's tangent turns about the moment, by M / EI for each metre."""
    axis, angle = np.array([0.6, 0, 0.8]), 1.0
    tip = loaded(chain(COUNT, fixed=[0]), moment=axis * angle * BENDING / LENGTH).positions[-1]
    along = (np.arange(1000) + 0.5) / 1000
    right = Rotation.from_rotvec(np.outer(along * angle, axis)).apply([LENGTH, 0, 0]).mean(0)
    figure.below("error of the tip, in lengths", np.linalg.norm(tip - right) / LENGTH, 1e-4)


def test_a_link_counts_whole_turns():
    link = {"nodes": [0, 1], "elongation": 300, "flexion": 1, "torsion": 0.01}
    body = loaded(chain(2, fixed=[0]) | {"links": [link]}, moment=[0.08, 0, 0])
    assert body.energy.elastic == pytest.approx(0.01 * 8**2 / 2, rel=1e-3)


@pytest.mark.parametrize("integrator", ["euler", "bdf2"])
def test_steel_is_stable_at_a_millisecond(figure, integrator):
    settings = {"gravity": [0, 0, -9.81], "time_step": 1e-3, "integrator": integrator}
    world = pliant.World(alone(chain(COUNT, fixed=[0]), **settings), threads=1)
    body, sags = world["body"], []
    for _ in range(200):
        assert world.step().substeps == 1
        sags.append(-body.positions[-1, 2])
    places, weight = body.positions[:, 0], body.mass / COUNT * 9.81
    right = (weight * places**2 * (3 * LENGTH - places) / (6 * BENDING)).sum()
    figure.below("greatest sag over that at rest", max(sags) / right, 2.1)
    figure.near("mean sag", np.mean(sags[50:]), right, 0.03)


@pytest.mark.parametrize("young", [1e6, STEEL])
def test_damping_leaves_rigid_motion_alone(figure, young):
    keys = lump(2) | {"damping_time": 1, "velocity": [1, 0, 0], "angular_velocity": [1, 2, 4]}
    world = pliant.World(alone(keys, young), threads=1)
    body = world["body"]
    momentum = body.angular_momentum
    world.step(100)
    assert body.linear_velocity == pytest.approx([1, 0, 0], abs=1e-6)
    change = np.linalg.norm(body.angular_momentum - momentum) / np.linalg.norm(momentum)
    figure.below("change of angular momentum", change, 5e-3)


def test_damping_time_sets_the_decay(figure):
    keys = chain(2, fixed=[0]) | {"links": [{"nodes": [0, 1], "elongation": 5}]}
    settings = {"time_step": 2e-4, "integrator": "bdf2"}
    world = pliant.World(alone(keys | {"damping_time": 1e-3}, **settings), threads=1)
    body = world["body"]
    body.set_velocities(on_node(1, 2, [0.01, 0, 0]))
    rate = np.sqrt(5 / (body.mass / 2))
    world.step(round(2 * np.pi / rate / 2e-4))
    figure.near(
        "speed after a period", body.velocities[1, 0], 0.01 * np.exp(-np.pi * rate * 1e-3), 0.01
    )


def test_a_pinned_chain_swings_as_a_pendulum(figure):
    tilt = 0.1
    points = np.outer(np.arange(5) * 2 * RADIUS, [np.sin(tilt), 0, -np.cos(tilt)])
    scene = alone(linked(points), gravity=[0, 0, -9.81], time_step=1e-3, integrator="bdf2")
    scene.add_pin("top", body="body", select={"vertices": [0]})
    world = pliant.World(scene, threads=1)
    arms = np.linalg.norm(points, axis=1)
    rate = np.sqrt(9.81 * arms.sum() / (arms**2 + 0.4 * RADIUS**2).sum())
    world.step(round(np.pi / rate / 1e-3))
    figure.near("far end of the swing", -world["body"].positions[-1, 0], points[-1, 0], 0.01)
    figure.near("force of the pin", world.pins["top"].force[2], world["body"].mass * 9.81, 0.02)


def test_a_shaken_rod_is_not_wound_up_about_its_length():
    scene = alone(chain(20), gravity=[0, 0, -9.81])
    wave = {"mean": [0, 0, 0], "amplitude": [0.02, 0.03, 0], "frequency": 3}
    scene.add_pin("hand", body="body", select={"vertices": [0]}, offset={"wave": wave})
    world = pliant.World(scene, threads=1)
    assert world.step(100).substeps < 150
    assert np.linalg.norm(world["body"].angular_velocities, axis=1).max() < 30


def test_a_lone_sphere_spins_freely():
    world = pliant.World(alone(chain(1) | {"angular_velocity": [0, 2000, 0]}), threads=1)
    assert world.step(3).substeps == 3
    assert world["body"].rotations[0] == pytest.approx(Rotation.from_rotvec([0, 60, 0]).as_matrix())


def test_a_rigid_body_carries_a_pinned_chain(figure):
    scene = pliant.Scene(time_step=0.01)
    scene.add_rigid("hand", shape=box(0.02), position=[-0.01, 0, 0])
    scene.add_joint("rail", type="slider", body="hand", axis=[0, 0, 1], motor={"speed": 0.1})
    scene.add_skeleton("rod", material=material(STEEL), **chain(6))
    scene.add_pin("grip", body="rod", select={"vertices": [0, 1]}, to="hand")
    world = pliant.World(scene, threads=1)
    world.step(10)
    figure.near("rise of the tip", world["rod"].positions[-1, 2], 0.01, 0.01)
    figure.near("force of the pin", world.pins["grip"].force[2], world["rod"].mass * 9.81, 0.01)


def test_a_tilted_plane_keeps_only_the_motion_in_it():
    normal, keys = np.array([0, 0.6, 0.8]), chain(4, fixed=[0])
    planar = loaded(keys | {"plane": normal}, force=[0, 0, 100], moment=[1, 0, 0])
    free = loaded(keys, force=[0, 0, 100] - 80 * normal)
    assert planar.positions == pytest.approx(free.positions, abs=1e-9)
    assert planar.rotations == pytest.approx(free.rotations, abs=1e-7)


def test_a_pin_cannot_take_a_node_out_of_its_plane():
    scene = alone(chain(3) | {"plane": [0, 0, 1]})
    scene.add_pin("lifter", body="body", select={"vertices": [0]}, offset=[0, 0, 0.01])
    with pytest.raises(pliant.StepError, match="lifter"):
        pliant.World(scene, threads=1).step()


def test_a_rope_without_flexion_hangs_straight(figure):
    keys = chain(10, fixed=[0])
    keys["links"] = [own | {"elongation": 1e4, "flexion": 0, "torsion": 0} for own in keys["links"]]
    tip = loaded(keys, gravity=[0, 0, -9.81]).positions[-1]
    figure.below("distance from plumb", np.linalg.norm(tip - [0, 0, -18 * RADIUS]), 1e-4)
