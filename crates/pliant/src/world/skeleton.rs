//! Reading and changing the nodes of a skeleton.

use std::ops::Deref;

use glam::{DMat3, DQuat, DVec3};
use pliant_mesh::skeleton::Nodes;
use pliant_physics::{NodeDefinition, Simulation};

use super::body_mut::finite;
use super::{Body, BodyMut, Pose};
use crate::mesh::arrays;
use crate::model::SkeletonGeometry;
use crate::{Error, Result, Surface};

/// A skeleton. It also offers all that a [`Body`] does.
///
/// Lists have one entry for each node, in world axes, unless they say otherwise.
#[derive(Clone, Copy, Debug)]
pub struct SkeletonBody<'a> {
    pub(super) body: Body<'a>,
    pub(super) geometry: &'a SkeletonGeometry,
    pub(super) nodes: &'a pliant_physics::Nodes,
}

fn rows(vectors: &[DVec3]) -> Vec<[f64; 3]> {
    arrays(vectors.iter().copied())
}

impl<'a> SkeletonBody<'a> {
    fn each(&self, read: impl Fn(&NodeDefinition) -> f64) -> Vec<f64> {
        self.geometry.definition.nodes.iter().map(read).collect()
    }

    /// The radius of each node, m.
    pub fn radii(&self) -> Vec<f64> {
        self.each(|node| node.radius)
    }

    /// The mass of each node, kg.
    pub fn vertex_masses(&self) -> Vec<f64> {
        self.each(|node| node.mass)
    }

    /// The moment of inertia of each node, `2/5 m r^2`, kg m^2.
    pub fn inertias(&self) -> Vec<f64> {
        self.each(|node| node.inertia())
    }

    /// The two nodes of each link.
    pub fn links(&self) -> Vec<[u32; 2]> {
        (self.geometry.definition.links.iter().map(|own| own.nodes)).collect()
    }

    /// For each link, its `elongation`, N/m, and its `flexion` and `torsion`, N m/rad.
    pub fn link_stiffnesses(&self) -> Vec<[f64; 3]> {
        let links = self.geometry.definition.links.iter();
        (links.map(|own| [own.elongation, own.flexion, own.torsion])).collect()
    }

    /// The centres at time 0.
    pub fn initial_positions(&self) -> Vec<[f64; 3]> {
        rows(&self.world.initial[self.index].1)
    }

    /// How far each centre has moved since time 0.
    pub fn displacements(&self) -> Vec<[f64; 3]> {
        let pairs = (self.nodes.positions.iter()).zip(&self.world.initial[self.index].1);
        arrays(pairs.map(|(now, then)| now - then))
    }

    /// The rotation matrix of each node, row by row. At time 0 it is the body's.
    pub fn rotations(&self) -> Vec<[[f64; 3]; 3]> {
        let rows = |&turn: &DQuat| DMat3::from_quat(turn).transpose().to_cols_array_2d();
        self.nodes.rotations.iter().map(rows).collect()
    }

    /// The spin of each node, rad/s.
    pub fn angular_velocities(&self) -> Vec<[f64; 3]> {
        rows(&self.nodes.angular_velocities)
    }

    /// The mean acceleration of each node over the last step, m/s^2.
    pub fn accelerations(&self) -> Vec<[f64; 3]> {
        rows(&self.nodes.accelerations)
    }

    /// The mean angular acceleration of each node over the last step, rad/s^2.
    pub fn angular_accelerations(&self) -> Vec<[f64; 3]> {
        rows(&self.nodes.angular_accelerations)
    }

    /// The force that was set on each node, N. Loads are not in it.
    pub fn forces(&self) -> Vec<[f64; 3]> {
        rows(&self.nodes.forces)
    }

    /// The moment that was set on each node, N m. Loads are not in it.
    pub fn moments(&self) -> Vec<[f64; 3]> {
        rows(&self.nodes.moments)
    }

    /// Whether each node is held from moving and from turning.
    pub fn fixed(&self) -> Vec<bool> {
        self.nodes.fixed.clone()
    }

