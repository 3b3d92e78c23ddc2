"""The haptic loop, against closed forms and the world's own step."""

import runpy
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant

CUBE = {"type": "box", "half_extents": [0.01] * 3, "cells": 2}
BASE = {"box": [[-1, -1, -1], [1, 1, -0.0099]]}
BALL = {"type": "sphere", "radius": 0.03}


def material(young):
    return {"young": young, "poisson": 0, "density": 1000}


def cube(young=1e4, element="linear", floor=False, **probe):
    scene = pliant.Scene(time_step=0.02, gravity=[0, 0, -9.81 * floor])
    grid = {"cell_size": 0.01} if element == "grid" else {}
    # A grid needs a skin that is finer than its cells, to take an even pressure.
    shape = {**CUBE, "cells": 8} if grid else CUBE
    scene.add_solid("body", shape=shape, material=material(young), element=element, **grid)
    if floor:
        scene.add_rigid("floor", shape={"type": "plane"}, position=[0, 0, -0.0101])
    else:
        scene.add_pin("base", body="body", select=BASE)
    scene.add_probe("tip", body="body", **probe)
    world = pliant.World(scene, threads=1)
    world.step(10 * floor)
    return world, pliant.HapticLoop(world, "tip")


def ball(young, **probe):
    scene = pliant.Scene(gravity=[0, 0, 0])
    scene.add_skeleton("body", shape=BALL, spheres=30, material=material(young))
    scene.add_probe("tip", body="body", **probe)
    world = pliant.World(scene, threads=1)
    world["body"].set_fixed(world["body"].positions[:, 2] < -0.005)
    return world, pliant.HapticLoop(world, "tip")


def follow(loop, *keys):
    path = pliant.ScriptedDevice(keys).positions
    return path, np.array([loop.tick(position) for position in path])


def work_on_device(path, forces):
    """Each force is held until the next tick."""
    return np.cumsum(np.sum(forces[:-1] * np.diff(path, axis=0), axis=1))


@pytest.mark.parametrize("young", [1e4, 2e11])
def test_v30_a_probe_pushed_in_and_drawn_back(young, figure):
    world, loop = ball(young, radius=0.002)
    out, deep = [0.003, 0.001, 0.033], [0.006, 0.003, 0.027]
    path, forces = follow(loop, *[(0.03 * i, [out, deep][i % 2]) for i in range(201)])
    sizes = np.linalg.norm(forces, axis=1)
    assert np.all(forces[30::60, 2] > 0.05)
    assert np.all(sizes[::60] == 0)
    assert np.all(np.diff(sizes)[sizes[1:] > 0] != 0)
    # The coupling's spring and damper, against a wall.
    stiffest = 3000 * np.linalg.norm(path[1] - path[0])
    figure.below("greatest change in a tick, N", np.abs(np.diff(sizes)).max(), 2 * stiffest)
    figure.below("most energy given out, J", work_on_device(path, forces).max(), 1e-12)
    follow(loop, (0, out), (0.05, deep))
    assert world["body"].intersect_segment([0, 0, 1], loop.reading.proxy) is None


def test_the_force_is_continuous_across_triangles():
    _, loop = ball(2e11, radius=0.001)
    angles = np.linspace(-0.6, 0.6, 800)
    arc = 0.026 * np.stack([np.sin(angles), 0.1 + 0 * angles, np.cos(angles)], 1)
    follow(loop, (0, 1.5 * arc[0]), (0.1, arc[0]), (0.2, arc[0]))
    forces = np.array([loop.tick(position) for position in arc])
    sizes = np.linalg.norm(forces, axis=1)
    assert sizes.min() > 2
    assert np.linalg.norm(np.diff(forces, axis=0), axis=1).max() < 0.1 * sizes.max()
    assert forces[0, 0] < -1 < 1 < forces[-1, 0]


