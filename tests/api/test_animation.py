"""Waves, frames, targets, bones and driven meshes as a user gives them, and what is refused."""

import re
import struct
import subprocess
import sys

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import pliant
from scenes.bodies import GRAVITY, NO_GRAVITY, box, material
from skinning import Character

CUBE = pliant.TetMesh.box(np.full(3, 0.05), [2, 2, 2])
POINTS, ONES = CUBE.vertices, np.ones(27)
SOFT = material(1e4)
each_element = pytest.mark.parametrize("element", ["linear", "quadratic", "grid"])


def world_of(section="solid", world=None, **keys):
    scene = pliant.Scene(**({"gravity": NO_GRAVITY} | (world or {})))
    getattr(scene, f"add_{section}")("body", **({"shape": CUBE} | keys))
    world = pliant.World(scene, threads=1)
    return world, world["body"]


def mesh(vertices, triangles=((0, 1, 2),)):
    return {"type": "mesh", "vertices": vertices, "triangles": triangles}


def unwelded_cube():
    """The corners of each triangle in turn, as an STL file has them."""
    surface = world_of()[1].surface
    corners = surface.vertices[surface.triangles].reshape(-1, 3)
    return corners, np.arange(len(corners)).reshape(-1, 3)


def write_obj(path, vertices, triangles, colors=None):
    rows = vertices if colors is None else np.hstack([vertices, colors])
    lines = [f"v {' '.join(map(str, row))}" for row in rows]
    path.write_text("\n".join(lines + [f"f {a} {b} {c}" for a, b, c in np.add(triangles, 1)]))


def write_pc2(path, frames):
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, len(frames[0]), 0, 1, len(frames))
    path.write_bytes(header + np.asarray(frames, "<f4").tobytes())


def test_a_wave_is_its_formula():
    wave = {
        "mean": [1, 2, 3],
        "amplitude": ["5 mm", 0, -0.1],
        "frequency": "3 Hz",
        "phase": "30 deg",
    }
    world, body = world_of("rigid", kinematic=True, position={"wave": wave})
    for _ in range(40):
        sine = np.sin(6 * np.pi * world.time + np.pi / 6)
        assert_allclose(body.position, [1 + 0.005 * sine, 2, 3 - 0.1 * sine], atol=1e-12)
        world.step()
    world.set("rigid.body.position", {"wave": {"amplitude": [0, 1, 0], "frequency": 0.5}})
    world.step(10)
    assert_allclose(body.position, [0, 1, 0], atol=1e-12)


@each_element
def test_a_map_follows_the_file_before_welding_whatever_its_source(tmp_path, element):
    corners, triangles = unwelded_cube()
    weights = 0.5 + 10 * corners[:, 2]
    write_obj(tmp_path / "cube.obj", 100 * corners, triangles, np.outer(weights, [1, 0.5, 0]))
    np.save(tmp_path / "weights.npy", weights)
    speeds = []
    for source in (weights.tolist(), '"weights.npy"', '"color.r"'):
        (tmp_path / "scene.toml").write_text(f"""
            [solid.body]
            shape = "cube.obj"
            mesh_unit = "cm"
            element = "{element}"
            cell_size = "2.5 cm"
            material = {{ young = "1e-3 barye", poisson = 0, density = "1 g/cm^3" }}
            gravity = {{ map = {source}, value = ["100 Gal", 0, 0] }}
        """)
        world = pliant.World(pliant.Scene.load(tmp_path / "scene.toml"), threads=1)
        world.step()
        speeds.append((world["body"].driven_positions - corners)[:, 0] / 0.01**2)
    assert_allclose(speeds[1:], [speeds[0]] * 2, atol=1e-6)
    # Without stiffness each vertex falls on its own. A grid blurs the map over a cell, or 0.25.
    assert_allclose(speeds[0], weights, atol=0.25 if element == "grid" else 1e-3)


