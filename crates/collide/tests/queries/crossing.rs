//! Crossings, against every pair of triangles and against the separating axes of cubes.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DVec3};
use pliant_collide::{Crossing, Feature, Path, Shape, Surface, crossing, self_crossing};
use proptest::prelude::*;

use crate::shapes::{Body, crumpled, cube, frame, sheet, vector};

const CLEARANCE: f64 = 1e-12;

fn at_start(body: &Body) -> Path<'_> {
    Path::still(&body.shape, body.path().ends[0])
}

fn meeting(a: &Body, b: &Body, clearance: f64) -> Option<Crossing> {
    crossing([at_start(a), at_start(b)], clearance)
}

fn shifted(shift: DVec3) -> [DAffine3; 2] {
    [DAffine3::from_translation(shift); 2]
}

/// Whether an edge of one face passes through another, by solving for the point where it would.
fn pierces(paths: [Path; 2], faces: [u32; 2], same_surface: bool) -> bool {
    let [own, other] = [0, 1].map(|i| paths[i].shape.vertices(&Feature::Face(faces[i])).to_vec());
    let [a, b, c] = [0, 1, 2].map(|i| paths[1].at(0.0).point(other[i]));
    (0..3).any(|i| {
        let ends = [own[i], own[(i + 1) % 3]];
        if same_surface && ends.iter().any(|end| other.contains(end)) {
            return false;
        }
        let [p, q] = ends.map(|end| paths[0].at(0.0).point(end));
        let found = DMat3::from_cols(b - a, c - a, p - q).inverse() * (p - a);
        found.min_element() > 0.0 && found.x + found.y < 1.0 && found.z < 1.0
    })
}

fn crossing_faces(paths: [Path; 2], same_surface: bool) -> [BTreeSet<u32>; 2] {
    let [m, n] = paths.map(|path| path.shape.surface().unwrap().triangles().len() as u32);
    let pairs = (0..m).flat_map(|a| (0..n).map(move |b| (a, b)));
    let crossed = pairs.filter(|&(a, b)| {
        pierces(paths, [a, b], same_surface) || pierces([paths[1], paths[0]], [b, a], same_surface)
    });
    let (first, second) = crossed.unzip();
    [first, second]
}

/// The widest gap between two cubes along any of their 15 axes; negative if they overlap.
fn separation(frames: [DAffine3; 2], halves: [f64; 2]) -> f64 {
    let [a, b] = frames.map(|frame| [0, 1, 2].map(|i| frame.matrix3.col(i)));
    let crosses = a.iter().flat_map(|u| b.map(|v| u.cross(v).normalize()));
    let gaps = a.into_iter().chain(b).chain(crosses).map(|axis| {
        let reach =
            |i: usize| (frames[i].matrix3.transpose() * axis).abs().element_sum() * halves[i];
        axis.dot(frames[0].translation - frames[1].translation)
            .abs()
            - reach(0)
            - reach(1)
    });
    gaps.fold(f64::NEG_INFINITY, f64::max)
}

