//! A whole mesh: against its elements one by one, across instruction sets and across threads.

use super::*;

/// It makes several chunks that end in a part of a batch, and some elements that are inverted.
const SIDE: u32 = 8;

const MATERIALS: [fn(usize) -> ElementMaterial; 2] = [compressible, varied];

fn compressible(element: usize) -> ElementMaterial {
    ElementMaterial {
        lambda: (element % 5) as f64,
        ..varied(element)
    }
}

fn blocks() -> [Block; 2] {
    [Block::new(SIDE), Block::new(SIDE - 2).quadratic(0.04)]
}

fn cases() -> impl Iterator<Item = (Block, MaterialModel, fn(usize) -> ElementMaterial)> {
    MODELS
        .into_iter()
        .flat_map(|model| MATERIALS.map(|of| (model, of)))
        .flat_map(|(model, of)| blocks().map(|block| (block, model, of)))
}

/// The energy; then the gradient, and for each kind of tangent a product and the compact matrix.
fn evaluate(block: &Block, solid: &Solid) -> (f64, Vec<Vec<DVec3>>) {
    let (energy, gradient) = solid.gradient(&block.start, &block.displacement);
    let mut fields = vec![gradient];
    for projected in [false, true] {
        let tangent = solid.tangent(&block.start, &block.displacement, projected);
        let blocks = tangent.compact().blocks().iter();
        fields.push(
            blocks
                .flat_map(|b| [b.x_axis, b.y_axis, b.z_axis])
                .collect(),
        );
        fields.push(product(&tangent, &block.displacement));
    }
    (energy, fields)
}

#[test]
fn a_compressible_mesh_is_the_sum_of_its_elements() {
    for (block, model) in MODELS
        .into_iter()
        .flat_map(|model| blocks().map(|block| (block, model)))
    {
        let solid = Solid::new(block.elements(), model, compressible);
        let (mut energy, mut gradient) = solid.gradient(&block.start, &block.displacement);
        let tangent = solid.tangent(&block.start, &block.displacement, false);
        let mut image = product(&tangent, &block.displacement);
        let stress = solid.stress(&block.start);
        let (scale, mut inverted) = (energy, 0);
        for (index, &stress) in stress.iter().enumerate() {
            let own = block.element(index);
            let single = Solid::new(own.elements(), model, |_| compressible(index));
            let Block {
                start,
                displacement,
                ..
            } = own;
            let (own_energy, own_gradient) = single.gradient(&start, &displacement);
            let own_image = product(&single.tangent(&start, &displacement, false), &displacement);
            energy -= own_energy;
            for (corner, node) in block.nodes(index).into_iter().enumerate() {
                gradient[node] -= own_gradient[corner];
                image[node] -= own_image[corner];
            }
            inverted += single.elements.inverted(&start);
            assert_eq!(
                single.elements.volumes()[0],
                solid.elements.volumes()[index]
            );
            assert!(norm(single.stress(&start)[0] - stress) < 1e-9 * (1.0 + norm(stress)));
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
    for (block, model, of) in cases() {
        let [vector, scalar] = [
            block.elements(),
            block.elements().without_vector_instructions(),
        ]
        .map(|elements| evaluate(&block, &Solid::new(elements, model, of)));
        assert!((vector.0 - scalar.0).abs() < 1e-13 * scalar.0);
        for (index, (vector, scalar)) in vector.1.iter().zip(&scalar.1).enumerate() {
            let tolerance = if index == 0 { 1e-13 } else { 1e-12 };
            assert!(distance(vector, scalar) < tolerance * dot(scalar, scalar).sqrt());
        }
    }
}

#[test]
fn any_thread_count_gives_the_same_bits() {
    for (block, model, of) in cases() {
        let solid = Solid::new(block.elements(), model, of);
        let [one, two, three] = [1, 2, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            let (energy, fields) = pool.unwrap().install(|| evaluate(&block, &solid));
            let numbers = fields
                .iter()
                .flatten()
                .flat_map(DVec3::to_array)
                .chain([energy]);
            numbers.map(f64::to_bits).collect::<Vec<_>>()
        });
        assert!(one == two && one == three);
    }
}

#[test]
fn scratch_carries_nothing_from_one_mesh_to_the_next() {
    let block = Block::new(SIDE);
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
