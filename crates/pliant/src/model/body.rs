//! From a body's settings to its model and its definition.

use std::path::{Path, PathBuf};

use glam::DVec3;
use pliant_formats::states_unit;
use pliant_physics::{BodyDefinition, BodyKind, Frames, Placing, Pose, PullDefinition, RigidShape};

use super::animation::{self, Scaling};
use super::driven::DrivenMesh;
use super::pull::{Flesh, PullModel};
use super::solid::Discretization;
use super::{Canvas, Geometry, Remarks, RigidGeometry, SkeletonGeometry, SolidGeometry, Source};
use crate::scene::{Body, BodySettings, ShapeKind};
use crate::wording::length;
use crate::{
    Animated, Element, Error, Integrator, Multigrid, Result, Scene, Shape, Solid, WorldSettings,
};

/// What never changes about a body.
#[derive(Debug)]
pub(crate) struct BodyModel {
    pub name: String,
    /// `"solid"`, `"rigid"` or `"skeleton"`.
    pub section: &'static str,
    pub geometry: Geometry,
    pub is_collider: bool,
    /// Where the scene puts it, before any shift to the contact gap.
    pub pose: Pose,
    /// The length of one unit in its files and its caches, m.
    pub mesh_unit: f64,
    pub yield_strength: Option<f64>,
    pub is_shrunk: bool,
    /// The cell of the field by which it collides.
    pub distance_field: Option<f64>,
    /// A solid's target and bone, in the order of their parameters.
    pub pulls: Vec<PullModel>,
    pub driven: Option<DrivenMesh>,
    /// The animation of a collider's given vertices.
    pub frames: Option<Frames>,
    /// For a grid, the keys that the scene gives it and not the world.
    pub multigrid: Option<Multigrid>,
    /// The file that holds the attributes of its vertices.
    file: Option<PathBuf>,
    /// Why its contact cannot be mapped, and what to do.
    without_vertices: Option<(&'static str, &'static str)>,
}

impl BodyModel {
    pub fn new(
        name: &str,
        body: &Body,
        scene: &Scene,
        remarks: &mut Remarks,
    ) -> Result<(Self, BodyDefinition)> {
        let placing = placing(body.shared());
        let angles = placing
            .rotation
            .keys()
            .iter()
            .flat_map(|key| key.1.to_array());
        remarks
            .warnings
            .extend(super::slips::degrees("rotation", angles));
        let (is_collider, yield_strength) = match body {
            Body::Solid(solid) => (false, solid.made_of().strength()),
            Body::Rigid(rigid) => (rigid.is_collider(), None),
            Body::Skeleton(_) => (false, None),
        };
        let is_loaded = scene.loads.iter().any(|(_, load)| load.body == name);
        let geometry =
            geometry(body, &scene.world, is_loaded, remarks).map_err(|error| match body {
                Body::Skeleton(_) => error,
                _ => error.under("shape"),
            })?;
        if let (Body::Solid(solid), Geometry::Solid(mesh)) = (body, &geometry)
            && solid.cell_size.is_some()
            && solid.element != Some(Element::Grid)
            && !mesh.is_filled()
        {
            let error = Error::scene("has no effect: the shape is made of tetrahedra already");
            let remedy = "leave it out; a generated shape has `cells` or a `resolution`";
            return Err(error.with_remedy(remedy).under("cell_size"));
        }
        let mut model = Self {
            name: name.to_owned(),
            section: body.section(),
            geometry,
            is_collider,
            pose: placing.at(0.0),
            mesh_unit: (body.shared().mesh_unit.or(scene.world.mesh_unit)).unwrap_or(1.0),
            yield_strength,
            is_shrunk: body.shared().shrink == Some(true),
            distance_field: None,
            pulls: Vec::new(),
            driven: None,
            frames: None,
            multigrid: None,
            file: body.shape().and_then(Shape::own_file).map(Path::to_owned),
            without_vertices: matches!(body, Body::Rigid(own) if own.distance_field.is_some())
                .then_some((
                    "a distance field has no vertices to map",
                    "give one value, or leave `distance_field` out",
                )),
        };
        let scaling = Scaling::new(body.shared(), &scene.world);
        let definition = match body {
            Body::Solid(solid) => {
                let pulls = model.add_to_solid(solid, scaling, remarks)?;
                let mut definition = model.definition(body.shared())?;
                if let BodyKind::Solid(mesh) = &mut definition.kind {
                    mesh.pulls = pulls;
                }
                definition
            }
            Body::Skeleton(_) => model.definition(body.shared())?,
            Body::Rigid(rigid) => {
                let frames = rigid.frames.as_ref();
                let frames = frames.map(|frames| model.add_frames(frames, scaling, remarks));
                BodyDefinition {
                    frames: frames.transpose().map_err(|e| e.under("frames"))?.flatten(),
                    ..model.definition(body.shared())?
                }
            }
        };
        Ok((model, definition))
    }

