//! The volume that a surface encloses, with overlaps counted once and holes closed.

use glam::DVec3;

use super::simplex::center;
use super::surface::{Foot, Surface};
use crate::vertices::area_vector;

/// At most this many triangles are tested for lying inside the body.
const PROBE_COUNT: usize = 2000;
const SAMPLE_COUNT: usize = 40_000;
/// The inverse powers of the root of `x^4 = x + 1`, whose multiples fill a cube evenly.
const STRIDE: DVec3 = DVec3::new(0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902);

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
    let sample = |index: usize| low + (0.5 + index as f64 * STRIDE).fract() * (high - low);
    let inside = (0..SAMPLE_COUNT).filter(|&index| surface.contains(sample(index)));
    let sampled = (high - low).element_product() * inside.count() as f64 / SAMPLE_COUNT as f64;
    Enclosed {
        volume: if sampled > 0.0 {
            sampled
        } else {
            summed.unwrap_or(0.0)
        },
        is_exact: false,
    }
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
            if !surface.is_exposed(Foot { triangle, point }) {
                buried += area;
            }
        }
    }
    buried / total
}
