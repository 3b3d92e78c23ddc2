//! Which copy of a cell holds a point.

use glam::DVec3;

use super::assembly::Occupied;
use super::pieces::{Contents, NO_PIECE};
use super::shell::SNAP;
use super::{Cube, Site};
use crate::TriMesh;
use crate::meshing::nearest_triangles;
use crate::vertices::corners;

/// A triangle's part in a cube, and the cell behind it.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub cube: Cube,
    pub triangle: u32,
    pub cell: u32,
}

impl Cut {
    pub fn key(&self) -> (Cube, u32) {
        (self.cube, self.triangle)
    }
}

/// Finds points in a [`Lattice`](super::Lattice).
pub struct Locator {
    pub(super) origin: DVec3,
    pub(super) cell_size: f64,
    /// Closed, and measured in cells.
    pub(super) surface: TriMesh,
    /// Both sorted.
    pub(super) occupied: Vec<Occupied>,
    pub(super) cuts: Vec<Cut>,
}

impl Locator {
    /// For each point on or near the surface, its site in the cell behind the nearest triangle.
    pub fn on_surface(&self, points: &[DVec3]) -> Vec<Site> {
        let points = Vec::from_iter(points.iter().map(|&point| self.in_cells(point)));
        self.nearest(&points).map(|own| own.0).collect()
    }

    /// For each point, its site and its distance from the material, which is 0 inside. A point
    /// outside goes with the cell behind the nearest triangle.
    pub fn locate(&self, points: &[DVec3]) -> Vec<(Site, f64)> {
        let points = Vec::from_iter(points.iter().map(|&point| self.in_cells(point)));
        let inside = Vec::from_iter(points.iter().map(|&point| self.inside(point)));
        let outside = points.iter().zip(&inside).filter(|own| own.1.is_none());
        let outside = Vec::from_iter(outside.map(|own| *own.0));
        let mut nearest = self.nearest(&outside);
        let found = |site: Option<Site>| site.map(|site| (site, 0.0)).or_else(|| nearest.next());
        inside.into_iter().filter_map(found).collect()
    }

    fn in_cells(&self, point: DVec3) -> DVec3 {
        (point - self.origin) / self.cell_size
    }

    fn cuts_in(&self, cube: Cube) -> &[Cut] {
        let rest = &self.cuts[self.cuts.partition_point(|own| own.cube < cube)..];
        &rest[..rest.partition_point(|own| own.cube == cube)]
    }

    fn inside(&self, point: DVec3) -> Option<Site> {
        let cube = Cube::around(point);
        let at = self.occupied.binary_search_by_key(&cube, |own| own.cube);
        let occupied = self.occupied[at.ok().filter(|_| point.min_element() >= 0.0)?];
        let (cuts, local) = (self.cuts_in(cube), point - cube.lowest());
        let triangle = |cut: &Cut| {
            let triangle = self.surface.triangles()[cut.triangle as usize];
            corners(self.surface.vertices(), triangle).map(|corner| corner - cube.lowest())
        };
        let contents = Contents {
            triangles: cuts.iter().map(triangle).collect(),
            winding: occupied.winding,
        };
        let passage = contents.passage(local, DVec3::ONE);
        let cell = (passage.first).map_or(occupied.corners[7], |first| cuts[first.0].cell);
        (passage.change != contents.winding && cell != NO_PIECE).then_some(Site { cell, local })
    }

    fn nearest(&self, points: &[DVec3]) -> impl Iterator<Item = (Site, f64)> {
        let feet = nearest_triangles(&self.surface, points);
        points.iter().zip(feet).map(|(&point, (triangle, foot))| {
            let cut = self.cut_at(triangle, foot);
            let (cell, local) = (cut.cell, point - cut.cube.lowest());
            // The surface has been moved by up to this much.
            let distance = Some(point.distance(foot)).filter(|&own| own > 2.0 * SNAP);
            (
                Site { cell, local },
                distance.unwrap_or(0.0) * self.cell_size,
            )
        })
    }

    /// The part of a triangle that holds a point of it.
    fn cut_at(&self, triangle: u32, point: DVec3) -> Cut {
        let key = (Cube::around(point), triangle);
        if let Ok(at) = self.cuts.binary_search_by_key(&key, Cut::key) {
            return self.cuts[at];
        }
        // Rounding has put the point across a wall.
        let gap = |cut: &&Cut| (point - cut.cube.lowest() - 0.5).abs().max_element();
        let own = self.cuts.iter().filter(|cut| cut.triangle == triangle);
        *(own.min_by(|a, b| gap(a).total_cmp(&gap(b)))).unwrap_or(&self.cuts[0])
    }
}

impl std::fmt::Debug for Locator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Locator").finish_non_exhaustive()
    }
}
