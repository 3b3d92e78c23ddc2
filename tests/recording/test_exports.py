"""Exports, as independent readers and Pliant's own see them."""

import json
import os
import shutil
import subprocess
import unicodedata
from pathlib import Path

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pliant
from scenes.zoo import FRAMES, IN_MM, RATE, missing, program, read_pc2, require, soup, write_obj

ROOT = Path(__file__).resolve().parents[2]
# What single precision keeps of a metre.
SINGLE = 3e-7
BOX = {"type": "box", "half_extents": [0.1, 0.1, 0.1]}
VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then((all) => console.log(JSON.stringify(all)));
"""


def validated(glb):
    """What Khronos's validator says of a file in which it finds no fault."""

    def node(script):
        command = ["node", "-e", script, glb]
        return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")

    if not shutil.which("node") or node('require.resolve("gltf-validator")').returncode:
        missing("gltf-validator (npm ci)")
    report = json.loads(node(VALIDATE).stdout)
    assert report["issues"]["messages"] == []
    return report["info"]


def gltf_json(glb):
    data = glb.read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


def usd_bodies(path):
    """The stage, and for each name its prim and a function from a time to world positions."""
    require("pxr")
    from pxr import Usd, UsdGeom

    stage = Usd.Stage.Open(str(path))

    def positions(prim):
        def at(time):
            code, shape = time * stage.GetTimeCodesPerSecond(), UsdGeom.PointBased(prim)
            matrix = np.array(shape.ComputeLocalToWorldTransform(code))
            return np.array(shape.GetPointsAttr().Get(code)) @ matrix[:3, :3] + matrix[3, :3]

        return at

    prims = stage.GetDefaultPrim().GetChildren()
    return stage, {own.GetMetadata("displayName"): (own, positions(own)) for own in prims}


