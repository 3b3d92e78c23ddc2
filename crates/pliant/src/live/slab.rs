//! A closed skin from a drawn outline: two flat faces and a rim, fine enough to bend.
//!
//! Ears are clipped from the outline, edges are flipped until the triangles are Delaunay's, and
//! inner edges that are too long are split.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use crate::{Error, Result};

const MOST_CORNERS: usize = 200;
/// The outline is divided into at least and at most about this many pieces.
const PIECES: [f64; 2] = [24.0, 80.0];

type Triangle = [usize; 3];

/// The faces lie at the two `heights` along the unit `normal`. Edges are near `spacing` long.
pub(super) fn slab(
    outline: &[DVec3],
    normal: DVec3,
    heights: [f64; 2],
    spacing: f64,
) -> Result<(Vec<DVec3>, Vec<Triangle>)> {
    let across = normal.any_orthonormal_vector();
    let along = normal.cross(across);
    let mut corners = Vec::from_iter(
        outline
            .iter()
            .map(|own| DVec2::new(own.dot(across), own.dot(along))),
    );
    corners.dedup();
    if sides(&corners).map(|[a, b]| a.perp_dot(b)).sum::<f64>() < 0.0 {
        corners.reverse();
    }
    check(&corners)?;
    let around: f64 = sides(&corners).map(|[a, b]| a.distance(b)).sum();
    let spacing = spacing.min(around / PIECES[0]).max(around / PIECES[1]);
    let mut points = Vec::from_iter(sides(&corners).flat_map(|[a, b]| {
        let pieces = (a.distance(b) / spacing).ceil();
        (0..pieces as usize).map(move |piece| a.lerp(b, piece as f64 / pieces))
    }));
    let rim = points.len();
    let mut face = clip_ears(&points, 1e-9 * spacing * spacing).ok_or_else(tangled)?;
    refine(&mut points, &mut face, 1.5 * spacing);
    let count = points.len();
    let at = |height: f64| {
        (points.iter()).map(move |own| across * own.x + along * own.y + normal * height)
    };
    let faces = face
        .iter()
        .flat_map(|&[a, b, c]| [[c, b, a], [a + count, b + count, c + count]]);
    let walls = (0..rim).flat_map(|a| {
        let b = (a + 1) % rim;
        [[a, b, b + count], [a, b + count, a + count]]
    });
    Ok((
        heights.into_iter().flat_map(at).collect(),
        faces.chain(walls).collect(),
    ))
}

fn sides(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]])
}

/// Twice the area, positive if they run counter-clockwise.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - a)
}

fn tangled() -> Error {
    Error::scene("the outline crosses or touches itself, or has no inside")
        .with_remedy("go once round the nodes, without turning back")
}

fn check(corners: &[DVec2]) -> Result<()> {
    if !(3..=MOST_CORNERS).contains(&corners.len()) {
        return Err(Error::scene(format!(
            "an outline needs from 3 to {MOST_CORNERS} corners"
        )));
    }
    let straddles = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| turn(a, b, c) * turn(a, b, d) <= 0.0;
    let meet = |own: [DVec2; 2], other: [DVec2; 2]| {
        let reaches = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| a.max(b).cmpge(c.min(d)).all();
        straddles(own, other) && straddles(other, own) && reaches(own, other) && reaches(other, own)
    };
    let sides = Vec::from_iter(sides(corners));
    let mut apart = (0..sides.len())
        .flat_map(|a| (a + 2..sides.len() - usize::from(a == 0)).map(move |b| (a, b)));
    match apart.any(|(a, b)| meet(sides[a], sides[b])) {
        true => Err(tangled()),
        false => Ok(()),
    }
}

/// An area under `slight` counts as none.
fn clip_ears(points: &[DVec2], slight: f64) -> Option<Vec<Triangle>> {
    let (mut ring, mut triangles) = (Vec::from_iter(0..points.len()), Vec::new());
    while ring.len() > 2 {
        let ear = |at: usize| [0, 1, 2].map(|step| ring[(at + step) % ring.len()]);
        let is_ear = |&at: &usize| {
            let [a, b, c] = ear(at).map(|own| points[own]);
            let holds = |point| {
                [turn(a, b, point), turn(b, c, point), turn(c, a, point)]
                    .iter()
                    .all(|&own| own >= -slight)
            };
            turn(a, b, c) > slight
                && !ring
                    .iter()
                    .any(|own| !ear(at).contains(own) && holds(points[*own]))
        };
        let at = (0..ring.len()).find(is_ear)?;
        triangles.push(ear(at));
        ring.remove((at + 1) % ring.len());
    }
    (!triangles.is_empty()).then_some(triangles)
}

fn refine(points: &mut Vec<DVec2>, triangles: &mut Vec<Triangle>, longest: f64) {
    loop {
        let mut seen = BTreeMap::new();
        let (mut is_changed, mut long) = (vec![false; triangles.len()], Vec::new());
        let edges = triangles
            .iter()
            .enumerate()
            .flat_map(|(at, &[a, b, c])| [(at, [a, b, c]), (at, [b, c, a]), (at, [c, a, b])]);
        for (own, [a, b, c]) in Vec::from_iter(edges) {
            seen.insert([a, b], (own, c));
            let Some(&(other, d)) = seen
                .get(&[b, a])
                .filter(|other| !is_changed[other.0] && !is_changed[own])
            else {
                continue;
            };
            let angle = |at: usize| {
                (points[a] - points[at])
                    .angle_to(points[b] - points[at])
                    .abs()
            };
            if angle(c) + angle(d) > std::f64::consts::PI + 1e-3 {
                (triangles[own], triangles[other]) = ([a, d, c], [b, c, d]);
                (is_changed[own], is_changed[other]) = (true, true);
            } else if points[a].distance(points[b]) > longest {
                long.push(([own, other], [a, b, c, d]));
            }
        }
        if is_changed.contains(&true) {
            continue;
        }
        let length = |own: &(_, [usize; 4])| points[own.1[0]].distance(points[own.1[1]]);
        long.sort_by(|a, b| length(b).total_cmp(&length(a)));
        if long.is_empty() {
            return;
        }
        // Splits that share no corner are far enough apart to be made at once.
        let mut is_near = vec![false; points.len()];
        for ([own, other], corners @ [a, b, c, d]) in long {
            let is_free = corners.iter().all(|&own| !is_near[own]);
            corners.iter().for_each(|&own| is_near[own] = true);
            if is_free {
                let middle = points.len();
                points.push(points[a].midpoint(points[b]));
                (triangles[own], triangles[other]) = ([a, middle, c], [b, middle, d]);
                triangles.extend([[middle, b, c], [middle, a, d]]);
            }
        }
    }
}
