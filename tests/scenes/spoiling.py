"""Spoils each value of sound inputs in turn, in a process whose memory and CPU time are limited.

`python -m scenes.spoiling SUITE FIRST` tries the cases from FIRST on in the working folder, and
prints each one's name and then its outcome. So a case that ends the process is known, too.
"""

import copy
import itertools
import json
import math
import os
import resource
import signal
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import pliant
from pliant import _native
from scenes import every_call, every_key

MEMORY = 4 << 30
CPU_SECONDS = 10
# No key and no argument takes these.
NEVER = {
    "nan": math.nan,
    "-inf": -math.inf,
    "inf": math.inf,
    "10**400": 10**400,
    "complex": 1j,
    "bytes": b"1",
    "comma": "1,5",
    "nan text": "nan",
    "1/0": "1/0",
    "nul": "a\0b",
    "surrogate": "\ud800",
    "table": {"a": 1},
    "4 axes": np.ones((2, 2, 2, 2)),
    "dates": np.zeros(3, "datetime64[s]"),
    "masked": np.ma.masked_all(3),
    "vast range": range(10**12),
    "vast array": np.broadcast_to(0.0, (10**6, 10**6, 3)),
}
# These may be taken, if what comes of them is finite.
EXTREME = [0, -1, 0.5, 2**32, 1e9, -1e9, 1e25, 1e300, -1e300, 1e-9, 1e-25, 1e-300, 5e-324]
ODD = {
    "true": True,
    "empty text": "",
    "empty list": [],
    "empty table": {},
    "no rows": np.ones((0, 3)),
}


def places(value, path=()):
    """The path of each value in nested tables and lists. Of a list, the two ends stand for all."""
    yield path, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from places(inner, (*path, key))
    elif isinstance(value, list) and value:
        is_plain = not isinstance(value[0], dict)
        for index in sorted({0, len(value) - 1}) if is_plain else range(len(value)):
            yield from places(value[index], (*path, index))


def replaced(value, path, new):
    if not path:
        return new
    value = copy.copy(value)
    value[path[0]] = replaced(value[path[0]], path[1:], new)
    return value


def spoilt(value, depth=0):
    """Each is where the change is, its name, whether it must be refused, and the changed value."""
    for path, old in places(value):
        if len(path) < depth:
            continue
        changes = [(name, True, new) for name, new in NEVER.items()]
        changes += [(name, False, new) for name, new in ODD.items()]
        if isinstance(old, bool | str):
            changes += [("number", True, 1)]
        elif isinstance(old, int | float):
            changes += [(repr(new), False, new) for new in EXTREME]
            changes[len(NEVER)] = ("true", True, True)
        elif isinstance(old, list) and old:
            changes += [("shorter", False, old[:-1]), ("longer", False, old + old[-1:])]
        if path and path[-1] != 0 and isinstance(path[-1], int) and len(path) > depth + 1:
            # Deep in a value, the first item of a list stands for all in what has the wrong type.
            changes = [own for own in changes if not own[1] or isinstance(own[2], float)]
        for name, is_bad, new in changes:
            is_hard_layer = name == "inf" and "contact_stiffness" in path
            is_name = path[-1:] == ("name",) and isinstance(new, str)
            where = ".".join(map(str, path))
            yield where, name, is_bad and not (is_hard_layer or is_name), replaced(value, path, new)


def overlaid(base, keys, depth=3):
    if depth == 0 or not isinstance(base, dict) or not isinstance(keys, dict):
        return keys
    return base | {key: overlaid(base.get(key), own, depth - 1) for key, own in keys.items()}


def world_of(tables):
    scene = pliant.Scene(**tables.get("world", {}))
    for section, named in tables.items():
        for name, keys in named.items() if section != "world" else ():
            getattr(scene, f"add_{section}")(name, **keys)
    return pliant.World(scene, threads=1)


def stepped(world, tables):
    """What a user would read after two steps."""
    world.step(2)
    body = world["a"]
    readings = [body.center_of_mass, body.linear_velocity, body.positions, body.velocities]
    if "solid" in tables and "a" in tables["solid"]:
        readings.append(body.von_mises)
    if "probe" in tables:
        loop = pliant.HapticLoop(world, "p")
        readings += [loop.tick([0.1, 0, 0.13 - 0.002 * tick]) for tick in range(12)]
    return readings


def scene_cases():
    def run(tables):
        return stepped(world_of(tables), tables)

    for case, base, keys in every_key.cases():
        yield f"{case}: as it is", "sound", partial(run, overlaid(base, keys))
        for where, name, is_bad, changed in spoilt(keys, 2 if "world" in keys else 3):
            yield f"{case}: {where} = {name}", is_bad, partial(run, overlaid(base, changed))


def setting_cases():
    def run(tables, path, value):
        world = world_of(tables)
        world.set(path, value)
        return stepped(world, tables)

    for case, base, keys in every_key.cases():
        tables = overlaid(base, keys)
        for path, value in places(keys):
            if len(path) < 2 or not all(isinstance(key, str) for key in path):
                continue
            if "shape" in path or "select" in path or "frames" in path:
                continue
            dotted = ".".join(path)
            sound = partial(run, tables, dotted, value)
            if outcome(sound)[0] == "refused":
                continue
            yield f"{case}: {dotted} as it is", "sound", sound
            for where, name, is_bad, changed in spoilt({path[-1]: value}, 1):
                call = partial(run, tables, dotted, changed[path[-1]])
                yield f"{case}: {'.'.join(path[:-1])}.{where} = {name}", is_bad, call


