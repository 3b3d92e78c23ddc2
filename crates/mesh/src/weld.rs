//! Merging of vertices that lie close together.

use std::collections::HashMap;

use glam::DVec3;

use crate::MeshError;
use crate::vertices::{bounds, corners};

/// A mesh after merging, with the way from the given vertices to its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Welded<Mesh> {
    /// The mesh, in which every vertex is used.
    pub mesh: Mesh,
    /// For each given vertex, its index in `mesh`, or `None` if no element uses it.
    pub index: Vec<Option<u32>>,
}

/// For each vertex, the one that stands for it: the first kept vertex in reach, or itself.
///
/// Merging does not chain, so no vertex moves as far as `distance`.
pub(crate) fn targets<const N: usize>(
    vertices: &[DVec3],
    elements: &[[u32; N]],
    distance: f64,
) -> Result<Vec<u32>, MeshError> {
    if !distance.is_finite() || distance < 0.0 {
        return Err(MeshError::parameter(
            "merge_distance",
            distance,
            "finite and at least 0",
        ));
    }
    let [low, high] = bounds(
        elements
            .iter()
            .flat_map(|&element| corners(vertices, element)),
    );
    let extent = (high - low).max_element();
    let reach = distance.min(2.0 * extent);
    // Cells wider than the reach mean few look-ups; the floor keeps cell numbers within an i64.
    let width = (4.0 * reach).max(1e-15 * extent).max(f64::MIN_POSITIVE);
    let cell = |offset: DVec3| {
        (offset / width)
            .floor()
            .to_array()
            .map(|number| number as i64)
    };

    let used = usage(vertices.len(), elements);
    let mut target: Vec<u32> = (0..vertices.len() as u32).collect();
    let mut kept: HashMap<[i64; 3], Vec<u32>> = HashMap::new();
    for (vertex, &position) in vertices
        .iter()
        .enumerate()
        .filter(|&(vertex, _)| used[vertex])
    {
        let offset = position - low;
        let (from, to) = (cell(offset - reach), cell(offset + reach));
        let first_in_reach = (from[0]..=to[0])
            .flat_map(|x| (from[1]..=to[1]).map(move |y| (x, y)))
            .flat_map(|(x, y)| (from[2]..=to[2]).map(move |z| [x, y, z]))
            .filter_map(|key| kept.get(&key))
            .flatten()
            .filter(|&&other| {
                let other = vertices[other as usize];
                other == position || other.distance(position) < distance
            })
            .min();
        match first_in_reach {
            Some(&other) => target[vertex] = other,
            None => kept.entry(cell(offset)).or_default().push(vertex as u32),
        }
    }
    Ok(target)
}

/// Drops the vertices that `elements`, already pointing at their targets, do not use.
pub(crate) fn compact<const N: usize, Mesh>(
    vertices: &[DVec3],
    mut elements: Vec<[u32; N]>,
    target: &[u32],
    build: impl FnOnce(Vec<DVec3>, Vec<[u32; N]>) -> Result<Mesh, MeshError>,
) -> Result<Welded<Mesh>, MeshError> {
    let used = usage(vertices.len(), &elements);
    let mut kept = Vec::new();
    let mut renumbered = Vec::with_capacity(vertices.len());
    for (&position, &is_used) in vertices.iter().zip(&used) {
        renumbered.push(kept.len() as u32);
        kept.extend(is_used.then_some(position));
    }
    for vertex in elements.as_flattened_mut() {
        *vertex = renumbered[*vertex as usize];
    }
    let index = target
        .iter()
        .map(|&v| used[v as usize].then_some(renumbered[v as usize]))
        .collect();
    Ok(Welded {
        mesh: build(kept, elements)?,
        index,
    })
}

pub(crate) fn usage<const N: usize>(vertex_count: usize, elements: &[[u32; N]]) -> Vec<bool> {
    let mut used = vec![false; vertex_count];
    for &vertex in elements.as_flattened() {
        used[vertex as usize] = true;
    }
    used
}
