"""The `pliant` program that pip installs, with its results read back by other libraries."""

import csv
import json
import signal
import subprocess
import sys
import sysconfig
import time
from importlib import metadata
from pathlib import Path
from xml.etree import ElementTree

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant

PROGRAM = Path(sysconfig.get_path("scripts")) / "pliant"
NAME = 'a <"cube">, & é'
SCENE = f"""
[world]
duration = "0.2 s"
frame_rate = 20

[rigid.floor]
shape = {{ type = "plane" }}

[solid.'{NAME}']
shape = {{ type = "box", half_extents = [0.05, 0.04, 0.03], cells = 2 }}
position = [0, 0, 0.06]
rotation = [0.1, 0.2, 0.3]
material = "rubber"
"""


@pytest.fixture
def scene(tmp_path):
    file = tmp_path / "drop é.toml"
    file.write_text(SCENE, encoding="utf-8")
    return file


def run(*arguments, status=0):
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def frames(out, name):
    """The time and the file of each frame of a body."""
    entries = ElementTree.parse(out / "result.pvd").iter("DataSet")
    own = [entry for entry in entries if entry.get("name") == name]
    return [(float(entry.get("timestep")), out / entry.get("file")) for entry in own]


def history(out):
    with (out / "history.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def summary(out):
    return json.loads((out / "summary.json").read_text(encoding="utf-8"))


def test_the_program_and_the_package_have_one_version():
    as_module = subprocess.check_output([sys.executable, "-m", "pliant", "--version"], text=True)
    assert run("--version").stdout == as_module == f"pliant {pliant.__version__}\n"
    assert metadata.version("pliant") == pliant.__version__


def test_frames_hold_the_same_numbers_as_python(scene, tmp_path):
    run("run", scene, "--out", tmp_path / "out", "--threads", "1")
    listed = frames(tmp_path / "out", NAME)
    assert [moment for moment, _ in listed] == [0, 0.05, 0.1, 0.15, 0.2]

    world = pliant.World(pliant.Scene.load(scene), threads=2)
    cube = world[NAME]
    for _, file in listed:
        grid = meshio.read(file)
        assert_array_equal(grid.points, cube.positions)
        assert_array_equal(grid.cells_dict["tetra"], cube.mesh.tets)
        assert_array_equal(grid.point_data["velocity"], cube.velocities)
        assert_array_equal(grid.point_data["displacement"], cube.displacements)
        assert_array_equal(grid.cell_data["von_mises"][0], cube.von_mises)
        assert_array_equal(grid.cell_data["factor_of_safety"][0], cube.factor_of_safety())
        # VTK's order ends with yz and xz.
        assert_array_equal(grid.cell_data["stress"][0], cube.stress[:, [0, 1, 2, 3, 5, 4]])
        world.step(5)
    assert cube.von_mises.max() > 100


def test_the_history_obeys_newtons_law_and_the_summary_holds_its_peak(scene, tmp_path):
    out = tmp_path / "out"
    printed = run("run", scene, "--out", out).stdout
    rows, totals = history(out), summary(out)
    times, speeds, forces, stresses = (
        np.array([float(row[key]) for row in rows])
        for key in (
            "time",
            f"solid.{NAME}.linear_velocity.z",
            f"solid.{NAME}.contact_force.z",
            f"solid.{NAME}.max_von_mises",
        )
    )
    cube = totals["bodies"][NAME]
    assert_allclose(times, np.arange(21) / 100)
    assert forces.max() > cube["mass"] * 9.81
    assert_allclose(
        forces[1:], cube["mass"] * (np.diff(speeds) / 0.01 + 9.81), atol=0.01 * forces.max()
    )
    assert (totals["status"], totals["steps"], totals["frames"]) == ("finished", 20, 5)
    assert cube["max_von_mises"]["value"] == stresses.max()
    assert cube["max_von_mises"]["time"] == times[stresses.argmax()]
    assert NAME in printed


def test_check_describes_a_scene_and_writes_nothing(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert NAME in run("check", scene.name).stdout
    assert list(tmp_path.iterdir()) == [scene]


@pytest.mark.parametrize("command", ["run", "check"])
def test_bad_input_exits_with_2_and_points_at_the_line(scene, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    scene.write_text(SCENE.replace("material", "materal"), encoding="utf-8")
    complaint = run(command, scene, status=2).stderr
    assert "drop é.toml:13" in complaint
    assert "did you mean `material`" in complaint
    assert "--bogus" in run(command, scene, "--bogus", status=2).stderr
    assert list(tmp_path.iterdir()) == [scene]


def test_a_failed_step_exits_with_1_and_keeps_the_good_frames(scene, tmp_path):
    press = """
        [rigid.press]
        shape = { type = "box", half_extents = [2, 2, 0.05] }
        kinematic = true
        position = { keys = [[0.1, [0, 0, 0.2]], [0.15, [0, 0, 0]]] }
    """
    scene.write_text(SCENE + press, encoding="utf-8")
    out = tmp_path / "out"
    assert NAME in run("run", scene, "--out", out, status=1).stderr
    moment, file = frames(out, NAME)[-1]
    assert summary(out)["status"] == "failed"
    assert 0.1 <= moment == summary(out)["time"] < 0.15
    assert meshio.read(file).points[:, 2].min() > 0


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent to a process")
def test_ctrl_c_ends_a_run_with_its_results_complete(scene, tmp_path):
    scene.write_text(SCENE.replace('"0.2 s"', "1e6"), encoding="utf-8")
    out = tmp_path / "out"
    command = [PROGRAM, "run", scene, "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not ((out / "summary.json").exists() and len(history(out)) > 2):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            _, complaint = process.communicate(timeout=300)
        finally:
            process.kill()
    assert process.returncode == 130
    assert "Traceback" not in complaint
    assert summary(out)["status"] == "stopped"
    assert frames(out, NAME)[-1][0] == float(history(out)[-1]["time"]) == summary(out)["time"]
