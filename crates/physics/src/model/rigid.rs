//! What a rigid body or a collider collides by.

use pliant_collide::{Shape, Surface};

use crate::RigidShape;

pub(super) fn shape(shape: RigidShape, distance_field: Option<f64>, deforms: bool) -> Shape {
    match shape {
        RigidShape::Mesh {
            vertices,
            triangles,
            closed,
        } => {
            let surface = Surface::new(vertices, triangles, closed);
            Shape::Mesh(Box::new(match (deforms, distance_field) {
                (true, _) => surface,
                (false, None) => surface.into_rigid(),
                (false, Some(cell)) => surface.into_rigid().with_field(cell),
            }))
        }
        RigidShape::Sphere { radius } => Shape::Sphere { radius },
        RigidShape::Plane { normal } => Shape::Plane { normal },
    }
}
