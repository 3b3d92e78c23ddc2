"""What an engineer signs: static answers, frequencies, and how fast their errors fall."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import least_squares

import pliant
from scenes import curved, meshes
from scenes.bodies import NO_GRAVITY, box, layer, material


def cantilever(young, density=1000, cells=(40, 4, 4), **world):
    shape = meshes.kuhn_box([1, 0.1, 0.1], cells)
    scene = pliant.Scene(**world)
    scene.add_solid(
        "beam", shape=shape, material=material(young, density=density), element="quadratic"
    )
    scene.add_pin("root", body="beam", select=layer(0, 0))
    return pliant.World(scene), shape["vertices"][:, 0] > 1 - 1e-9


@pytest.mark.parametrize(
    ("young", "density", "right"),
    [(1e8, 1000, 14.711), (2e11, 7850, 0.057739)],
    ids=["soft", "steel"],
)
def test_v01_quadratic_cantilever(figure, young, density, right):
    world, tip = cantilever(young, density, integrator="static")
    world.step()
    figure.near(
        "tip deflection, mm", -1e3 * world["beam"].displacements[tip, 2].mean(), right, 0.005
    )
    weight = 9.81 * world["beam"].mass
    assert_allclose(world.pins["root"].force, [0, 0, weight], atol=1e-3 * weight)
    assert world.pins["root"].torque[1] == pytest.approx(-weight / 2, rel=0.002)


@pytest.mark.parametrize(
    ("element", "poisson", "tolerance"),
    [
        ("quadratic", 0.495, 0.05),
        ("linear", 0.495, 0.25),
        ("quadratic", 0.499, 0.05),
        ("linear", 0.499, 0.25),
    ],
)
def test_v05_nearly_incompressible_beam(figure, element, poisson, tolerance):
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="static")
    shape = box([0.1, 0.01, 0.01], [40, 4, 4])
    scene.add_solid("beam", shape=shape, material=material(1e7, poisson=poisson), element=element)
    scene.add_pin("root", body="beam", select=layer(0, -0.05))
    scene.add_load("press", body="beam", select=layer(2, 0.005), pressure=50)
    world = pliant.World(scene)
    world.step()
    beam = world["beam"]
    tip = beam.displacements[beam.initial_positions[:, 0] > 0.05 - 1e-9].mean(0)
    figure.near("tip deflection, mm", -1e3 * tip[2], 0.74, tolerance)
    figure.below("sideways, % of that", 100 * abs(tip[1] / tip[2]), 0.1)


def test_v06_released_cantilever_rings(figure):
    world, tip = cantilever(1e8, integrator="bdf2", time_step=0.001)
    heights = []
    for _ in range(520):
        world.step()
        heights.append(world["beam"].displacements[tip, 2].mean())

    # A least-squares fit of one damped mode, which the higher ones hardly disturb.
    times = 0.001 * np.arange(1, 521)

    def misfit(mode):
        waves = np.exp((2j * np.pi * mode[0] - mode[1]) * times)
        basis = np.column_stack([np.ones_like(times), waves.real, waves.imag])
        return 1e3 * (basis @ np.linalg.lstsq(basis, heights)[0] - heights)

    frequency, decay = least_squares(misfit, [5, 0]).x
    figure.near("frequency, Hz", frequency, 5.09, 0.01)
    figure.below(
        "amplitude lost or gained in a cycle, %", 100 * abs(np.expm1(-decay / frequency)), 2
    )


def test_v07_nafems_le10(figure, tmp_path):
    def plate(points):
        outward, around, height = points.T
        halves = np.array([2, 1]) + outward[:, None] * [1.25, 1.75]
        angle = around * np.pi / 2
        return np.column_stack(
            [halves * np.column_stack([np.cos(angle), np.sin(angle)]), 0.6 * height]
        )

    path = tmp_path / "plate.vtu"
    outward, around, height = curved.write_mapped(
        path, meshes.kuhn_box([1, 1, 1], [10, 14, 6]), plate
    ).T
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="static")
    scene.add_solid("plate", shape=str(path), material=material(210e9))
    for name, mask, axes in [
        ("cut_x", around == 1, "x"),
        ("cut_y", around == 0, "y"),
        ("rim", outward == 1, "xy"),
        ("line", (outward == 1) & (height == 0.5), "z"),
    ]:
        scene.add_pin(name, body="plate", select=curved.chosen(mask), axes=axes)
    scene.add_load("top", body="plate", select=curved.chosen(height == 1), pressure=1e6)
    world = pliant.World(scene)
    world.step()

    [corner] = np.flatnonzero((outward == 0) & (around == 0) & (height == 1))
    figure.near("stress yy, MPa", 1e-6 * world["plate"].vertex_stress[corner, 1], -5.38, 0.03)
    area = np.pi / 4 * (3.25 * 2.75 - 2)
    figure.near("support, MN", 1e-6 * world.pins["line"].force[2], area, 0.001)


def hollow_ball(path, cells):
    """Radii of 10 and 20 mm: the outer half of a cube's cells, rounded. Returns who is inside."""

    def rounded(points):
        shell = np.abs(points - 1).max(1, keepdims=True)
        directions = np.tan((points - 1) / shell * np.pi / 4)
        return 0.02 * shell * directions / np.linalg.norm(directions, axis=1, keepdims=True)

    cube = meshes.mirrored_cube(cells)
    tets = cube["tets"][np.abs(cube["vertices"][cube["tets"]].mean(1) - 1).max(1) > 0.5]
    used, tets = np.unique(tets, return_inverse=True)
    shape = {"vertices": cube["vertices"][used], "tets": tets.reshape(-1, 4)}
    return np.abs(curved.write_mapped(path, shape, rounded) - 1).max(1) < 0.5 + 1e-9


