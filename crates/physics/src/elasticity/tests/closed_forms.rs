//! Values against the published energies and linear elasticity; invariance; precision.

use super::super::lane::Lane;
use super::super::neo_hookean::excess_over_logarithm;
use super::*;

/// The energy density as published, from the signed singular values.
pub fn published(model: MaterialModel, material: ElementMaterial, stretches: DVec3) -> f64 {
    let ElementMaterial { lambda, mu, .. } = material;
    match model {
        MaterialModel::NeoHookean => {
            let (m, l) = (4.0 / 3.0 * mu, lambda + 5.0 / 6.0 * mu);
            let alpha = 1.0 + m / l - m / (4.0 * l);
            let density = |invariant: f64, volume: f64| {
                (m * (invariant - 3.0) + l * (volume - alpha).powi(2) - m * invariant.ln_1p()) / 2.0
            };
            density(stretches.length_squared(), stretches.element_product()) - density(3.0, 1.0)
        }
        MaterialModel::Corotated => {
            let strains = stretches - 1.0;
            mu * strains.length_squared() + lambda / 2.0 * strains.element_sum().powi(2)
        }
    }
}

/// The density that keeps an element from collapsing, at its relative volume.
pub fn guard(model: MaterialModel, material: ElementMaterial, volume: f64) -> f64 {
    let barrier = match (model, volume - 0.05) {
        (MaterialModel::Corotated, _) => 0.0,
        // The value and two derivatives of `1/(8 J) - 3/4 + 3 J/2 - J^2` at a twentieth.
        (_, beyond) if beyond < 0.0 => 1.8225 - 48.6 * beyond + 999.0 * beyond * beyond,
        _ => (0.5 - volume).max(0.0).powi(3) / volume,
    };
    (material.lambda + 2.0 * material.mu) * barrier
}

/// The whole energy density.
pub fn guarded(model: MaterialModel, material: ElementMaterial, stretches: DVec3) -> f64 {
    published(model, material, stretches) + guard(model, material, stretches.element_product())
}

/// Hooke's energy density and stress for a displacement gradient.
pub fn hooke(material: ElementMaterial, gradient: DMat3) -> (f64, DMat3) {
    let ElementMaterial { lambda, mu, .. } = material;
    let strain = (gradient + gradient.transpose()) * 0.5;
    let trace = strain.x_axis.x + strain.y_axis.y + strain.z_axis.z;
    (
        mu * norm(strain).powi(2) + lambda / 2.0 * trace * trace,
        2.0 * mu * strain + lambda * trace * DMat3::IDENTITY,
    )
}

/// The nodal forces that balance a uniform stress: a third of the load on each opposite face.
fn nodal_loads(stress: DMat3, positions: [DVec3; 4]) -> [DVec3; 4] {
    std::array::from_fn(|node| {
        let [a, b, c] = [1, 2, 3].map(|other| positions[(node + other) % 4]);
        let area = (b - a).cross(c - a) / 2.0;
        stress * area * area.dot(positions[node] - a).signum() / 3.0
    })
}

fn displacement_gradient() -> impl Strategy<Value = DMat3> {
    prop::array::uniform9(-1.0..1.0).prop_map(|entries| DMat3::from_cols_array(&entries))
}

