"""Setting, restoring and misusing joints and motors."""

import numpy as np
import pytest

import pliant
from scenes.bodies import NO_GRAVITY, UP, add_floor, box, layer, material


def door(**joint):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_rigid("door", shape=box([1, 0.05, 2]), position=[0.5, 0, 0], mass=10)
    scene.add_joint("hinge", type="hinge", body="door", anchor=[0, 0, 0], axis=UP, **joint)
    return scene


def test_a_new_command_replaces_the_old_and_keeps_its_greatest_effort():
    world = pliant.World(door(motor={"position": 0, "max_effort": "2 N m"}))
    world.set("joint.hinge.motor.speed", "60 rpm")
    world.step(10)
    assert world.joints["hinge"].effort == pytest.approx(2)
    world.set("joint.hinge.motor", {"speed": -1})
    world.step(2)
    assert world.joints["hinge"].speed == pytest.approx(-1, rel=1e-3)


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("motor.speed", "1 m/s", "angular speed"),
        ("motor.max_effort", 1, "has no motor"),
        ("motor.sped", 1, "did you mean `speed`"),
        ("limits", [0, 1], "cannot change"),
    ],
)
def test_a_bad_setting_is_refused(key, value, words):
    with pytest.raises(pliant.SceneError, match=words):
        pliant.World(door()).set(f"joint.hinge.{key}", value)


def test_a_pose_must_keep_the_joint_closed_and_within_its_limits():
    world = pliant.World(door(limits=[-1, 1]))

    def swing(angle):
        world["door"].set_pose(0.5 * np.array([np.cos(angle), np.sin(angle), 0]), [0, 0, angle])

    swing(0.7)
    assert world.joints["hinge"].position == pytest.approx(0.7)
    for refused in (lambda: swing(1.2), lambda: world["door"].set_pose([0.5, 0, 0])):
        with pytest.raises(pliant.SceneError, match="`hinge` does not allow"):
            refused()
    world.step(5)
    assert world.joints["hinge"].position == pytest.approx(0.7)


def test_a_forbidden_starting_velocity_is_a_warning():
    scene = door()
    scene.add_rigid("bob", shape=box(0.1), position=[3, 0, 0], velocity=[1, 0, 0])
    scene.add_joint("string", type="ball", body="bob", anchor=[2, 0, 0])
    with pytest.warns(pliant.SceneWarning, match="joints of `bob` do not allow"):
        assert pliant.World(scene)["bob"].linear_velocity == pytest.approx(0, abs=1e-9)


def test_motors_that_fight_are_an_error_that_names_a_joint():
    scene = door(motor={"speed": 1})
    scene.add_joint("latch", type="fixed", body="door")
    with pytest.raises(pliant.StepError, match=r"the joint `(hinge|latch)` on `door` is jammed"):
        pliant.World(scene).step()


def test_a_motor_that_drives_into_a_wall_is_an_error_unless_it_can_stall():
    scene = door(motor={"speed": 1})
    scene.add_rigid("wall", shape={"type": "plane", "normal": [0, -1, 0]}, position=[0, 0.2, 0])
    world = pliant.World(scene)
    with pytest.raises(pliant.StepError, match="max_effort"):
        world.step(50)
    world.set("joint.hinge.motor.max_effort", 30)
    world.step(20)
    assert world.joints["hinge"].effort == pytest.approx(30)
    assert world.joints["hinge"].speed == pytest.approx(0, abs=1e-3)


def test_a_machine_repeats_bit_for_bit():
    scene = pliant.Scene()
    add_floor(scene)
    scene.add_rigid("crank", shape=box([0.2, 0.02, 0.02]), position=[0.1, 0, 0.25])
    scene.add_solid(
        "tail",
        shape=box([0.1, 0.02, 0.02], [5, 1, 1]),
        material=material(1e5),
        position=[0.25, 0, 0.25],
    )
    scene.add_pin("glue", body="tail", select=layer(0, 0.2), to="crank")
    motor = {"speed": 8, "max_effort": 1}
    scene.add_joint(
        "motor", type="hinge", body="crank", anchor=[0, 0, 0.25], axis=[0, 1, 0], motor=motor
    )
    one, two = (pliant.World(scene, threads=threads) for threads in (1, 2))
    one.step(15)
    snapshot = one.snapshot()
    one.step(7)
    one.restore(snapshot)
    assert one.step(25).contacts > 0
    two.step(40)
    assert np.array_equal(one["tail"].positions, two["tail"].positions)
    assert one.joints["motor"].effort == two.joints["motor"].effort
