//! Quadratic elements in bending, where linear ones are stiff and lock.

use std::sync::Arc;

use pliant_linear::{Analysis, Cholesky, Workspace, minimum_degree};

use super::averaging::{mapped, moved, with_ratio};
use super::*;

/// Small enough for linear elasticity to hold, even against a large bulk modulus.
const CURVATURE: f64 = 1e-9;

/// A beam along x, of uneven elements with straight edges.
fn beam() -> Block {
    let mut block = Block::new(3);
    block.rest = mapped(DMat3::from_diagonal(DVec3::new(3.0, 0.5, 0.5)), &block.rest);
    block.rest.iter_mut().for_each(|p| *p -= 0.5);
    block.quadratic(0.0)
}

/// The displacement whose only stress is `xx = -E y` for each unit of curvature.
fn pure_bending(p: DVec3, ratio: f64) -> DVec3 {
    let sag = (p.x * p.x + ratio * (p.y * p.y - p.z * p.z)) / 2.0;
    DVec3::new(-p.x * p.y, sag, ratio * p.y * p.z)
}

/// The integral of `y^2` over the mesh.
fn second_moment(block: &Block) -> f64 {
    let volumes = Tetrahedra::new(&block.rest, &block.tets).volumes().to_vec();
    let of = |(tet, volume): (&[u32; 4], f64)| {
        let y = glam::DVec4::from_array(tet.map(|node| block.rest[node as usize].y));
        volume * (y.length_squared() + y.element_sum().powi(2)) / 20.0
    };
    block.tets.iter().zip(volumes).map(of).sum()
}

#[test]
fn pure_bending_is_exact_at_any_poissons_ratio() {
    let block = beam();
    for (model, ratio) in MODELS
        .iter()
        .flat_map(|&m| [(m, 0.0), (m, 0.3), (m, 0.499)])
    {
        let solid = Solid::new(block.elements(), model, |_| with_ratio(ratio, 1.0));
        let field: Vec<_> = block.rest.iter().map(|&p| pure_bending(p, ratio)).collect();
        let tangent = solid.tangent(&block.rest, &mapped(DMat3::ZERO, &field), false);
        let (forces, moment) = (product(&tangent, &field), second_moment(&block));
        assert!((dot(&forces, &field) / moment - 1.0).abs() < 1e-9);
        let middle = 13;
        assert!(forces[middle].length() < 1e-11);

        let end = moved(&block.rest, CURVATURE, &field);
        let energy = moment * CURVATURE * CURVATURE / 2.0;
        assert!((solid.energy(&end) / energy - 1.0).abs() < 1e-5);
        let (in_elements, at_nodes) = (solid.stress(&end), solid.nodal_stress(&end));
        let noise = 1e-14 / (1.0 - 2.0 * ratio);
        let is_right = |found: DMat3, y: f64| {
            norm(found - DMat3::from_diagonal(DVec3::X * (-CURVATURE * y))) < noise
        };
        for (element, tet) in block.tets.iter().enumerate() {
            let heights = tet.map(|node| block.rest[node as usize].y);
            assert!(is_right(
                in_elements[element],
                heights.iter().sum::<f64>() / 4.0
            ));
            for node in block.nodes(element) {
                assert!(is_right(at_nodes[node], block.rest[node].y));
            }
        }
    }
}

const LENGTH: f64 = 10.0;

/// A beam of unit section, two cells thick. Its nodes are moved by up to `unevenness` of a cell.
fn cantilever(unevenness: f64) -> Block {
    let place = |p: DVec3| {
        let inside = p.cmpgt(DVec3::ZERO) & p.cmplt(DVec3::new(2.0 * LENGTH, 2.0, 2.0));
        let shift = (DVec3::new(3.0, 5.0, 7.0) * (p.x + 2.0 * p.y + 4.0 * p.z)).map(f64::sin);
        DVec3::select(inside, p + unevenness * shift, p) / 2.0
    };
    Block::lattice(glam::uvec3(21, 3, 3), place).quadratic(0.0)
}

/// The displacement under a unit of force per volume along y, when clamped at `x = 0`, and the work
/// of that force.
fn sag(block: &Block, solid: &Solid) -> (Vec<DVec3>, f64) {
    let tangent = solid.tangent(&block.rest, &mapped(DMat3::ZERO, &block.rest), false);
    let (mut matrix, pattern) = (tangent.compact().clone(), solid.elements.pattern());
    let mut weights = vec![DVec3::ZERO; block.rest.len()];
    for (element, volume) in solid.elements.volumes().iter().enumerate() {
        for (local, node) in block.nodes(element).into_iter().enumerate() {
            weights[node].y += volume * if local < 4 { -0.05 } else { 0.2 };
        }
    }
    for (node, _) in (0..).zip(&block.rest).filter(|(_, p)| p.x == 0.0) {
        matrix.blocks_mut()[pattern.slot(node, node).unwrap()] += DMat3::IDENTITY * 1e20;
    }
    let analysis = Analysis::new(pattern.clone(), &minimum_degree(pattern));
    let (mut factor, workspace) = (Cholesky::new(Arc::new(analysis)), &mut Workspace::default());
    factor.factor(&matrix, workspace).unwrap();
    let mut sag = weights.clone();
    factor.solve(&mut sag, workspace);
    let work = dot(&sag, &weights);
    (sag, work)
}

/// Against Timoshenko's beam. That leaves out how the clamp stops the section from narrowing, which
/// is worth about 3% at the larger ratio.
#[test]
fn a_cantilever_does_not_lock() {
    let block = cantilever(0.0);
    for (ratio, least) in [(0.0, 0.995), (0.499, 0.9)] {
        let material = with_ratio(ratio, 1.0);
        let solid = Solid::new(block.elements(), MODELS[0], |_| material);
        let (bending, shear) = (0.6 * LENGTH.powi(5), 0.4 * LENGTH.powi(3) / material.mu);
        let share = sag(&block, &solid).1 / (bending + shear);
        assert!(least < share && share < 1.001, "{share}");
    }
}

#[test]
fn a_rubber_cantilever_has_the_bending_stress_at_its_nodes() {
    const LOAD: f64 = 1e-10;
    let block = cantilever(0.2);
    let solid = Solid::new(block.elements(), MODELS[0], |_| with_ratio(0.499, 1.0));
    let end = moved(&block.rest, LOAD, &sag(&block, &solid).0);
    let bending = |x: f64, y: f64| 6.0 * LOAD * (LENGTH - x).powi(2) * (0.5 - y);
    let nodes = block.rest.iter().zip(solid.nodal_stress(&end));
    let errors = nodes
        .filter(|(p, _)| p.x > 2.0)
        .map(|(p, stress)| (stress.x_axis.x - bending(p.x, p.y)).abs());
    let worst = errors.fold(0.0, f64::max) / bending(2.0, 0.0);
    assert!(worst < 0.05, "{worst}");
}
