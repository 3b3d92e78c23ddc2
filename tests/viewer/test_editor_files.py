"""What the skeleton editor makes of a scene's text, and which files it touches."""

import tomllib

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

import pliant
from scenes.live import Live

SCENE = """\
# An arm.
format = 1

[world]
duration = "50 ms"  # short

[skeleton.skeleton]
material = "rubber"
position = [1, 0, "50 cm"]
rotation = [0, 0, "90 deg"]
scale = 2
nodes = [
    { position = [0, 0, 0], radius = "1 cm" }, # shoulder
    { position = [0.1, 0, 0], radius = "1 cm" }, # elbow
    { position = [0.2, 0, 0], radius = "1 cm", mass = "50 g" }, # hand
]
links = [{ nodes = [0, 1] }, { nodes = [1, 2] }, { nodes = [0, 2], flexion = 0 }]

[pin.elbow]
body = "skeleton"
select = { vertices = [1] }

[load.pull]
body = "skeleton"
select = [{ vertices = [1] }, { vertices = [2] }]
force = [0, 0, "-1 N"]

# Far below.
[rigid.floor]
shape = { type = "plane" }
ignore = ["skeleton"]
"""


def saved(live):
    assert live.ask({"save": {"file": "out.toml", "overwrite": False}}) == {"saved": True}
    return (live.folder / "out.toml").read_bytes().decode()


def built(live):
    saved(live)
    return pliant.World(pliant.Scene.load(live.folder / "out.toml"), threads=1)["skeleton"]


def node(position, link=None):
    return {"add_node": {"position": position, "radius": 0.02, "plane": None, "link": link}}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_edit_changes_only_its_own_line_and_is_undone_exactly(tmp_path, end):
    scene = SCENE.replace("\n", end)
    with Live(tmp_path, scene) as live:
        live.edit({"move_node": [2, [1, 0.4, 0.7]]})
        moved = scene.replace("[0.2, 0, 0]", "[0.2, 0, 0.1]")
        assert saved(live) == moved
        assert_allclose(built(live).positions[2], [1, 0.4, 0.7], atol=1e-12)
        live.do("undo")
        assert saved(live) == scene
        live.do("redo")
        assert saved(live) == moved


def test_deleting_a_node_numbers_links_pins_and_loads_anew(tmp_path):
    with Live(tmp_path, SCENE) as live:
        live.edit({"delete_node": 1}, node([1, 0.6, 0.5], [1, "stiff"]))
        text = saved(live)
        assert '"1 cm" }, # shoulder\n' in text
        assert '"50 g" }, # hand\n' in text
        assert "elbow" not in text
        tables = tomllib.loads(text)
        links = tables["skeleton"]["skeleton"]["links"]
        assert links == [{"nodes": [0, 1], "flexion": 0}, {"nodes": [1, 2]}]
        assert tables["load"]["pull"]["select"] == [{"vertices": [1]}]
        assert_allclose(built(live).positions[:, 1], [0, 0.4, 0.6], atol=1e-12)
        live.edit("clear")
        assert set(tomllib.loads(saved(live))) == {"format", "world", "rigid"}
        assert "# Far below." in saved(live)
        assert live.state()["fault"] is None


@pytest.mark.parametrize(
    "scene",
    [
        "skeleton.skeleton.nodes = [{ position = [0, 0, 0], radius = 0.02 }]\n",
        "skeleton = { skeleton = { nodes = [{ position = [0, 0, 0], radius = 0.02 }] } }\n",
        "[[skeleton.skeleton.nodes]]\nposition = [0, 0, 0]\nradius = 0.02\n",
    ],
)
def test_any_layout_of_tables_can_be_edited(tmp_path, scene):
    with Live(tmp_path, scene) as live:
        live.edit(node([0.1, 0, 0], [0, "articulated"]), {"fix": [0, True]})
        assert built(live).fixed.tolist() == [True, False]
        assert built(live).link_stiffnesses[0, 1:].tolist() == [0, 0]
        live.edit({"link": [1, 0, "stiff"]})
        assert built(live).link_stiffnesses[0, 1] == pytest.approx(2e6 * np.pi * 0.02**4 / 2 / 0.1)


