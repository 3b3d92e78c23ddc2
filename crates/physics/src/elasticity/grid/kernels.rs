//! What is computed for each cell from the positions of its nodes. Fields are on a chunk's nodes.

use glam::DVec3;
use pulp::Simd;

use super::cube::{Cubes, HOURGLASS, Modes};
use super::tangent::{Rounded, Tensors};
use crate::elasticity::damping::Damping;
use crate::elasticity::kernels::Elastic;
use crate::elasticity::lane::{BATCH, Lane};
use crate::elasticity::layout::CHUNK;
use crate::elasticity::sweep::{Group, Kernel};
use crate::elasticity::tensor::{Matrix, Vector, three};
use crate::elasticity::{Materials, Motion};

/// Hourglass damping takes a cell to have at least this share of its volume.
const LEAST_VOLUME: f64 = 0.05;

/// What every kernel knows of the cells.
#[derive(Clone, Copy)]
pub struct Substance<'a> {
    pub materials: &'a Materials,
    /// `1 / 4h`.
    pub scale: f64,
}

impl Substance<'_> {
    #[inline(always)]
    fn deformation<S: Simd>(self, group: Group<'_, S, Cubes>, modes: &Modes<S>) -> Matrix<S> {
        group.edges_of(modes) * group.filled().constant(self.scale)
    }

    #[inline(always)]
    fn elastic<S: Simd>(self, group: Group<'_, S, Cubes>) -> Elastic<S> {
        Elastic::whole(group.lame(self.materials).times(group.filled()))
    }

    /// The stiffness of the hourglass modes, `mu V / 24 h^2`.
    #[inline(always)]
    fn hourglass<S: Simd>(self, group: Group<'_, S, Cubes>) -> Lane<S> {
        group.lame(self.materials).mu * group.filled() * (self.scale * self.scale * (2.0 / 3.0))
    }
}

/// Cells at the end of a motion.
struct Moved<S: Simd> {
    start: Modes<S>,
    change: Modes<S>,
    start_deformation: Matrix<S>,
    deformation_change: Matrix<S>,
    deformation: Matrix<S>,
    /// The damping time over the step.
    ratio: Lane<S>,
}

impl<S: Simd> Moved<S> {
    #[inline(always)]
    fn new(group: Group<'_, S, Cubes>, substance: Substance, motion: Motion) -> Self {
        let (start, change) = (group.modes(motion.start), group.modes(motion.displacement));
        let start_deformation = substance.deformation(group, &start);
        let deformation_change = substance.deformation(group, &change);
        Self {
            start,
            change,
            start_deformation,
            deformation_change,
            deformation: start_deformation + deformation_change,
            ratio: group.damping_time(substance.materials) * motion.time_step.recip(),
        }
    }

    #[inline(always)]
    fn damping(&self, group: Group<'_, S, Cubes>, materials: &Materials) -> Damping<S> {
        let viscosity = group.lame(materials).times(group.filled() * self.ratio);
        Damping::new(self.deformation, self.deformation_change, viscosity)
    }

    /// `F^-1` at the start, which takes an hourglass mode there into the material's axes.
    #[inline(always)]
    fn undoing(&self) -> Matrix<S> {
        let volume = self
            .start_deformation
            .determinant()
            .away_from_zero(LEAST_VOLUME);
        self.start_deformation.cofactor().transpose() * volume.recip()
    }
}

/// Adds up strain energy plus dissipation potential, and its gradient at a chunk's nodes.
pub struct Gradient<'a> {
    pub substance: Substance<'a>,
    pub motion: Motion<'a>,
    pub gradient: &'a mut [DVec3],
    pub energy: f64,
}

