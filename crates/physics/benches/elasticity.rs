//! The element kernels on one thread, with vector instructions and without, in turn.
//!
//! Run with `cargo bench -p pliant-physics --bench elasticity`. Each mesh is a damped cube of ten
//! cells a side, turned, and strained unevenly by about 10%. A time is the least of many.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Instant;

use glam::{DMat3, DVec3};
use pliant_physics::GridCells;
use pliant_physics::MaterialModel::{self, Corotated, NeoHookean};
use pliant_physics::elasticity::{
    ElementMaterial, Grid, GridTangent, Motion, Scratch, Tangent, Tetrahedra,
};

const SIDE: u32 = 11;
const STRIDES: [u32; 3] = [1, SIDE, SIDE * SIDE];
const REPEATS: usize = 100;
const MATERIAL: ElementMaterial = ElementMaterial {
    lambda: 1.5e6,
    mu: 1e6,
    damping_time: 0.01,
};

/// Finds the gradient, or else the tangent, which is projected or not.
type Kernels = Box<dyn FnMut(Option<bool>)>;

/// The nodes of the cube, and the first of each cell.
fn lattice() -> (Vec<DVec3>, Vec<u32>) {
    let place = |node: u32| glam::UVec3::from(STRIDES.map(|stride| node / stride % SIDE));
    let nodes = 0..SIDE.pow(3);
    let firsts = nodes
        .clone()
        .filter(|&node| place(node).max_element() < SIDE - 1);
    (
        nodes.map(|node| place(node).as_dvec3()).collect(),
        firsts.collect(),
    )
}

/// Where the nodes start, and how they move.
fn strained(rest: &[DVec3]) -> [Vec<DVec3>; 2] {
    let wave = |p: DVec3| DVec3::new(p.y + p.x, p.z - p.y, p.x + p.z).map(f64::sin);
    let turn = DMat3::from_rotation_y(1.0);
    [
        rest.iter().map(|&p| turn * (p + 0.1 * wave(p))).collect(),
        rest.iter().map(|&p| 0.01 * wave(2.0 * p)).collect(),
    ]
}

fn motion([start, displacement]: &[Vec<DVec3>; 2]) -> Motion<'_> {
    Motion {
        start,
        displacement,
        time_step: 0.01,
    }
}

fn tetrahedra(is_quadratic: bool, model: MaterialModel, is_scalar: bool) -> Kernels {
    let ((mut rest, firsts), [x, y, z]) = (lattice(), STRIDES);
    let paths = [[x, y], [x, z], [y, x], [y, z], [z, x], [z, y]];
    let split = |node| paths.map(|[a, b]| [node, node + a, node + a + b, node + x + y + z]);
    let tets = Vec::from_iter(firsts.into_iter().flat_map(split));
    let mut elements = if is_quadratic {
        let mid_nodes = split_edges(&mut rest, &tets);
        Tetrahedra::quadratic(&rest, &tets, &mid_nodes)
    } else {
        Tetrahedra::new(&rest, &tets)
    };
    if is_scalar {
        elements = elements.without_vector_instructions();
    }
    let (materials, fields) = (elements.materials(model, |_| MATERIAL), strained(&rest));
    let (mut tangent, mut scratch) = (Tangent::new(&elements), Scratch::default());
    Box::new(move |projected| match projected {
        Some(projected) => elements.tangent(
            &materials,
            motion(&fields),
            projected,
            &mut tangent,
            &mut scratch,
        ),
        None => {
            _ = black_box(elements.gradient(&materials, motion(&fields), &mut rest, &mut scratch))
        }
    })
}

fn grid(model: MaterialModel, is_scalar: bool) -> Kernels {
    let (mut rest, firsts) = lattice();
    let offset = |corner: usize| {
        (0..3)
            .map(|axis| STRIDES[axis] * (corner as u32 >> axis & 1))
            .sum::<u32>()
    };
    let cells = GridCells {
        fill: vec![1.0; firsts.len()],
        cells: Vec::from_iter(
            firsts
                .iter()
                .map(|first| std::array::from_fn(|at| first + offset(at))),
        ),
        centroids: Vec::new(),
        size: 1.0,
    };
    let mut grid = Grid::new(&rest, &cells);
    if is_scalar {
        grid = grid.without_vector_instructions();
    }
    let (materials, fields) = (grid.materials(model, |_| MATERIAL), strained(&rest));
    let (mut tangent, mut scratch) = (GridTangent::default(), Scratch::default());
    Box::new(move |projected| match projected {
        Some(projected) => grid.tangent(&materials, motion(&fields), projected, &mut tangent),
        None => _ = black_box(grid.gradient(&materials, motion(&fields), &mut rest, &mut scratch)),
    })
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

fn main() {
    println!("| Element | Model | Gradient | Hessian | Projected Hessian |\n|---|---|---|---|---|");
    for (element, count) in [("linear", 6e3), ("quadratic", 6e3), ("grid", 1e3)] {
        for model in [NeoHookean, Corotated] {
            let mut both = [false, true].map(|is_scalar| match element {
                "grid" => grid(model, is_scalar),
                _ => tetrahedra(element == "quadratic", model, is_scalar),
            });
            print!("| {element} | {model:?} |");
            for kernel in [None, Some(false), Some(true)] {
                let mut least = [f64::INFINITY; 2];
                for which in (0..2 * REPEATS).map(|turn| turn % 2) {
                    let start = Instant::now();
                    both[which](kernel);
                    least[which] = least[which].min(start.elapsed().as_secs_f64());
                }
                print!(
                    " {:.1} ({:.0} ns) |",
                    least[1] / least[0],
                    1e9 * least[0] / count
                );
            }
            println!();
        }
    }
}
