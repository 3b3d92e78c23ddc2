//! Moving and pushing a body between steps.

use glam::DVec3;
use pliant_physics::{SetError, Simulation};

use super::{Pose, World, messages, run_on};
use crate::model::{BodyModel, Geometry, SolidGeometry};
use crate::{Error, Result};

/// A body of a [`World`], to be moved or pushed. A refused change leaves the world as it was.
///
/// Lists have one entry for each of the body's [`positions`](super::Body::positions), in world
/// coordinates. Welded vertices take the mean of their positions or velocities.
#[derive(Debug)]
pub struct BodyMut<'a> {
    world: &'a mut World,
    index: usize,
}

impl<'a> BodyMut<'a> {
    pub(super) fn new(world: &'a mut World, index: usize) -> Self {
        Self { world, index }
    }

    /// Sets a solid or a rigid body moving rigidly: its centre of mass at `linear`, m/s, and
    /// turning about that at `angular`, rad/s.
    pub fn set_rigid_velocity(&mut self, linear: [f64; 3], angular: [f64; 3]) -> Result<()> {
        if self.model().is_collider {
            let error = Error::scene(format!("`{}` is kinematic", self.model().name));
            return Err(error.with_remedy("move it by setting its `position` and `rotation`"));
        }
        let linear = finite(linear).map_err(|error| error.under("linear"))?;
        let angular = finite(angular).map_err(|error| error.under("angular"))?;
        self.change(|simulation, body| {
            simulation.set_rigid_velocity(body, linear, angular);
            Ok(())
        })
    }

    /// Puts a rigid body or a collider somewhere at once, unless surfaces would cross there.
    ///
    /// A collider stays there: any keys of its `position` and `rotation` are dropped.
    pub fn set_pose(&mut self, pose: Pose) -> Result<()> {
        if self.solid().is_ok() {
            return Err(messages::not_rigid(&self.model().name));
        }
        let pose = pose.checked()?;
        self.change(|simulation, body| simulation.set_pose(body, pose))
    }

    /// Moves a solid's vertices at once, unless surfaces would cross. Velocities are kept. If over
    /// a tenth of the elements are then inside out, the next step starts from the rest shape.
    pub fn set_positions(&mut self, positions: &[[f64; 3]]) -> Result<()> {
        let positions = self.means("positions", positions)?;
        self.change(|simulation, body| simulation.set_positions(body, &positions))
    }

    /// Sets the velocities of a solid's vertices, m/s.
    pub fn set_velocities(&mut self, velocities: &[[f64; 3]]) -> Result<()> {
        let velocities = self.means("velocities", velocities)?;
        self.change(|simulation, body| {
            simulation.set_velocities(body, &velocities);
            Ok(())
        })
    }

    /// Sets a force on each of a solid's vertices, N, which acts until it is set again.
    pub fn set_forces(&mut self, forces: &[[f64; 3]]) -> Result<()> {
        let sums = self.sums("forces", forces)?;
        let mut given = self.solid()?.node_of.iter().zip(forces);
        if let Some(vertex) = given.position(|(node, force)| node.is_none() && *force != [0.0; 3]) {
            let error = Error::scene("this vertex is in no tetrahedron, and can take no force");
            return Err(error.in_item(vertex).under("forces"));
        }
        let forces: Vec<DVec3> = sums.iter().map(|sum| sum.0).collect();
        self.change(|simulation, body| {
            simulation.set_forces(body, &forces);
            Ok(())
        })
    }

    fn model(&self) -> &BodyModel {
        &self.world.model.bodies[self.index]
    }

    fn solid(&self) -> Result<&SolidGeometry> {
        match &self.model().geometry {
            Geometry::Solid(solid) => Ok(solid),
            _ => Err(messages::not_solid(&self.model().name)),
        }
    }

    /// For each node, the sum and the number of the rows of its vertices.
    fn sums(&self, what: &str, rows: &[[f64; 3]]) -> Result<Vec<(DVec3, f64)>> {
        let solid = self.solid()?;
        if rows.len() != solid.node_of.len() {
            let (name, needed) = (&self.model().name, solid.node_of.len());
            let found = rows.len();
            let message = format!("`{name}` has {needed} vertices, but there are {found} rows");
            return Err(Error::scene(message).under(what));
        }
        let mut sums = vec![(DVec3::ZERO, 0.0); solid.nodes.vertices.len()];
        for (vertex, (&row, node)) in rows.iter().zip(&solid.node_of).enumerate() {
            let row = finite(row).map_err(|error| error.in_item(vertex).under(what))?;
            if let Some(node) = node {
                let (sum, count) = &mut sums[*node as usize];
                (*sum, *count) = (*sum + row, *count + 1.0);
            }
        }
        Ok(sums)
    }

    fn means(&self, what: &str, rows: &[[f64; 3]]) -> Result<Vec<DVec3>> {
        let sums = self.sums(what, rows)?;
        Ok(sums.iter().map(|&(sum, count)| sum / count).collect())
    }

    fn change(
        &mut self,
        change: impl FnOnce(&mut Simulation, usize) -> Result<(), SetError> + Send,
    ) -> Result<()> {
        let (world, body) = (&mut *self.world, self.index);
        run_on(&world.pool, || {
            change(&mut world.simulation, body).map_err(|error| messages::set(&world.model, error))
        })
    }
}

fn finite(vector: [f64; 3]) -> Result<DVec3> {
    match DVec3::from(vector).is_finite() {
        true => Ok(vector.into()),
        false => Err(Error::scene(format!(
            "expected finite numbers, found {vector:?}"
        ))),
    }
}
