"""The modifiers that play a cache. All are Blender's own, so a file renders without the add-on.

Stress reaches a mesh as a second point cache, whose x is the stress. Geometry nodes keep that as
attributes, and the cache of positions then puts the points back:

    Pliant Stress Cache, Pliant Stress, Pliant Cache, the user's modifiers
"""

from pathlib import Path

import bpy
from bpy.types import Modifier, NodeTree, Object

MODIFIERS = STRESS_CACHE, STRESS, CACHE = "Pliant Stress Cache", "Pliant Stress", "Pliant Cache"
COLOUR = "Stress"
# Viridis, which colour-blind people can read, in linear light.
RAMP = [
    (0.058, 0.0, 0.089),
    (0.044, 0.084, 0.258),
    (0.015, 0.283, 0.262),
    (0.112, 0.584, 0.122),
    (0.982, 0.799, 0.019),
]


def players(solver: Object) -> list[Object]:
    """The objects that play this solver's cache."""
    own = (obj for obj in bpy.data.objects if obj.pliant.played_by == solver)
    return [obj for obj in own if CACHE in obj.modifiers]


def cache_file(obj: Object) -> Path | None:
    """The file that it plays."""
    if CACHE not in obj.modifiers:
        return None
    return Path(bpy.path.abspath(obj.modifiers[CACHE].filepath, library=obj.library)).resolve()


def attach(obj: Object, solver: Object, file: Path, first_frame: int) -> None:
    """Makes it play a cache, ahead of its own modifiers."""
    detach(obj)
    _add_cache(obj, CACHE, bpy.path.relpath(str(file)).replace("\\", "/"), first_frame)
    obj.pliant.played_by = solver


def detach(obj: Object) -> None:
    """Takes all of the add-on's modifiers off it."""
    _hide_stress(obj)
    _remove(obj, CACHE)
    obj.pliant.played_by = None


def show_stress(solver: Object) -> None:
    """Adds or removes the colours of stress, as the solver's settings say."""
    world = solver.pliant.world
    for obj in players(solver):
        _hide_stress(obj)
        cache = obj.modifiers[CACHE]
        path = cache.filepath.removesuffix(".pc2") + ".stress.pc2"
        # Blender lets no geometry nodes come before a Multiresolution modifier.
        is_sculpted = any(each.type == "MULTIRES" for each in obj.modifiers)
        if world.show_stress and not is_sculpted and Path(bpy.path.abspath(path)).is_file():
            nodes = _add_first(obj, STRESS, "NODES")
            nodes.node_group = _stress_nodes()
            socket = nodes.node_group.interface.items_tree["Range"]
            nodes[socket.identifier] = world.stress_range or world.baked_stress or 1.0
            _add_cache(obj, STRESS_CACHE, path, cache.frame_start)
            if not obj.data.library:
                # The viewport's solid shading shows the active colours.
                obj.data.attributes.active_color_name = COLOUR


def _hide_stress(obj: Object) -> None:
    attributes = obj.data.attributes
    if STRESS in obj.modifiers and attributes.active_color_name == COLOUR:
        attributes.active_color_name = attributes.default_color_name
    _remove(obj, STRESS_CACHE, STRESS)


def _remove(obj: Object, *names: str) -> None:
    for name in names:
        if name in obj.modifiers:
            obj.modifiers.remove(obj.modifiers[name])


def _add_first(obj: Object, name: str, kind: str) -> Modifier:
    modifier = obj.modifiers.new(name, kind)
    modifier.show_in_editmode = modifier.show_expanded = False
    obj.modifiers.move(obj.modifiers.find(name), 0)
    return modifier


def _add_cache(obj: Object, name: str, path: str, first_frame: float) -> None:
    cache = _add_first(obj, name, "MESH_CACHE")
    cache.cache_format, cache.filepath, cache.frame_start = "PC2", path, first_frame


def _stress_nodes() -> NodeTree:
    """Keeps each point's x as `von_mises`, and as the colour `Stress`."""
    if (STRESS, None) in bpy.data.node_groups:
        return bpy.data.node_groups[STRESS, None]
    tree = bpy.data.node_groups.new(STRESS, "GeometryNodeTree")
    tree.is_modifier = True
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Range", in_out="INPUT", socket_type="NodeSocketFloat")
    kinds = [
        *("NodeGroupInput", "GeometryNodeInputPosition", "ShaderNodeSeparateXYZ"),
        *("ShaderNodeMath", "ShaderNodeValToRGB"),
        *("GeometryNodeStoreNamedAttribute", "GeometryNodeStoreNamedAttribute", "NodeGroupOutput"),
    ]
    nodes = [tree.nodes.new(kind) for kind in kinds]
    for column, node in enumerate(nodes):
        node.location = (280 * column, -200 if 1 <= column <= 4 else 0)
    given, position, stress, share, ramp, number, colour, result = nodes
    share.operation, colour.data_type = "DIVIDE", "FLOAT_COLOR"
    number.inputs["Name"].default_value, colour.inputs["Name"].default_value = "von_mises", COLOUR
    for stop in range(1, len(RAMP) - 1):
        ramp.color_ramp.elements.new(stop / (len(RAMP) - 1))
    for element, value in zip(ramp.color_ramp.elements, RAMP, strict=True):
        element.color = (*value, 1)
    for source, sink in [
        (position.outputs[0], stress.inputs[0]),
        (stress.outputs[0], share.inputs[0]),
        (given.outputs[1], share.inputs[1]),
        (share.outputs[0], ramp.inputs[0]),
        (stress.outputs[0], number.inputs["Value"]),
        (ramp.outputs[0], colour.inputs["Value"]),
        (given.outputs[0], number.inputs[0]),
        (number.outputs[0], colour.inputs[0]),
        (colour.outputs[0], result.inputs[0]),
    ]:
        tree.links.new(source, sink)
    return tree
