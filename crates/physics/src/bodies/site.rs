//! Material points, as functions of their bodies' unknowns.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use smallvec::SmallVec;

use crate::model::{Skin, blend};
use crate::rotation::{Turn, cross_matrix};

/// A point on the side of an element has weights up to this on the other nodes, by round-off.
const NO_WEIGHT: f64 = 1e-13;

/// Blocks with their weights.
pub(crate) type Terms = SmallVec<[(u32, f64); 4]>;

/// A material point of a body.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    /// Where it was when the step began.
    pub start: DVec3,
    pub carrier: Carrier,
}

/// How a site moves.
#[derive(Clone, Debug)]
pub(crate) enum Carrier {
    /// As a weighted sum of blocks.
    Nodes(Terms),
    /// As a weighted sum of up to three points, each of which is one of blocks.
    Skin(Arc<Skin>, SmallVec<[(u32, f64); 3]>),
    /// With a rigid frame, whose blocks are a translation and a rotation vector, at the end of an
    /// arm.
    Frame(DVec3),
    /// Likewise, on a sphere: its point of contact stays put while the surface rolls through it.
    Rolling(DVec3),
    /// By a known amount.
    Driven(DVec3),
}

impl Site {
    /// A point that stays where it is.
    pub fn fixed(start: DVec3) -> Self {
        let carrier = Carrier::Driven(DVec3::ZERO);
        Self { start, carrier }
    }

    /// A weighted mean of nodes that start at these `positions`, or of the points of a `skin` on them.
    pub fn among(
        skin: Option<&Arc<Skin>>,
        terms: impl Iterator<Item = (u32, f64)>,
        positions: &[DVec3],
    ) -> Self {
        let Some(skin) = skin else {
            let terms: Terms = terms.collect();
            let start = blend(&terms, |node| positions[node]);
            return Self {
                start,
                carrier: Carrier::Nodes(terms),
            };
        };
        let mut site = Self {
            start: DVec3::ZERO,
            carrier: Carrier::Skin(Arc::clone(skin), terms.collect()),
        };
        site.start = site.displacement(positions);
        site
    }

    /// How far it has moved.
    #[inline]
    pub fn displacement(&self, unknowns: &[DVec3]) -> DVec3 {
        match self.carrier {
            Carrier::Nodes(ref terms) => terms
                .iter()
                .map(|&(node, weight)| unknowns[node as usize] * weight)
                .sum(),
            Carrier::Skin(ref skin, ref points) => blend(points, |point| {
                blend(skin.terms(point as u32), |node| unknowns[node])
            }),
            Carrier::Frame(arm) => unknowns[0] + Turn::new(unknowns[1]).movement(arm),
            Carrier::Rolling(arm) => unknowns[0] + unknowns[1].cross(arm),
            Carrier::Driven(movement) => movement,
        }
    }

    /// Where it is now.
    pub fn position(&self, unknowns: &[DVec3]) -> DVec3 {
        match self.carrier {
            Carrier::Rolling(_) => self.start + unknowns[0],
            _ => self.start + self.displacement(unknowns),
        }
    }

    /// If its displacement is an affine function of the unknowns, that where they are zero.
    pub fn offset(&self) -> Option<DVec3> {
        match self.carrier {
            Carrier::Frame(_) => None,
            Carrier::Driven(movement) => Some(movement),
            Carrier::Nodes(_) | Carrier::Skin(..) | Carrier::Rolling(_) => Some(DVec3::ZERO),
        }
    }

    /// The turned arm, if the site swings on one; a force there stiffens or softens the turn.
    pub fn swinging_arm(&self, unknowns: &[DVec3]) -> Option<DVec3> {
        match self.carrier {
            Carrier::Frame(arm) => Some(Turn::new(unknowns[1]).apply(arm)),
            _ => None,
        }
    }

