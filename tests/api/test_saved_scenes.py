"""Scene files as people save and type them."""

import os
import unicodedata

import numpy as np
import pytest

import pliant
from scenes.every_key import write_files

SCENE = """\
format = 1

[world]
time_step = 0.01
gravity = [0.0, 0.0, -10.0]

[rigid.floor]
shape = { type = "plane" }

[solid.part]
shape = "meshes/tet.obj"
cell_size = 0.06
position = [0.0, 0.0, 0.001]
material = { young = 1.3e6, poisson = 0.25, density = 1000.0 }

[load.push]
body = "part"
pressure = 1e5
"""


def result(folder, content, meshes="meshes", name="scene.toml"):
    (folder / meshes).mkdir(parents=True)
    write_files(folder / meshes)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    world = pliant.World(pliant.Scene.load(folder / name), threads=1)
    world.step(2)
    return list(world.bodies.values())[-1].positions


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return result(tmp_path_factory.mktemp("plain"), SCENE)


WINDOWS = SCENE.replace("\n", "\r\n")
SAVED = {
    "byte-order mark": SCENE.encode("utf-8-sig"),
    "CR LF": WINDOWS,
    "both": WINDOWS.encode("utf-8-sig"),
    "UTF-16, as PowerShell writes": WINDOWS.encode("utf-16"),
    "no last line end": SCENE.rstrip(),
    "tabs and trailing spaces": SCENE.replace(" = ", "\t=\t").replace("\n", "  \n\t"),
    "accents in a comment": "# Größe der Schraube, 10 µm\n" + SCENE,
    "integers for floats": SCENE.replace(".0,", ",").replace(".0]", "]").replace(".0 ", " "),
    "a float for an integer": SCENE.replace("format = 1", "format = 1.0"),
    "backslashes": SCENE.replace('"meshes/tet.obj"', r"'.\meshes\tet.obj'"),
}
for old, spellings in {
    "1.3e6": ['"1.3MPa"', '" 1.3 MPa "', '"1300 kPa"', '"1.3 N/mm²"', "1_300_000", '"1.3E+6"'],
    "1e5": ['"1e5 Pa"', '"1e5Pa"', '"1 bar"', '"0.1\u00a0MPa"', "100000"],
    "0.01": ['"10 ms"', '"10ms"', '"1/100 s"', '".01 s"'],
    "-10.0": ['"\u221210 m/s²"'],
}.items():
    SAVED |= {new: SCENE.replace(old, new) for new in spellings}


@pytest.mark.parametrize("how", SAVED)
def test_the_same_scene_gives_the_same_bits(tmp_path, plain, how):
    assert SAVED[how] != SCENE
    assert np.array_equal(result(tmp_path, SAVED[how]), plain)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_spaces_and_accents_in_names_and_paths_change_nothing(tmp_path, plain, form):
    name, meshes = (unicodedata.normalize(form, own) for own in ["pièce n° 1.a", "mes modèles #2"])
    text = SCENE.replace("solid.part", f'solid."{name}"').replace('"part"', f'"{name}"')
    text = text.replace("meshes", meshes)
    assert np.array_equal(result(tmp_path / "Büro 部品", text, meshes, "scène 1.TOML"), plain)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.01", "0,01"),
        ("0.01", '"0,01"'),
        ("0.01", '"0,01 s"'),
        ("1.3e6", "1,3e6"),
        ("1.3e6", '"1,3 MPa"'),
        ("0.25", "0,25"),
        ("1000.0", "1000,0"),
        ("-10.0", "-9,81"),
        ("0.001]", "0,001]"),
        ("0.001]", '"0,001 m"]'),
        ("[0.0, 0.0, 0.001]", "[0,0; 0,0; 0,1]"),
        ("1e5", "{ keys = [[0, 0], [0,5, 1e5]] }"),
        ("1e5", "{ wave = { amplitude = 1e5, frequency = 2,5 } }"),
    ],
)
def test_a_decimal_comma_is_named_with_its_line(tmp_path, old, new):
    with pytest.raises(pliant.SceneError, match="decimal comma") as caught:
        result(tmp_path, SCENE.replace(old, new))
    assert caught.value.line == SCENE[: SCENE.index(old)].count("\n") + 1


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (("\n# Größe\n" + SCENE).encode("cp1252"), r"scene.toml:2: .*not UTF-8"),
        (SCENE.replace("\n", "\r"), "line ends"),
        (SCENE.replace('"part"', "\u201cpart\u201d"), "straight quotes"),
        (SCENE.replace("0.01", "10 ms"), "goes in quotes"),
        (SCENE.replace("meshes/tet", r"meshes\tet"), "forward slashes"),
        (SCENE.replace("meshes/tet", r"meshes\part"), "forward slashes"),
        ("a = " + "[" * 100_000, "not valid TOML"),
        ("a = " + "{a = " * 100_000, "not valid TOML"),
        ("a" + ".a" * 100_000 + " = 1", "not valid TOML"),
        ("[a" + ".a" * 100_000 + "]", "not valid TOML"),
        ("", "no bodies"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_named(tmp_path, content, says):
    with pytest.raises(pliant.SceneError, match=says):
        result(tmp_path, content)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_or_a_device_is_never_read(tmp_path):
    for name in ["a.toml", "a.stl", "a.npy"]:
        os.mkfifo(tmp_path / name)
    for path in [tmp_path / "a.toml", "/dev/zero", tmp_path]:
        with pytest.raises(pliant.SceneError, match="not a file"):
            pliant.Scene.load(path)
    box = {"type": "box", "half_extents": [1, 1, 1]}
    for keys in [
        {"shape": tmp_path / "a.stl"},
        {"shape": box, "friction": {"map": tmp_path / "a.npy"}},
        {"shape": box, "kinematic": True, "frames": {"file": tmp_path / "a.npy", "rate": 1}},
    ]:
        scene = pliant.Scene()
        scene.add_rigid("a", **keys)
        with pytest.raises(pliant.MeshError, match="not a file"):
            pliant.World(scene)
