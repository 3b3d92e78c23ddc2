"""Flesh on three public characters: `python benchmarks/characters.py DATA [NAME...] [--out DIR]`.

Each is a grid on a bone set in from its animated skin, with self contact. Every frame is checked
for crossing by the IPC Toolkit.
"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import pliant
from inspection import Points, surfaces_cross
from skinning import fist_frames

RATE = 60
FLESH = {"young": "20 kPa", "poisson": 0.45, "density": 1000, "damping_time": "5 ms"}
CELL_SIZES = {"man": 0.02, "fox": 0.03, "hand": 0.005}
DURATIONS = {"man": 2.4, "fox": 1.6, "hand": 2.3}


@dataclass(frozen=True)
class Performance:
    """A character's skin in each frame, the first at rest, and what it took."""

    frames: Points
    triangles: Any
    crossings: int
    most_contacts: int
    final_contacts: int
    most_inverted: int
    seconds_per_frame: float


def scene(characters: Path, name: str, cell_size: float) -> pliant.Scene:
    """A walk, a run or a fist."""
    # A clip does not begin in the rest pose, so the bone takes hold before it plays.
    clip = {"loop": True, "start": 0.4}
    bone: dict[str, Any] = {"inset": "3 cm", "frequency": {"keys": [[0, 0], [0.1, 3], [0.4, 15]]}}
    keys: dict[str, Any]
    if name == "man":
        keys = {"shape": characters / "CesiumMan.glb", "bone": bone | {"frames": clip}}
    elif name == "fox":
        bone["frames"] = clip | {"clip": "Run"}
        keys = {"shape": characters / "Fox/Fox.gltf", "mesh_unit": "cm", "bone": bone}
    else:
        shape = characters / "hand_skinned.glb"
        frames = {"positions": fist_frames(shape), "rate": 30}
        keys = {"shape": shape, "bone": {"inset": "5 mm", "frames": frames, "frequency": 30}}
    built = pliant.Scene(time_step=1 / RATE)
    built.add_solid(name, element="grid", cell_size=cell_size, material=FLESH, **keys)
    return built


def perform(characters: Path, name: str, cell_size: float, duration: float) -> Performance:
    """Runs one, on one thread."""
    world = pliant.World(scene(characters, name, cell_size), threads=1)
    body, triangles = world[name], world[name].surface.triangles
    frames, contacts, inverted, spent = [body.surface.vertices], [], [], 0.0
    for _ in range(round(duration * RATE)):
        start = time.process_time()
        contacts.append(world.step().contacts)
        spent += time.process_time() - start
        frames.append(body.surface.vertices)
        inverted.append(body.inverted_elements)
    crossings = sum(surfaces_cross([(frame, triangles)], own=True) for frame in frames)
    counts = (crossings, max(contacts), contacts[-1], max(inverted))
    return Performance(np.array(frames), triangles, *counts, spent / len(contacts))


def render(performance: Performance, path: Path, direction: tuple[float, float, float]) -> None:
    """Draws twelve of its frames."""
    import pyvista

    plotter = pyvista.Plotter(off_screen=True, shape=(2, 6), window_size=[1800, 800])
    for place, frame in enumerate(np.linspace(0, len(performance.frames) - 1, 12, dtype=int)):
        plotter.subplot(*divmod(place, 6))
        skin = pyvista.PolyData.from_regular_faces(performance.frames[frame], performance.triangles)
        plotter.add_mesh(skin, color="peachpuff")
        plotter.add_text(f"{frame / RATE:.2f} s", font_size=9)
        plotter.view_vector(direction)
    plotter.screenshot(path)


def main() -> int:
    """Returns 1 if anything crossed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public meshes")
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(CELL_SIZES)}")
    parser.add_argument("--out", type=Path, help="a folder for pictures, which need pyvista")
    arguments = parser.parse_args()
    crossings = 0
    for name in arguments.names or CELL_SIZES:
        run = perform(arguments.data / "characters", name, CELL_SIZES[name], DURATIONS[name])
        crossings += run.crossings
        print(
            f"{name}: {run.crossings} of {len(run.frames)} frames cross; up to {run.most_contacts} "
            f"contacts and {run.most_inverted} inverted cells; "
            f"{run.seconds_per_frame:.2f} s a frame",
            flush=True,
        )
        if arguments.out:
            arguments.out.mkdir(parents=True, exist_ok=True)
            direction = (-1, -0.5, 0.2) if name == "hand" else (1, -0.6, 0.2)
            render(run, arguments.out / f"{name}.png", direction)
    return int(crossings > 0)


if __name__ == "__main__":
    raise SystemExit(main())
