"""One scene, run for many values of its settings."""

import copy
import hashlib
import itertools
import json
import os
import pickle
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from dataclasses import asdict
from numbers import Integral
from pathlib import Path
from typing import Any

from ._errors import Error, SceneError
from ._native import VERSION
from ._progress import Progress, tell
from ._run import _flag, as_scene, mismatch
from ._scene import Scene
from ._sweep_job import RESERVED, Job, Result, SweepRun, describe, plain
from ._sweep_local import LocalPool
from ._sweep_ray import RayPool
from ._sweep_table import Table

Row = Mapping[str, Any]

_MOST_ROWS = 1_000_000
_MOST_THREADS = 1024
_FORMAT = 1


def _listed(name: str, expected: str, values: Any) -> list[Any]:
    """The items of a collection that has an order, and an end."""
    if isinstance(values, str | bytes | Mapping | set | frozenset):
        raise mismatch(name, expected, values)
    try:
        items = list(itertools.islice(values, _MOST_ROWS + 1))
    except TypeError:
        raise mismatch(name, expected, values) from None
    if not 0 < len(items) <= _MOST_ROWS:
        found = "more" if items else "none"
        raise SceneError(f"{name}: expected from 1 to {_MOST_ROWS:,} runs, found {found}")
    return items


def _rows(parameters: Mapping[str, Iterable[Any]] | Iterable[Row]) -> list[Row]:
    if isinstance(parameters, Mapping):
        paths = list(parameters)
        axes = [_listed(path, "a list of values", values) for path, values in parameters.items()]
        parameters = (dict(zip(paths, own, strict=True)) for own in itertools.product(*axes))
    rows = _listed("parameters", "a dictionary of lists, or a list of dictionaries", parameters)
    for row in rows:
        if not isinstance(row, Mapping):
            raise mismatch("parameters", "a dictionary of paths for each run", row)
    return rows


def _changed(scene: Scene, row: Row) -> Scene:
    scene = copy.copy(scene)
    for path, value in row.items():
        scene.set(path, value)
    return scene


class _Journal:
    """The finished rows, each in a file that is named by all that went into it."""

    def __init__(self, folder: str | os.PathLike[str] | None, measure: str) -> None:
        self._folder, self._measure = None if folder is None else Path(folder).absolute(), measure

    def key(self, scene: Scene, row: Row) -> str:
        causes = [_FORMAT, VERSION, scene.fingerprint(), plain(row, False), self._measure]
        return hashlib.sha256(json.dumps(causes, sort_keys=True).encode()).hexdigest()

    def read(self, key: str) -> Result | None:
        if self._folder:
            # One that is missing or damaged is run again.
            with suppress(OSError, ValueError, TypeError):
                return Result(**json.loads((self._folder / f"{key}.json").read_bytes()))
        return None

    def write(self, key: str, result: Result | None) -> None:
        """Keeps a row. With `None`, it only tries whether it could."""
        if not self._folder:
            return
        partial = self._folder / f"{key}.{secrets.token_hex(4)}.partial"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            partial.write_text(json.dumps(result and asdict(result)))
            if result:
                partial.replace(self._folder / f"{key}.json")
        except OSError as cause:
            raise Error(
                f"cannot keep rows in {self._folder}: {cause}\n"
                "  help: choose as `out` a folder that can be written to, on a disk with space"
            ) from cause
        finally:
            with suppress(OSError):
                partial.unlink()


def _finished(
    pool: LocalPool | RayPool, jobs: Iterator[tuple[int, Job | Result]]
) -> Iterator[tuple[int, Result] | None]:
    """Rows as they finish, and `None` now and then while none does."""
    running: dict[Future[Result], int] = {}
    while True:
        while len(running) < pool.capacity() and (following := next(jobs, None)):
            index, job = following
            if isinstance(job, Job):
                running[pool.submit(job)] = index
            else:
                yield index, job
        if not running:
            return
        for future in wait(running, 0.5, FIRST_COMPLETED).done:
            error = future.exception()
            yield running.pop(future), Result(error=describe(error)) if error else future.result()
        yield None


