"""Runs opened from Python: whole, cut short, damaged, or written by the first version."""

import html
import json
import pickle
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from scenes.zoo import FRAMES, RATE, program, read_pc2, require

FIRST_FORMAT = Path(__file__).with_name("first_format")


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def volume(surface):
    return np.linalg.det(surface.vertices[surface.triangles]).sum() / 6


def test_frames_hold_what_the_world_held(zoo, folder):
    run, world = pliant.Recording(folder), zoo.world
    assert (run.status, run.bodies, run.frame_rate) == ("finished", list(world), RATE)
    assert_array_equal(run.times, np.arange(FRAMES) / RATE)
    assert [frame.time for frame in run] == list(run.times)
    assert [frame.time for frame in run[::-2]] == list(run.times[::-2])
    assert run.summary == json.loads((folder / "summary.json").read_text())
    last = pickle.loads(pickle.dumps(run))[-1]
    assert {name: body.kind for name, body in last.items()} == {n: world[n].kind for n in world}
    solid, live = last["tets"], world["tets"]
    assert live.von_mises.max() > 100
    assert_array_equal(solid.points, live.positions)
    assert_array_equal(solid.cells, live.mesh.tets)
    assert_array_equal(solid.point_data["velocity"], live.velocities)
    assert_array_equal(solid.cell_data["stress"], live.stress)
    assert_array_equal(solid.cell_data["von_mises"], live.von_mises)
    assert solid.elements is None
    for name in "tets", "ten", "filled", "tumbler", "worm":
        ours, theirs = last[name].surface, world[name].surface
        assert_array_equal(ours.vertices, theirs.vertices)
        assert len(ours.triangles) == len(theirs.triangles)
        assert volume(ours) == pytest.approx(volume(theirs), rel=1e-10)
    assert_array_equal(last["filled"].elements.points, world["filled"].positions)
    assert_array_equal(last["worm"].elements.cells, world["worm"].links)


def test_shapes_keep_the_order_of_the_users_vertices(zoo, folder):
    run = pliant.Recording(folder)
    assert len(run[0]["filled"].points) > len(zoo.shapes["filled"][0]) == 36
    assert len(run[0]["tumbler"].points) == 8
    for name, frames in zoo.shapes.items():
        assert_allclose([frame[name].shape_positions for frame in run], frames, atol=1e-12)
        body = run[-1][name]
        assert_allclose(body.points[body.shape_points], frames[-1], atol=1e-12)


def test_history_by_columns(folder):
    history = pliant.Recording(folder).history
    rows = np.genfromtxt(
        folder / "history.csv", delimiter=",", skip_header=1, filling_values=np.inf
    )
    assert_array_equal(np.column_stack(list(history.values())), rows)
    assert history["solver.min_gap"][0] == np.inf
    falling = history["rigid.tumbler.linear_velocity"]
    assert_allclose(falling, np.outer(history["time"], [0, 0, -9.81]), atol=1e-9)
    with pytest.raises(KeyError, match="did you mean `time`"):
        history["tim"]


def test_vtk_reads_the_same_collection(zoo, folder):
    reader = require("pyvista").PVDReader(folder / "result.pvd")
    run = pliant.Recording(folder)
    assert reader.time_values == list(run.times)
    for number, frame in enumerate(run):
        reader.set_active_time_point(number)
        for theirs, body in zip(reader.read(), frame.values(), strict=True):
            ours = body.to_pyvista()
            for part in "points", "cells", "celltypes":
                assert_array_equal(getattr(ours, part), getattr(theirs, part))
            for own, other in (
                (ours.point_data, theirs.point_data),
                (ours.cell_data, theirs.cell_data),
            ):
                assert own.keys() == other.keys()
                for name in own:
                    assert_array_equal(own[name], other[name])
        assert_array_equal(reader.read()[1].points, zoo.shapes["tets"][number])


def test_live_bodies_for_pyvista(zoo, folder):
    require("pyvista")
    for name in zoo.world:
        body = zoo.world[name]
        mesh = body.to_pyvista()
        if body.kind == "solid":
            assert_array_equal(mesh.points, body.positions)
            assert_array_equal(mesh.active_scalars, body.von_mises)
            assert mesh.volume == pytest.approx(body.mesh.volume, rel=0.05)
        elif name != "floor":
            assert_array_equal(mesh.points, body.surface.vertices)
            assert_array_equal(mesh.cells_dict[5], body.surface.triangles)
    live = zoo.world["tets"].to_pyvista()
    stored = pliant.Recording(folder)[-1]["tets"].to_pyvista()
    for name in "stress", "factor_of_safety", "displacement":
        assert_array_equal(live[name], stored[name])


