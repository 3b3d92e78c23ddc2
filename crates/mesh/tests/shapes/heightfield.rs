//! Heightfields.

use glam::{DVec2, DVec3};
use pliant_mesh::{Heightfield, MeshError};

use crate::{assert_dihedrals, assert_mirrored_in, assert_near, assert_sound};

/// Heights over a rectangle of 2 by 3, by a function of two numbers from -1 to 1.
fn field(counts: [u32; 2], base: f64, height: impl Fn(f64, f64) -> f64) -> Heightfield {
    let [xs, ys] = counts.map(|count| {
        let last = f64::from(count - 1);
        Vec::from_iter((0..count).map(|line| (f64::from(2 * line) - last) / last))
    });
    let row = |&x: &f64| ys.iter().map(|&y| height(x, y)).collect();
    Heightfield::new(
        &Vec::from_iter(xs.iter().map(row)),
        DVec2::new(2.0, 3.0),
        Some(base),
    )
    .unwrap()
}

fn assert_volume(field: &Heightfield, volume: f64) {
    assert_near(field.solid().unwrap().volume(), volume);
    let surface = field.surface().unwrap().repaired(1e-9).unwrap();
    assert_eq!(surface.flipped_count, 0);
    assert_near(surface.mesh.mass_properties().unwrap().volume, volume);
}

#[test]
fn a_ramp_has_its_volume_and_area_with_any_base() {
    for counts in [[2, 2], [3, 4], [8, 7]] {
        for base in [0.0, 1e-4, 0.5, 20.0] {
            let ramp = field(counts, base, |x, _| 0.75 * x - 3.0);
            let solid = ramp.solid().unwrap();
            assert_sound(&solid);
            assert_volume(&ramp, 6.0 * (0.75 + base));
            assert_near(solid.surface_area(), 6.0 + 7.5 + 10.0 * (0.75 + base));
            assert_eq!(solid.bounds()[0], DVec3::new(-1.0, -1.5, -3.75 - base));
            assert!(!ramp.has_bare_ground());
        }
    }
}

#[test]
fn a_symmetric_hill_is_split_symmetrically_and_well() {
    for counts in [[9, 13], [10, 13], [8, 12]] {
        let hill = field(counts, 0.25, |x, y| 0.5 * (1.0 - x * x) * (1.0 - y * y));
        let solid = hill.solid().unwrap();
        assert_sound(&solid);
        assert_mirrored_in(&solid, &[DVec3::X, DVec3::Y]);
        assert_dihedrals(&solid, 20.0, 130.0);
        assert_volume(&hill, solid.volume());
    }
}

#[test]
fn bare_ground_is_a_sheet_and_no_part_of_the_solid() {
    let ramp = field([5, 5], 0.0, |x, _| x.max(0.0));
    assert!(ramp.has_bare_ground());
    assert_volume(&ramp, 1.5);
    assert_eq!(ramp.solid().unwrap().bounds()[0].x, 0.0);
    assert_eq!(ramp.surface().unwrap().bounds()[0].x, -1.0);
    assert_eq!(
        field([3, 3], 0.0, |_, _| 1.0).solid(),
        Err(MeshError::NoVolume)
    );
}

#[test]
fn a_valley_that_reaches_the_base_to_round_off_has_no_flat_elements() {
    let valley = field([5, 3], 0.0, |x, y| x.abs() + 1e-17 * y.abs());
    assert_volume(&valley, 3.0);
}
