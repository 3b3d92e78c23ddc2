//! Gives a body that a pin carries round the speed that backward Euler takes from its orbit.
//!
//! A step applies the centripetal force of its start at its end, after a turn `theta`. That brakes
//! the body, and bends a blade that should only be stretched. Turning the change of velocity `dv`
//! with the body puts it right: `v -= theta x dv`. In an assembly that nothing holds to the world,
//! `dv` is measured from its centre of mass, whose momentum is kept.

use glam::DVec3;

use super::Stepper;
use crate::bodies::BodyState;
use crate::reuse::{fill, refill};
use crate::sets::Sets;

#[derive(Debug, Default)]
pub(super) struct Orbits {
    /// The moving bodies that pins and joints connect, with a pin to a body among them; by assembly.
    members: Vec<Member>,
    assemblies: Sets,
    /// By an assembly's first body: whether it has such a pin, and whether the world holds it.
    flags: Vec<[bool; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    assembly: usize,
    body: usize,
    /// Its velocity before the part, then the change of that, and then what it is to gain.
    velocity: DVec3,
}

impl Stepper<'_> {
    /// For a motion that is still at the start of the part that ends at `time`.
    pub(super) fn note_orbits(&mut self, is_euler: bool, time: f64) {
        let (model, settings) = (self.model, &self.parameters.attachments.pins);
        let pins = (model.pins.iter().zip(settings)).filter(|own| own.1.enabled.at(time));
        let pins = pins.map(|(pin, _)| [Some(pin.definition.body), pin.definition.to]);
        let seeds = pins.clone().filter_map(|[body, to]| to.and(body));
        self.scratch.orbits.members.clear();
        if !is_euler || seeds.clone().next().is_none() {
            return;
        }
        let mut orbits = std::mem::take(&mut self.scratch.orbits);
        let Orbits {
            members,
            assemblies,
            flags,
        } = &mut orbits;
        let pairs = (pins.chain(model.joints.iter().map(|joint| joint.bodies())))
            .map(|pair| pair.map(|body| body.filter(|&body| !model.bodies[body].is_collider())));
        assemblies.part(model.bodies.len());
        (pairs.clone().filter_map(|[a, b]| Some([a?, b?]))).for_each(|pair| assemblies.join(pair));
        fill(flags, model.bodies.len(), [false; 2]);
        seeds.for_each(|body| flags[assemblies.first(body)][0] = true);
        let fixed = self
            .awake()
            .filter(|&body| self.motion.bodies[body].has_fixed_nodes());
        (pairs.filter_map(|[a, b]| a.xor(b)).chain(fixed))
            .for_each(|body| flags[assemblies.first(body)][1] = true);
        let member = |body: usize| {
            let assembly = assemblies.first(body);
            flags[assembly][0].then(|| Member {
                assembly,
                body,
                velocity: self.velocity(body),
            })
        };
        refill(members, self.awake().filter_map(member));
        members.sort_unstable_by_key(|own| (own.assembly, own.body));
        self.scratch.orbits = orbits;
    }

    /// For movers whose answer has been accepted.
    pub(super) fn restore_orbits(&mut self, time: f64) {
        let mut orbits = std::mem::take(&mut self.scratch.orbits);
        let (model, parameters) = (self.model, self.parameters);
        for members in orbits.members.chunk_by_mut(|a, b| a.assembly == b.assembly) {
            let is_grounded = orbits.flags[members[0].assembly][1];
            let shared = |members: &[Member]| {
                let mass = |own: &Member| model.mass(parameters, own.body, time);
                let sum: DVec3 = members.iter().map(|own| own.velocity * mass(own)).sum();
                sum * (f64::from(!is_grounded) / members.iter().map(mass).sum::<f64>())
            };
            for Member { body, velocity, .. } in &mut *members {
                *velocity = self.velocity(*body) - *velocity;
            }
            let common = shared(members);
            for Member { body, velocity, .. } in &mut *members {
                // The flight of a mechanism has dealt with all but the kick.
                let change = match &self.motion.bodies[*body] {
                    BodyState::Rigid(rigid) => rigid.trends[0].kick,
                    _ => *velocity,
                };
                *velocity = (change - common).cross(self.stage.movers[*body].turn());
            }
            let drift = shared(members);
            for member in members {
                let gain = member.velocity - drift;
                match &mut self.motion.bodies[member.body] {
                    BodyState::Rigid(rigid) => rigid.velocity += gain,
                    BodyState::Skeleton(state) => state.add_motion(DVec3::ZERO, gain, DVec3::ZERO),
                    BodyState::Solid(solid) => {
                        solid.velocities.iter_mut().for_each(|own| *own += gain)
                    }
                }
            }
        }
        self.scratch.orbits = orbits;
    }

    fn velocity(&self, body: usize) -> DVec3 {
        self.motion.bodies[body]
            .rigid_motion(&self.model.bodies[body])
            .linear
    }
}