impl Kernel<Cubes> for Gradient<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, Cubes>) {
        let (substance, materials) = (self.substance, self.substance.materials);
        let moved = Moved::new(group, substance, self.motion);
        let (mut energy, mut piola) = substance
            .elastic(group)
            .respond(materials.model, moved.deformation);
        let (hourglass, mut slopes) = (substance.hourglass(group), group.zeros());
        for (mode, weight) in HOURGLASS {
            let end = moved.start[mode] + moved.change[mode];
            slopes[mode] = end * (hourglass * weight);
            energy = energy + slopes[mode].dot(end) * 0.5;
        }
        if materials.damped {
            let (damping, undoing) = (moved.damping(group, materials), moved.undoing());
            energy = energy + damping.potential();
            piola = piola + damping.piola();
            for (mode, weight) in HOURGLASS {
                let carried = undoing * moved.start[mode];
                let slip = moved.change[mode] - moved.deformation_change * carried;
                let force = slip * (hourglass * moved.ratio * weight);
                energy = energy + force.dot(slip) * 0.5;
                slopes[mode] = slopes[mode] + force;
                piola = piola.add_outer(force, Vector(three!(i => -carried[i])));
            }
        }
        self.energy += energy.total();
        group.add_by_edges(piola * energy.constant(substance.scale), &mut slopes);
        group.spread(slopes, self.gradient);
    }
}

/// Writes the second derivatives of a chunk's cells.
pub struct Hessian<'a> {
    pub substance: Substance<'a>,
    pub motion: Motion<'a>,
    pub projected: bool,
    /// For their leading digits, and for their remainders unless that is empty.
    pub stores: [&'a mut [Rounded]; 2],
}

impl Kernel<Cubes> for Hessian<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, Cubes>) {
        let (substance, materials) = (self.substance, self.substance.materials);
        let moved = Moved::new(group, substance, self.motion);
        let (mut hourglass, scale) = (
            substance.hourglass(group),
            moved.ratio.constant(substance.scale),
        );
        let (shape, mut carrying) = (Matrix::scalar(scale), Matrix::scalar(scale.constant(0.0)));
        let mut blocks = [shape; 6];
        substance.elastic(group).write(
            materials.model,
            moved.deformation,
            self.projected,
            shape,
            &mut blocks,
        );
        if materials.damped {
            moved
                .damping(group, materials)
                .add(shape, self.projected, &mut blocks);
            let undoing = moved.undoing() * scale;
            for (mode, weight) in HOURGLASS {
                let carried = undoing * moved.start[mode];
                carrying =
                    carrying.add_outer(carried * (hourglass * moved.ratio * weight), carried);
            }
            hourglass = hourglass.add_product(hourglass, moved.ratio);
        }
        let mut tensors = Tensors::new(&blocks, carrying, hourglass);
        for store in &mut self.stores {
            if let Some(rounded) = store.get_mut(group.index % (CHUNK / BATCH)) {
                tensors.round_into(group, rounded);
            }
        }
    }
}

/// Writes the Cauchy stress in the cells' given `order`, or if there is no room for it, adds up the
/// strain energy.
pub struct Reading<'a> {
    pub substance: Substance<'a>,
    pub positions: &'a [DVec3],
    pub order: &'a [u32],
    pub stress: &'a mut [[f64; 6]],
    pub energy: f64,
}

impl Kernel<Cubes> for Reading<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, Cubes>) {
        let (substance, materials) = (self.substance, self.substance.materials);
        let modes = group.modes(self.positions);
        let deformation = substance.deformation(group, &modes);
        if self.stress.is_empty() {
            let mut energy = substance
                .elastic(group)
                .respond(materials.model, deformation)
                .0;
            for (mode, weight) in HOURGLASS {
                energy = energy
                    + modes[mode].dot(modes[mode]) * substance.hourglass(group) * (0.5 * weight);
            }
            self.energy += energy.total();
            return;
        }
        let cauchy = Elastic::whole(group.lame(materials)).cauchy(materials.model, deformation);
        for cell in 0..S::F64_LANES {
            if let Some(&given) = self.order.get(group.rank(cell)) {
                let [x, y, z] = three!(column => cauchy[column].get(cell));
                self.stress[given as usize] = [x.x, y.y, z.z, y.x, z.x, z.y];
            }
        }
    }
}

/// Counts the cells that are flat or inside out at their integration point.
pub struct Inversions<'a> {
    pub positions: &'a [DVec3],
    pub count: usize,
}

impl Kernel<Cubes> for Inversions<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, Cubes>) {
        let volume = group.edges_of(&group.modes(self.positions)).determinant();
        for cell in 0..S::F64_LANES {
            self.count += usize::from(volume.get(cell) <= 0.0 && group.filled().get(cell) > 0.0);
        }
    }
}
