//! Materials, bodies, contact, constraints and the time step.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod bodies;
mod contact;
mod definition;
pub mod elasticity;
mod error;
mod frames;
pub mod haptic;
mod joints;
mod mapped;
mod model;
mod parameters;
mod record;
mod report;
mod rest;
mod reuse;
mod rotation;
mod separation;
mod sets;
mod simulation;
mod skeleton;
mod solver;
mod stage;
mod state;
mod step;
mod track;

pub use definition::*;
pub use error::{Overlap, SetError, StartError, StepError, StepFailure};
pub use frames::Frames;
pub use mapped::*;
pub use parameters::*;
pub use record::{BUILD, Cache, Misfit, Record};
pub use report::*;
pub use simulation::Simulation;
pub use skeleton::Nodes;
pub use state::State;
pub use step::Grip;
pub use track::*;
