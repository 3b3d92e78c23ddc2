"""A resumed world is the world that was saved."""

import pickle
import random
import shutil
import subprocess
import sys

import msgpack
import numpy as np
import pytest

import pliant
from scenes import meshes, states
from scenes.bodies import add_floor
from scenes.states import FIXTURES, disturb, everything, readings, rewrite, trace

STEPS = 5


@pytest.fixture(scope="module")
def unbroken():
    return trace(disturb(everything()), STEPS)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "all.pliant"
    disturb(everything()).save(path)
    return path


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copy(saved, tmp_path / "copy.pliant")


@pytest.mark.parametrize("threads", [1, 3])
def test_a_resumed_world_reads_and_goes_on_with_the_same_bits(saved, unbroken, threads):
    world = pliant.World.resume(saved, threads=threads)
    assert world.threads == threads
    touching = {name for contact in world.contacts for name in contact.bodies}
    assert touching >= {"jelly", "sliding", "grid", "filled", "table", "sheet", "blob"}
    assert trace(world, STEPS) == unbroken


def test_another_process_goes_on_with_the_same_bits(saved, unbroken, tmp_path):
    script = (
        f"import sys; sys.path[:0] = {sys.path!r}\n"
        "import pickle, pliant, scenes.states\n"
        f"world = pliant.World.resume({str(saved)!r}, threads=2)\n"
        f"pickle.dump(scenes.states.trace(world, {STEPS}), sys.stdout.buffer)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE)
    assert pickle.loads(done.stdout) == unbroken


def test_saving_changes_nothing_and_a_resumed_world_saves_the_same_file(saved, unbroken, tmp_path):
    world = disturb(everything())
    for row in unbroken[1:]:
        world.save(tmp_path / "each.pliant")
        assert {"report": world.step()} | readings(world) == row
    resumed = pliant.World.resume(saved, threads=1)
    resumed.save(tmp_path / "again.pliant")
    assert (tmp_path / "again.pliant").read_bytes() == saved.read_bytes()
    assert (resumed.notes, resumed.warnings) == (world.notes, world.warnings)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["again.pliant", "each.pliant"]


@pytest.mark.parametrize("integrator", ["euler", "bdf2"])
def test_a_run_that_is_resumed_before_every_step(integrator, tmp_path):
    """Through impacts, which restart the two-step formula, and a change of pose."""
    scene = pliant.Scene(integrator=integrator)
    add_floor(scene)
    shape = {"type": "box", "half_extents": [0.05] * 3, "cells": 2}
    scene.add_solid("soft", shape=shape, material="silicone", position=[0, 0, 0.06])
    scene.add_rigid("hard", shape=shape, position=[0.02, 0, 0.2], rotation=[0.2, 0.3, 0])
    world, broken = pliant.World(scene, 1), pliant.World(scene, 1)
    for step in range(25):
        if step == 20:
            for own in (world, broken):
                own["hard"].set_pose([0.3, 0, 0.1])
        broken.save(tmp_path / "step.pliant")
        broken = pliant.World.resume(tmp_path / "step.pliant", threads=1)
        assert trace(broken, 1) == trace(world, 1)


def test_self_contact(tmp_path):
    scene = pliant.Scene()
    add_floor(scene)
    material = {"young": 2e5, "poisson": 0.3, "density": 1000}
    scene.add_solid("hairpin", shape=meshes.hairpin(), material=material, position=[0, 0, 0.001])
    world = pliant.World(scene, 1)
    world.step(12)
    assert ("hairpin", "hairpin") in {contact.bodies for contact in world.contacts}
    world.save(tmp_path / "hairpin.pliant")
    assert trace(pliant.World.resume(tmp_path / "hairpin.pliant", 2), 2) == trace(world, 2)


def test_a_static_run(tmp_path):
    scene = pliant.Scene(integrator="static", time_step=0.25)
    add_floor(scene)
    shape = {"type": "box", "half_extents": [0.05] * 3, "cells": 2}
    scene.add_solid("pad", shape=shape, material="rubber", position=[0, 0, 0.05])
    top = {"box": [[-1, -1, 0.099], [1, 1, 1]]}
    scene.add_pin(
        "press", body="pad", select=top, offset={"keys": [[0, [0] * 3], [1, [0, 0, -0.004]]]}
    )
    world = pliant.World(scene, 1)
    world.step(2)
    world.save(tmp_path / "static.pliant")
    assert world.contact_force("pad")[2] > 100
    assert trace(pliant.World.resume(tmp_path / "static.pliant", 2), 2) == trace(world, 2)


def test_readings_after_a_restore_owe_nothing_to_what_came_between():
    world = disturb(everything())
    then, snapshot = readings(world), world.snapshot()
    world.set("rigid.stuck.thickness", "0.1 mm")
    world.set("rigid.stuck.contact_stiffness", 1e8)
    world.step()
    world.restore(snapshot)
    assert readings(world) == then


def test_files_that_change_or_go_reach_neither_a_world_nor_its_checkpoint(tmp_path):
    mesh = shutil.copy(FIXTURES / "wedge.obj", tmp_path)
    scene = pliant.Scene()
    add_floor(scene)
    scene.add_rigid("wedge", shape=mesh, velocity=[1, 0, 0], position=[0, 0, 0.001])
    world, twin = pliant.World(scene, 1), pliant.World(scene, 1)
    (tmp_path / "wedge.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\ng other\nf 1 2 3\n")
    world.save(tmp_path / "wedge.pliant")
    world.set("rigid.wedge.friction", {"map": "base", "value": 0.1})
    (tmp_path / "wedge.obj").unlink()
    resumed = pliant.World.resume(tmp_path / "wedge.pliant", 1)
    resumed.set("rigid.wedge.friction", {"map": "base", "value": 0.1})
    np.save(tmp_path / "map.npy", [1, 1, 1, 0])
    twin.set("rigid.wedge.friction", {"map": tmp_path / "map.npy", "value": 0.1})
    assert trace(world, 5) == trace(resumed, 5) == trace(twin, 5)
    assert pliant.World(resumed.scene, 1)["wedge"].mass == pytest.approx(1 / 6)


def positions(world):
    return {name: body.positions for name, body in world.bodies.items() if name != "floor"}


def assert_goes_on(world, expected):
    """Against an unbroken run, and against what mechanics says of three of the bodies."""
    time, stuck = world.time, world["stuck"].position
    sliding, thrown = world["sliding"].linear_velocity, world["thrown"].linear_velocity
    assert time == pytest.approx(0.036)
    world.step(STEPS)
    span = world.time - time
    assert span == pytest.approx(0.02)
    assert np.allclose(world["thrown"].linear_velocity - thrown, np.array([1.5, 0, -9.81]) * span)
    assert np.abs(world["stuck"].position - stuck).max() < 2e-5
    slowing = (sliding - world["sliding"].linear_velocity)[0] / span
    assert slowing == pytest.approx(0.5 * 9.81 - 1.5, rel=0.1)
    for name, own in positions(world).items():
        assert np.abs(own - expected[name]).max() < 2e-5, name


def test_another_build_drops_the_cache_and_goes_on_within_tolerance(copy, unbroken):
    rewrite(copy, lambda state: state.update(build="another", unknown="is passed over"))
    version, parts = states.read_parts(copy)
    states.write_parts(copy, version, parts | {"cache": b"nonsense", "later": b"passed over"})
    world, reference = pliant.World.resume(copy, 1), disturb(everything())
    assert readings(world) == unbroken[0]
    reference.step(STEPS)
    assert_goes_on(world, positions(reference))


def test_the_checkpoint_of_format_1_opens_and_goes_on():
    assert_goes_on(
        pliant.World.resume(FIXTURES / "format_1.pliant"), np.load(FIXTURES / "format_1.npz")
    )


def test_the_scene_of_format_1_runs_as_it_did():
    assert_goes_on(disturb(everything()), np.load(FIXTURES / "format_1.npz"))


def layout(value, path=""):
    """The path and the type of everything in it, whatever the lengths of its lists."""
    if isinstance(value, dict):
        named = {"*" if path == "/files" else key: own for key, own in value.items()}
        return {found for key, own in named.items() for found in layout(own, f"{path}/{key}")}
    if isinstance(value, list):
        return {path + "[]"} | {found for own in value for found in layout(own, path + "[]")}
    return {f"{path}: {type(value).__name__}"}


@pytest.mark.parametrize("part", ["scene", "state"])
def test_the_layout_changes_only_with_the_format(saved, part):
    """If this fails: raise the format, go on reading the old one, and add a fixture beside it."""
    version, parts = states.read_parts(saved)
    _, kept = states.read_parts(FIXTURES / f"format_{version}.pliant")
    # Which features of two surfaces pair off is the solver's business.
    now, then = (
        {row for row in layout(msgpack.unpackb(own[part])) if "/along" not in row}
        for own in (parts, kept)
    )
    assert now == then


@pytest.mark.parametrize(
    ("integrator", "command"), [("euler", "speed"), ("bdf2", "position"), ("static", "effort")]
)
def test_choices_are_stored_by_their_names_in_a_scene(integrator, command, tmp_path):
    scene = pliant.Scene.load(FIXTURES / "format_1.toml")
    scene.set("world.integrator", integrator)
    scene.set("joint.axle.motor", {command: 0})
    for name in ["rigid.sliding", "rigid.thrown", "solid.filled"]:
        scene.set(name, None)
    pliant.World(scene, 1).save(tmp_path / "names.pliant")
    state = msgpack.unpackb(states.read_parts(tmp_path / "names.pliant")[1]["state"])
    stored = state["simulation"]["parameters"]
    assert stored["integrator"] == integrator
    assert stored["attachments"]["motors"][0]["command"] == command


def test_the_mesh_that_filled_a_surface_is_kept_and_not_made_again(copy, unbroken):
    def ask_for_other_meshes(scene):
        for _, section in scene["tables"]["table"][2:]:
            name, keys = section["table"][0]
            for key, value in keys["table"]:
                if (name, key) in [("filled", "cell_size"), ("blob", "spheres")]:
                    value["number"] *= 2

    rewrite(copy, ask_for_other_meshes, "scene")
    world = pliant.World.resume(copy, 1)
    assert world.scene.get("skeleton.blob.spheres") == 8
    assert trace(world, STEPS) == unbroken


@pytest.mark.parametrize("key", ["rest", "elements"])
def test_a_grid_that_would_be_cut_otherwise_is_refused(copy, key):
    rewrite(copy, lambda state: state["simulation"]["bodies"][5][key].reverse())
    with pytest.raises(pliant.SceneError, match="another mesh of `grid`") as refusal:
        pliant.World.resume(copy)
    assert refusal.value.bodies == ("grid",)


def test_a_surface_that_is_numbered_otherwise_finds_its_contacts_unless_it_has_maps(copy):
    # Under bdf2 the contacts that are found again would count as an impact, and restart it.
    scene = pliant.Scene.load(FIXTURES / "format_1.toml")
    scene.set("world.integrator", "euler")
    reference = disturb(pliant.World(scene, 1))
    reference.save(copy)
    reference.step(STEPS)
    rewrite(copy, lambda state: state["simulation"]["bodies"][2].update(surface=1))
    world = pliant.World.resume(copy, 1)
    assert not [contact for contact in world.contacts if "stuck" in contact.bodies]
    assert_goes_on(world, positions(reference))
    rewrite(copy, lambda state: state["simulation"]["bodies"][1].update(surface=1))
    with pytest.raises(pliant.SceneError, match="another mesh of `jelly`"):
        pliant.World.resume(copy)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda state: state["forces"].pop(),
        lambda state: state["simulation"]["bodies"].pop(),
        lambda state: state["simulation"]["bodies"][1]["now"]["solid"]["velocities"].pop(),
        lambda state: state["simulation"]["parameters"]["attachments"]["pins"].pop(),
        lambda state: state["simulation"]["contacts"][0].update(bodies=[0, 99]),
        lambda state: state["simulation"]["readings"]["pins"].pop(),
        lambda state: state["simulation"].pop("clock"),
    ],
)
def test_a_state_that_is_not_its_scenes_is_refused(copy, spoil):
    rewrite(copy, spoil)
    with pytest.raises(pliant.SceneError, match="is damaged"):
        pliant.World.resume(copy, 1)


