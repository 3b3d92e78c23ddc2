"""Every key that can be mapped acts vertex by vertex, follows keys, does both, and can be set.

The body is two separate cubes, so that each has a closed form of its own.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pliant
from scenes.bodies import GRAVITY, NO_GRAVITY, add_floor, box, layer, material

SIDE, STEP = 0.1, 0.01
CUBE = pliant.TetMesh.box(np.full(3, SIDE / 2), [1, 1, 1])
CENTERS = np.array([[0, -0.2, SIDE / 2], [0, 0.2, SIDE / 2]])
VERTICES = (CENTERS[:, None] + CUBE.vertices).reshape(-1, 3)
PAIR = {"type": "mesh", "vertices": VERTICES, "tets": np.vstack([CUBE.tets, CUBE.tets + 8])}
BONE = {
    "type": "mesh",
    "vertices": (CENTERS[:, None] + CUBE.vertices / 2).reshape(-1, 3),
    "triangles": [[0, 1, 2]],
}


class Way:
    """A way to give a key one value for some steps and then another, on each cube."""

    def __init__(self, name):
        self.name = name

    def plan(self, first, second, weights, steps):
        """The key's value in the scene."""
        self.steps, painted = steps, {"map": np.repeat(weights, 8)}
        keys = {"keys": [[steps * STEP + 1e-9, first], [(steps + 1) * STEP - 1e-9, second]]}
        even = np.ones_like(weights)
        given, *spread = {
            "mapped": (painted | {"value": first}, weights),
            "keyed": (keys, even, even),
            "both": (painted | keys, weights, weights),
            "set": (first, even, weights),
        }[self.name]
        self.values = list(map(np.multiply.outer, spread, [first, second]))
        self.later = painted | {"value": second}
        return given

    def phases(self, world, path):
        """Yields the value on each cube. The caller then takes the planned number of steps."""
        for phase, values in enumerate(self.values):
            if phase and self.name == "set":
                world.set(path, self.later)
            yield values
            assert world.time == pytest.approx((phase + 1) * self.steps * STEP)


@pytest.fixture(params=["mapped", "keyed", "both", "set"])
def way(request):
    return Way(request.param)


def pair(scene, made_of=None, **keys):
    scene.add_solid("pair", shape=PAIR, material=made_of or material(1e8), **keys)


def start(scene):
    world = pliant.World(scene, threads=1)
    return world, world["pair"]


def means(body, rows):
    """For each cube, the mean by mass."""
    masses = body.vertex_masses.reshape(2, 8, 1)
    return (masses * rows.reshape(2, 8, 3)).sum(axis=1) / masses.sum(axis=1)


def last_acceleration(world, steps):
    body = world["pair"]
    world.step(steps - 1)
    before = means(body, body.velocities)
    world.step()
    return (means(body, body.velocities) - before) / STEP


@pytest.mark.parametrize(("key", "mass"), [("gravity", 1), ("external_force", 2)])
def test_forces(way, key, mass):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    pair(scene, **{key: way.plan([1, 0, -2], [0, 3, 4], [1, -0.5], 2)})
    world, _ = start(scene)
    for values in way.phases(world, f"solid.pair.{key}"):
        assert_allclose(last_acceleration(world, 2), values / mass, atol=5e-3)


def test_density(way):
    scene = pliant.Scene(gravity=NO_GRAVITY)
    pair(scene, material(1e8, density=way.plan(1000, 300, [1, 4], 2)))
    world, body = start(scene)
    shares = body.vertex_masses.reshape(2, 8)
    body.set_forces(np.outer(shares / shares.sum(axis=1, keepdims=True), [1, 0, 0]))
    for density in way.phases(world, "solid.pair.material.density"):
        assert_allclose(last_acceleration(world, 2)[:, 0], 1 / (density * SIDE**3), rtol=2e-3)
        assert body.mass == pytest.approx(density.sum() * SIDE**3)


def lame(constants):
    if "mu" in constants:
        return constants["lambda"], constants["mu"]
    young, poisson = constants["young"], constants["poisson"]
    return young * poisson / (1 + poisson) / (1 - 2 * poisson), young / 2 / (1 + poisson)


