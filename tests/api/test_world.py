"""Stepping a world, and finding things in it."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from scenes.bodies import GRAVITY, add_block, add_floor, box, layer


def build():
    """A block that hangs from a pin, and a cart of 2 kg that stands on the floor."""
    scene = pliant.Scene()
    add_floor(scene)
    add_block(scene, "block", 0.1, 1e7, position=[0, 0, 1])
    scene.add_rigid("cart", shape=box(0.1), mass=2, position=[1, 0, 0.05])
    scene.add_pin("hook", body="block", select=layer(2, 1.05))
    scene.add_joint("rail", type="slider", body="cart", axis=[0, 0, 1])
    return pliant.World(scene)


@pytest.fixture
def world():
    return build()


def test_things_are_listed_in_the_order_of_the_scene(world):
    kinds = [(body.name, body.kind) for body in world.bodies.values()]
    assert kinds == [("floor", "collider"), ("block", "solid"), ("cart", "rigid")]
    assert (list(world.pins), list(world.joints)) == (["hook"], ["rail"])
    assert "cart" in world
    assert "hook" not in world
    assert world.pins.get("cart") is None


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda world: world["blok"], "did you mean `block`"),
        (lambda world: world[0], "expected text"),
        (lambda world: world.pins["hok"], "did you mean `hook`"),
        (lambda world: world.joints["rial"], "did you mean `rail`"),
        (lambda world: world.contact_force("cart", by="flor"), "did you mean `floor`"),
        (lambda world: world.step(-1), "whole number"),
        (lambda world: world.step(0.01), "whole number"),
        (lambda world: world.set("solid.block.material.yung", 1e6), "did you mean `young`"),
        (lambda world: world.set("solid.block.material.young", "2 m"), "pressure"),
        (lambda world: world.set("solid.block.scale", 2), "cannot change"),
        (lambda world: world.set("world.gravity", None), "None"),
        (lambda world: world.restore(None), "snapshot"),
        (lambda world: world.restore(build().snapshot()), "another world"),
    ],
)
def test_a_refused_call_changes_nothing(world, call, says):
    with pytest.raises(pliant.SceneError, match=says):
        call(world)
    untouched = build()
    for each in (world, untouched):
        each.step(2)
    assert world.time == untouched.time
    assert_array_equal(world["block"].positions, untouched["block"].positions)


def test_the_report_of_many_steps_gathers_those_of_each(world):
    total, other = world.step(np.int64(5)), build()
    singles = [other.step() for _ in range(5)]
    assert world.time == pytest.approx(0.05)
    assert total.contacts > 0
    for gather, keys in (
        (sum, ["linear_solves", "linear_iterations", "factorizations", "substeps"]),
        (max, ["residual", "contacts"]),
        (min, ["min_gap"]),
    ):
        for key in keys:
            assert getattr(total, key) == gather(getattr(report, key) for report in singles)
    assert world.step(0).substeps == 0


def test_handles_follow_the_world(world):
    hook, rail, cart = world.pins["hook"], world.joints["rail"], world["cart"]
    world.step(20)
    assert_allclose(hook.force, [0, 0, GRAVITY], atol=0.01 * GRAVITY)
    assert_allclose(hook.torque, 0, atol=1e-3)
    assert world.contact_force("cart", by="floor")[2] == pytest.approx(2 * GRAVITY, rel=0.01)
    assert_array_equal(world.contact_force("cart", by="block"), 0)

    world.set("rigid.cart.gravity", np.array([0, 0, 2]))
    world.step(50)
    assert rail.speed == pytest.approx(1, rel=0.01)
    assert rail.position == pytest.approx(0.25, rel=0.03)
    assert cart.linear_velocity[2] == pytest.approx(rail.speed)


def test_a_snapshot_holds_the_time_and_the_settings(world):
    world.step(2)
    snapshot = world.snapshot()
    world.set("world.time_step", "1 ms")
    world.step()
    assert (world.time, world.time_step) == pytest.approx((0.021, 0.001))
    world.restore(snapshot)
    assert (world.time, world.time_step) == (snapshot.time, 0.01)
    with pytest.raises(TypeError, match="snapshot"):
        copy.copy(world)


def test_a_warning_points_at_the_line_that_built_the_world():
    scene = pliant.Scene()
    add_floor(scene)
    scene.add_rigid("brick", shape=box(1), position=[0, 0, 0.499])
    with pytest.warns(pliant.SceneWarning, match="brick") as caught:
        world = pliant.World(scene, threads=3)
    assert [(each.filename, str(each.message)) for each in caught] == [(__file__, *world.warnings)]
    assert world.threads == 3


def test_a_failed_step_carries_its_bodies_and_its_time():
    scene = pliant.Scene()
    add_floor(scene)
    scene.add_rigid("nut", shape=box(0.1), position=[0, 0, 0.05])
    falling = {"keys": [[0, [0, 0, 0.2]], [0.1, [0, 0, 0.1]]]}
    scene.add_rigid("press", shape=box([1, 1, 0.1]), kinematic=True, position=falling)
    world = pliant.World(scene)
    with pytest.raises(pliant.StepError) as failure:
        world.step(10)
    assert "nut" in failure.value.bodies
    assert 0.035 < world.time < 0.055
    assert world.time <= failure.value.time <= world.time + 0.01
