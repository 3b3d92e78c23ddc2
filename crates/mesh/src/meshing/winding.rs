//! The generalised winding number (Jacobson, Kavan and Sorkine-Hornung, 2013).
//!
//! It is the solid angle of the surface over `4 pi`: 1 inside, 0 outside, 2 where parts overlap, and
//! smooth across a hole. Seen from a point `q` far away, a group of triangles with the summed area
//! vector `A` and the centre `c` has the solid angle (Barill and others, 2018)
//!
//! ```text
//! A . (c - q) / |c - q|^3
//! ```

use std::f64::consts::PI;

use glam::DVec3;

use super::simplex::center;
use super::tree::Tree;
use crate::vertices::area_vector;

struct Dipole {
    center: DVec3,
    area: DVec3,
    squared_radius: f64,
}

/// One dipole for each node of a tree of triangles.
pub(super) struct Winding(Vec<Dipole>);

impl Winding {
    pub fn new(tree: &Tree, triangles: &[[DVec3; 3]]) -> Self {
        let dipole = |node: usize| {
            let members = || tree.items(node).iter().map(|&at| triangles[at as usize]);
            let origin = center(tree.nodes[node].bounds);
            let (mut area, mut moment, mut total) = (DVec3::ZERO, DVec3::ZERO, f64::MIN_POSITIVE);
            for triangle in members() {
                let vector = area_vector(triangle);
                area += vector;
                moment += vector.length() * (center(triangle) - origin);
                total += vector.length();
            }
            let center = origin + moment / total;
            let distances = members().flatten().map(|at| at.distance_squared(center));
            Dipole {
                center,
                area,
                squared_radius: distances.fold(0.0, f64::max),
            }
        };
        Self((0..tree.nodes.len()).map(dipole).collect())
    }

    /// The winding number, with groups taken as dipoles from `ratio` times their radius.
    pub fn at(&self, tree: &Tree, triangles: &[[DVec3; 3]], point: DVec3, ratio: f64) -> f64 {
        let (mut pending, mut angle) = (vec![0], 0.0);
        while let Some(node) = pending.pop() {
            let dipole = &self.0[node];
            let offset = dipole.center - point;
            let squared = offset.length_squared();
            if squared > ratio * ratio * dipole.squared_radius {
                angle += dipole.area.dot(offset) / (squared * squared.sqrt());
            } else if let Some(children) = tree.children(node) {
                pending.extend(children);
            } else {
                let exact = |&at: &u32| solid_angle(triangles[at as usize].map(|p| p - point));
                angle += tree.items(node).iter().map(exact).sum::<f64>();
            }
        }
        angle / (4.0 * PI)
    }
}

fn solid_angle([a, b, c]: [DVec3; 3]) -> f64 {
    let [la, lb, lc] = [a, b, c].map(DVec3::length);
    let spread = la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb;
    2.0 * a.dot(b.cross(c)).atan2(spread)
}
