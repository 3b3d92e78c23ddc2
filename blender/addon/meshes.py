"""Blender's meshes as arrays: points, triangles, maps and open edges."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils.kdtree import KDTree
from numpy.typing import NDArray

from . import playback
from .messages import RefusalError

Array = NDArray[Any]

# For each type of attribute that can be a map: its field, its width and its type.
_ATTRIBUTES: dict[str, tuple[str, int, type]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


def column(items: Any, field: str, width: int, dtype: type = np.float32) -> Array:
    """A field of each item of a collection, as rows."""
    values: Array = np.empty(len(items) * width, dtype)
    items.foreach_get(field, values)
    return values.reshape(-1, width)


def points(mesh: Mesh) -> Array:
    """Its vertices, in its object's coordinates."""
    return column(mesh.vertices, "co", 3, np.float32)


def triangles(mesh: Mesh) -> Array:
    """Its faces, cut as Blender draws them."""
    mesh.calc_loop_triangles()
    return column(mesh.loop_triangles, "vertices", 3, np.int32)


def is_map(mesh: Mesh, name: str) -> bool:
    """Whether it has an attribute of numbers by this name."""
    return name in mesh.attributes and mesh.attributes[name].data_type in _ATTRIBUTES


def weights(obj: Object, mesh: Mesh, name: str) -> Array:
    """A vertex group or an attribute of `obj`'s evaluated `mesh`: a number or a vector a vertex."""
    if name in obj.vertex_groups and name not in mesh.attributes:
        group, values = obj.vertex_groups[name].index, np.zeros(len(mesh.vertices))
        for vertex in mesh.vertices:
            values[vertex.index] = next((g.weight for g in vertex.groups if g.group == group), 0)
        return values
    if not is_map(mesh, name):
        raise RefusalError(
            f'"{obj.name}" has no vertex group, and no attribute of numbers, named "{name}". '
            "Add it, or clear the field that names it",
            obj,
        )
    attribute = mesh.attributes[name]
    rows = column(attribute.data, *_ATTRIBUTES[attribute.data_type]).astype(float)
    rows = _on_points(mesh, attribute.domain, rows)
    return rows if attribute.data_type == "FLOAT_VECTOR" else np.asarray(rows[:, :3].mean(axis=1))


def _on_points(mesh: Mesh, domain: str, rows: Array) -> Array:
    """For each vertex, the mean over the corners, faces or edges that it is in."""
    if domain == "POINT":
        return rows
    if domain == "EDGE":
        owners, rows = column(mesh.edges, "vertices", 2, np.int32).ravel(), rows.repeat(2, axis=0)
    else:
        owners = column(mesh.loops, "vertex_index", 1, np.int32).ravel()
    if domain == "FACE":
        rows = rows.repeat(column(mesh.polygons, "loop_total", 1, np.int32).ravel(), axis=0)
    sums = np.zeros((len(mesh.vertices), rows.shape[1]))
    np.add.at(sums, owners, rows)
    return np.asarray(sums / np.bincount(owners, minlength=len(sums)).clip(1)[:, None])


def _tree(places: Array) -> KDTree:
    tree = KDTree(len(places))
    for index, place in enumerate(places.tolist()):
        tree.insert(place, index)
    tree.balance()
    return tree


def _rim(faces: Array) -> Array:
    """The vertices of the edges that have one face."""
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)].astype(np.int64)
    ends = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges, counts = np.unique(ends[:, 0] << 32 | ends[:, 1], return_counts=True)
    return np.union1d(edges[counts == 1] >> 32, edges[counts == 1] & 0xFFFFFFFF)


def open_vertices(places: Array, faces: Array) -> list[int]:
    """The vertices around holes. Seams, where a file repeats vertices in one place, are closed."""
    rim, welded = _rim(faces), np.arange(len(places))
    tree, reach = _tree(places[rim]), 1e-6 * float(np.linalg.norm(np.ptp(places, axis=0)))
    for vertex in rim:
        near = tree.find_range(places[vertex].tolist(), reach)
        welded[vertex] = min((rim[index] for _, index, _ in near), default=vertex)
    return [int(vertex) for vertex in np.flatnonzero(np.isin(welded, _rim(welded[faces])))]


@contextmanager
def _stand_in(obj: Object) -> Iterator[Object]:
    """A visible copy with a mesh of its own, which is removed afterwards."""
    copy, mesh = obj.copy(), obj.data.copy()
    try:
        copy.data, copy.hide_viewport = mesh, False
        playback.detach(copy)
        bpy.context.scene.collection.objects.link(copy)
        yield copy
    finally:
        bpy.data.objects.remove(copy)
        bpy.data.meshes.remove(mesh)


def _origins(obj: Object, vertices: Sequence[int]) -> list[int]:
    """The object's own vertices from which its modifiers made these."""
    own = points(obj.data)
    if not obj.modifiers:
        return [vertex for vertex in vertices if vertex < len(own)]
    with _stand_in(obj) as copy:
        # Modifiers carry an attribute along, so it tells where a new vertex came from.
        origin = copy.data.attributes.new("pliant_origin", "FLOAT_VECTOR", "POINT")
        origin.data.foreach_set("vector", own.ravel())
        mesh = copy.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        if len(mesh.vertices) == len(own):
            return [vertex for vertex in vertices if vertex < len(own)]
        is_carried = "pliant_origin" in mesh.attributes
        places = weights(copy, mesh, "pliant_origin") if is_carried else points(mesh)
    tree = _tree(own)
    return [tree.find(places[vertex].tolist())[1] for vertex in vertices if vertex < len(places)]


def select(obj: Object, vertices: Sequence[int]) -> bool:
    """Selects just these vertices of its evaluated mesh, in its own. Returns whether it could."""
    mesh = obj.data
    if not vertices or obj.type != "MESH" or mesh.library or mesh.is_editmode or not mesh.vertices:
        return False
    chosen = np.zeros(len(mesh.vertices), bool)
    chosen[_origins(obj, vertices)] = True
    corners = chosen[column(mesh.loops, "vertex_index", 1, np.int32).ravel()]
    starts = column(mesh.polygons, "loop_start", 1, np.int32).ravel()
    # The attributes are made anew: writing to the old selection of edges can crash Blender 5.0.
    for name, domain, flags in [
        (".select_vert", "POINT", chosen),
        (".select_edge", "EDGE", chosen[column(mesh.edges, "vertices", 2, np.int32)].all(axis=1)),
        (".select_poly", "FACE", np.logical_and.reduceat(corners, starts)),
    ]:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
        if flags.any():
            mesh.attributes.new(name, "BOOLEAN", domain).data.foreach_set("value", flags)
    mesh.update()
    return True
