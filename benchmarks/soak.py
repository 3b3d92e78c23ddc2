"""Random scenes, checked at every step: python benchmarks/soak.py [COUNT [FIRST_SEED]].

Crossings are sought by the IPC Toolkit, a skeleton's by its links. No number may stop being finite,
and the energy may never rise above the least that it has been.
"""

import sys
import time
import warnings
from dataclasses import dataclass, field

import numpy as np

import pliant
from inspection import Indices, Points, encloses, surfaces_cross
from random_scenes import case

STEPS = 25
#: The share of a scene's energy by which it may rise. Opening a contact to its gap does work.
GAIN = 0.01


@dataclass
class Verdict:
    """What went wrong in a scene, if anything."""

    error: str | None = None
    #: What must never happen.
    faults: list[str] = field(default_factory=list)
    gain: float = 0.0
    contacts: int = 0


def outline(body: pliant.Body) -> tuple[Points, Indices]:
    """What is promised not to cross: a surface, or a skeleton's links as slivers."""
    if body.kind != "skeleton":
        return body.surface.vertices, body.surface.triangles
    centers, links = body.positions, body.links
    beside = centers[links].mean(axis=1) + 1e-3 * body.radii.min()
    triangles = np.column_stack([links, len(centers) + np.arange(len(links))])
    return np.vstack([centers, beside]), triangles


def faults(world: pliant.World) -> list[str]:
    """Of the world as it is now."""
    bodies = [body for name, body in world.bodies.items() if name != "floor"]
    if not all(np.isfinite([body.positions, body.velocities]).all() for body in bodies):
        return ["a number is not finite"]
    outlines = [outline(body) for body in bodies]
    found = ["surfaces cross"] * surfaces_cross(outlines)
    for body, (points, _) in zip(bodies, outlines, strict=True):
        if body.kind != "collider" and points[:, 2].min() <= 0:
            found.append(f"{body.name} is under the floor")
        for other, surface in zip(bodies, outlines, strict=True):
            if other is not body and other.kind != "skeleton" and encloses(*surface, points[0]):
                found.append(f"{body.name} is inside {other.name}")
    return found


def energy(world: pliant.World) -> float:
    """Kinetic, elastic and potential."""
    parts = [body.energy for body in world.bodies.values() if body.kind != "collider"]
    return sum(own.kinetic + own.elastic + own.potential for own in parts)


def soak(seed: int) -> Verdict:
    """Runs the scene of a seed."""
    verdict = Verdict()
    try:
        with warnings.catch_warnings(action="ignore", category=pliant.SceneWarning):
            drawn = case(seed)
            world = pliant.World(drawn.scene, threads=1)
        least = energy(world)
        for _ in range(STEPS):
            verdict.contacts += world.step().contacts
            now = energy(world)
            gain, least = (now - least) / drawn.energy, min(least, now)
            verdict.gain = max(gain, verdict.gain)
            found = faults(world) + [f"the energy rose by {gain:.1%}"] * (not gain <= GAIN)
            if found:
                verdict.faults = [f"{fault} at {world.time:g} s" for fault in found]
                break
    except pliant.Error as error:
        verdict.error = str(error)
    return verdict


if __name__ == "__main__":
    count, first = [*map(int, sys.argv[1:]), *(500, 0)[len(sys.argv) - 1 :]]
    verdicts = []
    for seed in range(first, first + count):
        begun = time.process_time()
        verdicts.append(verdict := soak(seed))
        outcome = "; ".join(verdict.faults) or verdict.error or "sound"
        print(f"{seed}: {outcome} ({time.process_time() - begun:.1f} s)", flush=True)
    faulty, failed = (
        sum(bool(own.faults) for own in verdicts),
        sum(bool(own.error) for own in verdicts),
    )
    print(
        f"Of {count} scenes, {sum(own.contacts > 0 for own in verdicts)} had contact, {failed} "
        f"ended with an error and {faulty} had a fault. The greatest gain of energy was "
        f"{max(own.gain for own in verdicts):.2%}."
    )
    sys.exit(faulty > 0 or failed > 0.01 * count)
