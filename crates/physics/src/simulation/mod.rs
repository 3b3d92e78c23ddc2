//! A running world.

mod assembly;
mod forces;
mod hand;
mod haptic;
mod pressure;
mod readings;
mod setters;
mod skeleton;

use std::sync::Arc;

use pliant_collide::self_crossing;

use crate::bodies::BodyState;
use crate::bodies::{AnyMover, RigidMover, SkeletonMover, SolidMover};
use crate::contact::Hull;
use crate::model::{Body, Model};
use crate::rest::Rest;
use crate::separation::{Bonds, separate};
use crate::stage::Stage;
use crate::state::{Clock, Motion, Readings, State, dress_hulls};
use crate::step::{Scratch, step};
use crate::{
    BodyKind, Definition, Notice, Parameters, RigidShape, StartError, StepError, StepReport,
};

/// A model and its state. Work runs on the current rayon pool.
#[derive(Debug)]
pub struct Simulation {
    pub(crate) model: Model,
    pub(crate) state: State,
    /// Where the bodies were when their pins and joints took hold.
    pub(crate) start: Vec<BodyState>,
    stage: Stage,
    scratch: Scratch,
}

impl Simulation {
    /// Builds the world, and moves touching bodies to their contact gap.
    pub fn new(definition: Definition) -> Result<(Self, Vec<Notice>), StartError> {
        Self::starting(definition, |_, _| {})
    }

    /// Like [`new`](Self::new), but `adjust` has the last word on where the bodies start.
    pub(crate) fn starting(
        definition: Definition,
        adjust: impl FnOnce(&Model, &mut Vec<BodyState>),
    ) -> Result<(Self, Vec<Notice>), StartError> {
        let Definition {
            bodies,
            pins,
            loads,
            joints,
            ignored,
            parameters,
        } = definition;
        let (mut built, mut states, mut velocities) = (Vec::new(), Vec::new(), Vec::new());
        for (mut body, settings) in bodies.into_iter().zip(&parameters.bodies) {
            if let (BodyKind::Collider(RigidShape::Mesh { vertices, .. }), Some(frames)) =
                (&mut body.kind, &body.frames)
            {
                *vertices = frames.at(0.0).collect();
            }
            let pose = settings
                .placing
                .as_ref()
                .map_or(body.pose, |placing| placing.at(0.0));
            velocities.push((body.velocity, body.angular_velocity));
            let body_model = Body::new(body);
            states.push(BodyState::new(&body_model, pose));
            built.push(body_model);
        }
        let mut model = Model {
            bodies: built,
            pins: Vec::new(),
            loads,
            joints: Vec::new(),
            mechanisms: Vec::new(),
            attached: Vec::new(),
        };
        model.index();
        let mut hulls = hulls(&model, &parameters, &ignored);
        assembly::spare(&model.bodies, &pins, &joints, &mut hulls);
        let mut notices = leave_out_self_crossings(&model, &states, &mut hulls);
        let places = |states: &[BodyState]| {
            let bodies = states.iter().zip(&model.bodies);
            Vec::from_iter(bodies.map(|(state, body)| state.pose(body).position))
        };
        let drawn = places(&states);
        notices.extend(separate(
            &model,
            &Bonds::new(&model, &pins, &joints),
            &mut states,
            &mut hulls,
        )?);
        adjust(&model, &mut states);
        let shifts = Vec::from_iter(
            places(&states)
                .into_iter()
                .zip(drawn)
                .map(|(to, from)| to - from),
        );
        let stage = Stage::new(movers(&model, &parameters, &states), hulls);
        let motion = Motion {
            bodies: states,
            contacts: Vec::new(),
            ties: Vec::new(),
            joints: vec![0.0; joints.len()],
            credits: vec![0.0; model.bodies.len()],
            last_length: 0.0,
            restarts: 1,
            reaches: stage.hulls.iter().map(|hull| hull.reach.clone()).collect(),
        };
        notices.extend(assembly::attach(&mut model, &motion, &shifts, pins, joints));
        let state = State {
            clock: Clock::default(),
            parameters,
            motion,
            factors: Vec::new(),
            readings: Readings::new(&model),
            rest: Rest::new(model.bodies.len()),
        };
        let mut simulation = Self {
            scratch: Scratch::new(&model),
            model,
            start: state.motion.bodies.clone(),
            state,
            stage,
        };
        notices.extend(simulation.launch(&velocities));
        Ok((simulation, notices))
    }

    /// Advances by one time step.
    pub fn step(&mut self) -> Result<StepReport, StepError> {
        step(
            &self.model,
            (&mut self.stage, &mut self.scratch),
            &mut self.state,
            None,
        )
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
        self.state.rest.remember(&self.state.parameters);
        &mut self.state.parameters
    }
}

fn hulls(model: &Model, parameters: &Parameters, ignored: &[[usize; 2]]) -> Vec<Hull> {
    let hull = |(index, body): (usize, &Body)| {
        Hull::new(index, Arc::clone(&body.shape), body.is_collider())
    };
    let mut hulls: Vec<Hull> = model.bodies.iter().enumerate().map(hull).collect();
    ignored
        .iter()
        .for_each(|&pair| Hull::ignore(&mut hulls, pair));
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
                (_, _, BodyState::Skeleton(state)) => {
                    AnyMover::Skeleton(Box::new(SkeletonMover::new(&state.skeleton)))
                }
                _ => unreachable!("a solid has a material"),
            },
        );
    movers.collect()
}
