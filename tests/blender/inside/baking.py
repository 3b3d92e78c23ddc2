"""A saved and reopened bake shows what the engine gives for the same scene, written by hand."""

import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
from studio import (
    FRAMES,
    add,
    agree,
    bar_mesh,
    begin,
    engine,
    evaluated,
    flesh,
    key,
    paint,
    played,
    reopen,
    rig,
    said,
    shape,
    simulate,
    turned,
)

BAR = bar_mesh()


def check_a_rigged_arm_with_a_painted_keyed_bone_stiffness(folder):
    begin(folder)
    arm = add("Arm", BAR, "DEFORMABLE")
    skin = rig(arm)
    bpy.context.scene.frame_set(4)
    bpy.ops.pliant.make_bone()
    bpy.ops.pliant.make_driven()
    bone, firm = arm.pliant.bone, np.repeat(np.arange(8, -1, -1) / 8, 4)
    assert np.isclose(bone.inset, 0.4 * 0.09**2 / (4 * 0.4 * 0.09 + 2 * 0.09**2), atol=5e-4)
    paint(bone.object, "Firm", firm)
    paint(arm, "Firm", 1 - firm)
    bone.stiffness_map = "Firm"
    key(bone, "stiffness", {1: 200, 6: 1200})
    bpy.ops.pliant.bake()
    assert bpy.context.scene.frame_current == 4
    reopen()
    stiffness = {"map": firm, "keys": [[0, 200], [5 / 24, 1200]]}
    frames = {"positions": skin, "rate": 24}
    scene = flesh(BAR, bone={"inset": 0.02, "frames": frames, "stiffness": stiffness})
    agree(played("Arm Driven"), simulate(scene, "body"))
    assert bpy.data.objects["Arm"].hide_render


def check_a_hidden_target_with_shape_keys_and_a_driver(folder):
    begin(folder)
    body, target = add("Body", BAR, "DEFORMABLE"), add("Target", BAR)
    target.shape_key_add()
    bow = BAR[0] + BAR[0][:, :1] ** 2 * [0, 0, 1]
    pose = target.shape_key_add()
    pose.data.foreach_set("co", bow.ravel())
    key(pose, "value", {1: 0, 6: 1})
    target.hide_viewport = True
    body.pliant.target.object = target
    body.pliant.target.driver_add("frequency").driver.expression = "4 + 2 * frame"
    damping = body.data.attributes.new("Damping", "FLOAT", "POINT")
    damping.data.foreach_set("value", np.arange(36) / 64)
    body.pliant.target.damping_ratio_map, body.pliant.target.damping_ratio_floor = "Damping", 0.25
    bpy.ops.pliant.bake()
    reopen()
    pull = {
        "frames": {"positions": np.linspace(BAR[0], bow, 6), "rate": 24},
        "frequency": {"keys": [[0, 6], [5 / 24, 16]]},
        "damping_ratio": {"map": 0.25 + 0.75 * np.arange(36) / 64},
    }
    agree(played("Body"), simulate(flesh(BAR, target=pull), "body"))


def check_a_modelled_bone_and_a_driven_shape_under_subdivision(folder):
    begin(folder)
    body = add("Body", BAR, "DEFORMABLE")
    inner, fine = bar_mesh(5, (0.3, 0.02, 0.02)), bar_mesh(14, (0.39, 0.08, 0.08))
    bone, driven = add("Bone", (inner[0] + [0.05, 0, 0], inner[1])), add("Driven", fine)
    skin = rig(bone)
    driven.modifiers.new("Subdivision", "SUBSURF")
    body.pliant.bone.object, body.pliant.body.driven = bone, driven
    bpy.ops.pliant.bake()
    reopen()
    stack = bpy.data.objects["Driven"].modifiers
    assert [each.type for each in stack] == ["MESH_CACHE", "SUBSURF"]
    assert not bpy.data.objects["Body"].modifiers
    pull = {"shape": shape(skin[0], inner[1]), "frames": {"positions": skin, "rate": 24}}
    cages = simulate(flesh(BAR, bone=pull | {"frequency": 15}, driven=shape(*fine)), "body")
    smooth = []
    for frame, cage in zip(FRAMES, cages, strict=True):
        add(f"Cage {frame}", (cage, fine[1])).modifiers.new("Subdivision", "SUBSURF")
        smooth.append(played(f"Cage {frame}", [frame])[0])
    assert len(smooth[0]) > 4 * len(fine[0])
    agree(played("Driven"), np.array(smooth))


