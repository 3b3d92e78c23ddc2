//! Puts vertices of the lattice on the corners, and chains of its edges along the creases.

use glam::DVec3;

use super::complex::{Complex, Role, edge};
use super::creases::{Crease, Features};
use super::simplex::{barycentric, squared_distance_to_tet};
use super::surface::Surface;
use super::tree::Tree;

/// In cells: features closer than this to one that is already followed are left out.
const LEAST_GAP: f64 = 0.03;
/// The most that a crease may stray from an edge, over its length: 8 edges to a circle.
const SAG: f64 = 0.1;
/// A move that leaves this grade is taken without looking for a split.
const GOOD_MOVE: f64 = 0.25;
/// Below this grade, round-off could turn a tetrahedron inside out.
const LEAST_GRADE: f64 = 1e-4;

pub(super) fn snap(complex: &mut Complex, surface: &Surface, features: &Features, cell_size: f64) {
    if features.corners.is_empty() {
        return;
    }
    let starts = Tree::new(complex.points.iter().map(|&point| [point]));
    let mut snapper = Snapper {
        lattice_points: complex.points.clone(),
        complex,
        starts,
        cell_size,
    };
    let place =
        |&corner: &u32| snapper.place(surface.mesh.vertices()[corner as usize], Role::Corner);
    let placed: Vec<_> = features.corners.iter().map(place).collect();
    for (crease, number) in features.creases.iter().zip(0..) {
        let ends = (crease.ends).map(|end| placed[features.corners.binary_search(&end).ok()?]);
        snapper.follow(crease, Role::Crease(number), ends);
    }
}

struct Snapper<'a> {
    complex: &'a mut Complex,
    /// Where the vertices were at first, from which to search for a point's tetrahedron.
    lattice_points: Vec<DVec3>,
    starts: Tree,
    cell_size: f64,
}

/// A vertex to move to the point, or a larger simplex to split there.
struct Placement {
    simplex: Vec<u32>,
    point: DVec3,
    grade: f64,
}

