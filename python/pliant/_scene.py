"""The description of a world."""

import os
from typing import Any, Self

from . import _native
from ._readings import Surface


def _body(value: Any, depth: int = 2) -> Any:
    """The keys of a body, with each `Surface` written as the table that it stands for."""
    if isinstance(value, Surface):
        return {"type": "mesh", "vertices": value.vertices, "triangles": value.triangles}
    if not isinstance(value, dict) or depth < 0:
        return value
    holders = value.keys() & {"shape", "skin", "target", "bone", "driven"}
    return value | {key: _body(value[key], depth - 1) for key in holders}


class Scene:
    """Bodies, and what holds and pushes them, with the same keys as in a scene file.

    A number is in SI units; a quantity may also be a string with its unit, such as `"3 mm"`.
    Tuples and numpy arrays stand for lists, and dictionaries for tables. A key that is `None`
    takes its default. Each table is checked as it is added, and raises `SceneError` if it is
    wrong. Files are read, and names looked up, when a `World` is built.
    """

    __slots__ = ("_native",)

    def __init__(self, **keys: Any) -> None:
        """Starts an empty scene, with the keys of the table `[world]`."""
        self._native = _native.Scene(keys)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a scene file. Paths in it start from its folder."""
        return cls._wrap(_native.Scene.load(path))

    @classmethod
    def loads(cls, text: str) -> Self:
        """Reads a scene from TOML text. Paths in it start from the working folder."""
        return cls._wrap(_native.Scene.loads(text))

    @classmethod
    def _wrap(cls, native: _native.Scene) -> Self:
        scene = cls.__new__(cls)
        scene._native = native
        return scene

    def __copy__(self) -> Self:
        return self._wrap(self._native.copy())

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __getstate__(self) -> bytes:
        # The files go along, so that the scene means the same in any process on any machine.
        return self._native.pack()

    def __setstate__(self, packed: bytes) -> None:
        self._native = _native.Scene.unpack(packed)

    def dumps(self) -> str:
        """The text of a scene file that `loads` reads as this scene, with numbers in SI units."""
        return self._native.dumps()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a scene file, whose paths lead from its folder to the files that are named."""
        self._native.save(path)

    def fingerprint(self) -> str:
        """A digest of its settings and of what its files hold, wherever those lie."""
        return self._native.fingerprint()

    def get(self, path: str) -> Any:
        """The value given at a path such as `"solid.ball.material.young"`; `None` for a default."""
        return self._native.get(path)

    def set(self, path: str, value: Any) -> None:
        """Gives a value to any key, to an item of a list, or to a whole table, which may be new.

        `None` returns a key to its default, and takes out a table. If the value is refused, nothing
        changes. Worlds that were built before are not reached: see `World.set`.
        """
        self._native.set(path, _body(value))

    def add_solid(self, name: str, **keys: Any) -> None:
        """Adds a deformable body. Its `shape` is a table, a path, a `TetMesh` or a `Surface`."""
        self._native.add("solid", name, _body(keys))

    def add_rigid(self, name: str, **keys: Any) -> None:
        """Adds a rigid body or, with `kinematic=True`, a collider that follows its `position`."""
        self._native.add("rigid", name, _body(keys))

    def add_skeleton(self, name: str, **keys: Any) -> None:
        """Adds linked spheres: a `shape` filled with `spheres`, or `nodes` and `links` by hand."""
        self._native.add("skeleton", name, _body(keys))

    def add_probe(self, name: str, **keys: Any) -> None:
        """Adds a probe, by which a haptic loop can touch a `body`."""
        self._native.add("probe", name, keys)

    def add_pin(self, name: str, **keys: Any) -> None:
        """Holds the vertices that `select` picks from a `body` to the world."""
        self._native.add("pin", name, keys)

    def add_load(self, name: str, **keys: Any) -> None:
        """Applies a total `force` or a `pressure` to a `body`, or to what `select` picks."""
        self._native.add("load", name, keys)

    def add_joint(self, name: str, **keys: Any) -> None:
        """Joins a rigid `body` to the world; with `type="slider"` it moves only along `axis`."""
        self._native.add("joint", name, keys)
