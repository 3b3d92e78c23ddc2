//! The separate pieces of material in one cube.
//!
//! Fragments and corners are joined if they meet along the surface, or if a straight path through
//! material runs between them: along an edge of the cube, or from a fragment toward a corner. The
//! second kind finds tunnels and cavities. No path crosses a gap, however narrow.

use glam::{DVec3, DVec4};

use super::fragments::{FULL, Fragment, Fragments};
use crate::meshing::sets::connected;
use crate::vertices::corners;

/// From how many fragments of a set paths are tried.
const PATH_SOURCES: usize = 6;
/// How many points measure a cube in which parts overlap.
const OVERLAP_SAMPLES: u32 = 256;
pub(super) const NO_PIECE: u32 = u32::MAX;

/// The triangles that reach into a cube, in its coordinates.
pub(super) struct Contents {
    pub triangles: Vec<[DVec3; 3]>,
    /// The winding number at the corner 1, 1, 1.
    pub winding: i32,
}

/// What a straight path meets.
pub(super) struct Passage {
    /// The first triangle, and how far along the path it is.
    pub first: Option<(usize, f64)>,
    /// The winding number at the end, less that at the start.
    pub change: i32,
}

impl Contents {
    pub fn passage(&self, from: DVec3, to: DVec3) -> Passage {
        let mut passage = Passage {
            first: None,
            change: 0,
        };
        for (at, triangle) in self.triangles.iter().enumerate() {
            let [a, b, c] = triangle.map(|corner| corner - from);
            let normal = (b - a).cross(c - a);
            let rate = (to - from).dot(normal);
            let share = a.dot(normal) / rate;
            // Two triangles on an edge get exactly opposite values for it, so no path slips by.
            let is_within = |[p, q]: [DVec3; 2]| p.cross(q).dot(to - from) * rate > 0.0;
            if share > 0.0 && share < 1.0 && [[a, b], [b, c], [c, a]].into_iter().all(is_within) {
                passage.change += if rate < 0.0 { 1 } else { -1 };
                if passage.first.is_none_or(|first| share < first.1) {
                    passage.first = Some((at, share));
                }
            }
        }
        passage
    }

    fn is_material(&self, point: DVec3) -> bool {
        self.passage(point, DVec3::ONE).change != self.winding
    }

    /// The moments of the material, with overlaps counted once.
    fn sampled_moments(&self) -> DVec4 {
        // Steps by the powers of the root of x^4 = x + 1 fill a cube evenly.
        const STEP: DVec3 = DVec3::new(0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902);
        let points = (0..OVERLAP_SAMPLES).map(|at| (STEP * f64::from(at) + 0.5).fract());
        let inside = points.filter(|&point| self.is_material(point));
        inside.map(|point| point.extend(1.0)).sum::<DVec4>() / f64::from(OVERLAP_SAMPLES)
    }
}

/// The pieces of one cube, counted from 0.
pub(super) struct Pieces {
    /// The piece at each corner or `NO_PIECE`, then that behind each fragment.
    pub owners: Vec<u32>,
    /// For each piece, the integrals of x, y, z and 1.
    pub moments: Vec<DVec4>,
}

