//! Shrinks surfaces that touch until they are clear, and refuses overlaps too deep for that.

use glam::DVec3;
use pliant_collide::{Placement, Shape, Surface, candidates, proximity};

use crate::bodies::BodyState;
use crate::contact::Hull;
use crate::model::{Body, Model};
use crate::{Notice, Overlap, StartError};

/// The deepest overlap that counts as slight, as a share of a body's diagonal...
const OF_DIAGONAL: f64 = 0.05;
/// ...and of the least side of its box.
const OF_LEAST_SIDE: f64 = 0.3;
/// The first inset that is tried, as a share of the gap. Bodies that it clears only touch.
const FIRST: f64 = 0.05;
/// Shrunk surfaces are this share of the gap apart at least.
const CLEARANCE: f64 = 0.01;

pub(super) struct Shrunk {
    /// For every body.
    pub placements: Vec<Placement>,
    /// The pairs that did more than touch.
    pub overlaps: Vec<Notice>,
}

struct Shrinker<'a> {
    model: &'a Model,
    bodies: &'a [BodyState],
    hulls: &'a [Hull],
    insets: Vec<f64>,
    placements: Vec<Placement>,
}

/// The hulls start where the bodies are, and `near` are the pairs inside their gap.
pub(super) fn shrink(
    model: &Model,
    bodies: &[BodyState],
    hulls: &[Hull],
    near: &[[usize; 2]],
) -> Result<Shrunk, StartError> {
    let placements = hulls.iter().map(|hull| hull.start.clone()).collect();
    let mut shrinker = Shrinker {
        model,
        bodies,
        hulls,
        insets: vec![0.0; hulls.len()],
        placements,
    };
    let (meshes, others): (Vec<[usize; 2]>, Vec<_>) = near.iter().partition(|pair| {
        pair.iter()
            .all(|&body| hulls[body].shape.surface().is_some())
    });
    let mut depths: Vec<([usize; 2], f64)> = Vec::new();
    for pair in others {
        depths.push((pair, shrinker.signed_depth(pair)?));
    }
    for &pair in &meshes {
        // Each pair is measured alone, so that a deep overlap is not laid at its neighbours' door.
        pair.iter().for_each(|&body| shrinker.set_inset(body, 0.0));
        depths.push((pair, shrinker.clear(pair)?));
    }
    for &(pair, depth) in &depths[depths.len() - meshes.len()..] {
        shrinker.deepen(pair, depth);
    }
    // Shrinking a body for one neighbour can fold a thin part of it into another.
    while let Some(&pair) = meshes.iter().find(|&&pair| !shrinker.is_clear(pair)) {
        shrinker.clear(pair)?;
    }
    let is_overlap = |&(pair, depth): &([usize; 2], f64)| depth > 2.0 * FIRST * shrinker.gap(pair);
    let overlaps = depths
        .into_iter()
        .filter(is_overlap)
        .map(|(bodies, depth)| Notice::Overlapped { bodies, depth })
        .collect();
    Ok(Shrunk {
        placements: shrinker.placements,
        overlaps,
    })
}

impl Shrinker<'_> {
    fn gap(&self, [a, b]: [usize; 2]) -> f64 {
        self.hulls[a].thickness() + self.hulls[b].thickness()
    }

    fn refusal(&self, pair: [usize; 2]) -> StartError {
        match Hull::crossing(self.hulls, pair) {
            Some(crossing) => StartError::DeepOverlap(Overlap::new(pair, crossing)),
            None => StartError::NoRoom {
                bodies: pair.to_vec(),
            },
        }
    }

    /// The depth of an overlap with a plane or a sphere, whose distances have a sign.
    fn signed_depth(&self, pair: [usize; 2]) -> Result<f64, StartError> {
        let (paths, mut found) = (pair.map(|body| self.hulls[body].at_start()), Vec::new());
        candidates(paths, 0.0, &mut found);
        let exposures =
            [0, 1].map(|side| self.hulls[pair[side]].exposure(&self.hulls[pair[1 - side]]));
        found.retain(|features| (0..2).all(|side| exposures[side].has(features[side])));
        let distances = found
            .into_iter()
            .map(|features| proximity(paths.map(|path| path.at(1.0)), features).distance);
        let depth = -distances.fold(0.0, f64::min);
        let limit: f64 = pair.iter().map(|&body| self.limit(pair, body)).sum();
        if depth > limit {
            Err(self.refusal(pair))
        } else {
            Ok(depth)
        }
    }

    /// How far one of a pair may be shrunk.
    fn limit(&self, pair: [usize; 2], body: usize) -> f64 {
        let diagonal = pair
            .map(|body| self.model.bodies[body].size())
            .into_iter()
            .fold(f64::INFINITY, f64::min);
        let shape: &Shape = &self.hulls[body].shape;
        let bounds = shape
            .rest_bounds()
            .filter(|_| shape.surface().is_none_or(Surface::is_closed));
        bounds.map_or(0.0, |bounds| {
            (OF_DIAGONAL * diagonal).min(OF_LEAST_SIDE * bounds.extents().min_element())
        })
    }

    fn is_clear(&self, pair: [usize; 2]) -> bool {
        let (hulls, placements) = (
            pair.map(|body| &self.hulls[body]),
            pair.map(|body| &self.placements[body]),
        );
        Hull::nearness(hulls, placements, CLEARANCE).is_none()
    }

    /// Shrinks both of a pair further until they are clear, and returns by how much.
    fn clear(&mut self, pair: [usize; 2]) -> Result<f64, StartError> {
        let (mut inset, mut next) = (0.0, FIRST * self.gap(pair));
        while !self.is_clear(pair) {
            if pair.iter().all(|&body| inset >= self.limit(pair, body)) {
                return Err(self.refusal(pair));
            }
            (inset, next) = (next, next * std::f64::consts::SQRT_2);
            self.deepen(pair, inset);
        }
        Ok(inset)
    }

    fn deepen(&mut self, pair: [usize; 2], inset: f64) {
        for body in pair {
            self.set_inset(
                body,
                inset.min(self.limit(pair, body)).max(self.insets[body]),
            );
        }
    }

    fn set_inset(&mut self, index: usize, inset: f64) {
        let body: &Body = &self.model.bodies[index];
        if let (true, Some(surface)) = (inset != self.insets[index], body.shape.surface()) {
            let pose = self.bodies[index].pose(body);
            let points = surface
                .rest()
                .iter()
                .zip(outward(surface))
                .map(|(&point, normal)| pose.apply(point - normal * inset));
            self.placements[index].set_points(&body.shape, points);
            self.insets[index] = inset;
        }
    }
}

/// Each vertex's unit normal: the mean of its faces', weighted by their angles.
fn outward(surface: &Surface) -> impl Iterator<Item = DVec3> {
    let mut sums = vec![DVec3::ZERO; surface.rest().len()];
    for triangle in surface.triangles() {
        for corner in 0..3 {
            let [here, next, last] =
                [0, 1, 2].map(|step| surface.rest()[triangle[(corner + step) % 3] as usize]);
            let (a, b) = (next - here, last - here);
            sums[triangle[corner] as usize] +=
                a.cross(b).normalize_or_zero() * a.cross(b).length().atan2(a.dot(b));
        }
    }
    sums.into_iter().map(DVec3::normalize_or_zero)
}
