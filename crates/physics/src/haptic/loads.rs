//! What loads and holds a skeleton, as it is at one time.

use glam::{DMat3, DVec3};

use crate::rotation::outer;
use crate::{Nodes, Simulation, SkeletonDefinition};

/// The lists have two rows for each node: its move, and its turn.
pub(super) struct Loads {
    pub forces: Vec<DVec3>,
    /// Projects on the directions that are free.
    pub freedoms: Vec<DMat3>,
}

impl Loads {
    pub fn new(
        simulation: &Simulation,
        body: usize,
        skeleton: &SkeletonDefinition,
        nodes: &Nodes,
    ) -> Self {
        let (model, parameters) = (&simulation.model, simulation.parameters());
        let (settings, time) = (&parameters.bodies[body], simulation.time());
        let own_gravity = settings.gravity.as_ref().map(|own| own.at(time));
        let (external, mass) = (settings.external_force.at(time), simulation.mass(body));
        let (mut forces, mut freedoms) = (Vec::new(), Vec::new());
        for (index, node) in skeleton.nodes.iter().enumerate() {
            let gravity =
                (own_gravity.as_ref()).map_or(parameters.gravity.at(time), |own| own(index));
            let weight = (gravity + external(index) / mass) * node.mass;
            forces.extend([nodes.forces[index] + weight, nodes.moments[index]]);
            freedoms.extend(match skeleton.plane.map(|normal| outer(normal, normal)) {
                _ if nodes.fixed[index] => [DMat3::ZERO; 2],
                Some(about) => [DMat3::IDENTITY - about, about],
                None => [DMat3::IDENTITY; 2],
            });
        }
        let attachments = &parameters.attachments;
        for (index, load) in (model.loads.iter().enumerate()).filter(|own| own.1.body == body) {
            for &(node, share) in &load.shares {
                forces[2 * node as usize] += attachments.loads[index].at(time) * share;
                forces[2 * node as usize + 1] += attachments.torques[index].at(time) * share;
            }
        }
        for (_, pin) in model.pins_on(parameters, body, time) {
            for &node in &pin.definition.vertices {
                let free = &mut freedoms[2 * node as usize];
                for axis in (0..3).filter(|&axis| pin.definition.axes[axis]) {
                    let held = free.col(axis);
                    if held.length_squared() > 1e-12 {
                        *free -= outer(held, held) * held.length_squared().recip();
                    }
                }
            }
        }
        Self { forces, freedoms }
    }
}
