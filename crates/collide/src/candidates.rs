//! The pairs of features that may come within a margin along their paths.

use glam::DVec3;

use crate::bounds::stay_apart;
use crate::field::field_pairs;
use crate::sieve::Sieve;
use crate::traversal::triangle_pairs;
use crate::walker::Walker;
use crate::wire::FIRM;
use crate::{Bounds, Feature, Margins, Path};

/// Appends the vertex-face and edge-edge pairs of two shapes that may come within `margin`. A
/// vertex meets a plane only if it ends within the margin, as only the ends matter in a half space.
pub fn candidates(paths: [Path; 2], margin: f64, found: &mut Vec<[Feature; 2]>) {
    search(paths, Margins::uniform(margin), false, found);
}

/// As [`candidates`], but only the pairs that contact needs, which are far fewer.
///
/// A pair that slides past within the margin of the end, but outside that of the way, is left out.
/// So are, between two meshes, the seams and flat vertices of a rigid one: wherever two surfaces
/// are nearest, a pair without them is as near. A distance field takes the place of its triangles.
pub fn contact_candidates(paths: [Path; 2], mut margins: Margins, found: &mut Vec<[Feature; 2]>) {
    margins.way += FIRM * (paths[0].shape.greatest_radius() + paths[1].shape.greatest_radius());
    if !field_pairs(paths, margins, found) {
        search(paths, margins, true, found);
    }
}

fn search(paths: [Path; 2], margins: Margins, sharp_only: bool, found: &mut Vec<[Feature; 2]>) {
    let margin = margins.widest() + paths[0].shape.core() + paths[1].shape.core();
    let walkers = paths.map(Walker::new);
    if let [Some(a), Some(b)] = walkers {
        let sieve = Sieve {
            surfaces: [a.surface, b.surface],
            owned: [a, b].map(
                |walker| match sharp_only && walker.rigid_frames().is_some() {
                    true => &walker.surface.sharp[..],
                    false => &walker.surface.owned[..],
                },
            ),
            margins,
            same_surface: false,
        };
        return triangle_pairs([a, b], margins, sharp_only, |first, second, window| {
            sieve.feature_pairs([first, second], window, found);
        });
    }
    // The simpler shape is the probe: a plane, failing that a sphere.
    let probe = usize::from(
        !paths[0].shape.is_plane() && (paths[1].shape.is_plane() || walkers[0].is_some()),
    );
    let mut push = |on_probe: Feature, on_other: Feature| {
        let both = [on_probe, on_other];
        found.push([both[probe], both[1 - probe]]);
    };
    let (other, walker) = (paths[1 - probe], walkers[1 - probe]);
    if let Some(plane) = paths[probe].at(1.0).plane() {
        if !other.shape.is_plane() {
            near_plane(plane, other, margin, |v| {
                push(Feature::Face(0), Feature::Vertex(v))
            });
        }
        return;
    }
    let center = paths[probe].node_bounds(0);
    let is_far = |bounds: &[Bounds; 2]| stay_apart(&center, bounds, margin);
    match walker {
        Some(walker) => walker.select(is_far, |t| push(Feature::Vertex(0), Feature::Face(t.index))),
        None if !is_far(&other.node_bounds(0)) => push(Feature::Vertex(0), Feature::Vertex(0)),
        None => {}
    }
}

fn near_plane(
    (origin, normal): (DVec3, DVec3),
    path: Path,
    margin: f64,
    mut meet: impl FnMut(u32),
) {
    let level = normal.dot(origin) + margin;
    let is_far = |bounds: &[Bounds; 2]| bounds[1].span(normal)[0] > level;
    match Walker::new(path) {
        Some(walker) => walker.select(is_far, |triangle| {
            let face = triangle.index as usize;
            for corner in 0..3 {
                let owned = walker.surface.owned[face] & (1 << corner) != 0;
                if owned && normal.dot(triangle.corners[1][corner]) <= level {
                    meet(walker.surface.triangles[face][corner]);
                }
            }
        }),
        None if !is_far(&path.node_bounds(0)) => meet(0),
        None => {}
    }
}
