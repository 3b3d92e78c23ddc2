"""A sound call of each constructor, setter and query of the Python package."""

from functools import partial

import numpy as np

import pliant
from scenes.every_key import BOX, CORNERS, FLOOR, LINK, NODES, SOFT, SURFACE, TET

X, Z, ZERO = [0.1, 0, 0], [0, 0, 0.1], [0, 0, 0]
UPRIGHT = np.eye(3).tolist()
BODIES = {
    "solid": SOFT,
    "rigid": {"shape": TET},
    "skeleton": {"nodes": [NODES[0] | {"fixed": False}, NODES[1]], "links": [LINK]},
}


def numbers(result):
    if isinstance(result, pliant.TetMesh):
        return [result.volume, result.vertices]
    if isinstance(result, pliant.ContactPoints):
        return [result.gaps, result.normals]
    if isinstance(result, pliant.SegmentHit):
        return [result.point]
    return [result] if isinstance(result, float | np.ndarray) else []


def on(make, method, *arguments):
    return numbers(getattr(make(), method)(*arguments))


def body_calls(world_of, section):
    def run(method, *arguments):
        world = world_of({section: {"a": BODIES[section]}, "rigid": {"floor": FLOOR} | own})
        result = numbers(getattr(world["a"], method)(*arguments))
        world.step(2)
        return [*result, world["a"].center_of_mass, world["a"].velocities]

    own = {"a": BODIES[section]} if section == "rigid" else {}
    rows = [node["position"] for node in NODES] if section == "skeleton" else CORNERS
    table = {
        "intersect_segment": [[0.01, 0.001, 1], [0.01, 0.001, -1]],
        "set_rigid_velocity": [X, Z],
        "set_pose": [Z, Z],
    }
    if section == "rigid":
        yield "rigid.set_pose by matrix", partial(run, "set_pose"), [Z, UPRIGHT]
    else:
        table |= {f"set_{what}": [rows] for what in ["positions", "velocities", "forces"]}
        table |= {f"set_vertex_{what}": [1, X] for what in ["position", "velocity", "force"]}
    if section == "solid":
        table["factor_of_safety"] = [1e6]
    if section == "skeleton":
        table |= {"set_rotations": [[UPRIGHT] * 2], "set_fixed": [[True, False]]}
        table |= {"set_angular_velocities": [rows], "set_moments": [[ZERO, [1e-4, 0, 0]]]}
    for method, arguments in table.items():
        yield f"{section}.{method}", partial(run, method), arguments


def query():
    made = pliant.ContactQuery()
    made.add("a", shape=BOX, thickness=1e-3, position=[0, 0, -0.051])
    made.add("b", shape=SURFACE, thickness=1e-3, deforms=True)
    return made


def query_calls():
    def run(method, *arguments):
        made = query()
        return numbers(getattr(made, method)(*arguments)) + numbers(made.contacts(0.01))

    def add(keys):
        made = query()
        made.add("c", **keys) if isinstance(keys, dict) else made.add(keys)
        return numbers(made.contacts(0.01))

    def swing(position, rotation):
        return run("advance", {"a": pliant.Pose(position=position, rotation=rotation)})

    table = {"ignore": ["a", "b"], "set_pose": ["a", [0, 0, -0.1], Z], "contacts": [0.01]}
    table |= {name: ["a"] for name in ["pose", "vertices", "triangles", "field_bytes"]}
    table |= {"set_vertices": ["b", CORNERS], "safe_fraction": [{"b": CORNERS}]}
    for method, arguments in table.items():
        yield f"query.{method}", partial(run, method), arguments
    yield "query.advance", swing, [ZERO, UPRIGHT]
    keys = {"shape": "tet.obj", "thickness": 1e-3, "mesh_unit": 1, "scale": 1, "rotation": Z}
    keys |= {"position": [0, 0, 0.102], "merge_distance": 1e-6, "distance_field": 0.002}
    yield "query.add", add, [keys | {"deforms": False, "self_contact": False, "kinematic": True}]


