//! The reference: a dense matrix and Gaussian elimination.

use glam::{DMat3, DVec3};

use crate::{BlockMatrix, RankOne};

#[derive(Clone)]
pub struct Dense(Vec<Vec<f64>>);

impl Dense {
    pub fn new(matrix: &BlockMatrix) -> Self {
        let pattern = matrix.pattern();
        let mut dense = Self(vec![vec![0.0; 3 * pattern.size()]; 3 * pattern.size()]);
        for row in 0..pattern.size() {
            for slot in pattern.row(row) {
                let (column, block) = (pattern.columns()[slot] as usize, matrix.blocks()[slot]);
                dense.add_block(row, column, block);
                if column != row {
                    dense.add_block(column, row, block.transpose());
                }
            }
        }
        dense
    }

    fn add_block(&mut self, row: usize, column: usize, block: DMat3) {
        for (index, value) in block.to_cols_array().into_iter().enumerate() {
            self.0[3 * row + index % 3][3 * column + index / 3] += value;
        }
    }

    pub fn add(&mut self, change: &RankOne) {
        let sign = if change.subtract { -1.0 } else { 1.0 };
        let entries = || {
            change
                .rows
                .iter()
                .copied()
                .zip(change.values.iter().copied())
        };
        for (row, a) in entries() {
            for (column, b) in entries() {
                let outer = DMat3::from_cols(a * b.x, a * b.y, a * b.z);
                self.add_block(row as usize, column as usize, outer * sign);
            }
        }
    }

    pub fn multiply(&self, x: &[DVec3]) -> Vec<DVec3> {
        let x = scalars(x);
        let product = |row: &Vec<f64>| row.iter().zip(&x).map(|(a, b)| a * b).sum();
        vectors(&self.0.iter().map(product).collect::<Vec<f64>>())
    }

    /// The upper triangular rows that elimination leaves, applied to `rhs` as well.
    fn eliminated(&self, rhs: &mut [f64]) -> Vec<Vec<f64>> {
        let mut rows = self.0.clone();
        for k in 0..rows.len() {
            let pivot = rows[k].clone();
            for i in k + 1..rows.len() {
                let factor = rows[i][k] / pivot[k];
                rhs[i] -= factor * rhs[k];
                for (entry, above) in rows[i][k..].iter_mut().zip(&pivot[k..]) {
                    *entry -= factor * above;
                }
            }
        }
        rows
    }

    pub fn is_definite(&self) -> bool {
        let rows = self.eliminated(&mut vec![0.0; self.0.len()]);
        rows.iter().enumerate().all(|(k, row)| row[k] > 0.0)
    }

    pub fn solve(&self, rhs: &[DVec3]) -> Vec<DVec3> {
        let mut x = scalars(rhs);
        let rows = self.eliminated(&mut x);
        for (k, row) in rows.iter().enumerate().rev() {
            let known: f64 = (k + 1..x.len()).map(|j| row[j] * x[j]).sum();
            x[k] = (x[k] - known) / row[k];
        }
        vectors(&x)
    }
}

fn scalars(vectors: &[DVec3]) -> Vec<f64> {
    vectors.iter().flat_map(DVec3::to_array).collect()
}

fn vectors(scalars: &[f64]) -> Vec<DVec3> {
    scalars.chunks(3).map(DVec3::from_slice).collect()
}
