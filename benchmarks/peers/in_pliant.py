"""A scene in Pliant, with the solver's default settings."""

from typing import Any

import numpy as np

import pliant

from .scenes import SLAB_HALF, SLAB_HEIGHT, SLAB_MASS, Scene
from .timing import Frame, Run, timed


def build(scene: Scene, time_step: float, damping: float, **solid: Any) -> pliant.Scene:
    """Solids do not meet themselves, as they do not in the peers."""
    built = pliant.Scene(time_step=time_step)
    material = {
        "young": scene.young,
        "poisson": scene.poisson,
        "density": scene.density,
        "damping_time": damping,
    }
    for index, (points, cells) in enumerate(scene.bodies):
        name, friction = f"body{index}", scene.friction
        if scene.name == "chain":
            shape = {"type": "mesh", "vertices": points, "triangles": cells}
            built.add_rigid(
                name, shape=shape, density=scene.density, friction=friction, kinematic=index == 0
            )
        else:
            shape = {"type": "mesh", "vertices": points, "tets": cells}
            built.add_solid(
                name, shape=shape, material=material, friction=friction, self_contact=False, **solid
            )
    if scene.name == "cantilever":
        built.add_pin("root", body="body0", select={"box": [[-1e-6, -1, -1], [1e-6, 1, 1]]})
    if scene.has_floor:
        built.add_rigid("floor", shape={"type": "plane"}, friction=scene.friction)
    if scene.name == "slab":
        built.add_rigid(
            "slab",
            shape={"type": "box", "half_extents": SLAB_HALF},
            mass=SLAB_MASS,
            position=[0, 0, SLAB_HEIGHT],
            friction=scene.friction,
        )
        built.add_joint("guide", type="slider", body="slab", axis=[0, 0, 1])
    return built


def run(
    scene: Scene, time_step: float = 0.01, damping: float = 0.002, threads: int = 1, **solid: Any
) -> Run:
    """Other keywords are keys of the solids."""
    world = pliant.World(build(scene, time_step, damping, **solid), threads=threads)

    def read() -> Frame:
        bodies = [np.array(world[f"body{i}"].positions) for i in range(len(scene.bodies))]
        return bodies, world["slab"].center_of_mass[2] if scene.name == "slab" else None

    return timed(time_step, world.step, read)