def test_damage_is_told(saved, copy):
    data, chance = saved.read_bytes(), random.Random(1)
    for at in [8, 11, 12, 20, 27, len(data) - 1, *chance.sample(range(8, len(data)), 20)]:
        flipped = data[:at] + bytes([data[at] ^ 0x40]) + data[at + 1 :]
        for spoilt in (flipped, data[:at], data[: at % 16], data + b"\n"):
            copy.write_bytes(spoilt)
            with pytest.raises(pliant.SceneError, match=r"copy\.pliant is damaged"):
                pliant.World.resume(copy)
    # A list that claims four billion items.
    parts = states.read_parts(saved)[1] | {"state": b"\x81\xa6forces\xdd\xff\xff\xff\xff"}
    states.write_parts(copy, 1, parts)
    with pytest.raises(pliant.SceneError, match="is damaged: in its state"):
        pliant.World.resume(copy)


def test_other_files_are_refused(saved, tmp_path):
    states.write_parts(tmp_path / "newer", 2, states.read_parts(saved)[1])
    for path, words in [
        (tmp_path / "newer", r"(?s)is in format 2.*upgrade Pliant"),
        (FIXTURES / "format_1.toml", r"Scene\.load"),
        (tmp_path / "absent", "cannot read"),
        (tmp_path, "not a file"),
    ]:
        with pytest.raises(pliant.SceneError, match=words):
            pliant.World.resume(path)


def test_a_write_that_fails_leaves_the_old_file(saved, copy):
    resource = pytest.importorskip("resource")
    world, limits = pliant.World.resume(copy, 1), resource.getrlimit(resource.RLIMIT_FSIZE)
    world.step()
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(pliant.Error, match=r"cannot write .*copy\.pliant"):
            world.save(copy)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(copy.parent.iterdir()) == [copy]
    assert copy.read_bytes() == saved.read_bytes()
    with pytest.raises(pliant.Error, match="create its folder"):
        world.save(copy.parent / "absent" / "file")