def test_converting_a_filled_skeleton_keeps_it_as_it_was(tmp_path):
    scene = '[skeleton.skeleton]\nshape = { type = "sphere", radius = 0.05 }\nspheres = 12\n'
    with Live(tmp_path, scene + "scale = 2\nposition = [1, 2, 3]\n") as live:
        filled = built(live)
        live.edit("unfill")
        assert "spheres" not in saved(live)
        for name in ["positions", "radii", "vertex_masses", "link_stiffnesses"]:
            assert_allclose(getattr(built(live), name), getattr(filled, name), rtol=1e-9)
        assert_allclose(built(live).surface.vertices, filled.surface.vertices, atol=1e-9)


def test_a_stretched_skeleton_is_not_converted(tmp_path):
    scene = '[skeleton.skeleton]\nshape = { type = "sphere", radius = 0.05 }\nspheres = 12\n'
    with Live(tmp_path, scene + "scale = [1, 2, 1]\n") as live:
        answer = live.ask({"edit": [live.state()["scene"], "skeleton", "unfill"]})
        assert "one `scale`" in answer["error"]
        assert "spheres" in saved(live)


@pytest.mark.parametrize("way", [1, -1])
def test_a_drawn_skin_is_a_closed_slab_of_its_outline(tmp_path, way):
    corners = [(-1, -1), (1, -1), (3, -1), (3, 1), (1, 1), (1, 3), (-1, 3)][::way]
    outline = [[x / 20, 0, z / 20] for x, z in corners]
    with Live(tmp_path) as live:
        live.edit(node([0, 0, 0]), node([0.1, 0, 0], [0, "stiff"]), node([0, 0, 0.1], [0, "stiff"]))
        live.edit({"draw_skin": {"outline": outline, "normal": [0, 1, 0]}})
        surface = built(live).surface
        mesh = trimesh.Trimesh(surface.vertices, surface.triangles, process=False)
        assert mesh.is_watertight
        assert mesh.volume == pytest.approx(12 / 400 * 2.4 * 0.02, rel=1e-4)
        assert np.degrees(mesh.face_angles.min()) > 20
        outline[0], outline[3] = outline[3], outline[0]
        crossed = {"draw_skin": {"outline": outline, "normal": [0, 1, 0]}}
        assert (
            "crosses" in live.ask({"edit": [live.state()["scene"], "skeleton", crossed]})["error"]
        )


def test_an_edit_that_cannot_start_is_told_and_can_be_mended(tmp_path):
    with Live(tmp_path, '[rigid.floor]\nshape = { type = "plane" }\n') as live:
        live.edit(node([0, 0, 0.5]), node([0, 0, -0.5], [0, "stiff"]))
        assert "floor" in live.state()["fault"]
        live.edit({"move_node": [1, [0, 0, 0.2]]})
        assert live.state()["fault"] is None
        for change, words in [
            ({"radius": [0, -1]}, "radius"),
            ({"move_node": [0, [0, 0, 0.2]]}, "node 1 is there"),
            ({"link": [0, 7, "stiff"]}, "no node 7"),
            ({"attach_skin": {"file": "../skin.obj", "unit": "m"}}, "no surface"),
        ]:
            before = saved(live)
            assert words in live.ask({"edit": [live.state()["scene"], "skeleton", change]})["error"]
            assert saved(live) == before


def test_only_scenes_in_its_own_folder_are_read_or_replaced(tmp_path):
    folder, outside = tmp_path / "scenes", tmp_path / "outside.toml"
    folder.mkdir()
    outside.write_text("format = 1\n")
    (folder / "pyproject.toml").write_text("[project]\n")
    (folder / "link.toml").symlink_to(outside)
    with Live(folder, SCENE) as live:
        before = {path: path.read_text() for path in tmp_path.rglob("*.*")}
        for file in ["../outside.toml", str(outside), "a.py", ".toml", "", "a\0.toml"]:
            assert "not the name of a scene" in live.ask({"load": file})["error"]
            assert "error" in live.ask({"save": {"file": file, "overwrite": True}})
        for file in ["pyproject.toml", "link.toml"]:
            assert "another name" in live.ask({"save": {"file": file, "overwrite": True}})["error"]
        live.edit("clear")
        assert live.ask({"save": {"file": "scene.toml", "overwrite": False}}) == {"saved": False}
        assert {path: path.read_text() for path in tmp_path.rglob("*.*")} == before
        saved(live)
        assert (folder / "out.toml").stat().st_mode == outside.stat().st_mode
        (folder / "out.toml").write_text("# Changed in an editor.\n")
        assert live.ask({"save": {"file": "out.toml", "overwrite": False}}) == {"saved": False}
