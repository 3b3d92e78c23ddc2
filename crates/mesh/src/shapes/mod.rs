//! Generated shapes, each laid out on an integer lattice so that shared vertices match exactly.

mod cuboid;
mod sphere;

use std::collections::HashMap;

use glam::{DVec3, IVec3};

use crate::vertices::{corners, signed_volume};
use crate::{MeshError, TetMesh};

/// The most elements that a generated shape may have.
pub(crate) const MAX_ELEMENTS: f64 = 1e7;

fn check_size(parameter: &'static str, elements: f64) -> Result<(), MeshError> {
    if elements > MAX_ELEMENTS {
        return Err(MeshError::TooFine {
            parameter,
            elements,
        });
    }
    Ok(())
}

/// Lengths whose fifth power an `f64` holds with room to spare.
fn is_length(value: f64) -> bool {
    (1e-30..=1e30).contains(&value)
}

/// Numbers lattice points in the order of their first use.
struct Lattice<Place> {
    place: Place,
    numbers: HashMap<IVec3, u32>,
    vertices: Vec<DVec3>,
}

impl<Place: Fn(IVec3) -> DVec3> Lattice<Place> {
    fn new(place: Place) -> Self {
        Self {
            place,
            numbers: HashMap::new(),
            vertices: Vec::new(),
        }
    }

    fn vertex(&mut self, point: IVec3) -> u32 {
        *self.numbers.entry(point).or_insert_with(|| {
            self.vertices.push((self.place)(point));
            self.vertices.len() as u32 - 1
        })
    }

    fn element<const N: usize>(&mut self, points: [IVec3; N]) -> [u32; N] {
        points.map(|point| self.vertex(point))
    }

    /// Mirrored cells list their corners with either handedness, which is no fault to report.
    fn into_tet_mesh(self, mut tets: Vec<[u32; 4]>) -> Result<TetMesh, MeshError> {
        for tet in &mut tets {
            if signed_volume(corners(&self.vertices, *tet)) < 0.0 {
                tet.swap(1, 2);
            }
        }
        TetMesh::new(self.vertices, tets)
    }
}

/// The points from zero up to, but without, `counts`; z runs fastest.
fn grid(counts: IVec3) -> impl Iterator<Item = IVec3> {
    (0..counts.x).flat_map(move |x| {
        (0..counts.y).flat_map(move |y| (0..counts.z).map(move |z| IVec3::new(x, y, z)))
    })
}
