//! The haptic probe, with the pointer for its device.

use std::sync::Arc;

use glam::DVec3;
use serde_json::json;

use super::hand::{STRAIN, forces, size};
use crate::model::ProbeModel;
use crate::{BodyKind, Error, HapticLoop, Result, World};

/// Of a probe that the scene does not give, as shares of the body's size: its radius, and the
/// stretch at which its spring gives its greatest force.
const RADIUS: f64 = 0.04;
const STRETCH: f64 = 0.15;
/// The time in which the device follows the pointer, s.
const LAG: f64 = 0.06;

pub(super) struct Touch {
    haptic: HapticLoop,
    probe: ProbeModel,
    radius: f64,
    device: DVec3,
    pub aim: DVec3,
    /// The skeletons, each with the nodes that were fixed before the touch.
    freed: Vec<(usize, Vec<bool>)>,
}

/// Gives each soft body that has no probe one that suits it. For a world that has just been built.
pub(super) fn supply_probes(world: &mut World) {
    for body in 0..world.model.bodies.len() {
        let is_soft = (world.bodies().nth(body))
            .is_some_and(|own| matches!(own.kind(), BodyKind::Solid | BodyKind::Skeleton));
        if !is_soft || world.model.probes.iter().any(|own| own.body == body) {
            continue;
        }
        let (size, [lift, spring]) = (size(world, body), forces(world, body));
        let max_force = lift + (spring * STRETCH * size).min(STRAIN * lift);
        let probe = ProbeModel {
            // No scene can give this name.
            name: format!("\n{body}"),
            body,
            radius: Some(RADIUS * size),
            stiffness: Some(max_force / (STRETCH * size)),
            damping_ratio: None,
            friction: Some(0.3),
            max_force: Some(max_force),
        };
        (Arc::get_mut(&mut world.model).into_iter()).for_each(|own| own.probes.push(probe.clone()));
    }
}

impl Touch {
    pub fn new(world: &mut World, body: usize, point: DVec3, along: DVec3) -> Result<Self> {
        let Some(probe) = world
            .model
            .probes
            .iter()
            .find(|own| own.body == body)
            .cloned()
        else {
            let error = Error::scene(format!("`{}` is rigid", world.model.bodies[body].name));
            return Err(error.with_remedy("the probe touches solids and skeletons; drag this one"));
        };
        let radius = probe.radius.unwrap_or_else(|| size(world, body) / 50.0);
        let freed = match world.simulation.nodes(body) {
            Some(_) => hold_resting_nodes(world),
            None => Vec::new(),
        };
        let haptic = HapticLoop::new(world, &probe.name).inspect_err(|_| free(world, &freed))?;
        Ok(Self {
            haptic,
            probe,
            radius,
            device: point - along.normalize_or(DVec3::NEG_Z) * (2.0 * radius),
            aim: point,
            freed,
        })
    }

    /// Ticks for about one step of the world, and returns the time that this simulated.
    pub fn step(&mut self, world: &mut World) -> Result<f64> {
        let (start, is_solid) = (world.time(), self.freed.is_empty());
        let ticks = (world.time_step().min(0.05) / HapticLoop::TICK)
            .round()
            .max(1.0);
        for _ in 0..ticks as usize {
            self.device += (self.aim - self.device) * (HapticLoop::TICK / LAG);
            self.haptic.tick(self.device.into())?;
            if is_solid {
                self.haptic.sync(world)?;
            }
        }
        if is_solid {
            return Ok(world.time() - start);
        }
        self.haptic.sync(world).map_err(|error| {
            error.with_remedy("under the probe a skeleton meets only skeletons; drag it instead")
        })?;
        Ok(ticks * HapticLoop::TICK)
    }

    pub fn end(self, world: &mut World) {
        free(world, &self.freed);
    }

    pub fn describe(&mut self) -> serde_json::Value {
        let reading = self.haptic.reading();
        json!({
            "point": if reading.ticks > 0 { reading.proxy.into() } else { self.device },
            "aim": self.device,
            "force": reading.force,
            "radius": self.radius,
            "limit": self.probe.max_force.unwrap_or(10.0),
        })
    }
}

/// A loop on a skeleton sees no floor. So the nodes that rest on a body of another kind are fixed.
fn hold_resting_nodes(world: &mut World) -> Vec<(usize, Vec<bool>)> {
    let (simulation, mut freed) = (&mut world.simulation, Vec::new());
    let contacts = simulation.contacts();
    for body in 0..world.model.bodies.len() {
        let Some(nodes) = simulation.nodes(body) else {
            continue;
        };
        let mut fixed = nodes.fixed.clone();
        freed.push((body, fixed.clone()));
        for contact in contacts.iter().filter(|own| own.bodies.contains(&body)) {
            let distance = |&node: &usize| nodes.positions[node].distance(contact.point);
            let nearest = (0..fixed.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let is_unseen = contact
                .bodies
                .iter()
                .any(|&own| simulation.nodes(own).is_none());
            nearest
                .into_iter()
                .for_each(|node| fixed[node] |= is_unseen);
        }
        simulation.set_fixed(body, &fixed);
    }
    freed
}

fn free(world: &mut World, freed: &[(usize, Vec<bool>)]) {
    for (body, fixed) in freed {
        world.simulation.set_fixed(*body, fixed);
    }
}
