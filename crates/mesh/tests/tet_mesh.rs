//! Checking, scaling, welding and measuring tetrahedral meshes.

use glam::DVec3;
use pliant_mesh::{MeshError, TetMesh, TriMesh};
use proptest::prelude::*;

fn corner() -> Vec<DVec3> {
    vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]
}

#[test]
fn a_negative_tetrahedron_has_its_second_and_third_index_swapped() {
    let mesh = TetMesh::new(corner(), vec![[0, 2, 1, 3]]).unwrap();
    assert_eq!(mesh.tets(), [[0, 1, 2, 3]]);
    assert_eq!(mesh.flipped_count(), 1);
    assert_eq!(mesh.volume(), 1.0 / 6.0);
    assert!((mesh.surface_area() - (1.5 + 0.75_f64.sqrt())).abs() < 1e-15);
}

#[test]
fn faults_are_named_by_index() {
    let mut vertices = corner();
    vertices.extend([-DVec3::Z, DVec3::ONE, DVec3::X + DVec3::Y]);
    let refuse = |tets: &[[u32; 4]]| TetMesh::new(vertices.clone(), tets.to_vec()).unwrap_err();
    let first = [0, 1, 2, 3];
    assert!(matches!(refuse(&[]), MeshError::Empty { .. }));
    for flat in [[0, 1, 2, 6], [0, 1, 1, 3], [2; 4]] {
        assert_eq!(refuse(&[first, flat]), MeshError::FlatTet { tet: 1 });
    }
    assert_eq!(
        refuse(&[first, [3, 2, 0, 1]]),
        MeshError::DuplicateTets { tets: [0, 1] }
    );
    assert!(matches!(
        refuse(&[first, [0, 1, 2, 4], [0, 1, 2, 5]]),
        MeshError::OversharedFace {
            face: [0, 1, 2],
            tets: [0, 1, 2]
        }
    ));
    assert!(matches!(
        refuse(&[first, [0, 1, 2, 7]]),
        MeshError::IndexOutOfRange {
            element: 1,
            vertex: 7,
            ..
        }
    ));
    for bad in [f64::NAN, f64::INFINITY, 1e200] {
        let mut vertices = corner();
        vertices[2].y = bad;
        let error = TetMesh::new(vertices, vec![first]).unwrap_err();
        assert!(matches!(error, MeshError::BadVertex { vertex: 2, .. }));
    }
}

#[test]
fn a_regular_tetrahedron_has_shape_one() {
    let vertices = [[1., 1., 1.], [1., -1., -1.], [-1., 1., -1.], [-1., -1., 1.]];
    let mesh = TetMesh::new(vertices.map(DVec3::from).to_vec(), vec![[0, 1, 2, 3]]).unwrap();
    let quality = mesh.quality();
    assert!((quality.min_shape - 1.0).abs() < 1e-14);
    assert!((quality.min_dihedral_angle.cos() - 1.0 / 3.0).abs() < 1e-14);
    assert!((quality.max_dihedral_angle.cos() - 1.0 / 3.0).abs() < 1e-14);
    assert_eq!(quality.max_edge_length, 8_f64.sqrt());
}

#[test]
fn tetrahedra_on_one_side_of_their_face_are_counted_as_folded() {
    let vertices = [corner(), vec![DVec3::ONE]].concat();
    let mesh = TetMesh::new(vertices, vec![[0, 1, 2, 3], [0, 1, 2, 4]]).unwrap();
    assert_eq!(mesh.quality().folded_faces, 1);
}

#[test]
fn welding_drops_unused_vertices_and_refuses_to_collapse() {
    let vertices = [vec![DVec3::splat(9.0)], corner()].concat();
    let mesh = TetMesh::new(vertices, vec![[1, 2, 3, 4]]).unwrap();
    let welded = mesh.welded(0.0).unwrap();
    assert_eq!(welded.index, [None, Some(0), Some(1), Some(2), Some(3)]);
    assert_eq!(welded.mesh.vertices(), corner());
    for distance in [1.1, f64::MAX] {
        let error = mesh.welded(distance).unwrap_err();
        assert_eq!(error, MeshError::CollapsedTet { tet: 0, distance });
    }
    for bad in [-1.0, f64::NAN] {
        let error = mesh.welded(bad).unwrap_err();
        assert!(error.to_string().starts_with("merge_distance"));
    }
    let error = mesh.scaled(DVec3::new(1.0, 0.0, 1.0)).unwrap_err();
    assert!(error.to_string().starts_with("scale"));
}

fn factor() -> impl Strategy<Value = f64> {
    prop_oneof![-10.0..-0.1, 0.1..10.0]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn any_scale_keeps_the_boundary_outward(scale in [factor(), factor(), factor()]) {
        let scale = DVec3::from(scale);
        let mesh = TetMesh::cuboid(DVec3::splat(0.5), [2, 1, 2]).unwrap().scaled(scale).unwrap();
        let expected = scale.element_product().abs();
        prop_assert_eq!(mesh.flipped_count(), 0);
        prop_assert!((mesh.volume() / expected - 1.0).abs() < 1e-12);
        let boundary = TriMesh::new(mesh.vertices().to_vec(), mesh.boundary()).unwrap();
        let surface = TriMesh::cuboid(DVec3::splat(0.5), [1; 3]).unwrap().scaled(scale).unwrap();
        for closed in [boundary, surface] {
            prop_assert!((closed.mass_properties().unwrap().volume / expected - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn welding_joins_loose_tetrahedra(noise in prop::collection::vec([-1e-7..1e-7, -1e-7..1e-7, -1e-7..1e-7], 192)) {
        let whole = TetMesh::cuboid(DVec3::ONE, [2; 3]).unwrap();
        let corners = whole.tets().as_flattened().iter().zip(noise);
        let loose: Vec<_> = corners.map(|(&v, noise)| whole.vertices()[v as usize] + DVec3::from(noise)).collect();
        let tets = (0..48).map(|tet| [0, 1, 2, 3].map(|corner| 4 * tet + corner)).collect();
        let welded = TetMesh::new(loose.clone(), tets).unwrap().welded(1e-6).unwrap();
        prop_assert_eq!((welded.mesh.vertices().len(), welded.mesh.boundary().len()), (27, 48));
        for (given, index) in loose.iter().zip(welded.index) {
            prop_assert!(given.distance(welded.mesh.vertices()[index.unwrap() as usize]) < 1e-6);
        }
    }
}
