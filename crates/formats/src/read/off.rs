//! OFF: `OFF`, the counts of vertices, faces and edges, and a line for each vertex and face.

use super::build::{Builder, Cell, index};
use super::error::ReadError;
use super::input::{Line, Lines, Text};
use crate::MeshFile;

pub(super) fn read(text: &Text) -> Result<MeshFile, ReadError> {
    let mut lines = text.lines(Some('#'));
    let (vertices, faces) = read_header(&mut lines)?;
    let mut mesh = Builder::new(text.path());
    let mut width = None;
    for row in 1..=vertices {
        let line = lines.require(format_args!("vertex {row} of {vertices}"))?;
        let fields: Vec<_> = line.fields().collect();
        // Normals and colours may follow, but if only here, this is more likely a face.
        let width = *width.get_or_insert(fields.len());
        if fields.len() != width {
            let what = format!("vertex {row} of {vertices}, with {width} numbers as the first has");
            return Err(line.expected(&what, line.text));
        }
        mesh.vertices.push(line.point(&fields)?);
    }
    for row in 1..=faces {
        let line = lines.require(format_args!("face {row} of {faces}"))?;
        let corners = face(line, vertices)?;
        mesh.add(line.spot(), Cell::Face(corners.len()), &corners, &[])?;
    }
    match lines.next() {
        None => mesh.finish(),
        Some(line) => Err(line.error(
            format!("the file goes on after the {faces} faces in its header"),
            "correct the count, or start a comment with `#`",
        )),
    }
}

/// The keyword may be left out, or have the counts right after it.
fn read_header(lines: &mut Lines) -> Result<(usize, usize), ReadError> {
    let mut header = lines.require("its header")?;
    if let Some((variant, rest)) = header.text.split_once("OFF") {
        if !variant.chars().all(|letter| "STCN".contains(letter)) || rest.contains("BINARY") {
            let cause = "Pliant reads OFF only as text and in three dimensions";
            return Err(header.error(cause, "export it as plain OFF, or as PLY"));
        }
        header.text = rest.trim();
        if header.text.is_empty() {
            header = lines.require("the counts of vertices and faces")?;
        }
    }
    let ([vertices, faces] | [vertices, faces, _]) = header.fields().collect::<Vec<_>>()[..] else {
        return Err(header.expected("the counts of vertices, faces and edges", header.text));
    };
    let vertices = header.whole(vertices, "the count of vertices")?;
    let faces = header.whole(faces, "the count of faces")?;
    lines.check_room(header, vertices, "vertices")?;
    lines.check_room(header, faces, "faces")?;
    Ok((vertices, faces))
}

/// A count and so many indices. A colour may follow.
fn face(line: Line, vertices: usize) -> Result<Vec<u32>, ReadError> {
    let fields: Vec<_> = line.fields().collect();
    let count = line.whole(fields[0], "the count of corners")?;
    let Some((corners, colour)) = fields[1..].split_at_checked(count) else {
        return Err(line.expected(&format!("a face of {count} vertices"), line.text));
    };
    colour
        .iter()
        .try_for_each(|field| line.real(field).map(drop))?;
    let corner = |field: &&str| index(line.spot(), line.whole(field, "a vertex")?, 0, vertices);
    corners.iter().map(corner).collect()
}
