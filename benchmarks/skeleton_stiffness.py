"""How closely a filled skeleton follows the stiffness of the same solid in quadratic tetrahedra.

Each figure is the skeleton's stiffness over the solid's. One end of a block is held and the other
is loaded, or a ball is pressed at its top. The solid is held and loaded at the
mean depth of the skeleton's own nodes there, since a skeleton does not deform beyond its centres.
"""

import argparse
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

import pliant

Floats = NDArray[np.floating[Any]]

YOUNG = 1e6
FORCE = 1e-3
SHAPES = {"cube": [0.05, 0.05, 0.05], "bar": [0.1, 0.02, 0.02], "plate": [0.1, 0.05, 0.005]}


def scene() -> pliant.Scene:
    """An empty static scene."""
    return pliant.Scene(integrator="static", gravity=[0, 0, 0], tolerance=1e-6)


def material(poisson: float) -> dict[str, float]:
    """The material of every body."""
    return {"young": YOUNG, "poisson": poisson, "density": 1000}


def face(x: float) -> dict[str, Any]:
    """The selection of an end of a block."""
    return {"face": {"near": [x, 0, 0]}}


def skeleton(half: list[float], spheres: int, poisson: float) -> tuple[list[float], float]:
    """The compliance in tension and in bending, and the length from held to loaded nodes."""
    own = scene()
    shape = {"type": "box", "half_extents": half}
    own.add_skeleton("body", shape=shape, spheres=spheres, material=material(poisson))
    world = pliant.World(own, threads=1)
    body = world["body"]
    held, loaded = (under(body, sign * half[0], half) for sign in (-1, 1))
    body.set_fixed(held > 0)
    length = float((loaded - held) @ body.positions[:, 0])
    return [compliance(world, loaded, axis) for axis in (0, 2)], length


def under(body: pliant.Body, x: float, half: list[float]) -> Floats:
    """Each node's share of the face at `x`."""
    steps = (np.arange(40) + 0.5) / 20 - 1
    points = np.array([[x, y * half[1], z * half[2]] for y in steps for z in steps])
    nearest = np.linalg.norm(points[:, None] - body.positions, axis=2).argmin(axis=1)
    return np.bincount(nearest, minlength=len(body.positions)) / len(points)


def compliance(world: pliant.World, shares: Floats, axis: int) -> float:
    """The mean travel of the loaded nodes for each newton along an axis."""
    body, start = world["body"], world.snapshot()
    body.set_forces(FORCE * np.outer(shares, np.eye(3)[axis]))
    world.step()
    moved = shares @ body.displacements[:, axis]
    world.restore(start)
    return float(moved / FORCE)


def solid(half: list[float], length: float, poisson: float) -> list[float]:
    """The compliance in tension and in bending of a block of this length."""
    half, found = [length / 2, *half[1:]], []
    cells = [int(np.clip(round(own / 0.01), 2, 10)) for own in half]
    for axis in (0, 2):
        own = scene()
        shape = {"type": "box", "half_extents": half, "cells": cells}
        own.add_solid("body", shape=shape, material=material(poisson))
        own.add_pin("root", body="body", select=face(-half[0]))
        own.add_load("tip", body="body", select=face(half[0]), force=FORCE * np.eye(3)[axis])
        world = pliant.World(own, threads=1)
        world.step()
        found.append(2 * world["body"].energy.elastic / FORCE**2)
    return found


def pressed(poisson: float, spheres: int | None = None) -> float:
    """The compliance of a ball, held below its equator, under a force on a cap of 30 degrees."""
    own, shape = scene(), {"type": "sphere", "radius": 0.05, "resolution": 0.5}
    if spheres:
        own.add_skeleton("body", shape=shape, spheres=spheres, material=material(poisson))
    else:
        own.add_solid("body", shape=shape, material=material(poisson))
    own.add_pin("base", body="body", select={"box": [[-1, -1, -1], [1, 1, 0]]})
    cap = {"box": [[-1, -1, 0.043], [1, 1, 1]]}
    own.add_load("press", body="body", select=cap, force=[0, 0, -FORCE])
    world = pliant.World(own, threads=1)
    world.step()
    return 2 * world["body"].energy.elastic / FORCE**2


def main() -> None:
    """Prints the table of docs/skeletons.md."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spheres", type=int, nargs="+", default=[50, 200, 800])
    parser.add_argument("--poisson", type=float, nargs="+", default=[0.3, 0.45])
    options = parser.parse_args()
    warnings.simplefilter("ignore", pliant.SceneWarning)
    cases = [f"{name}, {load}" for name in SHAPES for load in ("pulled", "bent")]
    print("| " + " | ".join(["Poisson's ratio", "Spheres", *cases, "ball, pressed"]) + " |")
    print("|---" * (len(cases) + 3) + "|")
    for poisson in options.poisson:
        ball = pressed(poisson)
        for spheres in options.spheres:
            ratios: list[float] = []
            for half in SHAPES.values():
                own, length = skeleton(half, spheres, poisson)
                ratios.extend(np.divide(solid(half, length, poisson), own))
            ratios.append(ball / pressed(poisson, spheres))
            row = " | ".join(f"{ratio:.2f}" for ratio in ratios)
            print(f"| {poisson} | {spheres} | {row} |", flush=True)


if __name__ == "__main__":
    main()
