//! Sorts joints into the mechanisms that they make.

use std::sync::Arc;

use pliant_linear::{Analysis, Pattern, minimum_degree};

use super::Joint;
use crate::JointKind;

/// Moving bodies that joints connect, with the colliders that they are joined to.
#[derive(Debug)]
pub(crate) struct Mechanism {
    /// Ascending.
    pub bodies: Vec<usize>,
    pub joints: Vec<usize>,
    /// Of the matrix that couples its constraints.
    pub(super) analysis: Arc<Analysis>,
}

impl Mechanism {
    /// Sorts joints into mechanisms.
    pub fn gather(joints: &[Joint], moves: &[bool]) -> Vec<Self> {
        let mut joints_on = vec![Vec::new(); moves.len()];
        for (index, joint) in joints.iter().enumerate() {
            let sides = joint.bodies().into_iter().flatten();
            sides
                .filter(|&body| moves[body])
                .for_each(|body| joints_on[body].push(index));
        }
        let (mut taken, mut mechanisms) = (vec![false; joints.len()], Vec::new());
        for first in 0..joints.len() {
            let (mut members, mut waiting) = (Vec::new(), vec![first]);
            while let Some(joint) = waiting.pop() {
                if !std::mem::replace(&mut taken[joint], true) {
                    members.push(joint);
                    let sides = joints[joint].bodies().into_iter().flatten();
                    waiting.extend(sides.flat_map(|body| &joints_on[body]));
                }
            }
            if !members.is_empty() {
                members.sort_unstable();
                mechanisms.push(Self::new(joints, members, moves));
            }
        }
        mechanisms
    }

    fn new(all: &[Joint], joints: Vec<usize>, moves: &[bool]) -> Self {
        // The joint of each row: first their anchors and frames, then their own freedoms.
        let members = joints.iter().map(|&joint| &all[joint]);
        let locks = members.clone().flat_map(|joint| {
            std::iter::repeat_n(
                joint,
                if joint.definition.kind == JointKind::Ball {
                    1
                } else {
                    2
                },
            )
        });
        let rows = Vec::from_iter(locks.chain(members));
        let mut touches = Vec::new();
        for (joint, row) in rows.iter().zip(0_u32..) {
            touches.extend(joint.bodies().into_iter().flatten().map(|body| (body, row)));
        }
        touches.sort_unstable();
        let by_body = touches.chunk_by(|a, b| a.0 == b.0);
        let couplings = (by_body.clone().filter(|own| moves[own[0].0]))
            .flat_map(|own| own.iter().flat_map(move |a| own.iter().map(|b| [a.1, b.1])));
        let pattern = Arc::new(Pattern::new(rows.len(), couplings.filter(|[a, b]| a < b)));
        let order = minimum_degree(&pattern);
        Self {
            bodies: by_body.map(|own| own[0].0).collect(),
            joints,
            analysis: Arc::new(Analysis::new(pattern, &order)),
        }
    }
}
