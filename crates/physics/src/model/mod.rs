//! What never changes in a run: topology and rest shapes.

mod mass;
mod skin;
mod solid;

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_collide::{Shape, Surface};

pub(crate) use mass::Mass;
pub(crate) use skin::blend;
pub(crate) use solid::Solid;

use crate::{
    BodyKind, LoadDefinition, MassProperties, Parameters, PinDefinition, RigidShape,
    SliderDefinition,
};

#[derive(Debug)]
pub(crate) struct Model {
    pub bodies: Vec<Body>,
    pub pins: Vec<Pin>,
    pub loads: Vec<LoadDefinition>,
    pub sliders: Vec<Slider>,
}

#[derive(Debug)]
pub(crate) struct Body {
    pub shape: Arc<Shape>,
    pub kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Solid(Arc<Solid>),
    Rigid(MassProperties),
    Collider,
}

#[derive(Debug)]
pub(crate) struct Pin {
    pub definition: PinDefinition,
    /// Where the held vertices or points start, in the world.
    pub homes: Vec<DVec3>,
}

#[derive(Debug)]
pub(crate) struct Slider {
    pub definition: SliderDefinition,
    /// Where the centre of mass starts.
    pub home: DVec3,
    pub rotation: DMat3,
}

impl Model {
    /// A body's mass at a time; 0 for a collider.
    pub fn mass(&self, parameters: &Parameters, body: usize, time: f64) -> f64 {
        let settings = &parameters.bodies[body];
        match (&self.bodies[body].kind, &settings.material, &settings.mass) {
            (Kind::Solid(solid), Some(material), _) => {
                solid.mass.volume * material.density.at(time)
            }
            (Kind::Rigid(_), _, Some(mass)) => mass.at(time),
            _ => 0.0,
        }
    }

    /// The pins that hold a body at a time, each after its index.
    pub fn pins_on(
        &self,
        parameters: &Parameters,
        body: usize,
        time: f64,
    ) -> impl Iterator<Item = (usize, &Pin)> {
        let pins = self.pins.iter().enumerate();
        pins.filter(move |(index, pin)| {
            pin.definition.body == body && parameters.pins[*index].enabled.at(time)
        })
    }

    pub fn slider_of(&self, body: usize) -> Option<usize> {
        self.sliders
            .iter()
            .position(|slider| slider.definition.body == body)
    }
}

impl Pin {
    /// 1 on each held axis, and 0 on the others.
    pub fn axes(&self) -> DVec3 {
        DVec3::from_array(self.definition.axes.map(f64::from))
    }
}

impl Body {
    pub fn new(kind: BodyKind) -> Self {
        let (shape, kind) = match kind {
            BodyKind::Solid(mesh) => {
                let solid = Arc::new(Solid::new(&mesh));
                let surface = Surface::new(
                    solid.surface_points(|node| mesh.vertices[node]).collect(),
                    mesh.triangles,
                    mesh.closed,
                );
                (Shape::Mesh(Box::new(surface)), Kind::Solid(solid))
            }
            BodyKind::Rigid(shape, mass) => (rigid_shape(shape), Kind::Rigid(mass)),
            BodyKind::Collider(shape) => (rigid_shape(shape), Kind::Collider),
        };
        Self {
            shape: Arc::new(shape),
            kind,
        }
    }

    pub fn is_collider(&self) -> bool {
        matches!(self.kind, Kind::Collider)
    }

    pub fn solid(&self) -> Option<&Arc<Solid>> {
        match &self.kind {
            Kind::Solid(solid) => Some(solid),
            _ => None,
        }
    }

    /// The point of a rigid body, in its own coordinates, whose position is tracked.
    pub fn center(&self) -> DVec3 {
        match &self.kind {
            Kind::Rigid(mass) => mass.center,
            _ => DVec3::ZERO,
        }
    }

    /// The diagonal of its box at rest; infinite for a plane.
    pub fn size(&self) -> f64 {
        let bounds = self.shape.rest_bounds();
        bounds.map_or(f64::INFINITY, |bounds| bounds.extents().length())
    }
}

fn rigid_shape(shape: RigidShape) -> Shape {
    match shape {
        RigidShape::Mesh {
            vertices,
            triangles,
            closed,
        } => Shape::Mesh(Box::new(
            Surface::new(vertices, triangles, closed).into_rigid(),
        )),
        RigidShape::Sphere { radius } => Shape::Sphere { radius },
        RigidShape::Plane { normal } => Shape::Plane { normal },
    }
}
