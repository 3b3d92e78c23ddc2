"""Joints, motors and pins to bodies, against the mechanics of rigid bodies and beams."""

import numpy as np
import pytest
from scipy.special import ellipk

import pliant
from scenes.bodies import GRAVITY, NO_GRAVITY, UP, add_floor, box, layer, material

X, Y = (1, 0, 0), (0, 1, 0)


def add_bar(scene, name, start, end, mass=1.0, **keys):
    """Adds a thin bar between two points of the plane y = 0, and returns its length."""
    start, end = np.asarray(start, float), np.asarray(end, float)
    span = end - start
    size = np.linalg.norm(span)
    pose = {"position": (start + end) / 2, "rotation": [0, -np.arctan2(span[2], span[0]), 0]}
    scene.add_rigid(name, shape=box([size, 0.01 * size, 0.01 * size]), mass=mass, **pose, **keys)
    return size


def end_of(bar, length, sign):
    return bar.position + bar.rotation[:, 0] * sign * length / 2


def arm(motor=None, limits=None, **world):
    """A level bar of 1 m and 1 kg, hinged to the world at one end. Positive turns lower it."""
    scene = pliant.Scene(**world)
    add_bar(scene, "bar", [0, 0, 0], [1, 0, 0])
    keys = {"motor": motor, "limits": limits}
    keys = {key: value for key, value in keys.items() if value is not None}
    scene.add_joint("hinge", type="hinge", body="bar", anchor=[0, 0, 0], axis=Y, **keys)
    return pliant.World(scene)


def record(world, steps, read):
    return np.array([(world.step(), read())[1] for _ in range(steps)])


def total_energy(world):
    return sum(own.energy.kinetic + own.energy.potential for own in world.bodies.values())


@pytest.mark.parametrize("young", [1e9, 2e11])
def test_v23_motor_holds_a_beam(figure, young):
    scene = pliant.Scene()
    scene.add_rigid("link", shape=box(0.02), mass=0.02, position=[-0.01, 0, 0])
    shape = box([0.1, 0.01, 0.01], [20, 2, 2])
    scene.add_solid("beam", shape=shape, material=material(young), position=[0.05, 0, 0])
    scene.add_pin("root", body="beam", select=layer(0, 0), to="link")
    motor = {"position": 0}
    scene.add_joint("motor", type="hinge", body="link", anchor=[0, 0, 0], axis=Y, motor=motor)
    world = pliant.World(scene)
    world.step(50)
    own = 0.02 * GRAVITY * 0.01
    figure.near("torque, N m", -world.joints["motor"].effort + own, 4.905e-3, 0.01)
    assert world.pins["root"].force == pytest.approx([0, 0, 0.01 * GRAVITY], abs=1e-4)
    assert abs(world.joints["motor"].position) < 1e-6
    assert world.notes == []


@pytest.mark.parametrize("offset", [0, 0.08], ids=["balanced", "eccentric"])
@pytest.mark.parametrize("integrator", ["euler", "bdf2"])
def test_v23_flywheel_needs_no_torque(figure, offset, integrator):
    scene = pliant.Scene(integrator=integrator)
    shape = {"type": "cylinder", "radius": 0.1, "length": 0.02, "axis": UP}
    scene.add_rigid("wheel", shape=shape, density=7850, position=[offset, 0, 0])
    motor = {"speed": "600 rpm"}
    scene.add_joint("motor", type="hinge", body="wheel", anchor=[0, 0, 0], axis=UP, motor=motor)
    world = pliant.World(scene)
    world.step(10)
    joint, wheel = world.joints["motor"], world["wheel"]
    efforts = record(world, 100, lambda: joint.effort)
    momentum = wheel.angular_momentum[2] + wheel.mass * offset**2 * joint.speed
    figure.below("torque over angular momentum, 1/s", np.abs(efforts).max() / momentum, 0.01)
    assert joint.speed == pytest.approx(20 * np.pi, rel=1e-3)
    assert joint.position == pytest.approx(20 * np.pi * world.time, rel=1e-6)


