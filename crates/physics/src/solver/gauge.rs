//! Measures of relative motion in the axes of a turning body, for joints.
//!
//! With `Q = exp(theta)` a body's turn in this step, and `F` the joint's axes at the step's start:
//!
//! ```text
//! travel:  u = F^T (Q_b^T (s + d) - s)          s: the sites' starting separation, d: its change
//! turn:    u = l log((Q_b F_b)^T Q_a F_a)       l: a lever, which makes an angle a length
//! ```

use glam::{DMat3, DQuat, DVec3};

use crate::bodies::Stencil;
use crate::rotation::{Turn, cross_matrix, logarithm};

#[derive(Clone, Debug)]
pub(crate) struct Gauge {
    pub measure: Measure,
    /// The turn of the second body, if no force moves it.
    pub driven: Option<DVec3>,
}

#[derive(Clone, Debug)]
pub(crate) enum Measure {
    Travel { axes: DMat3, separation: DVec3 },
    Turn { frames: [DQuat; 2], lever: f64 },
}

impl Gauge {
    /// `u`, where the first site has moved by `moved` more than the second.
    pub fn read(&self, unknowns: [&[DVec3]; 2], moved: DVec3) -> DVec3 {
        let second = self.second_turn(unknowns[1]);
        match self.measure {
            Measure::Travel { axes, separation } => {
                axes.transpose() * (moved + Turn::new(-second).movement(separation + moved))
            }
            Measure::Turn { frames, lever } => {
                let a = DQuat::from_scaled_axis(unknowns[0][1]) * frames[0];
                let b = DQuat::from_scaled_axis(second) * frames[1];
                logarithm(b.conjugate() * a) * lever
            }
        }
    }

    /// Turns the derivative of `moved` into that of `u`, for bodies whose blocks begin at `firsts`.
    pub fn linearize(
        &self,
        unknowns: [&[DVec3]; 2],
        moved: DVec3,
        firsts: [u32; 2],
        stencil: &mut Stencil,
    ) {
        let (back, second) = (
            self.axes(unknowns[1]).transpose(),
            Turn::new(self.second_turn(unknowns[1])),
        );
        let by_second = match self.measure {
            Measure::Travel { separation, .. } => {
                stencil.transform(back);
                back * cross_matrix(separation + moved)
            }
            Measure::Turn { lever, .. } => {
                let angle = Turn::new(self.read(unknowns, moved) / lever);
                let rate = angle.jacobian().inverse() * back * lever;
                stencil.add_lever(firsts[0] + 1, rate * Turn::new(unknowns[0][1]).jacobian());
                -rate
            }
        };
        if self.driven.is_none() {
            stencil.add_lever(firsts[1] + 1, by_second * second.jacobian());
        }
    }

    /// The axes of `u` in the world, given the second body's unknowns.
    pub fn axes(&self, unknowns: &[DVec3]) -> DMat3 {
        Turn::new(self.second_turn(unknowns)).matrix()
            * match self.measure {
                Measure::Travel { axes, .. } => axes,
                Measure::Turn { frames, .. } => DMat3::from_quat(frames[1]),
            }
    }

    /// The length whose round-off is in `u`.
    pub fn reach(&self) -> f64 {
        match self.measure {
            Measure::Travel { separation, .. } => separation.length(),
            Measure::Turn { lever, .. } => 4.0 * lever,
        }
    }

    fn second_turn(&self, unknowns: &[DVec3]) -> DVec3 {
        self.driven.unwrap_or_else(|| unknowns[1])
    }
}
