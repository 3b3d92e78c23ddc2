"""A solid meets itself where it folds, and nowhere else."""

import numpy as np
import pytest

import pliant
from scenes import meshes
from scenes.bodies import NO_GRAVITY, UP, add_floor, box, layer, material
from scenes.measures import crosses, run_checked


def hairpin_world(self_contact):
    scene = pliant.Scene()
    made_of = material(2e5, damping_time=0.01)
    scene.add_solid("hairpin", shape=meshes.hairpin(), material=made_of, self_contact=self_contact)
    scene.add_pin("base", body="hairpin", select=layer(2, 0))
    return pliant.World(scene)


def test_upper_arm_comes_to_rest_on_the_lower():
    world = hairpin_world(True)
    run_checked(world, 100, ["hairpin"], own=True)
    body = world["hairpin"]
    upper_arm = body.initial_positions[:, 2] > 0.025
    assert body.positions[upper_arm, 2].min() == pytest.approx(0.01, abs=0.001)


def test_without_self_contact_the_upper_arm_falls_through():
    world = hairpin_world(False)
    world.step(100)
    assert world["hairpin"].positions[:, 2].min() < -0.01


def test_soft_strip_folds_onto_itself():
    scene = pliant.Scene()
    add_floor(scene)
    scene.add_solid(
        "strip",
        shape=box([0.01, 0.04, 0.5], [1, 2, 50]),
        material=material(2e4, damping_time=0.005),
        position=[0, 0, 0.26],
        rotation=[0, 0.02, 0],
    )
    world = pliant.World(scene)
    run_checked(world, 100, ["strip"], floor=UP, own=True)
    extent = np.ptp(world["strip"].positions, axis=0)
    assert extent[0] < 0.4, "it lies in folds, not stretched out"
    assert 0.02 < extent[2] < 0.15


@pytest.mark.parametrize(
    "shape", [box(0.1, 8), {"type": "sphere", "radius": 0.05}], ids=["box", "sphere"]
)
def test_layers_thicker_than_the_cells_leave_a_body_at_rest(shape):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_solid("body", shape=shape, material=material(1e4), thickness=0.01)
    world = pliant.World(scene)
    world.step(10)
    assert np.abs(world["body"].displacements).max() < 1e-12
    assert not crosses(world, ["body"], own=True)
