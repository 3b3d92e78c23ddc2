//! Grids: the suite of the other elements, and the matrices that multigrid takes.

use super::*;
use crate::GridCells;
use crate::elasticity::{Grid, GridTangent};

const SIZE: f64 = 0.5;

struct Lattice {
    rest: Vec<DVec3>,
    grid: Grid,
    materials: Materials,
}

/// From -1 to 1 on each axis, without pattern.
fn noise(index: usize) -> DVec3 {
    DVec3::from_array([1.0, 2.3, 5.7].map(|rate| (rate * (index * index + 1) as f64).sin()))
}

impl Lattice {
    /// A box, whose nodes are numbered backwards. Its cells are full unless it is `partial`.
    fn new(
        [x, y, z]: [usize; 3],
        partial: bool,
        model: MaterialModel,
        of: impl Fn(usize) -> ElementMaterial,
    ) -> Self {
        let count = (x + 1) * (y + 1) * (z + 1);
        let place = |node: usize| {
            [
                node % (x + 1),
                node / (x + 1) % (y + 1),
                node / (x + 1) / (y + 1),
            ]
        };
        let position = |node| DVec3::from_array(place(node).map(|each| each as f64 * SIZE));
        let origins = (0..count)
            .filter(|&node| place(node)[0] < x && place(node)[1] < y && place(node)[2] < z);
        let corner = |origin: usize, k: usize| {
            origin + (k & 1) + (x + 1) * ((k >> 1 & 1) + (y + 1) * (k >> 2))
        };
        let cells: Vec<_> = origins
            .map(|origin| std::array::from_fn(|k| (count - 1 - corner(origin, k)) as u32))
            .collect();
        let share = f64::from(partial) * 0.4;
        let cells = GridCells {
            fill: (0..cells.len())
                .map(|cell| 1.0 - share * (1.0 + noise(cell).x))
                .collect(),
            centroids: (0..cells.len())
                .map(|cell| 0.5 + share * noise(cell + 7))
                .collect(),
            cells,
            size: SIZE,
        };
        let rest: Vec<_> = (0..count).rev().map(position).collect();
        let grid = Grid::new(&rest, &cells);
        Self {
            materials: grid.materials(model, of),
            rest,
            grid,
        }
    }

    fn cell(model: MaterialModel, material: ElementMaterial) -> Self {
        Self::new([1; 3], true, model, |_| material)
    }

    /// The rest shape under a deformation, and then some noise.
    fn shape(&self, deformation: DMat3, roughness: f64) -> Vec<DVec3> {
        let point = |(node, &rest): (usize, &DVec3)| deformation * rest + noise(node) * roughness;
        self.rest.iter().enumerate().map(point).collect()
    }

    fn gradient(&self, start: &[DVec3], displacement: &[DVec3]) -> (f64, Vec<DVec3>) {
        let (mut gradient, scratch) = (vec![DVec3::NAN; start.len()], &mut Scratch::default());
        let energy = self.grid.gradient(
            &self.materials,
            motion(start, displacement),
            &mut gradient,
            scratch,
        );
        (energy, gradient)
    }

    fn tangent(&self, start: &[DVec3], displacement: &[DVec3], projected: bool) -> GridTangent {
        let mut tangent = GridTangent::default();
        tangent.is_precise = true;
        self.grid.tangent(
            &self.materials,
            motion(start, displacement),
            projected,
            &mut tangent,
        );
        tangent
    }

    fn hessian(&self, start: &[DVec3], displacement: &[DVec3], projected: bool) -> Dense {
        let tangent = self.tangent(start, displacement, projected);
        Dense::of(start.len(), |x, sum| {
            self.grid.multiply_add(&tangent, x, sum)
        })
    }
}

fn plus(a: &[DVec3], scale: f64, b: &[DVec3]) -> Vec<DVec3> {
    a.iter().zip(b).map(|(a, b)| a + scale * b).collect()
}

