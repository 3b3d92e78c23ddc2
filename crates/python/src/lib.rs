//! The native module of the Python package. It only converts values and errors.
//!
//! What users see, with its types and its documentation, is in `python/pliant`.

mod arguments;
mod arrays;
mod body;
mod errors;
mod mesh;
mod scene;
mod value;
mod world;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", pliant::VERSION)?;
    module.add_class::<body::Body>()?;
    module.add_class::<mesh::TetMesh>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<world::Snapshot>()?;
    module.add_class::<world::World>()
}
