//! Where bodies press on each other, and how hard. Found on demand, so that a step pays nothing.

use glam::DVec3;
use pliant_collide::{Feature, Path, Placement, Proximity, proximity};

use super::Simulation;
use crate::ContactReading;
use crate::contact::{Coat, Sharing, vertex_area};
use crate::solver::Law;
use crate::state::place;

/// A contact that carries force.
struct Touch {
    reading: ContactReading,
    near: Proximity,
}

impl Simulation {
    /// The contacts that carry force at the end of the last step.
    pub fn contacts(&self) -> Vec<ContactReading> {
        self.touches(None)
            .into_iter()
            .map(|touch| touch.reading)
            .collect()
    }

    /// The normal forces that a body applies at each point by which it collides, N. Empty for a
    /// plane or a true sphere.
    pub fn contact_pushes(&self, body: usize) -> Vec<DVec3> {
        let shape = &self.model.bodies[body].shape;
        let Some(surface) = shape.surface() else {
            return Vec::new();
        };
        let mut pushes = vec![DVec3::ZERO; surface.rest().len()];
        for Touch { reading, near } in self.touches(Some(body)) {
            let push = reading.force.project_onto_normalized(reading.normal);
            for (side, sign) in [(0, -1.0), (1, 1.0)]
                .into_iter()
                .filter(|own| reading.bodies[own.0] == body)
            {
                let (vertices, weights) = shape.support(&near.features[side], near.weights[side]);
                for (&vertex, weight) in vertices.iter().zip(weights) {
                    pushes[vertex as usize] += push * (sign * weight);
                }
            }
        }
        pushes
    }

    /// Those of a rigid body or a collider, each over the area at its point that faces it, Pa.
    pub fn rigid_pressure(&self, body: usize) -> Vec<f64> {
        let placement = self.placement(body);
        let moment = Path::still(&self.model.bodies[body].shape, &placement).at(1.0);
        let mut groups = self
            .state
            .motion
            .contacts
            .iter()
            .filter(|own| own.bodies.contains(&body));
        let is_soft = groups.any(|own| {
            own.bodies
                .iter()
                .any(|&body| self.parameters().bodies[body].contact_stiffness.is_some())
        });
        let sharing = if is_soft {
            Sharing::Even
        } else {
            Sharing::Nearest
        };
        let pressure = |(push, vertex): (DVec3, u32)| {
            push.try_normalize().map_or(0.0, |outward| {
                let area = vertex_area(moment, vertex, outward, sharing);
                if area > 0.0 {
                    push.length() / area
                } else {
                    0.0
                }
            })
        };
        self.contact_pushes(body)
            .into_iter()
            .zip(0..)
            .map(pressure)
            .collect()
    }

    fn placement(&self, body: usize) -> Placement {
        let mut placement = Placement::default();
        place(
            &self.model.bodies[body],
            &self.state.motion.bodies[body],
            self.time(),
            &mut placement,
        );
        placement
    }

    /// Made anew, as a hull's is whatever the last work left there, even that of another state.
    fn coat(&self, body: usize) -> Coat {
        let (mut coat, layer) = (Coat::default(), &self.model.bodies[body].layer);
        coat.dress(&self.parameters().bodies[body], layer, self.time());
        coat
    }

    /// The contacts of one body or of all.
    fn touches(&self, of: Option<usize>) -> Vec<Touch> {
        let (bodies, motion) = (&self.model.bodies, &self.state.motion);
        let (mut touches, mut placements) = (Vec::new(), vec![None; bodies.len()]);
        for group in
            (motion.contacts.iter()).filter(|own| of.is_none_or(|body| own.bodies.contains(&body)))
        {
            for body in group.bodies {
                placements[body].get_or_insert_with(|| (self.placement(body), self.coat(body)));
            }
            let [Some(first), Some(second)] = group.bodies.map(|body| placements[body].as_ref())
            else {
                continue;
            };
            let shapes = group.bodies.map(|body| &*bodies[body].shape);
            let coats = [&first.1, &second.1];
            let moments = [(shapes[0], &first.0), (shapes[1], &second.0)]
                .map(|(shape, at)| Path::still(shape, at).at(1.0));
            for constraint in group
                .constraints
                .iter()
                .filter(|own| own.force != DVec3::ZERO)
            {
                let Law::Contact {
                    normal, cushion, ..
                } = constraint.law
                else {
                    continue;
                };
                let mut near = proximity(moments, constraint.key.features);
                if let (Some(cushion), features @ [Feature::Edge(_), Feature::Edge(_)]) =
                    (cushion, constraint.key.features)
                {
                    (near.features, near.weights) =
                        (features, cushion.along.map(|own| [1.0 - own, own, 0.0]));
                }
                let side = usize::from(shapes[0].is_plane());
                let on_side = moments[side].locate(near.features[side], near.weights[side]);
                let outward = near.normal * if side == 0 { -1.0 } else { 1.0 };
                let layers = [0, 1].map(|side| {
                    let point = shapes[side].support(&near.features[side], near.weights[side]);
                    coats[side].thickness(point) + shapes[side].radius(point.0)
                });
                let radius =
                    |side: usize| shapes[side].radius(shapes[side].vertices(&near.features[side]));
                let depth = near.distance * layers[side] / (layers[0] + layers[1]);
                let reading = ContactReading {
                    bodies: group.bodies,
                    point: on_side + outward * (shapes[side].core() + depth),
                    normal,
                    force: constraint.force,
                    gap: near.distance - radius(0) - radius(1),
                };
                touches.push(Touch { reading, near });
            }
        }
        touches
    }
}
