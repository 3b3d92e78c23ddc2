//! A solid's mesh as the user knows it, and the nodes by which it is simulated.

mod fit;
mod grid;
mod maps;
mod tets;
mod ties;

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use pliant_mesh::TetMesh;
use pliant_physics::{EmbeddedPoint, SolidMesh};

use super::{Exterior, Outline, Remarks, Source};
use crate::wording::count;
use crate::{Element, Result};
use maps::Blend;

/// The settings that decide a solid's nodes, with their defaults filled in.
pub(super) struct Discretization {
    pub scale: DVec3,
    pub element: Element,
    pub merge_distance: Option<f64>,
    pub cell_size: Option<f64>,
    /// Whether a load acts on it, which needs a finer skin on a grid.
    pub is_loaded: bool,
}

/// What moves one of the given vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    Node(u32),
    /// A ten-node file's vertex on an edge of a linear element: the mean of the two ends.
    Edge([u32; 2]),
    /// A point of a grid's skin, which has the inner vertices too.
    Skin(u32),
    /// It is in no tetrahedron.
    Nothing,
}

/// A solid's mesh as given, and as simulated.
#[derive(Debug)]
pub(crate) struct SolidGeometry {
    /// Scaled, in the user's order; or for a surface, the mesher's or the cells of the grid.
    pub given: Arc<TetMesh>,
    /// For each tetrahedron of a ten-node mesh, the given vertices on its edges; or empty.
    pub mid_vertices: Vec<[u32; 6]>,
    /// One for each given vertex.
    pub carriers: Vec<Carrier>,
    /// The welded corners, then the nodes on edges. The tetrahedra are in the given order.
    pub nodes: SolidMesh,
    /// The ends of each mid-edge node, in the order of the nodes.
    pub edges: Vec<[u32; 2]>,
    /// The outer faces, over [`points`](Self::points): those of the tetrahedra, or a grid's skin.
    pub faces: Vec<[u32; 3]>,
    /// For each of those on quadratic elements, the nodes on its edges 01, 12 and 20.
    pub face_mid_nodes: Vec<[u32; 3]>,
    /// The user's surface if it was filled, or else the boundary over the corner nodes.
    pub exterior: Exterior,
    is_filled: bool,
    /// On a grid, where each point of the skin is at rest.
    skin_places: Vec<DVec3>,
    /// On a grid over given tetrahedra, the cells at four points in each.
    samples: Vec<[u32; 4]>,
    kept: Kept,
}

/// What few bodies need, and is worked out on first use.
#[derive(Debug, Default)]
struct Kept {
    /// Where each cell, or each node of a filled surface, reads a map.
    inner: OnceLock<Vec<Blend>>,
    /// Where each point that was added to the skin does.
    added: OnceLock<Vec<Blend>>,
}

impl Carrier {
    /// The nodes of tetrahedra that share it equally.
    pub fn nodes(&self) -> &[u32] {
        match self {
            Self::Node(node) => std::slice::from_ref(node),
            Self::Edge(ends) => ends,
            Self::Skin(_) | Self::Nothing => &[],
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
        if how.element == Element::Grid && !solid.is_grid() {
            let given = Some((solid.given, &source.mid_nodes[..]));
            solid = Self::grid(solid.exterior, given, how, remarks)?;
        } else {
            solid.adopt_mid_vertices(&source.mid_nodes)?;
        }
        solid.mid_vertices = source.mid_nodes;
        let unused = (solid.carriers.iter()).filter(|&&carrier| carrier == Carrier::Nothing);
        if let unused @ 1.. = unused.count() {
            let unused = count(unused, "vertex", "vertices");
            remarks.warn(format!("{unused} in no tetrahedron will not move"));
        }
        Ok(solid)
    }

    /// Whether the user gave a surface, which tetrahedra or a grid now carry.
    pub fn is_filled(&self) -> bool {
        self.is_filled
    }

    pub fn is_grid(&self) -> bool {
        self.nodes.grid.is_some()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.vertices.len()
    }

    /// "120 tetrahedra", or "20 cells".
    pub fn describe_elements(&self) -> String {
        match &self.nodes.grid {
            Some(grid) => count(grid.cells.len(), "cell", "cells"),
            None => count(self.nodes.tets.len(), "tetrahedron", "tetrahedra"),
        }
    }

    /// The points that selections and loads take hold of, at rest: the nodes, or a grid's skin.
    pub fn points(&self) -> &[DVec3] {
        match self.is_grid() {
            true => &self.skin_places,
            false => &self.nodes.vertices,
        }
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
        if let Some(grid) = self.nodes.grid.as_ref().filter(|_| !self.is_filled) {
            return self.embedded_masses(grid, &masses);
        }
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
        for (node, weight) in self.nodes.weights(point) {
            let value: [f64; N] = field[node as usize].into();
            sum = std::array::from_fn(|entry| sum[entry] + weight * value[entry]);
        }
        sum
    }

    fn plain(
        given: Arc<TetMesh>,
        carriers: Vec<Carrier>,
        nodes: SolidMesh,
        exterior: Exterior,
    ) -> Self {
        Self {
            given,
            mid_vertices: Vec::new(),
            carriers,
            faces: nodes.triangles.clone(),
            nodes,
            edges: Vec::new(),
            face_mid_nodes: Vec::new(),
            exterior,
            is_filled: false,
            skin_places: Vec::new(),
            samples: Vec::new(),
            kept: Kept::default(),
        }
    }
}
