"""Samples as a scene for the engine: TOML, with its meshes, frames and maps in a folder beside it.

A body's own coordinates are those of its object in the first frame, with the scale, any mirroring
and any shear applied. Files are in Blender units, and `mesh_unit` says how long one is.
"""

import io
import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix

from . import roles
from .meshes import Array
from .messages import RefusalError
from .sampling import Samples, Take, is_given, offered, painted
from .schema import Key

Table = dict[str, Any]


def slug(name: str) -> str:
    """A file name for an object's name, which differs from others' even without its case."""
    letters = re.sub(r"[^A-Za-z0-9-]+", "_", name)[:24]
    return f"{letters}-{zlib.crc32(name.encode()):08x}"


def npy(array: Array) -> bytes:
    """The bytes of a .npy file."""
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def write(folder: Path, files: dict[str, bytes]) -> None:
    """Writes files, by their paths from `folder`."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(own)}" for key, own in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _rotation(matrix: Array) -> Array:
    """The rotation nearest to the matrix's, once any mirroring is taken out along x."""
    linear = matrix[:3, :3] * [-1 if np.linalg.det(matrix) < 0 else 1, 1, 1]
    left, _, right = np.linalg.svd(linear)
    return np.asarray(left @ right)


@dataclass(frozen=True)
class Pose:
    """Where a body's own coordinates lie in Blender's world."""

    angles: list[float]
    origin: Array

    @classmethod
    def of(cls, matrix: Array) -> "Pose":
        """That of an object with this matrix."""
        return cls(list(Matrix(_rotation(matrix).tolist()).to_euler()), matrix[:3, 3])

    def own(self, matrix: Array, points: Array) -> Array:
        """An object's points in these coordinates."""
        (cx, cy, cz), (sx, sy, sz) = np.cos(self.angles), np.sin(self.angles)
        rotation = (
            np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
            @ np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
            @ np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
        )
        moved = points @ matrix[:3, :3].T + (matrix[:3, 3] - self.origin)
        return np.asarray(moved @ rotation, np.float32)


def _is_rigid(take: Take) -> bool:
    """Whether it only moves and turns."""
    stretches = np.array([_rotation(each).T @ each[:3, :3] for each in take.matrices])
    is_still = all(points is take.points[0] for points in take.points)
    return is_still and bool(np.ptp(stretches, axis=0).max() <= 1e-5 * abs(stretches).max())


def _keys(values: list[Any], rate: float) -> Any:
    """A value, or keys without those that lie between two equal ones."""
    if all(value == values[0] for value in values):
        return values[0]
    last = len(values) - 1
    needed = (
        at
        for at, value in enumerate(values)
        if at in (0, last) or not values[at - 1] == value == values[at + 1]
    )
    return {"keys": [[at / rate, values[at]] for at in needed]}


