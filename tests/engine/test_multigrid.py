"""Every way to solve a grid gives the answer of its Cholesky factor, and repeats its bits."""

import numpy as np
import pytest

import pliant
from scenes.bodies import add_block, add_floor, box, layer, material

DIRECT = {"levels": 1}
CYCLES = {
    "the solver's choice": {},
    "two levels": {"levels": 2},
    "too many levels": {"levels": 30},
    "Jacobi": {"levels": 1, "bottom_iterations": 1},
    "divergent damping": {"levels": 3, "smoother_damping": 5, "smoothing_iterations": 1},
    "feeble": {"levels": 2, "smoother_damping": 0.001, "bottom_iterations": 1},
}


def add_grid(scene, name, size, young, multigrid, cell_size=0.01, **keys):
    made_of = material(young, poisson=0.45)
    keys |= {"element": "grid", "cell_size": cell_size, "multigrid": multigrid}
    scene.add_solid(name, shape=box(size), material=made_of, **keys)


def stack(multigrid, young=1e5, cell_size=0.01, threads=1):
    """A grid on the floor, under a heavy rigid box and a stiff block of tetrahedra."""
    scene = pliant.Scene(tolerance=1e-4, thickness=2e-4)
    add_floor(scene)
    add_grid(
        scene, "grid", [0.095, 0.05, 0.03], young, multigrid, cell_size, position=[0, 0, 0.0154]
    )
    scene.add_rigid("box", shape=box([0.03] * 3), mass=0.5, position=[-0.025, 0, 0.0458])
    add_block(scene, "block", 0.03, 1e9, density=8000, position=[0.025, 0, 0.0458])
    return pliant.World(scene, threads=threads)


def sinking(world):
    before = [world[name].center_of_mass[2] for name in ["box", "block"]]
    report = world.step(2)
    return before - np.array([world[name].center_of_mass[2] for name in ["box", "block"]]), report


@pytest.mark.parametrize("setting", CYCLES)
def test_a_static_steel_beam_bends_alike(setting):
    def bend(multigrid):
        scene = pliant.Scene(integrator="static")
        add_grid(scene, "beam", [0.2, 0.025, 0.03], 2e11, multigrid, rotation=[0.3, 0, 0])
        scene.add_pin("root", body="beam", select=layer(0, -0.1))
        world = pliant.World(scene, threads=1)
        world.step()
        return world["beam"].displacements

    right = bend(DIRECT)
    assert np.abs(bend(CYCLES[setting]) - right).max() < 1e-3 * np.abs(right).max()


def test_a_cycle_serves_an_island_of_every_kind_of_body():
    (right, _), (found, report) = sinking(stack(DIRECT)), sinking(stack({"levels": 3}))
    assert right.min() > 2e-4
    np.testing.assert_allclose(found, right, rtol=0.02)
    assert report.linear_iterations < 10 * report.linear_solves


def test_a_limp_grid_falls_and_lands_alike():
    def land(multigrid):
        scene = pliant.Scene(time_step=0.002, tolerance=1e-4)
        add_floor(scene)
        add_grid(
            scene, "grid", [0.04] * 3, 1e4, multigrid, position=[0, 0, 0.021], velocity=[0, 0, -0.5]
        )
        world = pliant.World(scene, threads=1)
        world.step(10)
        return world["grid"].displacements

    right = land(DIRECT)
    assert np.abs(land({}) - right).max() < 0.01 * np.abs(right).max()


def test_cycles_repeat_across_threads_and_snapshots():
    def swing(threads):
        scene = pliant.Scene()
        add_grid(scene, "beam", [0.64, 0.24, 0.24], 1e6, {"levels": 4})
        scene.add_pin("root", body="beam", select=layer(0, -0.32))
        world = pliant.World(scene, threads=threads)
        world.step()
        return world, world.snapshot()

    (world, snapshot), (other, _) = swing(1), swing(3)
    world.step()
    other.step()
    first = world["beam"].positions
    world.restore(snapshot)
    world.step()
    np.testing.assert_array_equal(first, world["beam"].positions)
    np.testing.assert_array_equal(first, other["beam"].positions)
