"""Solids that are given as surfaces."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pliant
from scenes.bodies import add_floor, box, material

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_a_filled_surface_that_crosses_itself_runs_with_a_warning():
    cube = pliant.Scene()
    cube.add_rigid("cube", shape={"type": "box", "half_extents": [0.5] * 3})
    one = pliant.World(cube)["cube"].surface
    vertices = np.vstack([one.vertices, one.vertices + np.array([0.6, 0.3, 0.2])])
    triangles = np.vstack([one.triangles, one.triangles + 8])
    scene = pliant.Scene()
    scene.add_rigid("floor", shape={"type": "plane"}, position=[0, 0, -0.52])
    shape = {"type": "mesh", "vertices": vertices, "triangles": triangles}
    scene.add_solid("pair", shape=shape, cell_size=0.25)
    with pytest.warns(pliant.SceneWarning, match=r"`pair` crosses itself at rest near \["):
        world = pliant.World(scene)
    assert_allclose(world["pair"].surface.vertices[:16], vertices, atol=1e-12)
    assert world["pair"].mass == pytest.approx(7850 * (2 - 0.4 * 0.7 * 0.8), rel=0.03)
    world.step(20)
    assert world.contact_force("pair")[2] == pytest.approx(9.81 * world["pair"].mass, rel=0.02)


def twelve_triangles(size):
    scene = pliant.Scene()
    scene.add_rigid("box", shape=box(size))
    return pliant.World(scene)["box"].surface


@pytest.mark.parametrize("element", ["linear", "quadratic"])
def test_large_triangles_bear_contact_all_over(element):
    scene = pliant.Scene(gravity=[0, 0, 0], integrator="static")
    add_floor(scene)
    block = {"shape": twelve_triangles(0.04), "cell_size": 0.01, "position": [0, 0, 0.02]}
    scene.add_solid("block", material=material(2e11, poisson=0), element=element, **block)
    scene.add_load("press", body="block", select={"face": {"near": [0, 0, 0.04]}}, pressure=1e7)
    world = pliant.World(scene)
    world.step()
    assert_allclose(world["block"].stress[:, 2], -1e7, rtol=0.05)


def test_a_peak_of_stress_within_a_large_triangle_is_shown():
    scene = pliant.Scene(gravity=[0, 0, 0], integrator="static")
    scene.add_solid("beam", shape=twelve_triangles([0.1, 0.01, 0.01]), cell_size=0.005)
    scene.add_pin("vice", body="beam", select={"box": [[-1, -1, -1], [-0.02, 1, 1]]})
    scene.add_load("tip", body="beam", select={"face": {"near": [0.05, 0, 0]}}, force=[0, 0, -100])
    world = pliant.World(scene)
    world.step()
    bending = 6 * 100 * 0.07 / 0.01**3
    assert world["beam"].surface_stress[:, 0].max() == pytest.approx(bending, rel=0.25)


def test_the_cell_size_is_the_bodys_or_else_the_worlds():
    scene, bear = pliant.Scene(cell_size=0.16), EXAMPLES / "meshes/bear.obj"
    scene.add_solid("coarse", shape=bear)
    scene.add_solid("fine", shape=bear, cell_size=0.08, position=[2, 0, 0])
    scene.add_solid("scaled", shape=bear, scale=2, position=[5, 0, 0])
    world = pliant.World(scene)
    assert [note.split(" of ")[-1] for note in world.notes] == ["0.16 m", "80 mm", "0.16 m"]
    counts = {name: len(body.mesh.tets) for name, body in world.bodies.items()}
    assert counts["fine"] > counts["coarse"]
    assert counts["scaled"] == pytest.approx(counts["fine"], rel=0.05)
    scene.add_solid("box", shape={"type": "box", "half_extents": [1, 1, 1]}, cell_size=0.1)
    with pytest.raises(pliant.SceneError, match="made of tetrahedra already"):
        pliant.World(scene)


@pytest.mark.filterwarnings("ignore::pliant.SceneWarning")
@pytest.mark.parametrize(
    ("file", "crosses"),
    [
        ("surfaces/spot.obj", False),
        ("surfaces/bunny.obj", False),
        ("characters/hand.obj", False),
        ("characters/human_man.obj", True),
        ("cad/featuretype.STL", False),
        ("surfaces/dirty/bunny_holes.obj", False),
        ("surfaces/dirty/bunny_nonmanifold.obj", False),
        ("surfaces/dirty/liver_selfintersecting.obj", True),
        ("surfaces/dirty/multibody.stl", False),
        ("surfaces/dirty/spider.stl", True),
        ("surfaces/dirty/suzanne.ply", True),
        ("surfaces/dirty/teapot.stl", True),
    ],
)
def test_a_real_surface_lands_on_the_floor(data, file, crosses):
    scene = pliant.Scene()
    scene.add_rigid("it", shape=data / file, kinematic=True)
    given = pliant.World(scene)["it"].surface.vertices
    scale = 0.3 / np.ptp(given, axis=0).max()
    place = [0, 0, 0.005 - scale * given[:, 2].min()]

    scene = pliant.Scene()
    add_floor(scene)
    scene.add_solid("it", shape=data / file, scale=scale, position=place, material=material(1e6))
    world = pliant.World(scene, threads=1)
    body = world["it"]
    assert any("crosses itself at rest near" in text for text in world.warnings) == crosses
    assert_allclose(body.surface.vertices[: len(given)], scale * given + place, atol=1e-9)
    for _ in range(6):
        assert world.step().min_gap > 0
        assert body.surface.vertices[:, 2].min() > 0
    assert body.linear_velocity[2] > -0.999 * 9.81 * world.time
