//! Bounding volume trees, closest points and swept tests.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod bounds;
mod candidates;
mod closest;
mod cone;
mod crossing;
mod placement;
mod proximity;
mod surface;
mod sweep;
mod traversal;
mod tree;

pub use bounds::Bounds;
pub use candidates::{candidates, self_candidates};
pub use closest::{Closest, Simplex, closest};
pub use cone::filtered_normal;
pub use crossing::{Crossing, crossing, self_crossing};
pub use placement::{Moment, Path, Placement};
pub use proximity::{Proximity, first_contact, proximity};
pub use surface::{Feature, Shape, Surface};
pub use sweep::{Segment, first_approach};
