//! Checks that recorded settings have the lists and the maps that a model needs.

use super::{Misfit, require};
use crate::model::{Body, Model};
use crate::{BodyParameters, Elasticity, Mapped, Parameters, PullStrength};

/// `built` are settings that are known to suit the model, and are for as many bodies.
pub(super) fn check(model: &Model, own: &Parameters, built: &Parameters) -> Result<(), Misfit> {
    let lengths = |parameters: &Parameters| {
        let lists = &parameters.attachments;
        let loads = [&lists.loads, &lists.torques].map(Vec::len);
        (
            loads,
            lists.pressures.len(),
            lists.pins.len(),
            lists.motors.len(),
        )
    };
    let kind = |body: &BodyParameters| {
        let pulls = body.material.as_ref().map(|own| own.pulls.len());
        (pulls, body.mass.is_some(), body.placing.is_some())
    };
    require(own.time_step > 0.0 && lengths(own) == lengths(built))?;
    require(
        own.bodies
            .iter()
            .map(kind)
            .eq(built.bodies.iter().map(kind)),
    )?;
    for (at, (body, settings)) in model.bodies.iter().zip(&own.bodies).enumerate() {
        if !maps_suit(body, settings) {
            return Err(Misfit::Mesh(at));
        }
    }
    Ok(())
}

pub(super) fn has_surface_maps(settings: &BodyParameters) -> bool {
    surface_maps(settings).next().is_some()
}

fn length<T>(setting: &Mapped<T>) -> Option<usize> {
    setting.map.as_ref().map(|map| map.len())
}

/// The lengths of the maps over the points that collide.
fn surface_maps(settings: &BodyParameters) -> impl Iterator<Item = usize> {
    let lengths = [
        length(&settings.friction),
        length(&settings.thickness),
        settings.contact_stiffness.as_ref().and_then(length),
        length(&settings.collide_with_bodies),
        length(&settings.collide_with_colliders),
    ];
    lengths.into_iter().flatten()
}

fn maps_suit(body: &Body, settings: &BodyParameters) -> bool {
    let points = body.shape.surface().map(|surface| surface.rest().len());
    if surface_maps(settings).any(|own| points.is_some_and(|points| own != points)) {
        return false;
    }
    let (Some(solid), Some(material)) = (body.solid(), &settings.material) else {
        return true;
    };
    let (Elasticity::Engineering {
        young: first,
        poisson: second,
    }
    | Elasticity::Lame {
        lambda: first,
        mu: second,
    }) = &material.elasticity;
    let forces = settings.gravity.iter().chain([&settings.external_force]);
    let constants = [first, second, &material.density].map(length);
    let mut on_nodes = forces.map(length).chain(constants).flatten();
    let mut pulls = solid.pulls.iter().zip(&material.pulls);
    on_nodes.all(|own| own == solid.rest.len())
        && pulls.all(|(pull, own)| {
            let (PullStrength::Stiffness(strength) | PullStrength::Frequency(strength)) =
                &own.strength;
            let points = pull.masses(&solid.mass.weights).len();
            let lengths = [strength, &own.damping_ratio].map(length);
            lengths.into_iter().flatten().all(|own| own == points)
        })
}