@pytest.mark.parametrize(("element", "floor"), [("linear", 0), ("grid", 0), ("linear", 1)])
def test_a_cube_pressed_over_one_face(element, floor, figure):
    world, loop = cube(element=element, floor=floor, radius=10, stiffness=1e5)
    top, start = 10 + world["body"].positions[:, 2].max(), world.time
    path, forces = follow(loop, (0, [0, 0, top + 1e-4]), (0.6, [0, 0, top - 5e-4]))
    assert world.time - start == pytest.approx(0.6)
    assert np.all(np.diff(forces[200:, 2]) != 0)
    slope = -np.polyfit(path[200:, 2], forces[200:, 2], 1)[0]
    figure.near("slope, N/m", slope, 200, 0.05)
    # It has that slope between the steps too.
    assert np.median(np.diff(forces[200:, 2])) / 1e-6 == pytest.approx(200, rel=0.05)


@pytest.mark.parametrize("young", [1e3, 1e6, 2e11])
@pytest.mark.parametrize("stiffness", [200, 2e4])
def test_a_solid_is_stable_from_jelly_to_steel(young, stiffness):
    world, loop = cube(young, radius=0.003, stiffness=stiffness, friction=0.5, max_force=100)
    out, deep = [0.002, 0.001, 0.014], [0.002, 0.001, 0.012]
    path, forces = follow(loop, (0, out), (0.2, deep), (0.7, deep))
    assert np.ptp(forces[-100:, 2]) < 0.02 * forces[-1, 2]
    assert_allclose(world.pins["base"].force, forces[-1], atol=0.02 * forces[-1, 2])
    if young > 1e10:
        assert forces[-1, 2] == pytest.approx(stiffness * 0.001, rel=1e-3)
    back, returned = follow(loop, (0, deep), (0.2, out))
    assert work_on_device(np.vstack([path, back]), np.vstack([forces, returned]))[-1] < 0
    assert not world["body"].forces.any()


@pytest.mark.parametrize("friction", [0, 0.3])
def test_friction_follows_coulomb_and_seams_are_not_felt(friction):
    _, loop = cube(2e11, radius=0.001, friction=friction)
    keys = (0, [-0.008, 0.002, 0.012]), (0.1, [-0.008, 0.002, 0.009]), (0.4, [0.008, 0.003, 0.009])
    forces = follow(loop, *keys)[1][200:]
    assert_allclose(forces[:, 2], 2, rtol=1e-3)
    assert_allclose(np.hypot(*forces[:, :2].T), 2 * friction, atol=2e-3)


@pytest.mark.parametrize("side", [7, 17])
def test_a_membrane_that_grows_taut_stays_passive(side):
    points = [[0.01 * i, 0.01 * j, 0] for i in range(side) for j in range(side)]
    grid = np.arange(side * side).reshape(side, side)
    inner = set(grid[1:-1, 1:-1].flat)
    nodes = [
        {"position": at, "radius": 0.004, "fixed": i not in inner} for i, at in enumerate(points)
    ]
    ends = [(a, a + 1) for a in grid[:, :-1].flat] + [(a, a + side) for a in grid[:-1].flat]
    links = [{"nodes": own, "elongation": 1e5, "flexion": 1e-4, "torsion": 1e-4} for own in ends]
    halves = [0, side, side + 1], [0, side + 1, 1]
    triangles = np.concatenate([grid[:-1, :-1].reshape(-1, 1) + half for half in halves])
    scene = pliant.Scene(gravity=[0, 0, 0])
    skin = {"type": "mesh", "vertices": points, "triangles": triangles}
    scene.add_skeleton("sheet", nodes=nodes, links=links, skin=skin)
    scene.add_probe("tip", body="sheet", radius=0.003)
    loop = pliant.HapticLoop(pliant.World(scene, threads=1), "tip")
    out, deep = [0.028, 0.031, 0.005], [0.028, 0.031, -0.008]
    path, forces = follow(loop, (0, out), (0.2, deep), (0.4, deep), (0.6, out))
    assert np.ptp(forces[350:400, 2]) < 0.02 * forces[400, 2]
    assert work_on_device(path, forces).max() <= 0


