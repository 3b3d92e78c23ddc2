//! Other ways to join the same vertices. Each is offered only if its worst grade is above `least`.

use super::complex::{Complex, Edit};
use super::sets::distinct;
use crate::topology::TET_FACES;

/// Stands for the outside, as a vertex that is joined to every boundary face.
const OUTSIDE: u32 = u32::MAX;
const LARGEST_RING: usize = 9;

/// Merges the vertex `from` into its neighbour `to`.
pub(super) fn collapse(complex: &Complex, [from, to]: [u32; 2], least: f64) -> Option<(f64, Edit)> {
    let (mut new, mut worst) = (Vec::new(), 1.0_f64);
    for tet in complex.star(from).iter().map(|&index| complex.tet(index)) {
        if !tet.contains(&to) {
            let moved = tet.map(|vertex| if vertex == from { to } else { vertex });
            worst = worst.min(complex.grade(moved));
            if worst <= least {
                return None;
            }
            new.push(moved);
        }
    }
    let old = complex.star(from).to_vec();
    keeps_topology(complex, [from, to]).then_some((worst, Edit { old, new }))
}

/// The link condition (Dey and others, 1999): what is joined to both ends is joined to the edge.
fn keeps_topology(complex: &Complex, [a, b]: [u32; 2]) -> bool {
    let [of_a, of_b, of_edge] = [&[a][..], &[b], &[a, b]].map(|simplex| link(complex, simplex));
    let mut shared = of_a
        .iter()
        .filter(|simplex| of_b.binary_search(simplex).is_ok());
    shared.all(|simplex| of_edge.binary_search(simplex).is_ok())
}

/// The vertices, edges and triangles that are opposite a simplex in the tetrahedra around it.
fn link(complex: &Complex, simplex: &[u32]) -> Vec<[Option<u32>; 3]> {
    let outer = complex
        .boundary_at(simplex)
        .into_iter()
        .map(|[a, b, c]| [a, b, c, OUTSIDE]);
    let mut link = Vec::new();
    for tet in complex
        .around(simplex)
        .map(|index| complex.tet(index))
        .chain(outer)
    {
        let rest: Vec<_> = tet
            .into_iter()
            .filter(|vertex| !simplex.contains(vertex))
            .collect();
        for bits in 1..1_usize << rest.len() {
            let mut members = [0, 1, 2].map(|at| (bits >> at & 1 == 1).then(|| rest[at]));
            members.sort_unstable();
            link.push(members);
        }
    }
    distinct(link)
}

/// Replaces the two tetrahedra at a face of one of them by three around the edge between their tips.
pub(super) fn remove_face(
    complex: &Complex,
    index: u32,
    corner: usize,
    least: f64,
) -> Option<(f64, Edit)> {
    let tet = complex.tet(index);
    let face = TET_FACES[corner].map(|at| tet[at]);
    let other = complex.around(&face).find(|&other| other != index)?;
    let tip = complex
        .tet(other)
        .into_iter()
        .find(|vertex| !face.contains(vertex))?;
    let new = [0, 1, 2].map(|at| [tet[corner], tip, face[at], face[(at + 1) % 3]]);
    let worst = new
        .iter()
        .map(|&tet| complex.grade(tet))
        .fold(1.0, f64::min);
    (worst > least && !complex.has(&[tet[corner], tip])).then(|| {
        let old = vec![index, other];
        (
            worst,
            Edit {
                old,
                new: new.into(),
            },
        )
    })
}

/// Replaces the tetrahedra around an edge by the best triangulation of their ring, joined to both
/// ends. On the boundary this flips the edge, or peels off a tetrahedron that has it alone.
pub(super) fn remove_edge(complex: &Complex, [a, b]: [u32; 2], least: f64) -> Option<(f64, Edit)> {
    let (ring, is_closed) = ring(complex, [a, b])?;
    let count = ring.len();
    let closing = [ring[0], ring[count - 1]];
    let is_blocked = match count {
        2 => !complex.boundary_at(&closing).is_empty(),
        _ => !is_closed && complex.has(&closing),
    };
    if is_blocked {
        return None;
    }
    let pair = |[i, j, k]: [usize; 3]| {
        [
            [a, ring[i], ring[j], ring[k]],
            [b, ring[k], ring[j], ring[i]],
        ]
    };
    // For the stretch of the ring from `i` to `k`, the best grade and the apex that gives it.
    let mut best = [[(1.0_f64, 0); LARGEST_RING]; LARGEST_RING];
    for (i, k) in (2..count).flat_map(|span| (0..count - span).map(move |i| (i, i + span))) {
        best[i][k] = (0.0, 0);
        for j in i + 1..k {
            let sides = best[i][j].0.min(best[j][k].0);
            if sides > least.max(best[i][k].0) {
                let grade = pair([i, j, k])
                    .map(|tet| complex.grade(tet))
                    .into_iter()
                    .fold(sides, f64::min);
                if grade > best[i][k].0 {
                    best[i][k] = (grade, j);
                }
            }
        }
    }
    let worst = best[0][count - 1].0;
    if worst <= least {
        return None;
    }
    let (mut new, mut stretches) = (Vec::new(), vec![(0, count - 1)]);
    while let Some((i, k)) = stretches.pop() {
        if k > i + 1 {
            let j = best[i][k].1;
            let is_new_edge = k - i < count - 1;
            if complex.has(&[ring[i], ring[j], ring[k]])
                || (is_new_edge && complex.has(&[ring[i], ring[k]]))
            {
                return None;
            }
            new.extend(pair([i, j, k]));
            stretches.extend([(i, j), (j, k)]);
        }
    }
    let old = complex.around(&[a, b]).collect();
    Some((worst, Edit { old, new }))
}

/// The vertices around an edge, counter-clockwise as seen from `b`, and whether they close.
fn ring(complex: &Complex, [a, b]: [u32; 2]) -> Option<(Vec<u32>, bool)> {
    let step = |index: u32| {
        let tet = complex.tet(index);
        let face = TET_FACES[tet.iter().position(|&at| at == a)?].map(|at| tet[at]);
        let at = face.iter().position(|&at| at == b)?;
        Some([face[(at + 1) % 3], face[(at + 2) % 3]])
    };
    let steps: Vec<_> = complex.around(&[a, b]).filter_map(step).collect();
    let open_end = steps
        .iter()
        .find(|first| steps.iter().all(|other| other[1] != first[0]));
    let mut ring = vec![open_end.or(steps.first())?[0]];
    for _ in 0..steps.len() - usize::from(open_end.is_none()) {
        let last = ring[ring.len() - 1];
        ring.push(steps.iter().find(|step| step[0] == last)?[1]);
    }
    (ring.len() <= LARGEST_RING).then_some((ring, open_end.is_none()))
}
