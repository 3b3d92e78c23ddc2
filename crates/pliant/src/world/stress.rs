//! Measures of a stress, given as xx, yy, zz, xy, xz, yz.

use std::f64::consts::TAU;

use glam::DMat3;

pub(crate) fn von_mises(&[xx, yy, zz, xy, xz, yz]: &[f64; 6]) -> f64 {
    let normal = (xx - yy).powi(2) + (yy - zz).powi(2) + (zz - xx).powi(2);
    (normal / 2.0 + 3.0 * (xy * xy + xz * xz + yz * yz)).sqrt()
}

/// The floor on the stress keeps the factor of an unloaded element finite.
pub(crate) fn factor_of_safety(yield_strength: f64, von_mises: f64) -> f64 {
    yield_strength / von_mises.max(1e-3)
}

/// The eigenvalues in falling order, by the Lode angle of the deviator. Two that are nearly equal
/// are good to about 1e-8 of the von Mises stress.
pub(super) fn principal(stress: &[f64; 6]) -> [f64; 3] {
    let [xx, yy, zz, xy, xz, yz] = *stress;
    let mean = (xx + yy + zz) / 3.0;
    let size = von_mises(stress) / 3.0;
    if size == 0.0 {
        return [mean; 3];
    }
    let deviator = [xx - mean, xy, xz, xy, yy - mean, yz, xz, yz, zz - mean];
    let cosine = DMat3::from_cols_array(&deviator.map(|entry| entry / size)).determinant() / 2.0;
    let angle = cosine.clamp(-1.0, 1.0).acos();
    let mut values = [0.0, -TAU, TAU].map(|turn| mean + 2.0 * size * ((angle + turn) / 3.0).cos());
    values.sort_by(|a, b| b.total_cmp(a));
    values
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn measures_do_not_depend_on_the_axes() {
        let turn = DMat3::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
        for (values, equivalent) in [
            ([5.0, 0.0, 0.0], 5.0),
            ([0.0, 0.0, -5.0], 5.0),
            ([2.0, 0.0, -2.0], 12.0_f64.sqrt()),
            ([7.0, 4.0, -1.0], 7.0),
            ([3.0, 3.0, 3.0], 0.0),
            ([0.0, 0.0, 0.0], 0.0),
        ] {
            let [x, y, z] =
                (turn * DMat3::from_diagonal(values.into()) * turn.transpose()).to_cols_array_2d();
            let stress = [x[0], y[1], z[2], x[1], x[2], y[2]];
            assert!((von_mises(&stress) - equivalent).abs() < 1e-12);
            assert!(DVec3::from(principal(&stress)).abs_diff_eq(values.into(), 1e-7));
        }
    }
}