def test_a_jump_does_not_pop_through_and_the_force_is_limited():
    _, loop = cube(2e11, radius=1e-4, max_force=3)
    forces = follow(loop, (0, [0.001, 0, 0.1]), (0.001, [0.001, 0, -0.1]), (0.1, [0.001, 0, -0.1]))[
        1
    ]
    assert_allclose(forces[1:], [[0, 0, 3]] * 100, atol=1e-3)
    assert loop.reading.proxy[2] == pytest.approx(0.0101, abs=1e-6)


def test_a_device_that_starts_inside_waits_until_it_has_left():
    _, loop = cube(radius=0.001)
    assert not loop.tick([0, 0, 0]).any()
    assert not loop.reading.engaged
    loop.tick([0, 0, 0.02])
    assert loop.tick([0, 0, 0.01])[2] > 0


def test_the_nodes_take_the_opposite_force():
    scene = pliant.Scene(gravity=[0, 0, 0])
    scene.add_skeleton("body", shape=BALL, spheres=30, material="steel")
    scene.add_probe("tip", body="body", radius=0.005, friction=1)
    world = pliant.World(scene, threads=1)
    loop = pliant.HapticLoop(world, "tip")
    _, forces = follow(loop, (0, [0.01, 0, 0.04]), (0.1, [0.01, 0, 0.01]))
    body = world["body"]
    assert body.mass * body.linear_velocity[2] < -0.4
    assert_allclose(body.mass * body.linear_velocity, -1e-3 * forces.sum(0), atol=1e-4 * 0.4)


def test_a_loaded_skeleton_rests_where_the_world_puts_it():
    nodes = [{"position": [0.01 * i, 0, 0], "radius": 0.004, "fixed": i == 0} for i in range(8)]
    links = [{"nodes": [i, i + 1]} for i in range(7)]
    scene = pliant.Scene()
    scene.add_skeleton("rod", nodes=nodes, links=links, material=material(1e6), damping_time=0.02)
    scene.add_load("pull", body="rod", select={"vertices": [7]}, force=[0, 0.01, 0])
    scene.add_probe("tip", body="rod")
    stepped, ticked = (pliant.World(scene, threads=1) for _ in range(2))
    stepped.step(80)
    follow(pliant.HapticLoop(ticked, "tip"), (0, [0, 0, 1]), (0.8, [0, 0, 1]))
    assert stepped["rod"].positions[-1, 2] < -0.004
    assert_allclose(ticked["rod"].positions, stepped["rod"].positions, atol=2e-5)
    ticked.step(5)
    assert_allclose(ticked["rod"].positions, stepped["rod"].positions, atol=2e-5)


@pytest.mark.parametrize("stiffness", [1e4, 1e7])
def test_spheres_push_by_their_overlap(stiffness):
    scene = pliant.Scene()
    for name, height in [("low", 0), ("high", 0.0202)]:
        node = {"position": [0, 0, height], "radius": 0.01, "mass": 0.1, "fixed": name == "low"}
        scene.add_skeleton(name, nodes=[node], sphere_stiffness=stiffness)
    scene.add_probe("tip", body="low")
    world = pliant.World(scene, threads=1)
    follow(pliant.HapticLoop(world, "tip"), (0, [1, 0, 0]), (0.4, [1, 0, 0]))
    assert stiffness * (0.02 - world["high"].positions[0, 2]) == pytest.approx(0.981, rel=1e-3)


@pytest.mark.parametrize("make", [ball, cube])
def test_the_thread_plays_a_script(make):
    (world, loop), top = make(1e5, radius=0.002), 0.03 if make is ball else 0.01
    keys = (0, [0, 0, top + 0.003]), (0.1, [0, 0, top - 0.002])
    device, before = pliant.ScriptedDevice(keys), world["body"].positions
    loop.start(device)
    with pytest.raises(pliant.SceneError, match="call `stop` first"):
        loop.tick([0, 0, 1])
    while loop.running and not device.finished:
        time.sleep(0.01)
    loop.stop()
    assert device.forces[-1, 2] > 0
    assert (world["body"].positions - before)[:, 2].min() < 0
    if make is ball:
        assert_array_equal(device.forces, follow(make(1e5, radius=0.002)[1], *keys)[1])


