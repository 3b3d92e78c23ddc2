//! Sets of nodes (`Points`) and of elements (`Volume`), and surfaces.

use std::collections::HashMap;

use super::Reader;
use super::cards::{Card, Row};
use crate::read::build::{Cell, GroupKind, sorted};
use crate::read::error::{ReadError, quoted};
use crate::read::limits;

/// Faces S1 to S4 of a tetrahedron, wound outward: their corners, and then their mid-edge nodes.
const FACES: [[usize; 6]; 4] = [
    [0, 2, 1, 6, 5, 4],
    [0, 1, 3, 4, 8, 7],
    [1, 2, 3, 5, 9, 8],
    [2, 0, 3, 6, 7, 9],
];

impl Reader<'_> {
    pub(super) fn extend_set(
        &mut self,
        scope: usize,
        kind: GroupKind,
        name: Option<&str>,
        members: impl IntoIterator<Item = u32>,
    ) {
        if let Some(name) = name {
            let set = self.names[scope].sets.entry((kind, name.to_uppercase()));
            let (_, all) = set.or_insert_with(|| (name.to_owned(), Vec::new()));
            all.extend(members);
            all.sort_unstable();
            all.dedup();
        }
    }

    pub(super) fn read_set(
        &mut self,
        scope: usize,
        card: &Card,
        kind: GroupKind,
    ) -> Result<(), ReadError> {
        let name = card.require(&card.keyword)?;
        let source = match card.parameter("INSTANCE") {
            None => scope,
            Some(instance) => self.scope_named(instance).ok_or_else(|| {
                card.heading
                    .spot()
                    .damaged(format!("there is no instance {}", quoted(instance)))
            })?,
        };
        let mut members = Vec::new();
        if let (GroupKind::Points, Some(elements)) = (kind, card.parameter("ELSET")) {
            for element in self.members(source, GroupKind::Volume, &card.heading, elements)? {
                members.extend(&self.elements[element as usize].nodes);
            }
        }
        for row in &card.rows {
            if card.parameter("GENERATE").is_some() {
                members.extend(self.counted(row, self.generated(source, kind, row)?)?);
                continue;
            }
            for field in row.fields().into_iter().filter(|field| !field.is_empty()) {
                members.extend(self.members(source, kind, row, field)?);
            }
        }
        self.extend_set(scope, kind, Some(name), members);
        Ok(())
    }

    fn scope_named(&self, name: &str) -> Option<usize> {
        self.scopes
            .iter()
            .position(|scope| scope.name.eq_ignore_ascii_case(name))
    }

    fn numbers(&self, scope: usize, kind: GroupKind) -> &HashMap<usize, u32> {
        match kind {
            GroupKind::Points => self.names[scope].nodes.indices(),
            _ => &self.names[scope].elements,
        }
    }

    /// `first, last, step`. Numbers in between that nothing has are passed over.
    fn generated(&self, scope: usize, kind: GroupKind, row: &Row) -> Result<Vec<u32>, ReadError> {
        let fields = row.fields().into_iter();
        let range = fields.map(|field| row.line().whole(field, "a range"));
        let (first, last, step) = match range.collect::<Result<Vec<_>, _>>()?[..] {
            [first, last] if first <= last => (first, last, 1),
            [first, last, step] if first <= last && step > 0 => (first, last, step),
            _ => {
                return Err(row
                    .spot()
                    .damaged("expected a first and a last number, and a step"));
            }
        };
        let numbers = self.numbers(scope, kind);
        if (last - first) / step < numbers.len() {
            let range = (first..=last).step_by(step);
            return Ok(range
                .filter_map(|number| numbers.get(&number).copied())
                .collect());
        }
        let is_in = |number| (first..=last).contains(&number) && (number - first) % step == 0;
        Ok(numbers
            .iter()
            .filter(|entry| is_in(*entry.0))
            .map(|entry| *entry.1)
            .collect())
    }

    /// Refuses too many members in all, as one short row can name a large set.
    fn counted(&self, row: &Row, members: Vec<u32>) -> Result<Vec<u32>, ReadError> {
        self.listed.update(|listed| listed + members.len() as u64);
        limits::check(
            row.spot(),
            self.listed.get(),
            limits::MEMBERS,
            "members in all sets",
        )?;
        Ok(members)
    }

    /// What a number or a set's name stands for. Either may follow an instance's name and a dot.
    fn members(
        &self,
        scope: usize,
        kind: GroupKind,
        row: &Row,
        field: &str,
    ) -> Result<Vec<u32>, ReadError> {
        let find = |scope: usize, name: &str| match name.parse() {
            Ok(number) => Some(vec![*self.numbers(scope, kind).get(&number)?]),
            Err(_) => Some(
                self.names[scope]
                    .sets
                    .get(&(kind, name.to_uppercase()))?
                    .1
                    .clone(),
            ),
        };
        let name = field.replace('"', "");
        let in_instance = || {
            let (instance, name) = name.split_once('.')?;
            find(self.scope_named(instance)?, name)
        };
        let members = find(scope, &name).or_else(in_instance).ok_or_else(|| {
            let thing = if kind == GroupKind::Points {
                "node"
            } else {
                "element"
            };
            row.spot().damaged(format!(
                "no {thing} or earlier {thing} set is called {}",
                quoted(field)
            ))
        })?;
        self.counted(row, members)
    }

    fn full_name(&self, scope: usize, name: &str) -> String {
        match self.scopes[scope].name {
            "" => name.to_owned(),
            instance => format!("{instance}.{name}"),
        }
    }

    /// Each row has elements and one of their faces or, for all their free faces, none.
    pub(super) fn read_surface(&mut self, scope: usize, card: &Card) -> Result<(), ReadError> {
        let kind = match card.parameter("TYPE").map(str::to_uppercase).as_deref() {
            _ if ["COMBINE", "CROP"]
                .iter()
                .any(|name| card.parameter(name).is_some()) =>
            {
                return Ok(());
            }
            None | Some("ELEMENT") => GroupKind::Volume,
            Some("NODE") => GroupKind::Points,
            Some(_) => return Ok(()),
        };
        let name = self.full_name(scope, card.require("NAME")?);
        let group = self.mesh.groups.named(&name, GroupKind::Surface);
        let mut uses = None;
        for row in &card.rows {
            let fields = row.fields();
            let members = self.members(scope, kind, row, fields[0])?;
            if kind == GroupKind::Points {
                self.mesh.add_to_group(group, Cell::Nodes, &members);
                continue;
            }
            let side = fields.get(1).map(|side| side.to_uppercase());
            for element in members.iter().map(|&at| &self.elements[at as usize]) {
                let sides = match (element.cell, side.as_deref()) {
                    (Cell::Tet(_), None) => 0..4,
                    (Cell::Tet(_), Some("S1")) => 0..1,
                    (Cell::Tet(_), Some("S2")) => 1..2,
                    (Cell::Tet(_), Some("S3")) => 2..3,
                    (Cell::Tet(_), Some("S4")) => 3..4,
                    (Cell::Tet(_), Some(side)) => {
                        return Err(row.spot().expected("a face from S1 to S4", side));
                    }
                    (cell, _) => {
                        self.mesh.add_to_group(group, cell, &element.nodes);
                        continue;
                    }
                };
                for face in &FACES[sides] {
                    let nodes: Vec<_> = face
                        .iter()
                        .filter_map(|&at| element.nodes.get(at).copied())
                        .collect();
                    let key = corners(&element.nodes, face);
                    if side.is_some() || uses.get_or_insert_with(|| self.face_uses())[&key] == 1 {
                        self.mesh.add_to_group(group, Cell::Face(3), &nodes);
                    }
                }
            }
        }
        Ok(())
    }

    /// How many tetrahedra have each face.
    fn face_uses(&self) -> HashMap<[u32; 3], usize> {
        let mut uses = HashMap::new();
        for element in &self.elements {
            for face in FACES
                .iter()
                .filter(|_| matches!(element.cell, Cell::Tet(_)))
            {
                *uses.entry(corners(&element.nodes, face)).or_default() += 1;
            }
        }
        uses
    }

    /// Makes a group of each set. A set of elements that are all faces is a surface.
    pub(super) fn group_sets(&mut self) {
        for (scope, names) in self.names.iter().enumerate() {
            for ((kind, _), (name, members)) in &names.sets {
                let full_name = self.full_name(scope, name);
                if *kind == GroupKind::Points {
                    let group = self.mesh.groups.named(&full_name, *kind);
                    self.mesh.add_to_group(group, Cell::Nodes, members);
                    continue;
                }
                let elements = members.iter().map(|&at| &self.elements[at as usize]);
                let is_surface = elements
                    .clone()
                    .all(|own| matches!(own.cell, Cell::Face(_)));
                let group = self.mesh.groups.named(&full_name, *kind);
                for element in elements {
                    let cell = if is_surface {
                        element.cell
                    } else {
                        Cell::Nodes
                    };
                    self.mesh.add_to_group(group, cell, &element.nodes);
                }
            }
        }
    }
}

fn corners(nodes: &[u32], face: &[usize; 6]) -> [u32; 3] {
    sorted([0, 1, 2].map(|at| nodes[face[at]]))
}