proptest! {
    #[test]
    fn derivatives_match_finite_differences(
        model in model(), material in material(), deformation in deformation(), is_bent in any::<bool>(),
        displacement in prop::array::uniform8(vector(0.01)), direction in prop::array::uniform8(vector(0.5)),
    ) {
        const STEP: f64 = 1e-6;
        let cell = Lattice::cell(model, material);
        let start = cell.shape(deformation, if is_bent { 0.005 } else { 0.0 });
        let at = |step: f64| cell.gradient(&start, &plus(&displacement, step, &direction));
        let (behind, (energy, gradient), ahead) = (at(-STEP), at(0.0), at(STEP));
        let slope = (ahead.0 - behind.0) / (2.0 * STEP);
        prop_assert!((slope - dot(&gradient, &direction)).abs() < 1e-7 * (1.0 + energy));

        let hessian = cell.hessian(&start, &displacement, false);
        let error = distance(&plus(&ahead.1, -2.0 * STEP, &hessian.times(&direction)), &behind.1) / (2.0 * STEP);
        // The tangent leaves out a term of the damping that is in proportion to the bend.
        let is_exact = !is_bent || material.damping_time == 0.0;
        prop_assert!(error < hessian.size() * if is_exact { 1e-7 } else { 0.05 }, "{error}");
    }

    #[test]
    fn projected_hessian_is_semi_definite(
        model in model(), material in material(), deformation in prop_oneof![deformation(), degenerate()],
        displacement in prop::array::uniform8(vector(0.1)),
    ) {
        let cell = Lattice::cell(model, material);
        let hessian = cell.hessian(&cell.shape(deformation, 0.0), &displacement, true);
        prop_assert!(hessian.is_definite(1e-12 * (1.0 + hessian.size())));
    }

    #[test]
    fn a_rigid_motion_of_a_bent_cell_costs_nothing(model in model(), material in material(), turn in rotation()) {
        let cell = Lattice::cell(model, material);
        let start = cell.shape(DMat3::IDENTITY, 0.05);
        let turning: Vec<_> = start.iter().map(|&x| turn * x + 1.0 - x).collect();
        let (energy, gradient) = cell.gradient(&start, &turning);
        let still = cell.gradient(&start, &[DVec3::ZERO; 8]);
        prop_assert!((energy - cell.grid.strain_energy(&cell.materials, &start)).abs() < 1e-13);
        prop_assert!(distance(&gradient, &averaging::mapped(turn, &still.1)) < 1e-12);
    }

    #[test]
    fn a_uniform_strain_is_that_of_a_tetrahedron(model in model(), deformation in deformation()) {
        let material = ElementMaterial { lambda: 2.0, mu: 1.0, damping_time: 0.0 };
        let (lattice, tet) = (Lattice::new([2, 1, 1], true, model, |_| material), Solid::element(model, material));
        let (positions, corners) = (lattice.shape(deformation, 0.0), deformed(deformation));
        let density = lattice.grid.strain_energy(&lattice.materials, &positions) / lattice.grid.volumes().iter().sum::<f64>();
        prop_assert!((density - tet.energy(&corners) / tet.elements.volumes()[0]).abs() < 1e-11 * (1.0 + density));
        prop_assume!(deformation.determinant().abs() > 1e-3);
        let right = tet.stress(&corners)[0];
        for stress in lattice.grid.nodal_stress(&lattice.materials, &positions) {
            prop_assert!(norm(symmetric(stress) - right) < 1e-9 * (1.0 + norm(right)));
        }
        prop_assert_eq!(lattice.grid.inverted(&positions), 2 * tet.elements.inverted(&corners));
    }
}

#[test]
fn one_layer_of_cells_bends_as_a_beam() {
    let material = ElementMaterial {
        lambda: 0.0,
        mu: 0.5,
        damping_time: 0.0,
    };
    let (beam, curvature) = (
        Lattice::new([4, 1, 1], false, MODELS[0], |_| material),
        1e-5,
    );
    let bend =
        |x: &DVec3| x + curvature * DVec3::new(x.x * (x.y - 0.5 * SIZE), -0.5 * x.x * x.x, 0.0);
    let energy = beam
        .grid
        .strain_energy(&beam.materials, &Vec::from_iter(beam.rest.iter().map(bend)));
    let right = 0.5 * SIZE.powi(4) / 12.0 * curvature * curvature * 4.0 * SIZE;
    assert!((energy / right - 1.0).abs() < 1e-5, "{energy} {right}");
}

#[test]
fn matrices_are_the_tangent_on_their_level() {
    let lattice = Lattice::new([9, 7, 5], true, MODELS[0], varied);
    let (grid, start) = (&lattice.grid, lattice.shape(DMat3::IDENTITY, 0.05));
    let tangent = lattice.tangent(&start, &lattice.shape(DMat3::ZERO, 0.02), false);
    for level in 0..2 {
        let (matrix, size) = (grid.matrix(&tangent, level), grid.ladder().size(level));
        let fields = [0, 5].map(|first| Vec::from_iter((first..first + size).map(noise)));
        let fine = fields.each_ref().map(|field| {
            let value = |node| match (level, grid.ladder().transfer(0).above(node)) {
                (0, _) => field[node],
                (_, above) => above.map(|(at, weight)| field[at as usize] * weight).sum(),
            };
            Vec::from_iter((0..start.len()).map(value))
        });
        let (mut assembled, mut free) = (vec![DVec3::ZERO; size], vec![DVec3::ZERO; start.len()]);
        matrix.multiply_add(&fields[0], &mut assembled);
        grid.multiply_add(&tangent, &fine[0], &mut free);
        assert!(
            (dot(&assembled, &fields[1]) - dot(&free, &fine[1])).abs()
                < 1e-12 * dot(&free, &fine[0]).abs()
        );
    }
    let (matrix, mut diagonal) = (grid.matrix(&tangent, 0), vec![DMat3::ZERO; start.len()]);
    grid.add_diagonal(&tangent, &mut diagonal);
    for (row, &block) in diagonal.iter().enumerate() {
        assert!(norm(block - matrix.diagonal(row)) < 1e-12 * norm(block));
    }
}

#[test]
fn results_are_the_same_on_any_threads_and_instructions() {
    let evaluate = |threads: usize, is_scalar: bool| {
        let mut lattice = Lattice::new([11, 9, 7], true, MODELS[1], varied);
        if is_scalar {
            lattice.grid = lattice.grid.without_vector_instructions();
        }
        let (start, moves) = (
            lattice.shape(DMat3::IDENTITY, 0.05),
            lattice.shape(DMat3::ZERO, 0.02),
        );
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            let (mut results, tangent) = (
                lattice.gradient(&start, &moves).1,
                lattice.tangent(&start, &moves, true),
            );
            lattice.grid.multiply_add(&tangent, &moves, &mut results);
            results.extend(
                lattice
                    .grid
                    .matrix(&tangent, 1)
                    .blocks()
                    .iter()
                    .map(|block| *block * DVec3::ONE),
            );
            results
        })
    };
    let results = evaluate(1, false);
    assert_eq!(results, evaluate(3, false));
    assert!(distance(&results, &evaluate(1, true)) < 1e-11 * dot(&results, &results).sqrt());
}
