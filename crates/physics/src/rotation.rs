//! Rotation vectors: a turn by `|theta|` about `theta`.

use glam::{DMat3, DQuat, DVec3};

/// A rotation vector with the coefficients of Rodrigues' formula.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    vector: DVec3,
    /// `sin a / a`, `(1 - cos a) / a^2` and `(a - sin a) / a^3`, for the angle `a`.
    coefficients: [f64; 3],
}

impl Turn {
    pub fn new(vector: DVec3) -> Self {
        let square = vector.length_squared();
        let coefficients = if square < 1e-4 {
            [
                1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0)),
                0.5 - square / 24.0 * (1.0 - square / 30.0 * (1.0 - square / 56.0)),
                (1.0 - square / 20.0 * (1.0 - square / 42.0)) / 6.0,
            ]
        } else {
            let angle = square.sqrt();
            let (sine, cosine) = (0.5 * angle).sin_cos();
            let first = 2.0 * sine * cosine / angle;
            [first, 2.0 * sine * sine / square, (1.0 - first) / square]
        };
        Self {
            vector,
            coefficients,
        }
    }

    /// How far the tip of `arm` moves, accurate however small the turn.
    pub fn movement(&self, arm: DVec3) -> DVec3 {
        let across = self.vector.cross(arm);
        across * self.coefficients[0] + self.vector.cross(across) * self.coefficients[1]
    }

    /// The turned `arm`.
    pub fn apply(&self, arm: DVec3) -> DVec3 {
        arm + self.movement(arm)
    }

    pub fn matrix(&self) -> DMat3 {
        let [x, y, z] = DVec3::AXES.map(|axis| self.apply(axis));
        DMat3::from_cols(x, y, z)
    }

    /// Takes a change of the vector to the small extra turn, in world axes, that it causes.
    pub fn jacobian(&self) -> DMat3 {
        let cross = cross_matrix(self.vector);
        DMat3::IDENTITY + cross * self.coefficients[1] + cross * cross * self.coefficients[2]
    }
}

/// The shortest rotation vector that takes one orientation to another.
pub(crate) fn turn_between(from: DMat3, to: DMat3) -> DVec3 {
    if from == to {
        return DVec3::ZERO;
    }
    logarithm(DQuat::from_mat3(&(to * from.transpose())))
}

/// The shortest rotation vector of a unit quaternion.
pub(crate) fn logarithm(turn: DQuat) -> DVec3 {
    let sine = turn.xyz().length();
    turn.xyz().normalize_or_zero() * (2.0 * sine.atan2(turn.w.abs())).copysign(turn.w)
}

/// The turn `theta` for which `exp(theta / 2) I theta` is `momentum`: free flight by the midpoint rule.
pub(crate) fn midpoint_turn(inertia: DMat3, momentum: DVec3) -> DVec3 {
    let mut turn = inertia.inverse() * momentum;
    for _ in 0..12 {
        let own = inertia * turn;
        let excess = own - Turn::new(turn * -0.5).apply(momentum);
        if excess.length() <= 1e-13 * momentum.length() {
            break;
        }
        turn -= (inertia - cross_matrix(own * 0.5)).inverse() * excess;
    }
    turn
}

/// The matrix of `v x`.
pub(crate) fn cross_matrix(v: DVec3) -> DMat3 {
    DMat3::from_cols_array(&[0.0, v.z, -v.y, -v.z, 0.0, v.x, v.y, -v.x, 0.0])
}

/// The matrix `a b^T`.
pub(crate) fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The rotation nearest to a matrix, by Newton's iteration; none unless it keeps handedness.
pub(crate) fn nearest_rotation(mut matrix: DMat3) -> Option<DMat3> {
    for _ in 0..30 {
        let determinant = matrix.determinant();
        if !(determinant > 0.0 && determinant.is_finite()) {
            return None;
        }
        let scaled = matrix * determinant.cbrt().recip();
        matrix = (scaled + scaled.inverse().transpose()) * 0.5;
        if matrix.abs_diff_eq(scaled, 1e-9) {
            return Some(matrix);
        }
    }
    None
}

/// The greatest eigenvalue of a symmetric matrix, by the roots of its cubic (Smith, 1961).
pub(crate) fn greatest_eigenvalue(matrix: DMat3) -> f64 {
    let mean = (matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z) / 3.0;
    let rest = matrix - DMat3::IDENTITY * mean;
    let spread = (rest
        .to_cols_array()
        .iter()
        .map(|entry| entry * entry)
        .sum::<f64>()
        / 6.0)
        .sqrt();
    if spread <= f64::EPSILON * mean.abs() {
        return mean;
    }
    let cosine = (0.5 * (rest * spread.recip()).determinant()).clamp(-1.0, 1.0);
    mean + 2.0 * spread * (cosine.acos() / 3.0).cos()
}

/// A symmetric matrix with its negative eigenvalues set to zero, by Jacobi's rotations.
pub(crate) fn positive_part(matrix: DMat3) -> DMat3 {
    let mut axes = DVec3::AXES;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(9) {
        let (a, b) = (axes[p], axes[q]);
        let (image, other) = (matrix * a, matrix * b);
        let angle = 0.5 * (2.0 * b.dot(image)).atan2(a.dot(image) - b.dot(other));
        let (sine, cosine) = angle.sin_cos();
        (axes[p], axes[q]) = (a * cosine + b * sine, b * cosine - a * sine);
    }
    let part = |axis: DVec3| outer(axis, axis) * axis.dot(matrix * axis).max(0.0);
    axes.into_iter().map(part).sum()
}
