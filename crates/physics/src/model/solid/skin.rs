//! A surface whose points are weighted sums of a solid's nodes.

use glam::DVec3;

use crate::{EmbeddedPoint, SolidMesh};

#[derive(Debug)]
pub(crate) struct Skin {
    /// The nodes of each point's element, with weights that sum to 1.
    terms: Vec<(u32, f64)>,
    terms_per_point: usize,
}

impl Skin {
    /// None if the boundary itself is the surface.
    pub fn new(mesh: &SolidMesh) -> Option<Self> {
        let terms: Vec<_> = mesh
            .skin
            .iter()
            .flat_map(|point| terms(mesh, point))
            .collect();
        let terms_per_point = terms.len().checked_div(mesh.skin.len())?;
        Some(Self {
            terms,
            terms_per_point,
        })
    }

    pub fn terms(&self, point: u32) -> &[(u32, f64)] {
        &self.terms[point as usize * self.terms_per_point..][..self.terms_per_point]
    }

    /// Where the points are, given where each node is.
    pub fn points(&self, node: impl Fn(usize) -> DVec3) -> impl Iterator<Item = DVec3> {
        self.terms
            .chunks(self.terms_per_point)
            .map(move |terms| blend(terms, &node))
    }
}

/// A weighted mean of nodes, whose round-off does not grow with the weights.
pub(crate) fn blend(terms: &[(u32, f64)], node: impl Fn(usize) -> DVec3) -> DVec3 {
    let origin = node(terms[0].0 as usize);
    origin
        + terms[1..]
            .iter()
            .map(|&(index, weight)| (node(index as usize) - origin) * weight)
            .sum::<DVec3>()
}

/// A quadratic element's shape functions would swing a point outside it wildly. So they carry a
/// point inside, and the corners carry the offset from there.
fn terms(mesh: &SolidMesh, point: &EmbeddedPoint) -> Vec<(u32, f64)> {
    let (corners, outside) = (mesh.tets[point.tet as usize], point.barycentric);
    let Some(mid_nodes) = mesh.mid_nodes.get(point.tet as usize) else {
        return corners.into_iter().zip(outside).collect();
    };
    let total: f64 = outside.iter().map(|weight| weight.max(0.0)).sum();
    let inside = outside.map(|weight| weight.max(0.0) / total);
    let corner = |i: usize| {
        (
            corners[i],
            inside[i] * (2.0 * inside[i] - 1.0) + outside[i] - inside[i],
        )
    };
    let edges = mid_nodes
        .iter()
        .zip(SolidMesh::EDGES)
        .map(|(&node, [a, b])| (node, 4.0 * inside[a] * inside[b]));
    (0..4).map(corner).chain(edges).collect()
}
