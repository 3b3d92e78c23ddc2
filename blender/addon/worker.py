"""The process that bakes. It runs in Blender's Python, without Blender, in a bake's folder.

It reads `plan.json` and `scene.toml`, writes point caches to `cache/`, and prints a line of JSON
for each event. When its input closes, whether by Cancel or by the end of Blender, it saves a
checkpoint after the frame in hand, and stops.
"""

import json
import os
import struct
import sys
import threading
import time
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

import pliant

Array = NDArray[Any]

CHECKPOINT = Path("checkpoint.pliant")
CHECKPOINT_SECONDS = 10.0
# A PC2 file: its signature, version, points, first frame, frames between samples, and samples.
HEADER = struct.Struct("<12siiffi")


def tell(**event: Any) -> None:
    """Prints an event for the add-on."""
    print(json.dumps(event), flush=True)


def nearest(queries: Array, points: Array) -> Array:
    """For each query, the index of the nearest point.

    The queries are halved again and again, and each half keeps the points that can be nearest.
    """
    found = np.zeros(len(queries), int)
    pending = [(np.arange(len(queries)), np.arange(len(points)))]
    while pending:
        own, near = pending.pop()
        low, high = queries[own].min(axis=0), queries[own].max(axis=0)
        offsets, half = abs(points[near] - (low + high) / 2), (high - low) / 2
        sure = ((offsets + half) ** 2).sum(axis=1).min()
        near = near[((offsets - half).clip(0) ** 2).sum(axis=1) <= sure]
        if len(own) <= 32:
            distances = ((queries[own, None] - points[near]) ** 2).sum(axis=2)
            found[own] = near[distances.argmin(axis=1)]
        else:
            order = own[queries[own, half.argmax()].argsort()]
            pending += [(part, near) for part in np.array_split(order, 2)]
    return found


class Output:
    """An object's caches: its points in its own coordinates and, for a solid, their stress."""

    def __init__(self, plan: dict[str, Any], entry: dict[str, Any]) -> None:
        self.name, self.stem, self.count = entry["body"], entry["stem"], entry["vertices"]
        self.unit, self.frames = plan["unit"], plan["frames"]
        self.to_local = np.load(f"{self.stem}.to_local.npy")
        self.carried = np.load(f"{self.stem}.points.npy") if entry["is_rigid"] else None
        kinds = ["pc2"] if entry["is_rigid"] else ["pc2", "stress.pc2"]
        self.paths = [Path("cache", f"{self.stem}.{kind}") for kind in kinds]
        self.files: list[BinaryIO] = []
        self.nearest_file = Path(f"{self.stem}.nearest.npy")

    def size(self, frames: int) -> int:
        """The bytes of a cache with this many frames."""
        return int(HEADER.size + 12 * self.count * frames)

    def has(self, frames: int) -> bool:
        """Whether an earlier run left this many frames."""
        needed = dict.fromkeys(self.paths, self.size(frames))
        if self.carried is None:
            needed[self.nearest_file] = 8 * self.count
        return all(path.is_file() and path.stat().st_size >= size for path, size in needed.items())

    def open(self, world: pliant.World, kept: int, stack: ExitStack) -> None:
        """Readies its files to take the frames after the first `kept`."""
        for path in self.paths:
            path.parent.mkdir(exist_ok=True)
            file = stack.enter_context(path.open("r+b" if kept else "wb"))
            file.write(HEADER.pack(b"POINTCACHE2", 1, self.count, 0, 1, self.frames))
            file.truncate(file.seek(self.size(kept)))
            self.files.append(file)
        if self.carried is None:
            body = world[self.name]
            if not kept:
                closest = nearest(body.driven_positions, body.surface.vertices)
                np.save(self.nearest_file, closest.astype(np.int64))
            self.nearest = np.load(self.nearest_file)

    def record(self, world: pliant.World, frame: int) -> None:
        """Appends a frame."""
        body, matrix = world[self.name], self.to_local[frame]
        if self.carried is None:
            points = body.driven_positions / self.unit
            stress = body.surface_stress[self.nearest]
            normal, shear = stress[:, :3] - stress[:, :3].mean(axis=1)[:, None], stress[:, 3:]
            rows = np.zeros((self.count, 3), "<f4")
            rows[:, 0] = np.sqrt(1.5 * (normal**2).sum(axis=1) + 3 * (shear**2).sum(axis=1))
            self.files[1].write(rows.tobytes())
        else:
            points = self.carried @ body.rotation.T + body.position / self.unit
        self.files[0].write((points @ matrix[:3, :3].T + matrix[:3, 3]).astype("<f4").tobytes())

    def sync(self) -> None:
        """Makes sure that the disk has every frame so far."""
        for file in self.files:
            file.flush()
            os.fsync(file.fileno())

    def high_stress(self) -> float:
        """The stress that a fiftieth of the points exceed, at most, in any frame."""
        if self.carried is not None:
            return 0.0
        frames = np.memmap(self.paths[1], "<f4", "r", HEADER.size, (self.frames, self.count, 3))
        return max(float(np.quantile(frame[:, 0], 0.98)) for frame in frames)


def start(substeps: int, outputs: list[Output], threads: int | None) -> tuple[pliant.World, int]:
    """The world, and how many frames are done: those up to a sound checkpoint, or else none."""
    if CHECKPOINT.is_file():
        try:
            world = pliant.World.resume(CHECKPOINT, threads=threads)
        except pliant.Error:
            pass
        else:
            done = round(world.time / (world.time_step * substeps)) + 1
            if all(output.has(done) for output in outputs):
                tell(resumed=done)
                return world, done
        tell(warning="The checkpoint was damaged, so the bake started again")
        CHECKPOINT.unlink()
    return pliant.World(pliant.Scene.load("scene.toml"), threads=threads), 0


def bake(threads: int | None, cancelled: threading.Event) -> None:
    """Bakes until the last frame, or until it is cancelled."""
    plan = json.loads(Path("plan.json").read_bytes())
    outputs = [Output(plan, entry) for entry in plan["outputs"]]
    world, kept = start(plan["substeps"], outputs, threads)
    for text in world.warnings:
        tell(warning=text)
    with ExitStack() as stack:
        for output in outputs:
            output.open(world, kept, stack)
        saved = time.monotonic()
        for frame in range(kept, plan["frames"]):
            if frame:
                world.step(plan["substeps"])
            for output in outputs:
                output.record(world, frame)
            tell(done=frame + 1)
            stops = cancelled.is_set()
            if stops or time.monotonic() - saved > CHECKPOINT_SECONDS:
                for output in outputs:
                    output.sync()
                world.save(CHECKPOINT)
                saved = time.monotonic()
            if stops:
                return
        for output in outputs:
            output.sync()
    tell(finished=True, stress=max(output.high_stress() for output in outputs))


def main() -> None:
    """Takes the number of threads as its last argument."""
    cancelled = threading.Event()

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        cancelled.set()

    warnings.simplefilter("ignore", pliant.SceneWarning)
    threading.Thread(target=watch, daemon=True).start()
    try:
        bake(int(sys.argv[-1]) or None, cancelled)
    except pliant.Error as error:
        tell(error=str(error), key=error.key, bodies=error.bodies, vertices=error.vertices)
    except OSError as error:
        tell(error=f"the cache could not be written: {error}", key=None, bodies=[], vertices=[])


if __name__ == "__main__":
    main()
