//! Contact by a signed distance field: fast, approximate, and without a guarantee.
//!
//! The field of a closed rigid surface stands in for its triangles. It is one feature, which meets
//! points of the other shape: samples of its vertices and its edges. Distances have a sign,
//! so a point that has sunk in is pushed out again, and only one that goes deep is a hit.

mod grid;
mod nearest;
mod samples;
mod search;
mod sunk;

use glam::{DAffine3, DVec3};

use crate::{Feature, Moment, Path, Proximity, Shape, Surface};
pub(crate) use grid::Grid;
pub(crate) use samples::Samplings;
pub(crate) use search::field_pairs;
pub use sunk::sunk_vertices;

/// A face from this index on is a field. The rest of the index says how far along the other
/// feature, if that is an edge, the sample lies, so that each sample makes a pair of its own.
const FIELD: u32 = 1 << 31;
/// The whole length of an edge, in those terms.
const WHOLE: u32 = 1 << 30;

/// The cells between looks along a path. Within the last stride, the sign at the end is enough.
const STRIDE: f64 = 2.0;

impl Feature {
    /// Whether it is a distance field. That has no vertices, and its weights in a [`Proximity`] are
    /// the nearest point of its surface, in its own coordinates.
    #[inline]
    pub fn is_field(self) -> bool {
        matches!(self, Self::Face(index) if index >= FIELD)
    }
}

impl Shape {
    /// The vertices that bear a point of a [`Proximity`], with their weights. For a field they are
    /// those of the nearest triangle, which has to be searched for.
    pub fn support<'a>(&'a self, feature: &'a Feature, weights: [f64; 3]) -> (&'a [u32], [f64; 3]) {
        match self.surface().filter(|_| feature.is_field()) {
            Some(surface) => {
                let near = surface.nearest(weights.into(), &[0], 0);
                (
                    &surface.triangles[near.face as usize],
                    near.closest.weights[1],
                )
            }
            None => (self.vertices(feature), weights),
        }
    }
}

impl Surface {
    /// The same closed rigid surface, colliding by a distance field with cells of this size.
    pub fn with_field(mut self, cell: f64) -> Self {
        self.field = self.is_rigid().then(|| Grid::new(&self, cell));
        self
    }

    /// Whether it collides by a distance field.
    pub fn has_field(&self) -> bool {
        self.field.is_some()
    }

    /// The memory that its distance field has filled so far, in bytes.
    pub fn field_bytes(&self) -> usize {
        self.field.as_ref().map_or(0, Grid::bytes)
    }
}

/// A field on its path.
struct Field<'a> {
    surface: &'a Surface,
    grid: &'a Grid,
    /// From the world into its coordinates, at both ends.
    maps: [DAffine3; 2],
}

impl<'a> Field<'a> {
    fn new(path: Path<'a>) -> Option<Self> {
        let surface = path.shape.surface()?;
        Some(Self {
            surface,
            grid: surface.field.as_ref()?,
            maps: [
                path.ends[0].frame()?.inverse(),
                path.ends[1].frame()?.inverse(),
            ],
        })
    }

    #[inline]
    fn local(&self, [from, to]: [DVec3; 2]) -> [DVec3; 2] {
        [
            self.maps[0].transform_point3(from),
            self.maps[1].transform_point3(to),
        ]
    }

    #[inline]
    fn at_least(&self, point: DVec3, reach: f64) -> f64 {
        self.grid.at_least(self.surface, point, reach, 0.0)
    }

    /// The last time at which a ball of radius `core` was seen before it sank a cell deep, or a
    /// cell deeper than it began.
    #[inline]
    fn plunge(&self, [from, to]: [DVec3; 2], core: f64) -> Option<f64> {
        let (cell, length) = (self.grid.cell, from.distance(to));
        let stride = STRIDE * cell;
        if length.is_nan() || length <= stride {
            return None;
        }
        let height = |time: f64| self.at_least(from.lerp(to, time), core + stride) - core;
        let (mut time, mut now) = (0.0, height(0.0));
        let floor = now.min(0.0) - cell;
        while now.max(stride) < length * (1.0 - time) {
            let next = time + (now.max(stride) / length).max(1e-9);
            now = height(next);
            if now < floor {
                return Some(time);
            }
            time = next;
        }
        None
    }
}

/// Which of two features is a field, and the weights of the other's sample.
#[inline]
fn sampled(features: [Feature; 2]) -> Option<(usize, [f64; 3])> {
    let side = features.iter().position(|feature| feature.is_field())?;
    let Feature::Face(index) = features[side] else {
        return None;
    };
    let along = f64::from(index - FIELD) / f64::from(WHOLE);
    Some((side, [1.0 - along, along, 0.0]))
}

/// Where a sample is over a field, if one of the features is a field.
#[inline]
pub(crate) fn field_proximity(moments: [Moment; 2], features: [Feature; 2]) -> Option<Proximity> {
    let (side, own) = sampled(features)?;
    let (surface, frame) = (moments[side].shape().surface()?, moments[side].frame()?);
    let point = moments[1 - side].locate(features[1 - side], own);
    let local = frame.inverse().transform_point3(point);
    let (distance, outward) = surface.field.as_ref()?.sample(surface, local);
    let mut weights = [own; 2];
    weights[side] = (local - outward * distance).into();
    let normal = (frame.matrix3 * outward).normalize_or(outward);
    Some(Proximity {
        features,
        weights,
        normal: if side == 1 { normal } else { -normal },
        distance: distance - moments[1 - side].shape().core(),
    })
}

/// When a sample is about to plunge into a field.
pub(crate) fn field_contact(paths: [Path; 2], features: [Feature; 2]) -> Option<f64> {
    let (side, weights) = sampled(features)?;
    let (field, other) = (Field::new(paths[side])?, paths[1 - side]);
    let ends = [0.0, 1.0].map(|time| other.at(time).locate(features[1 - side], weights));
    field.plunge(field.local(ends), other.shape.core())
}
