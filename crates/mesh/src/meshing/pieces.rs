//! Turns the carved tetrahedra into sound bodies: joined by faces only, and without crumbs.

use std::collections::BTreeMap;

use glam::DVec3;

use super::complex::{Complex, Edit, Role};
use super::sets::connected;
use super::simplex::center;
use super::surface::Surface;
use crate::topology::TET_FACES;
use crate::vertices::signed_volume;

/// A piece that broke off a part of the surface is kept if it has this share of the whole volume.
const LEAST_SHARE: f64 = 0.02;

/// Frees the vertices that ended up inside, and binds those that ended up on the boundary.
pub(super) fn settle_roles(complex: &mut Complex) {
    for vertex in complex.vertices() {
        let is_inner = complex.boundary_at(&[vertex]).is_empty();
        match (is_inner, complex.role(vertex)) {
            (true, _) => complex.roles[vertex as usize] = Role::Free,
            (false, Role::Free) => complex.roles[vertex as usize] = Role::Cap,
            _ => {}
        }
    }
    let mut edges = std::mem::take(&mut complex.crease_edges);
    edges.retain(|edge| !complex.boundary_at(edge).is_empty());
    complex.crease_edges = edges;
}

/// Where tetrahedra meet only at an edge or a vertex, gives each side its own, slightly apart.
pub(super) fn unpinch(complex: &mut Complex) {
    let bound = |complex: &Complex| -> Vec<u32> {
        (complex
            .vertices()
            .filter(|&at| complex.role(at) != Role::Free))
        .collect()
    };
    for vertex in bound(complex) {
        for fan in fans(complex, &[vertex]).into_iter().skip(1) {
            let copy = complex.add_vertex(complex.point(vertex), Role::Cap);
            let new = fan
                .iter()
                .map(|&index| with(complex.tet(index), vertex, copy))
                .collect();
            complex.apply(&Edit { old: fan, new });
            draw_in(complex, copy);
        }
    }
    for edge in complex.edges_at(bound(complex)) {
        for fan in fans(complex, &edge).into_iter().skip(1) {
            let middle = complex.add_vertex(center(complex.corners(edge)), Role::Cap);
            let halves = |&index: &u32| edge.map(|end| with(complex.tet(index), end, middle));
            let new = fan.iter().flat_map(halves).collect();
            complex.apply(&Edit { old: fan, new });
            draw_in(complex, middle);
        }
    }
}

fn with(tet: [u32; 4], old: u32, new: u32) -> [u32; 4] {
    tet.map(|vertex| if vertex == old { new } else { vertex })
}

/// The tetrahedra around a simplex, in sets that are joined by faces, the largest first.
fn fans(complex: &Complex, simplex: &[u32]) -> Vec<Vec<u32>> {
    let mut pending: Vec<_> = complex.around(simplex).collect();
    let mut fans = Vec::new();
    while let Some(seed) = pending.pop() {
        let (mut fan, mut next) = (vec![seed], 0);
        while let Some(tet) = fan.get(next).map(|&index| complex.tet(index)) {
            let shared = |other: u32| {
                complex
                    .tet(other)
                    .iter()
                    .filter(|at| tet.contains(at))
                    .count()
            };
            fan.extend(pending.extract_if(.., |other| shared(*other) == 3));
            next += 1;
        }
        fans.push(fan);
    }
    fans.sort_by_key(|fan| std::cmp::Reverse(fan.len()));
    fans
}

fn draw_in(complex: &mut Complex, vertex: u32) {
    let (point, shell) = (complex.point(vertex), complex.shell(&[vertex]));
    let middles = shell.iter().map(|&face| center(complex.corners(face)));
    let target = middles.sum::<DVec3>() / shell.len() as f64;
    let least = 0.5 * complex.worst_from(point, &shell);
    let mut steps = [0.1, 0.01, 0.001]
        .into_iter()
        .map(|share| point.lerp(target, share));
    if let Some(moved) = steps.find(|&moved| complex.worst_from(moved, &shell) > least) {
        complex.points[vertex as usize] = moved;
    }
}

/// Drops the pieces that are neither large nor most of a part of the surface.
///
/// Returns how many pieces more than one some part is left in.
pub(super) fn drop_crumbs(complex: &mut Complex, surface: &Surface) -> usize {
    let pairs = complex.indices().flat_map(|index| {
        let tet = complex.tet(index);
        TET_FACES[0].map(|corner| [tet[0], tet[corner]])
    });
    let labels = connected(complex.points.len(), pairs);
    let mut pieces: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for index in complex.indices() {
        pieces
            .entry(labels[complex.tet(index)[0] as usize])
            .or_default()
            .push(index);
    }
    let total: f64 = complex.indices().map(|index| complex.volume(index)).sum();
    let volume = |piece: &[u32]| {
        piece
            .iter()
            .map(|&index| complex.volume(index))
            .sum::<f64>()
    };
    let mut pieces: Vec<_> = pieces
        .into_values()
        .map(|piece| (volume(&piece), piece))
        .collect();
    pieces.sort_by(|a, b| b.0.total_cmp(&a.0));

    let part_volumes = part_volumes(surface);
    let (mut filled, mut breaks) = (vec![false; part_volumes.len()], 0);
    for (rank, (volume, piece)) in pieces.into_iter().enumerate() {
        let part = main_part(complex, surface, &piece);
        let is_whole = !filled[part] && (0.5..2.0).contains(&(volume / part_volumes[part]));
        if rank == 0 || is_whole || volume >= LEAST_SHARE * total {
            breaks += usize::from(std::mem::replace(&mut filled[part], true));
        } else {
            piece
                .into_iter()
                .for_each(|index| complex.remove_tet(index));
        }
    }
    breaks
}

fn part_volumes(surface: &Surface) -> Vec<f64> {
    let mut volumes = vec![0.0; surface.parts.len()];
    for (&[a, b, c], &part) in surface.triangles.iter().zip(&surface.parts) {
        volumes[part as usize] += signed_volume([surface.triangles[part as usize][0], a, b, c]);
    }
    volumes
}

/// The part of the surface that most of a piece is nearest to.
fn main_part(complex: &Complex, surface: &Surface, piece: &[u32]) -> usize {
    let mut votes = BTreeMap::new();
    for &index in piece.iter().step_by(piece.len().div_ceil(32)) {
        let middle = center(complex.corners(complex.tet(index)));
        if let Some(foot) = surface.nearest(middle, f64::INFINITY) {
            *votes
                .entry(surface.parts[foot.triangle] as usize)
                .or_insert(0) += 1;
        }
    }
    (votes.into_iter().max_by_key(|&(_, count)| count)).map_or(0, |(part, _)| part)
}
