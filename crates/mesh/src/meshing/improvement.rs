//! Removes badly shaped tetrahedra by collapsing, flipping, splitting and smoothing, worst first.
//!
//! At first every vertex keeps to its corner, crease or patch, so flat faces and straight edges stay
//! exact. Only beside a tetrahedron that is still a sliver after that does the shape give way.

use glam::DVec3;

use super::complex::{Complex, Edit, Role, edge, hull};
use super::reconnection::{collapse, remove_edge, remove_face};
use super::sets::distinct;
use super::simplex::center;
use super::smoothing::{Guide, freedom, optimum};
use crate::topology::TET_EDGES;
use crate::vertices::area_vector;

/// The grade that is aimed for: angles from 22 to 147 degrees.
const GOOD: f64 = 0.38;
/// Below this grade, vertices are added too.
const POOR: f64 = 0.25;
/// The grade that matters more than the shape: angles from 9.8 to 166 degrees.
const SLIVER: f64 = 0.17;
const PASSES: usize = 8;

pub(super) fn improve(complex: &mut Complex, guide: Guide) {
    let mut improver = Improver {
        complex,
        guide,
        is_strict: true,
    };
    improver.raise_to(GOOD);
    improver.raise_to(POOR);
    improver.is_strict = false;
    for _ in 0..3 {
        improver.raise_to(SLIVER);
    }
}

struct Improver<'a> {
    complex: &'a mut Complex,
    guide: Guide<'a>,
    is_strict: bool,
}

impl Improver<'_> {
    fn raise_to(&mut self, aim: f64) {
        let mut suspects: Vec<_> = self.complex.indices().collect();
        for _ in 0..PASSES {
            let graded = suspects
                .iter()
                .map(|&index| (self.complex.worst(&[index]), index));
            let mut bad: Vec<_> = graded.filter(|&(grade, _)| grade < aim).collect();
            bad.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (mut changed, mut stubborn) = (Vec::new(), Vec::new());
            for (_, index) in bad {
                if self.complex.holds(index) && self.complex.worst(&[index]) < aim {
                    let tet = self.complex.tet(index);
                    let mended = self.reconnect(index) || (aim <= POOR && self.split(index));
                    changed.extend(mended.then_some(tet).into_iter().flatten());
                    stubborn.extend(tet);
                }
            }
            for vertex in distinct(stubborn) {
                if self.complex.worst(self.complex.star(vertex)) < aim && self.smooth(vertex) {
                    changed.push(vertex);
                }
            }
            let stars = distinct(changed)
                .into_iter()
                .flat_map(|at| self.complex.star(at));
            suspects = distinct(stars.copied());
        }
    }

    /// Makes the best change of connections that removes the tetrahedron and gains by it.
    fn reconnect(&mut self, index: u32) -> bool {
        let complex = &*self.complex;
        let (tet, least) = (complex.tet(index), 1.02 * complex.worst(&[index]));
        let mut options = Vec::new();
        for [a, b] in TET_EDGES.map(|ends| ends.map(|corner| tet[corner])) {
            for ends in [[a, b], [b, a]]
                .into_iter()
                .filter(|&ends| self.may_merge(ends))
            {
                options.extend(collapse(complex, ends, least).map(|option| (option, Some(ends))));
            }
            if !self.is_strict || !complex.crease_edges.contains(&edge(a, b)) {
                options.extend(remove_edge(complex, [a, b], least).map(|option| (option, None)));
            }
        }
        let flips = (0..4).filter_map(|corner| remove_face(complex, index, corner, least));
        options.extend(flips.map(|option| (option, None)));
        options.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
        let Some(((_, edit), merged)) = options
            .into_iter()
            .find(|((_, edit), _)| self.keeps_shape(edit))
        else {
            return false;
        };
        if let Some([from, to]) = merged {
            for end in self.crease_neighbours(from) {
                self.complex.crease_edges.remove(&edge(from, end));
                self.complex
                    .crease_edges
                    .extend((end != to).then_some(edge(to, end)));
            }
        }
        self.complex.apply(&edit);
        true
    }

    fn crease_neighbours(&self, vertex: u32) -> Vec<u32> {
        let mut ends = self.complex.neighbours(vertex);
        ends.retain(|&end| self.complex.crease_edges.contains(&edge(vertex, end)));
        ends
    }

    fn may_merge(&self, [from, to]: [u32; 2]) -> bool {
        match (self.complex.role(from), self.complex.role(to)) {
            (Role::Free, _) => true,
            (_, Role::Free) => false,
            _ if !self.is_strict => true,
            (Role::Cap, _) => true,
            (_, Role::Cap) | (Role::Corner, _) => false,
            (Role::Patch(_), _) => true,
            (Role::Crease(_), _) => {
                let ends = self.crease_neighbours(from);
                ends.len() < 2 || (ends.contains(&to) && self.is_nearly_straight(from, &ends))
            }
        }
    }

    fn is_nearly_straight(&self, vertex: u32, ends: &[u32]) -> bool {
        let [a, b] =
            [ends[0], ends[1]].map(|end| self.complex.point(end) - self.complex.point(vertex));
        a.cross(b).length() < 0.1 * a.distance_squared(b)
    }

    /// Whether the boundary faces that an edit makes follow the surface as well as those it removes.
    fn keeps_shape(&self, edit: &Edit) -> bool {
        let complex = &*self.complex;
        let before = hull(edit.old.iter().map(|&index| complex.tet(index)));
        let mut gained = hull(edit.new.iter().copied());
        let gone = before
            .iter()
            .filter(|face| gained.binary_search(face).is_err());
        let (lost, bared): (Vec<[u32; 3]>, Vec<_>) =
            gone.partition(|&face| complex.around(face).count() == 1);
        gained.retain(|face| before.binary_search(face).is_err());
        gained.extend(bared.iter().map(|&[a, b, c]| [a, c, b]));
        if gained
            .as_flattened()
            .iter()
            .any(|&at| complex.role(at) == Role::Free)
        {
            return false;
        }
        let (slack, turn) = if self.is_strict {
            (0.04, 0.6)
        } else {
            (0.3, -0.2)
        };
        let normal = |face: [u32; 3]| area_vector(complex.corners(face)).normalize_or_zero();
        let is_upright =
            |&face: &[u32; 3]| lost.iter().any(|&old| normal(old).dot(normal(face)) > turn);
        if !gained.iter().all(is_upright) {
            return false;
        }
        let straying = |faces: &[[u32; 3]]| {
            faces
                .iter()
                .map(|&face| self.straying(face))
                .fold(0.0, f64::max)
        };
        let size = gained
            .iter()
            .map(|&[a, b, _]| complex.length([a, b]))
            .sum::<f64>()
            / gained.len().max(1) as f64;
        let after = straying(&gained);
        after <= slack * size || after <= straying(&lost)
    }

    /// How far the middle of a boundary face is from the surface, where there is one to follow.
    fn straying(&self, face: [u32; 3]) -> f64 {
        if face
            .iter()
            .any(|&vertex| self.complex.role(vertex) == Role::Cap)
        {
            return 0.0;
        }
        let [a, b, c] = self.complex.corners(face);
        (self.guide.surface).distance(center([a, b, c]), a.distance(b) + a.distance(c))
    }

    fn smooth(&mut self, vertex: u32) -> bool {
        let complex = &*self.complex;
        let (start, shell) = (complex.point(vertex), complex.shell(&[vertex]));
        let role = if self.is_strict {
            complex.role(vertex)
        } else {
            Role::Free
        };
        let (faces, chord) = match role {
            Role::Free => (Vec::new(), None),
            Role::Crease(_) => match self.crease_neighbours(vertex)[..] {
                [a, b] => (Vec::new(), Some(complex.point(a) - complex.point(b))),
                _ => return false,
            },
            _ => (complex.boundary_at(&[vertex]), None),
        };
        let directions = freedom(complex, role, &faces, chord);
        let project = |point, reach| self.guide.project(point, role, reach);
        let point = optimum(complex, &shell, start, &directions, project);
        let gain = complex.worst_from(point, &shell) / complex.worst_from(start, &shell);
        if gain < 1.01 || !self.stays_upright(vertex, point, &faces) {
            return false;
        }
        let before = faces
            .iter()
            .map(|&face| self.straying(face))
            .fold(0.0, f64::max);
        self.complex.points[vertex as usize] = point;
        let allowed = before.max(0.06 * self.complex.spacing(vertex));
        let strays = faces.iter().any(|&face| self.straying(face) > allowed);
        if strays {
            self.complex.points[vertex as usize] = start;
        }
        !strays
    }

    fn stays_upright(&self, vertex: u32, point: DVec3, faces: &[[u32; 3]]) -> bool {
        faces.iter().all(|&face| {
            let moved = face.map(|at| {
                if at == vertex {
                    point
                } else {
                    self.complex.point(at)
                }
            });
            let [before, after] = [self.complex.corners(face), moved].map(area_vector);
            before.dot(after) > 0.5 * before.length() * after.length()
        })
    }

    /// Splits an edge of the tetrahedron, if a place is found for the new vertex that gains by it.
    fn split(&mut self, index: u32) -> bool {
        let tet = self.complex.tet(index);
        let edges = TET_EDGES.map(|[a, b]| edge(tet[a], tet[b]));
        let options = edges
            .into_iter()
            .filter_map(|ends| Some((ends, halving(self.complex, self.guide, ends)?)));
        let least = 1.05 * self.complex.worst(&[index]);
        let best = options.max_by(|a, b| a.1.grade.total_cmp(&b.1.grade));
        let best = best.filter(|(_, halving)| halving.grade > least);
        best.map(|(ends, halving)| self.complex.split(&ends, halving.point, halving.role))
            .is_some()
    }
}

