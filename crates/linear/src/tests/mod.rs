//! Everything is checked against dense, scalar arithmetic.

mod dense;
mod factor;
mod krylov;
mod lanes;
mod multigrid;
mod split;
mod structure;
mod update;

use std::sync::Arc;

use glam::{DMat3, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::*;
use dense::Dense;

/// A repeatable source of values, so that a property test shrinks shapes and not numbers.
struct Noise(TestRng);

impl Noise {
    fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    fn vector(&mut self) -> DVec3 {
        let mut number = || f64::from(self.0.next_u32() as i32) / f64::from(i32::MAX);
        DVec3::new(number(), number(), number())
    }

    fn field(&mut self, size: usize) -> Vec<DVec3> {
        (0..size).map(|_| self.vector()).collect()
    }

    fn block(&mut self) -> DMat3 {
        DMat3::from_cols(self.vector(), self.vector(), self.vector())
    }

    fn order(&mut self, size: usize) -> Vec<u32> {
        let mut order: Vec<u32> = (0..size as u32).collect();
        for last in 1..size {
            order.swap(last, self.below(last + 1));
        }
        order
    }

    /// A positive definite matrix: the identity, and `J^T J` with a random `J` for each coupling.
    fn matrix(&mut self, pattern: &Arc<Pattern>) -> BlockMatrix {
        let mut matrix = BlockMatrix::zeros(pattern.clone());
        let blocks = matrix.blocks_mut();
        for row in 0..pattern.size() {
            let diagonal = pattern.row(row).start;
            blocks[diagonal] += DMat3::IDENTITY;
            for slot in pattern.row(row).skip(1) {
                let other = pattern.row(pattern.columns()[slot] as usize).start;
                let (a, b) = (self.block(), self.block());
                blocks[diagonal] += a.transpose() * a;
                blocks[other] += b.transpose() * b;
                blocks[slot] = a.transpose() * b;
            }
        }
        matrix
    }
}

/// Small graphs, from isolated rows to nearly complete ones.
fn pattern() -> impl Strategy<Value = Arc<Pattern>> {
    (1..16_u32).prop_flat_map(|size| {
        let couplings = prop::collection::vec([0..size, 0..size], 0..4 * size as usize);
        couplings.prop_map(move |couplings| Arc::new(Pattern::new(size as usize, couplings)))
    })
}

/// The edges of a cube of tetrahedra with `side` nodes along each axis.
fn lattice(side: u32) -> Arc<Pattern> {
    let strides = glam::uvec3(1, side, side * side);
    let couplings = (0..side.pow(3)).flat_map(|node| {
        let steps = (1..8).map(|bits| glam::uvec3(bits & 1, bits >> 1 & 1, bits >> 2));
        let ends = steps.map(move |step| node / strides % side + step);
        let inside = ends.filter(move |end| end.max_element() < side);
        inside.map(move |end| [node, end.dot(strides)])
    });
    Arc::new(Pattern::new(side.pow(3) as usize, couplings))
}

fn factored(matrix: &BlockMatrix, order: &[u32]) -> Result<Cholesky, NotPositiveDefinite> {
    let mut factor = Cholesky::new(Arc::new(Analysis::new(matrix.pattern().clone(), order)));
    factor.factor(matrix, &mut Workspace::default())?;
    Ok(factor)
}

fn solved(factor: &Cholesky, rhs: &[DVec3]) -> Vec<DVec3> {
    let mut solution = rhs.to_vec();
    factor.solve(&mut solution, &mut Workspace::default());
    solution
}

fn dot(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum()
}

/// The length of the difference, over that of `expected`.
fn error(found: &[DVec3], expected: &[DVec3]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let difference: Vec<_> = found.iter().zip(expected).map(|(a, b)| a - b).collect();
    (dot(&difference, &difference) / dot(expected, expected)).sqrt()
}
