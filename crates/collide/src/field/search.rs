//! Finds the points of a shape that end near a field, or plunge into it.
//!
//! Samples alone would let the field's body through a wide face, so such a face meets that body's
//! own vertices, exactly; unless it belongs to a field too.

use glam::DVec3;

use super::samples::{Sample, Samples};
use super::{FIELD, Field, WHOLE};
use crate::bounds::stay_apart;
use crate::sieve::may_meet;
use crate::walker::{Slab, Triangle, Walker};
use crate::window::Window;
use crate::{Feature, Margins, Path};

/// The spacing of samples, in cells.
pub(super) const SPACING: f64 = 4.0;

/// Appends the pairs of two shapes by the field of either, and returns whether there is one to use.
pub(crate) fn field_pairs(
    paths: [Path; 2],
    margins: Margins,
    found: &mut Vec<[Feature; 2]>,
) -> bool {
    if paths
        .iter()
        .any(|path| path.shape.is_plane() || path.shape.greatest_radius() > 0.0)
    {
        return false;
    }
    // Each field, with the samples of the other shape unless that is a sphere.
    let uses = [0, 1].map(|side| {
        let field = Field::new(paths[side])?;
        let samples = match paths[1 - side].shape.surface() {
            Some(other) => Some(other.samplings.get(other, SPACING * field.grid.cell)?),
            None => None,
        };
        Some((field, samples))
    });
    for (side, each) in uses.iter().enumerate() {
        let Some((field, samples)) = each else {
            continue;
        };
        let other = paths[1 - side];
        let mut push = |on_field: Feature, on_other: Feature| {
            let both = [on_field, on_other];
            found.push([both[side], both[1 - side]]);
        };
        let Some(samples) = samples else {
            let track = field.local(other.ends.map(|end| end.point(other.shape, 0)));
            if field.meets(track, other.shape.core(), margins.end) {
                push(Feature::Face(FIELD), Feature::Vertex(0));
            }
            continue;
        };
        field.near_samples(other, samples, margins.end, |sample| {
            push(Feature::Face(FIELD + sample.along), sample.feature);
        });
        if let (None, [Some(body), Some(other)]) =
            (&uses[1 - side], [paths[side], other].map(Walker::new))
        {
            for &face in &samples.wide {
                near_vertices(body, other, face, margins, |vertex| {
                    push(Feature::Vertex(vertex), Feature::Face(face));
                });
            }
        }
    }
    uses.iter().any(Option::is_some)
}

impl Field<'_> {
    /// Whether a ball of radius `core` ends within `margin`, or plunges in on its track.
    #[inline]
    fn meets(&self, track: [DVec3; 2], core: f64, margin: f64) -> bool {
        self.at_least(track[1], margin + core) < margin + core || self.plunge(track, core).is_some()
    }

    fn near_samples(
        &self,
        other: Path,
        samples: &Samples,
        margin: f64,
        mut meet: impl FnMut(&Sample),
    ) {
        let [Some(from), Some(to)] = other.ends.map(|end| end.frame()) else {
            for sample in &samples.points {
                let along = f64::from(sample.along) / f64::from(WHOLE);
                let at = |time| {
                    other
                        .at(time)
                        .locate(sample.feature, [1.0 - along, along, 0.0])
                };
                if self.meets(self.local([at(0.0), at(1.0)]), 0.0, margin) {
                    meet(sample);
                }
            }
            return;
        };
        let (from, to) = (self.maps[0] * from, self.maps[1] * to);
        let track = |rest: DVec3| [from.transform_point3(rest), to.transform_point3(rest)];
        let mut index = 0;
        while let Some(ball) = samples.balls.get(index) {
            let [from, to] = track(ball.center);
            let radius = ball.radius + 0.5 * from.distance(to);
            let reach = radius + margin + self.grid.cell;
            if self
                .grid
                .at_least(self.surface, from.midpoint(to), reach, 0.5 * radius)
                > reach
            {
                index = ball.skip;
                continue;
            }
            for sample in &samples.points[ball.own.clone()] {
                if self.meets(track(sample.rest), 0.0, margin) {
                    meet(sample);
                }
            }
            index += 1;
        }
    }
}

/// Meets the vertices of a rigid `body` that may come within the margins of a face of `other`.
fn near_vertices(
    body: Walker,
    other: Walker,
    face: u32,
    margins: Margins,
    mut meet: impl FnMut(u32),
) {
    let triangle = other.triangle(face);
    triangles_near(body, &triangle, margins.widest(), |own| {
        let index = own.index as usize;
        for i in (0..3).filter(|i| body.surface.sharp[index] & (1 << i) != 0) {
            let track = [[own.corners[0][i]], [own.corners[1][i]]];
            if may_meet(track, triangle.corners, margins, Window::WHOLE) {
                meet(body.surface.triangles[index][i]);
            }
        }
    });
}

/// Meets the triangles of a `body` that may come within `margin` of another's.
pub(super) fn triangles_near(
    body: Walker,
    triangle: &Triangle,
    margin: f64,
    meet: impl FnMut(&Triangle),
) {
    let slab = Slab::new(triangle);
    let is_far = |bounds: &_| {
        stay_apart(&triangle.bounds, bounds, margin) || slab.excludes_boxes(bounds, margin)
    };
    body.select(is_far, meet);
}
