//! The extremes of a run, taken at every step and not only at frames.

use glam::DVec3;

use crate::wording::tidy;
use crate::{SolidBody, World};

#[derive(Debug)]
pub(super) struct Peaks(pub Vec<BodyPeaks>);

/// The greatest value so far, and when it was first reached.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Peak {
    pub value: f64,
    pub time: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct BodyPeaks {
    pub contact_force: Peak,
    pub von_mises: Peak,
    /// The element that had the peak of stress, and where its centre then was.
    pub element: usize,
    pub place: DVec3,
    /// The share of its volume that it had then lost.
    pub crush: f64,
    pub inverted_elements: Peak,
    /// The greatest von Mises stress and the count of inverted elements in the newest state.
    pub now: (f64, usize),
}

impl Peak {
    fn raise(&mut self, value: f64, time: f64) -> bool {
        let higher = value > self.value;
        if higher {
            *self = Self { value, time };
        }
        higher
    }
}

impl Peaks {
    pub fn new(world: &World) -> Self {
        let at_start = |body: crate::Body| BodyPeaks {
            place: body
                .as_solid()
                .map_or(DVec3::ZERO, |solid| center(solid, 0)),
            ..BodyPeaks::default()
        };
        Self(world.bodies().map(at_start).collect())
    }

    pub fn update(&mut self, world: &World) {
        let time = tidy(world.time());
        for (peaks, body) in self.0.iter_mut().zip(world.bodies()) {
            (peaks.contact_force).raise(DVec3::from(body.contact_force()).length(), time);
            let Some(solid) = body.as_solid() else {
                continue;
            };
            let stresses = solid.von_mises().into_iter().enumerate();
            let (element, stress) =
                (stresses.max_by(|a, b| a.1.total_cmp(&b.1))).unwrap_or_default();
            if peaks.von_mises.raise(stress, time) {
                (peaks.element, peaks.place) = (element, center(solid, element));
                peaks.crush = crush(solid, element);
            }
            peaks.now = (stress, solid.inverted_elements());
            peaks.inverted_elements.raise(peaks.now.1 as f64, time);
        }
    }
}

fn center(solid: SolidBody, element: usize) -> DVec3 {
    let positions = solid.positions();
    let corners =
        solid.mesh().0.tets()[element].map(|vertex| DVec3::from(positions[vertex as usize]));
    corners.iter().sum::<DVec3>() / 4.0
}

fn crush(solid: SolidBody, element: usize) -> f64 {
    let (mesh, positions) = (&solid.mesh().0, solid.positions());
    let volume = |[a, b, c, d]: [DVec3; 4]| (b - a).cross(c - a).dot(d - a);
    let corners = mesh.tets()[element].map(|vertex| vertex as usize);
    let now = volume(corners.map(|vertex| positions[vertex].into()));
    1.0 - now / volume(corners.map(|vertex| mesh.vertices()[vertex]))
}
