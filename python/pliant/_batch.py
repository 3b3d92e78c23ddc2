"""Many worlds that step together."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import NoReturn

import numpy as np

from . import _native
from ._errors import Error, SceneError, SceneWarning, StepError
from ._readings import StepReport
from ._scene import Scene
from ._world import World


class BatchError(StepError):
    """Some worlds of a batch failed. All the others have taken every step."""

    errors: Mapping[int, Error]
    """The error of each world that failed, by its index."""
    reports: Mapping[int, StepReport]
    """The report of each of the others."""


def _native_of(scene: object) -> _native.Scene:
    if not isinstance(scene, Scene):
        raise SceneError(
            "scenes: expected a list of pliant.Scene"
            "\n  help: for copies of one scene, give [scene] * count"
        )
    return scene._native


class Batch:
    """Worlds that share their threads and step in one call. `batch[index]` is a `World`.

    Each gives the bits that it would give alone.
    """

    __slots__ = ("__weakref__", "_native", "_worlds")

    def __init__(self, scenes: Iterable[Scene], threads: int | None = None) -> None:
        """Builds a world from each scene, by default with a thread for each core between them."""
        listed = map(_native_of, scenes if isinstance(scenes, Iterable) else [None])
        self._native = _native.Batch(list(listed), threads)
        self._worlds = tuple(World._wrap(world) for world in self._native.worlds())
        for text in dict.fromkeys(text for world in self for text in world.warnings):
            warnings.warn(text, SceneWarning, stacklevel=2)

    @property
    def threads(self) -> int:
        """The number of threads that its worlds share."""
        return self._native.threads()

    def step(self, n: int = 1) -> list[StepReport]:
        """Takes `n` steps in every world, while other Python threads go on.

        A world that fails stays as its last good step left it. The others finish, and then
        `BatchError` is raised. After Ctrl-C, all that have not failed have taken as many steps.
        """
        outcomes = list(enumerate(self._native.step(n)))
        reports = {at: StepReport(**own) for at, own in outcomes if isinstance(own, dict)}
        errors = {at: own for at, own in outcomes if isinstance(own, Error)}
        if not errors:
            return list(reports.values())
        index, first = next(iter(errors.items()))
        error = BatchError(f"{len(errors)} of {len(self)} worlds failed. World {index}: {first}")
        error.__dict__.update(first.__dict__, errors=errors, reports=reports)
        raise error

    def reset(self, index: int) -> None:
        """Returns one world to time 0, with the settings of its scene."""
        self._native.reset(self._place(index))

    def _place(self, index: int) -> int:
        if isinstance(index, bool) or not isinstance(index, int | np.integer):
            raise SceneError(f"index: expected a whole number, found {index!r}")
        place = int(index)
        if not -len(self) <= place < len(self):
            raise IndexError(f"there is no world {place} in a batch of {len(self)}")
        return place % len(self)

    def __getitem__(self, index: int) -> World:
        return self._worlds[self._place(index)]

    def __iter__(self) -> Iterator[World]:
        return iter(self._worlds)

    def __len__(self) -> int:
        return len(self._worlds)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Batch cannot be copied or pickled: save its worlds one by one")

    def __repr__(self) -> str:
        return f"<pliant.Batch of {len(self)} worlds>"
