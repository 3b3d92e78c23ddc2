//! Generated shapes against closed forms and their symmetries.

mod beam;
mod convex;
mod heightfield;
mod round;
mod sphere_and_box;

use std::collections::BTreeSet;

use glam::DVec3;
use pliant_mesh::{TetMesh, TriMesh};

type Point = [i64; 3];

fn rounded(point: DVec3) -> Point {
    (point * 1e9)
        .round()
        .to_array()
        .map(|coordinate| coordinate as i64)
}

fn tets_under(mesh: &TetMesh, map: impl Fn(DVec3) -> DVec3) -> BTreeSet<BTreeSet<Point>> {
    let point = |vertex: u32| rounded(map(mesh.vertices()[vertex as usize]));
    mesh.tets()
        .iter()
        .map(|tet| tet.map(point).into())
        .collect()
}

/// Triangles by position, keeping their winding.
fn wound(vertices: &[DVec3], triangles: &[[u32; 3]]) -> BTreeSet<[Point; 3]> {
    let canonical = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| rounded(vertices[vertex as usize]));
        [a, b, c].min([b, c, a]).min([c, a, b])
    };
    triangles.iter().map(canonical).collect()
}

fn assert_fills(solid: &TetMesh, surface: &TriMesh) {
    assert_eq!(
        wound(solid.vertices(), &solid.boundary()),
        wound(surface.vertices(), surface.triangles())
    );
    let enclosed = surface.mass_properties().unwrap().volume;
    assert!((solid.volume() / enclosed - 1.0).abs() < 1e-12);
    assert_sound(solid);
}

/// One piece with a watertight surface, no cavity and no overlap.
fn assert_sound(solid: &TetMesh) {
    let surface = TriMesh::new(solid.vertices().to_vec(), solid.boundary()).unwrap();
    assert_eq!(surface.non_manifold_edge_count(), 0);
    assert_near(solid.volume(), surface.mass_properties().unwrap().volume);
    let quality = solid.quality();
    assert_eq!(
        (
            solid.flipped_count(),
            quality.folded_faces,
            quality.unused_vertices
        ),
        (0, 0, 0)
    );
    let (even, odd) = (
        solid.vertices().len() + solid.faces().len(),
        solid.edges().len() + solid.tets().len(),
    );
    assert_eq!(even, odd + 1, "Euler's formula for a ball");
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!(
        (found / expected - 1.0).abs() < 1e-10,
        "{found} is not {expected}"
    );
}

#[track_caller]
fn assert_dihedrals(mesh: &TetMesh, least: f64, most: f64) {
    let quality = mesh.quality();
    let [low, high] = [quality.min_dihedral_angle, quality.max_dihedral_angle].map(f64::to_degrees);
    assert!(low > least && high < most, "{low} to {high}");
}

fn assert_mirror_symmetric(mesh: &TetMesh) {
    assert_mirrored_in(mesh, &DVec3::AXES);
}

fn assert_mirrored_in(mesh: &TetMesh, axes: &[DVec3]) {
    let tets = tets_under(mesh, |point| point);
    for &axis in axes {
        assert!(
            tets == tets_under(mesh, |point| point.reflect(axis)),
            "mirrored in {axis}"
        );
    }
}
