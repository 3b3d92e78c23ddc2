"""Solids on a grid: what goes in, and what comes back."""

import subprocess
import sys
import warnings

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import pliant
from scenes.bodies import NO_GRAVITY, add_floor, box, layer, material
from scenes.forks import boundary, fork
from scenes.measures import run_checked
from scenes.meshes import ball, kuhn_box


def floating(shape, cell_size, **keys):
    scene = pliant.Scene(gravity=NO_GRAVITY, **keys)
    scene.add_solid("it", shape=shape, material=material(1e5), element="grid", cell_size=cell_size)
    return scene


def test_given_tetrahedra_keep_their_rows_and_their_mass():
    shape = ball(0.05, 4)
    shape["vertices"] = shape["vertices"] * [1, 0.8, 1.3] + [0.1, 0.2, 0.3]
    body = pliant.World(floating(shape, 0.017))["it"]
    assert_allclose(body.positions, shape["vertices"], atol=1e-14)
    assert_array_equal(body.mesh.tets, shape["tets"])
    assert body.stress.shape == (len(shape["tets"]), 6)
    assert body.mass == pytest.approx(1000 * body.mesh.volume, rel=1e-5)
    assert body.vertex_masses.sum() == pytest.approx(body.mass)
    assert_allclose(body.center_of_mass, [0.1, 0.2, 0.3], atol=1e-6)


def test_a_surface_is_kept_and_its_cells_are_its_mesh():
    shape = fork(0.01, 0.001)
    body = pliant.World(floating(shape, 0.005))["it"]
    assert_allclose(body.surface.vertices[: len(shape["vertices"])], shape["vertices"], atol=1e-14)
    # Five cells across the base, and three across each prong.
    assert len(body.mesh.tets) == len(body.von_mises) == 6 * 2 * (2 * 5 + 20 * 6)
    assert len(body.positions) == len(body.mesh.vertices)
    assert body.mass == pytest.approx(1000 * 0.01 * (0.01 * 0.021 + 0.1 * 0.02), rel=1e-5)
    assert body.vertex_masses.sum() == pytest.approx(body.mass)


@pytest.mark.parametrize("as_surface", [False, True], ids=["tetrahedra", "surface"])
@pytest.mark.parametrize("cell_size", [0.005, 0.004], ids=["full cells", "cut cells"])
@pytest.mark.parametrize("load", [{"force": [100, 0, 0]}, {"pressure": -1e6}], ids=str)
def test_a_pulled_bar_has_uniform_stress(as_surface, cell_size, load):
    shape = kuhn_box([0.04, 0.01, 0.01], [3, 1, 1])
    scene = pliant.Scene(gravity=NO_GRAVITY, integrator="static", cell_size=cell_size)
    made_of = material(1e9, poisson=0, yield_strength=2.5e8)
    scene.add_solid(
        "bar", shape=boundary(shape) if as_surface else shape, material=made_of, element="grid"
    )
    scene.add_pin("root", body="bar", select=layer(0, 0))
    scene.add_load("pull", body="bar", select={"face": {"near": [0.04, 0.005, 0.005]}}, **load)
    world = pliant.World(scene)
    world.step()
    bar = world["bar"]
    assert_allclose(world.pins["root"].force, [-100, 0, 0], atol=0.5)
    assert_allclose(bar.stress[:, 0], 1e6, rtol=0.05)
    assert_allclose(bar.surface_stress[:, 0], 1e6, rtol=0.05)
    assert_allclose(bar.factor_of_safety(), 250, rtol=0.05)
    assert bar.surface.vertices[:, 0].max() - 0.04 == pytest.approx(4e-5, rel=0.02)


def test_a_pin_round_one_prong_leaves_the_other_free():
    scene = floating(fork(0.01, 0.001), 0.005, integrator="static")
    around = [[-1, -1, -1], [1, 0.0105, 1]]
    scene.add_pin("vice", body="it", select={"box": around})
    tip = [[0.0999, 0.0108, -1], [1, 1, 1]]
    scene.add_load("pull", body="it", select={"box": tip}, force=[0, 2e-4, 0])
    world = pliant.World(scene)
    before = world["it"].surface.vertices
    world.step()
    moved = np.linalg.norm(world["it"].surface.vertices - before, axis=1)
    assert moved[before[:, 1] < 0.0105].max() < 1e-6
    assert moved.max() > 0.9 * 4 * 2e-4 * 0.1**3 / (1e5 * 0.01**4)


@pytest.mark.parametrize("select", [{"vertices": [13]}, {"box": [[0.01] * 3, [0.03] * 3]}], ids=str)
def test_a_pin_holds_the_inside(select):
    scene = pliant.Scene(cell_size=0.009)
    shape = kuhn_box([0.04] * 3, [2] * 3)
    scene.add_solid("it", shape=shape, material=material(1e5, damping_time=0.01), element="grid")
    scene.add_pin("core", body="it", select=select)
    world = pliant.World(scene)
    world.step(20)
    assert np.abs(world["it"].displacements[13]).max() < 1e-7
    assert world["it"].displacements[0, 2] < -1e-5
    assert world.pins["core"].force[2] == pytest.approx(9.81 * 0.064, rel=0.01)


