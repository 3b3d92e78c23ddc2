//! Shapes and random values for the other modules.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use pliant_collide::{Feature, Path, Placement, Shape, Simplex, Surface};
use proptest::prelude::*;

pub fn vector(reach: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-reach..reach).prop_map(DVec3::from_array)
}

/// A rotation by up to `angle` about each axis, and a shift by up to `reach` along each.
pub fn frame(angle: f64, reach: f64) -> impl Strategy<Value = DAffine3> {
    (vector(angle), vector(reach)).prop_map(|(axis, shift)| {
        DAffine3::from_rotation_translation(DQuat::from_scaled_axis(axis), shift)
    })
}

/// From `10^least` to 1, evenly in the exponent.
pub fn small(least: f64) -> impl Strategy<Value = f64> {
    (least..0.0).prop_map(|exponent| 10_f64.powf(exponent))
}

/// How many of four corners each of two simplices takes.
pub fn counts() -> impl Strategy<Value = [usize; 2]> {
    prop::sample::select(&[[1, 1], [1, 2], [2, 1], [1, 3], [3, 1], [2, 2]][..])
}

pub fn simplices(corners: [DVec3; 4], [a, b]: [usize; 2]) -> [Simplex; 2] {
    [0..a, a..a + b].map(|range| Simplex::new(corners[range].iter().copied()))
}

/// The square from -1 to 1 in x and y, with two triangles for each of `cells` x `cells` squares.
pub fn sheet(cells: u32) -> Surface {
    let side = cells + 1;
    let along = |index: u32| 2.0 * f64::from(index) / f64::from(cells) - 1.0;
    let points = (0..side * side).map(|v| DVec3::new(along(v % side), along(v / side), 0.0));
    let firsts = (0..side * cells).filter(|v| v % side < cells);
    let triangles = firsts.flat_map(|v| [[v, v + 1, v + side + 1], [v, v + side + 1, v + side]]);
    Surface::new(points.collect(), triangles.collect(), false)
}

/// The cube from `-half` to `half`, with outward triangles.
pub fn cube(half: f64) -> Surface {
    let corner = |bits: u32| glam::uvec3(bits & 1, bits >> 1 & 1, bits >> 2).as_dvec3();
    let points = (0..8).map(|bits| (2.0 * corner(bits) - 1.0) * half);
    let faces = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    let triangles = faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).concat();
    Surface::new(points.collect(), triangles, true)
}

/// A shape with both ends of its path.
#[derive(Clone, Debug)]
pub struct Body {
    pub shape: Shape,
    ends: [Placement; 2],
}

impl Body {
    pub fn framed(shape: Shape, frames: [DAffine3; 2]) -> Self {
        let mut ends = [Placement::default(), Placement::default()];
        ends[0].set_frame(frames[0]);
        ends[1].set_frame(frames[1]);
        Self { shape, ends }
    }

    pub fn rigid(surface: Surface, frames: [DAffine3; 2]) -> Self {
        Self::framed(Shape::Mesh(Box::new(surface.into_rigid())), frames)
    }

    /// Each point is where `place` puts it, given the end and its rest position.
    pub fn soft(surface: Surface, place: impl Fn(usize, DVec3) -> DVec3) -> Self {
        let rest = surface.rest().to_vec();
        let shape = Shape::Mesh(Box::new(surface));
        let ends = [0, 1].map(|end| {
            let mut placement = Placement::default();
            placement.set_points(&shape, rest.iter().map(|&point| place(end, point)));
            placement
        });
        Self { shape, ends }
    }

    pub fn path(&self) -> Path<'_> {
        Path {
            shape: &self.shape,
            ends: self.ends.each_ref(),
        }
    }

    /// The vertices, the edges and the faces.
    pub fn features(&self) -> [Vec<Feature>; 3] {
        let counts = match &self.shape {
            Shape::Sphere { .. } => [1, 0, 0],
            Shape::Plane { .. } => [0, 0, 1],
            Shape::Mesh(surface) => {
                let triangles = surface.triangles();
                let sides = triangles
                    .iter()
                    .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
                let edges: BTreeSet<_> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
                [surface.rest().len(), edges.len(), triangles.len()]
            }
        };
        let kinds = [Feature::Vertex, Feature::Edge, Feature::Face];
        [0, 1, 2].map(|kind| (0..counts[kind] as u32).map(kinds[kind]).collect())
    }
}

/// A sheet that is bent by waves of a `height`, differently at each end.
pub fn crumpled(height: f64) -> impl Strategy<Value = Body> {
    let end = || (frame(0.5, 0.3), [vector(4.0), vector(4.0), vector(4.0)]);
    [end(), end()].prop_map(move |ends| {
        Body::soft(sheet(3), |end, point| {
            let (frame, [x, y, z]) = ends[end];
            let wave = (DMat3::from_cols(x, y, z) * (point + DVec3::Z)).map(f64::sin);
            frame.transform_point3(point + height * wave)
        })
    })
}

/// A moving body of any kind.
pub fn body() -> impl Strategy<Value = Body> {
    let frames = || (frame(2.0, 0.7), frame(0.4, 0.4)).prop_map(|(from, by)| [from, by * from]);
    prop_oneof![
        3 => crumpled(0.3),
        2 => frames().prop_map(|frames| Body::rigid(cube(0.5), frames)),
        1 => frames().prop_map(|frames| Body::framed(Shape::Sphere { radius: 0.4 }, frames)),
        1 => frames().prop_map(|frames| Body::framed(Shape::Plane { normal: DVec3::Z }, frames)),
    ]
}
