//! Closes a surface that is nearly closed.

use std::collections::BTreeMap;

use glam::DVec3;

use super::Closure;
use crate::TriMesh;
use crate::meshing::editing::Editor;
use crate::meshing::sets::connected;
use crate::meshing::simplex::{along_segment, center};
use crate::meshing::tree::Tree;
use crate::topology::{Side, Sides, is_collapsed};
use crate::vertices::{area_vector, bounds, corners};
use crate::weld;

/// The widths of crack that are tried in turn, in roundings: up to 1/1000 of the diagonal.
const CRACKS: [f64; 4] = [1.0, 10.0, 100.0, 1000.0];
/// The share of a part's area that may be added over holes, or dropped as fins.
const SMALL: f64 = 0.01;
/// The most edges around a hole that is covered.
const LONGEST_RIM: usize = 1000;

pub(super) struct Closed {
    /// On the same vertices.
    pub mesh: TriMesh,
    /// For each vertex, the one that now stands for it.
    pub target: Vec<u32>,
    pub flipped_count: usize,
    pub closure: Closure,
    pub buried: Vec<DVec3>,
}

/// The surface closed, if small changes make it enclose a volume.
pub(super) fn close(open: &TriMesh, rounding: f64, with_holes: bool) -> Option<Closed> {
    let (mut mesh, mut closure) = (open.clone(), Closure::default());
    let mut target = Vec::from_iter(0..mesh.vertices().len() as u32);
    if with_holes {
        closure.strays = drop_strays(&mut mesh);
    }
    let mut edges = rim(&mesh);
    let tried = if with_holes { &CRACKS } else { &CRACKS[..1] };
    for width in tried.iter().map(|roundings| roundings * rounding) {
        for repair in [weld_rim, stitch] {
            if !edges.is_empty() && repair(&mut mesh, &edges, width, &mut target) {
                let before = std::mem::replace(&mut edges, rim(&mesh)).len();
                closure.stitched_edges += before.saturating_sub(edges.len());
                closure.crack_width = width;
            }
        }
    }
    if mesh.triangles.is_empty() || !(with_holes || edges.is_empty()) {
        return None;
    }
    let drawn = mesh.triangles.clone();
    let mut buried = Vec::new();
    let mut orient = |mesh: &TriMesh| {
        let oriented = mesh.oriented();
        buried.extend(oriented.buried);
        oriented.mesh
    };
    if !edges.is_empty() {
        mesh = orient(&mesh);
        closure.holes = cover_holes(&mut mesh)?;
    }
    let mesh = orient(&mesh);
    // Two sides of a sheet, stitched together, enclose only what the cracks were wide.
    let volume = mesh.mass_properties().ok()?.volume;
    let changed = drawn.iter().zip(mesh.triangles()).filter(|(a, b)| a != b);
    (volume > 0.5 * closure.crack_width * mesh.area()).then_some(Closed {
        flipped_count: changed.count(),
        mesh,
        target,
        closure,
        buried,
    })
}

/// The edges with one triangle, in the direction in which it runs through them.
fn rim(mesh: &TriMesh) -> Vec<[u32; 2]> {
    let directed = |group: &[Side<2>]| match *group {
        [
            Side {
                vertices: [a, b],
                reversed,
                ..
            },
        ] => Some(if reversed { [b, a] } else { [a, b] }),
        _ => None,
    };
    let sides = Sides::of_triangles(mesh.triangles());
    sides.groups().filter_map(directed).collect()
}

/// Merges vertices of the rim. Returns whether any were.
fn weld_rim(mesh: &mut TriMesh, rim: &[[u32; 2]], width: f64, target: &mut [u32]) -> bool {
    let Ok(merged) = weld::targets(mesh.vertices(), rim, width) else {
        return false;
    };
    for vertex in mesh.triangles.as_flattened_mut().iter_mut().chain(target) {
        *vertex = merged[*vertex as usize];
    }
    mesh.triangles.retain(|&triangle| !is_collapsed(triangle));
    merged.iter().zip(0..).any(|(&to, from)| to != from)
}

/// Puts vertices of the rim into the edges of the rim on which they lie. Returns whether any did.
fn stitch(mesh: &mut TriMesh, rim: &[[u32; 2]], width: f64, _: &mut [u32]) -> bool {
    let ends = |edge: u32| corners(mesh.vertices(), rim[edge as usize]);
    let tree = Tree::new((0..rim.len() as u32).map(ends));
    let mut vertices = rim.as_flattened().to_vec();
    vertices.sort_unstable();
    vertices.dedup();
    let mut splits: BTreeMap<u32, Vec<(f64, u32)>> = BTreeMap::new();
    for vertex in vertices {
        let point = mesh.vertices()[vertex as usize];
        let squared = |edge: u32| {
            let ([from, to], along) = (ends(edge), along_segment(ends(edge), point));
            if rim[edge as usize].contains(&vertex) || along == 0.0 || along == 1.0 {
                return f64::INFINITY;
            }
            from.lerp(to, along).distance_squared(point)
        };
        if let Some(edge) = tree.nearest(point, width, squared) {
            let along = along_segment(ends(edge), point);
            splits.entry(edge).or_default().push((along, vertex));
        }
    }
    if splits.is_empty() {
        return false;
    }
    let mut editor = Editor::new(mesh.triangles());
    for (edge, mut stops) in splits {
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        editor.split(
            rim[edge as usize],
            &Vec::from_iter(stops.iter().map(|stop| stop.1)),
        );
    }
    mesh.triangles = editor.triangles();
    true
}

