//! Terms of low rank that couple a few nodes, and may be far stiffer than anything else.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::{BlockMatrix, Pattern};

/// The term `J J^T`, where `J` has three columns.
#[derive(Clone, Debug, Default)]
pub struct Spring {
    /// Ascending.
    rows: Vec<u32>,
    blocks: Vec<DMat3>,
}

impl FromIterator<(u32, DMat3)> for Spring {
    /// From the blocks of `J`, each after its row. Those in one row add up.
    fn from_iter<I: IntoIterator<Item = (u32, DMat3)>>(entries: I) -> Self {
        let mut spring = Self::default();
        for (row, block) in entries {
            match spring.rows.binary_search(&row) {
                Ok(place) => spring.blocks[place] += block,
                Err(place) => {
                    spring.rows.insert(place, row);
                    spring.blocks.insert(place, block);
                }
            }
        }
        spring
    }
}

impl Spring {
    pub(super) fn entries(&self) -> impl Iterator<Item = (u32, DMat3)> {
        self.rows.iter().copied().zip(self.blocks.iter().copied())
    }
}

/// The sum of some springs, on the nodes that they touch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Web {
    /// Ascending.
    pub nodes: Vec<u32>,
    pub matrix: BlockMatrix,
}

impl Web {
    pub fn new(springs: &mut [Spring]) -> Self {
        // Many springs share their nodes, above all on a coarse lattice.
        springs.sort_by(|a, b| a.rows.cmp(&b.rows));
        let groups: Vec<_> = springs.chunk_by(|a, b| a.rows == b.rows).collect();
        let mut nodes: Vec<u32> = groups
            .iter()
            .flat_map(|group| group[0].rows.clone())
            .collect();
        nodes.sort_unstable();
        nodes.dedup();
        let local = |&row: &u32| nodes.partition_point(|&node| node < row) as u32;
        let places: Vec<Vec<u32>> = groups
            .iter()
            .map(|group| group[0].rows.iter().map(local).collect())
            .collect();
        let pairs = places.iter().flat_map(|own| {
            (0..own.len()).flat_map(move |b| (0..b).map(move |a| [own[a], own[b]]))
        });
        let pattern = Arc::new(Pattern::new(nodes.len(), pairs));
        let mut matrix = BlockMatrix::zeros(Arc::clone(&pattern));
        for (group, places) in groups.iter().zip(&places) {
            for (a, &row) in places.iter().enumerate() {
                let mut slot = pattern.row(row as usize).start;
                for (b, &column) in places.iter().enumerate().skip(a) {
                    while pattern.columns()[slot] < column {
                        slot += 1;
                    }
                    for spring in *group {
                        matrix.blocks_mut()[slot] +=
                            spring.blocks[a] * spring.blocks[b].transpose();
                    }
                }
            }
        }
        Self { nodes, matrix }
    }

    /// The entries of a whole vector that are at its nodes.
    pub fn gather(&self, whole: &[DVec3]) -> Vec<DVec3> {
        self.nodes
            .iter()
            .map(|&node| whole[node as usize])
            .collect()
    }

    /// Adds a `scale` of a vector on its nodes to a whole one.
    pub fn scatter(&self, part: &[DVec3], scale: f64, whole: &mut [DVec3]) {
        for (&node, &value) in self.nodes.iter().zip(part) {
            whole[node as usize] += value * scale;
        }
    }

    pub fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        let mut product = vec![DVec3::ZERO; self.nodes.len()];
        self.matrix.multiply_add(&self.gather(x), &mut product);
        self.scatter(&product, 1.0, sum);
    }
}
