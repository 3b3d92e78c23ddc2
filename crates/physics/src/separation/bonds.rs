//! Keeps bodies that are pinned or jointed together in one piece while they are moved clear.

use glam::{DMat3, DVec3};

use crate::bodies::{AnyMover, Carrier, Site};
use crate::model::Model;
use crate::solver::{Constraint, Gauge, Group, Key, Law, Measure, Tie};
use crate::{JointDefinition, JointKind, PinDefinition};

/// The length against which a bond is judged, as a share of the body's size.
const LENGTH: f64 = 1e-6;

/// Two moving bodies that shift alike.
struct Bond {
    tie: Tie,
    bodies: [usize; 2],
    /// The node by which the first is held, if it deforms.
    node: u32,
    /// The direction in which they may slide.
    free: Option<DVec3>,
}

pub(crate) struct Bonds {
    bonds: Vec<Bond>,
    /// Whether each body is held to the world or to a collider.
    pub is_grounded: Vec<bool>,
}

impl Bonds {
    pub fn new(model: &Model, pins: &[PinDefinition], joints: &[JointDefinition]) -> Self {
        let pins = pins.iter().enumerate().map(|(index, pin)| {
            (
                Tie::Pin(index),
                pin.body,
                pin.to,
                pin.vertices.first().copied().unwrap_or(0),
                None,
            )
        });
        let joints = joints.iter().enumerate().map(|(index, joint)| {
            let free = (joint.kind == JointKind::Slider).then_some(joint.axis);
            (Tie::Joint(index), joint.body, joint.to, 0, free)
        });
        let (mut bonds, mut is_grounded) = (Vec::new(), vec![false; model.bodies.len()]);
        for (body, is_grounded) in model.bodies.iter().zip(&mut is_grounded) {
            let nodes = body.skeleton().map(|own| &own.definition.nodes);
            *is_grounded = nodes.is_some_and(|nodes| nodes.iter().any(|node| node.fixed));
        }
        for (tie, body, to, node, free) in pins.chain(joints) {
            match to.filter(|&to| !model.bodies[to].is_collider()) {
                Some(to) => bonds.push(Bond {
                    tie,
                    bodies: [body, to],
                    node,
                    free,
                }),
                None => is_grounded[body] = true,
            }
        }
        Self { bonds, is_grounded }
    }

    /// Their constraints, on stand-ins that do not turn.
    pub(super) fn ties(&self, model: &Model, movers: &[AnyMover]) -> Vec<Group> {
        let group = |bond: &Bond| {
            let deforms = matches!(movers[bond.bodies[0]], AnyMover::Solid(_));
            let site = |block: u32| Site {
                start: DVec3::ZERO,
                carrier: Carrier::Nodes([(block, 1.0)].into_iter().collect()),
            };
            let gauge = bond.free.map(|axis| {
                let (x, y) = axis.any_orthonormal_pair();
                let measure = Measure::Travel {
                    axes: DMat3::from_cols(x, y, axis),
                    separation: DVec3::ZERO,
                };
                Gauge {
                    measure,
                    driven: Some(DVec3::ZERO),
                }
            });
            let constraint = Constraint {
                key: Key::numbered(0),
                sites: [site(if deforms { bond.node } else { 0 }), site(0)],
                law: Law::tie(
                    DVec3::new(1.0, 1.0, f64::from(gauge.is_none())),
                    DVec3::ZERO,
                ),
                gauge,
                length: LENGTH * model.bodies[bond.bodies[0]].size(),
                force: DVec3::ZERO,
            };
            Group {
                constraints: vec![constraint],
                ..Group::new(bond.bodies, Some(bond.tie))
            }
        };
        self.bonds.iter().map(group).collect()
    }
}
