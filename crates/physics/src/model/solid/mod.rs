//! What never changes in a solid.

mod elements;
mod mass;
mod pull;
mod skin;

use glam::DVec3;
use std::sync::Arc;

pub(crate) use elements::Elements;
pub(crate) use mass::{Mass, corner_mean};
use pull::Pull;
pub(crate) use skin::{Skin, blend, spread};

use crate::{Pose, SolidMesh};

#[derive(Debug)]
pub(crate) struct Solid {
    pub elements: Elements,
    /// For a density of 1 throughout.
    pub mass: Arc<Mass>,
    /// The surface that is drawn, if that is not the boundary.
    pub skin: Option<Arc<Skin>>,
    /// The surface that collides, if that is not the one that is drawn.
    inset: Option<Arc<Skin>>,
    pub pulls: Vec<Pull>,
    /// The nodes at rest, in the body's own coordinates.
    pub rest: Vec<DVec3>,
    /// The centre of its volume, likewise.
    pub center: DVec3,
    /// Each node's elastic stiffness with its neighbours held, for a modulus of 1 Pa: a length.
    pub node_stiffness: Vec<f64>,
    /// The geometric mean of that under the surface.
    pub surface_stiffness: f64,
    /// The node that most carries each corner of the surface's triangles.
    under_surface: Vec<u32>,
    /// The side of a cube of the mean volume of a node.
    pub spacing: f64,
    /// The root of the mean square distance of its mass from its centre.
    pub radius: f64,
}

impl Solid {
    /// `pose` places the goals of its pulls.
    pub fn new(mesh: &SolidMesh, pose: Pose) -> Self {
        let elements = Elements::new(mesh);
        let (mass, skin, node_stiffness) = (
            Mass::new(&mesh.vertices, &elements, None),
            Skin::new(mesh).map(Arc::new),
            elements.nodal_stiffness(),
        );
        let center = mass.mean(&mesh.vertices);
        let squares = mesh
            .vertices
            .iter()
            .zip(&mass.weights)
            .map(|(x, weight)| x.distance_squared(center) * weight);
        let node_under = |&point: &u32| {
            let terms = skin.iter().flat_map(|skin| skin.terms(point));
            let heaviest = terms.max_by(|a, b| a.1.total_cmp(&b.1));
            heaviest.map_or(point, |term| term.0)
        };
        let under_surface: Vec<_> = mesh
            .triangles
            .as_flattened()
            .iter()
            .map(node_under)
            .collect();
        let pull = |pull| Pull::new(pull, pose, &mesh.vertices, &elements.edges());
        Self {
            surface_stiffness: geometric_mean(&node_stiffness, &under_surface),
            under_surface,
            pulls: mesh.pulls.iter().map(pull).collect(),
            inset: Skin::inset(mesh).map(Arc::new),
            radius: (squares.sum::<f64>() / mass.volume).sqrt(),
            spacing: (mass.volume / mesh.vertices.len() as f64).cbrt(),

            rest: mesh.vertices.clone(),
            elements,
            mass: Arc::new(mass),
            skin,
            center,
            node_stiffness,
        }
    }

    /// The geometric mean, under the surface, of a value at each node.
    pub fn surface_mean(&self, values: &[f64]) -> f64 {
        geometric_mean(values, &self.under_surface)
    }

    /// The volume of each element times what it takes of a map, summed.
    pub fn integral(&self, map: &[f64]) -> f64 {
        let volumes = self.elements.volumes().iter().enumerate();
        volumes
            .map(|(element, volume)| volume * corner_mean(map, self.elements.corners(element)))
            .sum()
    }

    /// The surface that collides, if that is not the boundary.
    pub fn hull(&self) -> Option<&Arc<Skin>> {
        self.inset.as_ref().or(self.skin.as_ref())
    }

    /// The points of the surface that collides, given where each node is.
    pub fn surface_points(
        &self,
        node: impl Fn(usize) -> DVec3 + Copy,
    ) -> impl Iterator<Item = DVec3> {
        let own = self
            .hull()
            .is_none()
            .then(|| (0..self.rest.len()).map(node));
        let embedded = self.hull().map(|skin| skin.points(node));
        own.into_iter()
            .flatten()
            .chain(embedded.into_iter().flatten())
    }
}

fn geometric_mean(values: &[f64], nodes: &[u32]) -> f64 {
    let logarithms = nodes.iter().map(|&node| values[node as usize].ln());
    (logarithms.sum::<f64>() / nodes.len() as f64).exp()
}
