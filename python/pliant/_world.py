"""A scene in motion."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NoReturn, Self, TypeVar

from . import _native
from ._arrays import Floats
from ._attachments import Joint, Pin
from ._body import Body
from ._errors import SceneError, SceneWarning, UnknownNameError
from ._progress import Progress
from ._readings import Contact, StepReport
from ._scene import Scene

T = TypeVar("T")


class Named(Mapping[str, T]):
    """Things of one kind, in the scene's order. A wrong name is answered with the nearest one."""

    def __init__(self, names: list[str], find: Callable[[str], T]) -> None:
        self._names, self._find = names, find

    def __getitem__(self, name: str) -> T:
        try:
            return self._find(name)
        except SceneError as refusal:
            raise UnknownNameError(str(refusal)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))


class Snapshot:
    """All that can change in a world, settings included, from `world.snapshot()`."""

    __slots__ = ("_native",)

    def __init__(self, native: _native.Snapshot) -> None:
        self._native = native

    @property
    def time(self) -> float:
        """The time at which it was taken, s."""
        return self._native.time()

    def __repr__(self) -> str:
        return f"<pliant.Snapshot at {self.time:g} s>"


class World:
    """Bodies in motion. `world[name]` is the body of that name.

    The same build on the same model of processor gives the same bits, on any number of threads.
    """

    __slots__ = ("__weakref__", "_bodies", "_joints", "_native", "_pins")

    def __init__(self, scene: Scene, threads: int | None = None) -> None:
        """Reads the scene's meshes and builds its world, by default with a thread for each core.

        Bodies that overlap slightly are moved clear, with a `SceneWarning`. A deep overlap raises
        `SceneError`. Later changes to `scene` do not reach the world.
        """
        if not isinstance(scene, Scene):
            raise SceneError(
                f"scene: expected a pliant.Scene, found a value of the type {type(scene).__name__}"
                "\n  help: read a scene file with pliant.Scene.load(path)"
            )
        self._adopt(_native.World(scene._native, threads))
        for text in self.warnings:
            warnings.warn(text, SceneWarning, stacklevel=2)

    @classmethod
    def resume(cls, path: str | os.PathLike[str], threads: int | None = None) -> Self:
        """The world that was saved at `path`. No other file is read.

        With the same build on the same model of processor it goes on bit for bit; with a later
        version, or on another processor, within the solver's tolerance.
        """
        return cls._wrap(_native.World.resume(path, threads))

    @classmethod
    def _wrap(cls, native: _native.World) -> Self:
        world = cls.__new__(cls)
        world._adopt(native)
        return world

    def _adopt(self, native: _native.World) -> None:
        self._native = native
        bodies, pins, joints = native.names()
        self._bodies = Named(bodies, partial(Body, native))
        self._pins = Named(pins, partial(Pin, native))
        self._joints = Named(joints, partial(Joint, native))

    @property
    def scene(self) -> Scene:
        """A copy of the scene that it was built from, which holds its files as they were read."""
        return Scene._wrap(self._native.scene())

    @property
    def time(self) -> float:
        """The time, s."""
        return self._native.time()

    @property
    def time_step(self) -> float:
        """The length of the next step, s."""
        return self._native.time_step()

    @property
    def threads(self) -> int:
        """The number of threads that it works on."""
        return self._native.threads()

    @property
    def warnings(self) -> list[str]:
        """Likely mistakes in the scene that did not stop the world from starting."""
        return self._native.warnings()

    @property
    def notes(self) -> list[str]:
        """Harmless changes made before time 0, such as the shift of a body to its contact gap."""
        return self._native.notes()

    @property
    def bodies(self) -> Mapping[str, Body]:
        """The bodies by name, in the scene's order."""
        return self._bodies

    @property
    def pins(self) -> Mapping[str, Pin]:
        """The pins by name."""
        return self._pins

    @property
    def joints(self) -> Mapping[str, Joint]:
        """The joints by name."""
        return self._joints

    @property
    def contacts(self) -> tuple[Contact, ...]:
        """The contacts that carry force: if the last step was divided, those of its last part."""
        return tuple(Contact(**contact) for contact in self._native.contacts())

    def step(self, n: int = 1, *, progress: bool = False) -> StepReport:
        """Takes `n` steps, while other Python threads go on. With `progress`, it shows a bar.

        After a `StepError` or Ctrl-C, the world is as the last whole step left it.
        """
        if not progress:
            return StepReport(**self._native.step(n))
        with Progress(n, "step", True) as bar:
            return StepReport(**self._native.step(n, bar.show))

    def set(self, path: str, value: Any) -> None:
        """Changes a setting for the steps to come.

        `path` is that of any key that can be animated, such as `"solid.ball.material.young"`, or
        of the world's `time_step`, `tolerance` or `envelope`. The value is as in a scene. A
        collider sweeps to a new `position` or `rotation` during the next step.
        """
        self._native.set(path, value)

    def contact_force(self, on: str, by: str | None = None) -> Floats:
        """The force of contact and friction on a body, from one other or from all.

        It is the mean over the last step, in newtons.
        """
        return self._native.contact_force(on, by)

    def snapshot(self) -> Snapshot:
        """The present state. Restoring it repeats the run from here, bit for bit."""
        return Snapshot(self._native.snapshot())

    def restore(self, snapshot: Snapshot) -> None:
        """Returns to a snapshot of this world. Another world's is refused."""
        if not isinstance(snapshot, Snapshot):
            raise SceneError(
                "snapshot: expected what world.snapshot() returns, "
                f"found a value of the type {type(snapshot).__name__}"
            )
        self._native.restore(snapshot._native)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a checkpoint for `resume`, with the scene and its files, whole or not at all."""
        self._native.save(path)

    def __getitem__(self, name: str) -> Body:
        return self._bodies[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._bodies)

    def __reduce__(self) -> NoReturn:
        # A shallow copy would step together with its original.
        raise TypeError("a World cannot be copied or pickled: use snapshot(), or save()")

    def __repr__(self) -> str:
        return f"<pliant.World of {len(self._bodies)} bodies at {self.time:g} s>"
