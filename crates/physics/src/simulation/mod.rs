//! A running world.

mod forces;
mod readings;
mod setters;

use std::sync::Arc;

use glam::DVec3;
use pliant_collide::self_crossing;

use crate::bodies::BodyState;
use crate::bodies::{AnyMover, RigidMover, SolidMover};
use crate::contact::Hull;
use crate::model::{Body, Model, Pin, Slider};
use crate::separation::separate;
use crate::stage::Stage;
use crate::state::{Clock, Motion, Readings, State, dress_hulls};
use crate::step::step;
use crate::{Definition, Notice, Parameters, PinReaction, StartError, StepError, StepReport};

/// A model and its state. Work runs on the current rayon pool.
#[derive(Debug)]
pub struct Simulation {
    model: Model,
    state: State,
    stage: Stage,
}

impl Simulation {
    /// Builds the world, and moves touching bodies to their contact gap.
    pub fn new(definition: Definition) -> Result<(Self, Vec<Notice>), StartError> {
        let Definition {
            bodies,
            pins,
            loads,
            sliders,
            ignored,
            parameters,
        } = definition;
        let (mut built, mut states, mut velocities) = (Vec::new(), Vec::new(), Vec::new());
        for (body, settings) in bodies.into_iter().zip(&parameters.bodies) {
            let pose = settings
                .placing
                .as_ref()
                .map_or(body.pose, |placing| placing.at(0.0));
            velocities.push((body.velocity, body.angular_velocity));
            let body_model = Body::new(body);
            states.push(BodyState::new(&body_model, pose));
            built.push(body_model);
        }
        let pins = pins.into_iter().map(|definition| Pin {
            definition,
            homes: Vec::new(),
        });
        let sliders = sliders.into_iter().map(|definition| Slider {
            definition,
            home: DVec3::ZERO,
            rotation: glam::DMat3::IDENTITY,
        });
        let mut model = Model {
            bodies: built,
            pins: pins.collect(),
            loads,
            sliders: sliders.collect(),
        };
        let mut hulls = hulls(&model, &parameters, &ignored);
        let mut notices = leave_out_self_crossings(&model, &states, &mut hulls);
        notices.extend(separate(&model, &mut states, &mut hulls)?);
        find_homes(&mut model, &states);
        let stage = Stage::new(movers(&model, &parameters, &states), hulls);
        let reaches = stage.hulls.iter().map(|hull| hull.reach).collect();
        let state = State {
            clock: Clock::default(),
            parameters,
            motion: Motion {
                bodies: states,
                contacts: Vec::new(),
                ties: Vec::new(),
                credits: vec![0.0; model.bodies.len()],
                last_length: 0.0,
                restarts: 1,
                reaches,
            },
            factors: Vec::new(),
            readings: Readings {
                contacts: Vec::new(),
                pins: vec![PinReaction::default(); model.pins.len()],
            },
        };
        let mut simulation = Self {
            model,
            state,
            stage,
        };
        for (body, (linear, angular)) in velocities.into_iter().enumerate() {
            simulation.set_rigid_velocity(body, linear, angular);
        }
        Ok((simulation, notices))
    }

    /// Advances by one time step.
    pub fn step(&mut self) -> Result<StepReport, StepError> {
        step(&self.model, &mut self.stage, &mut self.state)
    }

    /// The time, s.
    pub fn time(&self) -> f64 {
        self.state.clock.time()
    }

    /// The state, to be cloned as a snapshot.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Returns to a state of a simulation built from an equal definition.
    pub fn restore(&mut self, state: &State) {
        self.state.clone_from(state);
    }

    /// The changeable settings.
    pub fn parameters(&self) -> &Parameters {
        &self.state.parameters
    }

    /// The changeable settings, for the next step. The lists must keep their lengths and kinds.
    pub fn parameters_mut(&mut self) -> &mut Parameters {
        &mut self.state.parameters
    }
}

fn hulls(model: &Model, parameters: &Parameters, ignored: &[[usize; 2]]) -> Vec<Hull> {
    let hull = |body: &Body| Hull::new(Arc::clone(&body.shape), body.is_collider());
    let mut hulls: Vec<Hull> = model.bodies.iter().map(hull).collect();
    for &[a, b] in ignored {
        hulls[a].ignored.push(b);
        hulls[b].ignored.push(a);
    }
    hulls
        .iter_mut()
        .for_each(|hull| hull.ignored.sort_unstable());
    dress_hulls(model, parameters, 0.0, &mut hulls);
    hulls
}

/// No sweep could start between faces that cross or touch at rest.
fn leave_out_self_crossings(
    model: &Model,
    states: &[BodyState],
    hulls: &mut [Hull],
) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (index, (body, hull)) in model
        .bodies
        .iter()
        .zip(hulls)
        .enumerate()
        .filter(|(_, (body, _))| body.solid().is_some())
    {
        states[index].place(body, &mut hull.start);
        if let Some(crossing) = self_crossing(hull.at_start(), 1e-9 * body.size(), &[]) {
            hull.left_out = crossing.faces.concat();
            hull.left_out.sort_unstable();
            hull.left_out.dedup();
            if hull.reach.itself {
                notices.push(Notice::SelfCrossing {
                    body: index,
                    faces: hull.left_out.clone(),
                    near: crossing.near,
                });
            }
        }
    }
    notices
}

/// Pins and sliders hold their bodies where those start, once moved clear.
fn find_homes(model: &mut Model, states: &[BodyState]) {
    for Pin { definition, homes } in &mut model.pins {
        let state = &states[definition.body];
        let pose = state.pose(&model.bodies[definition.body]);
        *homes = match state {
            BodyState::Solid(solid) => definition
                .vertices
                .iter()
                .map(|&vertex| solid.positions[vertex as usize])
                .collect(),
            BodyState::Rigid(_) => definition
                .points
                .iter()
                .map(|&point| pose.apply(point))
                .collect(),
        };
    }
    for slider in &mut model.sliders {
        if let BodyState::Rigid(rigid) = &states[slider.definition.body] {
            (slider.home, slider.rotation) = (rigid.center, rigid.rotation);
        }
    }
}

fn movers(model: &Model, parameters: &Parameters, states: &[BodyState]) -> Vec<AnyMover> {
    let bodies = model.bodies.iter().zip(&parameters.bodies).zip(states);
    let movers =
        bodies.map(
            |((body, settings), state)| match (body.solid(), &settings.material, state) {
                (Some(solid), Some(material), _) => {
                    AnyMover::Solid(Box::new(SolidMover::made_of(solid, material)))
                }
                (None, _, BodyState::Rigid(state)) => {
                    AnyMover::Rigid(Box::new(RigidMover::new(body.center(), *state)))
                }
                _ => unreachable!("a solid has a material"),
            },
        );
    movers.collect()
}
