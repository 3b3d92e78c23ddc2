//! Where bodies press on each other, and how hard. Found on demand, so that a step pays nothing.

use glam::DVec3;
use pliant_collide::{Moment, Path, Placement, Proximity, proximity};

use super::Simulation;
use crate::ContactReading;
use crate::contact::vertex_area;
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
        let (touches, _) = self.touches(None);
        touches.into_iter().map(|touch| touch.reading).collect()
    }

    /// The normal force of contact for each unit of area, at each point by which a body collides,
    /// Pa. Empty for a plane or a true sphere.
    pub fn contact_pressure(&self, body: usize) -> Vec<f64> {
        let shape = &self.model.bodies[body].shape;
        let Some(surface) = shape.surface() else {
            return Vec::new();
        };
        let (touches, placements) = self.touches(Some(body));
        let mut pushes = vec![DVec3::ZERO; surface.rest().len()];
        for Touch { reading, near } in &touches {
            let push = reading.force.project_onto_normalized(reading.normal);
            for (side, sign) in [(0, -1.0), (1, 1.0)]
                .into_iter()
                .filter(|own| reading.bodies[own.0] == body)
            {
                for (&vertex, weight) in shape
                    .vertices(&near.features[side])
                    .iter()
                    .zip(near.weights[side])
                {
                    pushes[vertex as usize] += push * (sign * weight);
                }
            }
        }
        let Some(placement) = &placements[body] else {
            return vec![0.0; pushes.len()];
        };
        let moment = Path::still(shape, placement).at(1.0);
        let mut pressures = Vec::from_iter(pushes.iter().zip(0..).map(|(&push, vertex)| {
            push.try_normalize().map_or(0.0, |outward| {
                push.length() / bearing_area(moment, vertex, outward)
            })
        }));
        if self.model.bodies[body].solid().is_some() {
            pressures = smoothed(moment, surface.triangles(), &pushes, &pressures);
        }
        pressures
    }

    /// The contacts of one body or of all, and the places of the bodies in them.
    fn touches(&self, of: Option<usize>) -> (Vec<Touch>, Vec<Option<Placement>>) {
        let (bodies, motion) = (&self.model.bodies, &self.state.motion);
        let (mut touches, mut placements) = (Vec::new(), vec![None; bodies.len()]);
        for group in
            (motion.contacts.iter()).filter(|own| of.is_none_or(|body| own.bodies.contains(&body)))
        {
            for body in group.bodies {
                placements[body].get_or_insert_with(|| {
                    let mut placement = Placement::default();
                    place(
                        &bodies[body],
                        &motion.bodies[body],
                        self.time(),
                        &mut placement,
                    );
                    placement
                });
            }
            let [Some(first), Some(second)] = group.bodies.map(|body| placements[body].as_ref())
            else {
                continue;
            };
            let shapes = group.bodies.map(|body| &*bodies[body].shape);
            let moments = [(shapes[0], first), (shapes[1], second)]
                .map(|(shape, at)| Path::still(shape, at).at(1.0));
            for constraint in group
                .constraints
                .iter()
                .filter(|own| own.force != DVec3::ZERO)
            {
                let Law::Contact { normal, .. } = constraint.law else {
                    continue;
                };
                let near = proximity(moments, constraint.key.features);
                let side = usize::from(shapes[0].is_plane());
                let on_side = moments[side]
                    .simplex(near.features[side])
                    .point(near.weights[side]);
                let outward = near.normal * if side == 0 { -1.0 } else { 1.0 };
                let reading = ContactReading {
                    bodies: group.bodies,
                    point: on_side + outward * (shapes[side].core() + 0.5 * near.distance),
                    normal,
                    force: constraint.force,
                    gap: near.distance,
                };
                touches.push(Touch { reading, near });
            }
        }
        (touches, placements)
    }
}

/// The area at a vertex that faces a push. The tip of a spike has next to none.
fn bearing_area(moment: Moment, vertex: u32, outward: DVec3) -> f64 {
    vertex_area(moment, vertex, Some(outward)).max(1e-3 * vertex_area(moment, vertex, None))
}

/// The mean over the faces at each pressed vertex. An even pressure puts uneven forces on the nodes
/// of elements, and none on the corners of quadratic ones.
fn smoothed(
    moment: Moment,
    triangles: &[[u32; 3]],
    pushes: &[DVec3],
    pressures: &[f64],
) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); pressures.len()];
    for triangle in triangles {
        let corners = triangle.map(|vertex| vertex as usize);
        let push: DVec3 = corners.iter().map(|&vertex| pushes[vertex]).sum();
        let [a, b, c] = triangle.map(|vertex| moment.point(vertex));
        let facing = (b - a).cross(c - a).dot(push.normalize_or_zero()).max(0.0);
        let mean = corners.iter().map(|&vertex| pressures[vertex]).sum::<f64>() / 3.0;
        for vertex in corners {
            sums[vertex] = (sums[vertex].0 + facing * mean, sums[vertex].1 + facing);
        }
    }
    let mean = |(sum, area): (f64, f64)| if area > 0.0 { sum / area } else { 0.0 };
    sums.into_iter().map(mean).collect()
}
