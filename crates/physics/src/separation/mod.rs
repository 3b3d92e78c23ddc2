//! Opens the contact gap between bodies that start too near, touching or slightly overlapped.
//!
//! A sweep needs a start that is clear, and touching bodies have none. So their surfaces are shrunk
//! until they are clear, and the ordinary contact pipeline sweeps them back to full size, with the
//! bodies free to shift but not to turn. Solids deform only where there is no room to shift.

mod bonds;
mod inset;

use glam::{DMat3, DVec3};

pub(crate) use bonds::Bonds;

use crate::bodies::{AnyMover, RigidMover, RigidState, Scheme, SolidMover};
use crate::contact::{Hull, Rules};

use crate::bodies::BodyState;
use crate::model::{Body, Model};
use crate::solver::{Accuracy, Failure, Group};
use crate::stage::{Stage, Task};
use crate::state::place_hulls;
use crate::{Notice, Overlap, StartError, StepReport};

/// Gaps are opened this much too far, so that the first step has nothing to push apart.
const GENEROUS: f64 = 1.002;
/// A pair this near its gap, as a share of it, is left alone.
const NEAR_ENOUGH: f64 = 0.999;
/// How much harder a body that is pinned or jointed to the world is to shift.
const HELD: f64 = 1e4;

/// Moves `bodies` clear. The hulls, dressed for time 0, are left in no particular place.
pub(crate) fn separate(
    model: &Model,
    bonds: &Bonds,
    bodies: &mut [BodyState],
    hulls: &mut [Hull],
) -> Result<Vec<Notice>, StartError> {
    place_hulls(model, bodies, 0.0, hulls);
    let is_near = |&[a, b]: &[usize; 2]| {
        let pair = [&hulls[a], &hulls[b]];
        a != b && Hull::nearness(pair, pair.map(|hull| &hull.start), NEAR_ENOUGH).is_some()
    };
    let near: Vec<[usize; 2]> = Hull::pairs(hulls).filter(is_near).collect();
    if near.is_empty() {
        return Ok(Vec::new());
    }
    let shrunk = inset::shrink(model, bodies, hulls, &near)?;
    let (mut yielding, mut is_tied) = (vec![false; bodies.len()], true);
    let stage = loop {
        let mut stage = stand_ins(model, bonds, bodies, hulls, &yielding);
        let mut ties = if is_tied {
            bonds.ties(model, &stage.movers)
        } else {
            Vec::new()
        };
        stage
            .hulls
            .iter_mut()
            .zip(&shrunk.placements)
            .for_each(|(hull, start)| hull.start.clone_from(start));
        let Err(Failure { bodies: wedged, .. }) = sweep_out(&mut stage, &mut ties) else {
            break stage;
        };
        if soften(model, &near, &wedged, &mut yielding) {
            continue;
        }
        // A mechanism whose own parts touch can only be opened by moving its joints.
        is_tied = false;
        if ties.is_empty() {
            return Err(StartError::NoRoom { bodies: wedged });
        }
    };
    let mut notices = shrunk.overlaps;
    for (body, state) in bodies.iter_mut().enumerate() {
        notices.extend(take_shift(
            body,
            &model.bodies[body],
            &stage.movers[body],
            state,
            hulls[body].coat.greatest_thickness(),
        ));
    }
    place_hulls(model, bodies, 0.0, hulls);
    match near
        .iter()
        .find_map(|&pair| Some(Overlap::new(pair, Hull::crossing(hulls, pair)?)))
    {
        Some(overlap) => Err(StartError::DeepOverlap(overlap)),
        None => Ok(notices),
    }
}

fn sweep_out(stage: &mut Stage, ties: &mut [Group]) -> Result<(), Failure> {
    let task = Task {
        rules: Rules {
            envelope: 1.25,
            recovery: f64::INFINITY,
            is_separating: true,
        },
        accuracy: Accuracy {
            tolerance: 1e-4,
            rough: false,
            last_resort: false,
        },
        contacts: &[],
        ties,
        factors: &mut Vec::new(),
        report: &mut StepReport::default(),
    };
    stage.resolve(task)
}

/// Lets the solids among the wedged bodies deform, or failing those any that touch something.
fn soften(model: &Model, near: &[[usize; 2]], wedged: &[usize], yielding: &mut [bool]) -> bool {
    [wedged, near.as_flattened()].into_iter().any(|bodies| {
        let solids = bodies
            .iter()
            .filter(|&&body| model.bodies[body].solid().is_some());
        solids
            .filter(|&&body| !std::mem::replace(&mut yielding[body], true))
            .count()
            > 0
    })
}

/// Weightless, frictionless bodies of equal mass, at the start of a step of one second.
fn stand_ins(
    model: &Model,
    bonds: &Bonds,
    bodies: &[BodyState],
    hulls: &[Hull],
    yielding: &[bool],
) -> Stage {
    let mover = |(index, (body, state)): (usize, (&Body, &BodyState))| {
        let mass = if bonds.is_grounded[index] { HELD } else { 1.0 };
        if let (true, Some(solid), BodyState::Solid(state)) = (yielding[index], body.solid(), state)
        {
            return AnyMover::Solid(Box::new(SolidMover::stand_in(solid, state, mass)));
        }
        let pose = state.pose(body);
        let still = RigidState::still(pose, body.center());
        let mut mover = RigidMover::new(body.center(), still);
        if body.is_collider() {
            mover.drive(still, Scheme::euler(1.0), pose);
        } else {
            mover.begin(
                still,
                Scheme::euler(1.0),
                (mass, DMat3::IDENTITY * body.size().powi(2)),
                DVec3::ZERO,
            );
            mover.guide(None);
        }
        AnyMover::Rigid(Box::new(mover))
    };
    Stage::new(
        model
            .bodies
            .iter()
            .zip(bodies)
            .enumerate()
            .map(mover)
            .collect(),
        hulls.iter().map(|hull| hull.stand_in(GENEROUS)).collect(),
    )
}

/// Moves a body as its stand-in has moved, and says so.
fn take_shift(
    index: usize,
    body: &Body,
    mover: &AnyMover,
    state: &mut BodyState,
    thickness: f64,
) -> Vec<Notice> {
    let (moves, mut notices) = (mover.unknowns(), Vec::new());
    let mut shift = moves.first().copied().unwrap_or_default();
    match (state, mover, body.solid()) {
        (BodyState::Solid(state), AnyMover::Solid(_), Some(solid)) => {
            shift = solid.mass.mean(moves);
            state
                .positions
                .iter_mut()
                .zip(moves)
                .for_each(|(position, &each)| *position += each);
            state.frame.position += shift;
            let depth = moves
                .iter()
                .map(|each| each.distance(shift))
                .fold(0.0, f64::max);
            if depth > 0.05 * thickness {
                notices.push(Notice::Squeezed { body: index, depth });
            }
        }
        (BodyState::Solid(state), ..) => {
            state
                .positions
                .iter_mut()
                .for_each(|position| *position += shift);
            state.frame.position += shift;
        }
        (BodyState::Rigid(state), ..) => state.center += shift,
        (BodyState::Skeleton(state), ..) => state.shift(shift),
    }
    if shift.length() > 1e-3 * thickness {
        notices.push(Notice::Shifted { body: index, shift });
    }
    notices
}
