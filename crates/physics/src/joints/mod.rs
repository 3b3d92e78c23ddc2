//! Joints between rigid bodies: their geometry, their constraints, and the free flight of the
//! mechanisms that they make.

mod joint;
mod mechanism;
mod motor;
mod seat;

pub(crate) use joint::Joint;
pub(crate) use mechanism::{Flight, Link, Mechanism};
pub(crate) use motor::{Demand, EFFORT};
pub(crate) use seat::Seat;
