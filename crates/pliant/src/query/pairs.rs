//! Which bodies of a query meet, and which of their features may.

use glam::DVec3;
use pliant_collide::{Feature, Margins, Path, contact_candidates, self_contact_candidates};

use super::body::Member;

/// The pairs of bodies, in order, whose paths come within their thicknesses and `margin`. A body
/// that meets itself is named twice.
pub(super) fn near_bodies(members: &[Member], paths: &[Path], margin: f64) -> Vec<[usize; 2]> {
    let bounds: Vec<_> = paths.iter().map(Path::swept_bounds).collect();
    let is_near = |&[a, b]: &[usize; 2]| {
        let (first, second) = (&members[a], &members[b]);
        if a == b {
            return first.meets_itself;
        }
        let reach = DVec3::splat(first.thickness + second.thickness + margin);
        let is_apart = (bounds[a].zip(bounds[b]))
            .is_some_and(|(a, b)| (a.low - b.high).max(b.low - a.high).cmpgt(reach).any());
        !(is_apart || (first.is_collider && second.is_collider) || first.ignored.contains(&b))
    };
    let all = (0..members.len()).flat_map(|a| (a..members.len()).map(move |b| [a, b]));
    all.filter(is_near).collect()
}

/// The pairs of features of two bodies, or of one, that may come within the margins.
pub(super) fn near_features(
    paths: &[Path],
    [a, b]: [usize; 2],
    margins: Margins,
) -> Vec<[Feature; 2]> {
    let mut found = Vec::new();
    match a == b {
        true => self_contact_candidates(paths[a], margins, &[], &mut found),
        false => contact_candidates([paths[a], paths[b]], margins, &mut found),
    }
    found
}
