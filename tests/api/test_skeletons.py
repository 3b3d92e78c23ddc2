"""Skeletons and probes in scenes, their nodes and skins, and segments against every body."""

import re
import runpy
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import pliant

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
BOX = {"type": "box", "half_extents": [0.06, 0.02, 0.02], "cells": [6, 2, 2]}
FILLED = {"shape": BOX, "spheres": 24, "material": "rubber"}
NODES = [{"position": [0, 0, 0], "radius": 0.01}, {"position": ["10 cm", 0, 0], "radius": 0.01}]
LINK = {"nodes": [0, 1], "elongation": "0.1 N/mm", "flexion": "2 N m/rad", "torsion": 3}
PAIR = {"nodes": NODES, "links": [LINK]}
HELD = {"nodes": [NODES[0] | {"fixed": True}, NODES[1]], "links": [LINK]}


def scene_of(keys, **world):
    scene = pliant.Scene(**{"gravity": [0, 0, 0], "tolerance": 1e-6} | world)
    scene.add_skeleton("a", **keys)
    return scene


def start(scene):
    world = pliant.World(scene, threads=1)
    return world, world["a"]


def test_a_filled_skeleton_has_the_mass_and_the_surface_of_its_shape():
    _, body = start(scene_of(FILLED))
    rigid = pliant.Scene()
    rigid.add_rigid("a", shape=BOX, density=930)
    _, same = start(rigid)
    assert (body.kind, body.positions.shape) == ("skeleton", (24, 3))
    assert_allclose([body.mass, body.vertex_masses.sum()], same.mass, rtol=1e-6)
    assert_allclose(body.center_of_mass, 0, atol=1e-5)
    assert_allclose(body.inertias, 0.4 * body.vertex_masses * body.radii**2)
    assert_array_equal(body.surface.vertices, same.surface.vertices)
    assert_array_equal(body.surface.triangles, same.surface.triangles)


def test_the_skin_follows_the_placing_and_a_new_pose():
    _, plain = start(scene_of(FILLED))
    _, body = start(scene_of(FILLED | {"rotation": [0.3, 1, 2], "position": [1, 2, 3]}))
    turn = Rotation.from_euler("xyz", [0.3, 1, 2])
    assert_allclose(body.surface.vertices, turn.apply(plain.surface.vertices) + np.r_[1, 2, 3])
    assert_allclose(body.rotations[5], turn.as_matrix(), atol=1e-14)
    body.set_pose([0, 0, 0], np.eye(3))
    assert_allclose(body.surface.vertices, plain.surface.vertices, atol=1e-14)


@pytest.mark.parametrize(
    "material", [{"young": 2.5e6, "poisson": 0.25}, {"lambda": 1e6, "mu": 1e6}]
)
def test_a_material_supplies_what_links_and_nodes_leave_out(material):
    keys = {"nodes": NODES, "links": [{"nodes": [0, 1]}], "material": material | {"density": 500}}
    _, body = start(scene_of(keys | {"scale": 2}))
    area, moment = np.pi * 0.02**2, np.pi * 0.02**4 / 4
    assert_allclose(body.link_stiffnesses[0] * 0.2, [2.5e6 * area, 5e6 * moment, 2e6 * moment])
    assert_allclose(body.vertex_masses, 500 * 4 / 3 * np.pi * 0.02**3)
    assert_array_equal(body.links, [[0, 1]])


