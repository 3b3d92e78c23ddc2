"""Compares distance fields with exact triangles on public CAD parts: error, memory and speed.

The first table turns one part against another through the contact query, at rest on its flank. The
second lets a nut run down its bolt in a world. Times are CPU times on one thread.

    python benchmarks/distance_field.py ../shared/data
"""

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import pliant

THICKNESS = 2e-5
ANGLES = np.arange(1, 21) * 0.02


@dataclass(frozen=True)
class Mates:
    """Two parts, of which the first may have a field, and their poses at an angle."""

    files: tuple[str, str]
    scale: float
    poses: Callable[[float], tuple[pliant.Pose, pliant.Pose]]
    approach: tuple[float, float, float]
    cells: list[float]


def turned(axis: int, angle: float, x: float = 0, rise: float = 0) -> pliant.Pose:
    """A turn about an axis through `x`, and a rise along it."""
    cross = np.cross(np.eye(3), np.eye(3)[axis])
    rotation = np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    position = (np.eye(3) - rotation) @ [x, 0, 0] + rise * np.eye(3)[axis]
    return pliant.Pose(position=position, rotation=rotation)


MATES = {
    "M16": Mates(
        ("m16_bolt.obj", "m16_nut.obj"),
        1,
        lambda a: (turned(2, 0), turned(2, a, rise=0.004 + 0.002 * a / (2 * np.pi))),
        (0, 0, -1),
        [5e-5, 1e-4, 2e-4],
    ),
    "NIST gears": Mates(
        ("nist_gear_small.obj", "nist_gear_medium.obj"),
        1,
        lambda a: (turned(2, a, 0.05075), turned(2, -a / 2, 0.02025)),
        (0, 1, 0),
        [1e-4, 2e-4],
    ),
    "Printed screw": Mates(
        ("screw-big.obj", "nut-big.obj"),
        0.01,
        lambda a: (turned(1, a, -0.000615, 0.01325 * a / (2 * np.pi)), turned(1, 0)),
        (0, 1, 0),
        [2e-4, 4e-4],
    ),
}


def load(cad: Path, mates: Mates, cell: float | None) -> pliant.ContactQuery:
    """The parts at an angle of 0."""
    query = pliant.ContactQuery()
    for name, file, pose, own in zip("ab", mates.files, mates.poses(0), (cell, None), strict=True):
        query.add(
            name, shape=cad / file, scale=mates.scale, thickness=THICKNESS, distance_field=own
        )
        query.set_pose(name, pose.position, pose.rotation)
    return query


def seat(query: pliant.ContactQuery, mates: Mates) -> np.ndarray:
    """The shift of the second part that leaves it a gap from the first."""
    start, way = query.pose("b"), 5e-3 * np.array(mates.approach)
    goal = pliant.Pose(position=start.position + way, rotation=start.rotation)
    return np.asarray(way * (query.safe_fraction({"b": goal}) - 2 * THICKNESS / 5e-3))


def turn(query: pliant.ContactQuery, mates: Mates, shift: np.ndarray) -> tuple[float, np.ndarray]:
    """The seconds that a list of contacts takes, and the least gap, at each angle."""
    seconds, gaps = 0.0, []
    for angle in ANGLES:
        first, second = mates.poses(angle)
        query.set_pose("a", first.position, first.rotation)
        query.set_pose("b", second.position + shift, second.rotation)
        start = time.process_time()
        query.contacts(0.5 * THICKNESS)
        seconds += time.process_time() - start
        margins = THICKNESS * np.array([0.5, 2, 8, 32])
        gaps.append(next(near.gaps.min() for near in map(query.contacts, margins) if len(near)))
    return seconds / len(ANGLES), np.array(gaps)


def detection(cad: Path) -> None:
    """Prints a row for each pair of parts and each cell size."""
    print("| Parts | Cell, mm | First pass, ms | Later, ms | MB | Worst error of the gap, um |")
    print("|---|---|---|---|---|---|")
    for name, mates in MATES.items():
        exact = load(cad, mates, None)
        shift = seat(exact, mates)
        seconds, right = turn(exact, mates, shift)
        print(f"| {name} | exact | | {1e3 * seconds:.2f} | | |", flush=True)
        for cell in mates.cells:
            query = load(cad, mates, cell)
            (first, gaps), (later, _) = turn(query, mates, shift), turn(query, mates, shift)
            error = 1e6 * abs(gaps - right).max()
            cost = f"{1e3 * first:.1f} | {1e3 * later:.2f} | {query.field_bytes('a') / 1e6:.1f}"
            print(f"| {name} | {1e3 * cell:g} | {cost} | {error:.1f} |", flush=True)


def running_nut(cad: Path, steps: int) -> None:
    """Prints a row for each way in which the bolt collides."""
    print("\n| Cell, mm | Step, ms | Turned, rad | Fallen, mm |\n|---|---|---|---|")
    for cell in (None, 1e-4, 2e-4):
        scene = pliant.Scene(thickness=THICKNESS)
        bolt = {"shape": cad / "m16_bolt.obj", "kinematic": True, "distance_field": cell}
        scene.add_rigid("bolt", friction=0, **bolt)
        scene.add_rigid("nut", shape=cad / "m16_nut.obj", density=7850, position=[0, 0, 4e-3])
        world = pliant.World(scene, threads=1)
        start, angles = time.process_time(), [0.0]
        for _ in range(steps):
            world.step()
            angles.append(np.arctan2(*world["nut"].rotation[1::-1, 0]))
        seconds = (time.process_time() - start) / steps
        motion = f"{-np.unwrap(angles)[-1]:.4f} | {4 - 1e3 * world['nut'].position[2]:.4f}"
        print(
            f"| {f'{1e3 * cell:g}' if cell else 'exact'} | {1e3 * seconds:.0f} | {motion} |",
            flush=True,
        )


def main() -> None:
    """Prints both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("--steps", type=int, default=20, help="of the running nut")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", pliant.SceneWarning)
    detection(arguments.data / "cad")
    running_nut(arguments.data / "cad", arguments.steps)


if __name__ == "__main__":
    main()
