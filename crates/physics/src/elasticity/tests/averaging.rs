//! The averaged volume term, on meshes: a lone element is its own average.

use super::closed_forms::{guard, guarded, hooke};
use super::*;

pub fn with_ratio(ratio: f64, young: f64) -> ElementMaterial {
    ElementMaterial {
        lambda: young * ratio / ((1.0 + ratio) * (1.0 - 2.0 * ratio)),
        mu: young / (2.0 * (1.0 + ratio)),
        damping_time: 0.0,
    }
}

/// A model and a Poisson's ratio, for no share, a part or all; without one, a mixture.
fn solid() -> impl Strategy<Value = (MaterialModel, Option<f64>)> {
    let ratios = vec![Some(0.3), Some(0.42), Some(0.49), None];
    (model(), prop::sample::select(ratios))
}

fn build((model, ratio): (MaterialModel, Option<f64>)) -> (Block, Solid) {
    let block = Block::new(3);
    let of = |element| ratio.map_or(varied(element), |ratio| with_ratio(ratio, 1.0));
    let solid = Solid::new(block.elements(), model, of);
    (block, solid)
}

fn nodal(reach: f64) -> impl Strategy<Value = Vec<DVec3>> {
    prop::collection::vec(vector(reach), Block::new(3).rest.len())
}

pub fn mapped(matrix: DMat3, field: &[DVec3]) -> Vec<DVec3> {
    field.iter().map(|&entry| matrix * entry).collect()
}

pub fn moved(field: &[DVec3], step: f64, direction: &[DVec3]) -> Vec<DVec3> {
    field
        .iter()
        .zip(direction)
        .map(|(a, b)| a + step * b)
        .collect()
}

fn compact(tangent: &Tangent) -> Dense {
    let matrix = tangent.compact();
    Dense::of(matrix.pattern().size(), |x, sum| {
        matrix.multiply_add(x, sum)
    })
}

#[test]
fn the_share_is_a_smooth_step_in_poissons_ratio() {
    let elements = Block::new(2).elements();
    for young in (0..300).map(|power| 1.11_f64.powi(power)) {
        let share = |ratio| with_ratio(ratio, young).averaged_share();
        assert_eq!([-0.5, 0.0, 0.4].map(share), [0.0; 3]);
        assert!((share(0.41) - 0.104).abs() < 1e-12 && (share(0.425) - 0.5).abs() < 1e-12);
        assert!(1.0 - share(0.45) < 1e-15 && share(0.499) == 1.0);
        let materials = |ratio| elements.materials(MODELS[0], |_| with_ratio(ratio, young));
        assert!(!materials(0.4).is_averaged() && materials(0.401).is_averaged());
    }
}

#[test]
fn energy_is_that_of_the_elements_and_of_the_nodes() {
    let block = Block::new(8);
    for model in MODELS {
        let (mut expected, mut sums) = (0.0, vec![(0.0, 0.0); block.rest.len()]);
        for (index, tet) in block.tets.iter().enumerate() {
            let [rest, start] = [&block.rest, &block.start].map(|x| tet.map(|n| x[n as usize]));
            let single = Tetrahedra::new(&rest, &[[0, 1, 2, 3]]);
            let energy = |lambda| {
                let material = ElementMaterial {
                    lambda,
                    ..varied(index)
                };
                let barrier = guard(model, material, dilation(model, rest, start) + 1.0);
                single.strain_energy(&single.materials(model, |_| material), &start)
                    - barrier * single.volumes()[0]
            };
            // Without a share, the energy grows by `V j^2 / 2` for each unit of `lambda`.
            let (volume, growth) = (single.volumes()[0], energy(1.0) - energy(0.0));
            let dilation = dilation(model, rest, start);
            assert!((growth - volume * dilation * dilation / 2.0).abs() < 1e-9);
            let averaged = varied(index).averaged_share() * varied(index).lambda;
            expected += energy(0.0) + (varied(index).lambda - averaged) * growth;
            expected += volume * guard(model, varied(index), dilation + 1.0);
            for &node in tet {
                sums[node as usize].0 += volume * averaged / 4.0;
                sums[node as usize].1 += volume * averaged / 4.0 * dilation;
            }
        }
        let weighted = sums.iter().filter(|(weight, _)| *weight > 0.0);
        expected += weighted
            .map(|(weight, sum)| sum * sum / (2.0 * weight))
            .sum::<f64>();
        let solid = Solid::new(block.elements(), model, varied);
        let still = vec![DVec3::ZERO; block.rest.len()];
        for energy in [
            solid.energy(&block.start),
            solid.gradient(&block.start, &still).0,
        ] {
            assert!((energy - expected).abs() < 1e-11 * expected);
        }
    }
}