@pytest.mark.parametrize("normal", [(0, 0, 1), (-1, 0, 0), (0, 0.6, -0.8)])
def test_a_plane_for_pyvista_is_a_square_that_faces_its_way(normal):
    require("pyvista")
    scene = pliant.Scene()
    scene.add_rigid("wall", shape={"type": "plane", "normal": normal}, position=[0.1, 2, 3])
    mesh = pliant.World(scene, threads=1)["wall"].to_pyvista()
    for a, b, c in mesh.points[mesh.cells_dict[5]]:
        assert_allclose(np.cross(b - a, c - a), np.multiply(4, normal), atol=1e-12)
    assert_allclose(mesh.center, [0.1, 2, 3])
    assert_array_equal(mesh["contact_pressure"], np.zeros(4))


def test_without_pyvista_the_error_says_what_to_install(zoo, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvista", None)
    with pytest.raises(pliant.Error, match=re.escape("pliant[pyvista]")):
        zoo.world["tets"].to_pyvista()


def test_a_notebook_shows_the_report(folder):
    run, report = pliant.Recording(folder), folder / "report.html"
    inline = re.fullmatch('<iframe [^<>]*srcdoc="([^"<>]*)"[^<>]*></iframe>', run._repr_html_())
    assert html.unescape(inline[1]) == report.read_text(encoding="utf-8")
    report.unlink()
    assert "no report.html" in run._repr_html_()


def test_a_folder_of_the_first_version_opens_and_exports(tmp_path):
    run = pliant.Recording(shutil.copytree(FIRST_FORMAT, tmp_path / "old"))
    assert run.bodies == ["floor", "tet", "cloaked", "box", "rod"]
    assert (list(run.times), run.frame_rate) == ([0, 0.02, 0.03], 50)
    # Three steps of backward Euler.
    fall = 9.81 * 0.01**2 * (1 + 2 + 3)
    end = 0.1 * np.eye(4, 3, -1) + [0.03, 0, 1 - fall]
    assert_allclose(run[-1]["tet"].points, end, atol=1e-12)
    assert_allclose(run.history["solid.tet.center_of_mass"][-1], end.mean(0), atol=1e-12)
    assert run[-1]["rod"].elements.cells.tolist() == [[0, 1]]
    assert run[-1]["cloaked"].elements.cells.shape == (1, 4)
    with pytest.warns(UserWarning, match="run the scene again|not evenly") as doubts:
        caches = run.export("pc2")
    assert len(doubts) == 2
    for name, cache in zip(run.bodies[1:], caches, strict=True):
        assert_allclose(read_pc2(cache), [frame[name].points for frame in run], atol=1e-6)
    assert [run.export(to)[0].name for to in ("glb", "usda")] == ["result.glb", "result.usda"]


def test_a_run_under_way_and_then_killed(tmp_path):
    scene, out = tmp_path / "long.toml", tmp_path / "out"
    scene.write_text(
        "world = { duration = 1e6, frame_rate = 1, gravity = [0, 0, 0] }\n"
        'rigid.box = { shape = { type = "box", half_extents = [1, 1, 1] }, velocity = [1, 0, 0] }'
    )
    command = [sys.executable, "-m", "pliant", "run", scene, "--out", out, "--threads", "1"]
    with subprocess.Popen(command) as process:
        try:
            while not (out / "summary.json").exists() or len(early := pliant.Recording(out)) < 2:
                assert process.poll() is None
                time.sleep(0.05)
        finally:
            process.kill()
    for run in early, pliant.Recording(out):
        assert run.status == "running"
        assert_allclose([frame["box"].points[:, 0].mean() for frame in run], run.times, atol=1e-6)
        assert run.history["time"][-1] >= run.times[-1]
    assert "did not finish" in program("export", out, "--to", "pc2").stderr
    assert len(read_pc2(out / "box.pc2")) == len(run)


def test_what_a_kill_leaves_half_done_is_left_out(tmp_path):
    folder = shutil.copytree(FIRST_FORMAT, tmp_path / "old")
    edit(folder / "summary.json", '"finished"', '"running"')
    history, elements = folder / "history.csv", folder / "elements.pvd"
    history.write_bytes(history.read_bytes()[:-2])
    elements.write_text(re.sub('<DataSet timestep="0.03".*', "", elements.read_text()))
    run = pliant.Recording(folder)
    assert (list(run.times), list(run.history["time"])) == ([0, 0.02], [0, 0.01, 0.02])


def test_a_later_run_in_the_folder_is_not_taken_for_the_one_that_was_opened(tmp_path):
    folder = shutil.copytree(FIRST_FORMAT, tmp_path / "old")
    run = pliant.Recording(folder)
    program("run", FIRST_FORMAT.with_suffix(".toml"), "--out", folder, "--overwrite")
    for read in lambda: run[0]["tet"], lambda: run.history, lambda: run.export("glb"):
        with pytest.raises(pliant.SceneError, match="replaced or removed"):
            read()


def test_wrong_names_and_numbers(folder):
    run = pliant.Recording(folder)
    assert "tets" in run[0]
    assert run[0].get("nothing") is None
    with pytest.raises(pliant.SceneError, match="did you mean `tumbler`"):
        run[0]["tumblr"]
    with pytest.raises(IndexError, match="no frame 6"):
        run[6]
    with pytest.raises(TypeError, match=r"recording\[frame\]\[name\]"):
        run["tets"]
    for path, cause in ("none", "no such folder"), ("frames", "no summary"), ("result.pvd", "file"):
        with pytest.raises(pliant.SceneError, match=f"holds no run.*{cause}"):
            pliant.Recording(folder / path)


FRAME = "frames/frame000002_body1.vtu"


def read_everything(folder):
    run = pliant.Recording(folder)
    for body in (body for frame in run for body in frame.values()):
        assert len(body.shape_positions) > 0
        assert body.elements is None or len(body.elements.points) > 0
    return run.history


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("summary.json", '"format": 1', '"format": 2', "upgrade Pliant"),
        ("summary.json", '"bodies": {', '"bodies": [', "summary.json"),
        ("summary.json", '"mesh_unit": 0.001', '"mesh_unit": 0', "mesh_unit"),
        ("summary.json", '"frames": 6', '"frames": 7', "lists 6 frames"),
        ("result.pvd", 'name="tets"', 'name="other"', "does not list the bodies"),
        ("result.pvd", 'timestep="0.02"', 'timestep="nan"', "NaN"),
        ("result.pvd", 'timestep="0.02"', 'timestep="7"', "out of order"),
        ("result.pvd", 'file="frames/', 'file="../frames/', "within the folder"),
        ("result.pvd", FRAME, "frames/frame000002_body6.vtu", "the first frame has"),
        ("result.pvd", FRAME, "frames/gone.vtu", "no such file"),
        ("elements.pvd", 'name="filled"', 'name="other"', "does not fit"),
        ("history.csv", "\n0.01,", "\nsoon,", "line 3 is not a number"),
        ("history.csv", "\n0.01,", "\n", "fields"),
        (FRAME, 'NumberOfPoints="', 'NumberOfPoints="99999999999', "are needed"),
        (FRAME, 'NumberOfCells="', 'NumberOfCells="99999999999', "are needed"),
        (FRAME, 'NumberOfComponents="6"', 'NumberOfComponents="0"', "NumberOfComponents"),
        (FRAME, "</VTKFile>", "", "XML"),
        ("frames/shape000000_body2.vtu", 'Name="point"', 'Name="other"', "does not fit"),
    ],
)
def test_damage_is_named(folder, file, old, new, cause):
    edit(folder / file, old, new)
    with pytest.raises(pliant.SceneError, match=f"(?s){cause}.*help|help.*{cause}") as refusal:
        read_everything(folder)
    assert not isinstance(refusal.value, KeyError)


def test_no_change_of_a_byte_is_a_fault_in_pliant(tmp_path):
    folder = shutil.copytree(FIRST_FORMAT, tmp_path / "old")
    files, random = sorted(folder.rglob("*.*")), np.random.default_rng(0)
    refusals = 0
    for file in files * 8:
        sound = file.read_bytes()
        at = random.integers(len(sound))
        file.write_bytes(sound[:at] + bytes([random.choice(list(b"019/A-"))]) + sound[at + 1 :])
        try:
            read_everything(folder)
            pliant.Recording(folder).export("glb", overwrite=True)
        except pliant.SceneError:
            refusals += 1
        file.write_bytes(sound)
    assert refusals > len(files)
