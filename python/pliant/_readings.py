"""The plain values that a world reports."""

from dataclasses import dataclass

from ._arrays import Floats, Indices


@dataclass(frozen=True, kw_only=True)
class StepReport:
    """The work and the outcome of the steps that one call took."""

    linear_solves: int
    """Linear systems solved, in all."""
    linear_iterations: int
    """Conjugate gradient iterations, in all."""
    factorizations: int
    """Matrices factorised, in all."""
    substeps: int
    """The parts in which the steps were taken, in all: one for each step that was not divided."""
    residual: float
    """The largest imbalance of forces, relative to the forces on its body."""
    contacts: int
    """The largest number of contacts that carried force at once."""
    min_gap: float
    """The least distance between triangles, m. Infinite if none came within the envelope."""


@dataclass(frozen=True, kw_only=True)
class Energy:
    """A body's energy, J."""

    kinetic: float
    """Of its motion."""
    elastic: float
    """Of its strain."""
    potential: float
    """Of its height in its gravity, zero at the origin."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Pose:
    """A rigid placement: `world = rotation @ own + position`."""

    position: Floats
    """Where the origin is, m."""
    rotation: Floats
    """A 3 x 3 matrix, whose columns are the body's own axes."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Surface:
    """The triangles that bound a body. Messages number its faces as they are numbered here."""

    vertices: Floats
    """Positions in the world, n x 3. Each belongs to a triangle."""
    triangles: Indices
    """Indices of `vertices`, m x 3, counter-clockwise as seen from outside."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Contact:
    """Two bodies that press on each other at a point, at the end of a step."""

    bodies: tuple[str, str]
    """Their names, in the scene's order; the same twice for self contact."""
    point: Floats
    """Where their contact layers meet."""
    normal: Floats
    """The unit direction from the second to the first."""
    force: Floats
    """On the first, friction included, N."""
    gap: float
    """The distance between the triangles, m."""


@dataclass(frozen=True, kw_only=True, eq=False)
class SegmentHit:
    """The first point of a body's surface on a segment."""

    point: Floats
    """Its position."""
    normal: Floats
    """The outward unit normal there, whichever side is hit."""
    fraction: float
    """How far along the segment it is, from 0 to 1."""
    triangle: int | None
    """Its row of `surface.triangles`. A plane and a true sphere, met exactly, have none."""
