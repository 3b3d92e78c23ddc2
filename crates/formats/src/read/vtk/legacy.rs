//! Legacy `.vtk` files with an unstructured grid or polygonal data, as text or big-endian binary.

use std::path::Path;

use super::cells::{self, POLY_LINE, POLYGON, TRIANGLE_STRIP};
use super::lists::{comes_next, read_field, read_numbers, read_type, skip_metadata};
use super::point_data;
use crate::MeshFile;
use crate::read::attributes::Attributes;
use crate::read::build::Builder;
use crate::read::error::{Place, ReadError, Spot, quoted};
use crate::read::input::{Endian, Number, Scanner, file};

/// The points of each cell, with where they are listed.
type Cells<'a> = Vec<(Spot<'a>, Vec<f64>)>;

pub fn read(path: &Path, attributes: &mut Attributes) -> Result<MeshFile, ReadError> {
    let bytes = file::without_mark(file::read(path)?);
    let (mut input, mut mesh) = (Scanner::new(path, &bytes), Builder::new(path));
    read_header(&mut input)?;
    let mut untyped = Vec::new();
    while !comes_next(&input, "POINT_DATA")
        && !comes_next(&input, "CELL_DATA")
        && let Some(keyword) = input.word()
    {
        let (cells, kinds) = match keyword.to_ascii_uppercase().as_str() {
            "CELL_TYPES" => {
                let kinds = read_kinds(&mut input, untyped.len())?;
                (std::mem::take(&mut untyped), kinds)
            }
            "VERTICES" | "LINES" => (read_cells(&mut input)?, vec![POLY_LINE]),
            "POLYGONS" => (read_cells(&mut input)?, vec![POLYGON]),
            "TRIANGLE_STRIPS" => (read_cells(&mut input)?, vec![TRIANGLE_STRIP]),
            other => {
                match other {
                    "POINTS" => read_points(&mut input, &mut mesh)?,
                    "CELLS" => untyped.extend(read_cells(&mut input)?),
                    "FIELD" => read_field(&mut input, |_, _, _| Ok(()))?,
                    _ => return Err(input.spot().expected("a keyword such as `CELLS`", keyword)),
                }
                continue;
            }
        };
        let piece = 0..mesh.vertices.len();
        for ((spot, points), &kind) in cells.iter().zip(kinds.iter().cycle()) {
            cells::add(&mut mesh, *spot, kind, points, piece.clone())?;
        }
    }
    if !untyped.is_empty() {
        return Err(input.spot().damaged("no `CELL_TYPES` follow the cells"));
    }
    if attributes.is_any_wanted() {
        point_data::read(&mut input, mesh.vertices.len(), attributes)?;
    }
    mesh.finish()
}

fn read_header(input: &mut Scanner) -> Result<(), ReadError> {
    input.expect("#")?;
    input.expect("vtk")?;
    input.rest_of_line();
    // The title, which may be empty.
    input.rest_of_line();
    let encoding = input.require("`ASCII` or `BINARY`")?;
    match encoding.to_ascii_uppercase().as_str() {
        "ASCII" => {}
        "BINARY" => input.binary = Some(Endian::Big),
        _ => return Err(input.spot().expected("`ASCII` or `BINARY`", encoding)),
    }
    input.expect("DATASET")?;
    let kind = input.require("the kind of data set")?;
    if matches!(
        kind.to_ascii_uppercase().as_str(),
        "UNSTRUCTURED_GRID" | "POLYDATA"
    ) {
        return Ok(());
    }
    Err(input.spot().error(
        format!(
            "the data set is {}, not an unstructured grid or polygons",
            quoted(kind)
        ),
        "convert it to tetrahedra, as ParaView's Tetrahedralize filter does",
    ))
}

fn read_points(input: &mut Scanner, mesh: &mut Builder) -> Result<(), ReadError> {
    let count = input.text_count("points")?;
    let kind = read_type(input)?;
    for _ in 0..count {
        mesh.vertices.push(input.point(kind)?);
    }
    skip_metadata(input);
    Ok(())
}

/// Before version 5 each cell is its length and its points; since then there are two arrays.
fn read_cells<'a>(input: &mut Scanner<'a>) -> Result<Cells<'a>, ReadError> {
    let (count, size) = (input.text_count("cells")?, input.text_count("numbers")?);
    let header = input.spot();
    input.start_data();
    if comes_next(input, "OFFSETS") {
        let mut array = |keyword, count| {
            input.expect(keyword)?;
            let kind = read_type(input)?;
            read_numbers(input, count, kind)
        };
        let (offsets, points) = (array("OFFSETS", count)?, array("CONNECTIVITY", size)?);
        let cells = cells::split(header, &points, offsets.get(1..).unwrap_or_default())?;
        let spots = (0..).map(|cell| Spot(header.0, Place::Item("cell", cell)));
        return Ok(spots.zip(cells.into_iter().map(Vec::from)).collect());
    }
    let (mut cells, mut total) = (Vec::new(), 0);
    for _ in 0..count {
        let length = input.count(Number::INT, "points in a cell")?;
        let spot = input.spot();
        let points = (0..length).map(|_| input.real(Number::INT, "the cell's next point"));
        cells.push((spot, points.collect::<Result<_, _>>()?));
        total += 1 + length;
    }
    if total == size {
        return Ok(cells);
    }
    Err(header.damaged(format!(
        "the header promises {size} numbers, but its cells hold {total}"
    )))
}

fn read_kinds(input: &mut Scanner, cells: usize) -> Result<Vec<f64>, ReadError> {
    let count = input.text_count("types")?;
    if count != cells {
        return Err(input
            .spot()
            .damaged(format!("there are {count} types for {cells} cells")));
    }
    input.start_data();
    read_numbers(input, count, Number::INT)
}
