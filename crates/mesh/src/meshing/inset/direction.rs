//! The way that a vertex moves for a unit of depth.
//!
//! It minimises `sum w (n . d - 1)^2` over the faces around the vertex, subject to `n . d >= 1`.
//! Three planes are met exactly. Of more, the largest are favoured, and the rest end a little
//! below their place but never above it, which would narrow a clearance.

use glam::{DMat3, DVec3};

/// Keeps normals that differ only by rounding from sending a vertex far sideways.
const DAMPING: f64 = 1e-4;
/// The least weight of a face, beside that of the largest.
const LEAST_WEIGHT: f64 = 0.02;
/// How far below its place a face may end for a vertex to slide along it, in depths.
const SLIDING_ERROR: f64 = 0.02;

/// Faces as their unit normals and areas.
pub(super) type Faces<'a> = &'a [(DVec3, f64)];

/// The outward direction, or none if no direction leads out of all the faces.
pub(super) fn direction(faces: Faces) -> Option<DVec3> {
    let largest = faces.iter().map(|face| face.1).fold(0.0, f64::max);
    let weight = |face: &(DVec3, f64)| (face.0, (face.1 / largest).max(LEAST_WEIGHT));
    let mut faces = Vec::from_iter(faces.iter().map(weight));
    let mut direction = faces
        .iter()
        .map(|&(n, w)| w * n)
        .sum::<DVec3>()
        .try_normalize()?;
    for round in 0..24 {
        let pull = faces.iter().map(|&(n, w)| w * (1.0 - n.dot(direction)) * n);
        direction += stiffness(faces.iter().copied(), DAMPING).inverse() * pull.sum::<DVec3>();
        let [least, most] = range(&faces, direction);
        if most - least < 1e-12 || (round >= 4 && least > 1.0 - 1e-3) {
            break;
        }
        for (normal, weight) in &mut faces {
            if round > 0 && normal.dot(direction) < 1.0 - 1e-3 {
                *weight *= 2.0;
            }
        }
    }
    let [least, _] = range(&faces, direction);
    (least > 0.1).then(|| direction / least)
}

/// `direction` moved toward `goal` as far as the faces leave it free: in a plane, or along a crease.
pub(super) fn slid(faces: Faces, direction: DVec3, goal: DVec3) -> Option<DVec3> {
    const GIVE: f64 = 0.03;
    let freedom = stiffness(faces.iter().map(|face| (face.0, 1.0)), GIVE).inverse() * GIVE;
    let step = (0..4).fold(goal - direction, |step, _| freedom * step);
    let allowed = range(faces, direction)[1].max(1.0 + SLIDING_ERROR);
    let [least, most] = range(faces, direction + step);
    (step.length() > 1e-6 && least > 0.5 && most <= allowed * least)
        .then(|| (direction + step) / least)
}

fn stiffness(faces: impl Iterator<Item = (DVec3, f64)>, damping: f64) -> DMat3 {
    faces.fold(DMat3::IDENTITY * damping, |sum, (n, w)| {
        sum + DMat3::from_cols(n * n.x, n * n.y, n * n.z) * w
    })
}

/// The least and the greatest depth that a direction gives to the faces.
fn range(faces: Faces, direction: DVec3) -> [f64; 2] {
    let depths = faces.iter().map(|face| face.0.dot(direction));
    depths.fold([f64::INFINITY, 0.0], |[least, most], depth| {
        [least.min(depth), most.max(depth)]
    })
}
