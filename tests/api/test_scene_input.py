"""What a Python user may put in a scene, and what is said when it is wrong."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from scenes.bodies import box

CORNERS = [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]]
TET = [[0, 1, 2, 3]]

LAYOUTS = {
    "lists": lambda rows: rows,
    "tuples": lambda rows: tuple(map(tuple, rows)),
    "list of arrays": lambda rows: list(np.array(rows)),
    "numpy scalars": lambda rows: [list(row) for row in np.array(rows, np.int16)],
    "float32": lambda rows: np.array(rows, np.float32),
    "uint8": lambda rows: np.array(rows, np.uint8),
    "big-endian": lambda rows: np.array(rows, ">f8"),
    "objects": lambda rows: np.array(rows, object),
    "by columns": lambda rows: np.asfortranarray(rows, float),
    "strided": lambda rows: np.repeat(np.array(rows, float), 2, axis=1)[:, ::2],
    "reversed": lambda rows: np.array(rows[::-1], float)[::-1],
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_of_an_array_gives_the_same_mesh(layout):
    mesh = pliant.TetMesh(layout(CORNERS), layout(TET))
    assert_array_equal(mesh.vertices, CORNERS)
    assert_array_equal(mesh.tets, TET)


def holding_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("key", "value", "says"),
    [
        ("postion", [0, 0, 1], "did you mean `position`"),
        ("position", [0, 0], "3"),
        ("position", np.zeros((3, 1)), "position"),
        ("position", [0, 0, "1 kg"], "length"),
        ("position", [0, 0, np.nan], "finite"),
        ("position", [0, 0, None], "None"),
        ("position", np.array([0, 0, 1j]), "complex"),
        ("position", np.ma.masked_equal([0, 0, 1], 1), "masked"),
        ("position", b"abc", "b'abc'"),
        ("position", {0, 1, 2}, "{0, 1, 2}"),
        ("position", holding_itself(), "holds itself"),
        ("friction", True, "true"),
        ("friction", 10**400, "too large"),
        ("material", "stel", "did you mean `steel`"),
        ("material", {1: 2}, "expected text"),
        ("material", {"preset": "steel", "poisson": 0.5}, "0.49"),
    ],
)
def test_a_wrong_value_is_named_and_leaves_the_scene_as_it_was(key, value, says):
    scene = pliant.Scene()
    with pytest.raises(pliant.SceneError) as refusal:
        scene.add_solid("cube", shape=box(1), **{key: value})
    assert f"solid.cube.{key}" in str(refusal.value)
    assert says in str(refusal.value)
    scene.add_solid("cube", shape=box(1))


@pytest.mark.parametrize("tets", [[[0, 1, 2, 2.5]], [[0, 1, 2, -1]], [[0, 1, 2]], [0, 1, 2, 3]])
def test_indices_are_never_rounded_or_reshaped(tets):
    with pytest.raises(pliant.SceneError, match="tets"):
        pliant.TetMesh(CORNERS, np.array(tets))


def test_an_error_in_a_file_points_at_its_line(tmp_path):
    file = tmp_path / "scène 1.toml"
    file.write_text('format = 1\n\n[world]\ntime_step = "10 mm"\n')
    with pytest.raises(pliant.SceneError, match=r"scène 1\.toml:4") as refusal:
        pliant.Scene.load(file)

    # A process pool sends errors back as pickles.
    error = pickle.loads(pickle.dumps(refusal.value))
    assert isinstance(error, pliant.SceneError)
    assert (error.key, error.line) == ("world.time_step", 4)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: pliant.Scene.load("absent.toml"), "absent.toml"),
        (lambda: pliant.Scene.load(3), "path"),
        (lambda: pliant.Scene.loads(b"format = 1"), "expected text"),
        (lambda: pliant.Scene(timestep=0.01), "did you mean `time_step`"),
        (lambda: pliant.Scene().add_rigid(7, shape=box(1)), "name"),
        (lambda: pliant.Scene().add_rigid("brick"), "shape"),
        (lambda: pliant.World("slab.toml"), "Scene.load"),
        (lambda: pliant.World(pliant.Scene(), threads=0), "threads"),
        (lambda: pliant.World(pliant.Scene(), threads=1.5), "threads"),
    ],
)
def test_a_wrong_argument_is_refused(call, says):
    with pytest.raises(pliant.SceneError, match=says):
        call()


def test_keywords_and_text_give_the_same_world():
    written = pliant.Scene.loads("""
        [world]
        time_step = "5 ms"
        [solid.cube]
        shape = { type = "box", half_extents = [0.5, 0.5, 0.5], cells = 2 }
        material = "rubber"
        angular_velocity = [0, 0, "60 rpm"]
    """)
    built = pliant.Scene(time_step=0.005, gravity=None)
    shape = pliant.TetMesh.box([0.5, "50 cm", 0.5], cells=2)
    built.add_solid("cube", shape=shape, material="rubber", angular_velocity=[0, 0, "60 rpm"])
    worlds = [pliant.World(scene) for scene in (written, built)]
    for world in worlds:
        world.step(3)
    assert_array_equal(*(world["cube"].positions for world in worlds))
    assert_allclose(worlds[0]["cube"].angular_velocity, [0, 0, 2 * np.pi], rtol=0.01, atol=1e-3)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_of_a_scene_grows_on_its_own(duplicate):
    scene = pliant.Scene()
    scene.add_rigid("first", shape=box(1))
    other = duplicate(scene)
    other.add_rigid("second", shape=box(1), position=[2, 0, 0])
    assert list(pliant.World(scene)) == ["first"]
    assert list(pliant.World(other)) == ["first", "second"]
