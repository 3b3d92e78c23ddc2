//! The share of the volume term that is averaged at nodes, which keeps elements from locking.
//!
//! A mesh has several times more elements than nodes, so it cannot bend while every element keeps
//! its volume. After Bonet and Burton 1998, "A simple average nodal pressure tetrahedral element",
//! only the volume around each node is kept instead. With `j_e` an element's dilation and
//! `w_e = V_e s_e lambda_e / 4` for its share `s_e`, a node has the weight `W = sum_e w_e`, the
//! dilation `j = sum_e w_e j_e / W` and the energy `W j^2 / 2`.

use std::ops::AddAssign;

use glam::{DMat3, DVec3};
use pulp::Simd;

use super::Motion;
use super::assembly::Entry;
use super::corotated::Corotated;
use super::element::{Element, Linear};
use super::lane::Lane;
use super::layout::Chunk;
use super::material::Materials;
use super::stiffness::{Corners, EDGES, corners};
use super::sweep::{Group, Kernel};
use super::tensor::{Matrix, three};
use crate::MaterialModel;

/// The sums over the elements at one node.
#[derive(Clone, Copy, Debug, Default)]
pub struct NodalVolume {
    pub weight: f64,
    /// `sum_e w_e j_e` while it is added up; `j` after [`average`].
    pub dilation: f64,
}

impl AddAssign for NodalVolume {
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.dilation += other.dilation;
    }
}

impl Entry for NodalVolume {
    const ZERO: Self = Self {
        weight: 0.0,
        dilation: 0.0,
    };

    fn targets<B>(chunk: &Chunk<B>) -> &[u32] {
        &chunk.nodes
    }
}

/// Turns weighted sums into averages, and returns the nodes' energy.
pub fn average(nodes: &mut [NodalVolume]) -> f64 {
    let mut energy = 0.0;
    for node in nodes.iter_mut().filter(|node| node.weight > 0.0) {
        node.dilation /= node.weight;
        energy += node.weight * node.dilation * node.dilation;
    }
    energy / 2.0
}

/// For the slot of nodes `a <= b`, the derivatives of `W j` at `a` by the position of `b`, and the
/// other way round. A diagonal slot uses only the first.
#[derive(Clone, Copy, Debug, Default)]
pub struct SlopePair(pub [DVec3; 2]);

impl AddAssign for SlopePair {
    fn add_assign(&mut self, other: Self) {
        self.0[0] += other.0[0];
        self.0[1] += other.0[1];
    }
}

impl Entry for SlopePair {
    const ZERO: Self = Self([DVec3::ZERO; 2]);

    fn targets<B>(chunk: &Chunk<B>) -> &[u32] {
        &chunk.slots
    }
}

/// Where the nodes are.
#[derive(Clone, Copy)]
pub enum Placement<'a> {
    At(&'a [DVec3]),
    After(Motion<'a>),
}

impl Placement<'_> {
    #[inline(always)]
    fn deformation<S: Simd>(self, group: Group<'_, S>) -> Matrix<S> {
        group.differentiate(match self {
            Self::At(positions) => group.gather(positions),
            Self::After(motion) => group.gather(motion.start) + group.gather(motion.displacement),
        })
    }
}

/// The derivative of the elements' energy at their nodes by their own dilation, per rest volume.
#[inline(always)]
pub fn pressure<S: Simd, E: Element>(
    group: Group<'_, S, E>,
    materials: &Materials,
    nodes: &[NodalVolume],
) -> Lane<S> {
    let lambda = group.averaged_lambda(materials);
    let mut sum = lambda.constant(0.0);
    for element in 0..S::F64_LANES {
        let [a, b, c, d] = group.batch.corners(group.place(element));
        let first = nodes[a as usize].dilation + nodes[b as usize].dilation;
        let second = nodes[c as usize].dilation + nodes[d as usize].dilation;
        sum.set(element, first + second);
    }
    lambda * sum * 0.25
}

/// `w_e`.
#[inline(always)]
fn weight<S: Simd>(group: Group<'_, S>, materials: &Materials) -> Lane<S> {
    group.averaged_lambda(materials) * group.volume() * 0.25
}

/// The derivatives of the elements' dilation by the positions of their nodes.
#[inline(always)]
fn slopes<S: Simd>(group: Group<'_, S>, materials: &Materials, motion: Motion) -> Corners<S> {
    let deformation = Placement::After(motion).deformation(group);
    let derivative = match materials.model {
        MaterialModel::NeoHookean => deformation.cofactor(),
        MaterialModel::Corotated => Corotated::new(deformation, group.lame(materials)).rotation(),
    };
    corners(derivative * group.shape())
}

/// Adds up weights and weighted dilations at a chunk's nodes.
pub struct Dilations<'a> {
    pub materials: &'a Materials,
    pub placement: Placement<'a>,
    pub nodes: &'a mut [NodalVolume],
}

impl Kernel for Dilations<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let deformation = self.placement.deformation(group);
        let dilation = match self.materials.model {
            MaterialModel::NeoHookean => deformation.determinant() - 1.0,
            MaterialModel::Corotated => {
                Corotated::new(deformation, group.lame(self.materials)).dilation()
            }
        };
        let weight = weight(group, self.materials);
        let weighted = weight * dilation;
        for element in 0..S::F64_LANES {
            for target in group.batch.local_nodes[group.place(element)] {
                self.nodes[usize::from(target)] += NodalVolume {
                    weight: weight.get(element),
                    dilation: weighted.get(element),
                };
            }
        }
    }
}

/// Adds up the derivatives of the weighted dilations at a chunk's slots.
pub struct Slopes<'a> {
    pub materials: &'a Materials,
    pub motion: Motion<'a>,
    pub pairs: &'a mut [SlopePair],
}

impl Kernel for Slopes<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let weight = weight(group, self.materials);
        let [a, b, c, d] = slopes(group, self.materials, self.motion);
        let [a, b, c, d] = [a * weight, b * weight, c * weight, d * weight];
        for element in 0..S::F64_LANES {
            let slopes = [
                a.get(element),
                b.get(element),
                c.get(element),
                d.get(element),
            ];
            let slots = &group.batch.local_slots[group.place(element)];
            for (&slot, [low, high]) in slots.iter().zip(EDGES) {
                self.pairs[usize::from(slot)] += SlopePair([slopes[high], slopes[low]]);
            }
            for (&slot, slope) in slots[EDGES.len()..].iter().zip(slopes) {
                self.pairs[usize::from(slot)].0[0] += slope;
            }
        }
    }
}

/// Adds up, at a chunk's slots, a stiffness against each element's own dilation. It stands in for
/// that of the nodes in a preconditioner.
///
/// It takes the whole averaged `lambda`. A softer one, down to `mu`, locks less but misses smooth
/// changes of volume, and conjugate gradients are no faster for it.
pub struct StandIn<'a> {
    pub materials: &'a Materials,
    pub motion: Motion<'a>,
    pub blocks: &'a mut [DMat3],
}

impl Kernel for StandIn<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S>) {
        let stiffness = group.averaged_lambda(self.materials) * group.volume();
        let slopes = slopes(group, self.materials, self.motion);
        for (which, &[a, b]) in Linear::PAIRS.iter().enumerate() {
            let block = Matrix(three!(j => slopes[a] * slopes[b][j] * stiffness));
            group.scatter(which, &block, self.blocks);
        }
    }
}
