//! From nodes and cells, as a reader meets them, to a checked mesh. A fault is told by its place
//! in the file.

mod groups;
mod mid_nodes;
mod numbering;
mod polygon;

use std::collections::HashSet;
use std::path::Path;

use glam::{DAffine3, DVec3};
use pliant_mesh::{MeshError, TetMesh, TriMesh};

use super::error::{Place, ReadError, Spot};
use super::limits;
use crate::content::{EDGES, EdgeOrder, reordered};
use crate::{Mesh, MeshFile};
pub use groups::{GroupId, GroupKind};
pub use numbering::Numbering;
pub use polygon::strip;

/// What an element is to Pliant.
#[derive(Clone, Copy)]
pub enum Cell {
    /// A point or a curve, which only groups take note of.
    Nodes,
    /// A polygon with so many corners. Any further nodes are those of a higher order.
    Face(usize),
    /// With 4 nodes, or with 10 in this order.
    Tet(&'static EdgeOrder),
    /// Any other volume, by its plural. Skipping it would leave a hole.
    Refused(&'static str),
}

pub struct Builder<'a> {
    path: &'a Path,
    pub vertices: Vec<DVec3>,
    pub groups: groups::Groups,
    /// Whether to take the order of mid-edge nodes from their positions.
    pub finds_edge_order: bool,
    tets: Vec<[u32; 4]>,
    mid_nodes: Vec<[u32; 6]>,
    spots: Vec<Spot<'a>>,
    triangles: Vec<[u32; 3]>,
    /// The first face of a higher order, which matters only in a file without tetrahedra.
    curved_face: Option<Spot<'a>>,
}

impl<'a> Builder<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self {
            path,
            vertices: Vec::new(),
            groups: groups::Groups::default(),
            finds_edge_order: false,
            tets: Vec::new(),
            mid_nodes: Vec::new(),
            spots: Vec::new(),
            triangles: Vec::new(),
            curved_face: None,
        }
    }

    /// Adds an element, whose vertices must have been added.
    pub fn add(
        &mut self,
        spot: Spot<'a>,
        cell: Cell,
        nodes: &[u32],
        groups: &[GroupId],
    ) -> Result<(), ReadError> {
        for &node in nodes {
            index(spot, node as usize, 0, self.vertices.len())?;
        }
        let first = self.triangles.len();
        match cell {
            Cell::Nodes => {}
            Cell::Face(corners) if (3..=nodes.len()).contains(&corners) => {
                limits::check(
                    spot,
                    corners as u64,
                    limits::CORNERS,
                    "corners to this face",
                )?;
                polygon::triangulate(&self.vertices, &nodes[..corners], &mut self.triangles);
                if nodes.len() > corners {
                    self.curved_face.get_or_insert(spot);
                }
            }
            Cell::Face(_) => {
                let cause = format!("the face has only {} vertices", nodes.len());
                return Err(spot.damaged(cause));
            }
            Cell::Tet(order) => self.add_tet(spot, nodes, order)?,
            Cell::Refused(things) => return Err(refusal(spot, things)),
        }
        for &group in groups {
            self.groups.extend(group, nodes, &self.triangles[first..]);
        }
        self.groups.check(spot)
    }

    /// Puts an element that has been added in one more group.
    pub fn add_to_group(&mut self, group: Option<GroupId>, cell: Cell, nodes: &[u32]) {
        let mut faces = Vec::new();
        if let Cell::Face(corners) = cell {
            polygon::triangulate(&self.vertices, &nodes[..corners], &mut faces);
        }
        if let Some(group) = group {
            self.groups.extend(group, nodes, &faces);
        }
    }

    /// Adds a surface that has vertices of its own. A mirror leaves outward outward.
    pub fn add_placed(
        &mut self,
        spot: Spot<'a>,
        (vertices, triangles): (&[DVec3], &[[u32; 3]]),
        transform: DAffine3,
        groups: &[GroupId],
    ) -> Result<(), ReadError> {
        let first = self.vertices.len();
        let most = (first + vertices.len()).max(self.triangles.len() + triangles.len());
        check_placed(spot, most as u64)?;
        let placed = vertices.iter().map(|&at| transform.transform_point3(at));
        self.vertices.extend(placed);
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        for &[a, b, c] in triangles {
            index(spot, a.max(b).max(c) as usize, 0, vertices.len())?;
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            self.add(
                spot,
                Cell::Face(3),
                &corners.map(|at| at + first as u32),
                groups,
            )?;
        }
        Ok(())
    }

    fn add_tet(
        &mut self,
        spot: Spot<'a>,
        nodes: &[u32],
        order: &EdgeOrder,
    ) -> Result<(), ReadError> {
        let (Some((corners, middles)), 4 | 10) = (nodes.split_first_chunk(), nodes.len()) else {
            let cause = format!("the tetrahedron has {} nodes, not 4 or 10", nodes.len());
            return Err(spot.damaged(cause));
        };
        self.tets.push(*corners);
        self.spots.push(spot);
        if let Ok(middles) = middles.try_into() {
            self.mid_nodes.push(reordered(middles, order, &EDGES));
        }
        if [0, self.tets.len()].contains(&self.mid_nodes.len()) {
            return Ok(());
        }
        let cause = "the file mixes 4-node and 10-node tetrahedra";
        Err(spot.error(cause, "mesh again with one order throughout"))
    }

    /// The tetrahedra if there are any, and otherwise the faces.
    pub fn finish(mut self) -> Result<MeshFile, ReadError> {
        let file = Spot(self.path, Place::File);
        self.groups.check(file)?;
        let mesh = if !self.tets.is_empty() {
            let mesh = TetMesh::new(self.vertices, self.tets.clone());
            let mesh = mesh.map_err(|error| locate(&error, &self.spots, file))?;
            let nodes = mid_nodes::MidNodes {
                mesh: &mesh,
                given: &self.tets,
                spots: &self.spots,
            };
            nodes.settle(&mut self.mid_nodes, self.finds_edge_order)?;
            Mesh::Tets(mesh)
        } else if let Some(spot) = self.curved_face {
            let cause = "the file has no tetrahedra, and this face is of a higher order";
            return Err(spot.error(cause, "mesh the volume too, or the surface with order 1"));
        } else if self.triangles.is_empty() {
            let remedy = "export the mesh with its elements, not just points or lines";
            return Err(file.error("the file has no tetrahedra and no faces", remedy));
        } else {
            let mesh = TriMesh::new(self.vertices, self.triangles);
            Mesh::Triangles(mesh.map_err(|error| file.damaged(error.to_string()))?)
        };
        Ok(MeshFile {
            mesh,
            mid_nodes: self.mid_nodes,
            groups: self.groups.finish(),
        })
    }
}

