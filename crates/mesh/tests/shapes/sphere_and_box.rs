//! The sphere and the box.

use glam::DVec3;
use pliant_mesh::{MeshError, TetMesh, TriMesh};

use crate::{assert_fills, assert_mirror_symmetric, tets_under};

#[test]
fn sphere_areas_are_the_specified_ones() {
    for (resolution, area) in [
        (0.2, 2.880133748186767),
        (0.5, 3.070274261538219),
        (1.0, 3.119931414159129),
    ] {
        assert!((TetMesh::sphere(0.5, resolution).unwrap().surface_area() - area).abs() < 1e-12);
        assert!((TriMesh::sphere(0.5, resolution).unwrap().area() - area).abs() < 1e-12);
    }
}

#[test]
fn spheres_are_filled_well_shaped_and_symmetric() {
    for resolution in [0.01, 0.1, 0.2, 0.5, 1.0] {
        let ball = TetMesh::sphere(0.5, resolution).unwrap();
        assert_fills(&ball, &TriMesh::sphere(0.5, resolution).unwrap());
        assert_mirror_symmetric(&ball);
        let tets = tets_under(&ball, |point| point);
        assert!(tets == tets_under(&ball, |p| DVec3::new(p.y, p.z, p.x)));
        assert!(tets == tets_under(&ball, |p| DVec3::new(p.y, p.x, p.z)));
        let quality = ball.quality();
        assert!(quality.min_shape > 0.35, "{quality:?}");
        assert!(
            quality.min_dihedral_angle.to_degrees() > 25.0,
            "{quality:?}"
        );
        assert!(
            quality.max_dihedral_angle.to_degrees() < 135.0,
            "{quality:?}"
        );
    }
}

#[test]
fn one_cell_is_six_tetrahedra_and_twelve_triangles() {
    let solid = TetMesh::cuboid(DVec3::ONE, [1; 3]).unwrap();
    let surface = TriMesh::cuboid(DVec3::ONE, [1; 3]).unwrap();
    assert_eq!((solid.vertices().len(), solid.tets().len()), (8, 6));
    assert_eq!(
        (surface.vertices().len(), surface.triangles().len()),
        (8, 12)
    );
    assert_fills(&solid, &surface);
}

#[test]
fn boxes_are_mirror_symmetric_for_even_and_odd_counts() {
    let half_extents = DVec3::new(0.5, 1.0, 1.5);
    for cells in [
        [2, 2, 2],
        [8, 4, 2],
        [3, 3, 3],
        [10, 1, 1],
        [1, 2, 5],
        [4, 3, 2],
    ] {
        let solid = TetMesh::cuboid(half_extents, cells).unwrap();
        assert_fills(&solid, &TriMesh::cuboid(half_extents, cells).unwrap());
        assert_mirror_symmetric(&solid);
        assert_eq!(solid.bounds(), [-half_extents, half_extents]);
        assert!((solid.volume() - 6.0).abs() < 1e-12);
        assert!((solid.surface_area() - 22.0).abs() < 1e-12);
    }
    assert_eq!(
        TetMesh::cuboid(half_extents, [8, 4, 2])
            .unwrap()
            .tets()
            .len(),
        6 * 64
    );
}

#[test]
fn absurd_sizes_are_refused() {
    for error in [
        TetMesh::cuboid(DVec3::ONE, [u32::MAX; 3]).unwrap_err(),
        TetMesh::cuboid(DVec3::ONE, [1000; 3]).unwrap_err(),
        TriMesh::cuboid(DVec3::ONE, [u32::MAX, 1, 1]).unwrap_err(),
        TetMesh::sphere(1.0, 32.0).unwrap_err(),
        TriMesh::sphere(1.0, f64::MAX).unwrap_err(),
    ] {
        assert!(matches!(error, MeshError::TooFine { .. }), "{error}");
    }
}

#[test]
fn bad_parameters_are_named() {
    let names =
        |error: MeshError, name: &str| assert!(error.to_string().starts_with(name), "{error}");
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        names(TetMesh::sphere(bad, 0.5).unwrap_err(), "radius");
        names(TriMesh::sphere(1.0, bad).unwrap_err(), "resolution");
        names(
            TetMesh::cuboid(DVec3::new(1.0, bad, 1.0), [1; 3]).unwrap_err(),
            "half_extents",
        );
    }
    names(TriMesh::cuboid(DVec3::ONE, [2, 0, 2]).unwrap_err(), "cells");
}
