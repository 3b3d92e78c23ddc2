//! The surfaces by which bodies collide, as a file to look at.

use std::path::Path;

use pliant_formats::{Field, Grid, Values, write_vtu};
use pliant_physics::{BodyKind, Definition, RigidShape};

use super::shrink::colliding_points;
use crate::model::Model;
use crate::{Error, ErrorKind, Result};

impl Model {
    /// Writes every mesh that collides, where the scene puts it, with the thickness at each point.
    pub fn write_layers(&self, definition: &Definition, path: &Path) -> Result<()> {
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        let (mut thicknesses, mut owners) = (Vec::new(), Vec::new());
        for (index, body) in definition.bodies.iter().enumerate() {
            let (own, faces) = match &body.kind {
                BodyKind::Solid(mesh) => {
                    let mut own = colliding_points(mesh);
                    (own.iter_mut().zip(&mesh.inset)).for_each(|(point, inset)| *point += inset);
                    (own, &mesh.triangles)
                }
                BodyKind::Rigid(shape, _) | BodyKind::Collider(shape) => match shape {
                    RigidShape::Mesh {
                        vertices,
                        triangles,
                        ..
                    } => (vertices.clone(), triangles),
                    _ => continue,
                },
                BodyKind::Skeleton(_) => continue,
            };
            let first = points.len() as u32;
            triangles.extend(faces.iter().map(|face| face.map(|vertex| first + vertex)));
            let thickness = definition.parameters.bodies[index].thickness.at(0.0);
            for (vertex, point) in own.into_iter().enumerate() {
                points.push(self.bodies[index].pose.apply(point));
                thicknesses.push(thickness(vertex) * body.layer.get(vertex).unwrap_or(&1.0));
                owners.push(index as f64);
            }
        }
        if points.is_empty() {
            return Err(Error::scene(
                "the scene has only planes and spheres, and no layer to write",
            ));
        }
        let field = |name, values| Field {
            name,
            values: Values::Scalars(values),
        };
        let grid = Grid {
            points: &points,
            triangles: &triangles,
            point_data: &[field("thickness", &thicknesses), field("body", &owners)],
            ..Grid::default()
        };
        write_vtu(path, &grid).map_err(|cause| Error::new(ErrorKind::Write, cause.to_string()))
    }
}
