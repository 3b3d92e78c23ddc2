"""Threads, gears, chains, a gripper and a feeder, made of real CAD parts."""

import subprocess
import sys
from pathlib import Path

import meshio
import numpy as np
import pytest

import machines
import pliant
from scenes.bodies import GRAVITY, box
from scenes.measures import assert_clear, inverted

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
each_thread = pytest.mark.parametrize("build", [machines.big_screw, machines.m16])


def wind_down(world, name, axis, pitch, turns):
    """Steps until a body has made some turns, and returns its advance in pitches for each."""
    body = world[name]
    # The first tenth of a second takes up the play.
    world.step(10)
    height, rotation, angle = body.center_of_mass[axis], body.rotation, 0
    while angle < 2 * np.pi * turns:
        assert world.time < 3, "it has jammed"
        world.step(2)
        turn, rotation = body.rotation @ rotation.T, body.rotation
        angle -= np.arctan2(turn[axis - 1, axis - 2], turn[axis - 2, axis - 2])
        if round(world.time * 100) % 20 == 0:
            assert_clear(world, world.bodies)
    return (height - body.center_of_mass[axis]) / pitch / (angle / (2 * np.pi))


@each_thread
def test_v20_threads_advance_a_pitch_a_turn(figure, data, build):
    thread = build(data / "cad", friction=0)
    world = pliant.World(thread.scene)
    advance = wind_down(world, "turning", thread.axis, thread.pitch, thread.turns)
    figure.near("pitches a turn", advance, 1, 0.01)


@each_thread
def test_v20_threads_lock(figure, data, build):
    thread = build(data / "cad", friction=0.3)
    world = pliant.World(thread.scene)
    world.step(15)
    rotation = world["turning"].rotation
    world.step(35)
    figure.below("turn in 0.35 s, rad", np.abs(world["turning"].rotation - rotation).max(), 1e-4)
    weight = world["turning"].mass * GRAVITY
    assert world.contact_force("turning")[thread.axis] == pytest.approx(weight, rel=0.01)
    assert_clear(world, world.bodies)


def gear_ratios(world, driver, driven, turns):
    """The ratios of the speeds and of the torques, once the backlash is taken up."""
    joints = [world.joints[driver], world.joints[driven]]
    world.step(30)
    starts, efforts = np.array([joint.position for joint in joints]), []
    while joints[0].position - starts[0] < 2 * np.pi * turns:
        world.step()
        efforts.append([joint.effort for joint in joints])
        if len(efforts) % 100 == 0:
            assert_clear(world, world.bodies)
    angles, torques = [joint.position for joint in joints] - starts, np.mean(efforts, axis=0)
    return -angles[0] / angles[1], torques[1] / torques[0]


def test_v21_gears(figure, data):
    world = pliant.World(machines.gears(data / "cad", speed=2 * np.pi, brake=0.05))
    speeds, torques = gear_ratios(world, "small", "medium", 5)
    figure.near("speed ratio", speeds, 2, 0.005)
    figure.near("torque ratio", torques, 2, 0.03)


@pytest.mark.parametrize("deformable", [False, True], ids=["rigid", "steel"])
def test_a_chain_holds_a_hundred_links_weight(figure, data, deformable):
    world = pliant.World(machines.chain(data / "cad", deformable=deformable))
    assert world["load"].mass == pytest.approx(100 * world["link1"].mass, rel=1e-3)
    for _ in range(6):
        world.step(10)
        assert_clear(world, world.bodies)
    weight = GRAVITY * 120 * world["link1"].mass
    figure.near("force on the hook, N", -world.contact_force("hook")[1], weight, 0.01)
    # Each link reaches from the inside of one end to the inside of the other.
    assert world["load"].center_of_mass[1] == pytest.approx(-21 * 0.11, rel=0.015)
    if deformable:
        # Across its middle, whatever the bending, the two sides bear all that hangs below.
        link = world["link10"]
        corners = link.positions[link.mesh.tets]
        volumes = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])) / 6
        touches = [own.point[1] for own in world.contacts if "link10" in own.bodies]
        pull = link.stress[:, 1] @ volumes / np.ptp(touches)
        figure.near("pull from its stress, N", pull, GRAVITY * 110.5 * link.mass, 0.02)
        assert 10 < link.factor_of_safety().min() < 100


