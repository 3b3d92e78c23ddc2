"""A run with every kind of body, and what a world that steps by itself says of them."""

import importlib
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import meshio
import numpy as np
import pytest
from scipy.spatial import KDTree

import pliant

RATE, FRAMES = 50, 6
# The bodies whose files are in millimetres.
IN_MM = ("filled", "grid", "tumbler", "worm")
SCENE = """
[world]
time_step = 0.01
duration = 0.1
frame_rate = 50

[rigid.floor]
shape = { type = "plane" }

[solid.tets]
shape = { type = "box", half_extents = [0.05, 0.04, 0.03], cells = 2 }
material = { young = 1e5, poisson = 0.3, density = 1000, yield_strength = 1e6 }
position = [0, 0, 0.05]
rotation = [0.1, 0.2, 0.3]

[solid.filled]
shape = "soup.obj"
mesh_unit = "mm"
cell_size = 0.03
material = { young = 1e5, poisson = 0.3, density = 1000 }
position = [0.3, 0, 0.02]
rotation = [0.1, 0, 0]

[solid.grid]
shape = "soup.obj"
mesh_unit = "mm"
element = "grid"
cell_size = 0.03
scale = [2, 1, 1]
material = "rubber"
position = [0.8, 0, 0.3]
angular_velocity = [3, 0, 0]

[solid.cloaked]
shape = { type = "box", half_extents = [0.05, 0.05, 0.05] }
driven = { shape = { type = "sphere", radius = 0.04, resolution = 0.1 } }
material = "rubber"
position = [0, 0.3, 0.06]

[solid.ten]
element = "quadratic"
material = "rubber"
position = [0, 0.6, 0.3]
shape = "ten.vtu"

[rigid.tumbler]
shape = "soup.obj"
mesh_unit = "mm"
position = [0.3, 0.4, 0.4]
rotation = [0.3, 0.2, 0.1]
angular_velocity = [5, 10, 40]

[rigid.lift]
shape = { type = "box", half_extents = [0.05, 0.05, 0.01] }
kinematic = true
position = { keys = [[0, [0.6, 0.6, 0.1]], [0.1, [0.6, 0.6, 0.2]]] }

[rigid.flap]
shape = { type = "mesh", vertices = [[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0]], triangles = [[0, 1, 2]] }
kinematic = true
position = [0.9, 0.6, 0.1]
frames.rate = 10
frames.positions = [[[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0]], [[0, 0, 0], [0.1, 0, 0.1], [0, 0.1, 0]]]

[skeleton.worm]
nodes = [
    { position = [0.02, 0.03, 0.02], radius = 0.01, fixed = true },
    { position = [0.06, 0.03, 0.02], radius = 0.01 },
]
links = [{ nodes = [0, 1] }]
material = { young = 1e4, poisson = 0.3, density = 1000 }
skin = "soup.obj"
mesh_unit = "mm"
position = [0.3, 0.9, 0.3]
"""


def soup():
    """A box in millimetres. No two triangles share a vertex, and the order is shuffled."""
    scene = pliant.Scene()
    scene.add_rigid("box", shape={"type": "box", "half_extents": [0.04, 0.03, 0.02]})
    surface = pliant.World(scene, threads=1)["box"].surface
    corners = 1000 * surface.vertices[surface.triangles].reshape(-1, 3) + np.array([40, 30, 20])
    order = np.random.default_rng(1).permutation(len(corners))
    return corners[order].round(), np.argsort(order).reshape(-1, 3)


def write_obj(path, vertices, triangles):
    lines = [f"v {x} {y} {z}" for x, y, z in vertices]
    path.write_text("\n".join(lines + [f"f {a} {b} {c}" for a, b, c in np.add(triangles, 1)]))


def read_pc2(path):
    """As the format is specified: frames x points x 3."""
    data = path.read_bytes()
    version, points, start, sampling, frames = np.frombuffer(data, "<i4,<i4,<f4,<f4,<i4", 1, 12)[0]
    assert (data[:12], version, start, sampling) == (b"POINTCACHE2\0", 1, 0, 1)
    return np.frombuffer(data, "<f4", offset=32).reshape(frames, points, 3)


def program(*arguments, status=0):
    command = [sys.executable, "-m", "pliant", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def missing(tool):
    """Ends a test that needs a tool which is not installed."""
    if os.environ.get("PLIANT_REQUIRE_DATA"):
        pytest.fail(f"PLIANT_REQUIRE_DATA is set, but {tool} is missing")
    pytest.skip(f"{tool} is missing")


def require(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        missing(module)


@dataclass
class Zoo:
    home: Path
    """The scene's folder, with the run in `out`."""
    shapes: dict
    """For each body but the floor, its own vertices in each frame."""
    world: pliant.World
    """At the end of the run."""

    @classmethod
    def make(cls, home):
        vertices, triangles = soup()
        write_obj(home / "soup.obj", vertices, triangles)
        corners = 0.1 * np.eye(4, 3, -1)
        mids = corners[[[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]]].mean(1)
        meshio.write_points_cells(
            home / "ten.vtu", np.vstack([corners, mids]), {"tetra10": [range(10)]}
        )
        (home / "zoo.toml").write_text(SCENE)
        program("run", home / "zoo.toml", "--out", home / "out", "--threads", 1)
        world = pliant.World(pliant.Scene.load(home / "zoo.toml"), threads=1)
        worm = world["worm"]
        _, welded = KDTree(worm.surface.vertices).query(vertices / 1000 + worm.frame.position)

        def own(body):
            if body.kind == "skeleton":
                return body.surface.vertices[welded]
            return body.driven_positions if body.kind == "solid" else body.positions

        shapes = {name: [own(world[name])] for name in world if name != "floor"}
        for _ in range(FRAMES - 1):
            world.step(2)
            for name, frames in shapes.items():
                frames.append(own(world[name]))
        return cls(home, {name: np.array(frames) for name, frames in shapes.items()}, world)
