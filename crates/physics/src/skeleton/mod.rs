//! Spheres joined by elastic links: what the world's step and the haptic loop share.

mod link;
mod nodes;
#[cfg(test)]
mod tests;

pub(crate) use link::*;
pub use nodes::Nodes;
