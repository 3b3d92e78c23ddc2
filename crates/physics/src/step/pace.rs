//! Which scheme each body takes through one attempt.

use glam::DVec3;

use super::Stepper;
use super::interval::Interval;
use crate::Integrator;
use crate::bodies::{BodyState, Scheme, SolidMaterial, pull_stiffness};
use crate::solver::Group;

/// A solid settles in steps of this many times the time that a shear wave takes to cross it. Inertia
/// then holds even a slender beam back by little, yet keeps free motions from being singular.
const CROSSINGS: f64 = 3000.0;
/// A body that no pin holds falls at most this share of its size in one. In longer ones, friction
/// would come too late to keep a stack from toppling.
const FALL: f64 = 0.1;
/// A body that is pulled settles in steps of at least this many radians of its swing on the springs,
/// and a skeleton in as many of its slowest vibration.
const SWINGS: f64 = 100.0;
/// Nothing sets the time scale of an unloaded rigid body, s.
const UNLOADED: f64 = 1.0;
/// A load that has gone counts if it would have moved a body by this share of its travel.
const KICK: f64 = 0.02;

#[derive(Clone, Copy, Debug)]
pub(super) enum Pace {
    /// Through time, all by one scheme.
    Moving(Scheme),
    /// Toward equilibrium, by this share of each body's longest step.
    Settling(f64),
}

impl Stepper<'_> {
    /// The scheme of a dynamic step.
    pub(super) fn scheme(&self, part: Interval) -> Scheme {
        match self.parameters.integrator {
            Integrator::Bdf2 if self.motion.restarts == 0 => {
                Scheme::bdf2(part.length, self.motion.last_length)
            }
            _ => Scheme::euler(part.length),
        }
    }

    /// The scheme of a body whose applied forces would give it this `acceleration`.
    pub(super) fn scheme_of(
        &self,
        index: usize,
        pace: Pace,
        time: f64,
        acceleration: f64,
    ) -> Scheme {
        let boldness = match pace {
            Pace::Moving(scheme) => return scheme,
            Pace::Settling(boldness) => boldness,
        };
        let size = self.model.bodies[index].size();
        let acceleration = self
            .mapped_acceleration(index, time)
            .unwrap_or(acceleration);
        let falling = (FALL * size / acceleration).sqrt();
        let is_pinned = self
            .model
            .pins_on(self.parameters, index, time)
            .next()
            .is_some();
        if let Some(state) = self.motion.bodies[index].skeleton() {
            let elastic = state
                .skeleton
                .slowest_time()
                .map_or(UNLOADED, |own| SWINGS * own);
            let is_held = is_pinned || state.has_fixed_nodes();
            return Scheme::settling(
                boldness
                    * if is_held {
                        elastic
                    } else {
                        falling.min(elastic)
                    },
            );
        }
        let longest = match self.rates(index, time) {
            Some([speed, swing]) if swing > 0.0 => (CROSSINGS * size / speed).max(SWINGS / swing),
            Some([speed, _]) if is_pinned => CROSSINGS * size / speed,
            Some([speed, _]) => falling.min(CROSSINGS * size / speed),
            None => falling.min(UNLOADED),
        };
        Scheme::settling(boldness * longest)
    }

    /// The speed of a solid's slowest shear waves, and its angular frequency on its pulls.
    fn rates(&self, body: usize, time: f64) -> Option<[f64; 2]> {
        let solid = self.model.bodies[body].solid()?;
        let material = self.parameters.bodies[body].material.as_ref()?;
        let BodyState::Solid(state) = &self.motion.bodies[body] else {
            return None;
        };
        let density = state.density.changed_to(solid, &material.density, time);
        let mut stiffness = 0.0;
        for (pull, settings) in solid.pulls.iter().zip(&material.pulls) {
            let of_point = pull_stiffness(&settings.strength, time);
            for (point, share) in pull.masses(&density.mass.weights).into_iter().enumerate() {
                stiffness += of_point(point, share * density.scale);
            }
        }
        let modulus = SolidMaterial::new(material, time).least_shear_modulus(solid);
        Some([modulus * solid.mass.volume, stiffness].map(|each| (each / density.total()).sqrt()))
    }

    /// The most that applied forces accelerate a node, if a map makes them differ.
    fn mapped_acceleration(&self, body: usize, time: f64) -> Option<f64> {
        let (settings, loads) = (
            &self.parameters.bodies[body],
            &self.parameters.attachments.loads,
        );
        let gravity_map = settings.gravity.as_ref().and_then(|own| own.map.as_ref());
        let nodes = gravity_map.or(settings.external_force.map.as_ref())?.len();
        let own = (self.model.loads.iter().zip(loads)).filter(|(load, _)| load.body == body);
        let load: DVec3 = own.map(|(_, force)| force.at(time)).sum();
        let (gravity, external) = (
            self.parameters.gravity_on(body, time),
            settings.external_force.at(time),
        );
        let mass = self.model.mass(self.parameters, body, time);
        let at = |node: usize| {
            gravity * gravity_map.map_or(DVec3::ONE, |map| map[node])
                + (external(node) + load) / mass
        };
        (0..nodes).map(|node| at(node).length()).reduce(f64::max)
    }

    /// Whether a contact has let go within a part, from a load that would still have changed a body's
    /// speed. The two-step formula would go on pushing, and give it energy from nowhere.
    pub(super) fn has_release(&self, contacts: &[Group]) -> bool {
        self.motion.contacts.iter().any(|old| {
            let now = contacts.binary_search_by_key(&old.bodies, |own| own.bodies);
            let (before, after) = (
                old.force().length(),
                now.map_or(0.0, |at| contacts[at].force().length()),
            );
            let is_kicked = |body: usize| {
                let mover = &self.stage.movers[body];
                let moves = mover.unknowns().iter().map(|own| own.length());
                let travel = moves.sum::<f64>() / mover.unknowns().len().max(1) as f64;
                (before - after) * mover.scales().inertial_compliance > KICK * travel
            };
            old.bodies[0] != old.bodies[1]
                && !self.stage.has_sleeper(old.bodies)
                && before > 2.0 * after
                && old.bodies.into_iter().any(is_kicked)
        })
    }

    /// Whether a body that cannot follow its own rebound has struck something. The two-step formula
    /// would carry the blow into later steps, and make it bounce.
    pub(super) fn has_impact(&self, contacts: &[Group]) -> bool {
        let is_hard = |body: usize| {
            let scales = self.stage.movers[body].scales();
            scales.inertial_compliance >= scales.elastic_compliance
        };
        contacts
            .iter()
            .filter(|group| group.bodies.into_iter().all(is_hard))
            .any(|group| {
                let before = self
                    .motion
                    .contacts
                    .binary_search_by_key(&group.bodies, |old| old.bodies);
                let load = before.map_or(0.0, |place| self.motion.contacts[place].load());
                group.load() > 2.0 * load
            })
    }
}
