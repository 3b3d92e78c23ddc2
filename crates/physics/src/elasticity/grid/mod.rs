//! Elasticity and damping of a grid of cubes, after McAdams et al. 2011, "Efficient elasticity for
//! character skinning with contact and collisions".
//!
//! A cell of side `h`, with the volume `V` of material in it, has one integration point, at the centre
//! of that material. Four modes of its corners leave `F` there unchanged, and get the energy
//!
//! ```text
//! mu V / h^2 [4/3 (|c_xy|^2 + |c_yz|^2 + |c_zx|^2) + 2/3 |c_xyz|^2]
//! ```
//!
//! where `c_xy` is the mean of the corners' positions, each times its signs along x and y, and so on.
//! The published weights, 8 and 12, are too stiff in bending. These modes are damped by the same
//! form, in `c - F F_0^-1 c_0` for their values `c_0` and `F_0` at the start of the step, which no
//! rigid motion changes.

mod cube;
mod kernels;
mod matrices;
mod tangent;

use std::array::from_fn;
use std::cell::Cell;
use std::sync::Arc;

use glam::DVec3;
use pliant_linear::multigrid::Ladder;
use pliant_linear::z_order;
use pulp::Arch;

pub use tangent::GridTangent;

use super::assembly::assemble;
use super::lane::BATCH;
use super::layout::{CHUNK, Chunk, distinct, place_in};
use super::sweep::{Kernel, sweep_batches};
use super::{ElementMaterial, Materials, Motion, Scratch};
use crate::{GridCells, MaterialModel};
use cube::Cubes;
use kernels::Substance;

/// A cell counts as filled to this share at least, or its nodes would have no stiffness.
const LEAST_FILL: f64 = 1e-4;

type GridChunk = Chunk<Vec<Cubes>>;

/// The rest shape of a grid, laid out for the kernels.
///
/// Every slice of nodal values that a method takes has one entry for each rest position.
#[derive(Clone, Debug)]
pub struct Grid {
    chunks: Vec<GridChunk>,
    /// The given index of each cell, in the order of the chunks.
    order: Vec<u32>,
    /// The corner of its parent in which each cell lies.
    octants: Vec<u8>,
    volumes: Vec<f64>,
    size: f64,
    ladder: Arc<Ladder>,
    instructions: Arch,
}

impl Grid {
    /// The caller has checked that each node belongs to a cell, and lies at its corner.
    pub fn new(rest: &[DVec3], grid: &GridCells) -> Self {
        let origin = rest.iter().copied().fold(DVec3::INFINITY, DVec3::min);
        let place = |&node: &DVec3| ((node - origin) / grid.size).round().as_uvec3().to_array();
        let places: Vec<[u32; 3]> = rest.iter().map(place).collect();
        let ranks: Vec<_> = grid
            .cells
            .iter()
            .map(|cell| z_order(places[cell[0] as usize]))
            .collect();
        let mut order: Vec<u32> = (0..grid.cells.len() as u32).collect();
        order.sort_by_key(|&cell| ranks[cell as usize]);
        let volume = |fill: &f64| fill.max(LEAST_FILL) * grid.size.powi(3);
        let volumes: Vec<f64> = grid.fill.iter().map(volume).collect();
        let chunks = order.chunks(CHUNK).enumerate();
        Self {
            chunks: chunks
                .map(|(index, cells)| chunk(index, cells, grid, &volumes))
                .collect(),
            order,
            octants: ranks.iter().map(|rank| (rank & 7) as u8).collect(),
            volumes,
            size: grid.size,
            ladder: Arc::new(Ladder::new(places, grid.cells.clone())),
            instructions: Arch::new(),
        }
    }

    /// The same cells, evaluated one at a time: the yardstick for tests and benchmarks.
    pub fn without_vector_instructions(mut self) -> Self {
        self.instructions = Arch::Scalar;
        self
    }

    /// Its own lattice, and the coarser ones.
    pub fn ladder(&self) -> &Arc<Ladder> {
        &self.ladder
    }

    /// The rest volume of the material in each cell, in the given order; positive.
    pub fn volumes(&self) -> &[f64] {
        &self.volumes
    }

    /// The corners of a cell.
    pub fn corners(&self, cell: usize) -> &[u32] {
        &self.ladder.cells(0)[cell]
    }

    /// Packs the material `of` each cell, which is asked for by its given index.
    pub fn materials(
        &self,
        model: MaterialModel,
        of: impl Fn(usize) -> ElementMaterial,
    ) -> Materials {
        Materials::pack(
            model,
            false,
            self.order.iter().map(|&given| of(given as usize)),
        )
        .shared(self.order.len())
    }

    /// Each node's share of the volume times a `density` of each cell, which keeps its centre.
    pub fn lumped(&self, density: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut shares = vec![0.0; self.ladder.size(0)];
        let batches = self.chunks.iter().flat_map(|chunk| &chunk.batches);
        for (batch, cells) in batches.zip(self.order.chunks(BATCH)) {
            for (place, &cell) in cells.iter().enumerate() {
                let centroid = 0.5 + 0.5 * DVec3::from_array(batch.point.map(|axis| axis[place]));
                let mass = batch.volume[place] * density(cell as usize);
                for (&node, weight) in self
                    .corners(cell as usize)
                    .iter()
                    .zip(GridCells::weights(centroid))
                {
                    shares[node as usize] += mass * weight;
                }
            }
        }
        shares
    }

