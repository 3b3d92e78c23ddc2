"""`pliant.run` and `pliant.Recorder`."""

import signal
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from scenes.folders import assert_same, frame_times, history, summary

CUBE = {"type": "box", "half_extents": [0.05, 0.05, 0.05], "cells": 1}


def falling(name="cube", **keys):
    scene = pliant.Scene(**{"duration": 0.1, "frame_rate": 30} | keys)
    scene.add_solid(name, shape=CUBE, material="rubber")
    return scene


def program(*arguments, **keys):
    command = [sys.executable, "-m", "pliant", *arguments]
    return subprocess.run(command, capture_output=True, text=True, **keys)


def test_python_and_a_recorder_write_what_the_program_does(tmp_path):
    file = tmp_path / "scene.toml"
    falling(duration=0.11).save(file)
    assert program("run", file, "--out", tmp_path / "program/out").returncode == 0
    recording = pliant.run(file, tmp_path / "python/out")
    assert_array_equal(recording.times, [0, 0.03, 0.07, 0.1, 0.11])
    assert_same(tmp_path / "program/out", recording.folder)

    world = pliant.World(pliant.Scene.load(file))
    with pliant.Recorder(world, tmp_path / "recorder/out") as recorder:
        assert recorder.step(5).substeps == 5
        for _ in range(6):
            recorder.record(world.step())
    assert_same(tmp_path / "program/out", recorder.finish().folder)


def test_a_recorder_follows_what_the_user_sets(tmp_path):
    world = pliant.World(falling())
    recorder = pliant.Recorder(world, tmp_path, frame_rate=10)
    recorder.record()
    recorder.step(10)
    world.set("world.gravity", [0, 0, 0])
    world.set("world.time_step", 0.025)
    recorder.record(world.step(4))
    snapshot = world.snapshot()
    world.step(2)
    recording = recorder.finish()
    assert frame_times(tmp_path) == [0, 0.1, 0.2, 0.25]
    assert_allclose(recording.history["solid.cube.linear_velocity.z"][10:], -0.981, rtol=1e-3)
    assert_array_equal(recording[-1]["cube"].points, world["cube"].positions)
    assert [row["solver.substeps"] for row in history(tmp_path)[-3:]] == ["1", "4", ""]
    assert (recording.summary["steps"], recording.summary["solver"]) == (16, None)
    with pytest.raises(pliant.Error, match="is finished"):
        recorder.step()

    with pliant.Recorder(world, tmp_path / "later") as recorder:
        center = world["cube"].center_of_mass
        world.restore(snapshot)
        with pytest.raises(pliant.SceneError, match=r"0\.25 s is recorded already"):
            recorder.record()
    assert frame_times(tmp_path / "later") == [0.25]
    assert_array_equal(recorder.finish().summary["bodies"]["cube"]["center_of_mass"], center)


