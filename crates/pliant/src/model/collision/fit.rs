//! Whether a part has room between walls, if it may shift a little.

use pliant_mesh::meshing::clearance::{Facing, widest};

/// How far a free part may be shifted to make room, in gaps.
pub(super) const FREE: f64 = 3.0;
/// How far one that a joint or a pin holds may be, in the room that it lacks: enough to leave a
/// corner, but not to draw gears apart.
const HELD: f64 = 1.8;

/// Where a part faces a neighbour, and the gap that it needs there.
pub(super) type Wall<'a> = (&'a [Facing], f64);

/// The tightest place, if no small shift opens the gaps. Its distance is 0 if it has no clearance.
pub(super) fn closed(walls: &[Wall], is_held: bool) -> Option<Facing> {
    let gap = walls.iter().map(|wall| wall.1).fold(0.0, f64::max);
    let spare = Vec::from_iter(walls.iter().flat_map(|&(facings, gap)| {
        let less = move |&facing: &Facing| Facing {
            distance: facing.distance - gap,
            ..facing
        };
        facings.iter().map(less)
    }));
    let lack = spare.iter().map(|own| -own.distance).fold(0.0, f64::max);
    let freedom = if is_held { HELD * lack } else { FREE * gap };
    if gap == 0.0 || widest(&spare, freedom)?.distance > -1e-3 * gap {
        return None;
    }
    let facings = Vec::from_iter(walls.iter().flat_map(|wall| wall.0.iter().copied()));
    let (mut room, nothing) = (widest(&facings, freedom)?, 1e-4 * gap);
    if is_held {
        room = widest(&facings, 0.0)
            .filter(|own| own.distance > nothing)
            .unwrap_or(room);
    } else if room.distance > nothing
        && widest(&facings, FREE * room.distance)?.distance < 0.9 * room.distance
    {
        // Room that grows with the shift is that of a taper, in which the part only rests.
        return None;
    }
    if room.distance <= nothing {
        room.distance = 0.0;
    }
    Some(room)
}

/// The deepest of the `overlaps`, if no shift within `freedom` clears it without making another.
pub(super) fn pressed(overlaps: &[Facing], facings: &[Facing], freedom: f64) -> Option<Facing> {
    let deepest = widest(overlaps, 0.0)?;
    let least = widest(&[overlaps, facings].concat(), freedom)?.distance;
    (least < -2e-3 * freedom).then_some(deepest)
}
