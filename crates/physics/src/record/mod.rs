//! The state as it is kept on disk, in two parts.
//!
//! A [`Record`] holds what is physical, and every later version must read it. The names of its
//! fields, and of those in the types that it holds, are the file format: a new field needs a default,
//! and any other change a conversion. A [`Cache`] holds what only this build's solver understands.
//! With both, a run goes on bit for bit; with the record alone, within its tolerance.

mod body;
mod forces;
mod settings;

use serde::{Deserialize, Serialize};

use crate::contact::Reach;
use crate::rest::Rest;
use crate::solver::Kept;
use crate::state::{Clock, Motion, Readings, State};
use crate::{Definition, Parameters, Simulation, StartError};
use body::BodyRecord;
use forces::{ContactRecord, TieRecord};

/// Names the code that may use a [`Cache`] made by this one.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOLVER_SOURCE"));

/// The lasting part of a state.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    clock: Clock,
    parameters: Parameters,
    bodies: Vec<BodyRecord>,
    contacts: Vec<ContactRecord>,
    ties: Vec<TieRecord>,
    joint_positions: Vec<f64>,
    last_length: f64,
    restarts: u32,
    readings: Readings,
}

/// The part of a state that a run can do without.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cache {
    factors: Vec<Kept>,
    reaches: Vec<Reach>,
    rest: Rest,
}

/// Why a record is not one of a simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    /// This body has other nodes, elements or links than it had.
    Mesh(usize),
    /// Its lists do not agree with each other, or with the definition.
    Lists,
}

fn require(holds: bool) -> Result<(), Misfit> {
    holds.then_some(()).ok_or(Misfit::Lists)
}

impl Record {
    /// The time, s.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }
}

impl Simulation {
    /// The present state, to be stored.
    pub fn record(&self) -> (Record, Cache) {
        let State {
            clock,
            parameters,
            motion,
            factors,
            readings,
            rest,
        } = &self.state;
        let Motion {
            bodies,
            contacts,
            ties,
            joints,
            reaches,
            credits,
            last_length,
            restarts,
        } = motion;
        let body = |at: usize| {
            let states = [&self.start[at], &bodies[at]];
            BodyRecord::new(&self.model.bodies[at], states, credits[at])
        };
        let record = Record {
            clock: *clock,
            parameters: parameters.clone(),
            bodies: (0..bodies.len()).map(body).collect(),
            contacts: contacts.iter().map(ContactRecord::new).collect(),
            ties: ties.iter().filter_map(TieRecord::new).collect(),
            joint_positions: joints.clone(),
            last_length: *last_length,
            restarts: *restarts,
            readings: readings.clone(),
        };
        let (factors, reaches, rest) = (factors.clone(), reaches.clone(), rest.clone());
        (
            record,
            Cache {
                factors,
                reaches,
                rest,
            },
        )
    }

    /// The world at time 0, with its bodies where a recorded one began, so that pins and joints hold
    /// the same points however this version moves bodies clear. [`load`](Self::load) comes next.
    pub fn begun_as(definition: Definition, record: &Record) -> Result<Self, StartError> {
        let started = Self::starting(definition, |model, states| {
            for ((body, state), own) in model.bodies.iter().zip(states).zip(&record.bodies) {
                // A record that does not fit is refused by `load`.
                if let (true, Ok(start)) = (own.has_mesh_of(body), own.start(body)) {
                    *state = start;
                }
            }
        });
        Ok(started?.0)
    }

    /// Takes on a recorded state. The cache must be from this [`BUILD`].
    pub fn load(&mut self, record: Record, mut cache: Option<Cache>) -> Result<(), Misfit> {
        let (model, count) = (&self.model, self.model.bodies.len());
        require(record.bodies.len() == count && record.parameters.bodies.len() == count)?;
        let (mut bodies, mut same_surfaces) = (Vec::new(), Vec::new());
        for (at, (body, own)) in model.bodies.iter().zip(&record.bodies).enumerate() {
            let is_same = own.has_surface_of(body);
            let is_painted = settings::has_surface_maps(&record.parameters.bodies[at]);
            if !own.has_mesh_of(body) || (is_painted && !is_same) {
                return Err(Misfit::Mesh(at));
            }
            own.start(body)?;
            bodies.push(own.now(body)?);
            same_surfaces.push(is_same);
        }
        settings::check(model, &record.parameters, &self.state.parameters)?;
        require(record.joint_positions.len() == model.joints.len())?;
        require(record.readings.suits(model))?;
        let mut contacts = Vec::new();
        for own in &record.contacts {
            require(own.bodies.iter().all(|&body| body < count))?;
            // The next step finds the contacts of a surface that is numbered otherwise.
            if own.bodies.iter().all(|&body| same_surfaces[body]) {
                contacts.push(own.group(model)?);
            }
        }
        cache.take_if(|own| {
            [own.reaches.len(), own.rest.bodies.len()] != [count; 2]
                || same_surfaces.contains(&false)
        });
        // Bodies that are known to be clear of nothing are searched for crossings by the next step.
        let Cache {
            factors,
            reaches,
            rest,
        } = cache.unwrap_or_else(|| Cache {
            factors: Vec::new(),
            reaches: vec![Reach::default(); count],
            rest: Rest::new(count),
        });
        let motion = Motion {
            bodies,
            contacts,
            ties: record.ties.iter().map(TieRecord::group).collect(),
            joints: record.joint_positions,
            reaches,
            credits: record.bodies.iter().map(|own| own.spin_credit).collect(),
            last_length: record.last_length,
            restarts: record.restarts,
        };
        self.state = State {
            clock: record.clock,
            parameters: record.parameters,
            motion,
            factors,
            readings: record.readings,
            rest,
        };
        Ok(())
    }
}
