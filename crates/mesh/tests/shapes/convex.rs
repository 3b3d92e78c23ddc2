//! Convex surfaces.

use glam::{DQuat, DVec2, DVec3};
use pliant_mesh::{Cone, Convex, Heightfield, MeshError, TriMesh};

use crate::{assert_fills, assert_near};

/// A box of 2 by 4 by 6 with many triangles in each side, askew, in single precision.
fn rounded_box() -> TriMesh {
    let block = TriMesh::cuboid(DVec3::new(1.0, 2.0, 3.0), [4, 6, 8]).unwrap();
    let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, 0.7));
    let moved = |&point: &DVec3| (turn * point + 5.0).as_vec3().as_dvec3();
    TriMesh::new(
        block.vertices().iter().map(moved).collect(),
        block.triangles().to_vec(),
    )
    .unwrap()
}

#[test]
fn the_mean_is_the_last_and_only_inner_vertex() {
    let surface = Cone::new(0.0, 1.0, 7.0, 0.2, DVec3::Y)
        .unwrap()
        .surface()
        .unwrap();
    let convex = Convex::new(&surface).unwrap();
    let solid = convex.solid().unwrap();
    assert_eq!(convex.dent(), None);
    assert_fills(&solid, &surface);
    assert_eq!(solid.vertices()[..14], *surface.vertices());
    assert!(solid.vertices()[14].distance(DVec3::Y / 2.0) < 1e-15);
    assert!(solid.tets().iter().all(|tet| tet[3] == 14));
}

#[test]
fn a_box_is_convex_despite_rounding_and_simplifies_to_its_corners() {
    let convex = Convex::new(&rounded_box()).unwrap();
    assert_eq!(convex.dent(), None);
    let corners = convex.simplified(0.5).unwrap().solid().unwrap();
    assert_eq!(corners.tets().len(), 12);
    assert!((corners.volume() / 48.0 - 1.0).abs() < 1e-6);
}

#[test]
fn a_simplified_ball_meets_its_ratio_and_stays_convex() {
    let ball = Convex::new(&TriMesh::sphere(1.0, 0.9).unwrap()).unwrap();
    let whole = ball.solid().unwrap().volume();
    for (ratio, triangles, kept) in [(0.5, 400, 0.97), (0.1, 80, 0.8), (1e-9, 4, 0.05)] {
        let fewer = ball.simplified(ratio).unwrap();
        let solid = fewer.solid().unwrap();
        assert_eq!((solid.tets().len(), fewer.dent()), (triangles, None));
        assert_fills(&solid, fewer.surface());
        assert!(
            (kept..1.0).contains(&(solid.volume() / whole)),
            "{}",
            solid.volume() / whole
        );
    }
}

#[test]
fn a_dent_is_located_and_an_overlap_told_from_it() {
    let groove = |depth: f64| {
        let heights = [1.0, 1.0 - depth, 1.0].map(|height| vec![height; 3]);
        let field = Heightfield::new(&heights, DVec2::splat(2.0), Some(1.0 - depth)).unwrap();
        Convex::new(&field.surface().unwrap()).unwrap()
    };
    let dent = groove(0.25).dent().unwrap();
    assert_eq!((dent.at.x, dent.at.z, dent.overlaps), (0.0, 0.75, false));
    assert_near(groove(0.25).solid().unwrap().volume(), 3.5);
    // Here the mean lies in the groove's floor.
    assert_near(groove(0.5).solid().unwrap().volume(), 3.0);
    assert!(groove(0.9).dent().unwrap().overlaps);
}

#[test]
fn an_open_surface_is_refused() {
    let closed = rounded_box();
    let open = TriMesh::new(closed.vertices().to_vec(), closed.triangles()[1..].to_vec()).unwrap();
    assert_eq!(
        Convex::new(&open).unwrap_err(),
        MeshError::Open { edges: 3 }
    );
}
