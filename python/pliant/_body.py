"""The bodies of a running world."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _pyvista
from ._arrays import Floats, Indices
from ._errors import SceneError
from ._mesh import TetMesh
from ._mesh_topology import Topology
from ._readings import Energy, Pose, SegmentHit, Surface


class Body:
    """A body, from `world[name]`. It follows the world as that steps.

    Each array is a fresh copy, in world coordinates and SI units. Asking a body for what only
    another kind has raises `SceneError`, and a refused change leaves the world as it was.
    """

    __slots__ = ("_name", "_native")

    def __init__(self, world: _native.World, name: str) -> None:
        self._native, self._name = _native.Body(world, name), name

    def __repr__(self) -> str:
        return f"<pliant.Body {self.name!r}, {self.kind}>"

    @property
    def name(self) -> str:
        """Its name in the scene."""
        return self._name

    @property
    def kind(self) -> str:
        """`"solid"`, `"rigid"`, `"skeleton"`, or `"collider"` for a plane or a kinematic body."""
        return self._native.kind()

    @property
    def mass(self) -> float:
        """Its mass, kg; 0 for a collider."""
        return self._native.mass()

    @property
    def thickness(self) -> float:
        """The radius of its contact layer, m; where that is mapped, the greatest."""
        return self._native.thickness()

    @property
    def center_of_mass(self) -> Floats:
        """Its centre of mass; a collider's origin."""
        return self._native.center_of_mass()

    @property
    def linear_velocity(self) -> Floats:
        """The velocity of its centre of mass, m/s."""
        return self._native.linear_velocity()

    @property
    def angular_velocity(self) -> Floats:
        """Its spin, rad/s. For a solid, that of a rigid motion with its angular momentum."""
        return self._native.angular_velocity()

    @property
    def angular_momentum(self) -> Floats:
        """Its angular momentum about its centre of mass, kg m^2/s."""
        return self._native.angular_momentum()

    @property
    def energy(self) -> Energy:
        """Its kinetic, elastic and potential energy."""
        kinetic, elastic, potential = self._native.energy()
        return Energy(kinetic=kinetic, elastic=elastic, potential=potential)

    @property
    def frame(self) -> Pose:
        """Its own axes. A solid's stay where they were put, while its vertices move."""
        position, rotation = self._native.frame()
        return Pose(position=position, rotation=rotation)

    @property
    def positions(self) -> Floats:
        """One row for each vertex of its shape, or of a solid's `mesh`, or for each node."""
        return self._native.positions()

    @property
    def velocities(self) -> Floats:
        """The velocity of each of `positions`, m/s."""
        return self._native.velocities()

    @property
    def contact_pressure(self) -> Floats:
        """The normal force of contact for each unit of area, at each of `surface.vertices`, Pa.

        It is 0 on a true sphere and on a skeleton, which touch at points.
        """
        return self._native.contact_pressure()

    @property
    def surface(self) -> Surface:
        """The triangles that bound it. A plane has none, and a true sphere's lie just inside it.

        A solid that was given as a surface has that surface. A quadratic face is four triangles.
        A skeleton's is its skin.
        """
        vertices, triangles = self._native.surface()
        return Surface(vertices=vertices, triangles=triangles)

    def intersect_segment(self, start: ArrayLike, end: ArrayLike) -> SegmentHit | None:
        """Where the segment first meets its `surface`, from either side, if it does."""
        hit = self._native.intersect_segment(start, end)
        if hit is None:
            return None
        point, normal, fraction, triangle = hit
        return SegmentHit(point=point, normal=normal, fraction=fraction, triangle=triangle)

    def to_pyvista(self) -> Any:
        """A copy of it as it is now, as a `pyvista.UnstructuredGrid`.

        A solid gives its `mesh` at its `positions`, with its motion and its stress, the latter in
        VTK's order, yz before xz. Other bodies give their `surface`, and a plane a square of 2 m.
        """
        if self.kind != "solid":
            surface = self.surface
            if len(surface.vertices) == 0:
                surface = self._square()
            pressure = np.resize(self.contact_pressure, len(surface.vertices))
            return _pyvista.grid(
                surface.vertices, surface.triangles, {"contact_pressure": pressure}, {}
            )
        mesh = self.mesh
        cells = np.hstack([mesh.tets, mesh.mid_nodes]) if len(mesh.mid_nodes) else mesh.tets
        point_data = {
            "displacement": self.displacements,
            "velocity": self.velocities,
            "vertex_stress": self.vertex_stress,
            "vertex_von_mises": self.vertex_von_mises,
        }
        cell_data = {"stress": self.stress, "von_mises": self.von_mises}
        with suppress(SceneError):  # Its material has no yield strength.
            cell_data["factor_of_safety"] = self.factor_of_safety()
        return _pyvista.grid(self.positions, cells, point_data, cell_data)

    def _square(self) -> Surface:
        """What stands for a plane. One of the three axes through its origin must cross it."""
        origin = self.position
        hits = (self.intersect_segment(origin + axis, origin - axis) for axis in np.eye(3))
        normal = next(hit.normal for hit in hits if hit is not None)
        along = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
        along /= np.linalg.norm(along)
        across = np.cross(along, normal)
        corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) @ np.array([across, along])
        return Surface(vertices=origin + corners, triangles=np.array([[0, 1, 2], [0, 2, 3]]))

    def set_rigid_velocity(self, linear: ArrayLike, angular: ArrayLike = (0, 0, 0)) -> None:
        """Sets its centre of mass moving at `linear`, m/s, and it turning at `angular`, rad/s."""
        self._native.set_rigid_velocity(linear, angular)

    def set_pose(
        self, position: ArrayLike | None = None, rotation: ArrayLike | None = None
    ) -> None:
        """Puts its `frame` somewhere at once, unless surfaces would cross there.

        `rotation` is a matrix, or angles about the fixed x, then y, then z axes. What is left out
        is kept. A solid's vertices go along, and keep their `local_positions`. A collider stays
        there: any keys of its `position` and `rotation` are dropped.
        """
        frame = self.frame
        self._native.set_pose(
            frame.position if position is None else position,
            frame.rotation if rotation is None else rotation,
        )

    # Rigid bodies and colliders.

    @property
    def position(self) -> Floats:
        """Where the origin of a rigid body's shape is."""
        return self._native.position()

    @property
    def rotation(self) -> Floats:
        """A rigid body's rotation, as a 3 x 3 matrix."""
        return self._native.rotation()

    # Solids.

    @property
    def mesh(self) -> TetMesh:
        """A solid's shape at rest, scaled, in its own coordinates; for a surface, what fills it."""
        return TetMesh._wrap(self._native.mesh())

    @property
    def topology(self) -> Topology:
        """The parts of a solid's `mesh`, measured at its present `positions`."""
        return self.mesh.topology.at(self.positions)

    @property
    def initial_positions(self) -> Floats:
        """A solid's vertices at time 0."""
        return self._native.initial_positions()

    @property
    def local_positions(self) -> Floats:
        """A solid's vertices now, in the coordinates of its `frame`."""
        return self._native.local_positions()

    @property
    def displacements(self) -> Floats:
        """How far each of a solid's vertices has moved since time 0."""
        return self._native.displacements()

    @property
    def driven_positions(self) -> Floats:
        """One row for each vertex of a solid's `driven` mesh, in that mesh's order.

        Without one, the same for its own shape as it was given, even if that is a surface.
        """
        return self._native.driven_positions()

    @property
    def vertex_masses(self) -> Floats:
        """Each vertex's share of a solid's mass, kg. The shares add up to the whole."""
        return self._native.vertex_masses()

    @property
    def forces(self) -> Floats:
        """The force that was set on each of a solid's vertices, N. Loads are not in it."""
        return self._native.forces()

    @property
    def stress(self) -> Floats:
        """Each element's elastic Cauchy stress in world axes, Pa: xx, yy, zz, xy, xz, yz.

        A quadratic element's is its mean, which understates a peak: see `vertex_stress`.
        """
        return self._native.stress()

    @property
    def vertex_stress(self) -> Floats:
        """The `stress` at each vertex, recovered from the elements around it."""
        return self._native.vertex_stress()

    @property
    def vertex_von_mises(self) -> Floats:
        """The von Mises stress at each vertex, Pa."""
        return self._native.vertex_von_mises()

    @property
    def surface_stress(self) -> Floats:
        """The `stress` at each vertex of a solid's `surface`."""
        return self._native.surface_stress()

    @property
    def principal_stresses(self) -> Floats:
        """Each element's principal stresses, the most tensile first, Pa."""
        return self._native.principal_stresses()

    @property
    def von_mises(self) -> Floats:
        """Each element's von Mises stress, Pa."""
        return self._native.von_mises()

    @property
    def inverted_elements(self) -> int:
        """How many of a solid's elements are inside out. Their stresses mean little."""
        return self._native.inverted_elements()

    def factor_of_safety(self, yield_strength: float | None = None) -> Floats:
        """For each element, the yield strength over the von Mises stress (at least 1e-3 Pa).

        The strength is in pascals, and by default the material's.
        """
        return self._native.factor_of_safety(yield_strength)

    def set_positions(self, positions: ArrayLike) -> None:
        """Moves a solid's vertices at once, unless surfaces would cross. Velocities are kept.

        If over a tenth of the elements are then inside out, the next step starts from the rest
        shape.
        """
        self._native.set_positions(positions)

    def set_velocities(self, velocities: ArrayLike) -> None:
        """Sets the velocity of each of a solid's vertices, m/s."""
        self._native.set_velocities(velocities)

    def set_forces(self, forces: ArrayLike) -> None:
        """Sets a force on each of a solid's vertices, N, which acts until it is set again."""
        self._native.set_forces(forces)

    def set_vertex_position(self, vertex: int, position: ArrayLike) -> None:
        """Moves one vertex, and any that are welded to it, unless surfaces would cross."""
        self._native.set_vertex_position(vertex, position)

    def set_vertex_velocity(self, vertex: int, velocity: ArrayLike) -> None:
        """Sets the velocity of one vertex, and of any that are welded to it, m/s."""
        self._native.set_vertex_velocity(vertex, velocity)

    def set_vertex_force(self, vertex: int, force: ArrayLike) -> None:
        """Sets the force on one vertex, N, which acts until it is set again."""
        self._native.set_vertex_force(vertex, force)

    # Skeletons. The positions, velocities, forces and masses above have a row for each node.

    @property
    def radii(self) -> Floats:
        """The radius of each of a skeleton's nodes, m."""
        return _native.Nodes(self._native).radii()

    @property
    def inertias(self) -> Floats:
        """The moment of inertia of each node, 2/5 m r^2, kg m^2."""
        return _native.Nodes(self._native).inertias()

    @property
    def links(self) -> Indices:
        """The two nodes of each of a skeleton's links."""
        return _native.Nodes(self._native).links()

    @property
    def link_stiffnesses(self) -> Floats:
        """For each link, its `elongation`, N/m, and its `flexion` and `torsion`, N m/rad."""
        return _native.Nodes(self._native).link_stiffnesses()

    @property
    def rotations(self) -> Floats:
        """The rotation matrix of each node, n x 3 x 3. At time 0 it is the body's."""
        return _native.Nodes(self._native).rotations().reshape(-1, 3, 3)

    @property
    def angular_velocities(self) -> Floats:
        """The spin of each node, rad/s."""
        return _native.Nodes(self._native).angular_velocities()

    @property
    def accelerations(self) -> Floats:
        """The mean acceleration of each node over the last step, m/s^2."""
        return _native.Nodes(self._native).accelerations()

    @property
    def angular_accelerations(self) -> Floats:
        """The mean angular acceleration of each node over the last step, rad/s^2."""
        return _native.Nodes(self._native).angular_accelerations()

    @property
    def moments(self) -> Floats:
        """The moment that was set on each node, N m. Loads are not in it."""
        return _native.Nodes(self._native).moments()

    @property
    def fixed(self) -> NDArray[np.bool_]:
        """Whether each node is held from moving and from turning."""
        return _native.Nodes(self._native).fixed()

    def set_rotations(self, rotations: ArrayLike) -> None:
        """Turns each of a skeleton's nodes at once, to a 3 x 3 matrix."""
        _native.Nodes(self._native).set_rotations(rotations)

    def set_angular_velocities(self, angular_velocities: ArrayLike) -> None:
        """Sets the spin of each node, rad/s."""
        _native.Nodes(self._native).set_angular_velocities(angular_velocities)

    def set_moments(self, moments: ArrayLike) -> None:
        """Sets a moment on each node, N m, which acts until it is set again."""
        _native.Nodes(self._native).set_moments(moments)

    def set_fixed(self, fixed: ArrayLike) -> None:
        """Fixes or frees each node, by True or False. Fixing stops a node where it is."""
        _native.Nodes(self._native).set_fixed(fixed)
