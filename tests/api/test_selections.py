"""What each kind of selection takes, on tetrahedra, on filled surfaces and on rigid bodies."""

import re
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from scenes.bodies import NO_GRAVITY, box, material

CUBE = pliant.TetMesh.box([0.5] * 3, 2)
X, Y, Z = CUBE.vertices.T
TOP = {"face": {"near": [0.1, 0.2, 0.5]}}
BOTTOM = {"face": {"near": [0.1, 0.2, -0.5]}}


def surface_of(shape):
    """The coarsest triangles of a shape, as a CAD program would export them."""
    scene = pliant.Scene()
    scene.add_rigid("it", shape=shape)
    return pliant.World(scene)["it"].surface


def held(select, **keys):
    """The body after a step in which its pin rises, and which of its vertices did just that."""
    scene = pliant.Scene()
    scene.add_solid("it", material=material(1e4), **keys)
    scene.add_pin("pin", body="it", select=select, offset=[0, 0, 1e-3])
    world = pliant.World(scene)
    world.step()
    return world["it"], np.abs(world["it"].displacements - [0, 0, 1e-3]).max(axis=1) < 1e-12


def reaction_to_pressure(select, support, **keys):
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="static", tolerance=1e-6)
    scene.add_solid("it", **keys)
    scene.add_pin("support", body="it", select=support)
    scene.add_load("push", body="it", select=select, pressure=1000)
    world = pliant.World(scene)
    world.step()
    return world.pins["support"].force / 1000


@pytest.mark.parametrize("element", ["linear", "quadratic"])
@pytest.mark.parametrize(
    ("select", "meant"),
    [
        ({"vertices": [3, 7]}, np.isin(np.arange(27), [3, 7])),
        ({"box": [[0, -1, -1], [1, 1, 0]]}, (X >= 0) & (Z <= 0)),
        ({"sphere": {"center": [0, 0, 0], "radius": 0.5}}, X**2 + Y**2 + Z**2 <= 0.25),
        ({"cylinder": {"start": [0, 0, -1], "end": [0, 0, 1], "radius": 0.1}}, X**2 + Y**2 == 0),
        (TOP, Z == 0.5),
        ({"face": {"near": [0, 0, 0.6], "angle": "90 deg"}}, X**2 + Y**2 + Z**2 > 0),
        ([TOP, {"vertices": [0]}], (Z == 0.5) | (np.arange(27) == 0)),
    ],
)
def test_a_pin_holds_just_what_is_selected(select, meant, element):
    assert_array_equal(held(select, shape=CUBE, element=element)[1], meant)


def test_a_mid_edge_node_is_held_when_both_ends_are():
    body, _ = held(TOP, shape=CUBE, element="quadratic")
    assert (np.abs(body.surface.vertices[:, 2] - 0.501) < 1e-12).sum() == 5 * 5


def test_a_face_is_found_where_the_scene_puts_the_body():
    place = {"position": [5, 0, 0], "rotation": [0, "90 deg", 0], "scale": 2}
    assert_array_equal(held({"face": {"near": [6, 0, 0]}}, shape=CUBE, **place)[1], Z == 0.5)


def test_a_face_leaves_out_others_that_share_its_vertices():
    """All the vertices of a wedge's ends are on its sides, and the ends differ in area."""
    ring = np.array([[np.cos(a), np.sin(a), 0] for a in np.arange(3) * 2 * np.pi / 3])
    vertices = np.vstack([ring, ring * 0.9 + [0, 0, 1]])
    wedge = pliant.TetMesh(vertices, [[0, 1, 2, 3], [1, 2, 3, 4], [2, 3, 4, 5]])
    sides = {"face": {"near": [-0.6, 0, 0.5], "angle": "80 deg"}}
    force = reaction_to_pressure(sides, {"vertices": [0, 1, 2]}, shape=wedge)
    assert_allclose(force, [np.sqrt(3) * -0.95, 0, 0.19 * np.sqrt(3) / 4], atol=1e-4)
    both = [{"face": {"near": [-0.6, 0, 0.5]}}, {"face": {"near": [0.3, 0.5, 0.5]}}]
    force = reaction_to_pressure(both, {"vertices": [0, 1, 2]}, shape=wedge)
    assert force[2] == pytest.approx(2 * 0.19 * np.sqrt(3) / 4, abs=1e-4)


