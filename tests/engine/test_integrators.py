"""The two-step formula and static equilibrium, for every kind of body and with contact."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pliant
from scenes.bodies import (
    GRAVITY,
    NO_GRAVITY,
    RIGID,
    UP,
    Slope,
    add_block,
    add_floor,
    box,
    each_stiffness,
    layer,
    material,
)
from scenes.measures import run_checked

each_element = pytest.mark.parametrize("element", ["linear", "quadratic"])


def pendulum_angle(integrator, steps, young):
    scene = pliant.Scene(integrator=integrator, time_step=0.5 / steps, tolerance=1e-6)
    add_block(scene, "cube", 0.5, young, cells=1)
    scene.add_pin("hinge", body="cube", select={"box": [[0.2, -1, 0.2], [1, 1, 1]]})
    world = pliant.World(scene)
    world.step(steps)
    x, _, z = world["cube"].center_of_mass - 0.25
    return np.arctan2(x, -z)


@each_stiffness(RIGID, 1e10)
@pytest.mark.parametrize(("integrator", "order"), [("euler", 1), ("bdf2", 2)])
def test_swing_converges_at_the_order_of_the_integrator(young, integrator, order):
    coarse, medium, fine = (pendulum_angle(integrator, steps, young) for steps in (50, 100, 200))
    assert np.log2((coarse - medium) / (medium - fine)) == pytest.approx(order, abs=0.2)


@each_stiffness(RIGID, 1e12)
def test_hard_block_lands_dead_under_bdf2(young):
    scene = pliant.Scene(integrator="bdf2")
    add_floor(scene)
    add_block(scene, "block", 0.1, young, position=[0, 0, 0.4])
    world = pliant.World(scene)
    for _ in range(60):
        world.step()
        assert world["block"].linear_velocity[2] < 1e-3
    assert world.contact_force("block")[2] == pytest.approx(GRAVITY, rel=0.005)


def test_ball_rolls_under_bdf2():
    slope = Slope(30)
    scene = pliant.Scene(integrator="bdf2")
    add_floor(scene, rotation=slope.rotation, friction=0.6)
    ball = {"type": "sphere", "radius": 0.1}
    scene.add_rigid("ball", shape=ball, position=0.1 * slope.normal, friction=0.6)
    world = pliant.World(scene)
    world.step(100)
    assert world["ball"].center_of_mass @ slope.downhill == pytest.approx(3.504 / 2, rel=0.002)


@each_element
@pytest.mark.parametrize("integrator", ["euler", "bdf2", "static"])
def test_cube_rests_on_the_floor(element, integrator):
    scene = pliant.Scene(integrator=integrator)
    add_floor(scene)
    made_of = material(1e6, poisson=0, damping_time=0.01)
    scene.add_solid(
        "cube", shape=box(0.1, 4), material=made_of, element=element, position=[0, 0, 0.07]
    )
    world = pliant.World(scene)
    run_checked(world, 1 if integrator == "static" else 60, ["cube"], floor=UP)
    assert_allclose(world.contact_force("cube"), [0, 0, GRAVITY], atol=0.005 * GRAVITY)
    assert world["cube"].stress[:, 2].mean() == pytest.approx(-1000 * GRAVITY * 0.05, rel=0.01)


def test_static_stack_finds_its_supports():
    scene = pliant.Scene(integrator="static")
    add_floor(scene)
    for level, young in enumerate([2e11, RIGID, 1e6, RIGID]):
        add_block(scene, f"cube{level}", 0.1, young, position=[0.01 * level, 0, 0.15 * level + 0.1])
    world = pliant.World(scene)
    run_checked(world, 1, [f"cube{level}" for level in range(4)], floor=UP)
    assert world.contact_force("floor")[2] == pytest.approx(-4 * GRAVITY, rel=0.002)
    assert world["cube3"].center_of_mass[2] == pytest.approx(0.35, abs=0.003)
    assert not world["cube2"].velocities.any()


@each_stiffness(RIGID, 1e9)
@pytest.mark.parametrize("support", ["nothing", "a slippery slope"])
def test_static_body_that_nothing_holds_is_an_error(young, support):
    scene = pliant.Scene(integrator="static")
    if support != "nothing":
        add_floor(scene, rotation=Slope(30).rotation, friction=0.1)
    add_block(scene, "stone", 0.1, young, cells=1, position=[0, 0, 0.2])
    world = pliant.World(scene)
    with pytest.raises(pliant.StepError, match=r"stone.*equilibrium"):
        world.step()
    assert_allclose(world["stone"].center_of_mass, [0, 0, 0.2], atol=1e-12)


def test_static_beam_bends_far():
    """The elastica: under an end load of 2 EI / L^2 the tip drops 0.4935 L (Mattiasson, 1981)."""
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="static")
    scene.add_solid(
        "beam", shape=box([1, 0.02, 0.02], [30, 1, 1]), material=material(1e9, poisson=0)
    )
    scene.add_pin("root", body="beam", select=layer(0, -0.5))
    scene.add_load("end", body="beam", select=layer(0, 0.5), force=[0, 0, -2e9 * 0.02**4 / 12])
    world = pliant.World(scene)
    world.step()
    tip = world["beam"].initial_positions[:, 0] > 0.499
    assert world["beam"].displacements[tip, 2].mean() == pytest.approx(-0.4935, rel=0.005)


def test_static_steps_follow_a_keyed_offset():
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="static", time_step=0.5)
    scene.add_solid(
        "bar", shape=box([0.1, 0.01, 0.01], [4, 1, 1]), material=material(2e11, poisson=0)
    )
    scene.add_pin("root", body="bar", select=layer(0, -0.05))
    pull = {"keys": [[0, [0, 0, 0]], [1, [1e-5, 0, 0]], [1.5, [0, 0, 0]]]}
    scene.add_pin("grip", body="bar", select=layer(0, 0.05), offset=pull)
    world = pliant.World(scene)
    for force in (1000, 2000, 0):
        world.step()
        assert world.pins["grip"].force[0] == pytest.approx(force, abs=1)


@each_element
def test_pressure_turns_with_its_face(element):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    spinning = {"angular_velocity": [0, 0, np.pi], "element": element}
    scene.add_solid("cube", shape=box(0.1, 2), material=material(1e9), **spinning)
    scene.add_load("jet", body="cube", select=layer(0, -0.05), pressure=100)
    world = pliant.World(scene)
    world.step(100)
    assert_allclose(world["cube"].linear_velocity, [0, 2 / np.pi, 0], atol=0.015)


@pytest.mark.parametrize("pressure", [-2e7, 2e7])
def test_pressure_all_round_lets_a_body_fall_and_turn(pressure):
    scene = pliant.Scene()
    add_block(scene, "cube", 0.1, 2e11, angular_velocity=[1, 2, 3])
    scene.add_load("sea", body="cube", pressure=pressure)
    world = pliant.World(scene)
    report = world.step(50)
    assert report.substeps == 50
    assert_allclose(world["cube"].linear_velocity, [0, 0, -GRAVITY / 2], atol=0.005)
    assert_allclose(world["cube"].angular_velocity, [1, 2, 3], atol=0.01)
    assert_allclose(world["cube"].stress[:, :3], -pressure, rtol=1e-3)
