"""Measures how the time and the memory of a step grow with the number of tetrahedra.

Each size runs in a process of its own, on one thread. Memory is the peak of the process, less what
it held before the scene was built.

    python benchmarks/scaling.py [--million]
"""

import argparse
import itertools
import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pliant

RUBBER = {"young": 1.3e6, "poisson": 0.4, "density": 1000}
BEAR = Path(__file__).resolve().parents[1] / "examples" / "meshes" / "bear.obj"
STEPS = 10


def cells(tets: int, aspect: int) -> list[int]:
    """Even counts of cells, each of which is then six tetrahedra."""
    across = 2 * round((tets / 48 / aspect) ** (1 / 3))
    return [2 * round(tets / 12 / across**2), across, across]


def beam(tets: int, element: str) -> pliant.Scene:
    """A steel cantilever, solved at rest."""
    shape = {"type": "box", "half_extents": [0.2, 0.05, 0.05], "cells": cells(tets, 4)}
    scene = pliant.Scene(integrator="static")
    scene.add_solid("body", shape=shape, element=element)
    scene.add_pin("wall", body="body", select={"box": [[-1, -1, -1], [-0.1999, 1, 1]]})
    return scene


def landing(mesh: pliant.TetMesh) -> pliant.Scene:
    """A rubbery body that meets the floor at 1 m/s."""
    scene = pliant.Scene()
    scene.add_rigid("floor", shape={"type": "plane"})
    place = [0, 0, 0.01 - mesh.vertices[:, 2].min()]
    scene.add_solid("body", shape=mesh, material=RUBBER, position=place, velocity=[0, 0, -1])
    return scene


def cube(tets: int) -> pliant.Scene:
    """A regular mesh."""
    return landing(pliant.TetMesh.box([0.5] * 3, cells(tets, 1)))


def bear(tets: int) -> pliant.Scene:
    """An irregular one."""
    return landing(pliant.TetMesh.from_surface(BEAR, tets=tets))


CASES: dict[str, Callable[[int], pliant.Scene]] = {
    "A cube that lands": cube,
    "A bear that lands": bear,
    "A static steel beam": partial(beam, element="linear"),
    "The same, quadratic": partial(beam, element="quadratic"),
}


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(case: str, tets: int) -> tuple[int, float, float, float]:
    """The count of elements, the iterations and CPU seconds of a step, and the memory in MB."""
    before = peak_megabytes()
    scene = CASES[case](tets)
    world = pliant.World(scene, threads=1)
    steps = 1 if scene.get("world.integrator") == "static" else STEPS
    start = time.process_time()
    iterations = world.step(steps).linear_iterations / steps
    seconds, memory = (time.process_time() - start) / steps, peak_megabytes() - before
    return len(world["body"].mesh.tets), iterations, seconds, memory


def main() -> None:
    """Prints a row for each scene and size, with its ratios to the first size."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--million", action="store_true", help="add a million linear tetrahedra")
    parser.add_argument("--rounds", type=int, default=3, help="of which the least time counts")
    args = parser.parse_args()
    print("| Scene | Tetrahedra | Iterations | CPU s a step | MB | Time, times | Memory, times |")
    print("|---" * 7 + "|")
    fresh = multiprocessing.get_context("spawn")
    for case in CASES:
        sizes = [20_000, 200_000] * args.rounds
        sizes += [1_000_000] * (args.million and "quadratic" not in case)
        with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
            runs = sorted(pool.map(partial(measure, case), sizes))
        for _, alike in itertools.groupby(runs, key=lambda run: run[0]):
            count, iterations, seconds, memory = next(alike)
            print(
                f"| {case} | {count:,} | {iterations:.0f} | {seconds:.2g} | {memory:,.0f} "
                f"| {seconds / runs[0][2]:.1f} | {memory / runs[0][3]:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
