//! Elasticity and damping of linear tetrahedra: energy, gradient, Hessian and stress.
//!
//! An element's energy is its rest volume times a density `psi(F)`, where the deformation gradient
//! is `F = sum_a x_a g_a^T` over its node positions `x_a` and the rest gradients `g_a` of their
//! shape functions. The gradient at node `a` is the volume times `P g_a`, with `P = d psi / d F`.
//!
//! Nearly incompressible elements have their volume term averaged at nodes, or they would lock.
//!
//! Results have the same bits on any number of threads.

mod assembly;
mod averaging;
mod corotated;
mod damping;
mod decomposition;
mod kernels;
mod lane;
mod layout;
mod material;
mod neo_hookean;
mod stiffness;
mod sweep;
mod tangent;
mod tensor;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::sync::Arc;

use glam::DVec3;
use pliant_linear::Pattern;
use pulp::Arch;

pub use assembly::Scratch;
pub use material::{ElementMaterial, Materials};
pub use tangent::Tangent;

use crate::MaterialModel;
use assembly::{Sum, assemble, assemble_on, is_parallel};
use averaging::{Dilations, NodalVolume, Placement};
use lane::BATCH;
use layout::{CHUNK, Chunk};
use stiffness::EDGES;
use sweep::{Kernel, sweep};

/// The nodes' move over one step. They end at `start + displacement`.
#[derive(Clone, Copy, Debug)]
pub struct Motion<'a> {
    /// Positions at the start of the step, in m.
    pub start: &'a [DVec3],
    /// The change of position, in m.
    pub displacement: &'a [DVec3],
    /// In s; positive. Only damping reads it.
    pub time_step: f64,
}

/// The nodes' part of the volume term; none if no element has a share.
#[derive(Clone, Copy, Default)]
struct Averages<'a> {
    nodes: Option<&'a [NodalVolume]>,
    energy: f64,
}

/// The rest shape of a mesh of linear tetrahedra, laid out for the kernels.
///
/// Every slice of nodal values that a method takes has one entry for each rest position.
#[derive(Clone, Debug)]
pub struct Tetrahedra {
    chunks: Vec<Chunk>,
    /// The given index of each element, in the order of the chunks.
    order: Vec<u32>,
    volumes: Vec<f64>,
    pattern: Arc<Pattern>,
    instructions: Arch,
}

impl Tetrahedra {
    /// Elements may have either orientation. The caller has checked that their nodes exist and
    /// that none is flat at rest.
    pub fn new(rest: &[DVec3], tets: &[[u32; 4]]) -> Self {
        let edges = |tet: &[u32; 4]| EDGES.map(|edge| edge.map(|node| tet[node]));
        let pattern = Pattern::new(rest.len(), tets.iter().flat_map(edges));
        let order = layout::spatial_order(rest, tets);
        let mut sorted: Vec<_> = order.iter().map(|&given| tets[given as usize]).collect();
        sorted.iter_mut().for_each(|tet| tet.sort_unstable());
        let chunks = (sorted.chunks(CHUNK).enumerate())
            .map(|(index, tets)| Chunk::new(index * CHUNK / BATCH, rest, tets, &pattern))
            .collect();
        Self {
            chunks,
            order,
            volumes: tets.iter().map(|&tet| layout::volume(rest, tet)).collect(),
            pattern: Arc::new(pattern),
            instructions: Arch::new(),
        }
    }

    /// The same elements, evaluated one at a time: the yardstick for tests and benchmarks.
    pub fn without_vector_instructions(mut self) -> Self {
        self.instructions = Arch::Scalar;
        self
    }

    /// The blocks of a [compact](Tangent::compact) tangent: one for each node and each edge.
    pub fn pattern(&self) -> &Arc<Pattern> {
        &self.pattern
    }

    /// The rest volume of each element, in the given order; positive.
    pub fn volumes(&self) -> &[f64] {
        &self.volumes
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.volumes.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.volumes.is_empty()
    }

