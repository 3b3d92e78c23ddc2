"""From 1 kPa to 10 TPa at 60 steps a second, with either material model."""

import numpy as np
import pytest

import pliant
from inspection import shape_error
from scenes.bodies import (
    GRAVITY,
    NO_GRAVITY,
    UP,
    add_floor,
    add_pulled_beam,
    box,
    each_stiffness,
    layer,
    material,
)
from scenes.measures import checked_steps, inverted, length, run_checked, top_speed

whole_range = each_stiffness(1e3, 1e5, 1e7, 1e9, 1e11, 1e13)
each_model = pytest.mark.parametrize("model", ["neo_hookean", "corotated"])


@whole_range
@each_model
def test_pulled_beam_obeys_hookes_law(figure, young, model):
    scene = pliant.Scene(time_step=1 / 60, gravity=NO_GRAVITY)
    force = min(1e-3 * young * 1e-4, 100)
    add_pulled_beam(scene, material(young, poisson=0, model=model, damping_time=0.05), force)
    world = pliant.World(scene)
    world.step(120)

    figure.near("extension, m", length(world["beam"], 0) - 0.1, force * 0.1 / (young * 1e-4), 0.005)
    figure.near("force of the clamp, N", -world.pins["root"].force[0], force, 0.005)


@whole_range
@each_model
def test_dropped_cube_lands_and_rests(figure, young, model):
    side = 0.01
    scene = pliant.Scene(time_step=1 / 60)
    add_floor(scene)
    scene.add_solid(
        "cube",
        shape=box(side, 4),
        material=material(young, model=model),
        position=[0, 0, side],
        rotation=[0.2, 0.1, 0],
    )
    world = pliant.World(scene)
    cube = world["cube"]
    for _ in checked_steps(world, 120, ["cube"], floor=UP):
        assert inverted(cube) == 0

    figure.near("load on the floor, N", -world.contact_force("floor")[2], 1e-3 * GRAVITY, 0.01)
    sinking = 1000 * GRAVITY * side**2 / (2 * young)
    figure.below(
        "change of shape, m", shape_error(cube.positions, cube.mesh.vertices), 2 * sinking + 1e-9
    )
    assert top_speed(cube) < 1e-4
    assert cube.positions[:, 2].min() < 0.01 * side


def test_stiff_beam_on_the_floor_does_not_bend_as_on_a_cushion(figure):
    """A hard floor takes a local load where it acts. A soft one would spread it along the beam."""
    young, force, side = 2e11, 1e4, 0.05
    scene = pliant.Scene()
    add_floor(scene)
    shape = box([1, side, side], [40, 2, 2])
    scene.add_solid(
        "beam", shape=shape, material=material(young, density=7850), position=[0, 0, side / 2]
    )
    patch = layer(2, side)
    patch["box"][0][0], patch["box"][1][0] = -0.026, 0.026
    scene.add_load("press", body="beam", select=patch, force=[0, 0, -force])
    world = pliant.World(scene)
    run_checked(world, 50, ["beam"], floor=UP)

    beam = world["beam"]
    cushion_sag = force / (128 * young * side**4 / 12)
    cushion_stress = force / 8 / (side**3 / 6)
    underside = beam.positions[beam.initial_positions[:, 2] < side / 4, 2]
    away = np.abs(beam.positions[beam.mesh.tets].mean(1)[:, 0]) > 3 * side
    figure.below("sag, over that on a cushion", np.ptp(underside) / cushion_sag, 0.01)
    bending = np.abs(beam.stress[away, 0]).max()
    figure.below("bending stress, over that on a cushion", bending / cushion_stress, 0.05)
    weight = 7850 * side**2 * GRAVITY
    figure.near("load on the floor, N", -world.contact_force("floor")[2], force + weight, 0.005)
