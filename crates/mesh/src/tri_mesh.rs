//! A checked triangle mesh.

use std::collections::HashSet;

use glam::DVec3;

use crate::MeshError;
use crate::topology::{Sides, is_collapsed, lowest_first};
use crate::vertices::{self, area_vector, corners};
use crate::weld::{self, Welded};

/// A surface. It may be open or non-manifold, and may have triangles without area.
#[derive(Clone, Debug, PartialEq)]
pub struct TriMesh {
    vertices: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl TriMesh {
    /// Checks that there are triangles, that indices are in range and that vertices are finite.
    pub fn new(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        vertices::check(&vertices, &triangles, ["triangle", "triangles"])?;
        Ok(Self {
            vertices,
            triangles,
        })
    }

    /// The positions of the vertices.
    pub fn vertices(&self) -> &[DVec3] {
        &self.vertices
    }

    /// The three vertices of each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The lowest and highest corner of the box around the triangles.
    pub fn bounds(&self) -> [DVec3; 2] {
        vertices::bounds(self.corners().flatten())
    }

    /// The sum of the areas of the triangles.
    pub fn area(&self) -> f64 {
        self.corners()
            .map(|triangle| area_vector(triangle).length())
            .sum()
    }

    /// Whether every edge has an even number of triangles, whatever their winding.
    ///
    /// Four occur where two closed parts touch along an edge.
    pub fn is_closed(&self) -> bool {
        Sides::of_triangles(&self.triangles).open_count() == 0
    }

    /// The number of edges with one triangle.
    pub fn boundary_edge_count(&self) -> usize {
        Sides::of_triangles(&self.triangles)
            .groups()
            .filter(|group| group.len() == 1)
            .count()
    }

    /// The number of edges with more than two triangles.
    pub fn non_manifold_edge_count(&self) -> usize {
        Sides::of_triangles(&self.triangles)
            .groups()
            .filter(|group| group.len() > 2)
            .count()
    }

    /// The mesh scaled about the origin. Negative factors mirror it, and outward stays outward.
    pub fn scaled(&self, scale: DVec3) -> Result<Self, MeshError> {
        let (vertices, triangles) = vertices::scale(&self.vertices, &self.triangles, scale)?;
        Self::new(vertices, triangles)
    }

    /// Merges vertices that coincide or are closer than `distance`, and drops unused ones.
    ///
    /// Triangles that lose a corner are dropped, and so are repeats with the same winding, unless
    /// that would open a closed surface. A pair wound against each other stays: it is the wall
    /// between two closed parts that touch.
    pub fn welded(&self, distance: f64) -> Result<Welded<Self>, MeshError> {
        Ok(self.welded_from(distance)?.0)
    }

    /// The welded mesh, and for each of its triangles the given one that it comes from.
    pub(crate) fn welded_from(
        &self,
        distance: f64,
    ) -> Result<(Welded<Self>, Vec<usize>), MeshError> {
        let target = weld::targets(&self.vertices, &self.triangles, distance)?;
        let merged = self
            .triangles
            .iter()
            .map(|triangle| triangle.map(|vertex| target[vertex as usize]))
            .enumerate()
            .filter(|&(_, triangle)| !is_collapsed(triangle));
        let mut seen = HashSet::new();
        let (mut sources, mut triangles): (Vec<_>, Vec<_>) = (merged.clone())
            .filter(|&(_, triangle)| seen.insert(lowest_first(triangle)))
            .unzip();
        let is_balanced = |triangles: &[_]| Sides::of_triangles(triangles).unbalanced_count() == 0;
        if triangles.len() < merged.clone().count() && !is_balanced(&triangles) {
            let all: (Vec<_>, Vec<_>) = merged.unzip();
            if is_balanced(&all.1) {
                (sources, triangles) = all;
            }
        }
        if triangles.is_empty() {
            return Err(MeshError::CollapsedSurface { distance });
        }
        let welded = weld::compact(&self.vertices, triangles, &target, Self::new)?;
        Ok((welded, sources))
    }

    /// The same triangles on other vertices, of which there are at least as many.
    pub(crate) fn with_vertices(&self, vertices: Vec<DVec3>) -> Self {
        let triangles = self.triangles.clone();
        Self {
            vertices,
            triangles,
        }
    }

    pub(crate) fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles
            .iter()
            .map(|&triangle| corners(&self.vertices, triangle))
    }
}
