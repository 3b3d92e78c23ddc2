//! A solid's mesh as the user knows it, and the nodes by which it is simulated.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use pliant_formats::Group;
use pliant_mesh::meshing::{Size, fill};
use pliant_mesh::{TetMesh, TriMesh};
use pliant_physics::{EmbeddedPoint, SolidMesh};

use super::geometry::{Exterior, MERGE_DISTANCE, compact};
use super::{Outline, Remarks, Source, quadratic, skin};
use crate::wording::{count, length};
use crate::{Element, Error, Result};

/// About how many tetrahedra fill a surface, unless a `cell_size` is given.
const DEFAULT_TETS: usize = 8000;

/// The settings that decide a solid's nodes, with their defaults filled in.
pub(super) struct Discretization {
    pub scale: DVec3,
    pub element: Element,
    pub merge_distance: Option<f64>,
    pub cell_size: Option<f64>,
}

/// What moves one of the given vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    Node(u32),
    /// A ten-node file's vertex on an edge of a linear element: the mean of the two ends.
    Edge([u32; 2]),
    /// It is in no tetrahedron.
    Nothing,
}

/// A solid's mesh as given, and as simulated.
#[derive(Debug)]
pub(crate) struct SolidGeometry {
    /// Scaled, in the user's order; or the mesher's, for a surface.
    pub given: Arc<TetMesh>,
    /// For each tetrahedron of a ten-node mesh, the given vertices on its edges; or empty.
    pub mid_vertices: Vec<[u32; 6]>,
    /// One for each given vertex.
    pub carriers: Vec<Carrier>,
    /// The welded corners, then the nodes on edges. The tetrahedra are in the given order.
    pub nodes: SolidMesh,
    /// The ends of each mid-edge node, in the order of the nodes.
    pub edges: Vec<[u32; 2]>,
    /// The corners of the tetrahedra's outer faces.
    pub faces: Vec<[u32; 3]>,
    /// For each of those on quadratic elements, the nodes on its edges 01, 12 and 20.
    pub face_mid_nodes: Vec<[u32; 3]>,
    /// The user's surface if it was filled, or else the boundary over the corner nodes.
    pub exterior: Exterior,
}

impl Carrier {
    /// The nodes that share it equally.
    pub fn nodes(&self) -> &[u32] {
        match self {
            Self::Node(node) => std::slice::from_ref(node),
            Self::Edge(ends) => ends,
            Self::Nothing => &[],
        }
    }
}

impl SolidGeometry {
    pub(super) fn new(source: Source, how: &Discretization, remarks: &mut Remarks) -> Result<Self> {
        let mut solid = match &source.outline {
            Outline::Tets(mesh) => Self::of_tets(mesh, source.groups, how, remarks)?,
            Outline::Triangles(mesh) => Self::of_surface(mesh, source.groups, how, remarks)?,
        };
        if how.element == Element::Quadratic {
            solid.raise_order();
        }
        solid.adopt_mid_vertices(&source.mid_nodes)?;
        solid.mid_vertices = source.mid_nodes;
        let unused = (solid.carriers.iter()).filter(|&&carrier| carrier == Carrier::Nothing);
        if let unused @ 1.. = unused.count() {
            let unused = count(unused, "vertex", "vertices");
            remarks.warn(format!("{unused} in no tetrahedron will not move"));
        }
        Ok(solid)
    }

    /// Whether the user gave a surface, which the tetrahedra now carry.
    pub fn is_filled(&self) -> bool {
        !self.nodes.skin.is_empty()
    }

    pub fn is_quadratic(&self) -> bool {
        !self.edges.is_empty()
    }

    /// The number of nodes at corners, which come first.
    pub fn corner_count(&self) -> usize {
        self.nodes.vertices.len() - self.edges.len()
    }

    /// Each mid-edge node, with its ends.
    pub fn mid_nodes(&self) -> impl Iterator<Item = (usize, [usize; 2])> {
        let ends = self.edges.iter().map(|ends| ends.map(|end| end as usize));
        (self.corner_count()..).zip(ends)
    }

