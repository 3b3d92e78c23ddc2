//! The best place for one vertex.
//!
//! It descends `sum grade^-6` over the tetrahedra at the vertex, which the worst of them rule but
//! which, unlike the least grade, has a gradient.

use glam::DVec3;

use super::complex::{Complex, Role};
use super::creases::Features;
use super::simplex::grade;
use super::surface::Surface;
use crate::vertices::area_vector;

const DESCENTS: usize = 4;

/// The shape that the boundary keeps to.
#[derive(Clone, Copy)]
pub(super) struct Guide<'a> {
    pub surface: &'a Surface,
    pub features: &'a Features,
}

impl Guide<'_> {
    /// The nearest point, within `reach`, that a vertex with this role may take.
    pub fn project(&self, point: DVec3, role: Role, reach: f64) -> Option<DVec3> {
        match role {
            Role::Free | Role::Cap => Some(point),
            Role::Patch(patch) => Some(self.surface.nearest_on_patch(point, reach, patch)?.point),
            Role::Crease(number) => {
                let crease = &self.features.creases[number as usize];
                let projected = crease.point(crease.nearest(point, [0.0, crease.length()]));
                (projected.distance(point) <= reach).then_some(projected)
            }
            Role::Corner => None,
        }
    }
}

/// The directions in which a vertex with this role and these boundary faces may slide.
pub(super) fn freedom(
    complex: &Complex,
    role: Role,
    faces: &[[u32; 3]],
    chord: Option<DVec3>,
) -> Vec<DVec3> {
    match role {
        Role::Free => DVec3::AXES.into(),
        Role::Cap | Role::Patch(_) => {
            let normal: DVec3 = faces
                .iter()
                .map(|&face| area_vector(complex.corners(face)))
                .sum();
            let tangents = normal
                .try_normalize()
                .map(|normal| normal.any_orthonormal_pair());
            tangents.map_or(Vec::new(), |(u, v)| vec![u, v])
        }
        Role::Crease(_) => chord.and_then(DVec3::try_normalize).into_iter().collect(),
        Role::Corner => Vec::new(),
    }
}

/// A better place than `start` from which to join the shell, reached along the directions.
pub(super) fn optimum(
    complex: &Complex,
    shell: &[[u32; 3]],
    start: DVec3,
    directions: &[DVec3],
    project: impl Fn(DVec3, f64) -> Option<DVec3>,
) -> DVec3 {
    let faces: Vec<_> = shell.iter().map(|&face| complex.corners(face)).collect();
    let cost = |point: DVec3| -> f64 {
        faces
            .iter()
            .map(|&[a, b, c]| grade([point, a, b, c]).powi(-6))
            .sum()
    };
    let size = faces
        .iter()
        .map(|face| face[0].distance(start))
        .sum::<f64>()
        / faces.len() as f64;
    let (mut point, mut least, mut step) = (start, cost(start), 0.2 * size);
    for _ in 0..DESCENTS {
        let slope = |&along: &DVec3| (least - cost(point + 1e-7 * size * along)) / least * along;
        let Some(downhill) = directions.iter().map(slope).sum::<DVec3>().try_normalize() else {
            break;
        };
        let before = least;
        for _ in 0..5 {
            let trial = point + step * downhill;
            let landed = (cost(trial) < least)
                .then(|| project(trial, step))
                .flatten();
            if let Some((landed, value)) = landed.map(|at| (at, cost(at))).filter(|at| at.1 < least)
            {
                (point, least) = (landed, value);
                break;
            }
            step *= 0.4;
        }
        if least > 0.9 * before {
            break;
        }
    }
    point
}
