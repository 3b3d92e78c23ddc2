//! What a selection takes hold of on a skeleton.

use glam::DVec3;

use super::region::{Found, Placed, listing_error};
use super::{Purpose, area, flags};
use crate::model::{BodyModel, Remarks, SkeletonGeometry};
use crate::scene::Region;
use crate::{Error, Result, Selection};

/// The most parts into which a triangle's edge is cut, to find the nodes under it.
const MOST_CUTS: f64 = 48.0;

/// The selected nodes in rising order, never none, with shares that sum to 1. If all were found
/// under triangles of the skin the shares follow the areas, and otherwise they are equal.
///
/// A filled skeleton's centres are at depths that its user does not know, so its skin counts even
/// where a region holds some of them.
pub(in crate::model) fn of_skeleton(
    selection: &Selection,
    body: &BodyModel,
    skeleton: &SkeletonGeometry,
    purpose: Purpose,
    remarks: &mut Remarks,
) -> Result<Vec<(u32, f64)>> {
    let placed = Placed::new(&skeleton.exterior, body.pose);
    let (mut nodes, mut triangles) = (Vec::new(), Vec::new());
    selection.try_for_each(|region| {
        let before = nodes.len() + triangles.len();
        let own = named_nodes(region, &placed, &skeleton.centers)?;
        let (mut under, mut faces) = (Vec::new(), Vec::new());
        if region.vertices.is_none() && (own.is_empty() || skeleton.is_filled) {
            on_skin(
                skeleton,
                placed.find(region, remarks)?,
                &mut under,
                &mut faces,
            );
        }
        if own.is_empty() || (purpose == Purpose::Load && !faces.is_empty()) {
            nodes.extend(under);
            triangles.extend(faces);
        } else {
            nodes.extend(own);
            nodes.extend(mostly_under(skeleton, &faces));
        }
        if nodes.len() + triangles.len() > before {
            return Ok(());
        }
        let message = format!(
            "the selection holds no node of `{}`, and none of its skin",
            body.name
        );
        Err(Error::scene(message).with_remedy(placed.whereabouts()))
    })?;
    triangles.sort_unstable();
    triangles.dedup();
    let mut shares = areas_over(skeleton, &triangles);
    if !nodes.is_empty() {
        let chosen = flags(shares.len(), nodes);
        for (share, chosen) in shares.iter_mut().zip(chosen) {
            *share = f64::from(chosen || *share > 0.0);
        }
    }
    let total: f64 = shares.iter().sum();
    let kept = (0..).zip(shares).filter(|own| own.1 > 0.0);
    Ok(kept.map(|(node, share)| (node, share / total)).collect())
}

/// The nodes that a region lists, or whose centres it holds.
fn named_nodes(region: &Region, placed: &Placed, centers: &[DVec3]) -> Result<Vec<usize>> {
    let Some(listed) = &region.vertices else {
        let inside = |&node: &usize| placed.contains(region, centers[node]);
        return Ok((0..centers.len()).filter(inside).collect());
    };
    match listed
        .iter()
        .position(|&node| node as usize >= centers.len())
    {
        None => Ok(listed.iter().map(|&node| node as usize).collect()),
        Some(place) => {
            let (node, last) = (listed[place], centers.len() - 1);
            Err(listing_error(
                format!("there is no node {node}; the last is {last}"),
                place,
            ))
        }
    }
}

/// Adds the whole triangles that were found or, failing those, the nodes under the vertices.
fn on_skin(
    skeleton: &SkeletonGeometry,
    found: Found,
    nodes: &mut Vec<usize>,
    triangles: &mut Vec<usize>,
) {
    let (skin, before) = (&skeleton.skin, triangles.len());
    let welded =
        (found.vertices.iter()).filter_map(|&at| Some(skeleton.exterior.index[at]? as usize));
    let chosen = flags(skin.rest().len(), welded.clone());
    let is_whole = |&at: &usize| skin.triangles()[at].iter().all(|&own| chosen[own as usize]);
    triangles.extend((0..skin.triangles().len()).filter(is_whole));
    triangles.extend(found.triangles);
    if triangles.len() == before {
        nodes.extend(welded.map(|vertex| strongest(skeleton, vertex)));
    }
}

/// The nodes that have most of their skin among these triangles.
fn mostly_under(skeleton: &SkeletonGeometry, triangles: &[usize]) -> Vec<usize> {
    if triangles.is_empty() {
        return Vec::new();
    }
    let all = Vec::from_iter(0..skeleton.skin.triangles().len());
    let (part, whole) = (areas_over(skeleton, triangles), areas_over(skeleton, &all));
    (0..part.len())
        .filter(|&node| 2.0 * part[node] > whole[node])
        .collect()
}

fn strongest(skeleton: &SkeletonGeometry, vertex: usize) -> usize {
    let holds = skeleton.skin.weights(vertex).iter();
    (holds.max_by(|a, b| a.weight.total_cmp(&b.weight))).map_or(0, |own| own.node as usize)
}

/// For each node, the area of these triangles that lies over it.
fn areas_over(skeleton: &SkeletonGeometry, triangles: &[usize]) -> Vec<f64> {
    let (rest, centers, spacing) = (skeleton.skin.rest(), &skeleton.centers, skeleton.spacing());
    let mut areas = vec![0.0; centers.len()];
    for corners in triangles.iter().map(|&at| skeleton.skin.triangles()[at]) {
        let ([a, b, c], whole) = (corners.map(|at| rest[at as usize]), area(rest, corners));
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        if longest < spacing / 2.0 {
            (corners.iter()).for_each(|&at| areas[strongest(skeleton, at as usize)] += whole / 3.0);
            continue;
        }
        let cuts = (4.0 * longest / spacing).ceil().min(MOST_CUTS) as u32;
        for (i, j) in (0..cuts).flat_map(|i| (0..cuts).map(move |j| (i, j))) {
            // The far half of the square of parts is folded back onto the triangle.
            let [u, v] = [i, j].map(|at| (f64::from(at) + 1.0 / 3.0) / f64::from(cuts));
            let [u, v] = if i + j < cuts {
                [u, v]
            } else {
                [1.0 - u, 1.0 - v]
            };
            let distance =
                |node: &usize| centers[*node].distance_squared(a + u * (b - a) + v * (c - a));
            let nearest = (0..centers.len()).min_by(|p, q| distance(p).total_cmp(&distance(q)));
            areas[nearest.unwrap_or(0)] += whole / f64::from(cuts * cuts);
        }
    }
    areas
}
