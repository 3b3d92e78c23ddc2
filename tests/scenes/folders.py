"""The folder of a run, read without Pliant."""

import csv
import json
from xml.etree import ElementTree

import meshio


def summary(out):
    return json.loads((out / "summary.json").read_text(encoding="utf-8"))


def history(out):
    with (out / "history.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def frame_times(out):
    """The times that `result.pvd` lists, having checked that each has all bodies, all readable."""
    entries = list(ElementTree.parse(out / "result.pvd").iter("DataSet"))
    times = sorted({float(entry.get("timestep")) for entry in entries})
    listed = [(float(entry.get("timestep")), entry.get("name")) for entry in entries]
    assert listed == [(time, name) for time in times for name in summary(out)["bodies"]]
    for file in {entry.get("file") for entry in entries}:
        assert len(meshio.read(out / file).points) > 0
    return times


def contents(out):
    """The bytes of each file, but for what tells of the machine: its threads and its clock."""
    files = {str(file.relative_to(out)): file for file in out.rglob("*") if file.is_file()}
    found = {name: file.read_bytes() for name, file in files.items() if name != "checkpoint.pliant"}
    lines = found["summary.json"].splitlines()
    found["summary.json"] = [own for own in lines if not own.startswith((b'  "wall', b'  "thr'))]
    return found


def assert_same(out, other):
    ours, theirs = contents(out), contents(other)
    assert sorted(ours) == sorted(theirs)
    assert [name for name in ours if ours[name] != theirs[name]] == []
    assert "report.html" in ours
