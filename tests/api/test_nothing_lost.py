"""Runs that are stopped, killed, starved of disk and resumed."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import pliant
from scenes.folders import assert_same, contents, frame_times, history, summary

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")

WEDGE = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"
SCENE = """
[rigid.floor]
shape = { type = "plane" }

[solid.cube]
shape = { type = "box", half_extents = [0.05, 0.05, 0.05], cells = 1 }
position = [0, 0, 0.053]
velocity = [0.5, 0.1, 0]
material = "rubber"

[rigid.wedge]
shape = "wedge.obj"
position = [1, 0, 1]

[joint.swing]
type = "hinge"
body = "wedge"
anchor = [1.1, 0, 1]
axis = [0, 1, 0]

[skeleton.rod]
nodes = [
    { position = [2, 0, 1], radius = 0.02, fixed = true },
    { position = [2.1, 0, 1], radius = 0.02 },
]
links = [{ nodes = [0, 1], elongation = 1000, flexion = 0.1, torsion = 0.1 }]
"""


class Desk:
    """A scene file whose duration varies, and the folder of its run."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "broken" / "out"
        (folder / "wedge.obj").write_text(WEDGE)

    def scene(self, duration, text=SCENE):
        file = self.folder / "scene.toml"
        file.write_text(f"world = {{ duration = {duration}, frame_rate = 25 }}\n{text}")
        return file

    def command(self, duration, *flags):
        return [
            sys.executable,
            "-m",
            "pliant",
            "run",
            self.scene(duration),
            "--out",
            self.out,
            *flags,
        ]

    def rows(self):
        file = self.out / "history.csv"
        return file.read_bytes().count(b"\n") - 1 if file.exists() else 0

    @contextmanager
    def endless(self, rows, *flags):
        """A run without end, once it has written `rows` rows."""
        with subprocess.Popen(self.command(1e6, "--threads", "1", *flags)) as process:
            try:
                while self.rows() < rows:
                    assert process.poll() is None
                    time.sleep(0.002)
                yield process
            finally:
                process.kill()

    def assert_resumes(self, duration=None):
        duration = duration or (self.rows() + 6) / 100
        scene, whole = self.scene(duration), self.folder / "whole" / "out"
        assert pliant.run(scene, self.out, resume=True, threads=2).status == "finished"
        pliant.run(scene, whole, threads=1)
        assert_same(self.out, whole)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def test_a_longer_duration_extends_a_run(desk):
    pliant.run(desk.scene(0.07), desk.out, threads=1)
    assert frame_times(desk.out) == [0, 0.04, 0.07]
    early = (desk.out / "frames/frame000001_body1.vtu").stat().st_mtime_ns
    desk.assert_resumes(0.13)
    assert frame_times(desk.out) == [0, 0.04, 0.08, 0.12, 0.13]
    assert (desk.out / "frames/frame000001_body1.vtu").stat().st_mtime_ns == early
    before = contents(desk.out)
    pliant.run(desk.scene(0.13), desk.out, resume=True)
    assert contents(desk.out) == before
    assert pliant.World.resume(desk.out / "checkpoint.pliant").time == pytest.approx(0.13)


def test_a_scene_that_is_solved_once_keeps_no_factors(tmp_path):
    scene = pliant.Scene(integrator="static")
    scene.add_solid("bar", shape={"type": "box", "half_extents": [0.1, 0.02, 0.02], "cells": 3})
    scene.add_pin("end", body="bar", select={"box": [[-1, -1, -1], [-0.099, 1, 1]]})
    once = pliant.run(scene, tmp_path / "once", threads=1).folder
    before, size = contents(once), (once / "checkpoint.pliant").stat().st_size
    pliant.run(scene, once, resume=True, threads=2)
    assert contents(once) == before
    scene.set("world.duration", 0.02)
    whole = pliant.run(scene, tmp_path / "whole", threads=1).folder
    assert size < (whole / "checkpoint.pliant").stat().st_size / 2
    assert_same(pliant.run(scene, once, resume=True, threads=2).folder, whole)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_a_whole_run_with_its_report(desk, name):
    with desk.endless(4) as process:
        process.send_signal(getattr(signal, name))
        assert process.wait() == 130
    assert summary(desk.out)["status"] == "stopped"
    assert frame_times(desk.out)[-1] == float(history(desk.out)[-1]["time"])
    assert (desk.out / "report.html").exists()
    saved = pliant.World.resume(desk.out / "checkpoint.pliant")
    assert saved.time == pytest.approx(summary(desk.out)["time"])
    desk.assert_resumes()


