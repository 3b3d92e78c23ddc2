"""Points on points and edges on edges: Erleben's ten scenes, and a ledge. All are frictionless."""

import meshio
import numpy as np
import pytest

import pliant
from scenes import meshes
from scenes.bodies import GRAVITY, RIGID, add_block, box, each_stiffness, material
from scenes.measures import assert_clear, checked_steps, energy, run_checked

SCENES = [
    "cubeCliff",
    "cubeInternalEdges",
    "spikeCrack",
    "spikeHole",
    "spikePlane",
    "spikeSpike",
    "spikeWedge",
    "wedgeCrack",
    "wedgePlane",
    "wedgeWedgo",
]
DOWN = np.array([0, -GRAVITY, 0])
PULL = np.array([GRAVITY / 2, 0, 0])
# Energy is counted as a height through which the body is lifted. This much is rounding, in metres.
ROUNDING = 1e-9


def read_settings(path):
    """The words of each line by the first of them, up to the section for other solvers."""
    lines = [line.split() for line in path.read_text().partition("\nsection")[0].splitlines()]
    return {words[0]: words[1:] for words in lines if words}


def falling_shape(data, settings):
    [file] = [key for key in settings if key.endswith(".msh")]
    mesh = meshio.read(data / file.replace("input/tetMeshes", "tets"), "gmsh")
    # No scene moves or scales its shape, and the only rotation is a half turn about x.
    flip = {"0": [1, 1, 1], "180": [1, -1, -1]}[settings[file][3]]
    vertices = mesh.points * flip
    vertices = (
        (vertices - vertices.min(0)) * float(settings["size"][0]) / np.ptp(vertices, axis=0).max()
    )
    # Both scripts, `fall` and `dragright`, begin by lifting the body by half its diagonal.
    vertices[:, 1] += np.linalg.norm(np.ptp(vertices, axis=0)) / 2
    return meshes.tet_shape(vertices, mesh.cells_dict["tetra"])


def obstacle_shape(data, settings):
    file, *numbers = settings["meshCO"][:5]
    *position, size = map(float, numbers)
    if file.endswith("/plane.obj"):
        # The data lacks this file: a level square stands in for it.
        square = meshes.sheet([1, 1], [1, 1])
        vertices, triangles = square["vertices"][:, [1, 2, 0]], square["triangles"]
    else:
        mesh = meshio.read(data / file.replace("input/triMeshes", "surfaces"))
        vertices, triangles = mesh.points, mesh.cells_dict["triangle"]
    vertices = (vertices - vertices.mean(0)) * size / np.ptp(vertices, axis=0).max() + position
    return meshes.triangle_shape(vertices, triangles)


def erleben_scene(data, settings):
    young, poisson = map(float, settings["stiffness"])
    made_of = material(
        young, poisson=poisson, density=float(settings["density"][0]), model="corotated"
    )
    scene = pliant.Scene(gravity=DOWN, time_step=float(settings["time"][1]))
    scene.add_solid("body", shape=falling_shape(data, settings), material=made_of, friction=0)
    scene.add_rigid("obstacle", shape=obstacle_shape(data, settings), kinematic=True, friction=0)
    return scene


@pytest.mark.parametrize("name", SCENES)
def test_v16_erleben(figure, data, name):
    settings = read_settings(data / "surfaces/erleben/scenes" / f"{name}CO.txt")
    duration, time_step = map(float, settings["time"])
    world = pliant.World(erleben_scene(data, settings))
    body, names = world["body"], ["body", "obstacle"]
    pull = PULL * (settings["script"] == ["dragright"])
    world.set("solid.body.external_force", body.mass * pull)
    assert_clear(world, names)

    # A steady pull has a potential, so its work is counted in the energy.
    start, energies, loads = energy(body, DOWN + pull), [], []
    for _ in checked_steps(world, round(duration / time_step), names):
        energies.append(energy(body, DOWN + pull))
        loads.append(world.contact_force("body")[1])
    weight = body.mass * GRAVITY
    figure.below("gain of energy over weight, m", (max(energies) - start) / weight, ROUNDING)
    figure.above("greatest support, over weight", max(loads) / weight, 0.1)

    # Without friction, only a jam can keep a pulled body on any of these obstacles.
    if not pull.any():
        world.set("solid.body.external_force", body.mass * PULL)
        run_checked(world, round(3 / time_step), names)
    assert body.positions[:, 1].max() < world["obstacle"].positions[:, 1].min(), "it has jammed"


@each_stiffness(RIGID, 1e6, 1e12)
def test_v16_block_slides_off_a_ledge(figure, young):
    scene = pliant.Scene()
    scene.add_rigid("ledge", shape=box(1), kinematic=True, position=[-0.5, 0, -0.5], friction=0)
    add_block(
        scene, "block", 0.1, young, position=[-0.1, 0, 0.05], velocity=[0.3, 0, 0], friction=0
    )
    world = pliant.World(scene)
    block, gravity = world["block"], [0, 0, -GRAVITY]

    start = energy(block, gravity)
    steps = checked_steps(world, 120, ["block", "ledge"])
    energies, speeds = zip(
        *[(energy(block, gravity), block.linear_velocity[0]) for _ in steps], strict=True
    )

    gain = (max(energies) - start) / (block.mass * GRAVITY)
    figure.below("gain of energy over weight, m", gain, ROUNDING)
    # The ledge can only push the block up and onward.
    figure.above("least forward speed, m/s", min(speeds), 0.99 * 0.3)
    assert block.positions[:, 0].min() > 0
    assert block.positions[:, 2].max() < -1
