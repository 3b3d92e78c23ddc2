//! The cross-section of each link: the wall between two regions, seen along the link.
//!
//! Links with the walls' areas `A` would be exactly as stiff as the solid, at Poisson's ratio 0, if
//! they resisted shear as they do stretching (Bolander and Saito, 1998). A beam is much softer in
//! shear, so a pull along the unit vector `m` is carried only by the share
//!
//! ```text
//! p = sum A L (n . m)^4 / sum A L (n . m)^2
//! ```
//!
//! of the links around, with lengths `L` and directions `n`. It is 1 in a chain, 3/4 in a sheet and
//! 3/5 in bulk. Each section is scaled by `p^-GAIN` along its own link.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::regions::{Regions, Samples};

/// Checked against a cube in tension, in `benchmarks/skeleton_stiffness.py`.
const GAIN: f64 = 1.2;
/// A wall below this share of a region's side is left out, if two wider walls lead around it.
const NEGLIGIBLE: f64 = 0.04;

/// A link, as a beam.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section {
    /// The spheres that it joins, the lower first.
    pub nodes: [u32; 2],
    /// `A`, for elongation.
    pub area: f64,
    /// `I`, for flexion: the lesser of the wall's two.
    pub second_moment: f64,
    /// `J`, for torsion.
    pub torsion_constant: f64,
}

pub(super) fn sections(samples: &Samples, regions: &Regions) -> Vec<Section> {
    let mut walls: BTreeMap<[u32; 2], Vec<(DVec3, DVec3)>> = BTreeMap::new();
    for &(pair, axis) in &samples.walls {
        let [a, b] = pair.map(|sample| sample as usize);
        let (from, to) = (regions.labels[a], regions.labels[b]);
        if from != to {
            let area = (samples.fills[a] * samples.fills[b]).sqrt() * samples.size.powi(2);
            let vector = DVec3::AXES[axis] * if from < to { area } else { -area };
            let tile = (samples.points[a].midpoint(samples.points[b]), vector);
            (walls.entry([from.min(to), from.max(to)]).or_default()).push(tile);
        }
    }
    let span = |[a, b]: [u32; 2]| regions.centers[b as usize] - regions.centers[a as usize];
    let all: Vec<_> = (walls.iter())
        .map(|(&nodes, tiles)| section(nodes, span(nodes).normalize_or(DVec3::X), tiles))
        .collect();

    let is_wide = |own: &Section| {
        let [a, b] = own.nodes.map(|node| regions.volumes[node as usize]);
        own.area * span(own.nodes).length() > NEGLIGIBLE * a.min(b)
    };
    let mut around = vec![Vec::new(); regions.centers.len()];
    for own in all.iter().filter(|own| is_wide(own)) {
        let [a, b] = own.nodes;
        around[a as usize].push((b, own));
        around[b as usize].push((a, own));
    }
    let scaled = |own: &Section| {
        let [here, there] = own.nodes.map(|node| &around[node as usize]);
        let has_detour = || here.iter().any(|a| there.iter().any(|b| a.0 == b.0));
        if !is_wide(own) && has_detour() {
            return None;
        }
        let (along, mut sums) = (span(own.nodes).normalize_or(DVec3::X), [1e-300; 2]);
        for (_, other) in here.iter().chain(there) {
            let span = span(other.nodes);
            let (volume, squared) = (
                other.area * span.length(),
                span.normalize().dot(along).powi(2),
            );
            sums = [
                sums[0] + volume * squared,
                sums[1] + volume * squared * squared,
            ];
        }
        let factor = (sums[0] / sums[1]).min(2.0).powf(GAIN);
        Some(Section {
            nodes: own.nodes,
            area: factor * own.area,
            second_moment: factor * own.second_moment,
            torsion_constant: factor * own.torsion_constant,
        })
    };
    all.iter().filter_map(scaled).collect()
}

/// The section of a wall, from the middle and the area vector of each of its square tiles.
fn section(nodes: [u32; 2], along: DVec3, tiles: &[(DVec3, DVec3)]) -> Section {
    // A tile that faces sideways still holds a little, so that no link is slack.
    let seen = |vector: DVec3| vector.dot(along).max(1e-3 * vector.length());
    let area: f64 = tiles.iter().map(|tile| seen(tile.1)).sum();
    let middle = (tiles.iter().map(|tile| tile.0 * seen(tile.1))).sum::<DVec3>() / area;
    let (u, v) = along.any_orthonormal_pair();
    let across = DMat3::from_cols(u, v, DVec3::ZERO).transpose();
    let [mut uu, mut vv, mut uv] = [0.0; 3];
    for &(point, vector) in tiles {
        let (offset, part) = (across * (point - middle), seen(vector));
        uu += part * (offset.x * offset.x + part / 12.0);
        vv += part * (offset.y * offset.y + part / 12.0);
        uv += part * offset.x * offset.y;
    }
    let polar = uu + vv;
    let least = (polar / 2.0 - ((uu - vv) / 2.0).hypot(uv)).max(1e-9 * polar);
    Section {
        nodes,
        area,
        second_moment: least,
        // Exact for an ellipse.
        torsion_constant: 4.0 * least * (polar - least) / polar,
    }
}
