//! Spheres that fill a surface, the links between them, and the skin that follows them.

mod binding;
mod links;
mod regions;
mod segment;
mod skin;

use std::f64::consts::PI;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub use links::Section;
pub use segment::{Hit, first_hit, hit_triangle};
pub use skin::{Nodes, Skin, Weight, neighbours};

use crate::TriMesh;
use crate::lattice::{self, LatticeError};
use crate::meshing::nearest_triangles;
use regions::{Regions, Samples};

/// The most spheres that may be asked for.
pub const MAX_SPHERES: usize = 20_000;
/// The volume is sampled by about this many cells for each sphere, and by no fewer in all.
const SAMPLES: [usize; 2] = [80, 10_000];

/// A surface, filled with spheres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Filling {
    /// The centroid of the region that each sphere stands for.
    pub centers: Vec<DVec3>,
    /// That of a ball with the region's volume, or less where the surface is nearer.
    pub radii: Vec<f64>,
    /// The volume of each region. Their sum is the body's.
    pub volumes: Vec<f64>,
    /// One for each pair of regions that meet, in rising order.
    pub links: Vec<Section>,
    /// How many holes in the surface were covered.
    pub holes: usize,
}

/// Why a surface could not be filled with spheres.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FillError {
    /// The count is 0 or too large.
    #[error("the number of spheres is {0}, but must be from 1 to {MAX_SPHERES}")]
    BadCount(usize),
    /// A part would be left without a sphere.
    #[error("the shape has {0} separate parts, and each needs a sphere; use more spheres")]
    TooFew(usize),
    /// The surface has no inside.
    #[error(
        "the surface encloses no volume: it is a flat sheet, or too open to have an inside; give it a thickness, or give `nodes` and `links`, and the surface as their `skin`"
    )]
    NoVolume,
    /// The volume could not be sampled.
    #[error("the shape cannot be divided among {0} spheres; change their number")]
    Indivisible(usize),
}

/// Fills a welded and [oriented](TriMesh::oriented) surface with exactly `count` spheres.
///
/// The same input gives the same spheres.
pub fn fill(surface: &TriMesh, count: usize) -> Result<Filling, FillError> {
    if !(1..=MAX_SPHERES).contains(&count) {
        return Err(FillError::BadCount(count));
    }
    let cut = lattice::cell_size_for(surface, (SAMPLES[0] * count).max(SAMPLES[1]))
        .and_then(|size| lattice::cut(surface, size));
    let (lattice, _) = cut.map_err(|error| match error {
        LatticeError::NoVolume => FillError::NoVolume,
        _ => FillError::Indivisible(count),
    })?;
    let samples = Samples::of(&lattice);
    let regions = Regions::new(&samples, count)?;
    let feet = nearest_triangles(surface, &regions.centers);
    let radius = |((center, volume), (_, foot)): ((&DVec3, &f64), (u32, DVec3))| {
        let whole = (0.75 * volume / PI).cbrt();
        center.distance(foot).clamp(0.1 * whole, whole)
    };
    let spheres = regions.centers.iter().zip(&regions.volumes);
    Ok(Filling {
        radii: spheres.zip(feet).map(radius).collect(),
        links: links::sections(&samples, &regions),
        centers: regions.centers,
        volumes: regions.volumes,
        holes: lattice.holes,
    })
}
