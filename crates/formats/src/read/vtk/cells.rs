//! VTK's types of cell.

use std::ops::Range;

use crate::content::EDGES;
use crate::read::build::{Builder, Cell, index, strip};
use crate::read::error::{ReadError, Spot};
use crate::read::input::whole;

pub const POLY_LINE: f64 = 4.0;
pub const TRIANGLE_STRIP: f64 = 6.0;
pub const POLYGON: f64 = 7.0;

/// Adds a cell whose `points` count from the start of a `piece` of the mesh's vertices.
pub fn add<'a>(
    mesh: &mut Builder<'a>,
    spot: Spot<'a>,
    kind: f64,
    points: &[f64],
    piece: Range<usize>,
) -> Result<(), ReadError> {
    let node = |&point: &f64| {
        let index = index(spot, whole(spot, point, "a point")?, 0, piece.len())?;
        Ok(piece.start as u32 + index)
    };
    let mut nodes = points.iter().map(node).collect::<Result<Vec<_>, _>>()?;
    let cell = match (whole(spot, kind, "the type of cell")?, nodes.len()) {
        (0..=4 | 21 | 35 | 68, _) => Cell::Nodes,
        (5, 3) | (22, 6) | (34, 7) | (69, _) => Cell::Face(3),
        (9, 4) | (23, 8) | (28, 9) | (70, _) => Cell::Face(4),
        (7, corners) => Cell::Face(corners),
        (8, 4) => {
            nodes.swap(2, 3);
            Cell::Face(4)
        }
        (6, _) => return add_strip(mesh, spot, &nodes),
        (10, 4) | (24, 10) | (71, 4 | 10) => Cell::Tet(&EDGES),
        (kind @ (5 | 8..=10 | 22..=24 | 28 | 34), count) => {
            return Err(spot.damaged(format!("a cell of type {kind} cannot have {count} points")));
        }
        (11 | 12 | 25 | 29 | 72, _) => Cell::Refused("hexahedra"),
        (13 | 26 | 32 | 73, _) => Cell::Refused("prisms"),
        (14 | 27, _) => Cell::Refused("pyramids"),
        (42, _) => Cell::Refused("polyhedra"),
        (71, _) => Cell::Refused("tetrahedra of order 3 or more"),
        _ => Cell::Refused("cells of another type"),
    };
    mesh.add(spot, cell, &nodes, &[])
}

fn add_strip<'a>(mesh: &mut Builder<'a>, spot: Spot<'a>, nodes: &[u32]) -> Result<(), ReadError> {
    let mut triangles = strip(nodes);
    triangles.try_for_each(|triangle| mesh.add(spot, Cell::Face(3), &triangle, &[]))
}

/// Cuts `points` into cells at their `ends`, which must rise to the last.
pub fn split<'p>(spot: Spot, points: &'p [f64], ends: &[f64]) -> Result<Vec<&'p [f64]>, ReadError> {
    let (mut cells, mut start) = (Vec::new(), 0);
    for &end in ends {
        let end = whole(spot, end, "an offset")?;
        cells.extend(points.get(start..end));
        start = end;
    }
    if cells.len() == ends.len() && start == points.len() {
        return Ok(cells);
    }
    let count = points.len();
    Err(spot.damaged(format!(
        "the offsets do not rise to the {count} entries of the connectivity"
    )))
}
