"""Painted stiffness, and the pull of a target, against closed forms."""

import numpy as np
import pytest

import pliant
from scenes.bodies import NO_GRAVITY, box, layer, material

each_element = pytest.mark.parametrize("element", ["linear", "quadratic", "grid"])


@each_element
def test_v24_a_beam_of_two_stiffnesses(element, figure):
    mesh = pliant.TetMesh.box([0.05, 0.005, 0.005], [100, 1, 1])
    young = np.where(mesh.vertices[:, 0] < 1e-9, 1e6, 1e7)
    scene = pliant.Scene(gravity=NO_GRAVITY)
    scene.add_solid(
        "beam",
        shape=mesh,
        material=material({"map": young}, poisson=0),
        element=element,
        cell_size=0.001 if element == "grid" else None,
    )
    scene.add_pin("root", body="beam", select=layer(0, -0.05))
    scene.add_load("pull", body="beam", select=layer(0, 0.05), force=[0.1, 0, 0])
    world = pliant.World(scene, threads=1)

    def extension():
        world.step(8)
        return 1000 * world["beam"].displacements[mesh.vertices[:, 0] > 0.0499, 0].mean()

    figure.near("halves of 1 and 10 MPa, mm", extension(), 0.055, 0.03)
    world.set("solid.beam.material.young", {"keys": [[0.08, "5 MPa"], [0.1, "1 MPa"]]})
    figure.near("1 MPa throughout, mm", extension(), 0.1, 0.03)


def approach(element, damping_ratio, steps):
    """The distance covered at each step, mm, by a body that starts 10 mm from its target."""
    mesh = pliant.TetMesh.box(0.05 * np.ones(3), [2, 2, 2])
    goal = {"type": "mesh", "vertices": mesh.vertices + np.array([0.01, 0, 0]), "tets": mesh.tets}
    scene = pliant.Scene(gravity=NO_GRAVITY, time_step=1e-3)
    scene.add_solid(
        "body",
        shape=box(0.1, 2),
        material=material(1e5),
        element=element,
        cell_size=0.05 if element == "grid" else None,
        target={"shape": goal, "frequency": "2 Hz", "damping_ratio": damping_ratio},
    )
    world = pliant.World(scene, threads=1)
    covered = []
    for _ in range(steps):
        world.step()
        covered.append(1000 * world["body"].center_of_mass[0])
    return np.array(covered)


@each_element
def test_v25_a_critically_damped_target(element, figure):
    covered = approach(element, 1, 700)
    figure.near("covered after 0.25 s, mm", covered[249], 8.21, 0.02)
    figure.below("furthest, mm", covered.max(), 10)


@each_element
def test_v25_a_lightly_damped_target(element, figure):
    figure.between("first overshoot, %", 10 * approach(element, 0.1, 300).max() - 100, 70, 76)
