//! Cubic cells over a surface, with one copy of a cell for each separate piece of material in it.
//!
//! The surface is closed and moved into general position (`shell`), its triangles are cut at the
//! cells' walls (`fragments`), each cell's fragments are sorted into pieces (`pieces`), and pieces
//! share nodes where their material meets across a wall (`assembly`). Nothing is sampled, so a gap
//! or a wall is kept however thin it is. Parts that overlap become one.

mod assembly;
mod fragments;
mod locator;
mod pieces;
mod shell;

use glam::DVec3;

pub use locator::Locator;

use crate::TriMesh;
use crate::meshing::error::rounded;
use crate::vertices::{area_vector, signed_volume};
use shell::Shell;

/// The most cells that may be asked for: about 10 GB, once they are simulated.
pub const MAX_CELLS: usize = 5_000_000;
/// The most cells along one axis.
const MAX_SIDE: f64 = 1e6;
/// The most parts into which the cells' walls may cut the triangles.
const MAX_FRAGMENTS: f64 = 3e7;

/// The cells that hold material.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Lattice {
    /// The place of the coordinates 0, 0, 0. The cells are centred on the box around the surface.
    pub origin: DVec3,
    /// The side of a cell.
    pub cell_size: f64,
    /// The coordinates of each node, in the order of first use. Copies repeat them.
    pub nodes: Vec<[u32; 3]>,
    /// The node at each corner `x + 2 y + 4 z`. Cells are sorted by z, then y, then x.
    pub cells: Vec<[u32; 8]>,
    /// The share of each cell that is material. Slivers are raised to a hundredth at the cost of
    /// the other cut cells, so the sum is still the volume.
    pub fills: Vec<f64>,
    /// The centre of that material, from 0 to 1 along each axis of the cell.
    pub centroids: Vec<DVec3>,
    /// How many holes in the surface were covered.
    pub holes: usize,
}

/// A point, by the cell that carries it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// The cell.
    pub cell: u32,
    /// From 0 to 1 along each axis, if the point is in the cell.
    pub local: DVec3,
}

/// Why a surface has no lattice. Lengths are in the surface's own unit.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LatticeError {
    /// The cell size is not a length.
    #[error("the cell size is {0}, but must be finite and above 0")]
    BadCellSize(f64),
    /// The cells would not fit in memory.
    #[error(
        "a cell size of {} is too fine for a shape that is {} across: it would make about {} cells, where {MAX_CELLS} take 10 GB; check the units, or use a larger cell size",
        rounded(*cell_size),
        rounded(*extent),
        rounded(*cells)
    )]
    TooFine {
        /// The size that was tried.
        cell_size: f64,
        /// The longest side of the box around the surface.
        extent: f64,
        /// An estimate of the count.
        cells: f64,
    },
    /// The shape is a speck in one cell.
    #[error(
        "a cell size of {} is far larger than the shape, which is {} across; check the units, or use a smaller cell size",
        rounded(*cell_size),
        rounded(*extent)
    )]
    TooCoarse {
        /// The size that was tried.
        cell_size: f64,
        /// The longest side of the box around the surface.
        extent: f64,
    },
    /// The surface has no inside.
    #[error(
        "the surface encloses no volume: it is a flat sheet, or too open to have an inside; give it a thickness, or use it as a rigid body"
    )]
    NoVolume,
    /// Rounding made the inside ambiguous, in every attempt.
    #[error("the surface cannot be cut into cells of this size; change the cell size slightly")]
    Ambiguous,
}

impl Lattice {
    /// The place of each node.
    pub fn positions(&self) -> Vec<DVec3> {
        let place = |node: &[u32; 3]| self.origin + self.cell_size * vector(*node);
        self.nodes.iter().map(place).collect()
    }

    /// The place of a site.
    pub fn position(&self, site: Site) -> DVec3 {
        let lowest = self.nodes[self.cells[site.cell as usize][0] as usize];
        self.origin + self.cell_size * (vector(lowest) + site.local)
    }

