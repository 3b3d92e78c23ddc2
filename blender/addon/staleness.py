"""Whether a cache still belongs to its solver's set-up.

A digest of the set-up lies beside the point caches, so that it stays right through Undo and a file
that was not saved. It is of what the user wrote, not of what Blender evaluates: animated values
count by their curves, which makes it the same in every frame, and quick enough for a panel.
"""

import hashlib
import time
from typing import Any

import bpy
from bpy.types import ID, Key, Object, Scene

from . import meshes, playback, roles, sampling

FILE = "setup.sha256"
WARNING = "The set-up has changed since this cache was baked. Bake again"
_PLACE = (
    *("location", "rotation_mode", "rotation_euler", "rotation_quaternion"),
    *("rotation_axis_angle", "scale"),
)
_OBJECT = (
    *(*_PLACE, "delta_location", "delta_rotation_euler", "delta_scale"),
    *("parent", "parent_type", "parent_bone"),
)
# Properties that change no result.
_IDLE = {
    *("name", "active", "is_active", "select", "show_expanded", "show_in_editmode", "show_render"),
    *("show_on_cage", "use_pin_to_last", "is_override_data", "lock_shape", "format", "played_by"),
    *("threads", "show_stress", "stress_range", "baked_stress", "rna_type"),
}
# By the solver's `session_uid`: its digest, and the time until which that is not made again.
_KNOWN: dict[int, tuple[str, float]] = {}
# The solvers for which nothing was edited since.
_CURRENT: set[int] = set()


def _curves(action: Any, slot: Any) -> list[Any]:
    if action is None:
        return []
    if slot is None:
        return list(getattr(action, "fcurves", ()))
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips)
    return [curve for bag in bags if bag for curve in bag.fcurves]


class _Reader:
    """Hashes objects, and those that they point to. Each is known by its place in `queue`."""

    def __init__(self, objects: list[Object]) -> None:
        self.queue, self.hash = objects, hashlib.sha256()
        self.animated: set[tuple[ID, str, int]] = set()

    def add(self, value: Any) -> None:
        if isinstance(value, Object):
            if value not in self.queue:
                self.queue.append(value)
            value = self.queue.index(value)
        elif isinstance(value, ID):
            value = value.name
        self.hash.update(value.tobytes() if hasattr(value, "tobytes") else f"{value!r},".encode())

    def fields(self, struct: Any, names: tuple[str, ...] = ()) -> None:
        for prop in [struct.bl_rna.properties[n] for n in names] or struct.bl_rna.properties:
            name = prop.identifier
            if name in _IDLE or prop.type == "COLLECTION":
                continue
            value = getattr(struct, name)
            if isinstance(value, bpy.types.PropertyGroup):
                self.fields(value)
            elif prop.is_readonly:
                continue
            elif prop.type == "POINTER":
                self.add(value if isinstance(value, ID) else None)
            else:
                try:
                    path = struct.path_from_id(name)
                except ValueError:
                    path = ""
                parts = value if getattr(prop, "is_array", False) else [value]
                for index, part in enumerate(parts):
                    if (struct.id_data, path, index) not in self.animated:
                        self.add(sorted(part) if isinstance(part, set) else part)

    def animation(self, owner: Object | Key) -> None:
        data = owner.animation_data
        if data is None:
            return
        strips = [strip for track in data.nla_tracks if not track.mute for strip in track.strips]
        curves = list(data.drivers)
        for user in (data, *strips):
            curves += _curves(user.action, getattr(user, "action_slot", None))
        for strip in strips:
            self.add((strip.frame_start, strip.frame_end, strip.scale, strip.repeat, strip.mute))
        for curve in curves:
            self.animated.add((owner, curve.data_path, curve.array_index))
            self.add((curve.mute, curve.extrapolation, [each.type for each in curve.modifiers]))
            self.add(curve.driver and curve.driver.expression)
            for field in ("co", "handle_left", "handle_right"):
                self.add(meshes.column(curve.keyframe_points, field, 2))
            self.add([point.interpolation for point in curve.keyframe_points])

    def mesh(self, obj: Object) -> None:
        mesh = obj.data
        self.add(meshes.points(mesh))
        self.add(meshes.column(mesh.loops, "vertex_index", 1, int))
        if obj.vertex_groups:
            self.add([(g.group, g.weight) for vertex in mesh.vertices for g in vertex.groups])
        if mesh.shape_keys:
            self.animation(mesh.shape_keys)
            for block in mesh.shape_keys.key_blocks:
                self.fields(block)
                self.add(meshes.column(block.data, "co", 3))

    def object(self, obj: Object) -> None:
        self.animation(obj)
        self.fields(obj, _OBJECT)
        if obj.pliant.is_solver or obj.pliant.role != "NONE":
            self.fields(obj.pliant)
        for each in (*roles.own_modifiers(obj), *obj.constraints):
            self.fields(each)
        for bone in obj.pose.bones if obj.pose else ():
            self.fields(bone, _PLACE)
            for constraint in bone.constraints:
                self.fields(constraint)
        if obj.type == "MESH":
            self.mesh(obj)


def digest(scene: Scene, solver: Object) -> str:
    """That of a solver's set-up as it is now."""
    bodies = roles.members(scene, solver)
    reader = _Reader([solver, *bodies])
    reader.add((scene.render.fps, scene.render.fps_base, roles.unit(scene, solver)))
    # A driven shape counts by its points alone, as its modifiers come after the result.
    driven = [obj for obj in roles.outputs(scene, solver) if obj not in bodies]
    for obj in reader.queue:
        if obj not in driven:
            reader.object(obj)
        elif obj.type == "MESH":
            reader.animation(obj)
            reader.fields(obj, _OBJECT)
            reader.add(meshes.points(obj.data))
    for holder, name in (pair for body in bodies for pair in sampling.map_names(body)):
        if holder.type == "MESH" and meshes.is_map(holder.data, name):
            reader.add(meshes.weights(holder, holder.data, name))
    return reader.hash.hexdigest()


def is_stale(scene: Scene, solver: Object) -> bool:
    """Whether it plays a cache of another set-up. Under a drag, this takes a tenth of the time."""
    files = filter(None, map(playback.cache_file, playback.players(solver)))
    baked = {own.read_text() for file in files if (own := file.with_name(FILE)).is_file()}
    if not baked:
        return False
    uid, start = solver.session_uid, time.monotonic()
    if uid not in _CURRENT and (uid not in _KNOWN or start >= _KNOWN[uid][1]):
        now, cost = digest(scene, solver), time.monotonic() - start
        _KNOWN[uid] = now, start + (10 * cost if bpy.context.region else 0)
        _CURRENT.add(uid)
    return baked != {_KNOWN[uid][0]}


def edited(*_: object) -> None:
    """Blender's handler for any edit, and for Undo."""
    _CURRENT.clear()


bpy.app.handlers.persistent(edited)
