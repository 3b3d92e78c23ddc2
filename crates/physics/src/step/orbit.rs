//! Gives a body that a pin carries round the speed that backward Euler takes from its orbit.
//!
//! A step applies the centripetal force of its start at its end, after a turn `theta`. That brakes
//! the body, and bends a blade that should only be stretched. Turning the change of velocity `dv`
//! with the body puts it right: `v -= theta x dv`. In an assembly that nothing holds to the world,
//! `dv` is measured from its centre of mass, whose momentum is kept.

use glam::DVec3;

use super::Stepper;
use crate::bodies::BodyState;

/// Moving bodies that pins and joints connect, at least one pin among them.
pub(super) struct Assembly {
    /// Each with its velocity before the part.
    bodies: Vec<(usize, DVec3)>,
    is_grounded: bool,
}

impl Stepper<'_> {
    /// For a motion that is still at the start of the part that ends at `time`.
    pub(super) fn assemblies(&self, time: f64) -> Vec<Assembly> {
        let (model, settings) = (self.model, &self.parameters.attachments.pins);
        let pins = (model.pins.iter().zip(settings)).filter(|own| own.1.enabled.at(time));
        let pins = pins.map(|(pin, _)| [Some(pin.definition.body), pin.definition.to]);
        let mut seeds = pins
            .clone()
            .filter_map(|[body, to]| to.and(body))
            .peekable();
        if seeds.peek().is_none() {
            return Vec::new();
        }
        let mut neighbours = vec![Vec::new(); model.bodies.len()];
        for pair in pins
            .clone()
            .chain(model.joints.iter().map(|joint| joint.bodies()))
        {
            let [a, b] = pair.map(|body| body.filter(|&body| !model.bodies[body].is_collider()));
            a.into_iter().for_each(|a| neighbours[a].push(b));
            b.into_iter().for_each(|b| neighbours[b].push(a));
        }
        let mut taken = vec![false; model.bodies.len()];
        let gather = |seed: usize| {
            let (mut bodies, mut is_grounded, mut waiting) = (Vec::new(), false, vec![Some(seed)]);
            while let Some(next) = waiting.pop() {
                is_grounded |= next.is_none();
                if let Some(body) = next.filter(|&body| !std::mem::replace(&mut taken[body], true))
                {
                    bodies.push((body, self.velocity(body)));
                    waiting.extend(&neighbours[body]);
                    is_grounded |= self.motion.bodies[body].has_fixed_nodes();
                }
            }
            Assembly {
                bodies,
                is_grounded,
            }
        };
        seeds.map(gather).collect()
    }

    /// For movers whose answer has been accepted.
    pub(super) fn restore_orbits(&mut self, assemblies: Vec<Assembly>, time: f64) {
        for Assembly {
            bodies,
            is_grounded,
        } in assemblies
        {
            let masses = Vec::from_iter(
                bodies
                    .iter()
                    .map(|own| self.model.mass(self.parameters, own.0, time)),
            );
            let shared = |values: &[DVec3]| {
                let sum: DVec3 = values
                    .iter()
                    .zip(&masses)
                    .map(|(&value, &mass)| value * mass)
                    .sum();
                sum * (f64::from(!is_grounded) / masses.iter().sum::<f64>())
            };
            let changes = Vec::from_iter(
                bodies
                    .iter()
                    .map(|&(body, before)| self.velocity(body) - before),
            );
            let common = shared(&changes);
            let gain = |(&(body, _), &change): (&(usize, DVec3), &DVec3)| {
                // The flight of a mechanism has dealt with all but the kick.
                let change = match &self.motion.bodies[body] {
                    BodyState::Rigid(rigid) => rigid.trends[0].kick,
                    _ => change,
                };
                (change - common).cross(self.stage.movers[body].turn())
            };
            let gains = Vec::from_iter(bodies.iter().zip(&changes).map(gain));
            let drift = shared(&gains);
            for (&(body, _), gain) in bodies.iter().zip(gains) {
                match &mut self.motion.bodies[body] {
                    BodyState::Rigid(rigid) => rigid.velocity += gain - drift,
                    BodyState::Skeleton(state) => {
                        state.add_motion(DVec3::ZERO, gain - drift, DVec3::ZERO)
                    }
                    BodyState::Solid(solid) => solid
                        .velocities
                        .iter_mut()
                        .for_each(|own| *own += gain - drift),
                }
            }
        }
    }

    fn velocity(&self, body: usize) -> DVec3 {
        self.motion.bodies[body]
            .rigid_motion(&self.model.bodies[body])
            .linear
    }
}
