//! How elements are stored: neighbours together in chunks, and side by side in batches.

use std::array::from_fn;

use glam::DVec3;
use pliant_linear::Pattern;

use super::element::{Element, Linear};
use super::lane::BATCH;
use super::quadratic::Quadratic;

/// Elements in a chunk, the unit of work of a thread. Its blocks stay in the nearest caches.
pub const CHUNK: usize = 32 * BATCH;

/// The rest shape of a batch's elements at one integration point.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Point {
    /// The gradients of barycentric coordinates 1 to 3, by coordinate and axis.
    pub shape: [[[f64; BATCH]; 3]; 3],
    /// The volume that the point stands for.
    pub volume: [f64; BATCH],
}

/// The rest shape and connections of a few elements. The last batch of a mesh is filled up with
/// copies that have no volume.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Batch<const NODES: usize, const POINTS: usize, const BLOCKS: usize> {
    pub points: [Point; POINTS],
    pub nodes: [[u32; NODES]; BATCH],
    /// Places in [`Chunk::nodes`].
    pub local_nodes: [[u16; NODES]; BATCH],
    /// Places in [`Chunk::slots`], for the [`Element::PAIRS`].
    pub local_slots: [[u16; BLOCKS]; BATCH],
}

/// A chunk's elements, which all have one order.
#[derive(Clone, Debug)]
pub enum Batches {
    Linear(Vec<Linear>),
    Quadratic(Vec<Quadratic>),
}

/// Elements that lie close together, and what they write to.
#[derive(Clone, Debug)]
pub struct Chunk<B = Batches> {
    /// How many batches come before this chunk's.
    pub first_batch: usize,
    pub batches: B,
    /// The nodes of its elements, ascending.
    pub nodes: Vec<u32>,
    /// The matrix slots of its elements, ascending.
    pub slots: Vec<u32>,
}

/// Lays out elements that are in spatial order.
pub fn chunks<const N: usize, const P: usize, const B: usize>(
    rest: &[DVec3],
    tets: &[[u32; N]],
    pattern: &Pattern,
    wrap: fn(Vec<Batch<N, P, B>>) -> Batches,
) -> Vec<Chunk>
where
    Batch<N, P, B>: Element,
{
    let slots_of = |tet: &[u32; N]| -> [u32; B] {
        let pair = |block: usize| Batch::<N, P, B>::PAIRS[block].map(|node| tet[node]);
        from_fn(pair).map(|[a, b]| slot_of(pattern, a, b))
    };
    let chunk = |(index, tets): (usize, &[[u32; N]])| {
        let slots_by_element: Vec<_> = tets.iter().map(slots_of).collect();
        let nodes = distinct(tets.as_flattened());
        let slots = distinct(slots_by_element.as_flattened());
        let batch = |(tets, own_slots): (&[[u32; N]], &[[u32; B]])| {
            let elements: [_; BATCH] = from_fn(|place| place.min(tets.len() - 1));
            Batch {
                points: from_fn(|point| Point::new::<Batch<N, P, B>, N>(rest, tets, point)),
                nodes: elements.map(|e| tets[e]),
                local_nodes: elements.map(|e| tets[e].map(|node| place_in(&nodes, node))),
                local_slots: elements.map(|e| own_slots[e].map(|slot| place_in(&slots, slot))),
            }
        };
        let batches = tets.chunks(BATCH).zip(slots_by_element.chunks(BATCH));
        Chunk {
            first_batch: index * CHUNK / BATCH,
            batches: wrap(batches.map(batch).collect()),
            nodes,
            slots,
        }
    };
    tets.chunks(CHUNK).enumerate().map(chunk).collect()
}

impl Point {
    /// For at most [`BATCH`] elements.
    fn new<E: Element, const N: usize>(rest: &[DVec3], tets: &[[u32; N]], index: usize) -> Self {
        let mut point = Self::default();
        for place in 0..BATCH {
            let tet = tets[place.min(tets.len() - 1)];
            let edges = E::rest_edges(&tet.map(|node| rest[node as usize]), index);
            let shape = edges.inverse().transpose().to_cols_array();
            for (entry, value) in point.shape.as_flattened_mut().iter_mut().zip(shape) {
                entry[place] = value;
            }
            if place < tets.len() {
                point.volume[place] = edges.determinant().abs() / (6 * E::POINTS) as f64;
            }
        }
        point
    }
}

/// The volume of a linear element.
pub fn volume(positions: &[DVec3], tet: [u32; 4]) -> f64 {
    let edges = Linear::rest_edges(&tet.map(|node| positions[node as usize]), 0);
    edges.determinant().abs() / 6.0
}

/// The slot of two nodes of an element, in either order.
pub fn slot_of(pattern: &Pattern, a: u32, b: u32) -> u32 {
    let slot = pattern.slot(a.min(b), a.max(b));
    slot.expect("the pattern holds every pair of an element's nodes") as u32
}

pub fn distinct(values: &[u32]) -> Vec<u32> {
    let mut values = values.to_vec();
    values.sort_unstable();
    values.dedup();
    values.shrink_to_fit();
    values
}

pub fn place_in(ascending: &[u32], value: u32) -> u16 {
    ascending.partition_point(|&other| other < value) as u16
}

/// The elements' indices, in an order in which each run of [`CHUNK`] is compact in space.
pub fn spatial_order(rest: &[DVec3], tets: &[[u32; 4]]) -> Vec<u32> {
    let centre = |tet: &[u32; 4]| tet.iter().map(|&node| rest[node as usize]).sum::<DVec3>() / 4.0;
    let mut elements: Vec<_> = tets.iter().map(centre).zip(0..).collect();
    bisect(&mut elements);
    elements.into_iter().map(|(_, index)| index).collect()
}

/// Halves the elements across their longest extent, between whole chunks, and so on in each half.
fn bisect(elements: &mut [(DVec3, u32)]) {
    if elements.len() <= CHUNK {
        elements.sort_unstable_by_key(|(_, index)| *index);
        return;
    }
    let (low, high) = elements.iter().fold(
        (DVec3::INFINITY, DVec3::NEG_INFINITY),
        |(low, high), (centre, _)| (low.min(*centre), high.max(*centre)),
    );
    let axis = (high - low).max_position();
    let middle = elements.len().div_ceil(CHUNK) / 2 * CHUNK;
    elements.select_nth_unstable_by(middle, |a, b| {
        a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1))
    });
    let (lower, upper) = elements.split_at_mut(middle);
    bisect(lower);
    bisect(upper);
}

/// See [`Tetrahedra::flatness`](super::Tetrahedra::flatness).
pub fn flatness(rest: &[DVec3], tets: &[[u32; 4]]) -> f64 {
    let ratio = |&tet: &[u32; 4]| {
        let [a, b, c, d] = tet.map(|node| rest[node as usize]);
        let longest =
            |vectors: &[DVec3]| vectors.iter().map(|own| own.length()).fold(0.0, f64::max);
        let faces = [[a, b, c], [a, b, d], [a, c, d], [b, c, d]];
        let normals = faces.map(|[p, q, r]| (q - p).cross(r - p));
        longest(&[b - a, c - a, d - a, c - b, d - b, d - c]) * longest(&normals)
            / (6.0 * volume(rest, tet))
    };
    let mut ratios = Vec::from_iter(tets.iter().map(ratio));
    ratios.sort_unstable_by(f64::total_cmp);
    ratios.get(tets.len() * 9 / 10).copied().unwrap_or(1.0)
}
