//! Bodies during a step.
//!
//! A body's unknowns are blocks of three numbers, measured from where the step began, so that
//! round-off does not depend on where the body is. Contact and the solver see a body only as a
//! [`Mover`].

mod holds;
mod rigid;
mod rigid_fit;
mod scheme;
mod site;
mod skeleton;
mod solid;
mod state;

use glam::{DMat3, DVec3};
use pliant_collide::{Placement, Shape};
use pliant_linear::BlockMatrix;
use pliant_linear::multigrid::Part;
use serde::{Deserialize, Serialize};

pub(crate) use holds::{Hold, cut_loose, loosened};
pub(crate) use rigid::{RigidMover, RigidState};
pub(crate) use rigid_fit::RigidFit;
pub(crate) use scheme::{Scheme, Trend};
pub(crate) use site::{Carrier, Site, Stencil};
pub(crate) use skeleton::{SkeletonMover, SkeletonState};
pub(crate) use solid::{
    Density, Pinned, Plan, SolidMaterial, SolidMover, SolidState, pull_stiffness,
};
pub(crate) use state::BodyState;

/// The fewest blocks for which it pays to hand bodies to another thread.
const SHARED_BLOCKS: usize = 200;

/// A body's share of the energy that a step minimises: inertia, applied forces and strain.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Evaluation {
    pub energy: f64,
    /// The sum of the sizes of the applied forces, N. A pressure counts by its total.
    pub applied: f64,
    /// The same of the inertial forces.
    pub inertial: f64,
    /// The same of pressures, which may cancel.
    pub clamping: f64,
}

impl Evaluation {
    /// The forces that move the body as a whole.
    pub fn forces(&self) -> f64 {
        self.applied + self.inertial
    }
}

/// How far a body is from balance, in newtons. A torque counts over the radius of gyration.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Imbalance {
    /// The sum of the sizes of the residual forces.
    pub total: f64,
    /// What round-off alone may leave of that.
    pub floor: f64,
    /// The net force and torque, in which the round-off of stiff elements cancels.
    pub net: f64,
}

/// The magnitudes by which the solver scales its penalties and its tests.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scales {
    /// How far the whole body moves in this step for each newton, m/N.
    pub inertial_compliance: f64,
    /// How far a surface vertex gives for each newton, with its neighbours held, m/N.
    pub elastic_compliance: f64,
    /// The radius of gyration, m.
    pub radius: f64,
}

/// What a body offers to the step.
pub(crate) trait Mover: Send + Sync {
    /// The current iterate; empty for a body that no force moves.
    fn unknowns(&self) -> &[DVec3];

    /// Takes a new iterate, with the whole gradient there, which at held blocks is the reaction.
    fn accept(&mut self, unknowns: &[DVec3], gradient: &[DVec3]);

    /// Offers what [`evaluate`](Self::evaluate) gave at that iterate, to spare the next solve the work.
    fn remember(&mut self, _evaluation: Evaluation, _gradient: &[DVec3]) {}

    /// The energy at `unknowns`; overwrites `gradient`.
    fn evaluate(&mut self, unknowns: &[DVec3], gradient: &mut [DVec3]) -> Evaluation;

    /// Renews the forces that have no potential, and so stand still between calls. False if none.
    fn renew(&mut self, _unknowns: &[DVec3]) -> bool {
        false
    }

    /// Brings the Hessian up to date; `projected` makes it positive definite.
    fn assemble(&mut self, unknowns: &[DVec3], projected: bool);

    /// Adds the Hessian times `x` to `sum`.
    fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]);

    /// Brings the [`matrix`](Self::matrix) up to date, after `assemble` with the same arguments.
    fn prepare_matrix(&mut self, _unknowns: &[DVec3], _projected: bool) {}

    /// With the [inertia](Self::inertia), the Hessian, or a sparser matrix to precondition it.
    fn matrix(&self) -> &BlockMatrix;

    /// A multiple of the identity that belongs in a slot of the matrix, with its row and column.
    fn inertia(&self, _slot: usize, _blocks: [usize; 2]) -> f64 {
        0.0
    }

    /// The order in which a factor should take the blocks.
    fn order(&self) -> &[u32];

    /// How it is coarsened, if it is too large to factor. It then has no order, and a grid no matrix.
    fn levels(&self) -> Option<(Plan, &dyn Leveled)> {
        None
    }

    /// The blocks that are not wholly free, ascending.
    fn holds(&self) -> &[Hold];

    /// Goes a `length` along a curve that leaves `unknowns` in `direction`.
    fn advance(&self, unknowns: &[DVec3], direction: &[DVec3], length: f64, end: &mut [DVec3]);

    /// A rotation that the Hessian turns with, by which an old factor of it can be turned too.
    fn orientation(&self, unknowns: &[DVec3]) -> Option<DMat3>;

    fn imbalance(&self, unknowns: &[DVec3], residual: &[DVec3]) -> Imbalance;

    fn scales(&self) -> Scales;

    /// The rotation vector by which the current iterate turns it.
    fn turn(&self) -> DVec3;

    /// The point of the surface with these weights on these vertices. `outward` points at the other
    /// body, and `other` is that body's point at the current iterate.
    fn site(&self, shape: &Shape, point: SurfacePoint, outward: DVec3, other: DVec3) -> Site;

    /// Places the surface at the current iterate.
    fn place(&self, shape: &Shape, placement: &mut Placement);
}

/// The assembled Hessian of a body that is solved by multigrid.
pub(crate) trait Leveled {
    /// Adds its blocks on the diagonal to `diagonal`.
    fn add_diagonal(&self, diagonal: &mut [DMat3]);

    /// Its matrices from level 1 to `depth`, given that diagonal. If it has a matrix of its own, `whole`
    /// gives that with its inertia and its holds.
    fn coarsen(&self, depth: usize, diagonal: &[DMat3], whole: &dyn Fn() -> BlockMatrix) -> Part;
}

/// Vertices of a surface with their weights.
pub(crate) type SurfacePoint<'a> = (&'a [u32], [f64; 3]);

/// A body of any kind.
#[derive(Debug)]
pub(crate) enum AnyMover {
    Solid(Box<SolidMover>),
    Rigid(Box<RigidMover>),
    Skeleton(Box<SkeletonMover>),
}

impl AnyMover {
    pub fn is_rigid(&self) -> bool {
        matches!(self, Self::Rigid(_))
    }

    pub fn solid(&self) -> Option<&SolidMover> {
        match self {
            Self::Solid(solid) => Some(solid),
            _ => None,
        }
    }

    /// Whether there are enough blocks outside the largest of these to pay for another thread.
    pub fn are_worth_sharing<'a>(movers: impl Iterator<Item = &'a Self>) -> bool {
        let sizes = movers.map(|mover| mover.unknowns().len());
        let (sum, most) = sizes.fold((0, 0), |(sum, most), size| (sum + size, size.max(most)));
        sum >= most + SHARED_BLOCKS
    }
}

impl std::ops::Deref for AnyMover {
    type Target = dyn Mover;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Solid(solid) => &**solid,
            Self::Rigid(rigid) => &**rigid,
            Self::Skeleton(skeleton) => &**skeleton,
        }
    }
}

impl std::ops::DerefMut for AnyMover {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Solid(solid) => &mut **solid,
            Self::Rigid(rigid) => &mut **rigid,
            Self::Skeleton(skeleton) => &mut **skeleton,
        }
    }
}
