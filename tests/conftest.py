"""Fixtures for the public test data and for the table of measured figures."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("scenes")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of public meshes, which lies beside the checkout."""
    if not DATA.is_dir():
        if os.environ.get("PLIANT_REQUIRE_DATA"):
            pytest.fail(f"PLIANT_REQUIRE_DATA is set, but {DATA} is missing")
        pytest.skip(f"the public test data is not at {DATA}")
    return DATA


class Figures:
    """Assertions that also record what was measured, for `pytest --figures`."""

    def __init__(self, record):
        self.record = record

    def near(self, name, measured, right, tolerance):
        margin = tolerance * abs(right)
        holds = abs(measured - right) <= margin
        self.require(name, measured, f"{right:.5g} ± {100 * tolerance:g}%", holds)

    def below(self, name, measured, limit):
        self.require(name, measured, f"under {limit:.5g}", measured < limit)

    def above(self, name, measured, limit):
        self.require(name, measured, f"over {limit:.5g}", measured > limit)

    def between(self, name, measured, low, high):
        self.require(name, measured, f"{low:g} to {high:g}", low <= measured <= high)

    def require(self, name, measured, right, holds):
        self.record("figure", (name, f"{measured:.5g}", right))
        assert holds, f"{name}: measured {measured:.7g}, should be {right}"


@pytest.fixture
def figure(record_property):
    return Figures(record_property)


def pytest_addoption(parser):
    parser.addoption("--figures", action="store_true", help="print measured figures in Markdown")


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("--figures"):
        return
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    rows = [("Case", "Figure", "Measured", "Right answer"), ("---",) * 4]
    for report in sorted(reports, key=lambda report: report.head_line):
        case = report.head_line.removeprefix("test_")
        rows += [(case, *row) for key, row in report.user_properties if key == "figure"]
    for row in rows:
        terminalreporter.write_line("| " + " | ".join(row) + " |")
