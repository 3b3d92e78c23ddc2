"""The life of a bake and of its cache."""

import copy
import shutil

import bpy
from studio import (
    add,
    addon,
    bar_mesh,
    begin,
    files,
    finish,
    key,
    paint,
    played,
    refused,
    reopen,
    rig,
    said,
)

BAR = bar_mesh()
LONG = range(1, 61)


def swinging(name="Body"):
    body = add(name, BAR, "DEFORMABLE")
    paint(body, "Root", (BAR[0][:, 0] < 0.01) * 1.0)
    body.pliant.pin.group, body.pliant.material.young = "Root", 1e6
    return body


def cache_of(obj):
    return addon("playback").cache_file(obj).parent


def cancel_early(solver):
    """Cancels a bake before its process has started, which then stops after one more frame."""
    bpy.ops.pliant.bake(wait=False)
    job = addon("jobs").RUNNING[solver.session_uid]
    bpy.ops.pliant.cancel()
    finish()
    assert "Cancelled" in said(solver)
    return job


def check_a_cancelled_bake_resumes_to_the_same_bits(folder):
    solver, body = begin(folder, LONG), swinging()
    bpy.ops.pliant.bake()
    unbroken, stack = files(cache_of(body)), [each.name for each in body.modifiers]
    bpy.ops.pliant.bake(wait=False)
    with refused("is baking"):
        bpy.ops.pliant.clear()
    bpy.ops.pliant.cancel()
    finish()
    cancel_early(solver)
    job = cancel_early(solver)
    assert 3 <= job.done < len(LONG)
    assert files(cache_of(body)) == unbroken
    assert [each.name for each in body.modifiers] == stack
    # A process that is killed leaves frames after its checkpoint, the last of them torn.
    for path in job.folder.glob("cache/*"):
        path.write_bytes(path.read_bytes() + b"\xff" * 1001)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    solver, body = bpy.data.objects["Pliant Solver"], bpy.data.objects["Body"]
    solver.pliant.world.threads = 2
    bpy.ops.pliant.bake()
    assert f"Resumed at frame {job.done}" in said(solver)
    assert files(cache_of(body)) == unbroken
    assert list((folder / "shot_pliant").iterdir()) == [cache_of(body)]


def check_a_stale_or_damaged_checkpoint_is_not_used(folder):
    solver, body = begin(folder), swinging()
    cancel_early(solver)
    assert addon("cache").can_resume(solver)
    assert not body.modifiers
    body.data.vertices[35].co.z += 0.01
    bpy.ops.pliant.bake()
    assert "began anew" in said(solver)
    assert "Resumed" not in said(solver)
    assert abs(played("Body")[0, 35, 2] - 0.055) < 1e-6
    sound = files(cache_of(body))
    for pattern in ("checkpoint.pliant", "cache/*.stress.pc2"):
        cancel_early(solver)
        path = next(addon("cache").baking(solver).glob(pattern))
        path.write_bytes(path.read_bytes()[:-9])
        bpy.ops.pliant.bake()
        assert "damaged" in said(solver)
        assert files(cache_of(body)) == sound


def check_a_failed_bake_leaves_the_file_and_the_cache(folder):
    solver, _ = begin(folder), swinging()
    post, ram = add("Post", bar_mesh(2), "RIGID"), add("Ram", bar_mesh(2), "COLLIDER")
    post.location.y, post.pliant.joint.use, ram.location = 1, True, (0.1, 2, 0.02)
    post.pliant.joint.type, post.pliant.joint.use_axis = "fixed", False
    bpy.ops.pliant.bake()
    bpy.ops.wm.save_mainfile()
    before, on_disk, objects = played("Body"), files(folder), set(bpy.data.objects)

    def is_unharmed():
        assert set(bpy.data.objects) == objects
        assert (played("Body") == before).all()
        assert files(folder) == on_disk

    key(ram, "location", {3: (0.1, 1.1, 0.02), 4: (0.1, 0.9, 0.02)})
    with refused("After frame 3", "the step failed"):
        bpy.ops.pliant.bake()
    is_unharmed()
    bpy.ops.pliant.bake(wait=False)
    addon("jobs").RUNNING[solver.session_uid].process.kill()
    finish()
    assert "ended early" in said(solver)
    is_unharmed()


def check_a_mesh_that_is_edited_meanwhile_gets_no_cache(folder):
    solver, body = begin(folder), swinging()
    bpy.ops.pliant.bake(wait=False)
    body.data.vertices.add(1)
    finish()
    assert "edited or deleted" in said(solver)
    assert not body.modifiers


def check_opening_another_file_stops_a_bake_at_a_checkpoint(folder):
    solver, _ = begin(folder, LONG), swinging()
    bpy.ops.pliant.bake(wait=False)
    job = addon("jobs").RUNNING[solver.session_uid]
    bpy.ops.wm.read_homefile(use_empty=True)
    assert job.process.poll() == 0
    assert (job.folder / "checkpoint.pliant").is_file()
    assert not addon("jobs").RUNNING


