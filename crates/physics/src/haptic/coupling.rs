//! The proxy, and the virtual coupling between it and the device.
//!
//! With `e` the stretch from the device at `g` to the proxy, the force on the device is
//! `f = k e + c (e - e_before) / h`. The skin is shown under some force `F`, and gives way by
//! `C (f - F)` more within the tick. With `K = k + c / h`, a proxy at `x` on the shown skin has
//!
//! ```text
//! (1 / K + C) f = x - (g - C F + (1 - k / K) e_before)
//! ```
//!
//! so it is a sphere on a spring of compliance `1 / K + C` to the goal in brackets. As the body's
//! answer is part of the solve, no ratio of `k` to the body's stiffness or mass is unstable.

use glam::{DMat3, DVec3};

use super::TICK;
use super::nearby::{Foot, Nearby, Surface};
use super::slide::Slide;

/// The mass that the damping ratio refers to, kg.
const HANDLE: f64 = 0.1;
/// In a tick, the proxy slips at most this many times as far as its goal moves, plus this share of
/// the spring's stretch. Where the nearest point of the skin jumps, the force then turns gradually.
const CHASE: f64 = 2.0;
const RELAXATION: f64 = 0.02;

/// A sphere on a spring.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// Above 0, m.
    pub radius: f64,
    /// N/m.
    pub stiffness: f64,
    /// Of the spring with a handle of 0.1 kg.
    pub damping_ratio: f64,
    /// Coulomb's coefficient.
    pub friction: f64,
    /// N.
    pub max_force: f64,
}

/// How a skin gives way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Give {
    /// `C`.
    pub compliance: DMat3,
    /// `C F`.
    pub sunk: DVec3,
}

/// A probe after a tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Proxy {
    /// Where the device is.
    pub device: DVec3,
    /// Where the proxy is.
    pub position: DVec3,
    /// On the device.
    pub force: DVec3,
    /// Whether the device has been outside the body. Until then there is no force.
    pub is_engaged: bool,
    /// `x`.
    pub(super) center: DVec3,
    /// From there to the goal.
    lead: DVec3,
    /// The point of the skin that carries it along.
    foot: Option<Foot>,
}

impl Give {
    pub const NONE: Self = Self {
        compliance: DMat3::ZERO,
        sunk: DVec3::ZERO,
    };
}

impl Probe {
    /// `K`. A force that is held for a tick lags by half of one, which would give out energy; a
    /// damper of `k h` more than takes that back.
    fn tick_stiffness(&self) -> f64 {
        2.0 * self.stiffness + 2.0 * self.damping_ratio * (self.stiffness * HANDLE).sqrt() / TICK
    }
}

impl Proxy {
    /// Whether it is pressed from the back of a triangle.
    pub(super) fn is_behind(&self, surface: &mut impl Surface) -> bool {
        self.foot.is_some_and(|foot| {
            let [a, b, c] = surface.corners(foot.triangle);
            self.force != DVec3::ZERO && (b - a).cross(c - a).dot(foot.normal) < 0.0
        })
    }

    /// The probe a tick later. `nearby` is left with the triangles around it.
    pub(super) fn advanced(
        mut self,
        probe: &Probe,
        device: DVec3,
        give: Give,
        surface: &mut impl Surface,
        nearby: &mut Nearby,
    ) -> Self {
        if !self.is_engaged {
            nearby.gather_all(surface);
            let outside = entry(nearby, device, probe.radius);
            self.center = outside.unwrap_or(device);
            (self.device, self.position) = (device, self.center);
            self.is_engaged = outside.is_some();
            if !self.is_engaged {
                return self;
            }
        }
        let carried = self.foot.map_or(DVec3::ZERO, |foot| {
            let ([a, b, c], [_, u, v]) = (surface.corners(foot.triangle), foot.weights);
            a + (b - a) * u + (c - a) * v - foot.point
        });
        let (start, stiffness) = (self.center + carried, probe.tick_stiffness());
        let memory = (self.position - self.device) * (1.0 - probe.stiffness / stiffness);
        let goal = device - give.sunk + memory;
        let compliance = give.compliance + DMat3::IDENTITY * stiffness.recip();
        let lead = goal - start;
        let margin = nearby.spread(probe.radius, give.sunk.length()) + 2.0 * surface.travel();
        nearby.gather(surface, start, probe.radius + margin + lead.length());
        let slide = Slide {
            nearby,
            radius: probe.radius,
            friction: probe.friction,
            compliance,
            goal,
            allowance: CHASE * lead.distance(self.lead) + RELAXATION * lead.length(),
        };
        let (center, is_pressed) = slide.from(start);
        let force = match is_pressed {
            true => (compliance.inverse() * (center - goal)).clamp_length_max(probe.max_force),
            false => DVec3::ZERO,
        };
        Self {
            device,
            position: center + give.sunk - give.compliance * force,
            force,
            is_engaged: true,
            center,
            lead: goal - center,
            foot: nearby.nearest(center),
        }
    }
}

/// Where a proxy can start, unless the device is deep inside the body.
fn entry(all: &Nearby, device: DVec3, radius: f64) -> Option<DVec3> {
    let places = match all.nearest(device).filter(|foot| foot.distance < radius) {
        Some(foot) => [radius, -radius].map(|side| Some(foot.point + foot.normal * side)),
        None => [Some(device), None],
    };
    places.into_iter().flatten().find(|&at| !all.encloses(at))
}
