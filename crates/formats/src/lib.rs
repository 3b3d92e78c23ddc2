//! Mesh readers and result writers.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod content;
mod read;
mod write;

pub use content::{Group, Mesh, MeshFile};
pub use read::{Place, ReadError, read_file, states_unit};
pub use write::{
    DataSet, Field, Grid, Values, WriteError, write_atomically, write_mesh, write_pvd,
    write_quadratic_vtu, write_vtu,
};
