//! The rigid part of the motion of a cloud of masses.

use glam::{DMat3, DVec3};

use crate::rotation::outer;

/// The rigid motion with the same momentum and angular momentum as a given one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RigidFit {
    /// The centre of mass, or the pivot.
    pub center: DVec3,
    pub linear: DVec3,
    pub angular: DVec3,
    /// About the centre.
    pub inertia: DMat3,
    pub mass: f64,
}

impl RigidFit {
    /// Fits the motion of points with these weights; with a `pivot`, by a turn about it alone.
    pub fn new(
        weights: &[f64],
        position: impl Fn(usize) -> DVec3,
        motion: &[DVec3],
        pivot: Option<DVec3>,
    ) -> Self {
        let origin = pivot.unwrap_or_else(|| position(0));
        let (mut mass, mut moment, mut momentum) = (0.0, DVec3::ZERO, DVec3::ZERO);
        let (mut second_moment, mut spin) = (DMat3::ZERO, DVec3::ZERO);
        for (index, (&weight, &velocity)) in weights.iter().zip(motion).enumerate() {
            let arm = position(index) - origin;
            mass += weight;
            moment += arm * weight;
            momentum += velocity * weight;
            second_moment += outer(arm * weight, arm);
            spin += (arm * weight).cross(velocity);
        }
        let (mut center, mut linear) = (origin, DVec3::ZERO);
        if pivot.is_none() {
            (center, linear) = (origin + moment / mass, momentum / mass);
            second_moment -= outer(moment, moment / mass);
            spin -= moment.cross(linear);
        }
        let trace = second_moment.x_axis.x + second_moment.y_axis.y + second_moment.z_axis.z;
        let inertia = DMat3::IDENTITY * trace - second_moment;
        let angular = (inertia * trace.recip()).inverse() * spin / trace;
        // Points in one line have no inertia about it.
        let angular = if angular.is_finite() {
            angular
        } else {
            DVec3::ZERO
        };
        Self {
            center,
            linear,
            angular,
            inertia,
            mass,
        }
    }
}
