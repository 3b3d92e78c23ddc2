//! Repairs what CAD exports get wrong, without adding or moving a vertex.
//!
//! After welding and winding, an open surface has its cracks stitched, its stray faces dropped and
//! its small holes covered. Those changes are kept only if it then encloses a volume, so a sheet
//! stays as it was drawn. Last, triangles without area are taken out.

mod closing;
mod flat;

use glam::DVec3;

use super::sets::connected;
use crate::vertices::signed_volume;
use crate::weld;
use crate::{MeshError, TriMesh};

/// The share of the diagonal that rounding in a file can amount to.
const ROUNDING: f64 = 1e-6;

/// How far to go to close a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    /// Only weld it.
    Nothing,
    /// Stitch cracks no wider than rounding as well.
    Cracks,
    /// Also stitch wider ones, drop stray faces and cover small holes.
    Holes,
}

/// What it took to close a surface.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Closure {
    /// The number of open edges that were stitched to others.
    pub stitched_edges: usize,
    /// No crack was wider than this.
    pub crack_width: f64,
    /// The middle of each face that was dropped, as it stuck out of the surface or divided it.
    pub strays: Vec<DVec3>,
    /// The middle and the width of each hole that was covered.
    pub holes: Vec<(DVec3, f64)>,
}

/// A surface after its repair.
#[derive(Clone, Debug, PartialEq)]
pub struct Mended {
    /// Every vertex is used, and every triangle has a normal.
    pub mesh: TriMesh,
    /// For each given vertex, its index in `mesh`, if it is there.
    pub index: Vec<Option<u32>>,
    /// The number of triangles that were turned to face outward.
    pub flipped_count: usize,
    /// The number that were dropped as repeats of others.
    pub repeated_count: usize,
    /// The number that were taken out as they had no area, or none after welding.
    pub flat_count: usize,
    /// The middle of each part that faced outward inside another, and was turned into a cavity.
    pub buried: Vec<DVec3>,
    /// What closed it.
    pub closure: Closure,
}

/// Welds vertices closer than `merge_distance`, winds the surface outward and repairs it.
pub fn mend(given: &TriMesh, merge_distance: f64, closing: Closing) -> Result<Mended, MeshError> {
    let (oriented, index) = given.repaired_from(merge_distance)?;
    let (mut mesh, mut flipped_count) = (oriented.mesh, oriented.flipped_count);
    let mut buried = oriented.buried;
    let is_collapsed = |triangle: &&[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| index[vertex as usize]);
        a == b || b == c || c == a
    };
    let collapsed = given.triangles().iter().filter(is_collapsed).count();
    let repeated_count =
        (given.triangles().len() - mesh.triangles().len()).saturating_sub(collapsed);

    let [low, high] = mesh.bounds();
    let rounding = ROUNDING * low.distance(high);
    let mut target = Vec::from_iter(0..mesh.vertices().len() as u32);
    let mut closure = Closure::default();
    if closing != Closing::Nothing
        && !mesh.is_closed()
        && let Some(closed) = closing::close(&mesh, rounding, closing == Closing::Holes)
    {
        (mesh, target, closure) = (closed.mesh, closed.target, closed.closure);
        flipped_count += closed.flipped_count;
        buried.extend(closed.buried);
    }
    let noise = 1e-6 * rounding + 16.0 * f64::EPSILON * low.abs().max(high.abs()).max_element();
    let (triangles, flat_count) = flat::remove(&mesh, merge_distance.min(rounding), noise);
    if triangles.is_empty() {
        return Err(MeshError::NoArea);
    }
    let kept = weld::compact(mesh.vertices(), triangles, &target, TriMesh::new)?;
    Ok(Mended {
        index: Vec::from_iter(index.iter().map(|&at| kept.index[at? as usize])),
        mesh: kept.mesh,
        flipped_count,
        repeated_count,
        flat_count: flat_count + collapsed,
        buried,
        closure,
    })
}

/// How many parts of a closed, mended surface share no vertex. A cavity is not a part.
pub fn part_count(mesh: &TriMesh) -> usize {
    let sides = (mesh.triangles().iter()).flat_map(|&[a, b, c]| [[a, b], [b, c]]);
    let firsts = connected(mesh.vertices().len(), sides);
    let mut volumes = vec![0.0; firsts.len()];
    for (triangle, [a, b, c]) in mesh.triangles().iter().zip(mesh.corners()) {
        let first = firsts[triangle[0] as usize] as usize;
        volumes[first] += signed_volume([mesh.vertices()[first], a, b, c]);
    }
    volumes.iter().filter(|&&volume| volume > 0.0).count()
}
