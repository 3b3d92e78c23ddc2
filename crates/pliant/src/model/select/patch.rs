//! The smooth patch of a surface at a point: what a CAD program calls a face.

use std::collections::HashMap;

use glam::DVec3;
use pliant_mesh::TriMesh;
use pliant_mesh::meshing::nearest_triangles;

pub(super) struct Patch {
    /// In rising order.
    pub triangles: Vec<usize>,
    /// Whether another patch is as near to the point.
    pub has_rival: bool,
}

/// The triangles that are reached from the one nearest to `near` without crossing an edge at which
/// the surface turns by more than `crease`.
pub(super) fn patch(surface: &TriMesh, near: DVec3, crease: f64) -> Patch {
    let normals = Vec::from_iter(surface.triangles().iter().map(|own| normal(surface, own)));
    let mut reached = vec![false; normals.len()];
    let nearest_left =
        |reached: &[bool]| nearest(surface, near, |at| !reached[at] && normals[at].is_some());
    let first = nearest_left(&reached);
    if let Some((seed, _)) = first {
        spread(surface, &normals, seed, crease, &mut reached);
    }
    let [low, high] = surface.bounds();
    let distances = first.zip(nearest_left(&reached));
    Patch {
        triangles: (0..reached.len()).filter(|&at| reached[at]).collect(),
        has_rival: distances
            .is_some_and(|(own, other)| other.1 - own.1 < 1e-7 * low.distance(high)),
    }
}

/// None for a sliver, whose normal the rounding of a file decides.
fn normal(surface: &TriMesh, triangle: &[u32; 3]) -> Option<DVec3> {
    let [a, b, c] = triangle.map(|vertex| surface.vertices()[vertex as usize]);
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    let (normal, size) = (b - a).cross(c - a).normalize_and_length();
    (size > 1e-6 * longest * longest).then_some(normal)
}

/// The nearest of the admitted triangles, and its distance.
fn nearest(surface: &TriMesh, to: DVec3, admits: impl Fn(usize) -> bool) -> Option<(usize, f64)> {
    let admitted = Vec::from_iter((0..surface.triangles().len()).filter(|&at| admits(at)));
    let triangles = admitted.iter().map(|&at| surface.triangles()[at]).collect();
    let part = TriMesh::new(surface.vertices().to_vec(), triangles).ok()?;
    let &(triangle, point) = nearest_triangles(&part, &[to]).first()?;
    Some((admitted[triangle as usize], point.distance(to)))
}

fn spread(
    surface: &TriMesh,
    normals: &[Option<DVec3>],
    seed: usize,
    crease: f64,
    reached: &mut [bool],
) {
    let edges = |at: usize| {
        let [a, b, c] = surface.triangles()[at];
        [(a, b), (b, c), (c, a)].map(|(from, to)| [from.min(to), from.max(to)])
    };
    let mut around: HashMap<[u32; 2], Vec<usize>> = HashMap::new();
    for at in 0..normals.len() {
        for edge in edges(at) {
            around.entry(edge).or_default().push(at);
        }
    }
    // A prism whose sides turn by just the angle given is meant to be one face.
    let least_cosine = crease.cos() - 1e-5;
    reached[seed] = true;
    let mut front = Vec::from_iter(normals[seed].map(|normal| (seed, normal)));
    while let Some((at, normal)) = front.pop() {
        for &next in edges(at).iter().flat_map(|edge| &around[edge]) {
            let onward = normals[next].unwrap_or(normal);
            if !reached[next] && normal.dot(onward) >= least_cosine {
                reached[next] = true;
                front.push((next, onward));
            }
        }
    }
}
