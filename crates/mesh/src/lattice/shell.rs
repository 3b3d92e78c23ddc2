//! The surface made closed, and moved off the lattice's planes, lines and nodes.

use std::collections::{BTreeMap, HashSet};

use glam::DVec3;

use super::LatticeError;
use crate::TriMesh;
use crate::meshing::sets::connected;
use crate::topology::{Sides, is_collapsed, lowest_first};
use crate::vertices::{area_vector, corners, signed_volume};

/// In cells: a vertex this near to a plane of the lattice is meant to be on it.
pub(super) const SNAP: f64 = 1e-4;
/// In cells: about how far vertices are moved. It is far above rounding, and far below `SNAP`.
const NUDGE: f64 = 1e-8;

/// Triangles that run through each edge equally often both ways, so winding numbers are whole.
pub(super) struct Shell {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    pub bounds: [DVec3; 2],
    pub holes: usize,
}

impl Shell {
    pub fn new(surface: &TriMesh) -> Result<Self, LatticeError> {
        // Two triangles wound against each other are a wall between parts that are one body.
        let all: HashSet<_> = (surface.triangles().iter().copied().map(lowest_first)).collect();
        let bounds_material = |&[a, b, c]: &[u32; 3]| {
            !is_collapsed([a, b, c]) && !all.contains(&lowest_first([a, c, b]))
        };
        let mut shell = Self {
            vertices: surface.vertices().to_vec(),
            triangles: (surface.triangles().iter().copied().filter(bounds_material)).collect(),
            bounds: surface.bounds(),
            holes: 0,
        };
        shell.cover_holes();
        let cone = |[a, b, c]: [DVec3; 3]| signed_volume([shell.bounds[0], a, b, c]);
        let volume: f64 = shell.corners().map(cone).sum();
        if volume.abs() <= 1e-7 * surface.area().powf(1.5) {
            return Err(LatticeError::NoVolume);
        }
        if volume < 0.0 {
            shell.triangles.iter_mut().for_each(|own| own.swap(1, 2));
        }
        Ok(shell)
    }

    pub fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        (self.triangles.iter()).map(|&triangle| corners(&self.vertices, triangle))
    }

    pub fn extent(&self) -> f64 {
        (self.bounds[1] - self.bounds[0]).max_element()
    }

    /// The origin of the lattice, and the vertices measured from it in cells.
    ///
    /// A vertex on a plane goes to the side of the material, so that a face on it cuts no sliver
    /// from the next cell.
    pub fn in_cells(&self, cell_size: f64, seed: u64) -> (DVec3, Vec<DVec3>) {
        let [low, high] = self.bounds;
        let counts = ((high - low) / cell_size - SNAP).ceil().max(DVec3::ONE);
        let origin = low.midpoint(high) - counts * cell_size / 2.0;
        let mut outward = vec![DVec3::ZERO; self.vertices.len()];
        for (triangle, points) in self.triangles.iter().zip(self.corners()) {
            // The odd power gives the say to triangles that lie in the plane.
            let normal = area_vector(points).normalize_or_zero().map(|n| n.powi(15));
            (triangle.iter()).for_each(|&vertex| outward[vertex as usize] += normal);
        }
        let mut state = seed;
        let place = |(vertex, outward): (&DVec3, DVec3)| {
            let exact = (*vertex - origin) / cell_size;
            DVec3::from([0, 1, 2].map(|axis| {
                let (plane, nudge) = (exact[axis].round(), NUDGE * (1.0 + random(&mut state)));
                if (exact[axis] - plane).abs() > SNAP {
                    exact[axis] + nudge - 1.5 * NUDGE
                } else if plane >= counts[axis] || plane > 0.0 && outward[axis] > 0.0 {
                    plane - nudge
                } else {
                    plane + nudge
                }
            }))
        };
        (
            origin,
            self.vertices.iter().zip(outward).map(place).collect(),
        )
    }

    /// Covers each rim with a fan from its centre.
    fn cover_holes(&mut self) {
        let mut rims = Vec::new();
        for group in Sides::of_triangles(&self.triangles).groups() {
            let [a, b] = group[0].vertices;
            let reversed = group.iter().filter(|side| side.reversed).count();
            let forward = group.len() - reversed;
            let missing = if forward > reversed { [b, a] } else { [a, b] };
            rims.extend(std::iter::repeat_n(missing, forward.abs_diff(reversed)));
        }
        let loops = connected(self.vertices.len(), rims.iter().copied());
        let mut holes = BTreeMap::<u32, Vec<[u32; 2]>>::new();
        for edge in rims {
            holes.entry(loops[edge[0] as usize]).or_default().push(edge);
        }
        self.holes = holes.len();
        for rim in holes.into_values() {
            let sum: DVec3 = rim.iter().map(|own| self.vertices[own[0] as usize]).sum();
            let center = self.vertices.len() as u32;
            self.vertices.push(sum / rim.len() as f64);
            (self.triangles).extend(rim.iter().map(|&[a, b]| [a, b, center]));
        }
    }
}

/// From 0 to 1, by Knuth's linear congruence.
fn random(state: &mut u64) -> f64 {
    *state =
        (state.wrapping_mul(6_364_136_223_846_793_005)).wrapping_add(1_442_695_040_888_963_407);
    (*state >> 11) as f64 / (1_u64 << 53) as f64
}
