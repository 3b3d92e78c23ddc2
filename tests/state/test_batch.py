"""Each world of a batch is the world that it would be alone."""

import copy
import os
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

import pliant
from scenes.bodies import add_floor
from scenes.states import FIXTURES, readings

TASKS = Path("/proc/self/task")
BOX = {"type": "box", "half_extents": [0.05] * 3, "cells": 3}


def thrown(speed):
    scene = pliant.Scene()
    add_floor(scene)
    keys = {"position": [0, 0, 0.06], "velocity": [speed, 0, 0]}
    scene.add_solid("box", shape=BOX, material="silicone", **keys)
    return scene


@pytest.mark.parametrize("threads", [1, 3])
def test_each_world_equals_its_solo_run_through_changes_and_resets(threads, tmp_path):
    scenes = [pliant.Scene.load(FIXTURES / "format_1.toml"), *map(thrown, [0, 0.5, 1, 1])]
    batch, alone = pliant.Batch(scenes, threads), [pliant.World(scene, 1) for scene in scenes]
    assert (len(batch), batch.threads, batch[-1].threads) == (5, threads, threads)
    assert batch.step(5) == [world.step(5) for world in alone]
    for worlds in (batch, alone):
        worlds[2].set("solid.box.friction", 0.1)
        worlds[3].set("solid.box.material.young", "20 kPa")
        worlds[4]["box"].set_rigid_velocity([0, 1, 0.2])
    assert batch.step(2) == [world.step(2) for world in alone]
    batch.reset(np.int64(3))
    alone[3] = pliant.World(scenes[3], 1)
    assert readings(batch[3]) == readings(alone[3])
    assert batch.step(5) == [world.step(5) for world in alone]
    assert list(map(readings, batch)) == list(map(readings, alone))
    batch[2].save(tmp_path / "one.pliant")
    assert readings(pliant.World.resume(tmp_path / "one.pliant", 1)) == readings(alone[2])


def test_a_failure_loses_no_other_world():
    crushed = thrown(0)
    crushed.set("solid.box", None)
    crushed.add_rigid("box", shape=BOX, position=[0, 0, 0.0502])
    press = {"keys": [[0.02, [0, 0, 0.2]], [0.03, [0, 0, 0.1]]]}
    crushed.add_rigid("press", shape=BOX, kinematic=True, position=press)
    batch, alone = pliant.Batch([thrown(1), crushed, thrown(1)], 2), pliant.World(thrown(1), 1)
    with pytest.raises(pliant.StepError, match=r"1 of 3 worlds failed\. World 1") as failure:
        batch.step(5)
    assert list(failure.value.errors) == [1]
    assert "box" in failure.value.errors[1].bodies
    assert failure.value.reports == dict.fromkeys([0, 2], alone.step(5))
    assert readings(batch[0]) == readings(batch[2]) == readings(alone)
    assert batch[1].time == 0.02
    batch.reset(1)
    batch.step()
    assert [world.time for world in batch] == [0.06, 0.01, 0.06]


def test_other_threads_go_on_and_ctrl_c_leaves_all_after_as_many_steps():
    batch = pliant.Batch([thrown(0), thrown(1), thrown(2)], 2)

    def interrupt():
        while batch[2].time == 0:
            pass
        os.kill(os.getpid(), signal.SIGINT)

    # A shell starts a job in the background with this signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    watcher = threading.Thread(target=interrupt)
    watcher.start()
    with pytest.raises(KeyboardInterrupt):
        batch.step(10**9)
    watcher.join()
    signal.signal(signal.SIGINT, handler)
    alone = pliant.World(thrown(1), 1)
    alone.step(round(batch[0].time / 0.01))
    assert readings(batch[1]) == readings(alone)


@pytest.mark.skipif(not TASKS.is_dir(), reason="counts threads as Linux lists them")
def test_its_worlds_share_their_threads_and_outlive_it():
    before = len(list(TASKS.iterdir()))
    batch = pliant.Batch([thrown(0)] * 20, threads=2)
    assert len(list(TASKS.iterdir())) <= before + 2
    world = batch[7]
    del batch
    world.step()
    assert world.time == 0.01


def test_refusals():
    broken = copy.copy(thrown(0))
    broken.set("solid.box.shape", "absent.obj")
    with pytest.raises(pliant.MeshError, match=r"scenes\[1\]\.solid\.box\.shape"):
        pliant.Batch([thrown(0), broken], 1)
    with pytest.raises(pliant.SceneError, match=r"\[scene\] \* count"):
        pliant.Batch(thrown(0))
    batch = pliant.Batch([thrown(0)] * 2, 1)
    with pytest.raises(IndexError, match="no world 2 in a batch of 2"):
        batch.reset(2)
    with pytest.raises(pliant.SceneError, match="whole number"):
        batch.reset(True)
    with pytest.raises(pliant.SceneError, match="another world"):
        batch[0].restore(batch[1].snapshot())
    assert pliant.Batch([], 1).step() == []
