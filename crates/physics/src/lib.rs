//! Materials, bodies, contact, constraints and the time step.
//!
//! Internal to Pliant: only the `pliant` crate is a stable interface.

mod bodies;
mod contact;
mod definition;
pub mod elasticity;
mod error;
mod model;
mod parameters;
mod report;
mod rotation;
mod separation;
mod simulation;
mod solver;
mod stage;
mod state;
mod step;
mod track;

pub use definition::{
    BodyDefinition, BodyKind, Definition, EmbeddedPoint, LoadDefinition, MassProperties,
    PinDefinition, RigidShape, SliderDefinition, SolidMesh,
};
pub use error::{Overlap, SetError, StartError, StepError, StepFailure};
pub use parameters::{
    BodyParameters, Elasticity, Integrator, Material, MaterialModel, Parameters, PinParameters,
    Placing,
};
pub use report::{Energy, Notice, PinReaction, Pose, SliderReading, StepReport};
pub use simulation::Simulation;
pub use state::State;
pub use track::{Interpolate, Track};
