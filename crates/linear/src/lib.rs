//! Block sparse matrices, Cholesky factors and conjugate gradients.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod analysis;
mod cholesky;
mod krylov;
mod lanes;
mod matrix;
mod ordering;
mod pattern;
#[cfg(test)]
mod tests;
mod tree;

pub use analysis::Analysis;
pub use cholesky::{Cholesky, NotPositiveDefinite, RankOne, Workspace};
pub use krylov::{End, Krylov, Outcome, System, conjugate_gradients, dot};
pub use matrix::BlockMatrix;
pub use ordering::{factor_cost, minimum_degree, nested_dissection};
pub use pattern::{Neighbours, Pattern};
