//! From a solid's settings to the parameters of its material.

use pliant_physics::{self as physics, Elasticity, Mapped, Track};

use super::BodyModel;
use crate::wording::exact;
use crate::{Animated, Error, Material, MaterialModel, Multigrid, Preset, Result, Solid};

pub(super) fn material(
    solid: &Solid,
    model: &BodyModel,
    of_world: Option<&Multigrid>,
) -> Result<physics::Material> {
    let own = solid.made_of();
    let (elasticity, density) = constants(&own, model).map_err(|error| error.under("material"))?;
    let pulls = (model.pulls.iter().zip(solid.pulls()))
        .map(|(pull, own)| pull.parameters(own).map_err(|error| error.under(pull.key)));
    Ok(physics::Material {
        model: Animated::track_or(&own.model, physics::MaterialModel::NeoHookean),
        elasticity,
        density,
        damping_time: Animated::track_or(&own.damping_time, 0.0),
        pulls: pulls.collect::<Result<_>>()?,
        multigrid: multigrid([solid.multigrid.as_ref(), of_world]),
    })
}

fn constants(material: &Material, model: &BodyModel) -> Result<(Elasticity, Mapped<f64>)> {
    // A checked material without a preset gives every value, so none comes from steel.
    let handbook = material.preset.unwrap_or(Preset::Steel).handbook();
    let number = |key, own, default| model.bulk().given_or::<Material, f64>(key, own, default);
    let elasticity = match material.mu {
        Some(_) => lame(
            number("lambda", &material.lambda, 0.0)?,
            number("mu", &material.mu, 0.0)?,
        )?,
        None => Elasticity::Engineering {
            young: number("young", &material.young, handbook.young)?,
            poisson: number("poisson", &material.poisson, handbook.poisson)?,
        },
    };
    let density = number("density", &material.density, handbook.density)?;
    Ok((elasticity, density))
}

/// Each key comes from the first of `tables` that has it.
fn multigrid(tables: [Option<&Multigrid>; 2]) -> physics::Multigrid {
    let tables = || tables.into_iter().flatten();
    let track =
        |key: fn(&Multigrid) -> Option<&Animated<f64>>| tables().find_map(key).map(Animated::track);
    physics::Multigrid {
        levels: tables().find_map(|own| Some(own.levels? as usize)),
        smoother_damping: track(|own| own.smoother_damping.as_ref()),
        smoothing_iterations: track(|own| own.smoothing_iterations.as_ref()),
        bottom_iterations: track(|own| own.bottom_iterations.as_ref()),
    }
}

/// Refuses constants whose bulk modulus is not positive, anywhere and at any time.
pub(crate) fn lame(lambda: Mapped<f64>, mu: Mapped<f64>) -> Result<Elasticity> {
    let times = |own: &Mapped<f64>| Vec::from_iter(own.course.keys().iter().map(|key| key.0));
    let (of_lambda, of_mu) = (times(&lambda), times(&mu));
    // The modulus is linear between keys. A wave's trough may meet any value of the other constant.
    let moments: Vec<[f64; 2]> = if is_wave(&lambda.course) || is_wave(&mu.course) {
        let with_each = |&first: &f64| of_mu.iter().map(move |&second| [first, second]);
        of_lambda.iter().flat_map(with_each).collect()
    } else {
        (of_lambda.iter().chain(&of_mu).map(|&time| [time; 2])).collect()
    };
    let nodes = node_count([&lambda, &mu]);
    for [first, second] in moments {
        let (lambda, mu) = (lambda.at(first), mu.at(second));
        if let Some(node) = (0..nodes).find(|&node| lambda(node) <= -2.0 / 3.0 * mu(node)) {
            let (lambda, mu) = (exact(lambda(node)), exact(mu(node)));
            return Err(Error::scene(format!(
                "`lambda` must be above -2/3 of `mu`, but they are {lambda} Pa and {mu} Pa"
            )));
        }
    }
    Ok(Elasticity::Lame { lambda, mu })
}

fn is_wave(track: &Track<f64>) -> bool {
    Track::keyed(track.keys().to_vec()).as_ref() != Some(track)
}

/// The number of nodes at which two constants are given: 1 if neither has a map.
pub(crate) fn node_count(pair: [&Mapped<f64>; 2]) -> usize {
    (pair.iter().find_map(|own| own.map.as_ref())).map_or(1, |map| map.len())
}

impl From<MaterialModel> for physics::MaterialModel {
    fn from(model: MaterialModel) -> Self {
        match model {
            MaterialModel::NeoHookean => Self::NeoHookean,
            MaterialModel::Corotated => Self::Corotated,
        }
    }
}