def _table(rows: list[Row], results: list[Result]) -> Table:
    paths = dict.fromkeys(path for row in rows for path in row)
    measured: dict[str, None] = {}
    lines = []
    for row, result in zip(rows, results, strict=True):
        values = {
            f"measure.{name}" if name in paths or name in RESERVED else name: value
            for name, value in result.values.items()
        }
        measured |= dict.fromkeys(values)
        remarks = {"warnings": result.warnings, "error": result.error}
        lines.append(plain(row, False) | values | remarks)
    return Table([*paths, *measured, *RESERVED], lines)


def _check(measure: object, out: object, address: object, **counts: object) -> None:
    if not callable(measure):
        raise mismatch("measure", "a function of a finished run", measure)
    if not isinstance(out, str | os.PathLike | None):
        raise mismatch("out", "a folder's path", out)
    if out is not None and "\0" in os.fsdecode(out):
        raise SceneError(f"out: a folder's path cannot hold a null character, found {out!r}")
    if not isinstance(address, str | None) or address == "":
        raise mismatch("address", 'a Ray cluster\'s "HOST:PORT", or "auto"', address)
    for name, count in counts.items():
        if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
            raise SceneError(f"{name}: expected a whole number, 1 or more, found {count!r}")


def sweep(
    scene: Scene | str | os.PathLike[str],
    parameters: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]],
    measure: Callable[[SweepRun], Any],
    out: str | os.PathLike[str] | None = "results/sweep",
    *,
    address: str | None = None,
    workers: int | None = None,
    threads: int = 1,
    overwrite: bool = False,
    progress: bool | None = None,
) -> Table:
    """Runs a scene once for each row of `parameters`, and tabulates what `measure` finds.

    `parameters` maps paths in the scene, such as `"solid.ball.material.young"`, to lists of
    values, of which every combination is run; or it is a list of rows, each mapping paths to
    values. `measure` takes a `SweepRun`, and returns a value or a dictionary of them. A run that
    fails is a row with an `error`.

    Finished rows are kept in the folder `out`. They are not run again unless the scene, its files
    or `measure` have changed, or `overwrite` is set.

    Runs use this machine's cores, or the Ray cluster at `address`: at most `workers` at once, each
    on `threads` threads. By default, `progress` is shown in terminals and notebooks.
    """
    from ._sweep_measure import pack  # Only sweeps need cloudpickle.

    _check(measure, out, address, workers=1 if workers is None else workers, threads=threads)
    if threads > _MOST_THREADS:
        raise SceneError(f"threads: expected from 1 to {_MOST_THREADS}, found {threads}")
    overwrite = _flag("overwrite", overwrite)
    scene, rows, (function, digest) = as_scene(scene), _rows(parameters), pack(measure)
    # From here on, the scene holds its files, and editing them changes no row. If one is missing,
    # each row may yet name another.
    with suppress(Error):
        scene = pickle.loads(pickle.dumps(scene))
    journal = _Journal(out, digest)
    keys: dict[int, str] = {}
    results: dict[int, Result] = {}
    for index, row in enumerate(rows):
        try:
            keys[index] = journal.key(_changed(scene, row), row)
        except Error as error:
            # When every row is refused, the slip is in the call: most often, in a path.
            if index == len(rows) - 1 and not keys:
                raise
            results[index] = Result(error=describe(error))
        else:
            if not overwrite and (kept := journal.read(keys[index])):
                results[index] = kept

    if reused := sum(index in results for index in keys):
        tell(f"{reused} of {len(rows)} rows are reused from {out}", progress)

    def job(index: int) -> Job | Result:
        try:
            packed = pickle.dumps(_changed(scene, rows[index]))
            if journal.key(pickle.loads(packed), rows[index]) != keys[index]:
                return Result(error="a file that this row reads was changed during the sweep")
        except Error as error:
            return Result(error=describe(error))
        return Job(packed, plain(rows[index], False), function, int(threads))

    if waiting := [index for index in keys if index not in results]:
        journal.write("test", None)
        failed = sum(result.error is not None for result in results.values())
        pool = RayPool(address, workers, threads) if address else LocalPool(workers, threads)
        with closing(pool), Progress(len(rows), "run", progress, len(results)) as bar:
            for done in _finished(pool, ((index, job(index)) for index in waiting)):
                if done:
                    index, results[index] = done
                    failed += results[index].error is not None
                    if results[index].is_final:
                        journal.write(keys[index], results[index])
                bar.show(len(results), f"{failed} failed" if failed else "")
    return _table(rows, [results[index] for index in range(len(rows))])
