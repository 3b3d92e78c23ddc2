"""A pin on a grid holds the surface where it is, although the cells' walls are elsewhere."""

import pytest

import pliant
from scenes.bodies import NO_GRAVITY, box, material


@pytest.mark.parametrize("cell_size", [0.01, 0.012, 0.02])
def test_a_pad_is_stretched_between_its_faces(cell_size):
    scene = pliant.Scene(integrator="static", gravity=NO_GRAVITY)
    grid = {"element": "grid", "cell_size": cell_size}
    scene.add_solid("pad", shape=box(0.05), material=material(1e6, poisson=0), **grid)
    for name, side in [("bottom", -1), ("top", 1)]:
        face = {"face": {"near": [0, 0, 0.025 * side]}}
        scene.add_pin(name, body="pad", select=face, offset=[0, 0, 25e-6 * side])
    world = pliant.World(scene)
    world.step()
    assert world.pins["top"].force[2] == pytest.approx(1e6 * 1e-3 * 0.05**2, rel=0.02)


def test_a_cube_swings_from_one_vertex():
    def drop(**keys):
        scene = pliant.Scene()
        scene.add_solid("cube", shape=box(0.1, 2), material=material(1e7), **keys)
        corner = {"sphere": {"center": [0.05, 0.05, 0.05], "radius": 1e-3}}
        scene.add_pin("hook", body="cube", select=corner)
        world = pliant.World(scene)
        world.step(20)
        return world["cube"].center_of_mass

    assert drop(element="grid", cell_size=0.049) == pytest.approx(drop(), abs=0.015)
