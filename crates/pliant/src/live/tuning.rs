//! The settings that the page changes on top of the scene's. Keys, waves and maps keep their shape.

use glam::DVec3;
use pliant_physics::{Elasticity, Mapped, Parameters, Track};
use serde_json::json;

use crate::World;
use crate::model::Geometry;

const EARTH: DVec3 = DVec3::new(0.0, 0.0, -9.81);

pub(super) struct Tuning {
    scene: Parameters,
    pub gravity: bool,
    /// For each body, a multiple of the scene's.
    pub stiffness: Vec<f64>,
    /// For each body, in place of the scene's.
    pub friction: Vec<Option<f64>>,
}

fn has_gravity(scene: &Parameters) -> bool {
    let own = scene
        .bodies
        .iter()
        .flat_map(|own| &own.gravity)
        .map(|own| &own.course);
    let mut keys = own.chain([&scene.gravity]).flat_map(Track::keys);
    keys.any(|key| key.1 != DVec3::ZERO)
}

impl Tuning {
    pub fn new(world: &World) -> Self {
        let scene = world.parameters().clone();
        Self {
            gravity: has_gravity(&scene),
            stiffness: vec![1.0; scene.bodies.len()],
            friction: vec![None; scene.bodies.len()],
            scene,
        }
    }

    pub fn apply(&self, world: &mut World) {
        world.forget_measures();
        let (parameters, scene) = (world.simulation.parameters_mut(), &self.scene);
        parameters.gravity = match (self.gravity, has_gravity(scene)) {
            (true, true) => scene.gravity.clone(),
            (true, false) => Track::constant(EARTH),
            (false, _) => Track::constant(DVec3::ZERO),
        };
        for (body, (own, given)) in parameters.bodies.iter_mut().zip(&scene.bodies).enumerate() {
            own.gravity = given
                .gravity
                .clone()
                .filter(|_| self.gravity && has_gravity(scene));
            own.friction.course =
                self.friction[body].map_or_else(|| given.friction.course.clone(), Track::constant);
            if let (Some(own), Some(given)) = (&mut own.material, &given.material) {
                own.elasticity = stiffened(&given.elasticity, self.stiffness[body]);
            }
        }
        for (body, own) in world.model.bodies.iter().enumerate() {
            if let Geometry::Skeleton(own) = &own.geometry {
                (world.simulation).stiffen(body, &own.definition, self.stiffness[body]);
            }
        }
    }

    pub fn describe(&self, world: &World) -> serde_json::Value {
        let (time, bodies) = (world.time(), world.parameters().bodies.iter().enumerate());
        let describe = |(body, own): (usize, &pliant_physics::BodyParameters)| {
            let lame = own.material.as_ref().map(|own| own.elasticity.lame(time));
            json!({
                "stiffness": self.stiffness[body],
                "young": lame.map(|(lambda, mu)| mu * (3.0 * lambda + 2.0 * mu) / (lambda + mu)),
                "friction": own.friction.course.at(time),
            })
        };
        bodies.map(describe).collect()
    }
}

fn stiffened(given: &Elasticity, factor: f64) -> Elasticity {
    let scaled = |own: &Mapped<f64>| Mapped {
        course: own.course.map(|value| value * factor),
        map: own.map.clone(),
    };
    match given {
        Elasticity::Engineering { young, poisson } => Elasticity::Engineering {
            young: scaled(young),
            poisson: poisson.clone(),
        },
        Elasticity::Lame { lambda, mu } => Elasticity::Lame {
            lambda: scaled(lambda),
            mu: scaled(mu),
        },
    }
}
