//! Moving and pushing a body between steps.

use glam::DVec3;
use pliant_physics::{SetError, Simulation};

use super::skeleton::with_node;
use super::{Body, Pose, SolidBody, World, messages, run_on};
use crate::model::{BodyModel, Carrier, Geometry, SolidGeometry};
use crate::{Error, Result};

/// A body of a [`World`], to be moved or pushed. A refused change leaves the world as it was.
///
/// Lists have one entry for each of the body's [`positions`](Body::positions), in world
/// coordinates. Welded vertices take the mean of their positions or velocities. On quadratic
/// elements, an edge that has no vertex of its own at its middle is made straight if an end changes.
/// A grid over given tetrahedra takes the smoothest values that fit the list best.
/// What is said of a solid's vertices holds for a skeleton's nodes too.
#[derive(Debug)]
pub struct BodyMut<'a> {
    pub(super) world: &'a mut World,
    pub(super) index: usize,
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

    /// Puts its frame somewhere at once, unless surfaces would cross there.
    ///
    /// A solid's vertices go along, and keep their local positions. A collider stays there: any
    /// keys of its `position` and `rotation` are dropped.
    pub fn set_pose(&mut self, pose: Pose) -> Result<()> {
        let pose = pose.checked()?;
        let thickness = Body::new(self.world, self.index).thickness();
        (self.model().check_precision_at(pose, thickness))
            .map_err(|error| error.under("position"))?;
        self.change(|simulation, body| simulation.set_pose(body, pose))
    }

    /// Moves a solid's vertices at once, unless surfaces would cross. Velocities are kept. If over
    /// a tenth of the elements are then inside out, the next step starts from the rest shape.
    pub fn set_positions(&mut self, positions: &[[f64; 3]]) -> Result<()> {
        let now = self.world.simulation.positions(self.index);
        let positions = self.at_nodes("positions", positions, now)?;
        self.change(|simulation, body| simulation.set_positions(body, &positions))
    }

    /// Sets the velocities of a solid's vertices, m/s.
    pub fn set_velocities(&mut self, velocities: &[[f64; 3]]) -> Result<()> {
        let now = self.world.simulation.velocities(self.index);
        let velocities = self.at_nodes("velocities", velocities, now)?;
        self.change(|simulation, body| {
            simulation.set_velocities(body, &velocities);
            Ok(())
        })
    }

    /// Sets a force on each of a solid's vertices, N, which acts until it is set again.
    pub fn set_forces(&mut self, forces: &[[f64; 3]]) -> Result<()> {
        if self.as_skeleton().is_some() {
            let forces = self.by_node("forces", forces, finite)?;
            return self.on_nodes(Simulation::set_forces, &forces);
        }
        let solid = self.check_rows("forces", forces)?;
        let mut sums = vec![DVec3::ZERO; solid.nodes.vertices.len()];
        for (vertex, &force) in forces.iter().enumerate() {
            let nodes = solid.weights_of(vertex);
            if nodes.is_empty() && force != [0.0; 3] {
                let error = Error::scene("this vertex is in no tetrahedron, and can take no force");
                return Err(error.in_item(vertex).under("forces"));
            }
            for (node, weight) in nodes {
                sums[node as usize] += DVec3::from(force) * weight;
            }
        }
        self.change(|simulation, body| {
            simulation.set_forces(body, &sums);
            Ok(())
        })?;
        forces.clone_into(&mut self.world.forces[self.index]);
        Ok(())
    }

    /// Moves one vertex of a solid, and any that are welded to it, unless surfaces would cross.
    pub fn set_vertex_position(&mut self, vertex: usize, position: [f64; 3]) -> Result<()> {
        let rows = self.with_row(
            "position",
            vertex,
            position,
            Body::new(self.world, self.index).positions(),
        )?;
        self.set_positions(&rows)
    }

    /// Sets the velocity of one vertex of a solid, and of any that are welded to it, m/s.
    pub fn set_vertex_velocity(&mut self, vertex: usize, velocity: [f64; 3]) -> Result<()> {
        let rows = self.with_row(
            "velocity",
            vertex,
            velocity,
            Body::new(self.world, self.index).velocities(),
        )?;
        self.set_velocities(&rows)
    }

    /// Sets the force on one vertex of a solid, N, which acts until it is set again.
    pub fn set_vertex_force(&mut self, vertex: usize, force: [f64; 3]) -> Result<()> {
        if let Some(skeleton) = self.as_skeleton() {
            let rows = with_node("force", vertex, force, skeleton.forces())?;
            return self.set_forces(&rows);
        }
        let solid = self.read()?;
        solid.check_vertex(vertex)?;
        let mut rows = solid.forces();
        rows[vertex] = finite(force).map_err(|error| error.under("force"))?.into();
        self.set_forces(&rows)
    }

    fn read(&self) -> Result<SolidBody<'_>> {
        self.world.solid(&self.model().name)
    }

    /// `rows`, with a new value for the node of one vertex.
    fn with_row(
        &self,
        what: &str,
        vertex: usize,
        value: [f64; 3],
        mut rows: Vec<[f64; 3]>,
    ) -> Result<Vec<[f64; 3]>> {
        if self.as_skeleton().is_some() {
            return with_node(what, vertex, value, rows);
        }
        finite(value).map_err(|error| error.under(what))?;
        self.read()?.check_vertex(vertex)?;
        let carriers = &self.solid()?.carriers;
        let reason = match carriers[vertex] {
            Carrier::Edge(_) => "follows the ends of its edge, since the elements are linear",
            Carrier::Nothing => "is in no tetrahedron",
            Carrier::Skin(_) if self.solid()?.exterior.index[vertex].is_none() => {
                "is on an edge, and follows the grid"
            }
            own @ (Carrier::Node(_) | Carrier::Skin(_)) => {
                let welded = rows.iter_mut().zip(carriers).filter(|row| *row.1 == own);
                welded.for_each(|(row, _)| *row = value);
                return Ok(rows);
            }
        };
        Err(Error::scene(format!(
            "cannot set the {what} of vertex {vertex}, which {reason}"
        )))
    }

    pub(super) fn model(&self) -> &BodyModel {
        &self.world.model.bodies[self.index]
    }

    fn solid(&self) -> Result<&SolidGeometry> {
        match &self.model().geometry {
            Geometry::Solid(solid) => Ok(solid),
            _ => Err(messages::not_a("solid", self.model())),
        }
    }

    fn check_rows(&self, what: &str, rows: &[[f64; 3]]) -> Result<&SolidGeometry> {
        let solid = self.solid()?;
        if rows.len() != solid.carriers.len() {
            let (name, needed) = (&self.model().name, solid.carriers.len());
            let found = rows.len();
            let message = format!("`{name}` has {needed} vertices, but there are {found} rows");
            return Err(Error::scene(message).under(what));
        }
        for (vertex, &row) in rows.iter().enumerate() {
            finite(row).map_err(|error| error.in_item(vertex).under(what))?;
        }
        Ok(solid)
    }

    /// The value at each node, from a row for each vertex.
    fn at_nodes(&self, what: &str, rows: &[[f64; 3]], now: &[DVec3]) -> Result<Vec<DVec3>> {
        if self.as_skeleton().is_some() {
            return self.by_node(what, rows, finite);
        }
        let solid = self.check_rows(what, rows)?;
        if let Some(grid) = solid.nodes.grid.as_ref().filter(|_| !solid.is_filled()) {
            return Ok(solid.fitted(grid, rows, now));
        }
        let (mut values, mut counts) = (now.to_vec(), vec![0_u32; now.len()]);
        for (carrier, &row) in solid.carriers.iter().zip(rows) {
            if let &Carrier::Node(node) = carrier {
                let (mean, count) = (&mut values[node as usize], &mut counts[node as usize]);
                *count += 1;
                *mean = match *count {
                    1 => row.into(),
                    count => *mean + (DVec3::from(row) - *mean) / f64::from(count),
                };
            }
        }
        for (node, [a, b]) in solid.mid_nodes() {
            if counts[node] == 0 && [values[a], values[b]] != [now[a], now[b]] {
                values[node] = values[a].midpoint(values[b]);
            }
        }
        Ok(values)
    }

    pub(super) fn change(
        &mut self,
        change: impl FnOnce(&mut Simulation, usize) -> Result<(), SetError> + Send,
    ) -> Result<()> {
        let (world, body) = (&mut *self.world, self.index);
        world.forget_measures();
        run_on(&world.pool, || {
            change(&mut world.simulation, body).map_err(|error| messages::set(&world.model, error))
        })
    }
}

pub(super) fn finite(vector: [f64; 3]) -> Result<DVec3> {
    match DVec3::from(vector).abs().cmple(DVec3::splat(1e30)).all() {
        true => Ok(vector.into()),
        false => Err(Error::scene(format!(
            "expected finite numbers within 1e30 of 0, found {vector:?}"
        ))),
    }
}
