"""Measures the grid's solver on a human at three cell sizes, each in a process of its own.

The body has a Young's modulus of 100 kPa and a Poisson's ratio of 0.45, and its soles are pinned.

- Iterations: of conjugate gradients, over all of Newton's steps, to solve a frame under a
  thousandth of gravity from rest to a relative residual of 1e-4.
- Frames: the next three, of 1/24 s at the default tolerance, while the soles are shaken.
- Memory: the peak of the process, less what it held before the scene was built.

    python benchmarks/multigrid.py ../shared/data/characters/human_man.obj
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import pliant

CELL_SIZES = [0.0213, 0.0099, 0.00478]
JACOBI = {"levels": 1, "bottom_iterations": 1}
FRAMES = 3


class Result(NamedTuple):
    """What one run measured."""

    cells: int
    iterations: int
    residual: float
    frame_iterations: float
    frame_seconds: float
    peak_bytes: int


def peak_bytes() -> int:
    """The most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def run(path: Path, cell_size: float, multigrid: dict[str, Any], threads: int) -> Result:
    """Builds the body and takes its frames."""
    before = peak_bytes()
    scene = pliant.Scene(time_step=1 / 24, gravity=[0, -0.00981, 0], tolerance=1e-4)
    scene.add_solid(
        "man",
        shape=str(path),
        element="grid",
        cell_size=cell_size,
        material={"young": 1e5, "poisson": 0.45, "density": 1000},
        self_contact=False,
        multigrid=multigrid,
    )
    scene.add_pin("soles", body="man", select={"box": [[-1, -1, -1], [1, 0.03, 1]]})
    world = pliant.World(scene, threads=threads)
    first = world.step()
    world.set("world.tolerance", 1e-3)
    world.set("pin.soles.offset", {"wave": {"amplitude": [0.01, 0.01, 0], "frequency": 1}})
    clock = time.process_time if threads == 1 else time.perf_counter
    start = clock()
    iterations = world.step(FRAMES).linear_iterations / FRAMES
    seconds, memory = (clock() - start) / FRAMES, peak_bytes() - before
    assert np.isfinite(world["man"].center_of_mass).all()
    cells = len(world["man"].mesh.tets) // 6
    return Result(cells, first.linear_iterations, first.residual, iterations, seconds, memory)


def main() -> None:
    """Prints a row for each size, and one for Jacobi's preconditioner at the second."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path, help="human_man.obj")
    parser.add_argument("--sizes", type=int, default=3, choices=[1, 2, 3], help="how many")
    parser.add_argument("--threads", type=int, default=1, help="above 1, times are wall times")
    parser.add_argument("--no-jacobi", action="store_true")
    args = parser.parse_args()
    cases: list[tuple[str, float, dict[str, Any]]]
    cases = [("multigrid", size, {}) for size in CELL_SIZES[: args.sizes]]
    if args.sizes > 1 and not args.no_jacobi:
        cases.append(("Jacobi", CELL_SIZES[1], JACOBI))
    print(
        "| Preconditioner | Cells | Iterations | Residual | Iterations a frame | s a frame "
        "| µs a cell | Bytes a cell |\n" + "|---" * 8 + "|"
    )
    for name, cell_size, multigrid in cases:
        with ProcessPoolExecutor(1) as pool:
            own = pool.submit(run, args.mesh, cell_size, multigrid, args.threads).result()
        print(
            f"| {name} | {own.cells:,} | {own.iterations} | {own.residual:.1e} "
            f"| {own.frame_iterations:.1f} | {own.frame_seconds:.2f} "
            f"| {1e6 * own.frame_seconds / own.cells:.1f} | {own.peak_bytes // own.cells:,} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