    /// About the integral of `|grad N|^2` for each node's shape function `N`, in m.
    pub fn nodal_stiffness(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.ladder.size(0)];
        for (corners, volume) in self.ladder.cells(0).iter().zip(&self.volumes) {
            for &node in corners {
                sums[node as usize] += volume / (4.0 * self.size * self.size);
            }
        }
        sums
    }

    /// Returns strain energy plus dissipation potential, and overwrites `gradient` with its
    /// derivative by the displacement.
    pub fn gradient(
        &self,
        materials: &Materials,
        motion: Motion,
        gradient: &mut [DVec3],
        scratch: &mut Scratch,
    ) -> f64 {
        let substance = self.substance(materials);
        assemble(
            &self.chunks,
            &mut scratch.gradients,
            gradient,
            |chunk, gradient| {
                gathered(
                    chunk,
                    [motion.start, motion.displacement],
                    |[start, displacement]| {
                        let motion = Motion {
                            start,
                            displacement,
                            ..motion
                        };
                        let kernel = kernels::Gradient {
                            substance,
                            motion,
                            gradient,
                            energy: 0.0,
                        };
                        self.sweep(chunk, kernel).energy
                    },
                )
            },
        )
    }

    /// The elastic energy, in J.
    pub fn strain_energy(&self, materials: &Materials, positions: &[DVec3]) -> f64 {
        self.read(materials, positions, &mut [])
    }

    /// The elastic Cauchy stress of each cell, as [that of tetrahedra](super::Tetrahedra::stress).
    pub fn stress(&self, materials: &Materials, positions: &[DVec3]) -> Vec<[f64; 6]> {
        let mut stress = vec![[0.0; 6]; self.order.len()];
        self.read(materials, positions, &mut stress);
        stress
    }

    /// The mean of the [`stress`](Self::stress) around each node, by the volume of material.
    pub fn nodal_stress(&self, materials: &Materials, positions: &[DVec3]) -> Vec<[f64; 6]> {
        let mut sums = vec![([0.0; 6], 0.0); positions.len()];
        for (cell, stress) in self.stress(materials, positions).into_iter().enumerate() {
            for &node in self.corners(cell) {
                let (sum, total) = &mut sums[node as usize];
                *sum = from_fn(|i| sum[i] + self.volumes[cell] * stress[i]);
                *total += self.volumes[cell];
            }
        }
        sums.iter()
            .map(|(sum, total)| sum.map(|entry| entry / total))
            .collect()
    }

    /// How many cells are flat or inside out at their integration point.
    pub fn inverted(&self, positions: &[DVec3]) -> usize {
        let count = |chunk| {
            gathered(chunk, [positions], |[positions]| {
                self.sweep(
                    chunk,
                    kernels::Inversions {
                        positions,
                        count: 0,
                    },
                )
                .count
            })
        };
        self.chunks.iter().map(count).sum()
    }

    fn read(&self, materials: &Materials, positions: &[DVec3], stress: &mut [[f64; 6]]) -> f64 {
        self.chunks.iter().fold(0.0, |energy, chunk| {
            gathered(chunk, [positions], |[positions]| {
                let kernel = kernels::Reading {
                    substance: self.substance(materials),
                    positions,
                    order: &self.order,
                    stress,
                    energy,
                };
                self.sweep(chunk, kernel).energy
            })
        })
    }

    fn substance<'a>(&self, materials: &'a Materials) -> Substance<'a> {
        Substance {
            materials,
            scale: 0.25 / self.size,
        }
    }

    fn sweep<K: Kernel<Cubes>>(&self, chunk: &GridChunk, kernel: K) -> K {
        sweep_batches(self.instructions, &chunk.batches, chunk.first_batch, kernel)
    }
}

/// Lends `work` some fields on a chunk's nodes. A loop that does nothing else waits for many reads at once.
fn gathered<T, const N: usize>(
    chunk: &GridChunk,
    fields: [&[DVec3]; N],
    work: impl FnOnce([&[DVec3]; N]) -> T,
) -> T {
    thread_local!(static ROOM: Cell<Vec<DVec3>> = Cell::default());
    let (mut room, count) = (ROOM.take(), chunk.nodes.len());
    room.clear();
    for field in fields {
        room.extend(chunk.nodes.iter().map(|&node| field[node as usize]));
    }
    let result = work(from_fn(|which| &room[which * count..][..count]));
    ROOM.set(room);
    result
}

fn chunk(index: usize, cells: &[u32], grid: &GridCells, volumes: &[f64]) -> GridChunk {
    let corners: Vec<_> = cells
        .iter()
        .map(|&cell| grid.cells[cell as usize])
        .collect();
    let nodes = distinct(corners.as_flattened());
    let batch = |own: &[u32]| {
        let cells: [usize; BATCH] = from_fn(|place| own[place.min(own.len() - 1)] as usize);
        let corners: [_; 8] = from_fn(|corner| cells.map(|cell| grid.cells[cell][corner]));
        let points = cells.map(|cell| {
            grid.centroids
                .get(cell)
                .map_or(DVec3::ZERO, |centroid| 2.0 * centroid - 1.0)
        });
        Cubes {
            volume: from_fn(|place| own.get(place).map_or(0.0, |&cell| volumes[cell as usize])),
            point: from_fn(|axis| points.map(|point| point[axis].clamp(-0.999, 0.999))),
            local_nodes: corners.map(|corner| corner.map(|node| place_in(&nodes, node))),
        }
    };
    Chunk {
        first_batch: index * CHUNK / BATCH,
        batches: cells.chunks(BATCH).map(batch).collect(),
        // The only blocks that a chunk adds up are those on the diagonal.
        slots: nodes.clone(),
        nodes,
    }
}
