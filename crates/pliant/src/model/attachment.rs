//! From the settings of pins to their definitions, and what loads and joints share with them.

use glam::DVec3;
use pliant_physics::{AttachmentParameters, PinDefinition, PinParameters};

use super::{BodyModel, Geometry, Remarks, find, select};
use crate::wording::count;
use crate::{Animated, Axes, Error, Pin, Result, Scene};

/// A definition, and what it takes hold of in words.
pub(super) type Described<T> = (T, String);

/// Two pins that hold some vertex along the same axes.
#[derive(Debug)]
pub(crate) struct SharedHold {
    pub pins: [usize; 2],
    pub axes: [bool; 3],
}

pub(super) fn moving_body(name: &str, bodies: &[BodyModel]) -> Result<usize> {
    let names = bodies.iter().map(|body| body.name.as_str());
    let index = find("body", name, names).map_err(|error| error.under("body"))?;
    if bodies[index].is_collider {
        let error = Error::scene(format!(
            "`{name}` is kinematic, so nothing holds or pushes it"
        ));
        let remedy = "move it by its `position` and `rotation`, or name a body that forces move";
        return Err(error.with_remedy(remedy).under("body"));
    }
    Ok(index)
}

/// The rigid body that `to` names, which must not be `body` itself.
pub(super) fn carrier(
    to: Option<&str>,
    body: usize,
    bodies: &[BodyModel],
) -> Result<Option<usize>> {
    let Some(name) = to else {
        return Ok(None);
    };
    let names = bodies.iter().map(|body| body.name.as_str());
    let index = find("body", name, names).map_err(|error| match name {
        "world" => Error::scene("no body is named `world`")
            .with_remedy("for the world, leave `to` out")
            .under("to"),
        _ => error.under("to"),
    })?;
    let (fault, remedy) = match bodies[index].geometry {
        _ if index == body => (
            "is the body itself",
            "name another, or leave `to` out for the world",
        ),
        _ if bodies[index].frames.is_some() => (
            "follows `frames`, which carry nothing",
            "move it by its `position` and `rotation`; or let a solid follow the animation by a `bone` or a `target`",
        ),
        Geometry::Solid(_) => (
            "is a solid",
            "name a rigid body; to join two solids, pin both to a small rigid one",
        ),
        Geometry::Skeleton(_) => (
            "is a skeleton",
            "name a rigid body; to join two bodies that deform, pin both to a small rigid one",
        ),
        _ => return Ok(Some(index)),
    };
    Err(Error::scene(format!("`{name}` {fault}"))
        .with_remedy(remedy)
        .under("to"))
}

pub(super) fn pin(
    pin: &Pin,
    bodies: &[BodyModel],
    remarks: &mut Remarks,
) -> Result<Described<PinDefinition>> {
    let body = moving_body(&pin.body, bodies)?;
    let mut definition = PinDefinition {
        body,
        to: carrier(pin.to.as_deref(), body, bodies)?,
        vertices: Vec::new(),
        embedded: Vec::new(),
        points: Vec::new(),
        axes: pin.axes.unwrap_or(Axes::XYZ).0,
    };
    let (model, place) = (&bodies[body], |error: Error| error.under("select"));
    let held = match &model.geometry {
        Geometry::Solid(solid) => {
            let part = select::of_solid(&pin.select, model, solid, remarks).map_err(place)?;
            definition.vertices = part.with_mid_nodes(solid);
            definition.embedded = part.between_nodes(solid);
            part.describe(solid, &pin.body)
        }
        Geometry::Rigid(rigid) => {
            definition.points =
                select::of_rigid(&pin.select, model, &rigid.exterior, remarks).map_err(place)?;
            let vertices = count(definition.points.len(), "vertex", "vertices");
            format!("{vertices} of {}", pin.body)
        }
        Geometry::Skeleton(skeleton) => {
            let shares =
                select::of_skeleton(&pin.select, model, skeleton, select::Purpose::Pin, remarks)
                    .map_err(place)?;
            definition.vertices = shares.iter().map(|own| own.0).collect();
            format!("{} of {}", count(shares.len(), "node", "nodes"), pin.body)
        }
        Geometry::Plane { .. } => unreachable!("a plane is not a moving body"),
    };
    let to = (pin.to.as_ref()).map_or(String::new(), |to| format!(" to {to}"));
    Ok((definition, format!("holds {held}{to}")))
}

pub(super) fn shared_holds(pins: &[PinDefinition]) -> Vec<SharedHold> {
    let mut holds = Vec::new();
    for (second, b) in pins.iter().enumerate() {
        for (first, a) in pins[..second].iter().enumerate() {
            let axes = [0, 1, 2].map(|axis| a.axes[axis] && b.axes[axis]);
            let in_both = |vertex| b.vertices.binary_search(vertex).is_ok();
            if (a.body, a.to) == (b.body, b.to)
                && a.embedded.is_empty()
                && b.embedded.is_empty()
                && axes.contains(&true)
                && a.vertices.iter().any(in_both)
            {
                let pins = [first, second];
                holds.push(SharedHold { pins, axes });
            }
        }
    }
    holds
}

pub(super) fn parameters(scene: &Scene) -> Result<AttachmentParameters> {
    let pins = scene.pins.iter().map(|(_, pin)| PinParameters {
        offset: Animated::track_or(&pin.offset, DVec3::ZERO),
        enabled: Animated::track_or(&pin.enabled, true),
    });
    let loads = || scene.loads.iter().map(|own| &own.1);
    let motors = scene.joints.iter().map(|(name, joint)| {
        let motor = (joint.motor.as_ref()).map(|motor| super::joint::motor(motor, joint.r#type));
        motor
            .transpose()
            .map_err(|error| error.under("motor").in_table("joint", name))
    });
    Ok(AttachmentParameters {
        pins: pins.collect(),
        loads: loads()
            .map(|load| Animated::track_or(&load.force, DVec3::ZERO))
            .collect(),
        pressures: loads()
            .map(|load| Animated::track_or(&load.pressure, 0.0))
            .collect(),
        torques: loads()
            .map(|load| Animated::track_or(&load.torque, DVec3::ZERO))
            .collect(),
        motors: motors.collect::<Result<_>>()?,
    })
}
