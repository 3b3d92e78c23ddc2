"""The pins and joints of a running world."""

from . import _native
from ._arrays import Floats


class Pin:
    """A pin, from `world.pins[name]`. It follows the world as that steps."""

    __slots__ = ("_name", "_world")

    def __init__(self, world: _native.World, name: str) -> None:
        world.pin(name)
        self._world, self._name = world, name

    @property
    def force(self) -> Floats:
        """The total force that it applies to its body: the mean over the last step, N."""
        return self._world.pin(self._name)[0]

    @property
    def torque(self) -> Floats:
        """The torque that it applies about the mean of the held points, N m."""
        return self._world.pin(self._name)[1]

    def __repr__(self) -> str:
        return f"<pliant.Pin {self._name!r}>"


class Joint:
    """A joint, from `world.joints[name]`. It follows the world as that steps."""

    __slots__ = ("_name", "_world")

    def __init__(self, world: _native.World, name: str) -> None:
        world.joint(name)
        self._world, self._name = world, name

    @property
    def position(self) -> float:
        """A slider's travel since the start, m, or a hinge's turn, rad, whole turns included.

        For a ball, the angle from its starting pose.
        """
        return self._world.joint(self._name)[0]

    @property
    def speed(self) -> float:
        """The rate of its `position`. For a ball, the size of the relative angular velocity."""
        return self._world.joint(self._name)[1]

    @property
    def effort(self) -> float:
        """The force or the torque that its motor applies: the mean over the last step."""
        return self._world.joint(self._name)[2]

    @property
    def force(self) -> Floats:
        """The force that it applies to its body, motor and limits included: likewise a mean, N."""
        return self._world.joint_reaction(self._name)[0]

    @property
    def torque(self) -> Floats:
        """The torque that it applies to its body, about the anchor, N m."""
        return self._world.joint_reaction(self._name)[1]

    def __repr__(self) -> str:
        return f"<pliant.Joint {self._name!r}>"
