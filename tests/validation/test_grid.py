"""The validation cases of solids on a grid."""

import numpy as np
import pytest

import pliant
from scenes.bodies import NO_GRAVITY, box, layer, material
from scenes.forks import fork

CELL = 0.0025


def test_v05_nearly_incompressible_beam_on_a_grid(figure):
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="static", cell_size=CELL)
    shape = box([0.1, 0.01, 0.01], [40, 4, 4])
    scene.add_solid("beam", shape=shape, material=material(1e7, poisson=0.495), element="grid")
    scene.add_pin("root", body="beam", select=layer(0, -0.05))
    scene.add_load("press", body="beam", select=layer(2, 0.005), pressure=50)
    world = pliant.World(scene)
    world.step()
    beam = world["beam"]
    tip = beam.displacements[beam.initial_positions[:, 0] > 0.05 - 1e-9].mean(0)
    figure.near("tip deflection, mm", -1e3 * tip[2], 0.74, 0.05)
    figure.below("sideways, % of that", 100 * abs(tip[1] / tip[2]), 0.1)


def pulled_prongs(shape, width, starts):
    """How far 0.02 N moves the tip of each prong, the first toward -y and the second toward +y."""
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="static", cell_size=CELL)
    scene.add_solid("fork", shape=shape, material=material(1e7), element="grid")
    scene.add_pin("root", body="fork", select={"box": [[-1, -1, -1], [0, 1, 1]]})
    tips = [[[0.0999999, y - 1e-6, -1], [1, y + width + 1e-6, 1]] for y in starts]
    for at, tip in enumerate(tips):
        scene.add_load(f"pull{at}", body="fork", select={"box": tip}, force=[0, at / 25 - 0.02, 0])
    world = pliant.World(scene)
    before = world["fork"].surface.vertices
    world.step()
    moved = world["fork"].surface.vertices - before
    return [moved[np.all((before > low) & (before < high), 1), 1].mean() for low, high in tips]


@pytest.mark.parametrize("cells", [4, 3.5], ids=["gap within a cell", "gap across a wall"])
def test_v26_prongs_a_third_of_a_cell_apart_bend_alone(figure, cells):
    width, gap = cells * CELL, CELL / 3
    first, second = pulled_prongs(fork(width, gap), width, [0, width + gap])
    (alone,) = pulled_prongs(fork(width, gap, prongs=1), width, [0])
    figure.near("first prong, mm", -1e3 * first, -1e3 * alone, 0.05)
    figure.near("second prong, mm", 1e3 * second, -1e3 * alone, 0.05)
    figure.near("one prong alone, mm", -1e3 * alone, 1e3 * 4 * 0.02 * 0.1**3 / 1e5 / width**3, 0.05)
