"""Steps an engine through a scene, and times the stepping alone."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from .scenes import DURATION, Array

#: Each body's vertices, and the height of the slab's centre.
Frame = tuple[list[Array], float | None]


@dataclass
class Run:
    """Frames at about 100 Hz, and the seconds that a simulated one took."""

    frames: list[Frame]
    cpu: float
    wall: float


def steps_per_frame(time_step: float) -> int:
    """The steps between two frames."""
    return max(1, round(0.01 / time_step))


def timed(time_step: float, step: Callable[[], object], read: Callable[[], Frame]) -> Run:
    """Calls `step` for the whole duration, and `read` for each frame."""
    run, steps = Run([], 0.0, 0.0), steps_per_frame(time_step)
    for _ in range(round(DURATION / time_step / steps)):
        wall, cpu = time.perf_counter(), time.process_time()
        for _ in range(steps):
            step()
        run.wall += (time.perf_counter() - wall) / DURATION
        run.cpu += (time.process_time() - cpu) / DURATION
        run.frames.append(read())
    return run
