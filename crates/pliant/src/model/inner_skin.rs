//! A bone made by setting a solid's surface in, and how it follows that surface.
//!
//! Each vertex climbs the distance from the surface until it is at its depth, or in the middle of a
//! thin part. No step is longer than that distance, so it stays inside; the bone may cross itself.
//!
//! Each vertex then keeps its offset `d` from the skin, turned as the skin around it is: `x + R d`. `R`
//! is the rotation in the polar decomposition of the sum, over nearby triangles, of `e e0^T` for
//! their edges and of the like for their normals. A rigid motion is followed exactly.

use glam::{DMat3, DVec3};
use pliant_mesh::TriMesh;
use pliant_mesh::meshing::nearest_triangles;
use rayon::prelude::*;

use super::{SolidGeometry, compact};
use crate::{Error, Result};

/// The most rings of triangles over which a turn is averaged.
const MOST_RINGS: f64 = 12.0;
/// The first step, as a share of the depth or of the shortest edge at the vertex.
const FIRST_STEP: f64 = 0.01;
/// A step must gain this share of its length in depth. The middle of a limb gains less.
const LEAST_SLOPE: f64 = 0.3;
const MOST_STEPS: usize = 60;

pub(super) struct InnerSkin {
    /// The vertices of the body's exterior that are on its surface, in rising order.
    used: Vec<u32>,
    /// The surface at rest, over those alone.
    skin: TriMesh,
    offsets: Vec<DVec3>,
    /// A crease that is smaller than the depth should not swing the bone about.
    rings: usize,
    pub mean_depth: f64,
}

impl InnerSkin {
    pub fn new(solid: &SolidGeometry, depth: f64) -> Result<Self> {
        let surface = &solid.exterior.surface;
        let (used, triangles) = compact(surface.triangles());
        let vertices = used.iter().map(|&own| surface.vertices()[own as usize]);
        let skin = TriMesh::new(vertices.collect(), triangles).map_err(Error::mesh)?;
        let inner = sunk(&skin, depth);
        let offsets = (inner.iter().zip(skin.vertices())).map(|(to, &from)| to.place - from);
        let edge = (2.0 * skin.area() / skin.triangles().len() as f64).sqrt();
        Ok(Self {
            used,
            offsets: offsets.collect(),
            rings: (depth / edge).powi(2).min(MOST_RINGS) as usize + 1,
            mean_depth: inner.iter().map(|own| own.depth).sum::<f64>() / inner.len() as f64,
            skin,
        })
    }

    /// The point under a vertex of the body's exterior.
    pub fn point_of(&self, vertex: u32) -> Option<u32> {
        self.used.binary_search(&vertex).ok().map(|at| at as u32)
    }

    pub fn rest(&self) -> Vec<DVec3> {
        let pairs = self.skin.vertices().iter().zip(&self.offsets);
        pairs.map(|(vertex, offset)| vertex + offset).collect()
    }

    /// Its points in each frame of the body's exterior.
    pub fn follow(&self, frames: &[Vec<DVec3>]) -> Vec<Vec<DVec3>> {
        let under = |frame: &Vec<DVec3>| self.under(frame);
        // Off the world's own threads, rayon would start others.
        match rayon::current_thread_index() {
            Some(_) => frames.par_iter().map(under).collect(),
            None => frames.iter().map(under).collect(),
        }
    }

    fn under(&self, frame: &[DVec3]) -> Vec<DVec3> {
        let now = Vec::from_iter(self.used.iter().map(|&vertex| frame[vertex as usize]));
        let mut turns = self.gather(|triangle| {
            let corners = |points: &[DVec3]| triangle.map(|vertex| points[vertex]);
            covariance(corners(&now), corners(self.skin.vertices()))
        });
        for _ in 1..self.rings {
            turns = self.gather(|[a, b, c]| (turns[a] + turns[b] + turns[c]) / 18.0);
        }
        let place = |point: usize| now[point] + rotation(turns[point]) * self.offsets[point];
        (0..now.len()).map(place).collect()
    }

