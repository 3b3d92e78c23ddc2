"""Slender bodies, held joints, jolts, short steps, and joints that nearly repeat each other."""

import numpy as np
import pytest

import pliant
from scenes.bodies import GRAVITY, NO_GRAVITY, UP, add_floor, box, layer, material

each_integrator = pytest.mark.parametrize("integrator", ["euler", "bdf2"])
X, Y = (1, 0, 0), (0, 1, 0)


@each_integrator
def test_a_slender_pendulum_gains_no_spin_about_itself(integrator):
    scene = pliant.Scene(integrator=integrator)
    shape, start = box([0.5, 0.01, 0.01]), {"position": [0.25, 0, 0], "angular_velocity": [0, 0, 2]}
    scene.add_rigid("rod", shape=shape, mass=1, **start)
    scene.add_joint("pivot", type="ball", body="rod", anchor=[0, 0, 0])
    world = pliant.World(scene)
    rod, energy = world["rod"], world["rod"].energy.kinetic
    world.step(300)
    assert abs(rod.angular_velocity @ rod.rotation[:, 0]) < 0.3
    assert rod.energy.kinetic + rod.energy.potential < energy + 0.01 * GRAVITY * 0.25


@each_integrator
def test_a_torque_gives_a_slender_body_its_angular_impulse(integrator):
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator=integrator)
    scene.add_rigid("rod", shape=box([0.5, 0.02, 0.02]), mass=1)
    scene.add_load("twist", body="rod", torque=[0.002, 0.05, 0])
    world = pliant.World(scene)
    world.step(100)
    assert world["rod"].angular_momentum == pytest.approx([0.002, 0.05, 0], abs=1e-3)
    assert world["rod"].energy.kinetic == pytest.approx(0.0899, rel=0.03)


@pytest.mark.parametrize("kind", ["hinge", "slider"])
@pytest.mark.parametrize("held_by", ["servo", "brake", "stop"])
def test_a_held_joint_is_no_drag(kind, held_by):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_rigid("arm", shape=box([0.5, 0.02, 0.02]), mass=1, position=[0.25, 0, 0])
    scene.add_rigid("hand", shape=box([0.02, 0.4, 0.02]), mass=1, position=[0.5, 0.2, 0])
    drive = {"speed": {"keys": [[0, 0], [0.3, 2 * np.pi]]}}
    scene.add_joint("base", type="hinge", body="arm", anchor=[0, 0, 0], axis=UP, motor=drive)
    holding = {
        "servo": {"motor": {"position": 0}},
        "brake": {"motor": {"speed": 0, "max_effort": 100}},
        "stop": {"limits": [0, 0]},
    }[held_by]
    keys = {"anchor": [0.5, 0, 0], "axis": UP if kind == "hinge" else X}
    scene.add_joint("elbow", type=kind, body="hand", to="arm", **keys, **holding)
    world = pliant.World(scene)
    world.step(50)
    assert world.joints["base"].effort == pytest.approx(0, abs=2e-3)
    assert world.joints["elbow"].speed == pytest.approx(0, abs=1e-3)
    if held_by != "stop":
        pull = (2 * np.pi) ** 2 * 0.5
        right = pull * 0.2 if kind == "hinge" else -pull
        assert world.joints["elbow"].effort == pytest.approx(right, rel=1e-3)


def carriage(**joint):
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="bdf2")
    scene.add_rigid("cart", shape=box(0.1), velocity=joint.pop("velocity", [0, 0, 0]))
    scene.add_joint("rail", type="slider", body="cart", axis=X, **joint)
    return pliant.World(scene)


@pytest.mark.parametrize("stop", [0.1001, 0.103, 0.107, 0.1099])
def test_a_stop_does_not_bounce_under_bdf2(stop):
    world = carriage(velocity=X, limits=[-1, stop])
    world.step(20)
    assert world.joints["rail"].position == pytest.approx(stop, abs=1e-4)
    assert world.joints["rail"].speed == pytest.approx(0, abs=1e-3)


