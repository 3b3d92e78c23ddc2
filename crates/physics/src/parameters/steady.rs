//! Whether settings keep their values through a span of time.
//!
//! Every field is named, so that a new one cannot be forgotten.

use super::{
    BodyParameters, Command, Elasticity, Material, Motor, PinParameters, Placing, PullParameters,
    PullStrength,
};
use crate::{Interpolate, Mapped};

fn is_steady<T: Interpolate + PartialEq>(setting: &Mapped<T>, span: [f64; 2]) -> bool {
    setting.course.is_steady(span)
}

impl BodyParameters {
    pub(crate) fn is_steady(&self, span: [f64; 2]) -> bool {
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
        let is_still = |Placing { position, rotation }: &Placing| {
            position.is_steady(span) && rotation.is_steady(span)
        };
        (gravity.iter().chain([external_force])).all(|own| is_steady(own, span))
            && (contact_stiffness.iter().chain([friction, thickness]))
                .all(|own| is_steady(own, span))
            && is_steady(collide_with_bodies, span)
            && is_steady(collide_with_colliders, span)
            && self_contact.is_steady(span)
            && material.iter().all(|own| own.is_steady(span))
            && mass.iter().all(|own| own.is_steady(span))
            && placing.iter().all(is_still)
    }
}

impl Material {
    fn is_steady(&self, span: [f64; 2]) -> bool {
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
        let pulls_evenly = |PullParameters {
                                strength,
                                damping_ratio,
                            }: &PullParameters| {
            let (PullStrength::Stiffness(strength) | PullStrength::Frequency(strength)) = strength;
            is_steady(strength, span) && is_steady(damping_ratio, span)
        };
        constants.into_iter().all(|own| is_steady(own, span))
            && model.is_steady(span)
            && damping_time.is_steady(span)
            && pulls.iter().all(pulls_evenly)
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
