"""Measures what more threads gain in wall time, and checks that they change no bit.

The counts of threads take turns, a few steps at a time, so that each meets the machine in the same
state. The ceiling is what it gains by running as many worlds at once, each on one thread. The bunny
needs the public test data.

    python benchmarks/threads.py [--bunny ../shared/data/tets/bunny_19k.msh] [--threads 2]
"""

import argparse
import itertools
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pliant
from peers import in_pliant, scenes


def under_slab(path: Path) -> pliant.Scene:
    """A mesh whose y is up, made 1 m tall, under the slab of the race."""
    mesh = pliant.TetMesh.read(path)
    low, high = mesh.vertices.min(0), mesh.vertices.max(0)
    foot = [(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2]
    points = (mesh.vertices - foot)[:, [2, 0, 1]] / (high[1] - low[1])
    points[:, 2] += 0.01
    return in_pliant.build(scenes.Scene("slab", [(points, mesh.tets)], 1.3e6, 0.45), 0.01, 0.002)


def grid() -> pliant.Scene:
    """A block of 100,000 cells of flesh, shaken by its foot."""
    scene = pliant.Scene(time_step=1 / 24)
    scene.add_solid(
        "flesh",
        shape={"type": "box", "half_extents": [0.25, 0.25, 0.2]},
        element="grid",
        cell_size=0.01,
        material={"young": 1e5, "poisson": 0.45, "density": 1000},
    )
    shake = {"wave": {"amplitude": [0.01, 0.01, 0], "frequency": 1}}
    foot = {"box": [[-1, -1, -1], [1, 1, -0.199]]}
    scene.add_pin("foot", body="flesh", select=foot, offset=shake)
    return scene


def run(scene: pliant.Scene, turns: int, steps: int, threads: int) -> tuple[list[float], bool]:
    """The wall seconds a world takes alone, on all threads, and among others; and if all agree."""
    teams = [[pliant.World(scene, own) for own in team] for team in ([1], [threads], [1] * threads)]
    seconds = [0.0] * len(teams)
    with ThreadPoolExecutor(threads) as pool:
        for _, (index, team) in itertools.product(range(turns), enumerate(teams)):
            start = time.perf_counter()
            list(pool.map(lambda world: world.step(steps), team))
            seconds[index] += (time.perf_counter() - start) / len(team)
    names = [name for name, body in teams[0][0].bodies.items() if body.kind != "collider"]
    ends = {b"".join(team[0][name].positions.tobytes() for name in names) for team in teams}
    return seconds, len(ends) == 1


def main() -> int:
    """Prints a row for each scene. The exit status is 1 if any bit differs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bunny", type=Path, help="bunny_19k.msh")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    pile = in_pliant.build(scenes.pile(), 0.01, 0.002)
    cases = {"The pile": (pile, 20, 10), "A grid of 100,000 cells": (grid(), 12, 1)}
    if args.bunny:
        cases["The bunny under the slab"] = under_slab(args.bunny), 50, 1
    print(f"| Scene | s on 1 thread | s on {args.threads} | Ratio | Ceiling | Bits |")
    print("|---" * 6 + "|")
    differs = False
    for name, case in cases.items():
        (one, more, apart), is_same = run(*case, args.threads)
        differs |= not is_same
        print(
            f"| {name} | {one:.1f} | {more:.1f} | {one / more:.2f} | {one / apart:.2f} "
            f"| {'same' if is_same else 'DIFFERENT'} |",
            flush=True,
        )
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
