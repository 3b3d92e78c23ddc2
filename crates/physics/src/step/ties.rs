//! The constraints of joints, and of pins that do not simply hold nodes still, in a part of a step.

use glam::DVec3;

use super::Stepper;
use super::interval::Interval;
use crate::Integrator;
use crate::bodies::{AnyMover, BodyState, Carrier, Site};
use crate::joints::{Demand, Flight, Mechanism, Seat};
use crate::model::Pin;
use crate::solver::{Constraint, Gauge, Group, Key, Law, Measure, Tie};

/// The length against which a pin is judged, as a share of the body's size.
const PIN_LENGTH: f64 = 1e-4;

impl Stepper<'_> {
    /// For movers that have begun. Sorted by tie.
    pub(super) fn ties(&mut self, part: Interval) -> Vec<Group> {
        let (model, settings) = (self.model, &self.parameters.attachments);
        let mut groups = Vec::new();
        for (index, pin) in model.pins.iter().enumerate() {
            if !pin.holds_nodes() && settings.pins[index].enabled.at(part.end) {
                groups.push(self.pin(index, pin, part));
            }
        }
        for mechanism in &model.mechanisms {
            groups.extend(
                mechanism
                    .joints
                    .iter()
                    .map(|&joint| self.joint(joint, mechanism, part)),
            );
            if self.parameters.integrator != Integrator::Static && !model.is_on_rail(mechanism) {
                self.coast(mechanism, part);
            }
        }
        groups.retain(|group| !group.constraints.is_empty());
        groups.sort_by_key(|group| group.tie);
        groups
            .iter_mut()
            .for_each(|group| group.inherit(&self.motion.ties));
        groups
    }

    /// What a joint's motor and limits ask of it.
    pub(super) fn demand(&self, joint: usize, part: Interval) -> Demand<'_> {
        Demand {
            joint: &self.model.joints[joint],
            motor: self.parameters.attachments.motors[joint].as_ref(),
            position: self.motion.joints[joint],
            span: [part.start, part.end],
            lag: part.lag(),
            moment: match self.parameters.integrator {
                Integrator::Euler => 1.0,
                Integrator::Bdf2 | Integrator::Static => 0.5,
            },
        }
    }

    fn seat(&self, body: Option<usize>) -> Seat {
        let mut seat = self.motion.seat(body);
        if let Some(AnyMover::Rigid(mover)) = body.map(|body| &self.stage.movers[body]) {
            seat.driven = mover.driven();
        }
        seat
    }

    fn joint(&self, index: usize, mechanism: &Mechanism, part: Interval) -> Group {
        let joint = &self.model.joints[index];
        let (body, seats) = (
            joint.definition.body,
            joint.bodies().map(|body| self.seat(body)),
        );
        let mut group = Group::new(
            [body, joint.definition.to.unwrap_or(body)],
            Some(Tie::Joint(index)),
        );
        if self.model.rail_of(body) != Some(index) {
            group.constraints.extend(joint.locks(seats));
        }
        let mobility = || {
            let is_static = self.parameters.integrator == Integrator::Static;
            let flight = self.flight(mechanism, part).filter(|_| !is_static);
            flight.map_or(f64::INFINITY, |mut flight| flight.mobility(joint))
        };
        group
            .constraints
            .extend(self.demand(index, part).constraints(seats, mobility));
        group
    }

    fn flight<'b>(&'b self, mechanism: &'b Mechanism, part: Interval) -> Option<Flight<'b>> {
        let mut links = self
            .motion
            .links(self.model, self.parameters, mechanism, part.end);
        for (link, &body) in links.iter_mut().zip(&mechanism.bodies) {
            if let Some([movement, turn]) = self.seat(Some(body)).driven {
                link.state.velocity = movement / part.length;
                link.state.angular_velocity = turn / part.length;
            }
        }
        Flight::new(mechanism, &self.model.joints, links)
    }

    /// Where the flight cannot be followed, each body coasts alone, and the step finds the rest.
    fn coast(&mut self, mechanism: &Mechanism, part: Interval) {
        let Some(mut flight) = self.flight(mechanism, part) else {
            return;
        };
        let Some(moves) = flight.coast(part.length) else {
            return;
        };
        for ((link, moves), &body) in flight.links.into_iter().zip(moves).zip(&mechanism.bodies) {
            if let (AnyMover::Rigid(mover), Some(_)) = (&mut self.stage.movers[body], link.mass) {
                mover.coast(moves, [link.state.velocity, link.momentum()]);
            }
        }
    }

    fn pin(&self, index: usize, pin: &Pin, part: Interval) -> Group {
        let (body, seat) = (pin.definition.body, self.seat(pin.definition.to));
        let sites: Vec<Site> = match (&self.motion.bodies[body], &self.stage.movers[body]) {
            (state @ (BodyState::Solid(_) | BodyState::Skeleton(_)), _) => {
                Vec::from_iter(pin.definition.vertices.iter().map(|&node| Site {
                    start: state.positions()[node as usize],
                    carrier: Carrier::Nodes([(node, 1.0)].into_iter().collect()),
                }))
            }
            (_, AnyMover::Rigid(mover)) => Vec::from_iter(
                pin.definition
                    .points
                    .iter()
                    .map(|&point| mover.site_at(point)),
            ),
            _ => unreachable!("a body's mover and state are of one kind"),
        };
        let offset = &self.parameters.attachments.pins[index].offset;
        let axes = seat.rotation * pin.axes_in_seat;
        // Some of the world's axes need no gauge, and nor do all three of any body's.
        let turns = pin.definition.to.is_some() && pin.definition.axes != [true; 3];
        let constraints = sites.into_iter().zip(0..).map(|(site, place)| {
            let other =
                seat.site(pin.target(place as usize, offset, part.span(), seat.arm_to(site.start)));
            let separation = site.start - other.start;
            let gauge = turns.then(|| Gauge {
                measure: Measure::Travel { axes, separation },
                driven: seat.driven_turn(),
            });
            Constraint {
                key: Key::numbered(place),
                sites: [site, other],
                gauge: gauge.map(Box::new),
                law: Law::tie(
                    pin.axes(),
                    if turns {
                        axes.transpose() * separation
                    } else {
                        separation
                    },
                ),
                length: PIN_LENGTH * self.model.bodies[body].size(),
                force: DVec3::ZERO,
            }
        });
        Group {
            constraints: constraints.collect(),
            ..Group::new(
                [body, pin.definition.to.unwrap_or(body)],
                Some(Tie::Pin(index)),
            )
        }
    }
}
