"""Bakes that are running, each in a process of its own, and what becomes of them."""

import json
import re
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from . import cache, meshes, messages, roles, staleness
from .messages import Message, NoDrivenShapeError, RefusalError
from .scene_file import SceneFile, slug

POLL_SECONDS = 0.25
# A cancelled bake that has not finished its frame by then is ended; its last checkpoint stands.
GRACE_SECONDS = 10.0
# Isolated, as Blender's own Python is, but with the folders of Blender's packages.
LAUNCH = (
    "import runpy, sys; sys.path[:0] = sys.argv[2:-1]; "
    "runpy.run_path(sys.argv[1], run_name='__main__')"
)
# The key of an error: its section, its body's name in quotes or bare, and the rest.
BODY_KEY = re.compile(r'(solid|rigid|pin|load|joint)\.(?:"((?:\\.|[^"])*)"|([\w-]+))(.*)')

# By the solver's `session_uid`, which unlike the object itself survives an undo.
RUNNING: dict[int, "Job"] = {}
# The solvers whose frames are being read. Nothing may change the scene meanwhile.
READING: set[int] = set()


def _find(uid: int) -> Object | None:
    return next((obj for obj in bpy.data.objects if obj.session_uid == uid), None)


def _package_folder(name: str) -> str:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise RefusalError(f"The package {name} is missing. Install the extension's zip again")
    return str(Path(spec.origin).parents[1])


def describe(refusal: Exception) -> Message:
    """The message for a refusal, with its vertices selected."""
    if not isinstance(refusal, RefusalError):
        return Message("ERROR", f"A file could not be written: {refusal}")
    obj = refusal.culprit
    has_selection = obj is not None and meshes.select(obj, refusal.vertices)
    text = str(refusal)
    if obj is not None and has_selection:
        text += f'. The vertices are selected in "{obj.name}"'
    offers = isinstance(refusal, NoDrivenShapeError)
    return Message("ERROR", text, obj.name if obj else "", has_selection, offers)


