//! Mesh readers and result writers.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.
