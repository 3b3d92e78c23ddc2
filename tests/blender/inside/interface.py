"""Properties, panels and the Bake button. Headless Blender draws nothing, so layouts are checked
against its own description of `UILayout`."""

import json
from types import SimpleNamespace

import bpy
import numpy as np
from caching import swinging
from studio import (
    PACKAGE,
    ROOT,
    add,
    addon,
    bar_mesh,
    begin,
    finish,
    key,
    played,
    refused,
    rig,
    said,
)

BAR = bar_mesh()


class Layout:
    """Takes the calls that Blender's layouts take, and notes the properties and buttons."""

    def __init__(self, drawn):
        vars(self)["drawn"] = drawn

    def __setattr__(self, name, value):
        assert name in bpy.types.UILayout.bl_rna.properties

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            for option, value in options.items():
                assert option in parameters
                assert option != "icon" or value in parameters["icon"].enum_items
            if name.startswith("prop"):
                assert arguments[1] in arguments[0].bl_rna.properties
                self.drawn.add(arguments[0].path_from_id(arguments[1]))
            self.drawn.add(options.get("text"))
            if name == "operator":
                self.drawn.add(arguments[0])
                return bpy.context.window_manager.operator_properties_last(arguments[0])
            return Layout(self.drawn)

        return call


def draw(obj):
    bpy.context.view_layer.objects.active, drawn = obj, set()
    for panel in addon("panels").CLASSES:
        assert panel.is_registered
        if panel.poll(bpy.context):
            panel.draw(SimpleNamespace(layout=Layout(drawn)), bpy.context)
    return drawn


def animated(table, path):
    """The keys under a table of the schema that take keys, each with whether it takes a map."""
    for name, node in table["properties"].items():
        inner = [own for own in node.get("anyOf", [node]) if "properties" in own]
        if name in ("material", "multigrid", "target", "bone", "motor"):
            yield from animated(inner[0], name)
        elif '"keys"' in json.dumps(node):
            yield path, name, node["description"], '"map"' in json.dumps(node)


def check_every_key_that_can_be_animated_is_in_a_panel(folder):
    solver, body = begin(folder), swinging()
    rigid, collider = add("Rigid", BAR, "RIGID"), add("Collider", BAR, "COLLIDER")
    body.pliant.bone.object = body.pliant.target.object = collider
    rigid.pliant.joint.use = solver.pliant.world.show_stress = True
    tables = json.loads((ROOT / "docs/scene.schema.json").read_text())["properties"]
    keys = [(solver, *own) for own in animated(tables["world"], "world")]
    for obj, section, group in [
        (body, "solid", "body"),
        (body, "pin", "pin"),
        (body, "load", "load"),
        (rigid, "rigid", "body"),
        (rigid, "joint", "joint"),
    ]:
        keys += [(obj, *own) for own in animated(tables[section]["additionalProperties"], group)]
    assert len(keys) > 50
    for obj, table, name, description, is_mapped in keys:
        if table == "body" and name in ("position", "rotation"):
            continue
        if obj == rigid and name == "self_contact":
            continue
        obj = solver if table == "multigrid" else obj
        group = getattr(obj.pliant, table)
        field, unit = group.bl_rna.properties[name], description.partition("bare number is in ")[2]
        assert field.is_animatable
        assert field.description.startswith(description.replace("`", "")[:12])
        assert not unit or f"({unit[:-1]})" in field.name.replace("²", "^2").replace("³", "^3")
        setattr(group, name, getattr(group, name))
        drawn = draw(obj)
        assert f"pliant.{table}.{name}" in drawn
        is_mapped = is_mapped and not (obj == rigid and name in ("gravity", "external_force"))
        assert (f"pliant.{table}.{name}_map" in drawn) == is_mapped
    assert "pliant.body.friction" in draw(collider)
    assert "pliant.body.gravity" not in draw(collider)


