"""Scenes are written, changed and sent without becoming other scenes."""

import copy
import json
import pickle
import shutil
import struct
import tomllib
from pathlib import Path

import numpy as np
import pytest

import pliant
from scenes import every_key
from scenes.states import FIXTURES, readings, trace

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
WEDGE = (FIXTURES / "wedge.obj").read_text()


def holds(written, given):
    """Whether all that was given is there. A short form may stand for a long one."""
    if isinstance(given, dict):
        return all(holds(written[key], own) for key, own in given.items())
    if isinstance(given, list) and isinstance(written, list):
        return len(written) == len(given) and all(map(holds, written, given))
    return given in (written, [written] * 3) or written == {"shape": given}


@pytest.mark.parametrize("case", list(every_key.cases()), ids=lambda case: case[0])
def test_every_key_is_written_as_it_was_given(case):
    _, base, keys = case
    scene = pliant.Scene(**keys.get("world", {}))
    for section in {*base, *keys} - {"world"}:
        for name in {*base.get(section, {}), *keys.get(section, {})}:
            tables = [own.get(section, {}).get(name, {}) for own in (base, keys)]
            scene.set(f"{section}.{name}", tables[0] | tables[1])
    text = scene.dumps()
    assert holds(tomllib.loads(text.replace('clip = "0"', "clip = 0")), keys), text
    assert pliant.Scene.loads(text).dumps() == text


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_example_saves_as_the_same_scene(path, tmp_path):
    scene = pliant.Scene.load(path)
    scene.save(tmp_path / "saved.toml")
    assert pliant.Scene.load(tmp_path / "saved.toml").fingerprint() == scene.fingerprint()


def test_a_written_scene_runs_with_the_same_bits():
    scene = pliant.Scene.load(FIXTURES / "format_1.toml")
    worlds = [pliant.World(own, 1) for own in (scene, pliant.Scene.loads(scene.dumps()))]
    assert list(worlds[0]) == list(worlds[1])
    assert trace(worlds[0], 3) == trace(worlds[1], 3)


def test_numbers_and_names_survive():
    numbers = np.random.default_rng(1).normal(size=(300, 3)) * np.logspace(-25, 25, 300)[:, None]
    numbers[:2] = [[-0.0, 1e5, 2.0**63], [123456789, 1e-4, 0.1 + 0.2]]
    scene, name = pliant.Scene(), 'a "b".c\\d é\''
    shape = {"type": "mesh", "vertices": numbers, "triangles": [[0, 1, 2]]}
    scene.add_rigid(name, shape=shape, contact_stiffness=np.inf)
    written = tomllib.loads(scene.dumps())["rigid"][name]
    assert np.array(written["shape"]["vertices"], float).tobytes() == numbers.tobytes()
    again = pliant.Scene.loads(scene.dumps())
    assert again.get(f"rigid.{name}.shape.vertices").tobytes() == numbers.tobytes()
    assert again.get(f"rigid.{name}.contact_stiffness") == np.inf


def test_a_saved_scene_is_readable_and_its_paths_lead_from_its_folder(tmp_path, monkeypatch):
    (tmp_path / "job/scenes").mkdir(parents=True)
    (tmp_path / "job/wedge.obj").write_text(WEDGE)
    (tmp_path / "link").symlink_to(tmp_path / "job/scenes")
    monkeypatch.chdir(tmp_path / "job")
    scene = pliant.Scene(time_step="5 ms")
    scene.add_rigid("part", shape="wedge.obj", position=(0, 0, "2 cm"), mass="2 t")
    scene.save("here.toml")
    assert Path("here.toml").read_text() == (
        "format = 1\n\n[world]\ntime_step = 0.005\n\n"
        '[rigid.part]\nshape = "wedge.obj"\nmass = 2000\nposition = [0, 0, 0.02]\n'
    )
    pliant.Scene.load("here.toml").save(tmp_path / "link/there.toml")
    monkeypatch.chdir(tmp_path)
    moved = (tmp_path / "job").rename(tmp_path / "moved") / "scenes/there.toml"
    assert 'shape = "../wedge.obj"' in moved.read_text()
    assert pliant.World(pliant.Scene.load(moved), 1)["part"].mass == 2000


