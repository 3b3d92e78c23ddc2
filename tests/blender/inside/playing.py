"""A baked file in a Blender without the add-on."""

import bpy
import numpy as np
from caching import swinging
from studio import begin, played


def bake_for_a_farm(folder):
    solver, body = begin(folder), swinging()
    body.pliant.material.young, solver.pliant.world.show_stress = 2e4, True
    material = bpy.data.materials.new("Stress")
    material.use_nodes = True
    tree = material.node_tree
    colour = tree.nodes.new("ShaderNodeVertexColor")
    colour.layer_name = "Stress"
    tree.links.new(colour.outputs[0], tree.nodes["Material Output"].inputs[0])
    body.data.materials.append(material)
    bpy.ops.pliant.bake()
    np.save(folder / "played.npy", played("Body"))
    bpy.ops.wm.save_mainfile()


def render_on_a_farm(folder):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))
    assert not hasattr(bpy.types.Object, "pliant")
    points = np.load(folder / "played.npy")
    assert (played("Body") == points).all()
    # One pixel is a centimetre, and the picture's middle is the origin.
    bpy.ops.object.camera_add(location=(0, -2, 0), rotation=(np.pi / 2, 0, 0))
    scene = bpy.context.scene
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_x = scene.render.resolution_y = 100
    scene.cycles.samples, scene.cycles.use_denoising = 4, False
    scene.view_settings.view_transform = "Standard"
    greens = []
    for frame in (1, 6):
        scene.frame_set(frame)
        scene.render.filepath = str(folder / f"{frame}.png")
        bpy.ops.render.render(write_still=True)
        pixels = np.reshape(bpy.data.images.load(scene.render.filepath).pixels[:], (100, 100, 4))
        covered = pixels[..., 3] > 0.5
        lowest = np.flatnonzero(covered.any(axis=1))[0] - 50
        assert abs(lowest - 100 * points[frame - 1, :, 2].min()) < 2
        greens.append(pixels[covered, 1].max())
    assert greens[0] < 0.05 < 0.8 < greens[1]
