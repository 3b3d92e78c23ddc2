//! Stress by element and by node, and the scale of each node's stiffness.

use std::array::from_fn;

use glam::{DMat3, DVec3};

use super::lane::BATCH;
use super::layout::{Batch, Batches};
use super::shape_functions::{GAUSS_POINTS, extrapolation, slopes};
use super::{Averages, Materials, Tetrahedra, kernels};

/// xx, yy, zz, xy, xz, yz.
type Stress = [f64; 6];

impl Tetrahedra {
    /// The elastic Cauchy stress of each element in the given order, in Pa and world axes: xx, yy,
    /// zz, xy, xz, yz. That of a quadratic element is the mean over its deformed volume. It stays
    /// finite, as areas and volumes count as at least 1e-6 of their rest size.
    pub fn stress(&self, materials: &Materials, positions: &[DVec3]) -> Vec<[f64; 6]> {
        let (stress, volumes) = self.point_stress(materials, positions);
        if !self.is_quadratic() {
            return stress;
        }
        let mean = |(stress, volumes): (&[Stress], &[f64])| {
            let total: f64 = volumes.iter().sum();
            blend(stress, from_fn(|point| volumes[point] / total))
        };
        stress.chunks(4).zip(volumes.chunks(4)).map(mean).collect()
    }

    /// The [`stress`](Self::stress) at each node; zero at one that belongs to no element.
    ///
    /// It is the mean over the elements at the node, by their rest volumes. A quadratic element's
    /// stress is extrapolated from its Gauss points, where alone it keeps its volume when bent far.
    pub fn nodal_stress(&self, materials: &Materials, positions: &[DVec3]) -> Vec<[f64; 6]> {
        let stress = self.point_stress(materials, positions).0;
        let extrapolations: [_; 10] = from_fn(extrapolation);
        let mut sums = vec![([0.0; 6], 0.0); self.pattern.size()];
        let elements = self.nodes.chunks(if self.is_quadratic() { 10 } else { 4 });
        for (element, (nodes, volume)) in elements.zip(&self.volumes).enumerate() {
            for (&node, &weights) in nodes.iter().zip(&extrapolations) {
                let own = if self.is_quadratic() {
                    blend(&stress[4 * element..], weights)
                } else {
                    stress[element]
                };
                let (sum, total) = &mut sums[node as usize];
                *sum = from_fn(|i| sum[i] + volume * own[i]);
                *total += volume;
            }
        }
        let mean = |(sum, total): (Stress, f64)| {
            sum.map(|entry| if total > 0.0 { entry / total } else { 0.0 })
        };
        sums.into_iter().map(mean).collect()
    }

    /// The integral of `|grad N|^2` for each node's shape function `N`, in m.
    pub fn nodal_stiffness(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.pattern.size()];
        let linear = [from_fn(|a| from_fn(|b| f64::from(a == b)))];
        let quadratic = GAUSS_POINTS.map(slopes);
        for chunk in &self.chunks {
            match &chunk.batches {
                Batches::Linear(batches) => add_stiffness(batches, &linear, &mut sums),
                Batches::Quadratic(batches) => add_stiffness(batches, &quadratic, &mut sums),
            }
        }
        sums
    }

    /// The stress at each integration point; and for quadratic elements, its deformed volume.
    fn point_stress(&self, materials: &Materials, positions: &[DVec3]) -> (Vec<Stress>, Vec<f64>) {
        let (mut stress, mut volumes) = match self.is_quadratic() {
            true => (vec![[0.0; 6]; 4 * self.len()], vec![0.0; 4 * self.len()]),
            false => (vec![[0.0; 6]; self.len()], Vec::new()),
        };
        self.with_averages(materials, positions, |Averages { nodes, .. }| {
            self.sweep_all(kernels::Stress {
                materials,
                positions,
                nodes,
                order: &self.order,
                stress: &mut stress,
                volumes: &mut volumes,
            });
        });
        (stress, volumes)
    }
}

fn blend(stress: &[Stress], weights: [f64; 4]) -> Stress {
    from_fn(|i| stress.iter().zip(weights).map(|(s, w)| s[i] * w).sum())
}

/// `slopes` holds `dN/dL` by point, node and barycentric coordinate.
fn add_stiffness<const N: usize, const P: usize, const B: usize>(
    batches: &[Batch<N, P, B>],
    slopes: &[[[f64; 4]; N]; P],
    sums: &mut [f64],
) {
    for batch in batches {
        for (point, slopes) in batch.points.iter().zip(slopes) {
            for place in 0..BATCH {
                let shape = point.shape.map(|column| column.map(|entry| entry[place]));
                for (&node, &[first, a, b, c]) in batch.nodes[place].iter().zip(slopes) {
                    let gradient =
                        DMat3::from_cols_array_2d(&shape) * (DVec3::new(a, b, c) - first);
                    sums[node as usize] += point.volume[place] * gradient.length_squared();
                }
            }
        }
    }
}
