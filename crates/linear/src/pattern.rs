//! Which 3 x 3 blocks of a symmetric matrix are stored.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The upper triangle of a symmetric block matrix, by rows. Each row starts with its diagonal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern {
    starts: Vec<usize>,
    columns: Vec<u32>,
}

impl Pattern {
    /// The diagonal of `size` block rows, and the given couplings, in any order and with repeats.
    pub fn new(size: usize, couplings: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let key = |[a, b]: [u32; 2]| u64::from(a.min(b)) << 32 | u64::from(a.max(b));
        let diagonal = (0..size as u32).map(|row| [row, row]);
        let mut entries: Vec<u64> = diagonal.chain(couplings).map(key).collect();
        entries.sort_unstable();
        entries.dedup();
        let mut starts = vec![0; size + 1];
        for entry in &entries {
            starts[(entry >> 32) as usize + 1] += 1;
        }
        for row in 0..size {
            starts[row + 1] += starts[row];
        }
        let columns = entries.iter().map(|&entry| entry as u32).collect();
        Self { starts, columns }
    }

    /// The number of block rows.
    #[inline]
    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    /// The column of every stored block, by slot.
    #[inline]
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The slots of one row, columns ascending.
    #[inline]
    pub fn row(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    /// The slot of a block with `row <= column`, if it is stored.
    #[inline]
    pub fn slot(&self, row: u32, column: u32) -> Option<usize> {
        let slots = self.row(row as usize);
        let found = self.columns[slots.clone()].binary_search(&column);
        found.ok().map(|offset| slots.start + offset)
    }
}

/// Both triangles of a [`Pattern`], by which a whole row can be read.
#[derive(Clone, Debug)]
pub struct Neighbours {
    starts: Vec<u32>,
    /// For each row, the columns off the diagonal, ascending, each with its slot. Left of the
    /// diagonal, the block in that slot is the transpose.
    entries: Vec<[u32; 2]>,
}

impl Neighbours {
    /// Lists both ends of every coupling.
    pub fn new(pattern: &Pattern) -> Self {
        let couplings = || {
            let slots = |row: usize| pattern.row(row).skip(1).map(move |slot| (row, slot));
            (0..pattern.size()).flat_map(slots)
        };
        let mut starts = vec![0; pattern.size() + 1];
        for (row, slot) in couplings() {
            starts[row + 1] += 1;
            starts[pattern.columns[slot] as usize + 1] += 1;
        }
        for row in 0..pattern.size() {
            starts[row + 1] += starts[row];
        }
        let mut entries = vec![[0; 2]; starts[pattern.size()] as usize];
        let mut ends = starts.clone();
        for (row, slot) in couplings() {
            let column = pattern.columns[slot] as usize;
            for (from, to) in [(row, column), (column, row)] {
                entries[ends[from] as usize] = [to as u32, slot as u32];
                ends[from] += 1;
            }
        }
        Self { starts, entries }
    }

    /// The other rows to which a row is coupled, ascending.
    pub fn of(&self, row: usize) -> impl Iterator<Item = u32> {
        self.entries(row).iter().map(|entry| entry[0])
    }

    #[inline]
    pub(crate) fn entries(&self, row: usize) -> &[[u32; 2]] {
        &self.entries[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}
