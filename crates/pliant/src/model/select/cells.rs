//! Carrying a selection from a grid's skin to its nodes.

use glam::DVec3;

use super::region::Placed;
use super::{Part, flagged, flags};
use crate::model::SolidGeometry;
use crate::scene::Region;

/// A node with less weight than this on a point does not count as carrying it.
const LEAST_WEIGHT: f64 = 1e-3;

/// The nodes in a region. One that lies outside the material counts only if its cell's material is
/// in the region too, since a region round one finger also holds nodes of the next.
pub(super) fn nodes_within(solid: &SolidGeometry, placed: &Placed, region: &Region) -> Vec<usize> {
    let Some(grid) = &solid.nodes.grid else {
        return Vec::new();
    };
    let cells = (grid.cells.iter().zip(&grid.fill)).zip(solid.cell_centers());
    let taken =
        cells.filter(|&((_, &fill), center)| fill == 1.0 || placed.contains(region, center));
    let nodes = taken.flat_map(|((cell, _), _)| cell.map(|node| node as usize));
    let mut nodes = flagged(&flags(solid.node_count(), nodes));
    nodes.retain(|&node| placed.contains(region, solid.nodes.vertices[node]));
    nodes
}

/// The nodes that must be held for a part to stay still, in rising order.
pub(super) fn held(part: &Part, solid: &SolidGeometry, cell_size: f64) -> Vec<usize> {
    let at_points = (part.nodes.iter()).flat_map(|&at| solid.nodes.weights(solid.nodes.skin[at]));
    let faces = part.faces.iter().map(|&at| solid.faces[at]);
    let places = faces.map(|face| face.map(|point| solid.points()[point as usize]));
    let between = Vec::from_iter(places.flat_map(|corners| across(corners, cell_size / 2.0)));
    let on_faces = solid.ties(&between).into_iter().flat_map(|tie| tie.weights);
    let carrying = at_points.chain(on_faces).filter(|own| own.1 > LEAST_WEIGHT);
    let nodes = carrying
        .map(|own| own.0 as usize)
        .chain(part.inner.iter().copied());
    flagged(&flags(solid.node_count(), nodes))
}

/// Points over a triangle, at most `spacing` apart.
fn across([a, b, c]: [DVec3; 3], spacing: f64) -> impl Iterator<Item = DVec3> {
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    let steps = (longest / spacing).ceil().max(1.0) as u32;
    let [u, v] = [b - a, c - a].map(|side| side / f64::from(steps));
    (0..=steps)
        .flat_map(move |i| (0..=steps - i).map(move |j| a + u * f64::from(i) + v * f64::from(j)))
}
