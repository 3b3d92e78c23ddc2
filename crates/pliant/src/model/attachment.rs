//! From the settings of pins and joints to their definitions.

use glam::DVec3;
use pliant_physics::{AttachmentParameters, PinDefinition, PinParameters, SliderDefinition};

use super::{BodyModel, Geometry, Remarks, find, select};
use crate::wording::{count, point};
use crate::{Animated, Axes, Error, Joint, Pin, Result, Scene};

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

pub(super) fn pin(
    pin: &Pin,
    bodies: &[BodyModel],
    remarks: &mut Remarks,
) -> Result<Described<PinDefinition>> {
    let body = moving_body(&pin.body, bodies)?;
    let mut definition = PinDefinition {
        body,
        vertices: Vec::new(),
        points: Vec::new(),
        axes: pin.axes.unwrap_or(Axes::XYZ).0,
    };
    let (model, place) = (&bodies[body], |error: Error| error.under("select"));
    let held = match &model.geometry {
        Geometry::Solid(solid) => {
            let part = select::of_solid(&pin.select, model, solid, remarks).map_err(place)?;
            definition.vertices = part.with_mid_nodes(solid);
            part.describe(solid, &pin.body)
        }
        Geometry::Rigid(rigid) => {
            definition.points =
                select::of_rigid(&pin.select, model, &rigid.exterior, remarks).map_err(place)?;
            let vertices = count(definition.points.len(), "vertex", "vertices");
            format!("{vertices} of {}", pin.body)
        }
        Geometry::Plane { .. } => unreachable!("a plane is not a moving body"),
    };
    Ok((definition, format!("holds {held}")))
}

pub(super) fn shared_holds(pins: &[PinDefinition]) -> Vec<SharedHold> {
    let mut holds = Vec::new();
    for (second, b) in pins.iter().enumerate() {
        for (first, a) in pins[..second].iter().enumerate() {
            let axes = [0, 1, 2].map(|axis| a.axes[axis] && b.axes[axis]);
            let in_both = |vertex| b.vertices.binary_search(vertex).is_ok();
            if a.body == b.body && axes.contains(&true) && a.vertices.iter().any(in_both) {
                let pins = [first, second];
                holds.push(SharedHold { pins, axes });
            }
        }
    }
    holds
}

pub(super) fn slider(
    joint: &Joint,
    bodies: &[BodyModel],
    pins: &[PinDefinition],
    earlier: &[SliderDefinition],
) -> Result<Described<SliderDefinition>> {
    let body = moving_body(&joint.body, bodies)?;
    let (fault, remedy) = if matches!(bodies[body].geometry, Geometry::Solid(_)) {
        (
            "is a solid",
            "joints hold rigid bodies; hold a solid with a pin and its `axes`",
        )
    } else if earlier.iter().any(|slider| slider.body == body) {
        ("already has a joint", "keep one of the two")
    } else if pins.iter().any(|pin| pin.body == body) {
        (
            "has a pin",
            "hold a rigid body by pins or by a joint, not both",
        )
    } else {
        let axis = joint.axis.map_or(DVec3::Z, DVec3::from).normalize();
        let words = format!("{} slides along {}", joint.body, point(axis));
        return Ok((SliderDefinition { body, axis }, words));
    };
    let error = Error::scene(format!("`{}` {fault}", joint.body));
    Err(error.with_remedy(remedy).under("body"))
}

pub(super) fn parameters(scene: &Scene) -> AttachmentParameters {
    let pins = scene.pins.iter().map(|(_, pin)| PinParameters {
        offset: Animated::track_or(&pin.offset, DVec3::ZERO),
        enabled: Animated::track_or(&pin.enabled, true),
    });
    let loads = (scene.loads.iter()).map(|(_, load)| Animated::track_or(&load.force, DVec3::ZERO));
    let pressures = (scene.loads.iter()).map(|(_, load)| Animated::track_or(&load.pressure, 0.0));
    AttachmentParameters {
        pins: pins.collect(),
        loads: loads.collect(),
        pressures: pressures.collect(),
    }
}
