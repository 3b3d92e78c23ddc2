"""`pliant mesh` on real surfaces, read back with meshio and measured with numpy."""

import itertools
import subprocess
import sys

import meshio
import numpy as np
import pytest

import pliant
from inspection import boundary, volumes
from scenes.measures import run_checked

# The volumes in the manifest of the data.
CLOSED = {
    "surfaces/spot.obj": 0.718258788,
    "surfaces/bunny.obj": 0.749334108,
    "characters/hand.obj": 0.0293820649,
    "characters/human_man.obj": 0.082830878,
    "cad/featuretype.STL": 11.6277334,
    "surfaces/dirty/liver_selfintersecting.obj": 39.267352,
}
OPEN = ["bunny_holes.obj", "bunny_nonmanifold.obj", "spider.stl", "suzanne.ply", "teapot.stl"]
CORNER = "v 0 0 0\nv 30 0 0\nv 0 20 0\nv 0 0 10\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"


def run(*words, status=0):
    command = [sys.executable, "-m", "pliant", "mesh", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def read(path):
    mesh = meshio.read(path)
    return mesh.points, mesh.cells_dict["tetra"].astype(np.int64)


def dihedral_angles(vertices, tets):
    edges = vertices[tets[:, 1:]] - vertices[tets[:, :1]]
    gradients = np.linalg.inv(edges).transpose(0, 2, 1)
    normals = np.concatenate([gradients, -gradients.sum(1, keepdims=True)], axis=1)
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    pairs = itertools.combinations(range(4), 2)
    return np.degrees(np.arccos([-(normals[:, a] * normals[:, b]).sum(1) for a, b in pairs]))


def filled(surface, folder, figure):
    """Meshes to 20,000 elements, and checks what holds for any surface."""
    warnings = run(surface, "--tets", 20_000, "--out", folder / "out.vtu").stderr
    vertices, tets = read(folder / "out.vtu")
    angles = dihedral_angles(vertices, tets)
    figure.near("tetrahedra", len(tets), 20_000, 0.03)
    figure.above("least dihedral angle", angles.min(), 8)
    figure.below("greatest dihedral angle", angles.max(), 168)
    assert volumes(vertices, tets).min() > 0
    assert len(np.unique(tets)) == len(vertices)
    directed = boundary(tets)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    assert len(np.unique(directed, axis=0)) == len(directed), "the boundary is pinched"
    return vertices, tets, warnings


@pytest.mark.parametrize("name", CLOSED)
def test_a_closed_surface_keeps_its_volume(data, tmp_path, figure, name):
    vertices, tets, warnings = filled(data / name, tmp_path, figure)
    figure.near("volume", volumes(vertices, tets).sum(), CLOSED[name], 0.02)
    assert warnings == ""


@pytest.mark.parametrize("name", [*OPEN, "multibody.stl"])
def test_a_dirty_surface_is_filled(data, tmp_path, figure, name):
    *_, warnings = filled(data / "surfaces" / "dirty" / name, tmp_path, figure)
    assert ("not closed" in warnings) == (name in OPEN)
    assert "volume" not in warnings


def test_every_hole_of_a_machined_part_stays_open(data, tmp_path, figure):
    path = data / "cad" / "featuretype.STL"
    part = meshio.read(path)
    _, welded = np.unique(part.points.astype(float).round(5) + 0.0, axis=0, return_inverse=True)
    _, tets, _ = filled(path, tmp_path, figure)
    surfaces = [welded.ravel()[part.cells_dict["triangle"]], boundary(tets)]
    # Euler's characteristic falls by two for each hole through a body.
    given, found = (len(np.unique(faces)) - len(faces) // 2 for faces in surfaces)
    assert found == given < 0


@pytest.mark.filterwarnings("ignore::pliant.SceneWarning")
@pytest.mark.parametrize(
    "name", [*CLOSED, *(f"surfaces/dirty/{name}" for name in [*OPEN, "multibody.stl"])]
)
def test_a_thrown_solid_never_crosses_the_floor(data, name):
    given = np.array(pliant.TetMesh.from_surface(data / name, tets=2000).vertices)
    scale = 0.3 / np.ptp(given, axis=0).max()
    position = np.array([0, 0, 0.03]) - scale * given.min(0)
    scene = pliant.Scene()
    floor = {"type": "box", "half_extents": [1, 1, 0.1]}
    scene.add_rigid("floor", shape=floor, position=[0, 0, -0.1], kinematic=True)
    placing = {"scale": scale, "position": position, "velocity": [0, 0, -1]}
    scene.add_solid("it", shape=data / name, material="rubber", cell_size=0.04, **placing)
    world = pliant.World(scene, threads=1)
    run_checked(world, 5, ["floor", "it"])
    assert world["it"].surface.vertices[:, 2].min() > 0
    assert world["it"].linear_velocity[2] > -0.99 * (1 + 9.81 * world.time), "it has not landed"


@pytest.fixture
def corner(tmp_path):
    (tmp_path / "corner.obj").write_text(CORNER)
    return tmp_path / "corner.obj"


@pytest.mark.parametrize("size", ["0.004", "4 mm"])
def test_millimetres_become_metres(corner, size):
    out = corner.with_suffix(".msh")
    said = run(corner, "--mesh-unit", "mm", "--cell-size", size, "--out", out).stdout
    vertices, tets = read(out)
    assert volumes(vertices, tets).sum() == pytest.approx(1e-6, rel=1e-9)
    assert f"{len(tets)} tetrahedra" in said
    assert "100.00% of the surface's" in said
    assert f"{dihedral_angles(vertices, tets).min():.1f} to" in said


@pytest.mark.parametrize(("old", "new"), [("a.vtu", "a.vtu"), ("a.ele", "a.node")])
def test_nothing_is_overwritten_unasked(corner, old, new):
    old, new = corner.with_name(old), corner.with_name(new)
    old.write_text("mine")
    assert "--overwrite" in run(corner, "--out", new, status=2).stderr
    assert old.read_text() == "mine"
    run(corner, "--out", new, "--tets", 200, "--overwrite")
    assert old.read_text() != "mine"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--cell-size", "1e-4"], "check the units"),
        (["--cell-size", "1e4"], "too coarse"),
        (["--cell-size", "-1"], "--cell-size: "),
        (["--cell-size", "2 kg"], "--cell-size: "),
        (["--cell-size", "1", "--tets", "9"], "cannot be used with"),
        (["--tets", "0"], "from 1 to"),
        (["--mesh-unit", "parsec"], "--mesh-unit: "),
    ],
)
def test_bad_flags_write_nothing(corner, flags, words):
    assert words in run(corner, "--out", corner.with_suffix(".vtu"), *flags, status=2).stderr
    assert list(corner.parent.iterdir()) == [corner]
