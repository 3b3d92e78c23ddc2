//! A body's nodes, and ever coarser sets of them. Those of a mesh are [selected](super::selection).
//!
//! A lattice of cubes has lattices of twice the side, and twice that. A coarse cell stands for the
//! fine cells around one node in its middle, and coarse corners are one node only where a fine node
//! lies under both. So pieces of material that are apart on a fine lattice, such as fingers, are
//! apart on every coarser one, until a cell takes in their joint.

use std::array::from_fn;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::selection::{independent, interpolate};
use super::transfer::Transfer;
use crate::{BlockMatrix, Neighbours, Pattern, cheaper_order, z_order};

/// A lattice of no more nodes than this is not coarsened further, nor one that hardly shrinks.
const FEWEST_NODES: usize = 40;
const MOST_KEPT: f64 = 0.9;
/// Ordering a lattice of up to this many nodes takes no time to speak of.
const QUICKLY_ORDERED: usize = 4000;

/// Levels from the finest, which is 0, to the coarsest. A lattice has two at least.
#[derive(Debug, Serialize, Deserialize)]
pub struct Ladder {
    levels: Vec<Level>,
    /// From each level but the last to the next.
    transfers: Vec<Transfer>,
    parents: Vec<u32>,
}

/// What is costly is made only for the levels that are asked for it.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Level {
    cells: Vec<[u32; 8]>,
    size: usize,
    /// The pattern, if there are no cells to make it from.
    given: Option<Arc<Pattern>>,
    #[serde(skip)]
    pattern: OnceLock<Arc<Pattern>>,
    #[serde(skip)]
    neighbours: OnceLock<Neighbours>,
    #[serde(skip)]
    order: OnceLock<(Vec<u32>, f64)>,
}

impl Ladder {
    /// No level with more nodes than this is factored, as it would not fit in memory.
    pub const MOST_FACTORED: usize = 50_000;

    /// From the nodes' whole coordinates, and cells whose corner `x + 2y + 4z` is at `(x, y, z)`.
    /// Every node belongs to a cell.
    pub fn new(mut places: Vec<[u32; 3]>, cells: Vec<[u32; 8]>) -> Self {
        let level = |cells, size| Level {
            cells,
            size,
            ..Level::default()
        };
        let mut ladder = Self {
            levels: vec![level(cells, places.len())],
            transfers: Vec::new(),
            parents: Vec::new(),
        };
        loop {
            let coarse = coarsen(&places, &ladder.levels[ladder.depth()].cells);
            let size = coarse.places.len();
            if ladder.transfers.is_empty() {
                ladder.parents = coarse.parents;
            } else if places.len() <= FEWEST_NODES || size as f64 > MOST_KEPT * places.len() as f64
            {
                return ladder;
            }
            ladder.levels.push(level(coarse.cells, size));
            ladder.transfers.push(coarse.transfer);
            places = coarse.places;
        }
    }

    /// From a mesh's nodes and the `pattern` of its matrix. The second level has the nodes that are
    /// `kept`, if those are given. A mesh of up to `fewest` nodes gets no second level.
    pub fn of_mesh(
        points: &[DVec3],
        pattern: &Arc<Pattern>,
        mut kept: Option<Vec<bool>>,
        fewest: usize,
    ) -> Self {
        let level = |pattern: Arc<Pattern>| Level {
            size: pattern.size(),
            given: Some(pattern),
            ..Level::default()
        };
        let mut ladder = Self {
            levels: vec![level(Arc::clone(pattern))],
            transfers: Vec::new(),
            parents: Vec::new(),
        };
        let mut points = points.to_vec();
        while points.len() > FEWEST_NODES && pattern.size() > fewest {
            let neighbours = ladder.neighbours(ladder.depth());
            let kept = (kept.take()).unwrap_or_else(|| independent(&points, neighbours));
            let (transfer, coarse) = interpolate(&points, neighbours, kept);
            if coarse.len() as f64 > MOST_KEPT * points.len() as f64 {
                break;
            }
            let pattern = transfer.coarse_pattern(neighbours);
            ladder.levels.push(level(Arc::new(pattern)));
            ladder.transfers.push(transfer);
            points = coarse;
        }
        ladder
    }

    /// Galerkin's matrix on the next level, of one on this.
    pub fn coarsen(&self, level: usize, matrix: &BlockMatrix) -> BlockMatrix {
        self.transfers[level].coarsen(matrix, self.neighbours(level), self.pattern(level + 1))
    }

    /// The coarsest level.
    pub fn depth(&self) -> usize {
        self.transfers.len()
    }

    /// The number of a level's nodes.
    pub fn size(&self, level: usize) -> usize {
        self.levels[level].size
    }

    /// A level's cells.
    pub fn cells(&self, level: usize) -> &[[u32; 8]] {
        &self.levels[level].cells
    }

    /// The cell of level 1 in which each of level 0 lies.
    pub fn parents(&self) -> &[u32] {
        &self.parents
    }

