//! What is computed for each element: gather, evaluate the material, scatter.
//!
//! Energies are linear in the Lame constants, so a point's volume is folded into those.

use glam::{DMat3, DVec3};
use pulp::Simd;

use super::Motion;
use super::averaging::{self, NodalVolume};
use super::corotated::Corotated;
use super::damping::Damping;
use super::decomposition::SignedSvd;
use super::element::Element;
use super::lane::{BATCH, Lane};
use super::material::{LEAST_MEASURE, Lame, Materials};
use super::neo_hookean::NeoHookean;
use super::stiffness::EdgeBlocks;
use super::sweep::{Group, Kernel};
use super::tensor::{Matrix, three};
use crate::MaterialModel;

/// What the elements' elasticity is made of, once the nodes have taken their share.
pub struct Elastic<S: Simd> {
    lame: Lame<S>,
    /// The whole material's `lambda + 2 mu`.
    modulus: Lane<S>,
    /// What the nodes give back.
    pressure: Option<Lane<S>>,
}

impl<S: Simd> Elastic<S> {
    /// Every part is multiplied by `scale`.
    #[inline(always)]
    fn new<E: Element>(
        group: Group<'_, S, E>,
        materials: &Materials,
        nodes: Option<&[NodalVolume]>,
        scale: Lane<S>,
    ) -> Self {
        let (mut lame, mut pressure) = (group.lame(materials), None);
        let modulus = (lame.lambda + lame.mu * 2.0) * scale;
        // Only linear elements are averaged, and the others are spared the code.
        if let (1, Some(nodes)) = (E::POINTS, nodes) {
            lame.lambda = lame.lambda - group.averaged_lambda(materials);
            pressure = Some(averaging::pressure(group, materials, nodes) * scale);
        }
        Self {
            lame: lame.times(scale),
            modulus,
            pressure,
        }
    }

    #[inline(always)]
    fn neo_hookean(&self, deformation: Matrix<S>) -> NeoHookean<S> {
        NeoHookean::new(deformation, self.lame)
            .guarded(self.modulus)
            .pressed(self.pressure)
    }

    /// Of which the nodes take no share.
    #[inline(always)]
    pub fn whole(lame: Lame<S>) -> Self {
        Self {
            lame,
            modulus: lame.lambda + lame.mu * 2.0,
            pressure: None,
        }
    }

    /// The energy and the first Piola-Kirchhoff stress.
    #[inline(always)]
    pub fn respond(&self, model: MaterialModel, deformation: Matrix<S>) -> (Lane<S>, Matrix<S>) {
        match model {
            MaterialModel::NeoHookean => {
                let model = self.neo_hookean(deformation);
                (model.energy(), model.piola())
            }
            MaterialModel::Corotated => {
                let model = Corotated::new(deformation, self.lame);
                (model.energy(), model.pressed(self.pressure).piola())
            }
        }
    }

    #[inline(always)]
    pub fn cauchy(&self, model: MaterialModel, deformation: Matrix<S>) -> Matrix<S> {
        match model {
            MaterialModel::NeoHookean => self.neo_hookean(deformation).cauchy(),
            MaterialModel::Corotated => Corotated::new(deformation, self.lame)
                .pressed(self.pressure)
                .cauchy(),
        }
    }

    /// Writes the Hessian of a tetrahedron of this `shape`.
    #[inline(always)]
    pub fn write(
        &self,
        model: MaterialModel,
        deformation: Matrix<S>,
        projected: bool,
        shape: Matrix<S>,
        blocks: &mut EdgeBlocks<S>,
    ) {
        let (svd, modes) = match model {
            MaterialModel::NeoHookean => {
                let model = self.neo_hookean(deformation);
                if !projected {
                    return model.write(shape, blocks);
                }
                let svd = SignedSvd::new(deformation);
                (svd, model.modes(svd.stretches))
            }
            MaterialModel::Corotated => {
                let model = Corotated::new(deformation, self.lame).pressed(self.pressure);
                (model.svd, model.modes())
            }
        };
        let modes = if projected { modes.projected() } else { modes };
        modes.write(&svd, shape, blocks);
    }
}

/// A motion, on a group of elements.
struct Gathered<S: Simd, E: Element> {
    start: E::Field<S>,
    displacement: E::Field<S>,
}

impl<S: Simd, E: Element> Gathered<S, E> {
    #[inline(always)]
    fn new(group: Group<'_, S, E>, motion: Motion) -> Self {
        // Equal lengths let both fields share their bounds checks.
        let displacement = &motion.displacement[..motion.start.len()];
        Self {
            displacement: group.gather(displacement),
            start: group.gather(motion.start),
        }
    }

    #[inline(always)]
    fn moved(&self, group: Group<'_, S, E>) -> Moved<S> {
        // Differences come first, so that round-off does not grow with distance from the origin.
        let edge_changes = group.edges(&self.displacement);
        Moved {
            deformation: group.differentiate(group.edges(&self.start) + edge_changes),
            edge_changes,
        }
    }
}

