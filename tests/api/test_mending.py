"""Imperfect surfaces load with the right mass, and the user is told what was repaired."""

import csv
from collections import Counter

import numpy as np
import pytest

import pliant
from inspection import boundary
from scenes import meshes


def cube(cells, size=1.0):
    shape = meshes.kuhn_box([size] * 3, [cells] * 3)
    vertices, triangles = shape["vertices"], boundary(shape["tets"])
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    inward = np.einsum("ij,ij->i", np.cross(b - a, c - a), a - size / 2) < 0
    triangles[inward] = triangles[inward, ::-1]
    return vertices, triangles


def load(shape, **keys):
    scene = pliant.Scene()
    scene.add_rigid("part", shape=shape, **keys)
    return pliant.World(scene, threads=1)


def joined(*parts):
    starts = np.cumsum([0] + [len(vertices) for vertices, _ in parts])
    triangles = [np.add(faces, start) for (_, faces), start in zip(parts, starts, strict=False)]
    return np.concatenate([vertices for vertices, _ in parts]), np.concatenate(triangles)


def assert_whole(body):
    """Every edge is run through equally often both ways, and every triangle has a normal."""
    vertices, triangles = body.surface.vertices, body.surface.triangles
    edges = np.stack([triangles, np.roll(triangles, 1, 1)], -1).reshape(-1, 2).tolist()
    assert Counter((a, b) for a, b in edges) == Counter((b, a) for a, b in edges)
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    longest = np.linalg.norm([a - b, b - c, c - a], axis=2).max(0)
    heights = np.linalg.norm(np.cross(b - a, c - a), axis=1) / longest
    assert heights.min() > 1e-8 * np.linalg.norm(np.ptp(vertices, axis=0))


def test_every_cad_part_loads_with_its_mass(data):
    with (data / "manifest.tsv").open(encoding="utf-8") as file:
        volumes = {row["file"]: row["volume"] for row in csv.DictReader(file, delimiter="\t")}
    # The manifest gives no volume for an open file. Those of the nut's cracks are nothing.
    rows = [line.split() for line in (data / "cad/m16_nut.obj").read_text().splitlines()]
    points = np.array([row[1:] for row in rows if row[:1] == ["v"]], float)
    faces = [[int(at.split("/")[0]) - 1 for at in row[1:]] for row in rows if row[:1] == ["f"]]
    others = {
        "m16_nut.obj": (np.linalg.det(points[faces]).sum() / 6, 1e-6),
        "cube_gears.3mf": (float(volumes["cad/cube_gears.3mf"]) * 1e-9, 1e-6),
        "featuretype.STL": (11.6277334, 1e-6),
        "featuretype.3MF": (float(volumes["cad/featuretype.STEP"]) * 1e-9, 1e-3),
    }
    parts = [path for path in (data / "cad").iterdir() if path.suffix not in (".stp", ".STEP")]
    assert len(parts) >= 23
    for path in parts:
        volume, tolerance = others.get(path.name) or (float(volumes[f"cad/{path.name}"]), 1e-6)
        body = load(path, density=7800, scale=1)["part"]
        assert body.mass == pytest.approx(7800 * volume, rel=tolerance), path.name
        assert_whole(body)


@pytest.mark.parametrize("lift", [0, 3e-4])
def test_a_lid_that_is_cut_differently_is_stitched_on(lift):
    def side(cells, keep):
        vertices, triangles = cube(cells)
        return vertices, triangles[(vertices[triangles, 2] == 1).all(1) == keep]

    lid, faces = side(5, keep=True)
    shape = joined(side(3, keep=False), (lid + np.array([0, 0, lift]), faces[:, ::-1]))
    world = load(meshes.triangle_shape(*shape))
    assert world["part"].mass == pytest.approx(1000, rel=1e-12 + lift)
    assert any("closed cracks along 32 edges" in note for note in world.notes)
    assert_whole(world["part"])


def test_merge_distance_welds_a_soup_of_loose_triangles():
    vertices, triangles = cube(2)
    loose = vertices[triangles].reshape(-1, 3)
    loose += np.random.default_rng(0).uniform(-3e-3, 3e-3, loose.shape)
    shape = meshes.triangle_shape(loose, np.arange(len(loose)).reshape(-1, 3))
    with pytest.raises(pliant.MeshError, match="open along"):
        load(shape)
    body = load(shape, merge_distance="11 mm")["part"]
    assert len(body.surface.vertices) == 26
    assert body.mass == pytest.approx(1000, rel=0.01)


