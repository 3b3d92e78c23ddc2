"""`pliant.sweep`, on this machine and on Ray."""

import csv
import importlib.util
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pliant
from pliant._sweep_measure import pack

WEDGE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"
DENSITY = "rigid.wedge.density"


@pytest.fixture
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wedge.obj").write_text(WEDGE)
    Path("scene.toml").write_text('world.duration = 0.02\nrigid.wedge.shape = "wedge.obj"')
    return "scene.toml"


def mass(run):
    with Path("calls").open("a") as file:
        print(run.parameters.get(DENSITY), file=file)
    return run.summary["bodies"]["wedge"]["mass"]


def calls():
    """The densities that were measured since the last look."""
    Path("calls").touch()
    lines = Path("calls").read_text().split()
    Path("calls").unlink()
    return sorted(lines)


def test_a_grid_gives_the_closed_form_in_order(scene, capsys):
    axis = 2
    table = pliant.sweep(
        scene,
        {DENSITY: np.array([600, 1200]), "world.duration": ["20 ms", 0.05]},
        lambda run: {
            "mass": run.world["wedge"].mass,
            "speed": run.history["rigid.wedge.linear_velocity.z"][-1],
            "velocity": run.world["wedge"].linear_velocity[axis:],
        },
        workers=2,
        progress=True,
    )
    assert "run 4/4" in capsys.readouterr().err
    assert table.columns == (
        DENSITY,
        "world.duration",
        "mass",
        "speed",
        "velocity",
        "warnings",
        "error",
    )
    assert (table[DENSITY], table["error"]) == ([600, 600, 1200, 1200], [None] * 4)
    assert_allclose(table["mass"], [100, 100, 200, 200])
    assert_allclose(table["speed"], [-0.1962, -0.4905] * 2, rtol=1e-6)
    assert table[1]["velocity"] == [table[1]["speed"]]
    pytest.importorskip("pandas")
    assert table.to_pandas().groupby(DENSITY)["mass"].mean()[1200] == pytest.approx(200)


def test_every_kind_of_failure_is_a_row(scene):
    def measure(run):
        print("what is printed must not confuse the worker")
        density = run.parameters[DENSITY]
        if density == 1:
            os._exit(7)
        if density == 2 and not Path("crashed").exists():
            Path("crashed").touch()
            os._exit(7)
        return {"mass": mass(run) / (density - 3), "error": 0.5}

    rows = [{DENSITY: density} for density in [-1, 1, 2, 3, 6]]
    rows += [{"rigid.wedge.shape": "absent.obj"}, {"world.integrator": "static"}]
    table = pliant.sweep(scene, rows, measure, workers=1)
    expected = [
        DENSITY,
        "exit status 7",
        None,
        "ZeroDivisionError",
        None,
        "absent.obj",
        "StepError",
    ]
    for error, part in zip(table["error"], expected, strict=True):
        assert part in error if part else error is None
    assert table["mass"] == pytest.approx([None, None, -1 / 3, None, 1 / 3, None, None])
    assert table[2]["measure.error"] == 0.5
    with pytest.raises(pliant.SceneError, match="did you mean `density`"):
        pliant.sweep(scene, {"rigid.wedge.densty": [1, 2]}, measure)


def test_rows_are_reused_until_what_made_them_changes(scene, capsys):
    def masses(*densities, **keys):
        return pliant.sweep(scene, {DENSITY: densities}, mass, workers=1, **keys)["value"]

    assert (masses(6), calls()) == (pytest.approx([1]), ["6"])
    assert (masses(12, 6, progress=True), calls()) == (pytest.approx([2, 1]), ["12"])
    assert "1 of 2 rows are reused" in capsys.readouterr().err
    Path("wedge.obj").write_text(WEDGE.replace("v 0 0 1", "v 0 0 3"))
    assert (masses(6), calls()) == (pytest.approx([3]), ["6"])
    Path(scene).write_text(Path(scene).read_text() + "\nrigid.wedge.scale = 2")
    assert (masses(6), calls()) == (pytest.approx([24]), ["6"])
    assert (masses(6, overwrite=True), calls()) == (pytest.approx([24]), ["6"])


def test_a_measure_is_known_by_what_it_does(tmp_path, monkeypatch):
    source = """
import functools, dataclasses, numpy, limits
LIMIT = numpy.array([1.0])
@dataclasses.dataclass
class Gauge:
    gain: float = 2
    def read(self, run): return self.gain + 3
@functools.cache
def scaled(x): return 4 * scaled(x - 1) if x else 0
def make(offset):
    return lambda run, power=5: [LIMIT, Gauge().read(run), scaled(1), offset, limits.most()]
measure = functools.partial(make(6), power=7)
"""

    def digest(text, most=8):
        limits, scope = type(sys)("limits"), {"__name__": "__main__"}
        limits.__file__ = str(tmp_path / "limits.py")
        monkeypatch.setitem(sys.modules, "limits", limits)
        exec(f"def most(): return {most}", vars(limits))
        exec(compile(text, f"cell {len(text)}", "exec"), scope)
        packed, told = pack(scope["measure"])
        assert pickle.loads(packed)(None)[1:] == scope["measure"](None)[1:]
        return told

    assert digest(source) == digest(f"# moved down\nunused = 9\n{source}")
    edits = [("1.0", "1.5"), *((digit, "9") for digit in "234567"), ("+ 3", "- 3")]
    digests = [digest(source), digest(source, 9), *(digest(source.replace(*e)) for e in edits)]
    assert len(set(digests)) == len(digests)


