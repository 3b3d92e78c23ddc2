"""The objects that the add-on makes: solvers, bones and driven shapes."""

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene

from . import meshes, playback, roles, sampling


def solver(scene: Scene) -> Object:
    """An empty that holds a new solver, over the scene's frames."""
    obj = bpy.data.objects.new("Pliant Solver", None)
    obj.empty_display_type = "SPHERE"
    obj.empty_display_size = 0.05 / roles.unit(scene, obj)
    scene.collection.objects.link(obj)
    obj.pliant.is_solver = True
    obj.pliant.world.frame_start, obj.pliant.world.frame_end = scene.frame_start, scene.frame_end
    return obj


def _at_rest(scene: Scene, body: Object) -> tuple[Mesh, float]:
    """A new mesh of the body as its solver reads it, and its volume over its area, in metres."""
    own = body.pliant.solver
    with sampling.unbaked(scene, own, [body]):
        scene.frame_set(own.pliant.world.frame_start)
        graph = bpy.context.evaluated_depsgraph_get()
        evaluated = body.evaluated_get(graph)
        linear = np.array(evaluated.matrix_world)[:3, :3] * roles.unit(scene, own)
        mesh = bpy.data.meshes.new_from_object(
            evaluated, preserve_all_data_layers=True, depsgraph=graph
        )
    a, b, c = (meshes.points(mesh) @ linear.T)[meshes.triangles(mesh).T]
    normals = np.cross(b - a, c - a)
    area = np.linalg.norm(normals, axis=1).sum()
    return mesh, abs(((a - a[:1]) * normals).sum()) / (3 * area) if area else 0.0


def _twin(body: Object, suffix: str, mesh: Mesh) -> Object:
    """A copy with the body's parent, animation and materials, but no part in a solver."""
    copy = body.copy()
    copy.data = mesh
    copy.name = mesh.name = f"{body.name} {suffix}"
    playback.detach(copy)
    copy.property_unset("pliant")
    local = [each for each in body.users_collection if not (each.library or each.override_library)]
    for collection in local or [bpy.context.scene.collection]:
        collection.objects.link(copy)
    copy.select_set(False)
    return copy


def bone(scene: Scene, body: Object) -> Object:
    """A copy of the animated mesh, which the engine sets in under the skin."""
    rest, depth = _at_rest(scene, body)
    bpy.data.meshes.remove(rest)
    copy = _twin(body, "Bone", body.data.copy())
    copy.display_type, copy.hide_render = "WIRE", True
    body.pliant.bone.object = copy
    if not body.pliant.bone.use_inset:
        # This is half the radius of a limb.
        body.pliant.bone.inset = float(f"{depth:.2g}")
    return copy


def driven(scene: Scene, body: Object) -> Object:
    """A copy with the modifiers applied in the first frame, which renders in the body's place."""
    copy = _twin(body, "Driven", _at_rest(scene, body)[0])
    copy.modifiers.clear()
    if copy.parent_type in ("ARMATURE", "LATTICE"):
        copy.parent_type = "OBJECT"
        copy.matrix_parent_inverse = body.matrix_parent_inverse
    copy.display_type, copy.hide_render = "TEXTURED", False
    body.display_type, body.hide_render = "WIRE", True
    body.pliant.body.driven = copy
    return copy
