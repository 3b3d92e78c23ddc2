"""Elasticity and integration, against closed forms and other programs."""

import numpy as np
import pytest

import pliant
from inspection import shape_error
from scenes import meshes
from scenes.bodies import (
    GRAVITY,
    NO_GRAVITY,
    RIGID,
    UP,
    add_block,
    add_floor,
    add_pulled_beam,
    box,
    each_stiffness,
    layer,
    material,
)
from scenes.measures import (
    checked_steps,
    height,
    inverted,
    length,
    lumped_masses,
    run_checked,
)


@pytest.mark.parametrize(
    ("young", "density", "right"),
    [(1e8, 1000, 11.673), (2e11, 7850, 0.045817)],
    ids=["soft", "steel"],
)
def test_v01_cantilever_under_its_weight(figure, young, density, right):
    """The right answers are scikit-fem's, for linear tetrahedra on the same mesh."""
    shape = meshes.kuhn_box([1, 0.1, 0.1], [40, 4, 4])
    scene = pliant.Scene()
    scene.add_solid(
        "beam", shape=shape, material=material(young, density=density, damping_time=0.02)
    )
    scene.add_pin("root", body="beam", select=layer(0, 0))
    world = pliant.World(scene)
    world.step(150)

    tip = shape["vertices"][:, 0] == 1
    deflection = (shape["vertices"] - world["beam"].positions)[tip, 2].mean()
    figure.near("tip deflection, mm", 1e3 * deflection, right, 0.005)


@each_stiffness(*10.0 ** np.arange(5, 13))
def test_v02_cube_under_its_weight(figure, young):
    scene = pliant.Scene()
    add_floor(scene)
    scene.add_solid(
        "cube", shape=box(0.1, 8), material=material(young, poisson=0), position=[0, 0, 0.05]
    )
    world = pliant.World(scene)
    world.step(100)

    figure.near("sinking of the top, m", 0.1 - length(world["cube"], 2), 49.05 / young, 0.02)
    figure.near("load on the floor, N", -world.contact_force("floor")[2], GRAVITY, 0.005)


@pytest.mark.parametrize("axis", [0, 1], ids=["along x", "turned"])
def test_v03_stress_in_a_pulled_beam(figure, axis):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    add_pulled_beam(scene, material(1e9, poisson=0), 100, axis)
    world = pliant.World(scene)
    world.step(50)

    beam = world["beam"]
    for name, values, right in [
        ("axial stress, Pa", beam.stress[:, axis], 1e6),
        ("von Mises stress, Pa", beam.von_mises, 1e6),
        ("factor of safety", beam.factor_of_safety(250e6), 250),
    ]:
        assert len(values) == len(beam.mesh.tets)
        figure.near(f"worst {name}", values[np.abs(values - right).argmax()], right, 0.005)


@each_stiffness(1.3e6, 1e12)
def test_v04_slab_on_a_ball(figure, young):
    scene = pliant.Scene()
    add_floor(scene, friction=0.4)
    made_of = material(young, poisson=0.45, damping_time=0.002)
    scene.add_solid(
        "ball", shape=meshes.ball(0.5), material=made_of, position=[0, 0, 0.5], friction=0.4
    )
    scene.add_rigid("slab", shape=box([2, 2, 0.2]), mass=2000, position=[0, 0, 1.6], friction=0.4)
    scene.add_joint("guide", type="slider", body="slab", axis=UP)
    world = pliant.World(scene)

    ball, heights = world["ball"], []
    for _ in checked_steps(world, 200, ["ball", "slab"], floor=UP):
        assert inverted(ball) == 0, f"at {world.time:g} s"
        assert ball.positions[:, 2].max() < world["slab"].positions[:, 2].min()
        heights.append(height(ball))

    if young < 1e9:
        figure.between("least height, m", min(heights), 0.67, 0.73)
    else:
        figure.below("greatest loss of height, mm", 1e3 * (1 - min(heights)), 5)
        figure.below("loss of height at rest, mm", 1e3 * abs(1 - heights[-1]), 0.1)
        figure.near("load from the slab, N", world.contact_force("slab")[2], 2000 * GRAVITY, 0.01)


