//! The volumes and the consistent mass of ten-node tetrahedra, exact also where they are curved.
//!
//! The integrand `N_a N_b det J` has degree seven. A cube is collapsed onto the tetrahedron, which
//! adds two degrees, and five Gauss-Legendre points along each of its axes integrate degree nine.

use glam::DVec3;
use pliant_linear::Pattern;

use super::layout::slot_of;
use super::shape_functions::{PAIRS, Shape, values};

/// Each element's volume, and the integral of its `density` times `N_a N_b` for each slot of the pattern.
pub fn integrate(
    rest: &[DVec3],
    tets: &[[u32; 10]],
    pattern: &Pattern,
    density: impl Fn(usize) -> f64,
) -> (Vec<f64>, Vec<f64>) {
    let products = |at| {
        let values = values(at);
        PAIRS.map(|[a, b]| values[a] * values[b])
    };
    let rule: Vec<_> = (rule().map(|(at, weight)| (at, weight, products(at)))).collect();
    let (mut volumes, mut matrix) = (Vec::new(), vec![0.0; pattern.columns().len()]);
    for (element, tet) in tets.iter().enumerate() {
        let shape = Shape::new(&tet.map(|node| rest[node as usize]));
        let (mut volume, mut masses) = (0.0, [0.0; PAIRS.len()]);
        for (at, weight, products) in &rule {
            let part = weight * shape.jacobian(*at).determinant().abs();
            volume += part;
            for (mass, product) in masses.iter_mut().zip(products) {
                *mass += part * product;
            }
        }
        volumes.push(volume);
        for (mass, [a, b]) in masses.into_iter().zip(PAIRS) {
            matrix[slot_of(pattern, tet[a], tet[b]) as usize] += mass * density(element);
        }
    }
    (volumes, matrix)
}

/// Barycentric coordinates, and weights that sum to a sixth.
fn rule() -> impl Iterator<Item = ([f64; 4], f64)> {
    let line = gauss_legendre();
    (0..125).map(move |index| {
        let [(x, u), (y, v), (z, w)] = [index / 25, index / 5 % 5, index % 5].map(|i| line[i]);
        let (square, side) = (1.0 - x, (1.0 - x) * (1.0 - y));
        let at = [side * (1.0 - z), x, square * y, side * z];
        (at, u * v * w * square * side)
    })
}

/// Places from zero to one, and their weights.
fn gauss_legendre() -> [(f64, f64); 5] {
    let [inner, outer] = [-1.0, 1.0].map(|sign| {
        let offset = (5.0 + sign * 2.0 * (10.0_f64 / 7.0).sqrt()).sqrt() / 6.0;
        let weight = (322.0 - sign * 13.0 * 70.0_f64.sqrt()) / 1800.0;
        [(0.5 - offset, weight), (0.5 + offset, weight)]
    });
    [outer[0], inner[0], (0.5, 64.0 / 225.0), inner[1], outer[1]]
}
