//! The area for which a vertex stands in contact.

use glam::DVec3;
use pliant_collide::{Feature, Moment};

/// How a triangle's area goes to its corners.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    /// A third to each, as the forces of an even pressure do.
    Even,
    /// To the nearest, which does not depend on how a face was cut into triangles.
    Nearest,
}

/// A vertex's share of its faces, as seen from the direction `outward`.
pub(crate) fn vertex_area(moment: Moment, vertex: u32, outward: DVec3, sharing: Sharing) -> f64 {
    let Some(surface) = moment.shape().surface() else {
        return 0.0;
    };
    let part = |&face: &u32| {
        let corners = surface.triangles()[face as usize];
        let at = corners.iter().position(|&v| v == vertex).unwrap_or(0);
        let [here, next, last] = [0, 1, 2].map(|step| moment.point(corners[(at + step) % 3]));
        let (a, b) = (next - here, last - here);
        let facing = 0.5 * a.cross(b).dot(outward);
        let seen = if surface.is_closed() {
            facing.max(0.0)
        } else {
            facing.abs()
        };
        seen * if sharing == Sharing::Even {
            1.0 / 3.0
        } else {
            nearest_share(a, b)
        }
    };
    let feature = Feature::Vertex(vertex);
    surface.faces_at(&feature).iter().map(part).sum()
}

/// The share of a triangle that goes to the corner which the edges `a` and `b` leave: its Voronoi
/// region, or a fixed share if the triangle is obtuse (Meyer, Desbrun, Schroeder and Barr, 2003).
fn nearest_share(a: DVec3, b: DVec3) -> f64 {
    let (at_end_of_a, at_end_of_b) = (a.dot(a - b), b.dot(b - a));
    if a.dot(b) <= 0.0 {
        0.5
    } else if at_end_of_a <= 0.0 || at_end_of_b <= 0.0 {
        0.25
    } else {
        let square = a.cross(b).length_squared().max(f64::MIN_POSITIVE);
        ((a.length_squared() * at_end_of_b + b.length_squared() * at_end_of_a) / (4.0 * square))
            .min(0.5)
    }
}
