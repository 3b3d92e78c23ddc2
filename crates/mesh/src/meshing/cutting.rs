//! Makes the lattice conform to the surface, and drops what is outside.
//!
//! As in isosurface stuffing (Labelle and Shewchuk, 2007), vertices near the surface are moved onto
//! it, and edges that still cross it are cut. Their stencils assume an undisturbed lattice; here
//! edges are split one at a time, which also serves beside features and for walls between vertices.

use glam::DVec3;

use super::complex::{Complex, Role};
use super::simplex::center;
use super::sorting;
use super::surface::Surface;

/// A vertex moves onto the surface from this share of the length of its edges.
const WARP: f64 = 0.3;
/// The grade that such a move must leave.
const WARPED_GRADE: f64 = 0.15;
/// An edge that dips through a smooth patch by less than this share of its length only grazes it.
const GRAZE: f64 = 0.06;
/// In cells: later cuts keep this far apart, or those along a crease that is left out multiply.
const LEAST_GAP: f64 = 0.04;
/// Each round cuts the edges that the last one made.
const ROUNDS: usize = 8;

pub(super) fn carve(complex: &mut Complex, surface: &Surface, cell_size: f64) {
    warp(complex, surface);
    let is_inside = |at| complex.role(at) == Role::Free && surface.contains(complex.point(at));
    let mut cutter = Cutter {
        inside: complex.vertices().map(is_inside).collect(),
        complex,
        surface,
        cell_size,
    };
    let mut changed: Vec<_> = cutter.complex.vertices().collect();
    for round in 0..ROUNDS {
        let edges = cutter.complex.edges_at(changed);
        changed = edges
            .into_iter()
            .filter_map(|edge| cutter.cut(edge, round))
            .collect();
    }
    let indices: Vec<_> = cutter.complex.indices().collect();
    let mut inside = vec![false; indices.last().map_or(0, |&last| last as usize + 1)];
    for &index in &indices {
        inside[index as usize] = cutter.is_inside(cutter.complex.tet(index));
    }
    sorting::mend(complex, surface, &mut inside);
    for index in indices.into_iter().filter(|&index| !inside[index as usize]) {
        complex.remove_tet(index);
    }
}

/// Moves vertices to their nearest points on the surface, the nearest first.
fn warp(complex: &mut Complex, surface: &Surface) {
    let mut near = Vec::new();
    for vertex in complex
        .vertices()
        .filter(|&at| complex.role(at) == Role::Free)
    {
        let (point, spacing) = (complex.point(vertex), complex.spacing(vertex));
        let foot = surface.nearest(point, WARP * spacing);
        near.extend(foot.map(|foot| (foot.point.distance(point) / spacing, vertex, foot)));
    }
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (share, vertex, foot) in near {
        // The nearer the vertex, the worse the slivers that cutting beside it would make.
        let least = WARPED_GRADE
            .min(share)
            .min(0.5 * complex.worst(complex.star(vertex)));
        if complex.worst_from(foot.point, &complex.shell(&[vertex])) > least.max(1e-6) {
            complex.put(
                vertex,
                foot.point,
                Role::Patch(surface.patches[foot.triangle]),
            );
        }
    }
}

struct Cutter<'a> {
    complex: &'a mut Complex,
    surface: &'a Surface,
    cell_size: f64,
    inside: Vec<bool>,
}

