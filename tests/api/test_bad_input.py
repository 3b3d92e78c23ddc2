"""Every key, setting, argument and flag, with values that are wrong or extreme."""

import json

import numpy as np
import pytest

import pliant
from scenes import every_key

spoiling = pytest.importorskip("scenes.spoiling", reason="needs the resource limits of Unix")


@pytest.mark.parametrize("suite", spoiling.SUITES)
def test_bad_values_are_refused_and_extreme_ones_end_cleanly(tmp_path, suite):
    rows = spoiling.sweep(suite, tmp_path)
    allowed = {"sound": {"taken", "warned"}, True: {"refused"}}
    clean = {"taken", "warned", "refused", "failed"}
    assert [row for row in rows if row[2] not in allowed.get(row[1], clean)] == []
    assert {row[1] for row in rows} == {"sound", True, False}


def tables(schema, root):
    """The keys of each kind of table in a schema."""
    if isinstance(schema, dict):
        if "properties" in schema and schema is not root:
            yield frozenset(schema["properties"])
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else ():
        yield from tables(inner, root)


def test_the_sweep_reaches_every_key_of_the_schema(pytestconfig):
    schema = json.loads((pytestconfig.rootpath / "docs" / "scene.schema.json").read_text())
    values = [own for case in every_key.cases() for _, own in spoiling.places(case[2])]
    given = [own.keys() for own in values if isinstance(own, dict)]
    for keys in set(tables(schema, schema)):
        assert keys == set().union(*(own for own in given if own <= keys))


def test_values_that_stand_for_more_than_memory_holds_are_refused_at_once():
    shared, looped = [0.0] * 1000, []
    for _ in range(5):
        shared = [shared] * 1000
    looped += [looped, looped]
    table = {"shape": "a.obj"}
    table["target"] = table
    scene = pliant.Scene()
    for keys, says in [
        ({"position": shared}, "more than 100000000 values"),
        ({"position": np.ones((10**15, 0), bool)}, "more than 100000000 values"),
        ({"position": looped}, "holds itself"),
        (table, "holds itself"),
    ]:
        with pytest.raises(pliant.SceneError, match=says):
            scene.add_solid("a", **keys)
    with pytest.raises(pliant.SceneError, match="expected text"):
        scene.add_solid(shared, shape="a.obj")


def test_a_pose_or_a_segment_that_rounding_would_spoil_is_refused():
    body = spoiling.world_of({"rigid": {"a": {"shape": every_key.TET}}})["a"]
    hit = body.intersect_segment([0.01, 0.001, 1e9], [0.01, 0.001, -1])
    assert hit.point[2] == pytest.approx(0.089, abs=1e-6)
    for call, arguments, says in [
        (body.intersect_segment, [[0.01, 0.001, 1e25], [0.01, 0.001, -1]], "from the origin"),
        (body.set_pose, [[1e25, 0, 0]], "too coarse"),
        (body.set_rigid_velocity, [[1e300, 0, 0]], "1e30"),
    ]:
        with pytest.raises(pliant.SceneError, match=says):
            call(*arguments)


def test_a_message_neither_steers_nor_floods_a_terminal():
    with pytest.raises(pliant.SceneError) as caught:
        pliant.Scene(integrator="\x1b[2J" + "a" * 100_000)
    assert "\x1b" not in str(caught.value)
    assert len(str(caught.value)) < 5000
