//! Cuts a surface anew, in its own planes, so that a thin layer stays near the detail that needs it.

use std::collections::VecDeque;

use super::shares::{SLOPE, Shares};
use crate::TriMesh;
use crate::meshing::editing::{Editor, height, turns};
use crate::topology::{Side, Sides};
use crate::vertices::{area_vector, corners};

/// An edge is split if that may regain this share of the whole layer.
const WORTHWHILE: f64 = 3e-4;
/// A face that is below its place counts this many times as much as a thin layer does.
const SUNKEN: f64 = 10.0;
/// The most that a flip may move the surface, in depths, and the cosine of the most it may tilt it.
const PLANAR: [f64; 2] = [1e-3, 0.9999];
/// Flips for each triangle, which keeps the work linear.
const FLIPS: usize = 20;

/// The long edges whose middles have room for a better layer than their ends give them.
pub(super) fn edges_to_split(shares: &Shares, depth: f64) -> Vec<[u32; 2]> {
    let mesh = shares.mesh;
    let worthwhile = WORTHWHILE * mesh.area();
    let chosen = |group: &[Side<2>]| {
        let ends = group[0].vertices;
        let ([from, to], [a, b]) = (corners(mesh.vertices(), ends), ends.map(|end| end as usize));
        let points =
            |side: &Side<2>| corners(mesh.vertices(), mesh.triangles()[side.element as usize]);
        let wide = group
            .iter()
            .filter(|side| height(points(side)) > depth / 2.0);
        let faces = wide.map(|side| shares.faces[side.element as usize]);
        let (share, direction) = (
            shares.share[a].midpoint(shares.share[b]),
            shares.directions[a].midpoint(shares.directions[b]),
        );
        let gain = |room: f64| -> f64 {
            let sunken = |normal| SUNKEN * share * (direction.dot(normal) - 1.0).max(0.0);
            let gains =
                (faces.clone()).map(|(normal, area)| area * (room - share + sunken(normal)));
            gains.sum()
        };
        let room = || shares.room(ends, depth).map_or(1.0, |room| room.0 / depth);
        (SLOPE * from.distance(to) > depth && gain(1.0) > worthwhile && gain(room()) > worthwhile)
            .then_some(ends)
    };
    let sides = Sides::of_triangles(mesh.triangles());
    sides.groups().filter_map(chosen).collect()
}

/// The same shape with `edges` halved, and its flat regions flipped toward Delaunay's triangles.
pub(super) fn recut(mesh: &TriMesh, edges: &[[u32; 2]], depth: f64) -> TriMesh {
    let (mut vertices, mut editor) = (mesh.vertices().to_vec(), Editor::new(mesh.triangles()));
    for &ends in edges {
        let [a, b] = corners(&vertices, ends);
        editor.split(ends, &[vertices.len() as u32]);
        vertices.push(a.midpoint(b));
    }
    let triangles = editor.triangles();
    let sides = triangles.iter().flat_map(|&own| turns(own));
    let mut pending =
        VecDeque::from_iter(sides.filter(|own| own[0] < own[1]).map(|[a, b, _]| [a, b]));
    let mut flips = FLIPS * triangles.len();
    while let Some(ends) = pending.pop_front().filter(|_| flips > 0) {
        let [(first, [a, b, c]), (second, [from, _, d])] = editor.at_edge(ends)[..] else {
            continue;
        };
        let [p, q, r, s] = corners(&vertices, [a, b, c, d]);
        let old = [area_vector([p, q, r]), area_vector([q, p, s])];
        // The angles opposite the edge sum to more than a half turn.
        let cotangents =
            (p - r).dot(q - r) / old[0].length() + (p - s).dot(q - s) / old[1].length();
        if from != b || cotangents > -1e-6 {
            continue;
        }
        let normal = (old[0] + old[1]).normalize_or_zero();
        let is_planar = |points| area_vector(points).normalize_or_zero().dot(normal) > PLANAR[1];
        if (r - p).dot(normal).abs() < PLANAR[0] * depth
            && [[p, s, r], [s, q, r]].into_iter().all(is_planar)
            && editor.at_edge([c, d]).is_empty()
        {
            editor.remove(first);
            editor.remove(second);
            editor.add([a, d, c]);
            editor.add([d, b, c]);
            pending.extend([[a, d], [d, b], [b, c], [c, a]]);
            flips -= 1;
        }
    }
    let mut mesh = mesh.with_vertices(vertices);
    mesh.triangles = editor.triangles();
    mesh
}