def test_a_map_of_vectors_can_be_keyed_by_a_number():
    spin = np.cross([0, 0, 1], POINTS)
    world, body = world_of(material=SOFT, gravity={"map": spin, "keys": [[0, 0], [0.01, 3]]})
    world.step()
    assert_allclose(body.angular_velocity, [0, 0, 0.03], atol=0.03 * 0.01)


def test_an_even_map_gives_the_bits_of_no_map():
    results = []
    for young in (1e4, {"map": ["10 kPa"] * 27}, {"map": 4 * ONES, "value": "2.5 kPa"}):
        world, body = world_of(material=material(young), angular_velocity=[0, 0, 20])
        world.step(3)
        results.append(body.positions)
    assert_array_equal(results[1:], [results[0]] * 2)


@pytest.mark.parametrize("source", ["positions", "pc2", "npy", "obj"])
def test_a_collider_follows_its_frames_in_its_own_coordinates(tmp_path, source):
    corners, triangles = unwelded_cube()
    frames = np.array([corners, corners * [1, 1, 2], corners * [3, 1, 1]])
    write_obj(tmp_path / "rest.obj", 1000 * corners, triangles)
    write_pc2(tmp_path / "frames.pc2", 1000 * frames)
    np.save(tmp_path / "frames.npy", 1000 * frames)
    for number, frame in enumerate(frames):
        write_obj(tmp_path / f"frames{number}.obj", 1000 * frame, triangles)
    file = tmp_path / ("frames#.obj" if source == "obj" else f"frames.{source}")
    given = {"positions": frames} if source == "positions" else {"file": file}
    world, body = world_of(
        "rigid",
        shape=tmp_path / "rest.obj",
        mesh_unit="mm",
        scale=2,
        rotation=[0, 0, "90 deg"],
        position=[1, 0, 0],
        kinematic=True,
        frames=given | {"rate": "25 fps", "start": "20 ms", "loop": True},
    )
    turn = 2 * np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    for steps, shares in [(1, [1, 0, 0]), (2, [0.75, 0.25, 0]), (9, [0.5, 0, 0.5])]:
        world.step(steps)
        right = np.tensordot(shares, frames, 1) @ turn + [1, 0, 0]
        assert_allclose(body.positions, right, atol=1e-7)
        assert_allclose(np.ptp(body.surface.vertices, axis=0), np.ptp(right, axis=0), atol=1e-7)
    assert_allclose(body.velocities, 25 * (frames[0] - frames[2]) @ turn, atol=1e-6)


def test_a_deforming_collider_lifts_what_lies_on_it():
    scene = pliant.Scene(thickness=1e-3)
    frames = {"positions": [POINTS, POINTS * [1, 1, 2]], "rate": 4}
    scene.add_rigid("swelling", shape=CUBE, kinematic=True, frames=frames)
    scene.add_rigid("load", shape=box(0.02), position=[0, 0, 0.062])
    world = pliant.World(scene, threads=1)
    world.step(20)
    assert world["load"].position[2] == pytest.approx(0.102, abs=2e-4)
    assert world["load"].linear_velocity[2] == pytest.approx(0.2, rel=0.01)


def test_a_gltf_clip_is_turned_and_scaled_like_its_mesh(data):
    path = data / "characters/CesiumMan.glb"
    man = Character(path)
    frames = {"rate": 100}
    world, body = world_of("rigid", shape=path, mesh_unit="cm", kinematic=True, frames=frames)
    world.step(20)
    assert_allclose(body.positions, 0.01 * man.skinned(man.joint_matrices(0, 0.2)), atol=1e-5)


def test_a_clip_may_be_given_by_its_number(data):
    def pose(clip):
        keys = {
            "shape": data / "characters" / "Fox" / "Fox.gltf",
            "frames": {"clip": clip, "rate": 10},
        }
        world, body = world_of("rigid", mesh_unit="cm", kinematic=True, **keys)
        world.step(5)
        return body.positions

    assert_array_equal(pose(1), pose("Walk"))
    assert np.abs(pose(0) - pose(1)).max() > 1e-3