def rigid_spin(body, size):
    """The angular momentum and the energy of a rigid box."""
    moments = 1000 * size.prod() * (size @ size - size**2) / 12
    momentum = body.rotation @ (moments * (body.rotation.T @ body.angular_velocity))
    return momentum, momentum @ body.angular_velocity / 2


def solid_spin(body, masses):
    """The angular momentum and the energy of a solid."""
    arms = body.positions - np.average(body.positions, axis=0, weights=masses)
    kinetic = masses @ (body.velocities**2).sum(1) / 2
    return masses @ np.cross(arms, body.velocities), kinetic + body.energy.elastic


@each_stiffness(RIGID, 1e6, 1e12)
def test_v09_tumbling_box(figure, young):
    size = np.array([0.1, 0.2, 0.3])
    scene = pliant.Scene(gravity=NO_GRAVITY)
    add_block(
        scene, "box", size, young, cells=[2, 4, 6], angular_velocity=np.full(3, 10 / np.sqrt(3))
    )
    world = pliant.World(scene)
    body = world["box"]
    spin, inertia = (rigid_spin, size) if young is RIGID else (solid_spin, lumped_masses(body))
    assert np.linalg.norm(body.angular_velocity) == pytest.approx(10)

    history = [spin(body, inertia)]
    for _ in range(1000):
        world.step()
        history.append(spin(body, inertia))

    momenta, energies = (np.array(column) for column in zip(*history, strict=True))
    drift = np.linalg.norm(momenta - momenta[0], axis=1).max() / np.linalg.norm(momenta[0])
    figure.below("change of angular momentum, %", 100 * drift, 1)
    figure.below("gain of energy, %", 100 * (energies.max() / energies[0] - 1), 1)


def test_v10_damping_spares_free_fall(figure):
    scene = pliant.Scene()
    scene.add_solid("cube", shape=box(0.1, 4), material=material(1e4, damping_time=0.05))
    world = pliant.World(scene)
    cube = world["cube"]
    masses, rest = lumped_masses(cube), cube.positions
    vibration = (rest - np.average(rest, axis=0, weights=masses)) * [20, -10, -10]
    cube.set_velocities(vibration)
    world.step()
    first_swing = shape_error(cube.positions, rest)
    assert first_swing > 1e-4
    world.step(99)

    fall = np.average(cube.velocities, axis=0, weights=masses)
    figure.near("speed of the centre, m/s", -fall[2], GRAVITY, 0.001)
    left = np.abs(cube.velocities - fall).max() / np.abs(vibration).max()
    figure.below("share of the vibration that is left", left, 1e-3)
    assert shape_error(cube.positions, rest) < 0.01 * first_swing


def press(scene, keys):
    add_floor(scene, friction=0)
    heights = {"keys": [[time, [0, 0, underside + 0.05]] for time, underside in keys]}
    scene.add_rigid("plate", shape=box([1, 1, 0.1]), kinematic=True, position=heights, friction=0)


@pytest.mark.parametrize("abuse", ["pressed", "scrambled"])
def test_v11_shape_returns(figure, abuse):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_solid(
        "cube",
        shape=box(0.1, 4),
        material=material(1e4, poisson=0.45),
        position=[0, 0, 0.05],
        friction=0,
        self_contact=abuse == "pressed",
    )
    if abuse == "pressed":
        # The cube may buckle sideways. Let go at once, it would then spin and bounce for ever.
        press(scene, [(0, 0.105), (1, 0.03), (1.2, 0.03), (2.2, 0.105), (2.7, 0.5)])
    world = pliant.World(scene)
    cube = world["cube"]
    rest = cube.positions

    if abuse == "pressed":
        run_checked(world, 120, ["cube", "plate"], floor=UP)
        figure.between("pressed height, m", height(cube), 0.029, 0.03)
        run_checked(world, 200, ["cube", "plate"], floor=UP)
    else:
        cube.set_positions(np.random.default_rng(11).permutation(rest))
        assert inverted(cube) > len(cube.mesh.tets) / 4
        world.step(300)

    figure.below("error of shape, % of the side", 100 * shape_error(cube.positions, rest) / 0.1, 1)
    assert inverted(cube) == 0
