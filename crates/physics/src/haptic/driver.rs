//! Steps a world under a probe that presses one of its solids.
//!
//! After each step, trial steps that are then undone give the skin after the next, and how the
//! point under the probe answers a force along each of three axes. As they are the world's own
//! steps, the answer includes its pins, contacts and inertia, for every kind of element. The force
//! of the next step is solved for against that answer, so the coupling is implicit however late the
//! loop hears of it.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::coupling::Give;
use super::local::sort_into_patches;
use super::{Forecast, LocalModel, Probe, Proxy, TICK};
use crate::bodies::BodyState;
use crate::model::{Solid, spread};
use crate::{Simulation, StepError};

/// A trial force moves the skin by about this share of the body's size...
const TRIAL_MOVE: f64 = 2e-3;
/// ...unless it must be greater, to stand out from this share of the forces already there.
const TRIAL_SHARE: f64 = 0.05;
/// The share of the footprint that is renewed in a step.
const RENEWAL: f64 = 0.5;

/// The world's side of a haptic loop on a solid.
#[derive(Debug)]
pub struct SolidDriver {
    body: usize,
    solid: Arc<Solid>,
    size: f64,
    /// Always at the latest forecast.
    model: LocalModel,
    /// Each node's share of the force.
    footprint: Vec<f64>,
    /// On the device, in the last step.
    force: DVec3,
}

impl SolidDriver {
    /// With the loop's side. `triangles` are those of the solid's mesh. None if it is no solid.
    pub fn new(
        simulation: &Simulation,
        body: usize,
        triangles: &[[u32; 3]],
        probe: Probe,
    ) -> Option<(Self, LocalModel)> {
        let solid = Arc::clone(simulation.model.bodies[body].solid()?);
        let (points, mut triangles) = (skin(simulation, body, &solid), triangles.to_vec());
        sort_into_patches(&mut triangles, &points);
        let free = simulation.parameters().time_step.powi(2) / simulation.mass(body);
        let give = Give {
            compliance: DMat3::IDENTITY * free,
            ..Give::NONE
        };
        let (first, triangles) = (Forecast::new(points, &triangles, give), triangles.into());
        let model = || LocalModel::new(probe, Arc::clone(&triangles), &first);
        let driver = Self {
            body,
            size: simulation.model.bodies[body].size(),
            model: model(),
            footprint: vec![0.0; solid.rest.len()],
            force: DVec3::ZERO,
            solid,
        };
        Some((driver, model()))
    }

    /// The latest forecast.
    pub fn forecast(&self) -> &Forecast {
        &self.model.skin.to
    }

    /// Takes up a change in the probe's greatest force.
    pub fn limit(&mut self, max_force: f64) {
        self.model.probe.max_force = max_force;
    }

    /// Steps the world under the probe of the loop's latest tick.
    pub fn step(&mut self, simulation: &mut Simulation, proxy: Proxy) -> Result<(), StepError> {
        let proxy = self.model.feel(proxy);
        self.place(&proxy);
        self.push(simulation, proxy.force)?;
        self.force = proxy.force;
        self.look_ahead(simulation, &proxy)
    }

    /// Makes the first forecast, once it is known where the probe is.
    pub fn begin(&mut self, simulation: &mut Simulation, proxy: Proxy) -> Result<(), StepError> {
        self.place(&proxy);
        self.look_ahead(simulation, &proxy)
    }

    /// Moves the footprint under the probe, or to the nearest part of the skin.
    fn place(&mut self, proxy: &Proxy) {
        let sunk = self.forecast().give.compliance * proxy.force;
        let LocalModel {
            skin,
            nearby,
            probe,
            ..
        } = &mut self.model;
        let mut fresh = vec![0.0; self.footprint.len()];
        nearby.gather_all(skin);
        let width = nearby.spread(probe.radius, sunk.length());
        nearby.press(proxy.center, width, |triangle, shares| {
            for (point, share) in skin.triangles[triangle as usize].into_iter().zip(shares) {
                let own = [(point, 1.0)];
                let terms = self.solid.skin.as_ref().map(|skin| skin.terms(point));
                for &(node, weight) in terms.unwrap_or(&own) {
                    fresh[node as usize] += weight * share;
                }
            }
        });
        let renewal = if self.force == DVec3::ZERO {
            1.0
        } else {
            RENEWAL
        };
        let total: f64 = fresh.iter().sum();
        for (share, fresh) in self.footprint.iter_mut().zip(fresh).filter(|_| total > 0.0) {
            *share += (fresh / total - *share) * renewal;
        }
    }