    /// For each vertex, the sum over its triangles.
    fn gather(&self, of_triangle: impl Fn([usize; 3]) -> DMat3) -> Vec<DMat3> {
        let mut sums = vec![DMat3::ZERO; self.used.len()];
        for triangle in self.skin.triangles() {
            let corners = triangle.map(|vertex| vertex as usize);
            let value = of_triangle(corners);
            corners.into_iter().for_each(|own| sums[own] += value);
        }
        sums
    }
}

/// A vertex on its way in.
#[derive(Clone, Copy)]
struct Diver {
    place: DVec3,
    heading: DVec3,
    depth: f64,
    step: f64,
}

/// The vertices of `skin`, moved in until they are `depth` from it or can get no further.
fn sunk(skin: &TriMesh, depth: f64) -> Vec<Diver> {
    let start = |&place: &DVec3| Diver {
        place,
        heading: DVec3::ZERO,
        depth: 0.0,
        step: FIRST_STEP * depth,
    };
    let mut divers = Vec::from_iter(skin.vertices().iter().map(start));
    for &[a, b, c] in skin.triangles() {
        for corners in [[a, b, c], [b, c, a], [c, a, b]] {
            let [here, next, last] = corners.map(|own| skin.vertices()[own as usize]);
            let (ahead, behind) = (next - here, last - here);
            let diver = &mut divers[corners[0] as usize];
            if let Some(inward) = behind.cross(ahead).try_normalize() {
                diver.heading += inward * ahead.angle_between(behind);
                diver.step = diver.step.min(FIRST_STEP * ahead.length());
            }
        }
    }
    (divers.iter_mut()).for_each(|own| own.heading = own.heading.normalize_or_zero());
    for _ in 0..MOST_STEPS {
        let mut moving =
            Vec::from_iter(divers.iter_mut().filter(|own| own.step > 1e-3 * own.depth));
        let trials = Vec::from_iter(moving.iter().map(|own| own.place + own.heading * own.step));
        if trials.is_empty() {
            break;
        }
        let feet = nearest_triangles(skin, &trials);
        for ((diver, trial), (_, foot)) in moving.iter_mut().zip(trials).zip(feet) {
            let reached = trial.distance(foot);
            if reached - diver.depth < LEAST_SLOPE * diver.step {
                diver.step *= 0.4;
                continue;
            }
            **diver = Diver {
                place: trial,
                heading: (diver.heading * 2.0 + (trial - foot) / reached).normalize(),
                depth: reached,
                step: (0.9 * reached).min(3.0 * diver.step).min(depth - reached),
            };
        }
    }
    divers
}

fn covariance(now: [DVec3; 3], rest: [DVec3; 3]) -> DMat3 {
    let outer = |a: DVec3, b: DVec3| DMat3::from_cols(a * b.x, a * b.y, a * b.z);
    let edges = |[a, b, c]: [DVec3; 3]| [b - a, c - b, a - c];
    let (now, rest) = (edges(now), edges(rest));
    let normals = (
        now[0].cross(now[1]),
        rest[0].cross(rest[1]).normalize_or_zero(),
    );
    (0..3).fold(outer(normals.0, normals.1), |sum, edge| {
        sum + outer(now[edge], rest[edge])
    })
}

/// The nearest rotation, by Newton's iteration. Zero where the skin has collapsed or turned over,
/// which leaves the bone on the skin.
fn rotation(mut matrix: DMat3) -> DMat3 {
    for _ in 0..30 {
        let scaled = matrix / matrix.determinant().cbrt();
        if matrix.determinant() <= 0.0 || !scaled.is_finite() {
            return DMat3::ZERO;
        }
        matrix = (scaled + scaled.inverse().transpose()) * 0.5;
        if matrix.abs_diff_eq(scaled, 1e-8) {
            break;
        }
    }
    matrix
}
