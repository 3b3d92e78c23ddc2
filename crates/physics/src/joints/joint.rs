//! A joint's geometry, and the constraints that keep it closed.
//!
//! Each side carries the anchor and a frame whose z is the axis. They coincide at position 0.

use std::f64::consts::TAU;

use glam::{DMat3, DQuat, DVec3};

use super::Seat;
use crate::bodies::{RigidState, Site};
use crate::rotation::logarithm;
use crate::solver::{Constraint, Gauge, Key, Law, Measure};
use crate::{JointDefinition, JointKind};

/// The length against which its errors are judged, as a share of the lever.
const LENGTH: f64 = 2e-5;
const ACROSS: DVec3 = DVec3::new(1.0, 1.0, 0.0);

#[derive(Debug)]
pub(crate) struct Joint {
    pub definition: JointDefinition,
    /// The anchor on each side, from its centre and in its own axes.
    arms: [DVec3; 2],
    /// In each side's own axes.
    frames: [DQuat; 2],
    /// The length by which an angle counts.
    lever: f64,
}

impl Joint {
    /// A joint that is closed where its bodies are, the smaller of which has this `size`.
    pub fn new(definition: JointDefinition, seats: [Seat; 2], anchor: DVec3, size: f64) -> Self {
        let frame = DQuat::from_rotation_arc(DVec3::Z, definition.axis).normalize();
        // The shortest arc is inexact for an axis that is all but along z.
        let rest = (frame * DVec3::Z).cross(definition.axis);
        let frame = DQuat::from_scaled_axis(rest) * frame;
        Self {
            definition,
            arms: seats.map(|seat| seat.arm_to(anchor)),
            frames: seats
                .map(|seat| (DQuat::from_mat3(&seat.rotation).conjugate() * frame).normalize()),
            lever: 0.25 * size,
        }
    }

    /// The body, and what it is joined to.
    pub fn bodies(&self) -> [Option<usize>; 2] {
        [Some(self.definition.body), self.definition.to]
    }

    /// The anchor on the first side.
    pub fn anchor(&self, seat: Seat) -> DVec3 {
        seat.site(self.arms[0]).start
    }

    /// The length that stands for a unit of its position.
    pub fn unit(&self) -> f64 {
        match self.definition.kind {
            JointKind::Slider => 1.0,
            _ => self.lever,
        }
    }

    /// Its position. A hinge counts its turns from `last`, which is less than half a turn away.
    pub fn position(&self, seats: [Seat; 2], last: f64) -> f64 {
        let [first, second] = self.frames_at(seats);
        let relative = second.conjugate() * first;
        match self.definition.kind {
            JointKind::Fixed => 0.0,
            JointKind::Ball => logarithm(relative).length(),
            JointKind::Slider => (second * DVec3::Z).dot(self.separation(seats)),
            JointKind::Hinge => {
                let twist = 2.0 * relative.z.atan2(relative.w);
                twist + TAU * ((last - twist) / TAU).round()
            }
        }
    }

    /// The rate of its position; for a ball, the size of the relative spin.
    pub fn speed(&self, first: &RigidState, second: Option<&RigidState>) -> f64 {
        let seats = [Seat::new(first), second.map_or(Seat::WORLD, Seat::new)];
        let (axis, anchor) = (self.frames_at(seats)[1] * DVec3::Z, self.anchor(seats[0]));
        let spin = first.angular_velocity - second.map_or(DVec3::ZERO, |own| own.angular_velocity);
        let at_anchor =
            |own: &RigidState| own.velocity + own.angular_velocity.cross(anchor - own.center);
        match self.definition.kind {
            JointKind::Fixed => 0.0,
            JointKind::Ball => spin.length(),
            JointKind::Hinge => axis.dot(spin),
            JointKind::Slider => axis.dot(at_anchor(first) - second.map_or(DVec3::ZERO, at_anchor)),
        }
    }

    /// How far it is open, as a share of its lever.
    pub fn opening(&self, seats: [Seat; 2]) -> f64 {
        let still = [DVec3::ZERO; 2];
        let errors = self.locks(seats).map(|lock| match lock.law {
            Law::Tie { axes, offset, .. } => {
                (axes * (offset + lock.relative([&still; 2]))).length()
            }
            Law::Contact { .. } => 0.0,
        });
        errors.fold(0.0, f64::max) / self.lever
    }

    /// The constraints on its anchor and on its frame, which have the keys 0 and 1.
    pub fn locks(&self, seats: [Seat; 2]) -> impl Iterator<Item = Constraint> + use<> {
        let separation = self.separation(seats);
        let at_anchor = match self.definition.kind {
            JointKind::Slider => {
                let offset = self.frames_at(seats)[1].conjugate() * separation;
                self.travel(0, seats, Law::tie(ACROSS, offset))
            }
            _ => self.constraint(0, self.sites(seats), Law::tie(DVec3::ONE, separation), None),
        };
        let held = match self.definition.kind {
            JointKind::Ball => None,
            JointKind::Hinge => Some(ACROSS),
            JointKind::Fixed | JointKind::Slider => Some(DVec3::ONE),
        };
        let on_frame = held.map(|axes| self.turn(1, seats, Law::tie(axes, DVec3::ZERO)));
        [at_anchor].into_iter().chain(on_frame)
    }

    /// Asks a hinge or a slider for a `change` of position, with an effort within `bounds`.
    pub fn drive(&self, key: u32, seats: [Seat; 2], change: f64, bounds: [f64; 2]) -> Constraint {
        let law = Law::Tie {
            axes: DVec3::Z,
            offset: DVec3::Z * (-change * self.unit()),
            bounds: bounds.map(|effort| effort / self.unit()),
        };
        match self.definition.kind {
            JointKind::Slider => self.travel(key, seats, law),
            _ => self.turn(key, seats, law),
        }
    }

    fn travel(&self, key: u32, seats: [Seat; 2], law: Law) -> Constraint {
        let gauge = Gauge {
            measure: Measure::Travel {
                axes: DMat3::from_quat(self.frames_at(seats)[1]),
                separation: self.separation(seats),
            },
            driven: seats[1].driven_turn(),
        };
        self.constraint(key, self.sites(seats), law, Some(gauge))
    }

    fn turn(&self, key: u32, seats: [Seat; 2], law: Law) -> Constraint {
        let mut frames = self.frames_at(seats);
        if self.definition.kind == JointKind::Hinge {
            frames[0] *= DQuat::from_rotation_z(-self.position(seats, 0.0));
        }
        let gauge = Gauge {
            measure: Measure::Turn {
                frames,
                lever: self.lever,
            },
            driven: seats[1].driven_turn(),
        };
        let sites = [0; 2].map(|_| Site::fixed(self.anchor(seats[0])));
        self.constraint(key, sites, law, Some(gauge))
    }

    fn constraint(&self, key: u32, sites: [Site; 2], law: Law, gauge: Option<Gauge>) -> Constraint {
        Constraint {
            key: Key::numbered(key),
            sites,
            gauge,
            law,
            length: LENGTH * self.lever,
            force: DVec3::ZERO,
        }
    }

    fn sites(&self, seats: [Seat; 2]) -> [Site; 2] {
        [0, 1].map(|side| seats[side].site(self.arms[side]))
    }

    fn separation(&self, seats: [Seat; 2]) -> DVec3 {
        let [first, second] = self.sites(seats);
        first.start - second.start
    }

    fn frames_at(&self, seats: [Seat; 2]) -> [DQuat; 2] {
        [0, 1].map(|side| (DQuat::from_mat3(&seats[side].rotation) * self.frames[side]).normalize())
    }
}