impl Pieces {
    /// `own` are the cube's fragments, and `winding` is the number at its corner 1, 1, 1.
    pub fn new(
        own: &[Fragment],
        all: &Fragments,
        (vertices, triangles): (&[DVec3], &[[u32; 3]]),
        winding: i32,
    ) -> Self {
        let lowest = own[0].cube.lowest();
        let local = |fragment: &Fragment| {
            corners(vertices, triangles[fragment.triangle as usize]).map(|point| point - lowest)
        };
        let contents = Contents {
            triangles: own.iter().map(local).collect(),
            winding,
        };
        let mut joins = along_surface(own, triangles);
        let (windings, has_overlap) = along_edges(own, all, winding, &mut joins);
        let mut sets = connected(8 + own.len(), joins.iter().copied());
        let is_used = |item: usize| item >= 8 || windings[item] != 0;
        if (0..sets.len()).any(|item| is_used(item) && sets[item] != sets[8]) {
            through_material(own, &contents, &sets, windings, &mut joins);
            sets = connected(sets.len(), joins);
        }
        let (mut owners, mut moments) = (vec![NO_PIECE; sets.len()], Vec::new());
        for item in (0..sets.len()).filter(|&item| is_used(item)) {
            if sets[item] as usize == item {
                owners[item] = moments.len() as u32;
                moments.push(DVec4::ZERO);
            }
            owners[item] = owners[sets[item] as usize];
            moments[owners[item] as usize] += match item {
                0..7 => DVec4::ZERO,
                7 => f64::from(winding) * FULL,
                _ => own[item - 8].moments,
            };
        }
        if has_overlap && moments.len() == 1 {
            moments[0] = contents.sampled_moments();
        }
        Self { owners, moments }
    }
}

/// Pairs of fragments that share an edge or a vertex of the surface within the cube.
fn along_surface(own: &[Fragment], triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let mut reached = Vec::new();
    for (fragment, item) in own.iter().zip(8..) {
        let [a, b, c] = triangles[fragment.triangle as usize];
        let features = [[a, b], [b, c], [c, a], [a, a], [b, b], [c, c]].into_iter();
        let features = (features.enumerate()).filter(|own| fragment.reaches >> own.0 & 1 == 1);
        reached.extend(features.map(|(_, [p, q])| ([p.min(q), p.max(q)], item)));
    }
    reached.sort_unstable();
    let pairs = reached.windows(2).filter(|pair| pair[0].0 == pair[1].0);
    pairs.map(|pair| [pair[0].1, pair[1].1]).collect()
}

/// Walks down each edge of the cube. Returns the winding numbers at the corners, and whether any
/// stretch was inside two parts.
fn along_edges(
    own: &[Fragment],
    all: &Fragments,
    winding: i32,
    joins: &mut Vec<[u32; 2]>,
) -> ([i32; 8], bool) {
    let mut crossings = Vec::new();
    for (fragment, item) in own.iter().zip(8..) {
        crossings.extend(all.crossings_of(fragment).iter().map(|&own| (own, item)));
    }
    crossings.sort_by(|a, b| b.0.along.total_cmp(&a.0.along));
    let (mut windings, mut has_overlap) = ([winding; 8], false);
    for end in (1..8).rev() {
        for axis in (0..3).filter(|axis| end >> axis & 1 == 1) {
            let start = end ^ 1 << axis;
            let on_edge = (crossings.iter()).filter(|own| (own.0.axis, own.0.end) == (axis, end));
            let stops = on_edge.map(|&(crossing, item)| (item, crossing.change));
            let (mut last, mut number) = (end as u32, windings[end]);
            for (item, change) in stops.chain([(start as u32, 0)]) {
                if number != 0 {
                    joins.push([last, item]);
                }
                has_overlap |= number.abs() > 1;
                (last, number) = (item, number - change);
            }
            windings[start] = number;
        }
    }
    (windings, has_overlap)
}

/// Joins some fragments of each set to what they see through material, toward each corner.
fn through_material(
    own: &[Fragment],
    contents: &Contents,
    sets: &[u32],
    windings: [i32; 8],
    joins: &mut Vec<[u32; 2]>,
) {
    let mut members = Vec::from_iter((8..sets.len()).map(|item| (sets[item], item)));
    members.sort_unstable();
    for set in members.chunk_by(|a, b| a.0 == b.0) {
        for &(_, item) in set.iter().step_by(set.len().div_ceil(PATH_SOURCES)) {
            for (corner, &winding) in windings.iter().enumerate() {
                let to = DVec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as f64));
                let from = own[item - 8].middle.lerp(to, 1e-9);
                let passage = contents.passage(from, to);
                let seen = passage.first.map_or(corner, |first| 8 + first.0);
                if passage.change != winding && (seen >= 8 || winding != 0) {
                    joins.push([item as u32, seen as u32]);
                }
            }
        }
    }
}
