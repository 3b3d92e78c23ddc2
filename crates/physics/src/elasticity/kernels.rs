//! What is computed for each element: gather, evaluate the material, scatter.
//!
//! Energies are linear in the Lame constants, so an element's volume is folded into those.

use glam::{DMat3, DVec3};
use pulp::Simd;

use super::Motion;
use super::corotated::Corotated;
use super::damping::Damping;
use super::decomposition::SignedSvd;
use super::material::{Lame, Materials};
use super::neo_hookean::NeoHookean;
use super::stiffness::{EdgeBlocks, corners, diagonal_block};
use super::sweep::{Group, Kernel};
use super::tensor::{Matrix, three};
use crate::MaterialModel;

/// A group of elements at the end of a motion.
struct Moved<S: Simd> {
    deformation: Matrix<S>,
    edge_changes: Matrix<S>,
    /// Times the volume.
    lame: Lame<S>,
}

impl<S: Simd> Moved<S> {
    #[inline(always)]
    fn new(group: Group<'_, S>, materials: &Materials, motion: Motion) -> Self {
        // Equal lengths let both fields share their bounds checks.
        let displacement = &motion.displacement[..motion.start.len()];
        // Differences come first, so that round-off does not grow with distance from the origin.
        let edge_changes = group.edges(displacement);
        Self {
            deformation: group.differentiate(group.edges(motion.start) + edge_changes),
            edge_changes,
            lame: group.lame(materials).times(group.volume()),
        }
    }

    #[inline(always)]
    fn damping(&self, group: Group<'_, S>, materials: &Materials, motion: Motion) -> Damping<S> {
        let ratio = group.damping_time(materials) * motion.time_step.recip();
        let change = group.differentiate(self.edge_changes);
        Damping::new(self.deformation, change, self.lame.times(ratio))
    }
}

/// Adds up strain energy plus dissipation potential, and its gradient at a chunk's nodes.
pub struct Gradient<'a> {
    pub materials: &'a Materials,
    pub motion: Motion<'a>,
    pub gradient: &'a mut [DVec3],
    pub energy: f64,
}

impl Kernel for Gradient<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let moved = Moved::new(group, self.materials, self.motion);
        let (mut energy, mut piola) = match self.materials.model {
            MaterialModel::NeoHookean => {
                let model = NeoHookean::new(moved.deformation, moved.lame);
                (model.energy(), model.piola())
            }
            MaterialModel::Corotated => {
                let model = Corotated::new(moved.deformation, moved.lame);
                (model.energy(), model.piola())
            }
        };
        if self.materials.damped {
            let damping = moved.damping(group, self.materials, self.motion);
            energy = energy + damping.potential();
            piola = piola + damping.piola();
        }
        self.energy += energy.total();
        for (node, share) in corners(piola * group.shape()).iter().enumerate() {
            for element in 0..S::F64_LANES {
                let target = group.batch.local_nodes[group.place(element)][node];
                self.gradient[usize::from(target)] += share.get(element);
            }
        }
    }
}

/// Adds up the Hessian at a chunk's slots.
pub struct Hessian<'a> {
    pub materials: &'a Materials,
    pub motion: Motion<'a>,
    pub projected: bool,
    pub blocks: &'a mut [DMat3],
}

impl Kernel for Hessian<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let moved = Moved::new(group, self.materials, self.motion);
        let shape = group.shape();
        let mut blocks = [Matrix::scalar(shape[0][0].constant(0.0)); 6];
        self.write_elastic(&moved, shape, &mut blocks);
        if self.materials.damped {
            let damping = moved.damping(group, self.materials, self.motion);
            damping.add(shape, self.projected, &mut blocks);
        }
        for (edge, block) in blocks.iter().enumerate() {
            self.scatter(group, edge, block);
        }
        for node in 0..4 {
            self.scatter(group, blocks.len() + node, &diagonal_block(&blocks, node));
        }
    }
}

impl Hessian<'_> {
    #[inline(always)]
    fn write_elastic<S: Simd>(
        &self,
        moved: &Moved<S>,
        shape: Matrix<S>,
        blocks: &mut EdgeBlocks<S>,
    ) {
        let (svd, modes) = match self.materials.model {
            MaterialModel::NeoHookean => {
                let model = NeoHookean::new(moved.deformation, moved.lame);
                if !self.projected {
                    return model.write(shape, blocks);
                }
                let svd = SignedSvd::new(moved.deformation);
                (svd, model.modes(svd.stretches))
            }
            MaterialModel::Corotated => {
                let model = Corotated::new(moved.deformation, moved.lame);
                (model.svd, model.modes())
            }
        };
        let modes = if self.projected {
            modes.projected()
        } else {
            modes
        };
        modes.write(&svd, shape, blocks);
    }

    #[inline(always)]
    fn scatter<S: Simd>(&mut self, group: Group<'_, S>, which: usize, block: &Matrix<S>) {
        for element in 0..S::F64_LANES {
            let target = group.batch.local_slots[group.place(element)][which];
            let [x, y, z] = three!(column => block[column].get(element));
            self.blocks[usize::from(target)] += DMat3::from_cols(x, y, z);
        }
    }
}

/// Adds up the strain energy.
pub struct StrainEnergy<'a> {
    pub materials: &'a Materials,
    pub positions: &'a [DVec3],
    pub energy: f64,
}

impl Kernel for StrainEnergy<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let deformation = group.differentiate(group.edges(self.positions));
        let lame = group.lame(self.materials).times(group.volume());
        let energy = match self.materials.model {
            MaterialModel::NeoHookean => NeoHookean::new(deformation, lame).energy(),
            MaterialModel::Corotated => Corotated::new(deformation, lame).energy(),
        };
        self.energy += energy.total();
    }
}

/// Writes each element's Cauchy stress, in the order in which the elements were given.
pub struct Stress<'a> {
    pub materials: &'a Materials,
    pub positions: &'a [DVec3],
    pub order: &'a [u32],
    pub stress: &'a mut [[f64; 6]],
}

impl Kernel for Stress<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let deformation = group.differentiate(group.edges(self.positions));
        let lame = group.lame(self.materials);
        let cauchy = match self.materials.model {
            MaterialModel::NeoHookean => NeoHookean::new(deformation, lame).cauchy(),
            MaterialModel::Corotated => Corotated::new(deformation, lame).cauchy(),
        };
        for element in 0..S::F64_LANES {
            if let Some(&given) = self.order.get(group.rank(element)) {
                let [x, y, z] = three!(column => cauchy[column].get(element));
                self.stress[given as usize] = [x.x, y.y, z.z, y.x, z.x, z.y];
            }
        }
    }
}

/// Counts the elements that are flat or inside out.
pub struct Inversions<'a> {
    pub positions: &'a [DVec3],
    pub elements: usize,
    pub count: usize,
}

impl Kernel for Inversions<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let ratio = group.edges(self.positions).determinant() * group.shape().determinant();
        for element in 0..S::F64_LANES {
            let real = group.rank(element) < self.elements;
            self.count += usize::from(real && ratio.get(element) <= 0.0);
        }
    }
}
