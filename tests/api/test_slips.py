"""Numbers that were most likely typed in another unit get a warning that says what to write."""

import subprocess
import sys

import pytest

import pliant
from scenes.every_key import CORNERS, FACES, LINK, NODES

BOX = 'shape = { type = "box", half_extents = [0.1, 0.1, 0.1] }'
SOLID = f"[solid.a]\n{BOX}\nmaterial = {{ preset = "
HINGE = f'[rigid.a]\n{BOX}\n[joint.j]\ntype = "hinge"\nbody = "a"\naxis = [0, 0, 1]\n'
CHAIN = "[skeleton.a]\nnodes = [{ position = [0, 0, 0], radius = 0.1 }]\nmaterial = { preset = "
# A scene with a gap, the slip, what the warning advises, and what then fills the gap.
SLIPS = [
    ('[rigid.a]\nshape = "bolt.obj"\n$', "", 'mesh_unit = "mm"', None),
    ('[rigid.a]\nshape = "bolt.obj"\n$', "", 'mesh_unit = "m"', None),
    ('[rigid.a]\nshape = "metres.obj"\n$', 'mesh_unit = "mm"', "only 0.04 mm", ""),
    ('[rigid.a]\nshape = { type = "sphere", radius = $ }', "40", '"40 mm"', None),
    (SOLID + '"rubber", young = $ }', "1.3", '"1.3 MPa"', None),
    (SOLID + '"steel", young = $ }', "210", '"210 GPa"', None),
    (SOLID + '"steel", young = $ }', "210000", '"210000 MPa"', None),
    (SOLID + '"aluminium", young = $ }', "69000", '"69000 MPa"', None),
    (SOLID + '"steel", young = $ }', '"210000 GPa"', "diamond", '"210 GPa"'),
    (SOLID + '"rubber", lambda = 0, mu = $ }', "0.7", '"0.7 MPa"', None),
    (SOLID + '"steel", yield_strength = $ }', "355", '"355 MPa"', None),
    (SOLID + '"steel", density = $ }', "7.85", '"7.85 g/cm^3"', None),
    (SOLID + '"steel", density = $ }', "19.3", '"19.3 g/cm^3"', None),
    (SOLID + '"steel", density = $ }', "7.85e-9", '"7.85e-9 t/mm^3"', None),
    (CHAIN + '"rubber", young = $ }', "2", '"2 MPa"', None),
    (f"[rigid.a]\n{BOX}\nthickness = $", "1", '"1 mm"', None),
    (f"[rigid.a]\n{BOX}\ndensity = $", "2.7", '"2.7 g/cm^3"', None),
    (f"[rigid.a]\n{BOX}\nrotation = [0, $, 0]", "22.5", '"22.5 deg"', None),
    (HINGE + "limits = [0, $]", "90", '"90 deg"', None),
    (HINGE + "motor = { position = { keys = [[0, 0], [1, $]] } }", "45", '"45 deg"', None),
    (f"[world]\ntime_step = $\n[rigid.a]\n{BOX}", "10", '"10 ms"', None),
    (f"[world]\ngravity = [0, 0, $]\n[rigid.a]\n{BOX}", "9810", '"9810 mm/s^2"', None),
    (f"[rigid.a]\n{BOX}\ngravity = [0, $, 0]", "981", '"981 cm/s^2"', None),
]


@pytest.fixture(autouse=True)
def _parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, size in [("bolt", 40), ("metres", 0.04)]:
        lines = ["v " + " ".join(str(10 * size * own) for own in corner) for corner in CORNERS]
        lines += ["f " + " ".join(str(own + 1) for own in face) for face in FACES]
        (tmp_path / f"{name}.obj").write_text("\n".join(lines))


def warnings_of(text):
    return list(pliant.World(pliant.Scene.loads(text), threads=1).warnings)


@pytest.mark.parametrize(("scene", "slip", "advice", "mended"), SLIPS, ids=[s[2] for s in SLIPS])
def test_a_slip_is_told_and_the_advice_mends_it(scene, slip, advice, mended):
    with pytest.warns(pliant.SceneWarning):
        (said,) = warnings_of(scene.replace("$", slip))
    assert advice in said
    assert warnings_of(scene.replace("$", advice if mended is None else mended)) == []


@pytest.mark.parametrize("key", ["elongation", "torsion"])
def test_a_link_too_stiff_to_compute_with_is_told_and_the_advice_swings_truly(key):
    def swung(stiffness):
        scene = pliant.Scene()
        scene.add_skeleton("a", nodes=NODES, links=[LINK | {key: stiffness}])
        world = pliant.World(scene, threads=1)
        world.step(2)
        return world["a"].linear_velocity[2]

    with pytest.warns(pliant.SceneWarning, match=f"`{key}` of link 0") as caught:
        swung(1e20)
    advised = float(str(caught[0].message).split("; ")[1].split()[0])
    assert swung(advised) == pytest.approx(swung(1e4), rel=1e-3)
    assert swung(advised) < -0.1


def test_a_hinge_holds_on_the_longest_arm_that_is_taken():
    world = pliant.World(pliant.Scene.loads(HINGE + "anchor = [3400, 0, 0]"), threads=1)
    world.step(2)
    assert abs(world["a"].linear_velocity[2]) < 0.01 * 2 * 0.01 * 9.81
    with pytest.raises(pliant.SceneError, match=r"anchor: .* 10000 times its size"):
        warnings_of(HINGE + "anchor = [3500, 0, 0]")


@pytest.mark.parametrize("young", [1e3, 1e5, 1e7, 1e9, 1e11, 1e13])
@pytest.mark.parametrize("size", [1e-3, 10])
def test_the_range_that_the_engine_is_meant_for_gives_no_warning(young, size):
    scene = pliant.Scene()
    material = {"young": young, "poisson": 0.3, "density": 1000}
    scene.add_solid("a", shape={"type": "box", "half_extents": [size / 2] * 3}, material=material)
    assert not pliant.World(scene, threads=1).warnings


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("check slip.toml", '"1.3 MPa"'),
        ("check bolt.obj", "40 m long"),
        ("check metres.obj --mesh-unit mm", "only 0.04 mm"),
        ("mesh bolt.obj --tets 200 --out a.vtu", "--mesh-unit mm"),
        ("check bolt.obj --mesh-unit mm", None),
        ("check bolt.obj --mesh-unit m", None),
    ],
)
def test_the_program_tells_slips_too(tmp_path, arguments, says):
    (tmp_path / "slip.toml").write_text(SOLID + '"rubber", young = 1.3 }')
    command = [sys.executable, "-m", "pliant", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert says in done.stderr if says else done.stderr == ""
