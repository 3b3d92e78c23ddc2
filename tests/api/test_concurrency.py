"""Threads, signals and forks. Each case is a program of its own, since its fault is to hang."""

import os
import subprocess
import sys
import textwrap

import pytest

START = """
import os, signal, threading
import pliant

scene = pliant.Scene(gravity=[0, 0, 0])
shape = {"type": "box", "half_extents": [1, 1, 1]}
scene.add_rigid("brick", shape=shape, velocity=[1, 0, 0])
world = pliant.World(scene)
"""


def output_of(program):
    command = [sys.executable, "-c", START + textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_another_thread_can_watch_an_endless_step_and_ctrl_c_ends_it():
    printed = output_of("""
        def watch():
            while world.time == 0:
                pass
            signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=watch).start()
        try:
            world.step(10**15)
        except KeyboardInterrupt:
            world.step()
            print(world.time, world["brick"].position[0])
    """)
    time, travel = map(float, printed.split())
    assert time > 0.015
    assert travel == pytest.approx(time)


def test_threads_that_share_a_world_lose_no_step():
    printed = output_of("""
        def work():
            for _ in range(25):
                world.step(2)
                world["brick"].positions

        threads = [threading.Thread(target=work) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        print(world.time)
    """)
    assert float(printed) == pytest.approx(2)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_a_forked_process_is_told_to_build_its_own_world():
    printed = output_of("""
        world.step()
        if os.fork() == 0:
            try:
                world.step()
            except pliant.Error as error:
                print(error)
            world = pliant.World(scene)
            world.step(50)
            print(f"reached {world.time:g}")
        else:
            os.wait()
    """)
    assert "built in another process" in printed
    assert "reached 0.5" in printed