def test_a_file_alone_stands_for_frames(tmp_path):
    numbers = np.concatenate([[0, 1], POINTS.ravel(), POINTS.ravel() + 1]).astype(">f4")
    (tmp_path / "rise.mdd").write_bytes(struct.pack(">ii", 2, 27) + numbers.tobytes())
    world, body = world_of(**collider(frames=tmp_path / "rise.mdd"))
    before = body.positions
    world.step(10)
    assert_allclose(body.positions, before + 0.1, atol=1e-6)
    write_pc2(tmp_path / "rise.pc2", [POINTS, POINTS + 1])
    with pytest.raises(pliant.Error, match="`rate`"):
        world_of(**collider(frames=tmp_path / "rise.pc2"))


@pytest.mark.parametrize("form", ["inline", "points", "lines"])
@pytest.mark.parametrize("key", ["target", "bone", "driven"])
def test_a_shape_of_which_only_vertices_are_used_needs_no_faces(tmp_path, key, form):
    points = POINTS if key == "target" else POINTS[::2] / 2
    weights, path = 1 + points[:, 0], tmp_path / "points.obj"
    write_obj(path, points, np.empty((0, 3), int), np.outer(weights, [1, 1, 1]))
    path.write_text(path.read_text() + ("\nl 1 2 3" if form == "lines" else ""))

    def run(shape, painted):
        keys = {} if key == "driven" else {"frequency": {"map": painted, "value": 5}}
        world, body = world_of(material=SOFT, velocity=[1, 0, 0], **{key: {"shape": shape} | keys})
        world.step(3)
        return body.driven_positions

    bare = (
        ({"type": "mesh", "vertices": points}, weights) if form == "inline" else (path, "color.r")
    )
    assert_array_equal(run(*bare), run(mesh(points), weights))


