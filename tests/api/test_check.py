"""`pliant check` on assemblies: clearances, and the surfaces that `shrink` makes."""

import json
import re
import subprocess
import sys

import meshio
import numpy as np
import pytest
from scipy.spatial import KDTree

import pliant
from inspection import surfaces_cross
from scenes import meshes
from scenes.bodies import add_floor, box

MM = 1e-3


def inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {inline(own)}" for key, own in value.items()) + "}"
    return json.dumps(value, default=lambda own: np.asarray(own).tolist())


def check(folder, bodies, *flags, status=0, **world):
    """Checks a scene of rigid bodies, and returns what was printed and what was complained of."""
    rigid = [f"{name} = {inline(keys)}" for name, keys in bodies.items()]
    file = folder / "scene.toml"
    file.write_text("\n".join([f"world = {inline(world)}", "[rigid]", *rigid]))
    command = [sys.executable, "-m", "pliant", "check", file, *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout, done.stderr


def fit(offset=0.0, diameter=9.96):
    bore = meshes.ring(5 * MM, 9 * MM, 10 * MM, 32)
    pin = meshes.rod(diameter / 2 * MM, 20 * MM, 32)
    return {
        "bore": {"shape": bore, "kinematic": True},
        "pin": {"shape": pin, "position": [0, 0, -offset]},
    }


def build(bodies, **world):
    scene = pliant.Scene(**world)
    for name, keys in bodies.items():
        scene.add_rigid(name, **keys)
    return pliant.World(scene, threads=1)


@pytest.mark.parametrize("offset", [0, 0.02 * MM], ids=["centred", "lying in the bore"])
def test_a_closed_clearance_is_told_with_a_thickness_that_fits(tmp_path, offset):
    said, complained = check(tmp_path, fit(offset), status=2, thickness=0.1 * MM)
    assert ("touching" if offset else "clearance bore to pin: 0.0199 mm") in said
    assert "warning: `pin` has a clearance of 0.0199 mm to `bore`" in complained
    fits = re.search(r'thickness = "(.*?)"', complained)[1]
    assert fits == "0.0079 mm"
    assert not build(fit(offset), thickness=fits).warnings
    with pytest.raises(pliant.SceneError, match=fits):
        build(fit(offset), thickness=0.1 * MM)


def test_a_part_between_two_fixed_ones_has_a_clearance_too(tmp_path):
    jaw = {"shape": box(1), "kinematic": True}
    bodies = {
        "left": jaw | {"position": [-1, 0, 0]},
        "right": jaw | {"position": [1.002, 0, 0]},
        "ball": {"shape": {"type": "sphere", "radius": 0.5}},
    }
    _, complained = check(tmp_path, bodies, status=2, thickness=1 * MM)
    assert "`ball` has a clearance of 1 mm to `left` and `right`" in complained


def test_layers_that_would_push_hinged_gears_apart_are_told(data):
    scene = pliant.Scene(thickness=0.01)
    upright = {"shape": data / "cad/gear.obj", "rotation": ["90 deg", 0, 0]}
    scene.add_rigid("first", **upright, kinematic=True)
    turned = {"rotation": ["90 deg", 0, "15 deg"], "position": [2.05, 0, 0]}
    scene.add_rigid("second", **upright | turned)
    scene.add_joint("axle", type="hinge", body="second", axis=[0, 0, 1])
    with (
        pytest.warns(pliant.SceneWarning, match="the joint `axle` was moved"),
        pytest.warns(pliant.SceneWarning, match=r"`second` has a clearance of 1[2-5]\.\d+ mm"),
    ):
        pliant.World(scene, threads=1)


def test_parts_that_only_rest_close_no_clearance():
    scene = pliant.Scene(thickness=1 * MM)
    add_floor(scene)
    for level in range(3):
        scene.add_rigid(
            f"plate{level}", shape=box([1, 1, 3 * MM]), position=[0, 0, 3 * MM * (level + 0.5)]
        )
    scene.add_rigid("bin", shape=meshes.open_bin(1, 1), position=[5, 0, 1], kinematic=True)
    scene.add_rigid("cornered", shape=box(0.5), position=[5.749, 0.749, 1.251])
    loose = meshes.ring(0.5, 0.6, 1, 32)
    scene.add_rigid("tube", shape=loose, position=[-5, 0, 1], kinematic=True)
    scene.add_rigid("rod", shape=meshes.rod(0.49, 2, 32), position=[-5, 0, 0.9901])
    assert not pliant.World(scene, threads=1).warnings


def test_a_hundred_bodies_take_a_few_lines(tmp_path):
    places = [[1.01 * x + 1e-4 * x * x, 1.1 * y, 0] for x, y in np.ndindex(10, 10)]
    bodies = {f"b{at}": {"shape": box(1), "position": own} for at, own in enumerate(places)}
    said, complained = check(tmp_path, bodies)
    lines = [line for line in said.splitlines() if line.startswith("clearance")]
    assert len(lines) == 13
    assert lines[0].endswith(": 10.1 mm")
    assert lines[-1] == "clearance of 330 more pairs: 10.3 mm or more"
    assert not complained


@pytest.mark.parametrize(
    ("first", "second", "place", "gap"),
    [
        ("nut-big", "screw-big", 0, 16.9),
        ("m16_bolt", "m16_nut", 0.004, 0.10),
        ("nist_gear_small", "nist_gear_medium", 0, 0.19),
    ],
)
def test_clearances_of_real_parts_are_those_that_fcl_finds(
    tmp_path, data, first, second, place, gap
):
    bodies = {
        "a": {"shape": str(data / f"cad/{first}.obj"), "kinematic": True},
        "b": {"shape": str(data / f"cad/{second}.obj"), "position": [0, 0, place]},
    }
    said, complained = check(tmp_path, bodies, thickness=0.2 * gap * MM)
    assert float(re.search(r"clearance a to b: (\S+) mm", said)[1]) == pytest.approx(gap, rel=0.03)
    assert not complained


def layers(folder, shape, thickness):
    """A shrunk part's core and the share of the thickness at its points, and the complaints."""
    part = {"part": {"shape": shape, "shrink": True, "kinematic": True}}
    _, complained = check(folder, part, "--layers", folder / "layers.vtu", thickness=thickness)
    core = meshio.read(folder / "layers.vtu")
    shares = core.point_data["thickness"].ravel() / thickness
    assert shares.min() > 0
    assert shares.max() <= 1
    return core.points, core.cells_dict["triangle"], shares, complained


def mean_share(points, triangles, shares):
    a, b, c = points[triangles].transpose(1, 0, 2)
    return np.average(
        shares[triangles].mean(1), weights=np.linalg.norm(np.cross(b - a, c - a), axis=1)
    )


@pytest.mark.parametrize(
    ("name", "thickness", "least_mean"),
    [
        ("feeder_bowl", 1 * MM, 0.99),
        ("feeder_bowl", 5 * MM, 0.5),
        ("m16_nut", 0.04 * MM, 0.99),
        ("nut-big", 0.1, 0.8),
        ("gear", 0.05, 0.8),
    ],
)
def test_a_shrunk_part_never_crosses_itself(tmp_path, data, figure, name, thickness, least_mean):
    path = data / f"cad/{name}.obj"
    points, triangles, shares, complained = layers(tmp_path, str(path), thickness)
    assert not surfaces_cross([(points, triangles)], own=True)
    figure.above("mean share of the thickness", mean_share(points, triangles, shares), least_mean)
    assert ("has reduced its thickness" in complained) == (shares.min() < 0.99)
    if complained:
        # The place that is named is where the layer is thinnest.
        place = json.loads(re.search(r"most near (\[.*?\])", complained)[1])
        near = KDTree(points).query_ball_point(place, 4 * thickness)
        assert shares[near].min() == shares.min()


def test_a_thin_tube_keeps_both_its_diameters(tmp_path):
    tube = meshes.ring(5 * MM, 5.1 * MM, 50 * MM)
    points, triangles, shares, complained = layers(tmp_path, tube, 0.2 * MM)
    assert "on 100% of its surface" in complained
    assert not surfaces_cross([(points, triangles)], own=True)
    assert shares.min() > 0.2
    radii, layer = np.hypot(points[:, 0], points[:, 2]), 0.2 * MM * shares / np.cos(np.pi / 64)
    outer = radii > 5.05 * MM
    assert outer.sum() == len(points) / 2
    np.testing.assert_allclose(
        np.where(outer, radii + layer - 5.1 * MM, radii - layer - 5 * MM), 0, atol=1e-9
    )


def test_layers_are_written_only_to_a_vtu_file(tmp_path):
    _, complained = check(tmp_path, fit(), "--layers", tmp_path / "scene.toml", status=2)
    assert "ends in .vtu" in complained


def test_parts_that_never_collide_are_not_listed(tmp_path):
    said, _ = check(tmp_path, fit(), thickness=0.005 * MM)
    assert "clearance bore to pin" in said
    with (tmp_path / "scene.toml").open("a") as file:
        file.write('\n[joint.weld]\ntype = "fixed"\nbody = "pin"\nto = "bore"')
    command = [sys.executable, "-m", "pliant", "check", tmp_path / "scene.toml"]
    assert b"clearance" not in subprocess.run(command, capture_output=True, check=True).stdout
