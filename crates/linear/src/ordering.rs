//! Orders of elimination that keep the factor sparse. `order[k]` is the row eliminated k-th.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;
use feral_metis::{CscPattern, MetisOptions, metis_order_full};

use crate::Pattern;
use crate::tree::{Permuted, Tree, column_flops};

/// Multilevel nested dissection of the block graph. Best for large, bulky meshes.
pub fn nested_dissection(pattern: &Pattern) -> Vec<u32> {
    // Any order gives a correct factor, so a graph that the partitioner refuses only costs time.
    dissect(pattern).unwrap_or_else(|| minimum_degree(pattern))
}

fn dissect(pattern: &Pattern) -> Option<Vec<u32>> {
    let size = pattern.size();
    i32::try_from(2 * pattern.columns().len()).ok()?;
    let mut starts = vec![0; size + 1];
    for [row, column] in couplings(pattern) {
        starts[row + 1] += 1;
        starts[column + 1] += 1;
    }
    for row in 0..size {
        starts[row + 1] += starts[row];
    }
    // Couplings come sorted, so each list of neighbours ascends, as the partitioner requires.
    let mut neighbours = vec![0; starts[size] as usize];
    let mut ends = starts.clone();
    for [row, column] in couplings(pattern) {
        for (from, to) in [(row, column), (column, row)] {
            neighbours[ends[from] as usize] = to as i32;
            ends[from] += 1;
        }
    }
    let graph = CscPattern::new(size, &starts, &neighbours)?;
    let options = MetisOptions::default();
    let (order, ..) = metis_order_full(&graph, &options).ok()?;
    Some(order.into_iter().map(|row| row as u32).collect())
}

fn couplings(pattern: &Pattern) -> impl Iterator<Item = [usize; 2]> {
    (0..pattern.size()).flat_map(|row| {
        let columns = &pattern.columns()[pattern.row(row)][1..];
        columns.iter().map(move |&column| [row, column as usize])
    })
}

/// Approximate minimum degree on the block graph. Quick, and best for small or slender graphs.
pub fn minimum_degree(pattern: &Pattern) -> Vec<u32> {
    let size = pattern.size();
    let columns = pattern.columns();
    let starts: Vec<u32> = (0..size)
        .map(|row| pattern.row(row).start as u32)
        .chain([columns.len() as u32])
        .collect();
    let triangle = SymbolicSparseColMatRef::new_checked(size, size, &starts, None, columns);
    let mut scratch = MemBuffer::new(amd::order_scratch::<u32>(size, columns.len()));
    let stack = MemStack::new(&mut scratch);
    let (mut order, mut places) = (vec![0; size], vec![0; size]);
    match amd::order(&mut order, &mut places, triangle, Default::default(), stack) {
        Ok(_) => order,
        // Only an overflow of its indices stops it, and any order gives a correct factor.
        Err(_) => (0..size as u32).collect(),
    }
}

/// The floating-point operations of a factorisation in this order, found without storing its fill.
///
/// # Panics
/// If `order` is not a permutation of the rows.
pub fn factor_cost(pattern: &Pattern, order: &[u32]) -> f64 {
    let tree = Tree::new(&Permuted::new(pattern, order));
    tree.heights
        .iter()
        .map(|&height| column_flops(height))
        .sum()
}

/// The better of minimum degree and nested dissection, and the operations of a factor in it.
pub fn cheaper_order(pattern: &Pattern) -> (Vec<u32>, f64) {
    let [first, second] = [minimum_degree(pattern), nested_dissection(pattern)].map(|order| {
        let cost = factor_cost(pattern, &order);
        (order, cost)
    });
    if first.1 < second.1 { first } else { second }
}
