//! The surface by which a filled solid collides, and on which its results are shown.
//!
//! Contact acts at a surface's vertices and edges, and results are sampled there. Across the large,
//! flat triangles of a CAD export, a load would reach only the corners, and a peak of stress would
//! not be seen. Such a surface is cut finer, which does not change its shape.

use pliant_mesh::TriMesh;
use pliant_mesh::meshing::Filled;
use pliant_physics::{EmbeddedPoint, SolidMesh};

use crate::{Element, Error, Result};

/// A surface is coarse if this share of its area lies in long triangles...
const COARSE_SHARE: f64 = 0.1;
/// ...or if any edge is this many times as long as those.
const VERY_LONG: f64 = 2.5;
/// A grid's skin is cut no finer than a square of its area with this many cells a side.
const FINEST_GRAIN: f64 = 50.0;

/// Makes `surface` what collides for the nodes that fill it.
pub(super) fn embed(
    surface: &TriMesh,
    filled: &Filled,
    element: Element,
    nodes: &mut SolidMesh,
) -> Result<()> {
    // In cells: the edges that are long, and the edges at which a uniform pressure stays uniform.
    let [long, short] = if element == Element::Quadratic {
        [0.75, 0.4]
    } else {
        [1.5, 0.75]
    };
    let points = if is_coarse(surface, long * filled.cell_size) {
        let fine = surface
            .subdivided(short * filled.cell_size)
            .map_err(Error::mesh)?;
        nodes.triangles = fine.triangles().to_vec();
        filled.embed(&fine).map_err(Error::mesh)?
    } else {
        nodes.triangles = surface.triangles().to_vec();
        filled.embedding.clone()
    };
    nodes.skin = points
        .into_iter()
        .map(|(tet, barycentric)| EmbeddedPoint { tet, barycentric })
        .collect();
    nodes.closed = surface.is_closed();
    Ok(())
}

/// The surface that a grid carries. Its first vertices are the given ones.
///
/// A fine grid does not get a skin as fine, which would multiply the cost of contact, unless a load
/// acts on it: that must reach every cell.
pub(super) fn on_grid(surface: &TriMesh, cell_size: f64, is_loaded: bool) -> Result<TriMesh> {
    let grain = cell_size.max(surface.area().sqrt() / FINEST_GRAIN);
    let longest = match is_loaded {
        true => 0.5 * cell_size,
        false if is_coarse(surface, 2.0 * grain) => 1.5 * grain,
        false => return Ok(surface.clone()),
    };
    surface.subdivided(longest).map_err(Error::mesh)
}

fn is_coarse(surface: &TriMesh, long: f64) -> bool {
    let mut area = 0.0;
    for triangle in surface.triangles() {
        let [a, b, c] = triangle.map(|vertex| surface.vertices()[vertex as usize]);
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        if longest > VERY_LONG * long {
            return true;
        }
        area += if longest > long {
            0.5 * (b - a).cross(c - a).length()
        } else {
            0.0
        };
    }
    area > COARSE_SHARE * surface.area()
}
