"""The contact query on its own, against closed forms and the IPC Toolkit."""

import re
import runpy
from pathlib import Path

import ipctk
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import pliant

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = runpy.run_path(str(ROOT / "examples" / "own_integrator.py"))
PLANE, BALL = {"type": "plane"}, {"type": "sphere", "radius": 0.1}


def box(*half_extents, cells=1):
    return {"type": "box", "half_extents": half_extents, "cells": [cells] * 3}


def mesh(vertices, triangles):
    return {"type": "mesh", "vertices": vertices, "triangles": triangles}


def query_of(thickness=1e-3, **bodies):
    query = pliant.ContactQuery()
    for name, keys in bodies.items():
        query.add(name, thickness=thickness, **keys)
    return query


def pose(position, turn=(0, 0, 0)):
    return pliant.Pose(position=position, rotation=Rotation.from_rotvec(turn).as_matrix())


def toolkit_mesh(query):
    """All the bodies as one mesh, and its vertices."""
    parts = [query.vertices(name) for name in query.names]
    firsts = np.cumsum([0, *map(len, parts)])
    faces = np.vstack([query.triangles(name) + firsts[i] for i, name in enumerate(query.names)])
    vertices = np.vstack(parts)
    return ipctk.CollisionMesh(vertices, ipctk.edges(faces), faces), vertices


def bumpy_pair(seed):
    """Two rough sheets, one over the other: the upper deforms, and the lower is rigid."""
    random = np.random.default_rng(seed)
    flat, triangles = EXAMPLE["square"](5, 1.0)
    upper, lower = (mesh(flat + random.uniform(-0.02, 0.02, flat.shape), triangles) for _ in "ab")
    above = {"position": [0.03, 0, 0.042], "rotation": [0, 0, 0.4], "deforms": True}
    return random, query_of(0.02, upper={"shape": upper, **above}, lower={"shape": lower})


@pytest.mark.parametrize("floor", [PLANE, box(1, 1, 0.5, cells=7)])
@pytest.mark.parametrize("first", ["cube", "floor"])
def test_a_cube_rests_on_its_four_corners_whatever_seams_the_floor_has(floor, first):
    bodies = {
        "cube": {"shape": box(0.3, 0.3, 0.3), "position": [0, 0, 0.3015], "rotation": [0, 0, 0.3]},
        "floor": {"shape": floor, "position": [0, 0, 0 if floor is PLANE else -0.5]},
    }
    query = query_of(**{first: bodies[first]} | bodies)
    contacts, side = query.contacts(), query.names.index("cube")
    assert_array_equal(contacts.bodies, [[0, 1]] * 4)
    assert_allclose(contacts.normals, [[0, 0, 1 - 2 * side]] * 4, atol=1e-12)
    assert_allclose(contacts.gaps, 1.5e-3)
    assert_allclose(contacts.overlaps, 0.5e-3)
    corners = query.vertices("cube")[contacts.vertices[:, side, 0]]
    assert_allclose(contacts.points, corners - [0, 0, 0.75e-3], atol=1e-12)
    query.set_pose("cube", [0, 0, 0.303])
    assert query.contacts().normals.shape == (0, 3)
    assert_allclose(query.contacts(margin=2e-3).overlaps, [-1e-3] * 4)


def test_spheres_are_exact_and_their_gap_has_a_sign():
    query = query_of(a={"shape": BALL, "position": [0.114, 0.152, 0]}, b={"shape": BALL})
    contacts = query.contacts()
    assert_allclose(contacts.gaps, [-0.01])
    assert_allclose(contacts.normals, [[0.6, 0.8, 0]])
    assert_allclose(contacts.points, [[0.057, 0.076, 0]])
    assert_array_equal(contacts.vertices, -1)
    assert_array_equal(query.crossings(), [[0, 1]])
    query.ignore("b", "a")
    assert len(query.contacts()) == len(query.crossings()) == 0


@pytest.mark.parametrize("seed", range(4))
def test_the_least_gap_is_the_toolkits_and_the_weights_give_the_points(seed):
    _, query = bumpy_pair(seed)
    contacts, (whole, vertices) = query.contacts(), toolkit_mesh(query)
    collisions = ipctk.NormalCollisions()
    collisions.build(whole, vertices, 0.04)
    least = np.sqrt(collisions.compute_minimum_distance(whole, vertices))
    assert contacts.gaps.min() == pytest.approx(least, rel=1e-9)
    a, b = (
        np.einsum(
            "nv,nvx->nx", contacts.weights[:, i], query.vertices(name)[contacts.vertices[:, i]]
        )
        for i, name in enumerate(query.names)
    )
    assert_allclose(np.linalg.norm(a - b, axis=1), contacts.gaps)
    assert_allclose((a + b) / 2, contacts.points, atol=1e-12)
    # The filter may turn a normal onto that of the face beside it, by up to 0.27 rad.
    assert np.all(np.einsum("nx,nx->n", a - b, contacts.normals) > np.cos(0.27) * contacts.gaps)


@pytest.mark.parametrize("seed", range(4))
def test_an_advance_stops_just_short_of_the_toolkits_impact(seed):
    random, query = bumpy_pair(seed)
    whole, start = toolkit_mesh(query)
    goal = query.vertices("upper") + random.uniform(-0.05, 0.05, (36, 3)) - [0, 0, 1]
    end = np.vstack([goal, query.vertices("lower")])
    fraction = query.safe_fraction({"upper": goal})
    assert_array_equal(toolkit_mesh(query)[1], start)
    assert query.advance({"upper": goal}) == fraction
    reached = toolkit_mesh(query)[1]
    assert_allclose(reached, start + fraction * (end - start), atol=1e-15)
    assert ipctk.is_step_collision_free(whole, start, reached)
    assert not ipctk.is_step_collision_free(whole, start, start + 1.5 * (reached - start))


