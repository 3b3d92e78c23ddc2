//! TetGen's files. Each is a header and one numbered row for each item; `#` opens a comment.
//!
//! ```text
//! .node   count  dimensions  attributes  markers      number  x y z  [attributes]  [marker]
//! .ele    count  nodes  attributes                    number  nodes  [attributes]
//! .face   count  markers                              number  nodes  [marker]  [neighbours]
//! ```

use std::path::{Path, PathBuf};

use super::build::{Builder, Cell, GroupKind, Numbering, on_faces_of};
use super::error::{Place, ReadError};
use super::files::is_file;
use super::input::{Line, Lines, Text};
use crate::content::TETGEN_EDGES;
use crate::{Mesh, MeshFile};

/// A file of the pair whose base name is `base`. That name may hold dots, as in `bunny.1`.
pub(super) fn file_of_base(base: &Path) -> Option<PathBuf> {
    ["node", "NODE", "ele", "ELE"]
        .into_iter()
        .map(|extension| base.with_added_extension(extension))
        .find(|path| is_file(path))
}

/// Reads the pair that `path` is one of.
pub(super) fn read_pair(path: &Path) -> Result<MeshFile, ReadError> {
    let given = Text::open(path)?;
    let extension = path.extension().unwrap_or_default();
    let (nodes, elements) = if extension.eq_ignore_ascii_case("node") {
        (given, open_partner(path, "ele")?)
    } else {
        (open_partner(path, "node")?, given)
    };
    let faces = partner(path, "face");
    let faces = is_file(&faces).then(|| Text::open(&faces)).transpose()?;
    let mut mesh = Builder::new(elements.path());
    // TetGen changed its order in version 1.5, and its files do not tell their version.
    mesh.finds_edge_order = true;
    let numbering = read_nodes(&nodes, &mut mesh)?;
    read_tets(&elements, &numbering, &mut mesh)?;
    let marked = faces
        .as_ref()
        .map(|text| read_faces(text, &numbering, &mut mesh));
    let (lines, triangles) = marked.transpose()?.unwrap_or_default();
    let file = mesh.finish()?;
    if let Mesh::Tets(mesh) = &file.mesh
        && let Err(stray) = on_faces_of(mesh, &triangles)
    {
        return Err(lines[stray].error(
            "this is no face of a tetrahedron in the .ele file",
            "if the .face file is left from another mesh, remove it",
        ));
    }
    Ok(file)
}

/// The file of that extension in either case, and in the case of `path` if there is none.
pub(super) fn partner(path: &Path, extension: &str) -> PathBuf {
    let mut candidates = [extension, &extension.to_uppercase()].map(|e| path.with_extension(e));
    let given = path.extension().unwrap_or_default();
    if given == given.to_ascii_uppercase() {
        candidates.reverse();
    }
    let found = candidates.iter().find(|candidate| is_file(candidate));
    found.unwrap_or(&candidates[0]).clone()
}

fn open_partner(path: &Path, extension: &str) -> Result<Text, ReadError> {
    let path = partner(path, extension);
    if is_file(&path) {
        return Text::open(&path);
    }
    Err(ReadError::new(
        &path,
        Place::File,
        "there is no such file",
        "keep the .node and .ele files of a TetGen mesh in one folder, under one base name",
    ))
}

fn read_nodes(text: &Text, mesh: &mut Builder) -> Result<Numbering, ReadError> {
    let (table, [_, dimensions, attributes, markers]) = Table::open(text, "nodes", [0, 3, 0, 0])?;
    if dimensions != 3 {
        let cause = format!("the header gives the nodes {dimensions} dimensions");
        let remedy = "give a three-dimensional mesh, whose header reads like `8 3 0 0`";
        return Err(table.header.error(cause, remedy));
    }
    let mut numbering = Numbering::default();
    let extras = attributes.saturating_add(markers.min(1));
    table.rows("3 coordinates", 3, extras, |line, number, fields| {
        let index = mesh.vertices.len() as u32;
        numbering.add(line.spot(), line.whole(number, "a node")?, index)?;
        mesh.vertices.push(line.point(fields)?);
        if markers > 0 {
            let marker = line.real(fields[fields.len() - 1])?;
            let group = mesh.groups.numbered(marker, GroupKind::Points);
            mesh.add_to_group(group, Cell::Nodes, &[index]);
        }
        Ok(())
    })?;
    Ok(numbering)
}

fn indices(line: Line, fields: &[&str], numbering: &Numbering) -> Result<Vec<u32>, ReadError> {
    let index = |field: &&str| numbering.index(line.spot(), line.whole(field, "a node")?);
    fields.iter().map(index).collect()
}

