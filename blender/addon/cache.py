"""A solver's folders beside the .blend file: its cache, and the bake that will replace it.

    NAME_pliant/SOLVER/          the point caches that play
    NAME_pliant/SOLVER.baking/   a scene, a checkpoint and the frames so far

Nothing is deleted outside `NAME_pliant`, so a copy of a file never harms the original's cache.
"""

import hashlib
import json
import shutil
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from . import playback, roles, scene_file
from .messages import RefusalError
from .scene_file import SceneFile, npy, slug


def root() -> Path:
    """The folder of all of this file's caches."""
    if not bpy.data.filepath:
        raise RefusalError("Save the file first: the cache is kept in a folder beside it")
    file = Path(bpy.data.filepath)
    return file.with_name(f"{file.stem}_pliant")


def _played(objects: list[Object]) -> set[Path]:
    return {file.parent for file in map(playback.cache_file, objects) if file}


def folder(solver: Object) -> Path:
    """Where its cache goes. A solver that once had its name may still play from there."""
    others = _played([obj for obj in bpy.data.objects if obj.pliant.played_by != solver])
    own = root() / slug(solver.name_full)
    while own.resolve() in others:
        own = own.with_name(f"{own.name}_")
    return own


def baking(solver: Object) -> Path:
    """Where its bake runs."""
    return root() / f"{slug(solver.name_full)}.baking"


def can_resume(solver: Object) -> bool:
    """Whether a bake was left at a checkpoint."""
    return bool(bpy.data.filepath) and (baking(solver) / "checkpoint.pliant").is_file()


def stage(scene: SceneFile) -> bool:
    """Fills the bake's folder, and says whether a checkpoint of another set-up had to go."""
    samples, files, entries = scene.samples, dict(scene.files), []
    for body in filter(roles.output, samples.bodies):
        obj = roles.output(body)
        assert obj is not None
        take, stem, is_rigid = samples.takes[obj], slug(obj.name_full), body.pliant.role == "RIGID"
        files[f"{stem}.to_local.npy"] = npy(np.linalg.inv(np.array(take.matrices)))
        if is_rigid:
            points = scene.poses[body].own(take.matrices[0], take.points[0])
            files[f"{stem}.points.npy"] = npy(points.astype(float))
        count = len(take.points[0])
        entries += [{"body": body.name_full, "stem": stem, "vertices": count, "is_rigid": is_rigid}]
    plan = {
        "engine": metadata.version("pliant"),
        "frames": len(samples.frames),
        "substeps": samples.solver.pliant.world.substeps,
        "unit": samples.unit,
        "outputs": entries,
    }
    files["plan.json"] = json.dumps(plan).encode()
    sums = "".join(f"{hashlib.sha256(own).hexdigest()}  {name}\n" for name, own in files.items())
    place, had_checkpoint = baking(samples.solver), can_resume(samples.solver)
    with suppress(OSError):
        if had_checkpoint and (place / "inputs.sha256").read_bytes() == sums.encode():
            scene_file.write(place, files)
            return False
    if place.exists():
        shutil.rmtree(place)
    scene_file.write(place, files | {"inputs.sha256": sums.encode()})
    return had_checkpoint


def publish(solver: Object, place: Path, outputs: dict[str, Object], first_frame: int) -> None:
    """Puts the finished caches of `place` where the old ones were, for the outputs to play."""
    own, previous, before = folder(solver), place / "previous", playback.players(solver)
    own.parent.mkdir(exist_ok=True)
    if own.exists():
        own.rename(previous)
    try:
        (place / "cache").rename(own)
    except OSError:
        if previous.exists():
            previous.rename(own)
        raise
    old = _played([*before, *outputs.values()])
    for obj in before:
        playback.detach(obj)
    for stem, obj in outputs.items():
        playback.attach(obj, solver, own / f"{stem}.pc2", first_frame)
    playback.show_stress(solver)
    discard(place)
    _discard_unplayed(old)


def clear(solver: Object) -> None:
    """Removes its modifiers, its cache and any unfinished bake."""
    players = playback.players(solver)
    old = _played(players)
    for obj in players:
        playback.detach(obj)
    if bpy.data.filepath:
        discard(baking(solver))
        _discard_unplayed(old | {folder(solver).resolve()})


def discard(place: Path) -> None:
    """Deletes a solver's folder, and the folder of all caches if that is then empty."""
    shutil.rmtree(place, ignore_errors=True)
    with suppress(OSError):
        place.parent.rmdir()


def _discard_unplayed(places: set[Path]) -> None:
    for place in places - _played(list(bpy.data.objects)):
        if place.parent == root().resolve():
            discard(place)