def test_any_key_can_be_changed():
    scene = pliant.Scene.load(FIXTURES / "format_1.toml")
    order = list(pliant.World(scene, 1))
    for path, value, read in [
        ("world.duration", "2 min", 120),
        ("solid.filled.material.young", "2 MPa", 2e6),
        ("rigid.stuck.shape.half_extents.0", "6 cm", 0.06),
        ("rigid.thrown.position[2]", 3, 3),
        ("rigid.table.position.wave.frequency", "3 Hz", 3),
        ("pin.root.offset.keys.1.0", 2, 2),
        ("solid.flesh.target.frames.positions.1.3.2", 0.12, 0.12),
        ("skeleton.rod.nodes.2.radius", 0.012, 0.012),
        ("joint.axle.motor", {"position": 1}, {"position": 1}),
        ("rigid.sliding.velocity", None, None),
        ("load.push", None, None),
        ('probe."a.b"', {"body": "blob", "radius": 0.01}, {"body": "blob", "radius": 0.01}),
        ("probe.a.b.radius", 0.02, 0.02),
    ]:
        scene.set(path, value)
        assert path == "load.push" or scene.get(path) == read
    assert scene.get("solid.filled.material") == {"preset": "silicone", "young": 2e6}
    assert "[load." not in scene.dumps()
    world = pliant.World(scene, 1)
    assert list(world) == order
    assert world["stuck"].mass == pytest.approx(1000 * 0.12 * 0.1 * 0.04)
    assert world["thrown"].position[2] == 3
    assert not world["sliding"].linear_velocity.any()


def test_a_key_of_the_default_material_changes_steel():
    scene = pliant.Scene()
    scene.add_solid("part", shape={"type": "box", "half_extents": [0.05] * 3})
    scene.set("solid.part.material.young", "70 GPa")
    assert scene.get("solid.part.material") == {"preset": "steel", "young": 7e10}


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("solid.jelly.material.yung", 1, "did you mean `young`"),
        ("solid.jely.friction", 1, "did you mean `jelly`"),
        ("rigid.jelly", {"shape": {"type": "plane"}}, "already taken"),
        ("solid.jelly.material.young", "2 kg", "not a pressure"),
        ("solid.jelly.position.3", 0, "no part `3`"),
        ("solid.jelly.position.z", 0, "no part `z`"),
        ("solid.jelly.velocity.0", 1, "set it as a whole"),
        ("solid.jelly.shape", None, "`shape` is missing"),
        ("world.time_step", -1, "world.time_step"),
        ("time_step", 1, r"under \[world\]"),
        ("solid", 1, "TABLE.NAME.KEY"),
    ],
)
def test_a_refused_change_changes_nothing(path, value, words):
    scene = pliant.Scene.load(FIXTURES / "format_1.toml")
    before = scene.dumps()
    with pytest.raises(pliant.SceneError, match=words):
        scene.set(path, value)
    assert scene.dumps() == before


