//! From settings, with their defaults, to the parameters of a simulation.

use glam::DVec3;
use pliant_physics::{self as physics, BodyParameters, Parameters, Track};

use super::body::placing;
use super::material::material;
use super::{BodyModel, Geometry, RigidGeometry};
use crate::scene::{Body, BodySettings as Keys};
use crate::{Animated, Error, Integrator, Mapped, Result, Rigid, Scene, WorldSettings};

pub(super) fn parameters(scene: &Scene, models: &[BodyModel]) -> Result<Parameters> {
    let world = &scene.world;
    let thickness = world.thickness.unwrap_or_else(|| default_thickness(models));
    let bodies = (scene.bodies.iter().zip(models)).map(|((name, body), model)| {
        body_parameters(body, model, world, thickness)
            .map_err(|error| error.in_table(model.section, name))
    });
    Ok(Parameters {
        time_step: world.time_step.unwrap_or(0.01),
        tolerance: world.tolerance.unwrap_or(1e-3),
        envelope: world.envelope.unwrap_or(1.25),
        gravity: Animated::track_or(&world.gravity, DVec3::new(0.0, 0.0, -9.81)),
        bodies: bodies.collect::<Result<_>>()?,
        attachments: super::attachment::parameters(scene)?,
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

fn body_parameters(
    body: &Body,
    model: &BodyModel,
    world: &WorldSettings,
    thickness: f64,
) -> Result<BodyParameters> {
    let (own, bulk, contact) = (body.shared(), model.bulk(), model.contact());
    let number = |key, own, default| contact.given_or::<Keys, f64>(key, own, default);
    let flag = |key, own| contact.given_or::<Keys, bool>(key, own, true);
    let force = bulk.given_or::<Keys, _>("external_force", &own.external_force, DVec3::ZERO);
    let mut parameters = BodyParameters {
        gravity: bulk.given::<Keys, _>("gravity", &own.gravity)?,
        external_force: force?,
        friction: number("friction", &own.friction, 0.5)?,
        thickness: number("thickness", &own.thickness, thickness)?,
        contact_stiffness: contact_stiffness(model, own.contact_stiffness.clone())?,
        collide_with_bodies: flag("collide_with_bodies", &own.collide_with_bodies)?,
        collide_with_colliders: flag("collide_with_colliders", &own.collide_with_colliders)?,
        self_contact: Animated::track_or(&own.self_contact, true),
        material: None,
        mass: None,
        placing: None,
    };
    model.check_precision(parameters.thickness.course.at(0.0))?;
    match (body, &model.geometry) {
        (Body::Solid(solid), _) => {
            parameters.material = Some(material(solid, model, world.multigrid.as_ref())?);
        }
        (Body::Rigid(rigid), Geometry::Rigid(geometry)) if !model.is_collider => {
            parameters.mass = Some(mass(rigid, geometry)?);
        }
        (Body::Skeleton(_), _) => {}
        (Body::Rigid(_), _) => parameters.placing = Some(placing(own)),
    }
    Ok(parameters)
}

/// None for a hard layer.
pub(crate) fn contact_stiffness(
    model: &BodyModel,
    setting: Option<Mapped<f64>>,
) -> Result<Option<physics::Mapped<f64>>> {
    let finite = setting.filter(|own| !own.is_infinite());
    if finite.is_some() && matches!(model.geometry, Geometry::Skeleton(_)) {
        let error = Error::scene("does not apply to a skeleton, whose spheres touch at points");
        return Err(error.with_remedy("leave it out").under("contact_stiffness"));
    }
    model
        .contact()
        .given::<Keys, _>("contact_stiffness", &finite)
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
