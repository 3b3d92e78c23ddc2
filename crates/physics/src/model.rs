//! What never changes in a run: topology and rest shapes.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_collide::{Shape, Surface};
use pliant_linear::{factor_cost, minimum_degree, nested_dissection};

use crate::elasticity::Tetrahedra;
use crate::{
    BodyKind, LoadDefinition, MassProperties, Parameters, PinDefinition, RigidShape,
    SliderDefinition, SolidMesh,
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
pub(crate) struct Solid {
    pub elements: Tetrahedra,
    /// Rest positions about the centre of mass, in the body's own axes.
    pub arms: Vec<DVec3>,
    /// A quarter of the volume of each element at a vertex.
    pub vertex_volumes: Vec<f64>,
    pub volume: f64,
    /// Each vertex's elastic stiffness with its neighbours held, for a modulus of 1 Pa: a length.
    pub vertex_stiffness: Vec<f64>,
    /// The geometric mean of that over the surface.
    pub surface_stiffness: f64,
    /// The side of a cube of the mean volume of a vertex.
    pub spacing: f64,
    /// The root of the mean square distance of its mass from its centre.
    pub radius: f64,
    /// The order in which a Cholesky factor takes the vertices.
    pub order: Vec<u32>,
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
            (Kind::Solid(solid), Some(material), _) => solid.volume * material.density.at(time),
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
                let surface = Surface::new(mesh.vertices, mesh.triangles, true);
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

impl Solid {
    fn new(mesh: &SolidMesh) -> Self {
        let elements = Tetrahedra::new(&mesh.vertices, &mesh.tets);
        let mut vertex_volumes = vec![0.0; mesh.vertices.len()];
        let mut vertex_stiffness = vertex_volumes.clone();
        for (tet, &volume) in mesh.tets.iter().zip(elements.volumes()) {
            for corner in 0..4 {
                let [a, b, c] = [1, 2, 3].map(|k| mesh.vertices[tet[(corner + k) % 4] as usize]);
                // Volume times the square of the shape function's gradient.
                let stiffness = (b - a).cross(c - a).length_squared() / (36.0 * volume);
                vertex_stiffness[tet[corner] as usize] += stiffness;
                vertex_volumes[tet[corner] as usize] += 0.25 * volume;
            }
        }
        let volume: f64 = vertex_volumes.iter().sum();
        let moments = mesh.vertices.iter().zip(&vertex_volumes);
        let center = moments.map(|(&x, &share)| x * share).sum::<DVec3>() / volume;
        let corners = mesh.triangles.as_flattened();
        let logarithms = corners.iter().map(|&v| vertex_stiffness[v as usize].ln());
        let surface_stiffness = (logarithms.sum::<f64>() / corners.len() as f64).exp();
        let pattern = elements.pattern();
        let (first, second) = (minimum_degree(pattern), nested_dissection(pattern));
        let first_wins = factor_cost(pattern, &first) < factor_cost(pattern, &second);
        let arms: Vec<DVec3> = mesh.vertices.iter().map(|&x| x - center).collect();
        let squares = arms
            .iter()
            .zip(&vertex_volumes)
            .map(|(arm, share)| arm.length_squared() * share);
        Self {
            radius: (squares.sum::<f64>() / volume).sqrt(),
            arms,
            spacing: (volume / mesh.vertices.len() as f64).cbrt(),
            order: if first_wins { first } else { second },
            elements,
            vertex_volumes,
            volume,
            vertex_stiffness,
            surface_stiffness,
        }
    }
}
