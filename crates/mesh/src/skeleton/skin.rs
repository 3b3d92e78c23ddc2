//! A surface that follows spheres, and the search for its triangles near a segment.
//!
//! Node `i`, at `C_i` at rest and now at `c_i` with the rotation `R_i`, carries a point `X` to
//! `T_i X = c_i + R_i (X - C_i)`. A vertex is at `x = sum w_i T_i X`, with weights that are positive
//! and sum to 1.
//!
//! Each triangle is in the patch of one node `o`. At rest the patch is within `r` of a point `P`, and
//! within `a_i` of each node that moves it. A mean is no farther from a point than its farthest
//! term, so under any deformation at all
//!
//! ```text
//! |x - c_o|   <= max (|c_i - c_o| + a_i)
//! |x - T_o P| <= r + max |T_i P - T_o P|
//! ```
//!
//! and both balls hold the patch's triangles, being convex. The first needs only the centres, and
//! the second is tight. A patch is passed over only if the segment misses one of them.

use glam::{DQuat, DVec3};

use super::binding;
use super::segment::{Hit, ROUNDING, hit_triangle};
use crate::meshing::simplex::along_segment;
use crate::topology::Sides;
use crate::vertices::bounds;
use crate::{MeshError, TriMesh};

/// The most triangles that share the tight ball.
const CLUSTER: usize = 12;

/// Where the nodes are now.
#[derive(Clone, Copy, Debug)]
pub struct Nodes<'a> {
    /// Their centres.
    pub positions: &'a [DVec3],
    /// Their unit rotations, from the coordinates in which the skin was bound.
    pub rotations: &'a [DQuat],
}

/// A node's hold on a vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    /// The node.
    pub node: u32,
    /// Its share, above 0.
    pub weight: f64,
    /// From the node to the vertex, at rest.
    pub arm: DVec3,
}

/// A surface, bound to nodes. No query allocates.
#[derive(Clone, Debug)]
pub struct Skin {
    mesh: TriMesh,
    centers: Vec<DVec3>,
    weights: Vec<Vec<Weight>>,
    neighbours: Vec<[u32; 3]>,
    fans: Vec<Vec<u32>>,
    patches: Vec<Patch>,
}

#[derive(Clone, Debug)]
struct Patch {
    owner: usize,
    /// The nodes that move it, and the greatest `a_i`.
    movers: Vec<u32>,
    reach: f64,
    clusters: Vec<Cluster>,
}

#[derive(Clone, Debug)]
struct Cluster {
    middle: DVec3,
    radius: f64,
    movers: Vec<u32>,
    triangles: Vec<u32>,
}

impl Skin {
    /// Binds a surface to at least one node, and to the links between them.
    pub fn bind(surface: &TriMesh, centers: &[DVec3], links: &[[u32; 2]]) -> Self {
        let fans = fans(surface);
        let weights = binding::weights(surface, &fans, centers, links);
        Self::new(surface.clone(), centers, weights, fans)
    }

    /// The spheres themselves, each of which follows its own node.
    pub fn of_spheres(centers: &[DVec3], radii: &[f64]) -> Result<Self, MeshError> {
        let ball = TriMesh::sphere(1.0, 0.2)?;
        let (mut vertices, mut triangles, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for ((center, &radius), node) in centers.iter().zip(radii).zip(0..) {
            let first = vertices.len() as u32;
            triangles.extend(ball.triangles().iter().map(|own| own.map(|at| at + first)));
            for arm in ball.vertices().iter().map(|vertex| radius * vertex) {
                vertices.push(center + arm);
                weights.push(vec![Weight {
                    node,
                    weight: 1.0,
                    arm,
                }]);
            }
        }
        let mesh = TriMesh::new(vertices, triangles)?;
        let fans = fans(&mesh);
        Ok(Self::new(mesh, centers, weights, fans))
    }

    fn new(
        mesh: TriMesh,
        centers: &[DVec3],
        weights: Vec<Vec<Weight>>,
        fans: Vec<Vec<u32>>,
    ) -> Self {
        let mut owned = vec![Vec::new(); centers.len()];
        for (triangle, index) in mesh.triangles().iter().zip(0..) {
            let holds = triangle.iter().flat_map(|&at| &weights[at as usize]);
            let strongest = holds.max_by(|a, b| a.weight.total_cmp(&b.weight));
            owned[strongest.map_or(0, |own| own.node as usize)].push(index);
        }
        let mut skin = Self {
            neighbours: neighbours(mesh.triangles()),
            centers: centers.to_vec(),
            patches: Vec::new(),
            mesh,
            weights,
            fans,
        };
        let owned = owned
            .into_iter()
            .enumerate()
            .filter(|own| !own.1.is_empty());
        skin.patches = owned.map(|(owner, own)| skin.patch(owner, own)).collect();
        skin
    }

    fn patch(&self, owner: usize, mut triangles: Vec<u32>) -> Patch {
        let holds = self.corners(&triangles).flat_map(|at| self.weights(at));
        let mut patch = Patch {
            owner,
            reach: holds.map(|own| own.arm.length()).fold(0.0, f64::max),
            movers: self.movers(&triangles),
            clusters: Vec::new(),
        };
        self.divide(&mut triangles, &mut patch.clusters);
        patch
    }

    fn divide(&self, triangles: &mut [u32], clusters: &mut Vec<Cluster>) {
        let [low, high] = bounds(self.corners(triangles).map(|at| self.rest()[at]));
        if triangles.len() > CLUSTER {
            let axis = (high - low).max_position();
            let place = |own: u32| {
                self.corners(&[own])
                    .map(|at| self.rest()[at][axis])
                    .sum::<f64>()
            };
            triangles.sort_by(|&a, &b| place(a).total_cmp(&place(b)));
            let (lower, upper) = triangles.split_at_mut(triangles.len() / 2);
            self.divide(lower, clusters);
            return self.divide(upper, clusters);
        }
        let middle = low.midpoint(high);
        let distances = (self.corners(triangles)).map(|at| self.rest()[at].distance(middle));
        clusters.push(Cluster {
            middle,
            radius: distances.fold(0.0, f64::max),
            movers: self.movers(triangles),
            triangles: triangles.to_vec(),
        });
    }

    fn corners(&self, triangles: &[u32]) -> impl Iterator<Item = usize> {
        (triangles.iter()).flat_map(|&own| self.triangles()[own as usize].map(|at| at as usize))
    }

    fn movers(&self, triangles: &[u32]) -> Vec<u32> {
        let holds = self.corners(triangles).flat_map(|at| self.weights(at));
        crate::meshing::sets::distinct(holds.map(|own| own.node))
    }

    /// The surface at rest.
    pub fn mesh(&self) -> &TriMesh {
        &self.mesh
    }

    /// The vertices at rest.
    pub fn rest(&self) -> &[DVec3] {
        self.mesh.vertices()
    }

    /// The three vertices of each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.mesh.triangles()
    }

