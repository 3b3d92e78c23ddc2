//! The volume that a surface encloses, with overlaps counted once and holes closed.

use glam::DVec3;

use super::simplex::center;
use super::surface::{Foot, Surface};
use crate::vertices::area_vector;

/// At most this many triangles are tested for lying inside the body.
const PROBE_COUNT: usize = 2000;
const SAMPLE_COUNT: usize = 40_000;

/// The volume inside a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Enclosed {
    /// In the cube of the surface's unit.
    pub volume: f64,
    /// False if holes or overlaps made it necessary to estimate the volume from samples.
    pub is_exact: bool,
}

pub(super) fn enclosed(surface: &Surface) -> Enclosed {
    let summed = surface.mesh.mass_properties().map(|mass| mass.volume).ok();
    if let Some(volume) = summed.filter(|_| buried_share(surface) < 0.005) {
        return Enclosed {
            volume,
            is_exact: true,
        };
    }
    let [low, high] = surface.bounds;
    let sample = |index: usize| low + halton(index + 1) * (high - low);
    let (mut once, mut again) = (0.0, 0.0);
    for layers in (0..SAMPLE_COUNT).map(|index| surface.layers(sample(index))) {
        once += layers.min(1.0);
        again += (layers - 1.0).max(0.0);
    }
    let each = (high - low).element_product() / SAMPLE_COUNT as f64;
    // Sampling errs less in the smaller of the two.
    let volume = match summed {
        Some(summed) if again <= once => summed - each * again,
        _ => each * once,
    };
    Enclosed {
        volume,
        is_exact: false,
    }
}

/// Points that fill the unit cube evenly: the digits of the index, mirrored, in three bases.
fn halton(index: usize) -> DVec3 {
    DVec3::from([2, 3, 5].map(|base| {
        let (mut rest, mut place, mut sum) = (index, 1.0, 0.0);
        while rest > 0 {
            place /= base as f64;
            sum += place * (rest % base) as f64;
            rest /= base;
        }
        sum
    }))
}

fn buried_share(surface: &Surface) -> f64 {
    let count = surface.triangles.len();
    let (mut buried, mut total) = (0.0, 0.0);
    for triangle in (0..count).step_by(count.div_ceil(PROBE_COUNT)) {
        let points = surface.triangles[triangle];
        let (area, middle) = (area_vector(points).length(), center(points));
        for corner in points {
            let point = corner.lerp(middle, 0.2);
            total += area;
            if surface.is_buried(Foot { triangle, point }) {
                buried += area;
            }
        }
    }
    buried / total
}
