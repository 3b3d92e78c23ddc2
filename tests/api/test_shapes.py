"""Every generated shape, as a mesh, a solid and a rigid body."""

import re
from pathlib import Path

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import ConvexHull

import pliant

ROOT = Path(__file__).resolve().parents[2]
OCTAHEDRON = np.vstack([np.eye(3), -np.eye(3)])
POLYGON = 12 * np.sin(np.pi / 12)


def hull(points):
    return {"vertices": points, "triangles": ConvexHull(points).simplices}


# Keys, the volume, its relative tolerance, and the highest corner of the box around the shape.
SHAPES = {
    "box": ({"half_extents": [1, 2, 3]}, 48, 1e-12, [1, 2, 3]),
    "cylinder": ({"radius": "50 cm", "length": 2}, POLYGON / 2, 1e-12, [0.5, 1, 0.5]),
    "capsule": ({"radius": 1, "length": 2, "axis": "z"}, 10 / 3 * np.pi, 0.03, [1, 1, 2]),
    "cone": (
        {"top_radius": 0, "bottom_radius": 1, "height": 3, "axis": [2, 0, 0]},
        np.pi,
        0.03,
        [3, 1, 1],
    ),
    "beam": (
        {"start": [1, 0, 0], "end": [1, 4, 0], "width": 1, "height": 0.5, "segments": 8},
        2,
        1e-12,
        [1.5, 4, 0.25],
    ),
    "heightfield": (
        {"heights": [[1, 1, 1], [2, 2, 2]], "size": [2, 4], "base_thickness": 0},
        4,
        1e-12,
        [1, 2, 2],
    ),
    "convex": ({"source": hull(OCTAHEDRON)}, 4 / 3, 1e-12, [1, 1, 1]),
    "tetrahedron": (
        {"vertices": [[0, 0, 0], [0, 2, 0], [1, 0, 0], [0, 0, 3]]},
        1,
        1e-12,
        [1, 2, 3],
    ),
}


def body_of(section, shape, **keys):
    scene = pliant.Scene()
    getattr(scene, f"add_{section}")("it", shape=shape, **keys)
    return pliant.World(scene)["it"]


@pytest.mark.parametrize("kind", SHAPES)
def test_a_shape_has_its_volume_and_its_place(kind):
    keys, volume, tolerance, high = SHAPES[kind]
    mesh = getattr(pliant.TetMesh, kind)(**keys)
    solid = body_of("solid", {"type": kind, **keys}, material="rubber")
    rigid = body_of("rigid", {"type": kind, **keys}, density=1000)
    assert_array_equal(solid.mesh.tets, mesh.tets)
    assert_allclose([mesh.volume, rigid.mass / 1000], volume, rtol=tolerance)
    for points in (mesh.vertices, solid.positions, rigid.positions):
        assert_allclose(points.max(axis=0), high)


@pytest.mark.parametrize("cells", [None, 1])
def test_a_box_is_six_tetrahedra(cells):
    solid = body_of("solid", {"type": "box", "half_extents": [1, 2, 3], "cells": cells})
    assert solid.mesh.tets.shape == (6, 4)


def test_heights_run_by_x_and_then_y():
    mesh = pliant.TetMesh.heightfield([[0, 0, 0], [0, 0, 0], [7, 0, 0]], [2, 4], 0.5)
    assert_array_equal(mesh.vertices[mesh.vertices[:, 2].argmax()], [1, -2, 7])
    assert mesh.vertices[:, 2].min() == -0.5
    with pytest.warns(pliant.SceneWarning, match="holes"):
        pliant.TetMesh.heightfield([[0, 0, 0], [0, 0, 0], [7, 0, 0]], [2, 4], 0)


@pytest.mark.parametrize("thickness", [0, 0.1])
def test_a_ball_rests_on_the_level_part_of_a_heightfield(thickness):
    heights = np.repeat([[0.0], [0], [0], [0], [1]], 3, axis=1)
    ground = {
        "type": "heightfield",
        "heights": heights,
        "size": [4, 2],
        "base_thickness": thickness,
    }
    scene = pliant.Scene()
    scene.add_rigid("ground", shape=ground, kinematic=True)
    scene.add_rigid("ball", shape={"type": "sphere", "radius": 0.1}, position=[-0.7, 0.2, 0.15])
    world = pliant.World(scene)
    world.step(50)
    assert_allclose(world["ball"].position, [-0.7, 0.2, 0.1], atol=2e-3)