def check_panels_follow_a_bake(folder):
    begin(None)
    assert draw(add("Plain", BAR)) >= {"pliant.role", "pliant.add_solver"}
    assert "Save the file before you bake" in draw(swinging())
    solver, body = begin(folder), swinging()
    rig(body)
    with refused("driven shape"):
        bpy.ops.pliant.bake()
    assert "pliant.make_driven" in draw(solver)
    assert "pliant.make_bone" in draw(body)
    bpy.ops.pliant.make_driven()
    assert "pliant.make_driven" not in draw(solver)
    body.pliant.material.young_map = "Root"
    with refused("above 0"):
        bpy.ops.pliant.bake()
    assert draw(body) >= {"Show Vertices", "pliant.material.young_floor"}
    body.pliant.material.young_floor = 0.5
    bpy.ops.pliant.bake(wait=False)
    assert draw(solver) >= {"Starting", "pliant.cancel"}
    bpy.ops.pliant.cancel()
    finish()
    assert "Resume Bake" in draw(solver)
    bpy.ops.pliant.bake()
    assert draw(body.pliant.body.driven) >= {"Bake", "Baked frames 1 to 6", "pliant.clear"}


def check_the_button_reads_frames_in_slices_and_escape_undoes_it(folder):
    solver, body = begin(folder), swinging()
    bpy.ops.pliant.bake()
    before, operators, statuses = played("Body"), addon("operators"), []
    members = {**vars(operators._Button), **vars(operators.Bake)}
    members = {name: own for name, own in members.items() if not name.startswith(("__", "bl_"))}
    nothing = lambda *_, **__: None  # noqa: E731
    names = ("event_timer_add", "event_timer_remove", "modal_handler_add")
    context = SimpleNamespace(
        window=None,
        window_manager=SimpleNamespace(**dict.fromkeys(names, nothing)),
        workspace=SimpleNamespace(status_text_set=statuses.append),
    )

    def press(*events):
        button = type("Button", (), members | {"solver": ""})()
        assert button.invoke(context, None) == {"RUNNING_MODAL"}
        return [button.modal(context, SimpleNamespace(type=event)).pop() for event in events]

    slice_seconds, operators.SLICE_SECONDS = operators.SLICE_SECONDS, -1
    try:
        assert press("TIMER", "G", "TIMER", "ESC") == ["RUNNING_MODAL"] * 3 + ["CANCELLED"]
        assert "33%" in statuses[1]
        assert statuses[2] is None
        assert bpy.context.scene.frame_current == 6
        assert (played("Body") == before).all()
        assert set(bpy.data.objects) == {solver, body}
        assert press(*["TIMER"] * 7)[-1] == "FINISHED"
    finally:
        operators.SLICE_SECONDS = slice_seconds
    assert bpy.app.timers.is_registered(addon("jobs").poll)
    finish()
    assert said(solver) == "Baked frames 1 to 6"


def check_attributes_of_every_domain_are_maps(folder):
    begin(folder)
    mesh = bar_mesh(2)
    body, data = add("Body", mesh), bpy.context.object.data
    height = (mesh[0][:, 2] > 0) * 1.0
    corners = data.attributes.new("Paint", "BYTE_COLOR", "CORNER")
    corners.data.foreach_set("color", np.repeat(height[mesh[1].ravel()], 4))
    data.attributes.new("Faces", "BOOLEAN", "FACE").data[0].value = True
    data.attributes.new("Edges", "INT", "EDGE").data.foreach_set("value", [3] * len(data.edges))
    data.attributes.new("Wind", "FLOAT_VECTOR", "POINT").data.foreach_set("vector", mesh[0].ravel())
    share = np.isin(np.arange(8), mesh[1][0]) / np.bincount(mesh[1].ravel())
    for name, right in [("Paint", height), ("Faces", share), ("Edges", 3), ("Wind", mesh[0])]:
        np.testing.assert_allclose(addon("meshes").weights(body, data, name), right, atol=1e-6)


def check_keys_on_a_value_that_is_not_given_are_pointed_out(folder):
    solver, body = begin(folder), swinging()
    key(body.pliant.material, "mu", {1: 1000, 6: 2000})
    assert not body.pliant.material.use_young
    body.pliant.material.use_young = True
    bpy.ops.pliant.bake()
    assert 'Mu (Pa) of "Body" is animated, but has no effect' in said(solver)


def check_stress_is_taken_from_the_nearest_vertex(folder):
    queries, points = np.random.default_rng(0).normal(size=(2, 700, 3))
    right = np.linalg.norm(queries[:, None] - points, axis=2).argmin(axis=1)
    assert (addon("worker").nearest(queries, points) == right).all()


def check_the_extension_can_be_turned_off_and_on(folder):
    begin(folder)
    body = swinging()
    bpy.ops.preferences.addon_disable(module=PACKAGE)
    assert not hasattr(body, "pliant")
    bpy.ops.preferences.addon_enable(module=PACKAGE)
    assert body.pliant.material.young == 1e6
