"""The time and the memory that exports take, against the length of the run.

python benchmarks/exports.py
"""

import os
import sys
import tempfile
from pathlib import Path

SCENE = """
world = {{ duration = {duration}, gravity = [0, 0, 0] }}
solid.block.shape = {{ type = "box", half_extents = [1, 1, 1], cells = 14 }}
solid.block.velocity = [1, 0, 0]
"""


def cost(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a `pliant` command."""
    command = [sys.executable, "-m", "pliant", *map(str, arguments)]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    process = os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet)
    _, status, used = os.wait4(process, 0)
    assert status == 0
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def main() -> None:
    """Prints a table."""
    print("| Frames | Format | CPU time over the run's | Peak memory, MB |\n|---|---|---|---|")
    for steps in 20, 200:
        with tempfile.TemporaryDirectory() as home:
            scene, out = Path(home, "block.toml"), Path(home, "out")
            scene.write_text(SCENE.format(duration=steps / 100))
            whole, _ = cost("run", scene, "--out", out, "--threads", 1)
            for to in "glb", "usda", "pc2", "obj":
                seconds, memory = cost("export", out, "--to", to)
                print(f"| {steps + 1} | {to} | {seconds / whole:.2f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
