"""The panels of the Physics tab."""

import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import bpy
from bpy.types import Context, Object, Panel, UILayout

from . import cache, jobs, messages, playback, roles, sampling, schema, staleness

ICONS = {"INFO": "INFO", "WARNING": "ERROR", "ERROR": "CANCEL"}
# The keys of a body that are not about its contact.
SHAPE = ("element", "cell_size", "merge_distance", "density", "mass")
BODIES = ("DEFORMABLE", "RIGID")

Draw = Callable[[UILayout, Context, Object], None]
CLASSES: list[type] = []


def _role(obj: Object) -> str:
    if obj.pliant.is_solver:
        return "SOLVER"
    return str(obj.pliant.role) if obj.type == "MESH" else "NONE"


def _panel(label: str, *shown_for: str, is_open: bool = False) -> Callable[[Draw], Draw]:
    """Makes a function the panel of these roles, or with none the panel that holds the others."""

    def add(body: Draw) -> Draw:
        def poll(_: type, context: Context) -> bool:
            return bool(context.object) and (not shown_for or _role(context.object) in shown_for)

        def draw(panel: Panel, context: Context) -> None:
            panel.layout.use_property_split = True
            body(panel.layout, context, context.object)

        members = {
            "bl_label": label,
            "bl_space_type": "PROPERTIES",
            "bl_region_type": "WINDOW",
            "bl_context": "physics",
            "bl_options": set() if is_open else {"DEFAULT_CLOSED"},
            "poll": classmethod(poll),
            "draw": draw,
        }
        if shown_for:
            members["bl_parent_id"] = CLASSES[0].__name__
        CLASSES.append(type(f"PLIANT_PT{body.__name__}", (Panel,), members))
        return body

    return add


def _paragraph(layout: UILayout, context: Context, text: str, icon: str) -> None:
    pixels = context.region.width / context.preferences.system.ui_scale if context.region else 400
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(20, int((pixels - 80) / 6.5)))):
        column.label(text=line, icon="BLANK1" if number else icon)


def _optional(layout: UILayout, group: Any, name: str, label: str, otherwise: str) -> None:
    """A box, and the value if it is ticked. Otherwise the value would mislead, as it is unused."""
    column = layout.column(heading=label)
    row = column.row(align=True)
    row.use_property_decorate = False
    row.prop(group, f"use_{name}", text="")
    if not getattr(group, f"use_{name}"):
        note = row.row()
        note.active = False
        note.label(text=otherwise)
    elif getattr(group.bl_rna.properties[name], "is_array", False):
        column.prop(group, name, text=" ")
    else:
        row.prop(group, name, text="")
        row.prop_decorator(group, name)


def _map(layout: UILayout, group: Any, name: str, holder: Object) -> None:
    row, field = layout.row(align=True), f"{name}_map"
    row.use_property_decorate = False
    row.prop(group, field, text=" ", icon="GROUP_VERTEX", placeholder=f"Map on {holder.name}")
    if getattr(group, field):
        layout.prop(group, f"{name}_floor")


def _keys(layout: UILayout, obj: Object, table: str, names: Iterable[str] | None = None) -> None:
    group, holder = getattr(obj.pliant, table), sampling.painted(obj, table)
    for key in sampling.offered(obj)[table]:
        if names is not None and key.name not in names:
            continue
        column = layout.column(align=True)
        if key.is_optional:
            otherwise = "Preset's" if table == "material" and key.name != "model" else "Default"
            is_replaced = any(getattr(group, f"use_{rival}", False) for rival in key.rivals)
            _optional(column, group, key.name, key.label, "" if is_replaced else otherwise)
        else:
            column.prop(group, key.name)
        if key.is_mapped and holder and sampling.is_given(group, key):
            _map(column, group, key.name, holder)


@_panel("Pliant", is_open=True)
def _main(layout: UILayout, context: Context, obj: Object) -> None:
    own = obj.pliant
    if own.is_solver:
        column = layout.column(align=True)
        column.prop(own.world, "frame_start")
        column.prop(own.world, "frame_end")
        layout.prop(own.world, "substeps")
        _optional(layout, own.world, "unit", "Model Unit (m)", "Unit Scale")
        _keys(layout, obj, "world", ("model", "cell_size", "gravity"))
    elif obj.type == "MESH":
        layout.prop(own, "role")
    if _role(obj) in (*BODIES, "COLLIDER"):
        row = layout.row(align=True)
        row.prop(own, "solver")
        row.operator("pliant.add_solver", text="" if own.solver else "Add Solver", icon="ADD")
    elif not own.is_solver and not own.played_by:
        layout.operator("pliant.add_solver", icon="ADD")
    solver = roles.solver_of(obj)
    if solver:
        _bake(layout, context, solver)
    if solver and solver != obj:
        layout.operator("pliant.show", text="Solver Settings").object = solver.name


