"""A progress bar, for terminals and for notebooks."""

import shutil
import sys
import time
from contextlib import suppress
from typing import Any, Self

_REDRAW_INTERVAL = 0.1


def _notebook() -> Any:
    """IPython's `display` module, if this is a notebook's kernel."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return sys.modules.get("IPython.display") if hasattr(shell, "kernel") else None


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _is_shown(shown: bool | None) -> bool:
    return bool(_notebook() or (sys.stderr and sys.stderr.isatty())) if shown is None else shown


def tell(text: str, shown: bool | None) -> None:
    """Prints a line wherever a bar would show."""
    if _is_shown(shown):
        with suppress(OSError, ValueError):
            print(text, file=sys.stdout if _notebook() else sys.stderr, flush=True)


class Progress:
    """Counts to `total` of `unit`. If `shown` is `None`, it shows only where someone can see it."""

    def __init__(self, total: int, unit: str, shown: bool | None, done: int = 0) -> None:
        self._display, self._handle = _notebook(), None
        self._total, self._unit, self._shown = total, unit, _is_shown(shown)
        self._first = self._done = done
        self._note, self._width = "", 0
        self._started = time.monotonic()
        self._drawn: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._drawn is not None:
            self._draw(f"took {_clock(time.monotonic() - self._started)}", "\n")

    def show(self, done: int, note: str = "") -> None:
        """Says that `done` are done. It is cheap enough to call at every step."""
        self._done, self._note, now = done, note, time.monotonic()
        if self._shown and (self._drawn is None or now - self._drawn >= _REDRAW_INTERVAL):
            self._drawn = now
            left = (now - self._started) * (self._total - done) / max(done - self._first, 1)
            self._draw(f"{_clock(left)} left" if done > self._first else "", "")

    def _draw(self, timing: str, end: str) -> None:
        count = f"{self._unit} {self._done}/{self._total}"
        if self._unit == "%":
            count = f"{self._done}%"
        text = ", ".join(filter(None, [count, self._note, timing]))
        share = self._done / self._total if self._total else 1.0
        if self._display:
            bar = f'<progress value="{share:.4f}" style="width:20em"></progress> {text}'
            forms = {"text/html": bar, "text/plain": text}
            if self._handle is None:
                self._handle = self._display.display(forms, raw=True, display_id=True)
            else:
                self._handle.update(forms, raw=True)
            return
        # A line that wrapped could not be drawn over.
        columns = shutil.get_terminal_size().columns - 1
        cells = min(max(columns - 50, 5), 30)
        line = f"[{'#' * int(share * cells):-<{cells}}] {text}"[:columns]
        # A closed pipe must not end a run.
        with suppress(OSError, ValueError):
            print(f"\r{line:<{self._width}}", end=end, file=sys.stderr, flush=True)
        self._width = len(line)
