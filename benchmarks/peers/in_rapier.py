"""A scene in Rapier, by the Rust program in `rapier`, which is built on first use."""

import json
import subprocess
from pathlib import Path

import numpy as np

from .scenes import DURATION, SLAB_HEIGHT, SLAB_MASS, Scene, lumped_masses
from .timing import Run, steps_per_frame


def run(
    scene: Scene,
    time_step: float = 0.01,
    neo_hookean: bool = False,
    skin: float = 0.005,
    length_unit: float = 1.0,
) -> Run:
    """Solids take its solver of constraints, which is the faster of its two."""
    is_rigid = scene.name == "chain"
    bodies = [
        {
            "points": points.tolist(),
            "cells": cells.tolist(),
            "masses": [] if is_rigid else lumped_masses(points, cells, scene.density).tolist(),
        }
        for points, cells in scene.bodies
    ]
    every = steps_per_frame(time_step)
    job = vars(scene) | {
        "bodies": bodies,
        "pinned": None,
        "time_step": time_step,
        "every": every,
        "frames": round(DURATION / time_step / every),
        "neo_hookean": neo_hookean,
        "skin": skin,
        "length_unit": length_unit,
        "slab_height": SLAB_HEIGHT,
        "slab_mass": SLAB_MASS,
    }
    printed = subprocess.run(
        ["cargo", "run", "--quiet", "--release", "--locked"],
        cwd=Path(__file__).parent / "rapier",
        input=json.dumps(job),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    answer = json.loads(printed.stdout)
    frames = [([np.array(own, float) for own in each], slab) for each, slab in answer["frames"]]
    return Run(frames, answer["cpu"] / DURATION, answer["wall"] / DURATION)
