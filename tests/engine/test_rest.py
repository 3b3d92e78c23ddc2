"""Bodies at rest are skipped, and nothing that can be read of them tells of it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from scenes.bodies import GRAVITY, RIGID, add_block, add_floor, box, layer, material
from scenes.states import readings, trace

SETTLING = 100
LATER = SETTLING * 0.01 + 0.02


def after(before, then):
    return {"keys": [[LATER, before], [LATER + 0.05, then]]}


def yard():
    """A weight on a jelly on a table, a pinned beam, a held arm, a blob, and a ball that floats."""
    scene = pliant.Scene(thickness=2e-4)
    add_floor(scene)
    table = box([0.4, 0.4, 0.1])
    scene.add_rigid("table", shape=table, kinematic=True, position=[0, 0, 0.45])
    soft = material(2e5, damping_time=0.02)
    scene.add_solid("jelly", shape=box(0.1, 2), material=soft, position=[0, 0, 0.5504])
    add_block(scene, "weight", 0.08, RIGID, position=[0, 0, 0.6408])
    beam = box([0.1, 0.04, 0.04], [3, 1, 1])
    scene.add_solid("beam", shape=beam, material=soft, position=[0, 1, 1])
    scene.add_pin("root", body="beam", select=layer(0, -0.05))
    scene.add_load("tip", body="beam", select=layer(0, 0.05), force=[0, 0, -0.1])
    add_block(scene, "arm", [0.2, 0.02, 0.02], RIGID, position=[0.1, 2, 1])
    motor = {"position": 0}
    scene.add_joint("axle", type="hinge", body="arm", anchor=[0, 2, 1], axis=[0, 1, 0], motor=motor)
    nodes = [{"position": [x, 3, 0.0204], "radius": 0.02} for x in [0, 0.05]]
    scene.add_skeleton("blob", nodes=nodes, links=[{"nodes": [0, 1]}], material=soft)
    ball = {"type": "sphere", "radius": 0.03}
    scene.add_rigid("ball", shape=ball, mass=1, gravity=[0, 0, 0], position=[-0.4, 0, 0.64])
    return scene


def moving(world):
    return [body for body in world.bodies.values() if body.kind != "collider"]


def is_still(world):
    return not any(body.velocities.any() for body in moving(world))


def step_awake(world, steps):
    """Setting a body's velocity, even to what it is, keeps it from being skipped."""
    for _ in range(steps):
        for body in moving(world):
            if body.kind == "rigid":
                body.set_rigid_velocity(body.linear_velocity, body.angular_velocity)
            else:
                body.set_velocities(body.velocities)
        world.step()


def settled(scene=None, threads=1):
    world = pliant.World(scene or yard(), threads)
    world.step(SETTLING)
    assert is_still(world)
    return world


def places(world):
    return np.concatenate([body.positions for body in moving(world)])


def test_a_world_at_rest_solves_nothing_and_its_forces_stay_readable():
    world = settled()
    before, report = readings(world), world.step(20)
    assert report.linear_solves == 0
    assert report.contacts == len(world.contacts) > 0
    assert 0 < report.residual < 1e-3
    assert report.min_gap == pytest.approx(4e-4, rel=0.02)
    assert readings(world) | {"time": 0} == before | {"time": 0}

    def weight(*names):
        return pytest.approx(GRAVITY * sum(world[name].mass for name in names), rel=1e-3)

    assert -world.contact_force("table")[2] == weight("jelly", "weight")
    assert world.contact_force("blob")[2] == weight("blob")
    assert abs(world.pins["root"].force[2]) - 0.1 == weight("beam")
    assert abs(world.joints["axle"].effort) / 0.1 == weight("arm")


SETTINGS = {
    "world.gravity": ([0, 0, -GRAVITY], [2, 0, -GRAVITY]),
    "solid.jelly.material.young": (2e5, 5e4),
    "solid.jelly.material.density": (1000, 4000),
    "solid.jelly.thickness": (2e-4, 1e-3),
    "rigid.weight.external_force": ([0, 0, 0], [0, 0, 10]),
    "rigid.floor.thickness": (2e-4, 1e-3),
    "rigid.table.position": ([0, 0, 0.45], [0, 0, 0.4]),
    "skeleton.blob.gravity": ([0, 0, -GRAVITY], [0, 0, 1]),
    "pin.root.offset": ([0, 0, 0], [0, 0, 0.01]),
    "pin.root.enabled": (True, False),
    "load.tip.force": ([0, 0, -0.1], [0, 0, -2]),
    "joint.axle.motor.position": (0, 0.1),
    "solid.jelly.collide_with_colliders": (True, False),
    "rigid.weight.collide_with_bodies": (True, False),
}
CALLS = {
    "a throw": lambda world: world["weight"].set_rigid_velocity([0, 0, 1]),
    "a force": lambda world: world["beam"].set_vertex_force(15, [0, 0, 1]),
    "a node's force": lambda world: world["blob"].set_forces([[0, 0, 1], [0, 0, 0]]),
    "a blow from afar": lambda world: world["ball"].set_rigid_velocity([5, 0, 0]),
    "a blow within a step": lambda world: world["ball"].set_rigid_velocity([60, 0, 0]),
    "a load taken off": lambda world: world["weight"].set_pose([0, -1, 0.0404]),
    "a support taken away": lambda world: world["jelly"].set_positions(
        world["jelly"].positions + np.array([0, -1, 0])
    ),
    "a load put on": lambda world: [
        world["ball"].set_pose([0, 0, world["weight"].position[2] + 0.0704]),
        world.set("rigid.ball.gravity", [0, 0, -100]),
    ],
}


