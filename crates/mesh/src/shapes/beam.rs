//! A beam of rectangular section: a box of cells, laid between two points.

use glam::{DMat3, DVec3};

use super::{check_length, generated};
use crate::{MeshError, TetMesh, TriMesh};

/// The most cells along a side, unless `segments` asks for more.
const MOST_CELLS: f64 = 64.0;

/// A straight beam.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    /// The middle of one end.
    pub start: DVec3,
    /// The middle of the other.
    pub end: DVec3,
    /// Its size across `up`.
    pub width: f64,
    /// Its size along `up`.
    pub height: f64,
    /// The cells along it. By default, each is about as long as the section is wide.
    pub segments: Option<u32>,
    /// By default z, or y for a beam that runs along z.
    pub up: Option<DVec3>,
}

impl Beam {
    /// Its tetrahedra. The cells across it are even in number, so that it bends without veering:
    /// near to cubes, but at least two, and at most four across the thinner side.
    pub fn solid(&self) -> Result<TetMesh, MeshError> {
        let (size, turn) = self.frame()?;
        let even = |count: f64| (2.0 * (count / 2.0).round()).clamp(2.0, MOST_CELLS) as u32;
        let segments = (self.segments).unwrap_or(even(size.x / (size.y * size.z).sqrt()));
        let cell = (size.x / f64::from(segments)).max(size.y.min(size.z) / 4.0);
        let cells = [segments, even(size.y / cell), even(size.z / cell)];
        let block = TetMesh::cuboid(size / 2.0, cells).map_err(in_own_words)?;
        generated(self.laid(block.vertices(), turn), block.tets().to_vec())
    }

    /// A surface alone, one cell across.
    pub fn surface(&self) -> Result<TriMesh, MeshError> {
        let (size, turn) = self.frame()?;
        let cells = [self.segments.unwrap_or(1), 1, 1];
        let block = TriMesh::cuboid(size / 2.0, cells).map_err(in_own_words)?;
        TriMesh::new(
            self.laid(block.vertices(), turn),
            block.triangles().to_vec(),
        )
    }

    /// Its length, width and height, and their directions.
    fn frame(&self) -> Result<(DVec3, DMat3), MeshError> {
        let length = self.start.distance(self.end);
        check_length("the distance from `start` to `end`", length)?;
        check_length("width", self.width)?;
        check_length("height", self.height)?;
        if self.segments == Some(0) {
            return Err(MeshError::parameter("segments", 0, "at least 1"));
        }
        let along = (self.end - self.start) / length;
        let across = |up: DVec3| {
            let across = up.normalize_or_zero().cross(along);
            (across.length() > 1e-6).then(|| across.normalize())
        };
        let across = match self.up {
            None => across(DVec3::Z).unwrap_or_else(|| DVec3::Y.cross(along).normalize()),
            Some(up) => across(up).ok_or_else(|| {
                MeshError::parameter(
                    "up",
                    up.to_array(),
                    "a direction that is not along the beam",
                )
            })?,
        };
        let size = DVec3::new(length, self.width, self.height);
        Ok((size, DMat3::from_cols(along, across, along.cross(across))))
    }

    fn laid(&self, points: &[DVec3], turn: DMat3) -> Vec<DVec3> {
        let half_length = self.start.distance(self.end) / 2.0;
        let place = |point: &DVec3| {
            // Blended, so that the ends lie exactly where they were asked for.
            let share = (point.x / half_length + 1.0) / 2.0;
            self.start * (1.0 - share) + self.end * share + turn * point.with_x(0.0)
        };
        points.iter().map(place).collect()
    }
}

fn in_own_words(error: MeshError) -> MeshError {
    match error {
        MeshError::TooFine { elements, .. } => MeshError::TooFine {
            parameter: "segments",
            elements,
        },
        other => other,
    }
}