@pytest.fixture
def folder(tmp_path):
    """A scene whose paths each stand for other files, or for more."""
    folder = tmp_path / "first"
    (folder / "parts").mkdir(parents=True)
    corners = "1 0 0 0\n2 0.1 0 0\n3 0 0.1 0\n4 0 0 0.1\n"
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    arrays = [(0, 0, 3, "VEC3"), (1, 0, 2, "SCALAR"), (1, 8, 2, "VEC3")]
    document = {
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [{"channels": [channel], "samplers": [{"input": 1, "output": 2}]}],
        "accessors": [
            {"bufferView": view, "byteOffset": at, "count": n, "type": kind, "componentType": 5126}
            for view, at, n, kind in arrays
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 1, "byteLength": 32}],
        "buffers": [{"uri": "the%20mesh.bin"}, {"uri": "parts/clip.bin"}],
    }
    texts = {
        "tet.1.node": "4 3 0 0\n" + corners,
        "tet.1.ele": "1 4 0\n1 1 2 3 4\n",
        "tet.1.face": "1 1\n1 1 3 2 7\n",
        "deck.inp": "*NODE\n*INCLUDE, INPUT=parts/nodes.inp\n*ELEMENT, TYPE=C3D4\n1, 1, 2, 3, 4\n",
        "parts/nodes.inp": corners.replace(" ", ", "),
        "wedge.obj": WEDGE,
        "walk_1.obj": WEDGE,
        "walk_2.obj": WEDGE.replace("0.1", "0.11"),
        "clip.gltf": json.dumps(document),
        "scene.toml": """
            solid.pair = { shape = "tet.1", material = "rubber", friction = { map = "grip.npy" } }
            solid.deck = { shape = "deck.inp", material = "abs", position = [1, 0, 0] }
            pin.foot = { body = "pair", select = { group = "surface 7" } }
            [rigid.walker]
            shape = "wedge.obj"
            kinematic = true
            frames = { file = "walk_#.obj", rate = 10, loop = true }
            friction = { map = "base" }
            position = [2, 0, 0]
            [rigid.played]
            shape = "clip.gltf"
            kinematic = true
            frames = {}
            position = [3, 0, 0]
        """,
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "the mesh.bin").write_bytes(struct.pack("<9f", 0, 0, 0, 0.1, 0, 0, 0, 0, -0.1))
    (folder / "parts/clip.bin").write_bytes(struct.pack("<8f", 0, 1, 0, 0, 0, 0.5, 0, 0))
    np.save(folder / "grip.npy", [0.1, 0.2, 0.3, 0.4])
    return folder


def test_a_pickle_and_a_checkpoint_hold_every_file(folder, tmp_path):
    scene = pliant.Scene.load(folder / "scene.toml")
    world, pickled, digest = pliant.World(scene, 1), pickle.dumps(scene), scene.fingerprint()
    assert pickled == pickle.dumps(scene) == pickle.dumps(world.scene)
    (folder / "walk_3.obj").write_text(WEDGE.replace("0.1", "0.2"))
    beside_more = pliant.World(pickle.loads(pickled), 1)
    shutil.rmtree(folder)
    world.save(tmp_path / "world.pliant")
    resumed = pliant.World.resume(tmp_path / "world.pliant", 1)
    assert resumed.scene.fingerprint() == pickle.loads(pickled).fingerprint() == digest
    alone = pliant.World(pickle.loads(pickled), 1)
    for other in (world, beside_more, resumed, alone):
        other.step(17)
    assert readings(world) == readings(beside_more) == readings(resumed) == readings(alone)
    assert world["played"].positions[0, 0] == pytest.approx(3 + 0.5 * 0.17)
    with pytest.raises(pliant.MeshError, match="no such file"):
        pickle.dumps(scene)


def test_an_unpickled_scene_takes_a_new_file_from_the_disk(folder, tmp_path):
    scene = pickle.loads(pickle.dumps(pliant.Scene.load(folder / "scene.toml")))
    shutil.rmtree(folder)
    (tmp_path / "new.obj").write_text(WEDGE)
    scene.add_rigid("new", shape=tmp_path / "new.obj", position=[4, 0, 0])
    scene.set("solid.pair.material.density", 1200)
    for own in (scene, pickle.loads(pickle.dumps(scene))):
        world = pliant.World(own, 1)
        assert [world["new"].mass, world["pair"].mass] == pytest.approx([1 / 6, 0.2])


def test_a_fingerprint_follows_settings_and_contents_but_not_places(folder, tmp_path):
    scene = pliant.Scene.load(folder / "scene.toml")
    moved = shutil.copytree(folder, tmp_path / "second") / "scene.toml"
    moved.write_text("# A comment.\n" + moved.read_text().replace("[1, 0, 0]", '["1 m", 0, 0.0]'))
    assert pliant.Scene.load(moved).fingerprint() == scene.fingerprint()
    changed = copy.copy(scene)
    changed.set("solid.deck.position.0", 1 + 2**-52)
    digests = [scene.fingerprint(), changed.fingerprint()]
    for path in folder.rglob("*.*"):
        if path.suffix != ".toml":
            path.write_bytes(path.read_bytes() + b"\n")
            digests.append(scene.fingerprint())
    assert len(set(digests)) == len(digests) == 14
