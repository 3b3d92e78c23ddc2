//! Whether a body can collide by a distance field.

use crate::model::{BodyModel, Geometry, Model, Remarks};
use crate::wording::{length, list};
use crate::{Error, Result};

/// The most cells that may tile a surface. Filled all over, they would take several gigabytes.
const MOST_CELLS: f64 = 1e8;
/// A wall thinner than so many cells may let a fast point through.
const WALL: f64 = 4.0;

impl BodyModel {
    /// Refuses a `distance_field` that its shape cannot have, and warns of a coarse one.
    pub fn check_field(&self, cell: f64, deforms: bool, remarks: &mut Remarks) -> Result<()> {
        let refuse = |cause: &str, remedy: &str| {
            Err((Error::scene(cause).with_remedy(remedy)).under("distance_field"))
        };
        let rigid = match &self.geometry {
            Geometry::Rigid(rigid) if rigid.radius.is_none() => rigid,
            _ => {
                let cause = "a plane or a sphere already collides by its exact distance";
                return refuse(cause, "leave it out");
            }
        };
        if deforms {
            let remedy = "leave it out, and the triangles collide";
            return refuse("a field cannot follow vertices that move", remedy);
        }
        let Ok(filled) = &rigid.filled else {
            let remedy = "close it, or leave this out, as triangles collide open or closed";
            return refuse("the surface is open, so it has no inside", remedy);
        };
        let area = rigid.surface.area();
        let (finest, wall) = ((area / MOST_CELLS).sqrt(), 2.0 * filled.volume / area);
        let advice = match 1.01 * finest < wall / WALL {
            true => format!(
                "choose from {} to {}",
                length(1.01 * finest),
                length(0.99 * wall / WALL)
            ),
            false => "leave it out: the body is too thin for a field of any size".to_owned(),
        };
        let (cells, walls) = (length(cell), length(wall));
        if cell < finest {
            return refuse(&format!("cells of {cells} could fill gigabytes"), &advice);
        }
        if cell > wall {
            let cause =
                format!("cells of {cells} would lose walls that are {walls} thick on average");
            return refuse(&cause, &advice);
        }
        if WALL * cell > wall {
            remarks.warn(format!(
                "its `distance_field` of {cells} is coarse for walls that are {walls} thick on \
                 average, and may let things through; {advice}"
            ));
        }
        Ok(())
    }
}

impl Model {
    /// Adds to the remedy of a failed step a word on the fields of the bodies that it names.
    pub fn suspect_fields(&self, error: Error) -> Error {
        let named = (self.bodies.iter()).filter(|body| error.bodies().contains(&body.name));
        let field =
            |own: &BodyModel| Some(format!("`{}` ({})", own.name, length(own.distance_field?)));
        let fields = Vec::from_iter(named.filter_map(field));
        let Some(remedy) = error.remedy().filter(|_| !fields.is_empty()) else {
            return error;
        };
        let remedy = format!(
            "{remedy}; or the `distance_field` of {} may be too coarse: make it finer, or leave it out",
            list(fields)
        );
        error.with_remedy(remedy)
    }
}
