//! Contact between fat surfaces, as constraints for the solver.
//!
//! Each surface is its triangles swept by a sphere, so two of them rest a gap apart that is the sum
//! of their thicknesses. The layers may overlap a little. The triangles never cross, as a step ends
//! only when a swept test finds the way to it clear.
//!
//! The method is that of Zheng, Luo and Li (arXiv 2512.12151), with the fat triangles and the
//! normal-cone filter of Tasora, Mangoni and Fusai. It departs from them in keeping the sweep's
//! anchor at the start of the step: an anchor that followed the iterates could be led round an
//! obstacle, and the body would come out behind it with its speed unchanged. A step whose straight
//! way cannot be cleared is divided instead.

mod area;
mod broad_phase;
mod coat;
mod front;
mod hull;
mod interface;
mod pairing;
mod patch;
mod reach;
mod survey;

pub(crate) use area::{Sharing, vertex_area};
pub(crate) use broad_phase::BroadPhase;
pub(crate) use coat::Coat;
pub(crate) use hull::Hull;
pub(crate) use interface::{Blockage, Interface};
pub(crate) use pairing::{Pairing, Rules};
pub(crate) use reach::Reach;
