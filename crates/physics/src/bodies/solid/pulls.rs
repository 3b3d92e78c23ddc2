//! The springs and dampers of targets and bones, over one step.
//!
//! A point at `x`, of mass `m`, with its goal at `g`, feels
//!
//! ```text
//! k (g - x) + c (g' - x')        with        c = 2 zeta sqrt(k m)
//! ```
//!
//! for the damping ratio `zeta`. Both act at the end of the step, where the velocity `x'` is linear
//! in the point's move `u`, with the slope `1 / H`. So they are one spring of stiffness `k + c / H`,
//! which is slack at a move that is called its aim.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;

use super::{SolidMover, SolidState};
use crate::model::{Mass, Solid, blend, spread};
use crate::{PullParameters, PullStrength};

#[derive(Clone, Copy, Debug)]
struct Spring {
    pull: u32,
    point: u32,
    stiffness: f64,
    aim: DVec3,
}

#[derive(Debug, Default)]
pub(super) struct Pulls {
    springs: Vec<Spring>,
    /// The sum of the springs' stiffness.
    pub stiffness: f64,
    /// What each point of each pull stands for, of this mass.
    shares: Option<(Arc<Mass>, Vec<Vec<f64>>)>,
}

/// What the springs do at one iterate.
#[derive(Clone, Copy, Default)]
pub(super) struct Tension {
    pub energy: f64,
    pub net: DVec3,
    /// The sum of the sizes of the forces.
    pub total: f64,
}

/// The stiffness `k` of each point, given the mass that it stands for.
pub(crate) fn pull_stiffness(strength: &PullStrength, time: f64) -> impl Fn(usize, f64) -> f64 {
    let (PullStrength::Stiffness(values) | PullStrength::Frequency(values)) = strength;
    let values = values.at(time);
    move |point, mass| match strength {
        PullStrength::Stiffness(_) => values(point),
        PullStrength::Frequency(_) => (TAU * values(point)).powi(2) * mass,
    }
}

impl SolidMover {
    /// Ties it to its goals for the step that ends at `time`.
    pub fn pull(&mut self, state: &SolidState, settings: &[PullParameters], time: f64) {
        let (scheme, step) = (self.scheme, self.scheme.inertial_step);
        let drift = |node: usize| {
            let beyond = -self.coasting[node];
            scheme.velocity(state.velocities[node], state.trend(node), beyond)
        };
        let (mass, pulls) = (&self.density.mass, &self.solid.pulls);
        self.pulls.shares.take_if(|own| !Arc::ptr_eq(&own.0, mass));
        let (_, shares) = self.pulls.shares.get_or_insert_with(|| {
            let shares = pulls.iter().map(|pull| pull.masses(&mass.weights));
            (Arc::clone(mass), shares.collect())
        });
        for (index, (pull, settings)) in pulls.iter().zip(settings).enumerate() {
            let masses = &shares[index];
            let stiffness_of = pull_stiffness(&settings.strength, time);
            let ratios = settings.damping_ratio.at(time);
            let [now, last, earlier] =
                [0.0, 1.0, 2.0].map(|back| pull.goals(time - back * scheme.length));
            for (point, ((goal, last), earlier)) in now.zip(last).zip(earlier).enumerate() {
                let (terms, mass) = (pull.terms(point), masses[point] * self.density.scale);
                let mut stiffness = stiffness_of(point, mass);
                if stiffness == 0.0 {
                    continue;
                }
                let mut force = (goal - blend(terms, |node| self.start[node])) * stiffness;
                if !scheme.is_settling() {
                    // The goal's velocity is found as the body's is, so that following costs nothing.
                    let bend = if scheme.carry > 0.0 { 0.5 } else { 0.0 };
                    let travel = (goal - last) * (1.0 + bend) - (last - earlier) * bend;
                    let damping = 2.0 * ratios(point) * (stiffness * mass).sqrt();
                    force += (travel / scheme.length - blend(terms, drift)) * damping;
                    stiffness += damping / step;
                }
                self.pulls.stiffness += stiffness;
                self.pulls.springs.push(Spring {
                    pull: index as u32,
                    point: point as u32,
                    stiffness,
                    aim: force / stiffness,
                });
            }
        }
    }
}

impl Pulls {
    pub fn is_empty(&self) -> bool {
        self.springs.is_empty()
    }

    pub fn clear(&mut self) {
        self.springs.clear();
        self.stiffness = 0.0;
    }

    /// Each spring's nodes and weights, and its stiffness.
    pub fn springs<'a>(&self, solid: &'a Solid) -> impl Iterator<Item = (&'a [(u32, f64)], f64)> {
        self.springs.iter().map(|spring| {
            let terms = solid.pulls[spring.pull as usize].terms(spring.point as usize);
            (terms, spring.stiffness)
        })
    }

    /// Adds the energy's gradient to `gradient`.
    pub fn evaluate(&self, solid: &Solid, unknowns: &[DVec3], gradient: &mut [DVec3]) -> Tension {
        let mut tension = Tension::default();
        for ((terms, stiffness), spring) in self.springs(solid).zip(&self.springs) {
            let stretch = blend(terms, |node| unknowns[node]) - spring.aim;
            spread(terms, stretch * stiffness, gradient);
            tension.energy += 0.5 * stiffness * stretch.length_squared();
            tension.net -= stretch * stiffness;
            tension.total += stiffness * stretch.length();
        }
        tension
    }

    /// Adds the energy's Hessian times `x` to `sum`.
    pub fn multiply_add(&self, solid: &Solid, x: &[DVec3], sum: &mut [DVec3]) {
        for (terms, stiffness) in self.springs(solid) {
            spread(terms, blend(terms, |node| x[node]) * stiffness, sum);
        }
    }

    /// The forces that would come of moves of the size of `unknowns`, by which round-off is judged.
    pub fn reach(&self, solid: &Solid, unknowns: &[DVec3]) -> f64 {
        let size = |terms: &[(u32, f64)]| unknowns[terms[0].0 as usize].abs().element_sum();
        let springs = self.springs(solid);
        springs
            .map(|(terms, stiffness)| stiffness * size(terms))
            .sum()
    }
}
