"""Small sound scenes that between them give every key of the schema."""

import base64
import json
import math
import struct

CORNERS = [[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0], [0, 0, 0.1]]
FACES = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]
EDGES = [(0, 1), (1, 2), (0, 2), (0, 3), (1, 3), (2, 3)]
MIDDLES = [[(p + q) / 2 for p, q in zip(CORNERS[a], CORNERS[b], strict=True)] for a, b in EDGES]
TET = {"type": "tetrahedron", "vertices": CORNERS}
SURFACE = {"type": "mesh", "vertices": CORNERS, "triangles": FACES}
BOX = {"type": "box", "half_extents": [0.05, 0.05, 0.05]}
SOFT = {"shape": TET, "material": "rubber"}
FLOOR = {"shape": {"type": "plane"}, "position": [0, 0, -0.0005]}
MULTIGRID = {
    "levels": 1,
    "smoother_damping": 0.3,
    "smoothing_iterations": 2,
    "bottom_iterations": 9,
}
FRAMES = {"positions": [CORNERS, CORNERS], "rate": 24, "start": 0, "loop": False}
BODY = {
    "scale": [1, 1, 1],
    "rotation": [0, 0, 0.1],
    "position": [0, 0, 0],
    "velocity": [0.1, 0, 0],
    "angular_velocity": [0.1, 0, 0],
    "gravity": [0, 0, -9],
    "external_force": [0.1, 0, 0],
    "friction": 0.4,
    "thickness": 1e-4,
    "shrink": False,
    "contact_stiffness": 1e9,
    "collide_with_bodies": True,
    "collide_with_colliders": True,
    "self_contact": True,
}
NODES = [
    {"position": [0, 0, 0.1], "radius": 0.01, "density": 900, "fixed": True},
    {"position": [0.1, 0, 0.1], "radius": 0.01, "mass": 0.01},
]
LINK = {"nodes": [0, 1], "elongation": 100, "flexion": 0.1, "torsion": 0.1}
ROUND = {"resolution": 0.1, "axis": [0, 0, 1]}
SHAPES = [
    {**BOX, "cells": [1, 1, 1]},
    {"type": "sphere", "radius": 0.1, "resolution": 0.1},
    {"type": "cylinder", "radius": 0.1, "length": 0.1, **ROUND},
    {"type": "capsule", "radius": 0.1, "length": 0.1, **ROUND},
    {"type": "cone", "top_radius": 0.05, "bottom_radius": 0.1, "height": 0.1, **ROUND},
    {"type": "beam", "start": [0, 0, 0], "end": [0.2, 0, 0], "width": 0.1, "height": 0.1}
    | {"segments": 1, "up": [0, 0, 1]},
    {"type": "heightfield", "heights": [[0, 0], [0, 0.1]], "size": [1, 1], "base_thickness": 0.1},
    {"type": "convex", "source": SURFACE, "simplify": 1},
    {"type": "mesh", "vertices": CORNERS + MIDDLES, "tets": [[0, 1, 2, 3]]}
    | {"mid_nodes": [[4, 5, 6, 7, 8, 9]]}
    | {"groups": [{"name": "base", "vertices": [0, 1, 2], "faces": [[0, 2, 1]]}]},
    SURFACE,
    TET,
]
REGIONS = [
    {"vertices": [0, 1]},
    {"box": [[-1, -1, -1], [1, 1, 0.01]]},
    {"sphere": {"center": [0, 0, 0], "radius": 0.01}},
    {"cylinder": {"start": [0, 0, -1], "end": [0, 0, 1], "radius": 0.01}},
    {"face": {"near": [0.02, 0.02, 0], "angle": 0.5}},
    {"group": "base"},
]


def write_files(folder):
    """The files that the scenes name."""
    lines = [f"v {x} {y} {z}" for x, y, z in CORNERS]
    lines += ["g base"] + [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in FACES]
    for name in ["tet.obj", "tet_1.obj", "tet_2.obj"]:
        (folder / name).write_text("\n".join(lines))
    # A triangle, and a clip of two times and two translations.
    numbers = struct.pack("<17f", 0, 0, 0, 0.1, 0, 0, 0, 0, -0.1, 0, 0.05, 0, 0, 0, 0.001, 0, 0)
    arrays = [(0, 3, "VEC3"), (36, 2, "SCALAR"), (44, 2, "VEC3")]
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    document = {
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [{"channels": [channel], "samplers": [{"input": 1, "output": 2}]}],
        "accessors": [
            {"bufferView": 0, "byteOffset": at, "count": count, "type": kind, "componentType": 5126}
            for at, count, kind in arrays
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(numbers)}],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(numbers).decode()}],
    }
    (folder / "clip.gltf").write_text(json.dumps(document))