def test_four_bar_stays_closed(figure):
    crank, coupler, rocker, ground = 0.1, 0.35, 0.3, 0.4

    def elbow(angle):
        """Where the coupler meets the rocker: on two circles."""
        pin = crank * np.array([np.cos(angle), 0, -np.sin(angle)])
        span = np.array([ground, 0, 0]) - pin
        reach = np.linalg.norm(span)
        along = (coupler**2 - rocker**2 + reach**2) / (2 * reach)
        return pin + (span * along + np.cross(span, Y) * np.sqrt(coupler**2 - along**2)) / reach

    corners = [np.zeros(3), np.array([crank, 0, 0]), elbow(0), np.array([ground, 0, 0])]
    scene = pliant.Scene()
    names = ["crank", "coupler", "rocker"]
    for name, start, end in zip(names, corners, corners[1:], strict=False):
        add_bar(scene, name, start, end, collide_with_bodies=False)
    hinge = {"type": "hinge", "axis": Y}
    scene.add_joint("drive", body="crank", anchor=corners[0], motor={"speed": "120 rpm"}, **hinge)
    scene.add_joint("pin", body="coupler", to="crank", anchor=corners[1], **hinge)
    scene.add_joint("elbow", body="rocker", to="coupler", anchor=corners[2], **hinge)
    scene.add_joint("foot", body="rocker", anchor=corners[3], **hinge)
    world = pliant.World(scene, threads=1)
    bars = [(world[name], size) for name, size in zip(names, [crank, coupler, rocker], strict=True)]
    opening = error = 0
    while (angle := world.joints["drive"].position) < 200 * np.pi:
        ends = [corners[0], *(end_of(*bar, sign) for bar in bars for sign in (-1, 1)), corners[3]]
        opening = max(opening, np.linalg.norm(np.subtract(ends[::2], ends[1::2]), axis=1).max())
        error = max(error, np.linalg.norm(ends[4] - elbow(angle)))
        world.step()
    figure.below("opening over its size, in 100 turns", opening / ground, 1e-6)
    assert error < 1e-6 * ground


def test_pendulum_has_its_period_and_keeps_its_energy(figure):
    world = arm(integrator="bdf2")
    angles = record(world, 400, lambda: world.joints["hinge"].position - np.pi / 2)
    downs = np.flatnonzero((angles[:-1] < 0) & (angles[1:] >= 0))
    times = 0.01 * (downs + angles[downs] / (angles[downs] - angles[downs + 1]))
    period = 4 * np.sqrt(2 / 3 / GRAVITY) * ellipk(0.5)
    figure.near("period, s", times[1] - times[0], period, 0.002)
    assert abs(total_energy(world)) < 0.005 * GRAVITY * 0.5


@pytest.mark.parametrize("kind", ["hinge", "ball"])
def test_a_free_crank_keeps_its_speed(kind):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    add_bar(scene, "bar", [0, 0, 0], [1, 0, 0], angular_velocity=[0, 40, 0])
    axis = {"axis": Y} if kind == "hinge" else {}
    scene.add_joint("pivot", type=kind, body="bar", anchor=[0, 0, 0], **axis)
    world = pliant.World(scene)
    world.step(200)
    assert world.joints["pivot"].speed == pytest.approx(40, rel=1e-4)


def test_a_tumbling_chain_keeps_its_momenta_and_energy():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    add_bar(scene, "a", [0, 0, 0], [1, 0, 0], collide_with_bodies=False)
    add_bar(scene, "b", [1, 0, 0], [1, 0, 1], mass=3)
    add_bar(scene, "c", [1, 0, 1], [2, 0, 1], mass=0.5)
    scene.add_joint("hinge", type="hinge", body="b", to="a", anchor=[1, 0, 0], axis=[1, 1, 0])
    scene.add_joint("slider", type="slider", body="c", to="b", axis=[1, 0, 1])
    world = pliant.World(scene)
    world["b"].set_rigid_velocity([0.3, 1, 0], [2, -3, 0])
    world.step()

    def momenta():
        bodies = world.bodies.values()
        linear = [own.mass * own.linear_velocity for own in bodies]
        orbits = np.cross([own.center_of_mass for own in bodies], linear)
        return np.r_[sum(linear), orbits.sum(axis=0) + sum(own.angular_momentum for own in bodies)]

    before, energy = momenta(), total_energy(world)
    world.step(200)
    assert momenta() == pytest.approx(before, abs=1e-4 * np.abs(before).max())
    assert total_energy(world) == pytest.approx(energy, rel=1e-3)
    assert abs(world.joints["slider"].position) > 0.1


def test_a_bead_on_a_driven_rod_flies_outward():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    turning = {"keys": [[0, [0, 0, 0]], [1, [0, 0, 2]]]}
    scene.add_rigid("rod", shape=box(0.1), kinematic=True, rotation=turning)
    scene.add_rigid("bead", shape=box(0.01), position=[0.2, 0, 0])
    scene.add_joint("rail", type="slider", body="bead", to="rod", axis=X)
    world = pliant.World(scene)
    world.step(100)
    assert 0.2 + world.joints["rail"].position == pytest.approx(0.2 * np.cosh(2), rel=1e-3)
    assert world.joints["rail"].speed == pytest.approx(0.4 * np.sinh(2), rel=1e-3)


