"""The add-on's buttons, which scripts call as `bpy.ops.pliant`.

A class's docstring is its tooltip, and its methods are those that Blender calls.
"""
# ruff: noqa: D102

import time
from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy import props
from bpy.types import Context, Event, Object, Operator

from . import cache, jobs, making, messages, roles, sampling, scene_file
from .messages import RefusalError
from .scene_file import SceneFile

# How long frames are read before Blender gets to draw again.
SLICE_SECONDS = 0.05


def _name(description: str) -> Any:
    return props.StringProperty(description=description, options={"HIDDEN", "SKIP_SAVE"})


_SOLVER = {"solver": _name("The solver's name. Default: the active object's, or the only one")}
_BODY = {"body": _name("The body's name. Default: the active object")}


def _named(context: Context, name: str) -> Object | None:
    return context.scene.objects.get(name) if name else context.object


def _leave_edit_mode(context: Context) -> None:
    if context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")


class _Button(Operator):
    """Reports a refusal, and keeps it for the panel of the solver that was asked for."""

    bl_options: ClassVar = {"UNDO"}
    uid = 0

    def act(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        try:
            self.act(context)
        except (RefusalError, OSError) as refusal:
            return self.refuse(refusal)
        return {"FINISHED"}

    def refuse(self, refusal: Exception) -> set[str]:
        message = jobs.describe(refusal)
        messages.LAST[self.uid] = [message]
        self.report({"ERROR"}, message.text)
        return {"CANCELLED"}

    def find_solver(self, context: Context, when_idle: bool = True) -> Object:
        solver = roles.solver_of(_named(context, self.solver))
        solvers = [obj for obj in context.scene.objects if obj.pliant.is_solver]
        if solver is None and not self.solver and len(solvers) == 1:
            solver = solvers[0]
        if solver is None or solver not in solvers:
            raise RefusalError("There is no such solver in the scene. Select one, or add one")
        if when_idle and solver.session_uid in jobs.RUNNING:
            raise RefusalError(f'"{solver.name}" is baking. Wait for it, or cancel it')
        self.uid = solver.session_uid
        return solver

    def find_body(self, context: Context, *allowed: str) -> Object:
        body = _named(context, self.body)
        if body is None or body.type != "MESH" or body.pliant.role not in allowed:
            raise RefusalError(f"Select a mesh that is a {' or a '.join(allowed).lower()} body")
        if body.pliant.solver is None:
            raise RefusalError(f'"{body.name}" has no solver. Pick one, or add one', body)
        _leave_edit_mode(context)
        return body


class AddSolver(_Button):
    """Add a solver, and make the active body one of its own"""

    bl_idname, bl_label = "pliant.add_solver", "Add Solver"

    def act(self, context: Context) -> None:
        solver = making.solver(context.scene)
        if context.object and context.object.pliant.role != "NONE":
            context.object.pliant.solver = solver


class MakeBone(_Button):
    """Make a bone that lies under the skin of this mesh, and follows its animation"""

    bl_idname, bl_label = "pliant.make_bone", "Make Bone"
    __annotations__ = _BODY

    def act(self, context: Context) -> None:
        making.bone(context.scene, self.find_body(context, "DEFORMABLE"))


class MakeDriven(_Button):
    """Make a copy, with its modifiers applied, that receives the result and renders in its place"""

    bl_idname, bl_label = "pliant.make_driven", "Make Driven Shape"
    __annotations__ = _BODY

    def act(self, context: Context) -> None:
        body = self.find_body(context, "DEFORMABLE", "RIGID")
        making.driven(context.scene, body)
        shown = messages.LAST.get(body.pliant.solver.session_uid, [])
        shown[:] = [message for message in shown if not message.offers_driven]


class Bake(_Button):
    """Simulate the solver's frames in the background, from its checkpoint if nothing has changed"""

    bl_idname, bl_label = "pliant.bake", "Bake"
    __annotations__ = _SOLVER | {
        "wait": props.BoolProperty(
            description="From a script, return only when the bake has ended",
            default=True,
            options={"HIDDEN", "SKIP_SAVE"},
        )
    }

    def steps(self, context: Context) -> Generator[float, None, None]:
        solver = self.find_solver(context)
        cache.root()
        _leave_edit_mode(context)
        jobs.READING.add(self.uid)
        try:
            samples = yield from sampling.sample(context.scene, solver, to_play=True)
        finally:
            jobs.READING.discard(self.uid)
        jobs.Job(SceneFile(samples, "scene"))

    def act(self, context: Context) -> None:
        for _ in self.steps(context):
            pass
        if self.wait:
            jobs.RUNNING[self.uid].wait()
            for message in messages.LAST[self.uid]:
                self.report({message.level}, message.text)

    def invoke(self, context: Context, _: Event) -> set[str]:
        self.reading = self.steps(bpy.context)
        self.timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        """Reads the frames. It swallows all input, as the scene must not change meanwhile."""
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        until = time.monotonic() + SLICE_SECONDS
        try:
            for share in self.reading:
                if time.monotonic() > until:
                    text = f"Pliant is reading the animation: {share:.0%}. Esc cancels"
                    context.workspace.status_text_set(text)
                    return {"RUNNING_MODAL"}
        except (RefusalError, OSError) as refusal:
            self.cancel(context)
            return self.refuse(refusal)
        self.cancel(context)
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        self.reading.close()
        context.window_manager.event_timer_remove(self.timer)
        if context.workspace:
            context.workspace.status_text_set(None)


class Cancel(_Button):
    """Stop the bake at a checkpoint. The previous cache stays as it is"""

    bl_idname, bl_label = "pliant.cancel", "Cancel"
    bl_options: ClassVar = set()
    __annotations__ = _SOLVER

    def act(self, context: Context) -> None:
        job = jobs.RUNNING.get(self.find_solver(context, when_idle=False).session_uid)
        if job:
            job.cancel()


class Clear(_Button):
    """Delete the solver's cache and checkpoint from the disk, and remove the modifiers"""

    bl_idname, bl_label = "pliant.clear", "Clear Cache"
    __annotations__ = _SOLVER

    def invoke(self, context: Context, event: Event) -> Any:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, context: Context) -> None:
        cache.clear(self.find_solver(context))
        messages.LAST.pop(self.uid, None)


