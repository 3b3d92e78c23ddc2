//! Whether settings keep their values: through a span of time, or for ever.
//!
//! Every field is named, so that a new one cannot be forgotten.

use super::{
    BodyParameters, Command, Elasticity, Material, Motor, PinParameters, Placing, PullParameters,
    PullStrength,
};
use crate::{Interpolate, Track};

/// A track of any type.
trait Course {
    fn is_animated(&self) -> bool;
    fn is_steady(&self, span: [f64; 2]) -> bool;
}

impl<T: Interpolate + PartialEq> Course for Track<T> {
    fn is_animated(&self) -> bool {
        Track::is_animated(self)
    }

    fn is_steady(&self, span: [f64; 2]) -> bool {
        Track::is_steady(self, span)
    }
}

impl BodyParameters {
    /// Whether any setting that bears on the answer can change with time.
    pub fn is_animated(&self) -> bool {
        !self.all_tracks(|own| !own.is_animated())
    }

    pub(crate) fn is_steady(&self, span: [f64; 2]) -> bool {
        self.all_tracks(|own| own.is_steady(span))
    }

    fn all_tracks(&self, test: impl Fn(&dyn Course) -> bool) -> bool {
        let Self {
            gravity,
            external_force,
            friction,
            thickness,
            contact_stiffness,
            collide_with_bodies,
            collide_with_colliders,
            self_contact,
            material,
            mass,
            placing,
        } = self;
        (gravity.iter().chain([external_force])).all(|own| test(&own.course))
            && (contact_stiffness.iter().chain([friction, thickness])).all(|own| test(&own.course))
            && test(&collide_with_bodies.course)
            && test(&collide_with_colliders.course)
            && test(self_contact)
            && material.iter().all(|own| own.all_tracks(&test))
            && mass.iter().all(|own| test(own))
            && (placing.iter())
                .all(|Placing { position, rotation }| test(position) && test(rotation))
    }
}

impl Material {
    fn all_tracks(&self, test: impl Fn(&dyn Course) -> bool) -> bool {
        let Self {
            model,
            elasticity,
            density,
            damping_time,
            pulls,
            multigrid: _,
        } = self;
        let constants = match elasticity {
            Elasticity::Engineering { young, poisson } => [young, poisson, density],
            Elasticity::Lame { lambda, mu } => [lambda, mu, density],
        };
        let pulls = pulls.iter().flat_map(|pull| {
            let PullParameters {
                strength: PullStrength::Stiffness(strength) | PullStrength::Frequency(strength),
                damping_ratio,
            } = pull;
            [strength, damping_ratio]
        });
        pulls.chain(constants).all(|own| test(&own.course)) && test(model) && test(damping_time)
    }
}

impl PinParameters {
    pub(crate) fn is_steady(&self, span: [f64; 2]) -> bool {
        let Self { offset, enabled } = self;
        offset.is_steady(span) && enabled.is_steady(span)
    }
}

impl Motor {
    /// A motor that is told to keep any speed but 0 is not, however slow that is.
    pub(crate) fn is_steady(&self, span: [f64; 2]) -> bool {
        let Self {
            command,
            value,
            max_effort,
        } = self;
        (max_effort.iter().chain([value])).all(|own| own.is_steady(span))
            && (*command != Command::Speed || value.at(span[1]) == 0.0)
    }
}
