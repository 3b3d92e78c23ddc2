//! A body's mesh as its user gave it.
//!
//! Frames hold a surface as it was simulated: welded, mended, and perhaps cut finer. So a run also
//! stores the given vertices and triangles once, placed as in the first frame, and for each vertex
//! the `point` of a frame that carries it, or -1. Frames of tetrahedra are in the given order already.

use std::path::{Path, PathBuf};

use glam::DVec3;
use pliant_formats::results::read_grid;
use pliant_formats::{Field, Grid, Values, write_vtu};

use super::motion::fit;
use super::{RecordedBody, Track, damaged, unreadable};
use crate::model::{Exterior, Geometry, compact};
use crate::{Body, BodyKind, Error, ErrorKind, Result};

const CARRIERS: &str = "point";

fn path(folder: &Path, body: usize) -> PathBuf {
    folder.join(format!("frames/shape000000_body{body}.vtu"))
}

fn vectors(rows: &[[f64; 3]]) -> Vec<DVec3> {
    rows.iter().copied().map(DVec3::from).collect()
}

/// Stores the mesh of the body that is `part` of each frame. The world is at the first frame.
pub(crate) fn write_shape(folder: &Path, part: usize, body: Body) -> Result<()> {
    let model = body.model();
    let (points, carriers, triangles) = match (&model.geometry, body.as_solid(), &model.driven) {
        (_, Some(solid), Some(driven)) => {
            let carriers = (0..driven.rest.len() as u32).map(Some).collect();
            (
                vectors(&solid.driven_positions()),
                carriers,
                &driven.triangles,
            )
        }
        (Geometry::Rigid(own), ..) => {
            let carriers = carriers(own);
            (vectors(&body.positions()), carriers, &own.given_triangles)
        }
        (Geometry::Solid(own), ..) if own.is_filled() => {
            let shown = compact(&own.nodes.triangles).0;
            let row = |point| shown.binary_search(&point).ok().map(|row| row as u32);
            on_surface(body, &own.exterior, row)
        }
        (Geometry::Skeleton(own), ..) => on_surface(body, &own.exterior, Some),
        _ => return Ok(()),
    };
    let carriers = Vec::from_iter(carriers.iter().map(|own| own.map_or(-1, u32::cast_signed)));
    let grid = Grid {
        points: &points,
        triangles,
        point_data: &[Field {
            name: CARRIERS,
            values: Values::Integers(&carriers),
        }],
        ..Grid::default()
    };
    write_vtu(path(folder, part), &grid).map_err(|e| Error::new(ErrorKind::Write, e.to_string()))
}

/// For each given vertex, a vertex of the mended surface. One that mending dropped goes with the
/// nearest, or its triangles would stretch from where the body was to where it is.
fn carriers(exterior: &Exterior) -> Vec<Option<u32>> {
    let mut carriers = exterior.index.clone();
    for &vertex in exterior.given_triangles.as_flattened() {
        let (carrier, place) = (
            &mut carriers[vertex as usize],
            exterior.given[vertex as usize],
        );
        if carrier.is_none() {
            let distances = (exterior.surface.vertices().iter()).map(|own| own.distance(place));
            let nearest = distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0));
            *carrier = nearest.map(|own| own.1);
        }
    }
    carriers
}

/// The given mesh of a body that deforms. `row` finds a vertex of the mended surface in a frame.
fn on_surface<'a>(
    body: Body,
    exterior: &'a Exterior,
    row: impl Fn(u32) -> Option<u32>,
) -> (Vec<DVec3>, Vec<Option<u32>>, &'a Vec<[u32; 3]>) {
    let (shown, pose) = (vectors(&body.surface().vertices), body.pose());
    let place = |(vertex, carrier): (usize, Option<u32>)| {
        let given = exterior.given[vertex];
        let Some((point, row)) = carrier.zip(carrier.and_then(&row)) else {
            return (pose.apply(given), None);
        };
        let offset = match exterior.index[vertex] {
            Some(_) => DVec3::ZERO,
            None => pose.rotation * (given - exterior.surface.vertices()[point as usize]),
        };
        (shown[row as usize] + offset, Some(row))
    };
    let (points, rows) = carriers(exterior)
        .into_iter()
        .enumerate()
        .map(place)
        .unzip();
    (points, rows, &exterior.given_triangles)
}

/// The given mesh, read back.
#[derive(Debug)]
pub(super) struct UserMesh {
    /// Its vertices in the first frame.
    pub start: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    pub carriers: Vec<Option<u32>>,
    /// The points of the first frame.
    pub first: Vec<DVec3>,
    pub may_be_rigid: bool,
}

impl UserMesh {
    pub fn read(folder: &Path, part: usize, track: &Track, first: &RecordedBody) -> Result<Self> {
        let (path, points) = (path(folder, part), vectors(first.points()));
        if points.is_empty() {
            return Err(damaged(&folder.join(&track.files[0]), "it has no points"));
        }
        let mut mesh = Self {
            start: points.clone(),
            triangles: Vec::new(),
            carriers: (0..points.len() as u32).map(Some).collect(),
            first: points,
            may_be_rigid: matches!(track.kind, BodyKind::Rigid | BodyKind::Collider),
        };
        let is_plane = track.kind == BodyKind::Collider && mesh.first.len() == 4 && !path.exists();
        if track.mesh_unit.is_none() || first.cell_width() > 3 || is_plane {
            mesh.triangles = first.triangles();
            return Ok(mesh);
        }
        let given = RecordedBody::new(track.kind, read_grid(&path).map_err(unreadable)?, false);
        let carrier = |&point: &f64| match point as u32 {
            _ if point == -1.0 => Some(None),
            row if f64::from(row) == point && (row as usize) < mesh.first.len() => Some(Some(row)),
            _ => None,
        };
        let field = given.point_field(CARRIERS);
        let field = field.filter(|own| own.width == 1 && !own.values.is_empty());
        let carriers = field.and_then(|own| own.values.iter().map(carrier).collect());
        mesh.carriers = carriers.ok_or_else(|| damaged(&path, "it does not fit the frames"))?;
        mesh.start = vectors(given.points());
        mesh.triangles = given.triangles();
        (mesh.triangles).retain(|[a, b, c]| a != b && b != c && c != a);
        Ok(mesh)
    }

    /// Its vertices in the frame that has these points.
    pub fn follow(&self, points: &[DVec3]) -> Vec<DVec3> {
        if self.may_be_rigid
            && let Some(placement) = fit(&self.first, points)
        {
            return placement.apply(&self.start);
        }
        let place = |(&start, carrier): (&DVec3, &Option<u32>)| match *carrier {
            Some(row) => points[row as usize] + (start - self.first[row as usize]),
            None => start,
        };
        self.start.iter().zip(&self.carriers).map(place).collect()
    }
}
