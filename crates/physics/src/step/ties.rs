//! The constraints of joints, and of pins that do not simply hold nodes still, in a part of a step.

use glam::DVec3;

use super::interval::Interval;
use super::{Scratch, Stepper};
use crate::Integrator;
use crate::bodies::AnyMover;
use crate::joints::{COASTED, Demand, EFFORT, Flight, Flying, Mechanism, Seat, Wrench};
use crate::model::Pin;
use crate::reuse::fill;
use crate::solver::{Constraint, Gauge, Group, Key, Law, Measure, Tie};

/// The length against which a pin is judged, as a share of the body's size.
const PIN_LENGTH: f64 = 1e-4;

/// In steps shorter than this, s, ties are met more closely, as their errors over the square of the step
/// are accelerations. They are never judged against less than this share of the numbers in them.
const USUAL_STEP: f64 = 3e-3;
const ROUND_OFF: f64 = 1e-11;
/// The share of a joint's speed by which it must change in a step for a jolt.
const JOLT: f64 = 0.01;

/// The memory of groups that are done with, for each tie.
#[derive(Debug, Default)]
pub(super) struct SpareTies(Vec<Vec<Constraint>>);

impl SpareTies {
    fn of(&mut self, tie: Option<Tie>) -> &mut Vec<Constraint> {
        let place = match tie {
            Some(Tie::Pin(pin)) => 2 * pin + 1,
            Some(Tie::Joint(joint)) => 2 * joint + 2,
            Some(Tie::Grip) | None => 0,
        };
        self.0.resize_with(self.0.len().max(place + 1), Vec::new);
        &mut self.0[place]
    }

    pub fn extend(&mut self, groups: impl Iterator<Item = Group>) {
        for mut group in groups {
            group.constraints.clear();
            *self.of(group.tie) = group.constraints;
        }
    }
}

impl<'a> Stepper<'a> {
    /// Makes the ties of the bodies that are awake, sorted, and finds the joints' impulses in flight.
    /// For movers that have begun.
    pub(super) fn tie(&mut self, part: Interval) {
        let (model, settings) = (self.model, &self.parameters.attachments);
        let Scratch {
            ties,
            spare_ties,
            flights,
            blows,
            ..
        } = &mut *self.scratch;
        fill(blows, model.joints.len(), Wrench::default());
        spare_ties.extend(ties.drain(..));
        let (mut groups, mut flights) = (std::mem::take(ties), std::mem::take(flights));
        for (index, pin) in model.pins.iter().enumerate() {
            let body = pin.definition.body;
            if !pin.holds_nodes()
                && settings.pins[index].enabled.at(part.end)
                && !self.stage.is_asleep(body)
            {
                let mut group =
                    self.spare_tie([body, pin.definition.to.unwrap_or(body)], Tie::Pin(index));
                group.constraints.extend(self.pin(index, pin, part));
                group.inherit(&self.motion.ties);
                groups.push(group);
            }
        }
        for (mechanism, flight) in model.mechanisms.iter().zip(&mut flights) {
            if self.stage.has_sleeper(&mechanism.bodies) {
                continue;
            }
            let first = groups.len();
            for &joint in &mechanism.joints {
                groups.push(self.joint(joint, (mechanism, flight), part));
            }
            if self.parameters.integrator != Integrator::Static && !model.is_on_rail(mechanism) {
                self.coast((mechanism, flight), part, &mut groups[first..]);
            }
        }
        groups.extend(self.grip.map(|grip| self.hold(grip, part)));
        (self.scratch.spare_ties).extend(groups.extract_if(.., |own| own.constraints.is_empty()));
        groups.sort_unstable_by_key(|group| group.tie);
        if self.parameters.integrator != Integrator::Static && part.length < USUAL_STEP {
            for tie in groups.iter_mut().flat_map(|group| &mut group.constraints) {
                let least = ROUND_OFF * (tie.sites[0].start.length() + 1e4 * tie.length);
                tie.length =
                    (tie.length * (part.length / USUAL_STEP).powi(2)).max(least.min(tie.length));
            }
        }
        (self.scratch.ties, self.scratch.flights) = (groups, flights);
    }

