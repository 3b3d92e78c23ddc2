//! The constraints of joints, and of pins that do not simply hold nodes still, in a part of a step.

use glam::DVec3;

use super::Stepper;
use super::interval::Interval;
use crate::Integrator;
use crate::bodies::{AnyMover, BodyState, Carrier, Site};
use crate::joints::{COASTED, Demand, EFFORT, Flight, Mechanism, Seat, Wrench};
use crate::model::{Pin, blend};
use crate::solver::{Constraint, Gauge, Group, Key, Law, Measure, Tie};

/// The length against which a pin is judged, as a share of the body's size.
const PIN_LENGTH: f64 = 1e-4;

/// In steps shorter than this, s, ties are met more closely, as their errors over the square of the step
/// are accelerations. They are never judged against less than this share of the numbers in them.
const USUAL_STEP: f64 = 3e-3;
const ROUND_OFF: f64 = 1e-11;
/// The share of a joint's speed by which it must change in a step for a jolt.
const JOLT: f64 = 0.01;

impl Stepper<'_> {
    /// For movers that have begun. Sorted by tie. Adds the joints' impulses in flight to `blows`.
    pub(super) fn ties(&mut self, part: Interval, blows: &mut [Wrench]) -> Vec<Group> {
        let (model, settings) = (self.model, &self.parameters.attachments);
        let mut groups = Vec::new();
        for (index, pin) in model.pins.iter().enumerate() {
            if !pin.holds_nodes() && settings.pins[index].enabled.at(part.end) {
                let mut group = self.pin(index, pin, part);
                group.inherit(&self.motion.ties);
                groups.push(group);
            }
        }
        for mechanism in &model.mechanisms {
            let first = groups.len();
            groups.extend(
                mechanism
                    .joints
                    .iter()
                    .map(|&joint| self.joint(joint, mechanism, part)),
            );
            groups[first..]
                .iter_mut()
                .for_each(|group| group.inherit(&self.motion.ties));
            if self.parameters.integrator != Integrator::Static && !model.is_on_rail(mechanism) {
                self.coast(mechanism, part, &mut groups[first..], blows);
            }
        }
        groups.extend(self.grip.map(|grip| self.hold(grip, part)));
        groups.retain(|group| !group.constraints.is_empty());
        groups.sort_by_key(|group| group.tie);
        if self.parameters.integrator != Integrator::Static && part.length < USUAL_STEP {
            for tie in groups.iter_mut().flat_map(|group| &mut group.constraints) {
                let least = ROUND_OFF * (tie.sites[0].start.length() + 1e4 * tie.length);
                tie.length =
                    (tie.length * (part.length / USUAL_STEP).powi(2)).max(least.min(tie.length));
            }
        }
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
            if self.parameters.integrator == Integrator::Static {
                return f64::INFINITY;
            }
            let flight = self.flight(mechanism, part);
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

    /// Starts a mechanism's movers from its free flight, given its joints' groups. Where the flight
    /// cannot be followed, each body coasts alone, and the step finds the rest.
    fn coast(
        &mut self,
        mechanism: &Mechanism,
        part: Interval,
        groups: &mut [Group],
        blows: &mut [Wrench],
    ) {
        let is_drive = |own: &&Constraint| own.key >= Key::numbered(EFFORT);
        let is_held = |group: &Group| {
            group
                .constraints
                .iter()
                .filter(is_drive)
                .any(Constraint::is_taut)
        };
        let held = Vec::from_iter(groups.iter().map(is_held));
        let Some(mut flight) = self.flight(mechanism, part) else {
            return;
        };
        let Some(moves) = flight.coast(part.length, &held) else {
            return;
        };
        flight.add_blows(blows);
        for (place, group) in groups.iter_mut().enumerate().filter(|own| held[own.0]) {
            let joint = &self.model.joints[mechanism.joints[place]];
            let seats = joint.bodies().map(|body| self.seat(body));
            let back = -flight.effort(place, part.length);
            group
                .constraints
                .push(joint.drive(COASTED, seats, 0.0, [back; 2]));
        }
        for ((link, moves), &body) in flight.links.into_iter().zip(moves).zip(&mechanism.bodies) {
            if let (AnyMover::Rigid(mover), Some(_)) = (&mut self.stage.movers[body], link.mass) {
                mover.coast(moves, [link.state.velocity, link.momentum()], true);
            }
        }
    }

    /// Whether a motor or a stop has changed the speed of its joint with a jolt. For movers that are
    /// at the end of a part, and a motion that is still at its start.
    pub(super) fn has_jolt(&self, ties: &[Group], part: Interval) -> bool {
        let effort = |group: &Group| {
            let drives = (group.constraints.iter())
                .filter(|own| (Key::numbered(EFFORT)..Key::numbered(COASTED)).contains(&own.key));
            drives
                .filter(|own| own.is_taut())
                .map(|own| own.force.z)
                .sum::<f64>()
        };
        ties.iter().any(|group| {
            let (Some(Tie::Joint(index)), Some(drive)) = (
                group.tie,
                group
                    .constraints
                    .iter()
                    .find(|own| own.key >= Key::numbered(EFFORT)),
            ) else {
                return false;
            };
            let (joint, old) = (
                &self.model.joints[index],
                self.motion.ties.iter().find(|old| old.tie == group.tie),
            );
            let travel = drive
                .relative(group.bodies.map(|body| self.stage.movers[body].unknowns()))
                .z;
            let after = travel / (joint.unit() * part.length);
            let before = joint.speed(
                self.motion.rigid(joint.definition.body),
                joint.definition.to.map(|to| self.motion.rigid(to)),
            );
            let noise = 1e-2 * drive.length / (joint.unit() * part.length);
            let (now, then) = (effort(group), old.map_or(0.0, effort));
            (now - then).abs() > then.abs()
                && (after - before).abs() > JOLT * after.abs().max(before.abs()) + noise
        })
    }

    fn pin(&self, index: usize, pin: &Pin, part: Interval) -> Group {
        let (body, seat) = (pin.definition.body, self.seat(pin.definition.to));
        let sites: Vec<Site> = match (&self.motion.bodies[body], &self.stage.movers[body]) {
            (state @ (BodyState::Solid(_) | BodyState::Skeleton(_)), _) => {
                Vec::from_iter(pin.definition.blends().map(|terms| Site {
                    start: blend(&terms, |node| state.positions()[node]),
                    carrier: Carrier::Nodes(terms),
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