def listing(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def record(scene, out):
    return pliant.run(scene, out, threads=1)


def test_caches_are_in_the_users_order_and_unit(zoo, folder):
    said = program("export", folder, "--to", "pc2")
    assert (said.stderr, said.stdout.splitlines()[-1]) == ("", "Play the 6 frames at 50 a second.")
    assert sorted(own.stem for own in folder.glob("*.pc2")) == sorted(zoo.shapes)
    assert len(pliant.Recording(folder).export("obj")) == FRAMES * len(zoo.shapes)
    for name, frames in zoo.shapes.items():
        unit = 1e-3 if name in IN_MM else 1
        assert_allclose(read_pc2(folder / f"{name}.pc2") * unit, frames, atol=SINGLE)
        meshes = [meshio.read(folder / "obj" / f"{name}_{at:04}.obj") for at in range(FRAMES)]
        assert_allclose([own.points * unit for own in meshes], frames, atol=1e-12)
        triangles = meshes[-1].cells_dict["triangle"]
        if name in IN_MM:
            assert_array_equal(triangles, soup()[1])
        if name != "flap":
            assert np.linalg.det(frames[-1][triangles]).sum() > 0


@pytest.mark.parametrize("name", ["filled", "tumbler"])
@pytest.mark.parametrize("to", ["pc2", "obj", "glb"])
def test_an_export_plays_back_through_frames(zoo, folder, name, to):
    first = pliant.Recording(folder).export(to, bodies=name)[0]
    shape, unit = (first, "m") if to == "glb" else (zoo.home / "soup.obj", "mm")
    frames = {"file": str(first).replace("_0000.", "_####."), "rate": RATE}
    scene = pliant.Scene(time_step=1 / RATE, thickness=1e-4)
    scene.add_rigid("again", shape=str(shape), mesh_unit=unit, kinematic=True, frames=frames)
    world = pliant.World(scene, threads=1)
    for frame in zoo.shapes[name]:
        assert_allclose(world["again"].positions, frame, atol=SINGLE)
        world.step()


def test_usd_core_reads_the_same_positions(zoo, folder):
    program("export", folder, "--to", "usda")
    stage, bodies = usd_bodies(folder / "result.usda")
    assert list(bodies) == list(zoo.world)
    assert (stage.GetMetadata("upAxis"), stage.GetMetadata("metersPerUnit")) == ("Z", 1)
    assert (stage.GetEndTimeCode(), stage.GetTimeCodesPerSecond()) == (FRAMES - 1, RATE)
    for name, frames in zoo.shapes.items():
        prim, at = bodies[name]
        assert_allclose([at(frame / RATE) for frame in range(FRAMES)], frames, atol=SINGLE)
        is_rigid = name in ("tumbler", "lift")
        assert prim.GetAttribute("points").GetNumTimeSamples() == (0 if is_rigid else FRAMES)
    assert_array_equal(bodies["filled"][0].GetAttribute("faceVertexIndices").Get(), soup()[1].flat)
    # Between frames, a body that turns about a far corner of its file does not swerve.
    middles = zoo.shapes["tumbler"].min(1) + zoo.shapes["tumbler"].max(1)
    between = bodies["tumbler"][1](4.5 / RATE)
    assert_allclose(between.min(0) + between.max(0), middles[4:].mean(0), atol=SINGLE)


def test_khronos_validates_the_gltf(folder):
    program("export", folder, "--to", "glb")
    info = validated(folder / "result.glb")
    assert (info["animationCount"], info["hasMorphTargets"], info["drawCallCount"]) == (1, True, 10)


def test_blender_plays_the_gltf_and_the_point_cache(zoo, folder):
    python = Path(os.environ.get("PLIANT_BLENDER_PYTHON", ROOT / ".venv-blender/bin/python"))
    if not python.exists():
        missing(f"Blender's Python ({python})")
    run = pliant.Recording(folder)
    run.export("glb")
    arguments = [folder, RATE, FRAMES, zoo.home / "soup.obj", *run.export("pc2", bodies="filled")]
    command = [python, "-I", Path(__file__).with_name("in_blender.py"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with np.load(folder / "blender.npz") as seen:
        assert_allclose(seen["cached"] / 1000, zoo.shapes["filled"], atol=SINGLE)
        for name, frames in zoo.shapes.items():
            # Blender's importer leaves out the vertices inside a solid.
            shown = [own[name].surface.vertices for own in run] if name == "tets" else frames
            assert_allclose(seen[name], shown, atol=2 * SINGLE, err_msg=name)


def test_uneven_frames_keep_their_times_or_are_interpolated(tmp_path):
    scene = pliant.Scene(duration=0.19, time_step=0.01, frame_rate=24, gravity=[0, 0, 0])
    scene.add_solid("soft", shape=BOX, velocity=[1, 0, 0])
    scene.add_rigid("hard", shape=BOX, position=[0, 1, 0], velocity=[1, 0, 0])
    run = record(scene, tmp_path)
    assert np.ptp(np.diff(run.times)) > 0.01
    assert run.frame_rate == 24
    with pytest.warns(UserWarning, match="not evenly spaced, so at 24 a second"):
        caches = run.export("pc2")
    for cache in caches:
        assert_allclose(read_pc2(cache)[..., 0].mean(1), run.times, atol=SINGLE)
    for cache in run.export("pc2", rate=24, overwrite=True):
        times = np.minimum(np.arange(6) / 24, 0.19)
        assert_allclose(read_pc2(cache)[..., 0].mean(1), times, atol=SINGLE)
    _stage, bodies = usd_bodies(run.export("usda")[0])
    for _, at in bodies.values():
        assert at(0.175)[:, 0].mean() == pytest.approx(0.175, abs=SINGLE)
    again = pliant.Scene(time_step=0.175, thickness=1e-4)
    again.add_rigid("both", shape=str(run.export("glb")[0]), kinematic=True, frames={"rate": 100})
    world = pliant.World(again, threads=1)
    world.step()
    assert world["both"].positions[:, 0].mean() == pytest.approx(0.175, abs=SINGLE)


def test_a_recording_that_starts_between_two_frames_keeps_its_rate(tmp_path):
    scene = pliant.Scene(frame_rate=50, gravity=[0, 0, 0])
    scene.add_rigid("box", shape=BOX, velocity=[1, 0, 0])
    world = pliant.World(scene, threads=1)
    world.step(7)
    with pliant.Recorder(world, tmp_path) as recorder:
        recorder.step(4)
    run = pliant.Recording(tmp_path)
    assert run.frame_rate == 50
    cache = read_pc2(run.export("pc2", rate=50)[0])
    assert_allclose(cache[..., 0].mean(1), [0.07, 0.09, 0.11], atol=SINGLE)


def test_vertices_that_mending_drops_go_with_the_body(tmp_path):
    vertices, triangles = soup()
    a, b = vertices[triangles[0, :2]]
    extra = [a, b, b + (b - a) / 10, [7, 7, 7]]
    write_obj(tmp_path / "odd.obj", [*vertices, *extra], [*triangles, [36, 37, 38]])
    scene = pliant.Scene(duration=0.02, gravity=[0, 0, 0], mesh_unit="mm")
    moving = {"shape": str(tmp_path / "odd.obj"), "velocity": [1, 0, 0]}
    scene.add_solid("soft", cell_size=0.04, **moving)
    scene.add_rigid("hard", position=[0, 1, 0], **moving)
    with pytest.warns(pliant.SceneWarning, match="dropped 1 triangle"):
        run = record(scene, tmp_path / "out")
    soft, hard = map(read_pc2, run.export("pc2"))
    given = np.vstack([vertices, extra])
    assert_allclose(hard[-1], given + np.array([20, 1000, 0]), atol=1e-4)
    assert_allclose(soft[-1, :39], given[:39] + np.array([20, 0, 0]), atol=1e-4)
    # It is in no triangle, and stays, as it does in `driven_positions`.
    assert_allclose(soft[-1, 39], given[39])


def test_bare_points_and_a_scene_that_never_moves(tmp_path):
    scene = pliant.Scene(duration=0.01)
    scene.add_rigid("still", shape=BOX, kinematic=True)
    run = record(scene, tmp_path / "still")
    assert validated(run.export("glb")[0])["animationCount"] == 0
    with pytest.raises(pliant.SceneError, match="never move"):
        run.export("pc2")
    assert read_pc2(run.export("pc2", bodies=["still"])[0]).shape == (2, 8, 3)
    dots = {"shape": {"type": "mesh", "vertices": [[0, 0, 0], [0.05, 0, 0]]}}
    scene.add_solid("dots", shape=BOX, position=[0, 0, 1], driven=dots)
    run = record(scene, tmp_path / "dots")
    assert validated(run.export("glb")[0])["totalVertexCount"] == 10
    _stage, bodies = usd_bodies(run.export("usda")[0])
    assert_allclose(bodies["dots"][1](0.01), run[1]["dots"].points, atol=SINGLE)


def test_names_stay_text_and_files_stay_apart(tmp_path):
    names = ["../../up", "/root", "C:\\x", "..", "ball", "Ball", "ball_2", "NUL", "com1", "1st"]
    names += ['a"\\ #{@}\\', "\u00c5", "\u212b", "\ud55c", "\u1112\u1161\u11ab", "-f", "x" * 300]
    scene = pliant.Scene(duration=0.01)
    for place, name in enumerate(names):
        scene.add_rigid(name, shape=BOX, position=[place, 0, 0])
    run = record(scene, tmp_path / "a" / "b")
    caches, meshes = run.export("pc2"), run.export("obj")
    assert {own.parent for own in caches + meshes} == {run.folder, run.folder / "obj"}
    stems = {unicodedata.normalize("NFD", own.stem).casefold() for own in caches}
    assert len(stems) == len(names)
    assert not stems & {"nul", "com1"}
    assert not set("".join(stems)) & set('<>:"/\\|?*#. ')
    for place, (cache, mesh) in enumerate(zip(caches, meshes[::2], strict=True)):
        assert read_pc2(cache)[0, :, 0].mean() == pytest.approx(place, abs=1e-5)
        words = [line[:2] for line in mesh.read_text(encoding="utf-8").splitlines()]
        assert words == ["o "] + ["v "] * 8 + ["f "] * 12
    assert list(usd_bodies(run.export("usda")[0])[1]) == names
    (glb,) = run.export("glb")
    assert [node["name"] for node in gltf_json(glb)["nodes"]] == names
    assert validated(glb)["drawCallCount"] == len(names)


@pytest.mark.parametrize("to", ["glb", "usda", "pc2", "obj"])
def test_nothing_is_replaced_unasked_or_by_half_an_export(folder, to):
    run = pliant.Recording(folder)
    files = run.export(to, rate=100)
    before = listing(folder)
    assert "--overwrite" in program("export", folder, "--to", to, status=2).stderr
    last = folder / "frames" / "frame000005_body9.vtu"
    last.rename(folder.parent / "away")
    with pytest.raises(pliant.SceneError, match=last.name):
        run.export(to, overwrite=True)
    (folder.parent / "away").rename(last)
    assert listing(folder) == before
    fewer = run.export(to, overwrite=True)
    assert [own for own in files if own.exists()] == fewer
    assert fewer[-1].read_bytes() != before[fewer[-1]]


def test_the_report_is_made_again(folder):
    report = folder / "report.html"
    program("export", folder, "--to", "html", status=2)
    program("export", folder, "--to", "html", "--overwrite")
    first = report.read_bytes()
    report.unlink()
    assert pliant.Recording(folder).export("html") == [report]
    assert report.read_bytes() == first
    assert first.lower().startswith(b"<!doctype html>")


def test_progress_shows_and_ctrl_c_leaves_nothing(folder, capsys, monkeypatch):
    run, before, shown = pliant.Recording(folder), listing(folder), []

    def interrupt(bar, done):
        shown.append(done)
        if done > 50:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("pliant._progress.Progress.show", interrupt)
        with pytest.raises(KeyboardInterrupt):
            run.export("obj")
    assert listing(folder) == before
    assert shown == sorted(shown)
    assert 50 < shown[-1] < 60
    run.export("obj", progress=True)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("to", "options", "cause"),
    [
        ("fbx", {}, "choose from glb"),
        ("glb", {"bodies": ["tetz"]}, "did you mean `tets`"),
        ("glb", {"bodies": []}, "is empty"),
        ("pc2", {"rate": 0}, "rate cannot be 0"),
        ("usda", {"rate": 1e-300}, "rate cannot be 1e-300"),
        ("pc2", {"rate": 1e300}, "would make"),
        ("glb", {"rate": 1e6, "bodies": "tets"}, "lower `rate`"),
        ("html", {"rate": 24}, "whole run"),
    ],
)
def test_bad_requests_are_refused(folder, to, options, cause):
    before = listing(folder)
    with pytest.raises(pliant.SceneError, match=cause):
        pliant.Recording(folder).export(to, **options)
    assert listing(folder) == before