    /// The interpolation onto a level from the next.
    pub fn transfer(&self, level: usize) -> &Transfer {
        &self.transfers[level]
    }

    /// The blocks of a level's matrix: one for each node, and for each two that share a cell.
    pub fn pattern(&self, level: usize) -> &Arc<Pattern> {
        let Level {
            cells,
            size,
            given,
            pattern,
            ..
        } = &self.levels[level];
        let pairs =
            |&cell: &[u32; 8]| (0..8).flat_map(move |b| (0..b).map(move |a| [cell[a], cell[b]]));
        let of_cells = || Arc::new(Pattern::new(*size, cells.iter().flat_map(pairs)));
        given
            .as_ref()
            .unwrap_or_else(|| pattern.get_or_init(of_cells))
    }

    /// Whole rows of that pattern.
    pub fn neighbours(&self, level: usize) -> &Neighbours {
        (self.levels[level].neighbours).get_or_init(|| Neighbours::new(self.pattern(level)))
    }

    /// The order in which to factor a level, and the operations that it takes.
    pub fn order(&self, level: usize) -> &(Vec<u32>, f64) {
        self.levels[level]
            .order
            .get_or_init(|| cheaper_order(self.pattern(level)))
    }

    /// The finest level that can be factored in so many operations; the coarsest if none can.
    pub fn finest_within(&self, flops: f64) -> usize {
        let is_cheap = |level: usize| {
            // A level is some ten times as dear as the next at least, unless it is small.
            let may_be = self.size(level) <= QUICKLY_ORDERED
                || (self.size(level) <= Self::MOST_FACTORED
                    && 10.0 * self.order(level + 1).1 <= flops);
            may_be && self.order(level).1 <= flops
        };
        let cheap = (0..self.depth()).rev().take_while(|&level| is_cheap(level));
        cheap.last().unwrap_or(self.depth())
    }
}

struct Coarse {
    places: Vec<[u32; 3]>,
    cells: Vec<[u32; 8]>,
    parents: Vec<u32>,
    transfer: Transfer,
}

/// The bits of the axes along which a place is odd.
fn parity(place: [u32; 3]) -> usize {
    (0..3).map(|axis| (place[axis] as usize & 1) << axis).sum()
}

fn coarsen(places: &[[u32; 3]], cells: &[[u32; 8]]) -> Coarse {
    let (mut cell_at, mut origins) = (vec![u32::MAX; places.len()], Vec::new());
    let mut starts = vec![0_u32];
    for (node, &place) in places.iter().enumerate() {
        starts.push(starts[node] + (1 << parity(place).count_ones()));
        if parity(place) == 7 {
            cell_at[node] = origins.len() as u32;
            origins.push(place.map(|coordinate| coordinate / 2));
        }
    }
    // Corners of coarse cells are numbered eight to a cell, and joined into sets.
    let mut links: Vec<u32> = (0..8 * origins.len() as u32).collect();
    let mut above = vec![u32::MAX; starts[places.len()] as usize];
    let mut parents = Vec::with_capacity(cells.len());
    for cell in cells {
        let octant = parity(places[cell[0] as usize]);
        let parent = cell_at[cell[7 - octant] as usize];
        parents.push(parent);
        for (corner, &node) in cell.iter().enumerate() {
            let over = (0..8).filter(|coarse| coarse & !(octant ^ corner) == octant & corner);
            for (known, coarse) in above[starts[node as usize] as usize..].iter_mut().zip(over) {
                let own = root(&mut links, 8 * parent + coarse as u32);
                let other = if *known == u32::MAX {
                    own
                } else {
                    root(&mut links, *known)
                };
                *known = own.min(other);
                links[own.max(other) as usize] = *known;
            }
        }
    }
    let place = |corner: u32| -> [u32; 3] {
        from_fn(|axis| origins[corner as usize / 8][axis] + (corner >> axis & 1))
    };
    let mut roots: Vec<u32> = (0..links.len() as u32)
        .filter(|&own| links[own as usize] == own)
        .collect();
    roots.sort_by_cached_key(|&root| z_order(place(root)));
    let mut numbers = vec![0; links.len()];
    (0..)
        .zip(&roots)
        .for_each(|(number, &root)| numbers[root as usize] = number);
    let mut node_of = |corner: u32| numbers[root(&mut links, corner) as usize];
    above
        .iter_mut()
        .for_each(|corner| *corner = node_of(*corner));
    let cells =
        (0..origins.len() as u32).map(|cell| from_fn(|corner| node_of(8 * cell + corner as u32)));
    Coarse {
        cells: cells.collect(),
        transfer: Transfer::new(starts, (above, Vec::new()), roots.len()),
        places: roots.into_iter().map(place).collect(),
        parents,
    }
}

fn root(links: &mut [u32], mut member: u32) -> u32 {
    while links[member as usize] != member {
        links[member as usize] = links[links[member as usize] as usize];
        member = links[member as usize];
    }
    member
}
