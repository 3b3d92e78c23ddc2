//! Eigenvalues and signed singular values of 3 x 3 matrices, without a branch per element.
//!
//! `F = U diag(sigma) V^T`, with rotations `U` and `V` and `sigma_0 >= sigma_1 >= |sigma_2|`, so
//! that the smallest value carries an inversion. `V` comes from cyclic Jacobi rotations of
//! `F^T F`, which has the axes of the strain; `U` and `sigma` come from making the columns of
//! `F V` orthonormal. The plan is that of McAdams et al. 2011, "Computing the singular value
//! decomposition of 3 x 3 matrices with minimal branching", here with exact rotations that run
//! until round-off.

use pulp::Simd;

use super::lane::Lane;
use super::tensor::{Matrix, OTHER_AXES, Vector, three};

/// Jacobi's method converges quadratically, and needs about four.
const MOST_SWEEPS: usize = 12;

/// Treated as zero, so that no square underflows.
const NEGLIGIBLE: f64 = 1e-140;

/// The eigenvalues of a symmetric matrix, in no order, and its eigenvectors as columns.
#[inline(always)]
pub fn eigensystem<S: Simd>(matrix: Matrix<S>) -> (Vector<S>, Matrix<S>) {
    let diagonal = Vector(three!(i => matrix[i][i]));
    let size = diagonal[0].abs() + diagonal[1].abs() + diagonal[2].abs();
    let mut jacobi = Jacobi {
        diagonal,
        across: three!(k => matrix[OTHER_AXES[k][0]][OTHER_AXES[k][1]]),
        axes: Matrix::scalar(size.constant(1.0)),
        tolerance: (size * (0.25 * f64::EPSILON)).at_least(NEGLIGIBLE),
    };
    for _ in 0..MOST_SWEEPS {
        if three!(axis => jacobi.rotate(axis)) == [false; 3] {
            break;
        }
    }
    (jacobi.diagonal, jacobi.axes)
}

struct Jacobi<S: Simd> {
    diagonal: Vector<S>,
    /// The entries yz, zx and xy.
    across: [Lane<S>; 3],
    axes: Matrix<S>,
    tolerance: Lane<S>,
}

impl<S: Simd> Jacobi<S> {
    /// Turns about `axis` to uncouple the other two. False if no element needed that.
    #[inline(always)]
    fn rotate(&mut self, axis: usize) -> bool {
        let [p, q] = OTHER_AXES[axis];
        let coupling = self.across[axis];
        let coupled = coupling.abs().exceeds(self.tolerance);
        if !coupled.any() {
            return false;
        }
        let zero = coupling.constant(0.0);
        let coupling = coupled.select(coupling, zero);
        let gap = (self.diagonal[q] - self.diagonal[p]) * 0.5;
        let radius = (gap * gap).add_product(coupling, coupling).sqrt();
        // The angle's tangent is rise / run.
        let rise = coupling * gap.sign();
        let run = coupled.select(gap.abs() + radius, zero.constant(1.0));
        let scale = (rise * rise).add_product(run, run).sqrt().recip();
        let (cosine, sine) = (run * scale, rise * scale);

        let shift = coupling * rise / run;
        self.diagonal[p] = self.diagonal[p] - shift;
        self.diagonal[q] = self.diagonal[q] + shift;
        let (with_p, with_q) = (self.across[q], self.across[p]);
        self.across[axis] = zero;
        self.across[q] = (with_p * cosine).sub_product(with_q, sine);
        self.across[p] = (with_q * cosine).add_product(with_p, sine);
        let (axis_p, axis_q) = (self.axes[p], self.axes[q]);
        self.axes[p] = (axis_p * cosine).add_scaled(axis_q, -sine);
        self.axes[q] = (axis_q * cosine).add_scaled(axis_p, sine);
        true
    }
}

/// A symmetric matrix with its negative eigenvalues raised to zero.
#[inline(always)]
pub fn semi_definite<S: Simd>(matrix: Matrix<S>) -> Matrix<S> {
    // Most matrices are definite already, which the pivots of an elimination show cheaply.
    let first = matrix[0][0];
    let row = matrix[0] * first.recip();
    let second = matrix[1][1].sub_product(row[1], matrix[0][1]);
    let coupling = matrix[1][2].sub_product(row[1], matrix[0][2]);
    let third = matrix[2][2].sub_product(row[2], matrix[0][2]) - coupling * coupling / second;
    let [a, b, c] = three!(i => first.constant(NEGLIGIBLE).exceeds([first, second, third][i]));
    if !a.or(b).or(c).any() {
        return matrix;
    }
    let (values, axes) = eigensystem(matrix);
    axes.scale_columns(Vector(three!(i => values[i].at_least(0.0)))) * axes.transpose()
}

/// `F = left diag(stretches) right^T`.
#[derive(Clone, Copy)]
pub struct SignedSvd<S: Simd> {
    pub left: Matrix<S>,
    pub stretches: Vector<S>,
    pub right: Matrix<S>,
}

impl<S: Simd> SignedSvd<S> {
    #[inline(always)]
    pub fn new(matrix: Matrix<S>) -> Self {
        let (mut squares, mut right) = eigensystem(matrix.gram());
        for [i, j] in [[0, 1], [0, 2], [1, 2]] {
            let swap = squares[j].exceeds(squares[i]);
            (squares[i], squares[j]) = (
                swap.select(squares[j], squares[i]),
                swap.select(squares[i], squares[j]),
            );
            (right[i], right[j]) = (
                Vector::select(swap, right[j], right[i]),
                Vector::select(swap, right[i], right[j]),
            );
        }
        right[2] = right[0].cross(right[1]);
        let images = matrix * right;
        let left = frame_along(images[0], images[1]);
        let stretches = Vector(three!(i => left[i].dot(images[i])));
        Self {
            left,
            stretches,
            right,
        }
    }
}

/// A rotation whose first axis is along `first` and whose second leans to `second`. It is a
/// rotation even if the two are parallel or zero.
#[inline(always)]
fn frame_along<S: Simd>(first: Vector<S>, second: Vector<S>) -> Matrix<S> {
    let one = first[0].constant(1.0);
    let zero = one.constant(0.0);
    let negligible = one.constant(NEGLIGIBLE);
    let length = first.dot(first).sqrt();
    let unit = first * length.recip();
    let axis = Vector::select(length.exceeds(negligible), unit, Vector([one, zero, zero]));

    // The reflection that takes z to the axis, up to sign, takes x and y to the plane across it.
    let [x, y, z] = axis.0;
    let normal = Vector([x, y, z + z.sign()]);
    let scale = -(z.abs() + 1.0).recip();
    let p = Vector([one, zero, zero]).add_scaled(normal, x * scale);
    let q = Vector([zero, one, zero]).add_scaled(normal, y * scale);

    let (along_p, along_q) = (p.dot(second), q.dot(second));
    let length = (along_p * along_p).add_product(along_q, along_q).sqrt();
    let unit = (p * along_p).add_scaled(q, along_q) * length.recip();
    let across = Vector::select(length.exceeds(negligible), unit, p);
    Matrix([axis, across, axis.cross(across)])
}
