//! From the pieces of each cube to cells that share nodes.

use glam::{DVec3, DVec4};

use super::fragments::{FULL, Fragment, Fragments};
use super::locator::{Cut, Locator};
use super::pieces::{NO_PIECE, Pieces};
use super::shell::Shell;
use super::{Cube, Lattice};
use crate::TriMesh;
use crate::meshing::sets::connected;

/// The least fill. Below it, a cell's outer nodes would have next to no mass or stiffness.
const LEAST_FILL: f64 = 0.01;
/// In cells: how near to a wall a centroid may be, for the same reason.
const LEAST_DEPTH: f64 = 0.01;

/// A cube with material in it.
#[derive(Clone, Copy)]
pub(super) struct Occupied {
    pub cube: Cube,
    /// The cell at each corner, or `NO_PIECE`.
    pub corners: [u32; 8],
    /// The winding number at the corner 1, 1, 1.
    pub winding: i32,
}

#[derive(Default)]
struct Cells {
    occupied: Vec<Occupied>,
    /// Each fragment, with the cell behind it.
    cuts: Vec<Cut>,
    /// For each cell, its cube and the integrals of x, y, z and 1.
    cells: Vec<(Cube, DVec4)>,
}

/// `None` if rounding left a line of the lattice inside the body for ever.
pub(super) fn assemble(shell: &Shell, cell_size: f64, seed: u64) -> Option<(Lattice, Locator)> {
    let (origin, vertices) = shell.in_cells(cell_size, seed);
    let found = Cells::new(&vertices, &shell.triangles)?;
    let (nodes, cells) = found.share_nodes();
    let (fills, centroids) = found.cells.iter().map(|own| measure(own.1)).unzip();
    let lattice = Lattice {
        origin,
        cell_size,
        nodes,
        cells,
        fills: without_slivers(fills),
        centroids,
        holes: shell.holes,
    };
    let locator = Locator {
        origin,
        cell_size,
        surface: TriMesh::new(vertices, shell.triangles.clone()).ok()?,
        occupied: found.occupied,
        cuts: found.cuts,
    };
    Some((lattice, locator))
}

