//! The keys of the shapes that bring their own vertices.

use std::collections::HashMap;

use super::{Shape, ShapeKind};
use crate::mesh::TET_EDGES;
use crate::vocabulary::{Dimension, Form, Key, Paths, Rule, Setting, Table, settings};
use crate::{Error, MeshGroup, Result, Value};

const SHARE: Rule = Rule::PLAIN.above(0.0).at_most(1.0);

settings! {
    /// A mesh given in place: `type = "mesh"`. It needs `tets` or `triangles`, unless it is a target,
    /// a bone or a driven mesh.
    pub struct MeshShape, checked by check_indices;
    required {
        /// The positions of the vertices.
        vertices: Vec<[f64; 3]> = Rule::of(Dimension::LENGTH),
    }
    optional {
        /// Four vertices for each tetrahedron, counted from 0.
        tets: Vec<[u32; 4]> = Rule::PLAIN,
        /// Three vertices for each triangle, counted from 0, in place of `tets`.
        triangles: Vec<[u32; 3]> = Rule::PLAIN,
        /// For each of `tets`, the vertices in the middle of its edges 01, 12, 02, 03, 13 and 23.
        mid_nodes: Vec<[u32; 6]> = Rule::PLAIN,
        /// Parts that can be selected by name, each with a `name`, `vertices` and, if it is a
        /// surface, `faces`.
        groups: Vec<MeshGroup> = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// A convex surface, each triangle joined to the mean of its vertices: `type = "convex"`.
    pub struct ConvexShape, checked by check_keys;
    required {
        /// A mesh file, or a table of `vertices` and `triangles`.
        source: MeshSource = Rule::PLAIN,
    }
    optional {
        /// The share of its triangles to keep, at most. Default: 1.
        simplify: f64 = SHARE,
    }
    reserved []
}

impl MeshShape {
    pub(crate) fn without_elements() -> Error {
        Error::scene("a mesh needs either `tets` or `triangles`")
    }

    fn check_indices(&self) -> Result<()> {
        match (&self.tets, &self.triangles) {
            (Some(tets), None) => self.check_elements(tets, "tets")?,
            (None, Some(triangles)) => self.check_elements(triangles, "triangles")?,
            (None, None) if !self.vertices.is_empty() => {}
            _ => return Err(Self::without_elements()),
        }
        if let Some(nodes) = &self.mid_nodes {
            self.check_elements(nodes, "mid_nodes")?;
            self.check_mid_nodes(nodes)
                .map_err(|error| error.under("mid_nodes"))?;
        }
        let groups = self.groups.as_deref().unwrap_or_default();
        for (index, group) in groups.iter().enumerate() {
            self.check_group(group, &groups[..index])
                .map_err(|error| error.in_item(index).under("groups"))?;
        }
        Ok(())
    }

    fn check_elements<const N: usize>(&self, elements: &[[u32; N]], key: &str) -> Result<()> {
        if elements.is_empty() {
            return Err(Error::mesh("is empty").under(key));
        }
        self.check_range(elements.as_flattened(), N)
            .map_err(|error| error.under(key))
    }

    /// `indices` are the items of a list, `width` to each.
    fn check_range(&self, indices: &[u32], width: usize) -> Result<()> {
        let count = self.vertices.len();
        match indices.iter().position(|&index| index as usize >= count) {
            None => Ok(()),
            Some(place) => Err(Error::mesh(format!(
                "names vertex {}, but there are only {count}",
                indices[place]
            ))
            .with_remedy("vertices are counted from 0")
            .in_item(place / width)),
        }
    }

    /// Edges and their nodes must pair off, or neighbours would not be joined as they seem to be.
    fn check_mid_nodes(&self, nodes: &[[u32; 6]]) -> Result<()> {
        let tets = self.tets.as_deref().unwrap_or_default();
        if nodes.len() != tets.len() {
            let (found, wanted) = (nodes.len(), tets.len());
            return Err(Error::mesh(format!(
                "is {found} long, but `tets` is {wanted} long"
            )));
        }
        let corners = tets.as_flattened().iter();
        let mut edge_of: HashMap<_, _> = corners.map(|&corner| (corner, [corner; 2])).collect();
        let mut node_of = HashMap::new();
        for (index, (tet, nodes)) in tets.iter().zip(nodes).enumerate() {
            for ([a, b], &node) in TET_EDGES.into_iter().zip(nodes) {
                let edge @ [from, to] = [tet[a].min(tet[b]), tet[a].max(tet[b])];
                if *edge_of.entry(node).or_insert(edge) != edge
                    || *node_of.entry(edge).or_insert(node) != node
                {
                    let text = format!(
                        "puts vertex {node} on the edge from {from} to {to}, but one of them is otherwise used"
                    );
                    let remedy =
                        "give each edge one vertex of its own, in the order 01, 12, 02, 03, 13, 23";
                    return Err(Error::mesh(text).with_remedy(remedy).in_item(index));
                }
            }
        }
        Ok(())
    }

    fn check_group(&self, group: &MeshGroup, earlier: &[MeshGroup]) -> Result<()> {
        if earlier.iter().any(|other| other.name == group.name) {
            return Err(Error::scene("is the name of an earlier group").under("name"));
        }
        self.check_elements(group.vertices.as_chunks::<1>().0, "vertices")?;
        self.check_range(group.faces.as_flattened(), 3)
            .map_err(|error| error.under("faces"))
    }
}

impl Setting for MeshGroup {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        let known = ["name", "vertices", "faces"];
        if let Some((key, _)) =
            (value.entries()?.iter()).find(|entry| !known.contains(&entry.0.as_str()))
        {
            return Err(Error::unknown("key", key, &known).under(key));
        }
        Ok(Self {
            name: Key::read_required(value, "name", rule)?,
            vertices: Key::read_required(value, "vertices", rule)?,
            faces: Key::read_optional(value, "faces", rule)?.unwrap_or_default(),
        })
    }

    fn write(&self, paths: Paths) -> Value {
        Value::table([
            ("name", self.name.write(paths)),
            ("vertices", self.vertices.write(paths)),
            ("faces", self.faces.write(paths)),
        ])
    }

    fn form() -> Form {
        Form::Table(vec![
            Key::new::<String>("name", "Its name.", Rule::PLAIN).required(),
            Key::new::<Vec<u32>>("vertices", "Its vertices.", Rule::PLAIN).required(),
            Key::new::<Vec<[u32; 3]>>("faces", "Its triangles.", Rule::PLAIN),
        ])
    }
}

