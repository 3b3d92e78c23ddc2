"""The results of a run, read frame by frame."""

import difflib
import html
import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self, overload

import numpy as np

from . import _native, _pyvista
from ._arrays import Floats, Indices
from ._errors import UnknownNameError
from ._progress import Progress
from ._readings import Surface
from ._world import Named


def _fields(all_rows: list[tuple[str, Floats]]) -> dict[str, Floats]:
    return {name: rows[:, 0] if rows.shape[1] == 1 else rows for name, rows in all_rows}


class RecordedBody:
    """A body in one frame, from `recording[frame][name]`, in world coordinates and SI units."""

    def __init__(
        self, run: _native.Recording, frame: int, name: str, native: _native.RecordedBody
    ) -> None:
        self._run, self._frame, self._name, self._native = run, frame, name, native

    def __repr__(self) -> str:
        return f"<pliant.RecordedBody {self.name!r}, {self.kind}, frame {self._frame}>"

    @property
    def name(self) -> str:
        """Its name in the scene."""
        return self._name

    @property
    def kind(self) -> str:
        """`"solid"`, `"rigid"`, `"skeleton"` or `"collider"`."""
        return self._native.kind()

    @property
    def points(self) -> Floats:
        """The positions, n x 3."""
        return self._native.points()

    @property
    def cells(self) -> Indices:
        """A row of indices of `points` for each cell.

        A row has 4 or 10 for tetrahedra, 3 for triangles, 2 for links, and 1 for bare points.
        """
        return self._native.cells()

    @property
    def point_data(self) -> dict[str, Floats]:
        """The values on `points`, by name. Stress is in the order xx, yy, zz, xy, xz, yz."""
        return _fields(self._native.point_data())

    @property
    def cell_data(self) -> dict[str, Floats]:
        """The values on `cells`, by name."""
        return _fields(self._native.cell_data())

    @property
    def surface(self) -> Surface:
        """Its triangles, or those that bound its tetrahedra."""
        vertices, triangles = self._native.surface()
        return Surface(vertices=vertices, triangles=triangles)

    @property
    def elements(self) -> Self | None:
        """What lies under a surface: a solid's tetrahedra, or a skeleton's nodes and links."""
        native = self._run.elements(self._frame, self._name)
        return None if native is None else type(self)(self._run, self._frame, self._name, native)

    @property
    def shape_positions(self) -> Floats:
        """One row for each vertex of its shape, `driven` mesh or skin, in the order given."""
        return self._run.shape_positions(self._frame, self._name)

    @property
    def shape_points(self) -> Indices:
        """For each of those, the row of the body's `points` that carries it, or -1."""
        return self._run.shape_points(self._name)

    def to_pyvista(self) -> Any:
        """A `pyvista.UnstructuredGrid` with its values. Stress is in VTK's order, yz before xz."""
        return _pyvista.grid(self.points, self.cells, self.point_data, self.cell_data)