def test_driven_points_are_written_as_cells(tmp_path):
    (tmp_path / "scene.toml").write_text(f"""
        format = 1
        world.duration = 0.01
        [solid.body]
        shape = {{ type = "box", half_extents = [0.05, 0.05, 0.05] }}
        driven = {{ type = "mesh", vertices = {POINTS[:5].tolist()} }}
    """)
    command = [sys.executable, "-m", "pliant", "run", "scene.toml", "--out", "out"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    grids = [meshio.read(path) for path in tmp_path.glob("out/frames/*.vtu")]
    driven = next(grid for grid in grids if len(grid.points) == 5)
    assert driven.cells_dict["vertex"].ravel().tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("pull", ["target", "bone"])
def test_damping_is_relative_to_the_animation(pull):
    """Damping against the world would leave the body 2 x 0.1 / (2 pi 5) m, or 6 mm, behind."""
    rest = POINTS / 2 if pull == "bone" else POINTS
    frames = {"positions": [rest, rest + np.array([0.1, 0, 0])], "rate": 1}
    keys = {"shape": mesh(rest), "frames": frames, "frequency": 5}
    world, body = world_of(material=SOFT, rotation=[0, 0, "90 deg"], scale=2, **{pull: keys})
    world.step(60)
    assert_allclose(body.center_of_mass, [0, 0.12, 0], atol=1e-4)


def test_welded_vertices_share_one_spring():
    corners, triangles = unwelded_cube()
    world, body = world_of(
        world={"gravity": None, "integrator": "static"},
        shape=mesh(corners, triangles),
        cell_size=0.05,
        material=material(1e9),
        target={"stiffness": "1e5 dyn/cm"},
    )
    world.step()
    sag = (corners - body.driven_positions)[:, 2].mean()
    assert sag == pytest.approx(body.mass * GRAVITY / (26 * 100), rel=0.01)


@each_element
def test_an_inset_bone_follows_a_turning_skin(element):
    ball = pliant.TetMesh.sphere(0.1, 0.1)
    turns = Rotation.from_rotvec(np.outer(np.linspace(0, 2, 11), [0.6, 0, 0.8]))
    frames = np.array([turn.apply(ball.vertices) for turn in turns])
    world, body = world_of(
        shape=ball,
        element=element,
        cell_size=0.05 if element == "grid" else None,
        material=material(1e5),
        bone={"inset": 0.03, "frames": {"positions": frames, "rate": 50}, "frequency": 30},
    )
    world.step(40)
    assert_allclose(body.driven_positions, frames[-1], atol=2e-5)


def test_a_deeper_inset_leaves_more_jiggle_and_stays_inside():
    ball = pliant.TetMesh.sphere(0.1, 0.3)
    sags, depths = [], []
    for inset in (0.01, 0.04, 0.07, 1):
        world, body = world_of(
            world={"gravity": None, "integrator": "static"},
            shape=ball,
            element="linear",
            material=material(1e6),
            bone={"inset": inset, "frequency": 1e4},
        )
        world.step()
        sags.append(-body.center_of_mass[2])
        depths += re.findall(r"lies ([\d.]+) mm under", " ".join(world.notes))
    assert (np.diff(sags) > 0).all()
    assert_allclose(np.array(depths[:3], float), [10, 40, 70], rtol=0.01)
    assert 80 < float(depths[3]) < 100


@each_element
def test_a_driven_mesh_is_embedded(element):
    inner = np.random.default_rng(1).uniform(-0.026, 0.026, (40, 3))
    world, body = world_of(
        element=element,
        cell_size=0.1 if element == "grid" else None,
        scale=2,
        position=[1, 2, 3],
        rotation=[0.3, 0, 0],
        driven={"shape": mesh(inner)},
        velocity=[1, 0, 0],
    )
    world.step(5)
    right = 2 * inner @ body.frame.rotation.T + [1.05, 2, 3]
    assert_allclose(body.driven_positions, right, atol=1e-9)


def test_a_driven_mesh_of_as_many_vertices_takes_their_places():
    with pytest.warns(pliant.SceneWarning, match="as many vertices"):
        world, body = world_of(material=SOFT, driven=mesh(POINTS / 2), angular_velocity=[9, 0, 0])
    world.step(3)
    assert_array_equal(body.driven_positions, body.positions)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"target": {"frequency": 1, "frames": {"positions": [100 * POINTS]}}}, "17.32 m across"),
        ({"driven": mesh(10 * POINTS[:5])}, "outside it"),
    ],
)
def test_a_slip_of_unit_is_warned_of(keys, words):
    with pytest.warns(pliant.SceneWarning, match=words):
        world_of(**keys)


def test_multigrid_settings_change_the_work_and_not_the_answer():
    def run(of_world=None, own=None, path=None):
        world, body = world_of(
            world={"multigrid": of_world, "tolerance": 1e-6},
            element="grid",
            cell_size=0.0125,
            material=material(1e6),
            angular_velocity=[0, 0, 30],
            multigrid=own,
        )
        if path:
            world.set(f"{path}.multigrid.bottom_iterations", 1)
        return world.step().linear_iterations, body.positions

    jacobi = {"levels": 1, "bottom_iterations": 1}
    usual, poor = run(), run(own=jacobi)
    assert poor[0] > 2 * usual[0]
    assert_allclose(poor[1], usual[1], atol=1e-7)
    assert run(jacobi)[0] == poor[0]
    assert run({"levels": 3, "bottom_iterations": 1}, {"levels": 1})[0] == poor[0]
    assert run({"levels": 1}, path="world")[0] == poor[0]
    assert run({"levels": 1}, path="solid.body")[0] == poor[0]


def dented(value):
    return np.where(np.arange(27) == 5, value, 1.0)


WAVE = {"wave": {"amplitude": 1, "frequency": 1}}
RISING = {"keys": [[0, 0.1], [2, 0.3]]}
STILL = {"positions": [POINTS]}