class SaveScene(_Button):
    """Write the solver's set-up as a scene file for the program pliant, with a folder of meshes"""

    bl_idname, bl_label = "pliant.save_scene", "Save Scene File"
    bl_options: ClassVar = set()
    __annotations__ = _SOLVER | {
        "filepath": props.StringProperty(subtype="FILE_PATH"),
        "check_existing": props.BoolProperty(default=True, options={"HIDDEN"}),
        "filter_glob": props.StringProperty(default="*.toml", options={"HIDDEN"}),
    }

    def invoke(self, context: Context, _: Event) -> set[str]:
        self.filepath = str(Path(bpy.data.filepath or "scene").with_suffix(".toml"))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _: Context) -> bool:
        before, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, ".toml")
        return bool(before != self.filepath)

    def act(self, context: Context) -> None:
        if not bpy.path.basename(self.filepath):
            raise RefusalError("Give the scene file a name")
        path = Path(bpy.path.abspath(bpy.path.ensure_ext(self.filepath, ".toml")))
        _leave_edit_mode(context)
        reading = sampling.sample(context.scene, self.find_solver(context), to_play=False)
        try:
            while True:
                next(reading)
        except StopIteration as end:
            scene = SceneFile(end.value, path.stem)
        scene_file.write(path.parent, scene.files)
        for text in scene.warnings:
            self.report({"WARNING"}, text)


class Show(_Button):
    """Select this object. If vertices are at fault, show them in Edit Mode"""

    bl_idname, bl_label = "pliant.show", "Show"
    __annotations__ = {
        "object": _name("The object's name"),
        "vertices": props.BoolProperty(options={"HIDDEN", "SKIP_SAVE"}),
    }

    def act(self, context: Context) -> None:
        obj = context.view_layer.objects.get(self.object)
        if obj is None:
            raise RefusalError(f'"{self.object}" is not in this view layer. Enable its collection')
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for other in context.selected_objects:
            other.select_set(False)
        obj.hide_viewport = False
        obj.hide_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj
        if self.vertices and obj.visible_get():
            context.tool_settings.mesh_select_mode = (True, False, False)
            bpy.ops.object.mode_set(mode="EDIT")


CLASSES = (AddSolver, MakeBone, MakeDriven, Bake, Cancel, Clear, SaveScene, Show)
