//! A whole mesh: against its elements one by one, across instruction sets and across threads.

use super::*;

/// A block of several chunks that ends in a part of a batch, crumpled more and more along x until
/// elements invert. Its last node belongs to no element.
struct Block {
    rest: Vec<DVec3>,
    tets: Vec<[u32; 4]>,
    start: Vec<DVec3>,
    displacement: Vec<DVec3>,
}

impl Block {
    fn new() -> Self {
        const SIDE: u32 = 8;
        let [x, y, z] = [1, SIDE, SIDE * SIDE];
        let lattice = |node| glam::uvec3(node % SIDE, node / y % SIDE, node / z);
        let wave = |p: DVec3| DVec3::new(p.y + p.x, p.z - p.y, p.x + p.z).map(f64::sin);
        let points = (0..=SIDE * z).map(|node| lattice(node).as_dvec3());
        let rest: Vec<_> = points.map(|p| p + 0.1 * wave(p)).collect();
        let paths = [[x, y], [x, z], [y, x], [y, z], [z, x], [z, y]];
        let tets = (0..SIDE * z)
            .filter(|&node| lattice(node).max_element() < SIDE - 1)
            .flat_map(|node| paths.map(|[a, b]| [node + a, node, node + a + b, node + x + y + z]))
            .collect();
        Self {
            start: rest
                .iter()
                .map(|&p| p + p.x / 9.0 * wave(p * 2.0))
                .collect(),
            displacement: rest.iter().map(|&p| 0.02 * wave(p * 3.0)).collect(),
            rest,
            tets,
        }
    }

    fn elements(&self) -> Tetrahedra {
        Tetrahedra::new(&self.rest, &self.tets)
    }

    fn evaluate(&self, solid: &Solid) -> (f64, Vec<DVec3>, [BlockMatrix; 2]) {
        let (energy, gradient) = solid.gradient(&self.start, &self.displacement);
        let hessian = |projected| solid.hessian(&self.start, &self.displacement, projected);
        (energy, gradient, [false, true].map(hessian))
    }
}

fn varied(element: usize) -> ElementMaterial {
    ElementMaterial {
        lambda: (element % 7) as f64,
        mu: (1 + element % 5) as f64,
        damping_time: (element % 3) as f64 * TIME_STEP,
    }
}

#[test]
fn a_mesh_is_the_sum_of_its_elements() {
    let block = Block::new();
    for model in MODELS {
        let solid = Solid::new(block.elements(), model, varied);
        let (mut energy, mut gradient, [hessian, _]) = block.evaluate(&solid);
        let mut image = product(&hessian, &block.displacement);
        let stress = solid.stress(&block.start);
        let (scale, mut inverted) = (energy, 0);
        for (index, tet) in block.tets.iter().enumerate() {
            let [rest, start, displacement] = [&block.rest, &block.start, &block.displacement]
                .map(|field| tet.map(|node| field[node as usize]));
            let single = Solid::new(Tetrahedra::new(&rest, &[[0, 1, 2, 3]]), model, |_| {
                varied(index)
            });
            let (own_energy, own_gradient) = single.gradient(&start, &displacement);
            let own_image = product(&single.hessian(&start, &displacement, false), &displacement);
            energy -= own_energy;
            for (corner, &node) in tet.iter().enumerate() {
                gradient[node as usize] -= own_gradient[corner];
                image[node as usize] -= own_image[corner];
            }
            inverted += single.elements.inverted(&start);
            assert_eq!(
                single.elements.volumes()[0],
                solid.elements.volumes()[index]
            );
            assert!(
                norm(single.stress(&start)[0] - stress[index]) < 1e-9 * (1.0 + norm(stress[index]))
            );
        }
        assert!(energy.abs() < 1e-13 * scale);
        assert!(dot(&gradient, &gradient).sqrt() < 1e-13 * scale);
        assert!(dot(&image, &image).sqrt() < 1e-13 * scale);
        assert!(inverted > 0);
        assert_eq!(solid.elements.inverted(&block.start), inverted);
    }
}

#[test]
fn vector_instructions_agree_with_scalar_ones() {
    let block = Block::new();
    for model in MODELS {
        let [vector, scalar] = [
            block.elements(),
            block.elements().without_vector_instructions(),
        ]
        .map(|elements| block.evaluate(&Solid::new(elements, model, varied)));
        assert!((vector.0 - scalar.0).abs() < 1e-13 * scalar.0);
        assert!(distance(&vector.1, &scalar.1) < 1e-13 * dot(&scalar.1, &scalar.1).sqrt());
        for (vector, scalar) in vector.2.iter().zip(&scalar.2) {
            let size = matrix_distance(scalar, &BlockMatrix::zeros(scalar.pattern().clone()));
            assert!(matrix_distance(vector, scalar) < 1e-12 * size);
        }
    }
}

#[test]
fn any_thread_count_gives_the_same_bits() {
    let block = Block::new();
    for model in MODELS {
        let solid = Solid::new(block.elements(), model, varied);
        let [one, two, three] = [1, 2, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            let (energy, gradient, hessians) = pool.unwrap().install(|| block.evaluate(&solid));
            let blocks = hessians.iter().flat_map(BlockMatrix::blocks);
            let numbers = (gradient.iter().flat_map(DVec3::to_array))
                .chain(blocks.flat_map(DMat3::to_cols_array))
                .chain([energy]);
            numbers.map(f64::to_bits).collect::<Vec<_>>()
        });
        assert!(one == two && one == three);
    }
}

#[test]
fn scratch_carries_nothing_from_one_mesh_to_the_next() {
    let block = Block::new();
    let mut scratch = Scratch::default();
    for count in [block.tets.len(), 300, 1, 0, block.tets.len()] {
        let elements = Tetrahedra::new(&block.rest, &block.tets[..count]);
        let solid = Solid::new(elements, MaterialModel::NeoHookean, varied);
        let mut gradient = vec![DVec3::NAN; block.rest.len()];
        let motion = motion(&block.start, &block.displacement);
        let energy =
            (solid.elements).gradient(&solid.materials, motion, &mut gradient, &mut scratch);
        assert_eq!(
            (energy, gradient),
            solid.gradient(&block.start, &block.displacement)
        );
    }
}
