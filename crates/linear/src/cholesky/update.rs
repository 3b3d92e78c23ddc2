//! Rank-one changes of the factor: `L' L'^T = L L^T +- v v^T`.
//!
//! Each scalar column `l`, with diagonal `d`, absorbs the entry `w` of `v` in its row, and has the
//! new diagonal `r = sqrt(d^2 +- w^2)`:
//!
//! - adding, by a plane rotation: `c = d / r`, `s = w / r`, `l' = c l + s v`, `v' = c v - s l`;
//! - subtracting, by a hyperbolic one in its stable, mixed form: `c = r / d`, `s = w / d`,
//!   `l' = (l - s v) / c`, `v' = c v - s l'` (Bojanczyk, Brent, Van Dooren and de Hoog, 1987).
//!
//! Only the columns on the tree path from the first row of `v` change (Davis and Hager, 1999).

use glam::DVec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{NotPositiveDefinite, pivot};
use crate::Analysis;
use crate::lanes::{Block, Lanes, Quad, store};
use crate::tree::NONE;

/// The vectors that share one walk up the tree.
pub(super) const BATCH: usize = 8;

/// A term `v v^T` to add to a matrix, or to subtract from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RankOne {
    /// The block rows in which `v` is not zero. The values of a repeated row add up.
    pub rows: SmallVec<[u32; 5]>,
    /// The entries of `v` in those rows.
    pub values: SmallVec<[DVec3; 5]>,
    /// Whether the term is subtracted.
    pub subtract: bool,
}

#[inline(always)]
pub(super) fn update(
    lanes: impl Lanes,
    analysis: &Analysis,
    blocks: &mut [Block],
    changes: &[RankOne],
    vectors: &mut [[Quad; BATCH]],
) -> Result<(), NotPositiveDefinite> {
    apply::<false>(lanes, analysis, blocks, changes, vectors)?;
    apply::<true>(lanes, analysis, blocks, changes, vectors)
}

/// Applies the changes of one sign.
#[inline(always)]
fn apply<const SUBTRACT: bool>(
    lanes: impl Lanes,
    analysis: &Analysis,
    blocks: &mut [Block],
    changes: &[RankOne],
    vectors: &mut [[Quad; BATCH]],
) -> Result<(), NotPositiveDefinite> {
    let mut changes = changes
        .iter()
        .filter(|change| change.subtract == SUBTRACT)
        .peekable();
    while changes.peek().is_some() {
        // The column that each vector changes next.
        let mut places = [NONE; BATCH];
        for (member, change) in changes.by_ref().take(BATCH).enumerate() {
            places[member] = scatter(analysis, change, vectors, member);
        }
        loop {
            let place = places.into_iter().fold(NONE, u32::min);
            if place == NONE {
                break;
            }
            let rows = analysis.below(place as usize);
            let column = &mut blocks[analysis.column(place as usize)];
            for (member, next) in places.iter_mut().enumerate() {
                if *next == place {
                    *next = rows.first().copied().unwrap_or(NONE);
                    let entry = vectors[place as usize][member].vector();
                    let turns = turn_pivot::<SUBTRACT>(&mut column[0], entry)?;
                    turn_column::<SUBTRACT>(lanes, turns, &mut column[1..], rows, vectors, member);
                }
            }
        }
    }
    Ok(())
}

/// Writes `v` along its path, and returns where that starts.
fn scatter(
    analysis: &Analysis,
    change: &RankOne,
    vectors: &mut [[Quad; BATCH]],
    member: usize,
) -> u32 {
    let first = analysis.first_place(&change.rows);
    for place in analysis.path(first) {
        vectors[place][member] = Quad::default();
    }
    for (&row, &value) in change.rows.iter().zip(&change.values) {
        let entry = &mut vectors[analysis.places[row as usize] as usize][member];
        *entry = Quad::new(entry.vector() + value);
    }
    first.map_or(NONE, |place| place as u32)
}

/// The rotation of one scalar column.
#[derive(Clone, Copy, Default)]
struct Turn {
    cosine: f64,
    sine: f64,
    /// `1 / cosine`, when subtracting.
    secant: f64,
}

/// Absorbs `v` into a diagonal block, and returns the rotations that did so.
#[inline(always)]
fn turn_pivot<const SUBTRACT: bool>(
    diagonal: &mut Block,
    mut v: DVec3,
) -> Result<[Turn; 3], NotPositiveDefinite> {
    let mut turns = [Turn::default(); 3];
    for axis in 0..3 {
        let (d, w) = (diagonal[4 * axis], v[axis]);
        let over_d = pivot::reciprocal(diagonal, axis);
        let square = if SUBTRACT {
            (d - w) * (d + w)
        } else {
            d * d + w * w
        };
        let r = square.sqrt();
        let over_r = pivot::set_diagonal(diagonal, axis, r)?;
        let (cosine, sine) = if SUBTRACT {
            (r * over_d, w * over_d)
        } else {
            (d * over_r, w * over_r)
        };
        let secant = d * over_r;
        for row in axis + 1..3 {
            let l = &mut diagonal[3 * axis + row];
            if SUBTRACT {
                *l = (*l - sine * v[row]) * secant;
                v[row] = cosine * v[row] - sine * *l;
            } else {
                (*l, v[row]) = (cosine * *l + sine * v[row], cosine * v[row] - sine * *l);
            }
        }
        turns[axis] = Turn {
            cosine,
            sine,
            secant,
        };
    }
    Ok(turns)
}

/// Rotates the blocks below a diagonal, and the same rows of one vector.
#[inline(always)]
fn turn_column<const SUBTRACT: bool>(
    lanes: impl Lanes,
    turns: [Turn; 3],
    column: &mut [Block],
    rows: &[u32],
    vectors: &mut [[Quad; BATCH]],
    member: usize,
) {
    for (block, &row) in column.iter_mut().zip(rows) {
        let entry = &mut vectors[row as usize][member];
        let mut v = *entry;
        let mut columns = lanes.load(block);
        for (l, turn) in columns.iter_mut().zip(turns) {
            let (cosine, sine) = (Quad::splat(turn.cosine), Quad::splat(turn.sine));
            if SUBTRACT {
                *l = lanes.multiply(
                    lanes.subtract_product(*l, sine, v),
                    Quad::splat(turn.secant),
                );
                v = lanes.subtract_product(lanes.multiply(cosine, v), sine, *l);
            } else {
                let turned = lanes.add_product(lanes.multiply(cosine, *l), sine, v);
                v = lanes.subtract_product(lanes.multiply(cosine, v), sine, *l);
                *l = turned;
            }
        }
        store(block, columns);
        *entry = v;
    }
}
