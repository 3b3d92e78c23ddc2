//! A solid as the loop feels it between the world's steps.
//!
//! The skin glides to where it is forecast to be after the next step, and gives way at once, and as
//! a whole, by the compliance under the probe.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_collide::Bounds;

use super::coupling::Give;
use super::nearby::{Nearby, Surface};
use super::{Probe, Proxy};

/// The triangles in one box.
const PATCH: usize = 32;
/// The time that the skin takes to give way, in steps of the world. A deeper dent is a wider and so a
/// stiffer one, and the forecast learns that a step late: it would push back harder than it was pushed.
const VISCOSITY: f64 = 0.75;

/// A solid after the next step, if the probe's force stays as it is.
#[derive(Clone, Debug)]
pub struct Forecast {
    pub(super) points: Vec<DVec3>,
    boxes: Vec<Bounds>,
    pub(super) give: Give,
    /// How many ticks off that is.
    pub(super) ticks: u64,
    /// Counts the forecasts.
    pub(super) number: u64,
}

/// What the loop knows of a solid.
#[derive(Debug)]
pub struct LocalModel {
    /// The probe.
    pub probe: Probe,
    proxy: Proxy,
    /// How far the skin has given way under the whole force.
    sag: DVec3,
    pub(super) skin: Gliding,
    pub(super) nearby: Nearby,
}

#[derive(Debug)]
pub(super) struct Gliding {
    /// Neighbours are mostly in one patch.
    pub triangles: Arc<[[u32; 3]]>,
    from: Forecast,
    pub to: Forecast,
    ticks: u64,
    /// How far it has got, from 0 to 1.
    share: f64,
    travel: f64,
}

impl Forecast {
    pub(super) fn new(points: Vec<DVec3>, triangles: &[[u32; 3]], give: Give) -> Self {
        let around = |patch: &[[u32; 3]]| {
            Bounds::around(patch.as_flattened().iter().map(|&at| points[at as usize]))
        };
        Self {
            boxes: triangles.chunks(PATCH).map(around).collect(),
            points,
            give,
            ticks: 0,
            number: 0,
        }
    }

    /// Goes a share of the way to another. The boxes still hold their triangles.
    fn approach(&mut self, other: &Self, share: f64) {
        for (own, &other) in self.points.iter_mut().zip(&other.points) {
            *own = own.lerp(other, share);
        }
        for (own, other) in self.boxes.iter_mut().zip(&other.boxes) {
            *own = between(own, other, share);
        }
        self.give = self.give_toward(other, share);
    }

    fn give_toward(&self, other: &Self, share: f64) -> Give {
        let compliance: DMat3 =
            self.give.compliance * (1.0 - share) + other.give.compliance * share;
        Give {
            compliance,
            sunk: self.give.sunk.lerp(other.give.sunk, share),
        }
    }
}

impl LocalModel {
    pub(super) fn new(probe: Probe, triangles: Arc<[[u32; 3]]>, first: &Forecast) -> Self {
        let size = Bounds::around(first.points.iter().copied()).extents();
        Self {
            probe,
            proxy: Proxy::default(),
            sag: DVec3::ZERO,
            nearby: Nearby::new(triangles.len(), size.length()),
            skin: Gliding {
                triangles,
                from: first.clone(),
                to: first.clone(),
                ticks: 0,
                share: 1.0,
                travel: 0.0,
            },
        }
    }

    /// Turns toward a new forecast, from where the skin now is.
    pub fn follow(&mut self, forecast: &Forecast) {
        let Gliding {
            from, to, share, ..
        } = &mut self.skin;
        from.approach(to, *share);
        to.points.copy_from_slice(&forecast.points);
        to.boxes.copy_from_slice(&forecast.boxes);
        (to.give, to.ticks, to.number) = (forecast.give, forecast.ticks, forecast.number);
        if to.number == 1 {
            // Until now the compliance was a guess.
            from.give.compliance = to.give.compliance;
        }
        let moves = (from.points.iter().zip(&to.points)).map(|(a, &b)| a.distance_squared(b));
        self.skin.travel = moves.fold(0.0, f64::max).sqrt() / to.ticks.max(1) as f64;
        (self.skin.ticks, self.skin.share) = (0, 0.0);
    }

    /// Is at its forecast at once. A model that follows that will take so many ticks.
    pub(super) fn arrive(&mut self, ticks: u64) {
        (self.skin.to.ticks, self.skin.ticks, self.skin.share) = (ticks, ticks, 1.0);
    }

    /// Advances by a tick.
    pub fn tick(&mut self, device: DVec3) -> Proxy {
        let skin = &mut self.skin;
        skin.ticks += 1;
        skin.share = (skin.ticks as f64 / skin.to.ticks as f64).min(1.0);
        let Give { compliance, sunk } = skin.from.give_toward(&skin.to, skin.share);
        // It gives way through a damper: of a tick at least, for the reason that the coupling does.
        let rate = (1.0 + (VISCOSITY * skin.to.ticks as f64).max(1.0)).recip();
        let give = Give {
            compliance: compliance * rate,
            sunk: sunk - self.sag * (1.0 - rate),
        };
        self.proxy = (self.proxy).advanced(&self.probe, device, give, skin, &mut self.nearby);
        self.sag = self.sag.lerp(compliance * self.proxy.force, rate);
        self.proxy
    }

    /// Another model's probe, against the forecast that this one has [arrived](Self::arrive) at.
    pub(super) fn feel(&mut self, proxy: Proxy) -> Proxy {
        let (skin, nearby) = (&mut self.skin, &mut self.nearby);
        proxy.advanced(&self.probe, proxy.device, skin.to.give, skin, nearby)
    }
}

impl Surface for Gliding {
    fn corners(&mut self, triangle: u32) -> [DVec3; 3] {
        let point = |at: usize| self.from.points[at].lerp(self.to.points[at], self.share);
        self.triangles[triangle as usize].map(|at| point(at as usize))
    }

    fn visit(&mut self, center: DVec3, reach: f64, mut visit: impl FnMut(u32, [DVec3; 3])) {
        for patch in 0..self.to.boxes.len() {
            let own = between(&self.from.boxes[patch], &self.to.boxes[patch], self.share);
            if center.max(own.low).min(own.high).distance_squared(center) <= reach * reach {
                for triangle in patch * PATCH..self.triangles.len().min((patch + 1) * PATCH) {
                    visit(triangle as u32, self.corners(triangle as u32));
                }
            }
        }
    }

    fn travel(&self) -> f64 {
        self.travel
    }
}

fn between(from: &Bounds, to: &Bounds, share: f64) -> Bounds {
    Bounds {
        low: from.low.lerp(to.low, share),
        high: from.high.lerp(to.high, share),
    }
}

/// Orders triangles so that each patch is compact.
pub(super) fn sort_into_patches(triangles: &mut [[u32; 3]], points: &[DVec3]) {
    if triangles.len() <= PATCH {
        return;
    }
    let place = |corners: &[u32; 3]| corners.iter().map(|&at| points[at as usize]).sum::<DVec3>();
    let extents = Bounds::around(triangles.iter().map(place)).extents();
    let (axis, half) = (extents.max_position(), triangles.len() / 2);
    triangles.sort_by(|a, b| place(a)[axis].total_cmp(&place(b)[axis]));
    let (low, high) = triangles.split_at_mut(half.next_multiple_of(PATCH));
    sort_into_patches(low, points);
    sort_into_patches(high, points);
}
