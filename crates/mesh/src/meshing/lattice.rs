//! The body-centred cubic lattice over a surface, made finer where the surface has detail.

use std::collections::HashMap;

use glam::{DVec3, IVec3};

use super::MAX_TETS;
use super::complex::{Complex, Role};
use super::sets::distinct;
use super::simplex::center;
use super::surface::Surface;
use crate::topology::TET_EDGES;
use crate::vertices::signed_volume;

/// In cells: edges shorter than this are not halved.
const FINEST: f64 = 0.6;
/// The cosine of the most that a smooth surface may turn along one edge (60 degrees).
const BEND: f64 = 0.5;
/// A bound on the lattice, whose outer layers are later dropped.
const MAX_LATTICE_TETS: usize = 3 * MAX_TETS;

pub(super) struct Lattice {
    origin: DVec3,
    spacing: DVec3,
    counts: IVec3,
}

impl Lattice {
    /// Stretches the cells a little so that whole ones span the bounds, as a box's faces then fit.
    pub fn new([low, high]: [DVec3; 2], cell_size: f64) -> Self {
        let counts = ((high - low) / cell_size - 0.25).ceil().max(DVec3::ONE);
        let spacing = ((high - low) / counts).max(DVec3::splat(0.5 * cell_size));
        Self {
            origin: low - (counts * spacing - (high - low)) / 2.0,
            spacing,
            counts: counts.as_ivec3(),
        }
    }

    /// The tetrahedra in and near the surface, or `None` if they are too many.
    pub fn covering(&self, surface: &Surface) -> Option<Complex> {
        let mut complex = self.tetrahedra(&self.cells(surface)?);
        let mut fresh = complex.vertices();
        while !fresh.is_empty() {
            for edge in complex.edges_at(fresh.clone()) {
                if self.span(&complex, edge) > FINEST && has_detail(surface, complex.corners(edge))
                {
                    self.halve(&mut complex, edge);
                }
                if complex.tet_count() > MAX_LATTICE_TETS {
                    return None;
                }
            }
            fresh = fresh.end..complex.vertices().end;
        }
        Some(complex)
    }

    /// The position of a point that is given in half cells.
    fn position(&self, halves: IVec3) -> DVec3 {
        self.origin + halves.as_dvec3() * self.spacing / 2.0
    }

    /// Halves blocks of cells, and drops those that are wholly outside, so empty space is free.
    fn cells(&self, surface: &Surface) -> Option<Vec<IVec3>> {
        let mut cells = Vec::new();
        let mut blocks = vec![[IVec3::NEG_ONE, self.counts + 1]];
        while let Some([low, high]) = blocks.pop() {
            let ends = [low, high].map(|end| self.position(2 * end));
            let reach = ends[0].distance(ends[1]) / 2.0 + 0.2 * self.spacing.max_element();
            let corner =
                |bits: usize| DVec3::from_array([0, 1, 2].map(|at| ends[bits >> at & 1][at]));
            let is_wanted = surface.has_near(center(ends), reach, |_| true)
                || surface.contains(center(ends))
                || (!surface.is_closed && (0..8).any(|bits| surface.contains(corner(bits))));
            if is_wanted && high - low == IVec3::ONE {
                cells.push(low);
            } else if is_wanted {
                let axis = (high - low).max_position();
                let (mut first_end, mut second_start) = (high, low);
                first_end[axis] = low[axis] + (high - low)[axis] / 2;
                second_start[axis] = first_end[axis];
                blocks.extend([[second_start, high], [low, first_end]]);
            }
            if 12 * cells.len() > MAX_LATTICE_TETS {
                return None;
            }
        }
        Some(cells)
    }

    /// Four tetrahedra for each face of a cell, around the edge between the centres on its sides.
    fn tetrahedra(&self, cells: &[IVec3]) -> Complex {
        let faces = cells.iter().flat_map(|&cell| {
            let steps = IVec3::AXES.into_iter().enumerate();
            steps.flat_map(move |(axis, step)| [cell, cell - step].map(|at| (at.to_array(), axis)))
        });
        let mut complex = Complex::default();
        let mut numbers = HashMap::new();
        for (cell, axis) in distinct(faces) {
            let [along, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
            let middle = 2 * IVec3::from_array(cell) + 1 + along;
            let ring = [u + v, v - u, -u - v, u - v, u + v];
            for pair in ring.windows(2) {
                let tet = [-along, along, pair[0], pair[1]].map(|offset| {
                    let add = || complex.add_vertex(self.position(middle + offset), Role::Free);
                    *numbers.entry(middle + offset).or_insert_with(add)
                });
                debug_assert!(signed_volume(complex.corners(tet)) > 0.0);
                complex.add_tet(tet);
            }
        }
        complex
    }

    /// The length of an edge in cells.
    fn span(&self, complex: &Complex, [a, b]: [u32; 2]) -> f64 {
        ((complex.point(a) - complex.point(b)) / self.spacing).length()
    }

    /// Longer edges beside this one are halved first, which keeps every angle above 45 degrees.
    fn halve(&self, complex: &mut Complex, edge: [u32; 2]) {
        let span = 1.01 * self.span(complex, edge);
        while complex.has(&edge) {
            let tets = complex.around(&edge).map(|index| complex.tet(index));
            let longer = tets
                .flat_map(|tet| TET_EDGES.map(|ends| ends.map(|corner| tet[corner])))
                .find(|&other| self.span(complex, other) > span);
            match longer {
                Some(other) => self.halve(complex, other),
                None => _ = complex.split(&edge, center(complex.corners(edge)), Role::Free),
            }
        }
    }
}

/// Whether the surface beside an edge bends tightly, or is a wall or a slot much thinner than it.
fn has_detail(surface: &Surface, ends: [DVec3; 2]) -> bool {
    let length = ends[0].distance(ends[1]);
    surface
        .nearest(center(ends), 0.35 * length)
        .is_some_and(|foot| {
            let turn = |other: usize| surface.normals[other].dot(surface.normals[foot.triangle]);
            let shares_patch =
                |other: usize| surface.patches[other] == surface.patches[foot.triangle];
            surface.has_near(foot.point, 0.8 * length, |at| {
                shares_patch(at) && turn(at) < BEND
            }) || surface.has_near(foot.point, 0.3 * length, |at| turn(at) < -0.8)
        })
}
