//! One body at one moment, as a VTK file.

use std::path::Path;

use glam::DVec3;
use pliant_formats::{Field, Grid, Values, WriteError, write_quadratic_vtu, write_vtu};

use crate::world::stress;
use crate::{Body, SkeletonBody, SolidBody};

/// Stresses at points or in cells, with what follows from them.
struct Stresses {
    tensors: Vec<[f64; 6]>,
    von_mises: Vec<f64>,
    factors: Option<Vec<f64>>,
}

impl Stresses {
    fn new(tensors: Vec<[f64; 6]>, solid: SolidBody) -> Self {
        let von_mises = Vec::from_iter(tensors.iter().map(stress::von_mises));
        let factors = solid.yield_strength().map(|strength| {
            Vec::from_iter(
                von_mises
                    .iter()
                    .map(|&own| stress::factor_of_safety(strength, own)),
            )
        });
        Self {
            tensors,
            von_mises,
            factors,
        }
    }

    fn fields(&self) -> Vec<Field<'_>> {
        let mut fields = vec![
            field("stress", Values::SymmetricTensors(&self.tensors)),
            field("von_mises", Values::Scalars(&self.von_mises)),
        ];
        fields.extend(
            (self.factors.iter()).map(|own| field("factor_of_safety", Values::Scalars(own))),
        );
        fields
    }
}

pub(super) fn vectors(arrays: Vec<[f64; 3]>) -> Vec<DVec3> {
    arrays.into_iter().map(DVec3::from).collect()
}

fn field<'a>(name: &'a str, values: Values<'a>) -> Field<'a> {
    Field { name, values }
}

fn pressure(values: &[f64]) -> Field<'_> {
    field("contact_pressure", Values::Scalars(values))
}

fn motion<'a>(displacements: &'a [DVec3], velocities: &'a [DVec3]) -> Vec<Field<'a>> {
    vec![
        field("displacement", Values::Vectors(displacements)),
        field("velocity", Values::Vectors(velocities)),
    ]
}

/// A solid's tetrahedra, with a point for each of its vertices.
pub(super) fn write_elements(path: &Path, solid: SolidBody) -> Result<(), WriteError> {
    let geometry = solid.geometry();
    let in_cells = Stresses::new(solid.stress(), solid);
    let at_points = (geometry.is_quadratic()).then(|| Stresses::new(solid.vertex_stress(), solid));
    let (displacements, velocities) = (vectors(solid.displacements()), vectors(solid.velocities()));
    let mut point_data = motion(&displacements, &velocities);
    point_data.extend(at_points.iter().flat_map(Stresses::fields));
    let pressures = (!geometry.is_filled()).then(|| solid.vertex_pressure());
    point_data.extend(pressures.as_deref().map(pressure));
    let grid = Grid {
        points: &vectors(solid.positions()),
        tets: geometry.given.tets(),
        point_data: &point_data,
        cell_data: &in_cells.fields(),
        ..Grid::default()
    };
    write_quadratic_vtu(path, &grid, &geometry.mid_vertices)
}

/// The surface that a solid was given as.
pub(super) fn write_skin(path: &Path, solid: SolidBody) -> Result<(), WriteError> {
    let surface = solid.surface();
    let at_points = Stresses::new(solid.surface_stress(), solid);
    // Every solid has stress in its cells, so that one choice in a viewer colours them all.
    let mean = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| at_points.tensors[vertex as usize]);
        std::array::from_fn(|entry| (a[entry] + b[entry] + c[entry]) / 3.0)
    };
    let in_cells = Stresses::new(surface.triangles.iter().map(mean).collect(), solid);
    let displacements = vectors(solid.surface_displacements());
    let velocities = vectors(solid.surface_velocities());
    let pressures = solid.contact_pressure();
    let grid = Grid {
        points: &vectors(surface.vertices),
        triangles: &surface.triangles,
        point_data: &[
            motion(&displacements, &velocities),
            at_points.fields(),
            vec![pressure(&pressures)],
        ]
        .concat(),
        cell_data: &in_cells.fields(),
        ..Grid::default()
    };
    write_vtu(path, &grid)
}

/// The mesh that a solid drives.
pub(super) fn write_driven(path: &Path, solid: SolidBody) -> Result<(), WriteError> {
    let (surface, [displacements, velocities]) =
        (solid.driven().unwrap_or_default(), solid.driven_motion());
    let grid = Grid {
        points: &vectors(surface.vertices),
        triangles: &surface.triangles,
        point_data: &motion(&displacements, &velocities),
        ..Grid::default()
    };
    write_vtu(path, &grid)
}

/// A skeleton's skin.
pub(super) fn write_skeleton(path: &Path, skeleton: SkeletonBody) -> Result<(), WriteError> {
    let (surface, [displacements, velocities]) = (skeleton.surface(), skeleton.skin_motion());
    let grid = Grid {
        points: &vectors(surface.vertices),
        triangles: &surface.triangles,
        point_data: &motion(&displacements, &velocities),
        ..Grid::default()
    };
    write_vtu(path, &grid)
}

/// A skeleton's nodes, with each link as a triangle without area.
pub(super) fn write_nodes(path: &Path, skeleton: SkeletonBody) -> Result<(), WriteError> {
    let (radii, velocities) = (skeleton.radii(), vectors(skeleton.velocities()));
    let displacements = vectors(skeleton.displacements());
    let mut point_data = motion(&displacements, &velocities);
    point_data.push(field("radius", Values::Scalars(&radii)));
    let grid = Grid {
        points: &vectors(skeleton.positions()),
        triangles: &Vec::from_iter(skeleton.links().into_iter().map(|[a, b]| [a, b, b])),
        point_data: &point_data,
        ..Grid::default()
    };
    write_vtu(path, &grid)
}

pub(super) fn write_rigid(
    path: &Path,
    body: Body,
    square: Option<[DVec3; 4]>,
) -> Result<(), WriteError> {
    let (points, velocities, triangles) = match square {
        Some(corners) => (
            body.carried(&corners).collect(),
            body.carried_velocities(&corners).collect(),
            vec![[0, 1, 2], [0, 2, 3]],
        ),
        None => {
            let surface = body.surface();
            let velocities = body.rigid_surface_velocities();
            (vectors(surface.vertices), velocities, surface.triangles)
        }
    };
    let mut pressures = body.contact_pressure();
    pressures.resize(points.len(), 0.0);
    let grid = Grid {
        points: &points,
        triangles: &triangles,
        point_data: &[
            field("velocity", Values::Vectors(&velocities)),
            pressure(&pressures),
        ],
        ..Grid::default()
    };
    write_vtu(path, &grid)
}
