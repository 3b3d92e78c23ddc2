//! Ten-node elements through the suite: derivatives, invariance, uniform strain and precision.

use super::averaging::{mapped, moved, with_ratio};
use super::closed_forms::{guarded, hooke};
use super::*;

/// Six curved elements, and a material that differs between them.
fn curved(model: MaterialModel) -> (Block, Solid) {
    let block = Block::new(2).quadratic(0.04);
    let solid = Solid::new(block.elements(), model, varied);
    (block, solid)
}

fn nodal(reach: f64) -> impl Strategy<Value = Vec<DVec3>> {
    prop::collection::vec(vector(reach), Block::new(2).quadratic(0.0).rest.len())
}

#[test]
fn nothing_is_averaged() {
    let elements = Block::new(2).quadratic(0.0).elements();
    let materials = elements.materials(MODELS[0], |_| with_ratio(0.499, 1.0));
    assert!(!materials.is_averaged());
}

#[test]
fn only_rigid_motions_are_free() {
    for model in MODELS {
        let block = Block::unit().quadratic(0.04);
        let solid = Solid::new(block.elements(), model, |_| with_ratio(0.3, 1.0));
        let mut hessian = solid.hessian(&block.rest, &[DVec3::ZERO; 10], false);
        assert!(!hessian.is_definite(-1e-12));
        // Six springs can stop no more than six motions.
        for entry in [0, 1, 2, 4, 5, 8] {
            hessian.0[entry][entry / 3][entry % 3] += 1.0;
        }
        assert!(hessian.is_definite(-1e-6));
    }
}

#[test]
fn one_inverted_gauss_point_makes_an_inverted_element() {
    let block = Block::unit().quadratic(0.0);
    let elements = block.elements();
    // With node 01 moved by `s` towards corner 0, `J = 1 - 4 s (L_0 - L_1)`, and a Gauss point has
    // `L_0 - L_1 = 1 / sqrt 5`.
    let flat = 5.0_f64.sqrt() / 4.0;
    for (shift, inverted) in [(0.0, 0), (flat - 1e-9, 0), (flat + 1e-9, 1)] {
        for sign in [1.0, -1.0] {
            let mut positions = block.rest.clone();
            positions[4].x -= sign * shift;
            assert_eq!(elements.inverted(&positions), inverted);
        }
    }
    assert_eq!(elements.inverted(&mapped(-DMat3::IDENTITY, &block.rest)), 1);
}