    /// Packs the material `of` each element, which is asked for by its given index.
    pub fn materials(
        &self,
        model: MaterialModel,
        of: impl Fn(usize) -> ElementMaterial,
    ) -> Materials {
        Materials::pack(model, self.order.iter().map(|&given| of(given as usize)))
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
        assert_eq!(gradient.len(), self.pattern.size());
        let Averages { nodes, energy } = self.average(materials, motion, &mut scratch.volumes);
        let partials = &mut scratch.gradients;
        energy
            + assemble(&self.chunks, partials, gradient, |chunk, gradient| {
                let kernel = kernels::Gradient {
                    materials,
                    motion,
                    nodes,
                    gradient,
                    energy: 0.0,
                };
                sweep(self.instructions, chunk, kernel).energy
            })
    }

    /// The elastic energy, in J.
    pub fn strain_energy(&self, materials: &Materials, positions: &[DVec3]) -> f64 {
        self.with_averages(materials, positions, |Averages { nodes, energy }| {
            let kernel = kernels::StrainEnergy {
                materials,
                positions,
                nodes,
                energy,
            };
            self.sweep_all(kernel).energy
        })
    }

    /// The elastic Cauchy stress of each element in the given order, in Pa and world axes: xx, yy,
    /// zz, xy, xz, yz. It stays finite, as areas and volumes count as at least 1e-6 of their rest
    /// size.
    pub fn stress(&self, materials: &Materials, positions: &[DVec3]) -> Vec<[f64; 6]> {
        let mut stress = vec![[0.0; 6]; self.len()];
        self.with_averages(materials, positions, |Averages { nodes, .. }| {
            self.sweep_all(kernels::Stress {
                materials,
                positions,
                nodes,
                order: &self.order,
                stress: &mut stress,
            });
        });
        stress
    }

    /// How many elements are flat or inside out.
    pub fn inverted(&self, positions: &[DVec3]) -> usize {
        let kernel = kernels::Inversions {
            positions,
            elements: self.len(),
            count: 0,
        };
        self.sweep_all(kernel).count
    }

    /// The averages at the end of a motion.
    fn average<'a>(
        &self,
        materials: &Materials,
        motion: Motion,
        room: &'a mut Sum<NodalVolume>,
    ) -> Averages<'a> {
        self.average_on(
            is_parallel(&self.chunks),
            materials,
            Placement::After(motion),
            room,
        )
    }

    /// Lends `read` the averages at `positions`. Readings come with no scratch and no thread pool.
    fn with_averages<T>(
        &self,
        materials: &Materials,
        positions: &[DVec3],
        read: impl FnOnce(Averages) -> T,
    ) -> T {
        thread_local!(static ROOM: Cell<Sum<NodalVolume>> = Cell::default());
        let mut room = ROOM.take();
        let reading = read(self.average_on(false, materials, Placement::At(positions), &mut room));
        ROOM.set(room);
        reading
    }

    fn average_on<'a>(
        &self,
        parallel: bool,
        materials: &Materials,
        placement: Placement,
        room: &'a mut Sum<NodalVolume>,
    ) -> Averages<'a> {
        if !materials.is_averaged() {
            return Averages::default();
        }
        let (partials, nodes) = room.sized(self.pattern.size());
        assemble_on(parallel, &self.chunks, partials, nodes, |chunk, nodes| {
            let kernel = Dilations {
                materials,
                placement,
                nodes,
            };
            sweep(self.instructions, chunk, kernel);
            0.0
        });
        Averages {
            energy: averaging::average(nodes),
            nodes: Some(nodes),
        }
    }

    fn sweep_all<K: Kernel>(&self, kernel: K) -> K {
        let visit = |kernel, chunk| sweep(self.instructions, chunk, kernel);
        self.chunks.iter().fold(kernel, visit)
    }
}