def test_a_convex_surface_agrees_with_qhull_before_and_after_simplifying():
    points = np.random.default_rng(1).normal(size=(500, 3))
    points *= [1, 2, 3] / np.linalg.norm(points, axis=1)[:, None]
    whole = pliant.TetMesh.convex(hull(points))
    assert_allclose(whole.vertices, [*points, points.mean(axis=0)], atol=1e-14)
    fewer = pliant.TetMesh.convex(hull(points), simplify=0.25)
    assert (len(fewer.tets), len(whole.tets)) == (248, 996)
    assert 0.9 * whole.volume < fewer.volume
    for mesh in (whole, fewer):
        assert mesh.volume == pytest.approx(ConvexHull(mesh.vertices).volume, rel=1e-12)


def test_a_convex_source_is_found_beside_the_scene_welded_and_scaled(tmp_path):
    corners = OCTAHEDRON[hull(OCTAHEDRON)["triangles"]].reshape(-1, 3)
    meshio.Mesh(corners, [("triangle", np.arange(24).reshape(8, 3))]).write(tmp_path / "gem.obj")
    (tmp_path / "scene.toml").write_text(
        'format = 1\n[solid.gem]\nshape = { type = "convex", source = "gem.obj" }\nmesh_unit = "cm"'
    )
    mesh = pliant.World(pliant.Scene.load(tmp_path / "scene.toml"))["gem"].mesh
    assert (len(mesh.vertices), mesh.volume) == (7, pytest.approx(4e-6 / 3))


def test_a_surface_that_is_not_convex_is_warned_of():
    dented = hull(OCTAHEDRON) | {"vertices": OCTAHEDRON.copy()}
    dented["vertices"][2] = [0, 0, -0.1]
    with pytest.warns(pliant.SceneWarning, match="not convex near"):
        assert pliant.TetMesh.convex(dented).volume == pytest.approx(0.6)
    for section in ("solid", "rigid"):
        with pytest.warns(pliant.SceneWarning, match="not convex near"):
            body_of(section, {"type": "convex", "source": dented})


@pytest.mark.parametrize(
    ("kind", "change", "says"),
    [
        ("cylinder", {"resolution": 0}, "resolution: must be above 0"),
        ("cylinder", {"axis": "w"}, 'axis: expected "x", "y", "z"'),
        ("capsule", {"axis": [0, 0, 0]}, "axis: must be a direction"),
        ("capsule", {"resolution": 1e9}, "lower `resolution`"),
        ("cone", {"top_radius": -1}, "top_radius: must be at least 0"),
        ("beam", {"end": [1, 0, 0]}, "end: must differ from `start`"),
        ("beam", {"up": "y"}, "up: lies along the beam"),
        ("heightfield", {"heights": [[1, 2], [3]]}, "heights[1]: is 1 long"),
        ("heightfield", {"heights": [[1, 2]]}, "at least 2 rows"),
        ("heightfield", {"heights": [[1, 1], [1, 1]]}, "raise `base_thickness`"),
        ("convex", {"simplify": 1.5}, "at most 1"),
        ("convex", {"source": {"vertices": np.eye(3), "triangles": [[0, 1, 2]]}}, "is open"),
        ("tetrahedron", {"vertices": [*np.eye(3), [1, 1, -1]]}, "tetrahedron 0 is flat"),
    ],
)
def test_a_bad_key_is_named(kind, change, says):
    with pytest.raises(pliant.Error, match=re.escape(says)):
        body_of("solid", {"type": kind} | SHAPES[kind][0] | change)


def test_the_gallery_has_every_shape_and_each_lands():
    path = ROOT / "examples/gallery.toml"
    world = pliant.World(pliant.Scene.load(path))
    names = ["sphere", *SHAPES]
    assert min(world[name].positions[:, 2].min() for name in names) > 0.01
    world.step(20)
    for name in names:
        assert 0 < world[name].positions[:, 2].min() < 0.005, name


def test_the_examples_of_the_manual_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (ROOT / "docs/shapes.md").read_text(encoding="utf-8")
    program = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    assert "assert " in program
    exec(program, {})