    /// A group with no constraints, in the memory that the same tie had before.
    pub(super) fn spare_tie(&mut self, bodies: [usize; 2], tie: Tie) -> Group {
        let constraints = std::mem::take(self.scratch.spare_ties.of(Some(tie)));
        Group {
            constraints,
            ..Group::new(bodies, Some(tie))
        }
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

    fn joint(&mut self, index: usize, flight: (&Mechanism, &mut Flight), part: Interval) -> Group {
        let joint = &self.model.joints[index];
        let (body, seats) = (
            joint.definition.body,
            joint.bodies().map(|body| self.seat(body)),
        );
        let mut group = self.spare_tie(
            [body, joint.definition.to.unwrap_or(body)],
            Tie::Joint(index),
        );
        if self.model.rail_of(body) != Some(index) {
            group.constraints.extend(joint.locks(seats));
        }
        let mobility = || {
            let flying =
                (self.parameters.integrator != Integrator::Static).then(|| self.fly(flight, part));
            flying
                .flatten()
                .map_or(f64::INFINITY, |mut own| own.mobility(joint))
        };
        self.demand(index, part)
            .constrain(seats, mobility, &mut group.constraints);
        group.inherit(&self.motion.ties);
        group
    }

    fn fly<'b>(
        &self,
        (mechanism, flight): (&'b Mechanism, &'b mut Flight),
        part: Interval,
    ) -> Option<Flying<'b>>
    where
        'a: 'b,
    {
        let links = self
            .motion
            .links((self.model, self.parameters, part.end), mechanism);
        let driven = links.zip(&mechanism.bodies).map(|(mut link, &body)| {
            if let Some([movement, turn]) = self.seat(Some(body)).driven {
                link.state.velocity = movement / part.length;
                link.state.angular_velocity = turn / part.length;
            }
            link
        });
        flight.start(mechanism, &self.model.joints, driven)
    }

    /// Starts a mechanism's movers from its free flight, given its joints' groups. Where the flight
    /// cannot be followed, each body coasts alone, and the step finds the rest.
    fn coast(
        &mut self,
        (mechanism, flight): (&Mechanism, &mut Flight),
        part: Interval,
        groups: &mut [Group],
    ) {
        let is_held = |group: &Group| {
            (group.constraints.iter()).any(|own| own.key >= Key::numbered(EFFORT) && own.is_taut())
        };
        let Some(mut flying) = self.fly((mechanism, flight), part) else {
            return;
        };
        if flying
            .coast(part.length, |place| is_held(&groups[place]))
            .is_none()
        {
            return;
        }
        flying.add_blows(&mut self.scratch.blows);
        for (place, group) in groups.iter_mut().enumerate().filter(|own| is_held(own.1)) {
            let joint = &self.model.joints[mechanism.joints[place]];
            let seats = joint.bodies().map(|body| self.seat(body));
            let back = -flying.effort(place, part.length);
            group
                .constraints
                .push(joint.drive(COASTED, seats, 0.0, [back; 2]));
        }
        for ((link, &moves), &body) in flying
            .links()
            .iter()
            .zip(flying.moves())
            .zip(&mechanism.bodies)
        {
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
                (self
                    .motion
                    .ties
                    .binary_search_by_key(&group.tie, |old| old.tie)
                    .ok())
                .map(|at| &self.motion.ties[at]),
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

    fn pin(&self, index: usize, pin: &Pin, part: Interval) -> impl Iterator<Item = Constraint> {
        let (body, seat) = (pin.definition.body, self.seat(pin.definition.to));
        let sites = (0..pin.len()).map(move |place| match &self.stage.movers[body] {
            AnyMover::Rigid(mover) => mover.site_at(pin.definition.points[place]),
            _ => pin.site(place, self.motion.bodies[body].positions()),
        });
        let offset = &self.parameters.attachments.pins[index].offset;
        let axes = seat.rotation * pin.axes_in_seat;
        // Some of the world's axes need no gauge, and nor do all three of any body's.
        let turns = pin.definition.to.is_some() && pin.definition.axes != [true; 3];
        sites.zip(0..).map(move |(site, place)| {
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
                gauge,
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
        })
    }
}
