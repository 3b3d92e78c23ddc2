//! Spheres joined by elastic links: what the world's step and the haptic loop share.

mod link;
mod network;
mod nodes;
#[cfg(test)]
mod tests;

pub(crate) use link::*;
pub(crate) use network::Skeleton;
pub use nodes::Nodes;
