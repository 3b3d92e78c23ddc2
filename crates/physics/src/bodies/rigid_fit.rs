//! The rigid part of the motion of a cloud of masses.

use glam::{DMat3, DVec3};

use crate::model::Mass;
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

/// The second moment of some masses, and their angular momentum.
struct Moments(DMat3, DVec3);

impl Default for Moments {
    fn default() -> Self {
        Self(DMat3::ZERO, DVec3::ZERO)
    }
}

impl std::ops::AddAssign for Moments {
    fn add_assign(&mut self, other: Self) {
        (self.0, self.1) = (self.0 + other.0, self.1 + other.1);
    }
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
        Self::from_moments(center, linear, mass, second_moment, spin)
    }

    /// Fits the motion of a solid's nodes by its own mass matrix, for a density of 1.
    pub fn exact(mass: &Mass, position: impl Fn(usize) -> DVec3, motion: &[DVec3]) -> Self {
        let (center, linear) = (mass.mean_of(&position), mass.mean(motion));
        let Moments(second_moment, spin) = mass.bilinear(
            |node| [position(node) - center, motion[node] - linear],
            |[moment, _], [arm, velocity]| Moments(outer(moment, arm), moment.cross(velocity)),
        );
        Self::from_moments(center, linear, mass.volume, second_moment, spin)
    }

    fn from_moments(
        center: DVec3,
        linear: DVec3,
        mass: f64,
        second_moment: DMat3,
        spin: DVec3,
    ) -> Self {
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

    /// The fitted motion at a point.
    pub fn at(&self, point: DVec3) -> DVec3 {
        self.linear + self.angular.cross(point - self.center)
    }
}