/// The index of vertex `number`, in a file that counts its `count` vertices from `first`.
pub fn index(spot: Spot, number: usize, first: usize, count: usize) -> Result<u32, ReadError> {
    let index = number.checked_sub(first).filter(|&index| index < count);
    index
        .and_then(|index| index.try_into().ok())
        .ok_or_else(|| {
            spot.damaged(format!(
                "the element uses vertex {number}, but there are {count}, counted from {first}"
            ))
        })
}

/// Refuses too many vertices or elements in the parts of an assembly together.
pub fn check_placed(spot: Spot, count: u64) -> Result<(), ReadError> {
    limits::check(
        spot,
        count,
        limits::PLACED,
        "vertices or elements in all its parts",
    )
}

pub fn refusal(spot: Spot, things: &str) -> ReadError {
    spot.error(
        format!("the file has {things}, and Pliant reads only 4-node and 10-node tetrahedra"),
        "mesh again with tetrahedra of order 1 or 2, or export the surface for Pliant to fill",
    )
}

/// Fails with the position of the first of `triangles` that no tetrahedron has.
pub fn on_faces_of(mesh: &TetMesh, triangles: &[[u32; 3]]) -> Result<(), usize> {
    if triangles.is_empty() {
        return Ok(());
    }
    let faces: HashSet<_> = mesh.faces().into_iter().map(sorted).collect();
    let is_stray = |&triangle: &[u32; 3]| !faces.contains(&sorted(triangle));
    triangles.iter().position(is_stray).map_or(Ok(()), Err)
}

pub fn sorted<const N: usize>(mut vertices: [u32; N]) -> [u32; N] {
    vertices.sort_unstable();
    vertices
}

fn locate(error: &MeshError, spots: &[Spot], file: Spot) -> ReadError {
    let (tet, cause) = match *error {
        MeshError::FlatTet { tet } => {
            let cause = "this tetrahedron is flat: its four corners lie in one plane";
            (tet, cause.to_owned())
        }
        MeshError::DuplicateTets { tets: [a, b] } => (
            b,
            format!("this tetrahedron repeats the one {}", spots[a].1),
        ),
        MeshError::OversharedFace { tets, .. } => {
            let [a, b, _] = tets.map(|tet| spots[tet].1);
            let cause =
                format!("this tetrahedron shares one face with those {a} and {b}, so they overlap");
            (tets[2], cause)
        }
        _ => return file.damaged(error.to_string()),
    };
    spots[tet].error(
        cause,
        "remove it and lower any count of elements, or mesh again",
    )
}
