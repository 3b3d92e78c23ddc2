"""The independent checks must themselves tell right from wrong."""

import numpy as np
import pytest

from inspection import boundary, shape_error, surfaces_cross, volumes
from scenes import meshes


def cube(offset, cells=1):
    shape = meshes.kuhn_box([1, 1, 1], [cells] * 3)
    return shape["vertices"] + offset, boundary(shape["tets"])


@pytest.mark.parametrize(
    ("offset", "crossing"),
    [([0.5, 0.3, 0.2], True), ([0.3, 0.2, 0.9999], True), ([0, 0, 1.0001], False)],
)
def test_crossing_between_surfaces_is_found(offset, crossing):
    assert surfaces_cross([cube(0), cube(offset)]) == crossing


def test_crossing_within_a_surface_is_found_only_on_request():
    vertices, triangles = cube(0, cells=4)
    assert not surfaces_cross([(vertices, triangles)], own=True)
    vertices[(vertices == [0.5, 0.5, 1]).all(1)] = [0.4, 0.45, -0.5]
    assert surfaces_cross([(vertices, triangles)], own=True)
    assert not surfaces_cross([(vertices, triangles)])


@pytest.mark.parametrize(
    ("shape", "volume"), [(meshes.spike(1, 3), 4), (meshes.rod(1, 3, facets=4), 6)]
)
def test_closed_meshes_face_outward(shape, volume):
    enclosed = np.linalg.det(shape["vertices"][shape["triangles"]]).sum() / 6
    assert enclosed == pytest.approx(volume)


def test_the_ball_is_the_benchmark_mesh():
    shape = meshes.ball(0.5)
    sizes = volumes(shape["vertices"], shape["tets"])
    assert len(sizes) == 3072
    assert sizes.min() > 0
    assert sizes.sum() == pytest.approx(np.pi / 6, rel=0.02)


def test_shape_error_forgives_a_turn_but_not_a_mirror():
    rest = meshes.kuhn_box([1, 2, 3], [1, 1, 1])["vertices"]
    assert shape_error(rest[:, [1, 2, 0]] + 5, rest) < 1e-12
    assert shape_error(rest * [1, 1, -1], rest) > 0.5
