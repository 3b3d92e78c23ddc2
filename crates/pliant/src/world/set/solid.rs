//! Changing a setting that only a solid has.

use pliant_physics::{self as physics, Elasticity, Mapped, Parameters, PullStrength, Track};

use super::{fixed, number, track};
use crate::model::{BodyModel, Canvas, Model, lame, node_count, normalized};
use crate::scene::PullSettings;
use crate::{Bone, Error, Material, MaterialModel, Multigrid, Result, Solid, Target, Value};

pub(super) fn solid(
    model: &BodyModel,
    own: &mut physics::Material,
    path: &str,
    value: &Value,
) -> Result<()> {
    let (table, key) = (path.split_once('.')).ok_or_else(|| fixed::<Solid>(path))?;
    match table {
        "material" => material(model.bulk(), own, key, value),
        "target" | "bone" => pull(model, own, (table, key), value),
        "multigrid" if model.multigrid.is_none() => Err(Multigrid::without_grid()),
        "multigrid" => multigrid(&mut own.multigrid, key, value),
        _ => return Err(fixed::<Solid>(path)),
    }
    .map_err(|error| error.under(table))
}

fn material(canvas: Canvas, own: &mut physics::Material, key: &str, value: &Value) -> Result<()> {
    match key {
        "model" => own.model = track::<Material, MaterialModel, _>(key, value)?,
        "density" => own.density = canvas.read::<Material, f64>(key, value)?,
        "damping_time" => own.damping_time = number::<Material>(key, value)?,
        "young" | "poisson" | "lambda" | "mu" => {
            let new = canvas.read::<Material, f64>(key, value)?;
            own.elasticity = elasticity(&own.elasticity, key, new).map_err(|e| e.under(key))?;
        }
        _ => return Err(fixed::<Material>(key)),
    }
    Ok(())
}

/// Replaces one elastic constant, and keeps its partner: `young` with `poisson`, `lambda` with `mu`.
fn elasticity(old: &Elasticity, key: &str, new: Mapped<f64>) -> Result<Elasticity> {
    let by_lame = matches!(key, "lambda" | "mu");
    let mut pair = match (old.clone(), by_lame) {
        (Elasticity::Lame { lambda, mu }, true) => [lambda, mu],
        (Elasticity::Engineering { young, poisson }, false) => [young, poisson],
        (Elasticity::Lame { lambda, mu }, false) => converted([&lambda, &mu], |lambda, mu| {
            let poisson = lambda / (2.0 * (lambda + mu));
            [2.0 * mu * (1.0 + poisson), poisson]
        })?,
        (Elasticity::Engineering { young, poisson }, true) => {
            converted([&young, &poisson], |young, poisson| {
                let mu = young / (2.0 * (1.0 + poisson));
                [2.0 * mu * poisson / (1.0 - 2.0 * poisson), mu]
            })?
        }
    };
    pair[usize::from(matches!(key, "poisson" | "mu"))] = new;
    match (by_lame, pair) {
        (true, [lambda, mu]) => lame(lambda, mu),
        (false, [young, poisson]) => Ok(Elasticity::Engineering { young, poisson }),
    }
}

/// The other pair of constants, node by node.
fn converted(
    old: [&Mapped<f64>; 2],
    convert: fn(f64, f64) -> [f64; 2],
) -> Result<[Mapped<f64>; 2]> {
    if old.iter().any(|own| own.course.is_animated()) {
        let error = Error::scene("the stiffness follows keys in the other pair of constants");
        return Err(error.with_remedy("set the constants that the scene gives"));
    }
    let (first, second) = (old[0].at(0.0), old[1].at(0.0));
    Ok([0, 1].map(|which| {
        let values = (0..node_count(old)).map(|node| convert(first(node), second(node))[which]);
        normalized(values.collect(), Track::constant)
    }))
}

fn pull(
    model: &BodyModel,
    material: &mut physics::Material,
    (table, key): (&str, &str),
    value: &Value,
) -> Result<()> {
    let Some(index) = model.pulls.iter().position(|pull| pull.key == table) else {
        let remedy = "give it one in the scene; with frequency = 0 it waits until that is set";
        return Err(Error::scene(format!("the body has no {table}")).with_remedy(remedy));
    };
    let read = || {
        model.pulls[index]
            .canvas()
            .read::<PullSettings, f64>(key, value)
    };
    let own = &mut material.pulls[index];
    match key {
        "stiffness" => own.strength = PullStrength::Stiffness(read()?),
        "frequency" => own.strength = PullStrength::Frequency(read()?),
        "damping_ratio" => own.damping_ratio = read()?,
        _ if table == "bone" => return Err(fixed::<Bone>(key)),
        _ => return Err(fixed::<Target>(key)),
    }
    Ok(())
}

fn multigrid(own: &mut physics::Multigrid, key: &str, value: &Value) -> Result<()> {
    let slot = match key {
        "smoother_damping" => &mut own.smoother_damping,
        "smoothing_iterations" => &mut own.smoothing_iterations,
        "bottom_iterations" => &mut own.bottom_iterations,
        _ => return Err(fixed::<Multigrid>(key)),
    };
    *slot = Some(number::<Multigrid>(key, value)?);
    Ok(())
}

/// Sets a key of the world's `multigrid`, for each grid to which the scene does not give its own.
pub(super) fn all_grids(
    model: &Model,
    parameters: &mut Parameters,
    key: &str,
    value: &Value,
) -> Result<()> {
    multigrid(&mut physics::Multigrid::default(), key, value)?;
    for (body, own) in model.bodies.iter().zip(&mut parameters.bodies) {
        if let (Some(given), Some(material)) = (&body.multigrid, &mut own.material)
            && !given.gives(key)
        {
            multigrid(&mut material.multigrid, key, value)?;
        }
    }
    Ok(())
}
