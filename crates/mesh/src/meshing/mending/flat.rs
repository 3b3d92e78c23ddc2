//! Takes out triangles whose corners lie on a line, without opening the surface.
//!
//! The middle corner of such a triangle lies on its longest edge. Splitting the neighbours across
//! that edge at the corner leaves the triangle nothing to do.

use std::collections::VecDeque;

use crate::TriMesh;
use crate::meshing::editing::{Editor, height, turns};
use crate::topology::lowest_first;
use crate::vertices::{area_vector, corners};

/// Tries for each flat triangle, which bounds the work on a surface that is flat all over.
const TRIES: usize = 200;

/// The triangles that remain, and how many fewer are flat. Those lower than `sliver` go if that
/// improves the mesh, and those lower than `noise` in any case.
pub(super) fn remove(mesh: &TriMesh, sliver: f64, noise: f64) -> (Vec<[u32; 3]>, usize) {
    let points = |triangle| corners(mesh.vertices(), triangle);
    let height = |triangle| height(points(triangle));
    let length = |a: u32, b: u32| mesh.vertices()[a as usize].distance(mesh.vertices()[b as usize]);
    let is_flat = |triangle| height(triangle) < sliver.max(noise);
    let given = mesh.triangles();
    let mut pending = VecDeque::from_iter((0..given.len()).filter(|&at| is_flat(given[at])));
    let found = pending.len();
    if found == 0 {
        return (given.to_vec(), 0);
    }
    let base = |[a, b, _]: [u32; 3]| (length(a, b), a.min(b), a.max(b));
    let longest_first = |triangle| {
        let longer = |p, q| if base(q) > base(p) { q } else { p };
        turns(triangle).into_iter().fold(triangle, longer)
    };
    let mut editor = Editor::new(given);
    for _ in 0..TRIES * found {
        let Some(index) = pending.pop_front() else {
            break;
        };
        let Some([a, b, c]) = editor.get(index).map(longest_first) else {
            continue;
        };
        let mut others = editor.at_edge([a, b]);
        others.retain(|other| other.0 != index);
        // Among flat neighbours the longest edge goes first, or they would undo each other's work.
        let waits = |&(_, other): &(usize, [u32; 3])| {
            height(other) < noise && base(longest_first(other)) > base(other)
        };
        if others.iter().any(waits) {
            pending.push_back(index);
            continue;
        }
        let halves = |[from, to, apex]: [u32; 3]| [[from, c, apex], [c, to, apex]];
        let improves = |&(_, other): &(usize, [u32; 3])| {
            let (worst, normal) = (
                height([a, b, c]).min(height(other)),
                area_vector(points(other)),
            );
            let is_better =
                |half| height(half) > worst && area_vector(points(half)).dot(normal) > 0.0;
            other[2] == c
                || editor.at_edge([c, other[2]]).is_empty()
                    && halves(other).into_iter().all(is_better)
        };
        if height([a, b, c]) >= noise && (others.is_empty() || !others.iter().all(improves)) {
            continue;
        }
        editor.remove(index);
        for (at, other) in others {
            editor.remove(at);
            for half in halves(other).into_iter().filter(|_| other[2] != c) {
                // A half that lies back to back with a triangle cancels it.
                let back = lowest_first([half[1], half[0], half[2]]);
                let mut beside = editor.at_edge([half[0], half[1]]).into_iter();
                match beside.find(|own| lowest_first(own.1) == back) {
                    Some((twin, _)) => editor.remove(twin),
                    None => pending.extend(Some(editor.add(half)).filter(|_| is_flat(half))),
                }
            }
        }
    }
    let mut triangles = editor.triangles();
    triangles.retain(|&triangle| height(triangle) >= noise);
    let left = triangles.iter().filter(|&&each| is_flat(each)).count();
    (triangles, found.saturating_sub(left))
}
