//! Mass properties against closed forms, and the repair of surfaces.

use glam::{DMat3, DVec3, EulerRot};
use pliant_mesh::{MeshError, TriMesh};
use proptest::prelude::*;

fn block(half_extents: DVec3, place: impl Fn(DVec3) -> DVec3) -> TriMesh {
    let mesh = TriMesh::cuboid(half_extents, [1; 3]).unwrap();
    let vertices = mesh.vertices().iter().map(|&vertex| place(vertex));
    TriMesh::new(vertices.collect(), mesh.triangles().to_vec()).unwrap()
}

fn cube(half_extent: f64, center: DVec3) -> TriMesh {
    block(DVec3::splat(half_extent), |vertex| vertex + center)
}

fn joined(parts: &[TriMesh]) -> TriMesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for part in parts {
        let first = vertices.len() as u32;
        triangles.extend(part.triangles().iter().map(|t| t.map(|v| v + first)));
        vertices.extend(part.vertices());
    }
    TriMesh::new(vertices, triangles).unwrap()
}

fn flipped(mesh: &TriMesh, is_flipped: impl Fn(usize) -> bool) -> TriMesh {
    let flip =
        |(at, &[a, b, c]): (_, &[u32; 3])| if is_flipped(at) { [a, c, b] } else { [a, b, c] };
    let triangles = mesh.triangles().iter().enumerate().map(flip);
    TriMesh::new(mesh.vertices().to_vec(), triangles.collect()).unwrap()
}

fn assert_repairs_to(mesh: &TriMesh, volume: f64) {
    let found = mesh
        .repaired(1e-6)
        .unwrap()
        .mesh
        .mass_properties()
        .unwrap()
        .volume;
    assert!(
        (found - volume).abs() < 1e-12 * volume,
        "{found}, not {volume}"
    );
}

#[test]
fn a_corner_tetrahedron_has_its_products_of_inertia() {
    let vertices = vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];
    let triangles = vec![[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]];
    let mesh = TriMesh::new(vertices, triangles).unwrap();
    let mass = mesh.mass_properties().unwrap();
    let inertia = DMat3::from_cols_array(&[6., 1., 1., 1., 6., 1., 1., 1., 6.]) / 80.0;
    assert!((mass.volume - 1.0 / 6.0).abs() < 1e-15);
    assert!(mass.center.abs_diff_eq(DVec3::splat(0.25), 1e-15));
    assert!(mass.inertia.abs_diff_eq(inertia, 1e-15));
}

#[test]
fn shells_are_a_thin_plate_and_a_hollow_cube() {
    let vertices = [[0., 0., 5.], [2., 0., 5.], [2., 3., 5.], [0., 3., 5.]].map(DVec3::from);
    let plate = TriMesh::new(vertices.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).unwrap();
    let mass = plate.shell_properties().unwrap();
    let inertia = DMat3::from_diagonal(DVec3::new(9.0, 4.0, 13.0) / 12.0);
    assert!(mass.center.abs_diff_eq(DVec3::new(1.0, 1.5, 5.0), 1e-14));
    assert!(mass.inertia.abs_diff_eq(inertia, 1e-14));
    assert_eq!(plate.mass_properties(), Err(MeshError::Open { edges: 4 }));
    assert_eq!((plate.is_closed(), plate.boundary_edge_count()), (false, 4));

    let mass = cube(0.5, DVec3::ONE).shell_properties().unwrap();
    assert!(
        mass.inertia
            .abs_diff_eq(DMat3::IDENTITY * 5.0 / 18.0, 1e-14)
    );
}

