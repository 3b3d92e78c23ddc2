//! Beams.

use glam::DVec3;
use pliant_mesh::Beam;

use crate::{assert_dihedrals, assert_mirror_symmetric, assert_near, assert_sound};

fn beam(end: DVec3) -> Beam {
    Beam {
        start: -end,
        end,
        width: 0.1,
        height: 0.2,
        segments: None,
        up: None,
    }
}

#[test]
fn a_beam_is_symmetric_for_any_count_of_segments() {
    for segments in [None, Some(1), Some(7), Some(10), Some(40)] {
        let beam = Beam {
            segments,
            ..beam(DVec3::X / 2.0)
        };
        let solid = beam.solid().unwrap();
        assert_sound(&solid);
        assert_mirror_symmetric(&solid);
        assert_eq!(solid.bounds()[1], DVec3::new(0.5, 0.05, 0.1));
        assert_near(solid.volume(), 0.02);
        assert_near(solid.surface_area(), 0.64);
        assert_near(
            beam.surface().unwrap().mass_properties().unwrap().volume,
            0.02,
        );
        if segments != Some(1) {
            assert_dihedrals(&solid, 15.0, 145.0);
        }
    }
}

#[test]
fn the_height_lies_along_up() {
    let reach = |beam: Beam, direction: DVec3| {
        let solid = beam.solid().unwrap();
        let along = solid
            .vertices()
            .iter()
            .map(|point| point.dot(direction.normalize()));
        along.fold(0.0, f64::max)
    };
    assert_near(
        reach(beam(DVec3::new(3.0, 0.0, 4.0)), DVec3::new(-4.0, 0.0, 3.0)),
        0.1,
    );
    assert_near(reach(beam(DVec3::Z), DVec3::Y), 0.1);
    let turned = Beam {
        up: Some(DVec3::new(5.0, 1.0, 0.0)),
        ..beam(DVec3::X)
    };
    assert_near(reach(turned, DVec3::Y), 0.1);
    assert_near(reach(turned, DVec3::Z), 0.05);
}

#[test]
fn a_beam_without_a_direction_is_refused() {
    let message = |beam: Beam| beam.solid().unwrap_err().to_string();
    assert!(message(beam(DVec3::ZERO)).contains("from `start` to `end`"));
    assert!(
        message(Beam {
            up: Some(DVec3::X),
            ..beam(DVec3::X)
        })
        .contains("not along the beam")
    );
    assert!(
        message(Beam {
            segments: Some(u32::MAX),
            ..beam(DVec3::X)
        })
        .contains("`segments`")
    );
}