class RecordedFrame(Named[RecordedBody]):
    """The bodies at one time, by name. Each is read from disk when it is asked for."""

    def __init__(self, run: _native.Recording, frame: int, time: float) -> None:
        super().__init__(
            run.names(), lambda name: RecordedBody(run, frame, name, run.body(frame, name))
        )
        self._time = time

    def __getitem__(self, name: str) -> RecordedBody:
        # A damaged file must not pass for a missing name.
        return self._find(name) if name in self else super().__getitem__(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __repr__(self) -> str:
        return f"<pliant.RecordedFrame at {self.time:g} s: {', '.join(map(repr, self))}>"

    @property
    def time(self) -> float:
        """Its time, s."""
        return self._time


class Recording(Sequence[RecordedFrame]):
    """The frames in a folder of results, as they were when it was opened.

    A run that failed, was killed or is still under way has the frames that it finished.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._native = _native.Recording(folder)
        self._times = self._native.times()

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.folder,)

    def __len__(self) -> int:
        return len(self._times)

    @overload
    def __getitem__(self, frame: int) -> RecordedFrame: ...
    @overload
    def __getitem__(self, frame: slice) -> list[RecordedFrame]: ...
    def __getitem__(self, frame: int | slice) -> RecordedFrame | list[RecordedFrame]:
        try:
            chosen = range(len(self))[frame]
        except IndexError:
            raise IndexError(f"there is no frame {frame}: the run has {len(self)}") from None
        except TypeError:
            raise TypeError(
                f"a frame is chosen by its number, not by {frame!r}\n"
                "  help: a body is recording[frame][name], and a column recording.history[name]"
            ) from None
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        return RecordedFrame(self._native, chosen, float(self._times[chosen]))

    def __repr__(self) -> str:
        return f"<pliant.Recording {str(self.folder)!r}, {self.status}, {len(self)} frames>"

    def _repr_html_(self) -> str:
        try:
            page = (self.folder / "report.html").read_text(encoding="utf-8")
        except (OSError, UnicodeError):
            hint = "It has no report.html; <code>export('html')</code> makes one."
            return f"<p><code>{html.escape(repr(self))}</code><br>{hint}</p>"
        return (
            f'<iframe sandbox="allow-scripts" title="Pliant report" srcdoc="{html.escape(page)}" '
            'style="width:100%;height:640px;border:0"></iframe>'
        )

    @property
    def folder(self) -> Path:
        """The folder, as an absolute path."""
        return self._native.folder()

    @property
    def summary(self) -> dict[str, Any]:
        """The content of `summary.json`."""
        summary: dict[str, Any] = json.loads(self._native.summary())
        return summary

    @property
    def status(self) -> str:
        """`"finished"`, `"failed"`, `"stopped"`, or `"running"`, which a killed run also leaves."""
        return str(self.summary["status"])

    @property
    def times(self) -> Floats:
        """The time of each frame, s. They need not be evenly spaced."""
        return self._times.copy()

    @property
    def frame_rate(self) -> float:
        """The frames in a second at which the run plays in real time."""
        return self._native.frame_rate()

    @property
    def bodies(self) -> list[str]:
        """The names of the bodies, in the scene's order."""
        return self._native.names()

    @cached_property
    def history(self) -> Mapping[str, Floats]:
        """The columns of `history.csv` by name, with a row for each step, read on first use.

        A vector's name without `.x`, `.y` or `.z` gives all three. An empty cell is infinite.
        """
        columns = dict(self._native.history())

        def find(name: str) -> Floats:
            if name in columns:
                return columns[name].copy()
            if all(f"{name}.{axis}" in columns for axis in "xyz"):
                return np.column_stack([columns[f"{name}.{axis}"] for axis in "xyz"])
            near = difflib.get_close_matches(str(name), columns, 1)
            remedy = f"did you mean `{near[0]}`?" if near else "`list(history)` gives the names"
            raise UnknownNameError(f"unknown column `{name}`\n  help: {remedy}")

        return Named(list(columns), find)

    def export(
        self,
        to: str,
        *,
        bodies: str | Iterable[str] | None = None,
        rate: float | None = None,
        overwrite: bool = False,
        progress: bool | None = None,
    ) -> list[Path]:
        """Writes `"glb"`, `"usda"`, `"pc2"`, `"obj"` or `"html"` into the folder; lists the files.

        `bodies` chooses some by name. `rate` interpolates to so many even frames a second. Files
        are replaced only with `overwrite`, and after an error or Ctrl-C nothing has changed.
        `progress` shows a bar; by default, on a terminal or in a notebook.
        """
        names = None if bodies is None else [bodies] if isinstance(bodies, str) else list(bodies)
        with Progress(100, "%", progress) as bar:
            files, doubts = self._native.export(
                to, names, rate, overwrite, lambda share: bar.show(int(100 * share))
            )
            bar.show(100)
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        return files
