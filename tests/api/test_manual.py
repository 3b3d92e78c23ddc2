"""The manual is true and complete."""

import re
import shlex
import subprocess
import sys
import tomllib
from importlib import resources
from pathlib import Path

import pytest

import pliant

ROOT = Path(__file__).resolve().parents[2]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
SAMPLE = re.compile(r"^```(python|toml|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)
TABLES = {"format", "world", "solid", "rigid", "skeleton", "pin", "load", "joint", "probe"}


def take_scene(text):
    """Saves one whose first line names its file, and checks any other."""
    if named := re.match(r"# (\w+\.toml)\n", text):
        Path(named[1]).write_text(text, encoding="utf-8")
    elif tomllib.loads(text).keys() <= TABLES:
        pliant.Scene.loads(text)


def take_commands(text):
    """Runs those of Pliant, but for synopses and for the one that waits for a browser."""
    for words in (shlex.split(line, comments=True) for line in text.splitlines()):
        if words[:1] == ["pliant"] and words[1] != "live" and "DIR" not in words:
            done = subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if SAMPLE.search(text)])
def test_the_samples_of_a_page_run_in_order_in_an_empty_folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, text in SAMPLE.findall(PAGES[page]):
        match language:
            case "python":
                exec(compile(text, page, "exec"), names)
            case "toml":
                take_scene(text)
            case "sh":
                take_commands(text)


@pytest.mark.parametrize("page", PAGES)
def test_the_links_of_a_page_lead_somewhere(page):
    for file, _, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", PAGES[page]):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings
            ]


def test_every_public_name_is_in_the_manual():
    names = set(pliant.__all__)
    for owner in pliant.__all__:
        kind = getattr(pliant, owner)
        if isinstance(kind, type):
            names |= {*vars(kind), *vars(kind).get("__annotations__", {})}
    quoted = " ".join(re.findall(r"`([^`\n]+)`", "".join(PAGES.values())))
    public = {name for name in names if not name.startswith("_")}
    assert public - set(re.findall(r"\w+", quoted)) == set()


def test_the_installed_package_carries_its_types():
    for name in ("py.typed", "_native.pyi"):
        assert resources.files("pliant").joinpath(name).is_file()