class Job:
    """A bake. It touches neither the file nor the old cache until every frame is done."""

    def __init__(self, scene: SceneFile) -> None:
        samples = scene.samples
        folders = [_package_folder(name) for name in ("pliant", "numpy")]
        self.solver, self.frames = samples.solver.session_uid, samples.frames
        self.folder, self.done = cache.baking(samples.solver), 0
        self.messages = [Message("WARNING", text) for text in scene.warnings]
        self.cancelled_at: float | None = None
        self._outcome: dict[str, Any] = {}
        self._noise: list[str] = []
        self._read = 0
        self._setup = staleness.digest(bpy.context.scene, samples.solver)
        self._bodies = {body.name_full: body.session_uid for body in samples.bodies}
        self._outputs = {
            slug(obj.name_full): (obj.session_uid, len(samples.takes[obj].points[0]))
            for obj in map(roles.output, samples.bodies)
            if obj
        }
        if any(job.folder == self.folder for job in RUNNING.values()):
            raise RefusalError("A bake is running under this solver's name. Wait for it to end")
        if cache.stage(scene):
            self.messages.append(Message("INFO", "The set-up had changed, so the bake began anew"))
        worker, threads = Path(__file__).with_name("worker.py"), samples.solver.pliant.world.threads
        with (self.folder / "events.log").open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-c", LAUNCH, str(worker), *folders, str(threads)],
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        RUNNING[self.solver] = self
        messages.LAST[self.solver] = self.messages
        if not bpy.app.timers.is_registered(poll):
            bpy.app.timers.register(poll, first_interval=POLL_SECONDS)

    def cancel(self) -> None:
        """Asks it to save a checkpoint and stop."""
        assert self.process.stdin is not None
        self.process.stdin.close()
        self.cancelled_at = self.cancelled_at or time.monotonic()

    def advance(self) -> bool:
        """Reads its progress, and says whether its process has ended."""
        if self.cancelled_at and time.monotonic() - self.cancelled_at > GRACE_SECONDS:
            self.process.kill()
        has_ended = self.process.poll() is not None
        with suppress(OSError), (self.folder / "events.log").open("rb") as log:
            log.seek(self._read)
            for line in log:
                if line.endswith(b"\n"):
                    self._read += len(line)
                    self._hear(line.decode(errors="replace").strip())
        return has_ended

    def wait(self) -> None:
        """Returns when it has ended and its result is in place. Ctrl-C cancels it."""
        try:
            while not self.advance():
                time.sleep(0.02)
        except KeyboardInterrupt:
            self.stop()
            raise
        self.finish()

    def stop(self) -> None:
        """Cancels it, and forgets it once it has ended."""
        self.cancel()
        while not self.advance():
            time.sleep(0.02)
        del RUNNING[self.solver]

    def _hear(self, line: str) -> None:
        try:
            event = dict(json.loads(line))
        except (TypeError, ValueError):
            self._noise.append(line)
            return
        self.done = event.get("done", event.get("resumed", self.done))
        if "resumed" in event:
            self.messages.append(Message("INFO", f"Resumed at frame {self.frames[self.done - 1]}"))
        if "warning" in event:
            self.messages.append(Message("WARNING", _plain(event["warning"])))
        if "error" in event or "finished" in event:
            self._outcome = event

    def finish(self) -> None:
        """Once its process has ended, puts its cache in place or says why not."""
        del RUNNING[self.solver]
        assert self.process.stdin is not None
        self.process.stdin.close()
        try:
            if "finished" in self._outcome:
                self._publish()
                text = f"Baked frames {self.frames[0]} to {self.frames[-1]}"
            elif self.cancelled_at and not self._outcome:
                text = "Cancelled. Bake again to go on from the last checkpoint"
            else:
                raise self._failure()
            self.messages.append(Message("INFO", text))
        except (RefusalError, OSError) as refusal:
            self.messages.append(describe(refusal))
            if not (self.folder / "checkpoint.pliant").exists():
                cache.discard(self.folder)

    def _publish(self) -> None:
        solver, outputs = _find(self.solver), {}
        for stem, (uid, count) in self._outputs.items():
            obj = outputs[stem] = _find(uid)
            if obj is None or len(obj.data.vertices) != count:
                raise RefusalError("A mesh was edited or deleted during the bake. Bake again", obj)
        if solver is None:
            raise RefusalError("The solver was deleted during the bake")
        (self.folder / "cache" / staleness.FILE).write_text(self._setup)
        solver.pliant.world.baked_stress = self._outcome["stress"]
        cache.publish(solver, self.folder, outputs, self.frames[0])

    def _failure(self) -> RefusalError:
        if not self._outcome:
            cause = self._noise[-1] if self._noise else f"exit status {self.process.returncode}"
            return RefusalError(f"The bake ended early ({cause}). Bake again to resume it")
        text, names = _plain(self._outcome["error"]), self._outcome["bodies"]
        path = BODY_KEY.match(self._outcome["key"] or "")
        if path:
            names = [path[3] or re.sub(r"\\(.)", r"\1", path[2])]
            words = re.sub(r"[._]", " ", f"{path[1]}{path[4]}").removeprefix("solid ")
            text = f'"{names[0]}", {words}{text.removeprefix(path[0])}'
            if path[4].endswith(".map"):
                text += ". Paint the map there, or raise its Floor"
        if self.done:
            text = f"After frame {self.frames[self.done - 1]}, {text}"
        obj = _find(self._bodies.get(names[0], 0)) if names else None
        if obj and path and path[4].startswith(".bone"):
            obj = obj.pliant.bone.object
        return RefusalError(text, obj, self._outcome["vertices"])


def _plain(text: str) -> str:
    """The engine's message without its quotation of the scene file, which the user never saw."""
    remedy = text.partition("\n  help: ")[2]
    cause = text.partition("\n")[0]
    return (f"{cause}. {remedy[:1].upper()}{remedy[1:]}" if remedy else cause).replace("`", '"')


def poll() -> float | None:
    """Blender's timer: follows each bake, and finishes those that have ended."""
    is_busy = READING or bpy.app.is_job_running("RENDER")
    for job in list(RUNNING.values()):
        if job.advance() and not is_busy:
            job.finish()
            if bpy.ops.ed.undo_push.poll():
                bpy.ops.ed.undo_push(message="Pliant Bake")
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "PROPERTIES":
                area.tag_redraw()
    return POLL_SECONDS if RUNNING else None


def stop_all(*_: object) -> None:
    """Stops every bake at a checkpoint, as its file is about to close."""
    for job in RUNNING.values():
        job.cancel()
    for job in list(RUNNING.values()):
        job.stop()
    messages.LAST.clear()
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)


bpy.app.handlers.persistent(stop_all)