impl Cutter<'_> {
    /// Whether a vertex is inside, or `None` if it is on the surface.
    fn side(&self, vertex: u32) -> Option<bool> {
        (self.complex.role(vertex) == Role::Free).then(|| self.inside[vertex as usize])
    }

    fn is_inside(&self, tet: [u32; 4]) -> bool {
        let sides = tet.map(|vertex| self.side(vertex));
        match [true, false].map(|side| sides.contains(&Some(side))) {
            [true, false] => true,
            [false, true] => false,
            _ => self.surface.contains(center(self.complex.corners(tet))),
        }
    }

    /// Returns the vertex that was put where the edge crosses the surface, if it does.
    fn cut(&mut self, edge: [u32; 2], round: usize) -> Option<u32> {
        let (share, role) = self.piercing(edge).or_else(|| self.across_hole(edge))?;
        let [from, to] = self.complex.corners(edge);
        let point = from + share * (to - from);
        if round >= 2 && !self.joins_sides(edge) && self.is_crowded(edge, point) {
            return None;
        }
        let nearer = edge[usize::from(share > 0.5)];
        let grade = |simplex: &[u32]| self.complex.worst_from(point, &self.complex.shell(simplex));
        let split = grade(&edge);
        if self.side(nearer).is_some()
            && share.min(1.0 - share) < WARP
            && grade(&[nearer]) > split.min(WARPED_GRADE)
        {
            self.complex.put(nearer, point, role);
            return Some(nearer);
        }
        (split > 1e-7).then(|| self.complex.split(&edge, point, role))
    }

    /// Whether a vertex beside the edge is on the surface very near to the point already.
    fn is_crowded(&self, edge: [u32; 2], point: DVec3) -> bool {
        let mut beside = self
            .complex
            .around(&edge)
            .flat_map(|index| self.complex.tet(index));
        let least = LEAST_GAP * self.cell_size;
        beside.any(|at| self.side(at).is_none() && self.complex.point(at).distance(point) < least)
    }

    /// The first place where the edge passes between inside and outside through a triangle.
    fn piercing(&self, edge: [u32; 2]) -> Option<(f64, Role)> {
        let (ends, length) = (self.complex.corners(edge), self.complex.length(edge));
        let mut hits = self.surface.piercings(ends);
        let margin = |end| {
            self.side(end)
                .map_or(1e-4 * self.cell_size / length, |_| 0.0)
        };
        hits.retain(|hit| hit.0 > margin(edge[0]) && hit.0 < 1.0 - margin(edge[1]));
        hits.dedup_by(|later, earlier| later.0 - earlier.0 < 1e-6);
        if hits.is_empty() || self.complex.crease_edges.contains(&edge) {
            return None;
        }
        let shares: Vec<_> = [0.0]
            .into_iter()
            .chain(hits.iter().map(|hit| hit.0))
            .chain([1.0])
            .collect();
        let middle =
            |stretch: usize| ends[0].lerp(ends[1], shares[stretch].midpoint(shares[stretch + 1]));
        let must_cut = self.joins_sides(edge);
        let crosses = |&(at, &(_, triangle)): &(usize, &(f64, usize))| {
            let patch = self.surface.patches[triangle];
            let grazes = |end: u32, stretch| self.grazes(end, middle(stretch), patch, length);
            (must_cut || !(grazes(edge[0], at) || grazes(edge[1], at + 1)))
                && self.surface.contains(middle(at)) != self.surface.contains(middle(at + 1))
        };
        let (_, &(share, triangle)) = hits.iter().enumerate().find(crosses)?;
        Some((share, Role::Patch(self.surface.patches[triangle])))
    }

    /// Whether the stretch of an edge around `middle`, on the side of `end`, is too shallow to keep.
    fn grazes(&self, end: u32, middle: DVec3, patch: u32, length: f64) -> bool {
        let reach = (GRAZE * length).max(0.01 * self.cell_size);
        let depth = self.surface.distance(middle, reach);
        let touch = 1e-6 * self.cell_size;
        let on_patch = |triangle: usize| self.surface.patches[triangle] == patch;
        depth < touch
            || (depth < reach
                && self
                    .surface
                    .has_near(self.complex.point(end), touch, on_patch))
    }

    fn joins_sides(&self, edge: [u32; 2]) -> bool {
        matches!(edge.map(|end| self.side(end)), [Some(a), Some(b)] if a != b)
    }

    /// Where the winding number passes one half, on an edge that meets no triangle there.
    fn across_hole(&self, edge: [u32; 2]) -> Option<(f64, Role)> {
        if !self.joins_sides(edge) {
            return None;
        }
        let [from, to] = self.complex.corners(edge);
        let (mut low, mut high) = (0.0_f64, 1.0);
        for _ in 0..10 {
            let middle = low.midpoint(high);
            if Some(self.surface.contains(from.lerp(to, middle))) == self.side(edge[0]) {
                low = middle;
            } else {
                high = middle;
            }
        }
        Some((low.midpoint(high), Role::Cap))
    }
}