/// Drops the patches that are a third face on their edges: walls inside, and small fins.
fn drop_strays(mesh: &mut TriMesh) -> Vec<DVec3> {
    let sides = Sides::of_triangles(mesh.triangles());
    let (paired, borders): (Vec<_>, Vec<_>) = sides.groups().partition(|group| group.len() == 2);
    let pairs = paired.iter().map(|pair| [pair[0].element, pair[1].element]);
    let patch_of = connected(mesh.triangles().len(), pairs);
    let mut areas = vec![0.0; patch_of.len()];
    for (triangle, &patch) in mesh.corners().zip(&patch_of) {
        areas[patch as usize] += area_vector(triangle).length();
    }
    // For each patch, the borders at which it ends.
    let mut ends: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (border, group) in borders.iter().enumerate() {
        for side in *group {
            let own = ends
                .entry(patch_of[side.element as usize] as usize)
                .or_default();
            if own.pop_if(|last| *last == border).is_none() {
                own.push(border);
            }
        }
    }
    let mut counts = Vec::from_iter(borders.iter().map(|group| group.len()));
    let mut patches = Vec::from_iter(ends);
    patches.sort_by(|a, b| areas[a.0].total_cmp(&areas[b.0]));
    let (mut allowance, mut dropped) = (SMALL * mesh.area(), vec![false; areas.len()]);
    for (patch, own) in patches {
        let free = own.iter().filter(|&&border| counts[border] == 1).count();
        let cost = if free > 0 { areas[patch] } else { 0.0 };
        if free < own.len() && cost <= allowance && own.iter().all(|&at| counts[at] % 2 == 1) {
            own.iter().for_each(|&border| counts[border] -= 1);
            (allowance, dropped[patch]) = (allowance - cost, true);
        }
    }
    let mut is_dropped = patch_of.iter().map(|&patch| dropped[patch as usize]);
    let strays = mesh.corners().zip(is_dropped.clone()).filter(|own| own.1);
    let strays = strays.map(|own| center(own.0)).collect();
    mesh.triangles.retain(|_| is_dropped.next() == Some(false));
    strays
}

/// Covers every hole, unless they are too large. Returns the middle and the width of each.
fn cover_holes(mesh: &mut TriMesh) -> Option<Vec<(DVec3, f64)>> {
    let links = mesh
        .triangles()
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c]]);
    let part_of = connected(mesh.vertices().len(), links);
    let part = |triangle: [u32; 3]| part_of[triangle[0] as usize] as usize;
    let mut allowances = vec![0.0; part_of.len()];
    for (&triangle, points) in mesh.triangles().iter().zip(mesh.corners()) {
        allowances[part(triangle)] += SMALL * area_vector(points).length();
    }
    let mut holes = Vec::new();
    for ring in rings(&rim(mesh))? {
        let [low, high] = bounds(ring.iter().map(|&vertex| mesh.vertices()[vertex as usize]));
        holes.push((low.midpoint(high), (high - low).max_element()));
        for triangle in cover(mesh.vertices(), ring) {
            allowances[part(triangle)] -= area_vector(corners(mesh.vertices(), triangle)).length();
            if allowances[part(triangle)] < 0.0 {
                return None;
            }
            mesh.triangles.push(triangle);
        }
    }
    Some(holes)
}

/// The rim as rings that pass no vertex twice, each running against its triangles.
fn rings(rim: &[[u32; 2]]) -> Option<Vec<Vec<u32>>> {
    let mut onward: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for &[from, to] in rim {
        onward.entry(to).or_default().push(from);
    }
    let mut rings = Vec::new();
    for &[_, start] in rim {
        let mut path = vec![start];
        while let Some(next) = onward.get_mut(path.last()?)?.pop() {
            if let Some(at) = path.iter().position(|&vertex| vertex == next) {
                rings.push(path.split_off(at));
            }
            path.push(next);
            if path.len() > LONGEST_RIM {
                return None;
            }
        }
    }
    Some(rings)
}

/// Triangles across a ring, by cutting off the convex corner with the shortest cut each time.
fn cover(vertices: &[DVec3], mut ring: Vec<u32>) -> Vec<[u32; 3]> {
    let fan = ring
        .windows(2)
        .map(|pair| corners(vertices, [ring[0], pair[0], pair[1]]));
    let normal: DVec3 = fan.map(area_vector).sum();
    let mut triangles = Vec::new();
    while ring.len() > 2 {
        let ear = |at: usize| [ring.len() - 1, 0, 1].map(|step| ring[(at + step) % ring.len()]);
        let cost = |at: usize| {
            let [a, b, c] = corners(vertices, ear(at));
            (area_vector([a, b, c]).dot(normal) <= 0.0, a.distance(c))
        };
        let best =
            (1..ring.len()).fold(0, |best, at| if cost(at) < cost(best) { at } else { best });
        triangles.push(ear(best));
        ring.remove(best);
    }
    triangles
}
