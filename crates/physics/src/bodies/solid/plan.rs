//! Chooses between a factor and a multigrid cycle for a solid, by what the factor would cost.

use pliant_linear::multigrid::{Ladder, Smoothing};
use serde::{Deserialize, Serialize};

use crate::model::Elements;
use crate::{Multigrid, Track};

/// A grid is factored whole if that takes up to this many operations a node.
const WHOLE_FLOPS: f64 = 6e4;
/// The same for tetrahedra, whose levels serve them less well.
const WHOLE_MESH_FLOPS: f64 = 3e5;
/// Otherwise the bottom of its cycle is the finest level that takes this many for each of those.
const BOTTOM_FLOPS: f64 = 4e3;
/// Cycles grow slow beyond this `lambda / mu`, and factors are worth more in proportion.
const CYCLED_RATIO: f64 = 10.0;
/// Flat tetrahedra slow them beyond this ratio of edge to height, and faster than in proportion.
const CYCLED_FLATNESS: f64 = 6.0;
const SWEEPS: usize = 3;
/// No setting makes more sweeps than this.
const MOST_SWEEPS: f64 = 10_000.0;

/// How a solid is solved, if not by a factor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// The coarsest level.
    pub depth: usize,
    pub smoothing: Smoothing,
}

impl Plan {
    /// For a material whose greatest `lambda / mu` is `ratio`.
    pub(super) fn new(
        elements: &Elements,
        settings: &Multigrid,
        ratio: f64,
        time: f64,
    ) -> Option<Self> {
        let (settings, whole, flatness) = match elements {
            Elements::Grid(_) => (settings, WHOLE_FLOPS, 1.0),
            Elements::Tetrahedra(_, ladder) if ladder.depth() == 0 => return None,
            Elements::Tetrahedra(tets, _) => {
                (&Multigrid::default(), WHOLE_MESH_FLOPS, tets.flatness())
            }
        };
        let count = |track: &Track<f64>| track.at(time).round().clamp(1.0, MOST_SWEEPS) as usize;
        let smoothing = Smoothing {
            sweeps: settings.smoothing_iterations.as_ref().map_or(SWEEPS, count),
            damping: settings
                .smoother_damping
                .as_ref()
                .map(|track| track.at(time)),
            bottom_sweeps: settings.bottom_iterations.as_ref().map(count),
        };
        let (ladder, is_factored) = (elements.ladder(), smoothing.bottom_sweeps.is_none());
        let worth = ladder.size(0) as f64
            * (ratio / CYCLED_RATIO).max(1.0)
            * (flatness / CYCLED_FLATNESS).max(1.0).powi(2);
        let depth = match settings.levels {
            Some(levels) => {
                let fits =
                    |&level: &usize| !is_factored || ladder.size(level) <= Ladder::MOST_FACTORED;
                (levels.saturating_sub(1)..ladder.depth())
                    .find(fits)
                    .unwrap_or(ladder.depth())
            }
            None if !is_factored => ladder.depth(),
            None if ladder.size(0) <= Ladder::MOST_FACTORED
                && ladder.finest_within(whole * worth) == 0 =>
            {
                0
            }
            None => ladder.finest_within(BOTTOM_FLOPS * worth).max(1),
        };
        (depth > 0 || !is_factored).then_some(Self { depth, smoothing })
    }
}
