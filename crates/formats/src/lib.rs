//! Mesh readers and result writers.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod read;
mod write;

pub use read::{Mesh, ReadError, read_mesh};
pub use write::{DataSet, Field, Grid, Values, WriteError, write_atomically, write_pvd, write_vtu};