/// The last attribute is the region. One with a fraction is a quantity rather than a label.
fn read_tets<'a>(
    text: &'a Text,
    numbering: &Numbering,
    mesh: &mut Builder<'a>,
) -> Result<(), ReadError> {
    let (table, [_, width, attributes]) = Table::open(text, "tetrahedra", [0, 4, 0])?;
    if width != 4 && width != 10 {
        let cause = format!("the elements have {width} nodes, and a tetrahedron has 4 or 10");
        return Err(table.header.spot().damaged(cause));
    }
    let what = format!("{width} nodes");
    table.rows(&what, width, attributes, |line, number, fields| {
        line.whole(number, "a tetrahedron")?;
        let nodes = indices(line, &fields[..width], numbering)?;
        let region = fields[width..]
            .iter()
            .try_fold(0.0, |_, field| line.real(field))?;
        let group = mesh.groups.numbered(region, GroupKind::Volume);
        mesh.add(
            line.spot(),
            Cell::Tet(&TETGEN_EDGES),
            &nodes,
            group.as_slice(),
        )
    })
}

/// Groups the faces by their markers, and returns them with their lines.
fn read_faces<'a>(
    text: &'a Text,
    numbering: &Numbering,
    mesh: &mut Builder<'a>,
) -> Result<(Vec<Line<'a>>, Vec<[u32; 3]>), ReadError> {
    let mut rows = text
        .lines(Some('#'))
        .map(|line| line.fields().collect::<Vec<_>>());
    let (Some([_, "1"]), Some(first)) = (rows.next().as_deref(), rows.next()) else {
        return Ok(Default::default());
    };
    // The header tells neither of mid-edge nodes nor of the two neighbours.
    let (width, extras) = match first.len() {
        7 => (3, 3),
        8 => (6, 1),
        10 => (6, 3),
        _ => (3, 1),
    };
    let (table, _) = Table::open(text, "faces", [0, 0])?;
    let (mut lines, mut triangles) = (Vec::new(), Vec::new());
    table.rows(
        &format!("{width} nodes"),
        width,
        extras,
        |line, _, fields| {
            let nodes = indices(line, &fields[..width], numbering)?;
            let group = mesh
                .groups
                .numbered(line.real(fields[width])?, GroupKind::Surface);
            lines.push(line);
            triangles.push([nodes[0], nodes[1], nodes[2]]);
            mesh.add(line.spot(), Cell::Face(3), &nodes, group.as_slice())
        },
    )?;
    Ok((lines, triangles))
}

/// A file whose header has been read.
struct Table<'a> {
    header: Line<'a>,
    lines: Lines<'a>,
    count: usize,
    things: &'static str,
}

impl<'a> Table<'a> {
    /// Also returns the header's numbers. All but the count may be left out for their `defaults`.
    fn open<const N: usize>(
        text: &'a Text,
        things: &'static str,
        defaults: [usize; N],
    ) -> Result<(Self, [usize; N]), ReadError> {
        let mut lines = text.lines(Some('#'));
        let header = lines.require("its header")?;
        let mut numbers = defaults;
        for (position, field) in header.fields().enumerate() {
            let (Some(slot), Ok(number)) = (numbers.get_mut(position), field.parse()) else {
                let what = format!("a header of up to {N} whole numbers");
                return Err(header.expected(&what, header.text));
            };
            *slot = number;
        }
        let count = numbers[0];
        if count == 0 {
            let cause = format!("the header counts no {things}");
            return Err(header.error(cause, "give the files that TetGen wrote as its result"));
        }
        lines.check_room(header, count, things)?;
        let table = Self {
            header,
            lines,
            count,
            things,
        };
        Ok((table, numbers))
    }

    /// Visits each row's number and its other fields: `width` for `what`, and then `extras`.
    ///
    /// The width must be exact, or a marker could be taken for a missing coordinate.
    fn rows(
        mut self,
        what: &str,
        width: usize,
        extras: usize,
        mut visit: impl FnMut(Line<'a>, &str, &[&str]) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let (count, things) = (self.count, self.things);
        for row in 1..=count {
            let missing = format_args!("row {row} of the {count} {things} in its header");
            let line = self.lines.require(missing)?;
            let fields: Vec<_> = line.fields().collect();
            if fields.len().checked_sub(1 + width) != Some(extras) {
                let layout = match extras {
                    0 => format!("a number and {what}"),
                    _ => format!("a number, {what} and {extras} more for attributes or markers"),
                };
                return Err(line.expected(&format!("{layout}, as the header says"), line.text));
            }
            visit(line, fields[0], &fields[1..])?;
        }
        match self.lines.next() {
            None => Ok(()),
            Some(line) => Err(line.error(
                format!("the file goes on after the {count} {things} in its header"),
                "correct the count, or start a comment with `#`",
            )),
        }
    }
}
