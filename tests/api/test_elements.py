"""Quadratic elements, integrators and pressures as a user reaches them, against closed forms."""

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from scenes.bodies import NO_GRAVITY, box, layer, material

YOUNG, POISSON = 1e9, 0.25
SIZE = np.array([0.4, 0.1, 0.1])
EDGES = [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]]
each_element = pytest.mark.parametrize("element", ["linear", "quadratic"])


def on_rollers(shape, element=None, corner=-SIZE / 2):
    """A static body whose three low sides slide in their planes."""
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="static", tolerance=1e-7)
    scene.add_solid("bar", shape=shape, element=element, material=material(YOUNG, poisson=POISSON))
    for axis, name in enumerate("xyz"):
        scene.add_pin(name, body="bar", select=layer(axis, corner[axis]), axes=name)
    return scene


def ten_node_file(folder, mesh, bend=lambda points: points):
    """Writes `mesh` with vertices on its edges, which come first. Returns it and its points."""
    pairs = np.sort(mesh.tets[:, EDGES], axis=2).reshape(-1, 2)
    edges, mids = np.unique(pairs, axis=0, return_inverse=True)
    points = np.vstack([bend(mesh.vertices[edges].mean(axis=1)), mesh.vertices])
    cells = np.hstack([mesh.tets + len(edges), mids.reshape(-1, 6)])
    meshio.write_points_cells(folder / "ten.vtu", points, [("tetra10", cells)])
    return folder / "ten.vtu", points


@each_element
@pytest.mark.parametrize("load", [{"force": [-100, 0, 0]}, {"pressure": "10 kPa"}])
def test_a_load_on_an_end_gives_uniform_stress(element, load):
    mesh = pliant.TetMesh.box(SIZE / 2, [3, 2, 1])
    scene = on_rollers(mesh, element)
    scene.add_load("end", body="bar", select=layer(0, 0.2), **load)
    world = pliant.World(scene)
    world.step()
    bar = world["bar"]
    assert_array_equal(bar.initial_positions, mesh.vertices)
    assert_allclose(
        bar.vertex_stress, np.tile([-1e4, 0, 0, 0, 0, 0], (len(mesh.vertices), 1)), atol=1
    )
    assert_allclose(bar.principal_stresses, np.tile([0, 0, -1e4], (len(mesh.tets), 1)), atol=1)
    strain = np.array([-1, POISSON, POISSON]) * 1e4 / YOUNG
    assert_allclose(bar.displacements, (bar.initial_positions + SIZE / 2) * strain, atol=1e-9)
    assert world.pins["x"].force[0] == pytest.approx(100, rel=1e-4)


@each_element
def test_a_pressure_is_on_the_whole_surface_and_follows_its_keys_and_settings(element):
    scene = on_rollers(box(SIZE, 1), element)
    scene.add_load("sea", body="bar", pressure={"keys": [[0, 0], [0.02, "2 kPa"]]})
    world = pliant.World(scene)
    for change, pressure in [(None, 1e3), (None, 2e3), ("-5 kPa", -5e3)]:
        if change:
            world.set("load.sea.pressure", change)
        world.step()
        assert_allclose(world["bar"].principal_stresses, -pressure, rtol=1e-4)
    with pytest.raises(pliant.SceneError, match="the load is a pressure"):
        world.set("load.sea.force", [1, 0, 0])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"body": "block"}, "`block` is rigid"),
        ({"body": "bar", "force": [1, 0, 0]}, "not both"),
        ({"body": "bar", "select": {"vertices": [0, 1]}}, "no whole face"),
    ],
)
def test_a_pressure_with_nothing_to_act_on_is_refused(keys, message):
    scene = on_rollers(box(SIZE, 1))
    scene.add_rigid("block", shape=box(SIZE, 1), position=[0, 0, 1])

    def build():
        scene.add_load("push", pressure=1, **keys)
        pliant.World(scene)

    with pytest.raises(pliant.SceneError, match=message):
        build()


