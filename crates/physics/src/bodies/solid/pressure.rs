//! Pressure on faces of three or six nodes, which follows them as they stretch and turn.
//!
//! With shape functions `N` over the coordinates `s` and `t` of a face, and tangents `x_s`, `x_t`,
//!
//! ```text
//! f_a = -p int N_a x_s x x_t            -df_a/dx_b = [p int N_a (N_b,t x_s - N_b,s x_t)] x
//! ```
//!
//! On an open patch these forces have no potential. So the solver is given the quadratic energy
//! that has them, and the symmetric part of their derivative, at a reference iterate, which it
//! renews until nothing changes.

use std::sync::Arc;

use glam::DVec3;

use crate::model::{Skin, blend, spread};
use crate::reuse::refill;

/// Two barycentric coordinates, and a weight: Dunavant's rule of degree four has three points of each.
const RULE: [(f64, f64); 2] = [
    (0.445_948_490_915_965, 0.223_381_589_678_011),
    (0.091_576_213_509_771, 0.109_951_743_655_322),
];

#[derive(Clone, Copy, Debug)]
struct Face {
    nodes: [u32; 6],
    count: usize,
    pressure: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Pressure {
    /// The surface whose points stand for nodes in all that follows, if the faces are on one.
    skin: Option<Arc<Skin>>,
    faces: Vec<Face>,
    start: Vec<DVec3>,
    reference: Vec<DVec3>,
    /// By node, at the reference.
    forces: Vec<DVec3>,
    /// For nodes `a` and `b`, the `w` of the stiffness `K_ab = w x`.
    couplings: Vec<([usize; 2], DVec3)>,
}

impl Pressure {
    pub fn on(skin: Option<Arc<Skin>>) -> Self {
        Self {
            skin,
            ..Self::default()
        }
    }

    fn at(&self, point: usize, field: &[DVec3]) -> DVec3 {
        match &self.skin {
            Some(skin) => blend(skin.terms(point as u32), |node| field[node]),
            None => field[point],
        }
    }

    fn add_at(&self, point: usize, force: DVec3, sum: &mut [DVec3]) {
        match &self.skin {
            Some(skin) => spread(skin.terms(point as u32), force, sum),
            None => sum[point] += force,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.faces.is_empty()
    }

    pub fn clear(&mut self) {
        self.faces.clear();
        self.forces.clear();
        self.couplings.clear();
    }

    /// `mid_nodes` is empty for linear faces.
    pub fn add(&mut self, corners: &[[u32; 3]], mid_nodes: &[[u32; 3]], pressure: f64) {
        for (face, &[a, b, c]) in corners.iter().enumerate().filter(|_| pressure != 0.0) {
            let [d, e, f] = mid_nodes.get(face).copied().unwrap_or_default();
            let count = if mid_nodes.is_empty() { 3 } else { 6 };
            self.faces.push(Face {
                nodes: [a, b, c, d, e, f],
                count,
                pressure,
            });
        }
    }

    /// Makes `unknowns` the reference. False if there is no pressure.
    pub fn renew(&mut self, start: &[DVec3], unknowns: &[DVec3]) -> bool {
        if self.faces.is_empty() {
            return false;
        }
        for (points, field) in [(&mut self.start, start), (&mut self.reference, unknowns)] {
            match &self.skin {
                Some(skin) => refill(points, skin.points(|node| field[node])),
                None => field.clone_into(points),
            }
        }
        let (start, unknowns) = (&self.start, &self.reference);
        self.forces.clear();
        self.forces.resize(unknowns.len(), DVec3::ZERO);
        self.couplings.clear();
        for face in &self.faces {
            let nodes = face.nodes.map(|node| node as usize);
            let places = nodes.map(|node| {
                (start[node] - start[nodes[0]]) + (unknowns[node] - unknowns[nodes[0]])
            });
            let (forces, levers) = face.integrate(&places);
            for a in 0..face.count {
                self.forces[nodes[a]] += forces[a];
                let coupling =
                    |b: usize| ([nodes[a], nodes[b]], 0.5 * (levers[a][b] - levers[b][a]));
                self.couplings.extend((0..a).map(coupling));
            }
        }
        true
    }

    /// Returns the energy, and adds its gradient to `gradient`.
    pub fn evaluate(&self, unknowns: &[DVec3], gradient: &mut [DVec3]) -> f64 {
        let moved = |node: usize| self.at(node, unknowns) - self.reference[node];
        let mut energy = 0.0;
        for (node, &force) in self.forces.iter().enumerate() {
            energy -= force.dot(moved(node));
            self.add_at(node, -force, gradient);
        }
        for &([a, b], lever) in &self.couplings {
            let [first, second] = [a, b].map(moved);
            energy += first.dot(lever.cross(second));
            self.add_at(a, lever.cross(second), gradient);
            self.add_at(b, first.cross(lever), gradient);
        }
        energy
    }

    /// Adds the energy's Hessian times `x` to `sum`.
    pub fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        for &([a, b], lever) in &self.couplings {
            self.add_at(a, lever.cross(self.at(b, x)), sum);
            self.add_at(b, self.at(a, x).cross(lever), sum);
        }
    }

