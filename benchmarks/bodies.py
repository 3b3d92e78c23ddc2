"""Measures the cost of 10, 100 and 1,000 separate bodies, as they land and once they are at rest.

Each is a cube that falls 5 cm, a little askew, on the same floor. All run on one thread.

    python benchmarks/bodies.py
"""

import argparse
import time

import pliant

CUBE = {"type": "box", "half_extents": [0.05] * 3, "cells": [3] * 3}
JELLY = {"young": 2e5, "poisson": 0.3, "density": 1000, "damping_time": 0.01}
LANDING, SETTLING, RESTING = 30, 200, 1000
REPEATS = 3


def build(kind: str, count: int) -> pliant.World:
    """Ten to a row."""
    scene = pliant.Scene()
    scene.add_rigid("floor", shape={"type": "plane"})
    for index in range(count):
        name, place = f"cube{index}", [0.3 * (index % 10), 0.3 * (index // 10), 0.1]
        if kind == "Rigid":
            scene.add_rigid(name, shape=CUBE, position=place, rotation=[0.1, 0.05, 0])
        else:
            scene.add_solid(
                name, shape=CUBE, material=JELLY, position=place, rotation=[0.1, 0.05, 0]
            )
    return pliant.World(scene, threads=1)


def timed(world: pliant.World, steps: int) -> float:
    """The CPU milliseconds of a step."""
    start = time.process_time()
    world.step(steps)
    return 1e3 * (time.process_time() - start) / steps


def main() -> None:
    """Prints a row for each kind and count. Times are the least of three."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Bodies | Count | ms a step | Over 10 bodies | ms at rest | Share of the first |")
    print("|---" * 6 + "|")
    for kind in ["Soft", "Rigid"]:
        first = None
        for count in [10, 100, 1000]:
            worlds = [build(kind, count) for _ in range(REPEATS)]
            landing = min(timed(world, LANDING) for world in worlds)
            worlds[0].step(SETTLING)
            resting = min(timed(worlds[0], RESTING) for _ in range(REPEATS))
            first = first or landing
            print(
                f"| {kind} | {count:,} | {landing:.3g} | {landing / first:.1f} | {resting:.2g} "
                f"| {resting / landing:.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
