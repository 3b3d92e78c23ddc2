//! Which scheme each body takes through one attempt.

use super::Stepper;
use super::interval::Interval;
use crate::Integrator;
use crate::bodies::{Scheme, SolidMaterial};
use crate::solver::Group;

/// A solid settles in steps of this many times the time that a shear wave takes to cross it. Inertia
/// then holds even a slender beam back by little, yet keeps free motions from being singular.
const CROSSINGS: f64 = 3000.0;
/// A body that no pin holds falls at most this share of its size in one. In longer ones, friction
/// would come too late to keep a stack from toppling.
const FALL: f64 = 0.1;
/// Nothing sets the time scale of an unloaded rigid body, s.
const UNLOADED: f64 = 1.0;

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
        let material = self.parameters.bodies[index].material.as_ref();
        let elastic = material
            .map(|material| CROSSINGS * size / SolidMaterial::new(material, time).wave_speed());
        let falling = (FALL * size / acceleration).sqrt();
        let is_pinned = self
            .model
            .pins_on(self.parameters, index, time)
            .next()
            .is_some();
        let longest = match elastic {
            Some(elastic) if is_pinned => elastic,
            _ => falling.min(elastic.unwrap_or(UNLOADED)),
        };
        Scheme::settling(boldness * longest)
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
