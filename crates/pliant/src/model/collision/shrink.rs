//! Sets a body's surface in by its thickness, so that its contact layer ends where it is drawn.

use glam::DVec3;
use pliant_mesh::TriMesh;
use pliant_mesh::meshing::inset::{Inset, inset, refined};
use pliant_physics::{BodyDefinition, BodyKind, BodyParameters, RigidShape, SolidMesh};

use super::rounded_down;
use crate::model::Remarks;
use crate::wording::{length, list, number, point};
use crate::{Error, Result};

/// A layer with less than this share of its thickness is told of.
const REDUCED: f64 = 0.99;
/// A plane has no edges to round, so a layer this thin is the same as one that is set in.
const BARE: f64 = 1e-9;
/// The most of its radius that a sphere gives to its layer.
const MOST_OF_SPHERE: f64 = 0.98;
/// A solid's layer may take this share of its wall without a warning.
const MOST_OF_WALL: f64 = 0.01;
/// The most places that a warning names.
const PLACES: usize = 3;

/// A checked scene has neither an animated thickness nor `frames` on such a body.
pub(super) fn shrink(
    body: &mut BodyDefinition,
    parameters: &BodyParameters,
    remarks: &mut Remarks,
) -> Result<()> {
    let thickness = parameters.thickness.at(0.0);
    body.layer = match &mut body.kind {
        BodyKind::Solid(mesh) => {
            let drawn = colliding_points(mesh);
            let Some(inset) = set_in(&drawn, &mesh.triangles, parameters, false, remarks)? else {
                return Ok(());
            };
            warn_of_thin_wall(&drawn, &mesh.triangles, &thickness, remarks)?;
            let moved = inset.mesh.vertices().iter().zip(drawn);
            mesh.inset = moved.map(|(&moved, drawn)| moved - drawn).collect();
            inset.shares
        }
        BodyKind::Rigid(shape, _) | BodyKind::Collider(shape) => match shape {
            RigidShape::Plane { .. } => vec![BARE],
            RigidShape::Sphere { radius } => {
                let depth = thickness(0).min(MOST_OF_SPHERE * *radius);
                if depth < REDUCED * thickness(0) {
                    remarks.warn(format!(
                        "`shrink` has reduced its thickness to {}, to fit its radius",
                        length(depth)
                    ));
                }
                *radius -= depth;
                vec![depth / thickness(0)]
            }
            RigidShape::Mesh {
                vertices,
                triangles,
                ..
            } => {
                let may_recut = !has_maps(parameters);
                let Some(inset) = set_in(vertices, triangles, parameters, may_recut, remarks)?
                else {
                    return Ok(());
                };
                *vertices = inset.mesh.vertices().to_vec();
                *triangles = inset.mesh.triangles().to_vec();
                inset.shares
            }
        },
        BodyKind::Skeleton(_) => return Ok(()),
    };
    Ok(())
}

/// The points by which a solid collides, as drawn.
pub(super) fn colliding_points(mesh: &SolidMesh) -> Vec<DVec3> {
    if mesh.skin.is_empty() {
        return mesh.vertices.clone();
    }
    let part = |(node, weight): (u32, f64)| weight * mesh.vertices[node as usize];
    let place = |&point| mesh.weights(point).into_iter().map(part).sum::<DVec3>();
    mesh.skin.iter().map(place).collect()
}

/// Maps belong to the given vertices and faces, which must then stay as they are.
fn has_maps(parameters: &BodyParameters) -> bool {
    let stiffness = parameters.contact_stiffness.as_ref();
    parameters.thickness.map.is_some()
        || parameters.friction.map.is_some()
        || stiffness.is_some_and(|own| own.map.is_some())
        || parameters.collide_with_bodies.map.is_some()
        || parameters.collide_with_colliders.map.is_some()
}

/// The surface set in, unless it has no inside.
fn set_in(
    points: &[DVec3],
    triangles: &[[u32; 3]],
    parameters: &BodyParameters,
    may_recut: bool,
    remarks: &mut Remarks,
) -> Result<Option<Inset>> {
    let mesh = TriMesh::new(points.to_vec(), triangles.to_vec()).map_err(Error::mesh)?;
    if mesh.mass_properties().is_err() {
        remarks.note("its surface encloses no volume, so `shrink` leaves it as drawn".into());
        return Ok(None);
    }
    let thickness = parameters.thickness.at(0.0);
    let inset = match may_recut {
        true => refined(&mesh, thickness(0)),
        false => inset(&mesh, &Vec::from_iter((0..points.len()).map(&thickness))),
    };
    warn_of_thin_places(&inset, points, thickness, remarks);
    Ok(Some(inset))
}

/// Contact loads a solid at its inset surface, so the material outside that is not pressed.
fn warn_of_thin_wall(
    points: &[DVec3],
    triangles: &[[u32; 3]],
    thickness: impl Fn(usize) -> f64,
    remarks: &mut Remarks,
) -> Result<()> {
    let mesh = TriMesh::new(points.to_vec(), triangles.to_vec()).map_err(Error::mesh)?;
    let wall = 2.0 * mesh.mass_properties().map_err(Error::mesh)?.volume / mesh.area();
    let thickest = (0..points.len()).map(thickness).fold(0.0, f64::max);
    if thickest > 1.001 * MOST_OF_WALL * wall {
        remarks.warn(format!(
            "with `shrink`, contact loads it {} under its surface, in walls that are {} thick on \
             average, so where it is squeezed it may be too stiff and its stress too low, by about \
             {}%; set thickness = \"{}\", or leave `shrink` out",
            length(thickest),
            length(wall),
            number((200.0 * thickest / wall).round().min(100.0)),
            length(rounded_down(MOST_OF_WALL * wall))
        ));
    }
    Ok(())
}

fn warn_of_thin_places(
    inset: &Inset,
    given: &[DVec3],
    thickness: impl Fn(usize) -> f64,
    remarks: &mut Remarks,
) {
    let is_thin = |&vertex: &usize| inset.shares[vertex] < REDUCED;
    let mut thin = Vec::from_iter((0..inset.shares.len()).filter(is_thin));
    thin.sort_by(|&a, &b| inset.shares[a].total_cmp(&inset.shares[b]));
    let Some(&thinnest) = thin.first() else {
        return;
    };
    let mut drawn = given.to_vec();
    for &[a, b] in &inset.parents {
        drawn.push(drawn[a as usize].midpoint(drawn[b as usize]));
    }
    let [low, high] = inset.mesh.bounds();
    let mut places: Vec<DVec3> = Vec::new();
    for place in thin.iter().map(|&vertex| drawn[vertex]) {
        let is_far = |other: &DVec3| other.distance(place) > 0.2 * low.distance(high);
        if places.len() < PLACES && places.iter().all(is_far) {
            places.push(place);
        }
    }
    let (mut reduced, mut whole) = (0.0, 0.0);
    for triangle in inset.mesh.triangles() {
        let corners = triangle.map(|vertex| vertex as usize);
        let [a, b, c] = corners.map(|vertex| drawn[vertex]);
        let area = (b - a).cross(c - a).length();
        whole += area;
        reduced += area * corners.into_iter().filter(is_thin).count() as f64 / 3.0;
    }
    remarks.warn(format!(
        "`shrink` has reduced its thickness on {}% of its surface, where a wall or a detail is too \
         fine for it, to as little as {}; most near {} in its own coordinates. It still touches \
         at its drawn size",
        number((100.0 * reduced / whole * 10.0).ceil() / 10.0),
        length(inset.shares[thinnest] * thickness(thinnest)),
        list(places.into_iter().map(point))
    ));
}
