"""The manual of the Python package is true and complete."""

import re
from importlib import resources
from pathlib import Path

import pytest

import pliant

DOCS = Path(__file__).resolve().parents[2] / "docs"
MANUAL, *PARTS = (
    (DOCS / name).read_text(encoding="utf-8")
    for name in ("python.md", "shapes.md", "query.md", "haptics.md")
)


@pytest.mark.parametrize("page", [MANUAL, PARTS[-1]], ids=["python", "haptics"])
def test_the_examples_run_and_their_assertions_hold(page):
    program = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    assert "assert " in program
    exec(program, {})


def test_every_public_name_is_in_the_manual():
    names = set(pliant.__all__)
    for owner in pliant.__all__:
        kind = getattr(pliant, owner)
        names |= {*vars(kind), *vars(kind).get("__annotations__", {})}
    quoted = " ".join(re.findall(r"`([^`\n]+)`", "".join([MANUAL, *PARTS])))
    public = {name for name in names if not name.startswith("_")}
    assert public - set(re.findall(r"\w+", quoted)) == set()


def test_the_installed_package_carries_its_types():
    for name in ("py.typed", "_native.pyi"):
        assert resources.files("pliant").joinpath(name).is_file()