# Each is refused in a scene, and again by `set`.
BAD_VALUES = [
    ("solid", "friction", {"map": ONES[1:]}, "has 26 entries, but the shape has 27 vertices"),
    ("solid", "friction", {"map": dented(-1)}, "at vertex 5: must be at least 0, but is -1"),
    ("solid", "friction", {"map": dented(np.nan)}, "at vertex 5: expected a finite number"),
    ("solid", "friction", {"map": POINTS}, r"friction.map\[0\]: expected a plain number"),
    ("solid", "friction", {"map": "paint"}, "not a file, so it has no attribute `paint`"),
    ("solid", "friction", {"map": "absent.npy"}, "absent.npy"),
    ("solid", "friction", {"map": ONES, "value": 1} | RISING, "`value` or `keys`, not both"),
    ("solid", "friction", {"value": 1}, "only stands beside a `map`"),
    ("solid", "friction", {"maps": ONES}, "did you mean `map`"),
    ("solid", "friction", WAVE, "at its peak or trough, it must be at least 0"),
    ("solid", "friction", {"map": ONES} | WAVE, "at vertex 0 at 0.75 s: must be at least 0"),
    ("solid", "friction", {"wave": {"amplitude": 0}}, "`frequency` is missing"),
    ("solid", "friction", {"wave": {"amplitude": 0, "frequency": "1 rpm"}}, "not a frequency"),
    ("solid", "thickness", {"map": ["1 mm"] * 27, "value": "1 mm"}, "not a plain number"),
    ("solid", "contact_stiffness", {"keys": [[0, np.inf], [1, 1]]}, "expected a finite number"),
    ("solid", "contact_stiffness", {"map": dented(np.inf)}, "at vertex 5: expected a finite"),
    ("solid", "contact_stiffness", "1 MPa", "not a pressure per length"),
    ("solid", "gravity", {"map": ONES}, "no direction"),
    ("solid", "gravity", {"map": ONES, "value": 2}, "no direction"),
    ("solid", "self_contact", {"map": ONES}, "cannot vary from vertex to vertex"),
    ("solid", "collide_with_bodies", WAVE, "only numbers and vectors can follow a wave"),
    ("solid", "collide_with_bodies", {"map": dented(255)}, "at vertex 5: .* at most 1"),
    ("solid", "material.poisson", {"map": dented(2)} | RISING, "vertex 5 at 2 s: .* below 0.5"),
    ("solid", "material.young", {"map": dented(0)}, "at vertex 5: must be above 0"),
    ("solid", "material.damping_time", {"map": ONES}, "cannot vary from vertex to vertex"),
    ("solid", "target.frequency", {"map": dented(-1)}, "at vertex 5: must be at least 0"),
    ("solid", "target.damping_ratio", -1, "must be at least 0"),
    ("solid", "multigrid.smoother_damping", 0.5, "has no effect on tetrahedra"),
    ("rigid", "gravity", {"map": POINTS}, "cannot vary over a rigid body"),
    ("rigid", "external_force", {"map": POINTS}, "cannot vary over a rigid body"),
    ("rigid", "density", {"map": ONES}, "cannot vary from vertex to vertex"),
]


@pytest.mark.parametrize(("section", "path", "value", "words"), BAD_VALUES)
def test_a_bad_value_is_refused_in_a_scene_and_between_steps(section, path, value, words):
    keys = {"material": SOFT, "target": {"frequency": 1}} if section == "solid" else {}
    table, _, key = path.rpartition(".")
    bad = {table: keys.get(table, {}) | {key: value}} if table else {key: value}
    with pytest.raises(pliant.Error, match=words) as refusal:
        world_of(section, **(keys | bad))
    assert f"{section}.body.{table or key}" in str(refusal.value)
    with pytest.raises(pliant.Error, match=words):
        world_of(section, **keys)[0].set(f"{section}.body.{path}", value)


def lame(first, second):
    return {"material": {"lambda": first, "mu": second, "density": 1}}


def target(**keys):
    return {"target": {"frequency": 1} | keys}


def bone(**keys):
    return {"bone": {"frequency": 1} | keys}


