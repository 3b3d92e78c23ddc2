//! The mesh that receives a solid's motion.

use glam::DVec3;

use super::animation::{Scaling, diagonal};
use super::{Remarks, SolidGeometry, Source};
use crate::wording::length;
use crate::{Result, Shape};

/// A vertex further outside than this share of the body's size is probably misplaced.
const FAR_OUTSIDE: f64 = 0.1;

#[derive(Debug)]
pub(crate) struct DrivenMesh {
    /// Scaled, in the body's own coordinates.
    pub rest: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each vertex, the nodes that carry it, with their weights; none if it does not move.
    pub ties: Vec<Option<Vec<(u32, f64)>>>,
}

impl DrivenMesh {
    pub(super) fn new(
        shape: &Shape,
        solid: &SolidGeometry,
        scaling: Scaling,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let (vertices, triangles) = match Source::bare_points(shape)? {
            Some(points) => (points, Vec::new()),
            None => {
                let surface = Source::for_rigid(shape)?.outline.into_surface()?;
                (surface.vertices().to_vec(), surface.triangles().to_vec())
            }
        };
        let scale = scaling.of(shape.file());
        let rest = Vec::from_iter(vertices.iter().map(|&vertex| vertex * scale));
        let own = &solid.exterior.given;
        let far = FAR_OUTSIDE * diagonal(own);
        let ties = if rest.len() == own.len() {
            let apart = (rest.iter().zip(own)).map(|(driven, own)| driven.distance(*own));
            let apart = apart.fold(0.0, f64::max);
            if apart > 1e-3 * far {
                remarks.warn(format!(
                    "its driven mesh has as many vertices as it has, so each takes the place of the \
                     body's own, though they are up to {} apart at rest",
                    length(apart)
                ));
            }
            solid.vertex_ties()
        } else {
            let ties = solid.ties(&rest);
            let outside = ties.iter().map(|tie| tie.outside).fold(0.0, f64::max);
            if outside > far {
                remarks.warn(format!(
                    "its driven mesh reaches {} outside it, where it will follow poorly; model \
                     both in the same coordinates and unit",
                    length(outside)
                ));
            }
            ties.into_iter().map(|tie| Some(tie.weights)).collect()
        };
        Ok(Self {
            rest,
            triangles,
            ties,
        })
    }
}
