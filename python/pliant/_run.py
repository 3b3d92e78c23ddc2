"""Runs that are written to a folder."""

import os
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Self

from . import _native
from ._errors import Error, SceneError, SceneWarning
from ._progress import Progress
from ._readings import StepReport
from ._recording import Recording
from ._scene import Scene
from ._world import World


def mismatch(name: str, expected: str, found: object) -> SceneError:
    """The error for an argument of the wrong type."""
    kind = type(found).__name__
    return SceneError(f"{name}: expected {expected}, found a value of the type {kind}")


def as_scene(scene: Scene | str | os.PathLike[str]) -> Scene:
    """A scene, read from its file if need be."""
    if isinstance(scene, str | os.PathLike):
        return Scene.load(scene)
    if not isinstance(scene, Scene):
        raise mismatch("scene", "a pliant.Scene or a scene file's path", scene)
    return scene


def _flag(name: str, value: bool) -> bool:
    # The text "no" must not replace anyone's results.
    if value not in (True, False):
        raise mismatch(name, "True or False", value)
    return bool(value)


def _warn(texts: list[str]) -> None:
    for text in texts:
        warnings.warn(text, SceneWarning, stacklevel=3)


def run(
    scene: Scene | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    threads: int | None = None,
    overwrite: bool = False,
    resume: bool = False,
    checkpoint_interval: float = 60.0,
    report: bool = True,
    progress: bool | None = None,
) -> Recording:
    """Runs a scene or a scene file for its `duration` into the folder `out`, like `pliant run`.

    Earlier results in the folder are an error, unless `overwrite` replaces them or `resume` goes
    on from their checkpoint. One is saved every `checkpoint_interval` seconds of wall time, and at
    the end. `report` asks for `report.html`. By default, `progress` is shown in terminals and
    notebooks. Other Python threads go on meanwhile.

    Ctrl-C and a failed step raise as usual, once the files are complete up to the last good step.
    """
    flags = _flag("overwrite", overwrite), _flag("resume", resume), _flag("report", report)
    native = _native.Run(as_scene(scene)._native, out, threads, checkpoint_interval, *flags)
    try:
        folder = Path(out).absolute()
        _warn(native.warnings())
        steps, total, time = native.position()
        with Progress(total, "step", progress, steps) as bar:
            bar.show(steps, f"{time:.3f} s")
            while steps < total:
                native.advance()
                steps, total, time = native.position()
                bar.show(steps, f"{time:.3f} s")
    except BaseException:
        # The first error is the one to report.
        with suppress(Error):
            native.finish()
        raise
    _warn(native.finish())
    return Recording(folder)


class Recorder:
    """Writes the folder of `run` for a world that you step and set yourself.

    Use it in a `with` block, which completes the files however it is left, or call `finish`.
    """

    __slots__ = ("_folder", "_is_open", "_native")

    def __init__(
        self,
        world: World,
        out: str | os.PathLike[str],
        *,
        frame_rate: float | None = None,
        overwrite: bool = False,
    ) -> None:
        """Records the world as it is now, as the first frame in the folder `out`.

        `frame_rate` is by default the scene's; with neither, each record is a frame. Earlier
        results in the folder are an error, unless `overwrite` replaces them.
        """
        if not isinstance(world, World):
            raise mismatch("world", "a pliant.World", world)
        overwrite = _flag("overwrite", overwrite)
        self._native = _native.Recorder(world._native, out, frame_rate, overwrite)
        self._folder, self._is_open = Path(out).absolute(), True

    def step(self, n: int = 1, *, progress: bool = False) -> StepReport:
        """Takes `n` steps of the world, as `World.step` does, and records each."""
        with Progress(n, "step", progress) as bar:
            return StepReport(**self._native.step(n, bar.show))

    def record(self, report: StepReport | None = None) -> None:
        """Records the world as it is now: a row of the history, and a frame if one is due.

        `report` is what `World.step` returned; without it, the solver's work is left blank. A time
        that is recorded already is passed over, and an earlier one is refused.
        """
        if not isinstance(report, StepReport | None):
            raise mismatch("report", "what world.step() returns", report)
        self._native.record(report)

    def finish(self) -> Recording:
        """Completes the files, if that is still to do, and opens them."""
        _warn(self._close(True))
        return Recording(self._folder)

    def _close(self, is_whole: bool) -> list[str]:
        was_open, self._is_open = self._is_open, False
        return self._native.finish(is_whole) if was_open else []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            _warn(self._close(True))
            return
        with suppress(Error):
            self._close(False)

    def __repr__(self) -> str:
        return f"<pliant.Recorder into {str(self._folder)!r}>"