def test_a_change_of_speed_does_not_overshoot_under_bdf2():
    world = carriage(motor={"speed": 0})
    world.step(5)
    for key, value in [("speed", 1), ("effort", 0), ("effort", 0)]:
        world.set(f"joint.rail.motor.{key}", value)
        world.step()
        assert world.joints["rail"].speed == pytest.approx(1, rel=1e-3)


@each_integrator
@pytest.mark.parametrize("step", [1e-4, 1e-5])
def test_efforts_are_steady_in_short_steps(integrator, step):
    scene = pliant.Scene(time_step=step, integrator=integrator)
    for link in range(3):
        scene.add_rigid(f"{link}", shape=box([1, 0.05, 0.05]), mass=1, position=[link + 0.5, 0, 0])
        keys = {"to": f"{link - 1}" if link else None, "anchor": [link, 0, 0], "axis": Y}
        scene.add_joint(f"{link}", type="hinge", body=f"{link}", motor={"position": 0}, **keys)
    world = pliant.World(scene)
    world.step(20)
    for _ in range(50):
        world.step()
        assert world.joints["0"].effort == pytest.approx(-4.5 * GRAVITY, rel=0.02)


@each_integrator
def test_a_hub_and_its_pinned_bar_keep_their_angular_momentum(integrator):
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator=integrator)
    spin = np.array([3, 0, 12])
    keys = {"position": [0.07, 0, 0], "angular_velocity": spin}
    scene.add_rigid("hub", shape=box(0.04), mass=0.1, angular_velocity=spin)
    shape = box([0.1, 0.02, 0.02], [4, 1, 1])
    scene.add_solid("bar", shape=shape, velocity=np.cross(spin, keys["position"]), **keys)
    scene.add_pin("root", body="bar", select=layer(0, 0.02), to="hub")
    world = pliant.World(scene)

    def momentum():
        bodies = world.bodies.values()
        orbits = [own.mass * np.cross(own.center_of_mass, own.linear_velocity) for own in bodies]
        return sum(orbits) + sum(own.angular_momentum for own in bodies)

    before = momentum()
    world.step(100)
    assert momentum() == pytest.approx(before, abs=0.02 * np.linalg.norm(before))


def flap(second_anchor):
    scene = pliant.Scene()
    axis = np.array([1, 2, 0]) / np.sqrt(5)
    scene.add_rigid("flap", shape=box([0.2, 0.2, 0.01]), position=[0.1, 0, 0])
    scene.add_joint("one", type="hinge", body="flap", anchor=[0, 0, 0], axis=axis)
    if second_anchor is not None:
        scene.add_joint("two", type="hinge", body="flap", anchor=second_anchor, axis=axis.round(4))
    return scene


def test_two_hinges_typed_to_four_digits_are_one():
    one, two = pliant.World(flap(None)), pliant.World(flap([0.0894, 0.1789, 0]))
    one.step(30)
    two.step(30)
    assert one.joints["one"].position > 1
    assert two.joints["two"].position == pytest.approx(one.joints["one"].position, rel=1e-3)
    with pytest.warns(pliant.SceneWarning, match="are not in line"):
        pliant.World(flap([0.09, 0.17, 0]))


def test_motors_that_differ_slightly_jam():
    scene = pliant.Scene()
    scene.add_rigid("shaft", shape=box([0.02, 0.02, 0.3]))
    for name, speed in [("one", "60 rpm"), ("two", 6.283)]:
        scene.add_joint(name, type="hinge", body="shaft", axis=UP, motor={"speed": speed})
    with pytest.raises(pliant.StepError, match="is jammed"):
        pliant.World(scene).step(10)


