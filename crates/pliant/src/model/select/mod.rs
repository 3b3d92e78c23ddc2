//! Finding what a selection takes hold of.

mod carry;
mod cells;
mod clip;
mod nodes;
mod patch;
mod region;

use glam::DVec3;

use super::{BodyModel, Carrier, Exterior, Remarks, SolidGeometry};
use crate::scene::Region;
use crate::wording::{count, number};
use crate::{Error, Result, Selection};
use carry::Footprint;
pub(super) use nodes::of_skeleton;
use region::{Found, Placed, listing_error};

/// Some of a solid's [points](SolidGeometry::points), and some of its outer faces by their place in its list.
#[derive(Clone, Debug, Default)]
pub(super) struct Part {
    pub nodes: Vec<usize>,
    pub faces: Vec<usize>,
    /// On a grid, whose points are those of its skin, the lattice's nodes in the regions.
    inner: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Pin,
    Load,
}

/// The part of a solid that a pin holds, in rising order and never without nodes.
///
/// It has the faces that were selected as such, with their corners, and those whose corners were
/// all selected as vertices.
pub(super) fn of_solid(
    selection: &Selection,
    body: &BodyModel,
    solid: &SolidGeometry,
    remarks: &mut Remarks,
) -> Result<Part> {
    let members = members(selection, body, solid, Purpose::Pin, remarks)?;
    Ok(Part::union(&members, solid))
}

/// The part of a solid that a load acts on. On a filled surface it also has the faces whose middles
/// are in a region.
pub(super) fn under_load(
    selection: &Selection,
    body: &BodyModel,
    solid: &SolidGeometry,
    remarks: &mut Remarks,
) -> Result<Part> {
    let members = members(selection, body, solid, Purpose::Load, remarks)?;
    let all = Part::union(&members, solid);
    let corners = all.faces.iter().flat_map(|&at| solid.faces[at]);
    let loaded = flags(solid.points().len(), corners.map(|node| node as usize));
    let members = Vec::from_iter(members.into_iter().map(|own| own.completed(solid)));
    // Members without faces may still make up some together.
    let some_have_faces = members.iter().any(|own| !own.faces.is_empty());
    for (place, member) in members.iter().enumerate() {
        let is_left_out = some_have_faces || member.nodes.iter().any(|&node| !loaded[node]);
        if member.faces.is_empty() && !all.faces.is_empty() && is_left_out {
            remarks.warn(format!(
                "`select[{place}]` holds only edges or points, so it gets no share of a load that \
                 is spread over faces; widen it, or give it a `force` in a load of its own"
            ));
        }
    }
    Ok(all)
}

/// What each region of a selection takes of a solid.
fn members(
    selection: &Selection,
    body: &BodyModel,
    solid: &SolidGeometry,
    purpose: Purpose,
    remarks: &mut Remarks,
) -> Result<Vec<Part>> {
    let placed = Placed::new(&solid.exterior, body.pose);
    let footprint = (solid.is_filled() || solid.is_grid()).then(|| Footprint::new(solid));
    let mut members = Vec::new();
    selection.try_for_each(|region| {
        let found = placed.find(region, remarks)?;
        if solid.is_filled() {
            check_listed(region, "triangle", |at| solid.exterior.index[at].is_some())?;
        } else {
            check_listed(region, "tetrahedron", |at| {
                solid.carriers[at] != Carrier::Nothing
            })?;
        }
        let mut part = match &footprint {
            Some(footprint) => footprint.carry(&placed, region, &found, purpose, remarks),
            None => own_part(solid, found),
        };
        part.inner = cells::nodes_within(solid, &placed, region);
        if part.nodes.is_empty() && part.faces.is_empty() && part.inner.is_empty() {
            return Err(empty(body, &placed));
        }
        members.push(part);
        Ok(())
    })?;
    Ok(members)
}

/// The selected points of a rigid body, in its own coordinates. Never empty.
pub(super) fn of_rigid(
    selection: &Selection,
    body: &BodyModel,
    exterior: &Exterior,
    remarks: &mut Remarks,
) -> Result<Vec<DVec3>> {
    let placed = Placed::new(exterior, body.pose);
    let (mut vertices, mut corners) = (Vec::new(), Vec::new());
    selection.try_for_each(|region| {
        let mut found = placed.find(region, remarks)?;
        // Any point of a rigid body can be held, the inner vertices of its tetrahedra too.
        let inside = |&at: &usize| placed.contains(region, exterior.given[at]);
        found
            .vertices
            .extend((0..exterior.given.len()).filter(inside));
        if found.vertices.is_empty() && found.triangles.is_empty() {
            return Err(empty(body, &placed));
        }
        vertices.extend(found.vertices);
        corners.extend((found.triangles.iter()).flat_map(|&at| exterior.surface.triangles()[at]));
        Ok(())
    })?;
    let surface = exterior.surface.vertices();
    let mut on_faces = flags(surface.len(), corners.iter().map(|&at| at as usize));
    let vertices = flagged(&flags(exterior.given.len(), vertices));
    for welded in vertices.iter().filter_map(|&vertex| exterior.index[vertex]) {
        on_faces[welded as usize] = false;
    }
    let given = vertices.iter().map(|&vertex| exterior.given[vertex]);
    Ok(given
        .chain(flagged(&on_faces).iter().map(|&at| surface[at]))
        .collect())
}

