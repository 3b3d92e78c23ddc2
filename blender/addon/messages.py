"""What a bake has to tell its user."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpy.types import Object


class RefusalError(Exception):
    """Why a bake cannot start or finish, with the object at fault and its evaluated vertices."""

    def __init__(
        self, text: str, culprit: Object | None = None, vertices: Sequence[int] = ()
    ) -> None:
        super().__init__(text)
        self.culprit, self.vertices = culprit, vertices


class NoDrivenShapeError(RefusalError):
    """A body's own points cannot take its result."""


@dataclass(frozen=True)
class Message:
    """A line for the solver's panel. It holds names, as undo replaces the objects themselves."""

    level: str
    text: str
    culprit: str = ""
    has_selection: bool = False
    offers_driven: bool = False


# Those of each solver's last bake, by its `session_uid`.
LAST: dict[int, list[Message]] = {}