@pytest.mark.parametrize(("integrator", "per_face"), [("euler", 1), ("bdf2", 1), ("static", 4)])
def test_elements_are_quadratic_by_default_only_when_static(integrator, per_face):
    scene = pliant.Scene(integrator=integrator)
    scene.add_solid("bar", shape=box(SIZE, 1))
    surface = pliant.World(scene)["bar"].surface
    assert len(surface.triangles) == 12 * per_face
    assert np.linalg.det(surface.vertices[surface.triangles]).sum() / 6 == pytest.approx(
        SIZE.prod()
    )


def test_bdf2_falls_truer_than_euler():
    errors = {}
    for integrator in ["euler", "bdf2"]:
        scene = pliant.Scene(integrator=integrator)
        scene.add_solid("bar", shape=box(SIZE, 1))
        world = pliant.World(scene)
        world.step(100)
        errors[integrator] = abs(world["bar"].center_of_mass[2] + 9.81 / 2)
    assert errors["euler"] == pytest.approx(9.81 / 2 / 100, rel=1e-3)
    assert errors["bdf2"] < errors["euler"] / 20


@each_element
def test_a_ten_node_file_keeps_a_row_for_each_vertex(tmp_path, element):
    file, points = ten_node_file(tmp_path, pliant.TetMesh.box(SIZE / 2, [2, 1, 1]))
    scene = on_rollers(file, element)
    scene.add_load("end", body="bar", select=layer(0, 0.2), force=[100, 0, 0])
    world = pliant.World(scene)
    bar = world["bar"]
    assert world.warnings == []
    assert_allclose(bar.positions, points, atol=1e-15)
    assert_array_equal(bar.mesh.mid_nodes, pliant.TetMesh.read(file).mid_nodes)
    assert bar.vertex_masses.sum() == pytest.approx(bar.mass)
    world.step()
    assert_allclose(bar.displacements[:, 0], (points[:, 0] + 0.2) * 1e4 / YOUNG, atol=1e-9)
    assert_allclose(bar.vertex_von_mises, 1e4, rtol=1e-4)


def test_curved_edges_are_kept_by_quadratic_elements_only(tmp_path):
    ball = pliant.TetMesh.sphere(1, 0.2)

    def onto_sphere(points):
        radii = np.linalg.norm(points, axis=1, keepdims=True)
        return np.where(radii > 0.9, points / radii, points)

    file, points = ten_node_file(tmp_path, ball, onto_sphere)
    scene = pliant.Scene()
    scene.add_solid("curved", shape=file, element="quadratic", material=material(YOUNG))
    scene.add_solid("flat", shape=file, material=material(YOUNG), position=[3, 0, 0])
    world = pliant.World(scene)
    assert_array_equal(world["curved"].positions, points)
    assert_allclose(np.linalg.norm(world["curved"].surface.vertices, axis=1), 1)
    assert world["curved"].mass == pytest.approx(1000 * 4 / 3 * np.pi, rel=0.005)
    assert world["flat"].mass == pytest.approx(1000 * ball.volume)


def test_an_element_that_its_curves_turn_inside_out_is_refused(tmp_path):
    tet = pliant.TetMesh(np.vstack([np.zeros(3), np.eye(3)]), [[0, 1, 2, 3]])
    file, _ = ten_node_file(tmp_path, tet, lambda mids: np.vstack([[0.5, 0.25, 0.25], mids[1:]]))
    scene = pliant.Scene()
    scene.add_solid("tet", shape=file, element="quadratic")
    with pytest.raises(pliant.MeshError, match="tetrahedron 0, counted from 0, are so curved"):
        pliant.World(scene)


def test_an_incompressible_material_is_refused_with_the_range():
    with pytest.raises(pliant.SceneError, match=r"above -1 and below 0\.5, but is 0\.5"):
        pliant.Scene().add_solid("bar", shape=box(SIZE, 1), material=material(1e6, poisson=0.5))
