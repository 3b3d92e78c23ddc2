//! Reading a body.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use glam::DVec3;
use pliant_physics::Simulation;

use super::{Energy, Pose, SkeletonBody, SolidBody, World};
use crate::Surface;
use crate::mesh::arrays;
use crate::model::{BodyModel, Geometry, compact, welded_means};

/// The kinds of body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyKind {
    /// A deformable solid.
    Solid,
    /// A rigid body that forces move.
    Rigid,
    /// A plane or a kinematic body.
    Collider,
    /// Spheres that are joined by elastic links.
    Skeleton,
}

impl BodyKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Solid => "solid",
            Self::Rigid => "rigid",
            Self::Collider => "collider",
            Self::Skeleton => "skeleton",
        }
    }
}

/// Any body of a [`World`], as it is now. Vectors are in world coordinates.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub(super) world: &'a World,
    pub(super) index: usize,
}

/// A rigid body or a collider. It also offers all that a [`Body`] does.
#[derive(Clone, Copy, Debug)]
pub struct RigidBody<'a>(Body<'a>);

impl<'a> Body<'a> {
    pub(super) fn new(world: &'a World, index: usize) -> Self {
        Self { world, index }
    }

    pub(crate) fn model(&self) -> &'a BodyModel {
        &self.world.model.bodies[self.index]
    }

    pub(super) fn simulation(&self) -> &'a Simulation {
        &self.world.simulation
    }

    /// Its name in the scene.
    pub fn name(&self) -> &'a str {
        &self.model().name
    }

    /// Which kind of body it is.
    pub fn kind(&self) -> BodyKind {
        match self.model().geometry {
            Geometry::Solid(_) => BodyKind::Solid,
            Geometry::Skeleton(_) => BodyKind::Skeleton,
            _ if self.model().is_collider => BodyKind::Collider,
            _ => BodyKind::Rigid,
        }
    }

    /// The same body, if it is a solid.
    pub fn as_solid(&self) -> Option<SolidBody<'a>> {
        match &self.model().geometry {
            Geometry::Solid(geometry) => Some(SolidBody::new(*self, geometry)),
            _ => None,
        }
    }

    /// The same body, if it is a rigid body or a collider.
    pub fn as_rigid(&self) -> Option<RigidBody<'a>> {
        matches!(self.kind(), BodyKind::Rigid | BodyKind::Collider).then_some(RigidBody(*self))
    }

    /// The same body, if it is a skeleton.
    pub fn as_skeleton(&self) -> Option<SkeletonBody<'a>> {
        let Geometry::Skeleton(geometry) = &self.model().geometry else {
            return None;
        };
        let nodes = self.simulation().nodes(self.index)?;
        Some(SkeletonBody {
            body: *self,
            geometry,
            nodes,
        })
    }

    /// Its mass, kg; 0 for a collider.
    pub fn mass(&self) -> f64 {
        self.simulation().mass(self.index)
    }

    /// Its centre of mass; a collider's origin.
    pub fn center_of_mass(&self) -> [f64; 3] {
        self.simulation().center_of_mass(self.index).into()
    }

    /// The velocity of its centre of mass, m/s.
    pub fn linear_velocity(&self) -> [f64; 3] {
        self.simulation().linear_velocity(self.index).into()
    }

    /// Its spin, rad/s. For a solid, that of the rigid motion with the same angular momentum.
    pub fn angular_velocity(&self) -> [f64; 3] {
        self.simulation().angular_velocity(self.index).into()
    }

    /// Its angular momentum about its centre of mass, kg m^2/s.
    pub fn angular_momentum(&self) -> [f64; 3] {
        self.simulation().angular_momentum(self.index).into()
    }

    /// Its energy.
    pub fn energy(&self) -> Energy {
        let energy = (self.world.pool).install(|| self.simulation().energy(self.index));
        Energy {
            kinetic: energy.kinetic,
            elastic: energy.elastic,
            potential: energy.potential,
        }
    }

    /// The force of contact and friction from all other bodies: the mean over the last step, N.
    pub fn contact_force(&self) -> [f64; 3] {
        self.simulation().contact_force(self.index, None).into()
    }

    /// The radius of its contact layer, m; where that is mapped, the greatest.
    pub fn thickness(&self) -> f64 {
        let parameters = &self.simulation().parameters().bodies[self.index];
        parameters.thickness.course.at(self.world.time())
    }

    /// Its own axes. A solid's stay where they were put, while its vertices move.
    pub fn frame(&self) -> Pose {
        Pose::of(self.pose())
    }

    /// One position for each vertex of its shape, in the shape's order; for a solid, of its
    /// [`mesh`](SolidBody::mesh); for a skeleton, each node. A plane has none.
    pub fn positions(&self) -> Vec<[f64; 3]> {
        if let Some(skeleton) = self.as_skeleton() {
            return arrays(skeleton.nodes.positions.iter().copied());
        }
        match self.as_solid() {
            Some(solid) => arrays(solid.placed(self.simulation().positions(self.index))),
            None => arrays(self.carried(&self.shape_at(self.world.time()))),
        }
    }

    /// The velocity of each of [`positions`](Self::positions), m/s.
    pub fn velocities(&self) -> Vec<[f64; 3]> {
        if let Some(skeleton) = self.as_skeleton() {
            return arrays(skeleton.nodes.velocities.iter().copied());
        }
        let simulation = self.simulation();
        if let Some(solid) = self.as_solid() {
            let velocities = simulation.velocities(self.index);
            return solid.by_vertex(velocities);
        }
        arrays(self.vertex_velocities())
    }

    /// The triangles that bound it. A plane has none, and a true sphere's lie just inside it.
    ///
    /// A solid that was given as a surface has that surface. A quadratic face is four triangles.
    /// A skeleton's is its skin.
    pub fn surface(&self) -> Surface {
        let (vertices, triangles) = match &self.model().geometry {
            Geometry::Solid(solid) => {
                let nodes = self.simulation().positions(self.index);
                let vertices = SolidBody::new(*self, solid).on_surface(nodes, |point| point);
                (vertices, compact(&solid.nodes.triangles).1)
            }
            Geometry::Rigid(rigid) => (
                match self.model().frames {
                    None => arrays(self.carried(rigid.surface.vertices())),
                    Some(_) => {
                        let shape = self.shape_at(self.world.time());
                        arrays(self.carried(&welded_means(&rigid.index, &shape)))
                    }
                },
                rigid.surface.triangles().to_vec(),
            ),
            Geometry::Skeleton(_) => {
                return self.as_skeleton().map(|own| own.skin()).unwrap_or_default();
            }
            Geometry::Plane { .. } => return Surface::default(),
        };
        Surface {
            vertices,
            triangles,
        }
    }

    /// The velocity of each vertex of a rigid body's [`surface`](Self::surface).
    pub(crate) fn rigid_surface_velocities(&self) -> Vec<DVec3> {
        match (&self.model().geometry, &self.model().frames) {
            (Geometry::Rigid(own), None) => {
                self.carried_velocities(own.surface.vertices()).collect()
            }
            (Geometry::Rigid(own), _) => welded_means(&own.index, &self.vertex_velocities()),
            _ => Vec::new(),
        }
    }

    /// A rigid body's given vertices at a time, in its own coordinates.
    fn shape_at(&self, time: f64) -> Cow<'a, [DVec3]> {
        match &self.model().frames {
            Some(frames) => frames.at(time).collect(),
            None => self.model().geometry.vertices().into(),
        }
    }

    /// Their velocities. What frames add is the mean over the last step.
    fn vertex_velocities(&self) -> Vec<DVec3> {
        let (time, step) = (self.world.time(), self.world.time_step());
        let (now, before) = (self.shape_at(time), self.shape_at((time - step).max(0.0)));
        let turn = self.pose().rotation;
        let own = (now.iter().zip(&*before)).map(|(now, before)| turn * (now - before) / step);
        (self.carried_velocities(&now).zip(own))
            .map(|(carried, own)| carried + own)
            .collect()
    }

    pub(crate) fn pose(&self) -> pliant_physics::Pose {
        self.simulation().pose(self.index)
    }

    /// Where the frame carries points that are given in its own coordinates.
    pub(crate) fn carried(&self, points: &[DVec3]) -> impl Iterator<Item = DVec3> {
        let pose = self.pose();
        points.iter().map(move |&point| pose.apply(point))
    }

    /// The velocities of such points, on a rigid body.
    pub(crate) fn carried_velocities(&self, points: &[DVec3]) -> impl Iterator<Item = DVec3> {
        let center = DVec3::from(self.center_of_mass());
        let linear = DVec3::from(self.linear_velocity());
        let angular = DVec3::from(self.angular_velocity());
        (self.carried(points)).map(move |point| linear + angular.cross(point - center))
    }
}

impl fmt::Debug for Body<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}({:?})", self.kind(), self.name())
    }
}

impl RigidBody<'_> {
    /// Where the origin of its shape is.
    pub fn position(&self) -> [f64; 3] {
        self.frame().position
    }

    /// Its rotation matrix, row by row.
    pub fn rotation(&self) -> [[f64; 3]; 3] {
        self.frame().rotation
    }
}

impl<'a> Deref for RigidBody<'a> {
    type Target = Body<'a>;

    fn deref(&self) -> &Body<'a> {
        &self.0
    }
}
