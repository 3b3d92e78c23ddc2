"""The state of a solid, vertex by vertex, and its frame."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import pliant
from scenes.bodies import NO_GRAVITY, add_floor, box, material


@pytest.fixture(params=["linear", "quadratic"])
def world(request):
    scene = pliant.Scene(gravity=NO_GRAVITY, tolerance=1e-6)
    add_floor(scene)
    keys = {"position": [0, 0, 1], "rotation": [0.3, 0.2, 0.1], "material": material(1e4)}
    scene.add_solid("it", shape=box([0.1, 0.2, 0.3], 2), element=request.param, **keys)
    return pliant.World(scene)


def assert_in_frame(body):
    frame = body.frame
    carried = body.local_positions @ frame.rotation.T + frame.position
    assert_allclose(body.positions, carried, atol=1e-14)


def test_a_vertex_has_a_quarter_of_each_of_its_tetrahedra(world):
    body = world["it"]
    quarters = np.bincount(body.mesh.tets.ravel()) * body.mass / len(body.mesh.tets) / 4
    assert_allclose(body.vertex_masses, quarters)


def test_one_vertex_is_moved_and_the_others_stay(world):
    body = world["it"]
    positions, velocities = body.positions, body.velocities
    positions[4] += [0.001, 0, 0]
    velocities[7] = [0, 1, 0]
    body.set_vertex_position(4, positions[4])
    body.set_vertex_velocity(7, velocities[7])
    assert_array_equal(body.positions, positions)
    assert_array_equal(body.velocities, velocities)
    assert_allclose(body.linear_velocity, [0, body.vertex_masses[7] / body.mass, 0], atol=1e-15)
    assert_array_equal(body.von_mises > 1e-6, (body.mesh.tets == 4).any(axis=1))


def test_forces_on_single_vertices_add_up_and_belong_to_a_snapshot(world):
    body = world["it"]
    body.set_vertex_force(0, [0.1, 0, 0])
    one = world.snapshot()
    body.set_vertex_force(5, [0, 0.2, 0])
    world.step(3)
    assert_allclose(body.linear_velocity * body.mass, [0.003, 0.006, 0], atol=1e-7)
    world.restore(one)
    assert_array_equal(body.forces.sum(axis=0), [0.1, 0, 0])


@pytest.mark.parametrize("what", ["position", "velocity", "force"])
def test_a_wrong_vertex_or_value_changes_nothing(world, what):
    body = world["it"]
    change, before = getattr(body, f"set_vertex_{what}"), body.positions
    for vertex, value, message in [(27, 0, "has 27"), (-1, 0, "0 or more"), (0, np.nan, "finite")]:
        with pytest.raises(pliant.SceneError, match=message):
            change(vertex, [value, 0, 1])
    assert_array_equal(body.positions, before)
    assert not body.velocities.any()
    assert not body.forces.any()


def test_welded_vertices_move_together_and_share_their_mass():
    corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    mesh = pliant.TetMesh([*corners, [0, 0, 1], *corners, [0, 0, -1]], np.arange(8).reshape(2, 4))
    scene = pliant.Scene()
    scene.add_solid("it", shape=mesh)
    body = pliant.World(scene)["it"]
    body.set_vertex_position(5, [1.1, 0, 0])
    assert_array_equal(body.positions[[1, 5]], [[1.1, 0, 0]] * 2)
    assert_allclose(body.vertex_masses, body.mass / 8)


def test_a_frame_carries_the_solid_as_it_is(world):
    body = world["it"]
    for angles in ([1.0, 0, 0.5], [0, -2.0, 0]):
        local, stresses = body.local_positions, body.von_mises
        body.set_pose([1, 2, 3], angles)
        assert_allclose(
            body.frame.rotation, Rotation.from_euler("xyz", angles).as_matrix(), atol=1e-14
        )
        assert_allclose(body.local_positions, local, atol=1e-14)
        assert_allclose(body.von_mises, stresses, atol=1e-8)
        assert_in_frame(body)
        body.set_vertex_velocity(0, [0, 0, 1])
        world.step(2)
        assert_array_equal(body.frame.position, [1, 2, 3])
        assert_in_frame(body)
    with pytest.raises(pliant.SceneError, match="would touch or cross"):
        body.set_pose([0, 0, 0])
    assert_array_equal(body.frame.position, [1, 2, 3])


def test_setting_the_present_state_changes_nothing(world):
    body = world["it"]
    body.set_vertex_velocity(0, [0, 0, 1])
    world.step(2)
    surface, energy = body.surface.vertices, body.energy
    body.set_positions(body.positions)
    body.set_velocities(body.velocities)
    assert_array_equal(body.surface.vertices, surface)
    assert body.energy == energy


def test_a_spin_is_about_the_present_centre_of_mass(world):
    body = world["it"]
    body.set_positions(body.positions + np.array([3, 0, 0]))
    body.set_rigid_velocity([0, 1, 0], [0, 0, 2])
    arms = body.positions - [3, 0, 1]
    assert_allclose(body.velocities, np.array([0, 1, 0]) + np.cross([0, 0, 2], arms), atol=1e-12)


def test_the_present_surface_becomes_a_rigid_body(world):
    body = world["it"]
    body.set_positions(body.positions * [2, 1, 1])
    scene = pliant.Scene()
    scene.add_rigid("cast", shape=body.surface)
    cast = pliant.World(scene)["cast"]
    assert body.topology.positions == pytest.approx(body.positions)
    assert cast.mass == pytest.approx(2 * body.mass)
    assert_array_equal(cast.surface.vertices, body.surface.vertices)
