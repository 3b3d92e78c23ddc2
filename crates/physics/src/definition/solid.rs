//! The description of a solid.

use glam::DVec3;

use crate::Frames;

/// Linear or quadratic tetrahedra or a grid, and the surface by which they collide.
#[derive(Clone, Debug, Default)]
pub struct SolidMesh {
    /// The rest position of each node, those on edges included. Every one belongs to an element.
    pub vertices: Vec<DVec3>,
    /// Tetrahedra of positive volume. A grid lists none; see [`tet`](Self::tet).
    pub tets: Vec<[u32; 4]>,
    /// For each quadratic element, the nodes on its edges 01, 12, 02, 03, 13 and 23, which may be
    /// curved. Empty for linear elements.
    pub mid_nodes: Vec<[u32; 6]>,
    /// The cells of a grid. Each in turn is split into [`GridCells::TETS`], by which
    /// points are embedded and stress is listed, and there is a `skin`.
    pub grid: Option<GridCells>,
    /// The points of an embedded surface. Empty if the boundary itself collides.
    pub skin: Vec<EmbeddedPoint>,
    /// What collides, counter-clockwise seen from outside: indices of `skin`, or of `vertices` if
    /// there is none. A quadratic face is four triangles.
    pub triangles: Vec<[u32; 3]>,
    /// Whether the triangles enclose a volume, as a boundary always does.
    pub closed: bool,
    /// How far each point that collides lies from where it is drawn, at rest; empty for nowhere.
    pub inset: Vec<DVec3>,
    /// Its target and its bone, if it has them. Its material lists their parameters in this order.
    pub pulls: Vec<PullDefinition>,
}

impl SolidMesh {
    /// The corners at the ends of the edge under each of an element's `mid_nodes`.
    pub const EDGES: [[usize; 2]; 6] = [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]];

    /// The corners of a tetrahedron, which may be one of a grid's.
    pub fn tet(&self, index: usize) -> [u32; 4] {
        match &self.grid {
            Some(grid) => {
                GridCells::split(grid.cells[index / GridCells::TETS])[index % GridCells::TETS]
            }
            None => self.tets[index],
        }
    }

    /// The nodes that carry a point, with weights that sum to 1.
    ///
    /// A quadratic element's shape functions would swing a point outside it wildly. So they carry a
    /// point inside, and the corners carry the offset from there.
    pub fn weights(&self, point: EmbeddedPoint) -> Vec<(u32, f64)> {
        let (corners, outside) = (self.tet(point.tet as usize), point.barycentric);
        if let Some(grid) = &self.grid {
            let cell = grid.cells[point.tet as usize / GridCells::TETS];
            let from_origin =
                |node: u32| self.vertices[node as usize] - self.vertices[cell[0] as usize];
            let place: DVec3 = (0..4).map(|i| from_origin(corners[i]) * outside[i]).sum();
            let weights = GridCells::weights(place / grid.size);
            return cell.into_iter().zip(weights).collect();
        }
        let Some(mid_nodes) = self.mid_nodes.get(point.tet as usize) else {
            return corners.into_iter().zip(outside).collect();
        };
        let total: f64 = outside.iter().map(|weight| weight.max(0.0)).sum();
        let inside = outside.map(|weight| weight.max(0.0) / total);
        let corner = |i: usize| {
            (
                corners[i],
                inside[i] * (2.0 * inside[i] - 1.0) + outside[i] - inside[i],
            )
        };
        let edges = mid_nodes
            .iter()
            .zip(Self::EDGES)
            .map(|(&node, [a, b])| (node, 4.0 * inside[a] * inside[b]));
        (0..4).map(corner).chain(edges).collect()
    }
}

/// Cubes of one size, along the body's own axes. Separate pieces of material in one place have a
/// cell each.
#[derive(Clone, Debug, Default)]
pub struct GridCells {
    /// The nodes of each cell. Corner `x + 2y + 4z` lies at `(x, y, z)` times the size.
    pub cells: Vec<[u32; 8]>,
    /// The share of each cell that material fills.
    pub fill: Vec<f64>,
    /// The centre of that material, from 0 to 1 along each axis; empty for the cells' own centres.
    pub centroids: Vec<DVec3>,
    /// The side of a cell, m.
    pub size: f64,
}

impl GridCells {
    /// The corners that differ only along each axis in turn, lower first.
    pub const EDGES: [[usize; 2]; 12] = [
        [0, 1],
        [2, 3],
        [4, 5],
        [6, 7],
        [0, 2],
        [1, 3],
        [4, 6],
        [5, 7],
        [0, 4],
        [1, 5],
        [2, 6],
        [3, 7],
    ];

    /// The tetrahedra into which a cell is split.
    pub const TETS: usize = 6;

    /// The tetrahedra round a cell's diagonal, each of positive volume.
    pub fn split(cell: [u32; 8]) -> [[u32; 4]; Self::TETS] {
        [[1, 3], [2, 6], [4, 5], [5, 1], [3, 2], [6, 4]]
            .map(|[a, b]| [cell[0], cell[a], cell[b], cell[7]])
    }

    /// Where a node at these whole coordinates best comes in the list: products are fastest if
    /// nodes that are near in space are near in memory.
    pub fn rank(place: [u32; 3]) -> u64 {
        pliant_linear::z_order(place)
    }

    /// The trilinear weights of a cell's corners at a place, from 0 to 1 along each axis.
    pub fn weights(place: DVec3) -> [f64; 8] {
        let sides = [1.0 - place, place];
        std::array::from_fn(|i| sides[i & 1].x * sides[i >> 1 & 1].y * sides[i >> 2].z)
    }
}

/// A point that an element with straight edges carries along.
#[derive(Clone, Copy, Debug)]
pub struct EmbeddedPoint {
    /// The element.
    pub tet: u32,
    /// Its weights on the element's corners at rest. They sum to 1, and may be negative.
    pub barycentric: [f64; 4],
}

/// Springs that pull points of a solid toward an animated shape: a target or a bone.
#[derive(Clone, Debug)]
pub struct PullDefinition {
    /// For each point, nodes of one element with weights that sum to 1.
    pub points: Vec<Vec<(u32, f64)>>,
    /// Where each point is pulled to, in the body's own coordinates: its starting pose takes them
    /// to the world's.
    pub goal: Frames,
}
