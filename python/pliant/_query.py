"""Contact detection without a world."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, Indices
from ._errors import SceneError, SceneWarning
from ._readings import Pose
from ._scene import _body


@dataclass(frozen=True, kw_only=True, eq=False)
class ContactPoints:
    """The places where bodies are near, as arrays with one row for each."""

    bodies: Indices
    """Indices of the query's `names`, n x 2, the lower first; the same twice for self contact."""
    points: Floats
    """Midway between the surfaces, n x 3."""
    normals: Floats
    """Unit directions from the second body to the first, n x 3."""
    gaps: Floats
    """Distances between the triangles, m; negative only in a plane, a sphere or a field."""
    overlaps: Floats
    """The sum of the two thicknesses less the gap, m: positive where the layers overlap."""
    vertices: Indices
    """For each body, the vertices between which its nearest point lies, n x 2 x 3; -1 for none."""
    weights: Floats
    """The share of each of those vertices in the point, and so in a force there; 0 for none."""

    def __len__(self) -> int:
        return len(self.gaps)


class ContactQuery:
    """Finds contacts for a time stepper of your own. It holds shapes and where they are, no more.

    No call holds the GIL while it works. Several threads may read one query at once.
    """

    __slots__ = ("_native",)

    def __init__(self) -> None:
        self._native = _native.ContactQuery()

    def add(self, name: str, **keys: Any) -> int:
        """Adds a body with a `shape` and a `thickness`, and returns its index.

        `mesh_unit`, `scale`, `rotation`, `position`, `merge_distance`, `kinematic` and
        `distance_field` are as for a scene's rigid body. With `deforms=True` it is moved by its
        vertices, and meets itself unless `self_contact=False`.
        """
        index, remarks = self._native.add(name, _body(keys))
        for text in remarks:
            warnings.warn(text, SceneWarning, stacklevel=2)
        return index

    def ignore(self, first: str, second: str) -> None:
        """Lets two bodies pass through each other."""
        self._native.ignore(first, second)

    @property
    def names(self) -> tuple[str, ...]:
        """The bodies, in the order in which they were added."""
        return tuple(self._native.names())

    def pose(self, name: str) -> Pose:
        """Where a rigid body is."""
        position, rotation = self._native.pose(name)
        return Pose(position=position, rotation=rotation)

    def vertices(self, name: str) -> Floats:
        """A body's vertices in the world, n x 3, in the order of its shape or file."""
        return self._native.vertices(name)

    def triangles(self, name: str) -> Indices:
        """What a body collides by, m x 3. Of welded vertices, the first stands for all."""
        return self._native.triangles(name)

    def field_bytes(self, name: str) -> int:
        """The memory that a body's distance field has filled so far."""
        return self._native.field_bytes(name)

    def set_pose(
        self, name: str, position: ArrayLike | None = None, rotation: ArrayLike | None = None
    ) -> None:
        """Puts a rigid body somewhere at once, whatever is there or on the way.

        `rotation` is a matrix, or angles about the fixed x, then y, then z axes. What is left out
        is kept.
        """
        now = self.pose(name)
        self._native.set_pose(
            name,
            now.position if position is None else position,
            now.rotation if rotation is None else rotation,
        )

    def set_vertices(self, name: str, vertices: ArrayLike) -> None:
        """Puts the vertices of a body that deforms somewhere at once, whatever is in the way."""
        self._native.set_vertices(name, vertices)

    def contacts(self, margin: float = 0.0) -> ContactPoints:
        """The contacts at which layers overlap, or come within `margin` of that.

        A pair of features whose neighbours are nearer is left out, so the seams of a flat surface
        make no bumps. Meshes that have crossed give normals that mean nothing: move them by
        `advance`, or look at `crossings`.
        """
        return ContactPoints(**self._native.contacts(margin))

    def crossings(self) -> Indices:
        """The pairs of bodies, n x 2, that touch or cross, or of which one is inside the other."""
        return self._native.crossings()

    def safe_fraction(self, moves: Mapping[str, Pose | ArrayLike]) -> float:
        """The share of the way, from 0 to 1, that bodies can go without any triangles meeting.

        `moves` gives a `Pose` for each rigid body that moves, and vertices for each that deforms.
        Vertices and origins go straight, and a rigid body turns evenly the shorter way round. The
        bodies must start clear. A distance field guarantees nothing.
        """
        return self._native.sweep(_listed(moves), False)

    def advance(self, moves: Mapping[str, Pose | ArrayLike]) -> float:
        """Moves the bodies by the `safe_fraction` of `moves`, and returns that."""
        return self._native.sweep(_listed(moves), True)


def _listed(moves: Mapping[str, Pose | ArrayLike]) -> list[tuple[str, object, object]]:
    if not isinstance(moves, Mapping):
        raise SceneError("moves: expected a dictionary from names to poses or vertices")
    return [
        (name, goal.position, goal.rotation) if isinstance(goal, Pose) else (name, goal, None)
        for name, goal in moves.items()
    ]
