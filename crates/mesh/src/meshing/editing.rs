//! Triangles that can be found by their edges, and replaced.

use glam::DVec3;

use crate::vertices::area_vector;

pub(super) struct Editor {
    triangles: Vec<Option<[u32; 3]>>,
    /// The triangles at each vertex.
    stars: Vec<Vec<usize>>,
}

impl Editor {
    pub fn new(triangles: &[[u32; 3]]) -> Self {
        let mut editor = Self {
            triangles: Vec::new(),
            stars: Vec::new(),
        };
        for &triangle in triangles {
            editor.add(triangle);
        }
        editor
    }

    pub fn add(&mut self, triangle: [u32; 3]) -> usize {
        let index = self.triangles.len();
        for vertex in triangle.map(|vertex| vertex as usize) {
            if self.stars.len() <= vertex {
                self.stars.resize(vertex + 1, Vec::new());
            }
            self.stars[vertex].push(index);
        }
        self.triangles.push(Some(triangle));
        index
    }

    pub fn remove(&mut self, index: usize) {
        for vertex in self.triangles[index].take().into_iter().flatten() {
            self.stars[vertex as usize].retain(|&other| other != index);
        }
    }

    pub fn get(&self, index: usize) -> Option<[u32; 3]> {
        self.triangles[index]
    }

    /// The triangles on an edge, each starting with the edge's ends in its own order.
    pub fn at_edge(&self, ends: [u32; 2]) -> Vec<(usize, [u32; 3])> {
        let [a, b] = ends.map(|end| &self.stars[end as usize]);
        let turned = |&index: &usize| {
            let mut turns = turns(self.triangles[index]?).into_iter();
            let found = turns.find(|turn| ends.contains(&turn[0]) && ends.contains(&turn[1]));
            Some((index, found?))
        };
        let fewer = if a.len() < b.len() { a } else { b };
        fewer.iter().filter_map(turned).collect()
    }

    /// Puts `vertices`, listed from the first end to the second, into an edge.
    pub fn split(&mut self, ends: [u32; 2], vertices: &[u32]) {
        let chain = [&ends[..1], vertices, &ends[1..]].concat();
        for (index, [from, _, apex]) in self.at_edge(ends) {
            self.remove(index);
            for link in chain.windows(2).filter(|link| !link.contains(&apex)) {
                let first = usize::from(from != ends[0]);
                self.add([link[first], link[1 - first], apex]);
            }
        }
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.triangles.iter().flatten().copied().collect()
    }
}

/// The triangle, starting at each of its corners.
pub(super) fn turns<T: Copy>([a, b, c]: [T; 3]) -> [[T; 3]; 3] {
    [[a, b, c], [b, c, a], [c, a, b]]
}

/// The height of a triangle over its longest edge.
pub(super) fn height([a, b, c]: [DVec3; 3]) -> f64 {
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    2.0 * area_vector([a, b, c]).length() / longest.max(f64::MIN_POSITIVE)
}
