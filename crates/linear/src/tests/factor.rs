//! Products, factorisations and solves.

use super::*;

/// Graphs and orders with dense fronts: on top of sparse columns, under one another, with more
/// rows than one strip, and with gaps.
pub fn with_fronts() -> Vec<(Arc<Pattern>, Vec<u32>)> {
    let cube = lattice(8);
    let orders = [nested_dissection(&cube), minimum_degree(&cube)];
    let mut cases = Vec::from(orders.map(|order| (cube.clone(), order)));

    let (part, size) = (20, 150);
    let pairs = (0..size).flat_map(|a| (a..size).map(move |b| [a, b]));
    let kept = pairs.filter(|&[a, b]| match a / part {
        0 => b / part != 1 && b % 7 != 0 && b < size - a % 3 - (part - a),
        1 => b % 11 != 0,
        _ => true,
    });
    let crowded = Arc::new(Pattern::new(size as usize, kept));
    cases.push((crowded, (0..size).collect()));
    for (pattern, order) in &cases {
        assert!(!Analysis::new(pattern.clone(), order).fronts.is_empty());
    }
    cases
}

fn shifted(matrix: &BlockMatrix, row: usize, shift: DMat3) -> BlockMatrix {
    let mut shifted = matrix.clone();
    shifted.blocks_mut()[matrix.pattern().row(row).start] += shift;
    shifted
}

proptest! {
    #[test]
    fn the_product_is_the_dense_one(pattern in pattern(), seed: u8) {
        let mut noise = Noise::new(seed);
        let matrix = noise.matrix(&pattern);
        let (x, mut sum) = (noise.field(pattern.size()), noise.field(pattern.size()));
        let product = Dense::new(&matrix).multiply(&x);
        let expected: Vec<_> = product.iter().zip(&sum).map(|(a, b)| a + b).collect();
        matrix.multiply_add(&x, &mut sum);
        prop_assert!(error(&sum, &expected) < 1e-14);
    }

    #[test]
    fn any_order_gives_the_dense_solution(pattern in pattern(), seed: u8, exponent in -30..30) {
        let mut noise = Noise::new(seed);
        let mut matrix = noise.matrix(&pattern);
        matrix.blocks_mut().iter_mut().for_each(|block| *block *= 10_f64.powi(exponent));
        let rhs = noise.field(pattern.size());
        let expected = Dense::new(&matrix).solve(&rhs);
        let random = noise.order(pattern.size());
        for order in [random, minimum_degree(&pattern), nested_dissection(&pattern)] {
            prop_assert!(error(&solved(&factored(&matrix, &order)?, &rhs), &expected) < 1e-13);
        }
    }

    #[test]
    fn exactly_the_indefinite_matrices_are_refused(
        pattern in pattern(), seed: u8, shift in 0.0..4.0,
    ) {
        let mut noise = Noise::new(seed);
        let shift = DMat3::from_diagonal(noise.vector() * shift);
        let matrix = shifted(&noise.matrix(&pattern), noise.below(pattern.size()), shift);
        let outcome = factored(&matrix, &noise.order(pattern.size()));
        prop_assert_eq!(outcome.is_ok(), Dense::new(&matrix).is_definite());
    }

    #[test]
    fn a_value_that_is_not_finite_is_refused(
        pattern in pattern(), seed: u8,
        value in prop::sample::select(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY][..]),
    ) {
        let mut noise = Noise::new(seed);
        let mut matrix = noise.matrix(&pattern);
        matrix.blocks_mut()[noise.below(pattern.columns().len())].as_mut()[noise.below(9)] = value;
        prop_assert!(factored(&matrix, &noise.order(pattern.size())).is_err());
    }
}

#[test]
fn dense_fronts_recover_a_known_solution() {
    let mut noise = Noise::new(0);
    for (pattern, order) in with_fronts() {
        let (matrix, x) = (noise.matrix(&pattern), noise.field(pattern.size()));
        let rhs = Dense::new(&matrix).multiply(&x);
        assert!(error(&solved(&factored(&matrix, &order).unwrap(), &rhs), &x) < 1e-13);
    }
}

#[test]
fn a_failure_in_a_front_is_reported_and_leaves_no_trace() {
    let mut noise = Noise::new(1);
    let workspace = &mut Workspace::default();
    for (pattern, order) in with_fronts() {
        let (matrix, rhs) = (noise.matrix(&pattern), noise.field(pattern.size()));
        let mut factor = factored(&matrix, &order).unwrap();
        let expected = solved(&factor, &rhs);
        let front = factor.analysis().fronts[0].clone();
        let negative = DMat3::from_diagonal(-1e4 * DVec3::Z);
        let negative = shifted(&matrix, order[front.end - 1] as usize, negative);
        let mut lost = matrix.clone();
        let row = order[front.start..]
            .iter()
            .map(|&row| pattern.row(row as usize));
        let slot = row.flat_map(|slots| slots.skip(1)).next().unwrap();
        lost.blocks_mut()[slot].y_axis.z = f64::NAN;
        for broken in [negative, lost] {
            assert_eq!(factor.factor(&broken, workspace), Err(NotPositiveDefinite));
        }
        factor.factor(&matrix, workspace).unwrap();
        let mut again = rhs.clone();
        factor.solve(&mut again, workspace);
        assert_eq!(again, expected);
    }
}

#[test]
fn a_matrix_of_zeros_is_refused_and_one_of_no_rows_is_not() {
    let zeros = BlockMatrix::zeros(lattice(2));
    assert!(factored(&zeros, &minimum_degree(zeros.pattern())).is_err());
    let empty = BlockMatrix::zeros(Arc::new(Pattern::new(0, [])));
    for order in [minimum_degree, nested_dissection].map(|order| order(empty.pattern())) {
        assert_eq!(solved(&factored(&empty, &order).unwrap(), &[]), []);
    }
}
