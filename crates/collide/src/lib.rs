//! Bounding volume trees, closest points, swept tests and distance fields.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod bounds;
mod calm;
mod candidates;
mod closest;
mod cone;
mod crossing;
mod field;
mod oriented;
mod placement;
mod proximity;
mod relative;
mod self_contact;
mod sieve;
mod surface;
mod sweep;
mod traversal;
mod tree;
mod walker;
mod window;
mod wire;

pub use bounds::Bounds;
pub use candidates::{candidates, contact_candidates};
pub use closest::{Closest, Simplex, closest};
pub use cone::filtered_normal;
pub use crossing::{Crossing, crossing, self_crossing};
pub use field::sunk_vertices;
pub use placement::{Moment, Path, Placement};
pub use proximity::{Proximity, first_contact, proximity};
pub use self_contact::{self_candidates, self_contact_candidates};
pub use surface::{Feature, Shape, Surface};
pub use sweep::{Segment, first_approach};
pub use window::Margins;
