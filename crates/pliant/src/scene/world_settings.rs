//! The keys of `[world]`.

use crate::vocabulary::{Dimension, Rule, choices, settings};
use crate::{Animated, Multigrid};

pub(super) const MESH_UNIT: Rule = Rule::positive(Dimension::LENGTH).or_bare_unit();

choices! {
    /// A way of advancing in time.
    pub enum Integrator as "integrator" {
        /// Backward Euler: stable at any step, and damps vibrations that the step cannot follow.
        Euler = "euler",
        /// The two-step backward difference formula: of second order, so vibrations last. Bodies
        /// may bounce a little after an impact.
        Bdf2 = "bdf2",
        /// No inertia: each step ends at rest, in equilibrium under the loads of its time.
        Static = "static",
    }
    reserved []
}

settings! {
    /// The settings of a whole world: the table `[world]`.
    #[derive(Default)]
    pub struct WorldSettings, checked by check_keys;
    required {}
    optional {
        /// The acceleration of free fall. Default: `[0, 0, -9.81]`.
        gravity: Animated<[f64; 3]> = Rule::of(Dimension::ACCELERATION),
        /// The length of a step. Default: 0.01.
        time_step: f64 = Rule::positive(Dimension::TIME),
        /// How long a recorded run lasts. `pliant run` needs it, but for a static scene without
        /// keys, which it solves once.
        duration: f64 = Rule::positive(Dimension::TIME),
        /// Frames recorded for each simulated second, each at the nearest step. Default: one a step.
        frame_rate: f64 = Rule::positive(Dimension::FREQUENCY),
        /// How time is advanced: `"euler"` damps what a step cannot follow, `"bdf2"` keeps
        /// vibrations, and `"static"` finds the equilibrium at each step. Default: `"euler"`.
        integrator: Integrator = Rule::PLAIN,
        /// The imbalance of forces at which a step is accepted, relative to the forces on each
        /// body. Default: 1e-3.
        tolerance: f64 = Rule::PLAIN.above(0.0).below(1.0),
        /// How far out contact is watched, as a multiple of the resting gap. Default: 1.25.
        envelope: f64 = Rule::PLAIN.above(1.0),
        /// Every body's default `thickness`. Default: 1/1000 of the smallest moving body's diagonal.
        thickness: f64 = Rule::positive(Dimension::LENGTH),
        /// Every body's default `mesh_unit`. Default: `"m"`.
        mesh_unit: f64 = MESH_UNIT,
        /// The default `cell_size` of every grid, and of every solid whose shape is a surface.
        cell_size: f64 = Rule::positive(Dimension::LENGTH),
        /// The default of each key of every grid's `multigrid`.
        multigrid: Multigrid = Rule::PLAIN,
    }
    reserved []
}