    fn add_to_solid(
        &mut self,
        solid: &Solid,
        scaling: Scaling,
        remarks: &mut Remarks,
    ) -> Result<Vec<PullDefinition>> {
        let Geometry::Solid(geometry) = &self.geometry else {
            return Ok(Vec::new());
        };
        if solid.element == Some(Element::Grid) {
            self.multigrid = Some(solid.multigrid.clone().unwrap_or_default());
        }
        if let Some(driven) = &solid.driven {
            let driven = DrivenMesh::new(&driven.0, geometry, scaling, remarks);
            self.driven = Some(driven.map_err(|error| error.under("driven"))?);
        }
        let flesh = Flesh {
            geometry,
            file: self.file.as_deref(),
            scaling,
        };
        let definitions;
        (self.pulls, definitions) = flesh.pulls(solid, remarks)?.into_iter().unzip();
        Ok(definitions)
    }

    /// Gives a collider its animation, and returns that of its welded surface.
    fn add_frames(
        &mut self,
        settings: &crate::Frames,
        scaling: Scaling,
        remarks: &mut Remarks,
    ) -> Result<Option<Frames>> {
        let Geometry::Rigid(rigid) = &mut self.geometry else {
            return Ok(None);
        };
        // A sphere that deforms is its triangles.
        rigid.radius = None;
        let shape = (&*rigid.given, self.file.as_deref());
        let frames = self
            .frames
            .insert(animation::read(settings, shape, scaling, remarks)?);
        animation::welded(frames, &rigid.exterior.index, &rigid.given).map(Some)
    }

    /// Takes note of what it collides by in the end, so that no map is set that does not fit.
    pub(super) fn note_collision(&mut self, definition: &BodyDefinition) {
        self.distance_field = definition.distance_field;
        let points = definition.layer.len();
        if matches!(&self.geometry, Geometry::Rigid(own) if points > own.surface.vertices().len()) {
            let remedy = "give it a map in the scene, which keeps its vertices as they are";
            self.without_vertices = Some(("`shrink` has added vertices to the body", remedy));
        }
    }

    /// Where maps of its material and of its forces go.
    pub fn bulk(&self) -> Canvas<'_> {
        match &self.geometry {
            Geometry::Solid(solid) => Canvas::Nodes(solid, self.file.as_deref()),
            Geometry::Skeleton(own) => Canvas::Welded(&own.numbers, None),
            _ => Canvas::Refused(
                "cannot vary over a rigid body, which moves as a whole",
                "give one value, or make the body a solid",
            ),
        }
    }

    /// Where maps of its contact go.
    pub fn contact(&self) -> Canvas<'_> {
        let file = self.file.as_deref();
        match (&self.geometry, self.without_vertices) {
            (_, Some((reason, remedy))) => Canvas::Refused(reason, remedy),
            (Geometry::Solid(solid), _) => Canvas::Surface(solid, file),
            (Geometry::Skeleton(_), _) => self.bulk(),
            (Geometry::Rigid(rigid), _) if rigid.radius.is_none() => {
                Canvas::Welded(&rigid.index, file)
            }
            _ => Canvas::Refused(
                "a plane or a true sphere has no vertices to map",
                "give one value, or give the shape as a mesh",
            ),
        }
    }

    /// Refuses a body so far out that rounding would eat into its contact layer.
    pub fn check_precision(&self, thickness: f64) -> Result<()> {
        self.check_precision_at(self.pose, thickness)
    }

    /// The same for another pose.
    pub fn check_precision_at(&self, pose: Pose, thickness: f64) -> Result<()> {
        let reach = |&vertex: &DVec3| pose.apply(vertex).abs().max_element();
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

    fn definition(&self, settings: &BodySettings) -> Result<BodyDefinition> {
        let kind = match &self.geometry {
            Geometry::Solid(solid) => BodyKind::Solid(solid.nodes.clone()),
            Geometry::Skeleton(own) => BodyKind::Skeleton(own.definition.clone()),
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
    if settings.mesh_unit.is_some()
        && body.shape().and_then(Shape::file).is_some_and(states_unit)
        && !body.reads_other_files()
    {
        remarks.warn("its file states its unit, so `mesh_unit` is ignored; use `scale`".into());
    }
    let scale = |shape: &Shape| Scaling::new(settings, world).of(shape.file());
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
        Body::Skeleton(own) => SkeletonGeometry::new(own, Scaling::new(settings, world), remarks)
            .map(Geometry::Skeleton),
        Body::Rigid(rigid) => match &rigid.shape.0 {
            ShapeKind::Plane(plane) => {
                // Normals scale inversely to points.
                let normal = plane.normal.map_or(DVec3::Z, DVec3::from).normalize();
                let normal = (normal / scale(&rigid.shape)).normalize_or(normal);
                Ok(Geometry::Plane { normal })
            }
            _ => RigidGeometry::new(rigid, scale(&rigid.shape), remarks).map(Geometry::Rigid),
        },
    }
}
