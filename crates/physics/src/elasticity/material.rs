//! Material constants per element, and their packed form.

use pulp::Simd;

use super::lane::{BATCH, Lane};
use crate::MaterialModel;

/// The least length, area or volume, relative to rest, that a formula divides by.
pub const LEAST_MEASURE: f64 = 1e-6;

/// The material of one element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElementMaterial {
    /// Lame's first constant, in Pa; above `-2/3 mu`.
    pub lambda: f64,
    /// The shear modulus, in Pa; positive.
    pub mu: f64,
    /// Viscosity over stiffness, in s; zero or more.
    pub damping_time: f64,
}

impl ElementMaterial {
    /// The share of `lambda` that is averaged at nodes. It rises smoothly with Poisson's ratio.
    pub(super) fn averaged_share(&self) -> f64 {
        const NONE_UP_TO: f64 = 0.40;
        const ALL_FROM: f64 = 0.45;
        // The ratio has been through the Lame constants, and any share at all costs time.
        const ROUND_OFF: f64 = 1e-9;
        let ratio = self.lambda / (2.0 * (self.lambda + self.mu));
        let way = ((ratio - NONE_UP_TO) / (ALL_FROM - NONE_UP_TO)).min(1.0);
        if way < ROUND_OFF {
            0.0
        } else {
            way * way * (3.0 - 2.0 * way)
        }
    }
}

/// The materials of all elements, in the order of the [`Tetrahedra`](super::Tetrahedra) that
/// packed them.
#[derive(Clone, Debug)]
pub struct Materials {
    pub(super) model: MaterialModel,
    /// The last also serves all later ones.
    batches: Vec<MaterialBatch>,
    pub(super) damped: bool,
    averaged: bool,
}

#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub struct MaterialBatch {
    pub lambda: [f64; BATCH],
    pub mu: [f64; BATCH],
    pub damping_time: [f64; BATCH],
    /// The part of `lambda` that is averaged at nodes.
    pub averaged_lambda: [f64; BATCH],
}

impl Materials {
    /// No element has a share unless `averaging`.
    pub(super) fn pack(
        model: MaterialModel,
        averaging: bool,
        elements: impl ExactSizeIterator<Item = ElementMaterial>,
    ) -> Self {
        let mut batches = vec![MaterialBatch::default(); elements.len().div_ceil(BATCH)];
        let (mut damped, mut averaged) = (false, false);
        for (index, material) in elements.enumerate() {
            let (batch, place) = (&mut batches[index / BATCH], index % BATCH);
            batch.lambda[place] = material.lambda;
            batch.mu[place] = material.mu;
            batch.damping_time[place] = material.damping_time;
            if averaging {
                batch.averaged_lambda[place] = material.averaged_share() * material.lambda;
            }
            averaged |= batch.averaged_lambda[place] > 0.0;
            damped |= material.damping_time != 0.0;
        }
        Self {
            model,
            batches,
            damped,
            averaged,
        }
    }

    /// Keeps one batch, if all of `count` elements are alike. Those that fill up the last batch then
    /// have that material too.
    pub(super) fn shared(mut self, count: usize) -> Self {
        let first = &self.batches[0];
        let entries = |batch: &MaterialBatch, place: usize| {
            [
                batch.lambda[place],
                batch.mu[place],
                batch.damping_time[place],
            ]
        };
        if (0..count).all(|at| entries(&self.batches[at / BATCH], at % BATCH) == entries(first, 0))
        {
            self.batches = vec![first.clone()];
        }
        self
    }

    #[inline(always)]
    pub(super) fn batch(&self, index: usize) -> &MaterialBatch {
        &self.batches[index.min(self.batches.len() - 1)]
    }

    /// Whether any element has a share of its volume term averaged at nodes, as linear ones with a
    /// Poisson's ratio above 0.40 do.
    pub fn is_averaged(&self) -> bool {
        self.averaged
    }
}

/// The two Lame constants.
#[derive(Clone, Copy)]
pub struct Lame<S: Simd> {
    pub lambda: Lane<S>,
    pub mu: Lane<S>,
}

impl<S: Simd> Lame<S> {
    #[inline(always)]
    pub fn times(self, factor: Lane<S>) -> Self {
        Self {
            lambda: self.lambda * factor,
            mu: self.mu * factor,
        }
    }
}
