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
        let origin = body.pose.apply(DVec3::ZERO);
        let drawn = match &body.geometry {
            &Geometry::Plane { normal } => {
                let normal = (body.pose.apply(normal) - origin).normalize();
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
        let points = Vec::from_iter(drawn.vertices().iter().map(|&point| body.pose.apply(point)));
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
        let single = |normal, distance: f64, near| {
            let distance = distance.max(0.0);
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
            _ => Vec::from_iter(other.facings(self, reach).into_iter().map(Facing::reversed)),
        }
    }

    fn is_near(&self, other: &Self, reach: f64) -> bool {
        let ([low, high], [from, to]) = (self.bounds, other.bounds);
        (low - to).max(from - high).max_element() < reach
    }
}
