//! Readers of meshes, animation and values on vertices, and result writers.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod content;
mod read;
pub mod results;
mod write;

pub use content::{Animation, Group, Mesh, MeshFile, Playback, VertexData};
pub use read::files::{Files, visit_files, with_files};
pub use read::{
    Place, ReadError, close_loop, read_animation, read_attribute, read_file, read_points,
    read_text, read_vertex_array, sequence_files, states_unit,
};
pub use write::{
    DataSet, Field, Grid, Values, WriteError, write_atomically, write_mesh, write_pvd,
    write_quadratic_vtu, write_vtu,
};
