//! The exact signed distance from a point to a closed rigid surface, in its own coordinates.
//!
//! The sign is that along the angle-weighted normal of the nearest feature (Baerentzen and Aanaes).

use glam::{DVec3, Vec3A};

use crate::proximity::reduced;
use crate::tree::Node;
use crate::{Closest, Feature, Simplex, Surface, closest};

/// The point of a surface that is nearest to another.
#[derive(Clone, Copy)]
pub(crate) struct Nearest {
    pub face: u32,
    pub closest: Closest,
}

impl Surface {
    /// The nearest of the `guess` and the faces under some oriented boxes.
    pub(crate) fn nearest(&self, point: DVec3, roots: &[u32], guess: u32) -> Nearest {
        let mut best = self.on_face(point, guess);
        for &root in roots {
            self.improve(point, root, self.box_distance(point, root), &mut best);
        }
        best
    }

    /// Appends boxes that hold every face within `reach` of a point, none much over `size`.
    pub(crate) fn gather(
        &self,
        point: DVec3,
        [reach, size]: [f64; 2],
        node: u32,
        roots: &mut Vec<u32>,
    ) {
        if self.box_distance(point, node) > reach {
            return;
        }
        let own = &self.oriented.boxes[node as usize];
        match own.node {
            Node::Branch(second) if f64::from(own.half.max_element()) > size => {
                self.gather(point, [reach, size], node + 1, roots);
                self.gather(point, [reach, size], second, roots);
            }
            _ => roots.push(node),
        }
    }

    /// The distance, negative inside, and the direction in which it grows.
    pub(crate) fn signed(&self, Nearest { face, closest }: Nearest) -> (f64, DVec3) {
        let (feature, _) = reduced(Some(self), Feature::Face(face), closest.weights[1]);
        let normal = |&face: &u32| {
            let corners = self.triangles[face as usize];
            let at = corners.iter().position(|&v| feature == Feature::Vertex(v));
            let [a, b, c] =
                [0, 1, 2].map(|i| self.rest[corners[(at.unwrap_or(0) + i) % 3] as usize]);
            let axis = (b - a).cross(c - a);
            let angle = at.map_or(1.0, |_| axis.length().atan2((b - a).dot(c - a)));
            axis.normalize_or_zero() * angle
        };
        let outward: DVec3 = self.faces_at(&feature).iter().map(normal).sum();
        let sign = if outward.dot(closest.normal) < 0.0 {
            -1.0
        } else {
            1.0
        };
        let direction = (sign * closest.normal).normalize_or(outward.normalize_or(DVec3::Z));
        (sign * closest.distance, direction)
    }

    fn on_face(&self, point: DVec3, face: u32) -> Nearest {
        let corners = self.triangles[face as usize].iter();
        let triangle = Simplex::new(corners.map(|&vertex| self.rest[vertex as usize]));
        let closest = closest(&Simplex::new([point]), &triangle);
        Nearest { face, closest }
    }

    /// Never more than the distance to anything in the box.
    #[inline]
    fn box_distance(&self, point: DVec3, node: u32) -> f64 {
        let own = &self.oriented.boxes[node as usize];
        let offset = (point - own.center).as_vec3a();
        let outside = (own.axes.transpose() * offset).abs() - own.half;
        let round_off = 2e-6 * (offset.abs() + own.half).element_sum();
        f64::from(outside.max(Vec3A::ZERO).length() - round_off)
    }

    fn improve(&self, point: DVec3, node: u32, least: f64, best: &mut Nearest) {
        if least >= best.closest.distance {
            return;
        }
        match self.oriented.boxes[node as usize].node {
            Node::Leaf(face) if face == best.face => {}
            Node::Leaf(face) => {
                let own = self.on_face(point, face);
                if own.closest.distance < best.closest.distance {
                    *best = own;
                }
            }
            Node::Branch(second) => {
                let a = (node + 1, self.box_distance(point, node + 1));
                let b = (second, self.box_distance(point, second));
                let (near, far) = if a.1 <= b.1 { (a, b) } else { (b, a) };
                self.improve(point, near.0, near.1, best);
                self.improve(point, far.0, far.1, best);
            }
        }
    }
}
