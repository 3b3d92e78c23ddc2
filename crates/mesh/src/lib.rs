//! Tetrahedral and triangle meshes, their topology, and generated shapes.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod adjacency;
mod error;
pub mod lattice;
mod mass;
pub mod meshing;
mod orient;
mod quality;
mod shapes;
pub mod skeleton;
mod subdivide;
mod tet_mesh;
mod topology;
mod tri_mesh;
mod vertices;
mod weld;

pub use adjacency::Adjacency;
pub use error::MeshError;
pub use mass::MassProperties;
pub use orient::Oriented;
pub use quality::Quality;
pub use shapes::{Beam, Capsule, Cone, Convex, Dent, Heightfield};
pub use tet_mesh::TetMesh;
pub use tri_mesh::TriMesh;
pub use vertices::MAX_COORDINATE;
pub use weld::Welded;
