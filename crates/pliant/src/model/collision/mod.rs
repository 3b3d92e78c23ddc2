//! Fits what each body collides by to its contact settings.

mod clearance;
mod export;
mod field;
mod fit;
mod layout;
mod listing;
mod shrink;
mod way;

use pliant_physics::Definition;

pub(super) use listing::unpaired;

use super::{BodyModel, Remarks};
use crate::scene::Body;
use crate::wording::length;
use crate::{Result, Scene, Shape};

/// A moving part longer than this, m, was most likely drawn in millimetres.
const HUGE: f64 = 20.0;

pub(super) fn fit(
    scene: &Scene,
    bodies: &[BodyModel],
    definition: &mut Definition,
    remarks: &mut Remarks,
) -> Result<()> {
    for (index, (name, body)) in scene.bodies.iter().enumerate() {
        let own = &mut definition.bodies[index];
        let mut said = Remarks::default();
        if let Body::Rigid(rigid) = body {
            own.distance_field = rigid.distance_field;
        }
        if let Some(cell) = own.distance_field {
            (bodies[index].check_field(cell, own.frames.is_some(), &mut said))
                .map_err(|error| error.in_table(body.section(), name))?;
        }
        warn_of_unit(scene, body, &bodies[index], &mut said);
        if body.shared().shrink == Some(true) {
            shrink::shrink(own, &definition.parameters.bodies[index], &mut said)
                .map_err(|error| error.under("shrink").in_table(body.section(), name))?;
        }
        remarks.add_about(name, said);
    }
    clearance::warn(scene, bodies, definition, remarks);
    Ok(())
}

fn warn_of_unit(scene: &Scene, body: &Body, model: &BodyModel, remarks: &mut Remarks) {
    let settings = body.shared();
    let is_bare = (body.shape().and_then(Shape::file))
        .is_some_and(|path| !pliant_formats::states_unit(path))
        && settings.mesh_unit.or(scene.world.mesh_unit).is_none()
        && settings.scale.is_none();
    let size = model.geometry.size().unwrap_or_default().max_element();
    if is_bare && !model.is_collider && size > HUGE {
        remarks.warn(format!(
            "it is {} long, as its file is read in metres; if it was drawn in millimetres, write \
             mesh_unit = \"mm\", and if not, mesh_unit = \"m\"",
            length(size)
        ));
    }
}

/// A length to advise, cut to two digits.
fn rounded_down(length: f64) -> f64 {
    let digit = 10_f64.powf((length.log10() + 1e-6).floor() - 1.0);
    (length / digit + 1e-3).floor() * digit
}