def test_a_fixed_joint_makes_one_body():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_rigid("a", shape=box(0.1), mass=1)
    scene.add_rigid("b", shape=box(0.1), mass=1, position=[0.1, 0, 0])
    scene.add_joint("weld", type="fixed", body="b", to="a")
    scene.add_load("twist", body="a", torque=[0, 0, "10 mN m"])
    world = pliant.World(scene)
    world.step(100)
    inertia = 2 * (0.2**2 + 0.1**2) / 12
    assert world["b"].angular_velocity == pytest.approx([0, 0, 0.01 / inertia], abs=1e-3)
    assert world["a"].rotation == pytest.approx(world["b"].rotation, abs=1e-6)


def test_limits_stop_a_joint_dead():
    world = arm(limits=["-10 deg", "30 deg"])
    angles = record(world, 100, lambda: world.joints["hinge"].position)
    assert angles.max() < np.radians(30) + 1e-6
    assert angles[40:] == pytest.approx(np.radians(30), abs=1e-6)
    world.set("joint.hinge.motor.speed", -1)
    world.step(100)
    assert world.joints["hinge"].position == pytest.approx(np.radians(-10), abs=1e-6)


def test_an_effort_accelerates_as_newton_says():
    world = arm({"effort": "2 N m"}, gravity=NO_GRAVITY)
    world.step(50)
    assert world.joints["hinge"].speed == pytest.approx(2 * 3 * 0.5, rel=2e-3)
    assert world.joints["hinge"].effort == pytest.approx(2)


def test_a_brake_holds_up_to_its_greatest_effort():
    world = arm({"speed": 0, "max_effort": 5})
    world.step(200)
    assert abs(world.joints["hinge"].position) < 1e-6
    assert world.joints["hinge"].effort == pytest.approx(-GRAVITY / 2, rel=1e-3)
    world.set("joint.hinge.motor.max_effort", 4)
    world.step(10)
    assert world.joints["hinge"].effort == pytest.approx(-4)
    assert world.joints["hinge"].speed == pytest.approx((GRAVITY / 2 - 4) * 3 * 0.1, rel=0.01)


def test_a_weak_servo_arrives_without_overshoot():
    world = arm({"position": "-90 deg", "max_effort": 8})
    joint = world.joints["hinge"]
    angles, efforts = record(world, 150, lambda: (joint.position, joint.effort)).T
    assert np.abs(efforts).max() == pytest.approx(8)
    assert angles.min() > -np.pi / 2 - 1e-3
    assert angles[-20:] == pytest.approx(-np.pi / 2, abs=1e-6)


def test_a_strong_servo_takes_many_turns_in_one_step():
    world = arm({"position": 0})
    world.set("joint.hinge.motor.position", 15)
    world.step()
    assert world.joints["hinge"].position == pytest.approx(15, abs=1e-6)
    world.step(3)
    assert end_of(world["bar"], 1, 1) == pytest.approx([np.cos(15), 0, -np.sin(15)], abs=1e-6)
    assert world.joints["hinge"].effort == pytest.approx(-GRAVITY / 2 * np.cos(15), rel=1e-2)


def test_a_wave_is_followed_although_steps_would_miss_it():
    scene = pliant.Scene(gravity=NO_GRAVITY, time_step=0.1)
    scene.add_rigid("table", shape=box(0.1))
    scene.add_rigid("block", shape=box(0.1), position=[0.1, 0, 0])
    motor = {"position": {"wave": {"amplitude": "10 mm", "frequency": 10}}}
    scene.add_joint("shaker", type="slider", body="table", axis=X, motor=motor)
    world = pliant.World(scene)
    world.step()
    assert abs(world.joints["shaker"].position) < 1e-6
    assert world["block"].linear_velocity[0] == pytest.approx(0.01 * 20 * np.pi, rel=0.05)


def test_a_motor_holds_its_load_in_a_static_step():
    world = arm({"position": "60 deg"}, integrator="static")
    world.step()
    assert world.joints["hinge"].position == pytest.approx(np.pi / 3)
    assert world.joints["hinge"].effort == pytest.approx(-GRAVITY / 4, rel=1e-3)


