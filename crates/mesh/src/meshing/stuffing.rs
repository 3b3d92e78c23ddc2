//! The stages of meshing at one cell size, and the search for the size that meets a budget.

use super::complex::Complex;
use super::creases::Features;
use super::lattice::Lattice;
use super::smoothing::Guide;
use super::surface::Surface;
use super::{FillError, MAX_TETS, cutting, fitting, improvement, pieces, snapping};

/// The most cell sizes that are tried for a budget.
const ATTEMPTS: usize = 8;
/// A mesh with this share of the budget is near enough to be topped up.
const ENOUGH: f64 = 0.8;

pub(super) struct Stuffing {
    pub complex: Complex,
    pub cell_size: f64,
    /// How many more pieces there are than the surface has.
    pub breaks: usize,
    features: Features,
}

pub(super) fn with_cell_size(
    surface: &Surface,
    volume: f64,
    cell_size: f64,
) -> Result<Stuffing, FillError> {
    let [low, high] = surface.bounds;
    let extent = (high - low).max_element();
    let too_fine = FillError::TooFine { cell_size, extent };
    let too_coarse = FillError::TooCoarse {
        cell_size,
        thickness: 2.0 * volume / surface.area,
    };
    if expected_count(surface, volume, cell_size) > MAX_TETS as f64 || extent > 1e6 * cell_size {
        return Err(too_fine);
    } else if cell_size > 4.0 * extent {
        return Err(too_coarse);
    } else if low.abs().max(high.abs()).max_element() > 1e8 * cell_size {
        return Err(FillError::TooFar);
    }
    let features = Features::new(surface, cell_size);
    let mut complex = Lattice::new(surface.bounds, cell_size)
        .covering(surface)
        .ok_or(too_fine)?;
    snapping::snap(&mut complex, surface, &features, cell_size);
    cutting::carve(&mut complex, surface, cell_size);
    pieces::settle_roles(&mut complex);
    pieces::unpinch(&mut complex);
    improvement::improve(
        &mut complex,
        Guide {
            surface,
            features: &features,
        },
    );
    let breaks = pieces::drop_crumbs(&mut complex, surface);
    if complex.tet_count() == 0 {
        return Err(too_coarse);
    }
    Ok(Stuffing {
        complex,
        cell_size,
        breaks,
        features,
    })
}

pub(super) fn with_budget(
    surface: &Surface,
    volume: f64,
    budget: usize,
) -> Result<Stuffing, FillError> {
    let aim = 0.9 * budget as f64;
    let mut cell_size = surface.diagonal();
    while expected_count(surface, volume, cell_size) < 0.6 * aim {
        cell_size *= 0.98;
    }
    // Too few can be topped up, and too many cannot be thinned out.
    let miss = |stuffing: &Stuffing| match stuffing.complex.tet_count() as f64 / budget as f64 {
        share if share > 1.02 => share,
        share => (1.0 - share).max(0.0),
    };
    let (mut best, mut too_fine, mut too_coarse) = (None::<Stuffing>, 0.0_f64, f64::INFINITY);
    let mut failure = FillError::NoVolume;
    for _ in 0..ATTEMPTS {
        let count = match with_cell_size(surface, volume, cell_size) {
            Ok(stuffing) => {
                let count = stuffing.complex.tet_count() as f64;
                best = best
                    .into_iter()
                    .chain([stuffing])
                    .min_by(|a, b| miss(a).total_cmp(&miss(b)));
                count
            }
            Err(error) => {
                let is_coarse = matches!(error, FillError::TooCoarse { .. });
                failure = error;
                if is_coarse { 0.2 * aim } else { 2.0 * aim }
            }
        };
        if best.as_ref().is_some_and(|best| miss(best) <= 1.0 - ENOUGH) {
            break;
        }
        *(if count > aim {
            &mut too_fine
        } else {
            &mut too_coarse
        }) = cell_size;
        cell_size *= (count / aim).powf(0.45).clamp(0.5, 3.0);
        if cell_size <= too_fine || cell_size >= too_coarse {
            cell_size = (too_fine * too_coarse).sqrt();
        }
    }
    let mut best = best.ok_or(failure)?;
    let features = &best.features;
    fitting::top_up(&mut best.complex, Guide { surface, features }, budget);
    Ok(best)
}

/// Twelve to a cell, and those that cutting adds. Detail adds more.
fn expected_count(surface: &Surface, volume: f64, cell_size: f64) -> f64 {
    (12.0 * volume / cell_size + 3.0 * surface.area) / cell_size / cell_size
}
