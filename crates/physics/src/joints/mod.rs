//! Joints between rigid bodies: their geometry, their constraints, and the free flight of the
//! mechanisms that they make.

mod flight;
mod joint;
mod link;
mod lock;
mod mechanism;
mod motor;
mod seat;
mod wrench;

pub(crate) use flight::{Flight, Flying};
pub(crate) use joint::Joint;
pub(crate) use link::Link;
pub(crate) use mechanism::Mechanism;
pub(crate) use motor::{COASTED, Demand, EFFORT};
pub(crate) use seat::Seat;
pub(crate) use wrench::Wrench;
