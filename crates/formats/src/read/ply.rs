//! PLY, as text or binary. The header lists elements and their properties; their rows follow.

use std::path::Path;

use glam::DVec3;

use super::attributes::Attributes;
use super::build::{Builder, Cell, index};
use super::error::ReadError;
use super::input::{Endian, Number, Scanner, coordinate, file, whole};
use crate::MeshFile;

struct Element<'a> {
    name: &'a str,
    count: usize,
    properties: Vec<Property<'a>>,
}

struct Property<'a> {
    name: &'a str,
    /// How the length is stored, if this is a list.
    length: Option<Number>,
    kind: Number,
}

const AXES: [&str; 3] = ["x", "y", "z"];
const COLORS: [&str; 4] = ["red", "green", "blue", "alpha"];
const CORNERS: [&str; 2] = ["vertex_indices", "vertex_index"];

pub(super) fn read(path: &Path, attributes: &mut Attributes) -> Result<MeshFile, ReadError> {
    let bytes = file::without_mark(file::read(path)?);
    let (mut input, mut mesh) = (Scanner::new(path, &bytes), Builder::new(path));
    let elements = read_header(&mut input)?;
    let vertices = elements.iter().find(|element| element.name == "vertex");
    let vertex_count = vertices.map_or(0, |element| element.count);
    // Faces may come before their vertices.
    let (mut faces, mut row) = (Vec::new(), Vec::new());
    // Rows without properties take no room, so nothing else bounds them.
    for element in elements.iter().filter(|own| !own.properties.is_empty()) {
        let wanted = match element.name {
            "vertex" => offer(element, attributes),
            _ => Vec::new(),
        };
        for vertex in 0..element.count {
            let (point, corners) =
                input.row(|input| read_row(input, element, vertex_count, &mut row))?;
            for (name, columns) in &wanted {
                let value = |&at: &usize| row[at] / element.properties[at].unit();
                let values: Vec<_> = columns.iter().map(value).collect();
                attributes.put(input.spot(), name, (vertex, values.len()), &values)?;
            }
            match element.name {
                "vertex" => mesh.vertices.push(point),
                "face" => faces.push((input.spot(), corners)),
                _ => {}
            }
        }
    }
    if input.word().is_some() {
        let cause = "the file goes on after the rows that its header counts";
        return Err(input.spot().damaged(cause));
    }
    for (spot, corners) in faces {
        mesh.add(spot, Cell::Face(corners.len()), &corners, &[])?;
    }
    mesh.finish()
}

/// The attributes that are wanted, each with the indices of its properties.
fn offer<'a>(vertices: &Element<'a>, attributes: &mut Attributes) -> Vec<(&'a str, Vec<usize>)> {
    let singles = vertices
        .properties
        .iter()
        .enumerate()
        .filter(|(_, own)| own.length.is_none());
    let mut all: Vec<_> = singles.map(|(at, own)| (own.name, vec![at])).collect();
    let find = |name: &&str| Some(all.iter().find(|own| own.0 == *name)?.1[0]);
    if let (None, Some(columns)) = (find(&"color"), COLORS[..3].iter().map(find).collect()) {
        all.push(("color", columns));
    }
    all.retain(|(name, _)| attributes.offer(name));
    all
}

fn read_header<'a>(input: &mut Scanner<'a>) -> Result<Vec<Element<'a>>, ReadError> {
    input.expect("ply")?;
    let (mut elements, mut binary) = (Vec::<Element>::new(), None);
    loop {
        match (input.require("`end_header`")?, elements.last_mut()) {
            ("format", _) => {
                binary = match input.require("the format")? {
                    "ascii" => None,
                    "binary_little_endian" => Some(Endian::Little),
                    "binary_big_endian" => Some(Endian::Big),
                    other => return Err(input.spot().expected("a format of PLY", other)),
                };
            }
            ("element", _) => elements.push(Element {
                name: input.require("the element's name")?,
                count: input.count(Number::INT, "rows")?,
                properties: Vec::new(),
            }),
            ("property", Some(element)) => element.properties.push(read_property(input)?),
            ("comment" | "obj_info", _) => {}
            ("end_header", _) => break,
            (other, _) => return Err(input.spot().expected("a line of a PLY header", other)),
        }
        input.rest_of_line();
    }
    elements
        .iter()
        .try_for_each(|element| check(input, element))?;
    input.binary = binary;
    input.start_data();
    Ok(elements)
}

fn read_property<'a>(input: &mut Scanner<'a>) -> Result<Property<'a>, ReadError> {
    let read_kind = |input: &mut Scanner| {
        let name = input.require("a type")?;
        Number::named(name).ok_or_else(|| input.spot().expected("a type such as `float`", name))
    };
    let mut length = None;
    if input.clone().word() == Some("list") {
        input.word();
        length = Some(read_kind(input)?);
    }
    Ok(Property {
        length,
        kind: read_kind(input)?,
        name: input.require("the property's name")?,
    })
}

fn check(input: &Scanner, element: &Element) -> Result<(), ReadError> {
    let has = |name: &str, is_list| {
        let mut properties = element.properties.iter();
        properties.any(|own| own.name == name && own.length.is_some() == is_list)
    };
    let cause = match element.name {
        _ if element.count == 0 => return Ok(()),
        "vertex" if !AXES.iter().all(|axis| has(axis, false)) => {
            "gives vertices no `x`, `y` and `z`"
        }
        "face" if !CORNERS.iter().any(|name| has(name, true)) => "gives faces no `vertex_indices`",
        "tristrips" => "has triangle strips, and Pliant reads only faces",
        _ => return Ok(()),
    };
    Err(input.spot().damaged(format!("the header {cause}")))
}

impl Property<'_> {
    /// What a stored number is divided by: colours run from 0 to 1.
    fn unit(&self) -> f64 {
        match self.kind {
            Number::Unsigned(2) if COLORS.contains(&self.name) => 65535.0,
            Number::Signed(_) | Number::Unsigned(_) if COLORS.contains(&self.name) => 255.0,
            _ => 1.0,
        }
    }
}

/// The position that a vertex has, and the corners that a face has. `row` gets a number for each
/// property.
fn read_row(
    input: &mut Scanner,
    element: &Element,
    vertex_count: usize,
    row: &mut Vec<f64>,
) -> Result<(DVec3, Vec<u32>), ReadError> {
    let (mut point, mut corners) = (DVec3::ZERO, Vec::new());
    row.resize(element.properties.len(), 0.0);
    for (property, last) in element.properties.iter().zip(row) {
        let length = property
            .length
            .map(|kind| input.whole(kind, "a list's length"));
        for _ in 0..length.unwrap_or(Ok(1))? {
            let value = input.real(property.kind, "the next number that the header lists")?;
            *last = value;
            let (spot, name) = (input.spot(), property.name);
            match (element.name, AXES.iter().position(|&axis| axis == name)) {
                ("vertex", Some(axis)) => point[axis] = coordinate(spot, value)?,
                ("face", _) if CORNERS.contains(&name) => {
                    corners.push(index(
                        spot,
                        whole(spot, value, "a vertex")?,
                        0,
                        vertex_count,
                    )?);
                }
                _ => {}
            }
        }
    }
    Ok((point, corners))
}
