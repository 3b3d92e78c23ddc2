//! Where a force, a torque or a pressure acts.

use pliant_physics::LoadDefinition;

use super::attachment::{Described, moving_body};
use super::select::{self, Part};
use super::{BodyModel, Geometry, Remarks, SkeletonGeometry, SolidGeometry, quadratic};
use crate::wording::count;
use crate::{Error, Load, Result};

pub(super) fn load(
    load: &Load,
    bodies: &[BodyModel],
    remarks: &mut Remarks,
) -> Result<Described<LoadDefinition>> {
    let body = moving_body(&load.body, bodies)?;
    let mut definition = LoadDefinition {
        body,
        ..LoadDefinition::default()
    };
    if let Geometry::Skeleton(skeleton) = &bodies[body].geometry {
        definition.shares = on_skeleton(load, &bodies[body], skeleton, remarks)?;
        let nodes = count(definition.shares.len(), "node", "nodes");
        return Ok((definition, format!("acts on {nodes} of {}", load.body)));
    }
    let Geometry::Solid(solid) = &bodies[body].geometry else {
        check_on_rigid(load)?;
        return Ok((
            definition,
            format!("acts on the centre of mass of {}", load.body),
        ));
    };
    let part = match &load.select {
        Some(selection) => select::under_load(selection, &bodies[body], solid, remarks)
            .map_err(|error| error.under("select"))?,
        None => Part::boundary(solid),
    };
    if load.pressure.is_some() {
        if part.faces.is_empty() {
            let error = Error::scene("holds no whole face of the surface for a pressure to act on");
            let remedy = "select all three vertices of some faces, or a `face`";
            return Err(error.with_remedy(remedy).under("select"));
        }
        definition.faces = part.faces.iter().map(|&at| solid.faces[at]).collect();
        let mids = part
            .faces
            .iter()
            .filter_map(|&at| solid.face_mid_nodes.get(at));
        definition.face_mid_nodes = mids.copied().collect();
    }
    definition.shares = part.on_nodes(solid, shares(&part, solid));
    if load.torque.is_some() {
        check_twistable(&definition.shares, solid)?;
    }
    Ok((
        definition,
        format!("acts on {}", part.describe(solid, &load.body)),
    ))
}

/// The key that gives a load's size.
pub(super) fn key(load: &Load) -> &'static str {
    match (&load.force, &load.torque) {
        (Some(_), _) => "force",
        (_, Some(_)) => "torque",
        _ => "pressure",
    }
}

/// Nodes in one line cannot be twisted about it.
fn check_twistable(shares: &[(u32, f64)], solid: &SolidGeometry) -> Result<()> {
    let point = |&(node, _): &(u32, f64)| solid.nodes.vertices[node as usize];
    let arms = || shares.iter().map(|own| point(own) - point(&shares[0]));
    let longest = arms()
        .max_by(|a, b| a.length().total_cmp(&b.length()))
        .unwrap_or_default();
    if arms().any(|arm| arm.cross(longest).length() > 1e-6 * longest.length_squared()) {
        return Ok(());
    }
    Err(Error::scene("lies in one line, which cannot take a torque")
        .with_remedy("select a face")
        .under("select"))
}

fn on_skeleton(
    load: &Load,
    body: &BodyModel,
    skeleton: &SkeletonGeometry,
    remarks: &mut Remarks,
) -> Result<Vec<(u32, f64)>> {
    if load.pressure.is_some() {
        let error = Error::scene(format!("acts on solids, and `{}` is a skeleton", load.body));
        return Err(error
            .with_remedy("give its total `force`")
            .under("pressure"));
    }
    if let Some(selection) = &load.select {
        return select::of_skeleton(selection, body, skeleton, select::Purpose::Load, remarks)
            .map_err(|error| error.under("select"));
    }
    let masses = || skeleton.definition.nodes.iter().map(|node| node.mass);
    let total: f64 = masses().sum();
    Ok((0..).zip(masses().map(|mass| mass / total)).collect())
}

fn check_on_rigid(load: &Load) -> Result<()> {
    if load.pressure.is_some() {
        let error = Error::scene(format!("acts on solids, and `{}` is rigid", load.body));
        let remedy = "give its total `force`, or make the body a solid";
        Err(error.with_remedy(remedy).under("pressure"))
    } else if load.select.is_some() {
        let error = Error::scene("a load on a rigid body acts through its centre of mass");
        Err(error.with_remedy("leave `select` out").under("select"))
    } else {
        Ok(())
    }
}

/// A uniform traction on the part's faces; equal shares of its nodes if it has none.
fn shares(part: &Part, solid: &SolidGeometry) -> Vec<(u32, f64)> {
    let points = solid.points();
    let place = |node: u32| points[node as usize];
    let mut weights = vec![0.0; points.len()];
    for &at in &part.faces {
        let corners = solid.faces[at];
        let mut add = |nodes: &[u32], areas: &[f64]| {
            (nodes.iter().zip(areas)).for_each(|(&node, area)| weights[node as usize] += area);
        };
        match solid.face_mid_nodes.get(at) {
            None => add(&corners, &[select::area(points, corners) / 3.0; 3]),
            Some(&mids) => add(
                [corners, mids].as_flattened(),
                &quadratic::face_areas(corners.map(place), mids.map(place)),
            ),
        }
    }
    if part.faces.is_empty() {
        part.nodes.iter().for_each(|&node| weights[node] = 1.0);
    }
    // What the corners of straight faces get is rounding.
    let noise = 1e-12 * weights.iter().copied().fold(0.0, f64::max);
    let kept = Vec::from_iter((0..).zip(weights).filter(|own| own.1.abs() > noise));
    let total: f64 = kept.iter().map(|own| own.1).sum();
    kept.iter()
        .map(|&(node, own)| (node, own / total))
        .collect()
}
