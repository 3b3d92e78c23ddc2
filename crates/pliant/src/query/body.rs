//! A body of a contact query: its settings, its shape and where it is.

use glam::{DAffine3, DVec3};
use pliant_collide::{self as collide, Path, Placement, Surface};
use pliant_physics::{self as physics, RigidShape};

use crate::model::{BodyModel, Geometry, Remarks};
use crate::scene::Body;
use crate::vocabulary::{Dimension, Rule, Setting, settings};
use crate::{Error, Result, Rigid, Scale, Scene, Shape, Value};

settings! {
    /// A body of a [`ContactQuery`](crate::ContactQuery).
    pub struct QueryBody, checked by check_together;
    required {
        /// Its shape, as in a scene. Of tetrahedra, the boundary is used.
        shape: Shape = Rule::PLAIN,
        /// The radius of the contact layer on each side of the surface.
        thickness: f64 = Rule::positive(Dimension::LENGTH),
    }
    optional {
        /// The length of one unit in the shape's file. Default: 1 m.
        mesh_unit: f64 = Rule::positive(Dimension::LENGTH).or_bare_unit(),
        /// A factor on the shape, or one for each of its own axes. Default: 1.
        scale: Scale = Rule::PLAIN.above(0.0),
        /// Angles about the fixed x, then y, then z axes, after scaling. Default: none.
        rotation: [f64; 3] = Rule::of(Dimension::ANGLE),
        /// Where the shape's origin is put. Default: the origin.
        position: [f64; 3] = Rule::of(Dimension::LENGTH),
        /// Vertices closer than this, after scaling, are welded; 0 welds only those in one place.
        /// Default: 1e-6, or a millionth of the diagonal if that is less.
        merge_distance: f64 = Rule::of(Dimension::LENGTH).at_least(0.0),
        /// Whether it is moved by its vertices, and not by a pose. Default: false.
        deforms: bool = Rule::PLAIN,
        /// Whether a body that deforms meets itself. Default: true.
        self_contact: bool = Rule::PLAIN,
        /// Makes it a collider. Two colliders never meet. A plane always is one. Default: false.
        kinematic: bool = Rule::PLAIN,
        /// The cell size of a signed distance field by which a closed rigid mesh collides instead.
        /// That is approximate, and guarantees nothing. Default: none.
        distance_field: f64 = Rule::positive(Dimension::LENGTH),
    }
    reserved []
}

impl QueryBody {
    fn check_together(&self) -> Result<()> {
        if self.shape.is_plane() && self.deforms == Some(true) {
            let error = Error::scene("a plane has no vertices to move");
            return Err(error.with_remedy("use a mesh").under("deforms"));
        }
        if self.self_contact == Some(true) && self.deforms != Some(true) {
            let error = Error::scene("a rigid body cannot meet itself");
            return Err(error
                .with_remedy("set `deforms`, or leave this out")
                .under("self_contact"));
        }
        Ok(())
    }

    /// The body of a scene that has the same shape in the same place.
    fn in_scene(&self) -> Body {
        let mut rigid = Rigid::new(self.shape.clone())
            .position(self.position.unwrap_or_default())
            .rotation(self.rotation.unwrap_or_default());
        (rigid.shared.mesh_unit, rigid.shared.scale) = (self.mesh_unit, self.scale);
        (rigid.merge_distance, rigid.kinematic) = (self.merge_distance, self.kinematic);
        Body::Rigid(rigid.into())
    }
}

impl TryFrom<&Value> for QueryBody {
    type Error = Error;

    /// Reads a table of its keys, in which a quantity may be a string with its unit.
    fn try_from(table: &Value) -> Result<Self> {
        Self::read_checked(table, &Rule::PLAIN)
    }
}

