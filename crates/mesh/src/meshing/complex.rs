//! A tetrahedral mesh that can be edited in place.

use std::collections::BTreeSet;

use glam::DVec3;

use super::sets::distinct;
use super::simplex::grade;
use crate::topology::{TET_FACES, lowest_first};
use crate::vertices::{corners, signed_volume};
use crate::{MeshError, TetMesh};

const VACANT: [u32; 4] = [u32::MAX; 4];

/// What a vertex is bound to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Free,
    /// On the boundary where there is no surface to follow, as across a hole.
    Cap,
    Patch(u32),
    Crease(u32),
    Corner,
}

/// Tetrahedra to take out, and those that replace them.
pub(super) struct Edit {
    pub old: Vec<u32>,
    pub new: Vec<[u32; 4]>,
}

#[derive(Default)]
pub(super) struct Complex {
    pub points: Vec<DVec3>,
    pub roles: Vec<Role>,
    /// The edges that follow creases, as given by [`edge`].
    pub crease_edges: BTreeSet<[u32; 2]>,
    tets: Vec<[u32; 4]>,
    vacancies: Vec<u32>,
    stars: Vec<Vec<u32>>,
}

impl Complex {
    pub fn add_vertex(&mut self, point: DVec3, role: Role) -> u32 {
        self.points.push(point);
        self.roles.push(role);
        self.stars.push(Vec::new());
        self.points.len() as u32 - 1
    }

    pub fn add_tet(&mut self, tet: [u32; 4]) {
        let index = self.vacancies.pop().unwrap_or_else(|| {
            self.tets.push(VACANT);
            self.tets.len() as u32 - 1
        });
        self.tets[index as usize] = tet;
        for vertex in tet {
            self.stars[vertex as usize].push(index);
        }
    }

    pub fn remove_tet(&mut self, index: u32) {
        for vertex in std::mem::replace(&mut self.tets[index as usize], VACANT) {
            self.stars[vertex as usize].retain(|&other| other != index);
        }
        self.vacancies.push(index);
    }

    pub fn apply(&mut self, edit: &Edit) {
        edit.old.iter().for_each(|&index| self.remove_tet(index));
        edit.new.iter().for_each(|&tet| self.add_tet(tet));
    }

    pub fn put(&mut self, vertex: u32, point: DVec3, role: Role) {
        self.points[vertex as usize] = point;
        self.roles[vertex as usize] = role;
    }

    pub fn point(&self, vertex: u32) -> DVec3 {
        self.points[vertex as usize]
    }

    pub fn role(&self, vertex: u32) -> Role {
        self.roles[vertex as usize]
    }

    pub fn corners<const N: usize>(&self, simplex: [u32; N]) -> [DVec3; N] {
        corners(&self.points, simplex)
    }

    pub fn length(&self, [a, b]: [u32; 2]) -> f64 {
        self.point(a).distance(self.point(b))
    }

    pub fn tet(&self, index: u32) -> [u32; 4] {
        self.tets[index as usize]
    }

    pub fn holds(&self, index: u32) -> bool {
        self.tet(index) != VACANT
    }

    pub fn tet_count(&self) -> usize {
        self.tets.len() - self.vacancies.len()
    }

    pub fn indices(&self) -> impl Iterator<Item = u32> {
        (0..self.tets.len() as u32).filter(|&index| self.holds(index))
    }

    /// Every vertex that there is now, those that have lost their tetrahedra too.
    pub fn vertices(&self) -> std::ops::Range<u32> {
        0..self.points.len() as u32
    }

    pub fn star(&self, vertex: u32) -> &[u32] {
        &self.stars[vertex as usize]
    }

    /// The tetrahedra that have all these vertices.
    pub fn around(&self, simplex: &[u32]) -> impl Iterator<Item = u32> {
        let has_rest = |&index: &u32| simplex[1..].iter().all(|at| self.tet(index).contains(at));
        self.star(simplex[0]).iter().copied().filter(has_rest)
    }

    pub fn has(&self, simplex: &[u32]) -> bool {
        self.around(simplex).next().is_some()
    }

    pub fn neighbours(&self, vertex: u32) -> Vec<u32> {
        let all = self.star(vertex).iter().flat_map(|&index| self.tet(index));
        distinct(all.filter(|&other| other != vertex))
    }