    /// The mass of each given vertex, from that of each node.
    pub fn vertex_masses(&self, mut masses: Vec<f64>) -> Vec<f64> {
        let mut counts = vec![0.0; masses.len()];
        let node_of = |carrier: &Carrier| match *carrier {
            Carrier::Node(node) => Some(node as usize),
            _ => None,
        };
        let nodes = || self.carriers.iter().map(node_of);
        nodes().flatten().for_each(|node| counts[node] += 1.0);
        for (node, ends) in self.mid_nodes().filter(|own| counts[own.0] == 0.0) {
            ends.into_iter()
                .for_each(|end| masses[end] += masses[node] / 2.0);
        }
        nodes()
            .map(|node| node.map_or(0.0, |node| masses[node] / counts[node]))
            .collect()
    }

    /// The value at an embedded point of a field that is given at the nodes.
    pub fn interpolate<T: Copy + Into<[f64; N]>, const N: usize>(
        &self,
        point: EmbeddedPoint,
        field: &[T],
    ) -> [f64; N] {
        let mut sum = [0.0; N];
        let mut add = |nodes: &[u32], weights: &[f64]| {
            for (&node, weight) in nodes.iter().zip(weights) {
                let value: [f64; N] = field[node as usize].into();
                sum = std::array::from_fn(|entry| sum[entry] + weight * value[entry]);
            }
        };
        let corners = &self.nodes.tets[point.tet as usize];
        match self.nodes.mid_nodes.get(point.tet as usize) {
            None => add(corners, &point.barycentric),
            Some(mids) => {
                let (of_corners, of_mids) = quadratic::weights(point.barycentric);
                add(corners, &of_corners);
                add(mids, &of_mids);
            }
        }
        sum
    }

    fn of_tets(
        mesh: &TetMesh,
        groups: Vec<Group>,
        how: &Discretization,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let mut given = mesh.scaled(how.scale).map_err(Error::mesh)?;
        let quality = given.quality();
        let reach =
            (how.merge_distance).unwrap_or(MERGE_DISTANCE.min(quality.min_edge_length / 100.0));
        let (welded, index) = if reach > 0.0 {
            let welded = given.welded(reach).map_err(Error::mesh)?;
            (welded.mesh, welded.index)
        } else {
            without_unused(&given)?
        };
        let merged = index.iter().flatten().count() - welded.vertices().len();
        if merged > 0 {
            given = joined(&given, &index)?;
            let merged = count(merged, "vertex", "vertices");
            remarks.note(format!("welded {merged} to others in the same place"));
        }
        if quality.folded_faces > 0 {
            remarks.warn(format!(
                "tetrahedra overlap their neighbours across {}, so mass and stiffness count twice \
                 there; mesh the shape again",
                count(quality.folded_faces, "face", "faces")
            ));
        }
        let surface = TriMesh::new(welded.vertices().to_vec(), welded.boundary());
        let exterior = Exterior {
            given: given.vertices().to_vec(),
            index: index.clone(),
            surface: surface.map_err(Error::mesh)?,
            groups,
        };
        Ok(Self::linear(given, &welded, &index, exterior))
    }

    fn of_surface(
        mesh: &TriMesh,
        groups: Vec<Group>,
        how: &Discretization,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let exterior = Exterior::new(mesh, groups, how.scale, how.merge_distance, remarks)?;
        let size = how.cell_size.map_or(Size::Tets(DEFAULT_TETS), Size::Cell);
        let filled = fill(&exterior.surface, size).map_err(Error::mesh)?;
        remarks.warnings.extend(filled.warnings.iter().cloned());
        remarks.note(format!(
            "filled with {}, at a `cell_size` of {}",
            count(filled.mesh.tets().len(), "tetrahedron", "tetrahedra"),
            length(filled.cell_size)
        ));
        let (used, index) = without_unused(&filled.mesh)?;
        let mut solid = Self::linear(filled.mesh.clone(), &used, &index, exterior);
        skin::embed(
            &solid.exterior.surface,
            &filled,
            how.element,
            &mut solid.nodes,
        )?;
        Ok(solid)
    }

