"""The same bits on any number of threads, and across a snapshot."""

import pytest

import pliant
from scenes import meshes
from scenes.bodies import RIGID, add_block, add_floor, layer, material

NAMES = ["hairpin", "ball", "slider", "weight"]


def busy_world(threads):
    """Several islands, with sliding, sticking, impact and self contact."""
    scene = pliant.Scene()
    add_floor(scene)
    scene.add_solid("hairpin", shape=meshes.hairpin(), material=material(2e5), position=[0, 1, 0.1])
    scene.add_pin("base", body="hairpin", select=layer(2, 0.1))
    scene.add_solid(
        "ball",
        shape=meshes.ball(0.1),
        material=material(1e5),
        position=[0, 0, 0.11],
        velocity=[0.3, 0, 0],
    )
    add_block(scene, "weight", 0.1, RIGID, position=[0.03, 0.01, 0.28], rotation=[0.1, 0.2, 0.3])
    add_block(scene, "slider", 0.1, 1e9, position=[0, -1, 0.05], velocity=[1.5, 0, 0])
    return pliant.World(scene, threads=threads)


def trace(world, steps):
    """Everything that can be read after each step, as exact values."""
    rows = []
    for _ in range(steps):
        report = world.step()
        arrays = [world.pins["base"].force, world["ball"].stress]
        for name in NAMES:
            arrays += [world[name].positions, world[name].velocities, world.contact_force(name)]
        bits = hash(b"".join(array.tobytes() for array in arrays))
        rows.append((world.time, report.linear_iterations, report.residual, bits))
    return rows


@pytest.fixture(scope="module")
def reference():
    world = busy_world(1)
    rows = trace(world, 40)
    assert world["hairpin"].positions[:, 2].min() > 0.099, "self contact holds the upper arm"
    assert abs(world["slider"].linear_velocity[0]) < 1e-3, "friction has stopped the slider"
    return rows


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_thread_count_changes_no_bit(reference, threads):
    assert trace(busy_world(threads), 40) == reference


def test_restoring_repeats_the_run(reference):
    world = busy_world(2)
    start = world.snapshot()
    world.step(20)
    middle = world.snapshot()
    assert trace(world, 20) == reference[20:]

    world.set("solid.ball.material.young", "3 MPa")
    world.set("rigid.floor.friction", 0.1)
    world.step(3)
    world.restore(middle)
    assert trace(world, 20) == reference[20:]
    world.restore(start)
    assert trace(world, 10) == reference[:10]
    world.restore(middle)
    assert trace(world, 5) == reference[20:25]
