//! The straight ways on which a body may set out.

use glam::DVec3;
use pliant_physics::{Definition, JointKind};

pub(super) struct Way {
    /// A unit vector.
    pub direction: DVec3,
    pub length: f64,
    /// Whether it is a fall, in which other free bodies keep their distance.
    pub is_fall: bool,
}

/// Both ways along a slider; or for a free body, along its velocity and its gravity.
pub(super) fn ways(definition: &Definition, body: usize) -> Vec<Way> {
    let way = |direction: DVec3, length, is_fall| {
        Some(Way {
            direction: direction.try_normalize()?,
            length,
            is_fall,
        })
    };
    let mut joints = definition
        .joints
        .iter()
        .filter(|own| own.body == body || own.to == Some(body));
    let is_held =
        joints.clone().next().is_some() || definition.pins.iter().any(|pin| pin.body == body);
    let ways = match joints.find(|own| own.kind == JointKind::Slider && own.body == body) {
        Some(slider) => {
            let [low, high] = slider.limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
            [
                way(slider.axis, high, false),
                way(-slider.axis, -low, false),
            ]
        }
        None if is_held => [None, None],
        None => {
            let parameters = &definition.parameters;
            let own = parameters.bodies[body].gravity.as_ref();
            let gravity = own.map_or(&parameters.gravity, |own| &own.course).at(0.0);
            [
                way(definition.bodies[body].velocity, f64::INFINITY, false),
                way(gravity, f64::INFINITY, true),
            ]
        }
    };
    ways.into_iter().flatten().collect()
}
