//! Carrying a selection from a grid's skin to its nodes.

use std::collections::BTreeSet;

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

/// The nodes that carry a part, in rising order.
pub(super) fn held(part: &Part, solid: &SolidGeometry, cell_size: f64) -> Vec<usize> {
    let points = points(part, solid, cell_size);
    let carrying = points.iter().flatten().filter(|own| own.1 > LEAST_WEIGHT);
    flagged(&flags(
        solid.node_count(),
        carrying.map(|own| own.0 as usize),
    ))
}

/// The points by which a part is held; none if the nodes that carry it all lie in it.
pub(super) fn embedded(part: &Part, solid: &SolidGeometry, cell_size: f64) -> Vec<Vec<(u32, f64)>> {
    let mut points = points(part, solid, cell_size);
    let at_nodes = points
        .iter()
        .flatten()
        .filter(|own| own.1 > 1.0 - LEAST_WEIGHT);
    let is_inside = flags(solid.node_count(), at_nodes.map(|own| own.0 as usize));
    let adds_nothing = |terms: &Vec<(u32, f64)>| {
        terms
            .iter()
            .all(|own| own.1 <= LEAST_WEIGHT || is_inside[own.0 as usize])
    };
    points.retain(|terms| !adds_nothing(terms));
    if !points.is_empty() {
        points.extend(
            flagged(&is_inside)
                .into_iter()
                .map(|node| vec![(node as u32, 1.0)]),
        );
    }
    points
}

/// Its vertices, points across its faces and its inner nodes, each as nodes with weights. A finer
/// surface would only repeat itself, so one point stands for each third of a cell's width.
fn points(part: &Part, solid: &SolidGeometry, cell_size: f64) -> Vec<Vec<(u32, f64)>> {
    let at_points = (part.nodes.iter()).map(|&at| solid.nodes.weights(solid.nodes.skin[at]));
    let faces = part.faces.iter().map(|&at| solid.faces[at]);
    let places = faces.map(|face| face.map(|point| solid.points()[point as usize]));
    let between = Vec::from_iter(places.flat_map(|corners| across(corners, cell_size / 2.0)));
    let on_faces = solid.ties(&between).into_iter().map(|tie| tie.weights);
    let inner = part.inner.iter().map(|&node| vec![(node as u32, 1.0)]);
    let mut seen = BTreeSet::new();
    let is_new = |terms: &Vec<(u32, f64)>| {
        let place: DVec3 = terms
            .iter()
            .map(|own| solid.nodes.vertices[own.0 as usize] * own.1)
            .sum();
        let nearest = terms
            .iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|own| own.0);
        seen.insert((
            nearest,
            (place * (3.0 / cell_size)).round().as_i64vec3().to_array(),
        ))
    };
    inner
        .chain(at_points)
        .chain(on_faces)
        .filter(is_new)
        .collect()
}

/// Points over a triangle, at most `spacing` apart.
fn across([a, b, c]: [DVec3; 3], spacing: f64) -> impl Iterator<Item = DVec3> {
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    let steps = (longest / spacing).ceil().max(1.0) as u32;
    let [u, v] = [b - a, c - a].map(|side| side / f64::from(steps));
    (0..=steps)
        .flat_map(move |i| (0..=steps - i).map(move |j| a + u * f64::from(i) + v * f64::from(j)))
}