    fn linear(given: TetMesh, welded: &TetMesh, index: &[Option<u32>], exterior: Exterior) -> Self {
        let carrier = |node: &Option<u32>| node.map_or(Carrier::Nothing, Carrier::Node);
        let faces = welded.boundary();
        Self {
            given: Arc::new(given),
            mid_vertices: Vec::new(),
            carriers: index.iter().map(carrier).collect(),
            nodes: SolidMesh {
                vertices: welded.vertices().to_vec(),
                tets: welded.tets().to_vec(),
                triangles: faces.clone(),
                closed: true,
                ..SolidMesh::default()
            },
            edges: Vec::new(),
            faces,
            face_mid_nodes: Vec::new(),
            exterior,
        }
    }

    fn raise_order(&mut self) {
        self.edges = quadratic::add_mid_nodes(&mut self.nodes);
        let first = self.corner_count() as u32;
        self.face_mid_nodes = quadratic::face_mid_nodes(&self.faces, &self.edges, first);
        if !self.is_filled() {
            let faces = self.faces.iter().zip(&self.face_mid_nodes);
            let quarters = faces.flat_map(|(&corners, &mids)| quadratic::quarters(corners, mids));
            self.nodes.triangles = quarters.collect();
        }
    }

    /// Ties the vertices on a ten-node file's edges to nodes, which take their places.
    fn adopt_mid_vertices(&mut self, mid_vertices: &[[u32; 6]]) -> Result<()> {
        for (tet, vertices) in mid_vertices.iter().enumerate() {
            for (edge, vertex) in vertices.iter().map(|&vertex| vertex as usize).enumerate() {
                let carrier = match self.nodes.mid_nodes.get(tet) {
                    None => Carrier::Edge(quadratic::EDGES[edge].map(|c| self.nodes.tets[tet][c])),
                    Some(nodes) => {
                        self.nodes.vertices[nodes[edge] as usize] = self.given.vertices()[vertex];
                        Carrier::Node(nodes[edge])
                    }
                };
                if self.carriers[vertex] == Carrier::Nothing {
                    self.carriers[vertex] = carrier;
                }
            }
        }
        match quadratic::first_folded(&self.nodes) {
            None => Ok(()),
            Some(tet) => Err(Error::mesh(format!(
                "the edges of tetrahedron {tet}, counted from 0, are so curved that it is partly \
                 inside out"
            ))
            .with_remedy("mesh it more finely there, or use its corners: element = \"linear\"")),
        }
    }
}

/// The same vertices, with the tetrahedra on the first of each set that is welded.
fn joined(mesh: &TetMesh, index: &[Option<u32>]) -> Result<TetMesh> {
    let mut first = HashMap::new();
    let stands_for = Vec::from_iter(
        (index.iter().zip(0..)).map(|(node, own)| *first.entry(node).or_insert(own)),
    );
    let tets = (mesh.tets().iter()).map(|tet| tet.map(|vertex| stands_for[vertex as usize]));
    TetMesh::new(mesh.vertices().to_vec(), tets.collect()).map_err(Error::mesh)
}

fn without_unused(mesh: &TetMesh) -> Result<(TetMesh, Vec<Option<u32>>)> {
    let (used, tets) = compact(mesh.tets());
    let mut index = vec![None; mesh.vertices().len()];
    for (node, &vertex) in (0..).zip(&used) {
        index[vertex as usize] = Some(node);
    }
    let vertices = used.iter().map(|&vertex| mesh.vertices()[vertex as usize]);
    let mesh = TetMesh::new(vertices.collect(), tets).map_err(Error::mesh)?;
    Ok((mesh, index))
}
