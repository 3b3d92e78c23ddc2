"""Measures what more threads gain in wall time, and checks that they change no bit.

The counts of threads take turns, and ratios are medians over the rounds. The ceiling is what the
machine gains by running as many worlds at once, each on one thread. The bunny needs the public
test data.

    python benchmarks/threads.py [--bunny ../shared/data/tets/bunny_19k.msh] [--threads 2]
"""

import argparse
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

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


def run(scene: pliant.Scene, steps: int, threads: int, copies: int) -> tuple[float, bytes]:
    """The wall time of the steps for each copy of a world, and where they leave the bodies."""
    worlds = [pliant.World(scene, threads=threads) for _ in range(copies)]
    start = time.perf_counter()
    with ThreadPoolExecutor(copies) as pool:
        list(pool.map(lambda world: world.step(steps), worlds))
    seconds = (time.perf_counter() - start) / copies
    moving = [body for body in worlds[0].bodies.values() if body.kind != "collider"]
    return seconds, b"".join(body.positions.tobytes() for body in moving)


def main() -> int:
    """Prints a row for each scene. The exit status is 1 if any bit differs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bunny", type=Path, help="bunny_19k.msh")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    cases = {"The pile": (in_pliant.build(scenes.pile(), 0.01, 0.002), 200), "A grid": (grid(), 4)}
    if args.bunny:
        cases["The bunny under the slab"] = under_slab(args.bunny), 40
    print(f"| Scene | s on 1 thread | s on {args.threads} | Ratio | Ceiling | Bits |")
    print("|---" * 6 + "|")
    differs, turns = False, [(1, 1), (args.threads, 1), (1, args.threads)]
    for name, (scene, steps) in cases.items():
        runs = [run(scene, steps, *turn) for turn in turns * args.rounds]
        one, more, apart = ([own[0] for own in runs[turn::3]] for turn in range(3))
        ratio, ceiling = (statistics.median(np.divide(one, own)) for own in (more, apart))
        is_same = len({own[1] for own in runs}) == 1
        differs |= not is_same
        print(
            f"| {name} | {statistics.median(one):.2f} | {statistics.median(more):.2f} "
            f"| {ratio:.2f} | {ceiling:.2f} | {'same' if is_same else 'DIFFERENT'} |",
            flush=True,
        )
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