def check_centimetres_and_a_rotated_scaled_parented_object(folder):
    frames, rate = range(-2, 4), 30 / 1.001
    solver, scene = begin(folder, frames), bpy.context.scene
    scene.unit_settings.scale_length, scene.render.fps, scene.render.fps_base = 0.01, 30, 1.001
    solver.pliant.world.substeps = 3
    body = add("Body", (BAR[0] * 100, BAR[1]), "DEFORMABLE")
    parent = body.parent = bpy.data.objects.new("Parent", None)
    scene.collection.objects.link(parent)
    parent.scale, parent.rotation_euler = (2, 2, 2), (0, 0, 0.5)
    key(parent, "location", {-2: (10, 20, 30), 3: (60, 20, 30)})
    body.scale, body.rotation_euler, body.location = (-0.55, 0.5, 0.75), (0.3, 0, 0), (0, 0, 5)
    paint(body, "Root", (BAR[0][:, 0] < 0.01) * 1.0)
    body.pliant.pin.group = "Root"
    bpy.ops.pliant.bake()
    assert "takes only its first frame" in said(solver)
    reopen()
    mirrored = (BAR[0] * [-1.1, 1, 1.5], BAR[1][:, ::-1])
    right = flesh(mirrored, 3 * rate, position=[0.1, 0.2, 0.4], rotation=[0.3, 0, 0.5])
    right.add_pin("root", body="body", select={"vertices": [0, 1, 2, 3]})
    agree(played("Body", frames) / 100, simulate(right, "body", frames, 3))


def check_a_sheared_body_falls_freely_in_the_solvers_unit(folder):
    solver = begin(folder)
    solver.pliant.world.unit, solver.pliant.world.gravity = 0.5, (0, -2, 0)
    body = add("Body", BAR, "DEFORMABLE")
    body.parent = add("Parent", BAR)
    body.parent.scale, body.rotation_euler = (1, 2, 3), (0.4, 0.5, 0.6)
    rest = played("Body", [1])
    bpy.ops.pliant.bake()
    steps = 2 * np.arange(6)
    drop = 2 * steps * (steps + 1) / 2 / 48**2
    agree(played("Body"), rest - drop[:, None, None] * [0, 1 / 0.5, 0])


def check_drivers_act_on_a_hidden_solver_and_a_hidden_body(folder):
    solver, body = begin(folder), add("Body", BAR, "RIGID")
    solver.pliant.world.driver_add("gravity", 2).driver.expression = "-3 * frame"
    body.pliant.body.mass, body.pliant.body.external_force = 2, (0, 0, 0)
    body.pliant.body.driver_add("external_force", 1).driver.expression = "4 * frame"
    solver.hide_viewport = body.hide_viewport = True
    bpy.ops.pliant.bake()
    body.hide_viewport = False
    frames_of_steps = 1 + np.arange(11) / 2
    frames_of_steps[0] = 0
    travel = frames_of_steps.cumsum().cumsum()[::2] / 48**2
    agree(played("Body"), BAR[0] + travel[:, None, None] * [0, 2, -3])


def check_colliders_that_move_and_deform_push_rigid_bodies(folder):
    solver = begin(folder)
    solver.pliant.world.thickness = 0.001
    block, slab = bar_mesh(2, (0.1, 0.1, 0.1)), bar_mesh(2, (0.6, 0.6, 0.1))
    moving, growing = add("Moving", slab, "COLLIDER"), add("Growing", slab, "COLLIDER")
    key(moving, "location", {1: (0, 0, 0), 6: (0, 0, 0.05)})
    key(moving, "rotation_euler", {1: (0, 0, 0), 6: (0, 0, 0.25)})
    growing.location.y = 1
    key(growing, "scale", {1: (1, 1, 1), 6: (1, 1, 2)})
    right = engine().Scene(time_step=1 / 48, thickness=0.001)
    lift, turn = ({"keys": [[0, [0, 0, 0]], [5 / 24, [0, 0, end]]]} for end in (0.05, 0.25))
    right.add_rigid("moving", shape=shape(*slab), kinematic=True, position=lift, rotation=turn)
    growth = {"positions": np.linspace(slab[0], slab[0] * [1, 1, 2], 6), "rate": 24}
    right.add_rigid(
        "growing", shape=shape(*slab), kinematic=True, position=[0, 1, 0], frames=growth
    )
    for name, y in [("A", 0), ("B", 1)]:
        body = add(name, block, "RIGID")
        body.location, body.pliant.body.mass = (0.25, y, 0.103), 2
        right.add_rigid(name, shape=shape(*block), position=[0.25, y, 0.103], mass=2)
    ghost = add("Ghost", block, "RIGID")
    ghost.location, ghost.pliant.body.ignore = (0.1, 1.2, 0.103), bpy.data.collections.new("Air")
    ghost.pliant.body.ignore.objects.link(growing)
    bpy.ops.pliant.bake()
    for name in "AB":
        agree(played(name), simulate(right, name, read="positions"), within=1e-4)
        assert abs(played(name)[-1, :, 2].min() - 0.102) < 2e-4
    assert played("Ghost")[-1, :, 2].max() < 0


