//! A body's shape at rest, scaled and welded, in its own coordinates.

use glam::DVec3;
use pliant_formats::Group;
use pliant_mesh::meshing::mending::{Closing, Mended, mend, part_count};
use pliant_mesh::{MassProperties, TriMesh};
use pliant_physics::RigidShape;

use super::{Remarks, SkeletonGeometry, SolidGeometry, Source};
use crate::scene::ShapeKind;
use crate::wording::{count, length, point};
use crate::{Error, Result, Rigid};

/// The default reach of welding, m.
pub(super) const MERGE_DISTANCE: f64 = 1e-6;

/// A shape as its user knows it, on which selections are made.
#[derive(Debug)]
pub(crate) struct Exterior {
    /// Scaled, in the user's order.
    pub given: Vec<DVec3>,
    /// Over `given`, as they were drawn. Empty for tetrahedra.
    pub given_triangles: Vec<[u32; 3]>,
    /// For each given vertex, its place among those of `surface`, if it is one of them.
    pub index: Vec<Option<u32>>,
    /// Welded, mended and wound outward.
    pub surface: TriMesh,
    /// The file's named sets of given vertices and faces.
    pub groups: Vec<Group>,
}

impl Exterior {
    pub(super) fn new(
        mesh: &TriMesh,
        groups: Vec<Group>,
        scale: DVec3,
        merge_distance: Option<f64>,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let given = mesh.scaled(scale).map_err(Error::mesh)?;
        // The mesher copes with holes, and says so itself.
        let exterior = Self::mended(&given, merge_distance, Closing::Cracks, remarks)?;
        Ok(Self { groups, ..exterior })
    }

    fn mended(
        given: &TriMesh,
        merge_distance: Option<f64>,
        closing: Closing,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let [low, high] = given.bounds();
        let reach = merge_distance.unwrap_or(MERGE_DISTANCE * low.distance(high).min(1.0));
        let closing = if reach > 0.0 {
            closing
        } else {
            Closing::Nothing
        };
        let mended = mend(given, reach, closing).map_err(Error::mesh)?;
        tell_of_repairs(&mended, remarks);
        Ok(Self {
            given: given.vertices().to_vec(),
            given_triangles: given.triangles().to_vec(),
            index: mended.index,
            surface: mended.mesh,
            groups: Vec::new(),
        })
    }
}

fn tell_of_repairs(mended: &Mended, remarks: &mut Remarks) {
    for (number, verb, rest) in [
        (mended.flipped_count, "turned", "to face outward"),
        (mended.repeated_count, "dropped", "given twice"),
        (mended.flat_count, "removed", "without area"),
    ] {
        if number > 0 {
            let triangles = count(number, "triangle", "triangles");
            remarks.note(format!("{verb} {triangles} {rest}"));
        }
    }
    if let Some(&first) = mended.buried.first() {
        remarks.warn(format!(
            "made a cavity of {} drawn facing outward inside it, the first around {} in its own \
             coordinates; to have material there, delete the inner part, and if a cavity is meant, \
             turn its faces inward",
            count(mended.buried.len(), "closed part", "closed parts"),
            point(first)
        ));
    }
    let closure = &mended.closure;
    if closure.stitched_edges > 0 {
        remarks.note(format!(
            "closed cracks along {}, none wider than {}",
            count(closure.stitched_edges, "edge", "edges"),
            length(closure.crack_width)
        ));
    }
    let undo = "to keep the surface as drawn, set `merge_distance = 0`";
    if let Some(&first) = closure.strays.first() {
        remarks.warn(format!(
            "dropped {} that stuck out of its surface or divided its inside, the first near {} in \
             its own coordinates; {undo}",
            count(closure.strays.len(), "triangle", "triangles"),
            point(first)
        ));
    }
    if let Some(&(middle, width)) = closure.holes.iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
        remarks.warn(format!(
            "covered {} in its surface, up to {} wide, near {} in its own coordinates; {undo}",
            count(closure.holes.len(), "hole", "holes"),
            length(width),
            point(middle)
        ));
    }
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
    pub exterior: Exterior,
    /// Set if the body is a true sphere, of which the surface is only a picture.
    pub radius: Option<f64>,
    /// The mass properties of the enclosed volume, or why there is none.
    pub filled: Result<MassProperties>,
}

impl std::ops::Deref for RigidGeometry {
    type Target = Exterior;

    fn deref(&self) -> &Exterior {
        &self.exterior
    }
}

impl RigidGeometry {
    pub fn new(rigid: &Rigid, scale: DVec3, remarks: &mut Remarks) -> Result<Self> {
        let shape = &rigid.shape;
        let source = Source::for_rigid(shape)?;
        remarks.warnings.extend(source.warnings);
        // A collider needs no volume unless it is shrunk, and its holes may be meant.
        let closing = match rigid.is_collider() && rigid.shared.shrink != Some(true) {
            true => Closing::Cracks,
            false => Closing::Holes,
        };
        let surface = source.outline.into_surface()?;
        let mut geometry = Self::mended(&surface, scale, rigid.merge_distance, closing, remarks)?;
        geometry.exterior.groups = source.groups;
        if !rigid.is_collider()
            && geometry.filled.is_ok()
            && let parts @ 2.. = part_count(&geometry.surface)
        {
            remarks.note(format!(
                "its {parts} separate parts move as one; for each to move by itself, make it a body"
            ));
        }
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

    pub fn of_surface(
        mesh: &TriMesh,
        scale: DVec3,
        merge_distance: Option<f64>,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        Self::mended(mesh, scale, merge_distance, Closing::Holes, remarks)
    }

    fn mended(
        mesh: &TriMesh,
        scale: DVec3,
        merge_distance: Option<f64>,
        closing: Closing,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let given = mesh.scaled(scale).map_err(Error::mesh)?;
        let exterior = Exterior::mended(&given, merge_distance, closing, remarks)?;
        Ok(Self {
            filled: exterior.surface.mass_properties().map_err(Error::mesh),
            exterior,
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
#[allow(clippy::large_enum_variant, reason = "there is one for each body")]
pub(crate) enum Geometry {
    Solid(SolidGeometry),
    Rigid(RigidGeometry),
    Skeleton(SkeletonGeometry),
    Plane { normal: DVec3 },
}

impl Geometry {
    /// The vertices in the user's order.
    pub fn vertices(&self) -> &[DVec3] {
        match self {
            Self::Solid(solid) => solid.given.vertices(),
            Self::Rigid(rigid) => &rigid.given,
            Self::Skeleton(skeleton) => &skeleton.centers,
            Self::Plane { .. } => &[],
        }
    }

    /// The size of the box around it, along its own axes. A plane has none.
    pub fn size(&self) -> Option<DVec3> {
        let [low, high] = match self {
            Self::Solid(solid) => solid.exterior.surface.bounds(),
            Self::Rigid(rigid) => rigid.surface.bounds(),
            Self::Skeleton(skeleton) => skeleton.exterior.surface.bounds(),
            Self::Plane { .. } => return None,
        };
        Some(high - low)
    }
}