@pytest.mark.parametrize("cells", [1, 3, 9], ids=["coarser", "alike", "finer"])
def test_setters_reach_the_grid_through_given_vertices(cells):
    world = pliant.World(floating(kuhn_box([0.1] * 3, [cells] * 3), 0.027))
    body = world["it"]
    rest = body.positions
    turned = Rotation.from_rotvec([0.3, 1, 0.2]).apply(rest) + 1
    body.set_positions(turned)
    assert_allclose(body.positions, turned, atol=1e-12)
    assert body.von_mises.max() < 1e-3

    twisted = rest + np.outer(rest[:, 0] * rest[:, 1], [0, 0, 1])
    body.set_positions(twisted)
    assert_allclose(body.positions, twisted, atol=2e-6)
    world.step()
    energy, now = body.energy.elastic, body.positions
    body.set_positions(now + 0.5)
    assert body.energy.elastic == pytest.approx(energy, rel=1e-6)

    body.set_positions(rest)
    body.set_velocities(np.zeros_like(rest))
    assert body.energy.kinetic == 0
    assert body.energy.elastic < 1e-12 * energy
    body.set_forces(np.tile([2 / len(rest), 0, 0], (len(rest), 1)))
    world.step()
    assert_allclose(body.linear_velocity, [0.02, 0, 0], atol=1e-5)


def test_a_ball_rests_on_its_real_surface():
    scene = pliant.Scene()
    add_floor(scene)
    made_of = material(1e6, damping_time=0.01)
    keys = {"element": "grid", "cell_size": 0.023, "position": [0, 0, 0.06]}
    scene.add_solid("ball", shape=boundary(ball(0.05, 4)), material=made_of, **keys)
    world = pliant.World(scene)
    run_checked(world, 30, ["ball"], floor=[0, 0, 1])
    assert world["ball"].surface.vertices[:, 2].min() < 5e-4
    assert world.contact_force("ball")[2] == pytest.approx(9.81 * world["ball"].mass, rel=0.02)


def test_the_default_cells_fit_a_beam():
    scene = pliant.Scene()
    scene.add_solid("it", shape=boundary(kuhn_box([0.1, 0.01, 0.01], [1] * 3)), element="grid")
    mesh = pliant.World(scene)["it"].mesh
    assert 4000 < len(mesh.tets) / 6 < 12000
    assert mesh.volume == pytest.approx(1e-5)


def test_a_human_that_crosses_itself_keeps_its_volume(data):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pliant.SceneWarning)
        body = pliant.World(floating(data / "characters" / "human_man.obj", 0.025))["it"]
    assert body.mass == pytest.approx(82.83, rel=0.002)
    assert len(body.surface.vertices) == 6890


@pytest.mark.parametrize(("cell_size", "words"), [(1e-5, "too fine"), (10, "far larger")])
def test_a_cell_size_in_the_wrong_unit_is_refused(cell_size, words):
    with pytest.raises(pliant.MeshError, match=words):
        pliant.World(floating(box(0.1), cell_size))


def test_holes_and_coarse_cells_are_pointed_out():
    shape = boundary(ball(0.05, 4))
    with pytest.warns(pliant.SceneWarning, match="1 hole"):
        pliant.World(floating(shape | {"triangles": shape["triangles"][1:]}, 0.02))
    with pytest.warns(pliant.SceneWarning, match="too stiff in bending"):
        pliant.World(floating(box([0.1, 0.1, 0.002]), 0.01))


def test_the_command_line_checks_and_runs_a_grid(tmp_path):
    shape = boundary(kuhn_box([0.04] * 3, [1] * 3))
    meshio.write_points_cells(
        tmp_path / "cube.obj", shape["vertices"], [("triangle", shape["triangles"])]
    )
    keys = 'element = "grid"\nmaterial = "rubber"\n'
    (tmp_path / "scene.toml").write_text(
        "format = 1\n[world]\nduration = 0.02\ncell_size = 0.01\n"
        f'[solid.skin]\nshape = "cube.obj"\n{keys}'
        '[solid.tets]\nshape = { type = "box", half_extents = [0.01, 0.01, 0.01] }\n'
        f"position = [1, 0, 0]\n{keys}"
    )

    def command(*words):
        program = [sys.executable, "-m", "pliant", *words]
        return subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=True)

    assert "solid skin: 64 cells" in command("check", "scene.toml").stdout
    command("run", "scene.toml", "--out", "out")
    grids = [meshio.read(path) for path in (tmp_path / "out").rglob("[fe]*.vtu")]
    assert {grid.cells[0].type for grid in grids} == {"triangle", "tetra"}
    assert all(len(grid.cell_data["von_mises"][0]) == len(grid.cells[0]) for grid in grids)
