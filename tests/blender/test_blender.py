"""Runs each `check_` function of `inside/` in real Blender, with the extension's zip installed.

Blender is the package `bpy`, in an environment of its own. The engine is a wheel in `dist/`.
"""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INSIDE = Path(__file__).with_name("inside")
PYTHON = Path(os.environ.get("PLIANT_BLENDER_PYTHON", ROOT / ".venv-blender/bin/python"))
CHECKS = [
    f"{file.stem}.{name}"
    for file in sorted(INSIDE.glob("*.py"))
    for name in re.findall(r"^def (check_\w+)\(folder\)", file.read_text(), re.MULTILINE)
]


def need(is_there, text):
    if not is_there:
        (pytest.fail if os.environ.get("PLIANT_REQUIRE_DATA") else pytest.skip)(text)


def build(*arguments):
    command = [sys.executable, ROOT / "blender/build.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


class Blender:
    """A running Blender, with its user's folders in `home`."""

    def __init__(self, home):
        self.log = home / "blender.log"
        environment = {name: own for name, own in os.environ.items() if name != "PYTHONPATH"}
        environment |= {"BLENDER_USER_RESOURCES": str(home), "XDG_CACHE_HOME": str(home)}
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [PYTHON, "-X", "faulthandler", INSIDE / "serve.py"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                cwd=home,
                text=True,
            )

    def call(self, name, *paths):
        start = self.log.stat().st_size
        print(json.dumps([name, *map(str, paths)]), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        printed = self.log.read_bytes()[start:].decode(errors="replace")
        # Blender prints an exception in a callback, and goes on.
        if answer != "done\n" or "Traceback" in printed:
            pytest.fail(printed, pytrace=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=60)


@pytest.fixture(scope="session")
def extension(tmp_path_factory):
    wheels = sorted(ROOT.glob("dist/pliant-*.whl"), key=lambda wheel: wheel.stat().st_mtime)
    need(PYTHON.is_file(), f"there is no {PYTHON}: set PLIANT_BLENDER_PYTHON to a Python with bpy")
    need(wheels, "dist/ has no wheel: run `pip wheel --no-deps --wheel-dir dist .`")
    built = build("--wheel", wheels[-1], "--out", tmp_path_factory.mktemp("extension"))
    assert built.returncode == 0, built.stderr
    return Path(built.stdout.strip())


@pytest.fixture(scope="session")
def blender(extension, tmp_path_factory):
    with Blender(tmp_path_factory.mktemp("home")) as running:
        running.call("studio.install", extension)
        yield running


@pytest.mark.parametrize("check", CHECKS)
def test_in_blender(blender, check, tmp_path):
    blender.call(check, tmp_path)


def test_cesium_man_bakes_as_the_manual_says(blender, data, tmp_path):
    blender.call("manual.follow", tmp_path, data / "characters/CesiumMan.glb")


def test_a_moved_file_plays_and_renders_without_the_add_on(blender, tmp_path):
    for name in ("here", "home"):
        (tmp_path / name).mkdir()
    blender.call("playing.bake_for_a_farm", tmp_path / "here")
    (tmp_path / "here").rename(tmp_path / "the färm")
    with Blender(tmp_path / "home") as bare:
        bare.call("playing.render_on_a_farm", tmp_path / "the färm")


def test_one_zip_holds_the_wheels_of_several_platforms(tmp_path):
    tags = ["manylinux_2_17_x86_64.manylinux2014_x86_64", "macosx_11_0_arm64", "win_amd64"]
    wheels = [tmp_path / f"pliant-1.2.3-cp311-abi3-{tag}.whl" for tag in [*tags, "linux_s390x"]]
    for wheel in wheels:
        zipfile.ZipFile(wheel, "w").close()
    flags = [f"--wheel={wheel}" for wheel in wheels]
    built = build(*flags[:3], "--out", tmp_path)
    manifest = zipfile.Path(built.stdout.strip(), "blender_manifest.toml").read_text()
    assert 'platforms = ["linux-x64", "macos-arm64", "windows-x64"]' in manifest
    assert 'version = "1.2.3"' in manifest
    assert "is not a wheel of Pliant" in build(*flags, "--out", tmp_path).stderr