def _bake(layout: UILayout, context: Context, solver: Object) -> None:
    job, row = jobs.RUNNING.get(solver.session_uid), layout.row(align=True)
    if job:
        text = f"Frame {job.frames[job.done - 1]} of {job.frames[-1]}" if job.done else "Starting"
        row.progress(
            factor=job.done / len(job.frames), text="Stopping" if job.cancelled_at else text
        )
        row.operator("pliant.cancel", text="", icon="X").solver = solver.name
    else:
        text = "Resume Bake" if cache.can_resume(solver) else "Bake"
        row.operator("pliant.bake", text=text, icon="PHYSICS").solver = solver.name
        row.operator("pliant.clear", icon="TRASH").solver = solver.name
    if not bpy.data.filepath:
        _paragraph(layout, context, "Save the file before you bake", "INFO")
    file = playback.cache_file(context.object)
    if file and not file.is_file():
        _paragraph(layout, context, f"The cache {file} is missing. Bake again", "ERROR")
    elif (
        not job and context.mode in ("OBJECT", "POSE") and staleness.is_stale(context.scene, solver)
    ):
        _paragraph(layout, context, staleness.WARNING, "ERROR")
    for message in messages.LAST.get(solver.session_uid, []):
        box = layout.box()
        _paragraph(box, context, message.text, ICONS[message.level])
        if message.offers_driven:
            box.operator("pliant.make_driven").body = message.culprit
        elif message.culprit:
            text = "Show Vertices" if message.has_selection else f"Select {message.culprit}"
            show = box.operator("pliant.show", text=text)
            show.object, show.vertices = message.culprit, message.has_selection


@_panel("Result", "SOLVER", is_open=True)
def _result(layout: UILayout, context: Context, obj: Object) -> None:
    world = obj.pliant.world
    layout.prop(world, "show_stress")
    if world.show_stress:
        layout.prop(world, "stress_range")
        layout.label(text=f"Yellow is {world.stress_range or world.baked_stress:.4g} Pa")
        _paragraph(layout, context, "To see it, set Viewport Shading's Color to Attribute", "INFO")
    layout.operator("pliant.save_scene", icon="EXPORT").solver = obj.name


@_panel("Accuracy", "SOLVER")
def _accuracy(layout: UILayout, _: Context, obj: Object) -> None:
    _keys(layout, obj, "world", schema.TABLES["world"].keys() - {"model", "cell_size", "gravity"})
    layout.prop(obj.pliant.world, "threads")


@_panel("Multigrid", "SOLVER")
def _multigrid(layout: UILayout, _: Context, obj: Object) -> None:
    _keys(layout, obj, "multigrid")


@_panel("Shape", *BODIES, is_open=True)
def _shape(layout: UILayout, context: Context, obj: Object) -> None:
    layout.prop(obj.pliant.body, "driven")
    if not obj.pliant.body.driven and (movers := roles.point_movers(obj)):
        _paragraph(layout, context, str(roles.no_driven_shape(obj, movers)), "ERROR")
    layout.operator("pliant.make_driven")
    _keys(layout, obj, "body", SHAPE)
    layout.prop(obj.pliant.body, "allow_holes")


@_panel("Material", "DEFORMABLE", is_open=True)
def _material(layout: UILayout, _: Context, obj: Object) -> None:
    _keys(layout, obj, "material")


@_panel("Mesh Bone", "DEFORMABLE", is_open=True)
def _bone(layout: UILayout, _: Context, obj: Object) -> None:
    layout.prop(obj.pliant.bone, "object")
    layout.operator("pliant.make_bone", icon="BONE_DATA")
    if obj.pliant.bone.object:
        _keys(layout, obj, "bone")


@_panel("Target Shape", "DEFORMABLE")
def _target(layout: UILayout, _: Context, obj: Object) -> None:
    layout.prop(obj.pliant.target, "object")
    if obj.pliant.target.object:
        _keys(layout, obj, "target")


@_panel("Contact", *BODIES, "COLLIDER")
def _contact(layout: UILayout, _: Context, obj: Object) -> None:
    elsewhere = {*schema.MOTION, *SHAPE} if _role(obj) in BODIES else set()
    _keys(layout, obj, "body", schema.TABLES["body"].keys() - elsewhere)
    layout.prop(obj.pliant.body, "ignore")


@_panel("Motion and Load", *BODIES)
def _motion(layout: UILayout, _: Context, obj: Object) -> None:
    _keys(layout, obj, "body", schema.MOTION)
    layout.separator()
    _keys(layout, obj, "load")
    if _role(obj) == "DEFORMABLE":
        layout.prop_search(obj.pliant.load, "group", obj, "vertex_groups")


@_panel("Pin", "DEFORMABLE")
def _pin(layout: UILayout, _: Context, obj: Object) -> None:
    layout.prop_search(obj.pliant.pin, "group", obj, "vertex_groups")
    if obj.pliant.pin.group:
        layout.prop(obj.pliant.pin, "to")
        _keys(layout, obj, "pin")


@_panel("Joint", "RIGID")
def _joint(layout: UILayout, _: Context, obj: Object) -> None:
    layout.prop(obj.pliant.joint, "use")
    if obj.pliant.joint.use:
        layout.prop(obj.pliant.joint, "to")
        _keys(layout, obj, "joint")
        layout.label(text="Motor, in rad and N m for a hinge, or m and N for a slider")
        _keys(layout, obj, "motor")
