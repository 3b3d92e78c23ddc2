//! The keys of `multigrid`.

use crate::vocabulary::{Rule, settings};
use crate::{Animated, Error};

settings! {
    /// How the equations of a grid are solved: the key `multigrid`. A poor setting costs time, and
    /// does not change the answer.
    #[derive(Default)]
    pub struct Multigrid, checked by check_keys;
    required {}
    optional {
        /// The number of lattices, the grid's own included. Default: as many as pay.
        levels: u32 = Rule::PLAIN.at_least(1.0),
        /// The weight of a damped Jacobi smoother. Less than 0.001 counts as that. Default:
        /// Chebyshev's smoother, which needs none.
        smoother_damping: Animated<f64> = Rule::PLAIN.above(0.0),
        /// The sweeps of the smoother on the way down, and again on the way up. Default: the
        /// solver's choice.
        smoothing_iterations: Animated<f64> = Rule::PLAIN.at_least(1.0).at_most(1000.0),
        /// The sweeps on the coarsest lattice. Default: it is solved directly.
        bottom_iterations: Animated<f64> = Rule::PLAIN.at_least(1.0).at_most(10_000.0),
    }
    reserved []
}

impl Multigrid {
    /// Whether it gives the animated key of this name.
    pub(crate) fn gives(&self, key: &str) -> bool {
        match key {
            "smoother_damping" => self.smoother_damping.is_some(),
            "smoothing_iterations" => self.smoothing_iterations.is_some(),
            _ => self.bottom_iterations.is_some(),
        }
    }

    pub(crate) fn without_grid() -> Error {
        Error::scene("has no effect on tetrahedra")
            .with_remedy("leave it out, or give the solid element = \"grid\"")
    }
}
