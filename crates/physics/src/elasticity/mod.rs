//! Elasticity and damping of tetrahedra and of [grids](Grid): energy, gradient, Hessian and stress.
//!
//! An element's energy is its rest volume times a density `psi(F)`, where the deformation gradient
//! is `F = sum_a x_a g_a^T` over its node positions `x_a` and the rest gradients `g_a` of their
//! shape functions. The gradient at node `a` is the volume times `P g_a`, with `P = d psi / d F`.
//!
//! A linear element has one `F`; a quadratic one sums over four Gauss points.
//!
//! Nearly incompressible linear elements have their volume term averaged at nodes, or they would
//! lock.
//!
//! Results have the same bits on any number of threads.

mod assembly;
mod averaging;
mod corotated;
mod damping;
mod decomposition;
mod element;
mod grid;
mod kernels;
mod lane;
mod layout;
mod mass;
mod material;
mod neo_hookean;
mod quadratic;
mod readings;
mod shape_functions;
mod shuffle;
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
pub use grid::{Grid, GridTangent};
pub use material::{ElementMaterial, Materials};
pub use shape_functions::is_valid_quadratic;
pub use tangent::Tangent;

use crate::MaterialModel;
use assembly::{Sum, assemble, assemble_on, is_parallel};
use averaging::{Dilations, NodalVolume, Placement};
use layout::{Batches, Chunk};
use quadratic::Quadratic;
use shape_functions::PAIRS;
use stiffness::EDGES;
use sweep::{Kernel, sweep, sweep_linear};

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

/// The rest shape of a mesh of linear or quadratic tetrahedra, laid out for the kernels.
///
/// Every slice of nodal values that a method takes has one entry for each rest position.
#[derive(Clone, Debug)]
pub struct Tetrahedra {
    chunks: Vec<Chunk>,
    /// The given index of each element, in the order of the chunks.
    order: Vec<u32>,
    /// The nodes of one element after another, as given.
    nodes: Vec<u32>,
    volumes: Vec<f64>,
    flatness: f64,
    /// Only quadratic elements have one.
    mass_matrix: Option<Vec<f64>>,
    pattern: Arc<Pattern>,
    instructions: Arch,
}

impl Tetrahedra {
    /// Linear elements, of either orientation. The caller has checked that their nodes exist and
    /// that none is flat at rest.
    pub fn new(rest: &[DVec3], tets: &[[u32; 4]]) -> Self {
        let edges = |tet: &[u32; 4]| EDGES.map(|edge| edge.map(|node| tet[node]));
        let pattern = Pattern::new(rest.len(), tets.iter().flat_map(edges));
        let order = layout::spatial_order(rest, tets);
        let mut sorted: Vec<_> = order.iter().map(|&given| tets[given as usize]).collect();
        sorted.iter_mut().for_each(|tet| tet.sort_unstable());
        Self {
            chunks: layout::chunks(rest, &sorted, &pattern, Batches::Linear),
            order,
            nodes: tets.as_flattened().to_vec(),
            volumes: tets.iter().map(|&tet| layout::volume(rest, tet)).collect(),
            flatness: layout::flatness(rest, tets),
            mass_matrix: None,
            pattern: Arc::new(pattern),
            instructions: Arch::new(),
        }
    }

    /// Quadratic elements, with `mid_nodes` on edges 01, 12, 02, 03, 13 and 23, which may curve.
    ///
    /// The caller has checked that each element's ten nodes exist and differ, and that it or its
    /// mirror image [is valid](is_valid_quadratic) at rest.
    pub fn quadratic(rest: &[DVec3], tets: &[[u32; 4]], mid_nodes: &[[u32; 6]]) -> Self {
        assert_eq!(tets.len(), mid_nodes.len());
        let join = |(&[a, b, c, d], &[e, f, g, h, i, j]): (&[u32; 4], &[u32; 6])| {
            [a, b, c, d, e, f, g, h, i, j]
        };
        let whole: Vec<_> = tets.iter().zip(mid_nodes).map(join).collect();
        let pairs = |tet: &[u32; 10]| PAIRS.map(|pair| pair.map(|node| tet[node]));
        let pattern = Pattern::new(rest.len(), whole.iter().flat_map(pairs));
        let order = layout::spatial_order(rest, tets);
        let sorted: Vec<_> = order.iter().map(|&given| whole[given as usize]).collect();
        let (volumes, mass_matrix) = mass::integrate(rest, &whole, &pattern, |_| 1.0);
        Self {
            chunks: layout::chunks(rest, &sorted, &pattern, Batches::Quadratic),
            order,
            nodes: whole.into_flattened(),
            volumes,
            flatness: layout::flatness(rest, tets),
            mass_matrix: Some(mass_matrix),
            pattern: Arc::new(pattern),
            instructions: Arch::new(),
        }
    }

    /// The same elements, evaluated one at a time: the yardstick for tests and benchmarks.
    pub fn without_vector_instructions(mut self) -> Self {
        self.instructions = Arch::Scalar;
        self
    }

    /// The blocks of a [compact](Tangent::compact) tangent: one for each node, and for each two
    /// that share an element.
    pub fn pattern(&self) -> &Arc<Pattern> {
        &self.pattern
    }

    /// The rest volume of each element, in the given order; positive.
    pub fn volumes(&self) -> &[f64] {
        &self.volumes
    }

    /// The ratio of longest edge to least height that nine in ten elements are within.
    pub fn flatness(&self) -> f64 {
        self.flatness
    }

    /// The consistent mass of quadratic elements at unit density, in m^3, for each slot of the
    /// [`pattern`](Self::pattern). Linear elements have none, as their mass is lumped.
    pub fn mass_matrix(&self) -> Option<&[f64]> {
        self.mass_matrix.as_deref()
    }

    /// The same for a `density` of each element.
    pub fn weighted_mass_matrix(
        &self,
        rest: &[DVec3],
        density: impl Fn(usize) -> f64,
    ) -> Option<Vec<f64>> {
        let integrate =
            || mass::integrate(rest, self.nodes.as_chunks().0, &self.pattern, density).1;
        self.is_quadratic().then(integrate)
    }

    /// The nodes of an element: its corners, and then any on its edges.
    pub fn nodes(&self, element: usize) -> &[u32] {
        let count = if self.is_quadratic() { 10 } else { 4 };
        &self.nodes[element * count..][..count]
    }

    /// The corners of an element.
    pub fn corners(&self, element: usize) -> &[u32] {
        &self.nodes(element)[..4]
    }

    fn is_quadratic(&self) -> bool {
        self.mass_matrix.is_some()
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
        let elements = self.order.iter().map(|&given| of(given as usize));
        Materials::pack(model, !self.is_quadratic(), elements)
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

    /// How many elements are flat or inside out at an integration point.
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
            sweep_linear(self.instructions, chunk, kernel);
            0.0
        });
        Averages {
            energy: averaging::average(nodes),
            nodes: Some(nodes),
        }
    }

    fn sweep_all<K: Kernel + Kernel<Quadratic>>(&self, kernel: K) -> K {
        let visit = |kernel, chunk| sweep(self.instructions, chunk, kernel);
        self.chunks.iter().fold(kernel, visit)
    }
}