    /// One step, with the opposite of `force` added to whatever is set on the nodes.
    fn push(&self, simulation: &mut Simulation, force: DVec3) -> Result<(), StepError> {
        let set = match &simulation.state().motion.bodies[self.body] {
            BodyState::Solid(state) => state.forces.clone(),
            _ => Vec::new(),
        };
        let mut forces = set.clone();
        forces.resize(self.footprint.len(), DVec3::ZERO);
        let terms = Vec::from_iter((0..).zip(self.footprint.iter().copied()));
        spread(&terms, -force, &mut forces);
        simulation.set_forces(self.body, &forces);
        let outcome = simulation.step();
        simulation.set_forces(self.body, &set);
        outcome.map(drop)
    }

    fn look_ahead(&mut self, simulation: &mut Simulation, proxy: &Proxy) -> Result<(), StepError> {
        let (mut compliance, number) = (self.forecast().give.compliance, self.forecast().number);
        let saved = simulation.state().clone();
        let weight = simulation.mass(self.body)
            * (simulation.parameters())
                .gravity_on(self.body, simulation.time())
                .length();
        let mut trial = |extra: DVec3| {
            let outcome = self.push(simulation, self.force + extra);
            let nodes = simulation.positions(self.body).iter().zip(&self.footprint);
            let under: DVec3 = nodes.map(|(&node, &share)| node * share).sum();
            let points = skin(simulation, self.body, &self.solid);
            simulation.restore(&saved);
            outcome.map(|()| (under, points))
        };
        let (under, points) = trial(DVec3::ZERO)?;
        // The axes lean into the body alike: a pull could lift it off its supports.
        let outward = self
            .force
            .normalize_or((proxy.center - under).normalize_or(DVec3::Z));
        let (across, along) = outward.any_orthonormal_pair();
        let axes = [outward, outward + 0.25 * across, outward + 0.25 * along];
        let is_near = proxy.center.distance(under) < self.model.probe.radius + self.size;
        let rounds = if number == 0 { 2 } else { usize::from(is_near) };
        for _ in 0..rounds {
            let soft = outward.dot(compliance * outward) + self.model.probe.stiffness.recip();
            let size =
                (TRIAL_MOVE * self.size / soft).max(TRIAL_SHARE * (self.force.length() + weight));
            let mut moves = DMat3::ZERO;
            for (column, axis) in axes.into_iter().enumerate() {
                *moves.col_mut(column) = (under - trial(axis * size)?.0) / size;
            }
            compliance = positive(moves * DMat3::from_cols(axes[0], axes[1], axes[2]).inverse());
        }
        let give = Give {
            compliance,
            sunk: compliance * self.force,
        };
        let mut forecast = Forecast::new(points, &self.model.skin.triangles, give);
        forecast.number = number + 1;
        // This side does not glide: it is there at once.
        self.model.follow(&forecast);
        self.model
            .arrive((simulation.parameters().time_step / TICK + 1e-6) as u64);
        Ok(())
    }
}

/// The points that a solid's triangles refer to.
fn skin(simulation: &Simulation, body: usize, solid: &Solid) -> Vec<DVec3> {
    match solid.skin {
        Some(_) => simulation.skin_points(body),
        None => simulation.positions(body).to_vec(),
    }
}

/// The symmetric part, raised until it is positive: friction and round-off may leave it otherwise.
fn positive(matrix: DMat3) -> DMat3 {
    let own = (matrix + matrix.transpose()) * 0.5;
    let size = own
        .to_cols_array()
        .iter()
        .map(|x| x * x)
        .sum::<f64>()
        .sqrt();
    let is_positive = |m: &DMat3| {
        m.x_axis.x > 0.0 && m.x_axis.x * m.y_axis.y > m.x_axis.y.powi(2) && m.determinant() > 0.0
    };
    let raised =
        [0.0, 1e-4, 1e-3, 1e-2, 0.1, 0.3, 1.1].map(|by| own + DMat3::IDENTITY * (by * size));
    raised.into_iter().find(is_positive).unwrap_or(DMat3::ZERO)
}
