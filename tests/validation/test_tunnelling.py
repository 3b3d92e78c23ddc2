"""Fast, thin and sharp things do not pass through each other, and a miss is a miss."""

import numpy as np
import pytest

import pliant
from scenes import meshes
from scenes.bodies import CORNER_UP, NO_GRAVITY, RIGID, add_block, box, each_stiffness, material
from scenes.measures import checked_steps, run_checked


@each_stiffness(RIGID, 1e9)
def test_v14_fast_ball_stops_at_a_thin_plate(figure, young):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_rigid("plate", shape=box([0.001, 2, 2]), kinematic=True)
    ball = {
        "shape": {"type": "sphere", "radius": 0.01},
        "position": [-0.37, 0.02, 0.05],
        "velocity": [100, 0, 0],
    }
    if young is RIGID:
        scene.add_rigid("ball", **ball)
    else:
        scene.add_solid("ball", material=material(young), **ball)
    world = pliant.World(scene)

    steps = checked_steps(world, 10, ["ball", "plate"])
    front = max(world["ball"].positions[:, 0].max() for _ in steps)
    figure.above("least distance from the plate, mm", 1e3 * (-0.0005 - front), 0)
    assert world["ball"].linear_velocity[0] < 1


@pytest.mark.parametrize(
    "shape", [meshes.rod(0.001, 1), meshes.spike(0.01, 0.2)], ids=["rod", "spike"]
)
@each_stiffness(RIGID, 1e9)
def test_v14_coarse_slab_is_caught_between_its_vertices(figure, shape, young):
    scene = pliant.Scene()
    scene.add_rigid("obstacle", shape=shape, kinematic=True)
    add_block(scene, "slab", [0.3, 0.2, 0.02], young, cells=1, position=[0, 0, 0.5])
    world = pliant.World(scene)
    assert len(world["slab"].positions) == 8

    steps = checked_steps(world, 50, ["slab", "obstacle"])
    lowest = min(world["slab"].center_of_mass[2] for _ in steps)
    underside = lowest - 0.01 - shape["vertices"][:, 2].max()
    figure.between("least height over the obstacle, mm", 1e3 * underside, 0, 2)


@pytest.mark.parametrize("speed", [1, 100])
@pytest.mark.parametrize(
    ("rotation", "top"),
    [([0, 0, 0], 0.05), (CORNER_UP, 0.05 * np.sqrt(3))],
    ids=["square", "pointed"],
)
@each_stiffness(RIGID, 1e9)
def test_v14_near_miss_changes_nothing(figure, speed, rotation, top, young):
    # The default contact gap here is 0.35 mm, and pairs are watched out to 0.43 mm.
    clearance = 0.0004
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_rigid(
        "corner", shape=box(0.1), kinematic=True, rotation=rotation, position=[0, 0, -top]
    )
    velocity = np.array([speed, 0, 0])
    add_block(
        scene, "box", 0.1, young, position=[-0.2937, 0.03, 0.05 + clearance], velocity=velocity
    )
    world = pliant.World(scene)
    run_checked(world, max(3, 60 // speed), ["box", "corner"])

    assert world["box"].positions[:, 0].min() > 0.1
    change = np.linalg.norm(world["box"].velocities - velocity, axis=1).max()
    figure.below("change of velocity, %", 100 * change / speed, 1)
