"""Tetrahedra that are too many to factor: right answers, steady work, and the same bits."""

import numpy as np
import pytest

import pliant
from scenes.bodies import GRAVITY, NO_GRAVITY, add_floor, box, layer, material


def pulled(cells, element, threads=1):
    """A cube on rollers, with the stress of a tensile test."""
    scene = pliant.Scene(integrator="static", gravity=NO_GRAVITY)
    made_of = material(2e11)
    scene.add_solid("cube", shape=box(0.1, cells), material=made_of, element=element)
    scene.add_load("up", body="cube", select=layer(2, 0.05), pressure=-2e6)
    scene.add_load("down", body="cube", select=layer(2, -0.05), pressure=-2e6)
    world = pliant.World(scene, threads)
    return world["cube"], world.step()


@pytest.mark.parametrize(("cells", "element"), [(20, "linear"), (10, "quadratic")])
def test_uniform_tension_gives_hookes_law(cells, element):
    cube, report = pulled(cells, element)
    assert report.linear_iterations > 3 * report.linear_solves, "a factor would take fewer"
    assert np.abs(cube.von_mises / 2e6 - 1).max() < 2e-3
    strains = np.ptp(cube.positions, axis=0) / 0.1 - 1
    assert strains == pytest.approx([-3e-6, -3e-6, 1e-5], rel=0.01)


def test_iterations_do_not_grow_with_the_mesh():
    def iterations(cells):
        scene = pliant.Scene(integrator="static")
        scene.add_solid("cube", shape=box(0.1, cells), material=material(2e11), element="linear")
        scene.add_pin("wall", body="cube", select=layer(0, -0.05))
        world = pliant.World(scene, 1)
        report = world.step()
        assert abs(world.pins["wall"].force[2]) == pytest.approx(GRAVITY, rel=1e-4)
        return report.linear_iterations

    assert 5 < iterations(32) <= 1.5 * iterations(16)


@pytest.mark.parametrize("squash", [0.1, 0.003])
def test_flat_tetrahedra_do_not_stall_the_solver(squash):
    scene = pliant.Scene(integrator="static")
    shape = box([0.1, 0.1, 0.1 * squash], 16)
    scene.add_solid("plate", shape=shape, material="steel", element="linear", self_contact=False)
    scene.add_pin("wall", body="plate", select=layer(0, -0.05))
    world = pliant.World(scene, 1)
    assert world.step().linear_iterations < 40
    weight = GRAVITY * world["plate"].mass
    assert abs(world.pins["wall"].force[2]) == pytest.approx(weight, rel=1e-3)


@pytest.mark.parametrize("young", [2e3, 1e7], ids=["limp", "cycled"])
def test_a_large_body_that_lands_gives_the_same_bits_on_any_threads(young):
    def land(threads):
        scene = pliant.Scene(time_step=0.004)
        add_floor(scene)
        keys = {"position": [0, 0, 0.051], "velocity": [0.05, 0, -0.1], "rotation": [0, 0, 0.3]}
        scene.add_solid("cube", shape=box(0.1, 17), material=material(young), **keys)
        world = pliant.World(scene, threads)
        report = world.step(3)
        assert report.contacts > 0
        return report, world["cube"].positions.tobytes(), world["cube"].velocities.tobytes()

    assert land(1) == land(3)
