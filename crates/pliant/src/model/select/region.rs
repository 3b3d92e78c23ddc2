//! What one region of a selection finds on the shape that the user gave.

use std::collections::HashMap;

use glam::DVec3;
use pliant_formats::Group;
use pliant_physics::Pose;

use super::patch::patch;
use crate::model::{Exterior, Remarks};
use crate::scene::Region;
use crate::wording::{length, point};
use crate::{Error, Result};

/// Given vertices, and triangles of the exterior's surface.
///
/// Triangles are kept apart from their vertices, which may span others too: the side of a boss has
/// all the vertices of its top.
#[derive(Default)]
pub(super) struct Found {
    pub vertices: Vec<usize>,
    pub triangles: Vec<usize>,
}

/// A body's exterior, where the scene puts it.
pub(super) struct Placed<'a> {
    pub exterior: &'a Exterior,
    pose: Pose,
    bounds: [DVec3; 2],
    /// Files, turning and scaling round the vertices that were meant to lie on a region's border.
    slack: f64,
}

impl<'a> Placed<'a> {
    pub fn new(exterior: &'a Exterior, pose: Pose) -> Self {
        let points = || exterior.given.iter().map(|&vertex| pose.apply(vertex));
        let low = points().fold(DVec3::INFINITY, DVec3::min);
        let high = points().fold(low, DVec3::max);
        let (diagonal, own) = (low.distance(high), exterior.given.iter());
        let largest = own.fold(diagonal, |most, vertex| {
            most.max(vertex.abs().max_element())
        });
        // STL files have single precision. A shape that is very far from its origin cannot have.
        let of_file = (3e-7 * largest).min(1e-4 * diagonal);
        Self {
            exterior,
            pose,
            bounds: [low, high],
            slack: of_file + 1e-14 * low.abs().max(high.abs()).max_element(),
        }
    }

    pub fn find(&self, region: &Region, remarks: &mut Remarks) -> Result<Found> {
        let Exterior { given, index, .. } = self.exterior;
        let mut found = Found::default();
        if let Some(indices) = &region.vertices {
            found.vertices = listed(indices, given.len())?;
        } else if let Some(name) = &region.group {
            found = self.group(name).map_err(|error| error.under("group"))?;
        } else if let Some(face) = &region.face {
            let triangles = self.face(face.near.into(), face.crease(), remarks);
            found.triangles = triangles.map_err(|error| error.under("near").under("face"))?;
        } else {
            let inside = |&at: &usize| index[at].is_some() && self.contains(region, given[at]);
            found.vertices = (0..given.len()).filter(inside).collect();
        }
        Ok(found)
    }

    /// Whether a box, a ball or a cylinder holds a point that is in the body's own coordinates.
    pub fn contains(&self, region: &Region, point: DVec3) -> bool {
        self.beyond(region, point) <= 0.0
    }

    /// How far at least such a point is outside the region; not positive inside.
    pub fn beyond(&self, region: &Region, point: DVec3) -> f64 {
        let point = self.pose.apply(point);
        let distance = if let Some([low, high]) = region.r#box {
            let (below, above) = (DVec3::from(low) - point, point - DVec3::from(high));
            below.max(above).max_element()
        } else if let Some(ball) = &region.sphere {
            point.distance(ball.center.into()) - ball.radius
        } else if let Some(cylinder) = &region.cylinder {
            let start = DVec3::from(cylinder.start);
            let (axis, length) = (DVec3::from(cylinder.end) - start).normalize_and_length();
            let along = (point - start).dot(axis);
            let across = point.distance(start + axis * along) - cylinder.radius;
            across.max(-along).max(along - length)
        } else {
            f64::INFINITY
        };
        distance - self.slack
    }

    /// The remedy for a region that misses the body.
    pub fn whereabouts(&self) -> String {
        let [low, high] = self.bounds.map(point);
        format!("regions are in world coordinates, where the body reaches from {low} to {high}")
    }

    fn face(&self, near: DVec3, crease: f64, remarks: &mut Remarks) -> Result<Vec<usize>> {
        let [low, high] = self.bounds;
        let outside = near.distance(near.clamp(low, high));
        if outside > low.distance(high) / 2.0 {
            let error = Error::scene(format!("is over {} from the body", length(outside)));
            return Err(error.with_remedy(self.whereabouts()));
        }
        let own = self.pose.rotation.transpose() * (near - self.pose.position);
        let patch = patch(&self.exterior.surface, own, crease);
        if patch.has_rival {
            remarks.warn(format!(
                "{} is as near to one face as to another; put `near` closer to the middle of the \
                 one that is meant, or, if they are facets of one curved face, raise `angle`",
                point(near)
            ));
        }
        Ok(patch.triangles)
    }

    fn group(&self, name: &str) -> Result<Found> {
        let groups = &self.exterior.groups;
        if groups.is_empty() {
            let error = Error::scene("the body's shape has no groups");
            return Err(
                error.with_remedy("name some in the mesh file, or select by `face` or `box`")
            );
        }
        let names = Vec::from_iter(groups.iter().map(|group| group.name.as_str()));
        if !names.contains(&name) {
            return Err(Error::unknown("group", name, &names));
        }
        let mut found = Found::default();
        for group in groups.iter().filter(|group| group.name == name) {
            self.add_group(group, &mut found);
        }
        Ok(found)
    }

    fn add_group(&self, group: &Group, found: &mut Found) {
        if group.faces.is_empty() {
            return (found.vertices).extend(group.vertices.iter().map(|&vertex| vertex as usize));
        }
        let sorted = |mut corners: [Option<u32>; 3]| {
            corners.sort_unstable();
            corners
        };
        let triangles = self.exterior.surface.triangles().iter();
        let outer: HashMap<_, usize> =
            (triangles.map(|own| sorted(own.map(Some))).zip(0..)).collect();
        for face in group.faces.iter().map(|face| face.map(|at| at as usize)) {
            match outer.get(&sorted(face.map(|vertex| self.exterior.index[vertex]))) {
                Some(&triangle) => found.triangles.push(triangle),
                None => found.vertices.extend(face),
            }
        }
    }
}

fn listed(indices: &[u32], count: usize) -> Result<Vec<usize>> {
    match indices.iter().position(|&vertex| vertex as usize >= count) {
        None => Ok(indices.iter().map(|&vertex| vertex as usize).collect()),
        Some(place) => {
            let message = format!(
                "there is no vertex {}: the body has {count}",
                indices[place]
            );
            Err(listing_error(message, place))
        }
    }
}

/// The error for one entry of `vertices`.
pub(super) fn listing_error(message: String, place: usize) -> Error {
    let error = Error::scene(message).with_remedy("vertices are counted from 0");
    error.in_item(place).under("vertices")
}