class SceneFile:
    """The `files` of a scene named `stem`, and `warnings` of what it leaves out."""

    def __init__(self, samples: Samples, stem: str) -> None:
        self.samples, self.stem = samples, stem
        self.files: dict[str, bytes] = {}
        self.warnings: list[str] = []
        self.poses: dict[Object, Pose] = {}
        self._tables: dict[str, Table] = {}
        self._check_matrices()
        world = self._settings(samples.solver, "world")
        self._model = world.pop("model")
        self._substeps = samples.solver.pliant.world.substeps
        self._tables["world"] = world | {
            "time_step": 1 / (samples.rate * self._substeps),
            "duration": (len(samples.frames) - 1) / samples.rate,
            "frame_rate": samples.rate,
            "mesh_unit": samples.unit,
            "multigrid": self._settings(samples.solver, "multigrid"),
        }
        for body in samples.bodies:
            self._add_body(body)
        lines = ["format = 1"]
        for header, table in self._tables.items():
            lines += ["", f"[{header}]"]
            lines += [f"{key} = {_toml(own)}" for key, own in table.items() if own not in ({}, [])]
        self.files[f"{stem}.toml"] = "\n".join([*lines, ""]).encode()

    def _check_matrices(self) -> None:
        written = [roles.output(body) for body in self.samples.bodies]
        for obj, take in self.samples.takes.items():
            if obj in written or obj in self.samples.bodies:
                matrices = np.array(take.matrices if obj in written else take.matrices[:1])
                flat = np.flatnonzero(~(abs(np.linalg.det(matrices)) > 0))
                if len(flat):
                    frame = self.samples.frames[flat[0]]
                    text = f'"{obj.name}" has a scale of 0 in frame {frame}. Give it some size'
                    raise RefusalError(text, obj)

    def _file(self, body: Object, suffix: str, content: bytes) -> str:
        name = f"{self.stem}_files/{slug(body.name_full)}.{suffix}"
        self.files[name] = content
        return name

    def _shape(self, body: Object, obj: Object, part: str) -> str:
        take = self.samples.takes[obj]
        points = self.poses[body].own(take.matrices[0], take.points[0])
        faces = take.triangles[:, ::-1] if np.linalg.det(take.matrices[0]) < 0 else take.triangles
        lines = [f"v {x!r} {y!r} {z!r}\n" for x, y, z in points.tolist()]
        if part != "bone":
            lines += [f"f {a} {b} {c}\n" for a, b, c in (faces + 1).tolist()]
        return self._file(body, f"{part}.obj", "".join(lines).encode())

    def _frames(self, body: Object, obj: Object, part: str) -> Table:
        take = self.samples.takes[obj]
        frames = np.array(list(map(self.poses[body].own, take.matrices, take.points)))
        return {"file": self._file(body, f"{part}.npy", npy(frames)), "rate": self.samples.rate}

    def _settings(self, obj: Object, table: str) -> Table:
        group, given = getattr(obj.pliant, table), {}
        for key in offered(obj)[table]:
            values = self.samples.takes[obj].values[table, key.name]
            if is_given(group, key):
                given[key.name] = self._setting(obj, table, key, values)
            elif len(set(values)) > 1:
                self.warnings.append(
                    f'{key.label} of "{obj.name}" is animated, but has no effect until its box '
                    "is ticked"
                )
        return given

    def _setting(self, obj: Object, table: str, key: Key, values: list[Any]) -> Any:
        if key.kind == "number":
            values = [[*map(roles.typed, own)] if key.size else roles.typed(own) for own in values]
            if not np.isfinite(values).all():
                raise RefusalError(f'{key.label} of "{obj.name}" is not a finite number', obj)
        course, group = _keys(values, self.samples.rate), getattr(obj.pliant, table)
        name = key.is_mapped and getattr(group, f"{key.name}_map")
        if not name:
            return course
        floor = roles.typed(getattr(group, f"{key.name}_floor"))
        weights = floor + (1 - floor) * self.samples.takes[painted(obj, table)].maps[name]
        factor = course if isinstance(course, dict) else {"value": course}
        return {"map": self._file(obj, f"{table}.{key.name}.npy", npy(weights))} | factor

    def _add_body(self, body: Object) -> None:
        own, take = body.pliant, self.samples.takes[body]
        pose = self.poses[body] = Pose.of(take.matrices[0])
        others = [obj for obj in self.samples.bodies if obj != body]
        ignored = own.body.ignore.all_objects[:] if own.body.ignore else []
        table = {
            "shape": self._shape(body, body, "shape"),
            "position": (pose.origin * self.samples.unit).tolist(),
            "rotation": pose.angles,
            "ignore": [obj.name_full for obj in others if obj in ignored],
        } | self._settings(body, "body")
        section = "solid" if own.role == "DEFORMABLE" else "rigid"
        self._tables[f"{section}.{_toml(body.name_full)}"] = table
        if own.role == "COLLIDER":
            table["kinematic"] = True
            table |= self._path(take) if _is_rigid(take) else self._deformation(body)
            return
        if own.role == "DEFORMABLE":
            table |= self._flesh(body)
        self._add_attachments(body, table["position"])
        is_held = roles.pulls(body) or (own.role == "DEFORMABLE" and own.pin.group and own.pin.to)
        if not is_held and (take.deforms or not np.allclose(take.matrices, take.matrices[0])):
            self.warnings.append(
                f'"{body.name}" is animated, but a body takes only its first frame from that. To '
                "follow the animation, make it a collider, or give it a bone or a target"
            )

    def _deformation(self, body: Object) -> Table:
        return {"frames": self._frames(body, body, "frames")}

    def _path(self, take: Take) -> Table:
        """A collider's keys. Angles are keyed at every step, as they do not interpolate well."""
        turns = [Matrix(_rotation(each).tolist()).to_quaternion() for each in take.matrices]
        angles, last = [], Euler()
        for step in range((len(turns) - 1) * self._substeps + 1):
            frame, part = divmod(step, self._substeps)
            turn = turns[frame]
            if part and turn != turns[frame + 1]:
                turn = turn.slerp(turns[frame + 1], part / self._substeps)
            last = turn.to_euler("XYZ", last)
            angles.append(list(last))
        origins = [(each[:3, 3] * self.samples.unit).tolist() for each in take.matrices]
        path = {"position": _keys(origins, self.samples.rate)}
        if any(turn != turns[0] for turn in turns):
            path["rotation"] = _keys(angles, self.samples.rate * self._substeps)
        return path

    def _flesh(self, body: Object) -> Table:
        table: Table = {"material": {"model": self._model} | self._settings(body, "material")}
        for name, obj in roles.pulls(body).items():
            table[name] = self._settings(body, name) | {"frames": self._frames(body, obj, name)}
            if name == "bone" and "inset" not in table[name]:
                table[name]["shape"] = self._shape(body, obj, name)
        if body.pliant.body.driven:
            table["driven"] = self._shape(body, body.pliant.body.driven, "driven")
        return table

    def _add_attachments(self, body: Object, origin: list[float]) -> None:
        own, tables = body.pliant, {"load": self._settings(body, "load")}
        if own.role == "RIGID" and own.joint.use:
            more = {"anchor": origin, "motor": self._settings(body, "motor")}
            tables["joint"] = self._settings(body, "joint") | more
        if own.role == "DEFORMABLE" and own.pin.group:
            tables["pin"] = self._settings(body, "pin")
        for section, table in tables.items():
            group = getattr(own, section)
            if not table:
                continue
            if own.role == "DEFORMABLE" and group.group:
                weights = self.samples.takes[body].maps[group.group]
                chosen = (weights.reshape(len(weights), -1) >= 0.5).all(axis=1)
                table["select"] = {"vertices": np.flatnonzero(chosen).tolist()}
            if getattr(group, "to", None):
                table["to"] = group.to.name_full
            self._tables[f"{section}.{_toml(body.name_full)}"] = {"body": body.name_full} | table
