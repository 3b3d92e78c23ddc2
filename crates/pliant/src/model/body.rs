//! From a body's settings to its model and its definition.

use std::f64::consts::TAU;

use glam::DVec3;
use pliant_formats::states_unit;
use pliant_physics::{BodyDefinition, BodyKind, Placing, Pose, RigidShape, Track};

use super::solid::Discretization;
use super::{Geometry, Remarks, RigidGeometry, SolidGeometry, Source};
use crate::scene::{Body, BodySettings, ShapeKind};
use crate::wording::{exact, length};
use crate::{Animated, Element, Error, Integrator, Result, Scene, Shape, WorldSettings};

/// What never changes about a body.
#[derive(Debug)]
pub(crate) struct BodyModel {
    pub name: String,
    /// `"solid"` or `"rigid"`.
    pub section: &'static str,
    pub geometry: Geometry,
    pub is_collider: bool,
    /// Where the scene puts it, before any shift to the contact gap.
    pub pose: Pose,
    pub yield_strength: Option<f64>,
}

impl BodyModel {
    pub fn new(name: &str, body: &Body, scene: &Scene, remarks: &mut Remarks) -> Result<Self> {
        let placing = placing(body.shared());
        warn_of_degrees(&placing.rotation, remarks);
        let (is_collider, yield_strength) = match body {
            Body::Solid(solid) => (false, solid.made_of().strength()),
            Body::Rigid(rigid) => (rigid.is_collider(), None),
        };
        let is_loaded = scene.loads.iter().any(|(_, load)| load.body == name);
        let geometry = geometry(body, &scene.world, is_loaded, remarks)
            .map_err(|error| error.under("shape"))?;
        if let (Body::Solid(solid), Geometry::Solid(mesh)) = (body, &geometry)
            && solid.cell_size.is_some()
            && solid.element != Some(Element::Grid)
            && !mesh.is_filled()
        {
            let error = Error::scene("has no effect: the shape is made of tetrahedra already");
            let remedy = "leave it out; a generated shape has `cells` or a `resolution`";
            return Err(error.with_remedy(remedy).under("cell_size"));
        }
        Ok(Self {
            name: name.to_owned(),
            section: body.section(),
            geometry,
            is_collider,
            pose: placing.at(0.0),
            yield_strength,
        })
    }

    /// Refuses a body so far out that rounding would eat into its contact layer.
    pub fn check_precision(&self, thickness: f64) -> Result<()> {
        let reach = |&vertex: &DVec3| self.pose.apply(vertex).abs().max_element();
        let distance = self
            .geometry
            .vertices()
            .iter()
            .map(reach)
            .fold(0.0, f64::max);
        if distance * f64::EPSILON < 1e-4 * thickness {
            return Ok(());
        }
        let error = Error::scene(format!(
            "reaches {} from the origin, where numbers are too coarse for its thickness of {}",
            length(distance),
            length(thickness)
        ));
        Err(error.with_remedy("check `position` and `scale`, or raise `thickness`"))
    }

    pub fn definition(&self, settings: &BodySettings) -> Result<BodyDefinition> {
        let kind = match &self.geometry {
            Geometry::Solid(solid) => BodyKind::Solid(solid.nodes.clone()),
            &Geometry::Plane { normal } => BodyKind::Collider(RigidShape::Plane { normal }),
            Geometry::Rigid(rigid) if self.is_collider => {
                BodyKind::Collider(rigid.collision_shape())
            }
            Geometry::Rigid(rigid) => {
                let spread = (rigid.mass_properties()).map_err(|error| error.under("shape"))?;
                BodyKind::Rigid(rigid.collision_shape(), spread)
            }
        };
        Ok(BodyDefinition {
            kind,
            pose: self.pose,
            velocity: settings.velocity.unwrap_or_default().into(),
            angular_velocity: settings.angular_velocity.unwrap_or_default().into(),
            layer: Vec::new(),
            distance_field: None,
            frames: None,
        })
    }
}

pub(super) fn placing(settings: &BodySettings) -> Placing {
    Placing {
        position: Animated::track_or(&settings.position, DVec3::ZERO),
        rotation: Animated::track_or(&settings.rotation, DVec3::ZERO),
    }
}

fn geometry(
    body: &Body,
    world: &WorldSettings,
    is_loaded: bool,
    remarks: &mut Remarks,
) -> Result<Geometry> {
    let settings = body.shared();
    if settings.mesh_unit.is_some() && body.shape().file().is_some_and(states_unit) {
        remarks.warn("its file states its unit, so `mesh_unit` is ignored; use `scale`".into());
    }
    let scale = |shape: &Shape| {
        let unit = shape
            .file()
            .filter(|path| !states_unit(path))
            .and(settings.mesh_unit.or(world.mesh_unit));
        settings.scale.map_or(DVec3::ONE, |scale| scale.0.into()) * unit.unwrap_or(1.0)
    };
    match body {
        Body::Solid(solid) => {
            let mut source = Source::for_solid(&solid.shape)?;
            remarks.warnings.append(&mut source.warnings);
            let usual = match world.integrator {
                Some(Integrator::Static) => Element::Quadratic,
                _ => Element::Linear,
            };
            let how = Discretization {
                scale: scale(&solid.shape),
                element: solid.element.unwrap_or(usual),
                merge_distance: solid.merge_distance,
                cell_size: solid.cell_size.or(world.cell_size),
                is_loaded,
            };
            SolidGeometry::new(source, &how, remarks).map(Geometry::Solid)
        }
        Body::Rigid(rigid) => match &rigid.shape.0 {
            ShapeKind::Plane(plane) => {
                // Normals scale inversely to points.
                let normal = plane.normal.map_or(DVec3::Z, DVec3::from).normalize();
                let normal = (normal / scale(&rigid.shape)).normalize_or(normal);
                Ok(Geometry::Plane { normal })
            }
            _ => RigidGeometry::new(
                &rigid.shape,
                scale(&rigid.shape),
                rigid.merge_distance,
                remarks,
            )
            .map(Geometry::Rigid),
        },
    }
}

/// A whole number of radians beyond a full turn was almost surely meant as degrees.
fn warn_of_degrees(rotation: &Track<DVec3>, remarks: &mut Remarks) {
    let mut angles = rotation.keys().iter().flat_map(|key| key.1.to_array());
    if let Some(angle) = angles.find(|angle| angle.abs() > TAU && angle.fract() == 0.0) {
        let angle = exact(angle);
        remarks.warn(format!(
            "its rotation of {angle} is in radians; for degrees, write \"{angle} deg\""
        ));
    }
}