def stretched(made_of, strain=1e-5):
    """A world in uniaxial strain, and a reading of each cube's Lame constants from its stress."""
    scene = pliant.Scene(gravity=NO_GRAVITY)
    pair(scene, made_of | {"density": 1000})
    scene.add_pin("low", body="pair", select=layer(2, 0))
    scene.add_pin("high", body="pair", select=layer(2, SIDE), offset=[0, 0, strain * SIDE])
    world, body = start(scene)

    def measure():
        world.step(2)
        stress = body.stress.reshape(2, -1, 6).mean(axis=1) / strain
        return stress[:, 0], (stress[:, 2] - stress[:, 0]) / 2

    return world, measure


@pytest.mark.parametrize("key", ["young", "poisson", "lambda", "mu"])
def test_elastic_constants(way, key):
    constants = {"young": 1e6, "poisson": 0.2}
    if key not in constants:
        constants = {"lambda": 2e6, "mu": 1e6}
    given = way.plan(constants[key], 1.5 * constants[key], [0.5, 1.5], 2)
    world, measure = stretched(constants | {key: given})
    for values in way.phases(world, f"solid.pair.material.{key}"):
        assert_allclose(measure(), np.broadcast_arrays(*lame(constants | {key: values})), rtol=1e-3)


def test_setting_the_other_pair_of_constants_keeps_a_map():
    constants = {"young": np.array([1e6, 3e6]), "poisson": np.array([0.1, 0.4])}
    world, measure = stretched({key: {"map": np.repeat(own, 8)} for key, own in constants.items()})
    world.set("solid.pair.material.lambda", "5 MPa")
    assert_allclose(measure(), [[5e6, 5e6], lame(constants)[1]], rtol=1e-3)


@pytest.mark.parametrize("key", ["stiffness", "frequency", "damping_ratio"])
@pytest.mark.parametrize("pull", ["target", "bone"])
def test_pulls(way, pull, key):
    keys = {"stiffness": 20, "damping_ratio": 0}
    if key != "stiffness":
        keys = {"frequency": 2, "damping_ratio": 0.5}
    given = {key: way.plan(keys[key], 3 * keys[key], [0.5, 1.5], 2)}
    scene = pliant.Scene(gravity=NO_GRAVITY)
    shape = BONE if pull == "bone" else None
    pair(scene, velocity=[0.1, 0, 0], **{pull: keys | given | {"shape": shape}})
    world, body = start(scene)
    for values in way.phases(world, f"solid.pair.{pull}.{key}"):
        now = keys | {key: values}
        # Each cube has eight springs and a mass of 1 kg.
        rate = np.sqrt(8 * values) if key == "stiffness" else 2 * np.pi * now["frequency"]
        measured = last_acceleration(world, 2)[:, 0]
        offset, speed = (means(body, rows)[:, 0] for rows in (body.displacements, body.velocities))
        right = -(rate**2) * offset - 2 * now["damping_ratio"] * rate * speed
        assert_allclose(measured, right, rtol=5e-3)


def on_the_floor(thickness=1e-3, **keys):
    scene = pliant.Scene()
    add_floor(scene, thickness=1e-3, friction=0.5)
    pair(scene, thickness=thickness, **({"position": [0, 0, 2e-3]} | keys))
    return start(scene)


def heights(body):
    return body.positions[VERTICES[:, 2] == 0, 2].reshape(2, -1).mean(axis=1)


def test_friction(way):
    world, _ = on_the_floor(friction=way.plan(0.1, 0.4, [0.25, 1.5], 8), velocity=[3, 0, 0])
    for friction in way.phases(world, "solid.pair.friction"):
        slowing = -last_acceleration(world, 8)[:, 0]
        assert_allclose(slowing, np.sqrt(0.5 * friction) * GRAVITY, rtol=0.02)


def test_thickness(way):
    world, body = on_the_floor(way.plan(2e-3, 1e-3, [0.5, 2], 20), position=[0, 0, 6e-3])
    for thickness in way.phases(world, "solid.pair.thickness"):
        world.step(20)
        assert_allclose(heights(body), thickness + 1e-3, rtol=0.03)
        assert body.thickness == pytest.approx(thickness.max())


def test_contact_stiffness(way):
    given = way.plan(1e6, 2e6, [0.5, 2], 30)
    world, body = on_the_floor(4e-3, contact_stiffness=given, position=[0, 0, 5e-3])
    for stiffness in way.phases(world, "solid.pair.contact_stiffness"):
        world.step(30)
        assert_allclose(5e-3 - heights(body), 1000 * GRAVITY * SIDE / stiffness, rtol=0.05)
    world.set("solid.pair.contact_stiffness", np.inf)
    world.step(30)
    assert_allclose(heights(body), 5e-3, rtol=0.02)


