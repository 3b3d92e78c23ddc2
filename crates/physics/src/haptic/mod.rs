//! What a haptic loop computes each millisecond.
//!
//! A [`Proxy`] stays on a skin and is tied to the device by a spring. [`Skeletons`] move with every
//! tick. A solid is stepped by a [`SolidDriver`] at the world's rate, and felt through a
//! [`LocalModel`] in between. Ticks do not allocate, and every loop in them has a fixed bound.

mod coupling;
mod driver;
mod levers;
mod loads;
mod local;
mod nearby;
mod pairs;
mod planes;
mod skeletons;
mod slide;
mod stepper;

pub use coupling::{Probe, Proxy};
pub use driver::SolidDriver;
pub use local::{Forecast, LocalModel};
pub use skeletons::{Fault, Skeletons};

/// The length of a tick, s.
pub const TICK: f64 = 1e-3;