/// Where a mesh comes from. A file's path, a [`MeshShape`] and a [`TetMesh`](crate::TetMesh)
/// convert into it.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshSource(pub(crate) Box<Shape>);

impl<T: Into<Shape>> From<T> for MeshSource {
    fn from(shape: T) -> Self {
        Self(Box::new(shape.into()))
    }
}

impl Setting for MeshSource {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match (value, value.get("type")) {
            (Value::Table(_), None) => MeshShape::read_table(value).map(Self::from),
            (Value::Table(_), Some(Value::Text(name))) if name == "mesh" => {
                Shape::read(value, rule).map(Self::from)
            }
            (Value::Text(path), _) => Ok(path.as_str().into()),
            _ => Err(value.mismatch("a file's name, or a table of `vertices` and `triangles`")),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        match self.0.0 {
            ShapeKind::File(_) | ShapeKind::Mesh(_) => self.0.check(rule),
            _ => Err(Error::scene("must be a file or a mesh")),
        }
    }

    fn write(&self, paths: Paths) -> Value {
        self.0.write(paths)
    }

    fn form() -> Form {
        let mut kind = Key::new::<String>("type", "The kind of shape.", Rule::PLAIN);
        kind.form = Form::Choice(vec!["mesh"]);
        Form::Either(vec![
            Form::Text,
            Form::Table([vec![kind], MeshShape::keys()].concat()),
        ])
    }
}
