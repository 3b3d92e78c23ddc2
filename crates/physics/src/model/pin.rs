//! What never changes in a pin.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::Skin;
use crate::bodies::Site;
use crate::joints::Seat;
use crate::{PinDefinition, Track};

#[derive(Debug)]
pub(crate) struct Pin {
    pub definition: PinDefinition,
    /// Where the held vertices or points start, as arms of what they are pinned to.
    homes: Vec<DVec3>,
    /// The world's axes at the start, in the axes of that.
    pub axes_in_seat: DMat3,
    /// The held points, if they lie between nodes.
    embedded: Option<Arc<Skin>>,
}

impl Pin {
    /// A pin whose points start here, on a seat that starts there.
    pub fn new(definition: PinDefinition, points: impl Iterator<Item = DVec3>, seat: Seat) -> Self {
        let most = definition.embedded.iter().map(|terms| terms.len()).max();
        let padded = definition.embedded.iter().map(|terms| {
            let mut terms = terms.to_vec();
            terms.resize(most.unwrap_or(0), (terms[0].0, 0.0));
            terms
        });
        Self {
            embedded: Skin::of(padded).map(Arc::new),
            definition,
            homes: points.map(|point| seat.arm_to(point)).collect(),
            axes_in_seat: seat.rotation.transpose(),
        }
    }

    /// How many points it holds.
    pub fn len(&self) -> usize {
        self.homes.len()
    }

    /// One of those, on a solid or a skeleton whose nodes start here.
    pub fn site(&self, place: usize, positions: &[DVec3]) -> Site {
        let point = match self.embedded {
            Some(_) => place as u32,
            None => self.definition.vertices[place],
        };
        Site::among(
            self.embedded.as_ref(),
            std::iter::once((point, 1.0)),
            positions,
        )
    }

    /// 1 on each held axis, and 0 on the others.
    pub fn axes(&self) -> DVec3 {
        DVec3::from_array(self.definition.axes.map(f64::from))
    }

    /// Whether it holds a solid's nodes to the world, which needs no constraint.
    pub fn holds_nodes(&self) -> bool {
        let PinDefinition {
            to,
            vertices,
            embedded,
            ..
        } = &self.definition;
        to.is_none() && !vertices.is_empty() && embedded.is_empty()
    }

    /// The arm at which a point that is `now` at another should end a part of a step. `lag` is the
    /// share of its starting error that may be left.
    pub fn target(
        &self,
        place: usize,
        offset: &Track<DVec3>,
        (span, lag): ([f64; 2], f64),
        now: DVec3,
    ) -> DVec3 {
        let [from, to] = span.map(|time| self.homes[place] + self.axes_in_seat * offset.at(time));
        to + (now - from) * lag
    }
}
