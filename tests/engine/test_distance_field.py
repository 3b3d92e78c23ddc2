"""Rigid bodies that collide by a signed distance field, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant

THICKNESS, CELL = 1e-4, 2e-3
BALL = {"type": "sphere", "radius": 0.02}
OPEN = {"type": "mesh", "vertices": np.eye(3), "triangles": [[0, 1, 2]]}


def box(*half_extents, cells=1):
    return {"type": "box", "half_extents": half_extents, "cells": [cells] * 3}


def table(gravity=(0, 0, -9.81), **keys):
    """A scene with a field whose top is at z = 0."""
    scene = pliant.Scene(thickness=THICKNESS, gravity=gravity)
    keys = {"distance_field": CELL, "kinematic": True} | keys
    scene.add_rigid("table", shape=box(0.2, 0.2, 0.05), position=[0, 0, -0.05], **keys)
    return scene


CUBE = box(0.02, 0.02, 0.02)
THINGS = {
    "ball": ("add_rigid", {"shape": BALL}),
    "cube": ("add_rigid", {"shape": CUBE}),
    "field": ("add_rigid", {"shape": CUBE, "distance_field": CELL}),
    "solid": ("add_solid", {"shape": box(0.02, 0.02, 0.02, cells=2), "material": "abs"}),
}


@pytest.mark.parametrize("thing", THINGS)
def test_things_land_on_a_field_and_it_bears_their_weight(thing):
    scene, (add, keys) = table(), THINGS[thing]
    getattr(scene, add)("thing", position=[0, 0, 0.05], rotation=[0.1, 0, 0.3], **keys)
    world = pliant.World(scene, threads=1)
    world.step(80)
    assert world["thing"].center_of_mass[2] == pytest.approx(0.02 + 2 * THICKNESS, abs=1e-5)
    assert world.contact_force("thing")[2] == pytest.approx(9.81 * world["thing"].mass, rel=5e-3)
    assert_allclose([contact.point[2] for contact in world.contacts], THICKNESS, rtol=0.05)


@pytest.mark.parametrize(("friction", "right"), [(0.3, 2.356), (0.6, 0)])
def test_a_block_slides_or_sticks_as_coulomb_says(friction, right):
    scene = table(gravity=9.81 * np.array([0.5, 0, -np.sqrt(0.75)]), friction=friction)
    scene.add_rigid("cube", shape=CUBE, position=[-0.1, 0, 0.0202], friction=friction)
    world = pliant.World(scene, threads=1)
    world.step(30)
    assert world["cube"].linear_velocity[0] / 0.3 == pytest.approx(right, rel=0.01, abs=1e-4)


def test_a_field_rests_on_a_coarse_box_and_a_coarse_bar_rests_on_its_edge_across_it():
    scene = pliant.Scene(thickness=THICKNESS)
    scene.add_rigid("floor", shape=box(1, 1, 0.1), position=[0, 0, -0.1], kinematic=True)
    scene.add_rigid("cube", shape=CUBE, position=[0, 0, 0.021], distance_field=CELL)
    place = {"position": [0, 0, 0.06], "rotation": [np.pi / 4, 0, 0]}
    scene.add_rigid("bar", shape=box(0.1, 0.01, 0.01), **place)
    scene.add_joint("guide", type="slider", body="bar", axis=[0, 0, 1])
    world = pliant.World(scene, threads=1)
    world.step(30)
    assert world["cube"].position[2] == pytest.approx(0.02 + 2 * THICKNESS, abs=1e-5)
    right = 0.04 + 4 * THICKNESS + 0.01 * np.sqrt(2)
    assert world["bar"].position[2] == pytest.approx(right, abs=2e-5)


def test_a_shrunk_field_touches_at_its_drawn_size():
    scene = table(shrink=True, thickness=1e-3)
    scene.add_rigid("cube", shape=CUBE, position=[0, 0, 0.021])
    world = pliant.World(scene, threads=1)
    world.step(20)
    assert world["cube"].position[2] == pytest.approx(0.02 + THICKNESS, abs=2e-5)


def test_a_fast_ball_is_stopped_by_a_thick_wall():
    scene = table()
    scene.add_rigid("ball", shape=BALL, position=[0, 0, 0.3], velocity=[0, 0, -100])
    world = pliant.World(scene, threads=1)
    world.step(3)
    assert world["ball"].position[2] == pytest.approx(0.02 + 2 * THICKNESS, abs=1e-5)


def test_the_bits_do_not_depend_on_who_fills_the_field():
    scene = table()
    for i in range(4):
        place = {"position": [0.06 * i - 0.1, 0, 0.04], "rotation": [0.2, 0.1 * i, 0]}
        scene.add_rigid(f"cube{i}", shape=CUBE, **place)
    ends = []
    for threads in (1, 2):
        world = pliant.World(scene, threads=threads)
        start = world.snapshot()
        for _ in range(2):
            world.restore(start)
            world.step(12)
            ends.append([world[f"cube{i}"].positions for i in range(4)])
    assert_array_equal(ends[1:], ends[:-1])


def test_the_query_gives_a_way_out_from_inside():
    query = pliant.ContactQuery()
    query.add("cube", shape=CUBE, thickness=THICKNESS, position=[0, 0, 0.117])
    query.add("block", shape=box(0.1, 0.1, 0.1), thickness=THICKNESS, distance_field=CELL)
    contacts = query.contacts()
    assert_allclose(contacts.gaps, -0.003, rtol=1e-5)
    assert_allclose(contacts.normals - [0, 0, 1], 0, atol=1e-6)
    assert_allclose(contacts.points[:, 2], 0.0985)
    assert_array_equal(contacts.vertices[:, 1], -1)
    assert query.field_bytes("cube") == 0 < query.field_bytes("block") < 100_000


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"shape": BALL}, "exact distance"),
        ({"shape": {"type": "plane"}}, "exact distance"),
        ({"shape": OPEN}, "is open"),
        ({"distance_field": 1e-7}, "gigabytes\n  help: choose from"),
        ({"distance_field": 2}, "would lose walls.*\n  help: choose from"),
    ],
)
def test_what_cannot_have_a_field_is_refused(keys, words):
    keys = {"shape": CUBE, "distance_field": CELL, "kinematic": True} | keys
    scene = pliant.Scene(thickness=THICKNESS)
    scene.add_rigid("part", **keys)
    with pytest.raises(pliant.SceneError, match=f"rigid.part.distance_field: .*{words}"):
        pliant.World(scene)


def test_a_coarse_field_is_warned_of():
    with pytest.warns(pliant.SceneWarning, match="may let things through"):
        pliant.World(table(distance_field=0.04))


def test_a_field_cannot_deform():
    with pytest.raises(pliant.SceneError, match="cannot follow vertices that move"):
        pliant.ContactQuery().add(
            "part", shape=CUBE, thickness=1e-4, distance_field=CELL, deforms=True
        )
    with pytest.raises(pliant.SceneError, match="cannot deform"):
        table(frames={"positions": np.zeros((2, 8, 3)), "rate": 1})


@pytest.mark.parametrize("depth", [0, 5e-4, 5e-3, 0.05])
@pytest.mark.parametrize("order", [1, -1])
def test_the_query_gives_a_field_a_way_out_of_a_coarse_mesh(depth, order):
    bodies = [
        ("cube", {"shape": CUBE, "position": [0, 0, 0.02 - depth], "distance_field": CELL}),
        ("floor", {"shape": box(1, 1, 0.125), "position": [0.3, 0, -0.125]}),
    ]
    query = pliant.ContactQuery()
    for name, keys in bodies[::order]:
        query.add(name, thickness=THICKNESS, **keys)
    contacts = query.contacts()
    assert_allclose(np.sort(contacts.gaps)[:4], [-depth] * 4, atol=1e-12)
    assert_allclose(contacts.normals - [0, 0, order], 0, atol=1e-9)


@pytest.mark.parametrize("cell", [0.008, 0.01, 0.02])
def test_a_corner_settles_on_a_corner_of_a_field(data, cell):
    """The links meet on the border of cells, where the slope of the distance jumps."""
    ends, link = [], data / "cad" / "torus_link.obj"
    for field in (None, cell):
        scene = pliant.Scene(gravity=[-9.81, 0, 0])
        scene.add_rigid("a", shape=link, kinematic=True, position=[1.5, 0, 0], distance_field=field)
        scene.add_rigid("b", shape=link, position=[0.95, 0, 0], rotation=[np.pi / 2, 0, 0])
        world = pliant.World(scene, threads=1)
        world.step(20)
        ends.append(world["b"].position[0])
    assert ends[1] == pytest.approx(ends[0], abs=0.1 * cell)


def test_a_shrunk_field_is_touched_at_its_drawn_surface():
    scene = table(shrink=True, thickness=5e-3)
    scene.add_rigid("ball", shape=BALL, position=[0, 0, 0.02], shrink=True, thickness=5e-3)
    world = pliant.World(scene, threads=1)
    world.step(10)
    assert [contact.point[2] for contact in world.contacts] == pytest.approx([0], abs=1e-4)