proptest! {
    #[test]
    fn the_faces_of_two_sheets_are_those_that_cross(a in crumpled(0.3), b in crumpled(0.3)) {
        let expected = crossing_faces([at_start(&a), at_start(&b)], false).map(Vec::from_iter);
        let found = meeting(&a, &b, CLEARANCE).map(|crossing| crossing.faces);
        prop_assert_eq!(found.unwrap_or_default(), expected);
    }

    #[test]
    fn the_faces_of_one_sheet_are_those_that_cross(body in crumpled(0.8)) {
        let [expected, _] = crossing_faces([at_start(&body); 2], true);
        let found = self_crossing(at_start(&body), CLEARANCE, &[]).map(|found| found.faces.concat());
        prop_assert_eq!(BTreeSet::from_iter(found.unwrap_or_default()), expected);
    }

    #[test]
    fn cubes_meet_if_no_axis_parts_them(
        frames in [frame(3.0, 0.9), frame(3.0, 0.9)], halves in [0.05..1.0, 0.05..1.0],
    ) {
        let [a, b] = [0, 1].map(|i| Body::rigid(cube(halves[i]), [frames[i]; 2]));
        let found = meeting(&a, &b, CLEARANCE);
        prop_assert_eq!(found.is_some(), separation(frames, halves) < 0.0);
        for (crossing, i) in found.iter().flat_map(|found| [(found, 0), (found, 1)]) {
            let local = frames[i].inverse().transform_point3(crossing.near);
            prop_assert!(local.abs().max_element() < halves[i] + 1e-9);
        }
    }

    #[test]
    fn a_cube_meets_spheres_and_planes_within_the_clearance(
        frame in frame(3.0, 1.0), center in vector(1.5), radius in 0.01..1.5, clearance in 0.0..0.2,
    ) {
        let cube = Body::rigid(cube(0.8), [frame; 2]);
        let local = frame.inverse().transform_point3(center);
        let to_ball = (local.abs() - 0.8).max(DVec3::ZERO).length() - radius;
        let lowest = frame.translation.z - 0.8 * frame.matrix3.row(2).abs().element_sum();
        let ball = Body::framed(Shape::Sphere { radius }, shifted(center));
        let plane = Body::framed(Shape::Plane { normal: DVec3::Z }, shifted(center));
        let marble = Body::framed(Shape::Sphere { radius: 0.1 }, [frame; 2]);
        for (a, b, gap) in [
            (&cube, &ball, to_ball),
            (&cube, &plane, lowest - center.z),
            (&marble, &ball, local.length() - radius - 0.1),
            (&marble, &plane, frame.translation.z - center.z - 0.1),
        ] {
            prop_assert_eq!(meeting(a, b, clearance).is_some(), gap < clearance);
            prop_assert_eq!(meeting(b, a, clearance).is_some(), gap < clearance);
        }
    }

    /// Aligned faces lie in one plane, and edges pass exactly through edges.
    #[test]
    fn aligned_cubes_meet_when_they_touch_or_overlap(
        steps in prop::array::uniform3(-3..4), frame in frame(3.0, 1.0), turned: bool,
    ) {
        let frame = if turned { frame } else { DAffine3::IDENTITY };
        let shift = glam::IVec3::from_array(steps).as_dvec3();
        let [a, b] = [DVec3::ZERO, shift]
            .map(|shift| Body::rigid(cube(1.0), shifted(shift).map(|own| frame * own)));
        prop_assert_eq!(meeting(&a, &b, CLEARANCE).is_some(), shift.abs().max_element() <= 2.0);
    }

    #[test]
    fn sound_surfaces_do_not_cross_themselves(frame in frame(3.0, 1.0)) {
        for surface in [sheet(4), cube(1.0)] {
            prop_assert_eq!(self_crossing(at_start(&Body::rigid(surface, [frame; 2])), 0.1, &[]), None);
        }
    }
}

#[test]
fn a_closed_surface_holds_a_later_piece_of_another_and_an_open_one_does_not() {
    let small = cube(0.1);
    let far = small.rest().iter().map(|point| point + 5.0);
    let points: Vec<_> = far.chain(small.rest().iter().copied()).collect();
    let later = small.triangles().iter().map(|face| face.map(|v| v + 8));
    let triangles = small.triangles().iter().copied().chain(later).collect();
    let pieces = Body::rigid(Surface::new(points, triangles, true), shifted(DVec3::ZERO));
    for closed in [true, false] {
        let large = cube(1.0);
        let large = Surface::new(large.rest().to_vec(), large.triangles().to_vec(), closed);
        let found = meeting(
            &pieces,
            &Body::rigid(large, shifted(DVec3::ZERO)),
            CLEARANCE,
        );
        assert_eq!(
            found.map(|found| found.near),
            closed.then_some(DVec3::splat(-0.1))
        );
    }
}
