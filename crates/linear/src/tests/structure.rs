//! Patterns, orders and fill, against elimination on a dense graph.

use super::*;

/// Which rows are coupled in the factor, and the operations that find it.
fn filled(pattern: &Pattern, order: &[u32]) -> (Vec<Vec<bool>>, f64) {
    let size = pattern.size() as u32;
    let is_stored = |a: u32, b: u32| pattern.slot(a.min(b), a.max(b)).is_some();
    let mut coupled: Vec<Vec<bool>> = (0..size)
        .map(|a| (0..size).map(|b| is_stored(a, b)).collect())
        .collect();
    let mut operations = 0;
    for (place, &row) in order.iter().enumerate() {
        let later = order[place..].iter().map(|&other| other as usize);
        let column: Vec<_> = later.filter(|&b| coupled[row as usize][b]).collect();
        for &a in &column {
            column.iter().for_each(|&b| coupled[a][b] = true);
        }
        let lengths = [0, 1, 2].map(|axis| 3 * column.len() - axis);
        operations += lengths.iter().map(|length| length * length).sum::<usize>();
    }
    (coupled, operations as f64)
}

proptest! {
    #[test]
    fn a_pattern_stores_each_coupling_once(
        couplings in prop::collection::vec([0..8_u32, 0..8_u32], 0..30),
    ) {
        let pattern = Pattern::new(8, couplings.iter().copied());
        let mut slots = Vec::new();
        for [a, b] in (0..8).flat_map(|a| (a..8).map(move |b| [a, b])) {
            let given = a == b || couplings.contains(&[a, b]) || couplings.contains(&[b, a]);
            prop_assert_eq!(pattern.slot(a, b).is_some(), given);
            slots.extend(pattern.slot(a, b));
        }
        prop_assert!(slots.into_iter().eq(0..pattern.columns().len()));
    }

    #[test]
    fn orders_are_permutations(pattern in pattern()) {
        for mut order in [minimum_degree(&pattern), nested_dissection(&pattern)] {
            order.sort_unstable();
            prop_assert!(order.into_iter().eq(0..pattern.size() as u32));
        }
    }

    #[test]
    fn the_factor_covers_exactly_its_fill(pattern in pattern(), seed: u8) {
        let mut noise = Noise::new(seed);
        let order = noise.order(pattern.size());
        let (coupled, operations) = filled(&pattern, &order);
        let factor = Cholesky::new(Arc::new(Analysis::new(pattern.clone(), &order)));
        prop_assert_eq!(factor_cost(&pattern, &order), operations);
        prop_assert_eq!(factor.analysis().factor_flops(), operations);
        for length in (0..=5).cycle().take(60) {
            let rows: Vec<_> = (0..length).map(|_| noise.below(pattern.size())).collect();
            let expected = rows.iter().all(|&a| rows.iter().all(|&b| coupled[a][b]));
            let rows: Vec<_> = rows.into_iter().map(|row| row as u32).collect();
            prop_assert_eq!(factor.covers(&rows), expected);
        }
    }
}

#[test]
fn minimum_degree_leaves_no_fill_in_a_star() {
    let star = Pattern::new(50, (0..50).map(|leaf| [7, leaf]));
    let (coupled, _) = filled(&star, &minimum_degree(&star));
    let count = coupled.iter().flatten().filter(|&&is| is).count();
    assert_eq!(count, 50 + 2 * 49);
}

/// An order given the wrong way round, as places, would be no better than a random one.
#[test]
fn dissection_beats_the_band_of_a_cube_and_both_beat_chance() {
    let cube = lattice(12);
    let cost = |order: Vec<u32>| factor_cost(&cube, &order);
    let band = cost((0..cube.size() as u32).collect());
    let chance = cost(Noise::new(0).order(cube.size()));
    assert!(cost(nested_dissection(&cube)) < 0.6 * band);
    assert!(cost(minimum_degree(&cube)) < 0.1 * chance);
    assert_eq!(nested_dissection(&cube), nested_dissection(&cube));
}

#[test]
fn a_large_graph_in_pieces_is_ordered() {
    let cube = lattice(7);
    let size = cube.size() as u32;
    let rows = (0..size).flat_map(|a| cube.row(a as usize).map(move |slot| (a, slot)));
    let edges = rows.map(|(a, slot)| [a, cube.columns()[slot]]);
    let twice = edges.flat_map(|edge| [edge, edge.map(|row| row + size + 300)]);
    let pieces = Pattern::new(2 * cube.size() + 300, twice);
    let alone = factor_cost(&cube, &nested_dissection(&cube));
    assert!(factor_cost(&pieces, &nested_dissection(&pieces)) < 3.0 * alone);
}

#[test]
#[should_panic(expected = "an order must list every row")]
fn an_order_with_a_repeat_is_refused() {
    Analysis::new(Arc::new(Pattern::new(3, [])), &[0, 1, 1]);
}