def call_cases():
    for case, call, arguments in every_call.calls(world_of):
        yield f"{case}: as it is", "sound", partial(call, *arguments)
        for where, name, is_bad, changed in spoilt(arguments, 1):
            # There need be no greatest force, and no checkpoint.
            is_bad &= not (case.endswith(("Device", "run")) and (where, name) == ("1", "inf"))
            yield f"{case}: argument {where} = {name}", is_bad, partial(call, *changed)


def flag_cases():
    def run(words):
        with Path("said").open("w+") as said:
            streams = [os.dup(1), os.dup(2)]
            os.dup2(said.fileno(), 1), os.dup2(said.fileno(), 2)
            status = _native.run_program(["pliant", *words])
            for number, stream in enumerate(streams, 1):
                os.dup2(stream, number), os.close(stream)
            said.seek(0)
            text = said.read()
        assert "fault in Pliant" not in text, text
        assert (status == 0) != ("error" in text), text
        if status:
            raise {1: pliant.StepError, 2: pliant.SceneError}[status](text)
        return []

    Path("a.toml").write_text('world.duration = 0.01\nrigid.a.shape = "tet.obj"')
    Path("empty.toml").touch()
    numbers = dict.fromkeys(["nan", "inf", "-inf", "0", "-1", "1,5", "1e300", "1e-300"], True)
    numbers |= dict.fromkeys(["", "1/0", "2 kg", "a", str(10**40), "�"], True)
    numbers |= dict.fromkeys(["0.5", "1e9", "1e-9", "1e25", "1e-25", str(2**32)], False)
    # That rate makes as many frames as an export may have, which is slow but no fault.
    rates = {own: is_bad for own, is_bad in numbers.items() if own != "1e9"}
    intervals = numbers | dict.fromkeys(["0", "inf", "1e300", "1e-300", str(10**40)], False)
    reads = dict.fromkeys(["", ".", "none.obj", "empty.toml", "�.obj", "a" * 5000], True)
    writes = dict.fromkeys(["tet.obj/a.vtu", "none/a.vtu", "a" * 5000 + ".vtu"], False)
    for command, sound, values in [
        ("check {}", "a.toml", reads),
        ("check tet.obj --mesh-unit={}", "1", numbers),
        ("check a.toml --layers={}", "a.vtu", writes | {"": True, "a.obj": True}),
        ("mesh {} --out=a.msh --overwrite --tets=200", "tet.obj", reads),
        ("mesh tet.obj --overwrite --tets=200 --out={}", "a.msh", writes | {"": True}),
        ("mesh tet.obj --out=a.msh --overwrite --tets={}", "200", numbers),
        ("mesh tet.obj --out=a.msh --overwrite --cell-size={}", "5 cm", numbers),
        ("mesh tet.obj --out=a.msh --overwrite --tets=200 --mesh-unit={}", "mm", numbers),
        ("run {} --out=out --overwrite", "a.toml", reads | {"tet.obj": True}),
        ("run a.toml --out=out --overwrite --threads={}", "1", numbers),
        ("run a.toml --overwrite --out={}", "out", {"tet.obj": False, "a" * 5000: False}),
        ("run a.toml --out=out --overwrite --checkpoint-interval={}", "1", intervals),
        ("examples {}", "written", {"tet.obj": False, "a" * 5000: False}),
        ("live --no-open --port={}", None, dict.fromkeys(["nan", "-1", "0.5", "65536"], True)),
        ("live --no-open --threads={}", None, dict.fromkeys(numbers, True)),
        ("export {} --to=glb --overwrite", "out", reads),
        ("export out --overwrite --to={}", "usda", reads),
        ("export out --to=pc2 --overwrite --body={}", "a", reads),
        ("export out --to=pc2 --overwrite --rate={}", "100", rates),
    ]:
        for value, is_bad in ({sound: "sound"} | values if sound else values).items():
            words = [word.format(value) for word in command.split()]
            yield command.format(ascii(value[:20])), is_bad, partial(run, words)


SUITES = {
    "scenes": scene_cases,
    "settings": setting_cases,
    "calls": call_cases,
    "flags": flag_cases,
}


def outcome(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            readings = call()
        except (pliant.SceneError, pliant.MeshError, IndexError) as error:
            return "refused", str(error)
        except pliant.StepError as error:
            return "failed", str(error)
        except BaseException as error:
            return "fault", f"{type(error).__name__}: {error}"
    if not all(np.isfinite(reading).all() for reading in readings):
        return "fault", "the result is not finite"
    shown = str([np.ravel(reading)[:3].tolist() for reading in readings[:2]])
    return ("warned", str(caught[0].message)) if caught else ("taken", shown)


def work(suite, first):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    every_key.write_files(Path())
    for name, is_bad, call in itertools.islice(SUITES[suite](), first, None):
        print(json.dumps([name, is_bad]), flush=True)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        signal.alarm(30 * CPU_SECONDS)
        print(json.dumps(outcome(call)), flush=True)
        signal.setitimer(signal.ITIMER_PROF, 0)


def sweep(suite, folder):
    """Each is a case's name, whether it must be refused, what came of it, and what was said."""
    rows = []
    paths = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    while True:
        command = [sys.executable, "-m", "scenes.spoiling", suite, str(len(rows))]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | paths, capture_output=True, text=True
        )
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        if done.returncode:
            assert len(lines) % 2, done.stderr
            lines.append(["fault", f"ended by {done.returncode}: {done.stderr[-200:]}"])
        rows += [(*case, *result) for case, result in zip(lines[::2], lines[1::2], strict=True)]
        if not done.returncode:
            return rows


if __name__ == "__main__":
    work(sys.argv[1], int(sys.argv[2]))
