//! The extremes of a run, taken at every step and not only at frames.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::wording::tidy;
use crate::{SolidBody, World};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Peaks(pub Vec<BodyPeaks>);

/// The greatest value so far, and when it was first reached.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(super) struct Peak {
    pub value: f64,
    pub time: f64,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct BodyPeaks {
    pub contact_force: Peak,
    pub von_mises: Peak,
    pub site: Site,
    pub inverted_elements: Peak,
    /// The greatest von Mises stress and the count of inverted elements in the newest state.
    pub now: (f64, usize),
}

/// Where a peak of stress was.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(super) struct Site {
    /// The vertex, on quadratic elements: their means understate a peak in bending.
    pub vertex: Option<usize>,
    /// The element, or the most crushed of those at the vertex.
    pub element: usize,
    /// Where the vertex, or the element's centre, then was.
    pub place: DVec3,
    /// The share of its volume that the element had then lost.
    pub crush: f64,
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
            site: (body.as_solid())
                .map_or_else(Site::default, |solid| Site::of(solid, greatest(solid).0)),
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
            let (at, stress) = greatest(solid);
            if peaks.von_mises.raise(stress, time) {
                peaks.site = Site::of(solid, at);
            }
            peaks.now = (stress, solid.inverted_elements());
            peaks.inverted_elements.raise(peaks.now.1 as f64, time);
        }
    }
}

/// The greatest von Mises stress, and its vertex or its element.
fn greatest(solid: SolidBody) -> (usize, f64) {
    let stresses = match solid.geometry().is_quadratic() {
        true => solid.vertex_von_mises(),
        false => solid.von_mises(),
    };
    let peak = stresses
        .into_iter()
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1));
    peak.unwrap_or_default()
}

impl Site {
    fn of(solid: SolidBody, at: usize) -> Self {
        let (geometry, positions) = (solid.geometry(), solid.positions());
        let of_element = |element: usize| {
            let corners = geometry.given.tets()[element].map(|vertex| vertex as usize);
            let now = corners.map(|vertex| DVec3::from(positions[vertex]));
            let rest = corners.map(|vertex| geometry.given.vertices()[vertex]);
            Self {
                vertex: None,
                element,
                place: now.iter().sum::<DVec3>() / 4.0,
                crush: 1.0 - volume(now) / volume(rest),
            }
        };
        if !geometry.is_quadratic() {
            return of_element(at);
        }
        let (mesh, nodes) = (&geometry.nodes, geometry.carriers[at].nodes());
        let has_it = |&element: &usize| {
            let mut own = mesh.tets[element].iter().chain(&mesh.mid_nodes[element]);
            own.any(|node| nodes.contains(node))
        };
        let around = (0..mesh.tets.len()).filter(has_it).map(of_element);
        Self {
            vertex: Some(at),
            place: positions[at].into(),
            ..around
                .max_by(|a, b| a.crush.total_cmp(&b.crush))
                .unwrap_or_default()
        }
    }
}

fn volume([a, b, c, d]: [DVec3; 4]) -> f64 {
    (b - a).cross(c - a).dot(d - a)
}
