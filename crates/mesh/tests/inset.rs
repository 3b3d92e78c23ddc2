//! Insets against closed forms, and their promises on rough shapes.

use glam::{DQuat, DVec3};
use pliant_mesh::meshing::inset::{Inset, LEAST_SHARE, inset, refined};
use pliant_mesh::meshing::nearest_triangles;
use pliant_mesh::{Heightfield, TriMesh};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn uniform(mesh: &TriMesh, depth: f64) -> Inset {
    inset(mesh, &vec![depth; mesh.vertices().len()])
}

fn moved(mesh: &TriMesh, map: impl Fn(DVec3) -> DVec3) -> TriMesh {
    let vertices = mesh.vertices().iter().copied().map(map).collect();
    TriMesh::new(vertices, mesh.triangles().to_vec()).unwrap()
}

fn joined(a: &TriMesh, b: &TriMesh) -> TriMesh {
    let first = a.vertices().len() as u32;
    let later = b.triangles().iter().map(|own| own.map(|at| at + first));
    let triangles = a.triangles().iter().copied().chain(later).collect();
    let both = TriMesh::new([a.vertices(), b.vertices()].concat(), triangles);
    both.unwrap().oriented().mesh
}

fn volume(mesh: &TriMesh) -> f64 {
    mesh.mass_properties().unwrap().volume
}

/// No triangle is turned over, and the layer stands out of the drawn shape nowhere.
fn assert_sound(given: &TriMesh, inset: &Inset, depth: f64) {
    let mut drawn = given.vertices().to_vec();
    for &[a, b] in &inset.parents {
        drawn.push(drawn[a as usize].midpoint(drawn[b as usize]));
    }
    let normal = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
    let (mut samples, mut radii) = (Vec::new(), Vec::new());
    for triangle in inset
        .mesh
        .triangles()
        .iter()
        .map(|own| own.map(|at| at as usize))
    {
        let corners = triangle.map(|vertex| inset.mesh.vertices()[vertex]);
        assert!(normal(corners).dot(normal(triangle.map(|vertex| drawn[vertex]))) > 0.0);
        for weights in [[1.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.2, 0.3, 0.5]] {
            samples.push((0..3).map(|at| weights[at] * corners[at]).sum::<DVec3>());
            radii.push(
                depth
                    * (0..3)
                        .map(|at| weights[at] * inset.shares[triangle[at]])
                        .sum::<f64>(),
            );
        }
    }
    for (at, (_, nearest)) in nearest_triangles(given, &samples).into_iter().enumerate() {
        let proud = (radii[at] - nearest.distance(samples[at])) / depth;
        assert!(proud < 2.0 * LEAST_SHARE, "{proud} depths at {nearest}");
    }
    assert!(volume(&inset.mesh) < volume(given));
}

#[test]
fn a_turned_box_becomes_the_smaller_box() {
    let (half, turn) = (
        DVec3::new(1.0, 0.5, 0.2),
        DQuat::from_scaled_axis(DVec3::new(0.3, 1.0, -0.7)),
    );
    let given = moved(&TriMesh::cuboid(half, [1; 3]).unwrap(), |point| {
        turn * point
    });
    let smaller = moved(&TriMesh::cuboid(half - 0.05, [1; 3]).unwrap(), |point| {
        turn * point
    });
    let inset = refined(&given, 0.05);
    assert_eq!(inset.shares, [1.0; 8]);
    for (got, right) in inset.mesh.vertices().iter().zip(smaller.vertices()) {
        assert!(got.distance(*right) < 1e-9);
    }
}

#[test]
fn triangles_narrower_than_the_depth_slide_out_of_the_way() {
    let given = TriMesh::cuboid(DVec3::splat(0.5), [20; 3]).unwrap();
    let inset = uniform(&given, 0.08);
    assert!(inset.shares.iter().all(|&share| share == 1.0));
    assert!((volume(&inset.mesh) / 0.84_f64.powi(3) - 1.0).abs() < 1e-6);
    assert_sound(&given, &inset, 0.08);
}

#[test]
fn a_thin_plate_keeps_a_core() {
    let given = TriMesh::cuboid(DVec3::new(1.0, 1.0, 0.01), [1; 3]).unwrap();
    let inset = refined(&given, 0.1);
    assert!(inset.parents.is_empty());
    for (point, share) in inset.mesh.vertices().iter().zip(&inset.shares) {
        assert!((point.z.abs() + 0.1 * share - 0.01).abs() < 1e-9);
        assert!((0.09..0.1).contains(share));
    }
}

#[test]
fn each_vertex_goes_in_by_its_own_depth() {
    let given = TriMesh::cuboid(DVec3::ONE, [2; 3]).unwrap();
    let depths = Vec::from_iter(given.vertices().iter().map(|point| 0.02 + 0.01 * point.x));
    let inset = inset(&given, &depths);
    for (point, depth) in inset.mesh.vertices().iter().zip(depths) {
        assert!((point.abs().max_element() + depth - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_small_cavity_is_not_passed_and_does_not_spoil_the_face_above_it() {
    let cavity = TriMesh::cuboid(DVec3::splat(0.001), [1; 3]).unwrap();
    let cavity = moved(&cavity, |point| point + DVec3::new(0.3, 0.1, 0.997));
    let given = joined(&TriMesh::cuboid(DVec3::ONE, [1; 3]).unwrap(), &cavity);
    let inset = refined(&given, 0.01);
    assert_sound(&given, &inset, 0.01);
    let mean: f64 = (inset.mesh.triangles().iter())
        .map(|triangle| {
            let [a, b, c] = triangle.map(|at| inset.mesh.vertices()[at as usize]);
            let shares = triangle.map(|at| inset.shares[at as usize]);
            (b - a).cross(c - a).length() * shares.iter().sum::<f64>() / 6.0
        })
        .sum();
    assert!(
        mean / inset.mesh.area() > 0.995,
        "{}",
        mean / inset.mesh.area()
    );
    assert!(
        inset.mesh.vertices()[8..16]
            .iter()
            .all(|point| point.z < 0.999)
    );
}

#[test]
fn parts_that_overlap_as_drawn_keep_their_whole_depth() {
    let cube = TriMesh::cuboid(DVec3::ONE, [3; 3]).unwrap();
    let given = joined(
        &cube,
        &moved(&cube, |point| point + DVec3::new(0.7, 0.3, 0.02)),
    );
    assert!(
        uniform(&given, 0.1)
            .shares
            .iter()
            .all(|&share| share == 1.0)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(32) })]

    #[test]
    fn rough_ground_stays_sound(
        heights in prop::collection::vec(prop::collection::vec(0.0..0.5, 6), 6),
        depth in 0.002..0.2,
    ) {
        let field = Heightfield::new(&heights, [1.0, 0.6].into(), Some(0.02)).unwrap();
        let given = field.surface().unwrap();
        assert_sound(&given, &uniform(&given, depth), depth);
        assert_sound(&given, &refined(&given, depth), depth);
    }
}
