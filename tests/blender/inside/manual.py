"""What the manual promises: its script, the example files, and old files that still open."""

import json
import re
import runpy
import shutil
from contextlib import chdir

import bpy
import numpy as np
from studio import ROOT, addon, agree, bar_mesh, flesh, played, said, simulate

FIXTURES = ROOT / "tests/blender/fixtures"


def follow(folder, character):
    """Runs the manual's script for CesiumMan, over its first frames."""
    script = re.search(r"```py\n(.*?)```", (ROOT / "docs/blender.md").read_text(), re.DOTALL)[1]
    assert "frame_end = 48" in script
    shutil.copy(character, folder)
    bpy.ops.wm.read_homefile(use_empty=True)
    with chdir(folder):
        exec(script.replace("frame_end = 48", "frame_end = 5"), {})
    bpy.ops.wm.open_mainfile(filepath=str(folder / "man.blend"))
    skin, baked = (played(name, range(1, 6)) for name in ("Cesium_Man", "Cesium_Man Driven"))
    apart = np.linalg.norm(baked - skin, axis=2)
    print(apart.max(axis=1), apart.mean(axis=1), abs(skin - skin[0]).max())
    assert apart[0].max() < 1e-5
    assert 0.001 < apart[-1].mean() < 0.02 < 0.1 < abs(baked - baked[0]).max()


def check_the_examples_are_built_and_bake(folder):
    runpy.run_path(str(ROOT / "blender/examples.py"))["main"]([str(folder)])
    drops = {}
    for name, shown in [
        ("falling_body", "Ring"),
        ("mesh_bone", "Arm Driven"),
        ("mapped_mesh_bone", "Arm Driven"),
    ]:
        bpy.ops.wm.open_mainfile(filepath=str(folder / f"{name}.blend"))
        solver = bpy.data.objects["Pliant Solver"]
        solver.pliant.world.frame_end, solver.pliant.world.threads = 4, 1
        bpy.ops.pliant.bake()
        assert said(solver) == "Baked frames 1 to 4"
        first, last = played(shown, [1, 4])
        drops[name] = (first - last)[:, 2].max()
    assert np.isclose(drops["falling_body"], 9.81 * 21 / 48**2, rtol=1e-3)
    assert 0 < 2 * drops["mesh_bone"] < drops["mapped_mesh_bone"] < 0.05


def stored_format():
    """Each property's type, its starting value, and the numbers that stand for its choices."""

    def describe(field):
        if field.type == "POINTER":
            is_group = isinstance(field.fixed_type, bpy.types.PropertyGroup)
            return fields(field.fixed_type) if is_group else field.fixed_type.identifier
        if field.type == "ENUM":
            return {item.identifier: item.value for item in field.enum_items} | {"": field.default}
        values = field.default_array if getattr(field, "is_array", False) else [field.default]
        return " ".join(
            [field.type, *(f"{v:.6g}" if field.type == "FLOAT" else str(v) for v in values)]
        )

    def fields(group):
        return {field.identifier: describe(field) for field in group.properties[2:]}

    return fields(addon("settings").Settings.bl_rna)


def check_a_file_of_format_1_means_what_it_did(folder):
    def keeps(now, then):
        return (
            all(keeps(now[k], own) for k, own in then.items())
            if type(then) is dict
            else now == then
        )

    assert keeps(stored_format(), json.loads((FIXTURES / "format_1.json").read_text()))
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(FIXTURES / "format_1.blend", folder))
    assert bpy.data.objects["Body"].pliant.format == 1
    bpy.ops.pliant.bake()
    bar = bar_mesh()
    material = {"preset": "silicone", "young": 5e4, "model": "corotated"}
    frequency = {"map": 0.25 + 0.75 * np.arange(36) / 64, "keys": [[0, 2], [5 / 24, 7]]}
    scene = flesh(bar, material=material, bone={"inset": 0.02, "frequency": frequency})
    agree(played("Driven"), simulate(scene, "body"))
