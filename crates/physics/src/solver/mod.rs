//! Minimises the energy of a step under linearised constraints, one island at a time.
//!
//! The method is the augmented Lagrangian: Newton's method minimises the bodies' energies plus a
//! penalty for each constraint, and the penalties' forces become the next multipliers. The solver
//! knows bodies only as movers, and constraints only by their laws.

mod balance;
mod bench;
mod constraint;
mod direction;
mod factor;
mod gauge;
mod island;
mod limp;
mod line_search;
mod newton;
mod penalty;
mod relaxation;
mod row;
mod system;

pub(crate) use constraint::{Constraint, Cushion, Features, Group, Key, Law, Tie};
pub(crate) use direction::Kept;
use factor::Factor;
pub(crate) use gauge::{Gauge, Measure};
pub(crate) use island::{Problem, Progress, Solver};
pub(crate) use newton::{Accuracy, Failure};
