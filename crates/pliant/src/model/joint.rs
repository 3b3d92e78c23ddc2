//! From the settings of joints and motors to their definitions.

use glam::DVec3;
use pliant_physics::{self as physics, Command, JointDefinition, JointKind, Track};

use super::attachment::{Described, carrier, moving_body};
use super::{BodyModel, Geometry, Remarks};
use crate::vocabulary::Dimension;
use crate::wording::{exact, length, point};
use crate::{Animated, Error, Joint, JointType, Limits, Motor, Quantity, Result};

/// Axes within this angle, and anchors within this share of the body's size, are meant to be in line.
const NEARLY: f64 = 5e-4;

pub(super) fn joint(
    joint: &Joint,
    bodies: &[BodyModel],
    remarks: &mut Remarks,
) -> Result<Described<JointDefinition>> {
    let body = moving_body(&joint.body, bodies)?;
    if !matches!(bodies[body].geometry, Geometry::Rigid(_)) {
        let kind = bodies[body].section;
        let remedy = format!(
            "joints hold rigid bodies; pin the {kind} `to` a small rigid body, and join that"
        );
        return Err(Error::scene(format!("`{}` is a {kind}", joint.body))
            .with_remedy(remedy)
            .under("body"));
    }
    let axis = joint.axis.map_or(DVec3::Z, DVec3::from).normalize();
    let (kind, motion) = match joint.r#type {
        JointType::Fixed => (JointKind::Fixed, "is fixed".to_owned()),
        JointType::Hinge => (JointKind::Hinge, format!("turns about {}", point(axis))),
        JointType::Slider => (JointKind::Slider, format!("slides along {}", point(axis))),
        JointType::Ball => (JointKind::Ball, "swivels".to_owned()),
    };
    if let (JointKind::Hinge | JointKind::Ball, Some(anchor)) = (kind, joint.anchor) {
        check_anchor(anchor.into(), &bodies[body])?;
    }
    let limits = (joint.limits.as_ref()).map(|own| limits(own, joint.r#type, remarks));
    let definition = JointDefinition {
        kind,
        body,
        to: carrier(joint.to.as_deref(), body, bodies)?,
        anchor: joint.anchor.map(DVec3::from),
        axis,
        limits: limits.transpose().map_err(|error| error.under("limits"))?,
        collide: joint.collide.unwrap_or(false),
    };
    let on = (joint.to.as_ref()).map_or(String::new(), |to| format!(" on {to}"));
    Ok((definition, format!("{} {motion}{on}", joint.body)))
}

/// On a longer arm, rounding lets the body slip from its joint.
fn check_anchor(anchor: DVec3, body: &BodyModel) -> Result<()> {
    const LONGEST_ARM: f64 = 1e4;
    let size = body.geometry.size().unwrap_or_default().length();
    let distances = body
        .geometry
        .vertices()
        .iter()
        .map(|&own| body.pose.apply(own).distance(anchor));
    let arm = distances.fold(f64::INFINITY, f64::min);
    if arm <= LONGEST_ARM * size {
        return Ok(());
    }
    let error = Error::scene(format!(
        "is {} from the body, over {LONGEST_ARM} times its size",
        length(arm)
    ));
    Err(error
        .with_remedy("a bare number is in metres: check its unit")
        .under("anchor"))
}

/// Makes joints that nearly repeat each other do so exactly. Numbers typed to four digits would
/// otherwise lock a door on two hinges, or a flat linkage.
pub(super) fn align(
    joints: &mut [JointDefinition],
    names: &[(String, Joint)],
    bodies: &[BodyModel],
    remarks: &mut Remarks,
) {
    let has_axis =
        |joint: &JointDefinition| matches!(joint.kind, JointKind::Hinge | JointKind::Slider);
    let pair = |joint: &JointDefinition| {
        let other = joint
            .to
            .filter(|&to| !bodies[to].is_collider)
            .unwrap_or(joint.body);
        [joint.body.min(other), joint.body.max(other)]
    };
    for (index, (name, _)) in names.iter().enumerate() {
        let (earlier, [joint, ..]) = joints.split_at_mut(index) else {
            continue;
        };
        let mut axes = earlier
            .iter()
            .filter(|own| has_axis(own))
            .map(|own| own.axis);
        if let Some(axis) = axes.find(|axis| axis.cross(joint.axis).length() < NEARLY) {
            joint.axis = axis * axis.dot(joint.axis).signum();
        }
        let turns = |own: &JointDefinition| matches!(own.kind, JointKind::Hinge | JointKind::Ball);
        let twins = |own: &JointDefinition| pair(own) == pair(joint) && turns(own) && turns(joint);
        let Some(first) = earlier.iter().position(twins) else {
            continue;
        };
        let other = &earlier[first];
        let Some(axis) = [other, &*joint]
            .iter()
            .find(|own| has_axis(own))
            .map(|own| own.axis)
        else {
            continue;
        };
        let anchor = |own: &JointDefinition| {
            own.anchor.or_else(|| match &bodies[own.body].geometry {
                Geometry::Rigid(rigid) => Some(
                    bodies[own.body]
                        .pose
                        .apply(rigid.mass_properties().ok()?.center),
                ),
                _ => None,
            })
        };
        let (Some(fixed), Some(own)) = (anchor(other), anchor(joint)) else {
            continue;
        };
        let aside = (own - fixed).reject_from_normalized(axis);
        let size = bodies[joint.body]
            .geometry
            .size()
            .unwrap_or_default()
            .length();
        let is_skew = has_axis(joint) && joint.axis.cross(axis).length() > 0.5 * NEARLY;
        if is_skew || aside.length() > NEARLY * size {
            remarks.warn(format!(
                "`{name}` and `{}` join the same bodies but are not in line, so they lock them; check `anchor` and `axis`",
                names[first].0
            ));
        } else if aside != DVec3::ZERO {
            joint.anchor = Some(own - aside);
        }
    }
}

fn limits(limits: &Limits, kind: JointType, remarks: &mut Remarks) -> Result<[f64; 2]> {
    let [low, high] = limits.of(dimension(Command::Position, kind))?;
    if low > 0.0 || high < 0.0 {
        let error = Error::scene(format!(
            "must hold 0, where a joint starts, but run from {} to {}",
            exact(low),
            exact(high)
        ));
        return Err(
            error.with_remedy("give the least first, and measure both from the starting pose")
        );
    }
    if kind == JointType::Hinge {
        remarks
            .warnings
            .extend(super::slips::degrees("limit", [low, high]));
    }
    Ok([low, high])
}

pub(crate) fn motor(motor: &Motor, kind: JointType) -> Result<physics::Motor> {
    let (key, command, value) = match (&motor.speed, &motor.position, &motor.effort) {
        (Some(speed), ..) => ("speed", Command::Speed, speed),
        (_, Some(position), _) => ("position", Command::Position, position),
        (.., Some(effort)) => ("effort", Command::Effort, effort),
        _ => unreachable!("a checked motor has a command"),
    };
    let most = (motor.max_effort.as_ref()).map(|most| course(most, Command::Effort, kind));
    Ok(physics::Motor {
        command,
        value: course(value, command, kind).map_err(|error| error.under(key))?,
        max_effort: most
            .transpose()
            .map_err(|error| error.under("max_effort"))?,
    })
}

/// A motor's setting, if it has the dimension of this command on this kind of joint.
pub(crate) fn course(
    value: &Animated<Quantity>,
    command: Command,
    kind: JointType,
) -> Result<Track<f64>> {
    Ok(value.of(dimension(command, kind))?.track())
}

fn dimension(command: Command, kind: JointType) -> Dimension {
    match (command, kind) {
        (Command::Position, JointType::Slider) => Dimension::LENGTH,
        (Command::Speed, JointType::Slider) => Dimension::SPEED,
        (Command::Effort, JointType::Slider) => Dimension::FORCE,
        (Command::Position, _) => Dimension::ANGLE,
        (Command::Speed, _) => Dimension::ANGULAR_SPEED,
        (Command::Effort, _) => Dimension::TORQUE,
    }
}