/// A vertex at which to split an edge, and the worst grade that would result.
pub(super) struct Halving {
    pub point: DVec3,
    pub role: Role,
    pub grade: f64,
}

pub(super) fn halving(complex: &Complex, guide: Guide, ends: [u32; 2]) -> Option<Halving> {
    let (faces, shell) = (complex.boundary_at(&ends), complex.shell(&ends));
    let ([a, b], roles) = (complex.corners(ends), ends.map(|end| complex.role(end)));
    let (middle, reach) = (a.midpoint(b), 0.25 * a.distance(b));
    let role = if faces.is_empty() {
        Role::Free
    } else if complex.crease_edges.contains(&ends) {
        roles
            .into_iter()
            .find(|role| matches!(role, Role::Crease(_)))
            .or_else(|| {
                let mut all = (0..guide.features.creases.len() as u32).map(Role::Crease);
                all.find(|&role| guide.project(middle, role, 0.01 * reach).is_some())
            })?
    } else if roles.contains(&Role::Cap) {
        Role::Cap
    } else {
        Role::Patch(guide.surface.patches[guide.surface.nearest(middle, reach)?.triangle])
    };
    let start = guide.project(middle, role, reach)?;
    let directions = freedom(complex, role, &faces, Some(a - b));
    let point = optimum(complex, &shell, start, &directions, |at, reach| {
        guide.project(at, role, reach)
    });
    let grade = complex.worst_from(point, &shell);
    Some(Halving { point, role, grade })
}
