"""Runs each scene in Pliant and in its fastest peer, in turn on one thread, and prints a table.

A run of Pliant counts only if its answer is right and nothing penetrates. The exit status is 1 if
one does not, or is short of its goal.

    pip install --group race
    python benchmarks/race.py [CASE ...]
"""

import argparse
import multiprocessing
import os
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

from peers import in_mujoco, in_pliant, in_rapier, scenes
from peers.scoring import score
from peers.timing import Run

Ranges = dict[str, tuple[float, float]]
Entry = tuple[scenes.Scene, Callable[[scenes.Scene], Run]]

CLEAN: Ranges = {"depth": (0, 0), "crossings": (0, 0), "inverted": (0, 0)}
SQUASHED: Ranges = {"lowest": (0.67, 0.73), "rebound": (1.15, 1.4)}
FALLEN: Ranges = {"top": (0.18, 0.85)}


@dataclass
class Case:
    """The peer has the fastest settings that were found for it."""

    ours: Entry
    peer_name: str
    peer: Entry
    right: Ranges
    goal: float


def cases() -> dict[str, Case]:
    """Every case, by name."""
    soft, stiff, pile, chain = scenes.slab(), scenes.slab(1e12), scenes.pile(), scenes.chain()
    beam, coarse = scenes.cantilever(), scenes.cantilever((16, 1, 1))
    ours, mujoco, rapier = in_pliant.run, in_mujoco.run, in_rapier.run
    our_beam = partial(ours, time_step=0.02, damping=0.02)
    their_beam = partial(mujoco, time_step=0.02, damping=0.02, solver="Newton")
    return {
        "slab": Case(
            (soft, ours),
            "MuJoCo",
            (soft, partial(mujoco, time_step=0.01, neo_hookean=True)),
            SQUASHED,
            1.5,
        ),
        "slab-rapier": Case(
            (soft, ours), "Rapier", (soft, partial(rapier, neo_hookean=True)), SQUASHED, 3
        ),
        "slab-stiff": Case(
            (stiff, ours),
            "MuJoCo",
            (stiff, partial(mujoco, solver="Newton", neo_hookean=True)),
            {"lowest": (0.995, 1.01), "last": (0.9999, 1.01)},
            10,
        ),
        "pile": Case((pile, ours), "Rapier", (pile, partial(rapier, skin=0.01)), FALLEN, 2),
        "pile-grid": Case(
            (pile, partial(ours, element="grid", cell_size=0.04)),
            "MuJoCo",
            (pile, partial(mujoco, grid=("trilinear", (5, 5, 5)), penetration_free=True)),
            FALLEN,
            5,
        ),
        "chain": Case(
            (chain, ours),
            "Rapier",
            (chain, partial(rapier, time_step=0.002, skin=0.001, length_unit=0.1)),
            {"widest": (0, 2 * scenes.RING), "pitch": (0.078, 0.081)},
            2,
        ),
        "cantilever": Case(
            (beam, our_beam), "MuJoCo", (beam, their_beam), {"sag": (0.01161, 0.01173)}, 3
        ),
        "cantilever-accurate": Case(
            (coarse, partial(our_beam, element="quadratic")),
            "MuJoCo",
            (beam, partial(their_beam, grid=("quadratic", (8, 1, 1)))),
            {"sag": (0.01442, 0.015)},
            1.5,
        ),
    }


def scored(entry: Entry) -> dict[str, float]:
    """The measures of a run, with its CPU seconds for each simulated one."""
    scene, engine = entry
    run = engine(scene)
    return score(scene, run.frames) | {"cpu": run.cpu}


def race(name: str, case: Case, repeats: int) -> bool:
    """Prints a row, and says whether the case is right and reaches its goal."""
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        runs = list(pool.map(scored, [case.ours, case.peer] * repeats))
    ours, theirs = runs[::2], runs[1::2]
    ratio = statistics.median(b["cpu"] / a["cpu"] for a, b in zip(ours, theirs, strict=True))
    wrong = {
        f"{key} is {run[key]:.5g}"
        for run in ours
        for key, (low, high) in (CLEAN | case.right).items()
        if key in run and not low <= run[key] <= high
    }
    own, other = (statistics.median(run["cpu"] for run in side) for side in (ours, theirs))
    verdict = f"WRONG: {'; '.join(sorted(wrong))}" if wrong else f"{ratio:.2f}"
    peer = f"{case.peer_name} | {other:.2g} | {1e3 * theirs[0]['depth']:.0f}"
    print(f"| `{name}` | {own:.2g} | {peer} | {verdict} | {case.goal:g} |", flush=True)
    return not wrong and ratio >= case.goal


def main() -> int:
    """Races the cases that are named, or all."""
    known = cases()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(known))
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    if unknown := set(args.cases) - set(known):
        parser.error(f"no case is called {', '.join(unknown)}: choose from {', '.join(known)}")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    print("| Case | CPU s per s | Peer | Its CPU s per s | Its depth, mm | Speed over it | Goal |")
    print("|---|---|---|---|---|---|---|")
    results = [race(name, known[name], args.repeats) for name in args.cases or known]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