/// Where a body is.
#[derive(Clone, Debug)]
pub(super) enum Whereabouts {
    Pose(physics::Pose),
    /// One for each given vertex.
    Vertices(Vec<DVec3>),
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub name: String,
    pub shape: collide::Shape,
    pub thickness: f64,
    pub is_collider: bool,
    pub meets_itself: bool,
    /// The vertices in the user's order, in its own coordinates.
    pub given: Vec<DVec3>,
    /// For each point of the shape, the first given vertex that was welded into it.
    pub sources: Vec<u32>,
    pub whereabouts: Whereabouts,
    pub placement: Placement,
    /// The bodies that it never meets.
    pub ignored: Vec<usize>,
}

impl Member {
    pub fn new(name: &str, body: &QueryBody, remarks: &mut Remarks) -> Result<Self> {
        body.check(&Rule::PLAIN)?;
        let (mut model, _) = BodyModel::new(name, &body.in_scene(), &Scene::default(), remarks)?;
        model.check_precision(body.thickness)?;
        let deforms = body.deforms == Some(true);
        if let (true, Geometry::Rigid(rigid)) = (deforms, &mut model.geometry) {
            rigid.radius = None;
        }
        if let Some(cell) = body.distance_field {
            model.check_field(cell, deforms, remarks)?;
        }
        let (shape, index) = match &model.geometry {
            Geometry::Rigid(rigid) => (rigid.collision_shape(), &rigid.index[..]),
            &Geometry::Plane { normal } => (RigidShape::Plane { normal }, &[][..]),
            Geometry::Solid(_) | Geometry::Skeleton(_) => {
                return Err(Error::mesh("expected a surface"));
            }
        };
        let shape = collision_shape(shape, deforms, body.distance_field);
        let mut sources = vec![0; shape.surface().map_or(0, |surface| surface.rest().len())];
        for (vertex, point) in index.iter().enumerate().rev() {
            if let Some(source) = point.and_then(|point| sources.get_mut(point as usize)) {
                *source = vertex as u32;
            }
        }
        let given = model.geometry.vertices().to_vec();
        let whereabouts = match deforms {
            true => Whereabouts::Vertices(given.iter().map(|&own| model.pose.apply(own)).collect()),
            false => Whereabouts::Pose(model.pose),
        };
        let mut member = Self {
            name: name.to_owned(),
            shape,
            thickness: body.thickness,
            is_collider: model.is_collider,
            meets_itself: deforms && body.self_contact.unwrap_or(true),
            given,
            sources,
            whereabouts: Whereabouts::Pose(model.pose),
            placement: Placement::default(),
            ignored: Vec::new(),
        };
        member.put(whereabouts);
        Ok(member)
    }

    pub fn put(&mut self, whereabouts: Whereabouts) {
        let mut placement = std::mem::take(&mut self.placement);
        self.place(&whereabouts, &mut placement);
        (self.placement, self.whereabouts) = (placement, whereabouts);
    }

    pub fn place(&self, whereabouts: &Whereabouts, placement: &mut Placement) {
        match whereabouts {
            Whereabouts::Pose(pose) => {
                placement.set_frame(DAffine3::from_mat3_translation(
                    pose.rotation,
                    pose.position,
                ));
            }
            Whereabouts::Vertices(vertices) => {
                let points = self.sources.iter().map(|&source| vertices[source as usize]);
                placement.set_points(&self.shape, points);
            }
        }
    }

    pub fn has_field(&self) -> bool {
        self.shape.surface().is_some_and(Surface::has_field)
    }

    pub fn still(&self) -> Path<'_> {
        Path::still(&self.shape, &self.placement)
    }
}

fn collision_shape(shape: RigidShape, deforms: bool, field: Option<f64>) -> collide::Shape {
    match shape {
        RigidShape::Mesh {
            vertices,
            triangles,
            closed,
        } => {
            let surface = Surface::new(vertices, triangles, closed);
            collide::Shape::Mesh(Box::new(match (deforms, field) {
                (true, _) => surface,
                (false, None) => surface.into_rigid(),
                (false, Some(cell)) => surface.into_rigid().with_field(cell),
            }))
        }
        RigidShape::Sphere { radius } => collide::Shape::Sphere { radius },
        RigidShape::Plane { normal } => collide::Shape::Plane { normal },
    }
}
