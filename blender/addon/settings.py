"""`Object.pliant`: all that the add-on keeps in a .blend file.

This is a file format. Names, the numbers of choices and starting values never change; anything
else that changes the meaning of a file raises `FORMAT`.
"""

from typing import Any

from bpy import props
from bpy.types import Collection, Context, Object, PropertyGroup

from . import playback, schema
from .schema import Key

FORMAT = 1
OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
ROLES = [
    ("NONE", "None", "Not simulated", 0),
    ("DEFORMABLE", "Deformable Body", "A closed mesh that bends, bulges and jiggles", 1),
    ("RIGID", "Rigid Body", "A closed mesh that moves as a whole", 2),
    ("COLLIDER", "Collider", "A mesh that moves or deforms as it is animated, and pushes", 3),
]
SELECTION = "whose vertices with a weight of 0.5 or more"


def _fixed(kind: Any, name: str, description: str, **options: Any) -> Any:
    """A property that takes no keyframes."""
    return kind(name=name, description=description, options=set(), override=OVERRIDABLE, **options)


def _mesh(name: str, description: str) -> Any:
    def is_other_mesh(group: PropertyGroup, other: Object) -> bool:
        return bool(other.type == "MESH" and other != group.id_data)

    return _fixed(props.PointerProperty, name, description, type=Object, poll=is_other_mesh)


def _value(key: Key, update: Any) -> Any:
    options: dict[str, Any] = {
        "name": key.label,
        "description": key.description,
        "default": key.start,
        "options": {"ANIMATABLE"} if key.is_animated else set(),
        "override": OVERRIDABLE,
        "update": update,
    }
    if key.kind == "boolean":
        return props.BoolProperty(**options)
    if key.kind == "choice":
        items = [(name, name.replace("_", " ").title(), "") for name in key.choices]
        return props.EnumProperty(items=items, **options)
    bounds = {"min": key.low, "max": key.high}
    number = int if key.kind == "integer" else float
    options |= {end: number(bound) for end, bound in bounds.items() if bound is not None}
    if key.kind == "integer":
        return props.IntProperty(**options)
    if key.size:
        subtype = "XYZ" if key.size == 3 else "NONE"
        return props.FloatVectorProperty(size=key.size, subtype=subtype, **options)
    is_small = key.unit in ("m", "s") or abs(key.start) < 0.1
    digits = 6 if 0 < key.start < 1e-4 else 4 if is_small else 2
    return props.FloatProperty(precision=digits, step=0.1 if is_small else 3, **options)


def _map_names(group: PropertyGroup, _context: Context, _text: str) -> list[str]:
    """What a map's field suggests: the groups and attributes of the bone, or else of the body."""
    obj = group.object if group.path_from_id() == "pliant.bone" else group.id_data
    if obj is None or obj.type != "MESH":
        return []
    own = [each for each in obj.data.attributes if not (each.is_internal or each.is_required)]
    return [each.name for each in (*obj.vertex_groups, *own)]


def _fields(key: Key) -> dict[str, Any]:
    """A key's value, the box that gives it, and its map."""
    switch = f"use_{key.name}"

    def tick(group: PropertyGroup, _: Context) -> None:
        if key.is_optional:
            setattr(group, switch, True)

    def untick_rivals(group: PropertyGroup, _: Context) -> None:
        for rival in key.rivals if getattr(group, switch) else ():
            if hasattr(group, rival):
                setattr(group, f"use_{rival}", False)

    fields = {key.name: _value(key, tick)}
    if key.is_optional:
        fields[switch] = _fixed(
            props.BoolProperty,
            f"Use {key.label}",
            f"Give this value. {key.description}",
            default=key.name in schema.TICKED_AT_FIRST,
            update=untick_rivals,
        )
    if key.is_mapped:
        fields[f"{key.name}_map"] = _fixed(
            props.StringProperty,
            "Map",
            "A vertex group or an attribute that multiplies the value at each vertex",
            search=_map_names,
            update=tick,
        )
        fields[f"{key.name}_floor"] = _fixed(
            props.FloatProperty,
            "Floor",
            "The share of the value that is left where the map is 0",
            min=0,
            max=1,
            subtype="FACTOR",
        )
    return fields


def _show_stress(group: PropertyGroup, _: Context) -> None:
    playback.show_stress(group.id_data)


