"""The keys that the add-on offers, read from the engine's JSON Schema.

Types, units, ranges, defaults and descriptions all come from the schema, and the engine does the
checking. This module only says which keys Blender's own data stands for, and where a field starts
when the engine has no fixed default.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Node = dict[str, Any]

# Taken from the objects and from the solver's frame range.
SUPPLIED = {
    *("time_step", "duration", "frame_rate", "mesh_unit"),
    *("scale", "rotation", "position", "kinematic", "anchor"),
}
# A .blend file leaves out a field that was never edited, so none of these may ever change.
STARTS: dict[str, Any] = {
    "element": "grid",
    "preset": "soft_tissue",
    "type": "hinge",
    "cell_size": 0.025,
    "thickness": 0.001,
    "merge_distance": 1e-6,
    "distance_field": 0.01,
    "contact_stiffness": 1e7,
    "gravity": (0, 0, -9.81),
    "young": 1e4,
    "poisson": 0.45,
    "lambda": 31000,
    "mu": 3450,
    "density": 1060,
    "yield_strength": 5e4,
    "inset": 0.03,
    "stiffness": 100,
    "frequency": 15,
    "levels": 3,
    "smoother_damping": 0.3,
    "smoothing_iterations": 2,
    "bottom_iterations": 20,
    "axis": (0, 0, 1),
    "limits": (-1, 1),
}
ALWAYS_GIVEN = {"element", "preset", "type"}
TICKED_AT_FIRST = {"frequency", "axis"}
# Ways to say one thing. Ticking a key of one way unticks those of the others.
RIVALS = [
    [{"young", "poisson"}, {"lambda", "mu"}],
    [{"density"}, {"mass"}],
    [{"stiffness"}, {"frequency"}],
    [{"force"}, {"torque"}, {"pressure"}],
    [{"speed"}, {"position"}, {"effort"}],
]
LABELS = {"young": "Young's Modulus", "poisson": "Poisson's Ratio"}


@dataclass(frozen=True)
class Key:
    """A key of the scene that holds a number, a vector, a boolean or a choice."""

    name: str
    kind: str
    size: int
    choices: tuple[str, ...]
    low: float | None
    high: float | None
    unit: str
    description: str
    start: Any
    is_optional: bool
    is_animated: bool
    is_mapped: bool

    @property
    def label(self) -> str:
        """Its name in a panel, with its unit."""
        name = LABELS.get(self.name, self.name.replace("_", " ").title())
        unit = self.unit.replace("^2", "²").replace("^3", "³")
        return f"{name} ({unit})" if unit else name

    @property
    def rivals(self) -> set[str]:
        """The keys that cannot be given with it."""
        ways = next((ways for ways in RIVALS if any(self.name in way for way in ways)), [])
        return {name for way in ways if self.name not in way for name in way}


def _forms(node: Node) -> Iterator[Node]:
    if "anyOf" not in node:
        yield node
    for form in node.get("anyOf", []):
        yield from _forms(form)


def _table(node: Node) -> Node:
    return next(dict(form["properties"]) for form in _forms(node) if "properties" in form)


def _kind(form: Node) -> str | None:
    if "enum" in form:
        return "choice"
    if form.get("type") == ["number", "string"]:
        return "number"
    return str(form["type"]) if form.get("type") in ("boolean", "integer") else None


def _default(description: str) -> Any:
    """The default, where the description gives it as a plain value."""
    found = re.search(r"Default: (.*?)(, which .*)?\.$", description)
    try:
        return json.loads(found[1].strip("`")) if found else None
    except ValueError:
        return None


def _key(name: str, node: Node) -> Key | None:
    forms = list(_forms(node))
    size = forms[0].get("maxItems", 0)
    item = forms[0]["items"] if size else forms[0]
    kind = _kind(item)
    if kind is None:
        return None
    description, _, unit = node["description"].partition(" A bare number is in ")
    default, choices = _default(description), tuple(item.get("enum", ()))
    plain = choices[0] if choices else (0,) * size if size else 1
    key = Key(
        name=name,
        kind=kind,
        size=size,
        choices=choices,
        low=item.get("exclusiveMinimum", item.get("minimum")),
        high=item.get("exclusiveMaximum", item.get("maximum")),
        unit=unit.removesuffix("."),
        description=re.sub(r'[`"]', "", description).removesuffix("."),
        start=STARTS.get(name, plain) if default is None else default,
        is_optional=default is None and name not in ALWAYS_GIVEN,
        is_animated=any("keys" in form.get("properties", ()) for form in forms),
        is_mapped=any("map" in form.get("properties", ()) for form in forms),
    )
    if name in ALWAYS_GIVEN:
        key = replace(key, description=key.description.partition(". Default:")[0])
    return replace(key, is_optional=True) if key.rivals else key


def _keys(table: Node, without: set[str] = SUPPLIED) -> dict[str, Key]:
    keys = (_key(name, node) for name, node in table.items() if name not in without)
    return {key.name: key for key in keys if key}


_SCENE = json.loads(Path(__file__).with_name("scene.schema.json").read_bytes())["properties"]
_SOLID, _RIGID, _PIN, _LOAD, _JOINT = (
    _table(_SCENE[section]["additionalProperties"])
    for section in ("solid", "rigid", "pin", "load", "joint")
)
_MATERIAL = _keys(_table(_SOLID["material"]))
_MODEL = _MATERIAL["model"]
_OWN_MODEL = _MODEL.description.partition("Default:")[0] + "Default: the solver's"

# Each table is a group of properties: `object.pliant.bone.stiffness`.
TABLES: dict[str, dict[str, Key]] = {
    "world": {"model": _MODEL} | _keys(_table(_SCENE["world"])),
    "multigrid": _keys(_table(_SOLID["multigrid"])),
    "body": _keys(_SOLID, SUPPLIED | {"material"}) | _keys(_RIGID),
    "material": _MATERIAL | {"model": replace(_MODEL, is_optional=True, description=_OWN_MODEL)},
    "target": _keys(_table(_SOLID["target"])),
    "bone": _keys(_table(_SOLID["bone"])),
    "pin": _keys(_PIN),
    "load": _keys(_LOAD),
    "joint": _keys(_JOINT),
    "motor": _keys(_table(_JOINT["motor"]), set()),
}
MOTION = ("velocity", "angular_velocity", "gravity", "external_force")
_TABLES_OF = {
    "SOLVER": ("world", "multigrid"),
    "DEFORMABLE": ("body", "material", "target", "bone", "pin", "load"),
    "RIGID": ("body", "load", "joint", "motor"),
    "COLLIDER": ("body",),
}


def _offered(role: str, table: str) -> list[Key]:
    keys = TABLES[table].values()
    if role == "DEFORMABLE" and table == "body":
        return [key for key in keys if key.name in _SOLID]
    if role not in ("RIGID", "COLLIDER"):
        return list(keys)
    idle = {"self_contact", "pressure"}
    if role == "COLLIDER":
        idle |= {*MOTION, "density", "mass"}
    return [
        replace(key, is_mapped=False) if key.name in MOTION else key
        for key in keys
        if key.name not in idle and (table != "body" or key.name in _RIGID)
    ]


# For a solver and for each role, the keys that have an effect, by table.
OFFERED = {
    role: {table: _offered(role, table) for table in tables} for role, tables in _TABLES_OF.items()
}
