//! Abaqus and CalculiX input files: nodes, elements, sets and surfaces. The rest is skipped.

mod assembly;
mod cards;
mod sets;

use std::collections::HashMap;
use std::path::Path;

use glam::DVec3;

use super::build::{Builder, Cell, GroupKind, Numbering, refusal};
use super::error::{ReadError, quoted};
use super::input::coordinate;
use crate::MeshFile;
use crate::content::EDGES;
use assembly::Scope;
use cards::{Card, Row};

struct Element {
    cell: Cell,
    nodes: Vec<u32>,
}

/// The numbers and names of one scope. They lead to indices of vertices, or into `elements`.
#[derive(Default)]
struct Names {
    nodes: Numbering,
    elements: HashMap<usize, u32>,
    /// By kind, and name in upper case: the name as first spelt, and the members.
    sets: HashMap<(GroupKind, String), (String, Vec<u32>)>,
}

struct Reader<'a> {
    mesh: Builder<'a>,
    scopes: &'a [Scope<'a>],
    names: Vec<Names>,
    elements: Vec<Element>,
    /// The members that sets and surfaces have named so far.
    listed: std::cell::Cell<u64>,
}

pub(super) fn read(path: &Path) -> Result<MeshFile, ReadError> {
    let cards = cards::read(path)?;
    let scopes = assembly::scopes(&cards)?;
    let mut reader = Reader {
        mesh: Builder::new(path),
        scopes: &scopes,
        names: scopes.iter().map(|_| Names::default()).collect(),
        elements: Vec::new(),
        listed: 0.into(),
    };
    // A card may use what a later one defines.
    for stage in 0..4 {
        for (scope, Scope { cards, .. }) in scopes.iter().enumerate() {
            for &card in cards {
                reader.read_card(stage, scope, card)?;
            }
        }
    }
    reader.group_sets();
    reader.mesh.finish()
}

impl<'a> Reader<'a> {
    fn read_card(&mut self, stage: usize, scope: usize, card: &'a Card) -> Result<(), ReadError> {
        match (stage, card.keyword.as_str()) {
            (0, "NODE") => self.read_nodes(scope, card),
            (0, "NGEN" | "NFILL" | "NCOPY" | "NMAP" | "ELGEN" | "ELCOPY") => {
                Err(card.unsupported())
            }
            (0, "SYSTEM") if !card.rows.is_empty() => Err(card.unsupported()),
            (1, "ELEMENT") => self.read_elements(scope, card),
            (2, "NSET") => self.read_set(scope, card, GroupKind::Points),
            (2, "ELSET") => self.read_set(scope, card, GroupKind::Volume),
            (3, "SURFACE") => self.read_surface(scope, card),
            _ => Ok(()),
        }
    }

    fn read_nodes(&mut self, scope: usize, card: &Card) -> Result<(), ReadError> {
        if card
            .parameter("SYSTEM")
            .is_some_and(|system| !system.eq_ignore_ascii_case("R"))
        {
            return Err(card.unsupported());
        }
        let first = self.mesh.vertices.len() as u32;
        for row in &card.rows {
            let (spot, index) = (row.spot(), self.mesh.vertices.len() as u32);
            let number = row.line().whole(row.fields()[0], "a node")?;
            // A normal may follow.
            let ([x, y, z] | [x, y, z, _, _, _]) = row.numbers(1)?[..] else {
                let cause = "expected a node's number and three coordinates, with commas between";
                return Err(spot.damaged(cause));
            };
            let [x, y, z] = [x, y, z].map(|value| coordinate(spot, value));
            let point = self.scopes[scope]
                .transform
                .transform_point3(DVec3::new(x?, y?, z?));
            self.names[scope].nodes.add(spot, number, index)?;
            self.mesh.vertices.push(point);
        }
        let members = first..self.mesh.vertices.len() as u32;
        self.extend_set(scope, GroupKind::Points, card.parameter("NSET"), members);
        Ok(())
    }

    fn read_elements(&mut self, scope: usize, card: &'a Card) -> Result<(), ReadError> {
        let kind = card.require("TYPE")?.to_uppercase();
        let first = self.elements.len() as u32;
        let width = tet_width(&kind).map_err(|()| {
            refusal(
                card.heading.spot(),
                &format!("elements of type {}", quoted(&kind)),
            )
        })?;
        let mut rows = card.rows.iter();
        while let Some(row) = rows.next() {
            let (mut fields, mut last) = (row.fields(), row);
            // A row holds at most 16 fields, and some programs end every row with a comma.
            let goes_on = |count: usize| width.map_or(count.is_multiple_of(16), |all| count <= all);
            while last.is_continued() && goes_on(fields.len()) {
                let Some(next) = rows.next() else { break };
                fields.extend(next.fields());
                last = next;
            }
            let element = self.element(scope, row, &kind, width, &fields[1..])?;
            self.mesh
                .add(row.spot(), element.cell, &element.nodes, &[])?;
            let number = row.line().whole(fields[0], "an element")?;
            let index = self.elements.len() as u32;
            if self.names[scope].elements.insert(number, index).is_some() {
                return Err(row
                    .spot()
                    .damaged(format!("element {number} is defined a second time")));
            }
            self.elements.push(element);
        }
        let members = first..self.elements.len() as u32;
        self.extend_set(scope, GroupKind::Volume, card.parameter("ELSET"), members);
        Ok(())
    }

    fn element(
        &self,
        scope: usize,
        row: &Row,
        kind: &str,
        width: Option<usize>,
        fields: &[&str],
    ) -> Result<Element, ReadError> {
        let cell = match (width, fields.len()) {
            (Some(width), count) if count == width => Cell::Tet(&EDGES),
            (Some(width), count) => {
                let cause = format!("the element has {count} nodes, and its type has {width}");
                return Err(row.spot().damaged(cause));
            }
            (None, 3 | 6) if is_face(kind) => Cell::Face(3),
            (None, 4 | 8 | 9) if is_face(kind) => Cell::Face(4),
            (None, _) => Cell::Nodes,
        };
        let node = |field: &&str| {
            let number = row.line().whole(field, "a node")?;
            self.names[scope].nodes.index(row.spot(), number)
        };
        let nodes = match cell {
            // Springs and connectors may end at the ground, or in other instances.
            Cell::Nodes => fields.iter().flat_map(node).collect(),
            _ => fields.iter().map(node).collect::<Result<_, _>>()?,
        };
        Ok(Element { cell, nodes })
    }
}

/// The nodes of a type of tetrahedron, such as `C3D10M`; `None` for what is no volume; an error for
/// other volumes.
fn tet_width(kind: &str) -> Result<Option<usize>, ()> {
    let Some((_, nodes)) = kind.split_once("C3D") else {
        let others = ["SC6", "SC8", "CSS", "COH3D", "CIN3D", "F3D", "Q3D", "GK3D"];
        let is_volume = others.iter().any(|start| kind.starts_with(start));
        return if is_volume { Err(()) } else { Ok(None) };
    };
    match nodes.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()) {
        "4" => Ok(Some(4)),
        "10" => Ok(Some(10)),
        _ => Err(()),
    }
}

fn is_face(kind: &str) -> bool {
    let starts = "CPS CPE CAX S3 S4 S6 S8 S9 STRI DS M3D R3D SFM3D";
    starts.split(' ').any(|start| kind.starts_with(start))
}