def assert_as_if_awake(scene, change):
    world, awake = settled(scene), pliant.World(scene, 1)
    step_awake(awake, SETTLING)
    before = places(world)
    change(world)
    change(awake)
    world.step(10)
    step_awake(awake, 10)
    travel = np.abs(places(awake) - before).max()
    assert travel > 1e-4
    for body in moving(awake):
        moved = np.abs(body.displacements).max() if body.kind != "rigid" else travel
        error = np.abs(world[body.name].positions - body.positions).max()
        assert error < 1e-6 + 0.01 * min(moved, travel), body.name


@pytest.mark.parametrize("path", SETTINGS)
def test_a_setting_wakes_what_it_acts_on(path):
    assert_as_if_awake(yard(), lambda world: world.set(path, SETTINGS[path][1]))


@pytest.mark.parametrize("path", SETTINGS)
def test_a_key_wakes_what_it_acts_on(path):
    scene = yard()
    scene.set(path, after(*SETTINGS[path]))
    assert_as_if_awake(scene, lambda world: None)


@pytest.mark.parametrize("call", CALLS)
def test_a_call_wakes_what_it_acts_on(call):
    assert_as_if_awake(yard(), CALLS[call])


def test_losing_friction_wakes_a_body_that_it_held():
    scene = yard()
    scene.set("rigid.weight.external_force", [0.5, 0, 0])
    assert_as_if_awake(scene, lambda world: world.set("rigid.table.friction", 0))


def test_other_islands_sleep_on():
    world = settled()
    before = world["jelly"].positions
    world.set("load.tip.force", [0, 0, -2])
    assert world.step(5).linear_solves > 0
    assert world["beam"].velocities.any()
    assert_array_equal(world["jelly"].positions, before)


@pytest.mark.parametrize(("speed", "gravity"), [(1e-9, 0), (0, 1e-9)])
def test_the_slowest_free_motion_is_not_rest(speed, gravity):
    scene = pliant.Scene(gravity=[gravity, 0, 0])
    add_block(scene, "rigid", 0.1, RIGID, velocity=[speed, 0, 0])
    world = pliant.World(scene, 1)
    world.step(100)
    assert_allclose(world["rigid"].linear_velocity[0], speed + gravity, rtol=1e-3)


def test_a_pole_that_is_all_but_upright_falls():
    tilt, scene = 1e-6, pliant.Scene(time_step=1e-3)
    place = 0.25 * np.array([np.sin(tilt), 0, np.cos(tilt)])
    add_block(scene, "pole", [0.002, 0.002, 0.5], RIGID, position=place, rotation=[0, tilt, 0])
    scene.add_joint("foot", type="hinge", body="pole", anchor=[0, 0, 0], axis=[0, 1, 0])
    world = pliant.World(scene, 1)
    world.step(1000)
    right = tilt * (np.cosh(np.sqrt(1.5 * GRAVITY / 0.5)) - 1)
    assert world.joints["foot"].position == pytest.approx(right, rel=0.03)


def test_a_trace_of_torque_turns_a_wheel_on_a_loaded_bearing():
    scene = pliant.Scene(time_step=1e-3)
    add_block(scene, "wheel", 0.1, RIGID, external_force=[0, 0, -1000])
    scene.add_joint("axle", type="hinge", body="wheel", axis=[0, 0, 1], motor={"effort": 1e-5})
    world = pliant.World(scene, 1)
    world.step(1000)
    assert world.joints["axle"].speed == pytest.approx(1e-5 / (0.1**2 / 6), rel=0.01)


def test_a_slow_slide_without_friction_goes_on():
    scene = pliant.Scene()
    add_floor(scene, friction=0)
    add_block(scene, "box", 1, RIGID, position=[0, 0, 0.5], velocity=[1e-6, 0, 0])
    world = pliant.World(scene, 1)
    world.step(200)
    assert world["box"].linear_velocity[0] == pytest.approx(1e-6, rel=0.01)


def test_sleep_survives_a_snapshot_a_checkpoint_and_other_threads(tmp_path):
    def go_on(world):
        rows = trace(world, 3)
        world["ball"].set_rigid_velocity([20, 0, 0])
        return rows + trace(world, 5)

    world = settled()
    world.set("load.tip.force", [0, 0, -2])
    snapshot = world.snapshot()
    world.save(tmp_path / "asleep.pliant")
    expected = go_on(world)
    world.restore(snapshot)
    assert go_on(world) == expected
    assert go_on(pliant.World.resume(tmp_path / "asleep.pliant", 3)) == expected