@pytest.fixture
def grouped(tmp_path):
    lines = ["*NODE", *(f"{at + 1}, {x}, {y}, {z}" for at, (x, y, z) in enumerate(CUBE.vertices))]
    lines += ["*ELEMENT, TYPE=C3D4"]
    lines += [", ".join(map(str, [at + 1, *tet + 1])) for at, tet in enumerate(CUBE.tets)]
    lines += ["*NSET, NSET=wall", ", ".join(map(str, np.flatnonzero(X == -0.5) + 1))]
    (tmp_path / "cube.inp").write_text("\n".join(lines) + "\n")
    return tmp_path / "cube.inp"


def test_a_group_comes_from_the_file(grouped):
    body, rose = held({"group": "wall"}, shape=grouped)
    assert_array_equal(rose, X == -0.5)
    assert_array_equal(held({"group": "wall"}, shape=body.mesh)[1], rose)
    with pytest.raises(pliant.SceneError, match="did you mean `wall`"):
        held({"group": "walls"}, shape=grouped)


def test_a_group_of_faces_takes_a_pressure(tmp_path):
    lid = CUBE.faces[(Z[CUBE.faces] == 0.5).all(axis=1)]
    cells = [("2 2 7 1", face) for face in lid] + [("4 2 8 1", tet) for tet in CUBE.tets]
    text = '$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n2 7 "lid"\n$EndPhysicalNames\n'
    text += "$Nodes\n27\n"
    text += "".join(f"{at + 1} {x} {y} {z}\n" for at, (x, y, z) in enumerate(CUBE.vertices))
    text += f"$EndNodes\n$Elements\n{len(cells)}\n"
    for at, (kind, cell) in enumerate(cells):
        text += f"{at + 1} {kind} {' '.join(map(str, cell + 1))}\n"
    (tmp_path / "cube.msh").write_text(text + "$EndElements\n")
    force = reaction_to_pressure({"group": "lid"}, BOTTOM, shape=tmp_path / "cube.msh")
    assert_allclose(force, [0, 0, 1], atol=1e-4)


@pytest.mark.parametrize("select", [TOP, {"group": "wall"}, {"box": [[-1, -1, 0.5], [1, 1, 1]]}])
def test_a_rigid_body_hangs_by_any_selection(grouped, select):
    scene = pliant.Scene()
    scene.add_rigid("it", shape=grouped, mass=2)
    scene.add_pin("pin", body="it", select=select)
    world = pliant.World(scene)
    world.step(5)
    assert_allclose(world.pins["pin"].force, [0, 0, 2 * 9.81], atol=0.05)
    moment = -9.81 if "group" in select else 0
    assert_allclose(world.pins["pin"].torque, [0, moment, 0], atol=0.05)


COARSE = {"shape": surface_of(box([1, 1, 1], 1)), "cell_size": 0.25}
CORNERS = COARSE["shape"].vertices


@pytest.mark.parametrize(
    "select",
    [
        TOP,
        {"box": [[-1, -1, 0.5], [1, 1, 0.5]]},
        {"vertices": np.flatnonzero(CORNERS[:, 2] > 0)},
    ],
)
def test_the_side_of_a_filled_surface_is_taken_whole(select):
    body, rose = held(select, **COARSE)
    assert rose.sum() > 16
    assert_array_equal(rose, body.mesh.vertices[:, 2] > 0.5 - 1e-9)
    assert_allclose(reaction_to_pressure(select, BOTTOM, **COARSE), [0, 0, 1], atol=1e-3)


def test_a_region_may_hold_none_of_a_filled_surfaces_vertices():
    body, rose = held({"sphere": {"center": [0, 0, 0.5], "radius": 0.3}}, **COARSE)
    assert_array_equal(rose, np.linalg.norm(body.mesh.vertices - [0, 0, 0.5], axis=1) <= 0.3)


def test_a_lone_vertex_of_a_filled_surface_goes_to_the_nearest_node():
    body, rose = held({"vertices": [5]}, **COARSE)
    nearest = np.linalg.norm(body.mesh.vertices - CORNERS[5], axis=1).argmin()
    assert_array_equal(np.flatnonzero(rose), [nearest])


@pytest.mark.parametrize(
    ("select", "message"),
    [
        ({"face": {"near": [0, 0, 500]}}, "from the body"),
        ({"face": {"near": [0, 0, 0.5], "angle": 30}}, '"30 deg"'),
        ({"group": "base"}, "has no groups"),
        ({"sphere": {"center": [9, 9, 9], "radius": 1}}, "holds no vertex"),
        ({"vertices": [99]}, "no vertex 99"),
    ],
)
@pytest.mark.parametrize("keys", [{"shape": CUBE}, COARSE])
def test_a_selection_that_misses_is_refused(select, message, keys):
    with pytest.raises(pliant.SceneError, match=message):
        held(select, **keys)


