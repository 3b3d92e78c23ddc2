"""Pliant in Blender: marks objects, writes them as a scene, bakes it, and plays the result."""

import bpy

from . import jobs, operators, panels, settings, staleness

_CLASSES = (*settings.CLASSES, *operators.CLASSES, *panels.CLASSES)
_EDITS = ("depsgraph_update_post", "undo_post", "redo_post")


def register() -> None:
    """Called by Blender when the extension is enabled."""
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Object.pliant = bpy.props.PointerProperty(
        type=settings.Settings, override=settings.OVERRIDABLE
    )
    bpy.app.handlers.load_pre.append(jobs.stop_all)
    for event in _EDITS:
        getattr(bpy.app.handlers, event).append(staleness.edited)


def unregister() -> None:
    """Called by Blender when the extension is disabled. Running bakes stop at a checkpoint."""
    jobs.stop_all()
    bpy.app.handlers.load_pre.remove(jobs.stop_all)
    for event in _EDITS:
        getattr(bpy.app.handlers, event).remove(staleness.edited)
    del bpy.types.Object.pliant
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
