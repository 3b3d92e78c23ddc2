"""A world with every kind of body, all that can be read of one, and checkpoints from outside."""

import struct
import zlib
from pathlib import Path

import msgpack
import numpy as np

import pliant

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
MAGIC = b"\x89PLIANT\n"
BODY = ["positions", "velocities", "linear_velocity", "angular_momentum", "contact_pressure"]
OF_KIND = {
    "solid": ["displacements", "stress", "vertex_stress", "forces", "vertex_masses"],
    "skeleton": ["displacements", "rotations", "accelerations", "forces", "moments", "fixed"],
    "rigid": ["rotation", "angular_velocity"],
    "collider": ["position"],
}


def everything(threads=1):
    return pliant.World(pliant.Scene.load(FIXTURES / "format_1.toml"), threads)


def disturb(world):
    """Takes some steps, with settings and forces changed on the way and after the last."""
    world.step(4)
    world.set("solid.jelly.material.young", {"map": [1] * 4 + [2] * 4, "value": "80 kPa"})
    world.set("solid.jelly.gravity", [1, 0, -9])
    world.set("joint.axle.motor.speed", {"keys": [[0, 3], [1, 1]]})
    world.set("world.time_step", 0.004)
    world["beam"].set_vertex_force(len(world["beam"].positions) - 1, [0, 0.05, 0])
    world["rod"].set_moments([[0, 0, 0], [1e-4, 0, 0], [0, 0, 0]])
    world.step(4)
    world.set("solid.beam.material.mu", "0.6 MPa")
    return world


def readings(world):
    """Each reading by its name, as bytes."""
    found = {"time": [world.time, world.time_step]}
    for name, body in world.bodies.items():
        found |= {f"{name}.{key}": getattr(body, key) for key in BODY + OF_KIND[body.kind]}
        found[f"{name}.surface"] = body.surface.vertices
        found[f"{name}.energy"] = [body.mass, body.energy.kinetic, body.energy.elastic]
        found[f"{name}.contact_force"] = world.contact_force(name)
    found |= {name: [pin.force, pin.torque] for name, pin in world.pins.items()}
    for name, own in world.joints.items():
        found[name] = [own.position, own.speed, own.effort, *own.force, *own.torque]
    found["contacts"] = [[*own.point, *own.normal, *own.force, own.gap] for own in world.contacts]
    return {name: np.asarray(value).tobytes() for name, value in found.items()}


def trace(world, steps):
    """The readings now and after each step, with the work that the step took."""
    return [readings(world)] + [{"report": world.step()} | readings(world) for _ in range(steps)]


def read_parts(path):
    """The format and the parts of a checkpoint, by the manual's description."""
    data = Path(path).read_bytes()
    assert data.startswith(MAGIC)
    assert struct.pack("<I", zlib.crc32(data[:-4])) == data[-4:]
    at, parts = 12, {}
    while at < len(data) - 4:
        name, length = struct.unpack_from("<8sQ", data, at)
        parts[name.decode().strip()] = data[at + 16 : at + 16 + length]
        at += 16 + length
    return struct.unpack_from("<I", data, 8)[0], parts


def write_parts(path, version, parts):
    data = MAGIC + struct.pack("<I", version)
    for name, part in parts.items():
        data += struct.pack("<8sQ", name.ljust(8).encode(), len(part)) + part
    Path(path).write_bytes(data + struct.pack("<I", zlib.crc32(data)))


def rewrite(path, change, part="state"):
    """Lets `change` edit a part, and mends the checksum."""
    version, parts = read_parts(path)
    content = msgpack.unpackb(parts[part])
    change(content)
    write_parts(path, version, parts | {part: msgpack.packb(content)})
