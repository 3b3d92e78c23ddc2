//! Reading a solid.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use glam::DVec3;

use super::{Body, stress};
use crate::mesh::arrays;
use crate::model::SolidGeometry;
use crate::vocabulary::Table;
use crate::{Error, Material, Result, TetMesh};

/// A deformable body. It also offers all that a [`Body`] does.
///
/// Lists run over the vertices or the tetrahedra of [`mesh`](Self::mesh).
#[derive(Clone, Copy)]
pub struct SolidBody<'a> {
    body: Body<'a>,
    geometry: &'a SolidGeometry,
}

impl<'a> SolidBody<'a> {
    pub(super) fn new(body: Body<'a>, geometry: &'a SolidGeometry) -> Self {
        Self { body, geometry }
    }

    /// Its shape at rest, scaled, in its own coordinates.
    pub fn mesh(&self) -> TetMesh {
        TetMesh(Arc::clone(&self.geometry.given))
    }

    /// Its vertices at time 0.
    pub fn initial_positions(&self) -> Vec<[f64; 3]> {
        arrays(self.placed(&self.world.initial[self.index]))
    }

    /// Its vertices now, in the coordinates of its [`frame`](Body::frame).
    pub fn local_positions(&self) -> Vec<[f64; 3]> {
        let pose = self.pose();
        let positions = self.placed(self.simulation().positions(self.index));
        arrays(positions.map(|point| pose.rotation.transpose() * (point - pose.position)))
    }

    /// How far each vertex has moved since time 0.
    pub fn displacements(&self) -> Vec<[f64; 3]> {
        let now = self.placed(self.simulation().positions(self.index));
        let start = self.placed(&self.world.initial[self.index]);
        arrays(now.zip(start).map(|(now, start)| now - start))
    }

    /// Each element's elastic Cauchy stress in world axes, Pa: xx, yy, zz, xy, xz, yz.
    pub fn stress(&self) -> Vec<[f64; 6]> {
        (self.world.pool).install(|| self.simulation().stress(self.index))
    }

    /// At each vertex, the mean stress of the elements around it, weighted by volume at rest.
    pub fn vertex_stress(&self) -> Vec<[f64; 6]> {
        let at_nodes = stress::at_nodes(&self.geometry.nodes, &self.stress());
        self.by_vertex(&at_nodes, |_| [0.0; 6]).collect()
    }

    /// Each element's principal stresses, the most tensile first, Pa.
    pub fn principal_stresses(&self) -> Vec<[f64; 3]> {
        self.stress().iter().map(stress::principal).collect()
    }

    /// Each element's von Mises stress, Pa.
    pub fn von_mises(&self) -> Vec<f64> {
        self.stress().iter().map(stress::von_mises).collect()
    }

    /// Its material's yield strength, if it has one, Pa.
    pub fn yield_strength(&self) -> Option<f64> {
        self.model().yield_strength
    }

    /// For each element, the yield strength (the material's, for `None`) over the von Mises
    /// stress, the latter being at least 1e-3 Pa.
    pub fn factor_of_safety(&self, yield_strength: Option<f64>) -> Result<Vec<f64>> {
        let Some(strength) = yield_strength.or(self.yield_strength()) else {
            let error = Error::scene(format!("`{}` has no yield strength", self.name()));
            return Err(error.with_remedy("pass one, or give its material a `yield_strength`"));
        };
        let strength = Material::read_key("yield_strength", &strength.into())?;
        let factor = |von_mises| stress::factor_of_safety(strength, von_mises);
        Ok(self.von_mises().into_iter().map(factor).collect())
    }

    /// How many elements are inside out. Their stresses mean little.
    pub fn inverted_elements(&self) -> usize {
        (self.world.pool).install(|| self.simulation().inverted_elements(self.index))
    }

    /// A value for each given vertex, from one for each node.
    pub(super) fn by_vertex<T: Copy>(
        &self,
        by_node: &[T],
        unused: impl Fn(usize) -> T,
    ) -> impl Iterator<Item = T> {
        let nodes = self.geometry.node_of.iter().enumerate();
        nodes
            .map(move |(vertex, node)| node.map_or_else(|| unused(vertex), |n| by_node[n as usize]))
    }

    /// The given vertices, from the nodes. One in no tetrahedron stays where it was put.
    pub(super) fn placed(&self, nodes: &[DVec3]) -> impl Iterator<Item = DVec3> {
        let (pose, rest) = (self.pose(), self.geometry.given.vertices());
        self.by_vertex(nodes, move |vertex| pose.apply(rest[vertex]))
    }
}

impl<'a> Deref for SolidBody<'a> {
    type Target = Body<'a>;

    fn deref(&self) -> &Body<'a> {
        &self.body
    }
}

impl fmt::Debug for SolidBody<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.body.fmt(formatter)
    }
}
