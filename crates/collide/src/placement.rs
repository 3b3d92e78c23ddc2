//! Where a shape's points are, and the straight paths between two such places.

use glam::{DAffine3, DVec3};

use crate::{Bounds, Feature, Segment, Shape, Simplex};

/// The positions of a shape's points.
///
/// A rigid shape is placed by a frame, so that moving it costs nothing and a query costs only what
/// it visits. Part of the way between two rigid frames lies an affine one.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    frame: Option<DAffine3>,
    points: Vec<DVec3>,
    boxes: Vec<Bounds>,
}

impl Placement {
    /// Places the rest shape by a frame.
    pub fn set_frame(&mut self, frame: DAffine3) {
        self.frame = Some(frame);
    }

    /// The frame, unless it was placed point by point.
    #[inline]
    pub fn frame(&self) -> Option<DAffine3> {
        self.frame
    }

    /// Places each point of a mesh, and refits its tree.
    pub fn set_points(&mut self, shape: &Shape, points: impl IntoIterator<Item = DVec3>) {
        self.frame = None;
        self.points.clear();
        self.points.extend(points);
        self.refit(shape);
    }

    /// Moves a `fraction` of the way to `target`; at 1, exactly onto it.
    pub fn advance(&mut self, shape: &Shape, target: &Self, fraction: f64) {
        if fraction >= 1.0 {
            self.frame = target.frame;
            self.points.clone_from(&target.points);
            self.boxes.clone_from(&target.boxes);
        } else if let (Some(from), Some(to)) = (&mut self.frame, &target.frame) {
            from.matrix3 += (to.matrix3 - from.matrix3) * fraction;
            from.translation += (to.translation - from.translation) * fraction;
        } else if let Some(surface) = shape.surface() {
            self.points.resize(surface.rest.len(), DVec3::ZERO);
            for vertex in 0..surface.rest.len() as u32 {
                let from = self.point(shape, vertex);
                self.points[vertex as usize] =
                    from + (target.point(shape, vertex) - from) * fraction;
            }
            self.frame = None;
            self.refit(shape);
        }
    }

    /// Where a vertex is.
    #[inline(always)]
    pub fn point(&self, shape: &Shape, vertex: u32) -> DVec3 {
        match &self.frame {
            Some(frame) => frame.transform_point3(shape.rest_point(vertex)),
            None => self.points[vertex as usize],
        }
    }

    fn refit(&mut self, shape: &Shape) {
        if let Some(surface) = shape.surface() {
            let triangles = &surface.triangles;
            surface.tree.refit(&self.points, triangles, &mut self.boxes);
        }
    }

    /// The box of a node of the shape's tree; a sphere's is its centre.
    #[inline]
    pub(crate) fn node_bounds(&self, shape: &Shape, node: u32) -> Bounds {
        match (&self.frame, shape.surface()) {
            (Some(frame), Some(surface)) => surface.rest_boxes[node as usize].transformed(frame),
            (Some(frame), None) => Bounds::around([frame.translation]),
            (None, _) => self.boxes[node as usize],
        }
    }

    /// A plane's origin and unit normal.
    pub(crate) fn plane(&self, shape: &Shape) -> Option<(DVec3, DVec3)> {
        match (shape, &self.frame) {
            (Shape::Plane { normal }, Some(frame)) => {
                let turned = frame.matrix3 * *normal;
                Some((frame.translation, turned.normalize_or(*normal)))
            }
            _ => None,
        }
    }
}

/// A shape whose points move in straight lines.
#[derive(Clone, Copy, Debug)]
pub struct Path<'a> {
    /// The shape.
    pub shape: &'a Shape,
    /// Where it is at times 0 and 1.
    pub ends: [&'a Placement; 2],
}

impl<'a> Path<'a> {
    /// A shape that stays where it is.
    pub fn still(shape: &'a Shape, placement: &'a Placement) -> Self {
        Self {
            shape,
            ends: [placement; 2],
        }
    }

    /// The shape at a time from 0 to 1.
    #[inline]
    pub fn at(self, time: f64) -> Moment<'a> {
        Moment { path: self, time }
    }

    /// A box around the whole path, core included; none for a plane.
    pub fn swept_bounds(&self) -> Option<Bounds> {
        (!self.shape.is_plane()).then(|| {
            let [from, to] = self.node_bounds(0);
            let (bounds, core) = (from.union(to), self.shape.core());
            Bounds::around([bounds.low - core, bounds.high + core])
        })
    }

    #[inline]
    pub(crate) fn node_bounds(&self, node: u32) -> [Bounds; 2] {
        let [from, to] = self.ends;
        [
            from.node_bounds(self.shape, node),
            to.node_bounds(self.shape, node),
        ]
    }

    #[inline]
    pub(crate) fn segment(self, feature: Feature) -> Segment {
        [self.at(0.0).simplex(feature), self.at(1.0).simplex(feature)]
    }
}

/// A shape at one time on its path.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    path: Path<'a>,
    time: f64,
}

impl<'a> Moment<'a> {
    /// The shape.
    #[inline]
    pub fn shape(&self) -> &'a Shape {
        self.path.shape
    }

    /// Where a vertex is.
    #[inline(always)]
    pub fn point(&self, vertex: u32) -> DVec3 {
        let (shape, [from, to]) = (self.path.shape, self.path.ends);
        if self.time >= 1.0 {
            return to.point(shape, vertex);
        }
        let from = from.point(shape, vertex);
        match self.time > 0.0 {
            true => from + (to.point(shape, vertex) - from) * self.time,
            false => from,
        }
    }

    /// Where a feature is.
    #[inline]
    pub fn simplex(&self, feature: Feature) -> Simplex {
        let vertices = self.path.shape.vertices(&feature);
        Simplex::new(vertices.iter().map(|&vertex| self.point(vertex)))
    }

    /// Where the point of a feature is that a [`Proximity`](crate::Proximity) gives by its weights.
    #[inline]
    pub fn locate(&self, feature: Feature, weights: [f64; 3]) -> DVec3 {
        match feature.is_field().then(|| self.frame()).flatten() {
            Some(frame) => frame.transform_point3(weights.into()),
            None => self.simplex(feature).point(weights),
        }
    }

    /// The frame, unless an end of the path was placed point by point.
    #[inline]
    pub(crate) fn frame(&self) -> Option<DAffine3> {
        let (from, to) = (self.path.ends[0].frame?, self.path.ends[1].frame?);
        let time = self.time.clamp(0.0, 1.0);
        Some(DAffine3 {
            matrix3: from.matrix3 * (1.0 - time) + to.matrix3 * time,
            translation: from.translation * (1.0 - time) + to.translation * time,
        })
    }

    /// A plane's origin and unit normal, at the nearer end of its path.
    pub(crate) fn plane(&self) -> Option<(DVec3, DVec3)> {
        self.path.ends[usize::from(self.time > 0.5)].plane(self.path.shape)
    }
}