_OWN_FIELDS: dict[str, dict[str, Any]] = {
    "world": {
        "frame_start": _fixed(
            props.IntProperty, "Frame Start", "The frame in which bodies are at rest", default=1
        ),
        "frame_end": _fixed(props.IntProperty, "End", "The last frame to bake", default=250),
        "substeps": _fixed(
            props.IntProperty,
            "Substeps",
            "Steps for each frame. More keep more of the jiggle, and take longer",
            default=2,
            min=1,
            soft_max=20,
        ),
        "use_unit": _fixed(
            props.BoolProperty, "Use Model Unit", "Give a unit in place of the scene's Unit Scale"
        ),
        "unit": _fixed(
            props.FloatProperty,
            "Model Unit (m)",
            "The length of one Blender unit. Default: the scene's Unit Scale",
            default=1,
            min=0,
            precision=4,
            update=lambda group, _: setattr(group, "use_unit", True),
        ),
        "threads": _fixed(
            props.IntProperty, "Threads", "0 is one for each core. It changes no result", min=0
        ),
        "show_stress": _fixed(
            props.BoolProperty,
            "Show Stress",
            "Give each baked deformable body a colour attribute named Stress",
            update=_show_stress,
        ),
        "stress_range": _fixed(
            props.FloatProperty,
            "Stress Range (Pa)",
            "The von Mises stress that is shown yellow. 0 takes it from the bake",
            min=0,
            update=_show_stress,
        ),
        "baked_stress": _fixed(props.FloatProperty, "Baked Stress (Pa)", "The range of the bake"),
    },
    "body": {
        "driven": _mesh("Driven Shape", "A mesh that receives the result in place of this one"),
        "ignore": _fixed(
            props.PointerProperty, "Ignore", "Bodies that it passes through", type=Collection
        ),
        "allow_holes": _fixed(
            props.BoolProperty, "Allow Holes", "Let the engine cover the holes of an open mesh"
        ),
    },
    "target": {"object": _mesh("Target Shape", "A mesh with the same vertices, which pulls each")},
    "bone": {"object": _mesh("Mesh Bone", "An animated mesh that pulls the material around it")},
    "pin": {
        "group": _fixed(props.StringProperty, "Vertices", f"A group {SELECTION} are held"),
        "to": _mesh("To", "The rigid body or collider that carries them. Default: the world"),
    },
    "load": {
        "group": _fixed(
            props.StringProperty, "Vertices", f"A group {SELECTION} bear it. Default: all"
        ),
    },
    "joint": {
        "use": _fixed(props.BoolProperty, "Joint", "Join this body, at its origin, to another"),
        "to": _mesh("To", "Another rigid body or a collider. Default: the world"),
    },
}


def _group(table: str) -> type:
    fields = dict(_OWN_FIELDS.get(table, {}))
    for key in schema.TABLES[table].values():
        fields |= _fields(key)
    return type(f"Pliant{table.title()}", (PropertyGroup,), {"__annotations__": fields})


def _enlist(own: PropertyGroup, context: Context) -> None:
    own.format = max(own.format, FORMAT)
    solvers = [other for other in context.scene.objects if other.pliant.is_solver]
    if own.role != "NONE" and own.solver is None and len(solvers) == 1:
        own.solver = solvers[0]


_GROUPS = {table: _group(table) for table in schema.TABLES}
_FIELDS = {
    "format": _fixed(props.IntProperty, "Format", "The version of these settings"),
    "is_solver": _fixed(props.BoolProperty, "Solver", "Whether it is a solver", update=_enlist),
    "role": _fixed(props.EnumProperty, "Role", "Its part in a bake", items=ROLES, update=_enlist),
    "solver": _fixed(
        props.PointerProperty,
        "Solver",
        "The solver that it belongs to",
        type=Object,
        poll=lambda _, other: other.pliant.is_solver,
    ),
    "played_by": _fixed(props.PointerProperty, "Played By", "Whose cache it plays", type=Object),
} | {
    table: props.PointerProperty(type=group, override=OVERRIDABLE)
    for table, group in _GROUPS.items()
}
Settings = type("PliantSettings", (PropertyGroup,), {"__annotations__": _FIELDS})
CLASSES = (*_GROUPS.values(), Settings)
