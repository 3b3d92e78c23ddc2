"""Mesh files, against what Gmsh, meshio, VTK and trimesh write and read."""

import base64
import os
import struct
import subprocess
import sys
import zlib

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant

EDGES = np.array([[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]])
HALF_EXTENTS = np.array([0.5, 1.0, 1.5])


@pytest.fixture
def gmsh():
    try:
        gmsh = pytest.importorskip("gmsh")
    except OSError as error:
        pytest.skip(f"Gmsh cannot start: {error}")
    gmsh.initialize(readConfigFiles=False, interruptible=False)
    gmsh.option.setNumber("General.Verbosity", 0)
    yield gmsh
    gmsh.finalize()


def mesh_block(gmsh, order):
    """A block of 1 x 2 x 3. Its volume and its face at x = 0 are each in two physical groups."""
    gmsh.model.occ.addBox(0, 0, 0, 1, 2, 3)
    gmsh.model.occ.synchronize()
    gmsh.model.addPhysicalGroup(2, [1], 1, "held")
    gmsh.model.addPhysicalGroup(2, [1, 2], 2, "ends")
    gmsh.model.addPhysicalGroup(3, [1], 1, "steel")
    gmsh.model.addPhysicalGroup(3, [1], 7)
    gmsh.option.setNumber("Mesh.MeshSizeMin", 0.7)
    gmsh.option.setNumber("Mesh.ElementOrder", order)
    gmsh.model.mesh.generate(3)
    return len(gmsh.model.mesh.getElementsByType(4 if order == 1 else 11)[0])


def block(order):
    """As meshio holds it, with coordinates that need all their digits."""
    mesh = pliant.TetMesh.box(HALF_EXTENTS / 3, cells=[2, 3, 2])
    if order == 1:
        return meshio.Mesh(mesh.vertices, [("tetra", mesh.tets)])
    ends = np.sort(mesh.tets[:, EDGES], axis=2).reshape(-1, 2)
    edges, index = np.unique(ends, axis=0, return_inverse=True)
    points = np.vstack([mesh.vertices, mesh.vertices[edges].mean(axis=1)])
    tets = np.hstack([mesh.tets, len(mesh.vertices) + index.reshape(-1, 6)])
    return meshio.Mesh(points, [("tetra10", tets)])


def assert_same(mesh, other):
    assert_allclose(mesh.vertices, other.points, rtol=0, atol=1e-11)
    assert_array_equal(mesh.tets, other.cells[0].data[:, :4])
    assert_array_equal(mesh.mid_nodes.ravel(), other.cells[0].data[:, 4:].ravel())


def area(corners):
    sides = corners[:, 1:] - corners[:, :1]
    return np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2


def volume(corners):
    return np.linalg.det(corners).sum() / 6


def triangles_of(path, **keys):
    scene = pliant.Scene(**keys)
    scene.add_rigid("part", shape=str(path), kinematic=True)
    surface = pliant.World(scene)["part"].surface
    return surface.vertices[surface.triangles]


