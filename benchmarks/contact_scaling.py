"""Shows that the cost of contact follows the contact, and not the mesh.

A ring swings in a fixed ring. The same two parts are subdivided from 10,000 triangles in all to
1,000,000, each size in a process of its own, on one thread. Then the contact query detects the
same motions of a mesh that deforms and of one that is rigid. The exit status is 1 if a goal is
missed.

    python benchmarks/contact_scaling.py [--largest 160000] [--smooth]
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

import pliant

RADIUS, WIRE, THICKNESS = 0.05, 0.01, 1e-4
# The parts into which each edge is cut.
CUTS = [1, 2, 4, 10]
STEPS = 100


def ring(around: int, across: int, cuts: int = 1, wire: float = WIRE) -> dict[str, Any]:
    """A torus about z of `around` by `across` pairs of triangles, each cut into `cuts` squared."""
    u, v = np.indices((around * cuts, across * cuts))

    def corner(du: Any, dv: Any) -> Any:
        a, b = 2 * np.pi * (u // cuts + du) / around, 2 * np.pi * (v // cuts + dv) / across
        out = RADIUS + wire * np.cos(b)
        return np.stack([out * np.cos(a), out * np.sin(a), wire * np.sin(b)], axis=-1)

    s, t = (u % cuts / cuts)[..., None], (v % cuts / cuts)[..., None]
    side = np.where(s >= t, corner(1, 0), corner(0, 1))
    vertices = (1 - np.maximum(s, t)) * corner(0, 0) + np.minimum(s, t) * corner(1, 1)
    vertices += abs(s - t) * side
    a = np.arange(u.size).reshape(u.shape)
    b, c, d = np.roll(a, -1, 0), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 1)
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    return {"type": "mesh", "vertices": vertices.reshape(-1, 3), "triangles": triangles}


def resident() -> int:
    """The most memory that this process has held, in bytes."""
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def swing(cuts: int, smooth: bool) -> tuple[float, float, float, float]:
    """The CPU seconds to load, peak bytes, CPU seconds a step, and where the ring has swung to."""
    before = resident()
    shape = ring(100 * cuts, 25 * cuts) if smooth else ring(100, 25, cuts)
    start = time.process_time()
    scene = pliant.Scene(thickness=THICKNESS, time_step=0.002)
    scene.add_rigid("hook", shape=shape, rotation=[np.pi / 2, 0, 0], kinematic=True)
    hung = {"rotation": [0, np.pi / 2, 0], "position": [0, 0, 3 * THICKNESS - 2 * (RADIUS - WIRE)]}
    scene.add_rigid("ring", shape=shape, velocity=[0.05, 0.1, 0], **hung)
    world = pliant.World(scene, threads=1)
    loaded = time.process_time()
    world.step(STEPS)
    step = (time.process_time() - loaded) / STEPS
    return loaded - start, resident() - before, step, world["ring"].center_of_mass[1]


def detect(other: dict[str, Any], deforms: bool, self_contact: bool | None = None) -> float:
    """The CPU seconds to sweep a ring of 10,000 triangles a little way and list its contacts."""
    query = pliant.ContactQuery()
    keys = {"thickness": THICKNESS, "deforms": deforms, "self_contact": self_contact}
    query.add("ring", shape=ring(125, 40), **keys)
    query.add("other", thickness=THICKNESS, **other)
    rest, moves = query.vertices("ring"), []
    for phase in np.sin(np.arange(40)):
        shift = np.array([2e-5 * phase, 0, 0])
        ripple = 1e-5 * phase * np.sin(100 * rest[:, [1, 2, 0]])
        pose = pliant.Pose(position=shift, rotation=np.eye(3))
        moves.append({"ring": rest + shift + ripple if deforms else pose})
    times = []
    for move in moves:
        start = time.process_time()
        fraction, contacts = query.advance(move), query.contacts()
        times.append(time.process_time() - start)
        assert fraction == 1
        assert len(contacts) > 0
    return float(np.median(times))


def verdict(name: str, measured: float, limit: float) -> bool:
    """Prints a goal, and returns whether it is met."""
    print(f"{name}: {measured:.3g}, at most {limit:g}: {'met' if measured <= limit else 'MISSED'}")
    return measured <= limit


def scaling(largest: int, smooth: bool) -> list[bool]:
    """Prints a row for each size, and judges the largest against the smallest."""
    print("| Triangles | Load, s | Peak bytes a triangle | Step, ms | Swung to, mm |")
    print("|---|---|---|---|---|")
    rows = []
    for cuts in (cuts for cuts in CUTS if 10_000 * cuts**2 <= largest):
        with ProcessPoolExecutor(1) as pool:
            load, memory, step, swung = pool.submit(swing, cuts, smooth).result()
        count = 10_000 * cuts**2
        cells = f"{load:.2f} | {memory / count:.0f} | {1e3 * step:.3f} | {1e3 * swung:.2f}"
        print(f"| {count:,} | {cells} |", flush=True)
        rows.append((load / (count * np.log(count)), memory / count, step))
    return [
        verdict("Growth of loading over n log n", rows[-1][0] / rows[0][0], 1),
        verdict("Bytes a triangle", rows[-1][1], 1000),
        verdict("Growth of a step", rows[-1][2] / rows[0][2], 10),
    ]


def deforming() -> list[bool]:
    """Prints the cost of detection for contacts of three sizes."""
    link = {"rotation": [np.pi / 2, 0, 0], "position": [2 * (RADIUS - WIRE) - THICKNESS, 0, 0]}
    others: dict[str, dict[str, Any]] = {
        "a link": {"shape": ring(125, 40), **link},
        "a ring that lies on it": {
            "shape": ring(125, 40),
            "position": [0, 0, 2 * WIRE + THICKNESS],
        },
        "a sleeve all round it": {"shape": ring(125, 40, wire=WIRE + 1.5 * THICKNESS)},
    }
    print("\n| Against | Rigid, ms | Deforming, ms | With self contact, ms |\n|---|---|---|---|")
    ratios = {}
    for name, other in others.items():
        times = [detect(other, False), detect(other, True, False), detect(other, True, True)]
        print(f"| {name} | " + " | ".join(f"{1e3 * each:.3f}" for each in times) + " |", flush=True)
        ratios[name] = times[1] / times[0]
    return [verdict(f"Deforming over rigid, against {name}", ratios[name], 3) for name in ratios]


def main() -> int:
    """Runs both parts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=1_000_000, help="the most triangles")
    parser.add_argument("--smooth", action="store_true", help="put new vertices on the true torus")
    arguments = parser.parse_args()
    return int(not all([*scaling(max(arguments.largest, 10_000), arguments.smooth), *deforming()]))


if __name__ == "__main__":
    sys.exit(main())
