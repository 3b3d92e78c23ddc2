//! Changing a setting of a body.

use pliant_physics::BodyParameters;

use super::{fixed, flag, number, solid::solid, vector};
use crate::model::{BodyModel, Geometry, contact_stiffness, mass_by_density};
use crate::scene::BodySettings as Keys;
use crate::vocabulary::Table;
use crate::{Error, Result, Rigid, Skeleton, Value};

pub(super) fn body(
    model: &BodyModel,
    own: &mut BodyParameters,
    key: &str,
    value: &Value,
) -> Result<()> {
    let force = || model.bulk().read::<Keys, [f64; 3]>(key, value);
    let contact = || model.contact().read::<Keys, f64>(key, value);
    let switch = || model.contact().read::<Keys, bool>(key, value);
    match key {
        "gravity" | "external_force" | "mass" | "density" if model.is_collider => {
            let error = Error::scene("has no effect on a plane or a kinematic body");
            return Err(error.under(key));
        }
        "thickness" if model.is_shrunk => return Err(Keys::fixed_by_shrink()),
        "gravity" => own.gravity = Some(force()?),
        "external_force" => own.external_force = force()?,
        "friction" => own.friction = contact()?,
        "thickness" => own.thickness = contact()?,
        "contact_stiffness" => {
            own.contact_stiffness = contact_stiffness(model, Some(Keys::read_key(key, value)?))?;
        }
        "collide_with_bodies" => own.collide_with_bodies = switch()?,
        "collide_with_colliders" => own.collide_with_colliders = switch()?,
        "self_contact" => own.self_contact = flag::<Keys>(key, value)?,
        _ if matches!(model.geometry, Geometry::Skeleton(_)) => return Err(fixed::<Skeleton>(key)),
        _ => match &mut own.material {
            Some(material) => solid(model, material, key, value)?,
            None => rigid(model, own, key, value)?,
        },
    }
    Ok(())
}

fn rigid(model: &BodyModel, own: &mut BodyParameters, key: &str, value: &Value) -> Result<()> {
    match (key, &mut own.placing, &model.geometry) {
        ("position", Some(placing), _) => placing.position = vector::<Rigid>(key, value)?,
        ("rotation", Some(placing), _) => placing.rotation = vector::<Rigid>(key, value)?,
        ("mass", ..) => own.mass = Some(number::<Rigid>(key, value)?),
        ("density", _, Geometry::Rigid(geometry)) => {
            own.mass = Some(mass_by_density(&Rigid::read_key(key, value)?, geometry)?);
        }
        _ => return Err(fixed::<Rigid>(key)),
    }
    Ok(())
}
