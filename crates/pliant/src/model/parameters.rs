//! From settings, with their defaults, to the parameters of a simulation.

use glam::DVec3;
use pliant_physics::{self as physics, BodyParameters, Elasticity, Parameters, Track};

use super::body::placing;
use super::{BodyModel, Geometry, RigidGeometry};
use crate::scene::Body;
use crate::wording::exact;
use crate::{Animated, Error, Integrator, Material, MaterialModel, Preset, Result, Rigid, Scene};

pub(super) fn parameters(scene: &Scene, models: &[BodyModel]) -> Result<Parameters> {
    let world = &scene.world;
    let thickness = world.thickness.unwrap_or_else(|| default_thickness(models));
    let bodies = (scene.bodies.iter().zip(models)).map(|((name, body), model)| {
        body_parameters(body, model, thickness).map_err(|error| error.in_table(model.section, name))
    });
    Ok(Parameters {
        time_step: world.time_step.unwrap_or(0.01),
        tolerance: world.tolerance.unwrap_or(1e-3),
        envelope: world.envelope.unwrap_or(1.25),
        gravity: Animated::track_or(&world.gravity, DVec3::new(0.0, 0.0, -9.81)),
        bodies: bodies.collect::<Result<_>>()?,
        attachments: super::attachment::parameters(scene),
        integrator: match world.integrator {
            None | Some(Integrator::Euler) => physics::Integrator::Euler,
            Some(Integrator::Bdf2) => physics::Integrator::Bdf2,
            Some(Integrator::Static) => physics::Integrator::Static,
        },
    })
}

fn default_thickness(models: &[BodyModel]) -> f64 {
    let moving = models.iter().filter(|model| !model.is_collider);
    let diagonals = moving.filter_map(|model| Some(model.geometry.size()?.length()));
    diagonals.reduce(f64::min).unwrap_or(1.0) / 1000.0
}

fn body_parameters(body: &Body, model: &BodyModel, thickness: f64) -> Result<BodyParameters> {
    let settings = body.shared();
    let mut parameters = BodyParameters {
        gravity: settings.gravity.as_ref().map(|own| own.track().into()),
        contact_stiffness: None,
        external_force: Animated::track_or(&settings.external_force, DVec3::ZERO).into(),
        friction: Animated::track_or(&settings.friction, 0.5).into(),
        thickness: Animated::track_or(&settings.thickness, thickness).into(),
        collide_with_bodies: Animated::track_or(&settings.collide_with_bodies, true).into(),
        collide_with_colliders: Animated::track_or(&settings.collide_with_colliders, true).into(),
        self_contact: Animated::track_or(&settings.self_contact, true),
        material: None,
        mass: None,
        placing: None,
    };
    model.check_precision(parameters.thickness.course.at(0.0))?;
    match (body, &model.geometry) {
        (Body::Solid(solid), _) => {
            let material = material(&solid.made_of()).map_err(|error| error.under("material"))?;
            parameters.material = Some(material);
        }
        (Body::Rigid(rigid), Geometry::Rigid(geometry)) if !model.is_collider => {
            parameters.mass = Some(mass(rigid, geometry)?);
        }
        (Body::Rigid(_), _) => parameters.placing = Some(placing(settings)),
    }
    Ok(parameters)
}

fn mass(rigid: &Rigid, geometry: &RigidGeometry) -> Result<Track<f64>> {
    match &rigid.mass {
        Some(mass) => Ok(mass.track()),
        None => mass_by_density(&rigid.density.clone().unwrap_or(1000.0.into()), geometry),
    }
}

pub(crate) fn mass_by_density(
    density: &Animated<f64>,
    geometry: &RigidGeometry,
) -> Result<Track<f64>> {
    let volume = geometry.volume()?;
    Ok(density.track_of(|density| density * volume))
}

fn material(material: &Material) -> Result<physics::Material> {
    // A checked material without a preset gives every value, so none comes from steel.
    let handbook = material.preset.unwrap_or(Preset::Steel).handbook();
    let elasticity = match (&material.lambda, &material.mu) {
        (Some(lambda), Some(mu)) => lame(lambda.track(), mu.track())?,
        _ => Elasticity::Engineering {
            young: Animated::track_or(&material.young, handbook.young).into(),
            poisson: Animated::track_or(&material.poisson, handbook.poisson).into(),
        },
    };
    Ok(physics::Material {
        model: Animated::track_or(&material.model, physics::MaterialModel::NeoHookean),
        elasticity,
        density: Animated::track_or(&material.density, handbook.density).into(),
        damping_time: Animated::track_or(&material.damping_time, 0.0),
        pulls: Vec::new(),
        multigrid: physics::Multigrid::default(),
    })
}

/// Refuses constants whose bulk modulus is not positive. It is linear between their keys.
pub(crate) fn lame(lambda: Track<f64>, mu: Track<f64>) -> Result<Elasticity> {
    for &(time, _) in lambda.keys().iter().chain(mu.keys()) {
        let (lambda, mu) = (lambda.at(time), mu.at(time));
        if lambda <= -2.0 / 3.0 * mu {
            let (lambda, mu) = (exact(lambda), exact(mu));
            return Err(Error::scene(format!(
                "`lambda` must be above -2/3 of `mu`, but they are {lambda} Pa and {mu} Pa"
            )));
        }
    }
    Ok(Elasticity::Lame {
        lambda: lambda.into(),
        mu: mu.into(),
    })
}

impl From<MaterialModel> for physics::MaterialModel {
    fn from(model: MaterialModel) -> Self {
        match model {
            MaterialModel::NeoHookean => Self::NeoHookean,
            MaterialModel::Corotated => Self::Corotated,
        }
    }
}