def test_a_point_between_two_faces_is_warned_of():
    with pytest.warns(pliant.SceneWarning, match="as near to one face as to another"):
        held({"face": {"near": [0.5, 0, 0.5]}}, shape=CUBE)


def disc(radius):
    return {"cylinder": {"start": [0, 0, 0.5], "end": [0, 0, 1], "radius": radius}}


@pytest.mark.parametrize("cell_size", [0.25, 0.1])
@pytest.mark.parametrize(
    ("select", "area"),
    [
        ({"box": [[-0.23, -1, 0.5], [0.23, 1, 1]]}, 0.46),
        ({"box": [[-0.16, -0.33, 0.5], [0.29, 0.18, 1]]}, 0.45 * 0.51),
        ({"sphere": {"center": [0, 0, 0.8], "radius": 0.5}}, np.pi * 0.4**2),
        (disc(0.22), np.pi * 0.22**2),
        (disc(0.47), np.pi * 0.47**2),
    ],
)
def test_a_pressure_on_part_of_a_triangle_is_right_or_warned_of(select, area, cell_size):
    keys = {**COARSE, "cell_size": cell_size, "element": "linear"}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        taken = reaction_to_pressure(select, BOTTOM, **keys)[2]
    assert len(caught) == (abs(taken / area - 1) > 0.05)
    if cell_size == 0.1:
        assert taken == pytest.approx(area, rel=0.1)
    for warning in caught:
        told = re.findall(r"(\S+) m\^2", str(warning.message))
        assert_allclose(np.array(told, float), [area, taken], rtol=0.005)
        assert "`cell_size`" in str(warning.message)


@pytest.mark.filterwarnings("error")
def test_the_margin_of_a_box_round_a_side_is_not_missed():
    force = reaction_to_pressure({"box": [[-1, -1, 0.47], [1, 1, 1]]}, BOTTOM, **COARSE)
    assert_allclose(force, [0, 0, 1], atol=1e-3)


def pipe(sides, centre):
    """Of radii 1 and 2 and height 1, with the single precision of an STL file."""
    turns = np.arange(sides) * 2 * np.pi / sides
    section = [(1, 0), (2, 0), (2, 1), (1, 1)]
    vertices = [[r * np.cos(a), r * np.sin(a), z] for a in turns for r, z in section]
    triangles = []
    for side, at in np.ndindex(sides, 4):
        a, b, c, d = (
            (side + i) % sides * 4 + (at + j) % 4 for i, j in [(0, 0), (1, 0), (1, 1), (0, 1)]
        )
        triangles += [[a, b, c], [a, c, d]]
    rounded = (np.array(vertices) + centre).astype(np.float32).astype(float)
    return {"type": "mesh", "vertices": rounded, "triangles": triangles}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("x", "y"), [(0, 0), (3, 0), (12.34, 5.67)])
def test_a_cylinder_at_the_nominal_radius_takes_the_whole_bore(x, y):
    keys = {"shape": pipe(64, [x, y, 0]), "cell_size": 0.4, "element": "linear"}
    bore = {"cylinder": {"start": [x, y, 0], "end": [x, y, 1], "radius": 1}}
    wall = {"face": {"near": [x + 0.99, y + 0.05, 0.5]}}
    assert_array_equal(held(bore, **keys)[1], held(wall, **keys)[1])
    force = reaction_to_pressure(bore, {"face": {"near": [x + 2, y, 0.5]}}, **keys)
    assert_allclose(force[:2], 0, atol=1e-3)


@pytest.mark.parametrize("keys", [{"shape": CUBE}, COARSE])
def test_an_edge_that_gets_no_share_of_a_force_is_warned_of(keys):
    scene = pliant.Scene()
    scene.add_solid("it", **keys)
    edge = {"box": [[0.5, -1, -0.5], [0.5, 1, -0.5]]}
    scene.add_load("push", body="it", select=[TOP, edge], force=[0, 0, 1])
    with pytest.warns(pliant.SceneWarning, match=r"`select\[1\]` holds only edges or points"):
        pliant.World(scene)


def test_one_facet_of_a_coarse_hole_is_warned_of_with_its_remedy():
    with pytest.warns(pliant.SceneWarning, match="raise `angle`"):
        held({"face": {"near": [0, 0, 0.5]}}, shape=pipe(8, [0, 0, 0]), cell_size=0.5)
