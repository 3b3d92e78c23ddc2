//! Tetrahedral and triangle meshes, their topology, and generated shapes.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.