/// An integration point at the end of a motion.
struct Moved<S: Simd> {
    deformation: Matrix<S>,
    edge_changes: Matrix<S>,
}

impl<S: Simd> Moved<S> {
    #[inline(always)]
    fn damping<E: Element>(
        &self,
        group: Group<'_, S, E>,
        materials: &Materials,
        motion: Motion,
    ) -> Damping<S> {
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

impl<E: Element> Kernel<E> for Gradient<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, E>) {
        let gathered = Gathered::new(group, self.motion);
        let mut slopes = E::per_point(group.shape());
        for point in 0..E::POINTS {
            let group = group.at(point);
            let moved = gathered.moved(group);
            let elastic = Elastic::new(group, self.materials, self.nodes, group.volume());
            let (mut energy, mut piola) = elastic.respond(self.materials.model, moved.deformation);
            if self.materials.damped {
                let damping = moved.damping(group, self.materials, self.motion);
                energy = energy + damping.potential();
                piola = piola + damping.piola();
            }
            self.energy += energy.total();
            slopes[point] = piola * group.shape();
        }
        E::add_gradient(group, &slopes, self.gradient);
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

impl<E: Element> Kernel<E> for Hessian<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, E>) {
        let gathered = Gathered::new(group, self.motion);
        let mut hessians = E::per_point([Matrix::scalar(group.volume().constant(0.0)); 6]);
        for point in 0..E::POINTS {
            let group = group.at(point);
            let (moved, shape) = (gathered.moved(group), group.shape());
            let elastic = Elastic::new(group, self.materials, self.nodes, group.volume());
            elastic.write(
                self.materials.model,
                moved.deformation,
                self.projected,
                shape,
                &mut hessians[point],
            );
            if self.materials.damped {
                let damping = moved.damping(group, self.materials, self.motion);
                damping.add(shape, self.projected, &mut hessians[point]);
            }
        }
        E::add_hessian(group, &hessians, self.blocks);
    }
}

/// Adds up the strain energy.
pub struct StrainEnergy<'a> {
    pub materials: &'a Materials,
    pub positions: &'a [DVec3],
    pub nodes: Option<&'a [NodalVolume]>,
    pub energy: f64,
}

impl<E: Element> Kernel<E> for StrainEnergy<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, E>) {
        let positions = group.gather(self.positions);
        for point in 0..E::POINTS {
            let group = group.at(point);
            let deformation = group.differentiate(group.edges(&positions));
            let elastic = Elastic::new(group, self.materials, self.nodes, group.volume());
            self.energy += elastic.respond(self.materials.model, deformation).0.total();
        }
    }
}

/// Writes the Cauchy stress at each element's integration points, in the elements' given order.
pub struct Stress<'a> {
    pub materials: &'a Materials,
    pub positions: &'a [DVec3],
    pub nodes: Option<&'a [NodalVolume]>,
    pub order: &'a [u32],
    pub stress: &'a mut [[f64; 6]],
    /// The points' deformed volumes; left alone if an element has only one.
    pub volumes: &'a mut [f64],
}

impl<E: Element> Kernel<E> for Stress<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, E>) {
        let positions = group.gather(self.positions);
        for point in 0..E::POINTS {
            let group = group.at(point);
            let deformation = group.differentiate(group.edges(&positions));
            let one = group.volume().constant(1.0);
            let elastic = Elastic::new(group, self.materials, self.nodes, one);
            let cauchy = elastic.cauchy(self.materials.model, deformation);
            let volume = deformation.determinant().abs().at_least(LEAST_MEASURE) * group.volume();
            for element in 0..S::F64_LANES {
                if let Some(&given) = self.order.get(group.rank(element)) {
                    let [x, y, z] = three!(column => cauchy[column].get(element));
                    let target = given as usize * E::POINTS + point;
                    self.stress[target] = [x.x, y.y, z.z, y.x, z.x, z.y];
                    if E::POINTS > 1 {
                        self.volumes[target] = volume.get(element);
                    }
                }
            }
        }
    }
}

/// Counts the elements that are flat or inside out at an integration point.
pub struct Inversions<'a> {
    pub positions: &'a [DVec3],
    pub elements: usize,
    pub count: usize,
}

impl<E: Element> Kernel<E> for Inversions<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, E>) {
        let positions = group.gather(self.positions);
        let mut inverted = [false; BATCH];
        for point in 0..E::POINTS {
            let group = group.at(point);
            let ratio = group.edges(&positions).determinant() * group.shape().determinant();
            for (element, inverted) in inverted[..S::F64_LANES].iter_mut().enumerate() {
                *inverted |= ratio.get(element) <= 0.0;
            }
        }
        for (element, &inverted) in inverted[..S::F64_LANES].iter().enumerate() {
            self.count += usize::from(inverted && group.rank(element) < self.elements);
        }
    }
}
