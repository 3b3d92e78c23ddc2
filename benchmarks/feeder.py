"""Thirty brackets in the public feeder bowl: `python benchmarks/feeder.py DATA [--seconds S]`.

Checks with the IPC Toolkit that nothing crosses, and counts the parts that leave by the chute.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import machines
import pliant
from inspection import surfaces_cross

CHUTE_HEIGHT = 0.01
CHECKS_PER_SECOND = 24


def main() -> int:
    """Returns 1 if anything crossed, or nothing was fed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public meshes")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--save", type=Path, help="a .npz file for the surfaces at each second")
    arguments = parser.parse_args()
    world = pliant.World(machines.feeder(arguments.data / "cad"), threads=1)
    items = [body for name, body in world.bodies.items() if name != "bowl"]
    fed, crossings, spent, shown = set[int](), 0, 0.0, []
    for _ in range(arguments.seconds):
        for _ in range(CHECKS_PER_SECOND):
            start = time.process_time()
            world.step(round(1 / CHECKS_PER_SECOND / world.time_step))
            spent += time.process_time() - start
            surfaces = [body.surface for body in world.bodies.values()]
            crossings += surfaces_cross([(own.vertices, own.triangles) for own in surfaces])
            centers = np.array([item.center_of_mass for item in items])
            fed.update(np.flatnonzero((centers[:, 1] > CHUTE_HEIGHT) & (centers[:, 2] > 0.35)))
        shown.append(np.concatenate([own.vertices for own in surfaces]))
        climbing = np.sum(centers[:, 1] > -0.13)
        print(f"{world.time:4.0f} s: {climbing:2} on the track, {len(fed):2} fed", flush=True)
    print(f"{crossings} crossings in {arguments.seconds * CHECKS_PER_SECOND} checks")
    print(f"{spent / world.time:.2f} CPU s for each simulated second")
    if arguments.save:
        starts = np.cumsum([0, *(len(own.vertices) for own in surfaces)])
        faces = [own.triangles + start for own, start in zip(surfaces, starts, strict=False)]
        np.savez(arguments.save, vertices=shown, triangles=np.concatenate(faces))
    return int(crossings > 0 or not fed)


if __name__ == "__main__":
    raise SystemExit(main())