def test_a_manual_device_and_a_change_under_a_running_loop():
    world, loop = ball(2e11, radius=0.002)
    device = pliant.ManualDevice([0, 0, 0.04], max_force=0.5)
    loop.start(device)
    while loop.running and loop.reading.ticks == 0:
        time.sleep(0.001)
    device.set_position([0, 0, 0.027])
    while loop.running and not np.isclose(np.linalg.norm(device.force), 0.5):
        time.sleep(0.001)
    world.step()
    while loop.running:
        time.sleep(0.001)
    with pytest.raises(pliant.SceneError, match="changed under a running"):
        loop.stop()
    assert not device.force.any()


def test_what_the_loop_cannot_do_is_said():
    scene = pliant.Scene()
    scene.add_skeleton("body", shape=BALL, spheres=10)
    scene.add_rigid("floor", shape={"type": "plane"}, position=[0, 0, -1])
    scene.add_probe("tip", body="body")
    world = pliant.World(scene, threads=1)
    with pytest.warns(pliant.SceneWarning, match="pass through each other"):
        loop = pliant.HapticLoop(world, "tip")
    with pytest.raises(pliant.SceneError, match="position"):
        loop.tick([0, np.nan, 0])
    with pytest.raises(pliant.SceneError, match="tip"):
        pliant.HapticLoop(world, "top")
    with pytest.raises(pliant.SceneError, match="times must rise"):
        pliant.ScriptedDevice([(1, [0, 0, 0]), (0, [0, 0, 0])])
    scene.add_pin("tie", body="body", select={"vertices": [0]}, to="floor")
    with pytest.raises(pliant.SceneError, match="pin it to the world"):
        pliant.HapticLoop(pliant.World(scene, threads=1), "tip")


def test_the_example_of_an_organ():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/organ.py"))
    path, forces = example["palpate"]()
    assert 0.2 < forces[:, 2].max() < 10
    assert not forces[-1].any()
    assert work_on_device(path, forces).max() <= 0


@pytest.mark.parametrize("spin", [5, 15])
def test_a_spinning_skeleton_of_steel_loses_what_backward_euler_does(spin):
    scene = pliant.Scene(gravity=[0, 0, 0])
    box = {"type": "box", "half_extents": [0.03, 0.02, 0.01], "cells": [3, 2, 2]}
    scene.add_skeleton("body", shape=box, spheres=100, angular_velocity=[0, 0, spin])
    scene.add_probe("tip", body="body")
    world = pliant.World(scene, threads=1)
    start = world["body"].energy.kinetic
    follow(pliant.HapticLoop(world, "tip"), (0, [0, 0, 1]), (1.5, [0, 0, 1]))
    # The spin falls at the rate spin^3 h.
    right = start / (1 + 2 * spin**2 * 1e-3 * 1.5)
    assert world["body"].energy.kinetic == pytest.approx(right, rel=0.02)


@pytest.mark.parametrize(
    "constants",
    [{}, {"elongation": 2e4, "flexion": 1e-4}, {"elongation": 200, "flexion": 0, "torsion": 0}],
)
def test_a_membrane_of_small_spheres_bears_a_probe_between_its_nodes(constants):
    sheet = runpy.run_path(str(Path(__file__).parents[2] / "examples/membrane.py"))["grid"]
    centers, at = sheet(7, 0.02)
    nodes = [
        {"position": own, "radius": 0.001, "mass": 0.001, "fixed": i not in at[1:-1, 1:-1]}
        for i, own in enumerate(centers)
    ]
    ends = [own for rows in (at, at.T) for own in zip(rows[:-1].flat, rows[1:].flat, strict=True)]
    points, at = sheet(19, 0.02 / 3)
    triangles = np.concatenate(
        [at[:-1, :-1].reshape(-1, 1) + own for own in ([0, 19, 20], [0, 20, 1])]
    )
    skin = {"type": "mesh", "vertices": points, "triangles": triangles}
    scene = pliant.Scene(gravity=[0, 0, 0])
    links = [{"nodes": own, **constants} for own in ends]
    scene.add_skeleton("sheet", nodes=nodes, links=links, material="rubber", skin=skin)
    scene.add_probe("tip", body="sheet", radius=0.003)
    loop = pliant.HapticLoop(pliant.World(scene, threads=1), "tip")
    out, deep = [0.003, 0.002, 0.01], [0.003, 0.002, -0.035]
    path, forces = follow(loop, (0, out), (0.5, deep), (1.5, deep), (2, out))
    assert forces[1500, 2] > 1
    assert np.ptp(forces[1400:1500, 2]) < 0.02 * forces[1500, 2]
    assert work_on_device(path, forces).max() <= 0
    assert not forces[-1].any()


