//! Conjugate gradients.

use super::*;

struct Problem {
    matrix: Dense,
    preconditioner: Option<Cholesky>,
}

impl System for Problem {
    fn multiply(&mut self, x: &[DVec3], product: &mut [DVec3]) {
        product.copy_from_slice(&self.matrix.multiply(x));
    }

    fn precondition(&mut self, residual: &mut [DVec3]) {
        if let Some(factor) = &self.preconditioner {
            factor.solve(residual, &mut Workspace::default());
        }
    }

    fn is_solved(&mut self, residual: &[DVec3]) -> bool {
        dot(residual, residual) < 1e-20
    }
}

impl Problem {
    fn plain(matrix: &BlockMatrix) -> Self {
        Self {
            matrix: Dense::new(matrix),
            preconditioner: None,
        }
    }

    fn diagonal(entries: [f64; 3]) -> Self {
        let mut matrix = BlockMatrix::zeros(Arc::new(Pattern::new(1, [])));
        matrix.blocks_mut()[0] = DMat3::from_diagonal(entries.into());
        Self::plain(&matrix)
    }

    fn solve(&mut self, rhs: &[DVec3], limit: usize) -> (usize, End, Vec<DVec3>) {
        let mut x = vec![DVec3::NAN; rhs.len()];
        let outcome = conjugate_gradients(self, rhs, &mut x, limit, &mut Krylov::default());
        (outcome.iterations, outcome.end, x)
    }
}

proptest! {
    #[test]
    fn it_reaches_the_dense_solution(pattern in pattern(), seed: u8) {
        let mut noise = Noise::new(seed);
        let mut problem = Problem::plain(&noise.matrix(&pattern));
        let rhs = noise.field(pattern.size());
        let (_, end, x) = problem.solve(&rhs, 3 * pattern.size() + 5);
        prop_assert_eq!(end, End::Solved);
        prop_assert!(error(&x, &problem.matrix.solve(&rhs)) < 1e-8);
    }

    #[test]
    fn each_term_missing_from_the_factor_costs_one_iteration(missing in 0..4_usize, seed: u8) {
        let (mut noise, cube) = (Noise::new(seed), lattice(2));
        let matrix = noise.matrix(&cube);
        let mut problem = Problem::plain(&matrix);
        problem.preconditioner = Some(factored(&matrix, &minimum_degree(&cube))?);
        for _ in 0..missing {
            problem.matrix.add(&RankOne {
                rows: (0..5).map(|_| noise.below(cube.size()) as u32).collect(),
                values: (0..5).map(|_| noise.vector()).collect(),

                subtract: false,
            });
        }
        let rhs = noise.field(cube.size());
        let (iterations, end, x) = problem.solve(&rhs, 100);
        prop_assert_eq!((iterations, end), (missing + 1, End::Solved));
        prop_assert!(error(&x, &problem.matrix.solve(&rhs)) < 1e-9);
    }

    #[test]
    fn wherever_it_stops_it_gives_a_way_downhill(
        pattern in pattern(), seed: u8, shift in 0.0..6.0, limit in 1..20_usize,
    ) {
        let mut noise = Noise::new(seed);
        let mut matrix = noise.matrix(&pattern);
        for row in 0..pattern.size() {
            matrix.blocks_mut()[pattern.row(row).start] -= DMat3::IDENTITY * shift;
        }
        let (mut problem, rhs) = (Problem::plain(&matrix), noise.field(pattern.size()));
        let (iterations, end, x) = problem.solve(&rhs, limit);
        prop_assert!(dot(&x, &rhs) > 0.0 && iterations <= limit);
        prop_assert!(end != End::Indefinite || !problem.matrix.is_definite());
    }
}

#[test]
fn each_way_of_stopping_is_told_apart() {
    let (zero, one) = (vec![DVec3::ZERO], vec![DVec3::ONE]);
    let solve = |entries, rhs: &[DVec3], limit| Problem::diagonal(entries).solve(rhs, limit);
    let definite = [1.0, 2.0, 3.0];
    assert_eq!(solve(definite, &zero, 9), (0, End::Solved, zero.clone()));
    assert_eq!(solve(definite, &one, 0), (0, End::Limit, zero));
    let half = vec![DVec3::splat(0.5)];
    assert_eq!(solve(definite, &one, 1), (1, End::Limit, half.clone()));
    assert_eq!(solve([4.0, 3.0, -1.0], &one, 9), (2, End::Indefinite, half));
    for entries in [[1.0, 2.0, -4.0], [0.0; 3], [1.0, f64::NAN, 1.0]] {
        assert_eq!(solve(entries, &one, 9), (1, End::Indefinite, one.clone()));
    }
    assert_eq!(solve(definite, &[DVec3::NAN], 9).1, End::Indefinite);
}