    pub(super) fn poses(&self) -> Nodes<'a> {
        Nodes {
            positions: &self.nodes.positions,
            rotations: &self.nodes.rotations,
        }
    }

    pub(super) fn skin(&self) -> Surface {
        let skin = &self.geometry.skin;
        Surface {
            vertices: arrays((0..skin.rest().len()).map(|at| skin.vertex(self.poses(), at))),
            triangles: skin.triangles().to_vec(),
        }
    }

    /// The displacement since time 0, and the velocity, of each vertex of the skin.
    pub(crate) fn skin_motion(&self) -> [Vec<DVec3>; 2] {
        let (skin, nodes) = (&self.geometry.skin, self.nodes);
        let (pose, positions) = &self.world.initial[self.index];
        let rotations = &vec![DQuat::from_mat3(&pose.rotation); positions.len()];
        let then = Nodes {
            positions,
            rotations,
        };
        let shift = |at| skin.vertex(self.poses(), at) - skin.vertex(then, at);
        let velocity = |at| {
            let parts = skin.weights(at).iter().map(|own| {
                let node = own.node as usize;
                let swing = nodes.angular_velocities[node].cross(nodes.rotations[node] * own.arm);
                own.weight * (nodes.velocities[node] + swing)
            });
            parts.sum::<DVec3>()
        };
        let vertices = || 0..skin.rest().len();
        [
            vertices().map(shift).collect(),
            vertices().map(velocity).collect(),
        ]
    }
}

impl<'a> Deref for SkeletonBody<'a> {
    type Target = Body<'a>;

    fn deref(&self) -> &Body<'a> {
        &self.body
    }
}

impl BodyMut<'_> {
    /// Turns each node of a skeleton at once, to a matrix that is given row by row.
    pub fn set_rotations(&mut self, rotations: &[[[f64; 3]; 3]]) -> Result<()> {
        let turn = |rows| {
            Ok(DQuat::from_mat3(
                &Pose::new([0.0; 3], rows).checked()?.rotation,
            ))
        };
        let turns = self.by_node("rotations", rotations, turn)?;
        self.on_nodes(Simulation::set_rotations, &turns)
    }

    /// Sets the spin of each node of a skeleton, rad/s.
    pub fn set_angular_velocities(&mut self, angular_velocities: &[[f64; 3]]) -> Result<()> {
        let spins = self.by_node("angular_velocities", angular_velocities, finite)?;
        self.on_nodes(Simulation::set_angular_velocities, &spins)
    }

    /// Sets a moment on each node of a skeleton, N m, which acts until it is set again.
    pub fn set_moments(&mut self, moments: &[[f64; 3]]) -> Result<()> {
        let moments = self.by_node("moments", moments, finite)?;
        self.on_nodes(Simulation::set_moments, &moments)
    }

    /// Fixes or frees each node of a skeleton. Fixing stops a node where it is.
    pub fn set_fixed(&mut self, fixed: &[bool]) -> Result<()> {
        let fixed = self.by_node("fixed", fixed, Ok)?;
        self.on_nodes(Simulation::set_fixed, &fixed)
    }

    pub(super) fn as_skeleton(&self) -> Option<SkeletonBody<'_>> {
        Body::new(self.world, self.index).as_skeleton()
    }

    /// A checked value for each node.
    pub(super) fn by_node<T: Copy, U>(
        &self,
        what: &str,
        rows: &[T],
        check: impl Fn(T) -> Result<U>,
    ) -> Result<Vec<U>> {
        let name = &self.model().name;
        let (needed, found) = (
            self.world.skeleton(name)?.geometry.centers.len(),
            rows.len(),
        );
        if found != needed {
            let message = format!("`{name}` has {needed} nodes, but there are {found} rows");
            return Err(Error::scene(message).under(what));
        }
        let checked = |(node, &row)| check(row).map_err(|error| error.in_item(node).under(what));
        rows.iter().enumerate().map(checked).collect()
    }

    pub(super) fn on_nodes<T: Sync>(
        &mut self,
        set: fn(&mut Simulation, usize, &[T]),
        values: &[T],
    ) -> Result<()> {
        self.change(|simulation, body| {
            set(simulation, body, values);
            Ok(())
        })
    }
}

/// `rows`, with a new value for one node.
pub(super) fn with_node(
    what: &str,
    node: usize,
    value: [f64; 3],
    mut rows: Vec<[f64; 3]>,
) -> Result<Vec<[f64; 3]>> {
    let last = rows.len() - 1;
    let missing = || Error::scene(format!("there is no node {node}; the last is {last}"));
    *rows.get_mut(node).ok_or_else(missing)? = finite(value).map_err(|e| e.under(what))?.into();
    Ok(rows)
}
