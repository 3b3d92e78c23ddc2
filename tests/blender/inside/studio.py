"""Scenes for the checks, and ways to read them that do not go through the add-on."""

import importlib
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np

ROOT = Path(__file__).resolve().parents[3]
PACKAGE = "bl_ext.user_default.pliant"
FRAMES = range(1, 7)
CELL = 0.05


def install(extension):
    import bl_pkg

    program = Path(bl_pkg.__file__).with_name("cli") / "blender_ext.py"
    subprocess.run([sys.executable, program, "validate", extension], check=True)
    bpy.ops.extensions.package_install_files(
        filepath=str(extension), repo="user_default", enable_on_install=True
    )
    bpy.context.preferences.filepaths.save_version = 0
    assert Path(engine().__file__).is_relative_to(bpy.utils.user_resource("EXTENSIONS"))


def addon(module):
    return importlib.import_module(f"{PACKAGE}.{module}")


def engine():
    return importlib.import_module("pliant")


def begin(folder, frames=FRAMES):
    """An empty, saved file with a solver, which is returned."""
    bpy.ops.wm.read_homefile(use_empty=True)
    if folder:
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = max(0, frames[0]), frames[-1]
    bpy.ops.pliant.add_solver()
    solver = bpy.data.objects["Pliant Solver"]
    world = solver.pliant.world
    world.frame_start, world.cell_size, world.threads = frames[0], CELL, 1
    return solver


def reopen():
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)


def bar_mesh(rings=9, size=(0.4, 0.09, 0.09)):
    """The vertices and triangles of a closed bar from the origin along x."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * size[1:] / 2
    vertices = [(x, y, z) for x in np.linspace(0, size[0], rings) for y, z in corners]
    last = 4 * rings - 4
    quads = [(3, 2, 1, 0), (last, last + 1, last + 2, last + 3)]
    for ring in range(0, last, 4):
        for side in range(4):
            a, b = ring + side, ring + (side + 1) % 4
            quads.append((a, b, b + 4, a + 4))
    triangles = [face for a, b, c, d in quads for face in ((a, b, c), (a, c, d))]
    return np.float32(vertices).astype(float), np.array(triangles)


def add(name, mesh, role="NONE"):
    data = bpy.data.meshes.new(name)
    data.from_pydata(mesh[0].tolist(), [], mesh[1].tolist())
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    obj.pliant.role = role
    return obj


def shape(vertices, triangles):
    return {"type": "mesh", "vertices": vertices, "triangles": triangles}


def paint(obj, name, weights):
    group = obj.vertex_groups.new(name=name)
    for vertex, weight in enumerate(weights):
        if weight:
            group.add([vertex], weight, "REPLACE")


def key(owner, name, values):
    """Keyframes, by frame, with straight lines between them."""
    bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)
    for action in bpy.data.actions:
        bags = [action] if hasattr(action, "fcurves") else action.layers[0].strips[0].channelbags
        for curve in (curve for bag in bags for curve in bag.fcurves):
            for point in curve.keyframe_points:
                if point.interpolation == "BEZIER":
                    point.interpolation = "LINEAR"


def turned(points, axis, angle):
    """Points turned about a coordinate axis through the origin."""
    a, b = (axis + 1) % 3, (axis + 2) % 3
    result = np.array(points, float)
    result[:, a] = np.cos(angle) * points[:, a] - np.sin(angle) * points[:, b]
    result[:, b] = np.sin(angle) * points[:, a] + np.cos(angle) * points[:, b]
    return result


def rig(obj):
    """Gives a bar an elbow at x = 0.2, which bends 0.1 rad a frame. Returns its skin's frames."""
    rest = np.array([vertex.co for vertex in obj.data.vertices])
    bpy.ops.object.armature_add(enter_editmode=True)
    armature = bpy.context.object
    bone = armature.data.edit_bones[0]
    bone.head, bone.tail, bone.roll = (0.2, 0, 0), (0.2, 0.1, 0), 0
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.pose.bones[0].rotation_mode = "XYZ"
    key(armature.pose.bones[0], "rotation_euler", {1: (0, 0, 0), 6: (0, -0.5, 0)})
    is_forearm = rest[:, 0] > 0.21
    paint(obj, armature.pose.bones[0].name, is_forearm * 1.0)
    obj.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.view_layer.objects.active = obj
    elbow = np.array([0.2, 0, 0])
    bent = [turned(rest - elbow, 1, -0.1 * (frame - 1)) + elbow for frame in FRAMES]
    return np.where(is_forearm[:, None], bent, rest)


def evaluated(name, frame):
    bpy.context.scene.frame_set(frame)
    return bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())


def played(name, frames=FRAMES):
    """An object's evaluated vertices in each frame, in the world."""
    result = []
    for frame in frames:
        obj = evaluated(name, frame)
        matrix, points = np.array(obj.matrix_world), np.array([v.co for v in obj.data.vertices])
        result.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.array(result)


def simulate(scene, name, frames=FRAMES, substeps=2, read="driven_positions"):
    """What the engine gives in each frame."""
    world = engine().World(scene, threads=1)
    result = [getattr(world[name], read)]
    for _ in frames[1:]:
        world.step(substeps)
        result.append(getattr(world[name], read))
    return np.array(result)


def flesh(mesh, rate=48, world=None, **keys):
    """The engine's scene of one body with the add-on's first settings."""
    scene = engine().Scene(time_step=1 / rate, cell_size=CELL, **(world or {}))
    scene.add_solid(
        "body", shape=shape(*mesh), **{"element": "grid", "material": "soft_tissue"} | keys
    )
    return scene


def agree(found, right, within=1e-5):
    """Single precision allows a hundredth of a millimetre. The motion must be far more."""
    assert found.shape == right.shape, (found.shape, right.shape)
    error, motion = abs(found - right).max(), abs(right - right[0]).max()
    print(f"off by {error:.2g} in a motion of {motion:.2g}")
    assert error < within < motion / 100


@contextmanager
def refused(*words):
    try:
        yield
    except RuntimeError as error:
        text = str(error)
    else:
        raise AssertionError(f"there was no refusal that says {words}")
    assert all(word in text for word in words) and "Traceback" not in text, text  # noqa: PT018


def said(solver):
    return " | ".join(message.text for message in addon("messages").LAST[solver.session_uid])


def selected(obj):
    return [vertex.index for vertex in obj.data.vertices if vertex.select]


def files(folder):
    own = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in own}


def finish():
    """Runs the add-on's timer until every bake has ended, as a Blender with a window would."""
    while addon("jobs").poll():
        time.sleep(0.01)
