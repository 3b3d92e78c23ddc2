"""Measures the cost of 10 and of 100 separate bodies, as they land and once they are at rest.

Each is a cube that falls 5 cm, a little askew, on the same floor. All run on one thread. The two
counts take turns, each for as long, so that they meet the machine in the same state.

    python benchmarks/bodies.py
"""

import argparse
import statistics
import time

import pliant

CUBE = {"type": "box", "half_extents": [0.05] * 3, "cells": [3] * 3}
JELLY = {"young": 2e5, "poisson": 0.3, "density": 1000, "damping_time": 0.01}
LANDING, SETTLING, RESTING = 30, 200, 1000
ROUNDS = 5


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
    """Prints a row for each kind and count."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Bodies | Count | ms a step | Over 10 bodies | ms at rest | Share of the first |")
    print("|---" * 6 + "|")
    for kind in ["Soft", "Rigid"]:
        times: dict[int, list[float]] = {10: [], 100: []}
        for count in list(times) * ROUNDS:
            times[count] += [timed(build(kind, count), LANDING) for _ in range(100 // count)]
        for count, own in times.items():
            world, landing = build(kind, count), statistics.mean(own)
            world.step(SETTLING)
            resting = timed(world, RESTING)
            print(
                f"| {kind} | {count} | {landing:.3g} | {landing / statistics.mean(times[10]):.1f} "
                f"| {resting:.2g} | {resting / landing:.2%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