    /// The nodes that move a vertex. A force `f` on it gives each the force `w f`, and the moment
    /// `w (R arm) x f`.
    pub fn weights(&self, vertex: usize) -> &[Weight] {
        &self.weights[vertex]
    }

    /// See [`neighbours`].
    pub fn neighbours(&self) -> &[[u32; 3]] {
        &self.neighbours
    }

    /// The triangles around a vertex.
    pub fn triangles_at(&self, vertex: usize) -> &[u32] {
        &self.fans[vertex]
    }

    /// Where a vertex is. Displacements are summed, so at rest it has the bits that were given.
    pub fn vertex(&self, nodes: Nodes<'_>, vertex: usize) -> DVec3 {
        let shift = |own: &Weight| {
            let node = own.node as usize;
            let turn = nodes.rotations[node] * own.arm - own.arm;
            own.weight * (nodes.positions[node] - self.centers[node] + turn)
        };
        self.rest()[vertex] + self.weights(vertex).iter().map(shift).sum::<DVec3>()
    }

    /// The first hit from `start`: the same as [`first_hit`](super::first_hit) finds.
    pub fn intersect(&self, nodes: Nodes<'_>, start: DVec3, end: DVec3) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.near(nodes, start, end, 0.0, |triangle| {
            let corners = self.triangles()[triangle as usize];
            let corners = corners.map(|at| self.vertex(nodes, at as usize));
            if let Some(hit) = hit_triangle(triangle, corners, start, end) {
                first = Some(first.map_or(hit, |first| first.first(hit)));
            }
        });
        first
    }

    /// Visits, once each, all triangles within `radius` of the segment, and some others.
    pub fn near(
        &self,
        nodes: Nodes<'_>,
        start: DVec3,
        end: DVec3,
        radius: f64,
        mut visit: impl FnMut(u32),
    ) {
        // The ball around `center` that reaches `extra` beyond the farthest of some points.
        let meets = |center: DVec3, squared: f64, extra: f64| {
            let foot = start.lerp(end, along_segment([start, end], center));
            let reach = squared.sqrt() + extra + radius;
            let size = reach + (start.abs() + center.abs()).element_sum();
            foot.distance_squared(center) <= (reach + 10.0 * ROUNDING * size).powi(2)
        };
        let farthest = |most: f64, squared: f64| if squared > most { squared } else { most };
        for patch in &self.patches {
            let center = nodes.positions[patch.owner];
            let movers = patch.movers.iter().map(|&at| nodes.positions[at as usize]);
            let spread = (movers.map(|own| own.distance_squared(center))).fold(0.0, farthest);
            if !meets(center, spread, patch.reach) {
                continue;
            }
            for cluster in &patch.clusters {
                let carried = |node: usize| {
                    let arm = cluster.middle - self.centers[node];
                    nodes.positions[node] + nodes.rotations[node] * arm
                };
                let center = carried(patch.owner);
                let images = cluster.movers.iter().map(|&at| carried(at as usize));
                let spread = (images.map(|own| own.distance_squared(center))).fold(0.0, farthest);
                if meets(center, spread, cluster.radius) {
                    cluster.triangles.iter().copied().for_each(&mut visit);
                }
            }
        }
    }
}

fn fans(mesh: &TriMesh) -> Vec<Vec<u32>> {
    let mut fans = vec![Vec::new(); mesh.vertices().len()];
    for (triangle, index) in mesh.triangles().iter().zip(0..) {
        (triangle.iter()).for_each(|&at| fans[at as usize].push(index));
    }
    fans
}

/// For each triangle, the one across its edge from corner `k` to corner `k + 1`, or `u32::MAX`
/// unless there is exactly one.
pub fn neighbours(triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let mut across = vec![[u32::MAX; 3]; triangles.len()];
    for group in Sides::of_triangles(triangles).groups() {
        if let [a, b] = group {
            for (own, other) in [(a, b), (b, a)] {
                let from = own.vertices[usize::from(own.reversed)];
                let corners = triangles[own.element as usize].iter();
                let corner = corners.take_while(|&&at| at != from).count();
                across[own.element as usize][corner] = other.element;
            }
        }
    }
    across
}
