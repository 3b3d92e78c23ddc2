//! Settles the tetrahedra that lie along the surface, and could count as inside or outside.
//!
//! Sorted by their centres alone, they leave pinches and tiny tunnels in a curved boundary.

use super::complex::{Complex, Role, hull};
use super::sets::{connected, distinct};
use super::simplex::center;
use super::surface::Surface;
use crate::topology::TET_EDGES;

/// A tetrahedron may change sides if its centre is within this share of its length of the surface.
const DOUBT: f64 = 0.1;
/// The most tetrahedra that are tried at a vertex, since every pair of them is.
const CANDIDATES: usize = 40;

/// Changes the sides of doubtful tetrahedra while that leaves the boundary less pinched.
pub(super) fn mend(complex: &Complex, surface: &Surface, inside: &mut [bool]) {
    let mut pending: Vec<_> = complex
        .vertices()
        .filter(|&at| complex.role(at) != Role::Free)
        .collect();
    while let Some(vertex) = pending.pop() {
        if pinches(complex, inside, vertex) == 0 {
            continue;
        }
        for index in remedy(complex, surface, inside, vertex)
            .into_iter()
            .flatten()
        {
            inside[index as usize] ^= true;
            pending.extend(complex.tet(index));
        }
    }
}

/// The smallest one or two tetrahedra at a vertex that it helps to move to the other side.
fn remedy(
    complex: &Complex,
    surface: &Surface,
    inside: &mut [bool],
    vertex: u32,
) -> Option<Vec<u32>> {
    let mut doubtful = complex.star(vertex).to_vec();
    doubtful.retain(|&index| is_doubtful(complex, surface, index));
    doubtful.sort_by(|&a, &b| complex.volume(a).total_cmp(&complex.volume(b)));
    doubtful.truncate(CANDIDATES);
    let mut sets = (0..doubtful.len()).flat_map(|at| {
        let last = doubtful[at];
        let pairs = doubtful[..at].iter().map(move |&other| vec![last, other]);
        std::iter::once(vec![last]).chain(pairs)
    });
    sets.find(|set| gain(complex, inside, set) > 0)
}

fn is_doubtful(complex: &Complex, surface: &Surface, index: u32) -> bool {
    let tet = complex.tet(index);
    let lengths = TET_EDGES.map(|[a, b]| complex.length([tet[a], tet[b]]));
    let reach = DOUBT * lengths.into_iter().fold(0.0, f64::max);
    tet.iter().all(|&vertex| complex.role(vertex) != Role::Free)
        && surface
            .nearest(center(complex.corners(tet)), reach)
            .is_some()
}

/// How many pinches fewer there would be if these tetrahedra changed sides.
fn gain(complex: &Complex, inside: &mut [bool], set: &[u32]) -> isize {
    let vertices = distinct(set.iter().flat_map(|&index| complex.tet(index)));
    let [before, after] = [(); 2].map(|()| {
        let count: usize = vertices
            .iter()
            .map(|&at| pinches(complex, inside, at))
            .sum();
        set.iter().for_each(|&index| inside[index as usize] ^= true);
        count as isize
    });
    before - after
}

/// 0 if the boundary faces at a vertex form one loop, or there are none.
fn pinches(complex: &Complex, inside: &[bool], vertex: u32) -> usize {
    let kept = complex
        .star(vertex)
        .iter()
        .filter(|&&index| inside[index as usize]);
    let faces = hull(kept.map(|&index| complex.tet(index)));
    let opposite = |face: &[u32; 3]| {
        let at = face.iter().position(|&other| other == vertex)?;
        Some([face[(at + 1) % 3], face[(at + 2) % 3]])
    };
    let rim: Vec<_> = faces.iter().filter_map(opposite).collect();
    let ends = distinct(rim.as_flattened().iter().copied());
    let number = |end: u32| ends.partition_point(|&other| other < end) as u32;
    let loops = distinct(connected(
        ends.len(),
        rim.iter().map(|edge| edge.map(number)),
    ));
    (rim.len() + loops.len()).saturating_sub(ends.len() + 1)
}
