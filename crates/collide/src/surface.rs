//! The shapes that collide, and the topology of a surface of triangles.

use std::sync::OnceLock;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::Bounds;
use crate::calm::Calm;
use crate::field::{Grid, Samplings};
use crate::oriented::OrientedTree;
use crate::tree::Tree;

/// What a body collides by, in its own coordinates.
#[derive(Clone, Debug)]
pub enum Shape {
    /// Triangles.
    Mesh(Box<Surface>),
    /// A ball about the origin: vertex 0, with a hard core.
    Sphere {
        /// The radius of the core.
        radius: f64,
    },
    /// The half space behind a plane through the origin: face 0.
    Plane {
        /// The outward unit normal.
        normal: DVec3,
    },
}

/// A part of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// A vertex, by its index among the points.
    Vertex(u32),
    /// An edge.
    Edge(u32),
    /// A triangle.
    Face(u32),
}

impl Shape {
    /// The triangles, if it has any.
    #[inline]
    pub fn surface(&self) -> Option<&Surface> {
        match self {
            Self::Mesh(surface) => Some(surface),
            _ => None,
        }
    }

    /// How far the hard shape reaches beyond its features.
    #[inline]
    pub fn core(&self) -> f64 {
        match self {
            Self::Sphere { radius } => *radius,
            _ => 0.0,
        }
    }

    /// Whether it is a half space.
    #[inline]
    pub fn is_plane(&self) -> bool {
        matches!(self, Self::Plane { .. })
    }

    /// A feature's vertices. A sphere and a plane have one, the origin; a field has none.
    #[inline]
    pub fn vertices<'a>(&'a self, feature: &'a Feature) -> &'a [u32] {
        match (self, feature) {
            _ if feature.is_field() => &[],
            (Self::Mesh(surface), Feature::Edge(edge)) => &surface.edges[*edge as usize],
            (Self::Mesh(surface), Feature::Face(face)) => &surface.triangles[*face as usize],
            (_, Feature::Vertex(index) | Feature::Edge(index) | Feature::Face(index)) => {
                std::slice::from_ref(index)
            }
        }
    }

    /// Whether the feature is one of its own.
    pub fn has(&self, feature: Feature) -> bool {
        match (self, feature) {
            (Self::Mesh(surface), _) if feature.is_field() => surface.field.is_some(),
            (Self::Mesh(surface), Feature::Vertex(own)) => (own as usize) < surface.rest.len(),
            (Self::Mesh(surface), Feature::Edge(own)) => (own as usize) < surface.edges.len(),
            (Self::Mesh(surface), Feature::Face(own)) => (own as usize) < surface.triangles.len(),
            (Self::Sphere { .. }, _) => feature == Feature::Vertex(0),
            (Self::Plane { .. }, _) => feature == Feature::Face(0),
        }
    }

    /// A vertex at rest.
    #[inline]
    pub fn rest_point(&self, vertex: u32) -> DVec3 {
        self.surface()
            .map_or(DVec3::ZERO, |surface| surface.rest[vertex as usize])
    }

    /// The box around it at rest; none for a plane.
    pub fn rest_bounds(&self) -> Option<Bounds> {
        match self {
            Self::Mesh(surface) if surface.is_wire() => {
                let balls = surface.rest.iter().zip(&surface.radii);
                Some(Bounds::around(
                    balls.flat_map(|(&at, &radius)| [at - radius, at + radius]),
                ))
            }
            Self::Mesh(surface) => surface.rest_boxes.first().copied(),
            Self::Sphere { radius } => Some(Bounds::around([-radius, *radius].map(DVec3::splat))),
            Self::Plane { .. } => None,
        }
    }
}

/// Lists of indices, one list for each key.
#[derive(Clone, Debug)]
pub(crate) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    fn new(keys: usize, mut entries: Vec<(u32, u32)>) -> Self {
        entries.sort_unstable();
        let mut starts = vec![0; keys + 1];
        for (key, _) in &entries {
            starts[*key as usize + 1] += 1;
        }
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let items = entries.into_iter().map(|entry| entry.1).collect();
        Self { starts, items }
    }

    #[inline]
    pub fn of(&self, key: u32) -> &[u32] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

/// Triangles with their adjacency and their tree. Points that no triangle uses are passed over.
#[derive(Clone, Debug)]
pub struct Surface {
    pub(crate) rest: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) closed: bool,
    pub(crate) edges: Vec<[u32; 2]>,
    /// Edge `i` of a triangle runs from its corner `i` to the next.
    pub(crate) triangle_edges: Vec<[u32; 3]>,
    pub(crate) vertex_faces: Lists,
    pub(crate) edge_faces: Lists,
    /// Each vertex and edge has one owner, so that a pair of features is met once. Bits 0 to 2 mark
    /// a triangle's own corners, and bits 3 to 5 its own edges.
    pub(crate) owned: Vec<u8>,
    /// As `owned`, without seams and flat vertices; empty for a surface that deforms.
    pub(crate) sharp: Vec<u8>,
    /// Edges inside a flat region of a rigid surface; empty for one that deforms.
    seams: Vec<bool>,
    /// The vertices that only seams meet.
    flat_vertices: Vec<bool>,
    pub(crate) tree: Tree,
    pub(crate) rest_boxes: Vec<Bounds>,
    /// Marked by `sharp`; empty for a surface that deforms.
    pub(crate) oriented: OrientedTree,
    pub(crate) field: Option<Grid>,
    /// The points by which it meets the fields of others.
    pub(crate) samplings: Samplings,
    /// Made when its self contact is first searched.
    pub(crate) calm: OnceLock<Calm>,
    /// Of the ball at each vertex of a wire; otherwise empty.
    pub(crate) radii: Vec<f64>,
    pub(crate) greatest_radius: f64,
}

