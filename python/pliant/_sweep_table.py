"""What a sweep returns."""

import csv
import html
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, overload

from ._errors import UnknownNameError

_SHOWN_ROWS, _SHOWN_LETTERS = 40, 60


def _text(value: Any) -> str:
    if value is None:
        return ""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)


def _inert(value: Any) -> str:
    """A cell that no spreadsheet takes for a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else _text(value)


def _brief(value: Any) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else _text(value).partition("\n")[0]
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    return text if len(text) <= _SHOWN_LETTERS else f"{text[: _SHOWN_LETTERS - 3]}..."


class Table:
    """A row for each run of a sweep. `table[2]` is a row as a dictionary, `table[name]` a column.

    The columns are the parameters, the measurements, `warnings` and `error`. An empty cell is
    `None`.
    """

    __slots__ = ("_columns", "_rows")

    def __init__(self, columns: Iterable[str], rows: Iterable[Mapping[str, Any]]) -> None:
        self._columns = tuple(columns)
        self._rows = [{name: row.get(name) for name in self._columns} for row in rows]

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns."""
        return self._columns

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Writes a CSV file. Text that looks like a spreadsheet's formula gets a leading `'`."""
        with Path(path).open("w", newline="", encoding="utf-8") as file:
            lines = [self._columns, *(row.values() for row in self._rows)]
            csv.writer(file).writerows(map(_inert, line) for line in lines)

    def to_pandas(self) -> Any:
        """The same table as a `pandas.DataFrame`."""
        try:
            import pandas
        except ImportError as missing:
            raise ImportError("to_pandas needs pandas\n  help: pip install pandas") from missing
        return pandas.DataFrame(self._rows, columns=list(self._columns))

    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    def __getitem__(self, key: int | str) -> dict[str, Any] | list[Any]:
        if not isinstance(key, str):
            return dict(self._rows[key.__index__()])
        if key not in self._columns:
            choices = ", ".join(self._columns)
            raise UnknownNameError(f"unknown column `{key}`\n  help: choose from {choices}")
        return [row[key] for row in self._rows]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(dict, self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table):
            return NotImplemented
        # As text, NaN equals itself.
        return repr((self._columns, self._rows)) == repr((other._columns, other._rows))

    def _preview(self) -> list[list[str]]:
        """The headings and the first rows, in short."""
        lines = [self._columns, *(row.values() for row in self._rows[:_SHOWN_ROWS])]
        return [[_brief(value) for value in line] for line in lines]

    def _rest(self) -> str:
        return f"\n... {len(self)} rows in all" if len(self) > _SHOWN_ROWS else ""

    def __repr__(self) -> str:
        lines = self._preview()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join(padded) + self._rest()

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        headings, *lines = self._preview()
        body = "".join(row("td", line) for line in lines)
        return f"<table>{row('th', headings)}{body}</table>{self._rest()}"
