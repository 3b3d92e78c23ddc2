//! A surface whose points are weighted sums of a solid's nodes.

use glam::{DMat3, DVec3};

use crate::{EmbeddedPoint, SolidMesh};

#[derive(Debug)]
pub(crate) struct Skin {
    /// The nodes of each point's element, with weights that sum to 1.
    terms: Vec<(u32, f64)>,
    terms_per_point: usize,
}

impl Skin {
    /// The surface as it is drawn; none if the boundary itself is the surface.
    pub fn new(mesh: &SolidMesh) -> Option<Self> {
        Self::of(mesh.skin.iter().map(|&point| mesh.weights(point)))
    }

    /// The points that collide, if they lie off the drawn ones. An element carries each offset, which
    /// so turns with it.
    pub fn inset(mesh: &SolidMesh) -> Option<Self> {
        if mesh.skin.is_empty() && !mesh.inset.is_empty() {
            return Self::inset_boundary(mesh);
        }
        Self::of(mesh.skin.iter().zip(&mesh.inset).map(|(point, &offset)| {
            let change = barycentric_change(mesh, point.tet as usize, offset);
            let barycentric = std::array::from_fn(|i| point.barycentric[i] + change[i]);
            mesh.weights(EmbeddedPoint {
                barycentric,
                ..*point
            })
        }))
    }

    /// Each node's offset is carried by the element at it into which the offset leads furthest.
    fn inset_boundary(mesh: &SolidMesh) -> Option<Self> {
        let mut best = vec![(f64::NEG_INFINITY, 0); mesh.vertices.len()];
        for (tet, corners) in mesh.tets.iter().enumerate() {
            for &node in corners
                .iter()
                .chain(mesh.mid_nodes.get(tet).into_iter().flatten())
            {
                let point = mesh.vertices[node as usize] + mesh.inset[node as usize];
                let offset = point - mesh.vertices[corners[0] as usize];
                let [a, b, c, d] = barycentric_change(mesh, tet, offset);
                let depth = (1.0 + a).min(b).min(c).min(d);
                if depth > best[node as usize].0 {
                    best[node as usize] = (depth, tet);
                }
            }
        }
        Self::of((0..).zip(best).map(|(node, (_, tet))| {
            let change = barycentric_change(mesh, tet, mesh.inset[node as usize]);
            let corners = mesh.tets[tet].into_iter().zip(change);
            [(node, 1.0)].into_iter().chain(corners).collect()
        }))
    }

    /// None if there are no points. All have as many terms as the first.
    pub fn of(points: impl Iterator<Item = Vec<(u32, f64)>>) -> Option<Self> {
        let mut points = points.peekable();
        Some(Self {
            terms_per_point: points.peek()?.len(),
            terms: points.flatten().collect(),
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

/// Adds a force on a point to its nodes.
pub(crate) fn spread(terms: &[(u32, f64)], force: DVec3, sum: &mut [DVec3]) {
    for &(node, weight) in terms {
        sum[node as usize] += force * weight;
    }
}

/// What an offset at rest adds to the weights of a tetrahedron's corners.
fn barycentric_change(mesh: &SolidMesh, tet: usize, offset: DVec3) -> [f64; 4] {
    let [origin, a, b, c] = mesh.tet(tet).map(|node| mesh.vertices[node as usize]);
    let change = DMat3::from_cols(a - origin, b - origin, c - origin).inverse() * offset;
    [-change.element_sum(), change.x, change.y, change.z]
}
