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
use crate::{Result, Scene};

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

        if body.shared().shrink == Some(true) {
            shrink::shrink(own, &definition.parameters.bodies[index], &mut said)
                .map_err(|error| error.under("shrink").in_table(body.section(), name))?;
        }
        remarks.add_about(name, said);
    }
    clearance::warn(scene, bodies, definition, remarks);
    Ok(())
}

/// A length to advise, cut to two digits.
fn rounded_down(length: f64) -> f64 {
    let digit = 10_f64.powf((length.log10() + 1e-6).floor() - 1.0);
    (length / digit + 1e-3).floor() * digit
}
