//! Bounding volume trees, closest points and swept tests.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.
