"""Points that a solid's elements carry: those that collide under `shrink`, and those of pulls."""

import numpy as np
import pytest

import pliant
from scenes.bodies import add_floor, box, material

ELEMENTS = ["linear", "quadratic", "grid"]


def add_cube(scene, element, young, **keys):
    keys |= {"cell_size": 0.05} if element == "grid" else {}
    shape, made_of = box([0.1] * 3, [2] * 3), material(young)
    scene.add_solid("cube", shape=shape, material=made_of, element=element, **keys)


@pytest.mark.parametrize("element", ELEMENTS)
def test_a_shrunk_solid_that_has_turned_rests_on_its_drawn_surface(element):
    scene = pliant.Scene()
    add_floor(scene, thickness=1e-4)
    add_cube(scene, element, 1e8, shrink=True, thickness=0.004, position=[0, 0, 0.052])
    world = pliant.World(scene, threads=1)
    cube, center = world["cube"], np.array([0, 0, 0.052])
    cube.set_positions((cube.positions - center) * [1, -1, -1] + center)
    world.step(10)
    assert cube.positions[:, 2].min() == pytest.approx(1e-4, abs=1e-4)


@pytest.mark.parametrize("element", ELEMENTS)
@pytest.mark.parametrize("frequency", [0.5, 20])
def test_a_static_solid_hangs_from_its_target_by_its_frequency(element, frequency):
    scene = pliant.Scene(integrator="static")
    add_cube(scene, element, 2e11, target={"frequency": frequency})
    world = pliant.World(scene, threads=1)
    world.step()
    sag = 9.81 / (2 * np.pi * frequency) ** 2
    np.testing.assert_allclose(world["cube"].displacements, [[0, 0, -sag]] * 27, atol=1e-3 * sag)
