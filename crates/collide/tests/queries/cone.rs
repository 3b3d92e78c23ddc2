//! The cone filter: a tessellated flat floor must feel like a plane.

use glam::{DAffine3, DQuat, DVec3};
use pliant_collide::{Feature, Proximity, Shape, candidates, filtered_normal, proximity};
use proptest::prelude::*;

use crate::shapes::{Body, cube, frame, sheet, small, vector};

const HALF: f64 = 0.25;

/// The pairs within `envelope` that the filter keeps, with the normals that it gives them.
fn kept(bodies: [&Body; 2], envelope: f64) -> Vec<Proximity> {
    let (paths, mut pairs) = (bodies.map(Body::path), Vec::new());
    candidates(paths, envelope, &mut pairs);
    let moments = paths.map(|path| path.at(0.0));
    let nears = pairs.into_iter().map(|pair| proximity(moments, pair));
    let filtered =
        |near| filtered_normal(moments, &near).map(|normal| Proximity { normal, ..near });
    let inside = nears.filter(|near| near.distance < envelope);
    inside.filter_map(filtered).collect()
}

/// The same floor as a rigid body, whose seams are known, and as a soft one.
fn floors(frame: DAffine3) -> [Body; 2] {
    let soft = Body::soft(sheet(8), |_, point| frame.transform_point3(point));
    [Body::rigid(sheet(8), [frame; 2]), soft]
}

/// Anywhere, or on the floor's lattice, or within a few gaps of it.
fn place() -> impl Strategy<Value = (f64, DVec3)> {
    let aside = || prop_oneof![Just(0.0), -2.0..2.0, small(-12.0)];
    let gap = || small(-3.0).prop_map(|gap| 0.01 * gap);
    let aligned = (gap(), [-2..3, -2..3], [aside(), aside()]).prop_map(|(gap, [i, j], [x, y])| {
        let node = DVec3::new(f64::from(i), f64::from(j), 0.0) * 0.125;
        (gap, node + gap * DVec3::new(x, y, 0.0))
    });
    prop_oneof![aligned, (gap(), vector(0.4).prop_map(|at| at.with_z(0.0)))]
}

fn heading() -> impl Strategy<Value = f64> {
    prop_oneof![
        Just(0.0),
        Just(std::f64::consts::FRAC_PI_4),
        small(-12.0),
        0.0..6.3
    ]
}

/// Checks, with the bodies in either order, that the floor pushes only along `up`, and that it
/// holds each of `vertices`.
fn check(body: &Body, floor: &Body, up: DVec3, gap: f64, vertices: &[u32]) {
    for (side, sign) in [(0, 1.0), (1, -1.0)] {
        let bodies = [[body, floor], [floor, body]][side];
        let pairs = kept(bodies, 1.25 * gap);
        for near in &pairs {
            assert!(near.normal.distance(sign * up) < 1e-6, "{near:?}");
        }
        for &vertex in vertices {
            let holds = |near: &Proximity| near.features[side] == Feature::Vertex(vertex);
            assert!(pairs.iter().any(holds), "{vertex} is not in {pairs:?}");
        }
    }
}

proptest! {
    #[test]
    fn a_block_on_a_floor_is_pushed_straight_up_at_each_corner(
        (gap, at) in place(), heading in heading(), frame in frame(3.0, 1.0),
    ) {
        let turn = DQuat::from_rotation_z(heading);
        let own = frame * DAffine3::from_rotation_translation(turn, at.with_z(HALF + gap));
        let soft = Body::soft(cube(HALF), |_, point| own.transform_point3(point));
        for block in [Body::rigid(cube(HALF), [own; 2]), soft] {
            for floor in floors(frame) {
                check(&block, &floor, frame.matrix3.z_axis, gap, &[0, 1, 2, 3]);
            }
        }
    }

    #[test]
    fn a_ball_on_a_floor_is_pushed_straight_up((gap, at) in place(), frame in frame(3.0, 1.0)) {
        let own = frame * DAffine3::from_translation(at.with_z(HALF + gap));
        let ball = Body::framed(Shape::Sphere { radius: HALF }, [own; 2]);
        for floor in floors(frame) {
            check(&ball, &floor, frame.matrix3.z_axis, gap, &[0]);
        }
    }

    #[test]
    fn a_tilted_block_feels_no_seam_of_a_rigid_floor(
        (gap, at) in place(), tilt in vector(1.0), size in small(-6.0), frame in frame(3.0, 1.0),
    ) {
        let turn = DQuat::from_scaled_axis(tilt * size);
        let corners = cube(HALF).rest().iter().map(|&corner| turn * corner).collect::<Vec<_>>();
        let lowest = (0..8).min_by(|&a, &b| corners[a].z.total_cmp(&corners[b].z)).unwrap();
        let shift = at.with_z(gap) - corners[lowest];
        let block = Body::rigid(cube(HALF), [frame * DAffine3::from_rotation_translation(turn, shift); 2]);
        check(&block, &floors(frame)[0], frame.matrix3.z_axis, gap, &[lowest as u32]);
    }

    /// Its facets are small, so several rings of vertices are near the floor.
    #[test]
    fn the_vertices_of_a_dome_are_pushed_straight_up(
        (_, at) in place(), curvature in 0.02..0.5, frame in frame(3.0, 1.0),
    ) {
        let (gap, up) = (0.01, frame.matrix3.z_axis);
        let dome = Body::soft(sheet(6), |_, point| {
            let point = point.with_z(curvature * point.length_squared() / 2.0);
            frame.transform_point3(at.with_z(gap) + 0.05 * point)
        });
        let [rigid, soft] = floors(frame);
        check(&dome, &rigid, up, gap, &[24]);
        for near in kept([&dome, &soft], 1.25 * gap) {
            let is_vertex = matches!(near.features[0], Feature::Vertex(_));
            prop_assert!(!is_vertex || near.normal.distance(up) < 1e-6, "{near:?}");
        }
    }

    /// Whatever else is dropped, the nearest points of two convex bodies must push.
    #[test]
    fn the_nearest_pair_of_two_cubes_is_kept(
        own in frame(3.0, 1e-3), direction in vector(1.0), aligned: bool, heading in heading(),
    ) {
        let turn = if aligned { DAffine3::from_rotation_z(heading) } else { own };
        let own = DAffine3::from_translation(direction.normalize()) * turn;
        let [a, b] = [own, DAffine3::IDENTITY].map(|frame| Body::rigid(cube(HALF), [frame; 2]));
        let (paths, mut pairs) = ([a.path(), b.path()], Vec::new());
        candidates(paths, 1.0, &mut pairs);
        let nears = pairs.iter().map(|&pair| proximity(paths.map(|path| path.at(0.0)), pair));
        let nearest = nears.min_by(|a, b| a.distance.total_cmp(&b.distance)).unwrap();
        let pairs = kept([&a, &b], nearest.distance + 1e-12);
        prop_assert!(pairs.iter().any(|near| near.normal.distance(nearest.normal) < 1e-5));
    }
}