def test_nodes_are_pushed_turned_fixed_and_freed():
    world, body = start(scene_of({"nodes": NODES}))
    body.set_vertex_force(1, [0, 0, 1e-3])
    body.set_moments([[1e-7, 0, 0], [0, 0, 0]])
    before = world.snapshot()
    world.step()
    assert_allclose(body.accelerations, body.forces / body.vertex_masses[:, None], atol=1e-6)
    assert_allclose(body.angular_accelerations, body.moments / body.inertias[:, None], atol=1e-4)
    assert body.displacements[1, 2] > 0
    assert body.angular_velocities[0, 0] > 0
    world.restore(before)
    body.set_fixed(np.array([True, True]))
    world.step()
    assert_array_equal(body.positions, body.initial_positions)
    body.set_fixed([False, False])
    assert not body.fixed.any()
    turns = Rotation.from_rotvec([[0, 0, 1], [2, 0, 0]]).as_matrix()
    body.set_rotations(turns)
    body.set_angular_velocities([[1, 2, 3], [4, 5, 6]])
    body.set_vertex_position(1, [0.2, 0, 0])
    body.set_vertex_velocity(0, [0, 1, 0])
    assert_allclose(body.rotations, turns, atol=1e-14)
    assert_array_equal(body.angular_velocities, [[1, 2, 3], [4, 5, 6]])
    assert_array_equal([body.positions[1], body.velocities[0]], [[0.2, 0, 0], [0, 1, 0]])


def test_loads_and_settings_act_on_nodes():
    scene = scene_of(HELD, integrator="static")
    scene.add_load("pull", body="a", select={"vertices": [1]}, force=[0.1, 0, 0])
    scene.add_load("twist", body="a", select={"vertices": [1]}, torque=[0.03, 0, 0])
    world, body = start(scene)
    world.step()
    assert_allclose(body.displacements[1], [1e-3, 0, 0], atol=1e-7)
    assert_allclose(Rotation.from_matrix(body.rotations[1]).as_rotvec(), [0.01, 0, 0], atol=1e-5)
    world.set("skeleton.a.gravity", {"map": [0, 1], "value": [10, 0, 0]})
    world.step()
    assert_allclose(body.displacements[1, 0], 1e-3 + body.vertex_masses[1] / 10, rtol=1e-4)


@pytest.mark.parametrize(
    "select", [{"face": {"near": [-0.06, 0, 0]}}, {"box": [[-1, -1, -1], [-0.0599, 1, 1]]}]
)
def test_a_selection_on_the_skin_takes_the_nodes_under_it(select):
    scene = scene_of(FILLED, integrator="static")
    scene.add_pin("root", body="a", select=select)
    scene.add_load("pull", body="a", select={"face": {"near": [0.06, 0, 0]}}, force=[1, 0, 0])
    world, body = start(scene)
    world.step()
    assert_allclose(world.pins["root"].force, [-1, 0, 0], atol=1e-3)
    x, moved = body.initial_positions[:, 0], body.displacements[:, 0]
    assert x[np.abs(moved) < 1e-9].max() < -0.035
    assert_allclose(np.polyfit(x, moved, 1)[0], 1 / (2e6 * 0.04**2), rtol=0.25)


def test_a_load_is_spread_under_the_skin_though_its_region_holds_a_centre():
    depth = start(scene_of(FILLED))[1].positions[:, 2].max() - 1e-9
    found = []
    for low in (depth, 0.0199):
        scene = scene_of(FILLED)
        scene.add_load(
            "press", body="a", select={"box": [[-1, -1, low], [1, 1, 1]]}, force=[0, 0, 1]
        )
        world, body = start(scene)
        world.step()
        found.append(body.displacements)
    assert_array_equal(*found)


def test_a_plane_holds_the_motion():
    world, body = start(scene_of(PAIR | {"plane": [0, 2, 0]}, gravity=[0, -5, -10]))
    world.step(3)
    assert_allclose(body.velocities, [[0, 0, -0.3]] * 2, atol=1e-6)


def test_a_skeleton_rests_on_a_floor_by_its_spheres():
    scene = scene_of(PAIR | {"position": [0, 0, 0.012]}, gravity=[0, 0, -10], tolerance=1e-3)
    scene.add_rigid("floor", shape={"type": "plane"})
    world, body = start(scene)
    world.step(20)
    assert_allclose(body.positions[:, 2], 0.01 + 2 * body.thickness, atol=1e-4)
    assert_allclose(world.contact_force("a")[2], 10 * body.mass, rtol=0.01)


