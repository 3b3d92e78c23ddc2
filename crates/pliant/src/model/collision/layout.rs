//! Bodies as drawn, where the scene puts them, and the room between them.

use std::cell::OnceCell;

use glam::DVec3;
use pliant_mesh::TriMesh;
use pliant_mesh::meshing::clearance::{Facing, Placed};

use crate::model::{BodyModel, Geometry};

pub(super) struct Part<'a> {
    form: Form<'a>,
    /// The box around it; all of space for a plane.
    bounds: [DVec3; 2],
}

enum Form<'a> {
    Mesh(Mesh<'a>),
    Ball { middle: DVec3, radius: f64 },
    Plane { origin: DVec3, normal: DVec3 },
}

struct Mesh<'a> {
    drawn: &'a TriMesh,
    points: Vec<DVec3>,
    /// Made only if another body is near.
    placed: OnceCell<Placed>,
}

impl Mesh<'_> {
    fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        let corners = |triangle: &[u32; 3]| triangle.map(|vertex| self.points[vertex as usize]);
        self.drawn.triangles().iter().map(corners)
    }

    fn placed(&self) -> &Placed {
        (self.placed)
            .get_or_init(|| Placed::new(self.triangles().collect(), self.drawn.is_closed()))
    }
}

impl<'a> Part<'a> {
    pub fn new(body: &'a BodyModel) -> Self {
        Self::shifted(body, DVec3::ZERO)
    }

    pub fn shifted(body: &'a BodyModel, shift: DVec3) -> Self {
        let place = |point: DVec3| body.pose.apply(point) + shift;
        let origin = place(DVec3::ZERO);
        let drawn = match &body.geometry {
            &Geometry::Plane { normal } => {
                let normal = (place(normal) - origin).normalize();
                return Self {
                    form: Form::Plane { origin, normal },
                    bounds: [DVec3::NEG_INFINITY, DVec3::INFINITY],
                };
            }
            Geometry::Skeleton(skeleton) => &skeleton.exterior.surface,
            Geometry::Solid(solid) => &solid.exterior.surface,
            Geometry::Rigid(rigid) => match rigid.radius {
                None => &rigid.surface,
                Some(radius) => {
                    return Self {
                        form: Form::Ball {
                            middle: origin,
                            radius,
                        },
                        bounds: [origin - radius, origin + radius],
                    };
                }
            },
        };
        let points = Vec::from_iter(drawn.vertices().iter().map(|&point| place(point)));
        let grow = |[low, high]: [DVec3; 2], &point: &DVec3| [low.min(point), high.max(point)];
        let placed = OnceCell::new();
        Self {
            bounds: points
                .iter()
                .fold([DVec3::INFINITY, DVec3::NEG_INFINITY], grow),
            form: Form::Mesh(Mesh {
                drawn,
                points,
                placed,
            }),
        }
    }

    /// The least distance between the surfaces, if it is under `reach`; 0 if they cross.
    pub fn distance(&self, other: &Self, reach: f64) -> Option<f64> {
        match (&self.form, &other.form) {
            _ if !self.is_near(other, reach) => None,
            (Form::Mesh(a), Form::Mesh(b)) => a.placed().distance(b.placed(), reach),
            _ => (self.facings(other, reach).iter().map(|own| own.distance)).reduce(f64::min),
        }
    }

    /// Where it faces another part within `reach`.
    pub fn facings(&self, other: &Self, reach: f64) -> Vec<Facing> {
        let mut facings = self.signed_facings(other, reach);
        facings
            .iter_mut()
            .for_each(|own| own.distance = own.distance.max(0.0));
        facings
    }

    /// Where it overlaps another part, as far as that can be told within `reach`.
    pub fn overlaps(&self, other: &Self, reach: f64) -> Vec<Facing> {
        match (&self.form, &other.form) {
            _ if !self.is_near(other, reach) => Vec::new(),
            (Form::Mesh(a), Form::Mesh(b)) => a.placed().overlaps(b.placed(), reach),
            _ => self.signed_facings(other, -1e-4 * reach),
        }
    }

    /// How far it goes along a unit `direction`, up to `most`, until it slides along a wall of the
    /// other within `reach`.
    pub fn travel_to(&self, other: &Self, direction: DVec3, most: f64, reach: f64) -> Option<f64> {
        let Form::Mesh(walls) = &other.form else {
            return None;
        };
        let ([low, high], [from, to]) = (self.bounds, other.bounds);
        let most = most.min(low.min(from).distance(high.max(to)));
        let way = most * direction;
        let (low, high) = (low.min(low + way), high.max(high + way));
        match &self.form {
            _ if (low - to).max(from - high).max_element() >= reach => None,
            Form::Mesh(own) => own
                .placed()
                .travel_to(walls.placed(), direction, most, reach),
            &Form::Ball { middle, radius } => {
                walls
                    .placed()
                    .travel_of_ball((middle, radius), direction, most, reach)
            }
            Form::Plane { .. } => None,
        }
    }

    /// Distances to a ball or a plane are negative inside it.
    fn signed_facings(&self, other: &Self, reach: f64) -> Vec<Facing> {
        let single = |normal, distance: f64, near| {
            Vec::from_iter((distance < reach).then_some(Facing {
                normal,
                distance,
                near,
            }))
        };
        match (&self.form, &other.form) {
            _ if !self.is_near(other, reach) => Vec::new(),
            (Form::Plane { .. }, Form::Plane { .. }) => Vec::new(),
            (Form::Mesh(a), Form::Mesh(b)) => a.placed().facings(b.placed(), reach),
            (Form::Mesh(mesh), &Form::Ball { middle, radius }) => {
                mesh.placed().facings_of_ball(middle, radius, reach)
            }
            (Form::Mesh(mesh), &Form::Plane { origin, normal }) => {
                let points = mesh.triangles().flatten();
                let lowest = points.min_by(|a, b| a.dot(normal).total_cmp(&b.dot(normal)));
                let lowest = lowest.unwrap_or_default();
                single(normal, (lowest - origin).dot(normal), lowest)
            }
            (&Form::Ball { middle, radius }, &Form::Plane { origin, normal }) => single(
                normal,
                (middle - origin).dot(normal) - radius,
                middle - radius * normal,
            ),
            (
                &Form::Ball { middle, radius },
                &Form::Ball {
                    middle: from,
                    radius: more,
                },
            ) => {
                let (normal, length) = (middle - from).normalize_and_length();
                single(normal, length - radius - more, middle - radius * normal)
            }
            _ => Vec::from_iter(
                other
                    .signed_facings(self, reach)
                    .into_iter()
                    .map(Facing::reversed),
            ),
        }
    }

    fn is_near(&self, other: &Self, reach: f64) -> bool {
        let ([low, high], [from, to]) = (self.bounds, other.bounds);
        (low - to).max(from - high).max_element() < reach
    }
}
