//! Moves a closed surface inward, so that spheres swept over it reach the drawn faces again.
//!
//! A vertex `p` of depth `t` goes to `p - s t d`. Its direction `d` has `n . d = 1` for the normal
//! `n` of each face around it, so a sphere of radius `s t` there touches all their planes, and so
//! does one anywhere between, with a radius that is linear over a triangle. That holds for any share
//! `s`, which is therefore free to be lowered until the surface is sound: see `shares`.

mod direction;
mod refinement;
mod shares;
mod walls;

use crate::TriMesh;
use shares::Shares;

/// The least share. A vertex with less room moves less, so its sphere stands out by up to this.
pub const LEAST_SHARE: f64 = 0.01;

/// Refinement goes on for as many rounds as take this many triangles in all...
const WORK: usize = 300_000;
/// ...but no more than this.
const ROUNDS: usize = 12;

/// A surface moved inward.
#[derive(Clone, Debug, PartialEq)]
pub struct Inset {
    /// It crosses itself only where the given one does, and no triangle is turned over.
    pub mesh: TriMesh,
    /// The share of its depth that each vertex has moved by, from [`LEAST_SHARE`] to 1.
    pub shares: Vec<f64>,
    /// For each vertex added after the given ones, the two earlier ones midway between which it is.
    pub parents: Vec<[u32; 2]>,
}

/// Insets a surface that is closed and wound outward, by a depth for each vertex.
///
/// It keeps its vertices and triangles. Unused vertices stay where they are.
pub fn inset(mesh: &TriMesh, depths: &[f64]) -> Inset {
    let mut shares = Shares::new(mesh, depths);
    shares.uncross();
    shares.finish()
}

/// Like [`inset`], but triangles are cut anew where a detail would thin the layer of a large face.
pub fn refined(given: &TriMesh, depth: f64) -> Inset {
    let (mut mesh, mut parents) = (given.clone(), Vec::new());
    let mut rounds = (WORK / given.triangles().len()).clamp(1, ROUNDS);
    let mut is_first = true;
    loop {
        let depths = vec![depth; mesh.vertices().len()];
        let mut shares = Shares::new(&mesh, &depths);
        let edges_to_split = |shares: &Shares, rounds: usize| match rounds {
            0 => Vec::new(),
            _ => refinement::edges_to_split(shares, depth),
        };
        // Slivers cause most of the trouble, and flips alone may cure it.
        let must_flip = |shares: &Shares| is_first && shares.share.iter().any(|&own| own < 1.0);
        let mut edges = edges_to_split(&shares, rounds);
        if edges.is_empty() && !must_flip(&shares) {
            shares.uncross();
            rounds = rounds.saturating_sub(2);
            edges = edges_to_split(&shares, rounds);
            if edges.is_empty() && !must_flip(&shares) {
                let inset = shares.finish();
                return Inset { parents, ..inset };
            }
        }
        if std::mem::take(&mut is_first) {
            edges.clear();
        }
        mesh = refinement::recut(&mesh, &edges, depth);
        parents.extend(edges);
        rounds = rounds.saturating_sub(1);
    }
}
