//! Cylinders, capsules and cones.

use std::f64::consts::PI;

use glam::DVec3;
use pliant_mesh::{Capsule, Cone, MeshError, TetMesh, TriMesh};

use crate::{
    assert_dihedrals, assert_mirror_symmetric, assert_mirrored_in, assert_near, assert_sound,
};

const RESOLUTIONS: [(f64, f64); 3] = [(0.01, 4.0), (0.2, 12.0), (0.5, 24.0)];

/// The area and the perimeter of a regular polygon in the unit circle.
fn polygon(sides: f64) -> (f64, f64) {
    (
        sides / 2.0 * (2.0 * PI / sides).sin(),
        2.0 * sides * (PI / sides).sin(),
    )
}

fn enclosed(surface: &TriMesh) -> f64 {
    assert_eq!(surface.non_manifold_edge_count(), 0);
    surface.mass_properties().unwrap().volume
}

fn capsule(length: f64, resolution: f64) -> Capsule {
    Capsule {
        radius: 1.0,
        length,
        resolution,
        axis: DVec3::Y,
    }
}

#[test]
fn a_cylinder_is_a_symmetric_prism_on_a_regular_polygon() {
    for (resolution, sides) in RESOLUTIONS {
        let (area, perimeter) = polygon(sides);
        for length in [1e-5, 0.7, 2.0, 30.0] {
            let cylinder = Cone::cylinder(1.0, length, resolution, DVec3::Y).unwrap();
            let (solid, surface) = (cylinder.solid().unwrap(), cylinder.surface().unwrap());
            assert_sound(&solid);
            assert_mirror_symmetric(&solid);
            assert_near(solid.volume(), area * length);
            assert_near(enclosed(&surface), area * length);
            assert_near(solid.surface_area(), 2.0 * area + perimeter * length);
            assert_near(surface.area(), solid.surface_area());
            assert_near(solid.bounds()[1].y, length / 2.0);
            match length {
                0.7 | 2.0 => assert_dihedrals(&solid, 18.0, 130.0),
                30.0 => assert_dihedrals(&solid, 10.0, 135.0),
                _ => assert_dihedrals(&solid, 0.0, 135.0),
            }
        }
    }
}

#[test]
fn a_capsule_is_the_sphere_and_a_prism_on_its_equator() {
    for (resolution, sides) in RESOLUTIONS {
        let ball = TetMesh::sphere(1.0, resolution).unwrap();
        let quarter = sides / 4.0;
        let angle = |step: f64| step.atan2(quarter - step);
        let wedge = |step: u32| (angle(f64::from(step + 1)) - angle(f64::from(step))).sin() / 2.0;
        let area = 4.0 * (0..quarter as u32).map(wedge).sum::<f64>();
        for length in [0.0, 1e-7, 0.1, 1.5, 30.0] {
            let shape = capsule(length, resolution);
            let (solid, volume) = (shape.solid().unwrap(), ball.volume() + area * length);
            assert_sound(&solid);
            assert_mirror_symmetric(&solid);
            assert_near(solid.bounds()[1].y, 1.0 + length / 2.0);
            assert_near(enclosed(&shape.surface().unwrap()), volume);
            assert_dihedrals(&solid, if length < 30.0 { 30.0 } else { 10.0 }, 140.0);
            if length > 1.0 || length == 0.0 {
                assert_near(solid.volume(), volume);
            }
            for &vertex in solid.boundary().as_flattened() {
                let point = solid.vertices()[vertex as usize];
                let on_axis = DVec3::Y * point.y.clamp(-length / 2.0, length / 2.0);
                assert_near(point.distance(on_axis), 1.0);
            }
        }
    }
}

#[test]
fn cones_of_any_proportions_are_sound_and_have_their_surface_on_the_cone() {
    for (resolution, sides) in [(0.01, 4.0), (0.2, 12.0), (0.3, 16.0)] {
        for top in [0.0, 2e-4, 0.05, 0.34, 0.5, 0.999, 1.0, 1.7, 100.0] {
            for height in [1e-3, 0.5, 1.0, 2.0, 4.0, 20.0] {
                let cone = Cone::new(top, 1.0, height, resolution, DVec3::Y).unwrap();
                let solid = cone.solid().unwrap();
                assert_sound(&solid);
                assert_mirrored_in(&solid, &[DVec3::X, DVec3::Z]);
                assert_eq!(solid.bounds().map(|corner| corner.y), [0.0, height]);
                let pyramid = polygon(sides).0 * height * (1.0 + top + top * top) / 3.0;
                assert_near(enclosed(&cone.surface().unwrap()), pyramid);
                for &vertex in solid.boundary().as_flattened() {
                    let point = solid.vertices()[vertex as usize];
                    if point.y > 0.0 && point.y < height {
                        assert_near(point.x.hypot(point.z), 1.0 + (top - 1.0) * point.y / height);
                    }
                }
                if [0.0, 0.34, 0.5, 1.7].contains(&top)
                    && (1.0..=4.0).contains(&height)
                    && sides > 4.0
                {
                    assert_dihedrals(&solid, 13.0, 142.0);
                }
            }
        }
    }
}

#[test]
fn the_volume_of_a_cone_converges_at_second_order() {
    for top in [0.0, 0.4] {
        let error = |resolution| {
            let cone = Cone::new(top, 1.0, 2.0, resolution, DVec3::Y).unwrap();
            1.0 - cone.solid().unwrap().volume() / (PI * 2.0 * (1.0 + top + top * top) / 3.0)
        };
        let (six_rings, twelve_rings) = (error(0.5), error(1.1));
        assert!(six_rings > 0.0 && six_rings < 0.035, "{six_rings}");
        assert!(
            (3.5..4.5).contains(&(six_rings / twelve_rings)),
            "{twelve_rings}"
        );
    }
}

#[test]
fn a_cone_points_along_any_axis() {
    for axis in [
        DVec3::X,
        DVec3::NEG_X,
        DVec3::NEG_Y,
        DVec3::Z,
        DVec3::new(1.0, 2.0, -2.0),
    ] {
        let cone = Cone::new(0.0, 1.0, 3.0, 0.2, axis).unwrap();
        assert_sound(&cone.solid().unwrap());
        let center = cone.surface().unwrap().mass_properties().unwrap().center;
        assert!(center.distance(0.75 * axis.normalize()) < 1e-12);
    }
}

#[test]
fn absurd_proportions_are_refused() {
    let cylinder = |length| Cone::cylinder(1.0, length, 0.5, DVec3::Y).unwrap().solid();
    assert_eq!(cylinder(1e-20), Err(MeshError::TooThin));
    assert!(matches!(cylinder(1e20), Err(MeshError::TooFine { .. })));
    assert!(matches!(
        capsule(1e20, 0.5).solid(),
        Err(MeshError::TooFine { .. })
    ));
}