def check(path, *options, **environment):
    command = [sys.executable, "-m", "pliant", "check", path, *options]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(
    ("name", "options", "held"),
    [
        ("a.msh", {"MshFileVersion": 1}, "surface 1"),
        ("a.msh", {"MshFileVersion": 2.2}, "held"),
        ("a.msh", {"MshFileVersion": 2.2, "Binary": 1}, "held"),
        ("a.msh", {"MshFileVersion": 2.2, "SaveParametric": 1}, "held"),
        ("a.msh", {"MshFileVersion": 4.0}, "held"),
        ("a.msh", {}, "held"),
        ("a.msh", {"Binary": 1}, "held"),
        ("a.msh", {"Binary": 1, "SaveAll": 1, "SaveParametric": 1}, "held"),
        ("a.msh", {"NbPartitions": 3}, "held"),
        ("a.msh", {"NbPartitions": 3, "Binary": 1, "PartitionCreateGhostCells": 1}, "held"),
        ("a.mesh", {}, "surface 1"),
        ("a.inp", {}, "held"),
        ("a.inp", {"SaveGroupsOfNodes": 1}, "held"),
        ("a.vtk", {}, None),
        ("a.vtk", {"Binary": 1}, None),
    ],
)
def test_what_gmsh_writes(gmsh, tmp_path, name, options, held, order):
    count = mesh_block(gmsh, order)
    for option, value in options.items():
        gmsh.option.setNumber(f"Mesh.{option}", value)
    if "NbPartitions" in options:
        gmsh.model.mesh.partition(options["NbPartitions"])
    gmsh.write(str(tmp_path / name))
    mesh = pliant.TetMesh.read(tmp_path / name)
    assert len(mesh.tets) == count
    assert mesh.volume == pytest.approx(6, rel=1e-12)
    middles = mesh.vertices[mesh.tets[:, EDGES]].mean(axis=2)
    assert_allclose(mesh.vertices[mesh.mid_nodes], middles[: count * (order - 1)], atol=1e-9)
    if held:
        group = mesh.groups[held]
        assert_array_equal(group.vertices, np.flatnonzero(np.abs(mesh.vertices[:, 0]) < 1e-9))
        assert area(mesh.vertices[group.faces]) == pytest.approx(6)
    if held == "held":
        assert area(mesh.vertices[mesh.groups["ends"].faces]) == pytest.approx(12)
        assert len(mesh.groups["steel"].vertices) == len(mesh.vertices)


@pytest.mark.parametrize(
    ("name", "kind", "options", "orders"),
    [
        ("a.msh", "gmsh22", {"binary": False}, [1, 2]),
        ("a.msh", "gmsh22", {"binary": True}, [1, 2]),
        ("a.msh", "gmsh", {"binary": False}, [1, 2]),
        ("a.msh", "gmsh", {"binary": True}, [1, 2]),
        ("a.vtk", "vtk42", {"binary": False}, [1, 2]),
        ("a.vtk", "vtk42", {"binary": True}, [1, 2]),
        ("a.vtk", "vtk", {"binary": False}, [1, 2]),
        ("a.vtk", "vtk", {"binary": True}, [1, 2]),
        ("a.vtu", "vtu", {"binary": False}, [1, 2]),
        ("a.vtu", "vtu", {"compression": None}, [1, 2]),
        ("a.vtu", "vtu", {"compression": "zlib", "header_type": "UInt64"}, [1, 2]),
        ("a.vtu", "vtu", {"compression": "lzma"}, [1, 2]),
        ("a.inp", "abaqus", {}, [1, 2]),
        ("a.mesh", "medit", {}, [1]),
        ("a.meshb", "medit", {}, [1]),
        ("a.node", "tetgen", {}, [1]),
    ],
)
def test_volumes_that_meshio_writes(tmp_path, name, kind, options, orders):
    for order in orders:
        meshio.write(tmp_path / name, block(order), kind, **options)
        assert_same(pliant.TetMesh.read(tmp_path / name), block(order))


@pytest.mark.parametrize("binary", [False, True])
def test_gmsh_4_0_from_meshio(tmp_path, binary):
    meshio.gmsh.write(tmp_path / "a.msh", block(2), "4.0", binary=binary)
    assert_same(pliant.TetMesh.read(tmp_path / "a.msh"), block(2))


