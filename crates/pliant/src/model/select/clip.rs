//! How much of a triangle lies in a box, a ball or a cylinder.

use glam::DVec3;

/// The area of the part of a triangle that is in a convex region.
///
/// `beyond` is positive outside the region, and never more than the distance to it. The border is
/// taken as straight across pieces that are shorter than `grain`.
pub(super) fn area_inside(corners: [DVec3; 3], beyond: &impl Fn(DVec3) -> f64, grain: f64) -> f64 {
    let edge = |at: usize| corners[at].distance(corners[(at + 1) % 3]);
    let first = (1..3).fold(0, |best, at| if edge(at) > edge(best) { at } else { best });
    let [a, b, c] = [0, 1, 2].map(|step| corners[(first + step) % 3]);
    let outside = [a, b, c].map(beyond);
    if outside.iter().any(|&own| own > edge(first)) {
        0.0
    } else if edge(first) > grain && outside.iter().any(|&own| own > 0.0) {
        let middle = a.midpoint(b);
        area_inside([a, middle, c], beyond, grain) + area_inside([middle, b, c], beyond, grain)
    } else {
        (b - a).cross(c - a).length() / 2.0 * share([a, b, c], outside, beyond)
    }
}

/// The share of a triangle that is inside a straight border.
fn share(corners: [DVec3; 3], outside: [f64; 3], beyond: &impl Fn(DVec3) -> f64) -> f64 {
    let inside = outside.map(|own| own <= 0.0);
    let is_alone = |&at: &usize| (1..3).all(|step| inside[(at + step) % 3] != inside[at]);
    let Some(lone) = (0..3).find(is_alone) else {
        return f64::from(inside[0]);
    };
    let crossing = |step: usize| {
        (2..14).fold(0.5, |along, halvings| {
            let point = corners[lone].lerp(corners[(lone + step) % 3], along);
            let is_short = (beyond(point) <= 0.0) == inside[lone];
            along + 0.5_f64.powi(halvings) * if is_short { 1.0 } else { -1.0 }
        })
    };
    let tip = crossing(1) * crossing(2);
    if inside[lone] { tip } else { 1.0 - tip }
}
