//! Finding the vertices of a selection.

use glam::DVec3;

use super::{BodyModel, Geometry};
use crate::scene::Region;
use crate::wording::point;
use crate::{Error, Result, Selection};

/// The selected vertices, in the user's numbering and in rising order. Never empty.
pub(super) fn select(selection: &Selection, body: &BodyModel) -> Result<Vec<usize>> {
    let own = body.geometry.vertices().iter();
    let points: Vec<DVec3> = own.map(|&vertex| body.pose.apply(vertex)).collect();
    let in_use = |&vertex: &usize| match &body.geometry {
        Geometry::Solid(solid) => solid.node_of[vertex].is_some(),
        _ => true,
    };
    let low = points.iter().fold(DVec3::INFINITY, |low, &p| low.min(p));
    let high = points.iter().fold(low, |high, &p| high.max(p));
    // Turning and scaling round the vertices that were meant to lie on a region's border.
    let slack = 1e-9 * low.distance(high) + 1e-14 * low.abs().max(high.abs()).max_element();
    let mut selected = Vec::new();
    selection.try_for_each(|region| {
        let found = match &region.vertices {
            Some(indices) => listed(indices, points.len(), in_use)?,
            None => (0..points.len())
                .filter(|vertex| in_use(vertex) && contains(region, points[*vertex], slack))
                .collect(),
        };
        if found.is_empty() {
            let error = Error::scene(format!("the selection holds no vertex of `{}`", body.name));
            return Err(error.with_remedy(format!(
                "regions are in world coordinates, where the body reaches from {} to {}",
                point(low),
                point(high)
            )));
        }
        selected.extend(found);
        Ok(())
    })?;
    selected.sort_unstable();
    selected.dedup();
    Ok(selected)
}

fn listed(indices: &[u32], count: usize, in_use: impl Fn(&usize) -> bool) -> Result<Vec<usize>> {
    let check = |(place, &vertex): (usize, &u32)| {
        let vertex = vertex as usize;
        let message = if vertex >= count {
            format!("there is no vertex {vertex}: the body has {count}")
        } else if !in_use(&vertex) {
            format!("vertex {vertex} belongs to no tetrahedron")
        } else {
            return Ok(vertex);
        };
        let error = Error::scene(message).with_remedy("vertices are counted from 0");
        Err(error.in_item(place).under("vertices"))
    };
    indices.iter().enumerate().map(check).collect()
}

fn contains(region: &Region, point: DVec3, slack: f64) -> bool {
    if let Some([low, high]) = region.r#box {
        let (low, high) = (DVec3::from(low) - slack, DVec3::from(high) + slack);
        point.cmpge(low).all() && point.cmple(high).all()
    } else if let Some(ball) = &region.sphere {
        point.distance(ball.center.into()) <= ball.radius + slack
    } else if let Some(cylinder) = &region.cylinder {
        let start = DVec3::from(cylinder.start);
        let (axis, length) = (DVec3::from(cylinder.end) - start).normalize_and_length();
        let along = (point - start).dot(axis);
        (-slack..=length + slack).contains(&along)
            && point.distance(start + axis * along) <= cylinder.radius + slack
    } else {
        false
    }
}
