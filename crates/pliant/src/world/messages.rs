//! The simulation's refusals, failures and notices, in words and with names.

use pliant_physics::{Notice, Overlap, SetError, StartError, StepError, StepFailure};

use crate::model::{BodyModel, Model, Remarks};
use crate::wording::{exact, length, list, number, point, tidy};
use crate::{Error, ErrorKind};

fn names(model: &Model, bodies: &[usize]) -> Vec<String> {
    let mut names = Vec::from_iter(bodies.iter().map(|&body| model.bodies[body].name.clone()));
    names.dedup();
    names
}

fn named(model: &Model, bodies: &[usize]) -> String {
    list(names(model, bodies).iter().map(|name| format!("`{name}`")))
}

fn faces(faces: &[u32]) -> String {
    let plural = if faces.len() == 1 { "" } else { "s" };
    format!("face{plural} {}", list(faces))
}

/// "near [x, y, z], at faces 1 and 2 of `a` and face 3 of `b`".
fn place(model: &Model, overlap: &Overlap) -> String {
    let sides = (overlap.bodies.iter().zip(&overlap.faces)).filter(|side| !side.1.is_empty());
    let sides = sides.map(|(&body, own)| format!("{} of {}", faces(own), named(model, &[body])));
    match Vec::from_iter(sides).join(", and ").as_str() {
        "" => format!("near {}", point(overlap.near)),
        sides => format!("near {}, at {sides}", point(overlap.near)),
    }
}

/// "`a` and `b`", or "two parts of `a`".
fn parties(model: &Model, overlap: &Overlap) -> String {
    match overlap.bodies {
        [a, b] if a == b => format!("two parts of {}", named(model, &[a])),
        both => named(model, &both),
    }
}

pub(super) fn not_a(wanted: &str, body: &BodyModel) -> Error {
    let kind = if body.section == "rigid" {
        "rigid body"
    } else {
        body.section
    };
    Error::scene(format!("`{}` is a {kind}, not a {wanted}", body.name))
}

pub(super) fn start(model: &Model, error: StartError) -> Error {
    let (bodies, message, remedy) = match error {
        StartError::DeepOverlap(overlap) => (
            overlap.bodies.to_vec(),
            format!(
                "{} overlap too deeply to be moved clear, {}",
                parties(model, &overlap),
                place(model, &overlap)
            ),
            "check `position`, `scale` and `mesh_unit`; to let bodies pass through each other, \
             name one in the other's `ignore`",
        ),
        StartError::NoRoom { bodies } => {
            let message = format!(
                "{} touch, with no room to open the contact gap between them",
                named(model, &bodies)
            );
            let remedy = "leave some clearance, or lower `thickness`";
            (bodies, message, remedy)
        }
    };
    let error = (Error::scene(message).with_remedy(remedy)).with_bodies(names(model, &bodies));
    // The body to move is most likely the last one added that can move.
    let culprit = (bodies.iter()).max_by_key(|&&body| (!model.bodies[body].is_collider, body));
    match culprit.map(|&body| &model.bodies[body]) {
        Some(body) => error.in_table(body.section, &body.name),
        None => error,
    }
}

