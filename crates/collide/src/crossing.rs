//! Whether shapes at rest touch, cross or hold one another.

use glam::DVec3;
use robust::{Coord3D, orient3d};

use crate::traversal::{own_triangle_pairs, triangle_pairs};
use crate::walker::{Triangle, Walker};
use crate::{Feature, Margins, Path, Simplex, candidates, closest, proximity};

/// Where two shapes meet.
#[derive(Clone, Debug, PartialEq)]
pub struct Crossing {
    /// Each shape's triangles that meet the other, sorted. Empty for a shape without triangles, and
    /// where one lies wholly inside the other.
    pub faces: [Vec<u32>; 2],
    /// A point at which they meet.
    pub near: DVec3,
}

#[derive(Default)]
struct Findings {
    faces: [Vec<u32>; 2],
    near: Option<DVec3>,
}

impl Findings {
    fn add(&mut self, faces: [&[u32]; 2], point: DVec3) {
        self.faces[0].extend(faces[0]);
        self.faces[1].extend(faces[1]);
        self.near.get_or_insert(point);
    }

    fn finish(mut self) -> Option<Crossing> {
        for faces in &mut self.faces {
            faces.sort_unstable();
            faces.dedup();
        }
        let faces = self.faces;
        self.near.map(|near| Crossing { faces, near })
    }
}

/// Where two still shapes cross or come within `clearance`, or a closed one holds part of the other.
pub fn crossing(paths: [Path; 2], clearance: f64) -> Option<Crossing> {
    let mut findings = Findings::default();
    if let [Some(a), Some(b)] = paths.map(Walker::new) {
        let margins = Margins::uniform(clearance);
        triangle_pairs([a, b], margins, false, |first, second, _| {
            if let Some(point) = meeting([first, second], [[false; 3]; 2], clearance) {
                findings.add([&[first.index], &[second.index]], point);
            }
        });
    } else {
        let mut pairs = Vec::new();
        candidates(paths, clearance, &mut pairs);
        let moments = paths.map(|path| path.at(1.0));
        for features in pairs {
            let near = proximity(moments, features);
            if near.distance <= clearance {
                let side =
                    usize::from(paths[0].shape.is_plane() || paths[1].shape.surface().is_some());
                let point = moments[side]
                    .simplex(near.features[side])
                    .point(near.weights[side]);
                findings.add([0, 1].map(|i| faces_at(paths[i], &features[i])), point);
            }
        }
    }
    if findings.near.is_none() {
        findings.near = held(paths[0], paths[1]).or_else(|| held(paths[1], paths[0]));
    }
    findings.finish()
}

/// Where a still surface crosses itself, or parts that share no vertex come within `clearance`.
/// The sorted faces in `left_out` do not count.
pub fn self_crossing(path: Path, clearance: f64, left_out: &[u32]) -> Option<Crossing> {
    let walker = Walker::new(path)?;
    let mut findings = Findings::default();
    own_triangle_pairs(walker, clearance, |first, second| {
        if [first, second]
            .iter()
            .any(|t| left_out.binary_search(&t.index).is_ok())
        {
            return;
        }
        let faces = [first.index, second.index];
        if walker.surface.is_wire() && walker.surface.rest_distance(faces).is_none() {
            return;
        }
        let [a, b] = [first, second].map(|t| walker.surface.triangles[t.index as usize]);
        let shared = [a.map(|v| b.contains(&v)), b.map(|v| a.contains(&v))];
        if let Some(point) = meeting([first, second], shared, clearance) {
            findings.add([&[first.index], &[second.index]], point);
        }
    });
    findings.finish()
}

fn faces_at<'a>(path: Path<'a>, feature: &'a Feature) -> &'a [u32] {
    let surface = path.shape.surface();
    surface.map_or(&[], |surface| surface.faces_at(feature))
}

/// A point at which two triangles meet, their `shared` corners aside. Either an edge passes
/// strictly through a face, which exact signs decide, or a corner or an edge touches.
fn meeting(triangles: [&Triangle; 2], shared: [[bool; 3]; 2], clearance: f64) -> Option<DVec3> {
    let touching = |a: Simplex, b: Simplex| {
        let nearest = closest(&a, &b);
        (nearest.distance <= clearance).then(|| a.point(nearest.weights[0]))
    };
    for (side, other) in [(0, 1), (1, 0)] {
        let (own, face) = (triangles[side].corners[0], triangles[other].corners[0]);
        for i in (0..3).filter(|&i| !shared[side][i]) {
            let edge = [own[i], own[(i + 1) % 3]];
            let mut found = touching(Simplex::new([own[i]]), Simplex::new(face));
            if !shared[side][(i + 1) % 3] {
                found = found.or_else(|| piercing(edge, face)).or_else(|| {
                    let sides = (0..3).map(|j| Simplex::new([face[j], face[(j + 1) % 3]]));
                    sides
                        .into_iter()
                        .find_map(|side| touching(Simplex::new(edge), side))
                });
            }
            if found.is_some() {
                return found;
            }
        }
    }
    None
}

fn piercing([p, q]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> Option<DVec3> {
    let volume = |corners: [DVec3; 4]| {
        let [a, b, c, d] = corners.map(|DVec3 { x, y, z }| Coord3D { x, y, z });
        orient3d(a, b, c, d)
    };
    let (from, to) = (volume([a, b, c, p]), volume([a, b, c, q]));
    if !(from.min(to) < 0.0 && from.max(to) > 0.0) {
        return None;
    }
    let turns = [[a, b], [b, c], [c, a]].map(|[u, v]| volume([p, q, u, v]));
    let inside = turns.iter().all(|&turn| turn > 0.0) || turns.iter().all(|&turn| turn < 0.0);
    inside.then(|| p.lerp(q, from / (from - to)))
}

/// A vertex of `inner` inside the closed surface `outer`, given that their surfaces do not meet.
fn held(inner: Path, outer: Path) -> Option<DVec3> {
    let surface = outer.shape.surface().filter(|surface| surface.closed)?;
    let bounds = outer.swept_bounds()?;
    let region = inner.swept_bounds()?;
    if (region.low.cmpgt(bounds.high) | region.high.cmplt(bounds.low)).any() {
        return None;
    }
    let outer = outer.at(1.0);
    let is_inside = |point: &DVec3| {
        // Half the solid angle of each triangle (Van Oosterom and Strackee): 2 pi in all, or none.
        let angles = surface.triangles.iter().map(|triangle| {
            let [a, b, c] =
                triangle.map(|vertex| (outer.point(vertex) - point).normalize_or_zero());
            a.dot(b.cross(c))
                .atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        });
        angles.sum::<f64>() > std::f64::consts::PI
    };
    let points = one_vertex_of_each_piece(inner).into_iter();
    let points = points.map(|vertex| inner.at(1.0).point(vertex));
    points
        .filter(|&point| bounds.contains(point))
        .find(is_inside)
}

fn one_vertex_of_each_piece(path: Path) -> Vec<u32> {
    let Some(surface) = path.shape.surface() else {
        return vec![0];
    };
    let mut seen = vec![false; surface.rest.len()];
    let mut firsts = Vec::new();
    for &[first, ..] in &surface.triangles {
        if seen[first as usize] {
            continue;
        }
        firsts.push(first);
        let mut pending = vec![first];
        while let Some(vertex) = pending.pop() {
            if !std::mem::replace(&mut seen[vertex as usize], true) {
                let faces = surface.vertex_faces.of(vertex).iter();
                pending.extend(faces.flat_map(|&face| surface.triangles[face as usize]));
            }
        }
    }
    firsts
}
