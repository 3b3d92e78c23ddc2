"""Seeded scenes of every kind of body, thrown at each other over a floor.

Bodies are 1 mm to 10 m across, of 1 kPa to 1 TPa, up to 10,000 times as heavy as each other, and
move at up to 50 m/s. A body's modulus is drawn from those that are at least twice the pressure of
its own weight, of all the others' weight, and of an impact that gives it all of the scene's energy.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

import pliant

KINDS = ("linear", "quadratic", "filled", "grid", "skeleton", "rigid")
GRAVITY = 9.81
MOST_RATIO = 1e4

Keys = dict[str, Any]


@dataclass
class Draft:
    """A moving body, before its material is chosen."""

    kind: str
    size: float
    keys: Keys
    volume: float
    density: float


@dataclass
class Case:
    """A scene, with what was drawn for it."""

    scene: pliant.Scene
    bodies: dict[str, Draft]
    integrator: str
    #: The energy of its motion at the start, and of its fall to the floor, J.
    energy: float


def spread(random: np.random.Generator, low: float, high: float) -> float:
    """A number that is as likely to be in one decade as in another."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def shape(random: np.random.Generator, kind: str, size: float) -> tuple[Keys, float]:
    """A shape that fits a ball of diameter `size`, and its volume."""
    radius, form = size / 2, random.choice(["box", "box", "sphere", "cylinder"])
    resolution = 0.1 if kind == "quadratic" else 0.2
    if form == "sphere":
        keys: Keys = {"type": "sphere", "radius": radius, "resolution": resolution}
        mesh = pliant.TetMesh.sphere(radius, resolution)
    elif form == "cylinder":
        angle = random.uniform(0.4, 1.2)
        across, length = radius * np.sin(angle), size * np.cos(angle)
        keys = {"type": "cylinder", "radius": across, "length": length, "resolution": resolution}
        mesh = pliant.TetMesh.cylinder(across, length, resolution)
    else:
        half = random.uniform(0.3, 1, 3)
        half *= radius / np.linalg.norm(half)
        cells = [2 if kind == "quadratic" else 3] * 3
        keys = {"type": "box", "half_extents": half, "cells": cells}
        mesh = pliant.TetMesh.box(half, cells)
    if kind == "filled":
        source = pliant.Scene()
        source.add_rigid("source", shape=mesh, kinematic=True)
        skin = pliant.World(source, threads=1)["source"].surface
        keys = {"type": "mesh", "vertices": skin.vertices, "triangles": skin.triangles}
    return keys, mesh.volume


def drafts(random: np.random.Generator, seed: int) -> list[Draft]:
    """Two to four bodies above each other, which close in as they fall."""
    largest, speed = spread(random, 1e-3, 10), min(spread(random, 0.02, 100), 50)
    kinds = [KINDS[seed % len(KINDS)], *random.choice(KINDS, random.integers(1, 4))]
    bodies, height = [], 0.0
    for place, kind in enumerate(random.permutation(kinds)):
        size = max(largest * spread(random, 0.3, 1), 1e-3)
        form, volume = shape(random, kind, size)
        height += size * random.uniform(0.55, 1)
        heading = np.array([0, 0, -1]) + random.normal(size=3) * random.choice([0.02, 0.5])
        keys: Keys = {
            "shape": form,
            "position": [*random.normal(size=2) * 0.15 * size, height],
            "rotation": random.uniform(-np.pi, np.pi, 3),
            "velocity": heading / np.linalg.norm(heading) * speed * (place + 1) / len(kinds),
            "angular_velocity": random.normal(size=3) * min(0.2 * speed / size, 10),
            "friction": random.choice([0, random.uniform(0, 1)], p=[0.15, 0.85]),
        }
        height += size * 0.55
        bodies.append(Draft(str(kind), size, keys, volume, spread(random, 30, 2e4)))
    # One scene in five has the greatest ratio of masses, and none has more.
    heaviest = max(bodies, key=lambda body: body.volume * body.density)
    least = heaviest.volume * heaviest.density / MOST_RATIO
    lightest = min(bodies, key=lambda body: body.volume * body.density)
    for body in bodies:
        is_lightened = body is lightest and seed % 5 == 0
        body.density = max(0 if is_lightened else body.density, least / body.volume)
    return bodies


def energy(body: Draft) -> float:
    """That of its flight and of its fall."""
    speed = np.linalg.norm(body.keys["velocity"])
    fall = GRAVITY * body.keys["position"][2]
    return float(body.volume * body.density * (speed**2 / 2 + fall))


def least_modulus(body: Draft, bodies: list[Draft]) -> float:
    """An energy `U` in a volume `V` is a pressure of `sqrt(2 E U / V)`."""
    weight = GRAVITY * sum(each.volume * each.density for each in bodies)
    impact = 8 * sum(map(energy, bodies)) / body.volume
    return float(max(1e3, 2 * weight / body.volume ** (2 / 3), impact))


def add(
    random: np.random.Generator, scene: pliant.Scene, name: str, body: Draft, least: float
) -> None:
    """Adds a body. One solid in three is as soft as it may be."""
    young = least if random.random() < 1 / 3 else spread(random, least, 1e12)
    material = {"young": young, "poisson": random.uniform(0, 0.49), "density": body.density}
    if body.kind == "rigid":
        scene.add_rigid(name, density=body.density, **body.keys)
    elif body.kind == "skeleton":
        scene.add_skeleton(name, spheres=random.integers(4, 25), material=material, **body.keys)
    else:
        element = "linear" if body.kind == "filled" else body.kind
        cell = body.size / 5 if body.kind in ("filled", "grid") else None
        scene.add_solid(name, material=material, element=element, cell_size=cell, **body.keys)


def case(seed: int) -> Case:
    """The same scene for the same seed."""
    random = np.random.default_rng(seed)
    bodies = drafts(random, seed)
    while max(least_modulus(body, bodies) for body in bodies) > 1e12:
        bodies = drafts(random, seed)
    # The fall takes from a part of a step to a dozen steps.
    top = bodies[-1].keys
    fall = top["position"][2] / (
        np.linalg.norm(top["velocity"]) + np.sqrt(GRAVITY * top["position"][2] / 2)
    )
    step = np.clip(fall / spread(random, 1, 12), 1e-3, 0.05)
    integrator = str(random.choice(["euler", "bdf2"], p=[0.75, 0.25]))
    scene = pliant.Scene(time_step=step, integrator=integrator)
    scene.add_rigid("floor", shape={"type": "plane"}, friction=random.uniform(0, 1))
    if random.random() < 0.4:
        size = max(body.size for body in bodies)
        wall = {"type": "box", "half_extents": np.array([0.02, 3, 3]) * size}
        position = [size * random.uniform(1.1, 1.5), 0, 0]
        scene.add_rigid("wall", shape=wall, position=position, kinematic=True)
    named = {f"{body.kind}{place}": body for place, body in enumerate(bodies)}
    for name, body in named.items():
        add(random, scene, name, body, least_modulus(body, bodies))
    rigid = [name for name, body in named.items() if body.kind == "rigid"]
    if rigid and random.random() < 0.4:
        kind = str(random.choice(["hinge", "ball", "slider"]))
        axis = None if kind == "ball" else random.normal(size=3)
        to = rigid[1] if rigid[1:] else None
        scene.add_joint("joint", type=kind, body=rigid[0], to=to, axis=axis, collide=to and True)
    return Case(scene, named, integrator, sum(map(energy, bodies)))