def cases():
    """Each is a name, what stays as it is, and the keys to be spoilt, which are laid over that."""
    floor, ball = {"rigid": {"floor": FLOOR}}, {"rigid": {"a": {"shape": TET}}}
    soft = {"solid": {"a": SOFT}, **floor}
    grid = {"solid": {"a": {**SOFT, "shape": SURFACE, "element": "grid"}}}
    world = {"gravity": [0, 0, -9], "time_step": 0.01, "duration": 1, "frame_rate": 24}
    world |= {"integrator": "bdf2", "tolerance": 1e-3, "envelope": 1.2, "thickness": 1e-4}
    yield "world", soft, {"world": world}
    world = {"mesh_unit": 1, "cell_size": 0.04, "multigrid": MULTIGRID}
    yield "defaults", {"solid": {"a": {**grid["solid"]["a"], "shape": "tet.obj"}}}, {"world": world}

    def solid(base=soft, **keys):
        return base, {"solid": {"a": keys}}

    yield "solid", *solid(**BODY, element="quadratic", merge_distance=1e-6)
    yield "grid", *solid(grid, cell_size=0.04, multigrid=MULTIGRID)
    yield "filled", *solid(shape="tet.obj", mesh_unit=1, cell_size=0.06, ignore=["floor"])
    material = {"preset": "rubber", "young": 1e6, "poisson": 0.3, "density": 900}
    material |= {"damping_time": 0.01, "model": "corotated", "yield_strength": 1e6}
    yield "material", *solid(material=material)
    yield "lame", *solid(material={"lambda": 1e6, "mu": 1e6, "density": 900})
    keys = {"keys": [[0, 0.1], [1, 0.2]]}
    wave = {"wave": {"mean": 0.2, "amplitude": 0.1, "frequency": 2, "phase": 0.1}}
    yield "keys", *solid(friction=keys, gravity={"keys": [[0, [0, 0, 0]], [1, [0, 0, 1]]]})
    yield "wave", *solid(friction=wave)
    for name, factor in [("value", {"value": 0.5}), ("keys", keys), ("wave", wave)]:
        yield f"map by {name}", *solid(friction={"map": [1, 1, 1, 0.5], **factor})
    yield "target", *solid(target={"shape": TET, "frames": FRAMES, "frequency": 5})
    yield "springs", *solid(target={"stiffness": 10, "damping_ratio": 1}, driven={"shape": SURFACE})
    inner = {"type": "mesh", "vertices": [[0.02, 0.02, 0.02]]}
    yield "bone", *solid(bone={"shape": inner, "stiffness": 10, "damping_ratio": 1})
    yield "inset", *solid(bone={"inset": 0.005, "frequency": 5, "frames": FRAMES})

    def rigid(base=None, **keys):
        return base or {"rigid": {"a": {"shape": TET}, "floor": FLOOR}}, {"rigid": {"a": keys}}

    yield "rigid", *rigid(**BODY, density=900, merge_distance=1e-6, ignore=[])
    yield "shrunk", *rigid(shape="tet.obj", mesh_unit=1, mass=1, shrink=True, thickness=1e-4)
    yield "field", *rigid(distance_field=0.002)
    below = {"solid": {"b": {**SOFT, "position": [0, 0, 0.1005]}}, **ball}
    yield "frames", *rigid(below, kinematic=True, frames=FRAMES)
    yield "sequence", *rigid(below, kinematic=True, frames={"file": "tet_#.obj", "rate": 24})
    yield "clip", *rigid(below, shape="clip.gltf", kinematic=True, frames={"clip": 0, "rate": 40})
    sway = {"wave": {"amplitude": [0, 0, 0.001], "frequency": 2}}
    yield "moved", *rigid(below, kinematic=True, position=sway)
    turn = {"keys": [[0, [0, 0, 0]], [1, [0.1, 0, 0]]]}
    yield "turned", *rigid(below, kinematic=True, rotation=turn)
    yield "plane", soft, {"rigid": {"floor": {"shape": {"type": "plane", "normal": [0, 0, 1]}}}}
    for number, shape in enumerate(SHAPES):
        yield f"rigid {shape['type']} {number}", *rigid(ball, shape=shape)
        if shape is not SURFACE:
            yield f"solid {shape['type']} {number}", *solid({"solid": {"a": SOFT}}, shape=shape)

    chain = {"skeleton": {"a": {"nodes": NODES, "links": [LINK]}}, **floor}
    keys = BODY | {"contact_stiffness": math.inf}
    yield "skeleton", chain, {"skeleton": {"a": keys | {"ignore": []}}}
    keys = {"nodes": NODES, "links": [LINK], "skin": "tet.obj", "mesh_unit": 1}
    keys |= {"damping_time": 0.01, "plane": [0, 1, 0], "sphere_stiffness": 100}
    yield "chain", floor, {"skeleton": {"a": keys}}
    keys = {"shape": "tet.obj", "spheres": 2, "material": {"preset": "rubber", "young": 1e5}}
    yield "spheres", {}, {"skeleton": {"a": keys}}
    probe = {"body": "a", "radius": 0.01, "stiffness": 100, "damping_ratio": 0.1}
    yield "probe", chain, {"probe": {"p": probe | {"friction": 0.1, "max_force": 5}}}

    held = {"solid": {"a": {**SOFT, "shape": SHAPES[8], "element": "quadratic"}}, **floor}
    pin = {"body": "a", "select": REGIONS[0], "to": "floor", "offset": [0, 0, 0.001]}
    yield "pin", soft, {"pin": {"p": pin | {"axes": "xz", "enabled": True}}}
    yield "regions", held, {"pin": {"p": {"body": "a", "select": REGIONS}}}
    for key, size in [("force", [1, 0, 0]), ("torque", [0, 0, 0.01]), ("pressure", 100)]:
        yield key, soft, {"load": {"l": {"body": "a", "select": REGIONS[1], key: size}}}
    yield "thrust", ball, {"load": {"l": {"body": "a", "force": [1, 0, 0]}}}
    yield "twist", ball, {"load": {"l": {"body": "a", "torque": [0.001, 0, 0]}}}
    for kind in ["hinge", "slider"]:
        joint = {"type": kind, "body": "a", "axis": [0, 0, 1]}
        keys = {"to": "floor", "anchor": [0, 0, 0], "limits": [-1, 1], "collide": False}
        yield kind, rigid()[0], {"joint": {"j": joint | keys}}
        for command in ["speed", "position", "effort"]:
            motor = {command: 0.001} | ({"max_effort": 5} if command == "speed" else {})
            base = {**ball, "joint": {"j": joint}}
            yield f"{kind} {command}", base, {"joint": {"j": {"motor": motor}}}
