//! Gradients and Hessians against finite differences, and the projection.

use super::*;

/// The start from which `displacement` leads to the deformed element.
fn start_for(deformation: DMat3, displacement: [DVec3; 4]) -> [DVec3; 4] {
    std::array::from_fn(|node| deformation * REST[node] - displacement[node])
}

proptest! {
    #[test]
    fn derivatives_match_finite_differences(
        model in model(), material in material(), deformation in deformation(),
        displacement in field(0.2), direction in field(1.0),
    ) {
        const STEP: f64 = 1e-6;
        let solid = Solid::element(model, material);
        let start = start_for(deformation, displacement);
        let at = |step: f64| {
            let moved: [_; 4] = std::array::from_fn(|a| displacement[a] + step * direction[a]);
            solid.gradient(&start, &moved)
        };
        let (behind, (energy, gradient), ahead) = (at(-STEP), at(0.0), at(STEP));
        let slope = (ahead.0 - behind.0) / (2.0 * STEP);
        prop_assert!((slope - dot(&gradient, &direction)).abs() < 1e-7 * (1.0 + energy));

        let hessian = solid.hessian(&start, &displacement, false);
        let change: [_; 4] = std::array::from_fn(|a| (ahead.1[a] - behind.1[a]) / (2.0 * STEP));
        prop_assert!(distance(&change, &hessian.times(&direction)) < 1e-7 * hessian.size());
    }

    #[test]
    fn projected_hessian_is_semi_definite(
        model in model(), material in material(),
        deformation in prop_oneof![deformation(), degenerate()], displacement in field(0.2),
    ) {
        let start = start_for(deformation, displacement);
        let hessian = Solid::element(model, material).hessian(&start, &displacement, true);
        prop_assert!(hessian.is_definite(1e-13 * (1.0 + hessian.size())));
    }

    #[test]
    fn projection_only_adds_stiffness_and_only_where_needed(
        model in model(), material in elastic(), deformation in deformation(),
    ) {
        let solid = Solid::element(model, material);
        let start = deformed(deformation);
        let [exact, projected] = [false, true].map(|flag| solid.hessian(&start, &STILL, flag));
        let (added, tolerance) = (projected.minus(&exact), 1e-13 * exact.size());
        prop_assert!(added.is_definite(tolerance));
        // The projection does not see the stiffness of the nodes.
        if exact.is_definite(tolerance) && !solid.materials.is_averaged() {
            prop_assert!(added.size() < 100.0 * tolerance);
        }
    }

    #[test]
    fn degenerate_shapes_give_finite_results(
        model in model(), material in material(), deformation in degenerate(),
    ) {
        let solid = Solid::element(model, material);
        let start = deformed(deformation);
        let (energy, gradient) = solid.gradient(&start, &STILL);
        prop_assert!(energy.is_finite() && gradient.iter().all(|entry| entry.is_finite()));
        for projected in [false, true] {
            prop_assert!(solid.hessian(&start, &STILL, projected).size().is_finite());
        }
        prop_assert!(solid.stress(&start)[0].is_finite());
    }

    #[test]
    fn a_lost_position_shows_in_every_result(model in model(), material in material()) {
        let solid = Solid::element(model, material);
        let mut start = REST;
        start[2].y = f64::NAN;
        let (energy, gradient) = solid.gradient(&start, &STILL);
        prop_assert!(energy.is_nan() && gradient[2].is_nan());
        prop_assert!(solid.hessian(&start, &STILL, true).size().is_nan());
        prop_assert!(solid.stress(&start)[0].is_nan());
    }
}
