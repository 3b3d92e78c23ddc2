//! TetGen's pair of files. Each is a header and one numbered row for each item; `#` opens a comment.
//!
//! ```text
//! .node   count  dimensions  attributes  markers      number  x y z  [attributes]  [marker]
//! .ele    count  nodes  attributes                    number  nodes  [attributes]
//! ```

use std::path::{Path, PathBuf};

use glam::DVec3;
use pliant_mesh::TetMesh;

use super::elements::{Numbering, Tets};
use super::error::ReadError;
use super::text::{Line, Lines, Text};

/// A file of the pair whose base name is `base`. That name may hold dots, as in `bunny.1`.
pub(super) fn file_of_base(base: &Path) -> Option<PathBuf> {
    ["node", "NODE", "ele", "ELE"]
        .into_iter()
        .map(|extension| base.with_added_extension(extension))
        .find(|path| path.is_file())
}

/// Reads the pair that `path` is one of.
pub(super) fn read_pair(path: &Path) -> Result<TetMesh, ReadError> {
    let given = Text::open(path)?;
    let extension = path.extension().unwrap_or_default();
    let (nodes, elements) = if extension.eq_ignore_ascii_case("node") {
        (given, open_partner(path, "ele")?)
    } else {
        (open_partner(path, "node")?, given)
    };
    let (vertices, numbering) = read_nodes(&nodes)?;
    read_tets(&elements, &numbering)?.into_mesh(vertices, &elements)
}

fn open_partner(path: &Path, extension: &str) -> Result<Text, ReadError> {
    let mut candidates = [extension, &extension.to_uppercase()].map(|e| path.with_extension(e));
    let given = path.extension().unwrap_or_default();
    if given == given.to_ascii_uppercase() {
        candidates.reverse();
    }
    match candidates.iter().find(|candidate| candidate.exists()) {
        Some(partner) => Text::open(partner),
        None => Err(ReadError::new(
            &candidates[0],
            None,
            "there is no such file",
            "keep the .node and .ele files of a TetGen mesh in one folder, under one base name",
        )),
    }
}

fn read_nodes(text: &Text) -> Result<(Vec<DVec3>, Numbering), ReadError> {
    let (table, [_, dimensions, attributes, markers]) = Table::open(text, "nodes", [0, 3, 0, 0])?;
    if dimensions != 3 {
        let cause = format!("the header gives the nodes {dimensions} dimensions");
        let remedy = "give a three-dimensional mesh, whose header reads like `8 3 0 0`";
        return Err(table.header.error(cause, remedy));
    }
    let (mut vertices, mut numbering) = (Vec::new(), Numbering::default());
    let extras = attributes.saturating_add(markers.min(1));
    table.rows("3 coordinates", 3, extras, |line, number, fields| {
        numbering.add(line, number)?;
        vertices.push(line.point(fields)?);
        Ok(())
    })?;
    Ok((vertices, numbering))
}

fn read_tets(text: &Text, numbering: &Numbering) -> Result<Tets, ReadError> {
    let (table, [_, nodes, attributes]) = Table::open(text, "tetrahedra", [0, 4, 0])?;
    if nodes != 4 {
        return Err(table.header.error(
            format!(
                "the elements have {nodes} nodes, and this version of Pliant reads only \
                 4-node tetrahedra"
            ),
            "mesh with TetGen, without its -o2 switch",
        ));
    }
    let mut tets = Tets::default();
    table.rows("4 nodes", 4, attributes, |line, number, fields| {
        line.whole(number, "a tetrahedron")?;
        tets.push(line, numbering.indices(line, fields)?);
        let mut attributes = fields[4..].iter();
        attributes.try_for_each(|field| line.real(field).map(drop))
    })?;
    Ok(tets)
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
        mut visit: impl FnMut(Line, &str, &[&str]) -> Result<(), ReadError>,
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