    /// The size of the total force, and the sum of the sizes of its parts.
    pub fn sizes(&self) -> [f64; 2] {
        [
            self.forces.iter().sum::<DVec3>().length(),
            self.forces.iter().map(|force| force.length()).sum(),
        ]
    }
}

impl Face {
    /// Each node's force, and the vectors whose cross products are minus its derivatives.
    fn integrate(&self, places: &[DVec3; 6]) -> ([DVec3; 6], [[DVec3; 6]; 6]) {
        let (mut forces, mut levers) = ([DVec3::ZERO; 6], [[DVec3::ZERO; 6]; 6]);
        let points = RULE.into_iter().flat_map(|(near, weight)| {
            let far = 1.0 - 2.0 * near;
            [
                (near, near, weight),
                (near, far, weight),
                (far, near, weight),
            ]
        });
        for (s, t, weight) in points {
            let [values, by_s, by_t] = self.shape_functions(s, t);
            let tangent = |slopes: [f64; 6]| {
                (0..self.count)
                    .map(|a| places[a] * slopes[a])
                    .sum::<DVec3>()
            };
            let (along_s, along_t) = (tangent(by_s), tangent(by_t));
            for a in 0..self.count {
                let load = 0.5 * weight * self.pressure * values[a];
                forces[a] -= along_s.cross(along_t) * load;
                (0..self.count)
                    .for_each(|b| levers[a][b] += (along_s * by_t[b] - along_t * by_s[b]) * load);
            }
        }
        (forces, levers)
    }

    /// Their values, and their derivatives by `s` and by `t`.
    fn shape_functions(&self, s: f64, t: f64) -> [[f64; 6]; 3] {
        let r = 1.0 - s - t;
        if self.count == 3 {
            return [[r, s, t], [-1.0, 1.0, 0.0], [-1.0, 0.0, 1.0]]
                .map(|[a, b, c]| [a, b, c, 0.0, 0.0, 0.0]);
        }
        let corner = |x: f64| x * (2.0 * x - 1.0);
        [
            [
                corner(r),
                corner(s),
                corner(t),
                4.0 * r * s,
                4.0 * s * t,
                4.0 * t * r,
            ],
            [
                1.0 - 4.0 * r,
                4.0 * s - 1.0,
                0.0,
                4.0 * (r - s),
                4.0 * t,
                -4.0 * t,
            ],
            [
                1.0 - 4.0 * r,
                0.0,
                4.0 * t - 1.0,
                -4.0 * s,
                4.0 * s,
                4.0 * (r - t),
            ],
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levers_are_the_derivatives_of_the_forces() {
        let places = std::array::from_fn(|i| {
            DVec3::from_array([1.0, 2.3, 5.7].map(|rate| (rate * (i * i + 1) as f64).sin()))
        });
        for count in [3, 6] {
            let face = Face {
                nodes: [0; 6],
                count,
                pressure: 7.0,
            };
            let (forces, levers) = face.integrate(&places);
            for b in 0..count {
                // The forces are linear in any one node.
                let (mut moved, shift) = (places, DVec3::new(0.3, -0.2, 0.5));
                moved[b] += shift;
                let after = face.integrate(&moved).0;
                for a in 0..count {
                    assert!((after[a] - forces[a] + levers[a][b].cross(shift)).length() < 1e-13);
                }
            }
        }
    }
}
