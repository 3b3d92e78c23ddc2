//! The other tests run on this processor's instruction set. This one ties the portable set to it.

use super::*;
use crate::lanes::{Lanes, Portable, Quad, dispatch, store};

fn every_operation(lanes: impl Lanes, block: DMat3) -> [DVec3; 9] {
    let columns = lanes.load(block.as_ref());
    let [a, b, c] = columns;
    let mut stored = [0.0; 9];
    store(&mut stored, columns);
    assert_eq!(stored, block.to_cols_array());
    let x = Quad::splats(block.row(0));
    let results = [
        a,
        b,
        c,
        lanes.add(a, b),
        lanes.multiply(a, b),
        lanes.add_product(a, b, c),
        lanes.subtract_product(a, b, c),
        lanes.combination(columns, x),
        lanes.subtract_combination(a, columns, x),
    ];
    results.map(Quad::vector)
}

proptest! {
    /// Small integers, so that fusing a product changes nothing.
    #[test]
    fn instruction_sets_agree(entries: [i8; 9]) {
        let block = DMat3::from_cols_array(&entries.map(f64::from));
        prop_assert_eq!(dispatch!(every_operation(block)), every_operation(Portable, block));
    }
}
