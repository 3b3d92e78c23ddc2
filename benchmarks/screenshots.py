"""Pictures of the report of each example, on a wide and on a narrow window.

Usage: python benchmarks/screenshots.py FOLDER [EXAMPLE ...]

It also takes the pictures of `docs/images`, as FOLDER/EXAMPLE.png.

An example whose results are in FOLDER already is not run again. Needs Playwright, and Chromium on
the PATH.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
WINDOWS = {"wide": (1200, 780), "narrow": (390, 780)}
# The pictures of the manual, and where each is clicked.
MANUAL = {"bracket": (270, 250), "soft_bear": (10, 100)}
# WebGL is drawn in software, so that no GPU is needed, and nothing reaches for the network.
FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class NoBrowserError(Exception):
    """Playwright or Chromium is not installed."""


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on the PATH, without a window."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError as error:
        raise NoBrowserError("Playwright is missing: pip install playwright") from error
    names = ["chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        raise NoBrowserError("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def settle(page: Page) -> None:
    """Waits until what has changed is drawn."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def main() -> None:
    """Runs the examples that are named, or all, and takes their pictures."""
    folder = Path(sys.argv[1]).resolve()
    names = sys.argv[2:] or sorted(scene.stem for scene in EXAMPLES.glob("*.toml"))
    for name in names:
        if not (folder / name / "report.html").exists():
            run = ["run", str(EXAMPLES / f"{name}.toml"), "--out", str(folder / name)]
            subprocess.run([sys.executable, "-m", "pliant", *run], check=True)
    with chromium() as browser:
        page = browser.new_page()
        for name in names:
            page.goto((folder / name / "report.html").as_uri())
            page.wait_for_selector("canvas")
            for window, (width, height) in WINDOWS.items():
                page.set_viewport_size({"width": width, "height": height})
                settle(page)
                page.screenshot(path=folder / f"{name}-{window}.png", full_page=True)
            if name in MANUAL:
                page.set_viewport_size({"width": 1000, "height": 740})
                settle(page)
                page.mouse.click(*MANUAL[name])
                settle(page)
                page.screenshot(path=folder / f"{name}.png")


if __name__ == "__main__":
    main()