    /// Adds `sign` times its derivative to a stencil, for a body whose blocks begin at `first`.
    #[inline]
    pub fn linearize(&self, unknowns: &[DVec3], first: u32, sign: f64, stencil: &mut Stencil) {
        let lever = match self.carrier {
            Carrier::Nodes(ref terms) => {
                return stencil.weights.extend(
                    terms
                        .iter()
                        .map(|&(node, weight)| (first + node, sign * weight)),
                );
            }
            Carrier::Skin(ref skin, ref points) => {
                for &(point, share) in points {
                    for &(node, weight) in skin.terms(point) {
                        stencil.add_weight(first + node, sign * share * weight);
                    }
                }
                return;
            }
            Carrier::Frame(arm) => {
                let turn = Turn::new(unknowns[1]);
                cross_matrix(turn.apply(arm) * -sign) * turn.jacobian()
            }
            Carrier::Rolling(arm) => cross_matrix(arm * -sign),
            Carrier::Driven(_) => return,
        };
        stencil.weights.push((first, sign));
        stencil.levers.push((first + 1, lever));
    }
}

/// The derivative `J` of the relative displacement of two sites by the blocks of an island.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stencil {
    weights: Terms,
    levers: SmallVec<[(u32, DMat3); 4]>,
}

impl Stencil {
    pub fn clear(&mut self) {
        self.weights.clear();
        self.levers.clear();
    }

    /// Multiplies `J` from the left.
    pub fn transform(&mut self, matrix: DMat3) {
        self.levers
            .iter_mut()
            .for_each(|lever| lever.1 = matrix * lever.1);
        let weights = self.weights.drain(..);
        self.levers
            .extend(weights.map(|(block, weight)| (block, matrix * weight)));
    }

    fn add_weight(&mut self, block: u32, weight: f64) {
        if weight.abs() > NO_WEIGHT {
            match self.weights.iter_mut().find(|own| own.0 == block) {
                Some(own) => own.1 += weight,
                None => self.weights.push((block, weight)),
            }
        }
    }

    /// The blocks that enter by a matrix.
    #[inline]
    pub fn levers(&self) -> &[(u32, DMat3)] {
        &self.levers
    }

    /// Adds to the part of `J` on a block that has no plain weight.
    pub fn add_lever(&mut self, block: u32, lever: DMat3) {
        match self.levers.iter_mut().find(|own| own.0 == block) {
            Some(own) => own.1 += lever,
            None => self.levers.push((block, lever)),
        }
    }

    /// The blocks that enter by a plain weight.
    #[inline]
    pub fn weights(&self) -> &[(u32, f64)] {
        &self.weights
    }

    /// The blocks of the island that it depends on. Self contact may name one twice.
    #[inline]
    pub fn nodes(&self) -> impl Iterator<Item = u32> + Clone {
        (self.weights.iter().map(|own| own.0)).chain(self.levers.iter().map(|own| own.0))
    }

    /// The blocks of `J`.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = (u32, DMat3)> + Clone {
        let weights = self.weights().iter();
        (weights.map(|&(block, weight)| (block, DMat3::IDENTITY * weight)))
            .chain(self.levers.iter().copied())
    }

    /// `J x`.
    #[inline]
    pub fn apply(&self, x: &[DVec3]) -> DVec3 {
        let mut sum = DVec3::ZERO;
        for &(block, weight) in self.weights() {
            sum += x[block as usize] * weight;
        }
        for (block, lever) in &self.levers {
            sum += *lever * x[*block as usize];
        }
        sum
    }

    /// The blocks of `J^T force`.
    #[inline]
    pub fn spread(&self, force: DVec3) -> impl Iterator<Item = (u32, DVec3)> {
        let levers = self.levers.iter();
        let weights = self.weights().iter();
        weights
            .map(move |&(block, weight)| (block, force * weight))
            .chain(levers.map(move |(block, lever)| (*block, lever.transpose() * force)))
    }

    /// Adds `J^T force` to `sum`.
    #[inline]
    pub fn scatter(&self, force: DVec3, sum: &mut [DVec3]) {
        self.spread(force)
            .for_each(|(block, part)| sum[block as usize] += part);
    }
}
