//! The native module of the Python package. It only converts values and errors.
//!
//! What users see, with its types and its documentation, is in `python/pliant`.

mod arguments;
mod arrays;
mod batch;
mod body;
mod errors;
mod haptic;
mod mesh;
mod query;
mod recording;
mod run;
mod scene;
mod skeleton;
mod value;
mod world;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `pliant` program, and returns its exit status.
#[pyfunction]
fn run_program(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| pliant_cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", pliant::VERSION)?;
    module.add_function(wrap_pyfunction!(run_program, module)?)?;
    module.add_class::<body::Body>()?;
    haptic::register(module)?;
    mesh::register(module)?;
    run::register(module)?;
    recording::register(module)?;
    batch::register(module)?;
    module.add_class::<query::ContactQuery>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<skeleton::Nodes>()?;
    module.add_class::<world::Snapshot>()?;
    module.add_class::<world::World>()
}
