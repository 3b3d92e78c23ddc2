//! Joints between rigid bodies: their geometry, their constraints, and the free flight of the
//! mechanisms that they make.

mod flight;
mod joint;
mod link;
mod mechanism;
mod motor;
mod seat;

pub(crate) use flight::Flight;
pub(crate) use joint::Joint;
pub(crate) use link::Link;
pub(crate) use mechanism::Mechanism;
pub(crate) use motor::{Demand, EFFORT};
pub(crate) use seat::Seat;
