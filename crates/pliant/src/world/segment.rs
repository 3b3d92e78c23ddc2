//! Where a segment meets a body.

use glam::DVec3;
use pliant_mesh::skeleton::{Hit, first_hit};

use super::Body;
use super::body_mut::finite;
use crate::model::{Geometry, RigidGeometry};
use crate::wording::length;
use crate::{Error, Result};

/// From further out, round-off would swallow the distance to a hit, m.
const FURTHEST: f64 = 1e9;

/// The first point of a body's surface on a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SegmentHit {
    /// Its position.
    pub point: [f64; 3],
    /// The outward unit normal there, whichever side is hit.
    pub normal: [f64; 3],
    /// How far along the segment it is, from 0 to 1.
    pub fraction: f64,
    /// Its triangle of the [`surface`](Body::surface). A plane and a true sphere have none.
    pub triangle: Option<usize>,
}

impl Body<'_> {
    /// Where the segment first meets its [`surface`](Self::surface), from either side.
    ///
    /// A plane and a true sphere are met exactly. The contact layer does not count.
    pub fn intersect_segment(&self, start: [f64; 3], end: [f64; 3]) -> Result<Option<SegmentHit>> {
        let start = in_range(start).map_err(|error| error.under("start"))?;
        let end = finite(end).map_err(|error| error.under("end"))?;
        let on_triangle = |hit: Hit| SegmentHit {
            point: hit.point.into(),
            normal: hit.normal.into(),
            fraction: hit.fraction,
            triangle: Some(hit.triangle as usize),
        };
        if let Some(own) = self.as_skeleton() {
            return Ok((own.geometry.skin.intersect(own.poses(), start, end)).map(on_triangle));
        }
        let (pose, span) = (self.pose(), end - start);
        let offset = start - pose.position;
        let at = |fraction: f64, normal: DVec3| {
            (0.0..=1.0).contains(&fraction).then(|| SegmentHit {
                point: (start + fraction * span).into(),
                normal: normal.into(),
                fraction,
                triangle: None,
            })
        };
        Ok(match self.model().geometry {
            Geometry::Plane { normal } => {
                let normal = pose.rotation * normal;
                at(-offset.dot(normal) / span.dot(normal), normal)
            }
            Geometry::Rigid(RigidGeometry {
                radius: Some(radius),
                ..
            }) => {
                let nearest = -offset.dot(span) / span.length_squared();
                let inside = radius * radius - (offset + nearest * span).length_squared();
                let half = inside.sqrt() / span.length();
                let on_ball = |own: f64| at(own, (offset + own * span).normalize_or_zero());
                on_ball(nearest - half).or_else(|| on_ball(nearest + half))
            }
            _ => {
                let surface = self.surface();
                let vertices = Vec::from_iter(surface.vertices.into_iter().map(DVec3::from));
                first_hit(&vertices, &surface.triangles, start, end).map(on_triangle)
            }
        })
    }
}

fn in_range(point: [f64; 3]) -> Result<DVec3> {
    let point = finite(point)?;
    if point.abs().max_element() > FURTHEST {
        let error = Error::scene(format!("is over {} from the origin", length(FURTHEST)));
        return Err(error.with_remedy("shorten the segment"));
    }
    Ok(point)
}