#[test]
fn surfaces_without_a_true_volume_are_refused() {
    let cube = cube(1.0, DVec3::ZERO);
    let refusal = |mesh: TriMesh| mesh.mass_properties().unwrap_err();
    assert_eq!(refusal(flipped(&cube, |_| true)), MeshError::InsideOut);
    assert_eq!(
        refusal(flipped(&cube, |at| at == 0)),
        MeshError::InconsistentWinding { edges: 3 }
    );
    let sheet = TriMesh::new(DVec3::AXES.to_vec(), vec![[0, 1, 2], [0, 2, 1]]).unwrap();
    assert_eq!(refusal(sheet), MeshError::NoVolume);
    let line = TriMesh::new(vec![DVec3::ZERO, DVec3::X, -DVec3::X], vec![[0, 1, 2]]).unwrap();
    assert_eq!(line.shell_properties(), Err(MeshError::NoArea));
}

#[test]
fn parts_that_touch_or_overlap_all_point_outward() {
    let at = |offset: [f64; 3]| (cube(0.5, offset.into()), 2.0);
    // Its face against the first cube is cut along the other diagonal.
    let turned = |v: DVec3| DVec3::new(v.x + 0.75, -v.z, v.y);
    let half = (block(DVec3::new(0.25, 0.5, 0.5), turned), 1.5);
    for (other, volume) in [
        half,
        at([1., 0., 0.]),
        at([1., 1., 0.]),
        at([1., 1., 1.]),
        at([0.5, 0.25, 0.]),
    ] {
        let pair = joined(&[cube(0.5, DVec3::ZERO), other]);
        for wrong in [0..0, 0..12, 12..24, 0..24, 5..17] {
            let given = flipped(&pair, |at| wrong.contains(&at));
            assert_repairs_to(&given, volume);
            assert_eq!(given.repaired(1e-6).unwrap().flipped_count, wrong.len());
        }
    }
}

#[test]
fn welding_closes_loose_triangles_and_drops_repeats() {
    let whole = TriMesh::sphere(1.0, 0.2).unwrap();
    let loose = |triangle: &[u32; 3]| {
        let corners = triangle.map(|vertex| whole.vertices()[vertex as usize]);
        TriMesh::new(corners.to_vec(), vec![[0, 1, 2], [1, 2, 0], [0, 0, 1]]).unwrap()
    };
    let parts: Vec<_> = whole.triangles().iter().map(loose).collect();
    assert_eq!(joined(&parts).welded(0.0).unwrap().mesh, whole);
}

proptest! {
    #[test]
    fn a_block_anywhere_has_its_textbook_inertia(
        half in [0.1..2.0, 0.1..2.0, 0.1..2.0],
        [a, b, c] in [-3.0..3.0, -3.0..3.0, -3.0..3.0],
        center in [-1e4..1e4, -1e4..1e4, -1e4..1e4],
    ) {
        let (half, center) = (DVec3::from(half), DVec3::from(center));
        let turn = DMat3::from_euler(EulerRot::XYZ, a, b, c);
        let mass = block(half, |vertex| turn * vertex + center).mass_properties().unwrap();
        let moments = DMat3::from_diagonal((half.length_squared() - half * half) / 3.0);
        prop_assert!((mass.volume / (8.0 * half.element_product()) - 1.0).abs() < 1e-10);
        prop_assert!(mass.center.abs_diff_eq(center, 1e-10));
        prop_assert!(mass.inertia.abs_diff_eq(turn * moments * turn.transpose(), 1e-10));
    }

    #[test]
    fn any_winding_of_a_cube_in_a_cavity_is_repaired(wrong in prop::collection::vec(any::<bool>(), 36)) {
        let nested = joined(&[1.5, 1.0, 0.5].map(|size| cube(size, DVec3::splat(0.1 * size))));
        let right = flipped(&nested, |at| (12..24).contains(&at));
        let repaired = flipped(&right, |at| wrong[at]).oriented();
        prop_assert_eq!(&repaired.mesh, &right);
        prop_assert_eq!(repaired.flipped_count, wrong.iter().filter(|&&wrong| wrong).count());
        assert_repairs_to(&right, 27.0 - 8.0 + 1.0);
    }
}
