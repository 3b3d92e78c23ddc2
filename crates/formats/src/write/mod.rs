//! Result files.

mod file;
mod pvd;
mod vtu;
mod xml;

pub use file::{WriteError, write_atomically};
pub use pvd::{DataSet, write_pvd};
pub use vtu::{Field, Grid, Values, write_vtu};