    /// The volume of the material.
    pub fn volume(&self) -> f64 {
        self.fills.iter().sum::<f64>() * self.cell_size.powi(3)
    }
}

/// Cuts the inside of a surface into cells. It must be welded and [oriented](TriMesh::oriented),
/// and may have holes, cross itself, and have several parts.
pub fn cut(surface: &TriMesh, cell_size: f64) -> Result<(Lattice, Locator), LatticeError> {
    if !cell_size.is_finite() || cell_size <= 0.0 {
        return Err(LatticeError::BadCellSize(cell_size));
    }
    let shell = Shell::new(surface)?;
    check_size(&shell, cell_size)?;
    let attempt = |seed| assembly::assemble(&shell, cell_size, seed);
    (0..4).find_map(attempt).ok_or(LatticeError::Ambiguous)
}

/// The cell size that gives about `count` cells.
pub fn cell_size_for(surface: &TriMesh, count: usize) -> Result<f64, LatticeError> {
    let shell = Shell::new(surface)?;
    let (measures, mut size) = (Measures::of(&shell), shell.extent());
    while measures.cells(size) < count as f64 {
        size *= 0.99;
    }
    Ok(size)
}

/// What decides the number of cells.
#[derive(Default)]
struct Measures {
    volume: f64,
    /// The areas of the triangles' shadows along the three axes.
    shadows: f64,
    /// The sides of the boxes around the triangles.
    spans: f64,
}

impl Measures {
    fn of(shell: &Shell) -> Self {
        let mut sum = Self::default();
        for [a, b, c] in shell.corners() {
            sum.volume += signed_volume([shell.bounds[0], a, b, c]);
            sum.shadows += area_vector([a, b, c]).abs().element_sum();
            sum.spans += (a.max(b).max(c) - a.min(b).min(c)).element_sum();
        }
        sum
    }

    /// On average, half of a cut cell is outside.
    fn cells(&self, size: f64) -> f64 {
        (self.volume / size + self.shadows / 2.0) / size / size
    }
}

fn check_size(shell: &Shell, cell_size: f64) -> Result<(), LatticeError> {
    let (measures, extent) = (Measures::of(shell), shell.extent());
    let cells = measures.cells(cell_size).max(extent / cell_size);
    let fragments = (measures.shadows / cell_size + measures.spans) / cell_size;
    if cells > MAX_CELLS as f64 || extent / cell_size > MAX_SIDE || fragments > MAX_FRAGMENTS {
        return Err(LatticeError::TooFine {
            cell_size,
            extent,
            cells,
        });
    }
    if cell_size > 10.0 * extent {
        return Err(LatticeError::TooCoarse { cell_size, extent });
    }
    Ok(())
}

fn vector(coordinates: [u32; 3]) -> DVec3 {
    coordinates.map(f64::from).into()
}

/// A cube's coordinates in one number, which sorts by z, then y, then x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cube(u64);

impl Cube {
    const BITS: usize = 21;

    fn new([x, y, z]: [u32; 3]) -> Self {
        Self(u64::from(x) | u64::from(y) << Self::BITS | u64::from(z) << (2 * Self::BITS))
    }

    /// The cube around a point that is given in cells, or the nearest one that has coordinates.
    fn around(point: DVec3) -> Self {
        Self::new(point.to_array().map(|own| own.min(2.0 * MAX_SIDE) as u32))
    }

    fn coordinates(self) -> [u32; 3] {
        [0, 1, 2].map(|axis| (self.0 >> (axis * Self::BITS)) as u32 & ((1 << Self::BITS) - 1))
    }

    fn lowest(self) -> DVec3 {
        vector(self.coordinates())
    }

    fn next(self, axis: usize) -> Self {
        Self(self.0 + (1 << (axis * Self::BITS)))
    }

    /// The same for all cubes on one line along x.
    fn row(self) -> u64 {
        self.0 >> Self::BITS
    }
}
