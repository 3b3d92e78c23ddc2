//! How a solid's mass lies on its nodes, for a density of 1 or of a map: lumped, or as a
//! consistent matrix.

use std::ops::AddAssign;
use std::sync::Arc;

use glam::DVec3;
use pliant_linear::Pattern;
use pliant_linear::threads;

use super::Elements;

/// The nodes that a thread takes at a time.
const RUN: usize = 4096;

#[derive(Debug)]
pub(crate) struct Mass {
    /// The volume whose weight each node bears. At the corners of quadratic elements it is negative.
    pub shares: Vec<f64>,
    /// A positive volume for each node, with the same sum, for fits and yardsticks.
    pub weights: Vec<f64>,
    pub volume: f64,
    /// The consistent matrix, by slot.
    matrix: Option<(Arc<Pattern>, Vec<f64>)>,
}

/// What an element takes of a map.
pub(crate) fn corner_mean(map: &[f64], corners: &[u32]) -> f64 {
    corners.iter().map(|&node| map[node as usize]).sum::<f64>() / corners.len() as f64
}

impl Mass {
    pub fn new(rest: &[DVec3], elements: &Elements, map: Option<&[f64]>) -> Self {
        let density = |element| map.map_or(1.0, |map| corner_mean(map, elements.corners(element)));
        let elements = match elements {
            Elements::Tetrahedra(tets, _) => tets,
            Elements::Grid(grid) => return Self::lumped(grid.lumped(density)),
        };
        let (mut shares, pattern) = (vec![0.0; rest.len()], elements.pattern());
        let entries = match map {
            None => elements.mass_matrix().map(<[f64]>::to_vec),
            Some(_) => elements.weighted_mass_matrix(rest, density),
        };
        let Some(entries) = entries else {
            for (element, &volume) in elements.volumes().iter().enumerate() {
                for &node in elements.corners(element) {
                    shares[node as usize] += 0.25 * volume * density(element);
                }
            }
            return Self::lumped(shares);
        };
        for row in 0..pattern.size() {
            for slot in pattern.row(row) {
                let column = pattern.columns()[slot] as usize;
                shares[row] += entries[slot];
                shares[column] += if column == row { 0.0 } else { entries[slot] };
            }
        }
        let volume = shares.iter().sum();
        let diagonal = (0..pattern.size()).map(|row| entries[pattern.row(row).start]);
        let scale = volume / diagonal.clone().sum::<f64>();
        let weights = diagonal.map(|entry| entry * scale).collect();
        Self {
            shares,
            weights,
            volume,
            matrix: Some((Arc::clone(pattern), entries)),
        }
    }

    fn lumped(shares: Vec<f64>) -> Self {
        Self {
            weights: shares.clone(),
            volume: shares.iter().sum(),
            shares,
            matrix: None,
        }
    }

    pub fn is_lumped(&self) -> bool {
        self.matrix.is_none()
    }

    /// Adds `scale M x` to `sum`.
    pub fn multiply_add(&self, scale: f64, x: &[DVec3], sum: &mut [DVec3]) {
        let Some((pattern, entries)) = &self.matrix else {
            return threads::share_runs(sum, RUN, |first, sum| {
                let nodes = sum.iter_mut().zip(&x[first..]).zip(&self.shares[first..]);
                nodes.for_each(|((sum, &x), share)| *sum += x * (scale * share));
            });
        };
        for row in 0..pattern.size() {
            let slots = pattern.row(row);
            let (own, mut total) = (x[row] * scale, x[row] * entries[slots.start]);
            for (&column, &entry) in pattern.columns()[slots.clone()]
                .iter()
                .zip(&entries[slots])
                .skip(1)
            {
                total += x[column as usize] * entry;
                sum[column as usize] += own * entry;
            }
            sum[row] += total * scale;
        }
    }

    /// `M x`.
    pub fn times(&self, x: &[DVec3]) -> Vec<DVec3> {
        let mut product = vec![DVec3::ZERO; x.len()];
        self.multiply_add(1.0, x, &mut product);
        product
    }

    /// The sum of `m_ab product(x_a, x_b)` over all nodes `a` and `b`, for a bilinear `product` of two
    /// fields' values.
    #[inline]
    pub fn bilinear<T: Default + AddAssign>(
        &self,
        fields: impl Fn(usize) -> [DVec3; 2],
        product: impl Fn([DVec3; 2], [DVec3; 2]) -> T,
    ) -> T {
        let mut sum = T::default();
        for (row, &share) in self.shares.iter().enumerate() {
            let own = fields(row);
            let Some((pattern, entries)) = &self.matrix else {
                sum += product(own.map(|part| part * share), own);
                continue;
            };
            let slots = pattern.row(row);
            let mut half = own.map(|part| part * (0.5 * entries[slots.start]));
            for slot in slots.skip(1) {
                let [first, second] = fields(pattern.columns()[slot] as usize);
                half = [
                    half[0] + first * entries[slot],
                    half[1] + second * entries[slot],
                ];
            }
            sum += product(half, own);
            sum += product(own, half);
        }
        sum
    }

    /// The entry in a slot of the elements' pattern, given its row and its column.
    pub fn entry(&self, slot: usize, [row, column]: [usize; 2]) -> f64 {
        match &self.matrix {
            Some((_, entries)) => entries[slot],
            None if row == column => self.shares[row],
            None => 0.0,
        }
    }

    /// The mean of a field over the mass.
    pub fn mean(&self, field: &[DVec3]) -> DVec3 {
        self.mean_of(|node| field[node])
    }

    /// The same, given its value at each node.
    pub fn mean_of(&self, field: impl Fn(usize) -> DVec3) -> DVec3 {
        let (first, shares) = (field(0), self.shares.iter().enumerate());
        let parts = shares.map(|(node, &share)| (field(node) - first) * share);
        first + parts.sum::<DVec3>() / self.volume
    }
}