impl Cells {
    /// Sweeps along each row of cubes, carrying the winding number on its upper edge.
    fn new(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Option<Self> {
        let (all, mut found) = (Fragments::new(vertices, triangles), Self::default());
        for row in all.list.chunk_by(|a, b| a.cube.row() == b.cube.row()) {
            let (mut winding, mut next) = (0, row[0].cube);
            for own in row.chunk_by(|a, b| a.cube == b.cube) {
                while winding != 0 && next < own[0].cube {
                    found.add_full(next, winding);
                    next = next.next(0);
                }
                let crossings = own.iter().flat_map(|fragment| all.crossings_of(fragment));
                let on_edge = crossings.filter(|own| (own.axis, own.end) == (0, 7));
                winding += on_edge.map(|own| own.change).sum::<i32>();
                let pieces = Pieces::new(own, &all, (vertices, triangles), winding);
                found.add_cut(own, &pieces, winding);
                next = own[0].cube.next(0);
            }
            if winding != 0 {
                return None;
            }
        }
        Some(found)
    }

    fn add_full(&mut self, cube: Cube, winding: i32) {
        self.occupied.push(Occupied {
            cube,
            corners: [self.cells.len() as u32; 8],
            winding,
        });
        self.cells.push((cube, FULL));
    }

    fn add_cut(&mut self, own: &[Fragment], pieces: &Pieces, winding: i32) {
        let (cube, first) = (own[0].cube, self.cells.len() as u32);
        let cell = |item: usize| pieces.owners[item].saturating_add(first);
        self.occupied.push(Occupied {
            cube,
            corners: std::array::from_fn(cell),
            winding,
        });
        self.cuts.extend(own.iter().zip(8..).map(|(own, item)| Cut {
            cube,
            triangle: own.triangle,
            cell: cell(item),
        }));
        (self.cells).extend(pieces.moments.iter().map(|&moments| (cube, moments)));
    }

    /// The cells that meet across a wall, the lower one first. Material on a wall holds one of the
    /// wall's corners, or borders on a triangle that passes through the wall.
    fn links(&self, axis: usize) -> Vec<[u32; 2]> {
        let mut links = Vec::new();
        let mut ahead = self.occupied.iter().peekable();
        for own in &self.occupied {
            let cube = own.cube.next(axis);
            while ahead.next_if(|other| other.cube < cube).is_some() {}
            if let Some(other) = ahead.peek().filter(|other| other.cube == cube) {
                for [upper, lower] in wall(axis) {
                    let link = [own.corners[upper], other.corners[lower]];
                    if !link.contains(&NO_PIECE) && links.last() != Some(&link) {
                        links.push(link);
                    }
                }
            }
        }
        let mut ahead = self.cuts.iter().peekable();
        for own in &self.cuts {
            let key = (own.cube.next(axis), own.triangle);
            while ahead.next_if(|other| other.key() < key).is_some() {}
            let beyond = ahead.peek().filter(|other| other.key() == key);
            links.extend(beyond.map(|other| [own.cell, other.cell]));
        }
        links
    }

    /// The coordinates of the nodes, and the nodes of each cell.
    fn share_nodes(&self) -> (Vec<[u32; 3]>, Vec<[u32; 8]>) {
        let pairs = (0..3).flat_map(|axis| {
            let corners = wall(axis).map(|pair| pair.map(|corner| corner as u32));
            let shared = move |[a, b]: [u32; 2]| corners.map(|[p, q]| [8 * a + p, 8 * b + q]);
            self.links(axis).into_iter().flat_map(shared)
        });
        let (mut numbers, mut nodes) = (connected(8 * self.cells.len(), pairs), Vec::new());
        for at in 0..numbers.len() {
            numbers[at] = if numbers[at] as usize == at {
                let lowest = self.cells[at / 8].0.coordinates();
                nodes.push([0, 1, 2].map(|axis| lowest[axis] + (at >> axis & 1) as u32));
                nodes.len() as u32 - 1
            } else {
                numbers[numbers[at] as usize]
            };
        }
        (nodes, numbers.as_chunks().0.to_vec())
    }
}

/// The corners on a cube's upper wall, each with its number in the next cube.
fn wall(axis: usize) -> [[usize; 2]; 4] {
    let [u, v] = [1, 2].map(|step| 1 << ((axis + step) % 3));
    [0, u, v, u | v].map(|corner| [corner | 1 << axis, corner])
}

/// The fill and the centroid. Where a surface has passed through itself, the volume is negative.
fn measure(moments: DVec4) -> (f64, DVec3) {
    let middle = DVec3::splat(0.5);
    match moments.w.abs() {
        fill if fill > 1.0 - 1e-6 => (1.0, middle),
        fill if fill < 1e-12 => (1e-12, middle),
        fill => {
            let reach = DVec3::splat(0.5 - LEAST_DEPTH);
            let offset = moments.truncate() / moments.w - middle;
            (fill, middle + offset.clamp(-reach, reach))
        }
    }
}

/// Raises the smallest fills, and takes the difference from the other cut cells.
fn without_slivers(mut fills: Vec<f64>) -> Vec<f64> {
    let cut = || fills.iter().filter(|&&fill| fill < 1.0);
    // A body that is thinner than the floor throughout must not gain by it.
    let floor = LEAST_FILL.min(0.1 * fills.iter().sum::<f64>() / fills.len() as f64);
    let gained: f64 = cut().map(|fill| (floor - fill).max(0.0)).sum();
    let spare: f64 = cut().map(|fill| (fill - floor).max(0.0)).sum();
    let kept = if spare > gained {
        1.0 - gained / spare
    } else {
        1.0
    };
    for fill in fills.iter_mut().filter(|fill| **fill < 1.0) {
        *fill = floor + (*fill - floor).max(0.0) * kept;
    }
    fills
}