@pytest.mark.parametrize(
    ("section", "keys"),
    [
        ("skeleton", FILLED),
        ("solid", {"shape": BOX}),
        ("solid", {"shape": BOX, "element": "quadratic"}),
        ("solid", {"shape": BOX, "element": "grid", "cell_size": 0.02}),
        ("rigid", {"shape": BOX}),
        ("rigid", {"shape": {"type": "sphere", "radius": 0.02}}),
        ("rigid", {"shape": {"type": "plane"}, "position": [1.02, 0, 0]}),
    ],
)
def test_a_segment_meets_every_kind_of_body(section, keys):
    scene = pliant.Scene()
    getattr(scene, f"add_{section}")(
        "a", **{"position": [1, 0, 0], "rotation": [0, "90 deg", 0]} | keys
    )
    _, body = start(scene)
    for ends, fraction in [([1.1, 0.9], 0.4), ([1.0, 1.1], 0.2)]:
        hit = body.intersect_segment(*([x, 0, 0] for x in ends))
        assert_allclose([hit.point, hit.normal], [[1.02, 0, 0], [1, 0, 0]], atol=1e-9)
        assert hit.fraction == pytest.approx(fraction)
        assert (hit.triangle is None) == (keys["shape"] is not BOX)
    assert body.intersect_segment([1.1, 0, 0], [1.03, 0, 0]) is None
    assert body.intersect_segment([1.1, 0, 0], [1.1, 0, 0]) is None
    with pytest.raises(pliant.SceneError, match="finite"):
        body.intersect_segment([np.nan, 0, 0], [0, 0, 0])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "it has no spheres"),
        ({"shape": BOX}, "needs a number of `spheres`"),
        (FILLED | PAIR, "cannot stand beside `shape`"),
        (FILLED | {"spheres": 10**6}, "at most 20000"),
        (FILLED | {"shape": {"type": "plane"}}, "cannot be a plane"),
        (FILLED | {"shrink": True}, "collides by its spheres"),
        (FILLED | {"material": {"preset": "abs", "young": {"map": [1]}}}, "animated or mapped"),
        (PAIR | {"contact_stiffness": 1e6}, "touch at points"),
        ({"nodes": []}, "is empty"),
        ({"nodes": [NODES[0] | {"mass": 1, "density": 1}]}, "not both"),
        ({"nodes": [NODES[0] | {"radius": 1e-90}]}, "too small"),
        (PAIR | {"links": [LINK | {"nodes": [0, 2]}]}, "there is no node 2"),
        (PAIR | {"links": [LINK | {"nodes": [1, 1]}]}, "in one place"),
        (PAIR | {"links": [LINK, LINK | {"nodes": [1, 0]}]}, "same nodes as link 0"),
        (PAIR | {"links": [{"nodes": [0, 1]}]}, "`elongation` is missing"),
        (PAIR | {"plane": [0, 0, 0]}, "no direction"),
        (PAIR | {"scale": [1, 2, 1]}, "oval"),
    ],
)
def test_bad_skeletons_are_refused(keys, words):
    with pytest.raises(pliant.SceneError, match=words):
        start(scene_of(keys))


@pytest.mark.parametrize(
    ("table", "keys", "words"),
    [
        ("load", {"body": "a", "pressure": 1}, "is a skeleton"),
        ("joint", {"body": "a", "type": "ball"}, "is a skeleton"),
        ("pin", {"body": "b", "select": {"vertices": [0]}, "to": "a"}, "is a skeleton"),
        ("pin", {"body": "a", "select": {"vertices": [2]}}, "there is no node 2"),
        ("pin", {"body": "a", "select": {"box": [[5, 5, 5], [6, 6, 6]]}}, "holds no node"),
        ("probe", {"body": "b"}, "name a skeleton or a solid"),
        ("probe", {"body": "c"}, "probe.own.body"),
        ("probe", {"body": "a", "radius": 0}, "probe.own.radius"),
    ],
)
def test_bad_attachments_are_refused(table, keys, words):
    scene = scene_of(PAIR)
    scene.add_rigid("b", shape=BOX, position=[0, 0, 1])

    def attach():
        getattr(scene, f"add_{table}")("own", **keys)
        start(scene)

    with pytest.raises(pliant.SceneError, match=words):
        attach()