/// One element's `j`. The singular values are roots of a cubic, so no decomposition is shared.
fn dilation(model: MaterialModel, rest: [DVec3; 4], end: [DVec3; 4]) -> f64 {
    let edges = |[o, a, b, c]: [DVec3; 4]| DMat3::from_cols(a - o, b - o, c - o);
    let deformation = edges(end) * edges(rest).inverse();
    let volume = deformation.determinant();
    if model == MaterialModel::NeoHookean {
        return volume - 1.0;
    }
    let mean = norm(deformation).powi(2) / 3.0;
    let deviator = deformation.transpose() * deformation - mean * DMat3::IDENTITY;
    let radius = norm(deviator) / 6.0_f64.sqrt();
    let angle = (deviator.determinant() / (2.0 * radius.powi(3))).acos();
    let [large, middle] = [0.0, -std::f64::consts::TAU]
        .map(|turn| (mean + 2.0 * radius * ((angle + turn) / 3.0).cos()).sqrt());
    large + middle + volume / (large * middle) - 3.0
}

#[test]
fn a_tangent_follows_a_change_of_material() {
    let block = Block::new(3);
    let (elements, motion) = (block.elements(), motion(&block.start, &block.displacement));
    let (mut tangent, scratch) = (Tangent::new(&elements), &mut Scratch::default());
    assert_eq!(tangent.compact().pattern(), elements.pattern());
    for ratio in [0.49, 0.3, 0.42] {
        let solid = Solid::new(block.elements(), MODELS[0], |_| with_ratio(ratio, 1.0));
        elements.tangent(&solid.materials, motion, true, &mut tangent, scratch);
        elements.compact(&solid.materials, motion, true, &mut tangent, scratch);
        let fresh = solid.tangent(&block.start, &block.displacement, true);
        assert_eq!(product(&tangent, &block.rest), product(&fresh, &block.rest));
        assert_eq!(tangent.compact().blocks(), fresh.compact().blocks());
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn derivatives_match_finite_differences(
        case in solid(), displacement in nodal(0.1), direction in nodal(1.0),
    ) {
        const STEP: f64 = 1e-6;
        let (block, solid) = build(case);
        let at = |step| solid.gradient(&block.start, &moved(&displacement, step, &direction));
        let (behind, (energy, gradient), ahead) = (at(-STEP), at(0.0), at(STEP));
        let slope = (ahead.0 - behind.0) / (2.0 * STEP);
        prop_assert!((slope - dot(&gradient, &direction)).abs() < 1e-7 * (1.0 + energy));

        let image = product(&solid.tangent(&block.start, &displacement, false), &direction);
        let error = distance(&ahead.1, &moved(&behind.1, 2.0 * STEP, &image)) / (2.0 * STEP);
        prop_assert!(error < 1e-7 * dot(&image, &image).sqrt());
    }

    /// On both sides of the volume below which an element is guarded against collapse.
    #[test]
    fn the_guard_against_collapse_has_its_energy_and_derivatives(
        volume in prop_oneof![-0.5..0.49, 0.0499..0.0501, 0.4999..0.5001, 0.51..0.7],
        ratio in prop::sample::select(vec![0.0, 0.42, 0.49]), turn in rotation(),
        direction in field(1.0),
    ) {
        const STEP: f64 = 1e-8;
        let (material, stretches) = (with_ratio(ratio, 1.0), DVec3::new(1.25, 0.8, volume));
        let solid = Solid::element(MaterialModel::NeoHookean, material);
        let start = deformed(turn * DMat3::from_diagonal(stretches));
        let density = guarded(MaterialModel::NeoHookean, material, stretches);
        let expected = density * solid.elements.volumes()[0];
        prop_assert!((solid.energy(&start) - expected).abs() < 1e-13 * expected);

        let at = |step| solid.gradient(&start, &moved(&STILL, step, &direction));
        let (behind, (energy, gradient), ahead) = (at(-STEP), at(0.0), at(STEP));
        let slope = (ahead.0 - behind.0) / (2.0 * STEP);
        prop_assert!((slope - dot(&gradient, &direction)).abs() < 1e-6 * energy);
        let [exact, projected] = [false, true].map(|flag| solid.hessian(&start, &STILL, flag));
        let predicted = moved(&behind.1, 2.0 * STEP, &exact.times(&direction));
        prop_assert!(distance(&ahead.1, &predicted) / (2.0 * STEP) < 1e-7 * exact.size());
        prop_assert!(projected.minus(&exact).is_definite(1e-13 * exact.size()));
    }

    #[test]
    fn projected_tangents_are_semi_definite(case in solid(), displacement in nodal(0.8)) {
        let (block, solid) = build(case);
        let hessian = solid.hessian(&block.start, &displacement, true);
        let compact = compact(&solid.tangent(&block.start, &displacement, true));
        prop_assert!(hessian.is_definite(1e-13 * hessian.size()));
        prop_assert!(compact.is_definite(1e-13 * compact.size()));
        prop_assert!(compact.minus(&hessian).is_definite(1e-13 * compact.size()));
        if !solid.materials.is_averaged() {
            prop_assert_eq!(hessian.minus(&compact).size(), 0.0);
        }
    }

    #[test]
    fn rest_is_free_of_stress_and_needs_no_projection(case in solid(), turn in rotation()) {
        let (block, solid) = build(case);
        check_rest(&block, &solid, turn)?;
    }

    #[test]
    fn no_rigid_motion_tells_the_compact_matrix_from_the_tangent(
        case in solid(), displacement in nodal(0.2), spin in vector(1.0), shift in vector(1.0),
        projected: bool,
    ) {
        let (block, solid) = build(case);
        let end = moved(&block.start, 1.0, &displacement);
        let rigid: Vec<_> = end.iter().map(|&p| spin.cross(p) + shift).collect();
        let tangent = solid.tangent(&block.start, &displacement, projected);
        let compact = compact(&tangent);
        let error = distance(&compact.times(&rigid), &product(&tangent, &rigid));
        prop_assert!(error < 1e-13 * compact.size());
    }

    /// Every element dilates alike, so averaging changes nothing.
    #[test]
    fn a_uniform_strain_finds_the_compact_matrix_exact(case in solid(), strains in vector(1.0)) {
        let (block, solid) = build(case);
        let still = mapped(DMat3::ZERO, &block.rest);
        let strained = mapped(DMat3::from_diagonal(strains), &block.rest);
        let tangent = solid.tangent(&block.rest, &still, false);
        let compact = compact(&tangent);
        let error = distance(&compact.times(&strained), &product(&tangent, &strained));
        prop_assert!(error < 1e-13 * compact.size());
    }

    #[test]
    fn results_turn_with_the_mesh(case in solid(), displacement in nodal(0.1), turn in rotation()) {
        let (block, solid) = build(case);
        let (energy, gradient) = solid.gradient(&block.start, &displacement);
        let turned = solid.gradient(&mapped(turn, &block.start), &mapped(turn, &displacement));
        let tolerance = 1e-12 * (1.0 + energy);
        prop_assert!((turned.0 - energy).abs() < tolerance);
        prop_assert!(distance(&turned.1, &mapped(turn, &gradient)) < tolerance);
    }

    /// The virial theorem: the moment of the nodal forces is the integral of the stress.
    #[test]
    fn stress_balances_the_nodal_forces(case in solid(), displacement in nodal(0.05)) {
        let (block, solid) = build(case);
        let end = moved(&block.start, 1.0, &displacement);
        let forces = solid.gradient(&end, &mapped(DMat3::ZERO, &end)).1;
        let outer = |(&f, &p): (&DVec3, &DVec3)| DMat3::from_cols(f * p.x, f * p.y, f * p.z);
        let moment: DMat3 = forces.iter().zip(&end).map(outer).sum();
        let (deformed, stress) = (Tetrahedra::new(&end, &block.tets), solid.stress(&end));
        let integral: DMat3 = stress.iter().zip(deformed.volumes()).map(|(&s, &v)| s * v).sum();
        prop_assert!(norm(moment - integral) < 1e-11 * (1.0 + norm(moment)));
    }

    #[test]
    fn uniform_strain_of_rubber_is_exact(
        model in model(), strains in vector(0.5), left in rotation(), right in rotation(),
    ) {
        const STEP: f64 = 1e-6;
        let (block, solid) = build((model, Some(0.49)));
        let stretches = strains + 1.0;
        let density = |stretches| guarded(model, with_ratio(0.49, 1.0), stretches);
        let end = mapped(left * DMat3::from_diagonal(stretches) * right, &block.rest);
        let expected = solid.elements.volumes().iter().sum::<f64>() * density(stretches);
        prop_assert!((solid.energy(&end) - expected).abs() < 1e-12 * (1.0 + expected));

        let rise = |axis| density(stretches + STEP * axis) - density(stretches - STEP * axis);
        let slopes = DVec3::from_array(DVec3::AXES.map(rise)) / (2.0 * STEP);
        let principal = slopes * stretches / stretches.element_product();
        let expected = left * DMat3::from_diagonal(principal) * left.transpose();
        for stress in solid.stress(&end) {
            prop_assert!(norm(stress - expected) < 1e-8 * (1.0 + norm(expected)));
        }
    }

    #[test]
    fn a_stiff_turned_mesh_keeps_its_digits(
        model in model(), strains in vector(1e-11), turn in rotation(),
    ) {
        let (block, material) = (Block::new(3), with_ratio(0.49, 1e13));
        let solid = Solid::new(block.elements(), model, |_| material);
        let (density, stress) = hooke(material, DMat3::from_diagonal(strains));
        let end = mapped(turn * DMat3::from_diagonal(strains + 1.0), &block.rest);
        let away = DVec3::new(1e6, -2e6, 3e6);
        let start: Vec<_> = end.iter().map(|&p| p + away).collect();
        let displacement: Vec<_> = end.iter().map(|&p| p - (p + away - away)).collect();

        let (energy, forces) = solid.gradient(&start, &displacement);
        let volume: f64 = solid.elements.volumes().iter().sum();
        prop_assert!((energy / volume - density).abs() < 2e-15 * norm(stress));
        let (noise, middle) = (1e-14 * material.lambda, 13);
        prop_assert!(forces[middle].length() < noise);
        for found in solid.stress(&end) {
            prop_assert!(norm(found - turn * stress * turn.transpose()) < noise);
        }
    }
}
