"""Parts that cannot behave as drawn are told of, with advice that works."""

import re

import numpy as np
import pytest

import pliant
from scenes import meshes
from scenes.bodies import add_floor, box

MM = 1e-3
BORE = meshes.ring(5 * MM, 9 * MM, 10 * MM, 32)
PIN = meshes.rod(4.98 * MM, 20 * MM, 32)
BALL = {"type": "sphere", "radius": 4.96 * MM}
ABOVE = [0, 16 * MM, 0]
DOWN, NONE = [0, -9.81, 0], [0, 0, 0]


def fit(bore=None, pin=None, joint=None, **world):
    scene = pliant.Scene(**({"gravity": DOWN} | world))
    scene.add_rigid("bore", **({"shape": BORE, "kinematic": True} | (bore or {})))
    scene.add_rigid("pin", **({"shape": PIN} | (pin or {})))
    if joint is not None:
        scene.add_joint("guide", type="slider", body="pin", axis=[0, 1, 0], **joint)
    return scene


def start(scene):
    return pliant.World(scene, threads=1)


def advised(scene, words):
    """The setting that a scene's one warning advises."""
    with pytest.warns(pliant.SceneWarning, match=words):
        (warning,) = start(scene).warnings
    return re.search(r'"(.*?)"', warning)[1]


@pytest.mark.parametrize(
    ("pin", "joint", "gravity"),
    [
        ({}, None, DOWN),
        ({"shape": BALL}, None, DOWN),
        ({"velocity": [0, -0.3, 0]}, None, NONE),
        ({}, {"motor": {"speed": -0.3}}, NONE),
    ],
    ids=["falling", "ball", "thrown", "sliding"],
)
def test_a_clearance_on_the_way_is_told_with_a_thickness_that_passes(pin, joint, gravity):
    keys = {"pin": {"position": ABOVE} | pin, "joint": joint, "gravity": gravity}
    fits = advised(fit(**keys), r"clearance of 0\.01\d* mm to `bore`.*once it has moved")
    world = start(fit(**keys, thickness=fits))
    world.step(12)
    assert world["pin"].position[1] < -15 * MM


@pytest.mark.parametrize(
    "keys",
    [
        {"gravity": [0, 9.81, 0]},
        {"joint": {"limits": [-0.5 * MM, 1]}},
        {"pin": {"position": [1 * MM, 16 * MM, 0]}},
        {"pin": {"position": ABOVE, "ignore": ["bore"]}},
    ],
    ids=["leaving", "stopped short", "off centre", "ignored"],
)
def test_a_bore_that_is_never_entered_is_not_told_of(keys):
    assert not start(fit(**({"pin": {"position": ABOVE}} | keys))).warnings


def test_bodies_that_a_joint_keeps_from_colliding_have_no_clearance():
    assert not start(fit(joint={"to": "bore"})).warnings
    with pytest.raises(pliant.SceneError, match=r"clearance of 0\.0199 mm"):
        start(fit(joint={"to": "bore", "collide": True}))


def test_shrink_is_advised_only_where_it_can_help():
    with pytest.raises(pliant.SceneError, match=r"`shrink = true` on `pin`$"):
        start(fit(bore={"shrink": True}))
    corners = BORE["vertices"][BORE["triangles"]]
    is_inner = (np.hypot(corners[..., 0], corners[..., 2]) < 6 * MM).all(axis=1)
    sheet = {"shape": BORE | {"triangles": BORE["triangles"][is_inner]}, "shrink": True}
    with pytest.raises(pliant.SceneError, match=r'set thickness = "0\.0079 mm" on `bore`$'):
        start(fit(sheet, {"shrink": True}))
    assert not start(fit(sheet | {"thickness": "0.0079 mm"}, {"shrink": True})).warnings


@pytest.mark.parametrize("shrink", [False, True])
def test_an_interference_is_told_with_its_depth(shrink):
    pin = {"shape": meshes.rod(5.01 * MM, 20 * MM, 32), "shrink": shrink}
    with pytest.raises(pliant.SceneError, match=r"overlaps `bore` by .* as drawn, near") as caught:
        start(fit({"shrink": shrink}, pin))
    depth = float(re.search(r"by (\S+) mm", str(caught.value))[1])
    assert depth == pytest.approx(0.01 * np.cos(np.pi / 32), rel=1e-3)


def test_a_field_too_coarse_for_a_clearance_is_told_with_a_cell_that_serves():
    def scene(cell):
        pin = {"shape": meshes.rod(4.8 * MM, 20 * MM, 32)}
        return fit({"distance_field": cell}, pin, thickness=0.01 * MM)

    cell = advised(scene(0.6 * MM), r"`distance_field` of `bore`, at 0\.6 mm, is too coarse")
    world = start(scene(cell))
    world.step(3)
    assert world["pin"].linear_velocity[1] == pytest.approx(-9.81 * 0.03)


def test_a_failed_step_names_the_field():
    scene = pliant.Scene()
    add_floor(scene)
    scene.add_rigid("part", shape=box(0.1), position=[0, 0, 0.051], distance_field=5 * MM)
    scene.add_joint("ram", type="slider", body="part", axis=[0, 0, 1], motor={"speed": -1})
    with pytest.raises(pliant.Error, match=r"`distance_field` of `part` \(5 mm\)"):
        start(scene).step(3)


def test_a_thin_shrunk_solid_is_told_a_thickness_that_gives_its_stiffness():
    def gasket(thickness=None):
        scene, keys = pliant.Scene(gravity=NONE), {"shrink": True, "friction": 0}
        add_floor(scene, **keys)
        scene.add_solid(
            "gasket",
            shape=box([0.1, 0.1, 1 * MM], [2, 2, 1]),
            position=[0, 0, 0.5 * MM],
            material={"young": 1e6, "poisson": 0, "density": 1000},
            thickness=thickness,
            **keys,
        )
        scene.add_rigid("plate", shape=box([0.2, 0.2, 0.02]), position=[0, 0, 11 * MM], **keys)
        scene.add_joint("ram", type="slider", body="plate", axis=[0, 0, -1], motor={"effort": 100})
        return scene

    world = start(gasket(advised(gasket(), "too stiff and its stress too low, by about 29%")))
    world.step(20)
    assert world["gasket"].stress[:, 2].mean() == pytest.approx(-1e4, rel=0.03)