@pytest.mark.parametrize("compressor", ["None", "ZLib", "LZ4", "LZMA"])
@pytest.mark.parametrize("mode", ["inline", "appended", "raw"])
@pytest.mark.parametrize("byte_order", ["Little", "Big"])
def test_every_encoding_that_vtk_writes(tmp_path, compressor, mode, byte_order):
    xml = pytest.importorskip("vtkmodules.vtkIOXML")
    meshio.write(tmp_path / "given.vtu", block(2))
    reader, writer = xml.vtkXMLUnstructuredGridReader(), xml.vtkXMLUnstructuredGridWriter()
    reader.SetFileName(str(tmp_path / "given.vtu"))
    writer.SetInputConnection(reader.GetOutputPort())
    writer.SetFileName(str(tmp_path / "a.vtu"))
    getattr(writer, f"SetCompressorTypeTo{compressor}")()
    getattr(writer, f"SetByteOrderTo{byte_order}Endian")()
    writer.SetDataMode(writer.Binary if mode == "inline" else writer.Appended)
    writer.SetEncodeAppendedData(mode != "raw")
    writer.SetBlockSize(64)
    assert writer.Write()
    assert_same(pliant.TetMesh.read(tmp_path / "a.vtu"), block(2))


@pytest.mark.parametrize("name", ["a.obj", "a.stl", "a.ply", "a.off", "a.glb", "a.gltf", "a.3mf"])
def test_surfaces_that_trimesh_writes(tmp_path, name):
    trimesh = pytest.importorskip("trimesh")
    turn = trimesh.transformations.rotation_matrix(np.pi / 2, [0, 0, 1], [0, 4, 0])
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(2 * HALF_EXTENTS), transform=turn)
    (scene.to_mesh() if name == "a.off" else scene).export(tmp_path / name)
    corners = triangles_of(tmp_path / name) * (1000 if name == "a.3mf" else 1)
    assert volume(corners) == pytest.approx(6)
    highest = [5, 1.5, 4.5] if ".gl" in name else [5, 4.5, 1.5]
    assert_allclose(corners.max(axis=(0, 1)), highest)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"a.{end}", {"binary": binary}) for end in ["stl", "ply", "vtk"] for binary in [0, 1]),
        *((f"a.{end}", {}) for end in ["obj", "off", "vtu", "mesh", "inp"]),
    ],
)
def test_surfaces_that_meshio_writes(tmp_path, name, options):
    points = np.vstack([np.zeros(3), np.diag([1.0, 2.0, 3.0])])
    faces = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]], dtype=np.int32)
    meshio.write(tmp_path / name, meshio.Mesh(points, [("triangle", faces)]), **options)
    assert_allclose(triangles_of(tmp_path / name), points[faces], atol=1e-14)


@pytest.mark.parametrize(
    ("name", "kind", "orders"),
    [("a.vtu", "vtu", [1, 2]), ("a.msh", "gmsh", [1, 2]), ("a.node", "tetgen", [1])],
)
def test_written_volumes_open_in_meshio(tmp_path, name, kind, orders):
    for order in orders:
        meshio.write(tmp_path / "given.vtk", block(order))
        pliant.TetMesh.read(tmp_path / "given.vtk").write(tmp_path / name)
        written = meshio.read(tmp_path / name, kind)
        assert_array_equal(written.points, block(order).points)
        assert_array_equal(written.cells[0].data, block(order).cells[0].data)


@pytest.mark.filterwarnings("ignore:overflow encountered")  # in meshio's test for binary STL
@pytest.mark.parametrize("name", ["a.obj", "a.stl"])
def test_written_surfaces_open_in_meshio(tmp_path, name):
    pliant.TetMesh.box(HALF_EXTENTS / 3, cells=[2, 2, 2]).write(tmp_path / name)
    written = meshio.read(tmp_path / name)
    assert len(written.points) == 26
    assert volume(written.points[written.cells[0].data]) == pytest.approx(6 / 27, rel=1e-14)


def test_a_written_file_opens_in_gmsh(gmsh, tmp_path):
    meshio.write(tmp_path / "given.vtk", block(2))
    pliant.TetMesh.read(tmp_path / "given.vtk").write(tmp_path / "a.msh")
    gmsh.open(str(tmp_path / "a.msh"))
    tets = gmsh.model.mesh.getElementsByType(11)[0]
    assert gmsh.model.mesh.getElementQualities(tets, "volume").sum() == pytest.approx(6 / 27)
    assert_allclose(gmsh.model.mesh.getElementQualities(tets, "minSJ"), 1)


