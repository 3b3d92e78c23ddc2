"""Run by Blender's Python: FOLDER RATE FRAMES MESH CACHE. Saves what Blender makes of exports."""

import sys
from pathlib import Path

import bpy
import numpy as np

folder, rate, frames, mesh, cache = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = int(rate)
bpy.ops.import_scene.gltf(filepath=str(Path(folder, "result.glb")))
bpy.ops.wm.obj_import(filepath=mesh, forward_axis="Y", up_axis="Z")
own = bpy.context.selected_objects[0]
own.name = "cached"
modifier = own.modifiers.new("cache", "MESH_CACHE")
modifier.cache_format, modifier.filepath = "PC2", cache

seen = {thing.name: [] for thing in scene.objects}
for frame in range(int(frames)):
    scene.frame_set(frame)
    for thing in scene.objects:
        now = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
        seen[thing.name].append([now.matrix_world @ vertex.co for vertex in now.data.vertices])
np.savez(Path(folder, "blender.npz"), **seen)
