//! The blocks of a symmetric matrix that lie off its diagonal, two rows side by side.
//!
//! A block is stored by its three wrapped diagonals, so that a product needs no shuffle until the
//! end of a row. For sweeps, the two triangles are apart, and rows are taken by levels: those of one
//! level need only the levels before, so any two can go together, and none waits for the last.

use std::ops::Range;

use glam::DMat3;

use super::inverses::Window;
use super::pairs::{Pair, Pairs, Single};
use crate::lanes::dispatch;
use crate::threads::share_runs;
use crate::{Neighbours, Pattern};

/// The rows that a thread takes at a time; even.
const RUN: usize = 1024;

/// A triangle of a matrix whose rows are in the order of their levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// Left of the diagonal. It is swept from the first row.
    Lower,
    /// Right of it, from the last.
    Upper,
}

/// One body's part of a [split](super) matrix, off its diagonal.
#[derive(Debug)]
pub struct Couplings {
    /// If it is swept, those of the lower half and then as many of the upper.
    twins: Vec<Twin>,
    is_swept: bool,
    columns: Vec<[u32; 2]>,
    entries: Vec<Entry>,
    /// For each slot off the diagonal, in order: twice the entry of its block, plus its side, and the
    /// same for its transpose.
    places: Vec<[u32; 2]>,
}

/// Two rows, the shorter of them filled up with zeros. A row that is alone stands twice.
#[derive(Debug)]
struct Twin {
    rows: [u32; 2],
    entries: Range<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Entry([Pair; 3]);

impl Couplings {
    /// Zero, with room for a matrix of this pattern: to [sweep](Self::sweep) if it `is_swept`, and
    /// otherwise to [multiply](Self::multiply).
    pub fn new(pattern: &Pattern, is_swept: bool) -> Self {
        let (neighbours, size) = (Neighbours::new(pattern), pattern.size());
        let mut own = Self {
            twins: Vec::new(),
            is_swept,
            columns: Vec::new(),
            entries: Vec::new(),
            places: vec![[0; 2]; pattern.columns().len() - size],
        };
        let whole = |row: u32| neighbours.entries(row as usize).iter().copied();
        let mut order = Vec::from_iter(0..size as u32);
        if is_swept {
            let levels = levels(&neighbours, size);
            for sign in [1, -1] {
                let level = |row: u32| sign * i64::from(levels[row as usize]);
                let earlier = |row: u32| whole(row).filter(move |at| level(at[0]) < level(row));
                order.sort_by_cached_key(|&row| (level(row), earlier(row).count()));
                let alike = order.chunk_by(|&a, &b| level(a) == level(b));
                alike.for_each(|rows| own.add(rows, earlier));
            }
        } else {
            own.add(&order, whole);
        }
        own.entries = vec![Entry::default(); own.columns.len()];
        own
    }

    fn add<I: Iterator<Item = [u32; 2]>>(&mut self, rows: &[u32], entries: impl Fn(u32) -> I) {
        for rows in rows.chunks(2) {
            let first = self.columns.len();
            let length = rows.iter().map(|&row| entries(row).count()).max();
            let (end, twin) = (first + length.unwrap_or(0), [rows[0], rows[rows.len() - 1]]);
            self.columns.resize(end, twin);
            for (side, &row) in rows.iter().enumerate() {
                for (entry, [column, slot]) in (first..).zip(entries(row)) {
                    self.columns[entry][side] = column;
                    let off_diagonal = (slot - row.min(column) - 1) as usize;
                    self.places[off_diagonal][usize::from(column < row)] =
                        (2 * entry + side) as u32;
                }
            }
            self.twins.push(Twin {
                rows: twin,
                entries: first as u32..end as u32,
            });
        }
    }

