//! The state of a solid, through the handles on its vertices and tetrahedra.

use glam::DVec3;

use super::{SolidBody, stress};
use crate::mesh::topology::sealed::Placed;
use crate::{Tet, Topology, Vertex};

impl Placed for SolidBody<'_> {
    fn tet_mesh(&self) -> &pliant_mesh::TetMesh {
        &self.geometry().given
    }

    fn position_of(&self, vertex: usize) -> DVec3 {
        self.place_of(vertex, self.simulation().positions(self.index))
    }
}

impl SolidBody<'_> {
    /// Handles on the parts of its [`mesh`](Self::mesh), as they are now, in the world.
    ///
    /// To change a vertex, give its `index` to a setter of [`BodyMut`](crate::BodyMut).
    pub fn topology(&self) -> Topology<Self> {
        Topology(*self)
    }
}

impl Vertex<SolidBody<'_>> {
    /// Where it was in the world at time 0.
    pub fn initial_position(self) -> [f64; 3] {
        self.owner.start_of(self.index).into()
    }

    /// Where it is now, in the coordinates of the body's [`frame`](crate::Body::frame).
    pub fn local_position(self) -> [f64; 3] {
        let pose = self.owner.pose();
        (pose.rotation.transpose() * (DVec3::from(self.position()) - pose.position)).into()
    }

    /// Its velocity in world axes, m/s.
    pub fn velocity(self) -> [f64; 3] {
        let velocities = self.owner.simulation().velocities(self.owner.index);
        (self.owner.at_vertex(self.index, velocities)).unwrap_or_default()
    }

    /// Its [share of the mass](SolidBody::vertex_masses), kg.
    pub fn mass(self) -> f64 {
        self.owner.masses()[self.index]
    }

    /// The force that was set on it, N.
    pub fn force(self) -> [f64; 3] {
        let forces = &self.owner.world.forces[self.owner.index];
        forces.get(self.index).copied().unwrap_or_default()
    }

    /// The [stress recovered](SolidBody::vertex_stress) at it.
    pub fn stress(self) -> [f64; 6] {
        (self.owner.at_vertex(self.index, self.owner.nodal_stress())).unwrap_or_default()
    }
}

impl Tet<SolidBody<'_>> {
    /// Its mean elastic Cauchy stress in world axes, Pa: xx, yy, zz, xy, xz, yz.
    pub fn stress(self) -> [f64; 6] {
        self.owner.element_stress()[self.index]
    }

    /// Its principal stresses, the most tensile first, Pa.
    pub fn principal_stresses(self) -> [f64; 3] {
        stress::principal(&self.stress())
    }

    /// Its von Mises stress, Pa.
    pub fn von_mises(self) -> f64 {
        stress::von_mises(&self.stress())
    }
}
