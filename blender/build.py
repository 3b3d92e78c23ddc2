"""Builds the Blender extension, with the engine inside: `python blender/build.py`."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Blender's name for the platform of a wheel's tag.
PLATFORMS = {
    r"(many)?linux.*x86_64": "linux-x64",
    r"(many)?linux.*aarch64": "linux-arm64",
    r"macosx.*(x86_64|universal2)": "macos-x64",
    r"macosx.*(arm64|universal2)": "macos-arm64",
    r"win_amd64": "windows-x64",
    r"win_arm64": "windows-arm64",
}
MANIFEST = """\
schema_version = "1.0.0"
id = "pliant"
name = "Pliant"
version = "{version}"
tagline = "Flesh, soft bodies and contact in which nothing passes through"
maintainer = "The Pliant developers"
type = "add-on"
tags = ["Animation", "Physics"]
blender_version_min = "4.2.0"
license = ["SPDX:MIT", "SPDX:Apache-2.0"]
platforms = {platforms}
wheels = {wheels}

[permissions]
files = "Writes caches beside the .blend file, and saves scene files"
"""


def describe(wheel: Path) -> tuple[str, list[str]]:
    """A wheel's version, and the platforms that it serves."""
    name = re.fullmatch(r"pliant-([^-]+)-cp311-abi3-([^-]+)\.whl", wheel.name)
    platforms = [own for tag, own in PLATFORMS.items() if name and re.fullmatch(tag, name[2])]
    if not (name and platforms and zipfile.is_zipfile(wheel)):
        raise SystemExit(
            f"{wheel} is not a wheel of Pliant for a platform of Blender's; "
            "leave --wheel out to build one"
        )
    return name[1], platforms


def pack(wheels: list[Path], out: Path) -> Path:
    """Writes the zip into the folder `out`, and returns its path."""
    described = [describe(wheel) for wheel in wheels]
    version = described[0][0]
    if any(own != version for own, _ in described):
        raise SystemExit("the wheels are of different versions; build them from one checkout")
    manifest = MANIFEST.format(
        version=version,
        platforms=json.dumps(sorted({each for _, own in described for each in own})),
        wheels=json.dumps([f"./wheels/{wheel.name}" for wheel in wheels]),
    )
    files = [*(ROOT / "blender/addon").glob("*.py"), *ROOT.glob("LICENSE-*")]
    out.mkdir(parents=True, exist_ok=True)
    path = out / f"pliant-{version}-blender.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("blender_manifest.toml", manifest)
        for file in sorted([*files, ROOT / "docs/scene.schema.json"]):
            archive.write(file, file.name)
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return path


def main() -> None:
    """Prints the path of the zip."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--wheel",
        type=Path,
        action="append",
        help="a wheel built from this checkout, once for each platform (default: build one)",
    )
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.wheel:
            pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", scratch]
            if subprocess.run([*pip, str(ROOT)], stdout=sys.stderr).returncode:
                raise SystemExit("the wheel could not be built; it needs pip, and Rust on the PATH")
        print(pack(arguments.wheel or list(Path(scratch).glob("*.whl")), arguments.out))


if __name__ == "__main__":
    main()