@posix
@pytest.mark.parametrize("interval", ["0", "1e6"])
def test_a_kill_loses_no_frame_and_nor_does_one_during_the_resume(desk, interval):
    for flags in [(), ("--resume",)]:
        with desk.endless(desk.rows() + 7, "--checkpoint-interval", interval, *flags):
            pass
        # The last row's own frame may not have been written yet.
        steps = desk.rows() - 2
        assert frame_times(desk.out)[: steps // 4 + 1] == [n / 100 for n in range(0, steps + 1, 4)]
        assert pliant.Recording(desk.out).status == "running"
        saved = pliant.World.resume(desk.out / "checkpoint.pliant").time
        assert saved > steps / 100 - 1e-9 if interval == "0" else saved == 0
    desk.assert_resumes()


# The program, without the time that it takes to import numpy.
BARE = "import sys; sys.path[0] = sys.argv[1]; import _native; _native.run_program(sys.argv[1:])"


@pytest.mark.skipif(sys.platform != "linux", reason="needs strace")
@pytest.mark.parametrize(
    ("flag", "call"),
    [(None, "rename"), ("--resume", "rename"), ("--resume", "unlink"), ("--overwrite", "unlink")],
)
def test_a_kill_before_any_file_is_replaced_or_removed(desk, flag, call):
    if not shutil.which("strace") or subprocess.run(["strace", "-qqe", "none", "true"]).returncode:
        (pytest.fail if os.environ.get("PLIANT_REQUIRE_DATA") else pytest.skip)("needs strace")
    whole = pliant.run(desk.scene(0.04), desk.folder / "whole", threads=1).folder
    short = pliant.run(desk.scene(0.01), desk.folder / "short", threads=1).folder
    arguments = desk.command(0.04, "--threads", "1", *filter(None, [flag]))[3:]
    program = [sys.executable, "-S", "-c", BARE, *pliant.__path__, *arguments]
    for count in itertools.count(1):
        shutil.rmtree(desk.out, ignore_errors=True)
        if flag:
            shutil.copytree(short, desk.out)
        killer = ["strace", f"--trace=/^{call}", f"--inject=/^{call}:signal=KILL:when={count}"]
        if subprocess.run([*killer, *program], capture_output=True).returncode != -signal.SIGKILL:
            break
        if (desk.out / "result.pvd").exists():
            assert frame_times(desk.out) == list(pliant.Recording(desk.out).times)
        pliant.run(desk.scene(0.04), desk.out, resume=True, threads=2)
        assert_same(desk.out, whole)
    assert count > 8
    assert_same(desk.out, whole)


def test_what_a_kill_leaves_half_written_is_cleared(desk):
    pliant.run(desk.scene(0.05), desk.out)
    with (desk.out / "history.csv").open("a") as file:
        file.write("0.06,1.2")
    for name in ["frames/frame000009_body1.vtu", "frames/frame000000_body1.vtu.77.partial"]:
        (desk.out / name).write_text("<VTK")
    for name in ["result.pvd.0.partial", "checkpoint.pliant.77.partial"]:
        (desk.out / name).write_text("half")
    desk.assert_resumes()


@posix
@pytest.mark.parametrize("limit", [100, 30_000])
def test_a_full_disk_fails_the_run_and_leaves_it_resumable(desk, limit):
    import resource

    done = subprocess.run(
        desk.command(1e6, "--checkpoint-interval", "0"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "cannot write" in done.stderr
    if limit > 100:
        assert summary(desk.out)["status"] == "failed"
        assert frame_times(desk.out)[:3] == [0, 0.04, 0.08]
        assert all(None not in row.values() for row in history(desk.out))
    desk.assert_resumes()


def test_a_failed_step_leaves_a_report_and_the_last_good_state(desk):
    press = """
        [rigid.press]
        shape = { type = "box", half_extents = [0.5, 0.5, 0.05] }
        kinematic = true
        position = { keys = [[0.05, [0, 0, 0.2]], [0.06, [0, 0, -0.1]]] }
    """
    text = SCENE.replace("solid.cube", "rigid.cube").replace('material = "rubber"', "") + press
    scene, left = desk.scene(1, text), []
    for resume in [False, True]:
        with pytest.raises(pliant.StepError, match="cube"):
            pliant.run(scene, desk.out, resume=resume, threads=1)
        left.append(contents(desk.out))
    assert left[0] == left[1]
    assert "report.html" in left[0]
    assert frame_times(desk.out) == [0, 0.04, 0.05]
    world = pliant.World.resume(desk.out / "checkpoint.pliant")
    world.set("rigid.press.position", [0, 0, 0.2])
    world.step()
    assert world.time == pytest.approx(0.06)


def spoil(file):
    text = bytearray(file.read_bytes())
    text[len(text) // 2] ^= 1
    file.write_bytes(text)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda desk: desk.scene(1, SCENE.replace("0.053", "0.054")), "has changed"),
        (lambda desk: (desk.folder / "wedge.obj").write_text(WEDGE.replace("0.1", "0.2")), "file"),
        (lambda desk: desk.scene(0.02), "past the scene's `duration`"),
        (lambda desk: spoil(desk.out / "history.csv"), "history.csv has changed"),
        (lambda desk: spoil(desk.out / "result.pvd"), "result.pvd has changed"),
        (lambda desk: spoil(desk.out / "checkpoint.pliant"), "checkpoint.pliant"),
        (lambda desk: (desk.out / "checkpoint.pliant").unlink(), "holds no checkpoint"),
        (lambda desk: (desk.out / "frames/frame000001_body1.vtu").unlink(), "is missing"),
        (lambda desk: os.truncate(desk.out / "frames/frame000001_body1.vtu", 300), "cut short"),
    ],
)
def test_a_resume_is_refused_after_a_change(desk, change, complaint):
    scene = desk.scene(0.05)
    pliant.run(scene, desk.out, report=False)
    change(desk)
    before = contents(desk.out)
    with pytest.raises(pliant.SceneError, match=f"cannot resume: .*{complaint}"):
        pliant.run(scene, desk.out, resume=True)
    assert contents(desk.out) == before


def test_a_run_resumes_after_it_was_moved_and_commented(desk, tmp_path_factory):
    pliant.run(desk.scene(0.05), desk.out)
    moved = Desk(tmp_path_factory.mktemp("moved"))
    shutil.move(desk.out.parent, moved.out.parent)
    (desk.folder / "wedge.obj").unlink()
    scene = moved.scene(0.06, SCENE.replace("0.053", '"53 mm"') + "# a remark")
    assert pliant.run(scene, moved.out, resume=True).summary["steps"] == 6


@posix
def test_a_second_run_into_a_folder_is_refused(desk):
    with desk.endless(2) as process:
        process.send_signal(signal.SIGSTOP)
        for flags in [{}, {"overwrite": True}, {"resume": True}]:
            with pytest.raises(pliant.SceneError, match="another run is writing"):
                pliant.run(desk.scene(0.05), desk.out, **flags)
    assert pliant.run(desk.scene(0.05), desk.out, overwrite=True).summary["steps"] == 5


def test_results_are_replaced_only_when_asked(desk):
    scene = desk.scene(0.09)
    pliant.run(scene, desk.out)
    (desk.out / "notes.txt").write_text("mine")
    before, world = contents(desk.out), pliant.World(pliant.Scene.load(scene))
    for flags in [{}, {"overwrite": "no"}, {"overwrite": True, "resume": True}]:
        with pytest.raises(pliant.SceneError, match="overwrite"):
            pliant.run(scene, desk.out, **flags)
    with pytest.raises(pliant.SceneError, match="already holds results"):
        pliant.Recorder(world, desk.out)
    assert contents(desk.out) == before
    assert len(pliant.Recorder(world, desk.out, overwrite=True).finish()) == 1
    assert (desk.out / "notes.txt").read_text() == "mine"
    assert not (desk.out / "checkpoint.pliant").exists()
    assert not list(desk.out.glob("frames/*000001*"))


GROWTH = """
import pliant, sys
from pathlib import Path
scene = pliant.Scene(gravity=[0, 0, 0])
scene.add_rigid("a" * 10_000, shape={"type": "plane"})
scene.add_rigid("b", shape={"type": "box", "half_extents": [1, 1, 1]}, position=[0, 0, 2])
recorder = pliant.Recorder(pliant.World(scene, threads=1), sys.argv[1])
for steps in [100, 500]:
    recorder.step(steps)
    print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_does_not_grow_with_the_frames(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", GROWTH, tmp_path])
    early, late = map(int, printed.split())
    assert (tmp_path / "result.pvd").stat().st_size > 6e6
    assert late - early < 500, "kilobytes"
