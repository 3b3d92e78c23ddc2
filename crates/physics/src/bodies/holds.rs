//! Directions that are taken out of a body's unknowns.

use glam::DMat3;
use pliant_linear::{Pattern, block_size};

/// A block with the projector onto the directions in which it is free to move.
pub(crate) type Hold = (u32, DMat3);

/// A block on the diagonal, whose held directions are coupled to no others.
pub(crate) fn loosened(block: DMat3, free: DMat3) -> DMat3 {
    free * block * free + (DMat3::IDENTITY - free) * block_size(block)
}

/// Does the same to a whole matrix. The holds ascend.
pub(crate) fn cut_loose(holds: &[Hold], pattern: &Pattern, blocks: &mut [DMat3]) {
    let (Some(first), Some(last)) = (holds.first(), holds.last()) else {
        return;
    };
    let free = |node: u32| {
        let place = (node >= first.0).then(|| holds.binary_search_by_key(&node, |hold| hold.0));
        Some(holds[place?.ok()?].1)
    };
    for row in 0..=last.0 {
        let (slots, own) = (pattern.row(row as usize), free(row));
        own.inspect(|&own| blocks[slots.start] = loosened(blocks[slots.start], own));
        for slot in slots.skip(1) {
            own.inspect(|&own| blocks[slot] = own * blocks[slot]);
            free(pattern.columns()[slot]).inspect(|&other| blocks[slot] *= other);
        }
    }
}