    /// Every edge at one of the vertices, once.
    pub fn edges_at(&self, vertices: impl IntoIterator<Item = u32>) -> Vec<[u32; 2]> {
        let spokes = |hub| (self.neighbours(hub).into_iter()).map(move |end| edge(hub, end));
        distinct(vertices.into_iter().flat_map(spokes))
    }

    /// The mean length of the edges at a vertex.
    pub fn spacing(&self, vertex: u32) -> f64 {
        let ends = self.star(vertex).iter().flat_map(|&index| self.tet(index));
        let total: f64 = ends.map(|end| self.length([vertex, end])).sum();
        total / (3 * self.star(vertex).len()).max(1) as f64
    }

    /// The boundary faces that have all these vertices, wound outward.
    pub fn boundary_at(&self, simplex: &[u32]) -> Vec<[u32; 3]> {
        let mut faces = hull(self.around(simplex).map(|index| self.tet(index)));
        faces.retain(|face| simplex.iter().all(|vertex| face.contains(vertex)));
        faces
    }

    /// All boundary faces, once the vertices on the boundary have their roles.
    pub fn boundary(&self) -> Vec<[u32; 3]> {
        let bound = self.vertices().filter(|&at| self.role(at) != Role::Free);
        distinct(bound.flat_map(|vertex| self.boundary_at(&[vertex])))
    }

    pub fn grade(&self, tet: [u32; 4]) -> f64 {
        grade(self.corners(tet))
    }

    pub fn worst(&self, indices: &[u32]) -> f64 {
        let grades = indices.iter().map(|&index| self.grade(self.tet(index)));
        grades.fold(1.0, f64::min)
    }

    pub fn volume(&self, index: u32) -> f64 {
        signed_volume(self.corners(self.tet(index)))
    }

    /// The triangles that a vertex would be joined to if it split the simplex, facing away from it.
    /// For a single vertex, those that it is joined to now.
    pub fn shell(&self, simplex: &[u32]) -> Vec<[u32; 3]> {
        let mut shell = Vec::new();
        for tet in self.around(simplex).map(|index| self.tet(index)) {
            let facing = (0..4).filter(|&corner| simplex.contains(&tet[corner]));
            shell.extend(facing.map(|corner| TET_FACES[corner].map(|at| tet[at])));
        }
        shell
    }

    /// The worst grade that joining the point to the shell would give.
    pub fn worst_from(&self, point: DVec3, shell: &[[u32; 3]]) -> f64 {
        let of_face = |&face| {
            let [a, b, c] = self.corners(face);
            grade([point, a, b, c])
        };
        shell.iter().map(of_face).fold(1.0, f64::min)
    }

    /// Splits an edge, a face or a tetrahedron at a new vertex.
    pub fn split(&mut self, simplex: &[u32], point: DVec3, role: Role) -> u32 {
        let vertex = self.add_vertex(point, role);
        let joined = |[a, b, c]: [u32; 3]| [vertex, a, b, c];
        self.apply(&Edit {
            old: self.around(simplex).collect(),
            new: self.shell(simplex).into_iter().map(joined).collect(),
        });
        if let &[a, b] = simplex
            && self.crease_edges.remove(&edge(a, b))
        {
            self.crease_edges.extend([edge(a, vertex), edge(b, vertex)]);
        }
        vertex
    }

    /// The mesh, with its vertices numbered in the order of their first use.
    pub fn finished(&self) -> Result<TetMesh, MeshError> {
        let mut numbers = vec![None; self.points.len()];
        let mut vertices = Vec::new();
        let mut number = |vertex: u32| {
            *numbers[vertex as usize].get_or_insert_with(|| {
                vertices.push(self.point(vertex));
                vertices.len() as u32 - 1
            })
        };
        let tets = self
            .indices()
            .map(|index| self.tet(index).map(&mut number))
            .collect();
        TetMesh::new(vertices, tets)
    }
}

pub(super) fn edge(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// The faces that only one of the tetrahedra has, wound outward from their lowest vertex, sorted.
pub(super) fn hull(tets: impl Iterator<Item = [u32; 4]>) -> Vec<[u32; 3]> {
    let of_tet = |tet: [u32; 4]| TET_FACES.map(|face| lowest_first(face.map(|at| tet[at])));
    let faces = distinct(tets.flat_map(of_tet));
    let is_alone = |&[a, b, c]: &[u32; 3]| faces.binary_search(&[a, c, b]).is_err();
    faces.iter().copied().filter(is_alone).collect()
}
