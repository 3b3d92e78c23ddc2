//! Cuts triangles into smaller ones, in their own planes.

use std::collections::HashMap;

use crate::{MeshError, TriMesh};

impl TriMesh {
    /// The same shape with no edge over `longest`. Its first vertices are the given ones.
    ///
    /// Each triangle is halved across its longest edge until that is short enough. Whether an edge
    /// is halved depends on that edge alone, so neighbours agree and a closed surface stays closed.
    pub fn subdivided(&self, longest: f64) -> Result<Self, MeshError> {
        let (mut vertices, mut triangles) = (self.vertices().to_vec(), Vec::new());
        let mut middles = HashMap::new();
        let mut pending: Vec<[u32; 3]> = self.triangles().iter().rev().copied().collect();
        while let Some(triangle) = pending.pop() {
            let turned = [0, 1, 2].map(|first| [0, 1, 2].map(|step| triangle[(first + step) % 3]));
            let ends = |&[a, b, _]: &[u32; 3]| (vertices[a as usize], vertices[b as usize]);
            let length = |corners: &[u32; 3]| ends(corners).0.distance(ends(corners).1);
            let long = turned
                .into_iter()
                .filter(|corners| length(corners) > longest);
            let Some([a, b, c]) = long.max_by(|p, q| length(p).total_cmp(&length(q))) else {
                triangles.push(triangle);
                continue;
            };
            let middle = *middles.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                vertices.push(vertices[a as usize].midpoint(vertices[b as usize]));
                vertices.len() as u32 - 1
            });
            pending.extend([[middle, b, c], [a, middle, c]]);
        }
        Self::new(vertices, triangles)
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn a_slender_box_keeps_its_shape_and_stays_closed() {
        let given = TriMesh::cuboid(DVec3::new(5.0, 0.7, 0.02), [1; 3]).unwrap();
        let fine = given.subdivided(0.3).unwrap();
        assert!(fine.is_closed());
        assert_eq!(&fine.vertices()[..8], given.vertices());
        assert!((fine.area() / given.area() - 1.0).abs() < 1e-12);
        assert!((fine.mass_properties().unwrap().volume - 0.56).abs() < 1e-12);
        let is_short = |[a, b, c]: [DVec3; 3]| {
            [a - b, b - c, c - a]
                .iter()
                .all(|edge| edge.length() <= 0.3)
        };
        assert!(fine.corners().all(is_short));
        assert_eq!(given.subdivided(11.0).unwrap(), given);
    }
}
