//! From the settings of pins, loads and joints to their definitions.

use glam::DVec3;
use pliant_physics::{Definition, LoadDefinition, PinDefinition, SliderDefinition, SolidMesh};

use super::select::select;
use super::{BodyModel, Geometry, SolidGeometry, find};
use crate::wording::{count, point};
use crate::{Axes, Error, Joint, Load, Pin, Result, Scene};

/// Two pins that hold some vertex along the same axes.
#[derive(Debug)]
pub(crate) struct SharedHold {
    pub pins: [usize; 2],
    pub axes: [bool; 3],
}

fn moving_body(name: &str, bodies: &[BodyModel]) -> Result<usize> {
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

fn nodes(vertices: &[usize], solid: &SolidGeometry) -> Vec<u32> {
    let mut nodes: Vec<u32> = vertices.iter().filter_map(|&v| solid.node_of[v]).collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

pub(super) fn pin(pin: &Pin, bodies: &[BodyModel]) -> Result<PinDefinition> {
    let body = moving_body(&pin.body, bodies)?;
    let selected = select(&pin.select, &bodies[body]).map_err(|error| error.under("select"))?;
    let (vertices, points) = match &bodies[body].geometry {
        Geometry::Solid(solid) => (nodes(&selected, solid), Vec::new()),
        rigid => {
            let points = selected.iter().map(|&vertex| rigid.vertices()[vertex]);
            (Vec::new(), points.collect())
        }
    };
    Ok(PinDefinition {
        body,
        vertices,
        points,
        axes: pin.axes.unwrap_or(Axes::XYZ).0,
    })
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

pub(super) fn load(load: &Load, bodies: &[BodyModel]) -> Result<LoadDefinition> {
    let body = moving_body(&load.body, bodies)?;
    let shares = match (&bodies[body].geometry, &load.select) {
        (Geometry::Solid(solid), Some(selection)) => {
            let selected = select(selection, &bodies[body]).map_err(|e| e.under("select"))?;
            shares(&nodes(&selected, solid), &solid.nodes)
        }
        (Geometry::Solid(solid), None) => {
            let all = Vec::from_iter(0..solid.nodes.vertices.len() as u32);
            shares(&all, &solid.nodes)
        }
        (_, Some(_)) => {
            let error = Error::scene("a force on a rigid body acts through its centre of mass");
            return Err(error.with_remedy("leave `select` out").under("select"));
        }
        (_, None) => Vec::new(),
    };
    Ok(LoadDefinition {
        body,
        shares,
        ..LoadDefinition::default()
    })
}

/// A uniform traction on the wholly selected faces; equal shares if there are none.
fn shares(selected: &[u32], mesh: &SolidMesh) -> Vec<(u32, f64)> {
    let mut weights = vec![0.0; selected.len()];
    for triangle in &mesh.triangles {
        if let [Ok(i), Ok(j), Ok(k)] = triangle.map(|node| selected.binary_search(&node)) {
            let [a, b, c] = triangle.map(|node| mesh.vertices[node as usize]);
            for place in [i, j, k] {
                weights[place] += (b - a).cross(c - a).length();
            }
        }
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        weights.fill(1.0);
    }
    let total: f64 = weights.iter().sum();
    let weighted = selected.iter().zip(weights).filter(|entry| entry.1 > 0.0);
    weighted.map(|(&node, own)| (node, own / total)).collect()
}

pub(super) fn slider(
    joint: &Joint,
    bodies: &[BodyModel],
    pins: &[PinDefinition],
    earlier: &[SliderDefinition],
) -> Result<SliderDefinition> {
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
        return Ok(SliderDefinition { body, axis });
    };
    let error = Error::scene(format!("`{}` {fault}", joint.body));
    Err(error.with_remedy(remedy).under("body"))
}

/// A line for each pin, load and joint, by which a user can check a selection.
pub(super) fn describe(scene: &Scene, definition: &Definition) -> Vec<String> {
    let vertices = |number| count(number, "vertex", "vertices");
    let pins = (scene.pins.iter().zip(&definition.pins)).map(|((name, pin), held)| {
        let held = vertices(held.vertices.len() + held.points.len());
        format!("pin {name}: holds {held} of {}", pin.body)
    });
    let loads = (scene.loads.iter().zip(&definition.loads)).map(|((name, load), pushed)| {
        let place = match pushed.shares.len() {
            0 => "the centre of mass".to_owned(),
            shares => vertices(shares),
        };
        format!("load {name}: acts on {place} of {}", load.body)
    });
    let joints = (scene.joints.iter().zip(&definition.sliders)).map(|((name, joint), slider)| {
        format!(
            "joint {name}: {} slides along {}",
            joint.body,
            point(slider.axis)
        )
    });
    pins.chain(loads).chain(joints).collect()
}
