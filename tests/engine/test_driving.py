"""Settings that change during a run: by `world.set`, and by keys."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pliant
from scenes.bodies import (
    GRAVITY,
    NO_GRAVITY,
    RIGID,
    add_block,
    add_floor,
    add_pulled_beam,
    box,
    each_stiffness,
    material,
)
from scenes.measures import checked_steps, length, run_checked


@pytest.fixture
def pulled():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    add_pulled_beam(scene, material(1e6, poisson=0), 0.1)
    world = pliant.World(scene)
    world.step(20)
    assert length(world["beam"], 0) - 0.1 == pytest.approx(1e-4, rel=0.005)
    return world


@pytest.mark.parametrize(
    ("path", "value", "extension"),
    [
        ("solid.beam.material.young", "2 MPa", 5e-5),
        ("solid.beam.material.young", 1e12, 1e-10),
        ("load.pull.force", [0.2, 0, 0], 2e-4),
        ("world.gravity", [10, 0, 0], 1.5e-4),
        ("solid.beam.external_force", [0.1, 0, 0], 1.5e-4),
        ("load.pull.force", {"keys": [[0.2, [0.1, 0, 0]], [0.3, [0.05, 0, 0]]]}, 5e-5),
    ],
)
def test_setting_changes_the_extension(pulled, path, value, extension):
    pulled.set(path, value)
    pulled.step(30)
    assert length(pulled["beam"], 0) - 0.1 == pytest.approx(extension, rel=0.005)


def test_pin_is_moved_and_released(pulled):
    start = pulled["beam"].center_of_mass
    pulled.set("pin.root.offset", ["5 mm", 0, 0])
    pulled.step(30)
    assert_allclose(pulled["beam"].center_of_mass - start, [0.005, 0, 0], atol=1e-6)

    pulled.set("pin.root.enabled", False)
    pulled.step(10)
    assert pulled["beam"].linear_velocity[0] == pytest.approx(0.1 / 0.01 * 0.1, rel=0.005)
    assert_allclose(pulled.pins["root"].force, 0)


def test_lowering_friction_frees_a_stuck_block():
    scene = pliant.Scene()
    add_floor(scene)
    add_block(scene, "block", 0.1, RIGID, position=[0, 0, 0.05], external_force=[3, 0, 0])
    world = pliant.World(scene)
    world.step(50)
    assert abs(world["block"].linear_velocity[0]) < 1e-5

    world.set("rigid.floor.friction", 0.02)
    world.step(50)
    pair_friction = np.sqrt(0.02 * 0.5)
    assert world["block"].linear_velocity[0] == pytest.approx(
        (3 - pair_friction * GRAVITY) / 2, rel=0.01
    )


def block_on_table(young, place=(0, 0, 0.05), **motion):
    scene = pliant.Scene()
    table = {"position": [0, 0, -0.05]} | motion
    scene.add_rigid("table", shape=box([1, 1, 0.1]), kinematic=True, **table)
    add_block(scene, "block", 0.1, young, position=place)
    return pliant.World(scene)


@each_stiffness(RIGID, 1e7)
def test_keyed_table_lifts_and_carries_a_block(young):
    world = block_on_table(young, position={"keys": [[0.1, [0, 0, -0.05]], [1.1, [0.02, 0, 0]]]})
    start = world["block"].center_of_mass
    run_checked(world, 60, ["block", "table"])
    assert_allclose(world["table"].position, [0.01, 0, -0.025], atol=1e-12)
    assert_allclose(world["block"].linear_velocity, [0.02, 0, 0.05], atol=1e-4)
    assert_allclose(world.contact_force("block"), [0, 0, GRAVITY], atol=0.05)

    run_checked(world, 100, ["block", "table"])
    assert_allclose(world["block"].center_of_mass - start, [0.02, 0, 0.05], atol=5e-4)


@each_stiffness(RIGID, 1e7)
def test_keyed_turntable_carries_a_block_round(young):
    turning = {"keys": [[0, [0, 0, 0]], [4, [0, 0, "90 deg"]]]}
    world = block_on_table(young, place=(0.2, 0, 0.05), rotation=turning)
    run_checked(world, 420, ["block", "table"])
    assert_allclose(world["block"].center_of_mass[:2], [0, 0.2], atol=0.002)


def test_shaken_table_reads_the_inertia_of_its_load():
    times = np.arange(151) / 100
    keys = [[time, [0, 0, 0.05 * np.sin(2 * np.pi * time) - 0.05]] for time in times]
    world = block_on_table(RIGID, position={"keys": keys})
    world.step(50)
    loads = [world.contact_force("block")[2] for _ in checked_steps(world, 100, ["block", "table"])]
    assert np.ptp(loads) / 2 == pytest.approx(0.05 * (2 * np.pi) ** 2, rel=0.02)
    assert np.mean(loads) == pytest.approx(GRAVITY, rel=0.005)


def test_collider_set_far_ahead_sweeps_what_is_in_its_way():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_rigid("bat", shape=box([0.01, 1, 1]), kinematic=True, position=[-0.2, 0, 0])
    add_block(scene, "block", 0.1, RIGID)
    world = pliant.World(scene)
    world.set("rigid.bat.position", [0.3, 0, 0])
    run_checked(world, 1, ["bat", "block"])
    assert_allclose(world["bat"].position, [0.3, 0, 0], atol=1e-12)
    assert world["block"].positions[:, 0].min() > 0.305


def test_pulse_shorter_than_a_step_gives_its_impulse():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    pulse = {"keys": [[0.013, [0, 0, 0]], [0.015, [1000, 0, 0]], [0.017, [0, 0, 0]]]}
    add_block(scene, "block", 0.1, RIGID, external_force=pulse)
    world = pliant.World(scene)
    world.step(3)
    assert_allclose(world["block"].linear_velocity, [2, 0, 0], atol=1e-9)


def test_collider_that_is_out_and_back_within_a_step_still_strikes():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    jab = {"keys": [[0.012, [-0.1, 0, 0]], [0.015, [-0.03, 0, 0]], [0.018, [-0.1, 0, 0]]]}
    scene.add_rigid("bat", shape=box([0.01, 1, 1]), kinematic=True, position=jab)
    add_block(scene, "block", 0.1, RIGID)
    world = pliant.World(scene)
    world.step(2)
    assert world["block"].positions[:, 0].min() > -0.025
