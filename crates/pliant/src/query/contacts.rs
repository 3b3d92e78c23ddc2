//! Where the bodies of a query touch.

use glam::DAffine3;
use pliant_collide::{
    Feature, Margins, Moment, Path, Placement, Proximity, crossing, filtered_normal, proximity,
    self_crossing, sunk_vertices,
};

use super::ContactQuery;
use super::body::Member;
use super::pairs::{near_bodies, near_features};
use crate::Result;
use crate::vocabulary::{Dimension, Key, Rule};

/// Parts of one body rest at most this share of their distance in its own shape apart.
const SELF_GAP: f64 = 0.5;

/// A place where two bodies, or two parts of one, are near.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// Their places among [`ContactQuery::names`], the lower first; the same twice for self contact.
    pub bodies: [usize; 2],
    /// Midway between the surfaces.
    pub point: [f64; 3],
    /// The unit direction from the second to the first.
    pub normal: [f64; 3],
    /// The distance between the triangles, m. It is negative only if one of the bodies is a plane
    /// or a sphere, or has a distance field.
    pub gap: f64,
    /// The sum of the two thicknesses less the gap, m: positive where the layers overlap.
    pub overlap: f64,
    /// For each body, the one, two or three vertices between which its nearest point lies. A plane,
    /// a rigid sphere and a distance field have none.
    pub vertices: [[Option<u32>; 3]; 2],
    /// The share of each of those vertices in the point, and so in a force there; 0 for none.
    pub weights: [[f64; 3]; 2],
}

impl ContactQuery {
    /// The contacts at which layers overlap, or come within `margin` of that, ordered by bodies.
    ///
    /// A pair of features whose neighbours are nearer is left out, so the seams of a flat surface
    /// make no bumps. Meshes that have crossed give normals that mean nothing: move them by
    /// [`advance`](Self::advance), or look at [`crossings`](Self::crossings).
    pub fn contacts(&self, margin: f64) -> Result<Vec<ContactPoint>> {
        Key::check(
            Some(&margin),
            "margin",
            &Rule::of(Dimension::LENGTH).at_least(0.0),
        )?;
        let paths: Vec<Path> = self.members.iter().map(Member::still).collect();
        let mut contacts = Vec::new();
        for bodies in near_bodies(&self.members, &paths, margin) {
            let members = bodies.map(|body| &self.members[body]);
            let moments = bodies.map(|body| paths[body].at(1.0));
            let margins = Margins {
                way: 0.0,
                end: members[0].thickness + members[1].thickness + margin,
            };
            let mut nearest = Vec::new();
            for features in near_features(&paths, bodies, margins) {
                let mut near = proximity(moments, features);
                if bodies[0] == bodies[1] && near.features[0] > near.features[1] {
                    near.features.reverse();
                    near.weights.reverse();
                    near.normal = -near.normal;
                }
                // A margin that is wide beside the edges must not make neighbours into contacts.
                let limit = parting(members, near.features)
                    .map_or(margins.end, |most| most.min(margins.end));
                if near.distance < limit {
                    nearest.push(near);
                }
            }
            // A vertex that is inside has one way out, whatever faces it is near.
            let sunk = sunk_vertices(bodies.map(|body| paths[body]));
            if let Some(side) = (0..2).find(|&side| {
                members[side]
                    .shape
                    .surface()
                    .is_some_and(|own| own.has_field())
            }) {
                let vertex = |near: &Proximity| near.features[side];
                nearest.retain(|near| sunk.binary_search_by_key(&vertex(near), vertex).is_err());
            }
            nearest.extend(sunk);
            nearest.sort_by_key(|near| near.features);
            nearest.dedup_by_key(|near| near.features);
            contacts.extend(
                nearest
                    .iter()
                    .filter_map(|near| describe(bodies, members, moments, near)),
            );
        }
        Ok(contacts)
    }

    /// The pairs of bodies whose triangles touch or cross, or of which one lies inside the other.
    pub fn crossings(&self) -> Vec<[usize; 2]> {
        let paths: Vec<Path> = self.members.iter().map(Member::still).collect();
        let mut pairs = near_bodies(&self.members, &paths, 0.0);
        pairs.retain(|&pair| crosses(&paths, pair));
        pairs
    }
}

pub(super) fn crosses(paths: &[Path], [a, b]: [usize; 2]) -> bool {
    match a == b {
        true => self_crossing(paths[a], 0.0, &[]).is_some(),
        false => crossing([paths[a], paths[b]], 0.0).is_some(),
    }
}

/// The most that two features of one body are kept apart; none for two bodies.
fn parting(members: [&Member; 2], features: [Feature; 2]) -> Option<f64> {
    std::ptr::eq(members[0], members[1]).then(|| {
        let mut rest = Placement::default();
        rest.set_frame(DAffine3::IDENTITY);
        let rest = Path::still(&members[0].shape, &rest).at(1.0);
        SELF_GAP * proximity([rest; 2], features).distance
    })
}

/// None if other pairs do this one's work, or the surfaces touch and so give no direction.
fn describe(
    bodies: [usize; 2],
    members: [&Member; 2],
    moments: [Moment; 2],
    near: &Proximity,
) -> Option<ContactPoint> {
    let are_meshes = members.iter().all(|own| own.shape.surface().is_some());
    let has_field = |own: &&Member| own.shape.surface().is_some_and(|own| own.has_field());
    let is_sunk = are_meshes && near.distance <= 0.0 && members.iter().any(has_field);
    let normal = match is_sunk && near.normal.is_normalized() {
        true => near.normal,
        false => filtered_normal(moments, near)?.try_normalize()?,
    };
    // A plane's feature is not at the point.
    let side = usize::from(members[0].shape.is_plane());
    let toward_other = if side == 0 { -near.normal } else { near.normal };
    let own = moments[side].locate(near.features[side], near.weights[side]);
    let (mut vertices, mut weights) = ([[None; 3]; 2], [[0.0; 3]; 2]);
    for side in (0..2).filter(|&side| members[side].shape.surface().is_some()) {
        for (corner, &point) in members[side]
            .shape
            .vertices(&near.features[side])
            .iter()
            .enumerate()
        {
            vertices[side][corner] = Some(members[side].sources[point as usize]);
            weights[side][corner] = near.weights[side][corner];
        }
    }
    let layers = members[0].thickness + members[1].thickness;
    let resting = parting(members, near.features).map_or(layers, |most| most.min(layers));
    Some(ContactPoint {
        bodies,
        point: (own + toward_other * (members[side].shape.core() + 0.5 * near.distance)).into(),
        normal: normal.into(),
        gap: near.distance,
        overlap: resting - near.distance,
        vertices,
        weights,
    })
}
