//! One body in one frame.

use pliant_formats::results::{StoredField, StoredGrid};

use crate::mesh::arrays;
use crate::model::compact;
use crate::{BodyKind, Surface};

/// The faces of a tetrahedron, wound outward: three corners, and the nodes on the edges after each.
const FACES: [[usize; 6]; 4] = [
    [1, 2, 3, 5, 9, 8],
    [0, 3, 2, 7, 9, 6],
    [0, 1, 3, 4, 8, 7],
    [0, 2, 1, 6, 5, 4],
];
/// The triangles of a quadratic face.
const QUARTERS: [[usize; 3]; 4] = [[0, 3, 5], [1, 4, 3], [2, 5, 4], [3, 4, 5]];

/// Points and cells with values on them, in world coordinates and SI units.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedBody {
    kind: BodyKind,
    points: Vec<[f64; 3]>,
    cell_width: usize,
    cells: Vec<u32>,
    point_data: Vec<RecordedField>,
    cell_data: Vec<RecordedField>,
}

/// A quantity on each point, or on each cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecordedField {
    /// Such as `velocity` or `von_mises`.
    pub name: String,
    /// The numbers in a row: 1, 3, or for stress 6, in the order xx, yy, zz, xy, xz, yz.
    pub width: usize,
    /// Row by row.
    pub values: Vec<f64>,
}

impl RecordedField {
    fn new(mut stored: StoredField) -> Self {
        if stored.width == 6 {
            // VTK has yz before xz.
            stored.values.chunks_mut(6).for_each(|row| row.swap(4, 5));
        }
        Self {
            name: stored.name,
            width: stored.width,
            values: stored.values,
        }
    }
}

impl RecordedBody {
    pub(super) fn new(kind: BodyKind, mut grid: StoredGrid, has_links: bool) -> Self {
        if has_links && grid.cell_width == 3 {
            // A link is stored as a triangle without area.
            grid.cells = Vec::from_iter(grid.cells.chunks(3).flat_map(|own| [own[0], own[1]]));
            grid.cell_width = 2;
        }
        let fields = |all: Vec<StoredField>| all.into_iter().map(RecordedField::new).collect();
        Self {
            kind,
            points: arrays(grid.points),
            cell_width: grid.cell_width,
            cells: grid.cells,
            point_data: fields(grid.point_data),
            cell_data: fields(grid.cell_data),
        }
    }

    /// Which kind of body it is.
    pub fn kind(&self) -> BodyKind {
        self.kind
    }

    /// The positions.
    pub fn points(&self) -> &[[f64; 3]] {
        &self.points
    }

    /// The points in each cell: 4 or 10 for tetrahedra, 3 for triangles, 2 for links, or 1.
    pub fn cell_width(&self) -> usize {
        self.cell_width
    }

    /// Indices of [`points`](Self::points), cell by cell.
    pub fn cells(&self) -> &[u32] {
        &self.cells
    }

    /// The values on its points.
    pub fn point_data(&self) -> &[RecordedField] {
        &self.point_data
    }

    /// The values on its cells.
    pub fn cell_data(&self) -> &[RecordedField] {
        &self.cell_data
    }

    /// The one of [`point_data`](Self::point_data) that has this name.
    pub fn point_field(&self, name: &str) -> Option<&RecordedField> {
        self.point_data.iter().find(|own| own.name == name)
    }

    /// The one of [`cell_data`](Self::cell_data) that has this name.
    pub fn cell_field(&self, name: &str) -> Option<&RecordedField> {
        self.cell_data.iter().find(|own| own.name == name)
    }

    /// Its triangles, or those that bound its tetrahedra. A face with ten-node cells is four.
    pub fn surface(&self) -> Surface {
        let (used, triangles) = compact(&self.triangles());
        Surface {
            vertices: used.iter().map(|&at| self.points[at as usize]).collect(),
            triangles,
        }
    }

    /// The same triangles, over all its points.
    pub(crate) fn triangles(&self) -> Vec<[u32; 3]> {
        let pieces: &[_] = match self.cell_width {
            3 => return self.cells.as_chunks().0.to_vec(),
            4 => &[[0, 1, 2]],
            10 => &QUARTERS,
            _ => return Vec::new(),
        };
        let mut faces = Vec::new();
        for tet in self.cells.chunks(self.cell_width) {
            for face in &FACES {
                let mut corners = [0, 1, 2].map(|at| tet[face[at]]);
                corners.sort_unstable();
                faces.push((corners, tet, face));
            }
        }
        faces.sort_by_key(|own| own.0);
        let outer = faces
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|own| own.len() == 1);
        Vec::from_iter(outer.flat_map(|own| {
            let (_, tet, face) = own[0];
            pieces
                .iter()
                .map(move |piece| piece.map(|at| tet[face[at]]))
        }))
    }
}
