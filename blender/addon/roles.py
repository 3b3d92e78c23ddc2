"""Which objects a solver reads and writes, and whether they fit together."""

import numpy as np
from bpy.types import Modifier, Object, Scene

from . import playback
from .messages import NoDrivenShapeError, RefusalError
from .settings import FORMAT

# Modifiers that leave every point as it is. Geometry nodes may, so they are judged by their result.
KEEP_POINTS = {
    *("COLLISION", "DATA_TRANSFER", "NODES", "NORMAL_EDIT", "PARTICLE_SYSTEM", "TRIANGULATE"),
    *("UV_PROJECT", "UV_WARP", "WEIGHTED_NORMAL"),
    *("VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY"),
}


def typed(value: float) -> float:
    """The number that was typed into a field of single precision: 0.45, not 0.449999988."""
    return float(str(np.float32(value)))


def unit(scene: Scene, solver: Object) -> float:
    """The length of a Blender unit, m."""
    if solver.pliant.world.use_unit:
        return typed(solver.pliant.world.unit)
    return 1.0 if scene.unit_settings.system == "NONE" else typed(scene.unit_settings.scale_length)


def solver_of(obj: Object | None) -> Object | None:
    """The solver that an object is, belongs to, or plays."""
    if obj is None or obj.pliant.is_solver:
        return obj
    return obj.pliant.played_by if obj.pliant.role == "NONE" else obj.pliant.solver


def members(scene: Scene, solver: Object) -> list[Object]:
    """Its bodies and colliders, in an order that does not depend on their collections."""
    own = (
        obj for obj in scene.objects if obj.pliant.role != "NONE" and obj.pliant.solver == solver
    )
    return sorted(own, key=lambda obj: obj.name_full)


def pulls(body: Object) -> dict[str, Object]:
    """Its target shape and its mesh bone, where it has them."""
    both = {"target": body.pliant.target.object, "bone": body.pliant.bone.object}
    return {name: obj for name, obj in both.items() if obj and body.pliant.role == "DEFORMABLE"}


def output(body: Object) -> Object | None:
    """The object that receives its result. A collider has none."""
    return None if body.pliant.role == "COLLIDER" else body.pliant.body.driven or body


def outputs(scene: Scene, solver: Object) -> list[Object]:
    """The objects that receive a solver's results."""
    return [obj for obj in map(output, members(scene, solver)) if obj]


def own_modifiers(obj: Object) -> list[Modifier]:
    """Those that the user added, and that are on in the viewport or in renders."""
    enabled = (each for each in obj.modifiers if each.show_viewport or each.show_render)
    return [each for each in enabled if each.name not in playback.MODIFIERS]


def point_movers(obj: Object) -> list[str]:
    """The names of whatever moves its points, or changes their count, after a cache would."""
    names = [each.name for each in own_modifiers(obj) if each.type not in KEEP_POINTS]
    if obj.parent and obj.parent_type in ("ARMATURE", "LATTICE"):
        names.insert(0, f"its parent {obj.parent.name}")
    return names


def no_driven_shape(body: Object, movers: list[str]) -> NoDrivenShapeError:
    """The refusal of a body whose modifiers would act on its result a second time."""
    return NoDrivenShapeError(
        f'"{body.name}" has modifiers that move its points or change their count '
        f"({', '.join(movers)}), so its result must go to a driven shape. "
        "Press Make Driven Shape, or pick one",
        body,
    )


def check(scene: Scene, solver: Object) -> None:
    """Refuses a set-up that cannot be written as a scene. The engine checks the rest."""
    bodies, world = members(scene, solver), solver.pliant.world
    for obj in (solver, *bodies):
        if obj.pliant.format > FORMAT:
            text = f'"{obj.name}" was set up by a newer Pliant add-on. Install that one'
            raise RefusalError(text, obj)
    if not outputs(scene, solver):
        raise RefusalError(
            f'"{solver.name}" has nothing to simulate. '
            "In the Physics tab of a mesh, make it a deformable or a rigid body of this solver"
        )
    if world.frame_end <= world.frame_start:
        raise RefusalError("The solver's End must come after its Frame Start", solver)
    if unit(scene, solver) <= 0:
        raise RefusalError("The solver's Model Unit must be above 0", solver)
    if scene.render.frame_map_old != scene.render.frame_map_new:
        raise RefusalError("Time Stretching is on. In the Output tab, make Old and New equal")
    for body in bodies:
        for obj in filter(None, (body, *pulls(body).values(), output(body))):
            if obj.type != "MESH":
                raise RefusalError(f'"{obj.name}" is not a mesh. Convert it to one', obj)
            if scene not in obj.users_scene:
                text = f'"{body.name}" uses "{obj.name}", which is not in the scene. Pick another'
                raise RefusalError(text, body)
        for name, obj in pulls(body).items():
            if obj in bodies and output(obj):
                text = f'"{obj.name}" is both a {name} and a body. Set its Role to None'
                raise RefusalError(text, obj)


def check_outputs(scene: Scene, solver: Object) -> None:
    """Refuses a set-up whose results have nowhere to go."""
    bodies, written = members(scene, solver), outputs(scene, solver)
    read = [obj for body in bodies for obj in (body, *pulls(body).values())]
    for body in bodies:
        obj = output(body)
        if obj is None:
            continue
        if obj == body and point_movers(body):
            raise no_driven_shape(body, point_movers(body))
        if obj.library:
            text = f'"{obj.name}" is linked, so it cannot take a modifier. Make it local'
            raise RefusalError(text, obj)
        other = obj.pliant.played_by
        is_taken = (
            other not in (None, solver) and other.users_scene and obj in outputs(scene, other)
        )
        if is_taken or written.count(obj) > 1 or (obj != body and obj in read):
            text = f'"{obj.name}" would have two uses. Give "{body.name}" a driven shape of its own'
            raise RefusalError(text, body)
        is_rigged = obj.parent and obj.parent_type == "ARMATURE"
        if is_rigged or any(each.type == "ARMATURE" for each in own_modifiers(obj)):
            raise RefusalError(
                f'The driven shape "{obj.name}" has an armature, which would pose the result a '
                "second time. Apply it in the solver's first frame, or press Make Driven Shape",
                obj,
            )