@pytest.mark.parametrize("element", ["linear", "quadratic", "grid"])
def test_v30_a_soft_solid_gives_out_no_energy(element, figure):
    _, loop = cube(element=element, radius=0.003)
    heights = 0.0135 - 0.002 * (1 - np.cos(4 * np.pi * np.arange(1001) * 1e-3))
    path = np.outer(heights, [0, 0, 1])
    work = work_on_device(path, np.array([loop.tick(position) for position in path]))
    assert work.min() < -1e-4
    figure.below("most energy given out, J", work.max(), 1e-12)


@pytest.mark.parametrize("change", ["step", "velocity", "fixed"])
def test_a_change_of_the_world_leaves_the_probe_pressing(change):
    world, loop = ball(1e5, radius=0.002, friction=1)
    body, deep = world["body"], [0.002, 0.001, 0.027]
    before = follow(loop, (0, [0.002, 0.001, 0.034]), (0.1, deep), (0.3, deep))[1][-1]
    match change:
        case "step":
            world.step()
        case "velocity":
            body.set_velocities(body.velocities + 1e-9)
        case "fixed":
            body.set_fixed(body.positions[:, 2] < -0.004)
    forces = follow(loop, (0, deep), (0.2, deep))[1]
    assert forces[:, 2].min() > 0.2 * before[2]
    assert forces[-1, 2] == pytest.approx(before[2], rel=0.2)


@pytest.mark.parametrize("make", [ball, cube])
def test_only_the_newest_loop_drives_a_world(make):
    world, first = make(1e5)
    second = pliant.HapticLoop(world, "tip")
    with pytest.raises(pliant.SceneError, match="newer haptic loop"):
        first.tick([0, 0, 1])
    assert not second.tick([0, 0, 1]).any()


def test_the_loop_counts_whole_turns_of_twist():
    scene = pliant.Scene(gravity=[0, 0, 0])
    nodes = [{"position": [0.1 * i, 0, 0], "radius": 0.01, "fixed": i == 0} for i in range(2)]
    links = [{"nodes": [0, 1], "elongation": 1e4, "flexion": 100, "torsion": 1}]
    scene.add_skeleton("rod", nodes=nodes, links=links, damping_time=0.02)
    scene.add_probe("tip", body="rod")
    world = pliant.World(scene, threads=1)
    world["rod"].set_moments([[0, 0, 0], [8, 0, 0]])
    follow(pliant.HapticLoop(world, "tip"), (0, [0, 0, 1]), (0.3, [0, 0, 1]))
    assert world["rod"].energy.elastic == pytest.approx(8**2 / 2, rel=1e-3)
    world.step(3)
    assert world["rod"].energy.elastic == pytest.approx(8**2 / 2, rel=1e-3)


@pytest.mark.parametrize("young", [1e3, 3e3])
def test_a_crushed_skin_does_not_hold_the_device_back(young):
    scene = pliant.Scene(gravity=[0, 0, 0])
    box = {"type": "box", "half_extents": [0.02, 0.02, 0.01], "cells": [4, 4, 2]}
    scene.add_skeleton("body", shape=box, spheres=30, material=material(young))
    scene.add_pin("base", body="body", select=BASE)
    scene.add_probe("tip", body="body", radius=0.003, friction=0.5)
    loop = pliant.HapticLoop(pliant.World(scene, threads=1), "tip")
    out, deep = [0.003, 0.002, 0.03], [0.003, 0.002, -0.02]
    forces = follow(loop, (0, out), (0.6, deep), (0.8, deep), (1.4, out), (1.6, out))[1]
    assert forces[:, 2].max() > 1
    assert not forces[-100:].any()
