//! The factor of the coarsest level.

use std::sync::Arc;

use super::Part;
use super::springs::Web;
use crate::{
    Analysis, Cholesky, NotPositiveDefinite, Pattern, SpareMatrix, Workspace, factor_cost,
    minimum_degree,
};

/// Factors the parts' coarsest matrices plus the springs, with the diagonal raised by the share
/// `shift`. An `old` factor for the same parts lends its analysis if that has room.
pub(super) fn factor(
    parts: &[Part],
    web: &Web,
    shift: f64,
    old: Option<Cholesky>,
    (spare, workspace): (&mut SpareMatrix, &mut Workspace),
) -> Result<Cholesky, NotPositiveDefinite> {
    let firsts = parts.iter().scan(0, |end, part| {
        Some(std::mem::replace(end, *end + part.size(usize::MAX) as u32))
    });
    let placed = || parts.iter().zip(firsts.clone());
    let springs = || {
        web.matrix
            .entries()
            .map(|(pair, block)| (pair.map(|row| web.nodes[row as usize]), block))
    };
    let entries = || {
        let own = placed().flat_map(|(part, first)| {
            part.matrix(usize::MAX)
                .entries()
                .map(move |(pair, block)| (pair.map(|row| first + row), block))
        });
        own.chain(springs())
    };
    let has_room =
        |old: &Cholesky| springs().all(|([a, b], _)| old.analysis().pattern().slot(a, b).is_some());
    let mut cholesky = old.filter(has_room).unwrap_or_else(|| {
        let own_orders =
            placed().flat_map(|(part, first)| part.order().iter().map(move |row| first + row));
        let mut order: Vec<u32> = own_orders.collect();
        let pattern = Pattern::new(order.len(), entries().map(|entry| entry.0));
        if !web.nodes.is_empty() {
            let other = minimum_degree(&pattern);
            if factor_cost(&pattern, &other) < factor_cost(&pattern, &order) {
                order = other;
            }
        }
        Cholesky::new(Arc::new(Analysis::new(Arc::new(pattern), &order)))
    });
    let pattern = Arc::clone(cholesky.analysis().pattern());
    let matrix = spare.zeros(&pattern);
    for ([row, column], block) in entries() {
        if let Some(slot) = pattern.slot(row, column) {
            matrix.blocks_mut()[slot] += block;
        }
    }
    matrix.raise_diagonal(shift);
    cholesky.factor(matrix, workspace)?;
    Ok(cholesky)
}
