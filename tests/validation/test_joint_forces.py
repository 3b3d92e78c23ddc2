"""What joints apply to their bodies, against statics and Newton's laws."""

import numpy as np
import pytest

import pliant

G, MASS = 9.81, 2.0
BAR = {"type": "box", "half_extents": [0.25, 0.02, 0.02]}
INTEGRATORS = ["euler", "bdf2", "static"]


def bar(integrator, **keys):
    """A bar that reaches from the origin along x."""
    scene = pliant.Scene(integrator=integrator, time_step=0.002, **keys)
    scene.add_rigid("bar", shape=BAR, mass=MASS, position=[0.25, 0, 0])
    return scene


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize(
    "keys",
    [
        {"type": "fixed"},
        {"type": "hinge", "axis": [0, 0, 1]},
        {"type": "hinge", "axis": [0, 1, 0], "motor": {"position": 0}},
        {"type": "hinge", "axis": [0, 1, 0], "limits": [-1, 0]},
        {"type": "slider", "axis": [1, 0, 0]},
        {"type": "slider", "axis": [0, 0, 1], "motor": {"speed": 0}},
    ],
    ids=["fixed", "hinge", "servo", "stop", "rail", "lift"],
)
def test_a_joint_bears_the_weight_and_the_moment_of_a_bar(integrator, keys):
    scene = bar(integrator)
    scene.add_joint("root", body="bar", anchor=[0, 0, 0], **keys)
    world = pliant.World(scene, threads=1)
    world.step(5)
    joint = world.joints["root"]
    assert joint.force == pytest.approx([0, 0, MASS * G], abs=0.005 * MASS * G)
    assert joint.torque == pytest.approx([0, -0.25 * MASS * G, 0], abs=0.002 * MASS * G)


@pytest.mark.parametrize("integrator", INTEGRATORS[:2])
def test_a_swinging_bar_pulls_as_in_closed_form(integrator, figure):
    scene = bar(integrator)
    scene.add_joint("root", type="hinge", body="bar", anchor=[0, 0, 0], axis=[0, 1, 0])
    world = pliant.World(scene, threads=1)
    joint = world.joints["root"]
    share = 0.25**2 / (0.25**2 + (0.25**2 + 0.02**2) / 3)
    world.step()
    figure.near("let go, N", joint.force[2], MASS * G * (1 - share), 0.01)
    while joint.position < np.pi / 2:
        world.step()
    figure.near("at the bottom, N", joint.force[2], MASS * G * (1 + 2 * share), 0.01)
    assert np.abs(joint.torque).max() < 1e-3 * MASS * G


@pytest.mark.parametrize("integrator", INTEGRATORS[:2])
@pytest.mark.parametrize("speed", [5, 300])
def test_a_hub_bears_the_centripetal_force_as_a_mean_over_the_step(integrator, speed):
    scene = bar(integrator, gravity=[0, 0, 0])
    scene.add_joint(
        "hub", type="hinge", body="bar", anchor=[0, 0, 0], axis=[0, 0, 1], motor={"speed": speed}
    )
    world = pliant.World(scene, threads=1)
    world.step(10)
    half = speed * world.time_step / 2
    middle = world.joints["hub"].position - half
    inward = -MASS * speed**2 * 0.25 * np.sinc(half / np.pi)
    right = inward * np.array([np.cos(middle), np.sin(middle), 0])
    assert world.joints["hub"].force == pytest.approx(right, abs=0.01 * abs(inward))


def test_each_joint_of_a_flailing_chain_accounts_for_the_momentum_beyond_it():
    scene = pliant.Scene(time_step=0.005)
    kinds = [("slider", [1, 0, 0.3]), ("hinge", [0, 1, 0.2]), ("ball", None), ("slider", [1, 1, 0])]
    for place, (kind, axis) in enumerate(kinds):
        scene.add_rigid(
            f"{place}",
            shape=BAR,
            mass=1 + place,
            position=[0.25 + 0.6 * place, 0, 0],
        )
        to = f"{place - 1}" if place else None
        anchor = [0.6 * place, 0, 0]
        scene.add_joint(f"{place}", type=kind, body=f"{place}", to=to, anchor=anchor, axis=axis)
    world = pliant.World(scene, threads=1)
    masses = np.array([[body.mass] for body in world.bodies.values()])
    for _ in range(60):
        before = np.array([body.linear_velocity for body in world.bodies.values()])
        world.step()
        after = np.array([body.linear_velocity for body in world.bodies.values()])
        needed = masses * ((after - before) / world.time_step + [0, 0, G])
        forces = np.array([joint.force for joint in world.joints.values()])
        assert forces == pytest.approx(
            np.cumsum(needed[::-1], 0)[::-1], abs=0.005 * masses.sum() * G
        )
