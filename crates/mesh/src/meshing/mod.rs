//! Fills any surface with tetrahedra. `stuffing` lists the stages.

pub mod clearance;
mod complex;
mod creases;
mod crossing;
mod cutting;
mod editing;
mod embedding;
pub(crate) mod error;
mod fitting;
mod improvement;
pub mod inset;
mod lattice;
mod losses;
pub mod mending;
mod pieces;
mod reconnection;
pub(crate) mod sets;
pub(crate) mod simplex;
mod slabs;
mod smoothing;
mod snapping;
mod sorting;
mod stuffing;
pub(crate) mod surface;
mod tree;
mod volume;
mod winding;

use glam::DVec3;

pub use error::FillError;
pub use volume::Enclosed;

use crate::{MeshError, TetMesh, TriMesh};
use embedding::Locator;
use simplex::closest_on_triangle;
use surface::Surface;
use tree::Tree;

/// The most tetrahedra that may be asked for.
pub const MAX_TETS: usize = 10_000_000;

/// How fine a mesh is to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// The side of a lattice cell, which is about the length of an edge away from small features.
    Cell(f64),
    /// The number of tetrahedra, which is met within a few percent.
    Tets(usize),
}

/// A surface, filled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Filled {
    /// Every vertex is used, and parts are joined by faces or not at all.
    pub mesh: TetMesh,
    /// The cell size that was given or found.
    pub cell_size: f64,
    /// For each vertex of the surface as given, a tetrahedron and the barycentric weights that give
    /// its position. Some weights are negative where the vertex is outside the mesh.
    pub embedding: Vec<(u32, [f64; 4])>,
    /// The volume inside the surface, to compare with that of the mesh.
    pub enclosed: Enclosed,
    /// What was lost or guessed, with lengths in the surface's unit.
    pub warnings: Vec<String>,
}

impl Filled {
    /// What [`fill`] gave, but for its warnings, from the mesh and the cell size that it found.
    pub fn again(given: &TriMesh, mesh: TetMesh, cell_size: f64) -> Result<Self, FillError> {
        Ok(Self {
            embedding: Locator::new(&mesh).embed(given, cell_size)?,
            enclosed: volume::enclosed(&Surface::new(given)?),
            warnings: Vec::new(),
            mesh,
            cell_size,
        })
    }

    /// The [`embedding`](Self::embedding) of another surface of the same shape.
    pub fn embed(&self, surface: &TriMesh) -> Result<Vec<(u32, [f64; 4])>, MeshError> {
        Locator::new(&self.mesh).embed(surface, self.cell_size)
    }
}

/// Fills a surface, which may be unwelded, open, overlapping or wound either way.
///
/// The same input gives the same mesh.
pub fn fill(given: &TriMesh, size: Size) -> Result<Filled, FillError> {
    match size {
        Size::Cell(size) if !size.is_finite() || size <= 0.0 => {
            return Err(FillError::BadCellSize(size));
        }
        Size::Tets(count) if !(1..=MAX_TETS).contains(&count) => {
            return Err(FillError::BadBudget(count));
        }
        _ => {}
    }
    let surface = Surface::new(given)?;
    let enclosed = volume::enclosed(&surface);
    if surface.is_flat() || enclosed.volume <= 0.0 {
        return Err(FillError::NoVolume);
    }
    let (mut stuffing, budget) = match size {
        Size::Cell(size) => (
            stuffing::with_cell_size(&surface, enclosed.volume, size)?,
            None,
        ),
        Size::Tets(count) => (
            stuffing::with_budget(&surface, enclosed.volume, count)?,
            Some(count),
        ),
    };
    fitting::balance(&mut stuffing.complex, &surface);
    let (mesh, cell_size, breaks) = (
        stuffing.complex.finished()?,
        stuffing.cell_size,
        stuffing.breaks,
    );
    drop(stuffing);

    let locator = Locator::new(&mesh);
    let warnings = [
        losses::holes(&surface),
        losses::thin_parts(&surface, &locator, cell_size),
        losses::breaks(breaks),
        losses::volume(&mesh, enclosed),
        losses::slivers(&mesh),
        budget.and_then(|wanted| losses::budget(&mesh, wanted)),
    ];
    Ok(Filled {
        embedding: locator.embed(given, cell_size)?,
        warnings: warnings.into_iter().flatten().collect(),
        mesh,
        cell_size,
        enclosed,
    })
}

/// For each point, the nearest triangle of the surface and the closest point on it.
pub fn nearest_triangles(surface: &TriMesh, points: &[DVec3]) -> Vec<(u32, DVec3)> {
    let triangles: Vec<_> = surface.corners().collect();
    let tree = Tree::new(triangles.iter().copied());
    let nearest = |&point: &DVec3| {
        let closest = |triangle: u32| closest_on_triangle(triangles[triangle as usize], point);
        let squared = |triangle| closest(triangle).distance_squared(point);
        let triangle = tree.nearest(point, f64::INFINITY, squared).unwrap_or(0);
        (triangle, closest(triangle))
    };
    points.iter().map(nearest).collect()
}

/// For each point, the nearest tetrahedron, the point's weights on its corners, and its distance.
pub fn nearest_tets(mesh: &TetMesh, points: &[DVec3]) -> Vec<(u32, [f64; 4], f64)> {
    let locator = Locator::new(mesh);
    let nearest = |&point: &DVec3| {
        let tet = locator.nearest(point, f64::INFINITY).unwrap_or(0);
        let corners = crate::vertices::corners(mesh.vertices(), mesh.tets()[tet as usize]);
        let distance = locator.squared_distance(tet, point).sqrt();
        (tet, simplex::barycentric(corners, point), distance)
    };
    points.iter().map(nearest).collect()
}
