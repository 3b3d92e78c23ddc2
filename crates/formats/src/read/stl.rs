//! STL, as text or binary. Each triangle has three vertices of its own; normals are ignored.

use std::path::Path;

use super::build::{Builder, Cell, GroupKind};
use super::error::{CUT_SHORT, Place, ReadError, Spot};
use super::input::{Endian, Number, Scanner, file};
use crate::MeshFile;

/// In bytes: 80 of any text and the count; then for each triangle 12 numbers and 2 spare bytes.
const HEADER: usize = 84;
const RECORD: usize = 50;

pub(super) fn read(path: &Path) -> Result<MeshFile, ReadError> {
    let bytes = file::read(path)?;
    // A binary file may begin with `solid` too, but text never has a length that fits.
    if promised(&bytes).is_some_and(|count| bytes.len() as u64 == length(count)) {
        return read_binary(path, &bytes);
    }
    let bytes = file::without_mark(bytes);
    // The count of a binary file has a zero byte, short of 16 million triangles.
    if bytes.iter().take(HEADER).any(|&byte| byte == 0) {
        read_binary(path, &bytes)
    } else {
        read_text(path, &bytes)
    }
}

fn promised(bytes: &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?))
}

fn length(count: u32) -> u64 {
    HEADER as u64 + RECORD as u64 * u64::from(count)
}

fn read_binary(path: &Path, bytes: &[u8]) -> Result<MeshFile, ReadError> {
    let mut input = Scanner::new(path, bytes);
    input.binary = Some(Endian::Little);
    input.skip(HEADER, Number::Unsigned(1), "the end of the header")?;
    let count = promised(bytes).unwrap_or_default();
    let held = input.rest().len() / RECORD;
    // Some programs pad the file.
    let surplus = bytes.get(length(count) as usize..);
    if !surplus.is_some_and(|rest| rest.len() < RECORD || rest.iter().all(|&byte| byte == 0)) {
        let cause = format!("the header promises {count} triangles, but the file holds {held}");
        let spot = Spot(path, Place::Byte(HEADER - 4));
        return Err(match surplus {
            None => spot.error(cause, CUT_SHORT),
            Some(_) => spot.damaged(cause),
        });
    }
    let mut mesh = Builder::new(path);
    for _ in 0..count {
        input.skip(3, Number::Single, "a normal")?;
        let first = mesh.vertices.len() as u32;
        for _ in 0..3 {
            mesh.vertices.push(input.point(Number::Single)?);
        }
        mesh.add(
            input.spot(),
            Cell::Face(3),
            &[first, first + 1, first + 2],
            &[],
        )?;
        input.skip(1, Number::Unsigned(2), "the end of a triangle")?;
    }
    mesh.finish()
}

/// Each `solid` that has a name is a group.
fn read_text(path: &Path, bytes: &[u8]) -> Result<MeshFile, ReadError> {
    let (mut input, mut mesh) = (Scanner::new(path, bytes), Builder::new(path));
    loop {
        input.expect("solid")?;
        let group = mesh.groups.named(&input.rest_of_line(), GroupKind::Surface);
        loop {
            let word = input.require("`endsolid`")?;
            if word.eq_ignore_ascii_case("endsolid") {
                break;
            } else if !word.eq_ignore_ascii_case("facet") {
                return Err(input.spot().expected("`facet` or `endsolid`", word));
            }
            let spot = input.spot();
            let corners = read_facet(&mut input, &mut mesh)?;
            mesh.add(spot, Cell::Face(corners.len()), &corners, group.as_slice())?;
        }
        input.rest_of_line();
        // Old programs end a text file with Ctrl-Z or with zeros.
        if input.rest().iter().all(|&byte| byte <= b' ') {
            return mesh.finish();
        }
    }
}

fn read_facet(input: &mut Scanner, mesh: &mut Builder) -> Result<Vec<u32>, ReadError> {
    // The normal may be missing, or be spelt as no number is, such as `1.#QNAN`.
    for _ in 0..5 {
        if input.require("`outer loop`")?.eq_ignore_ascii_case("outer") {
            break;
        }
    }
    input.expect("loop")?;
    let mut corners = Vec::new();
    loop {
        let word = input.require("`endloop`")?;
        if word.eq_ignore_ascii_case("endloop") {
            return input.expect("endfacet").map(|()| corners);
        } else if !word.eq_ignore_ascii_case("vertex") {
            return Err(input.spot().expected("`vertex` or `endloop`", word));
        }
        corners.push(mesh.vertices.len() as u32);
        mesh.vertices.push(input.point(Number::Single)?);
    }
}