def collider(**keys):
    return {"section": "rigid", "kinematic": True} | keys


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (lame({"map": dented(-1)}, 1), "`lambda` must be above -2/3 of `mu`"),
        (lame(WAVE, {"keys": [[5, 2], [6, 1]]}), "`lambda` must be above -2/3 of `mu`"),
        (target(frequency=None), "`frequency` is missing"),
        (target(stiffness=1), "`stiffness` or `frequency`, not both"),
        (target(shape=box(0.1)), "has 8 vertices, but the body has 27"),
        (target(inset=0.01), "unknown key `inset`"),
        (target(frames={"positions": [POINTS, POINTS[1:]], "rate": 1}), "frame 1 has 26 vertices"),
        (target(frames={"positions": [POINTS, POINTS]}), "`rate` is missing"),
        (target(frames={"positions": []}), "at least one frame"),
        (target(frames={"rate": 24}), "`file` is missing"),
        (target(frames=STILL | {"file": "a.pc2"}), "`positions` or `file`, not both"),
        (target(frames={"file": "absent.pc2", "rate": 24}), "absent.pc2"),
        (target(frames={"clip": 0.5}), "a clip's name, or its number"),
        ({"target": "a.obj"}, 'write { shape = "a.obj", frequency ='),
        ({"bone": "a.obj"}, 'write { shape = "a.obj", frequency ='),
        ({"shape": {"type": "mesh", "vertices": POINTS}}, "shape: a mesh needs either `tets`"),
        (collider(shape={"type": "mesh", "vertices": POINTS}), "shape: a mesh needs either"),
        (bone(shape={"type": "mesh", "vertices": []}), "a mesh needs either"),
        (bone(shape={"type": "mesh", "vertices": [[1e200, 0, 0]]}), "m is too large"),
        (bone(), "`shape` is missing"),
        (bone(shape=CUBE, inset=0.01), "`shape` or `inset`, not both"),
        (bone(shape=box(0.05), frequency={"map": ONES}), "27 entries, but the shape has 8"),
        ({"shrink": True, "thickness": RISING}, "cannot change, as `shrink`"),
        ({"position": {"wave": {"amplitude": [1, 0, 0], "frequency": 1}}}, "only a kinematic"),
        (collider(kinematic=False, frames=STILL), "only a kinematic body can follow frames"),
        (collider(shape={"type": "plane"}, frames=STILL), "no vertices to move"),
        (collider(frames=STILL, distance_field=0.01), "cannot deform"),
        (collider(frames=STILL, shrink=True), "cannot be shrunk"),
        (collider(friction={"map": ONES}, distance_field=0.01), "no vertices to map"),
        (collider(shape={"type": "plane"}, friction={"map": []}), "no vertices to map"),
        (collider(shape={"type": "sphere", "radius": 1}, friction={"map": []}), "no vertices"),
    ],
)
def test_what_makes_no_sense_is_refused(keys, words):
    with pytest.raises(pliant.Error, match=words):
        world_of(**keys)


@each_element
def test_a_bone_outside_the_body_is_named(element):
    vertices = [[0, 0, 0], [0.051, 0, 0], [0.05, 0.05, 0.05], [0, 0, -0.07]]
    size = 0.04 if element == "grid" else None
    with pytest.raises(
        pliant.SceneError, match=r"2 vertices outside the body: 1 and 3.* 20 mm out"
    ):
        world_of(element=element, cell_size=size, **bone(shape=mesh(vertices)))


def test_frames_that_part_welded_vertices_are_refused():
    corners, triangles = unwelded_cube()
    frames = {"positions": [corners, corners[::-1]], "rate": 1}
    with pytest.raises(pliant.SceneError, match="part from them in frame 1"):
        world_of(**collider(shape=mesh(corners, triangles), frames=frames))


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("thickness", "cannot change, as `shrink`"),
        ("bone.frequency", "the body has no bone"),
        ("target.frames", "cannot change once the world is built"),
        ("target.frequncy", "did you mean `frequency`"),
    ],
)
def test_what_is_fixed_cannot_be_set(path, words):
    with pytest.raises(pliant.SceneError, match=words):
        world_of(shrink=True, **target())[0].set(f"solid.body.{path}", 1e-3)
