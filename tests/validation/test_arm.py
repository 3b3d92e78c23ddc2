"""An arm of flesh on a bone that folds through itself."""

import numpy as np

import pliant
from scenes.bodies import NO_GRAVITY
from scenes.measures import checked_steps

RADIUS, LENGTH = 0.04, 0.3
STEP, FOLDING, RESTING = 0.04, 20, 6


def folding_bone():
    """Two square rods along y that meet at the origin, and frames in which the second folds."""
    square = 0.012 * np.array([[1, 0, 1], [-1, 0, 1], [-1, 0, -1], [1, 0, -1]])
    along = np.linspace(-0.13, 0.13, 14)
    vertices = np.concatenate([square + np.array([0, y, 0]) for y in along])
    quads = [(4 * i + k, 4 * i + (k + 1) % 4) for i in range(len(along) - 1) for k in range(4)]
    triangles = [each for a, b in quads for each in ([a, b, b + 4], [a, b + 4, a + 4])]
    frames = []
    for angle in np.radians(150) * np.sin(np.linspace(0, np.pi, FOLDING + 1)) ** 2:
        cos, sin = np.cos(angle), np.sin(angle)
        turned = vertices @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        frames.append(np.where(vertices[:, 1:2] > 0, turned, vertices))
    return {
        "shape": {"type": "mesh", "vertices": vertices, "triangles": triangles},
        "frames": {"positions": np.array(frames), "rate": 1 / STEP},
        "frequency": 25,
    }


def volume(surface):
    return np.linalg.det(surface.vertices[surface.triangles]).sum() / 6


def fold(model):
    """The volume lost, the angle and the contacts when it is folded, and how it returns."""
    scene = pliant.Scene(gravity=NO_GRAVITY, time_step=STEP)
    scene.add_solid(
        "arm",
        shape={
            "type": "capsule",
            "radius": RADIUS,
            "length": LENGTH - 2 * RADIUS,
            "resolution": 0.25,
        },
        element="grid",
        cell_size=0.02,
        material={"young": 2e4, "poisson": 0.45, "density": 1000, "model": model},
        bone=folding_bone(),
    )
    world = pliant.World(scene, threads=1)
    rest = world["arm"].surface
    for step in checked_steps(world, FOLDING + RESTING, ["arm"], own=True):
        if step + 1 == FOLDING // 2:
            folded, contacts = world["arm"].surface, len(world.contacts)
    along = rest.vertices[:, 1]
    x, y, _ = folded.vertices[along > 0.12].mean(0) - folded.vertices[
        abs(along - 0.07) < 0.02
    ].mean(0)
    miss = np.linalg.norm(world["arm"].surface.vertices - rest.vertices, axis=1).max()
    return 1 - volume(folded) / volume(rest), np.degrees(np.arctan2(-x, y)), contacts, miss


def test_v27_an_arm_folds_and_returns(figure):
    losses = {}
    for model in ["neo_hookean", "corotated"]:
        losses[model], angle, contacts, miss = fold(model)
        assert contacts > 0
        figure.between(f"{model}: angle of the forearm, degrees", angle, 135, 165)
        figure.below(f"{model}: off its rest shape afterwards, mm", 1e3 * miss, 1)
    figure.below(
        "volume that neo_hookean loses, %, against corotated",
        100 * losses["neo_hookean"],
        100 * losses["corotated"],
    )
