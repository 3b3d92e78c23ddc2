//! What stands for the mesher in a build without one: a surface is refused as a solid.
#![allow(dead_code, reason = "nothing is filled")]

use glam::DVec3;
use pliant_mesh::{TetMesh, TriMesh};

pub(super) enum Size {
    Cell(f64),
    Tets(usize),
}

pub(super) struct Filled {
    pub mesh: TetMesh,
    pub cell_size: f64,
    pub embedding: Vec<(u32, [f64; 4])>,
    pub warnings: Vec<String>,
}

pub(super) fn fill(_: &TriMesh, _: Size) -> Result<Filled, &'static str> {
    Err("this is a surface of triangles, and a solid needs tetrahedra")
}

pub(super) fn nearest_triangles(surface: &TriMesh, points: &[DVec3]) -> Vec<(u32, DVec3)> {
    let nearest = |&to: &DVec3| {
        let closest = |own: &[u32; 3]| {
            let [a, b, c] = own.map(|vertex| surface.vertices()[vertex as usize]);
            let (edges, normal) = ([(a, b), (b, c), (c, a)], (b - a).cross(c - a));
            let on_edge = |(p, q): (DVec3, DVec3)| {
                p.lerp(
                    q,
                    ((to - p).dot(q - p) / p.distance_squared(q)).clamp(0.0, 1.0),
                )
            };
            let inside = |&(p, q): &(DVec3, DVec3)| (q - p).cross(to - p).dot(normal) >= 0.0;
            let within = (edges.iter().all(inside)).then(|| a + (to - a).reject_from(normal));
            edges.map(on_edge).into_iter().chain(within)
        };
        let all = (0..).zip(surface.triangles());
        all.flat_map(|(at, own)| closest(own).map(move |point| (at, point)))
            .min_by(|a, b| a.1.distance(to).total_cmp(&b.1.distance(to)))
    };
    points.iter().filter_map(nearest).collect()
}
