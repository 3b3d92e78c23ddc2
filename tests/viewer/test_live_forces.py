"""What the hand, the probe and the dials of `pliant live` do to a world, step by step."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scenes.live import Live

FLOOR = '[rigid.floor]\nshape = { type = "plane" }\n'
BOX = 'shape = { type = "box", half_extents = [0.05, 0.05, 0.05], cells = 2 }\n'
RESTING = BOX + "position = [0, 0, 0.0504]\n"
JELLY = 'material = { young = "10 kPa", poisson = 0.45, density = 1000, damping_time = 0.01 }\n'
BODIES = {
    "jelly": "[solid.it]\n" + RESTING + JELLY,
    "steel": "[solid.it]\n" + RESTING,
    "quadratic": "[solid.it]\n" + RESTING + 'material = "rubber"\nelement = "quadratic"\n',
    "grid": "[solid.it]\n" + RESTING + 'material = "rubber"\nelement = "grid"\ncell_size = 0.05\n',
    "rigid": "[rigid.it]\n" + RESTING,
    "skeleton": "[skeleton.it]\n" + RESTING + 'spheres = 12\nmaterial = "rubber"\n',
}
SPRING = """
[skeleton.it]
nodes = [
    { position = [0, 0, 1], radius = 0.02, fixed = true },
    { position = [0, 0, 0.5], radius = 0.02, mass = 0.1 },
]
links = [{ nodes = [0, 1], elongation = 100, flexion = 1, torsion = 1 }]
damping_time = 0.06
"""
PAUSE = {"run": False}


def grab(point, body="it"):
    return {"grab": {"body": body, "point": point, "strength": 1}}


def steps(live, count):
    live.do(*["step"] * count)
    play = live.state()["play"]
    assert play["failure"] is None
    assert play["slip"] is None
    return play


@pytest.mark.parametrize("kind", BODIES)
def test_any_body_follows_the_hand_and_never_passes_the_floor(tmp_path, kind):
    with Live(tmp_path, FLOOR + BODIES[kind]) as live:
        live.do(PAUSE, grab([0, 0, 0.1]), {"aim": [0, 0, 0.3]})
        assert_allclose(steps(live, 60)["tool"]["point"], [0, 0, 0.3], atol=1e-3)
        assert live.points("it")[:, 2].min() > 0.1
        live.do({"aim": [0.2, 0, -0.5]})
        for _ in range(10):
            steps(live, 4)
            assert live.points("it")[:, 2].min() > 0
        assert live.points("it")[:, 2].min() < 0.03
        assert live.points("it")[:, 0].mean() > 0.1


def test_the_hand_feels_weight_and_the_friction_that_is_set(tmp_path):
    with Live(tmp_path, FLOOR + BODIES["rigid"]) as live:
        live.do(PAUSE, grab([0, 0, 0.0504]), {"aim": [0, 0, 0.1]})
        assert_allclose(steps(live, 80)["tool"]["force"], [0, 0, 9.81], atol=0.02)
        live.do({"gravity": False})
        assert_allclose(steps(live, 3)["tool"]["force"], 0, atol=0.02)
        for friction in [0.1, 0.4]:
            live.do({"gravity": True}, {"friction": [None, friction]}, "reset")
            steps(live, 10)
            # Pressed down, so that the hand bears none of the weight, and at a steady speed.
            live.do(grab([0, 0, 0.0504]))
            for step in range(60):
                live.do({"aim": [0.001 * step, 0, 0.04]}, "step")
            force = live.state()["play"]["tool"]["force"]
            assert force[0] == pytest.approx(friction * (9.81 - force[2]), rel=0.01)


def test_a_hinged_body_turns_about_its_hinge(tmp_path):
    joint = '[joint.hinge]\ntype = "hinge"\nbody = "it"\naxis = [0, 1, 0]\nanchor = [0, 0, 0.5]\n'
    with Live(tmp_path, "[rigid.it]\n" + BOX + joint) as live:
        live.do(PAUSE, grab([0, 0, 0]), {"aim": [0.3, 0.2, 0.1]})
        assert_allclose(steps(live, 100)["tool"]["point"], [0.3, 0, 0.1], atol=1e-3)


def test_a_collider_is_carried_and_lets_go_of_what_it_would_crush(tmp_path):
    pusher = "[rigid.pusher]\n" + BOX + "kinematic = true\nposition = [-0.2, 0, 0.06]\n"
    with Live(tmp_path, FLOOR + BODIES["rigid"] + pusher) as live:
        live.do(PAUSE, grab([-0.2, 0, 0.06], "pusher"), {"aim": [0, 0, 0.06]})
        steps(live, 70)
        assert_allclose(live.points("pusher").mean(0), [0, 0, 0.06], atol=1e-4)
        assert live.points("it")[:, 0].min() > 0.05
        live.do("reset", grab([-0.2, 0, 0.06], "pusher"))
        for aim in [[-0.2, 0, 0.2], [0, 0, 0.2]]:
            live.do({"aim": aim})
            steps(live, 50)
        live.do({"aim": [0, 0, 0]}, *["step"] * 20)
        play = live.state()["play"]
        assert "Let go" in play["slip"]
        assert (play["tool"], play["failure"]) == (None, None)
        assert live.points("pusher")[:, 2].min() > live.points("it")[:, 2].max() > 0.1


def test_stiffness_changes_a_running_skeleton_and_outlasts_a_reset(tmp_path):
    with Live(tmp_path, SPRING) as live:
        live.do(PAUSE)
        for commands, factor in [([], 1), ([{"stiffness": ["it", 4]}], 4), (["reset"], 4)]:
            live.do(*commands)
            steps(live, 100)
            assert 0.5 - live.points("it")[1, 2] == pytest.approx(0.981 / 100 / factor, rel=1e-3)


def test_stiffness_changes_a_solid(tmp_path):
    scene = '[world]\nintegrator = "static"\n[solid.it]\n' + BOX
    scene += "material = { young = 1e6, poisson = 0, density = 1000 }\n"
    scene += '[pin.top]\nbody = "it"\nselect = { face = { near = [0, 0, 0.05] } }\n'
    with Live(tmp_path, scene) as live:
        live.do(PAUSE, {"stiffness": [None, 10]})
        assert steps(live, 1)["bodies"][0]["young"] == pytest.approx(1e7)
        sag = -live.body("it")[1]["surface"]["displacement"][2::3].min()
        assert sag == pytest.approx(9810 * 0.1**2 / 2e7, rel=1e-3)


def test_reset_repeats_the_run_and_gravity_can_be_given_to_a_scene_without(tmp_path):
    with Live(tmp_path, "[world]\ngravity = [0, 0, 0]\n" + BODIES["jelly"]) as live:
        live.do(PAUSE, {"gravity": True}, "reset")
        steps(live, 10)
        first = live.points("it")
        assert first[:, 2].mean() == pytest.approx(0.0504 - 9.81 * 0.01**2 * 55, abs=1e-5)
        live.do(grab([0, 0, 0]), {"aim": [1, 1, 1]}, "step", "reset")
        assert steps(live, 10)["time"] == pytest.approx(0.1)
        assert_array_equal(live.points("it"), first)


def test_the_scenes_probe_feels_its_spring_in_series_with_the_body(tmp_path):
    scene = "[world]\ngravity = [0, 0, 0]\n" + SPRING
    scene += '[probe.finger]\nbody = "it"\nradius = 0.01\nstiffness = 300\nfriction = 1\n'
    with Live(tmp_path, scene) as live:
        touch = {"touch": {"body": "it", "point": [0, 0, 0.48], "along": [0, 0, 1]}}
        live.do(PAUSE, touch, {"aim": [0, 0, 0.49]})
        tool = steps(live, 100)["tool"]
        assert tool["radius"] == 0.01
        assert tool["force"][2] == pytest.approx(-0.02 / (1 / 300 + 1 / 100), rel=0.02)


@pytest.mark.parametrize("kind", ["jelly", "skeleton"])
def test_a_default_probe_presses_a_body_that_lies_on_the_floor(tmp_path, kind):
    with Live(tmp_path, FLOOR + BODIES[kind]) as live:
        live.do(PAUSE)
        steps(live, 30)
        touch = {"touch": {"body": "it", "point": [0, 0, 0.1], "along": [0, 0, -1]}}
        live.do(touch, {"aim": [0, 0, 0.07]})
        tool = steps(live, 30)["tool"]
        assert np.argmax(np.abs(tool["force"])) == 2
        assert tool["force"][2] > 0.5
        live.do("release", grab([0, 0, 0.1]), {"aim": [0, 0, 0.3]})
        steps(live, 40)
        assert live.points("it")[:, 2].min() > 0.1
