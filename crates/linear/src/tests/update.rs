//! Rank-one changes of a factor.

use super::*;

/// A term on up to five rows of one column of the factor, in any order and with repeats.
fn change(factor: &Cholesky, order: &[u32], noise: &mut Noise) -> RankOne {
    let analysis = factor.analysis();
    let places = &analysis.rows[analysis.column(noise.below(order.len()))];
    let count = noise.below(12);
    RankOne {
        rows: (0..count)
            .map(|_| order[places[noise.below(places.len())] as usize])
            .collect(),
        values: (0..count).map(|_| noise.vector()).collect(),
        subtract: false,
    }
}

fn reversed(change: &RankOne) -> RankOne {
    RankOne {
        subtract: !change.subtract,
        ..change.clone()
    }
}

/// Presses and releases terms as contacts do, and returns the greatest error of a solve.
fn churn(pattern: &Arc<Pattern>, order: &[u32], rounds: usize, noise: &mut Noise) -> f64 {
    let matrix = noise.matrix(pattern);
    let (mut factor, mut dense) = (factored(&matrix, order).unwrap(), Dense::new(&matrix));
    let workspace = &mut Workspace::default();
    let mut held = Vec::new();
    let mut worst = 0.0_f64;
    for _ in 0..rounds {
        let added = (0..noise.below(20)).map(|_| change(&factor, order, noise));
        let mut changes: Vec<_> = added.collect();
        held.extend_from_slice(&changes);
        for _ in 0..noise.below(held.len() + 1) {
            let released = reversed(&held.swap_remove(noise.below(held.len())));
            changes.insert(noise.below(changes.len() + 1), released);
        }
        factor.update(&changes, workspace).unwrap();
        changes.iter().for_each(|change| dense.add(change));
        let x = noise.field(pattern.size());
        let found = error(&solved(&factor, &dense.multiply(&x)), &x);
        assert!(found.is_finite());
        worst = worst.max(found);
    }
    worst
}

proptest! {
    #[test]
    fn changes_match_the_dense_matrix(pattern in pattern(), seed: u8) {
        let mut noise = Noise::new(seed);
        let order = noise.order(pattern.size());
        prop_assert!(churn(&pattern, &order, 3, &mut noise) < 1e-12);
    }

    #[test]
    fn a_subtraction_fails_exactly_when_it_leaves_no_factor(pattern in pattern(), seed: u8) {
        let mut noise = Noise::new(seed);
        let (matrix, order) = (noise.matrix(&pattern), noise.order(pattern.size()));
        let (mut factor, mut dense) = (factored(&matrix, &order)?, Dense::new(&matrix));
        let change = reversed(&change(&factor, &order, &mut noise));
        dense.add(&change);
        let outcome = factor.update(&[change], &mut Workspace::default());
        prop_assert_eq!(outcome.is_ok(), dense.is_definite());
    }

    #[test]
    fn a_stiff_term_leaves_only_its_rounding_behind(pattern in pattern(), seed: u8) {
        let mut noise = Noise::new(seed);
        let (matrix, order) = (noise.matrix(&pattern), noise.order(pattern.size()));
        let mut factor = factored(&matrix, &order)?;
        let rhs = noise.field(pattern.size());
        let expected = solved(&factor, &rhs);
        let mut stiff = change(&factor, &order, &mut noise);
        stiff.values.iter_mut().for_each(|value| *value *= 1e4);
        for change in [stiff.clone(), reversed(&stiff)] {
            factor.update(&[change], &mut Workspace::default())?;
        }
        prop_assert!(error(&solved(&factor, &rhs), &expected) < 1e-14 * 1e8);
    }
}

#[test]
fn columns_of_dense_fronts_change_too() {
    for (pattern, order) in super::factor::with_fronts() {
        assert!(churn(&pattern, &order, 2, &mut Noise::new(2)) < 1e-12);
    }
}

#[test]
fn thousands_of_changes_do_not_drift() {
    let cube = lattice(3);
    assert!(churn(&cube, &minimum_degree(&cube), 300, &mut Noise::new(3)) < 1e-11);
}

fn two_row_identity() -> Cholesky {
    let matrix = Noise::new(0).matrix(&Arc::new(Pattern::new(2, [])));
    factored(&matrix, &[0, 1]).unwrap()
}

#[test]
fn the_values_of_a_repeated_row_add_up() {
    let mut factor = two_row_identity();
    let change = RankOne {
        rows: [1; 5].into(),
        values: [DVec3::Y; 5].into(),
        subtract: false,
    };
    factor.update(&[change], &mut Workspace::default()).unwrap();
    let found = solved(&factor, &[DVec3::ONE, DVec3::new(1.0, 26.0, 1.0)]);
    assert!(error(&found, &[DVec3::ONE; 2]) < 1e-15);
}

#[test]
fn a_change_that_is_not_finite_is_refused() {
    for (value, subtract) in [f64::NAN, f64::INFINITY].into_iter().zip([true, false]) {
        let change = RankOne {
            rows: vec![0].into(),
            values: vec![DVec3::new(0.0, 0.0, value)].into(),
            subtract,
        };
        for change in [reversed(&change), change] {
            let outcome = two_row_identity().update(&[change], &mut Workspace::default());
            assert_eq!(outcome, Err(NotPositiveDefinite));
        }
    }
}

#[test]
#[should_panic(expected = "inside the factor's structure")]
fn a_change_outside_the_structure_is_refused() {
    let change = RankOne {
        rows: vec![0, 1].into(),
        values: vec![DVec3::ZERO; 2].into(),
        subtract: false,
    };
    let _ = two_row_identity().update(&[change], &mut Workspace::default());
}
