//! The points by which a mesh meets a distance field.
//!
//! They are its vertices and points along its edges, thinned to about one for each facing in a cube
//! of the spacing, the sharpest first. So their number follows the area, not the triangles.

use std::collections::HashSet;
use std::sync::OnceLock;

use glam::DVec3;

use super::WHOLE;
use crate::{Bounds, Feature, Surface};

/// A mesh that needs more samples than this is too large for the field, and collides exactly.
const MOST: usize = 1 << 20;
/// The most samples in a ball that is not split.
const FEW: usize = 12;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub rest: DVec3,
    /// A vertex or an edge.
    pub feature: Feature,
    /// How far along an edge it is, out of [`WHOLE`].
    pub along: u32,
}

/// A node of a tree of samples at rest. The nodes are in depth-first order.
#[derive(Clone, Debug)]
pub(super) struct Ball {
    pub center: DVec3,
    pub radius: f64,
    /// Its samples if it is not split, or else none.
    pub own: std::ops::Range<usize>,
    /// The first ball that is not under this one.
    pub skip: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Samples {
    pub points: Vec<Sample>,
    pub balls: Vec<Ball>,
    /// The faces whose inner radius is over the spacing, which no samples cover.
    pub wide: Vec<u32>,
}

/// A surface's samples for each spacing that has been asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Samplings(OnceLock<Box<(f64, Option<Samples>, Samplings)>>);

impl Samplings {
    pub(super) fn get(&self, surface: &Surface, spacing: f64) -> Option<&Samples> {
        let make = || Box::new((spacing, Samples::new(surface, spacing), Self::default()));
        match &**self.0.get_or_init(make) {
            (own, samples, _) if own.to_bits() == spacing.to_bits() => samples.as_ref(),
            (.., rest) => rest.get(surface, spacing),
        }
    }
}

impl Samples {
    fn new(surface: &Surface, spacing: f64) -> Option<Self> {
        let corners =
            |face: u32| surface.triangles[face as usize].map(|v| surface.rest[v as usize]);
        let is_wide = |face: &u32| {
            let [a, b, c] = corners(*face);
            (b - a).cross(c - a).length()
                > spacing * (a.distance(b) + b.distance(c) + c.distance(a))
        };
        let (mut points, mut taken) = (Vec::new(), HashSet::new());
        for (feature, facing) in sharpest_first(surface) {
            let ends = match feature {
                Feature::Edge(edge) => surface.edges[edge as usize],
                Feature::Vertex(vertex) | Feature::Face(vertex) => [vertex; 2],
            };
            if surface.is_flat(feature) && surface.faces_at(&feature).iter().all(is_wide) {
                continue;
            }
            let [a, b] = ends.map(|vertex| surface.rest[vertex as usize]);
            let parts = (a.distance(b) / spacing).ceil().min(2.0 * MOST as f64) as u32;
            let places = if ends[0] == ends[1] { 0..1 } else { 1..parts };
            for along in places.map(|place| place * (WHOLE / parts.max(1))) {
                let rest = a + (b - a) * (f64::from(along) / f64::from(WHOLE));
                let cube = (rest / spacing).floor().as_i64vec3();
                if taken.insert((cube, (1.5 * facing).round().as_i8vec3())) {
                    points.push(Sample {
                        rest,
                        feature,
                        along,
                    });
                }
            }
            if points.len() > MOST {
                return None;
            }
        }
        let mut balls = Vec::new();
        enclose(&mut points, 0, &mut balls);
        let wide = (0..surface.triangles.len() as u32)
            .filter(is_wide)
            .collect();
        Some(Self {
            points,
            balls,
            wide,
        })
    }
}

/// The vertices and edges with their mean normals. Rims of an open surface are the sharpest of all.
fn sharpest_first(surface: &Surface) -> impl Iterator<Item = (Feature, DVec3)> {
    let normal = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| surface.rest[vertex as usize]);
        (b - a).cross(c - a).normalize_or_zero()
    };
    let normals: Vec<DVec3> = surface.triangles.iter().map(normal).collect();
    let mut is_on_rim = vec![false; surface.rest.len()];
    for (ends, edge) in surface.edges.iter().zip(0..) {
        if surface.edge_faces.of(edge).len() == 1 {
            ends.iter().for_each(|&end| is_on_rim[end as usize] = true);
        }
    }
    let vertices = (0..surface.rest.len() as u32).map(Feature::Vertex);
    let features = vertices.chain((0..surface.edges.len() as u32).map(Feature::Edge));
    let rate = |feature: Feature| {
        let faces = surface.faces_at(&feature);
        let around = || faces.iter().map(|&face| normals[face as usize]);
        let mean = around().sum::<DVec3>().normalize_or_zero();
        let blunt = around().map(|normal| normal.dot(mean)).reduce(f64::min)?;
        let is_rim = match feature {
            Feature::Vertex(vertex) => is_on_rim[vertex as usize],
            _ => faces.len() == 1,
        };
        // Coarse steps, so that a vertex comes before an edge that is as sharp.
        Some((
            if is_rim {
                i8::MIN
            } else {
                (20.0 * blunt).round() as i8
            },
            feature,
            mean,
        ))
    };
    let mut rated: Vec<_> = features.filter_map(rate).collect();
    rated.sort_by_key(|each| each.0);
    rated.into_iter().map(|each| (each.1, each.2))
}

fn enclose(points: &mut [Sample], first: usize, balls: &mut Vec<Ball>) {
    let bounds = Bounds::around(points.iter().map(|point| point.rest));
    let (index, center, count) = (balls.len(), bounds.center(), points.len());
    let distances = points.iter().map(|point| point.rest.distance(center));
    balls.push(Ball {
        center,
        radius: distances.fold(0.0, f64::max),
        own: first..first + if count <= FEW { count } else { 0 },
        skip: 0,
    });
    if count > FEW {
        let axis = bounds.extents().max_position();
        points.select_nth_unstable_by(count / 2, |a, b| a.rest[axis].total_cmp(&b.rest[axis]));
        let (low, high) = points.split_at_mut(count / 2);
        enclose(low, first, balls);
        enclose(high, first + count / 2, balls);
    }
    balls[index].skip = balls.len();
}
