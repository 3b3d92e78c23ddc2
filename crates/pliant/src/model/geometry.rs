//! A body's shape at rest, scaled and welded, in its own coordinates.

use std::sync::Arc;

use glam::DVec3;
use pliant_mesh::{MassProperties, TetMesh, TriMesh};
use pliant_physics::{RigidShape, SolidMesh};

use super::{Outline, Remarks};
use crate::scene::ShapeKind;
use crate::wording::count;
use crate::{Error, Result, Shape};

/// The default reach of welding, m.
const MERGE_DISTANCE: f64 = 1e-6;

/// A solid's mesh as given, and as simulated.
#[derive(Debug)]
pub(crate) struct SolidGeometry {
    /// Scaled, in the user's order.
    pub given: Arc<TetMesh>,
    /// For each given vertex, the simulated node; `None` if no tetrahedron has it.
    pub node_of: Vec<Option<u32>>,
    /// The welded mesh. Its tetrahedra are in the order of the given ones.
    pub nodes: SolidMesh,
}

impl SolidGeometry {
    pub fn new(
        mesh: &TetMesh,
        scale: DVec3,
        merge_distance: Option<f64>,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let given = mesh.scaled(scale).map_err(Error::mesh)?;
        let quality = given.quality();
        let reach = merge_distance.unwrap_or(MERGE_DISTANCE.min(quality.min_edge_length / 100.0));
        let (welded, node_of) = if reach > 0.0 {
            let welded = given.welded(reach).map_err(Error::mesh)?;
            (welded.mesh, welded.index)
        } else {
            without_unused(&given)?
        };
        let merged = node_of.iter().flatten().count() - welded.vertices().len();
        if merged > 0 {
            let merged = count(merged, "vertex", "vertices");
            remarks.note(format!("welded {merged} to others in the same place"));
        }
        if quality.unused_vertices > 0 {
            let unused = count(quality.unused_vertices, "vertex", "vertices");
            remarks.warn(format!("{unused} in no tetrahedron will not move"));
        }
        if quality.folded_faces > 0 {
            remarks.warn(format!(
                "tetrahedra overlap their neighbours across {}, so mass and stiffness count twice \
                 there; mesh the shape again",
                count(quality.folded_faces, "face", "faces")
            ));
        }
        let nodes = SolidMesh {
            vertices: welded.vertices().to_vec(),
            tets: welded.tets().to_vec(),
            triangles: welded.boundary(),
            closed: true,
            ..SolidMesh::default()
        };
        Ok(Self {
            given: Arc::new(given),
            node_of,
            nodes,
        })
    }
}

fn without_unused(mesh: &TetMesh) -> Result<(TetMesh, Vec<Option<u32>>)> {
    let (used, tets) = compact(mesh.tets());
    let mut node_of = vec![None; mesh.vertices().len()];
    for (node, &vertex) in (0..).zip(&used) {
        node_of[vertex as usize] = Some(node);
    }
    let vertices = used.iter().map(|&vertex| mesh.vertices()[vertex as usize]);
    let mesh = TetMesh::new(vertices.collect(), tets).map_err(Error::mesh)?;
    Ok((mesh, node_of))
}

/// The vertices that `elements` use, in rising order, and the elements as indices of that list.
pub(crate) fn compact<const N: usize>(elements: &[[u32; N]]) -> (Vec<u32>, Vec<[u32; N]>) {
    let mut used = elements.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let place = |vertex| used.partition_point(|&other| other < vertex) as u32;
    let elements = elements.iter().map(|each| each.map(place)).collect();
    (used, elements)
}

/// A rigid body's mesh as given, and as it collides.
#[derive(Debug)]
pub(crate) struct RigidGeometry {
    /// Scaled, in the user's order.
    pub given: Vec<DVec3>,
    /// Welded and wound outward.
    pub surface: TriMesh,
    /// Set if the body is a true sphere, of which `surface` is only a picture.
    pub radius: Option<f64>,
    /// The mass properties of the enclosed volume, or why there is none.
    pub filled: Result<MassProperties>,
}

impl RigidGeometry {
    pub fn new(shape: &Shape, scale: DVec3, remarks: &mut Remarks) -> Result<Self> {
        let given = Outline::of(shape)?.into_surface()?;
        let mut geometry = Self::of_surface(&given, scale, remarks)?;
        if let ShapeKind::Sphere(ball) = &shape.0
            && scale == DVec3::splat(scale.x)
            && let Ok(filled) = &mut geometry.filled
        {
            let radius = ball.radius * scale.x;
            filled.volume = 4.0 / 3.0 * std::f64::consts::PI * radius.powi(3);
            filled.center = DVec3::ZERO;
            filled.inertia = glam::DMat3::IDENTITY * (0.4 * radius * radius);
            geometry.radius = Some(radius);
        }
        Ok(geometry)
    }

    pub fn of_surface(mesh: &TriMesh, scale: DVec3, remarks: &mut Remarks) -> Result<Self> {
        let given = mesh.scaled(scale).map_err(Error::mesh)?;
        let [low, high] = given.bounds();
        let reach = MERGE_DISTANCE * low.distance(high).min(1.0);
        let oriented = given.repaired(reach).map_err(Error::mesh)?;
        if oriented.flipped_count > 0 {
            let flipped = count(oriented.flipped_count, "triangle", "triangles");
            remarks.note(format!("turned {flipped} to face outward"));
        }
        Ok(Self {
            given: given.vertices().to_vec(),
            filled: oriented.mesh.mass_properties().map_err(Error::mesh),
            surface: oriented.mesh,
            radius: None,
        })
    }

    pub fn collision_shape(&self) -> RigidShape {
        match self.radius {
            Some(radius) => RigidShape::Sphere { radius },
            None => RigidShape::Mesh {
                vertices: self.surface.vertices().to_vec(),
                triangles: self.surface.triangles().to_vec(),
                closed: self.filled.is_ok(),
            },
        }
    }

    /// The enclosed volume, by which a density becomes a mass.
    pub fn volume(&self) -> Result<f64> {
        match &self.filled {
            Ok(filled) => Ok(filled.volume),
            Err(error) => Err((error.clone().under("shape"))
                .with_remedy("or give the body a `mass`, or make it `kinematic`")),
        }
    }

    /// How the mass is spread: through the volume if there is one, or else over the surface.
    pub fn mass_properties(&self) -> Result<pliant_physics::MassProperties> {
        let shell = |_| self.surface.shell_properties().map_err(Error::mesh);
        let properties = self.filled.clone().or_else(shell)?;
        Ok(pliant_physics::MassProperties {
            center: properties.center,
            unit_inertia: properties.inertia,
        })
    }
}

/// The shape of any body.
#[derive(Debug)]
pub(crate) enum Geometry {
    Solid(SolidGeometry),
    Rigid(RigidGeometry),
    Plane { normal: DVec3 },
}

impl Geometry {
    /// The vertices in the user's order.
    pub fn vertices(&self) -> &[DVec3] {
        match self {
            Self::Solid(solid) => solid.given.vertices(),
            Self::Rigid(rigid) => &rigid.given,
            Self::Plane { .. } => &[],
        }
    }

    /// The size of the box around it, along its own axes. A plane has none.
    pub fn size(&self) -> Option<DVec3> {
        let [low, high] = match self {
            Self::Solid(solid) => solid.given.bounds(),
            Self::Rigid(rigid) => rigid.surface.bounds(),
            Self::Plane { .. } => return None,
        };
        Some(high - low)
    }
}
