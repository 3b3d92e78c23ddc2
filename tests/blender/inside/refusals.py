"""A set-up that cannot be baked is named, and its vertices are selected."""

import bpy
import numpy as np
from studio import add, addon, bar_mesh, begin, key, paint, refused, rig, said, selected

BAR = bar_mesh()


def bake_is_refused(*words):
    def state():
        stacks = {
            obj: [(m.name, m.show_viewport) for m in obj.modifiers] for obj in bpy.data.objects
        }
        return stacks, set(bpy.data.meshes), bpy.context.scene.frame_current

    before = state()
    with refused(*words):
        bpy.ops.pliant.bake()
    assert state() == before


def check_an_open_mesh(folder):
    solver, body = begin(folder), add("Tube", (BAR[0], np.delete(BAR[1], [2, 3], 0)), "DEFORMABLE")
    bake_is_refused('"Tube" is an open mesh', "Allow Holes", "selected")
    assert selected(body) == [32, 33, 34, 35]
    bpy.ops.pliant.show(object="Tube", vertices=True)
    assert (body.data.total_vert_sel, body.data.total_edge_sel) == (4, 4)
    body.pliant.body.allow_holes = True
    bpy.ops.pliant.bake()
    assert "1 hole" in said(solver)


def check_an_open_mesh_under_modifiers_selects_its_own_vertices(folder):
    begin(folder)
    body = add("Tube", (BAR[0], np.delete(BAR[1], [2, 3], 0)), "DEFORMABLE")
    body.modifiers.new("Subdivision", "SUBSURF")
    body.modifiers.new("Shift", "DISPLACE").direction = "X"
    body.modifiers["Shift"].strength = -0.4
    bpy.ops.pliant.make_driven()
    bake_is_refused("open mesh")
    assert selected(body) == [32, 33, 34, 35]


def check_a_target_with_another_vertex_count(folder):
    begin(folder)
    body = add("Body", BAR, "DEFORMABLE")
    target = body.pliant.target.object = add("Target", bar_mesh(10))
    bake_is_refused('"Target" has 40 vertices', '"Body" has 36', 'selected in "Target"')
    assert selected(target) == [36, 37, 38, 39]
    body.pliant.target.object = add("Short", bar_mesh(8))
    bake_is_refused("32 vertices", 'selected in "Body"')
    assert selected(body) == [32, 33, 34, 35]


def check_a_bone_outside_the_body(folder):
    begin(folder)
    body = add('Bä "x".001', BAR, "DEFORMABLE")
    points = bar_mesh(40, (0.78, 0.02, 0.02))[0]
    bone = body.pliant.bone.object = add("Bone", (points, np.zeros((0, 3), int)))
    bone.location.x = 0.01
    bake_is_refused("80 vertices outside the body", 'selected in "Bone"')
    assert selected(bone) == list(range(80, 160))
    assert not (folder / "shot_pliant").exists()


def check_maps_that_are_missing_or_out_of_range(folder):
    begin(folder)
    body = add("Body", BAR, "DEFORMABLE")
    body.pliant.material.young_map = "Firm"
    bake_is_refused("no vertex group", '"Firm"')
    paint(body, "Firm", np.arange(36) % 12 / 16)
    bake_is_refused("young", "must be above 0")
    assert selected(body) == [0, 12, 24]


def check_modifiers_that_move_points_need_a_driven_shape(folder):
    solver, body = begin(folder), add("Arm", BAR, "DEFORMABLE")
    rig(body)
    bake_is_refused("(Armature)", "Make Driven Shape")
    assert addon("messages").LAST[solver.session_uid][0].offers_driven
    driven = body.pliant.body.driven = add("Skin", BAR)
    rig(driven)
    bake_is_refused('"Skin" has an armature')
    driven.modifiers.clear()
    add("Second", BAR, "DEFORMABLE").pliant.body.driven = driven
    bake_is_refused("two uses")


def check_geometry_nodes_are_judged_by_what_they_do(folder):
    begin(folder)
    body = add("Body", BAR, "DEFORMABLE")
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = body.modifiers[0].node_group
    move = tree.nodes.new("GeometryNodeSetPosition")
    tree.links.new(tree.nodes["Group Input"].outputs[0], move.inputs[0])
    tree.links.new(move.outputs[0], tree.nodes["Group Output"].inputs[0])
    bpy.ops.pliant.bake()
    assert [each.type for each in body.modifiers] == ["MESH_CACHE", "NODES"]
    key(move.inputs["Offset"], "default_value", {4: (0, 0, 0), 5: (0, 0, 1)})
    bake_is_refused("Make Driven Shape")


def check_set_ups_that_are_no_scene(folder):
    solver = begin(None)
    body = add("Body", BAR, "DEFORMABLE")
    bake_is_refused("Save the file first")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    (folder / "shot_pliant").write_text("in the way")
    bake_is_refused("could not be written")
    (folder / "shot_pliant").unlink()
    gone = bpy.data.objects.new("Gone", body.data)
    for owner, name, value, words in [
        (body.pliant, "role", "COLLIDER", "nothing to simulate"),
        (body.pliant, "format", 2, "newer Pliant add-on"),
        (body.pliant.bone, "object", gone, "not in the scene"),
        (body.pliant.material, "poisson", 0.5, "use 0.49 to 0.499"),
        (body, "scale", (1, 0, 1), "scale of 0 in frame 1"),
        (solver.pliant.world, "frame_end", 1, "must come after"),
        (bpy.context.scene.render, "frame_map_new", 50, "Time Stretching"),
    ]:
        before = getattr(owner, name)
        before = tuple(before) if name == "scale" else before
        setattr(owner, name, value)
        bake_is_refused(words)
        setattr(owner, name, before)
    wall = add("Wall", BAR, "COLLIDER")
    bake_is_refused("Body", "Wall")
    key(wall.modifiers.new("Array", "ARRAY"), "count", {1: 1, 3: 1, 4: 2})
    bake_is_refused("from 36 to 72 vertices in frame 4")
