"""Builds three example files, in a Blender that has the add-on:

blender --background --python blender/examples.py -- FOLDER [--bake]
"""

import argparse
import math
import sys
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

FRAMES = 48


def stage(look_at: tuple[float, float, float], distance: float) -> None:
    """An empty scene with a solver, a camera and light."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.frame_end, scene.render.engine = FRAMES, "CYCLES"
    bpy.ops.pliant.add_solver()
    back = Vector((0.3, -1, 0.3)).normalized()
    turn = back.to_track_quat("Z", "Y").to_euler()
    bpy.ops.object.camera_add(location=Vector(look_at) + distance * back, rotation=turn)
    scene.camera = bpy.context.object
    bpy.ops.object.light_add(type="SUN", location=(0, 0, 2), rotation=(0.7, 0.3, 0))
    bpy.context.object.data.energy = 3
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = (0.25, 0.28, 0.33)


def flesh(name: str, cell_size: float) -> Object:
    """Makes the active mesh a deformable body."""
    body = bpy.context.object
    body.name = name
    body.data.shade_smooth()
    body.data.materials.append(bpy.data.materials.new(name))
    body.active_material.diffuse_color = (0.8, 0.35, 0.2, 1)
    body.pliant.role = "DEFORMABLE"
    body.pliant.solver.pliant.world.cell_size = cell_size
    body.pliant.material.damping_time = 0.005
    return body


def falling_body() -> None:
    """A soft ring lands on its edge, and topples."""
    stage((0, 0, 0.25), 1.8)
    bpy.ops.mesh.primitive_plane_add(size=20)
    bpy.context.object.name, bpy.context.object.pliant.role = "Floor", "COLLIDER"
    bpy.ops.mesh.primitive_torus_add(
        major_radius=0.12,
        minor_radius=0.05,
        major_segments=32,
        location=(0, 0, 0.45),
        rotation=(1.2, 0.2, 0),
    )
    flesh("Ring", 0.025).pliant.material.young = 3e4


def rigged_arm() -> Object:
    """An arm along x, with a belly of flesh above the elbow, whose two bones swing."""
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    upper, lower = rig.data.edit_bones[0], rig.data.edit_bones.new("Forearm")
    upper.name, upper.head, upper.tail = "Upper Arm", (0, 0, 0), (0.3, 0, 0)
    lower.parent, lower.head, lower.tail = upper, (0.3, 0, 0), (0.6, 0, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone, reach in zip(rig.pose.bones, (0.5, 1.2), strict=True):
        bone.rotation_mode = "XYZ"
        for frame, share in [(1, 0), (6, 0), (11, 1), (24, 1), (28, 0)]:
            bone.rotation_euler.x = reach * share
            bone.keyframe_insert("rotation_euler", frame=frame)

    bpy.ops.mesh.primitive_uv_sphere_add(segments=16, ring_count=32)
    arm = bpy.context.object
    groups = [arm.vertex_groups.new(name=bone.name) for bone in rig.pose.bones]
    for vertex in arm.data.vertices:
        along = math.acos(max(-1, min(1, -vertex.co.z))) / math.pi
        radius = (0.045 + 0.035 * math.exp(-(((along - 0.25) / 0.18) ** 2))) * math.sqrt(
            1 - (2 * along - 1) ** 12
        )
        around = vertex.co.xy.normalized()
        vertex.co = (0.6 * along, radius * around.x, radius * around.y)
        forearm = float(np.interp(along, (0.4, 0.6), (0, 1)))
        for group, weight in zip(groups, (1 - forearm, forearm), strict=True):
            group.add([vertex.index], weight, "REPLACE")
    arm.parent = rig
    arm.modifiers.new("Armature", "ARMATURE").object = rig
    return arm


def mesh_bone() -> None:
    """Flesh that jiggles on a swinging arm."""
    stage((0.27, 0, 0.15), 1.4)
    rigged_arm()
    arm = flesh("Arm", 0.02)
    bpy.ops.pliant.make_bone()
    bpy.ops.pliant.make_driven()
    arm.pliant.body.driven.modifiers.new("Subdivision", "SUBSURF")


def mapped_mesh_bone() -> None:
    """The same, with a map that lets the underside of the upper arm hang and swing."""
    mesh_bone()
    arm = bpy.data.objects["Arm"]
    bone = arm.pliant.bone.object
    group = bone.vertex_groups.new(name="Firm")
    for vertex in bone.data.vertices:
        distance = (vertex.co - Vector((0.15, 0, -0.06))).length
        group.add([vertex.index], float(np.interp(distance, (0.11, 0.15), (0, 1))), "REPLACE")
    arm.pliant.bone.frequency_map = "Firm"
    arm.pliant.material.young = 3e3


def main(arguments: list[str]) -> None:
    """Saves each example in the folder."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bake", action="store_true", help="also bake each file")
    given = parser.parse_args(arguments)
    if not hasattr(bpy.types.Object, "pliant"):
        raise SystemExit("install and enable the Pliant extension first")
    given.folder.mkdir(parents=True, exist_ok=True)
    for build in (falling_body, mesh_bone, mapped_mesh_bone):
        build()
        bpy.context.scene.frame_set(1)
        bpy.ops.wm.save_as_mainfile(
            filepath=str(given.folder.resolve() / f"{build.__name__}.blend")
        )
        if given.bake:
            bpy.ops.pliant.bake()
            bpy.ops.wm.save_mainfile()


if __name__ == "__main__":
    main(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
