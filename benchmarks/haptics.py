"""The processor time of a haptic tick: python benchmarks/haptics.py [DATA].

A tick is timed from Python, with the copy of its motion into the world, while the probe presses and
strokes. The explicit integrator is given every advantage: its links are linear and undamped, it has
no probe, and a step costs only one product with a sparse matrix.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse  # type: ignore[import-untyped]
from scipy.sparse.linalg import eigsh  # type: ignore[import-untyped]

import pliant


def organ(file: Path, spheres: int, material: str) -> pliant.World:
    """The file's surface, 0.2 m across, held by its lowest nodes."""
    source = pliant.Scene()
    source.add_rigid("source", shape=str(file), kinematic=True)
    surface = pliant.World(source, threads=1)["source"].surface
    vertices = surface.vertices * 0.2 / np.ptp(surface.vertices, axis=0).max()
    shape: dict[str, Any] = {"type": "mesh", "vertices": vertices, "triangles": surface.triangles}
    scene = pliant.Scene(gravity=[0, 0, 0])
    scene.add_skeleton("organ", shape=shape, spheres=spheres, material=material)
    scene.add_probe("tip", body="organ", radius=0.005, friction=0.3)
    world = pliant.World(scene, threads=1)
    heights = world["organ"].positions[:, 2]
    world["organ"].set_fixed(heights < np.quantile(heights, 0.1))
    return world


def tick_times(world: pliant.World) -> list[float]:
    """Of the ticks in which the probe touches, s."""
    vertices = world["organ"].surface.vertices
    top = vertices[vertices[:, 2].argmax()]
    offsets = [[0, 0, 0.007], [0, 0, 0], [0.005, 0, -0.002], [-0.005, 0.003, -0.002], [0, 0, 0.007]]
    device = pliant.ScriptedDevice([(0.25 * i, top + own) for i, own in enumerate(offsets)])
    loop, times = pliant.HapticLoop(world, "tip"), []
    for position in device.positions.tolist():
        start = time.thread_time()
        force = loop.tick(position)
        times += [time.thread_time() - start] * bool(force.any())
    return times


def explicit(body: pliant.Body) -> tuple[float, float]:
    """The largest stable step of symplectic Euler, and the time that a millisecond then takes."""
    positions, blocks, eye, zero = body.positions, [], np.eye(3), np.zeros((3, 3))
    for (a, b), constants in zip(body.links, body.link_stiffnesses, strict=True):
        span = positions[b] - positions[a]
        along, swing = span / np.linalg.norm(span), np.cross(eye, span) / (span @ span)
        across, none = eye - np.outer(along, along), np.zeros(3)
        strains = np.vstack(
            [
                np.hstack([-along, none, along, none]),
                np.hstack([-swing, -across, swing, zero]),
                np.hstack([-swing, zero, swing, -across]),
                np.hstack([none, -along, none, along]),
            ]
        )
        blocks.append(strains.T * np.repeat(constants, [1, 6, 1]) @ strains)
    rows = (6 * body.links[:, :, None] + np.arange(6)).reshape(-1, 12)
    places = np.repeat(rows, 12, axis=1).ravel(), np.tile(rows, 12).ravel()
    masses = np.repeat(np.stack([body.vertex_masses, body.inertias], 1), 3)
    scale = sparse.diags(np.repeat(~body.fixed, 6) / np.sqrt(masses))
    matrix = (scale @ sparse.csr_matrix((np.ravel(blocks), places)) @ scale).tocsr()
    step = 2 / np.sqrt(eigsh(matrix, 1, tol=1e-4, return_eigenvectors=False)[0])
    start = time.thread_time()
    for _ in range(200):
        matrix @ masses
    return step, (time.thread_time() - start) / 200 * max(1, 1e-3 / step)


if __name__ == "__main__":
    data = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "shared/data"
    liver, spot = data / "tets/liver2.msh", data / "surfaces/spot.obj"
    cases = [(liver, 200, own) for own in ("soft_tissue", "rubber", "steel")]
    cases += [(spot, 200, "soft_tissue")] + [(liver, n, "soft_tissue") for n in (500, 1000, 2000)]
    print(
        "| Body | Spheres | Material | Median, ms | 99%, ms | Explicit step, µs | Explicit / tick |"
    )
    print("|---" * 7 + "|")
    for file, spheres, material in cases:
        world = organ(file, spheres, material)
        step, cost = explicit(world["organ"])
        median, worst = np.percentile(tick_times(world), [50, 99])
        figures = f"{1e3 * median:.2f} | {1e3 * worst:.2f} | {1e6 * step:.3g} | {cost / median:.2g}"
        print(f"| {file.stem} | {spheres} | {material} | {figures} |", flush=True)
