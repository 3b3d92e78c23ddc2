//! Generated shapes. Most are laid out on an integer lattice so that shared vertices match exactly.

mod beam;
mod capsule;
mod cone;
mod convex;
mod cuboid;
mod heightfield;
mod hull;
mod rings;
mod sphere;

use std::collections::HashMap;

use glam::{DMat3, DVec3, IVec3};

pub use beam::Beam;
pub use capsule::Capsule;
pub use cone::Cone;
pub use convex::{Convex, Dent};
pub use heightfield::Heightfield;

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

fn check_length(name: &'static str, value: f64) -> Result<(), MeshError> {
    match is_length(value) {
        true => Ok(()),
        false => Err(MeshError::parameter(
            name,
            value,
            "above 0 (from 1e-30 to 1e30)",
        )),
    }
}

fn check_length_or_zero(name: &'static str, value: f64) -> Result<(), MeshError> {
    match (0.0..=1e30).contains(&value) {
        true => Ok(()),
        false => Err(MeshError::parameter(name, value, "from 0 to 1e30")),
    }
}

/// How many layers to cut `length` into, where `cell` is the width of the elements.
///
/// Past `plenty`, elements grow up to three times as long as wide, to keep slender shapes cheap.
fn layers_along(length: f64, cell: f64, plenty: f64) -> f64 {
    (length / cell).min(plenty).max(length / (3.0 * cell))
}

/// A rotation that turns y to `axis`. It is exact for the coordinate axes.
fn turn_to(axis: DVec3) -> Result<DMat3, MeshError> {
    let refusal = || MeshError::parameter("axis", axis.to_array(), "a direction");
    let y = axis.try_normalize().ok_or_else(refusal)?;
    let near_x = if y.x.abs() < 0.9 {
        DVec3::X
    } else {
        DVec3::NEG_Y * y.x
    };
    let x = near_x.reject_from_normalized(y).normalize();
    Ok(DMat3::from_cols(x, y, x.cross(y)))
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

    fn into_tet_mesh(self, tets: Vec<[u32; 4]>) -> Result<TetMesh, MeshError> {
        generated(self.vertices, tets)
    }
}

/// Mirrored cells list their corners with either handedness, which is no fault to report.
fn generated(vertices: Vec<DVec3>, mut tets: Vec<[u32; 4]>) -> Result<TetMesh, MeshError> {
    for tet in &mut tets {
        if signed_volume(corners(&vertices, *tet)) < 0.0 {
            tet.swap(1, 2);
        }
    }
    TetMesh::new(vertices, tets).map_err(|error| match error {
        MeshError::FlatTet { .. } => MeshError::TooThin,
        other => other,
    })
}

/// The points from zero up to, but without, `counts`; z runs fastest.
fn grid(counts: IVec3) -> impl Iterator<Item = IVec3> {
    (0..counts.x).flat_map(move |x| {
        (0..counts.y).flat_map(move |y| (0..counts.z).map(move |z| IVec3::new(x, y, z)))
    })
}