/// The bits of `Surface::owned` that stand for corners, and for edges.
pub(crate) const CORNERS: u8 = 0b000_111;
pub(crate) const SIDES: u8 = 0b111_000;

/// Two faces lie in one plane if their normals differ by less than this angle.
const FLAT: f64 = 1e-9;

impl Surface {
    /// A surface that deforms. `closed` says that it encloses a volume, with outward triangles.
    pub fn new(rest: Vec<DVec3>, triangles: Vec<[u32; 3]>, closed: bool) -> Self {
        let side = |t: &[u32; 3], i: usize| [t[i].min(t[(i + 1) % 3]), t[i].max(t[(i + 1) % 3])];
        let sides = |t: &[u32; 3]| [0, 1, 2].map(|i| side(t, i));
        let mut edges: Vec<[u32; 2]> = triangles.iter().flat_map(sides).collect();
        edges.sort_unstable();
        edges.dedup();
        let triangle_edges: Vec<[u32; 3]> = triangles
            .iter()
            .map(|t| sides(t).map(|ends| edges.partition_point(|edge| *edge < ends) as u32))
            .collect();
        let faces_of = |keys: usize, parts: &[[u32; 3]]| {
            let entries = parts.iter().zip(0..);
            Lists::new(
                keys,
                entries
                    .flat_map(|(p, face)| p.map(|key| (key, face)))
                    .collect(),
            )
        };
        let vertex_faces = faces_of(rest.len(), &triangles);
        let edge_faces = faces_of(edges.len(), &triangle_edges);
        let owned = (0..triangles.len())
            .map(|face| {
                let first = |faces: &[u32]| u8::from(faces[0] as usize == face);
                (0..3).fold(0, |bits, i| {
                    bits | first(vertex_faces.of(triangles[face][i])) << i
                        | first(edge_faces.of(triangle_edges[face][i])) << (3 + i)
                })
            })
            .collect();
        let tree = Tree::new(&rest, &triangles);
        let mut rest_boxes = Vec::new();
        tree.refit(&rest, &triangles, &mut rest_boxes);
        Self {
            rest,
            triangles,
            closed,
            edges,
            triangle_edges,
            vertex_faces,
            edge_faces,
            owned,
            sharp: Vec::new(),
            seams: Vec::new(),
            flat_vertices: Vec::new(),
            tree,
            rest_boxes,
            oriented: OrientedTree::default(),
            field: None,
            samplings: Samplings::default(),
            calm: OnceLock::new(),
            radii: Vec::new(),
            greatest_radius: 0.0,
        }
    }

    /// The same surface, promised never to deform, so that its flat regions stay flat.
    pub fn into_rigid(mut self) -> Self {
        self.seams = (0..self.edges.len() as u32)
            .map(|edge| {
                let inward = |face| self.inward(edge, face, |v| self.rest[v as usize]);
                match *self.edge_faces.of(edge) {
                    [a, b] => inward(a) != DVec3::ZERO && (inward(a) + inward(b)).length() < FLAT,
                    _ => false,
                }
            })
            .collect();
        self.flat_vertices = vec![true; self.rest.len()];
        for (ends, &seam) in self.edges.iter().zip(&self.seams) {
            for &end in ends {
                self.flat_vertices[end as usize] &= seam;
            }
        }
        let flat = |face: usize| {
            (0..3).fold(0, |bits, i| {
                bits | u8::from(self.flat_vertices[self.triangles[face][i] as usize]) << i
                    | u8::from(self.seams[self.triangle_edges[face][i] as usize]) << (3 + i)
            })
        };
        let faces = 0..self.triangles.len();
        self.sharp = faces.map(|face| self.owned[face] & !flat(face)).collect();
        self.oriented = OrientedTree::new(&self.rest, &self.triangles, &self.sharp);
        self
    }

    pub(crate) fn is_rigid(&self) -> bool {
        !self.sharp.is_empty()
    }

    /// The points at rest.
    pub fn rest(&self) -> &[DVec3] {
        &self.rest
    }

    /// The triangles.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The ends of the edges.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    /// Whether it encloses a volume.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// A triangle's edges. Edge `i` runs from its corner `i` to the next.
    pub fn edges_of(&self, face: u32) -> [u32; 3] {
        self.triangle_edges[face as usize]
    }

    /// The faces that hold a feature.
    pub fn faces_at<'a>(&'a self, feature: &'a Feature) -> &'a [u32] {
        match feature {
            Feature::Vertex(vertex) => self.vertex_faces.of(*vertex),
            Feature::Edge(edge) => self.edge_faces.of(*edge),
            Feature::Face(_) if feature.is_field() => &[],
            Feature::Face(face) => std::slice::from_ref(face),
        }
    }

    /// Whether a vertex or an edge lies inside a flat region, where the faces do its work.
    pub fn is_flat(&self, feature: Feature) -> bool {
        match feature {
            Feature::Vertex(vertex) => self.flat_vertices.get(vertex as usize) == Some(&true),
            Feature::Edge(edge) => self.seams.get(edge as usize) == Some(&true),
            Feature::Face(_) => false,
        }
    }

    /// The unit direction, square to an edge, that leads into one of its faces.
    pub(crate) fn inward(&self, edge: u32, face: u32, point: impl Fn(u32) -> DVec3) -> DVec3 {
        let [a, b] = self.edges[edge as usize];
        let [i, j, k] = self.triangles[face as usize];
        let start = point(a);
        let (along, toward) = (point(b) - start, point(i ^ j ^ k ^ a ^ b) - start);
        along.cross(toward).cross(along).normalize_or_zero()
    }
}
