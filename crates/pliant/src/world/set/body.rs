//! Changing a setting of a body.

use pliant_physics::{self as physics, BodyParameters, Elasticity, Track};

use super::{fixed, flag, number, track, vector};
use crate::model::{BodyModel, Geometry, lame, mass_by_density};
use crate::scene::BodySettings;
use crate::vocabulary::Table;
use crate::{Error, Material, MaterialModel, Result, Rigid, Solid, Value};

pub(super) fn body(
    model: &BodyModel,
    own: &mut BodyParameters,
    key: &str,
    value: &Value,
) -> Result<()> {
    match key {
        "gravity" | "external_force" | "mass" | "density" if model.is_collider => {
            let error = Error::scene("has no effect on a plane or a kinematic body");
            return Err(error.under(key));
        }
        "gravity" => own.gravity = Some(vector::<BodySettings>(key, value)?.into()),
        "external_force" => own.external_force = vector::<BodySettings>(key, value)?.into(),
        "friction" => own.friction = number::<BodySettings>(key, value)?.into(),
        "thickness" => own.thickness = number::<BodySettings>(key, value)?.into(),
        "collide_with_bodies" => own.collide_with_bodies = flag::<BodySettings>(key, value)?.into(),
        "collide_with_colliders" => {
            own.collide_with_colliders = flag::<BodySettings>(key, value)?.into()
        }
        "self_contact" => own.self_contact = flag::<BodySettings>(key, value)?,
        _ => match (&mut own.material, key.strip_prefix("material.")) {
            (Some(own), Some(key)) => material(own, key, value).map_err(|e| e.under("material"))?,
            (Some(_), None) => return Err(fixed::<Solid>(key)),
            (None, _) => rigid(model, own, key, value)?,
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

fn material(own: &mut physics::Material, key: &str, value: &Value) -> Result<()> {
    match key {
        "model" => own.model = track::<Material, MaterialModel, _>(key, value)?,
        "density" => own.density = number::<Material>(key, value)?.into(),
        "damping_time" => own.damping_time = number::<Material>(key, value)?,
        "young" | "poisson" | "lambda" | "mu" => {
            let new = number::<Material>(key, value)?;
            own.elasticity = elasticity(&own.elasticity, key, new).map_err(|e| e.under(key))?;
        }
        _ => return Err(fixed::<Material>(key)),
    }
    Ok(())
}

/// Replaces one elastic constant, and keeps its partner: `young` with `poisson`, `lambda` with `mu`.
fn elasticity(old: &Elasticity, key: &str, new: Track<f64>) -> Result<Elasticity> {
    let by_lame = matches!(key, "lambda" | "mu");
    let (was_by_lame, mut pair) = match old.clone() {
        Elasticity::Engineering { young, poisson } => (false, [young.course, poisson.course]),
        Elasticity::Lame { lambda, mu } => (true, [lambda.course, mu.course]),
    };
    if by_lame != was_by_lame {
        if pair.iter().any(|track| track.keys().len() > 1) {
            let error = Error::scene("the stiffness follows keys in the other pair of constants");
            return Err(error.with_remedy("set the constants that the scene gives"));
        }
        let (lambda, mu) = old.lame(0.0);
        let poisson = lambda / (2.0 * (lambda + mu));
        let engineering = [2.0 * mu * (1.0 + poisson), poisson];
        pair = if by_lame { [lambda, mu] } else { engineering }.map(Track::constant);
    }
    pair[usize::from(matches!(key, "poisson" | "mu"))] = new;
    match (by_lame, pair) {
        (true, [lambda, mu]) => lame(lambda, mu),
        (false, [young, poisson]) => Ok(Elasticity::Engineering {
            young: young.into(),
            poisson: poisson.into(),
        }),
    }
}
