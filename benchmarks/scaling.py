"""Times the static solve of a cantilever as its mesh is refined, and takes its peak memory.

Each size runs in a process of its own, on one thread.

    python benchmarks/scaling.py
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import pliant

CASES = [
    ("linear", 8),
    ("linear", 12),
    ("linear", 20),
    ("quadratic", 4),
    ("quadratic", 8),
    ("quadratic", 12),
]


def solve(element: str, cells: int) -> tuple[int, float, float]:
    """Returns the count of elements, the CPU seconds, and the peak memory in MB."""
    start = time.process_time()
    shape = {"type": "box", "half_extents": [0.2, 0.05, 0.05], "cells": [4 * cells, cells, cells]}
    scene = pliant.Scene(integrator="static")
    scene.add_solid("beam", shape=shape, element=element)
    scene.add_pin("wall", body="beam", select={"box": [[-1, -1, -1], [-0.1999, 1, 1]]})
    world = pliant.World(scene, threads=1)
    world.step()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return len(world["beam"].mesh.tets), time.process_time() - start, peak


def main() -> None:
    """Prints a row for each size."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Element | Tetrahedra | CPU s | Peak MB |\n|---|---|---|---|")
    for element, cells in CASES:
        with ProcessPoolExecutor(1) as pool:
            count, seconds, peak = pool.submit(solve, element, cells).result()
        print(f"| {element} | {count:,} | {seconds:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
