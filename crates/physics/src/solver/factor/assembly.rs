//! One matrix for a whole island, and the order in which to factor it.

use std::sync::Arc;

use glam::DMat3;
use pliant_linear::{Analysis, BlockMatrix, Pattern, factor_cost, minimum_degree};
use smallvec::SmallVec;

use super::springs::Spring;
use crate::bodies::cut_loose;
use crate::rotation::outer;
use crate::solver::row::Row;
use crate::solver::system::{Member, System};

/// Up to this many rigid bodies are coupled to every block in advance. That costs the factor a few
/// dense rows, and lets it take in any contact that they make later.
const DENSE_BODIES: usize = 4;

/// The blocks of each constraint, pressed or not, ascending. Constraints that are alike count once.
fn cliques(system: &System) -> Vec<SmallVec<[u32; 16]>> {
    let clique = |row: &Row| {
        let mut blocks: SmallVec<[u32; 16]> = row.stencil.nodes().collect();
        blocks.sort_unstable();
        blocks.dedup();
        blocks
    };
    let mut cliques: Vec<_> = system.rows.iter().map(clique).collect();
    cliques.sort_unstable();
    cliques.dedup();
    cliques
}

fn pairs(clique: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    (0..clique.len()).flat_map(move |a| clique[a + 1..].iter().map(move |&b| [clique[a], b]))
}

/// Whether a pattern made for the same bodies has room for the present constraints.
pub(super) fn fits(system: &System, pattern: &Pattern) -> bool {
    let alike = system
        .rows
        .chunk_by(|a, b| a.stencil.nodes().eq(b.stencil.nodes()));
    alike.map(|rows| rows[0].stencil.nodes()).all(|nodes| {
        (nodes.clone()).all(|a| {
            nodes
                .clone()
                .all(|b| a >= b || pattern.slot(a, b).is_some())
        })
    })
}

pub(super) fn analyse(system: &System) -> Analysis {
    let is_rigid = |member: &&Member| member.mover.scales().elastic_compliance == 0.0;
    let (rigid, solid): (Vec<&Member>, Vec<&Member>) = system.members.iter().partition(is_rigid);
    let size = system.size() as u32;
    let mut entries: Vec<[u32; 2]> = cliques(system)
        .iter()
        .flat_map(|clique| pairs(clique))
        .collect();
    for member in &system.members {
        let (pattern, first) = (member.mover.matrix().pattern(), member.blocks.start as u32);
        for row in 0..pattern.size() {
            let columns = pattern.columns()[pattern.row(row)].iter();
            entries.extend(columns.map(|&column| [first + row as u32, first + column]));
        }
    }
    if rigid.len() <= DENSE_BODIES {
        let dense = rigid.iter().flat_map(|member| member.blocks.clone());
        entries.extend(dense.flat_map(|block| (0..size).map(move |other| [other, block as u32])));
    }
    let pattern = Pattern::new(size as usize, entries);
    let own_order = |member: &&Member| {
        let first = member.blocks.start as u32;
        member
            .mover
            .order()
            .iter()
            .map(|&block| first + block)
            .collect::<Vec<_>>()
    };
    let mut order: Vec<u32> = solid.iter().chain(&rigid).flat_map(own_order).collect();
    let meets_itself = system
        .spans
        .iter()
        .any(|span| span.tie.is_none() && span.bodies[0] == span.bodies[1]);
    if solid.len() > 1 || rigid.len() > DENSE_BODIES || meets_itself {
        let other = minimum_degree(&pattern);
        if factor_cost(&pattern, &other) < factor_cost(&pattern, &order) {
            order = other;
        }
    }
    Analysis::new(Arc::new(pattern), &order)
}

/// Writes the Hessian over zeros, with held directions cut loose and its diagonal raised by the share `shift`.
pub(super) fn write(system: &System, springs: &[Spring], shift: f64, matrix: &mut BlockMatrix) {
    let (pattern, blocks) = (Arc::clone(matrix.pattern()), matrix.blocks_mut());
    for member in &system.members {
        let (hessian, first) = (member.mover.matrix(), member.blocks.start);
        for row in 0..hessian.pattern().size() {
            let mut target = pattern.row(first + row).start;
            for slot in hessian.pattern().row(row) {
                let column = hessian.pattern().columns()[slot] as usize;
                while (pattern.columns()[target] as usize) < first + column {
                    target += 1;
                }
                let inertia = DMat3::IDENTITY * member.mover.inertia(slot, [row, column]);
                blocks[target] = hessian.blocks()[slot] + inertia;
            }
        }
    }
    for &(block, stiffness) in &system.swing {
        blocks[pattern.row(block as usize).start] += stiffness;
    }
    for alike in springs.chunk_by(|a, b| a.term.rows == b.term.rows) {
        let rows = || alike[0].term.rows.iter().copied().enumerate();
        for (a, row) in rows() {
            for (b, column) in rows().filter(|&(_, column)| row <= column) {
                if let Some(slot) = pattern.slot(row, column) {
                    for Spring { term, .. } in alike {
                        blocks[slot] += outer(term.values[a], term.values[b]);
                    }
                }
            }
        }
    }
    cut_loose(&system.holds, &pattern, blocks);
    matrix.raise_diagonal(shift);
}

/// One body's part of that, with no springs.
pub(super) fn own_matrix(system: &System, member: &Member) -> BlockMatrix {
    let mut matrix = BlockMatrix::zeros(Arc::clone(member.mover.matrix().pattern()));
    write_own(system, member, matrix.blocks_mut());
    matrix
}

/// The same, over the blocks of another.
pub(super) fn write_own(system: &System, member: &Member, blocks: &mut [DMat3]) {
    let (mover, pattern) = (&member.mover, member.mover.matrix().pattern());
    for (slot, (pair, block)) in mover.matrix().entries().enumerate() {
        blocks[slot] =
            block + DMat3::IDENTITY * mover.inertia(slot, pair.map(|block| block as usize));
    }
    for &(block, stiffness) in &system.swing {
        if member.blocks.contains(&(block as usize)) {
            blocks[pattern.row(block as usize - member.blocks.start).start] += stiffness;
        }
    }
    cut_loose(mover.holds(), pattern, blocks);
}
