//! The elimination tree of a reordered pattern.
//!
//! The parent of column `j` is the first row below the diagonal in column `j` of `L`. Row `i` of `L`
//! holds the columns on the tree paths that lead from those of row `i` of `A` up to `i`
//! (Liu, "The role of elimination trees in sparse factorization", 1990).
//! A *place* is a row's position in the order of elimination.

use crate::Pattern;

/// No place: the parent of a root, or the end of a list.
pub(crate) const NONE: u32 = u32::MAX;

/// A block of the reordered matrix, left of the diagonal.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub column: u32,
    /// Where the pattern stores the block, or its transpose.
    pub slot: u32,
}

/// The strict lower triangle of a reordered pattern, by rows.
pub(crate) struct Permuted {
    /// The place of each row of the pattern.
    pub places: Vec<u32>,
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

impl Permuted {
    pub fn new(pattern: &Pattern, order: &[u32]) -> Self {
        let size = pattern.size();
        assert_eq!(order.len(), size, "an order must list every row");
        let mut places = vec![NONE; size];
        for (place, &row) in order.iter().enumerate() {
            places[row as usize] = place as u32;
        }
        assert!(!places.contains(&NONE), "an order must list every row");

        // Each row is filled from its end, which leaves its start behind.
        let mut starts = vec![0; size + 1];
        for (row, &place) in places.iter().enumerate() {
            for &column in &pattern.columns()[pattern.row(row)][1..] {
                starts[place.max(places[column as usize]) as usize] += 1;
            }
        }
        for place in 0..size {
            starts[place + 1] += starts[place];
        }
        let mut entries = vec![Entry::default(); starts[size] as usize];
        for (row, &place) in places.iter().enumerate() {
            for slot in pattern.row(row).skip(1) {
                let other = places[pattern.columns()[slot] as usize];
                let start = &mut starts[place.max(other) as usize];
                *start -= 1;
                entries[*start as usize] = Entry {
                    column: place.min(other),
                    slot: slot as u32,
                };
            }
        }
        Self {
            places,
            starts,
            entries,
        }
    }

    pub fn row(&self, place: usize) -> &[Entry] {
        &self.entries[self.starts[place] as usize..self.starts[place + 1] as usize]
    }
}

/// The shape of the factor, by place.
pub(crate) struct Tree {
    pub parents: Vec<u32>,
    /// The number of blocks in each column of `L`, the diagonal included.
    pub heights: Vec<u32>,
}

impl Tree {
    pub fn new(matrix: &Permuted) -> Self {
        let size = matrix.places.len();
        let mut parents = vec![NONE; size];
        let mut heights = vec![1; size];
        let mut last_rows: Vec<u32> = (0..size as u32).collect();
        for row in 0..size as u32 {
            for entry in matrix.row(row as usize) {
                let mut column = entry.column as usize;
                while last_rows[column] != row {
                    last_rows[column] = row;
                    heights[column] += 1;
                    parents[column] = parents[column].min(row);
                    column = parents[column] as usize;
                }
            }
        }
        Self { parents, heights }
    }
}

/// The operations that eliminate a block column: a scalar column of `m` entries takes `m^2`.
pub(crate) fn column_flops(height: u32) -> f64 {
    let middle = 3.0 * f64::from(height) - 1.0;
    3.0 * middle * middle + 2.0
}
