"""Machines made of the public CAD parts, in the poses in which those mate."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import pliant

GRAVITY = 9.81
Y, Z = (0, 1, 0), (0, 0, 1)


@dataclass(frozen=True)
class Thread:
    """A scene whose body `turning` winds down a right-handed thread along an axis."""

    scene: pliant.Scene
    axis: int
    pitch: float
    turns: float
    """Three, or about as many as it has room for."""


def big_screw(cad: Path, friction: float, **keys: Any) -> Thread:
    """A printed screw that runs down into its fixed nut."""
    scene = pliant.Scene(gravity=[0, -GRAVITY, 0], thickness="30 um")
    keys |= {"scale": 0.01, "friction": friction}
    scene.add_rigid("fixed", shape=cad / "nut-big.obj", kinematic=True, **keys)
    scene.add_rigid("turning", shape=cad / "screw-big.obj", density=8050, **keys)
    return Thread(scene, 1, 0.01325, 3)


def m16(cad: Path, friction: float, **keys: Any) -> Thread:
    """A nut that runs down its fixed bolt, whose thread runs out after 1.4 turns."""
    scene = pliant.Scene(thickness="20 um")
    keys |= {"friction": friction}
    scene.add_rigid("fixed", shape=cad / "m16_bolt.obj", kinematic=True, **keys)
    scene.add_rigid(
        "turning", shape=cad / "m16_nut.obj", density=7850, position=[0, 0, 4e-3], **keys
    )
    return Thread(scene, 2, 0.002, 1.25)


def gears(cad: Path, speed: float, brake: float) -> pliant.Scene:
    """The small NIST gear, driven at a speed, and the medium one, braked by a torque."""
    scene = pliant.Scene()
    motors = {"small": {"speed": speed}, "medium": {"speed": 0, "max_effort": brake}}
    for name, x in [("small", 0.05075), ("medium", 0.02025)]:
        scene.add_rigid(name, shape=cad / f"nist_gear_{name}.obj", friction=0)
        anchor = [x, 0, 0]
        scene.add_joint(name, type="hinge", body=name, anchor=anchor, axis=Z, motor=motors[name])
    return scene


def chain(cad: Path, *, deformable: bool, count: int = 20, scale: float = 0.1) -> pliant.Scene:
    """Steel links that hang slack from a fixed one, the last as heavy as 100 more."""
    scene = pliant.Scene(gravity=[0, -GRAVITY, 0])
    for index in range(count + 2):
        name = {0: "hook", count + 1: "load"}.get(index, f"link{index}")
        keys = {"position": [0, -0.78947 * scale * index, 0], "scale": scale}
        keys["rotation"] = [0, index % 2 * np.pi / 2, 0]
        if index == 0:
            scene.add_rigid(name, shape=cad / "link.obj", kinematic=True, **keys)
        elif deformable and name != "load":
            scene.add_solid(name, shape=cad / "link.msh", material="steel", **keys)
        else:
            density = 7850 * (100 if name == "load" else 1)
            scene.add_rigid(name, shape=cad / "link.obj", density=density, **keys)
    return scene


def feeder(
    cad: Path, count: int = 30, frequency: float = 12, lift: float = 3.5e-3, twist: float = 0.012
) -> pliant.Scene:
    """A bowl that rises and twists together, with brackets dropped around its cone."""
    scene = pliant.Scene(gravity=[0, -GRAVITY, 0], time_step=1 / (16 * frequency))

    def wave(mean: float, amplitude: float) -> dict[str, Any]:
        keys = {"mean": [0, mean, 0], "amplitude": [0, amplitude, 0], "frequency": frequency}
        return {"wave": keys}

    motion = {"position": wave(-0.1, lift), "rotation": wave(0, twist)}
    scene.add_rigid("bowl", shape=cad / "feeder_bowl.obj", kinematic=True, friction=0.2, **motion)
    random = np.random.default_rng(1)
    for index in range(count):
        angle, level = 2 * np.pi * index / 10, index // 10
        position = [0.22 * np.cos(angle), 0.14 * level, 0.22 * np.sin(angle)]
        pose = {"position": position, "rotation": random.uniform(0, 2 * np.pi, 3)}
        scene.add_rigid(f"item{index}", shape=cad / "feeder_item.obj", friction=0.3, **pose)
    return scene
