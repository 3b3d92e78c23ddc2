//! The nearest point in front of a few planes.
//!
//! Nearness is the energy of a spring of compliance `M`, so the answer is `goal + M f`, with the
//! force `f` a sum of the normals of at most three planes, none of them pulling.

use glam::{DMat3, DVec3};

use super::nearby::Foot;

pub(super) const MOST_PLANES: usize = 6;

pub(super) struct Planes {
    /// Each has `normal . x >= offset`.
    list: [(DVec3, f64); MOST_PLANES],
    count: usize,
    radius: f64,
    compliance: DMat3,
}

impl Planes {
    pub fn new(radius: f64, compliance: DMat3) -> Self {
        Self {
            list: [(DVec3::ZERO, 0.0); MOST_PLANES],
            count: 0,
            radius,
            compliance,
        }
    }

    /// Adds the plane that keeps a sphere's centre clear of this foot's triangle.
    pub fn push(&mut self, foot: &Foot) {
        self.list[self.count] = (foot.normal, foot.normal.dot(foot.point) + self.radius);
        self.count += 1;
    }

    /// The force that holds the nearest point. Planes that leave no room are met in their order.
    pub fn force(&self, goal: DVec3) -> DVec3 {
        let mut force = DVec3::ZERO;
        for new in 0..self.count {
            if self.depth(new, goal + self.compliance * force) <= 0.0 {
                continue;
            }
            // The answer now lies on the new plane, and on at most two of those before it.
            let pairs = (0..new).map(|a| ([new, a, 0], 2));
            let triples = (0..new).flat_map(|a| (0..a).map(move |b| ([new, a, b], 3)));
            let sets = [([new, 0, 0], 1)].into_iter().chain(pairs).chain(triples);
            let is_clear = |force: &DVec3| {
                let point = goal + self.compliance * *force;
                (0..new).all(|plane| self.depth(plane, point) <= 1e-10 * self.radius)
            };
            let mut forces = sets.filter_map(|(set, count)| self.on(&set[..count], goal));
            force = forces.find(is_clear).unwrap_or(force);
        }
        force
    }

    fn depth(&self, plane: usize, point: DVec3) -> f64 {
        self.list[plane].1 - self.list[plane].0.dot(point)
    }

    /// The force that puts the point on all of these planes, unless one would have to pull.
    fn on(&self, set: &[usize], goal: DVec3) -> Option<DVec3> {
        let (mut gram, mut depths) = (DMat3::IDENTITY, DVec3::ZERO);
        for (column, &a) in set.iter().enumerate() {
            depths[column] = self.depth(a, goal);
            for (row, &b) in set.iter().enumerate() {
                gram.col_mut(column)[row] = self.list[b].0.dot(self.compliance * self.list[a].0);
            }
        }
        if gram.determinant() <= 1e-12 * gram.x_axis.x * gram.y_axis.y * gram.z_axis.z {
            return None;
        }
        let sizes = gram.inverse() * depths;
        let forces = set.iter().zip(sizes.to_array());
        (sizes.min_element() >= 0.0)
            .then(|| forces.map(|(&plane, size)| self.list[plane].0 * size).sum())
    }
}
