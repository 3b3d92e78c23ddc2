//! Block sparse matrices, Cholesky factors and conjugate gradients.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod matrix;
mod pattern;

pub use matrix::BlockMatrix;
pub use pattern::Pattern;
