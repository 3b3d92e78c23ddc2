//! VTK's XML unstructured grid. Each array is inline: the base64 of its length in bytes, as a
//! `u64`, followed by its little-endian values.

use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::DVec3;

use super::file::{WriteError, invalid, write_atomically};
use super::xml::escaped;

const VTK_VERTEX: u8 = 1;
const VTK_TRIANGLE: u8 = 5;
const VTK_TETRA: u8 = 10;
const VTK_QUADRATIC_TETRA: u8 = 24;

/// Points and cells, with values on them. The cells are the tetrahedra and then the triangles. With
/// neither, each point is a cell, or a viewer would show nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grid<'a> {
    /// The positions.
    pub points: &'a [DVec3],
    /// Indices into `points`.
    pub tets: &'a [[u32; 4]],
    /// Indices into `points`.
    pub triangles: &'a [[u32; 3]],
    /// Each with one value for each point.
    pub point_data: &'a [Field<'a>],
    /// Each with one value for each tetrahedron, and then one for each triangle.
    pub cell_data: &'a [Field<'a>],
}

impl Grid<'_> {
    /// How many points are cells of their own.
    fn bare_points(&self) -> usize {
        match self.tets.is_empty() && self.triangles.is_empty() {
            true => self.points.len(),
            false => 0,
        }
    }
}

/// A named quantity.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// Not empty, and different from the other names on points, or on cells.
    pub name: &'a str,
    /// NaN stands for "does not apply".
    pub values: Values<'a>,
}

/// One value for each point or cell.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    /// Labels, such as the number of a body.
    Integers(&'a [i32]),
    /// Numbers.
    Scalars(&'a [f64]),
    /// Vectors.
    Vectors(&'a [DVec3]),
    /// Given in Pliant's order, `xx yy zz xy xz yz`, and written in VTK's, `xx yy zz xy yz xz`.
    SymmetricTensors(&'a [[f64; 6]]),
}

impl Values<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Integers(values) => values.len(),
            Self::Scalars(values) => values.len(),
            Self::Vectors(values) => values.len(),
            Self::SymmetricTensors(values) => values.len(),
        }
    }
}

/// Writes or atomically replaces a `.vtu` file. Numbers keep all their bits.
pub fn write_vtu(path: impl AsRef<Path>, grid: &Grid) -> Result<(), WriteError> {
    write_quadratic_vtu(path, grid, &[])
}

/// As [`write_vtu`], with the points on edges 01 12 02 03 13 23 of each of the first tetrahedra.
pub fn write_quadratic_vtu(
    path: impl AsRef<Path>,
    grid: &Grid,
    mid_nodes: &[[u32; 6]],
) -> Result<(), WriteError> {
    let (points, cells) = (
        grid.points.len(),
        grid.tets.len() + grid.triangles.len() + grid.bare_points(),
    );
    write_atomically(path, |out| {
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(
            out,
            r#"<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#
        )?;
        writeln!(out, "<UnstructuredGrid>")?;
        writeln!(
            out,
            r#"<Piece NumberOfPoints="{points}" NumberOfCells="{cells}">"#
        )?;
        writeln!(out, "<Points>")?;
        write_values(out, "Points", Values::Vectors(grid.points))?;
        writeln!(out, "</Points>")?;
        write_cells(out, grid, mid_nodes)?;
        write_fields(out, "PointData", grid.point_data, points)?;
        write_fields(out, "CellData", grid.cell_data, cells)?;
        writeln!(out, "</Piece>\n</UnstructuredGrid>\n</VTKFile>")
    })
}

fn write_cells(out: &mut dyn Write, grid: &Grid, mid_nodes: &[[u32; 6]]) -> io::Result<()> {
    let mut corners: Vec<u32> = Vec::new();
    for (at, tet) in grid.tets.iter().enumerate() {
        corners.extend(tet.iter().chain(mid_nodes.get(at).into_iter().flatten()));
    }
    corners.extend(grid.triangles.as_flattened());
    corners.extend(0..grid.bare_points() as u32);
    let points = grid.points.len();
    if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= points) {
        return Err(invalid(format!("a cell uses point {corner} of {points}")));
    }
    let tets = (0..grid.tets.len()).map(|at| match mid_nodes.get(at) {
        Some(_) => (VTK_QUADRATIC_TETRA, 10),
        None => (VTK_TETRA, 4),
    });
    let cells = tets.chain(grid.triangles.iter().map(|_| (VTK_TRIANGLE, 3)));
    let cells = cells.chain(std::iter::repeat_n((VTK_VERTEX, 1), grid.bare_points()));
    let ends = cells.clone().scan(0_i64, |end, (_, size)| {
        *end += size;
        Some(end.to_le_bytes())
    });
    let corners = corners.iter().map(|&at| i64::from(at).to_le_bytes());
    writeln!(out, "<Cells>")?;
    write_array(out, "connectivity", "Int64", 1, corners)?;
    write_array(out, "offsets", "Int64", 1, ends)?;
    write_array(out, "types", "UInt8", 1, cells.map(|(kind, _)| [kind]))?;
    writeln!(out, "</Cells>")
}

fn write_fields(out: &mut dyn Write, tag: &str, fields: &[Field], count: usize) -> io::Result<()> {
    writeln!(out, "<{tag}>")?;
    for (position, &Field { name, values }) in fields.iter().enumerate() {
        if values.len() != count {
            let given = values.len();
            return Err(invalid(format!("{name:?} has {given} values, not {count}")));
        }
        if name.is_empty() || fields[..position].iter().any(|other| other.name == name) {
            return Err(invalid(format!("the name {name:?} is empty or used twice")));
        }
        write_values(out, name, values)?;
    }
    writeln!(out, "</{tag}>")
}

fn write_values(out: &mut dyn Write, name: &str, values: Values) -> io::Result<()> {
    match values {
        Values::Integers(values) => {
            let bytes = values.iter().map(|value| value.to_le_bytes());
            write_array(out, name, "Int32", 1, bytes)
        }
        Values::Scalars(values) => {
            let bytes = values.iter().map(|value| value.to_le_bytes());
            write_array(out, name, "Float64", 1, bytes)
        }
        Values::Vectors(values) => {
            let numbers = values.iter().flat_map(DVec3::to_array);
            write_array(out, name, "Float64", 3, numbers.map(f64::to_le_bytes))
        }
        Values::SymmetricTensors(values) => {
            let reordered = |&[xx, yy, zz, xy, xz, yz]: &[f64; 6]| [xx, yy, zz, xy, yz, xz];
            let numbers = values.iter().flat_map(reordered);
            write_array(out, name, "Float64", 6, numbers.map(f64::to_le_bytes))
        }
    }
}

fn write_array<const N: usize>(
    out: &mut dyn Write,
    name: &str,
    kind: &str,
    components: usize,
    numbers: impl Iterator<Item = [u8; N]>,
) -> io::Result<()> {
    let numbers: Vec<_> = numbers.collect();
    let bytes = numbers.as_flattened();
    write!(out, r#"<DataArray type="{kind}" Name="{}""#, escaped(name)?)?;
    // With the attribute, meshio would give scalars a second axis.
    if components > 1 {
        write!(out, r#" NumberOfComponents="{components}""#)?;
    }
    let length = (bytes.len() as u64).to_le_bytes();
    let encoded = STANDARD.encode([&length, bytes].concat());
    writeln!(out, r#" format="binary">{encoded}</DataArray>"#)
}
