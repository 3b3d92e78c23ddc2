//! Deformable solids and the machines that touch them.
//!
//! A [`Scene`] describes bodies, and a [`World`] moves them. Units are SI, angles are radians, and
//! z is up.
//!
//! ```
//! use pliant::{PlaneShape, Preset, Rigid, Scene, Solid, SphereShape, World};
//!
//! let ball = Solid::new(SphereShape::new(0.05).resolution(0.2))
//!     .material(Preset::Rubber)
//!     .position([0.0, 0.0, 0.1]);
//! let mut scene = Scene::default();
//! scene.add_rigid("floor", Rigid::new(PlaneShape::new()))?;
//! scene.add_solid("ball", ball)?;
//!
//! let mut world = World::new(&scene)?;
//! world.step(30)?;
//! assert!(world.solid("ball")?.positions().iter().all(|point| point[2] > 0.0));
//! # Ok::<(), pliant::Error>(())
//! ```

mod batch;
mod checkpoint;
mod error;
mod haptic;
mod inspection;
mod live;
mod mesh;
mod model;
mod query;
mod recording;
mod run;
mod scene;
mod view;
mod vocabulary;
mod wording;
mod world;

pub use batch::*;
pub use error::{Error, ErrorKind, Result};
pub use haptic::*;
pub use inspection::Inspection;
pub use live::*;
pub use mesh::*;
pub use query::*;
pub use recording::*;
pub use run::*;
pub use scene::attachment::*;
pub use scene::shape::*;
pub use scene::{
    Bone, Clip, Driven, Element, Frames, Integrator, Link, Material, MaterialModel, Multigrid,
    Names, Node, Preset, Probe, Rigid, Scale, Scene, Selection, Skeleton, Solid, Target,
    WorldSettings,
};
pub use view::*;
pub use vocabulary::{Animated, Limits, Map, Mapped, Quantity, Value};
pub use world::forces::*;
pub use world::{
    Body, BodyKind, BodyMut, Energy, Pose, RigidBody, SegmentHit, SkeletonBody, Snapshot,
    SolidBody, StepReport, World,
};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;

/// The version of Pliant.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
