//! A surface whose points are weighted sums of a solid's nodes.

use glam::DVec3;

use crate::SolidMesh;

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
            .flat_map(|&point| mesh.weights(point))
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
