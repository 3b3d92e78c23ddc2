//! The element kernels on one thread, with vector instructions and without.
//!
//! Run with `cargo bench -p pliant-physics --bench elasticity`. An item is an element.

use std::collections::BTreeMap;

use divan::{Bencher, counter::ItemsCount};
use glam::{DMat3, DVec3};
use pliant_physics::MaterialModel::{self, Corotated, NeoHookean};
use pliant_physics::elasticity::{
    ElementMaterial, Materials, Motion, Scratch, Tangent, Tetrahedra,
};

#[derive(Clone, Copy, Debug)]
enum Instructions {
    Vector,
    Scalar,
}

#[derive(Clone, Copy, Debug)]
enum Order {
    Linear,
    Quadratic,
}

/// The number is Poisson's ratio: at 0.49 the volume term of linear elements is averaged at nodes.
type Case = (Order, MaterialModel, f64, Instructions);

const CASES: [Case; 10] = [
    (Order::Linear, NeoHookean, 0.3, Instructions::Vector),
    (Order::Linear, NeoHookean, 0.3, Instructions::Scalar),
    (Order::Linear, NeoHookean, 0.49, Instructions::Vector),
    (Order::Linear, Corotated, 0.3, Instructions::Vector),
    (Order::Linear, Corotated, 0.3, Instructions::Scalar),
    (Order::Linear, Corotated, 0.49, Instructions::Vector),
    (Order::Quadratic, NeoHookean, 0.3, Instructions::Vector),
    (Order::Quadratic, NeoHookean, 0.3, Instructions::Scalar),
    (Order::Quadratic, Corotated, 0.3, Instructions::Vector),
    (Order::Quadratic, Corotated, 0.3, Instructions::Scalar),
];

/// A damped cube of 6,000 elements, turned, and strained unevenly by about 10%.
struct Cube {
    elements: Tetrahedra,
    materials: Materials,
    start: Vec<DVec3>,
    displacement: Vec<DVec3>,
}

impl Cube {
    fn new((order, model, ratio, instructions): Case) -> Self {
        const SIDE: u32 = 11;
        let [x, y, z] = [1, SIDE, SIDE * SIDE];
        let lattice = |node| glam::uvec3(node % SIDE, node / y % SIDE, node / z);
        let mut rest: Vec<_> = (0..SIDE * z).map(|node| lattice(node).as_dvec3()).collect();
        let paths = [[x, y], [x, z], [y, x], [y, z], [z, x], [z, y]];
        let tets: Vec<_> = (0..SIDE * z)
            .filter(|&node| lattice(node).max_element() < SIDE - 1)
            .flat_map(|node| paths.map(|[a, b]| [node, node + a, node + a + b, node + x + y + z]))
            .collect();
        let elements = match order {
            Order::Linear => Tetrahedra::new(&rest, &tets),
            Order::Quadratic => {
                let mid_nodes = split_edges(&mut rest, &tets);
                Tetrahedra::quadratic(&rest, &tets, &mid_nodes)
            }
        };
        let elements = match instructions {
            Instructions::Vector => elements,
            Instructions::Scalar => elements.without_vector_instructions(),
        };
        let materials = elements.materials(model, |_| ElementMaterial {
            lambda: 2e6 * ratio / (1.0 - 2.0 * ratio),
            mu: 1e6,
            damping_time: 0.01,
        });
        let wave = |p: DVec3| DVec3::new(p.y + p.x, p.z - p.y, p.x + p.z).map(f64::sin);
        let turn = DMat3::from_rotation_y(1.0);
        Self {
            elements,
            materials,
            start: rest.iter().map(|&p| turn * (p + 0.1 * wave(p))).collect(),
            displacement: rest.iter().map(|&p| 0.01 * wave(2.0 * p)).collect(),
        }
    }

    fn motion(&self) -> Motion<'_> {
        Motion {
            start: &self.start,
            displacement: &self.displacement,
            time_step: 0.01,
        }
    }
}

/// Adds a node in the middle of every edge, and returns those of each element.
fn split_edges(rest: &mut Vec<DVec3>, tets: &[[u32; 4]]) -> Vec<[u32; 6]> {
    let mut known = BTreeMap::new();
    let mut middle = |[a, b]: [u32; 2]| {
        *known.entry([a.min(b), a.max(b)]).or_insert_with(|| {
            rest.push(rest[a as usize].midpoint(rest[b as usize]));
            rest.len() as u32 - 1
        })
    };
    let edges = |&[a, b, c, d]: &[u32; 4]| [[a, b], [b, c], [a, c], [a, d], [b, d], [c, d]];
    tets.iter().map(|tet| edges(tet).map(&mut middle)).collect()
}

#[divan::bench(args = CASES)]
fn gradient(bencher: Bencher, case: Case) {
    let cube = Cube::new(case);
    let (elements, materials) = (&cube.elements, &cube.materials);
    let mut gradient = vec![DVec3::ZERO; cube.start.len()];
    let mut scratch = Scratch::default();
    bencher
        .counter(ItemsCount::new(elements.len()))
        .bench_local(|| elements.gradient(materials, cube.motion(), &mut gradient, &mut scratch));
}

#[divan::bench(args = CASES)]
fn exact_tangent(bencher: Bencher, case: Case) {
    tangent(bencher, case, false);
}

#[divan::bench(args = CASES)]
fn projected_tangent(bencher: Bencher, case: Case) {
    tangent(bencher, case, true);
}

fn tangent(bencher: Bencher, case: Case, projected: bool) {
    let cube = Cube::new(case);
    let (elements, materials, motion) = (&cube.elements, &cube.materials, cube.motion());
    let mut tangent = Tangent::new(elements);
    let mut scratch = Scratch::default();
    bencher
        .counter(ItemsCount::new(elements.len()))
        .bench_local(|| elements.tangent(materials, motion, projected, &mut tangent, &mut scratch));
}

fn main() -> Result<(), rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    divan::main();
    Ok(())
}
