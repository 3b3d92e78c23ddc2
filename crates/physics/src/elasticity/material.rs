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

/// The materials of all elements, in the order of the [`Tetrahedra`](super::Tetrahedra) that
/// packed them.
#[derive(Clone, Debug)]
pub struct Materials {
    pub(super) model: MaterialModel,
    pub(super) batches: Vec<MaterialBatch>,
    pub(super) damped: bool,
}

#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub struct MaterialBatch {
    pub lambda: [f64; BATCH],
    pub mu: [f64; BATCH],
    pub damping_time: [f64; BATCH],
}

impl Materials {
    pub(super) fn pack(
        model: MaterialModel,
        elements: impl ExactSizeIterator<Item = ElementMaterial>,
    ) -> Self {
        let mut batches = vec![MaterialBatch::default(); elements.len().div_ceil(BATCH)];
        let mut damped = false;
        for (index, material) in elements.enumerate() {
            let (batch, place) = (&mut batches[index / BATCH], index % BATCH);
            batch.lambda[place] = material.lambda;
            batch.mu[place] = material.mu;
            batch.damping_time[place] = material.damping_time;
            damped |= material.damping_time != 0.0;
        }
        Self {
            model,
            batches,
            damped,
        }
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
