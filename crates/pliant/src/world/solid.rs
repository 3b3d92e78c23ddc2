//! Reading a solid.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use glam::DVec3;
use pliant_physics::EmbeddedPoint;

use super::{Body, stress};
use crate::mesh::arrays;
use crate::model::{Carrier, SolidGeometry, compact};
use crate::vocabulary::Table;
use crate::{Error, Material, Result, TetMesh};

/// A deformable body. It also offers all that a [`Body`] does.
///
/// Lists run over the vertices or the tetrahedra of [`mesh`](Self::mesh), whatever the element.
#[derive(Clone, Copy)]
pub struct SolidBody<'a> {
    body: Body<'a>,
    geometry: &'a SolidGeometry,
}

impl<'a> SolidBody<'a> {
    pub(super) fn new(body: Body<'a>, geometry: &'a SolidGeometry) -> Self {
        Self { body, geometry }
    }

    /// Its shape at rest, scaled, in its own coordinates. For a shape that is a surface, the
    /// tetrahedra that fill it.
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

    /// Each element's elastic Cauchy stress in world axes, Pa: xx, yy, zz, xy, xz, yz. A quadratic
    /// element's is its mean, which understates a peak: see [`vertex_stress`](Self::vertex_stress).
    pub fn stress(&self) -> Vec<[f64; 6]> {
        (self.world.pool).install(|| self.simulation().stress(self.index))
    }

    /// The stress at each vertex, recovered from the elements around it.
    pub fn vertex_stress(&self) -> Vec<[f64; 6]> {
        self.by_vertex(&self.nodal_stress(), |_| [0.0; 6]).collect()
    }

    /// The von Mises stress at each vertex, Pa.
    pub fn vertex_von_mises(&self) -> Vec<f64> {
        self.vertex_stress().iter().map(stress::von_mises).collect()
    }

    /// The stress at each vertex of its [`surface`](Body::surface).
    pub fn surface_stress(&self) -> Vec<[f64; 6]> {
        // A vertex outside its element takes the stress of the element's border, not a guess.
        let inside = |mut point: EmbeddedPoint| {
            let weights = point.barycentric.map(|weight| weight.max(0.0));
            point.barycentric = weights.map(|weight| weight / weights.iter().sum::<f64>());
            point
        };
        self.on_surface(&self.nodal_stress(), inside)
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

    pub(crate) fn geometry(&self) -> &'a SolidGeometry {
        self.geometry
    }

    /// How far each vertex of its surface has moved since time 0.
    pub(crate) fn surface_displacements(&self) -> Vec<[f64; 3]> {
        let nodes = (self.simulation().positions(self.index).iter()).zip(&self.world.initial[self.index]);
        let moves = Vec::from_iter(nodes.map(|(&now, &start)| now - start));
        self.on_surface(&moves, |point| point)
    }

    pub(crate) fn surface_velocities(&self) -> Vec<[f64; 3]> {
        self.on_surface(self.simulation().velocities(self.index), |point| point)
    }

    fn nodal_stress(&self) -> Vec<[f64; 6]> {
        stress::at_nodes(&self.geometry.nodes, &self.stress())
    }

    /// A value for each vertex of the surface, from one for each node.
    pub(super) fn on_surface<T: Copy + Into<[f64; N]>, const N: usize>(
        &self,
        by_node: &[T],
        adjust: impl Fn(EmbeddedPoint) -> EmbeddedPoint,
    ) -> Vec<[f64; N]> {
        let mesh = &self.geometry.nodes;
        let value = |&vertex: &u32| match mesh.skin.get(vertex as usize) {
            Some(&point) => self.geometry.interpolate(adjust(point), by_node),
            None => by_node[vertex as usize].into(),
        };
        compact(&mesh.triangles).0.iter().map(value).collect()
    }

    /// The value at one given vertex, from one for each node, unless it is in no tetrahedron.
    pub(super) fn at_vertex<T: Copy + Into<[f64; N]>, const N: usize>(
        &self,
        vertex: usize,
        by_node: &[T],
    ) -> Option<[f64; N]> {
        let value = |node: u32| by_node[node as usize].into();
        match self.geometry.carriers[vertex] {
            Carrier::Node(node) => Some(value(node)),
            Carrier::Edge([a, b]) => Some(std::array::from_fn(|at| value(a)[at].midpoint(value(b)[at]))),
            Carrier::Nothing => None,
        }
    }

    /// A value for each given vertex, from one for each node.
    pub(super) fn by_vertex<T: Copy + Into<[f64; N]>, const N: usize>(
        &self,
        by_node: &[T],
        unused: impl Fn(usize) -> [f64; N],
    ) -> impl Iterator<Item = [f64; N]> {
        let vertices = 0..self.geometry.carriers.len();
        vertices.map(move |vertex| (self.at_vertex(vertex, by_node)).unwrap_or_else(|| unused(vertex)))
    }

    /// The given vertices, from the nodes. One in no tetrahedron stays where it was put.
    pub(super) fn placed(&self, nodes: &[DVec3]) -> impl Iterator<Item = DVec3> {
        let (pose, rest) = (self.pose(), self.geometry.given.vertices());
        (self.by_vertex(nodes, move |vertex| pose.apply(rest[vertex]).into())).map(DVec3::from)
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