def test_tetgen_is_written_in_the_order_of_tetgen(data, tmp_path):
    given = data / "tets" / "spot_tet10_derived.ele"
    pliant.TetMesh.read(given).write(tmp_path / "a.ele")
    assert_array_equal(
        *(np.loadtxt(path, skiprows=1)[:, :11] for path in [given, tmp_path / "a.ele"])
    )


def test_check_tells_the_order_and_the_groups(gmsh, tmp_path):
    mesh_block(gmsh, 2)
    gmsh.write(str(tmp_path / "a.msh"))
    triangles = len(gmsh.model.mesh.getElements(2, 1)[1][0])
    nodes = len(gmsh.model.mesh.getNodesForPhysicalGroup(2, 1)[0])
    said = check(tmp_path / "a.msh").stdout
    assert "quadratic, with 10 nodes" in said
    assert f'group "held": {nodes} vertices, {triangles} triangles' in said
    assert 'group "volume 7"' in said


@pytest.fixture
def plate(gmsh, tmp_path):
    """A STEP file of 40 x 30 x 10 mm, with a hole of 10 mm."""
    occ = gmsh.model.occ
    occ.cut([(3, occ.addBox(0, 0, 0, 40, 30, 10))], [(3, occ.addCylinder(20, 15, 0, 0, 0, 10, 5))])
    occ.synchronize()
    gmsh.write(str(tmp_path / "a.step"))
    return (tmp_path / "a.step").rename(tmp_path / '-a "plate" é.STP')


def test_step_is_in_metres_whatever_the_mesh_unit(plate):
    corners = triangles_of(plate, mesh_unit="mm")
    assert_allclose(corners.max(axis=(0, 1)), [0.04, 0.03, 0.01])
    hole = 12000 - 1e9 * volume(corners)
    assert hole == pytest.approx(np.pi * 5**2 * 10, rel=0.01)
    said = check(plate, "--mesh-unit", "in", PATH="").stdout
    assert "40 x 30 x 10 mm" in said
    assert 'group "surface 7"' in said


def test_step_that_cannot_be_read_gets_a_remedy(plate, tmp_path):
    result = check(plate, PLIANT_GMSH=str(tmp_path / "absent"))
    assert result.returncode == 2
    assert 'pip install "pliant[step]"' in result.stderr
    text = plate.read_text()
    for damaged, cause in [
        (text[: len(text) // 2], "cut short"),
        (text.replace("CARTESIAN_POINT(", "CARTESIAN_POINT((", 1), "Gmsh failed on it: ERR"),
    ]:
        plate.write_text(damaged)
        with pytest.raises(pliant.MeshError, match=cause):
            triangles_of(plate)


@pytest.mark.parametrize(
    ("points", "message"),
    [(2_666_666, "data are damaged"), (2_666_667, "would unpack to 64000008")],
)
def test_a_small_vtu_array_may_not_claim_more_than_64_megabytes(points, message, tmp_path):
    packed, size = zlib.compress(bytes(24)), 24 * points
    array = base64.b64encode(struct.pack("<4I", 1, size, size, len(packed)) + packed).decode()
    (tmp_path / "bomb.vtu").write_text(
        '<VTKFile type="UnstructuredGrid" byte_order="LittleEndian"'
        ' compressor="vtkZLibDataCompressor"><UnstructuredGrid>'
        f'<Piece NumberOfPoints="{points}" NumberOfCells="0"><Points>'
        f'<DataArray type="Float64" NumberOfComponents="3" format="binary">{array}</DataArray>'
        "</Points></Piece></UnstructuredGrid></VTKFile>"
    )
    with pytest.raises(pliant.MeshError, match=message):
        pliant.TetMesh.read(tmp_path / "bomb.vtu")