proptest! {
    #[test]
    fn energy_is_the_published_one(
        model in model(), material in elastic(), stretches in stretches(),
        left in rotation(), right in rotation(),
    ) {
        let solid = Solid::element(model, material);
        let positions = deformed(left * DMat3::from_diagonal(stretches) * right);
        let expected = solid.elements.volumes()[0] * guarded(model, material, stretches);
        for energy in [solid.energy(&positions), solid.gradient(&positions, &STILL).0] {
            prop_assert!((energy - expected).abs() < 1e-13 * (1.0 + expected.abs()));
        }
        if stretches.z != 0.0 {
            prop_assert_eq!(solid.elements.inverted(&positions), usize::from(stretches.z < 0.0));
        }
    }

    #[test]
    fn rest_is_free_of_stress_and_needs_no_projection(
        model in model(), material in material(), turn in rotation(),
    ) {
        let solid = Solid::element(model, material);
        let start = deformed(turn);
        let (energy, gradient) = solid.gradient(&start, &STILL);
        prop_assert!(energy.abs() < 1e-27 && distance(&gradient, &STILL) < 1e-13);
        let [exact, projected] = [false, true].map(|flag| solid.hessian(&start, &STILL, flag));
        prop_assert!(exact.minus(&projected).size() < 1e-12);
    }

    #[test]
    fn results_turn_with_the_element(
        model in model(), material in material(), deformation in deformation(),
        displacement in field(0.01), turn in rotation(),
    ) {
        let solid = Solid::element(model, material);
        let start = deformed(deformation);
        let (energy, gradient) = solid.gradient(&start, &displacement);
        let turned = solid.gradient(&start.map(|p| turn * p), &displacement.map(|p| turn * p));
        let expected: Vec<_> = gradient.iter().map(|entry| turn * *entry).collect();
        let tolerance = 1e-12 * (1.0 + energy.abs());
        prop_assert!((turned.0 - energy).abs() < tolerance);
        prop_assert!(distance(&turned.1, &expected) < tolerance);
    }

    #[test]
    fn stress_balances_the_nodal_forces(
        model in model(), material in elastic(),
        deformation in with_stretches(vector(0.7).prop_map(|strain| strain + 1.0)),
    ) {
        let solid = Solid::element(model, material);
        let positions = deformed(deformation);
        let loads = nodal_loads(solid.stress(&positions)[0], positions);
        prop_assert!(distance(&solid.gradient(&positions, &STILL).1, &loads) < 1e-11);
    }

    #[test]
    fn stiffness_at_rest_is_hookes(
        model in model(), material in material(), gradient in displacement_gradient(),
    ) {
        let hessian = Solid::element(model, material).hessian(&REST, &STILL, false);
        let stress = hooke(material, gradient).1 * (1.0 + material.damping_time / TIME_STEP);
        let forces = hessian.times(&deformed(gradient));
        prop_assert!(distance(&forces, &nodal_loads(stress, REST)) < 1e-12);
    }

    /// The strain is known to about 1e-16, so stress has five digits and energy must too.
    #[test]
    fn a_stiff_turned_element_far_away_keeps_its_digits(
        model in model(), material in elastic(), gradient in displacement_gradient(),
        turn in rotation(),
    ) {
        const MODULUS: f64 = 1e13;
        let material = ElementMaterial { lambda: material.lambda * MODULUS, mu: MODULUS, ..material };
        let solid = Solid::element(model, material);
        let (density, stress) = hooke(material, gradient * 1e-11);
        let end = deformed(turn * (DMat3::IDENTITY + gradient * 1e-11));
        let away = DVec3::new(1e6, -2e6, 3e6);
        let start = end.map(|position| position + away);
        let displacement: [_; 4] = std::array::from_fn(|a| end[a] - (start[a] - away));

        let (energy, forces) = solid.gradient(&start, &displacement);
        let expected = density * solid.elements.volumes()[0];
        prop_assert!((energy - expected).abs() < 2e-15 * norm(stress));
        let noise = 1e-14 * (MODULUS + material.lambda.abs());
        prop_assert!(distance(&forces, &nodal_loads(stress, REST).map(|f| turn * f)) < noise);
        prop_assert!(norm(solid.stress(&end)[0] - turn * stress * turn.transpose()) < noise);
    }

    #[test]
    fn damping_ignores_rigid_motion(
        model in model(), material in elastic(), deformation in deformation(),
        turn in rotation(), shift in vector(10.0),
    ) {
        let start = deformed(deformation);
        let displacement = start.map(|position| turn * position + shift - position);
        let [free, damped] = [0.0, TIME_STEP].map(|damping_time| {
            let solid = Solid::element(model, ElementMaterial { damping_time, ..material });
            solid.gradient(&start, &displacement)
        });
        prop_assert!((free.0 - damped.0).abs() <= 1e-24 + 1e-15 * free.0.abs());
        prop_assert!(distance(&free.1, &damped.1) < 1e-11);
    }

    #[test]
    fn dissipation_is_hookes_law_in_the_change_of_strain(
        model in model(), material in material(), before in deformation(), after in deformation(),
    ) {
        let solid = Solid::element(model, material);
        let total = solid.gradient(&deformed(before), &deformed(after - before)).0;
        let change = (after.transpose() * after - before.transpose() * before) * 0.5;
        let weight = solid.elements.volumes()[0] * material.damping_time / TIME_STEP;
        let expected = solid.energy(&deformed(after)) + weight * hooke(material, change).0;
        prop_assert!((total - expected).abs() < 1e-12 * (1.0 + expected.abs()));
    }

    #[test]
    fn the_logarithm_keeps_its_digits(x in prop_oneof![-1e-9..1e-9, -0.75..0.75]) {
        let taylor = (2..200).rev().fold(0.0, |sum, power| 1.0 / f64::from(power) - x * sum);
        let excess = excess_over_logarithm(Lane::splat(pulp::Scalar, x)).get(0);
        prop_assert!((excess - taylor * x * x).abs() <= 4e-15 * excess);
    }
}
