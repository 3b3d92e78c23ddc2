//! Why a surface could not be filled.

use super::MAX_TETS;
use crate::MeshError;

/// Why a surface could not be filled. Lengths are in the surface's own unit.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FillError {
    /// The cell size is not a length.
    #[error("the cell size is {0}, but must be finite and above 0")]
    BadCellSize(f64),
    /// The budget is 0 or too large.
    #[error("the number of tetrahedra is {0}, but must be from 1 to {MAX_TETS}")]
    BadBudget(usize),
    /// The cell size would give too many tetrahedra.
    #[error(
        "a cell size of {} would make more than {MAX_TETS} tetrahedra in a shape that is {} across; check the units, or use a larger cell size",
        rounded(*cell_size),
        rounded(*extent)
    )]
    TooFine {
        /// The size that was tried.
        cell_size: f64,
        /// The longest side of the box around the surface.
        extent: f64,
    },
    /// No tetrahedron fits.
    #[error(
        "a cell size of {} is too coarse to catch anything of a shape that is about {} thick; check the units, or use a smaller cell size or more tetrahedra",
        rounded(*cell_size),
        rounded(*thickness)
    )]
    TooCoarse {
        /// The size that was tried.
        cell_size: f64,
        /// Twice the volume over the area.
        thickness: f64,
    },
    /// The surface has no inside.
    #[error(
        "the surface encloses no volume: it is a flat sheet, or too open to have an inside; give it a thickness, or use it as a rigid body"
    )]
    NoVolume,
    /// Rounding would spoil the tetrahedra.
    #[error("the surface is too far from the origin for its size; move it nearer")]
    TooFar,
    /// The surface could not be repaired.
    #[error(transparent)]
    Mesh(#[from] MeshError),
}

/// A number with three digits.
pub(crate) fn rounded(value: f64) -> String {
    let short = format!("{value:.2e}");
    match short.parse::<f64>() {
        Ok(plain) if plain == 0.0 || (1e-4..1e6).contains(&plain.abs()) => plain.to_string(),
        _ => short,
    }
}
