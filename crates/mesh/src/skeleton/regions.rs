//! Divides a volume into compact regions of like size: a centroidal Voronoi tessellation.
//!
//! Seeds are put one by one at the sample that is farthest from the others, and Lloyd's iteration
//! then moves each to the centroid of its region. A region grows only from a sample to its
//! neighbour, so it never jumps the gap between two limbs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, UVec3};

use super::FillError;
use crate::lattice::Lattice;
use crate::meshing::sets::connected;

const ROUNDS: usize = 40;
const NONE: u32 = u32::MAX;

/// The cells of a lattice, as weighted points.
pub(super) struct Samples {
    pub size: f64,
    pub points: Vec<DVec3>,
    /// The share of each cell that is material.
    pub fills: Vec<f64>,
    /// The lower and the upper cell at each shared wall, and the axis across it.
    pub walls: Vec<([u32; 2], usize)>,
    neighbours: Vec<Vec<u32>>,
}

impl Samples {
    pub fn of(lattice: &Lattice) -> Self {
        let mut starting_at = vec![Vec::new(); lattice.nodes.len()];
        for (cell, index) in lattice.cells.iter().zip(0..) {
            starting_at[cell[0] as usize].push(index);
        }
        let (mut walls, mut neighbours) = (Vec::new(), vec![Vec::new(); lattice.cells.len()]);
        for (cell, index) in lattice.cells.iter().zip(0..) {
            for (axis, bit) in [1, 2, 4].into_iter().enumerate() {
                for &next in &starting_at[cell[bit] as usize] {
                    let other = lattice.cells[next as usize];
                    if (0..8).all(|at| at & bit != 0 || other[at] == cell[at | bit]) {
                        walls.push(([index, next], axis));
                        neighbours[index as usize].push(next);
                        neighbours[next as usize].push(index);
                    }
                }
            }
        }
        let point = |(cell, centroid): (&[u32; 8], &DVec3)| {
            let lowest = UVec3::from(lattice.nodes[cell[0] as usize]).as_dvec3();
            lattice.origin + lattice.cell_size * (lowest + centroid)
        };
        Self {
            size: lattice.cell_size,
            points: (lattice.cells.iter().zip(&lattice.centroids).map(point)).collect(),
            fills: lattice.fills.clone(),
            walls,
            neighbours,
        }
    }

    /// The squared distance from a sample, as bits that sort as the number does.
    fn key(&self, sample: u32, point: DVec3) -> u64 {
        (self.points[sample as usize].distance_squared(point)).to_bits()
    }
}

pub(super) struct Regions {
    /// The region of each sample.
    pub labels: Vec<u32>,
    pub centers: Vec<DVec3>,
    pub volumes: Vec<f64>,
}

impl Regions {
    pub fn new(samples: &Samples, count: usize) -> Result<Self, FillError> {
        let parts = connected(samples.points.len(), samples.walls.iter().map(|own| own.0));
        let parts = (parts.iter().zip(0..)).filter(|(part, own)| *part == own);
        match parts.count() {
            parts if parts > count => return Err(FillError::TooFew(parts)),
            _ if samples.points.len() < count => return Err(FillError::Indivisible(count)),
            _ => {}
        }
        let mut regions = Self {
            labels: scatter(samples, count),
            centers: vec![DVec3::ZERO; count],
            volumes: vec![0.0; count],
        };
        regions.measure(samples);
        for _ in 0..ROUNDS {
            regions.trade(samples);
            regions.measure(samples);
        }
        regions.regrow(samples);
        regions.measure(samples);
        Ok(regions)
    }

    fn measure(&mut self, samples: &Samples) {
        self.centers.fill(DVec3::ZERO);
        self.volumes.fill(0.0);
        for ((&label, point), fill) in self.labels.iter().zip(&samples.points).zip(&samples.fills) {
            self.centers[label as usize] += *fill * point;
            self.volumes[label as usize] += fill;
        }
        for (center, volume) in self.centers.iter_mut().zip(&mut self.volumes) {
            *center /= *volume;
            *volume *= samples.size.powi(3);
        }
    }

    /// The sample of each region that is nearest to its centre.
    fn cores(&self, samples: &Samples) -> Vec<u32> {
        let mut cores = vec![(u64::MAX, 0); self.centers.len()];
        for (&label, sample) in self.labels.iter().zip(0..) {
            let own = (samples.key(sample, self.centers[label as usize]), sample);
            cores[label as usize] = cores[label as usize].min(own);
        }
        cores.into_iter().map(|core| core.1).collect()
    }

    /// Gives each sample at a border to the nearer region. None loses its core.
    fn trade(&mut self, samples: &Samples) {
        let cores = self.cores(samples);
        for &(pair, _) in samples.walls.iter().chain(samples.walls.iter().rev()) {
            let [a, b] = pair.map(|sample| self.labels[sample as usize]);
            if a == b {
                continue;
            }
            for (sample, own, other) in [(pair[0], a, b), (pair[1], b, a)] {
                let key = |label: u32| samples.key(sample, self.centers[label as usize]);
                if key(other) < key(own) && cores[own as usize] != sample {
                    self.labels[sample as usize] = other;
                }
            }
        }
    }

    /// Grows the regions anew from their cores, so that each is in one piece.
    fn regrow(&mut self, samples: &Samples) {
        let cores = self.cores(samples).into_iter().zip(0_u32..);
        let mut front: BinaryHeap<_> = cores.map(|(at, label)| Reverse((0, at, label))).collect();
        self.labels.fill(NONE);
        while let Some(Reverse((_, sample, label))) = front.pop() {
            if self.labels[sample as usize] != NONE {
                continue;
            }
            self.labels[sample as usize] = label;
            for &next in &samples.neighbours[sample as usize] {
                if self.labels[next as usize] == NONE {
                    let key = samples.key(next, self.centers[label as usize]);
                    front.push(Reverse((key.max(1), next, label)));
                }
            }
        }
    }
}

/// The region of each sample, around seeds that are far apart. Parts without one are served first.
fn scatter(samples: &Samples, count: usize) -> Vec<u32> {
    let mut labels = vec![NONE; samples.points.len()];
    let mut keys = vec![u64::MAX; labels.len()];
    // Keys only fall, so an entry that is out of date is put back when it comes up.
    let mut farthest: BinaryHeap<_> = keys.iter().copied().zip(0_u32..).collect();
    let mut label = 0;
    while (label as usize) < count
        && let Some((key, seed)) = farthest.pop()
    {
        if key != keys[seed as usize] {
            farthest.push((keys[seed as usize], seed));
            continue;
        }
        let (center, mut pending) = (samples.points[seed as usize], vec![seed]);
        (keys[seed as usize], labels[seed as usize]) = (0, label);
        while let Some(sample) = pending.pop() {
            for &next in &samples.neighbours[sample as usize] {
                let key = samples.key(next, center).max(1);
                if key < keys[next as usize] {
                    (keys[next as usize], labels[next as usize]) = (key, label);
                    pending.push(next);
                }
            }
        }
        label += 1;
    }
    labels
}
