//! A solid of tetrahedra: the user's own, or those that fill a surface.

use std::collections::HashMap;
use std::sync::Arc;

use pliant_formats::Group;
use pliant_mesh::meshing::Size;
use pliant_mesh::{TetMesh, TriMesh};
use pliant_physics::SolidMesh;

use super::{Carrier, Discretization, SolidGeometry};
use crate::model::geometry::{Exterior, MERGE_DISTANCE, compact};
use crate::model::{Remarks, quadratic, skin};
use crate::wording::{count, length};
use crate::{Element, Error, Result};

/// About how many tetrahedra fill a surface, unless a `cell_size` is given.
const DEFAULT_TETS: usize = 8000;

impl SolidGeometry {
    pub(super) fn of_tets(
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
            given_triangles: Vec::new(),
            index: index.clone(),
            surface: surface.map_err(Error::mesh)?,
            groups,
        };
        Ok(Self::linear(given, &welded, &index, exterior))
    }

    pub(super) fn of_surface(
        mesh: &TriMesh,
        groups: Vec<Group>,
        how: &Discretization,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let exterior = Exterior::new(mesh, groups, how.scale, how.merge_distance, remarks)?;
        if how.element == Element::Grid {
            return Self::grid(exterior, None, how, remarks);
        }
        let size = how.cell_size.map_or(Size::Tets(DEFAULT_TETS), Size::Cell);
        let filled = remarks.filling.tets(&exterior.surface, size)?;
        remarks.warnings.extend(filled.warnings.iter().cloned());
        remarks.note(format!(
            "filled with {}, at a `cell_size` of {}",
            count(filled.mesh.tets().len(), "tetrahedron", "tetrahedra"),
            length(filled.cell_size)
        ));
        let (used, index) = without_unused(&filled.mesh)?;
        let mut solid = Self::linear(filled.mesh.clone(), &used, &index, exterior);
        solid.is_filled = true;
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
        let nodes = SolidMesh {
            vertices: welded.vertices().to_vec(),
            tets: welded.tets().to_vec(),
            triangles: welded.boundary(),
            closed: true,
            ..SolidMesh::default()
        };
        Self::plain(
            Arc::new(given),
            index.iter().map(carrier).collect(),
            nodes,
            exterior,
        )
    }

    pub(super) fn raise_order(&mut self) {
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
    pub(super) fn adopt_mid_vertices(&mut self, mid_vertices: &[[u32; 6]]) -> Result<()> {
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
