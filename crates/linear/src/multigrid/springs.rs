//! Terms of low rank that couple a few nodes, and may be far stiffer than anything else.

use std::ops::Range;
use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{BlockMatrix, Pattern};

/// Terms `J J^T`, where each `J` has three columns.
#[derive(Debug, Default)]
pub struct Springs {
    /// Of each spring's rows, which ascend, and its blocks.
    ranges: Vec<Range<usize>>,
    rows: Vec<u32>,
    blocks: Vec<DMat3>,
    /// Room for the pairs of a web's nodes that they couple.
    couplings: Vec<[u32; 2]>,
}

impl Springs {
    /// Leaves none.
    pub fn clear(&mut self) {
        self.ranges.clear();
        self.rows.clear();
        self.blocks.clear();
    }

    /// Adds one, from the blocks of `J`, each after its row. Those in one row add up.
    pub fn push(&mut self, entries: impl IntoIterator<Item = (u32, DMat3)>) {
        let first = self.rows.len();
        for (row, block) in entries {
            match self.rows[first..].binary_search(&row) {
                Ok(place) => self.blocks[first + place] += block,
                Err(place) => {
                    self.rows.insert(first + place, row);
                    self.blocks.insert(first + place, block);
                }
            }
        }
        self.ranges.push(first..self.rows.len());
    }

    /// The entries of each.
    pub(super) fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = (u32, DMat3)>> {
        (self.ranges.iter()).map(|own| own.clone().map(|at| (self.rows[at], self.blocks[at])))
    }
}

/// The sum of some springs, on the nodes that they touch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Web {
    /// Ascending.
    pub nodes: Vec<u32>,
    pub matrix: BlockMatrix,
}

impl Default for Web {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            matrix: BlockMatrix::zeros(Arc::new(Pattern::new(0, []))),
        }
    }
}

impl Web {
    /// Becomes the sum of these springs. It keeps its pattern if that is the same.
    pub fn weave(&mut self, springs: &mut Springs) {
        let Springs {
            ranges,
            rows,
            blocks,
            couplings,
        } = springs;
        // Many springs share their nodes, above all on a coarse lattice.
        let rows_of = |spring: &Range<usize>| &rows[spring.clone()];
        ranges.sort_unstable_by_key(|spring| (rows_of(spring), spring.start));
        let groups = || ranges.chunk_by(|a, b| rows_of(a) == rows_of(b));
        let nodes = &mut self.nodes;
        nodes.clear();
        nodes.extend(groups().flat_map(|group| rows_of(&group[0])));
        nodes.sort_unstable();
        nodes.dedup();
        let local = |&row: &u32| nodes.partition_point(|&node| node < row) as u32;
        let places = |group: &[Range<usize>]| -> SmallVec<[u32; 64]> {
            rows_of(&group[0]).iter().map(local).collect()
        };
        couplings.clear();
        for own in groups().map(places) {
            for (at, &first) in own.iter().enumerate() {
                couplings.extend(own[at..].iter().map(|&second| [first, second]));
            }
        }
        couplings.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
        couplings.dedup();
        if !(self.matrix.entries().map(|own| own.0)).eq(couplings.iter().copied()) {
            let pattern = Pattern::new(nodes.len(), couplings.iter().copied());
            self.matrix = BlockMatrix::zeros(Arc::new(pattern));
        }
        let (pattern, sums) = (Arc::clone(self.matrix.pattern()), self.matrix.blocks_mut());
        sums.fill(DMat3::ZERO);
        for group in groups() {
            let places = places(group);
            for (a, &row) in places.iter().enumerate() {
                let mut slot = pattern.row(row as usize).start;
                for (b, &column) in places.iter().enumerate().skip(a) {
                    while pattern.columns()[slot] < column {
                        slot += 1;
                    }
                    for Range { start, .. } in group {
                        sums[slot] += blocks[start + a] * blocks[start + b].transpose();
                    }
                }
            }
        }
    }

    /// Makes `part` the entries of a whole vector that are at its nodes.
    pub fn gather(&self, whole: &[DVec3], part: &mut Vec<DVec3>) {
        part.clear();
        part.extend(self.nodes.iter().map(|&node| whole[node as usize]));
    }

    /// Adds a `scale` of a vector on its nodes to a whole one.
    pub fn scatter(&self, part: &[DVec3], scale: f64, whole: &mut [DVec3]) {
        for (&node, &value) in self.nodes.iter().zip(part) {
            whole[node as usize] += value * scale;
        }
    }

    pub fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3], room: &mut Vec<DVec3>) {
        self.gather(x, room);
        room.resize(2 * self.nodes.len(), DVec3::ZERO);
        let (part, product) = room.split_at_mut(self.nodes.len());
        self.matrix.multiply_add(part, product);
        self.scatter(product, 1.0, sum);
    }
}
