"""One row of a sweep, as a worker runs it."""

import os
import pickle
import tempfile
import traceback
import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import Error, MeshError, SceneError, SceneWarning, StepError
from ._native import VERSION
from ._recording import Recording
from ._run import run
from ._world import World

RESERVED = ("warnings", "error")


class SweepRun(Recording):
    """The finished run that a sweep's `measure` is given. Its folder is removed afterwards."""

    parameters: dict[str, Any]
    """The values of this row, by their paths."""

    def __init__(self, folder: Path, parameters: dict[str, Any], threads: int) -> None:
        super().__init__(folder)
        self.parameters, self._threads = parameters, threads

    @cached_property
    def world(self) -> World:
        """The world at the end of the run."""
        with warnings.catch_warnings(action="ignore", category=SceneWarning):
            return World.resume(self.folder / "checkpoint.pliant", threads=self._threads)


@dataclass(frozen=True)
class Job:
    """All that a row needs, on any machine."""

    scene: bytes
    parameters: dict[str, Any]
    measure: bytes
    threads: int
    version: str = VERSION


@dataclass(frozen=True)
class Result:
    """What became of a row."""

    values: dict[str, Any] = field(default_factory=dict)
    warnings: str | None = None
    error: str | None = None
    is_final: bool = False
    """Whether another try would give the same."""


def plain(value: Any, is_strict: bool = True) -> Any:
    """A value as JSON can hold it. What it cannot is refused or, unless `is_strict`, described."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    for kind in (int, float, str):
        if isinstance(value, kind):
            return kind(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item, is_strict) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, is_strict) for item in value]
    if not is_strict:
        return repr(value)
    raise Error(
        f"measure returned a value of the type {type(value).__name__}\n"
        "  help: return numbers, text or arrays, or a dictionary of them"
    )


def describe(error: BaseException) -> str:
    """An exception as the last lines of its traceback."""
    return "".join(traceback.format_exception_only(error)).strip()


def _measure(job: Job, finished: SweepRun) -> dict[str, Any]:
    # Each row has its own copy, so that none can leave anything behind for the next.
    measured = plain(pickle.loads(job.measure)(finished))
    if measured is None:
        raise Error("measure returned nothing\n  help: return a number, or a dictionary of them")
    return measured if isinstance(measured, dict) else {"value": measured}


def perform(job: Job) -> Result:
    """Runs and measures. A failure is a result too."""
    if job.version != VERSION:
        return Result(error=f"the worker has Pliant {VERSION}, and the sweep has {job.version}")
    doubts = None
    try:
        with tempfile.TemporaryDirectory(prefix="pliant-", ignore_cleanup_errors=True) as folder:
            scene = pickle.loads(job.scene)
            try:
                with warnings.catch_warnings(action="ignore", category=SceneWarning):
                    run(scene, folder, threads=job.threads, report=False, progress=False)
            except (SceneError, MeshError, StepError) as error:
                return Result(error=describe(error), is_final=True)
            finished = SweepRun(Path(folder), job.parameters, job.threads)
            doubts = "\n".join(finished.summary["warnings"]) or None
            return Result(_measure(job, finished), doubts, is_final=True)
    except (Exception, SystemExit) as error:
        return Result(warnings=doubts, error=describe(error))