@pytest.mark.parametrize("integrator", ["static", "euler"])
def test_v08_hollow_ball_under_pressure(figure, tmp_path, integrator):
    inside = hollow_ball(tmp_path / "ball.vtu", 8)
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator=integrator)
    scene.add_solid(
        "ball", shape=str(tmp_path / "ball.vtu"), material=material(1e6), element="quadratic"
    )
    scene.add_load("gas", body="ball", select=curved.chosen(inside), pressure=1e4)
    world = pliant.World(scene)
    ball = world["ball"]
    center = ball.center_of_mass
    world.step(5)

    growth = np.linalg.norm(ball.positions[inside], axis=1).mean() - 0.01
    figure.near("growth of the inner radius, mm", 1e3 * growth, 0.080, 0.03)
    figure.below("movement of the centre, m", np.linalg.norm(ball.center_of_mass - center), 1e-9)


def bar_errors(element, cells):
    """The root mean square errors of displacement and of stress in a bar that is stopped dead.

    With a Poisson's ratio of 0, one step of backward Euler from the speed v solves
    rho u / h^2 - E u'' = rho v / h, whose answer is smooth and is no polynomial.
    """
    young, step, speed = 1e6, 0.02, 1e-5
    scene = pliant.Scene(gravity=NO_GRAVITY, time_step=step, tolerance=1e-7)
    shape = meshes.kuhn_box([1, 1, 1], [cells] * 3)
    made_of = material(young, poisson=0)
    scene.add_solid("bar", shape=shape, material=made_of, element=element, velocity=[speed, 0, 0])
    scene.add_pin("end", body="bar", select=layer(0, 0))
    world = pliant.World(scene)
    world.step()

    decay, bar = np.sqrt(1000 / young) / step, world["bar"]
    x = shape["vertices"][:, 0]
    moved = speed * step * (1 - np.cosh(decay * (1 - x)) / np.cosh(decay))
    stress = young * speed * step * decay * np.sinh(decay * (1 - x)) / np.cosh(decay)
    errors = [bar.displacements - moved[:, None] * [1, 0, 0], bar.vertex_stress[:, 0] - stress]
    return np.array([np.sqrt(np.mean(error**2)) for error in errors])


@pytest.mark.parametrize(("element", "degree", "cells"), [("linear", 1, 8), ("quadratic", 2, 4)])
def test_error_falls_at_the_rate_of_the_element(figure, element, degree, cells):
    displacement, stress = np.log2(bar_errors(element, cells) / bar_errors(element, 2 * cells))
    figure.above("order of the displacement", displacement, degree + 1 - 0.2)
    figure.above("order of the stress", stress, degree - 0.2)
