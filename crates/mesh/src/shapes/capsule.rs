//! A capsule: the two halves of the sphere, with their equator drawn out between them.

use glam::{DVec3, IVec3};

use super::rings::{CELL_WIDTH, fill_prisms};
use super::sphere::{self, fill_caps, layer_count};
use super::{Lattice, check_length, check_length_or_zero, check_size, layers_along, turn_to};
use crate::{MeshError, TetMesh, TriMesh};

/// A cylinder with round caps, centred on the origin.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    /// Of the cylinder and of the caps.
    pub radius: f64,
    /// Without the caps. It may be 0.
    pub length: f64,
    /// As for a sphere.
    pub resolution: f64,
    /// The direction of its length.
    pub axis: DVec3,
}

impl Capsule {
    /// Its tetrahedra.
    pub fn solid(&self) -> Result<TetMesh, MeshError> {
        let turn = self.checked_turn()?;
        let rings = layer_count(self.resolution, |rings| 8.0 * rings.powi(3))?;
        let count = f64::from(rings);
        let cell = CELL_WIDTH * self.radius / count;
        // With no layer of its own, a short middle stretches the caps' first layers.
        let half = (layers_along(self.length, cell, 8.0 * count) / 2.0).round();
        check_size("resolution", (8.0 * count + 24.0 * half) * count * count)?;
        let half = half as i32;
        let mut lattice = Lattice::new(|point: IVec3| {
            let level = point.y.clamp(-half, half);
            let along = match half {
                0 => f64::from(point.y.signum()),
                _ => f64::from(level) / f64::from(half),
            };
            let on_ball = sphere::place(point - level * IVec3::Y, self.radius, rings);
            turn * (on_ball + along * self.length / 2.0 * DVec3::Y)
        });
        let mut tets = Vec::new();
        fill_caps(&mut lattice, rings, half, &mut tets);
        for side in [-1, 1] {
            for level in 0..half {
                fill_prisms(
                    &mut lattice,
                    rings,
                    [side * level, side * (level + 1)],
                    &mut tets,
                );
            }
        }
        lattice.into_tet_mesh(tets)
    }

    /// A surface alone, with one band of triangles between the caps.
    pub fn surface(&self) -> Result<TriMesh, MeshError> {
        let turn = self.checked_turn()?;
        let ball = TriMesh::sphere(self.radius, self.resolution)?;
        // A point here is a vertex of the ball, in x, and the side to which it is moved, in y.
        let mut lattice = Lattice::new(|point: IVec3| {
            let shift = f64::from(point.y) * self.length / 2.0 * DVec3::Y;
            turn * (ball.vertices()[point.x as usize] + shift)
        });
        let moved = |vertex: u32, side: i32| IVec3::new(vertex as i32, side, 0);
        let height = |vertex: u32| ball.vertices()[vertex as usize].y;
        let mut triangles = Vec::new();
        for &[a, b, c] in ball.triangles() {
            let side = match self.length > 0.0 {
                true => (height(a) + height(b) + height(c)).signum() as i32,
                false => 0,
            };
            triangles.push(lattice.element([a, b, c].map(|vertex| moved(vertex, side))));
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if side > 0 && height(from) == 0.0 && height(to) == 0.0 {
                    let [p, q, r, s] =
                        [moved(to, 1), moved(from, 1), moved(from, -1), moved(to, -1)];
                    triangles.extend([[p, q, r], [p, r, s]].map(|half| lattice.element(half)));
                }
            }
        }
        TriMesh::new(lattice.vertices, triangles)
    }

    fn checked_turn(&self) -> Result<glam::DMat3, MeshError> {
        check_length("radius", self.radius)?;
        check_length_or_zero("length", self.length)?;
        turn_to(self.axis)
    }
}
