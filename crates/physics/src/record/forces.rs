//! The forces of contacts, pins and joints, which are also the history of friction.
//!
//! A step makes its constraints anew, and takes no more from the last step's than is kept here.

use glam::DVec3;
use pliant_collide::Feature;
use serde::{Deserialize, Serialize};

use super::{Misfit, require};
use crate::bodies::Site;
use crate::model::Model;
use crate::solver::{Constraint, Cushion, Features, Group, Key, Law, Tie};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ContactRecord {
    pub bodies: [usize; 2],
    penalty: f64,
    pairs: Vec<Pair>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Pair {
    features: Features,
    impact: u32,
    normal: DVec3,
    force: DVec3,
    /// Where a soft layer bears on two edges.
    along: Option<[f64; 2]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct TieRecord {
    of: Tie,
    bodies: [usize; 2],
    penalty: f64,
    /// Each with the number of its constraint.
    forces: Vec<(u32, DVec3)>,
}

impl ContactRecord {
    pub fn new(group: &Group) -> Self {
        let pair = |own: &Constraint| match own.law {
            Law::Contact {
                normal, cushion, ..
            } => Some(Pair {
                features: own.key.features,
                impact: own.key.impact,
                normal,
                force: own.force,
                along: cushion.map(|cushion| cushion.along),
            }),
            Law::Tie { .. } => None,
        };
        Self {
            bodies: group.bodies,
            penalty: group.penalty,
            pairs: group.constraints.iter().filter_map(pair).collect(),
        }
    }

    pub fn group(&self, model: &Model) -> Result<Group, Misfit> {
        let [first, second] = self.bodies.map(|body| &model.bodies[body].shape);
        let exists = |own: &Pair| first.has(own.features[0]) && second.has(own.features[1]);
        require(self.pairs.iter().all(exists))?;
        let constraint = |own: &Pair| {
            let cushion = own.along.map(|along| Cushion {
                compliance: 0.0,
                depth: 0.0,
                along,
            });
            let law = Law::Contact {
                normal: own.normal,
                clearance: 0.0,
                friction: 0.0,
                cushion,
            };
            let (features, impact) = (own.features, own.impact);
            past(Key { features, impact }, law, own.force)
        };
        Ok(Group {
            penalty: self.penalty,
            constraints: self.pairs.iter().map(constraint).collect(),
            ..Group::new(self.bodies, None)
        })
    }
}

impl TieRecord {
    pub fn new(group: &Group) -> Option<Self> {
        let numbered = |own: &Constraint| {
            let (Feature::Vertex(number) | Feature::Edge(number) | Feature::Face(number)) =
                own.key.features[0];
            (number, own.force)
        };
        Some(Self {
            of: group.tie?,
            bodies: group.bodies,
            penalty: group.penalty,
            forces: group.constraints.iter().map(numbered).collect(),
        })
    }

    pub fn group(&self) -> Group {
        let law = Law::tie(DVec3::ZERO, DVec3::ZERO);
        let constraint = |&(number, force): &(u32, DVec3)| past(Key::numbered(number), law, force);
        Group {
            penalty: self.penalty,
            constraints: self.forces.iter().map(constraint).collect(),
            ..Group::new(self.bodies, Some(self.of))
        }
    }
}

/// A constraint of a step that is over, whose sites no longer mean anything.
fn past(key: Key, law: Law, force: DVec3) -> Constraint {
    Constraint {
        key,
        sites: [DVec3::ZERO; 2].map(Site::fixed),
        gauge: None,
        law,
        length: 0.0,
        force,
    }
}
