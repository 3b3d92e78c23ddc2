"""Meshes made and read in Python."""

import pickle

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from inspection import boundary, volumes
from scenes import meshes

EDGES = np.array([[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]])


def test_a_box_has_its_volume_area_and_topology():
    mesh = pliant.TetMesh.box([1, 2, 3], cells=[2, 4, 2])
    assert mesh.volume == pytest.approx(48)
    assert mesh.surface_area == pytest.approx(88)
    assert volumes(mesh.vertices, mesh.tets).min() > 0
    assert len(mesh.vertices) - len(mesh.edges) + len(mesh.faces) - len(mesh.tets) == 1
    assert mesh.vertices.dtype == np.float64
    assert mesh.tets.dtype == mesh.edges.dtype == mesh.faces.dtype == np.int64


def test_a_sphere_has_its_surface_on_the_radius():
    mesh = pliant.TetMesh.sphere("50 cm", 0.5)
    assert_allclose(np.linalg.norm(mesh.vertices[boundary(mesh.tets)], axis=2), 0.5)
    assert 0.95 * np.pi < mesh.surface_area < np.pi


@pytest.mark.parametrize(("name", "kind"), [("part.msh", "gmsh"), ("part.node", "tetgen")])
def test_a_file_from_meshio_is_read_in_its_order(tmp_path, name, kind):
    shape = meshes.kuhn_box([1, 2, 3], [2, 1, 2])
    options = {"binary": False} if kind == "gmsh" else {}
    written = meshio.Mesh(shape["vertices"], [("tetra", shape["tets"])])
    written.write(tmp_path / name, kind, **options)
    mesh = pliant.TetMesh.read(tmp_path / name)
    assert_array_equal(mesh.vertices, shape["vertices"])
    assert_array_equal(np.sort(mesh.tets), np.sort(shape["tets"]))

    scene = pliant.Scene()
    scene.add_solid("part", shape=tmp_path / name, mesh_unit="mm")
    assert_allclose(pliant.World(scene)["part"].positions, shape["vertices"] / 1000)


def test_a_mesh_survives_a_pickle():
    mesh = pliant.TetMesh.sphere(1, 0.2)
    again = pickle.loads(pickle.dumps(mesh))
    assert_array_equal(again.vertices, mesh.vertices)
    assert_array_equal(again.tets, mesh.tets)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: pliant.TetMesh.read("absent.msh"), "absent.msh"),
        (lambda: pliant.TetMesh(np.eye(3), [[0, 1, 2, 3]]), "vertex 3"),
        (lambda: pliant.TetMesh([*np.eye(3), [1, 1, -1]], [[0, 1, 2, 3]]), "flat"),
    ],
)
def test_a_bad_mesh_is_refused(call, says):
    with pytest.raises(pliant.MeshError, match=says):
        call()


def test_a_builder_swaps_a_negative_tetrahedron_and_names_a_flat_one():
    builder, point = pliant.TetMeshBuilder(), np.zeros(3)
    for index, point[:] in enumerate([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 3], [0, 0, -3]]):
        assert builder.add_vertex(point) == index
    assert builder.add_tet([0, 1, 2, 3]) == 0
    with pytest.warns(pliant.SceneWarning, match="1 vertex is in no tetrahedron: 4"):
        builder.finish()
    builder.add_tet([0, 1, 2, 4])
    mesh = builder.finish()
    assert_array_equal(mesh.tets, [[0, 1, 2, 3], [0, 2, 1, 4]])
    assert (mesh.volume, mesh.swapped_count, mesh.warnings) == (1, 1, [])
    builder.add_tet([0, 1, 3, 4])
    with pytest.raises(pliant.MeshError, match="tetrahedron 2 is flat"):
        builder.finish()


@pytest.mark.parametrize("name", ["part.vtu", "part.msh", "part.node"])
def test_a_written_mesh_is_read_by_meshio(tmp_path, name):
    mesh = pliant.TetMesh.cone(0.3, 1, 2, resolution=0.2)
    mesh.write(tmp_path / name)
    read = meshio.read(tmp_path / name)
    assert_array_equal(read.points, mesh.vertices)
    assert_array_equal(read.cells_dict["tetra"], mesh.tets)
    with pytest.raises(pliant.Error, match=r"part\.jpg"):
        mesh.write(tmp_path / "part.jpg")


@pytest.fixture
def ten_node_file(tmp_path):
    """One tetrahedron of negative volume, with its face at z = 0 as the group `base`."""
    corners = np.array([[0, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 1]], dtype=float)
    points = np.vstack([corners, corners[EDGES].mean(axis=1)])
    tags = {"gmsh:physical": [[1], [2]], "gmsh:geometrical": [[1], [1]]}
    cells = [("triangle6", [[0, 1, 2, 4, 5, 6]]), ("tetra10", [range(10)])]
    names = {"base": np.array([1, 2]), "all": np.array([2, 3])}
    written = meshio.Mesh(points, cells, cell_data=tags, field_data=names)
    written.write(tmp_path / "one.msh", "gmsh22", binary=False)
    return tmp_path / "one.msh"


