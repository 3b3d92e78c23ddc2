//! The sharp edges and corners that are large enough for a cell size.

use std::f64::consts::PI;

use glam::DVec3;

use super::sets::{connected, distinct};
use super::simplex::along_segment;
use super::surface::Surface;

/// A crease that turns by more than the angle of this cosine (35 degrees) has a corner.
const STRAIGHT: f64 = 0.82;
/// In cells: shorter creases that end in a smooth face are the roughness of a scan.
const LEAST_LOOSE_LENGTH: f64 = 2.0;
/// In cells: the least length of all the creases that meet each other.
const LEAST_NETWORK_LENGTH: f64 = 0.8;
/// With more corners than this to a cell's face, they and not the cell would set the mesh's size.
const MOST_CORNERS: f64 = 3.0;

/// A chain of sharp edges from corner to corner.
pub(super) struct Crease {
    /// Vertices of the surface; the same one twice for a loop.
    pub ends: [u32; 2],
    points: Vec<DVec3>,
    /// The distance along the crease to each point.
    stations: Vec<f64>,
}

impl Crease {
    fn new(chain: &[u32], vertices: &[DVec3]) -> Self {
        let points: Vec<_> = chain.iter().map(|&at| vertices[at as usize]).collect();
        let mut stations = vec![0.0];
        for (at, pair) in points.windows(2).enumerate() {
            stations.push(stations[at] + pair[0].distance(pair[1]));
        }
        Self {
            ends: [chain[0], chain[chain.len() - 1]],
            points,
            stations,
        }
    }

    pub fn length(&self) -> f64 {
        self.stations[self.stations.len() - 1]
    }

    fn segment(&self, station: f64) -> usize {
        let passed = self.stations.partition_point(|&other| other <= station);
        passed.clamp(1, self.stations.len() - 1) - 1
    }

    pub fn point(&self, station: f64) -> DVec3 {
        let at = self.segment(station);
        let share = (station - self.stations[at]) / (self.stations[at + 1] - self.stations[at]);
        self.points[at] + share * (self.points[at + 1] - self.points[at])
    }

    /// The station between `from` and `to` that is nearest to the point.
    pub fn nearest(&self, point: DVec3, [from, to]: [f64; 2]) -> f64 {
        let on_segment = |at: usize| {
            let ends = [self.points[at], self.points[at + 1]];
            let share = along_segment(ends, point);
            let station = self.stations[at] + share * (self.stations[at + 1] - self.stations[at]);
            (
                ends[0].lerp(ends[1], share).distance_squared(point),
                station,
            )
        };
        let candidates = (self.segment(from)..=self.segment(to)).map(on_segment);
        let best = candidates.min_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(from, |(_, station)| station.clamp(from, to))
    }

    /// The farthest that the crease strays from the chord between two stations.
    pub fn sag(&self, [from, to]: [f64; 2]) -> f64 {
        let chord = [self.point(from), self.point(to)];
        let between = &self.points[self.segment(from) + 1..self.segment(to) + 1];
        let gap = |&at: &DVec3| at.distance(chord[0].lerp(chord[1], along_segment(chord, at)));
        between.iter().map(gap).fold(0.0, f64::max)
    }
}

#[derive(Default)]
pub(super) struct Features {
    /// The longest first.
    pub creases: Vec<Crease>,
    /// Vertices of the surface: the ends of creases, and the tips of cones.
    pub corners: Vec<u32>,
}

impl Features {
    pub fn new(surface: &Surface, cell_size: f64) -> Self {
        let vertices = surface.mesh.vertices();
        let edges = prominent_edges(vertices, &surface.sharp_edges, cell_size);
        let of_chain = |chain: &Vec<u32>| Crease::new(chain, vertices);
        let mut creases: Vec<_> = chains(vertices, &edges, STRAIGHT)
            .iter()
            .map(of_chain)
            .collect();
        creases.sort_by(|a, b| b.length().total_cmp(&a.length()));
        let ends = creases.iter().flat_map(|crease| crease.ends);
        let corners = distinct(ends.chain(tips(surface)));
        let cells = surface.area / (cell_size * cell_size);
        if corners.len() as f64 > MOST_CORNERS * (cells + 6.0) {
            return Self::default();
        }
        Self { creases, corners }
    }
}

fn prominent_edges(vertices: &[DVec3], edges: &[[u32; 2]], cell_size: f64) -> Vec<[u32; 2]> {
    let mut degrees = vec![0_u32; vertices.len()];
    for &vertex in edges.as_flattened() {
        degrees[vertex as usize] += 1;
    }
    let mut kept = Vec::new();
    for chain in chains(vertices, edges, -2.0) {
        let crease = Crease::new(&chain, vertices);
        let is_loose = crease.ends.iter().any(|&end| degrees[end as usize] == 1);
        if !is_loose || crease.length() >= LEAST_LOOSE_LENGTH * cell_size {
            kept.extend(chain.windows(2).map(|pair| [pair[0], pair[1]]));
        }
    }
    let networks = connected(vertices.len(), kept.iter().copied());
    let mut lengths = vec![0.0; vertices.len()];
    for &[a, b] in &kept {
        lengths[networks[a as usize] as usize] +=
            vertices[a as usize].distance(vertices[b as usize]);
    }
    let least = LEAST_NETWORK_LENGTH * cell_size;
    kept.retain(|edge| lengths[networks[edge[0] as usize] as usize] >= least);
    kept
}

/// Joins edges where just two meet, and the cosine of their turn is above `straight`.
fn chains(vertices: &[DVec3], edges: &[[u32; 2]], straight: f64) -> Vec<Vec<u32>> {
    let mut links = vec![Vec::new(); vertices.len()];
    for (edge, &[a, b]) in edges.iter().enumerate() {
        links[a as usize].push((edge, b as usize));
        links[b as usize].push((edge, a as usize));
    }
    let passes = |vertex: usize| match links[vertex][..] {
        [(_, a), (_, b)] => {
            let [back, on] = [a, b].map(|end| (vertices[end] - vertices[vertex]).normalize());
            -back.dot(on) > straight
        }
        _ => false,
    };
    let mut pending = vec![true; edges.len()];
    let mut chains = Vec::new();
    // What is left after the chains that start at corners is loops.
    let corners = (0..vertices.len()).filter(|&vertex| !passes(vertex));
    for start in corners.chain(0..vertices.len()) {
        for &(mut edge, mut vertex) in &links[start] {
            let mut chain = vec![start as u32];
            while std::mem::take(&mut pending[edge]) {
                chain.push(vertex as u32);
                if passes(vertex) {
                    (edge, vertex) = links[vertex][usize::from(links[vertex][0].0 == edge)];
                }
            }
            if chain.len() > 1 {
                chains.push(chain);
            }
        }
    }
    chains
}

/// The vertices on no sharp edge around which the triangles lack an eighth of a turn.
fn tips(surface: &Surface) -> impl Iterator<Item = u32> {
    let mut angles = vec![0.0; surface.mesh.vertices().len()];
    for (triangle, points) in surface.mesh.triangles().iter().zip(&surface.triangles) {
        for (corner, &vertex) in triangle.iter().enumerate() {
            let [a, b] = [1, 2].map(|step| points[(corner + step) % 3] - points[corner]);
            angles[vertex as usize] += a.cross(b).length().atan2(a.dot(b));
        }
    }
    for &vertex in surface.sharp_edges.as_flattened() {
        angles[vertex as usize] = f64::INFINITY;
    }
    (0..angles.len() as u32).filter(move |&vertex| angles[vertex as usize] < 1.75 * PI)
}
