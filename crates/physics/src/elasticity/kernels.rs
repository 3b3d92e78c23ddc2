//! What is computed for each element: gather, evaluate the material, scatter.
//!
//! Energies are linear in the Lame constants, so an element's volume is folded into those.

use glam::{DMat3, DVec3};
use pulp::Simd;

use super::Motion;
use super::averaging::{self, NodalVolume};
use super::corotated::Corotated;
use super::damping::Damping;
use super::decomposition::SignedSvd;
use super::lane::Lane;
use super::material::{Lame, Materials};
use super::neo_hookean::NeoHookean;
use super::stiffness::{EdgeBlocks, corners, diagonal_block};
use super::sweep::{Group, Kernel};
use super::tensor::{Matrix, three};
use crate::MaterialModel;

/// What the elements' elasticity is made of, once the nodes have taken their share.
struct Elastic<S: Simd> {
    lame: Lame<S>,
    /// The nodes' share of `lambda`, and the pressure that they give back.
    averaged: Option<Lane<S>>,
    pressure: Option<Lane<S>>,
}

impl<S: Simd> Elastic<S> {
    /// Every part is multiplied by `scale`.
    #[inline(always)]
    fn new(
        group: Group<'_, S>,
        materials: &Materials,
        nodes: Option<&[NodalVolume]>,
        scale: Lane<S>,
    ) -> Self {
        let (mut lame, mut averaged, mut pressure) = (group.lame(materials), None, None);
        if let Some(nodes) = nodes {
            lame.lambda = lame.lambda - group.averaged_lambda(materials);
            averaged = Some(group.averaged_lambda(materials) * scale);
            pressure = Some(averaging::pressure(group, materials, nodes) * scale);
        }
        Self {
            lame: lame.times(scale),
            averaged,
            pressure,
        }
    }

    #[inline(always)]
    fn neo_hookean(&self, deformation: Matrix<S>) -> NeoHookean<S> {
        NeoHookean::new(deformation, self.lame)
            .guarded(self.averaged)
            .pressed(self.pressure)
    }
}

/// A group of elements at the end of a motion.
struct Moved<S: Simd> {
    deformation: Matrix<S>,
    edge_changes: Matrix<S>,
}

impl<S: Simd> Moved<S> {
    #[inline(always)]
    fn new(group: Group<'_, S>, motion: Motion) -> Self {
        // Equal lengths let both fields share their bounds checks.
        let displacement = &motion.displacement[..motion.start.len()];
        // Differences come first, so that round-off does not grow with distance from the origin.
        let edge_changes = group.edges(displacement);
        Self {
            deformation: group.differentiate(group.edges(motion.start) + edge_changes),
            edge_changes,
        }
    }

    #[inline(always)]
    fn damping(&self, group: Group<'_, S>, materials: &Materials, motion: Motion) -> Damping<S> {
        let ratio = group.damping_time(materials) * motion.time_step.recip();
        let change = group.differentiate(self.edge_changes);
        let lame = group.lame(materials).times(group.volume());
        Damping::new(self.deformation, change, lame.times(ratio))
    }
}

/// Adds up strain energy plus dissipation potential, and its gradient at a chunk's nodes.
pub struct Gradient<'a> {
    pub materials: &'a Materials,
    pub motion: Motion<'a>,
    pub nodes: Option<&'a [NodalVolume]>,
    pub gradient: &'a mut [DVec3],
    pub energy: f64,
}

impl Kernel for Gradient<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let moved = Moved::new(group, self.motion);
        let elastic = Elastic::new(group, self.materials, self.nodes, group.volume());
        let (mut energy, mut piola) = match self.materials.model {
            MaterialModel::NeoHookean => {
                let model = elastic.neo_hookean(moved.deformation);
                (model.energy(), model.piola())
            }
            MaterialModel::Corotated => {
                let model = Corotated::new(moved.deformation, elastic.lame);
                (model.energy(), model.pressed(elastic.pressure).piola())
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
    pub nodes: Option<&'a [NodalVolume]>,
    pub projected: bool,
    pub blocks: &'a mut [DMat3],
}

impl Kernel for Hessian<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let moved = Moved::new(group, self.motion);
        let elastic = Elastic::new(group, self.materials, self.nodes, group.volume());
        let shape = group.shape();
        let mut blocks = [Matrix::scalar(shape[0][0].constant(0.0)); 6];
        self.write_elastic(moved.deformation, elastic, shape, &mut blocks);
        if self.materials.damped {
            let damping = moved.damping(group, self.materials, self.motion);
            damping.add(shape, self.projected, &mut blocks);
        }
        for (edge, block) in blocks.iter().enumerate() {
            group.scatter(edge, block, self.blocks);
        }
        for node in 0..4 {
            group.scatter(
                blocks.len() + node,
                &diagonal_block(&blocks, node),
                self.blocks,
            );
        }
    }
}

impl Hessian<'_> {
    #[inline(always)]
    fn write_elastic<S: Simd>(
        &self,
        deformation: Matrix<S>,
        elastic: Elastic<S>,
        shape: Matrix<S>,
        blocks: &mut EdgeBlocks<S>,
    ) {
        let (svd, modes) = match self.materials.model {
            MaterialModel::NeoHookean => {
                let model = elastic.neo_hookean(deformation);
                if !self.projected {
                    return model.write(shape, blocks);
                }
                let svd = SignedSvd::new(deformation);
                (svd, model.modes(svd.stretches))
            }
            MaterialModel::Corotated => {
                let model = Corotated::new(deformation, elastic.lame).pressed(elastic.pressure);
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
}

/// Adds up the strain energy.
pub struct StrainEnergy<'a> {
    pub materials: &'a Materials,
    pub positions: &'a [DVec3],
    pub nodes: Option<&'a [NodalVolume]>,
    pub energy: f64,
}

impl Kernel for StrainEnergy<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let deformation = group.differentiate(group.edges(self.positions));
        let elastic = Elastic::new(group, self.materials, self.nodes, group.volume());
        let energy = match self.materials.model {
            MaterialModel::NeoHookean => elastic.neo_hookean(deformation).energy(),
            MaterialModel::Corotated => Corotated::new(deformation, elastic.lame).energy(),
        };
        self.energy += energy.total();
    }
}

/// Writes each element's Cauchy stress, in the order in which the elements were given.
pub struct Stress<'a> {
    pub materials: &'a Materials,
    pub positions: &'a [DVec3],
    pub nodes: Option<&'a [NodalVolume]>,
    pub order: &'a [u32],
    pub stress: &'a mut [[f64; 6]],
}

impl Kernel for Stress<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let deformation = group.differentiate(group.edges(self.positions));
        let one = group.volume().constant(1.0);
        let elastic = Elastic::new(group, self.materials, self.nodes, one);
        let cauchy = match self.materials.model {
            MaterialModel::NeoHookean => elastic.neo_hookean(deformation).cauchy(),
            MaterialModel::Corotated => Corotated::new(deformation, elastic.lame)
                .pressed(elastic.pressure)
                .cauchy(),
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