def test_a_recorder_that_is_left_by_an_exception_is_complete(tmp_path):
    def control():
        with pliant.Recorder(pliant.World(falling()), tmp_path) as recorder:
            recorder.step(2)
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        control()
    assert (summary(tmp_path)["status"], frame_times(tmp_path)) == ("stopped", [0, 0.02])
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda out: pliant.run(3, out), "scene: expected"),
        (lambda out: pliant.run(falling(), None), "path"),
        (lambda out: pliant.run(falling(duration=None), out), "duration"),
        (lambda out: pliant.run(falling(), out, threads=0), "threads"),
        (lambda out: pliant.run(falling(), out, checkpoint_interval=-1), "checkpoint_interval"),
        (lambda out: pliant.run(falling("a\uffff"), out), "XML"),
        (lambda out: pliant.Recorder(falling(), out), "world: expected"),
        (lambda out: pliant.Recorder(pliant.World(falling()), out, frame_rate=0), "frame_rate"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, call, complaint):
    with pytest.raises(pliant.SceneError, match=complaint):
        call(tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent to a thread")
def test_another_thread_goes_on_and_ctrl_c_stops_the_run(tmp_path):
    def interrupt():
        while not ((tmp_path / "history.csv").exists() and len(history(tmp_path)) > 3):
            time.sleep(0.01)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            pliant.run(falling(duration=1e6, gravity=[0, 0, 0], frame_rate=1e-3), tmp_path)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert summary(tmp_path)["status"] == "stopped"
    assert frame_times(tmp_path) == [0, summary(tmp_path)["time"]]
    assert (tmp_path / "report.html").exists()


def test_a_bar_is_shown_when_asked_for(tmp_path, capsys):
    pliant.run(falling(), tmp_path / "quiet")
    assert capsys.readouterr().err == ""
    pliant.run(falling(), tmp_path / "shown", progress=True)
    assert "#] step 10/10, 0.100 s, took" in capsys.readouterr().err.split("\r")[-1]
    assert pliant.World(falling()).step(7, progress=True).substeps == 7
    assert "step 7/7" in capsys.readouterr().err


def test_a_notebook_gets_one_bar_that_is_updated(tmp_path, monkeypatch):
    shell = pytest.importorskip("IPython.core.interactiveshell").InteractiveShell
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shown = []
    try:
        shell.instance().kernel = SimpleNamespace()
        shell.instance().display_pub.publish = lambda **message: shown.append(message)
        pliant.run(falling(), tmp_path / "out")
    finally:
        shell.clear_instance()
    assert len({message["transient"]["display_id"] for message in shown}) == 1
    assert '<progress value="1.0000"' in shown[-1]["data"]["text/html"]


def test_the_history_has_a_joints_load_and_a_skeletons_energy(tmp_path):
    scene = pliant.Scene(duration=0.5)
    scene.add_rigid("arm", shape=CUBE, mass=2, position=[0.3, 0, 0])
    scene.add_joint("weld", type="fixed", body="arm", anchor=[0, 0, 0])
    top = {"position": [1, 0, 0], "radius": 0.01, "fixed": True}
    weight = {"position": [1, 0, -0.1], "radius": 0.01, "mass": 1}
    scene.add_skeleton(
        "spring",
        nodes=[top, weight],
        links=[{"nodes": [0, 1], "elongation": 1e4, "flexion": 0, "torsion": 0}],
    )
    recording = pliant.run(scene, tmp_path, report=False)
    last = {name: column[-1] for name, column in recording.history.items()}
    joint = recording.summary["joints"]["weld"]
    assert_allclose(joint["force"], [0, 0, 2 * 9.81], atol=0.02)
    assert_allclose(joint["torque"], [0, -0.3 * 2 * 9.81, 0], atol=0.006)
    assert last["joint.weld.force.z"] == joint["force"][2]
    assert last["joint.weld.torque.y"] == joint["torque"][1]
    assert last["skeleton.spring.elastic_energy"] == pytest.approx(9.81**2 / 2e4, rel=0.01)
    assert last["skeleton.spring.kinetic_energy"] < 1e-9


def test_a_failed_static_run_gives_no_factor_of_safety(tmp_path):
    scene = pliant.Scene(integrator="static")
    scene.add_solid("loose", shape=CUBE, material="steel")
    scene.save(tmp_path / "scene.toml")
    done = program("run", "scene.toml", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert "Run failed" in done.stdout
    assert "safety" not in done.stdout
    assert summary(tmp_path / "results/scene")["bodies"]["loose"]["min_factor_of_safety"] is None


def test_names_stay_text_and_inside_the_folder(tmp_path):
    name = '=cmd|"/c x"!A1,../../<b>&\u202e'
    falling(name).save(tmp_path / "...toml")
    done = program("run", "...toml", cwd=tmp_path)
    assert name.replace("\u202e", "\\u{202e}") in done.stdout
    out = tmp_path / "results/...toml"
    assert sorted(tmp_path.iterdir()) == [tmp_path / "...toml", tmp_path / "results"]
    assert list(out.parent.iterdir()) == [out]
    assert len(frame_times(out)) == 4
    assert f"solid.{name}.max_von_mises" in history(out)[0]
    assert all(heading[0].isalpha() for heading in history(out)[0])
    assert "\x1b" not in program("run", "\x1b[2J.toml").stderr
