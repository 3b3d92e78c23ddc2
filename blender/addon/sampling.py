"""Steps through a solver's frames, and reads what Blender evaluates in each."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from . import meshes, playback, roles, schema
from .meshes import Array
from .messages import RefusalError


@dataclass
class Take:
    """An object over the frames. Its triangles and its maps are those of the first."""

    matrices: list[Array] = field(default_factory=list)
    points: list[Array] = field(default_factory=list)
    triangles: Array = field(default_factory=lambda: np.zeros((0, 3), int))
    maps: dict[str, Array] = field(default_factory=dict)
    values: dict[tuple[str, str], list[Any]] = field(default_factory=dict)
    # Whether it is a body that nothing pulls, and whose points move after the first frame.
    deforms: bool = False


@dataclass
class Samples:
    """All that a solver reads. Bodies and driven shapes have points in the first frame only."""

    solver: Object
    bodies: list[Object]
    frames: range
    rate: float
    unit: float
    takes: dict[Object, Take]


def offered(obj: Object) -> dict[str, list[schema.Key]]:
    """The keys of a solver or a body, by table."""
    return schema.OFFERED["SOLVER" if obj.pliant.is_solver else obj.pliant.role]


def is_given(group: Any, key: schema.Key) -> bool:
    """Whether the scene gets this key, or leaves it to the engine."""
    return not key.is_optional or bool(getattr(group, f"use_{key.name}"))


def painted(body: Object, table: str) -> Object | None:
    """The object that holds a table's maps: a bone's are on the bone, and all else on the body."""
    pulls = roles.pulls(body)
    if table in ("target", "bone") and table not in pulls:
        return None
    return pulls[table] if table == "bone" else body


@contextmanager
def unbaked(scene: Scene, solver: Object, objects: list[Object]) -> Iterator[None]:
    """Has Blender evaluate these objects, even hidden ones, and without the solver's own cache.

    A driven shape is evaluated without any modifier, as the result comes ahead of them all.
    """
    bodies, written = roles.members(scene, solver), roles.outputs(scene, solver)
    muted = [
        modifier
        for obj in {*written, *playback.players(solver)}
        for modifier in obj.modifiers
        if modifier.name in playback.MODIFIERS or (obj in written and obj not in bodies)
    ]
    with ExitStack() as undo:
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        for modifier in muted:
            undo.callback(setattr, modifier, "show_viewport", modifier.show_viewport)
            modifier.show_viewport = False
        # Blender skips a hidden object, unless a visible one depends on it.
        witness = bpy.data.objects.new("Pliant Witness", None)
        undo.callback(bpy.data.objects.remove, witness)
        scene.collection.objects.link(witness)
        driver = witness.driver_add("empty_display_size").driver
        driver.type = "MIN"
        for obj in objects:
            obj.update_tag()
            target = driver.variables.new().targets[0]
            target.id = obj
            target.data_path = "dimensions[0]" if obj.type == "MESH" else "empty_display_size"
        yield


def sample(scene: Scene, solver: Object, to_play: bool) -> Generator[float, None, Samples]:
    """Yields the share that is done after each frame. Closing it puts the scene back as it was."""
    roles.check(scene, solver)
    if to_play:
        roles.check_outputs(scene, solver)
    bodies, world = roles.members(scene, solver), solver.pliant.world
    followed = [obj for body in bodies for obj in roles.pulls(body).values()]
    followed += [body for body in bodies if body.pliant.role == "COLLIDER"]
    written = roles.outputs(scene, solver)
    takes = {obj: Take() for obj in (solver, *bodies, *followed, *written)}
    frames = range(world.frame_start, world.frame_end + 1)
    with unbaked(scene, solver, list(takes)):
        for done, frame in enumerate(frames):
            scene.frame_set(frame)
            graph = bpy.context.evaluated_depsgraph_get()
            if done == 0:
                _read_shapes(graph, takes, bodies)
            for obj, take in takes.items():
                evaluated = obj.evaluated_get(graph)
                take.matrices.append(np.array(evaluated.matrix_world, float))
                if obj == solver or obj in bodies:
                    _read_values(obj, evaluated.pliant, take)
                if obj in followed and done > 0:
                    _read_points(obj, evaluated.data, take, frame)
                elif obj in bodies and not (take.deforms or roles.pulls(obj)):
                    take.deforms = not np.array_equal(meshes.points(evaluated.data), take.points[0])
                if to_play and obj in bodies and obj in written:
                    _check_nodes(obj, evaluated.data)
            yield (done + 1) / len(frames)
    rate = scene.render.fps / roles.typed(scene.render.fps_base)
    return Samples(solver, bodies, frames, rate, roles.unit(scene, solver), takes)


def map_names(body: Object) -> Iterator[tuple[Object, str]]:
    """The groups and attributes that its settings name, each with the object that holds it."""
    for table, keys in offered(body).items():
        group, holder = getattr(body.pliant, table), painted(body, table)
        names = [
            getattr(group, f"{k.name}_map") for k in keys if k.is_mapped and is_given(group, k)
        ]
        if table in ("pin", "load") and body.pliant.role == "DEFORMABLE":
            names.append(group.group)
        yield from ((holder, name) for name in names if holder and name)


def _read_shapes(graph: Depsgraph, takes: dict[Object, Take], bodies: list[Object]) -> None:
    wanted = [pair for body in bodies for pair in map_names(body)]
    for obj, take in takes.items():
        if obj.type != "MESH":
            continue
        evaluated = obj.evaluated_get(graph)
        mesh = evaluated.data
        if not mesh.vertices:
            raise RefusalError(f'"{obj.name}" has no vertices in the first frame', obj)
        take.points.append(meshes.points(mesh))
        take.triangles = meshes.triangles(mesh)
        take.maps = {name: meshes.weights(obj, mesh, name) for own, name in wanted if own == obj}
    for body in bodies:
        _check_shapes(body, takes)


def _check_shapes(body: Object, takes: dict[Object, Take]) -> None:
    own = takes[body]
    if not len(own.triangles):
        raise RefusalError(f'"{body.name}" has no faces. A body needs a surface', body)
    if body.pliant.role != "COLLIDER" and not body.pliant.body.allow_holes:
        rim = meshes.open_vertices(own.points[0], own.triangles)
        if rim:
            raise RefusalError(
                f'"{body.name}" is an open mesh: {len(rim)} vertices lie around holes. '
                "Fill the holes, or tick Allow Holes to have them covered",
                body,
                rim,
            )
    for name, obj in roles.pulls(body).items():
        counts = len(takes[obj].points[0]), len(own.points[0])
        if (name == "target" or body.pliant.bone.use_inset) and counts[0] != counts[1]:
            raise RefusalError(
                f'The {name} "{obj.name}" has {counts[0]} vertices, but "{body.name}" has '
                f"{counts[1]}, with their modifiers. Animate a copy of the body, "
                "or use the mesh as a bone without Inset",
                obj if counts[0] > counts[1] else body,
                range(min(counts), max(counts)),
            )


def _read_values(obj: Object, evaluated: Any, take: Take) -> None:
    for table, keys in offered(obj).items():
        group = getattr(evaluated, table)
        for key in keys:
            values = take.values.setdefault((table, key.name), [])
            if key.is_animated or not values:
                value = getattr(group, key.name)
                values.append(tuple(value) if key.size else value)


def _read_points(obj: Object, mesh: Mesh, take: Take, frame: int) -> None:
    points, last = meshes.points(mesh), take.points[-1]
    if len(points) != len(last):
        raise RefusalError(
            f'"{obj.name}" goes from {len(last)} to {len(points)} vertices in frame {frame}. '
            "Turn off the modifier that changes their count over time",
            obj,
        )
    take.points.append(last if np.array_equal(points, last) else points)


def _check_nodes(body: Object, mesh: Mesh) -> None:
    nodes = [each.name for each in roles.own_modifiers(body) if each.type == "NODES"]
    if nodes and not np.array_equal(meshes.points(mesh), meshes.points(body.data)):
        raise roles.no_driven_shape(body, nodes)
