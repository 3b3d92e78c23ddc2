//! An element's Hessian, and its form for any isotropic energy in the axes of the SVD.
//!
//! With `g_a` the gradient of node `a`'s shape function, the block of nodes `a` and `b` is
//! `H_ab[i][k] = sum_jl dP_ij/dF_kl g_a[j] g_b[l]`. For `F = U diag(sigma) V^T`, `dP/dF` splits
//! into three scaling modes `u_i v_i^T`, coupled by `d^2 psi / d sigma^2`, three twists
//! `u_i v_j^T - u_j v_i^T` and three flips `u_i v_j^T + u_j v_i^T` (Smith, de Goes and Kim 2019,
//! "Analytic eigensystems for isotropic distortion energies").

use pulp::Simd;

use super::decomposition::{SignedSvd, semi_definite};
use super::tensor::{Matrix, OTHER_AXES, Vector, three};

/// The pairs of nodes of a tetrahedron.
pub const EDGES: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

/// The blocks `H_ab` of the [`EDGES`]. They fix the diagonal, as a translation costs nothing.
pub type EdgeBlocks<S> = [Matrix<S>; 6];

/// A vector for each node of a tetrahedron.
pub type Corners<S> = [Vector<S>; 4];

/// Completes the vectors of nodes 1 to 3 with that of node 0, so that the four sum to zero.
#[inline(always)]
pub fn corners<S: Simd>(Matrix([a, b, c]): Matrix<S>) -> Corners<S> {
    let sum = a + b + c;
    [Vector(three!(i => -sum[i])), a, b, c]
}

/// The blocks `H_aa`.
#[inline(always)]
pub fn diagonal_block<S: Simd>(blocks: &EdgeBlocks<S>, node: usize) -> Matrix<S> {
    const EDGES_AT: [[usize; 3]; 4] = [[0, 1, 2], [0, 3, 4], [1, 3, 5], [2, 4, 5]];
    let [a, b, c] = EDGES_AT[node];
    // The sum is symmetric, so it does not matter which blocks are stored transposed.
    let sum = (blocks[a] + blocks[b] + blocks[c]).symmetric_part();
    sum * sum[0][0].constant(-1.0)
}

/// `dP/dF` in the axes of the SVD. Twists and flips are indexed by the axis that they leave alone.
pub struct Modes<S: Simd> {
    pub scaling: Matrix<S>,
    pub twists: Vector<S>,
    pub flips: Vector<S>,
}

impl<S: Simd> Modes<S> {
    /// With every negative eigenvalue raised to zero.
    #[inline(always)]
    pub fn projected(self) -> Self {
        Self {
            scaling: semi_definite(self.scaling),
            twists: Vector(three!(k => self.twists[k].at_least(0.0))),
            flips: Vector(three!(k => self.flips[k].at_least(0.0))),
        }
    }

    /// Writes the blocks, given the shape gradients of nodes 1 to 3 as columns.
    #[inline(always)]
    pub fn write(&self, svd: &SignedSvd<S>, shape: Matrix<S>, blocks: &mut EdgeBlocks<S>) {
        let turned = corners(svd.right.transpose() * shape);
        let direct = three!(k => (self.flips[k] + self.twists[k]) * 0.5);
        let crossed = three!(k => (self.flips[k] - self.twists[k]) * 0.5);
        for (block, [a, b]) in blocks.iter_mut().zip(EDGES) {
            let products = Matrix(three!(j => turned[a] * turned[b][j]));
            let mut local = products;
            for k in 0..3 {
                let [i, j] = OTHER_AXES[k];
                local[k][k] = (self.scaling[k][k] * products[k][k])
                    .add_product(direct[j], products[i][i])
                    .add_product(direct[i], products[j][j]);
                let coupling = self.scaling[i][j];
                local[i][j] = (coupling * products[i][j]).add_product(crossed[k], products[j][i]);
                local[j][i] = (coupling * products[j][i]).add_product(crossed[k], products[i][j]);
            }
            *block = svd.left * local * svd.left.transpose();
        }
    }
}