    /// Whether it was made to be swept.
    pub fn is_swept(&self) -> bool {
        self.is_swept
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

    /// Overwrites `product` with all of it times `x`.
    pub fn multiply(&self, x: &[Single], product: &mut [Single]) {
        assert!(!self.is_swept);
        share_runs(product, RUN, |first, rows| {
            dispatch!(multiply(self, first, x, rows))
        });
    }

    /// Row by row, writes to `product` a `half` of it times `x`, and takes the row's inverse times that
    /// from `x`. Without `inverses`, `x` stays as it is.
    pub fn sweep(
        &self,
        half: Half,
        inverses: Option<Window>,
        x: &mut [Single],
        product: &mut [Single],
    ) {
        assert!(self.is_swept);
        let (lower, upper) = self.twins.split_at(self.twins.len() / 2);
        let twins = if half == Half::Lower { lower } else { upper };
        dispatch!(sweep(self, twins, inverses, x, product));
    }

    #[inline(always)]
    fn rows<L: Pairs>(&self, lanes: L, twin: &Twin, x: &[Single]) -> L::Held {
        let entries = twin.entries.start as usize..twin.entries.end as usize;
        let mut sums = [lanes.every(0.0); 3];
        for (Entry(entry), &[a, b]) in self.entries[entries.clone()]
            .iter()
            .zip(&self.columns[entries])
        {
            let x = lanes.join(&x[a as usize], &x[b as usize]);
            for which in 0..3 {
                sums[which] = lanes.plus_times(sums[which], lanes.hold(&entry[which]), x);
            }
        }
        let turned = lanes.plus(lanes.next(sums[1]), lanes.previous(sums[2]));
        lanes.plus(sums[0], turned)
    }
}

/// A level for each row, that none of its neighbours has. Levels spread from the first row in layers,
/// each of which takes a few. Sweeps in such a front do more than in a few colours, which would be
/// as easy to pair.
fn levels(neighbours: &Neighbours, size: usize) -> Vec<u32> {
    const UNSEEN: u32 = u32::MAX;
    let (mut levels, mut is_met) = (vec![UNSEEN; size], vec![false; size]);
    for root in 0..size {
        let (mut layer, mut least) = (vec![root as u32], 0);
        layer.retain(|_| !std::mem::replace(&mut is_met[root], true));
        while !layer.is_empty() {
            let (mut next, mut end) = (Vec::new(), least);
            for row in layer.into_iter().map(|row| row as usize) {
                let is_free =
                    |&level: &u32| neighbours.of(row).all(|at| levels[at as usize] != level);
                levels[row] = (least..).find(is_free).unwrap_or(least);
                end = end.max(levels[row] + 1);
                next.extend(
                    neighbours
                        .of(row)
                        .filter(|&at| !std::mem::replace(&mut is_met[at as usize], true)),
                );
            }
            (layer, least) = (next, end);
        }
    }
    levels
}

#[inline(always)]
fn multiply(
    lanes: impl Pairs,
    matrix: &Couplings,
    first: usize,
    x: &[Single],
    rows: &mut [Single],
) {
    for (rows, twin) in rows.chunks_mut(2).zip(&matrix.twins[first / 2..]) {
        let sum = lanes.release(matrix.rows(lanes, twin, x));
        match rows.first_chunk_mut() {
            Some(both) => *both = sum,
            None => rows[0] = sum[0],
        }
    }
}

#[inline(always)]
fn sweep(
    lanes: impl Pairs,
    matrix: &Couplings,
    twins: &[Twin],
    inverses: Option<Window>,
    x: &mut [Single],
    product: &mut [Single],
) {
    let product = &mut product[..x.len()];
    for twin in twins {
        let ([a, b], sum) = (
            twin.rows.map(|row| row as usize),
            matrix.rows(lanes, twin, x),
        );
        // The first row is written last, as it is the true one of a row that stands twice.
        if let Some(inverses) = inverses {
            let solved = inverses.times(lanes, [a, b], sum);
            let left = lanes.plus_times(lanes.join(&x[a], &x[b]), lanes.every(-1.0), solved);
            let [first, second] = lanes.release(left);
            (x[b], x[a]) = (second, first);
        }
        let [first, second] = lanes.release(sum);
        (product[b], product[a]) = (second, first);
    }
}
