//! How elements are stored: neighbours together in chunks, and side by side in batches.

use glam::{DMat3, DVec3};
use pliant_linear::Pattern;

use super::lane::BATCH;
use super::stiffness::EDGES;

/// Elements in a chunk, the unit of work of a thread. Its blocks stay in the nearest caches.
pub const CHUNK: usize = 32 * BATCH;

/// The rest shape and connections of a few elements. The last batch of a mesh is filled up with
/// copies that have no volume.
///
/// An element's nodes ascend, so that each of its blocks lies in the upper triangle as it is.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub struct Batch {
    /// The gradients of the shape functions of nodes 1 to 3, by node and axis.
    pub shape: [[[f64; BATCH]; 3]; 3],
    pub volume: [f64; BATCH],
    pub nodes: [[u32; 4]; BATCH],
    /// Places in [`Chunk::nodes`].
    pub local_nodes: [[u16; 4]; BATCH],
    /// Places in [`Chunk::slots`]: the six edges, then the four diagonal blocks.
    pub local_slots: [[u16; 10]; BATCH],
}

/// Elements that lie close together, and what they write to.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// How many batches come before this chunk's.
    pub first_batch: usize,
    pub batches: Vec<Batch>,
    /// The nodes of its elements, ascending.
    pub nodes: Vec<u32>,
    /// The matrix slots of its elements, ascending.
    pub slots: Vec<u32>,
}

impl Chunk {
    /// From at most [`CHUNK`] elements, each with ascending nodes.
    pub fn new(first_batch: usize, rest: &[DVec3], tets: &[[u32; 4]], pattern: &Pattern) -> Self {
        let slots_by_element: Vec<_> = tets.iter().map(|tet| slots_of(*tet, pattern)).collect();
        let nodes = distinct(tets.as_flattened());
        let slots = distinct(slots_by_element.as_flattened());
        let mut batches = vec![Batch::default(); tets.len().div_ceil(BATCH)];
        for index in 0..batches.len() * BATCH {
            let (batch, place) = (&mut batches[index / BATCH], index % BATCH);
            let element = index.min(tets.len() - 1);
            let tet = tets[element];
            let shape = edges(rest, tet).inverse().transpose().to_cols_array();
            for (entry, value) in batch.shape.as_flattened_mut().iter_mut().zip(shape) {
                entry[place] = value;
            }
            if index == element {
                batch.volume[place] = volume(rest, tet);
            }
            batch.nodes[place] = tet;
            batch.local_nodes[place] = tet.map(|node| place_in(&nodes, node));
            batch.local_slots[place] = slots_by_element[element].map(|slot| place_in(&slots, slot));
        }
        Self {
            first_batch,
            batches,
            nodes,
            slots,
        }
    }
}

fn edges(positions: &[DVec3], tet: [u32; 4]) -> DMat3 {
    let [origin, a, b, c] = tet.map(|node| positions[node as usize]);
    DMat3::from_cols(a - origin, b - origin, c - origin)
}

pub fn volume(positions: &[DVec3], tet: [u32; 4]) -> f64 {
    edges(positions, tet).determinant().abs() / 6.0
}

fn slots_of(tet: [u32; 4], pattern: &Pattern) -> [u32; 10] {
    std::array::from_fn(|block| {
        let diagonal = || [block - EDGES.len(); 2];
        let [a, b] = EDGES.get(block).copied().unwrap_or_else(diagonal);
        let slot = pattern.slot(tet[a], tet[b]);
        slot.expect("the pattern holds every edge") as u32
    })
}

fn distinct(values: &[u32]) -> Vec<u32> {
    let mut values = values.to_vec();
    values.sort_unstable();
    values.dedup();
    values.shrink_to_fit();
    values
}

fn place_in(ascending: &[u32], value: u32) -> u16 {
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
