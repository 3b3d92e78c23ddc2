"""Chromium, driven by Playwright."""

import os

import pytest

from screenshots import NoBrowserError, chromium


@pytest.fixture(scope="session")
def browser():
    try:
        with chromium() as launched:
            yield launched
    except NoBrowserError as error:
        (pytest.fail if os.environ.get("PLIANT_REQUIRE_DATA") else pytest.skip)(str(error))


@pytest.fixture
def page(browser):
    """A window of 900 by 600. An error in it, thrown or logged, fails the test."""
    context = browser.new_context(viewport={"width": 900, "height": 600})
    opened, errors = context.new_page(), []
    opened.on("pageerror", lambda error: errors.append(str(error)))
    opened.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
    yield opened
    context.close()
    assert not errors