def test_bad_changes_are_refused():
    world, body = start(scene_of(PAIR))
    for change, words in [
        (lambda: body.stress, "is a skeleton, not a solid"),
        (lambda: body.position, "is a skeleton, not a rigid body"),
        (lambda: body.set_moments([[0, 0, 0]]), "has 2 nodes"),
        (lambda: body.set_forces([[0, 0, 0], [np.inf, 0, 0]]), "finite"),
        (lambda: body.set_vertex_force(2, [0, 0, 0]), "there is no node 2"),
        (lambda: body.set_rotations(np.ones((2, 3, 3))), "not a rotation"),
        (lambda: body.set_fixed([0, 1]), "True or False"),
        (lambda: world.set("skeleton.a.damping_time", 1), "cannot change"),
        (lambda: world.set("solid.a.friction", 1), "another kind of body"),
    ]:
        with pytest.raises(pliant.SceneError, match=words):
            change()


def test_the_scenes_of_the_manual_run():
    page = (EXAMPLES.parent / "docs/skeletons.md").read_text(encoding="utf-8")
    for text in re.findall(r"```toml\n(.*?)```", page, re.DOTALL):
        world = pliant.World(pliant.Scene.loads(text), threads=1)
        world.step()
        assert world[re.search(r"skeleton.(\w+)", text)[1]].linear_velocity[2] < 0


def test_a_skin_too_coarse_to_bend_is_warned_of():
    with pytest.warns(pliant.SceneWarning, match="cannot bend"):
        start(scene_of(FILLED | {"shape": BOX | {"cells": 1}}))


def test_the_membrane_bears_the_ball():
    world = runpy.run_path(str(EXAMPLES / "membrane.py"))["membrane"]()
    world.step(80)
    assert_allclose(world.contact_force("ball")[2], 0.981, rtol=0.02)
    hit = world["membrane"].intersect_segment([0, 0, 1], [0, 0, -1])
    # Its two middle lines alone would sag by (W L^2 / 2k)^(1/3), and all fourteen by half of that.
    assert 0.5 < -hit.point[2] / np.cbrt(0.981 * 0.08**2 / (2 * 200 / 4)) < 1


def test_two_skeletons_collide_and_are_written_out(tmp_path):
    def program(*words):
        command = [sys.executable, "-m", "pliant", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    scene = EXAMPLES / "skeletons.toml"
    assert "skeleton ball: 30 spheres" in program("check", scene)
    program("run", scene, "--out", tmp_path, "--threads", "1")
    skin, nodes = (
        meshio.read(
            tmp_path / [*ElementTree.parse(tmp_path / name).iter("DataSet")][-1].get("file")
        )
        for name in ("result.pvd", "elements.pvd")
    )
    assert nodes.point_data["radius"].shape == (30,)
    for field in ("displacement", "velocity"):
        assert_allclose(*(own.point_data[field].mean(axis=0) for own in (skin, nodes)), atol=5e-3)
    assert skin.point_data["displacement"][:, 0].mean() > 0.02

    world = pliant.World(pliant.Scene.load(scene), threads=1)
    ball, bar = world["ball"], world["bar"]
    world.step(20)
    momentum = ball.mass * ball.linear_velocity + bar.mass * bar.linear_velocity
    assert_allclose(momentum / ball.mass, [0.5, 0, 0], atol=2e-3)
    assert bar.linear_velocity[0] > 0.15
    assert bar.angular_velocity[2] < -1