def check_a_keyed_motor_turns_a_driven_shape_about_the_origin(folder):
    begin(folder)
    lever = add("Lever", BAR, "RIGID")
    lever.location = (1, 2, 3)
    lever.modifiers.new("Bevel", "BEVEL").width = 0.01
    bpy.ops.pliant.make_driven()
    rest = played("Lever", [1])[0] - [1, 2, 3]
    lever.pliant.joint.use = True
    key(lever.pliant.motor, "position", {1: 0, 6: 0.5})
    bpy.ops.pliant.bake()
    right = np.array([turned(rest, 2, 0.1 * step) for step in range(6)])
    agree(played("Lever Driven") - [1, 2, 3], right, within=1e-4)


def check_stress_plays_as_a_colour_attribute(folder):
    solver = begin(folder)
    solver.pliant.world.model = "corotated"
    # Each triangle has vertices of its own, as after an import.
    corners = BAR[1].ravel()
    body = add("Body", (BAR[0][corners], np.arange(len(corners)).reshape(-1, 3)), "DEFORMABLE")
    paint(body, "Root", (corners < 4) * 1.0)
    body.pliant.pin.group, body.pliant.material.young = "Root", 1e5
    bpy.ops.pliant.bake()
    before = played("Body")
    solver.pliant.world.show_stress = True
    assert solver.pliant.world.baked_stress > 1000
    solver.pliant.world.stress_range = 5000
    reopen()
    assert (played("Body") == before).all()
    material = {"preset": "soft_tissue", "young": 1e5, "model": "corotated"}
    scene = flesh(BAR, material=material)
    scene.add_pin("root", body="body", select={"vertices": [0, 1, 2, 3]})
    agree(before, simulate(scene, "body")[:, corners])
    for frame, stress in zip(FRAMES, simulate(scene, "body", read="surface_stress"), strict=True):
        a, b, c = np.linalg.eigvalsh(stress[corners][:, [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]).T
        right = np.sqrt(((a - b) ** 2 + (b - c) ** 2 + (c - a) ** 2) / 2)
        mesh = evaluated("Body", frame).data
        found = np.array([each.value for each in mesh.attributes["von_mises"].data])
        np.testing.assert_allclose(found, right, rtol=1e-3, atol=1)
    assert mesh.color_attributes.active_color_name == "Stress"
    colours = np.array([each.color[:3] for each in mesh.color_attributes["Stress"].data])
    assert right.min() < 1000 < 5000 < right.max()
    np.testing.assert_allclose(colours[right.argmax()], (0.982, 0.799, 0.019), atol=1e-3)
    assert colours[right.argmin(), 1] < 0.1
    bpy.data.objects["Pliant Solver"].pliant.world.show_stress = False
    assert "Stress" not in evaluated("Body", 3).data.attributes


def check_a_saved_scene_runs_and_gives_the_bake(folder):
    begin(folder)
    body = add('Bär "1".001', BAR, "DEFORMABLE")
    paint(body, "Heavy", np.arange(36) / 64)
    body.pliant.body.gravity_map = "Heavy"
    key(body.pliant.load, "force", {2: (0, 0, 0), 4: (0, 5, 0)})
    bpy.ops.pliant.bake()
    bpy.ops.pliant.save_scene(filepath="//out/my shot")
    (folder / "out").rename(folder / "moved")
    path = folder / "moved/my shot.toml"
    agree(played(body.name), simulate(engine().Scene.load(path), body.name))
    right = flesh(BAR, gravity={"map": np.arange(36) / 64, "value": [0, 0, -9.81]})
    right.add_load("push", body="body", force={"keys": [[1 / 24, [0, 0, 0]], [3 / 24, [0, 5, 0]]]})
    agree(played(body.name), simulate(right, "body"))
    command = [sys.executable, "-m", "pliant", "run", path, "--out", folder / "run", "--threads=1"]
    subprocess.run(command, cwd=Path(engine().__file__).parents[1], check=True)
    assert (folder / "run/result.pvd").read_text().count("<DataSet") == len(FRAMES)
