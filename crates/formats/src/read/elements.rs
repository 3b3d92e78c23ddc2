//! Nodes and elements as a file numbers them, so that a fault is told in the file's own terms.

use std::collections::HashMap;
use std::path::Path;

use glam::DVec3;
use pliant_mesh::{MeshError, TetMesh};

use super::error::ReadError;
use super::text::{DAMAGED, Line, Text};

/// The way from a file's node numbers to indices, which follow the order of the file.
#[derive(Default)]
pub(super) struct Numbering(HashMap<usize, u32>);

impl Numbering {
    pub fn add(&mut self, line: Line, field: &str) -> Result<(), ReadError> {
        let number = line.whole(field, "a node")?;
        let index = u32::try_from(self.0.len())
            .map_err(|_| line.error("there are too many nodes", "coarsen the mesh"))?;
        match self.0.insert(number, index) {
            None => Ok(()),
            Some(_) => Err(line.error(
                format!("node {number} is defined a second time"),
                "give each node its own number",
            )),
        }
    }

    /// The indices of the nodes that the first `N` of `fields` name.
    pub fn indices<const N: usize>(
        &self,
        line: Line,
        fields: &[&str],
    ) -> Result<[u32; N], ReadError> {
        let Some(fields) = fields.first_chunk::<N>() else {
            return Err(line.expected(&format!("an element of {N} nodes"), line.text));
        };
        let mut indices = [0; N];
        for (index, field) in indices.iter_mut().zip(fields) {
            let number = line.whole(field, "a node")?;
            let found = self.0.get(&number);
            *index = *found.ok_or_else(|| self.undefined(line, number))?;
        }
        Ok(indices)
    }

    fn undefined(&self, line: Line, number: usize) -> ReadError {
        let known = match self.0.keys().min().zip(self.0.keys().max()) {
            Some((low, high)) => format!("the nodes are numbered from {low} to {high}"),
            None => "no nodes come before it".to_owned(),
        };
        line.error(
            format!("the element uses node {number}, which is not defined ({known})"),
            "check that nodes and elements are of the same mesh and count from the same number",
        )
    }
}

/// Tetrahedra, each with the line that it was read from.
#[derive(Default)]
pub(super) struct Tets {
    tets: Vec<[u32; 4]>,
    lines: Vec<usize>,
}

impl Tets {
    pub fn push(&mut self, line: Line, tet: [u32; 4]) {
        self.tets.push(tet);
        self.lines.push(line.number);
    }

    pub fn is_empty(&self) -> bool {
        self.tets.is_empty()
    }

    pub fn into_mesh(self, vertices: Vec<DVec3>, text: &Text) -> Result<TetMesh, ReadError> {
        TetMesh::new(vertices, self.tets).map_err(|error| locate(&error, &self.lines, text.path()))
    }
}

fn locate(error: &MeshError, lines: &[usize], path: &Path) -> ReadError {
    let (tet, cause) = match *error {
        MeshError::FlatTet { tet } => {
            let cause = "this tetrahedron is flat: its four corners lie in one plane";
            (tet, cause.to_owned())
        }
        MeshError::DuplicateTets { tets: [a, b] } => {
            let cause = format!("this tetrahedron repeats the one on line {}", lines[a]);
            (b, cause)
        }
        MeshError::OversharedFace { tets, .. } => {
            let [a, b, _] = tets.map(|tet| lines[tet]);
            let cause = format!(
                "this tetrahedron shares one face with those on lines {a} and {b}, so they overlap"
            );
            (tets[2], cause)
        }
        _ => return ReadError::new(path, None, error.to_string(), DAMAGED),
    };
    let remedy = "remove it and lower the count in the header, or mesh again";
    ReadError::new(path, Some(lines[tet]), cause, remedy)
}