pub(super) fn remark(model: &Model, notices: &[Notice], remarks: &mut Remarks) {
    for notice in notices {
        match notice {
            Notice::Shifted { body, shift } => remarks.note(format!(
                "{}: moved by {} to open its contact gap",
                named(model, &[*body]),
                length(shift.length())
            )),
            Notice::Overlapped { bodies, depth } => remarks.warn(format!(
                "{} overlapped by about {}, and were moved clear",
                named(model, bodies),
                length(*depth)
            )),
            Notice::Squeezed { body, depth } => remarks.warn(format!(
                "{} had no room to move clear, and starts compressed by up to {}; leave some \
                 clearance, or lower `thickness`",
                named(model, &[*body]),
                length(*depth)
            )),
            Notice::Displaced { joint, distance } => remarks.warn(format!(
                "the joint `{}` was moved by {} from where it is drawn, to open a contact gap; leave some \
                 clearance, lower `thickness`, or use `shrink`",
                model.joints[*joint], length(*distance)
            )),
            Notice::Restrained { body } => remarks.warn(format!(
                "the joints of {} do not allow its starting velocity, and took away a part of it; check \
                 `velocity`, which is that of the centre of mass, and `angular_velocity`",
                named(model, &[*body])
            )),
            Notice::SelfCrossing {
                body,
                faces: own,
                near,
            } => remarks.warn(format!(
                "{} crosses itself at rest near {}; self contact leaves out its {}",
                named(model, &[*body]),
                point(*near),
                faces(own)
            )),
        }
    }
}

pub(crate) fn set(model: &Model, error: SetError) -> Error {
    match error {
        SetError::WouldCross(overlap) => Error::scene(format!(
            "{} would touch or cross {}",
            parties(model, &overlap),
            place(model, &overlap)
        ))
        .with_remedy("leave a gap between the surfaces, or switch their contact off first")
        .with_bodies(names(model, &overlap.bodies)),
        SetError::OffJoint { joint } => Error::scene(format!(
            "the joint `{}` does not allow this pose",
            model.joints[joint]
        ))
        .with_remedy("move the body only as the joint can, within its `limits`; or drive the joint by a `motor`"),
    }
}

pub(crate) fn step(model: &Model, error: StepError) -> Error {
    let bodies = match error.bodies.as_slice() {
        [] => "the bodies".to_owned(),
        bodies => named(model, bodies),
    };
    let (cause, remedy) = match &error.failure {
        StepFailure::Unbalanced { residual } => (
            format!(
                "the forces on {bodies} did not come into balance (relative residual {})",
                number(*residual)
            ),
            "check the units of loads and materials, apply loads gradually, or shorten `time_step`",
        ),
        StepFailure::Crushed { near } => (
            format!("{bodies} cannot be kept apart near {}", point(*near)),
            "something is crushed, or driven into something fixed: check the motion of kinematic \
             bodies and pins, and give motors a `max_effort`",
        ),
        StepFailure::Crossing(overlap) => (
            format!(
                "contact was switched on while {} cross {}",
                parties(model, overlap),
                place(model, overlap)
            ),
            "switch it on when they are apart",
        ),
        StepFailure::Overconstrained { pin } => (
            format!("the pin `{}` on {bodies} cannot be met", model.pins[*pin]),
            "the pins of a rigid body must not stretch it: check their offsets",
        ),
        StepFailure::Jammed { joint } => (
            format!("the joint `{}` on {bodies} is jammed", model.joints[*joint]),
            "its motor, another one or a kinematic body drives it further than it can go: give motors \
             a `max_effort`, or check the anchors, axes and `limits`",
        ),
        StepFailure::TooQuick => (
            "a wave or an animation changes too quickly to be followed".to_owned(),
            "check its `frequency` or `rate`, or shorten `time_step`",
        ),
        StepFailure::TooFast { turn } => (
            format!(
                "{bodies} would turn by {} rad at once, which cannot be followed",
                number(*turn)
            ),
            "check the units of its angular velocity and of the loads on it, or shorten `time_step`",
        ),
        StepFailure::NoEquilibrium => (
            format!("{bodies} found no equilibrium"),
            "nothing holds it against its loads: pin or support it, or use a dynamic `integrator`",
        ),
        StepFailure::NotFinite => (
            format!("the motion of {bodies} overflowed"),
            "check the units of loads, velocities and materials",
        ),
    };
    let message = format!("the step failed at {} s: {cause}", exact(tidy(error.time)));
    (Error::new(ErrorKind::Step, message).with_remedy(remedy))
        .with_bodies(names(model, &error.bodies))
        .with_time(error.time)
}
