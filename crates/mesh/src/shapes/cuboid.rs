//! A box of cells, mirror symmetric about its three middle planes.
//!
//! Lattice coordinates count half cells from the middle of the box. A cell is cut into six
//! tetrahedra around its diagonal that points away from the middle (Kuhn's split). No such split is
//! its own mirror image, so a cell or face that a middle plane halves, as happens with an odd
//! count, is cut around a vertex at its centre.

use glam::{DVec3, IVec3};

use super::{Lattice, check_size, grid, is_length};
use crate::{MeshError, TetMesh, TriMesh};

const AXIS_PAIRS: [[usize; 2]; 6] = [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]];

impl TetMesh {
    /// A box centred on the origin, with `cells` cells along each axis.
    ///
    /// A single cell is six tetrahedra. Any other box is mirror symmetric, with six tetrahedra in
    /// a cell, and 20 or 24 in the middle layer of an odd count. The corners of the cells are the
    /// first vertices, with z running fastest.
    pub fn cuboid(half_extents: DVec3, cells: [u32; 3]) -> Result<Self, MeshError> {
        let all: f64 = cells.map(f64::from).iter().product();
        let plain: f64 = cells
            .map(|count| f64::from(count - count % 2))
            .iter()
            .product();
        let cuboid = Cuboid::new(half_extents, cells, 6.0 * plain + 20.0 * (all - plain))?;
        let mut lattice = Lattice::new(|point| cuboid.place(point));
        for corner in grid(cuboid.cells + 1) {
            lattice.vertex(2 * corner - cuboid.cells);
        }
        let mut tets = Vec::new();
        for cell in grid(cuboid.cells) {
            let split = cuboid.split_cell(2 * cell + 1 - cuboid.cells);
            tets.extend(split.into_iter().map(|tet| lattice.element(tet)));
        }
        lattice.into_tet_mesh(tets)
    }
}

impl TriMesh {
    /// The surface of [`TetMesh::cuboid`]: 12 triangles for a single cell.
    pub fn cuboid(half_extents: DVec3, cells: [u32; 3]) -> Result<Self, MeshError> {
        let [x, y, z] = cells.map(f64::from);
        let cuboid = Cuboid::new(half_extents, cells, 4.0 * (x * y + y * z + z * x))?;
        let mut lattice = Lattice::new(|point| cuboid.place(point));
        let mut triangles = Vec::new();
        for (axis, side) in faces() {
            let mut layer = cuboid.cells;
            layer[axis] = 1;
            for cell in grid(layer) {
                let mut center = 2 * cell + 1 - cuboid.cells;
                center[axis] = side * cuboid.cells[axis];
                let split = cuboid.split_face(center, axis, side);
                triangles.extend(split.into_iter().map(|triangle| lattice.element(triangle)));
            }
        }
        Self::new(lattice.vertices, triangles)
    }
}

/// The axis and the sign of each of a cell's six outward normals.
fn faces() -> impl Iterator<Item = (usize, i32)> {
    (0..3).flat_map(|axis| [(axis, -1), (axis, 1)])
}

struct Cuboid {
    half_extents: DVec3,
    cells: IVec3,
}

impl Cuboid {
    fn new(half_extents: DVec3, cells: [u32; 3], elements: f64) -> Result<Self, MeshError> {
        if !half_extents.to_array().into_iter().all(is_length) {
            let requirement = "above 0 on every axis (from 1e-30 to 1e30)";
            return Err(MeshError::parameter(
                "half_extents",
                half_extents.to_array(),
                requirement,
            ));
        }
        if cells.contains(&0) {
            return Err(MeshError::parameter(
                "cells",
                cells,
                "at least 1 on every axis",
            ));
        }
        check_size("cells", elements)?;
        Ok(Self {
            half_extents,
            cells: IVec3::from_array(cells.map(|count| count as i32)),
        })
    }

    fn place(&self, point: IVec3) -> DVec3 {
        point.as_dvec3() / self.cells.as_dvec3() * self.half_extents
    }

    /// The direction away from the middle on each axis; 0 where a middle plane halves the cell.
    fn away(&self, center: IVec3) -> IVec3 {
        if self.cells == IVec3::ONE {
            IVec3::ONE
        } else {
            center.signum()
        }
    }

    fn split_cell(&self, center: IVec3) -> Vec<[IVec3; 4]> {
        let away = self.away(center);
        if away.element_product() == 0 {
            return faces()
                .flat_map(|(axis, side)| {
                    self.split_face(center + side * IVec3::AXES[axis], axis, side)
                })
                .map(|[a, b, c]| [center, a, b, c])
                .collect();
        }
        let start = center - away;
        let step = |axis: usize| 2 * away * IVec3::AXES[axis];
        let path = |[a, b]: [usize; 2]| {
            [
                start,
                start + step(a),
                start + step(a) + step(b),
                center + away,
            ]
        };
        AXIS_PAIRS.map(path).to_vec()
    }

    /// The triangles of a cell's face, counter-clockwise as seen from `side` of `axis`.
    fn split_face(&self, center: IVec3, axis: usize, side: i32) -> Vec<[IVec3; 3]> {
        let (u, v) = (
            IVec3::AXES[(axis + 1) % 3],
            side * IVec3::AXES[(axis + 2) % 3],
        );
        let [a, b, c, d] = [-u - v, u - v, u + v, v - u].map(|offset| center + offset);
        let away = self.away(center);
        match away.dot(u) * away.dot(v) {
            0 => vec![
                [center, a, b],
                [center, b, c],
                [center, c, d],
                [center, d, a],
            ],
            1 => vec![[a, b, c], [a, c, d]],
            _ => vec![[a, b, d], [b, c, d]],
        }
    }
}
