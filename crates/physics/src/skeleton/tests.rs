//! The link against finite differences and rigid motions.

use glam::{DQuat, DVec3};

use super::{Link, Response};
use crate::{LinkDefinition, NodeDefinition};

const REST: DVec3 = DVec3::new(0.6, -0.3, 0.9);

fn link() -> Link {
    let nodes = [DVec3::ZERO, REST].map(|position| NodeDefinition {
        position,
        radius: 1.0,
        mass: 1.0,
        fixed: false,
    });
    let definition = LinkDefinition {
        nodes: [0, 1],
        elongation: 3.0,
        flexion: 2.0,
        torsion: 1.5,
    };
    Link::new(&definition, &nodes)
}

fn scattered(seed: usize, size: f64) -> [DVec3; 4] {
    let number = |index: usize| ((seed * 12 + index + 1) as f64).powi(2).sin() * size;
    [0, 3, 6, 9].map(|at| DVec3::new(number(at), number(at + 1), number(at + 2)))
}

fn placed(at: [DVec3; 4]) -> (DVec3, [DQuat; 2]) {
    let rotations = [at[1], at[3]].map(DQuat::from_scaled_axis);
    (REST + at[2] - at[0], rotations)
}

/// A damped link, strained by `at` and then by `more`.
fn response(at: [DVec3; 4], more: [DVec3; 4]) -> Response {
    let (span, rotations) = placed(scattered(99, 0.2));
    let before = link().strain(span, rotations);
    let ((span, rotations), (_, turns)) = (placed(at), placed(more));
    let rotations = [0, 1].map(|end| turns[end] * rotations[end]);
    link().respond(span + more[2] - more[0], rotations, Some((&before, 0.7)))
}

fn dot(a: [DVec3; 4], b: [DVec3; 4]) -> f64 {
    (0..4).map(|block| a[block].dot(b[block])).sum()
}

#[test]
fn derivatives_match_finite_differences() {
    for (seed, size) in (0..60).zip([0.0, 0.005, 0.02, 0.3, 0.7].into_iter().cycle()) {
        let (at, way, step) = (scattered(seed, size), scattered(seed + 100, 1.0), 1e-4);
        let [behind, here, ahead] = [-step, 0.0, step].map(|by| response(at, way.map(|v| v * by)));
        let slope = (ahead.energy - behind.energy) / (2.0 * step);
        let curve = (ahead.energy - 2.0 * here.energy + behind.energy) / (step * step);
        assert!((dot(here.gradient(), way) - slope).abs() < 1e-5 * (1.0 + slope.abs()));
        let [exact, positive] = [false, true].map(|positive| {
            let hessian = here.hessian(positive);
            let row = |row: usize| (0..4).map(|at| hessian.block(row, at) * way[at]).sum();
            dot(std::array::from_fn(row), way)
        });
        assert!((exact - curve).abs() < 1e-4 * (1.0 + curve.abs()));
        assert!(positive >= 0.0);
    }
}

#[test]
fn rigid_motion_is_neither_resisted_nor_damped() {
    for seed in 0..20 {
        let (span, rotations) = placed(scattered(seed, 0.6));
        let (link, turn) = (link(), placed(scattered(seed + 50, 3.0)).1[0]);
        let before = link.strain(span, rotations);
        let turned = [turn * rotations[0], -(turn * rotations[1])];
        let moved = link.respond(turn * span, turned, Some((&before, 1e3)));
        assert!((moved.energy - link.energy(&before)).abs() < 1e-12);
        let [_, first, force, second] = moved.gradient();
        assert!((first + second + (turn * span).cross(force)).length() < 1e-9);
    }
}

#[test]
fn large_angles_are_exact() {
    let (link, axis) = (link(), REST.normalize());
    let energy = |turn: DVec3| {
        let rotations = [DQuat::IDENTITY, DQuat::from_scaled_axis(turn)];
        link.energy(&link.strain(REST, rotations))
    };
    for angle in [0.01, 0.03, 0.04, 1.0, 3.0] {
        let across = axis.any_orthonormal_vector();
        assert!((energy(axis * angle) / (0.75 * angle * angle) - 1.0).abs() < 1e-12);
        assert!((energy(across * angle) / (angle * angle) - 1.0).abs() < 1e-12);
    }
}
