//! A run's own files read back, and animated meshes for other programs.
//!
//! The writers take one body at a time and one frame at a time, so that none holds the whole run.

mod cache;
mod glb;
mod names;
mod usda;

use std::io;

use glam::{DAffine3, DQuat, DVec3};

pub use crate::read::vtk::recorded::{
    Listed, StoredField, StoredGrid, read_collection, read_grid, read_grid_points,
};
pub use cache::{write_obj, write_pc2};
pub use glb::Glb;
pub use names::file_stems;
pub use usda::Usda;

/// A body's mesh, in metres with z up.
#[derive(Clone, Copy, Debug)]
pub struct Actor<'a> {
    /// Any text.
    pub name: &'a str,
    /// At the first time or, if placements move it, in its own coordinates. There is at least one.
    pub points: &'a [DVec3],
    /// Indices of `points`. There may be none.
    pub triangles: &'a [[u32; 3]],
    /// Red, green and blue, linear.
    pub color: [f32; 3],
}

/// A turn about the origin, and then a shift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Of unit length.
    pub rotation: DQuat,
    /// In metres.
    pub position: DVec3,
}

impl Placement {
    /// Where it puts points.
    pub fn apply(self, points: &[DVec3]) -> Vec<DVec3> {
        let map = DAffine3::from_rotation_translation(self.rotation, self.position);
        Vec::from_iter(points.iter().map(|&point| map.transform_point3(point)))
    }
}

/// The positions of a mesh's points at each time, in turn.
pub type Positions<'a> = &'a mut dyn Iterator<Item = io::Result<Vec<DVec3>>>;

/// How an [`Actor`] moves.
pub enum Movement<'a> {
    /// As a whole: a placement for each time, or one for all.
    Rigid(&'a [Placement]),
    /// Point by point.
    Deforming(Positions<'a>),
}

/// Content that a format cannot hold.
fn unfit(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message.into())
}

/// The formats hold single precision, which a coordinate may outgrow.
fn single(point: DVec3) -> io::Result<[f32; 3]> {
    match point.as_vec3() {
        single if single.is_finite() => Ok(single.to_array()),
        _ => Err(unfit(format!("{point:?} is beyond single precision"))),
    }
}

/// The low and high corners of the box around points.
fn bounds(points: &[[f32; 3]]) -> [[f32; 3]; 2] {
    let corner = |pick: fn(f32, f32) -> f32| {
        let each = |a: [f32; 3], b: [f32; 3]| std::array::from_fn(|at| pick(a[at], b[at]));
        points.iter().copied().reduce(each).unwrap_or_default()
    };
    [corner(f32::min), corner(f32::max)]
}

fn little_endian(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|own| own.to_le_bytes()).collect()
}