@pytest.mark.parametrize("key", ["collide_with_colliders", "collide_with_bodies"])
def test_collision_switches(way, key):
    scene = pliant.Scene(thickness=1e-3)
    is_collider = key == "collide_with_colliders"
    scene.add_rigid(
        "table",
        shape=box([1, 1, 0.1]),
        position=[0, 0, -0.052],
        kinematic=is_collider,
        **({} if is_collider else {"mass": 1e6, "gravity": NO_GRAVITY}),
    )
    pair(scene, **{key: way.plan(True, way.name == "set", [True, False], 5)})
    world, _ = start(scene)
    for collides in way.phases(world, f"solid.pair.{key}"):
        falling = -last_acceleration(world, 5)[:, 2]
        assert_allclose(falling, np.where(collides, 0, GRAVITY), atol=0.1)


def test_a_face_collides_only_if_its_three_vertices_do():
    fallen = []
    for corners in ([0, 1, 2], [0, 1]):
        scene = pliant.Scene(thickness=1e-3)
        sheet = {"vertices": [[-1, -1, 0], [1, -1, 0], [0, 2, 0]], "triangles": [[0, 1, 2]]}
        scene.add_rigid(
            "sheet",
            shape={"type": "mesh"} | sheet,
            kinematic=True,
            collide_with_bodies={"map": np.isin(range(3), corners)},
        )
        pair(scene, position=[0, 0, 2e-3])
        world, body = start(scene)
        world.step(10)
        fallen.append(heights(body).max() < 0)
    assert fallen == [False, True]


@pytest.mark.parametrize("painted", ["floor", "pair"])
def test_contact_maps_on_a_collider_and_on_a_rigid_body(painted):
    """A map that is linear across two cubes, or across the floor under them."""
    scene = pliant.Scene(thickness=1e-3)
    corners = np.array([[-2, -1, 0], [2, -1, 0], [2, 1, 0], [-2, 1, 0]])
    floor = {"type": "mesh", "vertices": corners, "triangles": [[0, 1, 2], [0, 2, 3]]}
    across = (corners if painted == "floor" else VERTICES)[:, 1]
    keys = {painted: {"thickness": {"map": 3 + 2 * across, "value": "1 mm"}}}
    scene.add_rigid("floor", shape=floor, kinematic=True, **keys.get("floor", {}))
    scene.add_rigid("pair", shape=PAIR, position=[0, 0, 6e-3], **keys.get("pair", {}))
    world, body = start(scene)
    world.step(20)
    assert_allclose(1000 * heights(body), 4 + 2 * CENTERS[:, 1], rtol=0.03)


@pytest.mark.parametrize("shrink", [False, True])
@pytest.mark.parametrize("given", ["tets", "triangles"])
@pytest.mark.parametrize("element", ["rigid", "linear", "quadratic", "grid"])
@pytest.mark.filterwarnings("ignore:.*contact loads it")
def test_contact_maps_reach_every_kind_of_surface(element, given, shrink):
    """The second cube's layer is 3 mm thick, and then it falls through the floor."""
    shape, is_rigid = PAIR, element == "rigid"
    if given == "triangles":
        scene = pliant.Scene()
        pair(scene)
        shape = start(scene)[1].surface
    scene = pliant.Scene()
    add_floor(scene, thickness=1e-3)
    keys = {"shape": shape, "shrink": shrink, "position": [0, 0, 4e-3]}
    keys["thickness"] = {"map": np.repeat([1, 3], 8), "value": "1 mm"}
    if is_rigid:
        scene.add_rigid("pair", **keys)
    else:
        size = 0.06 if element == "grid" or given == "triangles" else None
        scene.add_solid("pair", material=material(1e8), element=element, cell_size=size, **keys)
    world, body = start(scene)

    def lowest():
        points = body.surface.vertices
        return np.array([points[side * points[:, 1] > 0, 2].min() for side in (-1, 1)])

    world.step(10)
    assert_allclose(lowest(), [1e-3, 1e-3] if shrink else [2e-3, 4e-3], atol=1e-4)
    before, section = world.snapshot(), "rigid" if is_rigid else "solid"
    world.set(f"{section}.pair.collide_with_colliders", {"map": np.repeat([True, False], 8)})
    world.step(5)
    assert lowest()[0] > 0 > lowest()[1]
    world.restore(before)
    world.step(5)
    assert lowest().min() > 0
