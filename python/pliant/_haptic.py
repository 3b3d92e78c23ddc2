"""A force for a haptic device, every millisecond."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats
from ._errors import SceneError, SceneWarning
from ._world import World


@dataclass(frozen=True, kw_only=True, eq=False)
class HapticReading:
    """A probe after a tick."""

    ticks: int
    """The ticks so far."""
    late_ticks: int
    """Those that the thread finished after the next was due."""
    position: Floats
    """Where the device is."""
    proxy: Floats
    """The centre of the proxy, which stays outside the skin. Draw the tool here."""
    force: Floats
    """The force on the device, N."""
    engaged: bool
    """False while a device that started inside the body has not left it, and so feels nothing."""


class ScriptedDevice:
    """A device that follows a path, a millisecond of it in each tick, and records its forces."""

    __slots__ = ("_native",)

    def __init__(self, keys: Iterable[Sequence[Any]], max_force: float | None = None) -> None:
        """`keys` are pairs of a time and a position. The path is straight between them."""
        self._native = _native.ScriptedDevice(keys, max_force)

    @property
    def positions(self) -> Floats:
        """Its position in each tick of the script, n x 3."""
        return self._native.positions()

    @property
    def forces(self) -> Floats:
        """The force in each tick of the script so far, N."""
        return self._native.forces()

    @property
    def finished(self) -> bool:
        """Whether the script has ended. The device then rests at its last position."""
        return self._native.finished()


class ManualDevice:
    """A device that Python moves, from a mouse or a maker's library, while the loop runs."""

    __slots__ = ("_native",)

    def __init__(self, position: ArrayLike, max_force: float | None = None) -> None:
        self._native = _native.ManualDevice(position, max_force)

    def set_position(self, position: ArrayLike) -> None:
        """Moves it."""
        self._native.set_position(position)

    @property
    def force(self) -> Floats:
        """The latest force, N."""
        return self._native.force()


class HapticLoop:
    """A probe on a skeleton or a solid. The world follows the loop, and is read as usual.

    No physical device has been tested.
    """

    __slots__ = ("_native",)

    def __init__(self, world: World, probe: str) -> None:
        """A loop for the probe of this name. What it cannot see gives a `SceneWarning`."""
        if not isinstance(world, World):
            raise SceneError(
                f"world: expected a pliant.World, found a value of the type {type(world).__name__}"
            )
        self._native = _native.HapticLoop(world._native, probe)
        for text in self.warnings:
            warnings.warn(text, SceneWarning, stacklevel=2)

    @property
    def warnings(self) -> list[str]:
        """What the loop does not see of its world, and that may matter."""
        return self._native.warnings()

    @property
    def reading(self) -> HapticReading:
        """The latest tick. If an error has ended the thread, that is raised."""
        return HapticReading(**self._native.reading())

    @property
    def running(self) -> bool:
        """Whether the thread is ticking. If it has failed, `stop()` raises the cause."""
        return self._native.running()

    def tick(self, position: ArrayLike) -> Floats:
        """Advances by a millisecond with the device at `position`, and returns the force on it, N.

        With a probe on a solid, it also steps the world whenever a step is due.
        """
        return self._native.tick(position)

    def start(self, device: ScriptedDevice | ManualDevice) -> None:
        """Starts threads that tick at 1 kHz and keep the world up to date, without the GIL."""
        if isinstance(device, ScriptedDevice):
            self._native.start_scripted(device._native)
        elif isinstance(device, ManualDevice):
            self._native.start_manual(device._native)
        else:
            raise SceneError(
                "device: expected a pliant.ScriptedDevice or a pliant.ManualDevice, "
                f"found a value of the type {type(device).__name__}"
                "\n  help: the loop never calls Python; move a ManualDevice from your own thread"
            )

    def stop(self) -> None:
        """Ends the threads and leaves the device slack. Raises any error that ended them."""
        self._native.stop()
