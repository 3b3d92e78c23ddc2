//! What never changes in a solid.

mod mass;
mod skin;

use glam::DVec3;
use pliant_linear::{factor_cost, minimum_degree, nested_dissection};

pub(crate) use mass::Mass;
use skin::Skin;
pub(crate) use skin::blend;

use crate::SolidMesh;
use crate::elasticity::Tetrahedra;

#[derive(Debug)]
pub(crate) struct Solid {
    pub elements: Tetrahedra,
    pub mass: Mass,
    /// The surface that collides, if that is not the boundary.
    pub skin: Option<Skin>,
    /// The nodes at rest, in the body's own coordinates.
    pub rest: Vec<DVec3>,
    /// The centre of mass, likewise.
    pub center: DVec3,
    /// Each node's elastic stiffness with its neighbours held, for a modulus of 1 Pa: a length.
    pub node_stiffness: Vec<f64>,
    /// The geometric mean of that under the surface.
    pub surface_stiffness: f64,
    /// The side of a cube of the mean volume of a node.
    pub spacing: f64,
    /// The root of the mean square distance of its mass from its centre.
    pub radius: f64,
    /// The order in which a Cholesky factor takes the nodes.
    pub order: Vec<u32>,
}

impl Solid {
    pub fn new(mesh: &SolidMesh) -> Self {
        let elements = if mesh.mid_nodes.is_empty() {
            Tetrahedra::new(&mesh.vertices, &mesh.tets)
        } else {
            Tetrahedra::quadratic(&mesh.vertices, &mesh.tets, &mesh.mid_nodes)
        };
        let (mass, skin, node_stiffness) = (
            Mass::new(mesh, &elements),
            Skin::new(mesh),
            elements.nodal_stiffness(),
        );
        let center = mass.mean(&mesh.vertices);
        let squares = mesh
            .vertices
            .iter()
            .zip(&mass.weights)
            .map(|(x, weight)| x.distance_squared(center) * weight);
        let corners = mesh.triangles.as_flattened();
        let node_under = |&point: &u32| skin.as_ref().map_or(point, |skin| skin.terms(point)[0].0);
        let logarithms = corners
            .iter()
            .map(|point| node_stiffness[node_under(point) as usize].ln());
        let pattern = elements.pattern();
        let (first, second) = (minimum_degree(pattern), nested_dissection(pattern));
        let first_wins = factor_cost(pattern, &first) < factor_cost(pattern, &second);
        Self {
            surface_stiffness: (logarithms.sum::<f64>() / corners.len() as f64).exp(),
            radius: (squares.sum::<f64>() / mass.volume).sqrt(),
            spacing: (mass.volume / mesh.vertices.len() as f64).cbrt(),
            order: if first_wins { first } else { second },
            rest: mesh.vertices.clone(),
            elements,
            mass,
            skin,
            center,
            node_stiffness,
        }
    }

    /// The points of the surface that collides, given where each node is.
    pub fn surface_points(
        &self,
        node: impl Fn(usize) -> DVec3 + Copy,
    ) -> impl Iterator<Item = DVec3> {
        let own = self.skin.is_none().then(|| (0..self.rest.len()).map(node));
        let embedded = self.skin.as_ref().map(|skin| skin.points(node));
        own.into_iter()
            .flatten()
            .chain(embedded.into_iter().flatten())
    }
}
