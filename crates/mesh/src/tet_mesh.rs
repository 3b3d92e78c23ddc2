//! A checked mesh of linear tetrahedra.

use std::sync::OnceLock;

use glam::DVec3;

use crate::quality::{FLAT, signed_shape};
use crate::topology::{Side, Sides, TET_EDGES};
use crate::vertices::{self, area_vector, corners, signed_volume};
use crate::weld::{self, Welded};
use crate::{Adjacency, MeshError};

/// Tetrahedra `[a, b, c, d]`, each with `(b - a) x (c - a) . (d - a)` above zero.
#[derive(Clone, Debug)]
pub struct TetMesh {
    vertices: Vec<DVec3>,
    tets: Vec<[u32; 4]>,
    flipped_count: usize,
    adjacency: OnceLock<Box<Adjacency>>,
}

impl PartialEq for TetMesh {
    fn eq(&self, other: &Self) -> bool {
        self.vertices == other.vertices
            && self.tets == other.tets
            && self.flipped_count == other.flipped_count
    }
}

impl TetMesh {
    /// Checks a mesh, keeping the order of vertices and tetrahedra, and unused vertices.
    ///
    /// A tetrahedron of negative volume has its second and third index swapped. Flat or repeated
    /// tetrahedra, and a face shared by three, are errors.
    pub fn new(vertices: Vec<DVec3>, mut tets: Vec<[u32; 4]>) -> Result<Self, MeshError> {
        vertices::check(&vertices, &tets, ["tetrahedron", "tetrahedra"])?;
        let mut flipped_count = 0;
        for (index, tet) in tets.iter_mut().enumerate() {
            let shape = signed_shape(corners(&vertices, *tet));
            if shape.abs() < FLAT {
                return Err(MeshError::FlatTet { tet: index });
            }
            if shape < 0.0 {
                tet.swap(1, 2);
                flipped_count += 1;
            }
        }
        check_sharing(&tets)?;
        Ok(Self {
            vertices,
            tets,
            flipped_count,
            adjacency: OnceLock::new(),
        })
    }

    /// The positions of the vertices.
    pub fn vertices(&self) -> &[DVec3] {
        &self.vertices
    }

    /// The four vertices of each tetrahedron.
    pub fn tets(&self) -> &[[u32; 4]] {
        &self.tets
    }

    /// How many tetrahedra were given with negative volume. Scaling and welding keep the count.
    pub fn flipped_count(&self) -> usize {
        self.flipped_count
    }

    /// The lowest and highest corner of the box around the tetrahedra.
    pub fn bounds(&self) -> [DVec3; 2] {
        vertices::bounds(
            self.tets
                .iter()
                .flat_map(|&tet| corners(&self.vertices, tet)),
        )
    }

    /// The sum of the volumes of the tetrahedra.
    pub fn volume(&self) -> f64 {
        self.tets
            .iter()
            .map(|&tet| signed_volume(corners(&self.vertices, tet)))
            .sum()
    }

    /// The area of the boundary, cavities included.
    pub fn surface_area(&self) -> f64 {
        let area = |face| area_vector(corners(&self.vertices, face)).length();
        self.boundary().into_iter().map(area).sum()
    }

    /// Every edge once, lower index first, sorted.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let of_tet =
            |tet: &[u32; 4]| TET_EDGES.map(|[a, b]| [tet[a].min(tet[b]), tet[a].max(tet[b])]);
        let mut edges: Vec<_> = self.tets.iter().flat_map(of_tet).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// Every face once, wound outward from the first tetrahedron that has it.
    pub fn faces(&self) -> Vec<[u32; 3]> {
        Sides::of_tets(&self.tets)
            .groups()
            .map(|group| group[0].outward())
            .collect()
    }

    /// The faces that only one tetrahedron has, counter-clockwise as seen from outside.
    ///
    /// Their order depends on their vertex indices alone.
    pub fn boundary(&self) -> Vec<[u32; 3]> {
        let sides = Sides::of_tets(&self.tets);
        sides
            .groups()
            .filter(|group| group.len() == 1)
            .map(|group| group[0].outward())
            .collect()
    }

    /// What lies next to what. It is worked out on the first call.
    pub fn adjacency(&self) -> &Adjacency {
        (self.adjacency).get_or_init(|| Box::new(Adjacency::new(self)))
    }

    /// The mesh scaled about the origin. Negative factors mirror it, and volumes stay positive.
    pub fn scaled(&self, scale: DVec3) -> Result<Self, MeshError> {
        let (vertices, tets) = vertices::scale(&self.vertices, &self.tets, scale)?;
        self.rebuilt(vertices, tets)
    }

    /// Merges vertices that coincide or are closer than `distance`, and drops unused ones.
    ///
    /// The tetrahedra and the remaining vertices keep their order. It is an error if a tetrahedron
    /// is flattened or turned inside out.
    pub fn welded(&self, distance: f64) -> Result<Welded<Self>, MeshError> {
        let target = weld::targets(&self.vertices, &self.tets, distance)?;
        let tets: Vec<_> = self
            .tets
            .iter()
            .map(|tet| tet.map(|v| target[v as usize]))
            .collect();
        let collapsed = |&tet: &[u32; 4]| signed_shape(corners(&self.vertices, tet)) < FLAT;
        if let Some(tet) = tets.iter().position(collapsed) {
            return Err(MeshError::CollapsedTet { tet, distance });
        }
        weld::compact(&self.vertices, tets, &target, |vertices, tets| {
            self.rebuilt(vertices, tets)
        })
    }

    fn rebuilt(&self, vertices: Vec<DVec3>, tets: Vec<[u32; 4]>) -> Result<Self, MeshError> {
        Ok(Self {
            flipped_count: self.flipped_count,
            ..Self::new(vertices, tets)?
        })
    }
}

fn check_sharing(tets: &[[u32; 4]]) -> Result<(), MeshError> {
    let sides = Sides::of_tets(tets);
    let owner = |side: &Side<3>| side.element as usize;
    for group in sides.groups() {
        // Three uses of a face are enough to find either fault.
        let group = &group[..group.len().min(3)];
        for (position, first) in group.iter().enumerate() {
            for second in &group[position + 1..] {
                let [a, b] = [owner(first), owner(second)];
                if tets[a].iter().all(|vertex| tets[b].contains(vertex)) {
                    return Err(MeshError::DuplicateTets { tets: [a, b] });
                }
            }
        }
        if let [a, b, c] = group {
            return Err(MeshError::OversharedFace {
                face: a.vertices,
                tets: [a, b, c].map(owner),
            });
        }
    }
    Ok(())
}
