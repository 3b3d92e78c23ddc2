//! Volumes, the mass matrix and the nodes' stiffness, against closed forms.

use super::averaging::{mapped, with_ratio};
use super::*;

fn mass(elements: &Tetrahedra, a: usize, b: usize) -> f64 {
    let slot = elements.pattern().slot(a.min(b) as u32, a.max(b) as u32);
    slot.map_or(0.0, |slot| elements.mass_matrix().unwrap()[slot])
}

/// The corners that a node lies between; twice the same for a corner.
fn ends(node: usize) -> [usize; 2] {
    (node.checked_sub(4)).map_or([node; 2], |edge| MID_EDGES[edge])
}

/// A product of barycentric coordinates, as a factor and their powers.
type Term = (f64, [u32; 4]);

fn term(factor: f64, coordinates: &[usize]) -> Term {
    let power = |corner| coordinates.iter().filter(|&&c| c == corner).count() as u32;
    (factor, std::array::from_fn(power))
}

fn times(left: &[Term], right: &[Term]) -> Vec<Term> {
    let product = |(a, p): Term, (b, q): Term| (a * b, std::array::from_fn(|i| p[i] + q[i]));
    let row = |&a: &Term| right.iter().map(move |&b| product(a, b));
    left.iter().flat_map(row).collect()
}

/// Over the unit tetrahedron.
fn integral(terms: &[Term]) -> f64 {
    let factorial = |n: u32| (1..=n).map(f64::from).product::<f64>();
    let of = |(factor, powers): &Term| {
        let above: f64 = powers.map(factorial).iter().product();
        factor * above / factorial(powers.iter().sum::<u32>() + 3)
    };
    terms.iter().map(of).sum()
}

fn shape_function(node: usize) -> Vec<Term> {
    match node {
        0..4 => vec![term(2.0, &[node, node]), term(-1.0, &[node])],
        _ => vec![term(4.0, &ends(node))],
    }
}

#[test]
fn linear_elements_have_no_mass_matrix() {
    assert_eq!(Block::new(2).elements().mass_matrix(), None);
}

#[test]
fn a_straight_element_has_the_textbook_mass() {
    let block = Block::new(2).quadratic(0.0).element(2);
    let elements = block.elements();
    let volume = Tetrahedra::new(&block.rest, &block.tets).volumes()[0];
    assert!((elements.volumes()[0] - volume).abs() < 1e-15);
    for (a, b) in (0..10).flat_map(|b| (0..=b).map(move |a| (a, b))) {
        let touch = ends(a).iter().any(|end| ends(b).contains(end));
        let [same, touching, apart] = match (a, b) {
            (_, 0..4) => [6.0, 1.0, 1.0],
            (0..4, _) => [-4.0, -4.0, -6.0],
            _ => [32.0, 16.0, 8.0],
        };
        let other = if touch { touching } else { apart };
        let expected = if a == b { same } else { other };
        assert!((mass(&elements, a, b) * 420.0 / volume - expected).abs() < 1e-12);
    }
}

/// Each coordinate `x` goes to `x + c x^2`, so `det J` is a full cubic.
#[test]
fn a_curved_element_has_its_exact_mass() {
    let bend = DVec3::new(0.5, -0.3, 0.8);
    let mut block = Block::unit().quadratic(0.0);
    block.rest.iter_mut().for_each(|p| *p += bend * *p * *p);
    let elements = block.elements();
    let [x, y, z] = [0, 1, 2].map(|i| [term(1.0, &[]), term(2.0 * bend[i], &[i + 1])]);
    let determinant = times(&times(&x, &y), &z);
    assert!((elements.volumes()[0] - integral(&determinant)).abs() < 1e-15);
    for (a, b) in (0..100).map(|pair| (pair / 10, pair % 10)) {
        let product = times(&shape_function(a), &shape_function(b));
        let expected = integral(&times(&product, &determinant));
        assert!((mass(&elements, a, b) - expected).abs() < 1e-16);
    }
}

#[test]
fn the_mass_of_a_mesh_is_that_of_its_elements() {
    let block = Block::new(3).quadratic(0.04);
    let (elements, size) = (block.elements(), block.rest.len());
    let mut expected = vec![0.0; size * size];
    for index in 0..block.tets.len() {
        let (single, nodes) = (block.element(index).elements(), block.nodes(index));
        for (a, b) in (0..100).map(|pair| (pair / 10, pair % 10)) {
            expected[nodes[a] * size + nodes[b]] += mass(&single, a, b);
        }
    }
    for (pair, expected) in expected.iter().enumerate() {
        assert!((mass(&elements, pair / size, pair % size) - expected).abs() < 1e-16);
    }
    let volume: f64 = elements.volumes().iter().sum();
    assert!((expected.iter().sum::<f64>() - volume).abs() < 1e-12);
}

/// At rest, a diagonal block of the Hessian has the trace `(lambda + 4 mu) |grad N|^2`.
#[test]
fn nodal_stiffness_is_the_trace_of_hookes_stiffness() {
    for block in [Block::new(3), Block::new(3).quadratic(0.04)] {
        let material = with_ratio(0.3, 1.0);
        let solid = Solid::new(block.elements(), MODELS[0], |_| material);
        let tangent = solid.tangent(&block.rest, &mapped(DMat3::ZERO, &block.rest), false);
        let stiffness = solid.elements.nodal_stiffness();
        assert_eq!(stiffness.len(), block.rest.len());
        for (node, found) in stiffness.into_iter().enumerate() {
            let own = tangent.compact().diagonal(node);
            let trace = own.x_axis.x + own.y_axis.y + own.z_axis.z;
            assert!((found * (material.lambda + 4.0 * material.mu) - trace).abs() < 1e-12);
        }
    }
}

#[test]
fn linear_elements_give_their_nodes_the_mean_stress_by_volume() {
    let block = Block::new(8);
    let solid = Solid::new(block.elements(), MODELS[0], varied);
    let (stress, volumes) = (solid.stress(&block.start), solid.elements.volumes());
    for (node, found) in (0..).zip(solid.nodal_stress(&block.start)) {
        let around = || (0..stress.len()).filter(|&e| block.tets[e].contains(&node));
        let volume: f64 = around().map(|e| volumes[e]).sum();
        let mean: DMat3 = around().map(|e| stress[e] * (volumes[e] / volume)).sum();
        assert!(norm(found - mean) <= 1e-12 * norm(mean));
    }
}