@pytest.mark.parametrize(
    "script",
    [
        "import kit.gain\ndef read(own): return own.GAIN\nmeasure = lambda run: read(kit.gain)",
        "def measure(run):\n from kit import gain\n return gain.GAIN",
        "def measure(run):\n from kit.gauge import read\n return read()",
        "from kit.gauge import read\nmeasure = lambda run: read()",
        "from kit import gain\nmeasure = lambda run: getattr(gain, 'GA' + 'in'.upper())",
        "from kit.gain import GAIN\nmeasure = lambda run: globals()['GAIN']",
        "from kit.gain import GAIN\nmeasure = lambda run: measure.gain\nmeasure.gain = GAIN",
        "import dial, kit.gain\ndial.GAIN = kit.gain.GAIN\n"
        "def read(own): return own.GAIN\nmeasure = lambda run: read(dial)",
    ],
)
def test_a_change_counts_however_a_measure_reaches_it(tmp_path, monkeypatch, script):
    (tmp_path / "kit").mkdir()
    (tmp_path / "kit/gauge.py").write_text("def read():\n from .gain import GAIN\n return GAIN")
    (tmp_path / "dial.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def digest(gain):
        (tmp_path / "kit/gain.py").write_text(f"GAIN = {gain}")
        scope = {"__name__": "__main__"}
        try:
            exec(script, scope)
            told = pack(scope["measure"])[1]
            assert scope["measure"](None) == gain
        finally:
            for name in ["kit", "kit.gain", "kit.gauge", "dial"]:
                sys.modules.pop(name, None)
        return told

    assert digest(1) == digest(1) != digest(20)


SCRIPT = """
import os, time, pliant
from pathlib import Path
def measure(run):
    density = run.parameters["rigid.wedge.density"]
    with open("calls", "a") as file:
        print(density, file=file)
    if density == 18 and not Path("waiting").is_symlink():
        Path("waiting").symlink_to(str(os.getpid()))
        time.sleep(1e4)
    return {name: run.summary["bodies"]["wedge"][name] for name in ["mass"]}
pliant.sweep("scene.toml", {"rigid.wedge.density": [6, 12, 18]}, measure, workers=1).to_csv("t.csv")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="sends signals, and reads /proc")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_script_without_a_main_guard_survives_an_interruption(scene, name):
    Path("script.py").write_text(SCRIPT)
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen([sys.executable, "script.py"], preexec_fn=heed) as process:
        while not Path("waiting").is_symlink():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
    # The worker goes too. A process that has ended has no working folder.
    while (Path("/proc") / Path("waiting").readlink() / "cwd").exists():
        time.sleep(0.02)
    assert calls() == ["12", "18", "6"]
    subprocess.run([sys.executable, "script.py"], check=True)
    assert calls() == ["18"]
    assert_allclose(np.loadtxt("t.csv", delimiter=",", skiprows=1, usecols=1), [1, 2, 3])


def test_text_stays_text(tmp_path):
    table = pliant.Table(["=a", "b"], [{"=a": "@<i>\x1b", "b": -1.5}, {"b": [1, 2]}])
    table.to_csv(tmp_path / "table.csv")
    lines = list(csv.reader((tmp_path / "table.csv").read_text().splitlines()))
    assert lines == [["'=a", "b"], ["'@<i>\x1b", "-1.5"], ["", "[1, 2]"]]
    assert "<i>" not in table._repr_html_()
    assert "\x1b" not in repr(table)


@pytest.mark.parametrize(
    ("parameters", "keys", "complaint"),
    [
        ({DENSITY: "1 g/cm^3"}, {}, "a list of values"),
        ({DENSITY: 5}, {}, "a list of values"),
        ({DENSITY: []}, {}, "found none"),
        ({DENSITY: range(10**12)}, {}, "found more"),
        ([5], {}, "for each run"),
        ({DENSITY: [5]}, {"workers": 0}, "workers"),
        ({DENSITY: [5]}, {"measure": "mass"}, "a function"),
        ({DENSITY: [5]}, {"measure": lambda run, steps=(n for n in [1]): 1}, "cannot be sent"),
    ],
)
def test_bad_arguments_are_refused(scene, parameters, keys, complaint):
    with pytest.raises(pliant.SceneError, match=complaint):
        pliant.sweep(scene, parameters, **{"measure": mass} | keys)


@pytest.mark.skipif(sys.platform != "linux", reason="Ray's clusters are for Linux")
def test_a_ray_cluster_that_loses_a_node_gives_the_same_table(scene, tmp_path):
    if not importlib.util.find_spec("ray"):
        (pytest.fail if os.environ.get("PLIANT_REQUIRE_DATA") else pytest.skip)("Ray is missing")
    # The script keeps Ray on loopback. Where it can be had, a network with nothing else makes sure.
    alone = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"], check=False).returncode:
        alone = []
    script = Path(__file__).with_name("two_ray_nodes.py")
    subprocess.run([*alone, sys.executable, script, tmp_path], check=True)
    assert Path("ray.csv").read_bytes() == Path("local.csv").read_bytes()
    rows = list(csv.DictReader(Path("ray.csv").read_text().splitlines(keepends=True)))
    assert [bool(row["error"]) for row in rows] == [False] * 6 + [True] * 2
    assert_allclose([float(row["mass"]) for row in rows[:6]], range(1, 7))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("scene", None),
        ("parameters", None),
        ("parameters", []),
        ("parameters", [1]),
        ("measure", 3),
        ("out", 3),
        ("out", "a\0b"),
        ("workers", 0),
        ("workers", 1.5),
        ("threads", -1),
        ("threads", 1025),
        ("overwrite", "no"),
    ],
)
def test_a_bad_argument_is_named_before_anything_runs(scene, name, value):
    good = {"scene": scene, "parameters": {DENSITY: [600]}, "measure": mass}
    with pytest.raises(pliant.SceneError, match=f"^{name}: "):
        pliant.sweep(**good | {name: value})
    assert calls() == []
    assert not Path("results").exists()
