//! VTK's XML unstructured grid. All its pieces make one mesh.

use std::ops::Range;
use std::path::Path;

use glam::DVec3;
use roxmltree::Node;

use super::arrays::Arrays;
use super::cells;
use crate::MeshFile;
use crate::read::attributes::Attributes;
use crate::read::build::Builder;
use crate::read::error::{Place, ReadError, Spot};
use crate::read::input::{Xml, coordinate, file};

pub fn read(path: &Path, attributes: &mut Attributes) -> Result<MeshFile, ReadError> {
    let bytes = file::without_mark(file::read(path)?);
    let (text, appended) = split(&bytes);
    let xml = Xml::parse(path, &text)?;
    let arrays = Arrays::new(&xml, appended)?;
    let mut mesh = Builder::new(path);
    let mut spots = (0..).map(|cell| Spot(path, Place::Item("cell", cell)));
    for piece in Xml::children(xml.child(xml.root(), "UnstructuredGrid")?, "Piece") {
        let first = mesh.vertices.len();
        mesh.vertices.extend(read_points(&xml, &arrays, piece)?);
        read_point_data(&xml, &arrays, piece, first..mesh.vertices.len(), attributes)?;
        let count = xml.attribute(piece, "NumberOfCells")?;
        if count == 0 {
            continue;
        }
        let list = xml.child(piece, "Cells")?;
        let array = |name, count| cell_array(&xml, &arrays, list, name, count);
        let (ends, kinds) = (array("offsets", count)?, array("types", count)?);
        let points = array("connectivity", ends[count - 1] as usize)?;
        let cells = cells::split(xml.spot(list), &points, &ends)?;
        let piece = first..mesh.vertices.len();
        for ((points, kind), spot) in cells.into_iter().zip(kinds).zip(&mut spots) {
            cells::add(&mut mesh, spot, kind, points, piece.clone())?;
        }
    }
    mesh.finish()
}

/// The XML, and apart from it the appended data, which if raw is not XML.
pub(super) fn split(bytes: &[u8]) -> (String, &[u8]) {
    let find = |from: usize, marker: &[u8]| {
        let mut windows = bytes[from..].windows(marker.len());
        Some(from + windows.position(|window| window == marker)?)
    };
    let tag_end = find(0, b"<AppendedData").and_then(|tag| find(tag, b">"));
    match tag_end.and_then(|end| find(end, b"_")) {
        Some(mark) => {
            let head = String::from_utf8_lossy(&bytes[..mark]);
            (
                format!("{head}</AppendedData></VTKFile>"),
                &bytes[mark + 1..],
            )
        }
        None => (String::from_utf8_lossy(bytes).into_owned(), &[]),
    }
}

pub(super) fn read_points(
    xml: &Xml,
    arrays: &Arrays,
    piece: Node,
) -> Result<Vec<DVec3>, ReadError> {
    let count: usize = xml.attribute(piece, "NumberOfPoints")?;
    if count == 0 {
        return Ok(Vec::new());
    }
    let array = xml.child(xml.child(piece, "Points")?, "DataArray")?;
    let (numbers, spot) = (
        arrays.read(array, count.saturating_mul(3))?,
        xml.spot(array),
    );
    for &number in &numbers {
        coordinate(spot, number)?;
    }
    Ok(numbers.chunks(3).map(DVec3::from_slice).collect())
}

/// One of the arrays under `Cells`.
pub(super) fn cell_array(
    xml: &Xml,
    arrays: &Arrays,
    list: Node,
    name: &str,
    count: usize,
) -> Result<Vec<f64>, ReadError> {
    let mut all = Xml::children(list, "DataArray");
    match all.find(|array| array.attribute("Name") == Some(name)) {
        Some(array) => arrays.read(array, count),
        None => Err(xml
            .spot(list)
            .damaged(format!("the cells have no `{name}`"))),
    }
}

fn read_point_data(
    xml: &Xml,
    arrays: &Arrays,
    piece: Node,
    points: Range<usize>,
    attributes: &mut Attributes,
) -> Result<(), ReadError> {
    let sections = Xml::children(piece, "PointData");
    for array in sections.flat_map(|section| Xml::children(section, "DataArray")) {
        let name = array.attribute("Name").unwrap_or_default();
        if points.is_empty() || !attributes.offer(name) {
            continue;
        }
        let width = match array.attribute("NumberOfComponents") {
            None | Some("") => 1,
            Some(_) => xml.attribute(array, "NumberOfComponents")?,
        };
        let values = arrays.read(array, points.len().saturating_mul(width))?;
        attributes.put(xml.spot(array), name, (points.start, width), &values)?;
    }
    Ok(())
}
