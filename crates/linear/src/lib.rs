//! Block sparse matrices, Cholesky factors, multigrid and conjugate gradients.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod analysis;
mod cholesky;
mod krylov;
mod lanes;
mod locality;
mod matrix;
pub mod multigrid;
mod ordering;
mod pattern;
mod rounded;
pub mod split;
#[cfg(test)]
mod tests;
pub mod threads;
mod tree;

pub use analysis::Analysis;
pub use cholesky::{Cholesky, NotPositiveDefinite, RankOne, Workspace};
pub use krylov::{End, Krylov, Outcome, System, conjugate_gradients, dot};
pub use locality::{prefetch, z_order};
pub use matrix::{BlockMatrix, SpareMatrix, block_size};
pub use ordering::{cheaper_order, factor_cost, minimum_degree, nested_dissection};
pub use pattern::{Neighbours, Pattern};
pub use rounded::Rounded;
