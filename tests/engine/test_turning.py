"""Turning bodies keep the spin that they have, and gain none."""

import numpy as np
import pytest

import pliant
from scenes import meshes
from scenes.bodies import NO_GRAVITY, RIGID, add_block, add_floor, box, each_stiffness


def spin_kept(world, name, steps):
    before = np.linalg.norm(world[name].angular_momentum)
    world.step(steps)
    return np.linalg.norm(world[name].angular_momentum) / before


@each_stiffness(RIGID, 1e7, 2e11)
@pytest.mark.parametrize(
    "pin",
    [
        {"select": {"box": [[-1e-9, -1e-9, -1], [1e-9, 1e-9, 1]]}},
        {"select": {"box": [[-1, -1, -1], [1, 1, 1]]}, "axes": "z"},
    ],
    ids=["on an axle", "in a plane"],
)
def test_pinned_flywheel_keeps_its_spin(young, pin):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    spinning = {"angular_velocity": [0, 0, 10]}
    if young is RIGID:
        scene.add_rigid("wheel", shape=box([0.2, 0.2, 0.04], 2), **spinning)
    else:
        add_block(scene, "wheel", [0.2, 0.2, 0.04], young, **spinning)
    scene.add_pin("axle", body="wheel", **pin)
    assert spin_kept(pliant.World(scene), "wheel", 100) == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize(
    ("facets", "spin", "friction"), [(24, 20, 0.5), (64, 8, 0.5), (12, 42, 0), (128, 4, 0)]
)
def test_faceted_wheel_does_not_wind_itself_up(facets, spin, friction):
    """Each turns by between a half and a whole facet in a step."""
    scene = pliant.Scene()
    add_floor(scene, friction=friction)
    scene.add_rigid(
        "wheel",
        shape=meshes.rod(0.03, 0.02, facets),
        position=[0, 0, 0.03],
        velocity=[0.03 * spin, 0, 0],
        angular_velocity=[0, spin, 0],
        friction=friction,
    )
    world = pliant.World(scene)
    wheel = world["wheel"]
    start = wheel.energy.kinetic + wheel.energy.potential
    for _ in range(10):
        world.step(50)
        assert wheel.energy.kinetic + wheel.energy.potential < start


@pytest.mark.parametrize("spin", [30, 45, 100])
def test_ring_spins_freely_round_a_shaft(spin):
    """The chords of a whole step would cut through the millimetre between them."""
    scene = pliant.Scene(gravity=NO_GRAVITY, thickness=1e-4)
    scene.add_rigid("shaft", shape=meshes.rod(0.049, 0.05, 64), kinematic=True)
    scene.add_rigid("ring", shape=meshes.ring(0.05, 0.1, 0.02), angular_velocity=[0, spin, 0])
    assert spin_kept(pliant.World(scene), "ring", 20) == pytest.approx(1, abs=1e-9)


def test_plate_tumbling_about_its_middle_axis_keeps_its_energy():
    scene = pliant.Scene(gravity=NO_GRAVITY, time_step=1 / 60)
    add_block(scene, "plate", [0.2, 0.1, 0.002], RIGID, angular_velocity=[1, 25, 1])
    world = pliant.World(scene)
    start = world["plate"].energy.kinetic
    for _ in range(300):
        world.step()
        assert world["plate"].energy.kinetic == pytest.approx(start, rel=0.002)