impl Part {
    /// The whole boundary of a solid.
    pub fn boundary(solid: &SolidGeometry) -> Self {
        Self::new(Vec::new(), (0..solid.faces.len()).collect()).completed(solid)
    }

    fn new(nodes: Vec<usize>, faces: Vec<usize>) -> Self {
        let inner = Vec::new();
        Self {
            nodes,
            faces,
            inner,
        }
    }

    /// The shares of a load on the solid's nodes, from those on its points.
    pub fn on_nodes(&self, solid: &SolidGeometry, shares: Vec<(u32, f64)>) -> Vec<(u32, f64)> {
        if !solid.is_grid() {
            return shares;
        }
        let mut sums = vec![0.0; solid.node_count()];
        for &(point, share) in &shares {
            let weights = solid.nodes.weights(solid.nodes.skin[point as usize]);
            (weights.iter()).for_each(|&(node, weight)| sums[node as usize] += share * weight);
        }
        if shares.is_empty() {
            (self.inner.iter()).for_each(|&node| sums[node] += 1.0 / self.inner.len() as f64);
        }
        (0..).zip(sums).filter(|own| own.1 != 0.0).collect()
    }

    /// Its nodes, with each mid-edge node whose ends are both among them. On a grid, all the nodes
    /// that carry it.
    pub fn with_mid_nodes(&self, solid: &SolidGeometry) -> Vec<u32> {
        if let Some(grid) = &solid.nodes.grid {
            return Vec::from_iter(
                cells::held(self, solid, grid.size)
                    .iter()
                    .map(|&at| at as u32),
            );
        }
        let mut chosen = flags(solid.points().len(), self.nodes.iter().copied());
        for (node, [a, b]) in solid.mid_nodes() {
            chosen[node] |= chosen[a] && chosen[b];
        }
        flagged(&chosen).iter().map(|&node| node as u32).collect()
    }

    /// On a grid, its points as nodes with weights, unless holding whole nodes holds just the same.
    pub fn between_nodes(&self, solid: &SolidGeometry) -> Vec<Vec<(u32, f64)>> {
        (solid.nodes.grid.as_ref())
            .map_or(Vec::new(), |grid| cells::embedded(self, solid, grid.size))
    }

    /// "12 vertices of `body`", with the area of the faces, by which a user can check it.
    pub fn describe(&self, solid: &SolidGeometry, body: &str) -> String {
        let vertices = match self.nodes.len() {
            0 => count(self.inner.len(), "inner node", "inner nodes"),
            own => count(own, "vertex", "vertices"),
        };
        let of_face = |&at: &usize| area(solid.points(), solid.faces[at]);
        match self.faces.iter().map(of_face).reduce(|a, b| a + b) {
            Some(area) => format!("{vertices} of {body}, over {} m^2", number(area)),
            None => format!("{vertices} of {body}"),
        }
    }

    fn union(parts: &[Self], solid: &SolidGeometry) -> Self {
        let nodes = parts.iter().flat_map(|own| &own.nodes).copied().collect();
        let faces = parts.iter().flat_map(|own| &own.faces).copied().collect();
        let inner = parts.iter().flat_map(|own| &own.inner).copied();
        let inner = flagged(&flags(solid.node_count(), inner));
        Self {
            nodes,
            faces,
            inner,
        }
        .completed(solid)
    }

    fn completed(self, solid: &SolidGeometry) -> Self {
        let mut nodes = flags(solid.points().len(), self.nodes);
        let mut faces = flags(solid.faces.len(), self.faces);
        for (chosen, face) in faces.iter_mut().zip(&solid.faces) {
            *chosen |= face.iter().all(|&node| nodes[node as usize]);
        }
        let faces = flagged(&faces);
        for node in faces.iter().flat_map(|&at| solid.faces[at]) {
            nodes[node as usize] = true;
        }
        let nodes = flagged(&nodes);
        Self {
            nodes,
            faces,
            ..self
        }
    }
}

/// What was found on a solid that was given as tetrahedra, whose exterior is their boundary.
fn own_part(solid: &SolidGeometry, found: Found) -> Part {
    let nodes = (found.vertices.iter()).flat_map(|&vertex| solid.carriers[vertex].nodes());
    Part::new(nodes.map(|&node| node as usize).collect(), found.triangles)
}

fn check_listed(region: &Region, element: &str, in_use: impl Fn(usize) -> bool) -> Result<()> {
    let mut listed = region.vertices.iter().flatten().enumerate();
    match listed.find(|&(_, &vertex)| !in_use(vertex as usize)) {
        None => Ok(()),
        Some((place, vertex)) => {
            let message = format!("vertex {vertex} belongs to no {element}");
            Err(listing_error(message, place))
        }
    }
}

fn empty(body: &BodyModel, placed: &Placed) -> Error {
    Error::scene(format!("the selection holds no vertex of `{}`", body.name))
        .with_remedy(placed.whereabouts())
}

fn flags(count: usize, set: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut flags = vec![false; count];
    set.into_iter().for_each(|at| flags[at] = true);
    flags
}

fn flagged(flags: &[bool]) -> Vec<usize> {
    (0..flags.len()).filter(|&at| flags[at]).collect()
}

pub(super) fn area(points: &[DVec3], triangle: [u32; 3]) -> f64 {
    let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
    (b - a).cross(c - a).length() / 2.0
}