def grip(world):
    """Runs the gripper's example, checking each stage."""
    bolt, rest = world["bolt"], world["bolt"].center_of_mass
    world.step(68)
    held = bolt.center_of_mass
    assert held[2] - rest[2] == pytest.approx(0.04, abs=5e-4)
    world.step(50)
    assert_clear(world, ["bolt", "left_pad", "right_pad"])
    slip = np.linalg.norm(bolt.center_of_mass - held)
    forces = np.array([world.contact_force(f"{side}_pad", "bolt") for side in ("left", "right")])
    assert forces[:, 0] == pytest.approx([-5, 5], rel=0.01)
    assert forces[:, 2].sum() == pytest.approx(-bolt.mass * GRAVITY, rel=0.01)
    assert world.joints["right"].effort == pytest.approx(5)
    pad = world["left_pad"]
    assert pad.von_mises.max() > 5 / 0.016**2
    assert pad.contact_pressure.max() > 5 / 0.016**2
    assert inverted(pad) == 0
    world.step(62)
    assert bolt.center_of_mass == pytest.approx(rest, abs=5e-4)
    assert world.contact_force("bolt", "table")[2] == pytest.approx(bolt.mass * GRAVITY, rel=0.01)
    return slip


def test_a_gripper_lifts_shakes_and_puts_down_the_m16_bolt(figure, data):
    ours = 'shape = "meshes/bolt.obj"\nmesh_unit = "mm"'
    text = (EXAMPLES / "gripper.toml").read_text()
    assert ours in text
    scene = pliant.Scene.loads(text.replace(ours, f"shape = '{data / 'cad/m16_bolt.obj'}'"))
    figure.below("slip while shaken, m", grip(pliant.World(scene)), 1e-4)


def test_the_feeder_carries_a_part_up_its_track(data):
    """The run with thirty is `benchmarks/feeder.py`."""
    world = pliant.World(machines.feeder(data / "cad", count=2))
    for _ in range(20):
        world.step(192)
        assert_clear(world, world.bodies)
    assert all(world[name].center_of_mass[1] > -0.02 for name in ("item0", "item1"))


def test_a_shaken_slope_conveys_as_a_point_mass_would(figure):
    frequency, along, up, friction, slope = 12, 4e-3, 1.5e-3, 0.4, np.radians(3)
    gravity = -GRAVITY * np.array([np.sin(slope), 0, np.cos(slope)])
    scene = pliant.Scene(gravity=gravity, time_step=1 / (frequency * 1024))
    shaking = {"wave": {"amplitude": [along, 0, up], "frequency": frequency}}
    scene.add_rigid("track", shape={"type": "plane"}, position=shaking, friction=friction)
    scene.add_rigid("part", shape=box([0.05, 0.05, 0.005]), position=[0, 0, 0.0025], friction=0.4)
    world = pliant.World(scene)
    world.step(1024 * 18)
    start = world["part"].center_of_mass[0]
    world.step(1024 * 6)

    # It never leaves the track, so only its slip needs following.
    step, slip, slips = 1 / (frequency * 4000), 0.0, []
    for phase in np.arange(24 * 4000) * 2 * np.pi / 4000:
        swing = (2 * np.pi * frequency) ** 2 * np.sin(phase)
        slip += (gravity[0] + along * swing) * step
        slip -= np.sign(slip) * min(abs(slip), friction * (-gravity[2] - up * swing) * step)
        slips.append(slip)
    speed = (world["part"].center_of_mass[0] - start) / 0.5
    figure.near("conveying speed, m/s", speed, np.mean(slips[18 * 4000 :]), 0.03)


def example(name):
    return pliant.World(pliant.Scene.load(EXAMPLES / f"{name}.toml"))


def test_the_example_nut_runs_down():
    assert wind_down(example("nut_and_bolt"), "nut", 2, 0.002, 1) == pytest.approx(1, rel=0.02)


def test_the_example_gears_mesh():
    assert gear_ratios(example("gears"), "motor", "brake", 1) == pytest.approx((2, 2), rel=0.01)


def test_the_example_gripper_holds():
    assert grip(example("gripper")) < 1e-4


def test_the_example_feeder_feeds():
    world = example("feeder")
    world.step(1000)
    highest = np.zeros(6)
    for _ in range(30):
        world.step(100)
        assert_clear(world, world.bodies)
        heights = [world[f"part{part}"].center_of_mass[2] for part in range(1, 7)]
        highest = np.maximum(highest, heights)
    assert highest.min() > 0.02


def test_the_parts_are_what_their_script_makes(tmp_path):
    script = EXAMPLES / "meshes/machine_parts.py"
    subprocess.run([sys.executable, script, tmp_path], check=True)
    for made in tmp_path.iterdir():
        meshes = [meshio.read(path) for path in (made, script.parent / made.name)]
        corners = [mesh.points[mesh.cells_dict["triangle"]] for mesh in meshes]
        np.testing.assert_allclose(*corners, atol=2e-4)
    assert len(list(tmp_path.iterdir())) == 5
