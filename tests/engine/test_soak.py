"""A slice of the soak of random scenes. `benchmarks/soak.py` runs all of it."""

import numpy as np
import pytest

import pliant
from inspection import encloses
from random_scenes import KINDS, MOST_RATIO, case
from soak import faults, soak


@pytest.mark.parametrize("seed", [*range(6), 88, 112, 204, 248, 294])
def test_a_random_scene_ends_with_no_crossing_and_no_gain_of_energy(seed):
    verdict = soak(seed)
    assert (verdict.error, verdict.faults) == (None, [])


def test_the_scenes_span_the_kinds_the_sizes_the_masses_and_the_speeds():
    scenes = [list(case(seed).bodies.values()) for seed in range(120)]
    bodies = [body for scene in scenes for body in scene]
    assert {body.kind for body in bodies} == set(KINDS)
    sizes = [body.size for body in bodies]
    assert min(sizes) < 1.1e-3
    assert 7 < max(sizes) <= 10
    masses = [[body.volume * body.density for body in scene] for scene in scenes]
    assert max(max(own) / min(own) for own in masses) == pytest.approx(MOST_RATIO)
    assert max(np.linalg.norm(body.keys["velocity"]) for body in bodies) == pytest.approx(50)


@pytest.mark.parametrize(
    ("position", "fault"),
    [
        ([0, 0, 2], "small is inside large"),
        ([1, 0, 2], "surfaces cross"),
        ([5, 0, 0], "small is under the floor"),
    ],
)
def test_the_checks_of_the_soak_find_what_they_look_for(position, fault):
    scene = pliant.Scene()
    scene.add_rigid("large", shape={"type": "box", "half_extents": [1, 1, 1]}, position=[0, 0, 2])
    small = {"type": "box", "half_extents": [0.1] * 3}
    scene.add_rigid("small", shape=small, position=position, ignore=["large"])
    world = pliant.World(scene, threads=1)
    assert fault in faults(world)
    assert not encloses(
        world["large"].surface.vertices, world["large"].surface.triangles, [0, 0, 4]
    )
