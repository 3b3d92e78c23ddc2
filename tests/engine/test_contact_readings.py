"""The list of contacts, and contact pressure."""

import meshio
import numpy as np
import pytest

import pliant
from scenes.bodies import GRAVITY, RIGID, Slope, add_block, add_floor, box, each_stiffness, material

PRESSURE = 1000 * GRAVITY * 0.1


@each_stiffness(RIGID, 1e7)
def test_contacts_add_up_to_the_force_on_a_body(young):
    slope = Slope(20)
    scene = pliant.Scene(thickness=1e-4)
    scene.add_rigid("slope", shape={"type": "plane", "normal": slope.normal})
    add_block(scene, "block", 0.1, young, position=slope.normal * 0.05, rotation=slope.rotation)
    world = pliant.World(scene)
    assert world.contacts == ()
    world.step(20)
    contacts = world.contacts
    assert {contact.bodies for contact in contacts} == {("slope", "block")}
    assert sum(own.force for own in contacts) == pytest.approx([0, 0, -GRAVITY], abs=0.01)
    center = world["block"].center_of_mass
    torque = sum(np.cross(own.point - center, own.force) for own in contacts)
    assert torque == pytest.approx(0, abs=2e-3)
    for contact in contacts:
        assert contact.normal == pytest.approx(-slope.normal)
        assert contact.gap == pytest.approx(2e-4, rel=0.02)
        assert contact.point @ slope.normal == pytest.approx(1e-4, rel=0.02)


def test_a_sphere_touches_under_its_centre():
    scene = pliant.Scene(thickness=1e-4)
    scene.add_rigid("ball", shape={"type": "sphere", "radius": 0.1}, mass=2, position=[0.1, 0, 0.2])
    scene.add_rigid("table", shape=box([1, 1, 0.2]), kinematic=True)
    world = pliant.World(scene)
    world.step(5)
    (contact,) = world.contacts
    assert contact.point == pytest.approx([0.1, 0, 0.1001], abs=1e-6)
    assert contact.force == pytest.approx([0, 0, 2 * GRAVITY], abs=1e-2)


@pytest.mark.parametrize("element", [RIGID, "linear", "quadratic"])
def test_a_resting_cube_presses_evenly(element):
    scene = pliant.Scene()
    add_floor(scene, friction=0)
    if element is RIGID:
        scene.add_rigid("cube", shape=box(0.1), position=[0, 0, 0.05])
    else:
        keys = {"material": material(1e6, poisson=0), "element": element}
        scene.add_solid("cube", shape=box(0.1, 4), position=[0, 0, 0.05], **keys)
    world = pliant.World(scene)
    world.step(30)
    pressure, under = world["cube"].contact_pressure, world["cube"].surface.vertices[:, 2] < 0.005
    assert pressure[under] == pytest.approx(PRESSURE, rel=0.05)
    assert not pressure[~under].any()


def test_pressure_is_written_with_the_results(tmp_path):
    (tmp_path / "scene.toml").write_text("""
        format = 1
        world.duration = 0.2
        rigid.table.shape = { type = "box", half_extents = [0.1, 0.1, 0.01] }
        rigid.table.kinematic = true
        [solid.cube]
        shape = { type = "box", half_extents = [0.05, 0.05, 0.05], cells = [4, 4, 4] }
        material = { young = 1e6, poisson = 0, density = 1000 }
        position = [0, 0, 0.06]
        friction = 0
    """)
    arguments = ["pliant", "run", str(tmp_path / "scene.toml"), "--out", str(tmp_path / "out")]
    assert pliant._native.run_program(arguments) == 0
    table, cube = (meshio.read(max(tmp_path.rglob(f"frame*_body{at}.vtu"))) for at in [0, 1])
    under = cube.points[:, 2] < 0.02
    assert cube.point_data["contact_pressure"][under] == pytest.approx(PRESSURE, rel=0.05)
    top = table.points[:, 2] > 0
    assert table.point_data["contact_pressure"][top].mean() == pytest.approx(PRESSURE / 4, rel=0.01)
