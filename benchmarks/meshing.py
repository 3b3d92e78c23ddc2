"""Measures `pliant mesh` at N and 10 N tetrahedra. Exits with 1 if a cost grows over 15 times.

Time is processor time, and memory is the peak resident size. Both are those of the whole program,
so it is the compiled one that is measured: Python's own would flatter the ratios. Needs GNU time.

    cargo build --release
    python benchmarks/meshing.py
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SURFACES = ["surfaces/spot.obj", "characters/human_man.obj", "cad/featuretype.STL"]
LIMIT = 15


def cost(program: Path, surface: Path, tets: int) -> tuple[float, float]:
    """The seconds and megabytes that one run takes."""
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "mesh", surface, "--tets", tets, "--out", Path(folder) / "out.vtu"]
        # A child of this process would start with Python's peak memory as its own.
        timed = ["/usr/bin/time", "--format", "%U %S %M", *map(str, command)]
        run = subprocess.run(timed, capture_output=True, text=True, check=True)
    user, system, kilobytes = map(float, run.stderr.splitlines()[-1].split())
    return user + system, kilobytes / 1024


def main() -> int:
    """Prints a table in Markdown."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "target" / "release" / "pliant")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--tets", type=int, default=20_000, help="N")
    arguments = parser.parse_args()
    print("| Surface | s at N | s at 10 N | Ratio | MB at N | MB at 10 N | Ratio |")
    print("|---" * 7 + "|")
    worst = 0.0
    for name in SURFACES:
        few, many = (
            cost(arguments.program, arguments.data / name, factor * arguments.tets)
            for factor in (1, 10)
        )
        cells = [Path(name).name]
        for small, large in zip(few, many, strict=True):
            cells += [f"{small:.1f}", f"{large:.1f}", f"{large / small:.1f}"]
            worst = max(worst, large / small)
        print("| " + " | ".join(cells) + " |", flush=True)
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