def check_solvers_and_copies_of_a_file_keep_their_caches_apart(folder):
    first, a, b = begin(folder), swinging("A"), swinging("B")
    bpy.ops.pliant.add_solver()
    second = b.pliant.solver
    second.pliant.world.cell_size, second.pliant.world.gravity = 0.05, (0, 0, 9.81)
    for solver in (first, second):
        bpy.ops.pliant.bake(solver=solver.name, wait=False)
    finish()
    down, up = played("A"), played("B")
    assert down[3, -1, 2] < 0.04 < 0.05 < up[3, -1, 2]
    second.name, first.name = "Other", second.name
    bpy.ops.pliant.bake(solver=first.name)
    assert (played("A") == down).all()
    assert (played("B") == up).all()
    assert set((folder / "shot_pliant").iterdir()) == {cache_of(a), cache_of(b)}
    original = files(folder / "shot_pliant")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "copy.blend"))
    bpy.ops.pliant.bake(solver=first.name)
    bpy.ops.pliant.clear(solver=second.name)
    assert files(folder / "shot_pliant") == original
    assert not b.modifiers
    assert (played("A") == down).all()
    bpy.ops.pliant.clear(solver=first.name)
    assert not a.modifiers
    assert not (folder / "copy_pliant").exists()


def check_one_solvers_result_is_a_collider_of_another(folder):
    first, lift = begin(folder), add("Lift", bar_mesh(2), "RIGID")
    first.pliant.world.gravity = (0, 0, 5)
    bpy.ops.pliant.make_driven()
    bpy.ops.pliant.bake()
    load = add("Load", bar_mesh(2, (0.05, 0.05, 0.05)), "RIGID")
    load.location = (0.2, 0, 0.075)
    bpy.ops.pliant.add_solver()
    collider = lift.pliant.body.driven
    collider.pliant.role, collider.pliant.solver = "COLLIDER", load.pliant.solver
    bpy.ops.pliant.bake()
    top, bottom = played(collider.name)[-1, :, 2].max(), played("Load")[-1, :, 2].min()
    assert 0.15 < top < bottom < top + 0.001


def check_a_second_bake_reads_the_mesh_and_not_the_cache(folder):
    solver, body = begin(folder), swinging()
    solver.pliant.world.show_stress = True
    bpy.ops.pliant.bake()
    body.data.vertices[35].co.z += 0.01
    solver.pliant.world.frame_start = 3
    bpy.ops.pliant.bake()
    assert abs(played("Body", [3])[0] - [each.co[:] for each in body.data.vertices]).max() < 1e-6
    assert [each.type for each in body.modifiers] == ["MESH_CACHE", "NODES", "MESH_CACHE"]


def check_the_result_moves_to_a_new_driven_shape(folder):
    begin(folder)
    body = swinging()
    bpy.ops.pliant.bake()
    before = played("Body")
    bpy.ops.pliant.make_driven()
    shutil.rmtree(folder / "shot_pliant")
    bpy.ops.pliant.bake()
    assert not body.modifiers
    assert abs(played("Body Driven") - before).max() < 1e-6


def check_a_changed_set_up_is_told_from_the_baked_one(folder):
    solver, body = begin(folder), swinging()
    rig(body)
    bpy.ops.pliant.make_bone()
    bpy.ops.pliant.make_driven()
    key(body.pliant.material, "young", {1: 1e6, 6: 2e6})
    bpy.ops.pliant.bake()

    def is_stale():
        bpy.context.view_layer.update()
        return addon("staleness").is_stale(bpy.context.scene, bpy.data.objects["Pliant Solver"])

    bpy.context.scene.frame_set(4)
    solver.pliant.world.show_stress = True
    body.pliant.body.driven.modifiers.new("Smooth", "SUBSURF")
    add("Bystander", BAR)
    body.name = "Renamed"
    assert not is_stale()
    # Blender moves a mesh's arrays as it evaluates, so each owner is looked up anew.
    for owner, name, value in [
        (lambda: body, "location", (0, 0, 1)),
        (lambda: body.data.vertices[35], "co", (0.5, 0, 0)),
        (lambda: body.data.vertices[0].groups[0], "weight", 0.2),
        (lambda: body.pliant.bone, "inset", 0.001),
        (lambda: bpy.data.objects["Armature"].pose.bones[0], "scale", (2, 2, 2)),
        (lambda: solver.pliant.world, "substeps", 3),
        (lambda: bpy.context.scene.render, "fps", 30),
    ]:
        before = copy.copy(getattr(owner(), name))
        setattr(owner(), name, value)
        body.update_tag()
        assert is_stale(), name
        setattr(owner(), name, before)
        body.update_tag()
        assert not is_stale(), name
    reopen()
    assert not is_stale()
    key(bpy.data.objects["Armature"].pose.bones[0], "rotation_euler", {6: (0, -0.2, 0)})
    assert is_stale()
    bpy.ops.pliant.bake()
    assert not is_stale()
    # The file on disk still has the old keyframe, but the cache is the new one.
    bpy.ops.wm.revert_mainfile()
    assert is_stale()


def check_the_cache_of_a_deleted_solver_goes_with_the_next_bake(folder):
    solver, body = begin(folder), swinging()
    solver.name = "Old"
    bpy.ops.pliant.bake()
    bpy.data.objects.remove(solver)
    bpy.ops.pliant.add_solver()
    body.pliant.solver.pliant.world.cell_size = 0.05
    bpy.ops.pliant.bake()
    assert list((folder / "shot_pliant").iterdir()) == [cache_of(body)]


def check_a_deformation_that_nothing_follows_is_pointed_out(folder):
    solver, body = begin(folder), swinging()
    body.shape_key_add()
    bulge = body.shape_key_add()
    bulge.data[35].co.z += 0.02
    bpy.ops.pliant.bake()
    assert "is animated" not in said(solver)
    key(bulge, "value", {1: 0, 6: 1})
    bpy.ops.pliant.bake()
    assert "give it a bone" in said(solver)
    bpy.ops.pliant.make_bone()
    bpy.ops.pliant.bake()
    assert "is animated" not in said(solver)
