//! What never changes in a body.

use std::sync::Arc;

use glam::DVec3;
use pliant_collide::{Shape, Surface};

use super::{Model, Solid};
use crate::skeleton::Skeleton;
use crate::{BodyDefinition, BodyKind, Frames, MassProperties, Parameters};

#[derive(Debug)]
pub(crate) struct Body {
    pub shape: Arc<Shape>,
    pub kind: Kind,
    /// The share of its thickness at each point of its surface; empty if all have the whole.
    pub layer: Vec<f64>,
    /// The animation of a collider's vertices.
    pub frames: Option<Frames>,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Solid(Arc<Solid>),
    Skeleton(Arc<Skeleton>),
    Rigid(MassProperties),
    Collider,
}

impl Model {
    /// A body's mass at a time; 0 for a collider.
    pub fn mass(&self, parameters: &Parameters, body: usize, time: f64) -> f64 {
        let settings = &parameters.bodies[body];
        match (&self.bodies[body].kind, &settings.material, &settings.mass) {
            (Kind::Solid(solid), Some(material), _) => {
                let map = material.density.map.as_ref();
                map.map_or(solid.mass.volume, |map| solid.integral(map))
                    * material.density.course.at(time)
            }
            (Kind::Skeleton(skeleton), ..) => skeleton.mass,
            (Kind::Rigid(_), _, Some(mass)) => mass.at(time),
            _ => 0.0,
        }
    }
}

impl Body {
    pub fn new(definition: BodyDefinition) -> Self {
        let shape_of = |shape| {
            super::rigid::shape(
                shape,
                definition.distance_field,
                definition.frames.is_some(),
            )
        };
        let (shape, kind) = match definition.kind {
            BodyKind::Solid(mesh) => {
                let solid = Arc::new(Solid::new(&mesh, definition.pose));
                let surface = Surface::new(
                    solid.surface_points(|node| mesh.vertices[node]).collect(),
                    mesh.triangles,
                    mesh.closed,
                );
                (Shape::Mesh(Box::new(surface)), Kind::Solid(solid))
            }
            BodyKind::Skeleton(own) => {
                let skeleton = Arc::new(Skeleton::new(own));
                (
                    Shape::Mesh(Box::new(skeleton.surface())),
                    Kind::Skeleton(skeleton),
                )
            }
            BodyKind::Rigid(shape, mass) => (shape_of(shape), Kind::Rigid(mass)),
            BodyKind::Collider(shape) => (shape_of(shape), Kind::Collider),
        };
        Self {
            shape: Arc::new(shape),
            kind,
            layer: definition.layer,
            frames: definition.frames,
        }
    }

    pub fn is_collider(&self) -> bool {
        matches!(self.kind, Kind::Collider)
    }

    pub fn solid(&self) -> Option<&Arc<Solid>> {
        match &self.kind {
            Kind::Solid(solid) => Some(solid),
            _ => None,
        }
    }

    pub fn skeleton(&self) -> Option<&Arc<Skeleton>> {
        match &self.kind {
            Kind::Skeleton(skeleton) => Some(skeleton),
            _ => None,
        }
    }

    /// Whether it is a solid or a skeleton.
    pub fn has_nodes(&self) -> bool {
        matches!(self.kind, Kind::Solid(_) | Kind::Skeleton(_))
    }

    /// The point of a rigid body, in its own coordinates, whose position is tracked.
    pub fn center(&self) -> DVec3 {
        match &self.kind {
            Kind::Rigid(mass) => mass.center,
            _ => DVec3::ZERO,
        }
    }

    /// The diagonal of its box at rest; infinite for a plane.
    pub fn size(&self) -> f64 {
        let bounds = self.shape.rest_bounds();
        bounds.map_or(f64::INFINITY, |bounds| bounds.extents().length())
    }
}