def calls(world_of):
    """Each is a name, a function that returns what came of it as numbers, and its arguments."""
    for section in BODIES:
        yield from body_calls(world_of, section)
    yield from query_calls()

    def world():
        return world_of({"solid": {"a": SOFT}, "probe": {"p": {"body": "a"}}})

    def scene():
        made = pliant.Scene(duration=0.01)
        made.add_solid("a", **SOFT)
        return made

    def filled(surface, cell_size=None, tets=None):
        return numbers(pliant.TetMesh.from_surface(surface, cell_size=cell_size, tets=tets))

    def touch(position):
        loop = pliant.HapticLoop(world(), "p")
        return [loop.tick(own) for own in [[0.02, 0.02, 0.2], position, position]]

    def topology():
        return pliant.TetMesh.tetrahedron(CORNERS).topology

    def made(kind, *arguments):
        return numbers(kind(*arguments))

    def ran(threads, interval):
        keys = {"overwrite": True, "report": False, "checkpoint_interval": interval}
        return numbers(pliant.run(scene(), "run", threads=threads, **keys))

    def recorded(rate):
        with pliant.Recorder(world(), "recorded", frame_rate=rate, overwrite=True) as recorder:
            return numbers(recorder.step(2))

    def briefly(make, steps):
        is_long = isinstance(steps, int) and 10 < steps < 2**64
        return on(make, "step", 10 if is_long else steps)

    world().save("a.pliant")
    scene().save("a.toml")
    pliant.TetMesh.tetrahedron(CORNERS).write("tet.vtu")
    yield "World", lambda threads: made(pliant.World, scene(), threads), [1]
    yield "World of", partial(made, pliant.World), [scene()]
    yield "World.contact_force", partial(on, world, "contact_force"), ["a", "a"]
    yield "World[]", partial(on, world, "__getitem__"), ["a"]
    yield "World.set", partial(on, world, "set"), ["world.time_step", 0.01]
    yield "World.step", partial(briefly, world), [1]
    yield "World.resume", partial(made, pliant.World.resume), ["a.pliant", 1]
    yield "World.restore", partial(made, (kept := world()).restore), [kept.snapshot()]
    yield "Batch", partial(made, pliant.Batch), [[scene()], 1]
    yield "Batch.step", partial(briefly, lambda: pliant.Batch([scene()], 1)), [1]
    yield "Batch.reset", partial(on, lambda: pliant.Batch([scene()], 1), "reset"), [0]
    yield "Scene.get", partial(on, scene, "get"), ["solid.a.material"]
    yield "Scene.set", partial(on, scene, "set"), ["solid.a.position", X]
    yield "Scene.load", partial(made, pliant.Scene.load), ["a.toml"]
    yield "TetMesh.read", partial(made, pliant.TetMesh.read), ["tet.vtu"]
    yield "run", ran, [1, 60]
    yield "Recorder", recorded, [24]
    yield "Scene.loads", partial(made, pliant.Scene.loads), ["format = 1"]
    yield "TetMesh", partial(made, pliant.TetMesh), [CORNERS, [[0, 1, 2, 3]]]
    for method, arguments in {
        "box": [[1, 1, 1], 1],
        "sphere": [1, 0.1],
        "cylinder": [1, 1, 0.1, Z],
        "capsule": [1, 1, 0.1, Z],
        "cone": [0.5, 1, 1, 0.1, Z],
        "beam": [ZERO, X, 0.1, 0.1, 1, Z],
        "heightfield": [[[0, 0], [0, 1]], [1, 1], 1],
        "convex": ["tet.obj", 1],
        "tetrahedron": [CORNERS],
    }.items():
        yield f"TetMesh.{method}", partial(made, getattr(pliant.TetMesh, method)), arguments
    yield "TetMesh.from_surface by size", filled, ["tet.obj", 0.06]
    yield "TetMesh.from_surface by count", lambda tets: filled("tet.obj", tets=tets), [20]
    yield "Topology.at", lambda rows: [topology().at(rows).tet_volumes], [CORNERS]
    yield "Topology.edge_distances", partial(on, topology, "edge_distances"), [X]
    yield "HapticLoop", lambda probe: made(pliant.HapticLoop, world(), probe), ["p"]
    yield "HapticLoop.tick", touch, [[0.02, 0.02, 0.05]]
    yield "ManualDevice", partial(made, pliant.ManualDevice), [X, 5]
    yield "ManualDevice.set", partial(on, lambda: pliant.ManualDevice(X), "set_position"), [X]
    yield "ScriptedDevice", partial(made, pliant.ScriptedDevice), [[[0, X], [1, Z]], 5]
