//! A body as contact sees it.

use std::sync::Arc;

use glam::DAffine3;
use pliant_collide::{Crossing, Path, Placement, Shape, crossing, self_crossing};

use crate::bodies::SurfacePoint;

/// Surfaces nearer than this share of their gap count as touching: no sweep could start there.
const TOUCHING: f64 = 1e-3;

/// The layer on a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Coat {
    pub thickness: f64,
    pub friction: f64,
}

/// What a body collides with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Reach {
    pub bodies: bool,
    pub colliders: bool,
    pub itself: bool,
}

#[derive(Debug)]
pub(crate) struct Hull {
    pub shape: Arc<Shape>,
    pub is_collider: bool,
    pub reach: Reach,
    /// Faces that are left out of self contact; sorted.
    pub left_out: Vec<u32>,
    /// The bodies that it never meets; sorted.
    pub ignored: Vec<usize>,
    /// By vertex.
    coats: Vec<Coat>,
    /// The greatest of the coats' thicknesses.
    thickness: f64,
    pub rest: Placement,
    /// Where the step began.
    pub start: Placement,
    /// The furthest place that is known to be reachable, once the separation before time 0 has
    /// left the start.
    anchor: Option<Placement>,
    /// The current iterate.
    pub target: Placement,
}

impl Hull {
    pub fn new(shape: Arc<Shape>, is_collider: bool) -> Self {
        let mut rest = Placement::default();
        rest.set_frame(DAffine3::IDENTITY);
        Self {
            coats: vec![Coat::default(); shape.surface().map_or(1, |surface| surface.rest().len())],
            shape,
            is_collider,
            reach: Reach::default(),
            left_out: Vec::new(),
            ignored: Vec::new(),
            thickness: 0.0,
            start: rest.clone(),
            anchor: None,
            target: rest.clone(),
            rest,
        }
    }

    /// Gives every vertex the same coat.
    pub fn set_coat(&mut self, coat: Coat) {
        if self.coats[0] != coat {
            self.coats.fill(coat);
            self.thickness = coat.thickness;
        }
    }

    pub fn coat(&self, (vertices, weights): SurfacePoint) -> Coat {
        let first = self.coats[vertices[0] as usize];
        vertices
            .iter()
            .zip(weights)
            .skip(1)
            .fold(first, |sum, (&vertex, weight)| {
                let coat = self.coats[vertex as usize];
                Coat {
                    thickness: sum.thickness + weight * (coat.thickness - first.thickness),
                    friction: sum.friction + weight * (coat.friction - first.friction),
                }
            })
    }

    pub fn thickness(&self) -> f64 {
        self.thickness
    }

    /// The way that is still to be swept.
    pub fn path(&self) -> Path<'_> {
        let anchor = self.anchor.as_ref().unwrap_or(&self.start);
        Path {
            shape: &self.shape,
            ends: [anchor, &self.target],
        }
    }

    pub fn at_start(&self) -> Path<'_> {
        Path::still(&self.shape, &self.start)
    }

    /// Moves the anchor a `fraction` of the way to the target.
    pub fn advance(&mut self, fraction: f64) {
        let anchor = self.anchor.get_or_insert_with(|| self.start.clone());
        anchor.advance(&self.shape, &self.target, fraction);
    }

    /// Whether two of these hulls, or one with itself, collide.
    pub fn meet(hulls: &[Self], [a, b]: [usize; 2]) -> bool {
        let (first, second) = (&hulls[a], &hulls[b]);
        let wants = |own: &Self, other: &Self| {
            if other.is_collider {
                own.reach.colliders
            } else {
                own.reach.bodies
            }
        };
        if a == b {
            return first.reach.itself;
        }
        let both_driven = first.is_collider && second.is_collider;
        !both_driven
            && wants(first, second)
            && wants(second, first)
            && first.ignored.binary_search(&b).is_err()
    }

    /// Every pair that collides, in order; a body that meets itself is named twice.
    pub fn pairs(hulls: &[Self]) -> impl Iterator<Item = [usize; 2]> {
        let all = (0..hulls.len()).flat_map(|a| (a..hulls.len()).map(move |b| [a, b]));
        all.filter(|&pair| Self::meet(hulls, pair))
    }

    /// Where two hulls, or two parts of one, touch or cross at the start.
    pub fn crossing(hulls: &[Self], [a, b]: [usize; 2]) -> Option<Crossing> {
        let (first, second) = (&hulls[a], &hulls[b]);
        if a == b {
            return self_crossing(first.at_start(), 0.0, &first.left_out);
        }
        crossing(
            [first.at_start(), second.at_start()],
            TOUCHING * (first.thickness + second.thickness),
        )
    }
}
