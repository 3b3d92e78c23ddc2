"""The examples that start from a surface, as `pliant run` runs them, and static runs."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

import pliant

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
BEAM = """
[world]
integrator = "static"
gravity = [0, 0, 0]

[solid.beam]
shape = { type = "box", half_extents = [0.1, 0.01, 0.01], cells = [10, 1, 1] }
material = { preset = "steel", poisson = 0 }

[pin.root]
body = "beam"
select = { face = { near = [-0.1, 0, 0] } }

[load.tip]
body = "beam"
select = { face = { near = [0.1, 0, 0] } }
force = [0, 0, -100]
"""


def run(scene, out, *flags, status=0):
    command = [sys.executable, "-m", "pliant", "run", scene, "--out", out, "--threads", "1", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def summary(out):
    return json.loads((out / "summary.json").read_text())


def last_frame(collection, name):
    entries = ElementTree.parse(collection).iter("DataSet")
    file = [entry.get("file") for entry in entries if entry.get("name") == name][-1]
    return meshio.read(collection.parent / file)


def test_the_meshes_are_what_their_script_makes(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "meshes/make.py", tmp_path], check=True)
    for name in ["bracket.stl", "bear.obj", "bones.obj"]:
        made, kept = (meshio.read(folder / name) for folder in (tmp_path, EXAMPLES / "meshes"))
        corners = [mesh.points[mesh.cells_dict["triangle"]] for mesh in (made, kept)]
        assert_allclose(*corners, atol=2e-4)
    for name, header in [("dance.pc2", 32), ("bow.pc2", 32), ("bone_weights.npy", 128)]:
        kind = "<f4" if name.endswith("pc2") else "<f8"
        files = (folder / name for folder in (tmp_path, EXAMPLES / "meshes"))
        assert_allclose(*(np.fromfile(file, kind, offset=header) for file in files), atol=1e-6)


def test_a_static_scene_is_solved_once_and_its_peak_is_at_a_vertex(tmp_path):
    (tmp_path / "beam.toml").write_text(BEAM)
    printed = run(tmp_path / "beam.toml", tmp_path).stdout
    results = summary(tmp_path)
    beam, peak = results["bodies"]["beam"], results["bodies"]["beam"]["max_von_mises"]
    assert results["steps"] == 1
    assert peak["value"] == pytest.approx(6 * 100 * 0.2 / 0.02**3, rel=0.05)
    assert beam["min_factor_of_safety"] == pytest.approx(250e6 / peak["value"])
    assert "at 0.01 s near [-0.1, " in printed
    frame = last_frame(tmp_path / "result.pvd", "beam")
    assert frame.point_data["von_mises"][peak["vertex"]] == peak["value"]
    assert_array_equal(frame.points[peak["vertex"]], peak["position"])
    assert peak["vertex"] in frame.cells[0].data[peak["element"]]
    # No element's centre is further out than three quarters of the way to the beam's top.
    assert frame.cell_data["von_mises"][0].max() < 0.75 * 15e6


def test_a_static_scene_with_keys_needs_a_duration(tmp_path):
    ramp = "{ keys = [[0, [0, 0, 0]], [1, [0, 0, -100]]] }"
    (tmp_path / "beam.toml").write_text(BEAM.replace("[0, 0, -100]", ramp))
    assert "needs a `duration`" in run(tmp_path / "beam.toml", tmp_path, status=2).stderr


@pytest.mark.parametrize(
    "keys",
    [
        "contact_stiffness = { keys = [[0, 1], [1, 2]] }",
        "gravity = { wave = { amplitude = [0, 0, 1], frequency = 1 } }",
        "target = { frequency = { keys = [[0, 1], [1, 2]] } }",
        "bone = { inset = 1e-3, frequency = 1, damping_ratio = { keys = [[0, 1], [1, 2]] } }",
        "target = { frequency = 1, frames = { file = 'frames.npy', rate = 1 } }",
    ],
)
def test_a_static_scene_with_any_animation_needs_a_duration(tmp_path, keys):
    rest = pliant.TetMesh.box([0.1, 0.01, 0.01], [10, 1, 1]).vertices
    np.save(tmp_path / "frames.npy", [rest, 1.1 * rest])
    (tmp_path / "beam.toml").write_text(BEAM.replace("[solid.beam]", f"[solid.beam]\n{keys}"))
    assert "needs a `duration`" in run(tmp_path / "beam.toml", tmp_path, status=2).stderr


def test_results_show_a_driven_mesh_and_a_deforming_collider(tmp_path):
    corners = "[0, 0, 0], [0.01, 0, 0], [0, 0.01, 0]"
    sheet = f"{{ type = 'mesh', vertices = [{corners}], triangles = [[0, 1, 2]] }}"
    (tmp_path / "scene.toml").write_text(f"""
        world = {{ duration = 0.05, gravity = [0, 0, 0] }}
        [solid.block]
        shape = {{ type = "box", half_extents = [0.1, 0.1, 0.1] }}
        velocity = [0, 0, 1]
        driven = {{ shape = {sheet} }}
        [rigid.sheet]
        shape = {sheet}
        position = [1, 0, 0]
        kinematic = true
        frames = {{ positions = [[{corners}], [{corners.replace("0.01", "0.03")}]], rate = 10 }}
    """)
    run(tmp_path / "scene.toml", tmp_path)
    rest = np.array(json.loads(f"[{corners}]"))
    block, shown = (last_frame(tmp_path / "result.pvd", name) for name in ("block", "sheet"))
    assert_allclose(block.points - rest, [[0, 0, 0.05]] * 3, atol=1e-7)
    assert_allclose(block.point_data["displacement"], block.points - rest, atol=1e-7)
    assert len(last_frame(tmp_path / "elements.pvd", "block").points) == 8
    assert_allclose(shown.points - 2 * rest, [[1, 0, 0]] * 3, atol=1e-7)
    assert_allclose(shown.point_data["velocity"], 20 * rest, atol=1e-7)


@pytest.mark.parametrize("peak", [0, 0.013])
def test_a_static_run_that_would_miss_the_peak_of_a_load_is_refused(tmp_path, peak):
    pulse = f"{{ keys = [[-1e-3, [0, 0, 0]], [{peak}, [0, 0, -100]], [0.02, [0, 0, 0]]] }}"
    text = BEAM.replace("[0, 0, -100]", pulse).replace("[world]", "[world]\nduration = 0.02")
    (tmp_path / "beam.toml").write_text(text)
    assert f"peaks at {peak} s" in run(tmp_path / "beam.toml", tmp_path, status=2).stderr


def area(points, mesh):
    a, b, c = points[mesh.cells_dict["triangle"].T].astype(float)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def test_the_bracket_is_held_by_its_bolt_holes(tmp_path):
    run(EXAMPLES / "bracket.toml", tmp_path)
    results = summary(tmp_path)
    assert results["warnings"] == []
    weight = 9.81 * results["bodies"]["bracket"]["mass"]
    assert_allclose(results["pins"]["bolts"]["force"], [0, 0, 500 + weight], atol=1)

    elements = last_frame(tmp_path / "elements.pvd", "bracket")
    moved = elements.point_data["displacement"]
    x, y, z = 1000 * (elements.points - moved).T
    from_bolt = np.hypot(np.abs(y) - 10, z - 39)
    still = ~moved.any(axis=1)
    assert from_bolt[still].max() < 4.6
    assert still[from_bolt < 4.51].all()
    # The top of the arm is in pure bending: six times the moment over width times depth squared.
    top = (np.abs(z - 6) < 1e-3) & (x > 19) & (x < 33)
    bending = 6 * 500 * (49 - x[top]) / (40 * 6**2) * 1e6
    assert np.mean(elements.point_data["stress"][top, 0] / bending) == pytest.approx(1, abs=0.03)

    shown = last_frame(tmp_path / "result.pvd", "bracket")
    drawn = meshio.read(EXAMPLES / "meshes/bracket.stl")
    at_rest = 1000 * (shown.points - shown.point_data["displacement"])
    assert KDTree(at_rest).query(drawn.points)[0].max() < 1e-6
    assert area(at_rest, shown) == pytest.approx(area(drawn.points, drawn), rel=1e-6)
    peaks = [mesh.point_data["von_mises"].max() for mesh in (shown, elements)]
    assert peaks[0] == pytest.approx(peaks[1], rel=0.2)


@pytest.mark.parametrize(("name", "low", "high"), [("soft", 0.4, 0.95), ("stiff", 0.99, 1.02)])
def test_the_slab_lands_on_the_bear(tmp_path, name, low, high):
    run(EXAMPLES / f"{name}_bear.toml", tmp_path)
    results = summary(tmp_path)
    assert results["status"] == "finished"
    assert results["solver"]["min_gap"] > 0
    bear = last_frame(tmp_path / "result.pvd", "bear").points
    underside = results["bodies"]["slab"]["center_of_mass"][2] - 0.1
    assert bear[:, 2].min() > 0
    assert bear[:, 2].max() < underside
    assert low < underside < high


def bear_frames(name, out):
    """The vertices of `bear.obj` in each frame of an example, and at rest."""
    run(EXAMPLES / f"{name}.toml", out)
    results = summary(out)
    assert (results["status"], results["warnings"]) == ("finished", [])
    entries = ElementTree.parse(out / "result.pvd").iter("DataSet")
    frames = [meshio.read(out / own.get("file")) for own in entries if own.get("name") == "bear"]
    rest = meshio.read(EXAMPLES / "meshes/bear.obj").points
    own = KDTree(frames[0].points).query(rest)[1]
    positions = np.array([frame.points[own] for frame in frames])
    assert positions[..., 2].min() > 0
    return positions, rest


@pytest.mark.parametrize("name", ["jiggle", "jiggle_mapped"])
def test_the_bear_dances_on_its_bones(tmp_path, name):
    positions, rest = bear_frames(name, tmp_path)
    rise = positions[..., 2] - rest[:, 2]
    paws = [(side * rest[:, 1] > 0.42) & (rest[:, 2] > 0.3) for side in (1, -1)]
    left, right = (rise[:, paw].mean(axis=1) for paw in paws)
    # In the twelfth frame the bones have hopped 0.15 m, and raised each paw by 0.12 m more.
    assert right[12] == pytest.approx(0.27, abs=0.04)
    if name == "jiggle":
        assert left[12] == pytest.approx(0.27, abs=0.04)
    else:
        assert left[12] < right[12] - 0.08
    # The spine does not bend, so what changes the shape of the trunk is jiggle.
    trunk = np.abs(rest[:, 2] - 0.3) < 0.05
    assert (
        0.005 < np.ptp(rise[:, trunk].mean(axis=1) - rise[:, rest[:, 0] > 0.4].mean(axis=1)) < 0.1
    )


def test_the_bear_bows_to_its_target_and_is_let_go(tmp_path):
    positions, rest = bear_frames("target", tmp_path)
    bow = np.fromfile(EXAMPLES / "meshes/bow.pc2", "<f4", offset=32).reshape(2, -1, 3)[1]
    whole = np.linalg.norm(bow - rest, axis=1).mean()
    left = np.linalg.norm(positions - bow, axis=2).mean(axis=1) / whole
    assert left[24] < 0.15
    assert left[-1] > 0.5
