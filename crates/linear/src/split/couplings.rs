//! The blocks of a symmetric matrix that lie off its diagonal, by whole rows, two rows side by side.
//!
//! A block is stored by its three wrapped diagonals, so that a product needs no shuffle until the
//! end of a row.

use glam::DMat3;

use super::pairs::{Pair, Pairs, Single};
use crate::lanes::dispatch;
use crate::threads::share_runs;
use crate::{Neighbours, Pattern};

/// The rows that a thread takes at a time; even.
const RUN: usize = 1024;

/// The part `N` of a [split](super) matrix that one body has.
#[derive(Debug)]
pub struct Couplings {
    /// The first entry of each two rows. The shorter of them is filled up with zeros.
    starts: Vec<u32>,
    columns: Vec<[u32; 2]>,
    entries: Vec<Entry>,
    /// For each slot off the diagonal, in order: twice the entry of its block, plus its half, and the
    /// same for its transpose.
    places: Vec<[u32; 2]>,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Entry([Pair; 3]);

impl Couplings {
    /// Zero, with room for a matrix of this pattern.
    pub fn new(pattern: &Pattern) -> Self {
        let (neighbours, size) = (Neighbours::new(pattern), pattern.size());
        let (mut starts, mut columns) = (vec![0], Vec::new());
        let mut places = vec![[0; 2]; pattern.columns().len() - size];
        for row in 0..size {
            let (first, entries) = (starts[row / 2] as usize, neighbours.entries(row));
            columns.resize(columns.len().max(first + entries.len()), [row as u32; 2]);
            for (entry, &[column, slot]) in (first..).zip(entries) {
                columns[entry][row % 2] = column;
                let off_diagonal = slot as usize - row.min(column as usize) - 1;
                places[off_diagonal][usize::from((column as usize) < row)] =
                    (2 * entry + row % 2) as u32;
            }
            if row % 2 == 1 || row + 1 == size {
                starts.push(columns.len() as u32);
            }
        }
        Self {
            starts,
            entries: vec![Entry::default(); columns.len()],
            columns,
            places,
        }
    }

    /// Takes the `block` of each slot of its pattern.
    #[inline]
    pub fn fill(&mut self, pattern: &Pattern, block: impl Fn(usize) -> DMat3) {
        let mut places = self.places.iter();
        for row in 0..pattern.size() {
            for (slot, &[upper, lower]) in pattern.row(row).skip(1).zip(&mut places) {
                let [xx, yx, zx, xy, yy, zy, xz, yz, zz] =
                    block(slot).to_cols_array().map(|own| own as f32);
                let mut write = |place: u32, diagonals: [Single; 3]| {
                    let Entry(entry) = &mut self.entries[place as usize / 2];
                    (0..3).for_each(|which| entry[which][place as usize % 2] = diagonals[which]);
                };
                write(
                    upper,
                    [[xx, yy, zz, 0.0], [zx, xy, yz, 0.0], [yx, zy, xz, 0.0]],
                );
                write(
                    lower,
                    [[xx, yy, zz, 0.0], [xz, yx, zy, 0.0], [xy, yz, zx, 0.0]],
                );
            }
        }
    }

    /// Overwrites `product` with `N x`.
    pub fn multiply(&self, x: &[Single], product: &mut [Single]) {
        share_runs(product, RUN, |first, rows| {
            dispatch!(multiply(self, first, x, rows))
        });
    }
}

#[inline(always)]
fn multiply(
    lanes: impl Pairs,
    matrix: &Couplings,
    first: usize,
    x: &[Single],
    rows: &mut [Single],
) {
    for (rows, bounds) in rows
        .chunks_mut(2)
        .zip(matrix.starts[first / 2..].windows(2))
    {
        let (entries, mut sums) = (
            bounds[0] as usize..bounds[1] as usize,
            [lanes.every(0.0); 3],
        );
        for (Entry(entry), &[a, b]) in matrix.entries[entries.clone()]
            .iter()
            .zip(&matrix.columns[entries])
        {
            let x = lanes.join(&x[a as usize], &x[b as usize]);
            for which in 0..3 {
                sums[which] = lanes.plus_times(sums[which], lanes.hold(&entry[which]), x);
            }
        }
        let turned = lanes.plus(lanes.next(sums[1]), lanes.previous(sums[2]));
        let sum = lanes.release(lanes.plus(sums[0], turned));
        match rows.first_chunk_mut() {
            Some(both) => *both = sum,
            None => rows[0] = sum[0],
        }
    }
}