def test_a_parallelogram_passes_its_flat_pose():
    scene = pliant.Scene()
    apart, hinge = {"collide_with_bodies": False}, {"type": "hinge", "axis": Y}
    scene.add_rigid("top", shape=box([0.3, 0.01, 0.01]), position=[0.15, 0, 0.1], **apart)
    for name, x, motor in [("crank", 0, {"speed": "60 rpm"}), ("follower", 0.3, None)]:
        scene.add_rigid(name, shape=box([0.01, 0.01, 0.1]), position=[x, 0, 0.05], **apart)
        scene.add_joint(name, body=name, anchor=[x, 0, 0], motor=motor, **hinge)
        scene.add_joint(f"{name} top", body="top", to=name, anchor=[x, 0, 0.1], **hinge)
    world = pliant.World(scene)
    world.step(140)
    assert world.joints["follower"].position == pytest.approx(2.8 * np.pi, abs=1e-4)


def test_a_joint_that_is_moved_to_open_a_gap_is_a_warning():
    scene = pliant.Scene()
    add_floor(scene)
    scene.add_rigid("door", shape=box([1, 0.05, 2]), position=[0.5, 0, 1])
    scene.add_joint("hinge", type="hinge", body="door", anchor=[0, 0, 1], axis=UP)
    with pytest.warns(pliant.SceneWarning, match=r"`hinge` was moved by 4\.\d+ mm"):
        pliant.World(scene)


def test_nothing_is_tied_to_a_collider_that_deforms():
    scene = pliant.Scene()
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
    shape = {"type": "mesh", "vertices": corners, "triangles": [[0, 1, 2]]}
    frames = {"positions": [corners, corners + 1], "rate": 1}
    scene.add_rigid("sheet", shape=shape, kinematic=True, frames=frames)
    scene.add_solid("pad", shape=box(0.1), material=material(1e5), position=[0, 0, 1])
    scene.add_pin("glue", body="pad", select=layer(2, 0.95), to="sheet")
    with pytest.raises(pliant.SceneError, match="follows `frames`"):
        pliant.World(scene)


@pytest.mark.parametrize("pivot", [[0, 0, 0], [0, 0.005, 0.005]], ids=["middle", "corner"])
def test_a_slender_solid_pendulum_gains_no_spin_or_energy(pivot):
    scene = pliant.Scene()
    start = {"position": [0.25, 0, 0], "velocity": [0, 0.5, 0], "angular_velocity": [0, 0, 2]}
    scene.add_solid("rod", shape=box([0.5, 0.01, 0.01], [20, 2, 2]), **start)
    scene.add_pin("pivot", body="rod", select={"sphere": {"center": pivot, "radius": 1e-4}})
    world = pliant.World(scene)
    rod, energy = world["rod"], world["rod"].energy.kinetic
    world.step(150)
    # Hung from a corner, it truly swings about its length too.
    if pivot == [0, 0, 0]:
        assert abs(rod.angular_velocity @ rod.center_of_mass) / 0.25 < 1
    assert rod.energy.kinetic + rod.energy.potential < energy


def test_a_slender_solid_keeps_its_axial_spin():
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_solid("shaft", shape=box([0.5, 0.01, 0.01], [10, 1, 1]), angular_velocity=[10, 0, 0])
    world = pliant.World(scene)
    world.step(100)
    assert world["shaft"].angular_velocity == pytest.approx([10, 0, 0], abs=0.15)


def test_a_snug_part_is_stepped_alike_after_a_restore():
    scene = pliant.Scene(thickness=2e-4)
    scene.add_rigid("table", shape=box([1, 1, 0.1]), kinematic=True, position=[0, 0, -0.05])
    keys = {"position": [0, 0, 0.005], "angular_velocity": [0, 0, 12], "self_contact": False}
    shape = box([0.1, 0.1, 0.01], [46, 46, 1])
    scene.add_solid("plate", shape=shape, material=material(1e6), friction=0, **keys)
    world = pliant.World(scene)
    world.step()
    snapshot = world.snapshot()
    parts, positions = world.step().substeps, world["plate"].positions
    for path in ("rigid.table.thickness", "solid.plate.thickness"):
        world.set(path, 1e-5)
    world.step()
    world.restore(snapshot)
    assert world.step().substeps == parts
    assert np.array_equal(world["plate"].positions, positions)