impl Snapper<'_> {
    /// A vertex at the point, or one on another feature that is very near.
    fn place(&mut self, point: DVec3, role: Role) -> Option<u32> {
        let tet = self.complex.tet(self.locate(point)?);
        if let Some(vertex) = self.crowding(point, tet) {
            return Some(vertex);
        }
        let placement = self.best_in(tet, point)?;
        Some(self.commit(&placement, role))
    }

    fn locate(&self, point: DVec3) -> Option<u32> {
        let complex = &*self.complex;
        let from_start = |at: u32| self.lattice_points[at as usize].distance_squared(point);
        let start = self.starts.nearest(point, f64::INFINITY, from_start)?;
        let gap = |index| squared_distance_to_tet(complex.corners(complex.tet(index)), point);
        let mut best = (f64::INFINITY, *complex.star(start).first()?);
        while best.0 > 0.0 {
            let near = complex
                .tet(best.1)
                .into_iter()
                .flat_map(|at| complex.star(at));
            let nearest = near
                .map(|&index| (gap(index), index))
                .min_by(|a, b| a.0.total_cmp(&b.0))?;
            if nearest.0 >= best.0 {
                break;
            }
            best = nearest;
        }
        Some(best.1)
    }

    fn crowding(&self, point: DVec3, vertices: impl IntoIterator<Item = u32>) -> Option<u32> {
        vertices.into_iter().find(|&vertex| {
            self.complex.role(vertex) != Role::Free
                && self.complex.point(vertex).distance(point) < LEAST_GAP * self.cell_size
        })
    }

    fn placement(&self, simplex: Vec<u32>, point: DVec3) -> Option<Placement> {
        let is_taken = match simplex[..] {
            [vertex] => self.complex.role(vertex) != Role::Free,
            [a, b] => self.complex.crease_edges.contains(&edge(a, b)),
            _ => false,
        };
        if is_taken {
            return None;
        }
        let grade = self
            .complex
            .worst_from(point, &self.complex.shell(&simplex));
        // A move adds no elements, so it wins unless it is much the worse.
        let grade = if simplex.len() == 1 {
            1.5 * grade
        } else {
            grade
        };
        (grade > LEAST_GRADE).then_some(Placement {
            simplex,
            point,
            grade,
        })
    }

    /// The best of the fifteen ways to bring a vertex to a point in a tetrahedron.
    fn best_in(&self, tet: [u32; 4], point: DVec3) -> Option<Placement> {
        let simplex = |bits: usize| {
            (0..4)
                .filter(|at| bits >> at & 1 == 1)
                .map(|at| tet[at])
                .collect()
        };
        let placements = (1..16).filter_map(|bits| self.placement(simplex(bits), point));
        placements.max_by(|a, b| a.grade.total_cmp(&b.grade))
    }

    fn commit(&mut self, placement: &Placement, role: Role) -> u32 {
        if let [vertex] = placement.simplex[..] {
            self.complex.put(vertex, placement.point, role);
            vertex
        } else {
            self.complex
                .split(&placement.simplex, placement.point, role)
        }
    }

    /// Walks along a crease, each time making a neighbour of the last vertex lie on it.
    fn follow(&mut self, crease: &Crease, role: Role, [mut last, end]: [Option<u32>; 2]) {
        let mut station = 0.0;
        while station < crease.length() {
            let limit = self.limit(crease, station);
            if let (Some(last), Some(end)) = (last, end)
                && limit == crease.length()
                && self.complex.has(&[last, end])
            {
                if last != end {
                    self.complex.crease_edges.insert(edge(last, end));
                }
                return;
            }
            let step =
                last.and_then(|last| Some((last, self.step(crease, last, [station, limit])?)));
            if let Some((from, (reached, placement))) = step {
                let vertex = self.commit(&placement, role);
                self.complex.crease_edges.insert(edge(from, vertex));
                (last, station) = (Some(vertex), reached);
            } else {
                station += 0.3 * self.cell_size;
                let has_room = station + 0.1 * self.cell_size < crease.length();
                last = has_room
                    .then(|| self.place(crease.point(station), role))
                    .flatten();
            }
        }
    }

    /// The farthest station that one edge from this one may reach.
    fn limit(&self, crease: &Crease, station: f64) -> f64 {
        let mut limit = (station + 1.6 * self.cell_size).min(crease.length());
        while limit - station > 0.2 * self.cell_size
            && crease.sag([station, limit]) > SAG * (limit - station)
        {
            limit = station + 0.85 * (limit - station);
        }
        limit
    }

    fn step(&self, crease: &Crease, last: u32, [from, to]: [f64; 2]) -> Option<(f64, Placement)> {
        let neighbours = self.complex.neighbours(last);
        let least = 1e-3 * self.cell_size;
        let is_clear = |station: f64| {
            let others = neighbours.iter().copied().filter(|&other| {
                self.complex.role(other) != Role::Corner
                    && !self.complex.crease_edges.contains(&edge(last, other))
            });
            station > from + least
                && station < crease.length() - least
                && self.crowding(crease.point(station), others).is_none()
        };
        let by_grade = |a: &(f64, Placement), b: &(f64, Placement)| a.1.grade.total_cmp(&b.1.grade);
        let moves = neighbours.iter().filter_map(|&vertex| {
            let station = crease.nearest(self.complex.point(vertex), [from, to]);
            let placement =
                is_clear(station).then(|| self.placement(vec![vertex], crease.point(station)));
            Some((station, placement??))
        });
        let moved = moves.max_by(by_grade);
        if moved
            .as_ref()
            .is_some_and(|(_, best)| best.grade > 1.5 * GOOD_MOVE)
        {
            return moved;
        }
        let split = self
            .exit(crease, last, [from, to])
            .filter(|&(station, _)| is_clear(station));
        let split = split
            .and_then(|(station, tet)| Some((station, self.best_in(tet, crease.point(station))?)));
        moved.into_iter().chain(split).max_by(by_grade)
    }

    /// Where, and from which of them, the crease leaves the tetrahedra around a vertex.
    fn exit(&self, crease: &Crease, last: u32, [from, to]: [f64; 2]) -> Option<(f64, [u32; 4])> {
        let holder = |station: f64| {
            let mut tets = self
                .complex
                .star(last)
                .iter()
                .map(|&index| self.complex.tet(index));
            tets.find(|&tet| {
                let weights = barycentric(self.complex.corners(tet), crease.point(station));
                weights.iter().all(|&weight| weight > -1e-9)
            })
        };
        let (mut inside, mut outside) = (from, to);
        for _ in 0..20 {
            let middle = inside.midpoint(outside);
            match holder(middle) {
                Some(_) => inside = middle,
                None => outside = middle,
            }
        }
        Some((inside, holder(inside)?))
    }
}
