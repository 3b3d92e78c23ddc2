//! Takes a world's skeletons into a haptic loop, and gives their motion back.

use std::sync::Arc;

use pliant_physics::haptic::{Probe, Skeletons};
use pliant_physics::{Nodes, Parameters, Track};

use super::ticker::failure;
use crate::model::{Geometry, SkeletonGeometry};
use crate::world::{messages, run_on};
use crate::{Error, Result, World};

/// N/m.
const SPHERE_STIFFNESS: f64 = 1000.0;

/// The skeletons in a loop, and the world as the loop last left it.
pub(super) struct Loan {
    /// The probe presses the first.
    pub bodies: Vec<usize>,
    pub nodes: Vec<Nodes>,
    pub warnings: Vec<String>,
    parameters: Parameters,
    time: f64,
}

impl Loan {
    pub fn new(world: &mut World, pressed: usize, probe: Probe) -> Result<(Self, Skeletons)> {
        let model = Arc::clone(&world.model);
        let geometry = |body: usize| match &model.bodies[body].geometry {
            Geometry::Skeleton(own) => Some((body, own as &SkeletonGeometry)),
            _ => None,
        };
        let others = (0..model.bodies.len()).filter(|&body| body != pressed);
        let (bodies, geometries): (Vec<_>, Vec<_>) =
            ([pressed].into_iter().chain(others).filter_map(geometry)).unzip();
        bodies.iter().try_for_each(|&own| check_pins(world, own))?;
        let (mut meetings, mut warnings) = (Vec::new(), Vec::new());
        for pair in world.simulation.colliding_pairs() {
            let [a, b] = pair.map(|body| &model.bodies[body].name);
            match pair.map(|body| bodies.iter().position(|&own| own == body)) {
                [Some(a), Some(b)] => {
                    let own =
                        |at: usize| geometries[at].sphere_stiffness.unwrap_or(SPHERE_STIFFNESS);
                    meetings.push(([a, b], own(a).sqrt() * own(b).sqrt()));
                }
                [None, None] => {}
                _ => warnings.push(format!(
                    "`{a}` and `{b}` pass through each other in a haptic loop, where skeletons \
                     meet only skeletons; hold the skeleton by a pin or by fixed nodes, and let \
                     one `ignore` the other"
                )),
            }
        }
        warnings.extend(unseen_settings(world, &bodies));
        let skin = Arc::clone(&geometries[0].skin);
        let skeletons = run_on(&world.pool, || {
            Skeletons::new(&world.simulation, &bodies, meetings, skin, probe).map_err(failure)
        })?;
        let loan = Self {
            bodies,
            nodes: skeletons.nodes().cloned().collect(),
            warnings,
            parameters: world.parameters().clone(),
            time: world.time(),
        };
        Ok((loan, skeletons))
    }

    /// Whether the world has moved its skeletons since.
    pub fn is_moved(&self, world: &World) -> bool {
        self.differs(world, |a, b| {
            a.positions != b.positions
                || a.rotations != b.rotations
                || a.velocities != b.velocities
                || a.angular_velocities != b.angular_velocities
        })
    }

    /// Whether what loads or holds them may have changed.
    pub fn is_reloaded(&self, world: &World) -> bool {
        (world.time(), world.parameters()) != (self.time, &self.parameters)
            || self.differs(world, |a, b| {
                a.forces != b.forces || a.moments != b.moments || a.fixed != b.fixed
            })
    }

    fn differs(&self, world: &World, differ: impl Fn(&Nodes, &Nodes) -> bool) -> bool {
        (self.bodies.iter().zip(&self.nodes))
            .any(|(&body, own)| (world.simulation.nodes(body)).is_none_or(|now| differ(own, now)))
    }

    pub fn give_back(&mut self, world: &mut World, motions: &[Nodes]) -> Result<()> {
        world.forget_measures();
        (world.simulation.set_motions(&self.bodies, motions)).map_err(|error| {
            messages::set(&world.model, error).with_remedy(
                "the world cannot take this motion back from the haptic loop: let the bodies \
                 `ignore` each other, or between skeletons raise `sphere_stiffness`",
            )
        })?;
        let nodes = self.bodies.iter().map(|&body| world.simulation.nodes(body));
        self.nodes = nodes.flatten().cloned().collect();
        Ok(())
    }
}

fn check_pins(world: &World, body: usize) -> Result<()> {
    let refusal = |pin: usize, message: &str, remedy: &str| {
        let error = Error::scene(message).with_remedy(remedy);
        Err(error.in_table("pin", &world.model.pins[pin]))
    };
    if let Some(pin) = world.simulation.pin_to_another(body) {
        let message = "a haptic loop cannot tie a skeleton to another body";
        return refusal(pin, message, "pin it to the world");
    }
    if let Some(pin) = world.simulation.unmet_pin(body) {
        let message = "a haptic loop holds nodes where they are, and these are off their `offset`";
        return refusal(pin, message, "step the world once first");
    }
    Ok(())
}

fn unseen_settings(world: &World, bodies: &[usize]) -> Vec<String> {
    let (parameters, mut warnings) = (world.parameters(), Vec::new());
    let mut is_animated = parameters.gravity.is_animated() || parameters.attachments.is_animated();
    for &body in bodies {
        let own = &parameters.bodies[body];
        let forces = own.gravity.iter().chain([&own.external_force]);
        is_animated |= forces.map(|own| &own.course).any(Track::is_animated);
        if own.collide_with_bodies.map.is_some() {
            warnings.push(format!(
                "a haptic loop does not see the map of `collide_with_bodies` on `{}`: all of its \
                 spheres collide",
                world.model.bodies[body].name
            ));
        }
    }
    if is_animated {
        let text = "the world's time stands still in a haptic loop on a skeleton, so animated \
                    loads and pins keep their present values";
        warnings.push(text.into());
    }
    warnings
}
