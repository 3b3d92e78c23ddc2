"""Reading and changing a body, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import pliant
from scenes.bodies import NO_GRAVITY, add_floor, box, material

SIZE = np.array([0.1, 0.2, 0.3])
MASS = 6
ANGLES = [0.3, -0.5, 1.1]
TURN = Rotation.from_euler("xyz", ANGLES).as_matrix()
PLACES = {"solid": [0, 0, 1], "rigid": [2, 0, 1]}
each_kind = pytest.mark.parametrize("name", PLACES)


@pytest.fixture
def world():
    """Two boxes, turned alike, that float above a floor."""
    scene = pliant.Scene(gravity=NO_GRAVITY)
    add_floor(scene)
    shared = {"shape": box(SIZE, 2), "rotation": ANGLES}
    made_of = material(1e6, poisson=0.25, yield_strength="1 kPa")
    scene.add_solid("solid", position=PLACES["solid"], material=made_of, **shared)
    scene.add_rigid("rigid", position=PLACES["rigid"], **shared)
    return pliant.World(scene)


@each_kind
def test_a_body_starts_where_it_was_put(world, name):
    body = world[name]
    assert body.mass == pytest.approx(MASS)
    assert body.thickness == pytest.approx(np.linalg.norm(SIZE) / 1000)
    assert_allclose(body.center_of_mass, PLACES[name], atol=1e-12)
    assert_allclose(body.frame.position, PLACES[name], atol=1e-12)
    assert_allclose(body.frame.rotation, TURN, atol=1e-12)
    assert_allclose(np.ptp((body.positions - PLACES[name]) @ TURN, axis=0), SIZE)

    # The volume comes out positive only if the triangles face outward.
    corners = body.surface.vertices[body.surface.triangles]
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(SIZE.prod())


def test_a_plane_has_no_vertices(world):
    floor = world["floor"]
    assert floor.positions.shape == floor.surface.triangles.shape == (0, 3)


@each_kind
def test_a_rigid_velocity_reaches_every_vertex(world, name):
    body, linear, angular = world[name], [1, 2, 3], [0.4, 0.5, -0.6]
    body.set_rigid_velocity(linear, angular)
    arms = body.positions - PLACES[name]
    assert_allclose(body.velocities, linear + np.cross(angular, arms), atol=1e-9)
    assert_allclose(body.linear_velocity, linear)
    assert_allclose(body.angular_velocity, angular)
    kinetic = (MASS * 14 + body.angular_momentum @ angular) / 2
    assert body.energy.kinetic == pytest.approx(kinetic)


def test_arrays_are_copies(world):
    solid = world["solid"]
    start = solid.positions
    solid.positions[:] = 0
    assert_array_equal(solid.positions, start)
    solid.set_velocities(np.tile([1, 0, 0], (len(start), 1)))
    world.step(10)
    assert_array_equal(solid.initial_positions, start)
    assert_allclose(solid.displacements - [0.1, 0, 0], 0, atol=1e-6)
    assert_allclose(solid.local_positions @ TURN.T + PLACES["solid"], solid.positions, atol=1e-12)
    with pytest.raises(AttributeError):
        solid.positions = start


def test_a_uniform_strain_gives_hookes_stress(world):
    solid = world["solid"]
    strain = 1e-5 * np.array([[1, 4, 5], [4, -2, 6], [5, 6, 3]])
    solid.set_positions(solid.positions + (solid.positions - PLACES["solid"]) @ strain)

    # Both of Lame's constants are 0.4 MPa.
    tensor = 4e5 * (np.trace(strain) * np.eye(3) + 2 * strain)
    six = tensor[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    principal = np.linalg.eigvalsh(tensor)[::-1]
    von_mises = np.linalg.norm(principal - np.roll(principal, 1)) / np.sqrt(2)
    tets, vertices = len(solid.mesh.tets), len(solid.mesh.vertices)
    for found, right, count in (
        (solid.stress, six, tets),
        (solid.vertex_stress, six, vertices),
        (solid.principal_stresses, principal, tets),
        (solid.von_mises, von_mises, tets),
        (solid.factor_of_safety(), 1000 / von_mises, tets),
        (solid.factor_of_safety(500), 500 / von_mises, tets),
    ):
        assert_allclose(found, np.array([right] * count), rtol=0.005)
    assert solid.energy.elastic == pytest.approx((tensor * strain).sum() / 2 * SIZE.prod(), 0.005)
    assert solid.inverted_elements == 0


def test_forces_act_until_they_are_set_again(world):
    solid = world["solid"]
    forces = np.zeros_like(solid.positions)
    solid.set_forces(forces + np.array([0, 3, 0]) / len(forces))
    world.step(10)
    solid.set_forces(forces)
    world.step(10)
    assert_allclose(solid.linear_velocity, [0, 3 * 0.1 / MASS, 0], atol=1e-4)


@pytest.mark.parametrize("given", [lambda angles, matrix: angles, lambda angles, matrix: matrix])
def test_a_pose_takes_angles_or_a_matrix_and_keeps_the_rest(world, given):
    body, angles = world["rigid"], [1.0, 0.2, -2.0]
    matrix = Rotation.from_euler("xyz", angles).as_matrix()
    body.set_pose(rotation=given(angles, matrix))
    assert_allclose(body.position, PLACES["rigid"], atol=1e-12)
    body.set_pose([5, 6, 7])
    assert_allclose(body.position, [5, 6, 7])
    assert_allclose(body.rotation, matrix, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "call", "says"),
    [
        ("solid", lambda body: body.set_positions(body.positions.T), r"shape \[3, \d+\]"),
        ("solid", lambda body: body.set_positions(body.positions.ravel()), "rows of 3"),
        ("solid", lambda body: body.set_positions(body.positions[1:]), "vertices"),
        ("solid", lambda body: body.set_positions(body.positions - [0, 0, 1]), "floor"),
        ("solid", lambda body: body.set_velocities([1, 0, 0]), "rows of 3"),
        ("solid", lambda body: body.set_velocities(body.velocities + np.nan), "finite"),
        ("solid", lambda body: body.set_forces(None), "rows of 3"),
        ("solid", lambda body: body.factor_of_safety(-1), "yield_strength"),
        ("solid", lambda body: body.factor_of_safety([1]), "a number"),
        ("solid", lambda body: body.set_pose([0, 0, 0]), "floor"),
        ("rigid", lambda body: body.stress, "not a solid"),
        ("rigid", lambda body: body.set_pose([2, 0, 0]), "floor"),
        ("rigid", lambda body: body.set_pose(rotation=[1, 0, 0, 0]), "matrix or 3 angles"),
        ("rigid", lambda body: body.set_pose(rotation=2 * np.eye(3)), "not a rotation"),
        ("rigid", lambda body: body.set_rigid_velocity([1, 0, 0], [0, 1]), "angular"),
        ("floor", lambda body: body.set_rigid_velocity([1, 0, 0]), "kinematic"),
    ],
)
def test_a_refused_call_leaves_the_body_as_it_was(world, name, call, says):
    body = world[name]
    positions = body.positions
    with pytest.raises(pliant.SceneError, match=says):
        call(body)
    assert_array_equal(body.positions, positions)
    assert_array_equal(body.velocities, 0)
