//! Gmsh's formats 1, 2, 4.0 and 4.1, as text or binary. A file is a row of sections, each from
//! `$Name` to `$EndName`.

mod blocks;
mod elements;
mod lists;
mod node_data;

use std::collections::HashMap;
use std::path::Path;

use super::attributes::Attributes;
use super::build::{Builder, GroupId, GroupKind, Numbering};
use super::error::{ReadError, quoted};
use super::input::{Endian, Number, Scanner, file};
use crate::MeshFile;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    One,
    Two,
    Four,
    FourOne,
}

struct Reader<'a> {
    input: Scanner<'a>,
    mesh: Builder<'a>,
    version: Version,
    /// How version 4 stores counts.
    size: Number,
    numbering: Numbering,
    /// Of physical groups, by dimension and tag.
    names: HashMap<(usize, usize), String>,
    /// The physical tags of entities, by dimension and tag.
    entities: HashMap<(usize, usize), Vec<usize>>,
}

pub(super) fn read(path: &Path, attributes: &mut Attributes) -> Result<MeshFile, ReadError> {
    let bytes = file::without_mark(file::read(path)?);
    let mut reader = Reader {
        input: Scanner::new(path, &bytes),
        mesh: Builder::new(path),
        version: Version::One,
        size: Number::Unsigned(8),
        numbering: Numbering::default(),
        names: HashMap::new(),
        entities: HashMap::new(),
    };
    while let Some(heading) = reader.input.word() {
        match heading {
            "$NodeData" if attributes.is_any_wanted() => reader.read_node_data(attributes)?,
            _ => reader.read_section(heading)?,
        }
    }
    reader.mesh.finish()
}

impl Reader<'_> {
    fn read_section(&mut self, heading: &str) -> Result<(), ReadError> {
        let spot = self.input.spot();
        let name = heading.strip_prefix('$');
        let Some(name) = name.filter(|name| !name.starts_with("End")) else {
            return Err(spot.expected("a Gmsh section, such as `$Nodes`", heading));
        };
        let end = format!("$End{name}");
        match (name, self.version) {
            ("MeshFormat", _) => self.read_format()?,
            ("PhysicalNames", _) => self.read_names()?,
            ("NOD", Version::One) | ("Nodes", Version::Two) => self.read_node_list(false)?,
            ("ParametricNodes", Version::Two) => self.read_node_list(true)?,
            ("ELM", Version::One) | ("Elements", Version::Two) => self.read_element_list()?,
            ("Nodes" | "Elements", Version::One) => {
                return Err(spot.damaged("no `$MeshFormat` section comes first"));
            }
            ("Entities", Version::Four | Version::FourOne) => self.read_entities(false)?,
            ("PartitionedEntities", Version::FourOne | Version::Four) => {
                self.read_entities(true)?
            }
            ("Nodes", _) => self.read_node_blocks()?,
            ("Elements", _) => self.read_element_blocks()?,
            _ => return self.input.skip_past(&end),
        }
        self.input.expect(&end)
    }

    fn read_format(&mut self) -> Result<(), ReadError> {
        let version = self.input.require("the format's version")?;
        self.version = match version {
            "2" | "2.0" | "2.1" | "2.2" => Version::Two,
            "4" | "4.0" => Version::Four,
            "4.1" => Version::FourOne,
            _ => {
                return Err(self.input.spot().error(
                    format!(
                        "Pliant reads Gmsh versions 1, 2, 4 and 4.1, not {}",
                        quoted(version)
                    ),
                    "convert it: `gmsh old.msh -save -format msh41 -o new.msh`",
                ));
            }
        };
        let rest = self.input.rest_of_line();
        match rest.split_whitespace().collect::<Vec<_>>()[..] {
            ["0", _] => return Ok(()),
            ["1", "8"] => {}
            ["1", "4"] if self.version == Version::FourOne => self.size = Number::Unsigned(4),
            _ => {
                return Err(self
                    .input
                    .spot()
                    .expected("`0 8` or `1 8` after the version", &rest));
            }
        }
        self.input.binary = Some(match self.input.rest() {
            [1, 0, 0, 0, ..] => Endian::Little,
            [0, 0, 0, 1, ..] => Endian::Big,
            _ => {
                return Err(self
                    .input
                    .spot()
                    .damaged("the binary number 1 does not follow"));
            }
        });
        self.input.skip(1, Number::INT, "the number 1")
    }

    /// This section is text in a binary file too.
    fn read_names(&mut self) -> Result<(), ReadError> {
        let binary = self.input.binary.take();
        for _ in 0..self.input.row(|input| input.count(Number::INT, "names"))? {
            let first = self.input.whole(Number::INT, "a group's dimension")?;
            let rest = self.input.rest_of_line();
            let parts = rest.strip_suffix('"').and_then(|rest| rest.split_once('"'));
            match parts.map(|(tag, name)| (tag.trim(), tag.trim().parse(), name)) {
                // Version 2.0 gives no dimension.
                Some(("", _, name)) => {
                    let keys = (0..4).map(|dimension| ((dimension, first), name.to_owned()));
                    self.names.extend(keys);
                }
                Some((_, Ok(tag), name)) => drop(self.names.insert((first, tag), name.to_owned())),
                _ => {
                    return Err(self
                        .input
                        .spot()
                        .expected("a tag and a name in quotes", &rest));
                }
            }
        }
        self.input.binary = binary;
        Ok(())
    }

    fn group(&mut self, dimension: usize, tag: usize) -> Option<GroupId> {
        let kind = GroupKind::BY_DIMENSION[dimension];
        let name = self.names.get(&(dimension, tag));
        let named = name.and_then(|name| self.mesh.groups.named(name, kind));
        named.or_else(|| self.mesh.groups.numbered(tag as f64, kind))
    }
}

/// A tag's sign tells only of orientation.
fn read_tag(input: &mut Scanner) -> Result<usize, ReadError> {
    let tag = input.real(Number::INT, "a tag")?;
    super::input::whole(input.spot(), tag.abs(), "a tag")
}

fn read_dimension(input: &mut Scanner) -> Result<usize, ReadError> {
    match input.whole(Number::INT, "a dimension")? {
        dimension @ 0..=3 => Ok(dimension),
        other => Err(input
            .spot()
            .expected("a dimension from 0 to 3", &other.to_string())),
    }
}