def test_small_holes_are_covered_unless_that_is_turned_off():
    vertices, triangles = cube(10)
    x, y, z = vertices[triangles].mean(1).T
    bent = (z == 1) & (x > 0.3) & (x < 0.5) & (y > 0.3) & (y < 0.5) & ((x < 0.4) | (y < 0.4))
    shape = meshes.triangle_shape(vertices, triangles[~bent][1:])
    with pytest.warns(pliant.SceneWarning, match=r"covered 2 holes.*0\.2 m wide.*\[0.4, 0.4, 1\]"):
        body = load(shape)["part"]
    assert body.mass == pytest.approx(1000, rel=1e-12)
    assert_whole(body)
    for keys in ({"merge_distance": 0, "mass": 1}, {"kinematic": True}):
        assert len(load(shape, **keys)["part"].surface.triangles) == len(shape["triangles"])


@pytest.mark.parametrize(
    "shape", [meshes.open_bin(1, 2), meshes.sheet([1, 1], [4, 4]), meshes.sheet([1, 5e-4], [9, 1])]
)
def test_a_sheet_stays_open(shape):
    world = load(shape, kinematic=True)
    assert np.array_equal(world["part"].surface.triangles, shape["triangles"])
    assert not world.notes
    with pytest.raises(pliant.MeshError, match="open along"):
        load(shape)


def test_flat_triangles_go_and_leave_no_crack():
    vertices, triangles = cube(1)
    a, b, c = triangles[0]
    on_edge = [vertices[a] + share * (vertices[b] - vertices[a]) for share in (0.2, 0.5, 0.9)]
    chain = [a, 8, 9, 10, b]
    fan = [(chain[at], chain[at + 1], c) for at in range(4)]
    flat = [(a, b, 8), (8, b, 10), (8, 10, 9)]
    world = load(meshes.triangle_shape([*vertices, *on_edge], [*triangles[1:], *fan, *flat]))
    assert world.notes == ["`part`: removed 3 triangles without area"]
    assert world["part"].mass == pytest.approx(1000, rel=1e-12)
    assert_whole(world["part"])


def test_repeats_fins_and_inner_walls_are_dropped():
    vertices, triangles = cube(4)
    repeated = load(meshes.triangle_shape(vertices, [*triangles, *triangles[:5]]))
    assert repeated.notes == ["`part`: dropped 5 triangles given twice"]
    fin = [*triangles[0, :2], len(vertices)]
    tip = vertices[triangles[0]].mean(0) - 0.05
    right = (vertices + np.array([1, 0, 0]), triangles[(vertices[triangles, 0] > 0).any(1)])
    for shape, mass in [
        ((vertices, [*triangles, triangles[7, ::-1]]), 1000),
        (([*vertices, tip], [*triangles, fin]), 1000),
        (joined((vertices, triangles), right), 2000),
    ]:
        with pytest.warns(pliant.SceneWarning, match="stuck out of its surface or divided"):
            body = load(meshes.triangle_shape(*shape))["part"]
        assert body.mass == pytest.approx(mass, rel=1e-12)
        assert_whole(body)


def test_welding_does_not_open_closed_parts_that_share_faces():
    vertices, triangles = cube(2)
    shape = joined((vertices, triangles), (vertices + np.array([0.5, 0, 0]), triangles))
    assert_whole(load(meshes.triangle_shape(*shape))["part"])


def test_a_part_in_millimetres_is_warned_of(data):
    piston = data / "cad/piston_ascii.stl"
    with pytest.warns(pliant.SceneWarning, match='3745 m long.*mesh_unit = "mm"'):
        load(piston)
    for path, keys in [
        (piston, {"mesh_unit": "m"}),
        (piston, {"kinematic": True}),
        (data / "cad/rail.obj", {}),
        (data / "cad/screw-big.obj", {}),
    ]:
        assert not load(path, **keys).warnings


@pytest.mark.parametrize("is_welded", [True, False])
@pytest.mark.parametrize(("outer", "inner"), [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_a_buried_part_that_becomes_a_cavity_is_warned_of(outer, inner, is_welded):
    points, faces = cube(1)
    parts = (points, faces[:, ::outer]), (points / 2 + 0.125, faces[:, ::inner])
    points, faces = joined(*parts)
    if not is_welded:
        points, faces = points[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3)
    shape = meshes.triangle_shape(points, faces)
    if outer == inner == 1:
        with pytest.warns(pliant.SceneWarning, match=r"cavity.*\[0.375, 0.375, 0.375\].*delete"):
            world = load(shape, density=8000)
    else:
        world = load(shape, density=8000)
    assert world["part"].mass == pytest.approx(7000)
    assert "move as one" not in str(world.notes)


def test_separate_parts_are_said_to_move_as_one():
    points, faces = cube(1)
    shape = meshes.triangle_shape(*joined(*[(points + 2 * i, faces) for i in range(3)]))
    assert "its 3 separate parts move as one" in str(load(shape).notes)
    assert not load(shape, kinematic=True).notes
