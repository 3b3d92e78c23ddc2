//! Wavefront OBJ: the vertices (`v`) and faces (`f`) of all its objects, as one surface.
//! Objects (`o`) and groups (`g`) name the faces that follow them.

use glam::DVec3;

use super::attributes::Attributes;
use super::build::{Builder, Cell, GroupId, GroupKind, sorted};
use super::error::{DAMAGED, ReadError, quoted};
use super::input::{Line, Text};
use super::limits;
use crate::MeshFile;

/// Of the groups that one face is in.
const MOST_GROUPS: u64 = 256;

/// Statements that add nothing to a surface's shape. Any other is refused, since skipping a
/// damaged `v` would shift every later index.
const IGNORED: &str = "vt vn vp vc s mg usemtl mtllib usemap maplib l p bevel c_interp \
    d_interp lod shadow_obj trace_obj ctech stech cstype deg bmat step curv curv2 parm end";

type Face<'a> = (Line<'a>, Vec<u32>, Vec<GroupId>);

pub(super) fn read(text: &Text, attributes: &mut Attributes) -> Result<MeshFile, ReadError> {
    let (mut mesh, faces) = parse(text, attributes)?;
    for (line, corners, groups) in faces {
        let count = mesh.vertices.len();
        if let Some(index) = corners.iter().find(|&&index| index as usize >= count) {
            let number = u64::from(*index) + 1;
            let cause = format!("the face uses vertex {number}, but the file has {count}");
            return Err(line.error(cause, DAMAGED));
        }
        mesh.add(line.spot(), Cell::Face(corners.len()), &corners, &groups)?;
    }
    mesh.finish()
}

/// The vertices, and the edges of each face, of which there need be none.
pub(super) fn read_frame(text: &Text) -> Result<(Vec<DVec3>, Vec<[u32; 2]>), ReadError> {
    let (mesh, faces) = parse(text, &mut Attributes::default())?;
    let edges = faces.iter().flat_map(|(_, corners, _)| {
        let ends = corners.iter().zip(corners.iter().cycle().skip(1));
        ends.map(|(&from, &to)| sorted([from, to]))
    });
    Ok((mesh.vertices, edges.collect()))
}

/// The vertices, if there are some and no faces.
pub(super) fn read_points(text: &Text, attributes: &mut Attributes) -> Option<Vec<DVec3>> {
    let (mesh, faces) = parse(text, attributes).ok()?;
    (faces.is_empty() && !mesh.vertices.is_empty()).then_some(mesh.vertices)
}

fn parse<'a>(
    text: &'a Text,
    attributes: &mut Attributes,
) -> Result<(Builder<'a>, Vec<Face<'a>>), ReadError> {
    let mut mesh = Builder::new(text.path());
    let (mut object, mut groups) = (None, Vec::new());
    let mut faces = Vec::new();
    let mut lines = text.lines(Some('#'));
    while let Some(line) = lines.next() {
        let mut fields = Vec::new();
        let mut part = line.text;
        // In a name, a last backslash is more likely the end of a Windows path.
        let is_geometry =
            |fields: &[&str]| !matches!(fields, ["mtllib" | "usemtl" | "o" | "g", ..]);
        loop {
            let continued = part.strip_suffix('\\');
            fields.extend(continued.unwrap_or(part).split_whitespace());
            if continued.is_none() || !is_geometry(&fields) {
                break;
            }
            part = lines.require("the rest of a line that ends in `\\`")?.text;
        }
        match fields[..] {
            ["v", ref numbers @ ..] => {
                mesh.vertices.push(vertex(line, numbers)?);
                if numbers.len() >= 6 && attributes.offer("color") {
                    let place = (mesh.vertices.len() - 1, 3);
                    attributes.put(line.spot(), "color", place, &color(line, &numbers[3..])?)?;
                }
            }
            ["f" | "fo", ref corners @ ..] => {
                let groups: Vec<_> = groups.iter().copied().chain(object).collect();
                faces.push((line, face(line, corners, mesh.vertices.len())?, groups));
            }
            ["o", ref words @ ..] => {
                object = mesh.groups.named(&words.join(" "), GroupKind::Surface);
                groups.clear();
            }
            ["g", ref names @ ..] => {
                limits::check(line.spot(), names.len() as u64, MOST_GROUPS, "names here")?;
                let group = |name: &&str| mesh.groups.named(name, GroupKind::Surface);
                groups = names.iter().filter_map(group).collect();
            }
            [keyword, ..] => check_ignored(line, keyword)?,
            [] => {}
        }
    }
    Ok((mesh, faces))
}

fn check_ignored(line: Line, keyword: &str) -> Result<(), ReadError> {
    if IGNORED.split(' ').any(|ignored| ignored == keyword) {
        Ok(())
    } else if keyword == "surf" {
        let cause = "the file has a free-form surface, which Pliant does not read";
        Err(line.error(cause, "export it as polygons"))
    } else {
        let cause = format!(
            "{} is not an OBJ statement that Pliant reads",
            quoted(keyword)
        );
        Err(line.error(cause, "correct the line, or start it with `#` to skip it"))
    }
}

/// A weight, a colour or both may follow the coordinates.
fn vertex(line: Line, numbers: &[&str]) -> Result<DVec3, ReadError> {
    if !matches!(numbers.len(), 3 | 4 | 6 | 7) {
        return Err(line.expected("`v` and three coordinates", line.text));
    }
    line.point(numbers)
}

/// Of four numbers, some programs put a weight first, and others an opacity last.
fn color(line: Line, numbers: &[&str]) -> Result<Vec<f64>, ReadError> {
    if numbers.len() != 3 {
        let cause = "four numbers follow the position, so it is unclear which are the colour";
        return Err(line.error(cause, "write `v x y z r g b`, or export the mesh as PLY"));
    }
    numbers.iter().map(|number| line.real(number)).collect()
}

/// Indices from 0. A negative number counts back from the last of the `seen` vertices.
fn face(line: Line, corners: &[&str], seen: usize) -> Result<Vec<u32>, ReadError> {
    if corners.len() < 3 {
        return Err(line.expected("a face of at least three vertices", line.text));
    }
    let index = |corner: &&str| {
        let (number, others) = corner.split_once('/').unwrap_or((corner, ""));
        let is_index = |text: &str| text.is_empty() || text.parse::<i64>().is_ok();
        let number = match number.parse::<i64>() {
            Ok(number) if others.splitn(2, '/').all(is_index) => number,
            _ => return Err(line.expected("a vertex such as `7` or `7/2/5`", corner)),
        };
        let index = if number < 0 {
            number + seen as i64
        } else {
            number - 1
        };
        u32::try_from(index).map_err(|_| {
            line.error(
                format!("the face uses vertex {number}, and {seen} vertices come before it"),
                "count vertices from 1, or back from the latest as -1",
            )
        })
    };
    corners.iter().map(index).collect()
}