#[test]
fn an_element_is_valid_until_an_edge_node_reaches_the_quarter_point() {
    let nodes: [DVec3; 10] = Block::unit().quadratic(0.0).rest.try_into().unwrap();
    assert!(is_valid_quadratic(nodes) && !is_valid_quadratic(nodes.map(|p| -p)));
    for (edge, ends) in MID_EDGES.into_iter().enumerate() {
        for (way, valid) in [(0.24, false), (0.26, true), (0.74, true), (0.76, false)] {
            let mut nodes = nodes;
            nodes[4 + edge] = nodes[ends[0]].lerp(nodes[ends[1]], way);
            assert_eq!(is_valid_quadratic(nodes), valid);
        }
    }
    let mut lost = nodes;
    lost[7].y = f64::NAN;
    assert!(!is_valid_quadratic(lost) && !is_valid_quadratic([DVec3::ONE; 10]));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn derivatives_match_finite_differences(
        model in model(), deformation in deformation(), displacement in nodal(0.005),
        direction in nodal(1.0),
    ) {
        const STEP: f64 = 1e-7;
        let (block, solid) = curved(model);
        let start = mapped(deformation, &block.rest);
        let at = |step| solid.gradient(&start, &moved(&displacement, step, &direction));
        let (behind, (energy, gradient), ahead) = (at(-STEP), at(0.0), at(STEP));
        let slope = (ahead.0 - behind.0) / (2.0 * STEP);
        prop_assert!((slope - dot(&gradient, &direction)).abs() < 1e-7 * (1.0 + energy));

        let image = product(&solid.tangent(&start, &displacement, false), &direction);
        let error = distance(&ahead.1, &moved(&behind.1, 2.0 * STEP, &image)) / (2.0 * STEP);
        prop_assert!(error < 1e-7 * dot(&image, &image).sqrt());
    }

    #[test]
    fn projected_tangents_are_semi_definite(model in model(), displacement in nodal(0.8)) {
        let (block, solid) = curved(model);
        let hessian = solid.hessian(&block.start, &displacement, true);
        prop_assert!(hessian.is_definite(1e-13 * hessian.size()));
    }

    #[test]
    fn rest_is_free_of_stress_and_needs_no_projection(model in model(), turn in rotation()) {
        let (block, solid) = curved(model);
        check_rest(&block, &solid, turn)?;
    }

    #[test]
    fn results_turn_with_the_mesh(
        model in model(), displacement in nodal(0.03), turn in rotation(),
    ) {
        let (block, solid) = curved(model);
        let (energy, gradient) = solid.gradient(&block.start, &displacement);
        let turned = solid.gradient(&mapped(turn, &block.start), &mapped(turn, &displacement));
        let tolerance = 1e-12 * (1.0 + energy);
        prop_assert!((turned.0 - energy).abs() < tolerance);
        prop_assert!(distance(&turned.1, &mapped(turn, &gradient)) < tolerance);
    }

    #[test]
    fn damping_ignores_rigid_motion(model in model(), turn in rotation(), shift in vector(10.0)) {
        let (block, solid) = curved(model);
        let displacement: Vec<_> = block.start.iter().map(|&p| turn * p + shift - p).collect();
        let total = solid.gradient(&block.start, &displacement).0;
        let energy = solid.energy(&block.start);
        prop_assert!((total - energy).abs() < 1e-12 * energy);
    }

    /// With straight edges, a linear field is the same on either order of element.
    #[test]
    fn a_uniform_motion_is_that_of_linear_elements(
        model in model(), before in deformation(), after in deformation(),
    ) {
        let of = |element| ElementMaterial { lambda: 1.5, ..varied(element) };
        let [linear, quadratic] = [Block::new(2), Block::new(2).quadratic(0.0)].map(|block| {
            let [start, displacement] = [before, after - before].map(|m| mapped(m, &block.rest));
            Solid::new(block.elements(), model, of).gradient(&start, &displacement).0
        });
        prop_assert!((linear - quadratic).abs() < 1e-12 * (1.0 + linear));
    }

    /// The virial theorem. The rule is exact for it on an element that ends up straight.
    #[test]
    fn stress_is_the_mean_that_balances_the_nodal_forces(
        model in model(), material in elastic(), strains in vector(0.3), turn in rotation(),
    ) {
        let [bent, straight] = [0.04, 0.0].map(|bulge| Block::new(2).quadratic(bulge).element(1));
        let solid = Solid::new(bent.elements(), model, |_| material);
        let end = mapped(turn * DMat3::from_diagonal(strains + 1.0), &straight.rest);
        let forces = solid.gradient(&end, &[DVec3::ZERO; 10]).1;
        let outer = |(&f, &p): (&DVec3, &DVec3)| DMat3::from_cols(f * p.x, f * p.y, f * p.z);
        let moment: DMat3 = forces.iter().zip(&end).map(outer).sum();
        let volume = Tetrahedra::new(&end, &[[0, 1, 2, 3]]).volumes()[0];
        prop_assert!(norm(moment - solid.stress(&end)[0] * volume) < 1e-12 * (1.0 + norm(moment)));
    }

    #[test]
    fn uniform_stress_is_exact_on_curved_elements_and_at_their_nodes(
        model in model(), material in elastic(), strains in vector(0.5), left in rotation(),
        right in rotation(),
    ) {
        const STEP: f64 = 1e-6;
        let block = Block::new(2).quadratic(0.04);
        let solid = Solid::new(block.elements(), model, |_| material);
        let stretches = strains + 1.0;
        let end = mapped(left * DMat3::from_diagonal(stretches) * right, &block.rest);
        let density = |stretches| guarded(model, material, stretches);
        let rise = |axis| density(stretches + STEP * axis) - density(stretches - STEP * axis);
        let slopes = DVec3::from_array(DVec3::AXES.map(rise)) / (2.0 * STEP);
        let principal = slopes * stretches / stretches.element_product();
        let expected = left * DMat3::from_diagonal(principal) * left.transpose();
        let mut at_nodes = solid.nodal_stress(&end);
        prop_assert_eq!(at_nodes.remove(8), DMat3::ZERO);
        for stress in solid.stress(&end).into_iter().chain(at_nodes) {
            prop_assert!(norm(stress - expected) < 1e-8 * (1.0 + norm(expected)));
        }
    }

    #[test]
    fn a_stiff_turned_mesh_far_away_keeps_its_digits(
        model in model(), ratio in prop::sample::select(vec![0.3, 0.499]),
        strains in vector(1e-11), turn in rotation(),
    ) {
        let (block, material) = (Block::new(3).quadratic(0.0), with_ratio(ratio, 1e13));
        let solid = Solid::new(block.elements(), model, |_| material);
        let (density, stress) = hooke(material, DMat3::from_diagonal(strains));
        let end = mapped(turn * DMat3::from_diagonal(strains + 1.0), &block.rest);
        let away = DVec3::new(1e6, -2e6, 3e6);
        let start: Vec<_> = end.iter().map(|&p| p + away).collect();
        let displacement: Vec<_> = end.iter().map(|&p| p - (p + away - away)).collect();

        let (energy, forces) = solid.gradient(&start, &displacement);
        let volume: f64 = solid.elements.volumes().iter().sum();
        prop_assert!((energy / volume - density).abs() < 2e-15 * norm(stress));
        let (noise, middle) = (1e-14 * (material.lambda + material.mu), 13);
        prop_assert!(forces[middle].length() < noise);
        for found in solid.stress(&end) {
            prop_assert!(norm(found - turn * stress * turn.transpose()) < noise);
        }
    }

    #[test]
    fn degenerate_shapes_give_finite_results(model in model(), deformation in degenerate()) {
        let (block, solid) = curved(model);
        let start = mapped(deformation, &block.rest);
        let (energy, gradient) = solid.gradient(&start, &block.displacement);
        prop_assert!(energy.is_finite() && gradient.iter().all(|entry| entry.is_finite()));
        let stress = [solid.stress(&start), solid.nodal_stress(&start)].concat();
        prop_assert!(stress.iter().all(DMat3::is_finite));
    }
}
