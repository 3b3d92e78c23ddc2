//! Stress by element and by node, and the scale of each node's stiffness.

use std::array::from_fn;

use glam::{DMat3, DVec3};

use super::lane::BATCH;
use super::layout::{Batch, Batches};
use super::shape_functions::{GAUSS_POINTS, MID_EDGES, extrapolation, slopes};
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
    /// Linear elements give their mean by rest volume. Quadratic ones extrapolate from their Gauss
    /// points, the only places where a stiff volume term is reliable, and give the plain mean.
    pub fn nodal_stress(&self, materials: &Materials, positions: &[DVec3]) -> Vec<[f64; 6]> {
        let stress = self.point_stress(materials, positions).0;
        let mut sums = vec![([0.0; 6], 0.0); self.pattern.size()];
        let mut add = |node: u32, stress: Stress, weight: f64| {
            let (sum, total) = &mut sums[node as usize];
            *sum = from_fn(|i| sum[i] + weight * stress[i]);
            *total += weight;
        };
        if self.is_quadratic() {
            let extrapolations: [_; 10] = from_fn(extrapolation);
            for (nodes, stress) in self.nodes.chunks(10).zip(stress.chunks(4)) {
                for (&node, weights) in nodes.iter().zip(extrapolations) {
                    add(node, blend(stress, weights), 1.0);
                }
            }
        } else {
            for ((nodes, stress), &volume) in self.nodes.chunks(4).zip(stress).zip(&self.volumes) {
                nodes.iter().for_each(|&node| add(node, stress, volume));
            }
        }
        let mean = |(sum, total): (Stress, f64)| {
            sum.map(|entry| if total > 0.0 { entry / total } else { 0.0 })
        };
        let mut means: Vec<_> = sums.into_iter().map(mean).collect();
        if self.is_quadratic() {
            interpolate_pressure(&self.nodes, &mut means);
        }
        means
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

/// Gives the node of each edge the mean pressure of its ends.
///
/// The pressure in a nearly incompressible mesh jumps from element to element. Those jumps cancel
/// among the elements at a corner, but not among those at an edge.
fn interpolate_pressure(nodes: &[u32], stress: &mut [Stress]) {
    for nodes in nodes.chunks(10) {
        for (edge, [a, b]) in MID_EDGES.into_iter().enumerate() {
            let trace = |node: usize| stress[nodes[node] as usize][..3].iter().sum::<f64>();
            let change = ((trace(a) + trace(b)) / 2.0 - trace(4 + edge)) / 3.0;
            for normal in &mut stress[nodes[4 + edge] as usize][..3] {
                *normal += change;
            }
        }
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