def test_a_turning_bar_is_stopped_on_its_arc():
    # The chord of this turn passes far inside the post.
    post = {"shape": {"type": "sphere", "radius": 0.01}, "position": [0, 0.9, 0]}
    query = query_of(bar={"shape": box(1, 0.01, 0.01)}, post=post)
    angle = 3 * query.advance({"bar": pose([0, 0, 0], [0, 0, 3])})
    assert 0.1e-3 < 0.9 * np.cos(angle) - 0.02 < 0.5e-3
    assert_allclose(query.pose("bar").rotation, pose(0, [0, 0, angle]).rotation, atol=1e-12)
    assert query.advance({"bar": pose([0, 0, 0])}) == 1


def test_bodies_that_move_together_are_not_stopped():
    cube = box(0.1, 0.1, 0.1)
    query = query_of(a={"shape": cube}, b={"shape": cube, "position": [0.201, 0, 0]})
    assert query.safe_fraction({"a": pose([5, 0, 0]), "b": pose([5.201, 0, 0])}) == 1
    assert 5 * query.safe_fraction({"a": pose([5, 0, 0])}) == pytest.approx(0.9e-3)


def test_a_folded_sheet_meets_itself_and_a_flat_one_does_not():
    flat, triangles = EXAMPLE["square"](6, 0.6)
    query = query_of(sheet={"shape": mesh(flat, triangles), "deforms": True})
    assert len(query.contacts(margin=0.5)) == 0
    x, y, _ = flat.T
    folded = np.column_stack([abs(x), y, np.where(x < -0.15, 1e-3, 0.05 * (x < -0.05))])
    query.set_vertices("sheet", folded)
    contacts = query.contacts()
    assert len(contacts) >= 14
    assert_array_equal(contacts.bodies, 0)
    assert_allclose(contacts.gaps, 1e-3)
    folded[x < -0.15, 2] = -1e-3
    assert query.safe_fraction({"sheet": folded}) == pytest.approx(0.45)


def test_vertices_keep_their_numbers_through_welding():
    soup = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 0, 0], [1, 1, 0], [0, 1, 0.0]])
    shape = mesh(soup, [[0, 1, 2], [3, 4, 5]])
    query = query_of(sheet={"shape": shape, "deforms": True}, floor={"shape": PLANE})
    soup[:5, 2] = 1
    query.set_vertices("sheet", soup)
    assert_array_equal(query.contacts().vertices, [[[5, -1, -1], [-1, -1, -1]]])
    assert set(query.triangles("sheet").ravel()) == {0, 1, 2, 5}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda q: q.add("ball", shape=BALL, thickness=1), "named `ball` already"),
        (lambda q: q.add("new", shape=BALL), "`thickness` is missing"),
        (lambda q: q.add("new", shape=BALL, thickness=0), "thickness: "),
        (lambda q: q.add("new", shape=BALL, thickness=1, deform=True), "did you mean `deforms`"),
        (lambda q: q.add("new", shape=PLANE, thickness=1, deforms=True), "no vertices to move"),
        (lambda q: q.add("new", shape=BALL, thickness=1, self_contact=True), "cannot meet itself"),
        (lambda q: q.set_pose("bal", [0, 0, 0]), "did you mean `ball`"),
        (lambda q: q.set_pose("ball", [0, np.nan, 0]), "ball.position: must be finite"),
        (lambda q: q.set_pose("ball", rotation=2 * np.eye(3)), "not a rotation"),
        (lambda q: q.set_pose("jelly", [0, 0, 0]), "has no pose"),
        (lambda q: q.set_vertices("ball", np.zeros((8, 3))), "it is rigid"),
        (lambda q: q.set_vertices("jelly", np.zeros((7, 3))), "expected 8 rows, found 7"),
        (lambda q: q.advance({"jelly": np.full((8, 3), 1e300)}), "jelly.vertices[0]: must be"),
        (lambda q: q.advance([]), "expected a dictionary"),
        (lambda q: q.contacts(-1), "margin: "),
        (lambda q: q.contacts(np.nan), "margin: "),
        (lambda q: q.ignore("ball", "ball"), "cannot ignore itself"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, words):
    query = query_of(ball={"shape": BALL}, jelly={"shape": box(1, 1, 1), "deforms": True})
    with pytest.raises(pliant.SceneError, match=re.escape(words)):
        call(query)
    assert query.names == ("ball", "jelly")
    assert_array_equal(query.pose("ball").position, 0)
    assert_array_equal(abs(query.vertices("jelly")), 1)


def test_the_example_drapes_its_cloth():
    query = EXAMPLE["drape"](100)
    cloth, faces = query.vertices("cloth"), query.triangles("cloth")
    squares = [ipctk.point_triangle_distance([0, 0, 0.1], *cloth[face]) for face in faces]
    assert np.sqrt(min(squares)) == pytest.approx(0.106, abs=1e-3)
    assert 0 < cloth[:, 2].min() < 0.1
    assert not ipctk.has_intersections(ipctk.CollisionMesh(cloth, ipctk.edges(faces), faces), cloth)


def test_the_manual_runs_and_names_everything():
    manual = (ROOT / "docs" / "query.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    names = {*vars(pliant.ContactQuery), *pliant.ContactPoints.__annotations__}
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    assert {name for name in names if not name.startswith("_")} <= quoted
