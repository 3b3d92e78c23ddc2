"""What Pliant raises, and what it warns of."""


class Error(Exception):
    """A refusal or a failure. Its text names the cause and, where there is one, the remedy."""

    key: str | None = None
    """The path of the setting at fault, such as `solid.ball.material.young`."""
    line: int | None = None
    """The line of the scene file at fault, counted from 1."""
    bodies: tuple[str, ...] = ()
    """The bodies concerned in an overlap or a failed step, the worst first."""
    vertices: tuple[int, ...] = ()
    """The vertices at fault, counted from 0 in the shape, target or bone that `key` lies under."""
    time: float | None = None
    """The time at which a step failed, s."""


class SceneError(Error):
    """A scene, a setting or an argument was refused. Nothing has changed."""


class UnknownNameError(SceneError, KeyError):
    """A name is not in a mapping of the world. As a `KeyError`, it lets `in` and `get` work."""

    # A KeyError would put its text in quotes.
    __str__ = Exception.__str__


class MeshError(Error):
    """A mesh could not be read or used."""


class StepError(Error):
    """A step failed, even in smaller parts. The world is as it was after the last good step."""


class SceneWarning(UserWarning):
    """A scene runs, but was changed to do so or is probably not what was meant."""
