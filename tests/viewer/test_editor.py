"""The skeleton editor in a real browser."""

import subprocess
import tomllib

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

import pliant
from scenes.live import PROGRAM, on_screen, press, shown, until


def click(page, *points):
    for point in points:
        page.mouse.click(*on_screen(page, point))


def drag(page, start, end):
    page.mouse.move(*on_screen(page, start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end), steps=2)
    page.mouse.up()


def has(page, parts):
    until(page, lambda: page.get_by_label("Parts").text_content() == parts)


def save(page, name):
    page.get_by_label("File name").fill(name)
    press(page, "Save")
    page.get_by_text(f"Saved {name}.toml").wait_for()


def test_a_skeleton_is_built_saved_and_run(page, tmp_path):
    a, b, c, d = [-0.1, 0, 0.1], [0, 0, 0.1], [0.1, 0, 0.1], [0.1, 0, -0.1]
    with shown(page, tmp_path) as live:
        click(page, a, b, d)
        has(page, "3 nodes, 2 links")
        page.get_by_label("Link kind").select_option("articulated")
        click(page, [-0.1, 0, -0.1])
        has(page, "4 nodes, 3 links")
        press(page, "Delete")
        click(page, [-0.1, 0, -0.1], [0.05, 0, 0])
        has(page, "3 nodes, 1 link")
        press(page, "Links")
        drag(page, b, d)
        has(page, "3 nodes, 2 links")
        press(page, "Nodes")
        drag(page, d, c)
        press(page, "Fix")
        click(page, a, b, b)
        press(page, "Clear all")
        has(page, "0 nodes, 0 links")
        press(page, "Undo")
        has(page, "3 nodes, 2 links")
        save(page, "arm")

        press(page, "Play")
        until(page, lambda: live.points("skeleton")[2, 2] < 0.05)
        press(page, "Edit")
        press(page, "Skin")
        corners = [[-0.15, 0, 0.05], [0.15, 0, 0.05], [0.15, 0, 0.15], [-0.15, 0, 0.15]]
        click(page, *corners, corners[0])
        has(page, "3 nodes, 2 links, a skin")
        save(page, "skinned")

    own = tomllib.loads((tmp_path / "arm.toml").read_text())["skeleton"]["skeleton"]
    assert [node["position"] for node in own["nodes"]] == [a, b, c]
    assert [node.get("fixed") for node in own["nodes"]] == [True, None, None]
    assert own["links"] == [{"nodes": [0, 1]}, {"nodes": [1, 2], "flexion": 0, "torsion": 0}]
    assert own["plane"] == [0, 1, 0]
    for name in ["arm", "skinned"]:
        subprocess.run(
            [*PROGRAM, "run", f"{name}.toml", "--threads", "1"], cwd=tmp_path, check=True
        )
        history = (tmp_path / "results" / name / "history.csv").read_text()
        assert float(history.splitlines()[-1].split(",")[0]) == 2

    # The stiff link stays level, and the articulated one swings down.
    world = pliant.World(pliant.Scene.load(tmp_path / "skinned.toml"), threads=1)
    assert_allclose(np.ptp(world["skeleton"].surface.vertices, axis=0)[[0, 2]], [0.3, 0.1])
    world.step(19)
    first, second = np.diff(world["skeleton"].positions, axis=0)
    assert first[0] > 0.095
    assert second[2] < -0.09


def test_a_scene_is_loaded_edited_in_3d_and_replaced_only_when_asked(page, tmp_path):
    scene = tmp_path / "post.toml"
    text = '# A post.\n[skeleton.post]\nmaterial = "rubber"\n'
    text += "nodes = [{ position = [0, 0, 0], radius = 0.01, fixed = true },"
    text += " { position = [0, 0, 0.1], radius = 0.01 }]\nlinks = [{ nodes = [0, 1] }]\n"
    scene.write_text(text)
    skin = trimesh.creation.box([60, 60, 160])
    skin.apply_translation([0, 0, 50]).export(tmp_path / "skin.stl")
    with shown(page, tmp_path):
        click(page, [0, 0, 0])
        has(page, "1 node, 0 links")
        press(page, "Load")
        has(page, "2 nodes, 1 link")
        assert page.get_by_label("Space").input_value() == "null"
        click(page, [0, 0, 0.1], [0.04, 0, 0.08])
        has(page, "3 nodes, 2 links")
        page.get_by_label("y, m").fill("0.02")
        press(page, "Skin")
        page.get_by_label("Its unit").select_option("mm")
        press(page, "Attach skin")
        has(page, "3 nodes, 2 links, a skin")

        with page.expect_event("dialog") as asked:
            page.once("dialog", lambda dialog: dialog.dismiss())
            press(page, "Save")
        assert "post.toml is there already" in asked.value.message
        assert scene.read_text() == text
        page.once("dialog", lambda dialog: dialog.accept())
        save(page, "post")

    assert scene.read_text().startswith("# A post.\n")
    post = pliant.World(pliant.Scene.load(scene), threads=1)["post"]
    assert post.positions[2] == pytest.approx([0.04, 0.02, 0.08], abs=2e-3)
    assert_allclose(np.ptp(post.surface.vertices, axis=0), [0.06, 0.06, 0.16])