def test_groups_and_mid_nodes_survive_a_pickle_and_use_as_a_shape(ten_node_file):
    mesh = pickle.loads(pickle.dumps(pliant.TetMesh.read(ten_node_file)))
    middles = mesh.vertices[mesh.tets[0][EDGES]].mean(axis=1)
    assert_array_equal(mesh.vertices[mesh.mid_nodes[0]], middles)
    assert_array_equal(mesh.groups["base"].vertices, [0, 1, 2, 4, 5, 6])
    assert_array_equal(mesh.groups["base"].faces, [[0, 1, 2]])
    assert mesh.warnings == []

    scene = pliant.Scene()
    scene.add_solid("part", shape=mesh, material="rubber", element="quadratic")
    scene.add_pin("foot", body="part", select={"group": "base"})
    world = pliant.World(scene)
    world.step(2)
    moved = np.linalg.norm(world["part"].displacements, axis=1)
    assert moved[mesh.groups["base"].vertices].max() < 1e-3 * moved[3]


@pytest.mark.parametrize("size", [{"tets": 1500}, {"cell_size": 0.3}])
def test_a_surface_is_filled_to_a_budget_or_a_cell_size(tmp_path, size):
    ball = pliant.TetMesh.sphere(1)
    ball.write(tmp_path / "ball.obj")
    mesh = pliant.TetMesh.from_surface(tmp_path / "ball.obj", **size)
    assert mesh.volume == pytest.approx(ball.volume, rel=0.02)
    if "tets" in size:
        assert len(mesh.tets) == pytest.approx(1500, rel=0.1)
    else:
        assert np.median(mesh.topology.edge_lengths) == pytest.approx(0.3, rel=0.25)
    with pytest.raises(pliant.SceneError, match="either `cell_size` or `tets`"):
        pliant.TetMesh.from_surface(ball)
    with pytest.raises(pliant.MeshError, match="from_surface"):
        pliant.TetMesh.read(tmp_path / "ball.obj")


def test_the_tables_of_the_topology_agree_with_one_another():
    mesh = pliant.TetMesh.capsule(1, 2, resolution=0.2)
    parts = mesh.topology
    edges, faces, opposite = parts.edges, parts.faces, parts.opposite_faces
    assert_array_equal(edges[::2], mesh.edges)
    assert_array_equal(edges[parts.opposite_edges], edges[:, ::-1])
    assert_array_equal(edges[parts.tet_edges], mesh.tets[:, EDGES])
    assert_array_equal(edges[parts.face_edges], faces[:, [[0, 1], [1, 2], [2, 0]]])
    assert_array_equal(
        faces[parts.tet_faces].sum(axis=2), mesh.tets.sum(axis=1)[:, None] - mesh.tets
    )
    assert_array_equal(
        parts.tet_faces[parts.face_tets, np.arange(len(faces)) % 4], range(len(faces))
    )

    inner = ~parts.face_on_surface
    assert_array_equal(opposite >= 0, inner)
    assert_array_equal(faces[opposite[inner]], faces[inner][:, [0, 2, 1]])
    assert_array_equal(parts.face_to_surface[parts.surface_faces], range((~inner).sum()))
    assert_array_equal(parts.surface_vertices, np.unique(boundary(mesh.tets)))
    assert_array_equal(np.flatnonzero(parts.vertex_to_surface >= 0), parts.surface_vertices)
    assert_array_equal(parts.vertex_to_surface[faces[parts.surface_faces]], parts.surface_triangles)

    # By the divergence theorem, each tetrahedron's outward faces give its volume.
    flux = (parts.positions[faces[:, 0]] * parts.face_normals).sum(axis=1) * parts.face_areas
    assert_allclose(flux[parts.tet_faces].sum(axis=1) / 3, parts.tet_volumes)
    assert_allclose(parts.tet_volumes, volumes(mesh.vertices, mesh.tets))


def test_measures_follow_the_positions():
    mesh = pliant.TetMesh.tetrahedron([[0, 0, 0], *np.eye(3)])
    doubled = mesh.topology.at(2 * mesh.vertices)
    assert_allclose(doubled.face_areas, [2 * np.sqrt(3), 2, 2, 2])
    for point, distance in [([1, 3, 4], 5), ([-3, 0, 4], 5), ([4, 0, 0], 2)]:
        assert_allclose(doubled.edge_distances(point)[:2], distance)
    with pytest.raises(pliant.SceneError, match="4 x 3"):
        doubled.at(np.eye(3))


def test_the_surface_is_numbered_as_that_of_a_solid():
    mesh = pliant.TetMesh.cone(0, 1, 2, resolution=0.2)
    scene = pliant.Scene()
    scene.add_solid("cone", shape=mesh)
    surface = pliant.World(scene)["cone"].surface
    assert_array_equal(surface.vertices, mesh.vertices[mesh.topology.surface_vertices])
    assert_array_equal(surface.triangles, mesh.topology.surface_triangles)
