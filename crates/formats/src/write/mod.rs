//! Result files and mesh files.

mod file;
mod mesh;
mod pvd;
mod vtu;
mod xml;

pub use file::{WriteError, write_atomically};
pub use mesh::write_mesh;
pub use pvd::{DataSet, write_pvd};
pub use vtu::{Field, Grid, Values, write_quadratic_vtu, write_vtu};
