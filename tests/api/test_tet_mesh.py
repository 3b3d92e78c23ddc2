"""Meshes made and read in Python."""

import pickle

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from inspection import boundary, volumes
from scenes import meshes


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
