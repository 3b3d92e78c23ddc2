//! A multigrid cycle over a whole island.
//!
//! Only the coarse matrices of large solids are kept from one Hessian to the next. The smoothers, the other
//! bodies and the constraints' springs are always the present ones.

use glam::{DMat3, DVec3};
use pliant_linear::NotPositiveDefinite;
use pliant_linear::multigrid::{Cycles, Finest, Multigrid, Part, Smoothing};
use serde::{Deserialize, Serialize};

use super::{assembly, plans};
use crate::bodies::loosened;
use crate::solver::row::Row;
use crate::solver::system::{Member, System, release};

/// The cost of new coarse matrices, in iterations.
pub(super) const PRICE: f64 = 4.0;
/// A poor setting may take very many iterations, and starting anew would lose their gain.
pub(super) const PATIENCE: usize = 50_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Cycle {
    multigrid: Multigrid,
    /// Whether there are levels below the finest.
    is_deep: bool,
    shift: f64,
}

impl Cycle {
    pub fn new(
        system: &System,
        shift: f64,
        cycles: &mut Cycles,
    ) -> Result<Self, NotPositiveDefinite> {
        let plans = || plans(system).flatten();
        // Where grids that touch differ in their settings, the more thorough one holds.
        let smoothing = Smoothing {
            sweeps: plans()
                .map(|plan| plan.smoothing.sweeps)
                .fold(1, usize::max),
            damping: plans()
                .filter_map(|plan| plan.smoothing.damping)
                .reduce(f64::min),
            bottom_sweeps: plans()
                .filter_map(|plan| plan.smoothing.bottom_sweeps)
                .max(),
        };
        cycles.clear();
        let (is_deep, diagonal) = (plans().any(|plan| plan.depth > 0), begin(system, cycles));
        let part = |member: &Member| match member.mover.levels() {
            Some((plan, solid)) => {
                let whole = || assembly::own_matrix(system, member);
                solid.coarsen(plan.depth.max(1), &diagonal[member.blocks.clone()], &whole)
            }
            None => flat(system, member),
        };
        let parts = system
            .members
            .iter()
            .filter(|_| is_deep)
            .map(part)
            .collect();
        let mut cycle = Self {
            multigrid: Multigrid::new(parts, smoothing),
            is_deep,
            shift,
        };
        cycle
            .multigrid
            .prepare(system, shift, cycles)
            .map(|()| cycle)
    }

    pub fn is_worth_keeping(&self) -> bool {
        self.is_deep
    }

    pub fn follow(
        &mut self,
        system: &System,
        cycles: &mut Cycles,
    ) -> Result<(), NotPositiveDefinite> {
        for (index, member) in system.members.iter().enumerate() {
            if let Some(matrix) = self.multigrid.flat_matrix(index) {
                assembly::write_own(system, member, matrix.blocks_mut());
            }
        }
        begin(system, cycles);
        self.multigrid.prepare(system, self.shift, cycles)
    }

    pub fn soften(&mut self) {
        self.multigrid.soften();
    }

    pub fn solve(&self, system: &System, x: &mut [DVec3], cycles: &mut Cycles) {
        self.multigrid.apply(system, x, cycles);
        release(&system.holds, x);
    }
}

impl Finest for System<'_> {
    fn multiply(&self, x: &[DVec3], product: &mut [DVec3]) {
        System::multiply(self, x, product);
    }

    fn release(&self, vector: &mut [DVec3]) {
        release(&self.holds, vector);
    }
}

fn flat(system: &System, member: &Member) -> Part {
    Part::flat(
        assembly::own_matrix(system, member),
        member.mover.order().to_vec(),
    )
}

/// Writes the springs, and the diagonal of the bodies' Hessians, with held directions cut loose.
fn begin<'a>(system: &System, cycles: &'a mut Cycles) -> &'a [DMat3] {
    let (diagonal, springs) = cycles.begin(system.size());
    let taut = system.rows.iter().filter(|row| !row.is_slack());
    taut.for_each(|row| springs.push(spring(system, row)));
    for member in &system.members {
        let own = &mut diagonal[member.blocks.clone()];
        if let Some((_, solid)) = member.mover.levels() {
            solid.add_diagonal(own);
            continue;
        }
        let matrix = member.mover.matrix();
        for (row, block) in own.iter_mut().enumerate() {
            let inertia = member
                .mover
                .inertia(matrix.pattern().row(row).start, [row; 2]);
            *block = matrix.diagonal(row) + DMat3::IDENTITY * inertia;
        }
    }
    for &(row, stiffness) in &system.swing {
        diagonal[row as usize] += stiffness;
    }
    for &(row, free) in &system.holds {
        diagonal[row as usize] = loosened(diagonal[row as usize], free);
    }
    diagonal
}

fn spring(system: &System, row: &Row) -> impl Iterator<Item = (u32, DMat3)> {
    let [first, second, third] = row.springs.map(|spring| row.stencil.spread(spring));
    let entry = |(((block, a), (_, b)), (_, c))| {
        let columns = DMat3::from_cols(a, b, c);
        let hold = system.holds.binary_search_by_key(&block, |hold| hold.0);
        (
            block,
            hold.map_or(columns, |hold| system.holds[hold].1 * columns),
        )
    };
    first.zip(second).zip(third).map(entry)
}
