"""Each way to install Pliant gives a program that runs the slab example outside the checkout.

Every way but the wheel compiles Pliant anew. So by default only the source distribution is tried,
with our own crates not optimised and a slab that falls for two steps. PLIANT_FULL_PACKAGES=1 tries
all four as a user has them, which takes a quarter of an hour.
"""

import json
import os
import re
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FULL = bool(os.environ.get("PLIANT_FULL_PACKAGES"))


def call(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def dated_now(archive, folder):
    """A copy. Its files have a fixed old date, for which cargo would reuse any earlier build."""
    with tarfile.open(archive) as old, tarfile.open(folder / archive.name, "w:gz") as new:
        for member in old:
            member.mtime = int(time.time())
            new.addfile(member, old.extractfile(member))
    return folder / archive.name


def installed(route, folder):
    """Installs into a folder, and returns the program."""
    config = folder / ".cargo/config.toml"
    config.parent.mkdir()
    crates = [
        "pliant",
        *(f"pliant-{own.name}" for own in (ROOT / "crates").iterdir() if own.name != "pliant"),
    ]
    config.write_text(
        ""
        if FULL
        else "".join(f"[profile.release.package.{own}]\nopt-level = 0\n" for own in crates)
    )
    # Pip builds under TMPDIR, where cargo finds those settings. Other crates are already compiled.
    env = os.environ | {"TMPDIR": str(folder), "CARGO_TARGET_DIR": str(ROOT / "target")}
    env.pop("PYTHONPATH", None)
    if route == "cargo":
        flags = ["--locked", "--root", folder]
        call("cargo", "install", *flags, "--git", ROOT.as_uri(), "pliant-cli", env=env)
        return folder / "bin/pliant"
    if route == "git":
        source = f"git+{ROOT.as_uri()}"
    else:
        found = sorted(
            ROOT.glob("dist/pliant-*.whl" if route == "wheel" else "dist/pliant-*.tar.gz")
        )
        if not found and not os.environ.get("PLIANT_REQUIRE_DATA"):
            pytest.skip("scripts/test builds the packages into dist/")
        source = found[-1] if route == "wheel" else dated_now(found[-1], folder)
    call(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    pip = sys.executable, "-m", "pip", "--python", folder / "venv/bin/python"
    # Pip would keep the wheel that it builds, and offer it for a later source of the same name.
    call(*pip, "install", "--no-cache-dir", source, env=env, cwd=folder)
    return folder / "venv/bin/pliant"


@pytest.mark.parametrize("route", ["wheel", "sdist", "git", "cargo"])
def test_an_installed_program_runs_the_slab(route, tmp_path):
    if route in ("git", "cargo") and not FULL:
        pytest.skip("set PLIANT_FULL_PACKAGES=1 to install from git")
    program = installed(route, tmp_path)
    outside = {"cwd": tmp_path, "env": {"PATH": os.defpath}}
    call(program, "examples", **outside)
    scene, is_whole = tmp_path / "examples/slab.toml", FULL or route == "wheel"
    if not is_whole:
        scene.write_text(re.sub(r"(?m)^duration = .*", "duration = 0.02", scene.read_text()))
    call(program, "run", "examples/slab.toml", "--threads", "1", **outside)
    results = tmp_path / "results/slab"
    summary = json.loads((results / "summary.json").read_text())
    assert (summary["status"], summary["time"]) == ("finished", 2 if is_whole else 0.02)
    assert "viewer/report/main.js" in (results / "report.html").read_text()
    peak = summary["bodies"]["slab"]["max_contact_force"]["value"]
    assert peak > 2000 * 9.81 if is_whole else summary["bodies"]["slab"]["linear_velocity"][2] < 0


def test_the_examples_that_are_written_out_are_the_checkouts_and_replace_nothing(tmp_path):
    def files(folder):
        own = (
            path
            for path in folder.rglob("*.*")
            if not {"__pycache__", "results"} & set(path.relative_to(folder).parts)
        )
        return {path.relative_to(folder): path.read_bytes() for path in own}

    command = sys.executable, "-m", "pliant", "examples", tmp_path
    call(*command)
    call(*command)
    assert files(tmp_path) == files(ROOT / "examples")
    (tmp_path / "slab.toml").write_text("mine")
    assert "--overwrite" in call(*command, status=2).stderr
    assert (tmp_path / "slab.toml").read_text() == "mine"
    call(*command, "--overwrite")
    assert files(tmp_path) == files(ROOT / "examples")