def test_a_cart_starts_in_one_piece_and_drives():
    scene = pliant.Scene()
    add_floor(scene, friction=1)
    scene.add_rigid("chassis", shape=box([0.4, 0.2, 0.02]), mass=5, position=[0, 0, 0.05])
    for index, (x, y) in enumerate([(-1, -1), (-1, 1), (1, -1), (1, 1)]):
        name, place = f"wheel{index}", [0.15 * x, 0.12 * y, 0.05]
        scene.add_rigid(name, shape={"type": "sphere", "radius": 0.05}, mass=0.5, position=place)
        motor = {"effort": 0.05}
        keys = {"body": "chassis", "to": name, "anchor": place, "motor": motor}
        scene.add_joint(name, type="hinge", axis=[0, -1, 0], **keys)
    world = pliant.World(scene)
    assert world["wheel0"].position[2] == pytest.approx(world["chassis"].position[2], abs=1e-8)
    world.step(100)
    speed = 4 * 0.05 / 0.05 / (5 + 4 * 0.5 * 1.4)
    assert world["chassis"].linear_velocity == pytest.approx([speed, 0, 0], abs=0.01 * speed)


def test_a_pin_passes_force_both_ways():
    scene = pliant.Scene()
    made_of = material(1e7, poisson=0, density=10)
    scene.add_solid("cord", shape=box([0.01, 0.01, 0.1], [2, 2, 10]), material=made_of)
    scene.add_rigid("weight", shape=box(0.03), mass=0.1, position=[0, 0, -0.064])
    scene.add_pin("top", body="cord", select=layer(2, 0.05))
    scene.add_pin("bottom", body="cord", select=layer(2, -0.05), to="weight")
    scene.add_joint("guide", type="slider", body="weight", axis=UP)
    world = pliant.World(scene)
    world.step(100)
    weight = 0.1 * GRAVITY
    assert -world.joints["guide"].position == pytest.approx(weight * 0.1 / 1000, rel=0.01)
    assert world.pins["bottom"].force == pytest.approx([0, 0, -weight], abs=1e-3 * weight)


def test_a_pins_axes_turn_with_its_body():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    turning = {"keys": [[0, [0, 0, 0]], [1, [0, 0, 2]]]}
    scene.add_rigid("rod", shape=box(0.1), kinematic=True, rotation=turning)
    scene.add_solid("bead", shape=box(0.01), material=material(1e7), position=[0.2, 0, 0])
    scene.add_pin("rail", body="bead", select={"box": [[-1] * 3, [1] * 3]}, to="rod", axes="yz")
    world = pliant.World(scene)
    world.step(100)
    right = 0.2 * np.cosh(2) * np.array([np.cos(2), np.sin(2), 0])
    assert world["bead"].center_of_mass == pytest.approx(right, abs=0.03)


@pytest.mark.parametrize("young", [1e7, 2e11])
def test_a_pinned_blade_is_no_drag_on_its_hub(figure, young):
    scene = pliant.Scene(gravity=NO_GRAVITY, time_step=0.005)
    scene.add_rigid("hub", shape=box(0.02), mass=0.01)
    shape = box([0.1, 0.01, 0.01], [10, 1, 1])
    made_of = material(young, damping_time=1e-3)
    scene.add_solid("blade", shape=shape, material=made_of, position=[0.06, 0, 0])
    scene.add_pin("root", body="blade", select=layer(0, 0.01), to="hub")
    motor = {"speed": {"keys": [[0, 0], [0.2, 20]]}}
    scene.add_joint("motor", type="hinge", body="hub", axis=UP, motor=motor)
    world = pliant.World(scene)
    world.step(100)
    efforts = record(world, 50, lambda: world.joints["motor"].effort)
    momentum = 0.01 * (0.06**2 + 0.1**2 / 12) * 20
    figure.below("torque over angular momentum, 1/s", abs(efforts.mean()) / momentum, 0.02)
    stress = 1000 * 20**2 * (0.11**2 - 0.06**2) / 2
    middle = np.abs(world["blade"].mesh.vertices[world["blade"].mesh.tets, 0].mean(axis=1)) < 0.01
    assert world["blade"].von_mises[middle].mean() == pytest.approx(stress, rel=0.1)


def test_a_torque_twists_a_shaft():
    scene = pliant.Scene(integrator="static", gravity=NO_GRAVITY)
    scene.add_solid("shaft", shape=box([0.2, 0.01, 0.01], [20, 3, 3]), material=material(1e9))
    scene.add_pin("root", body="shaft", select=layer(0, -0.1))
    scene.add_load("twist", body="shaft", select=layer(0, 0.1), torque=[0.01, 0, 0])
    world = pliant.World(scene)
    world.step()
    start, moved = world["shaft"].initial_positions, world["shaft"].displacements
    tip = start[:, 0] > 0.099
    angle = np.cross(start[tip], moved[tip])[:, 0].sum() / (start[tip, 1:] ** 2).sum()
    assert angle == pytest.approx(0.01 * 0.2 / (1e9 / 2.6 * 0.1406e-8), rel=0.02)
    assert world.pins["root"].torque == pytest.approx([-0.01, 0, 0], abs=1e-5)
