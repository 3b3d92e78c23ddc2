//! The files of a run, just as they are stored: nothing is checked for being a sound mesh, as a
//! crushed element is a result like any other.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use glam::DVec3;
use roxmltree::Node;

use super::arrays::Arrays;
use super::vtu::{cell_array, read_points, split};
use crate::read::error::{Place, ReadError, Spot, quoted};
use crate::read::input::{Xml, file};

/// One file of a `.pvd` collection.
#[derive(Clone, Debug)]
pub struct Listed {
    /// The time that it shows, s.
    pub time: f64,
    /// Its number among the files of that time.
    pub part: usize,
    /// The name of that part.
    pub name: String,
    /// From the collection's folder, which it never leads out of.
    pub file: PathBuf,
}

/// Named values on points or on cells.
#[derive(Clone, Debug)]
pub struct StoredField {
    /// As in the file.
    pub name: String,
    /// Numbers for each point or cell, at least 1.
    pub width: usize,
    /// Row by row.
    pub values: Vec<f64>,
}

/// A `.vtu` file of one piece, whose cells are all of one type.
#[derive(Clone, Debug, Default)]
pub struct StoredGrid {
    /// Finite positions.
    pub points: Vec<DVec3>,
    /// The points in a cell: 1, 2, 3, 4 or 10.
    pub cell_width: usize,
    /// Indices of `points`, cell by cell.
    pub cells: Vec<u32>,
    /// Values on points.
    pub point_data: Vec<StoredField>,
    /// Values on cells.
    pub cell_data: Vec<StoredField>,
}

/// Reads a `.pvd` file.
pub fn read_collection(path: &Path) -> Result<Vec<Listed>, ReadError> {
    let bytes = file::without_mark(file::read(path)?);
    let text = String::from_utf8_lossy(&bytes);
    let xml = Xml::parse(path, &text)?;
    let listed = |node: Node| {
        let time: f64 = xml.attribute(node, "timestep")?;
        if !time.is_finite() {
            return Err(xml.spot(node).damaged(format!("the time is {time}")));
        }
        let text: String = xml.attribute(node, "file")?;
        let file = PathBuf::from(&text);
        if !(file.components()).all(|part| matches!(part, Component::Normal(_))) {
            let cause = format!("{} is not a path within the folder", quoted(&text));
            return Err(xml.spot(node).damaged(cause));
        }
        Ok(Listed {
            time,
            part: xml.attribute(node, "part")?,
            name: node.attribute("name").unwrap_or_default().to_owned(),
            file,
        })
    };
    let collection = xml.child(xml.root(), "Collection")?;
    Xml::children(collection, "DataSet").map(listed).collect()
}

/// Reads all of a `.vtu` file.
pub fn read_grid(path: &Path) -> Result<StoredGrid, ReadError> {
    parse(path, file::read(path)?, |xml, arrays, piece| {
        let points = read_points(xml, arrays, piece)?;
        let count = xml.attribute(piece, "NumberOfCells")?;
        let (cell_width, cells) = read_cells(xml, arrays, piece, (count, points.len()))?;
        let fields = |tag, rows| read_fields(xml, arrays, Xml::children(piece, tag).next(), rows);
        Ok(StoredGrid {
            point_data: fields("PointData", points.len())?,
            cell_data: fields("CellData", count)?,
            points,
            cell_width,
            cells,
        })
    })
}

/// Reads only its points.
pub fn read_grid_points(path: &Path) -> Result<Vec<DVec3>, ReadError> {
    file::check(path)?;
    match head(path).map(|head| parse(path, head, read_points)) {
        Some(Ok(points)) => Ok(points),
        _ => parse(path, file::read(path)?, read_points),
    }
}

/// A run writes the points first, and they are a small part of the file. This is the file without
/// the rest, if it is laid out so.
fn head(path: &Path) -> Option<Vec<u8>> {
    let (mut file, mut head) = (BufReader::new(File::open(path).ok()?), Vec::new());
    while !head.ends_with(b"</Points>\n") {
        if file.read_until(b'\n', &mut head).ok()? == 0 {
            return None;
        }
    }
    head.extend(b"</Piece></UnstructuredGrid></VTKFile>");
    Some(head)
}

fn parse<T>(
    path: &Path,
    bytes: Vec<u8>,
    read: impl FnOnce(&Xml, &Arrays, Node) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    let bytes = file::without_mark(bytes);
    let (text, appended) = split(&bytes);
    let xml = Xml::parse(path, &text)?;
    let grid = xml.child(xml.root(), "UnstructuredGrid")?;
    match Vec::from_iter(Xml::children(grid, "Piece"))[..] {
        [piece] => read(&xml, &Arrays::new(&xml, appended)?, piece),
        _ => Err(Spot(path, Place::File).damaged("it does not have just one `Piece`")),
    }
}

fn read_cells(
    xml: &Xml,
    arrays: &Arrays,
    piece: Node,
    (count, points): (usize, usize),
) -> Result<(usize, Vec<u32>), ReadError> {
    if count == 0 {
        return Ok((1, Vec::new()));
    }
    let list = xml.child(piece, "Cells")?;
    let array = |name, count| cell_array(xml, arrays, list, name, count);
    let kinds = array("types", count)?;
    let width = match kinds[0] {
        _ if kinds.iter().any(|&kind| kind != kinds[0]) => None,
        1.0 => Some(1),
        3.0 => Some(2),
        5.0 => Some(3),
        10.0 => Some(4),
        24.0 => Some(10),
        _ => None,
    };
    let damaged = |cause: &str| xml.spot(list).damaged(cause);
    let width = width.ok_or_else(|| damaged("the cells are not of one type that a run writes"))?;
    let ends = (1..=count).map(|cells| (cells * width) as f64);
    if !array("offsets", count)?.into_iter().eq(ends) {
        return Err(damaged("the offsets do not fit the type of the cells"));
    }
    let index = |point: f64| match point as u32 {
        index if f64::from(index) == point && (index as usize) < points => Ok(index),
        _ => Err(damaged(&format!("a cell uses point {point} of {points}"))),
    };
    let cells = array("connectivity", count * width)?.into_iter().map(index);
    Ok((width, cells.collect::<Result<_, _>>()?))
}

fn read_fields(
    xml: &Xml,
    arrays: &Arrays,
    section: Option<Node>,
    rows: usize,
) -> Result<Vec<StoredField>, ReadError> {
    let field = |array: Node| {
        let width = match array.attribute("NumberOfComponents") {
            None => 1,
            Some(_) => (xml.attribute::<std::num::NonZeroU8>(array, "NumberOfComponents")?).get(),
        };
        Ok(StoredField {
            name: array.attribute("Name").unwrap_or_default().to_owned(),
            width: width.into(),
            values: arrays.read(array, rows.saturating_mul(width.into()))?,
        })
    };
    let all = (section.into_iter()).flat_map(|section| Xml::children(section, "DataArray"));
    all.map(field).collect()
}
