//! A mesh of uneven elements, and materials for it.

use std::collections::BTreeMap;

use glam::UVec3;

use super::*;

/// A block that is crumpled more and more along x. Its last node belongs to no element.
pub struct Block {
    pub rest: Vec<DVec3>,
    pub tets: Vec<[u32; 4]>,
    /// Empty if the elements are linear.
    pub mid_nodes: Vec<[u32; 6]>,
    pub start: Vec<DVec3>,
    pub displacement: Vec<DVec3>,
}

impl Block {
    /// With `side` nodes along each axis.
    pub fn new(side: u32) -> Self {
        Self::lattice(UVec3::splat(side), |p| p + 0.1 * wave(p))
    }

    /// With so many nodes along each axis, each at the `place` for its indices.
    pub fn lattice(sides: UVec3, place: impl Fn(DVec3) -> DVec3) -> Self {
        let ([x, y, z], count) = ([1, sides.x, sides.x * sides.y], sides.element_product());
        let lattice = |node| glam::uvec3(node % y, node / y % sides.y, node / z);
        let rest: Vec<_> = (0..=count)
            .map(|node| place(lattice(node).as_dvec3()))
            .collect();
        let paths = [[x, y], [x, z], [y, x], [y, z], [z, x], [z, y]];
        let tets = (0..count)
            .filter(|&node| lattice(node).cmplt(sides - 1).all())
            .flat_map(|node| paths.map(|[a, b]| [node + a, node, node + a + b, node + x + y + z]))
            .collect();
        Self {
            start: rest
                .iter()
                .map(|&p| p + p.x / 9.0 * wave(p * 2.0))
                .collect(),
            displacement: rest.iter().map(|&p| 0.02 * wave(p * 3.0)).collect(),
            rest,
            tets,
            mid_nodes: Vec::new(),
        }
    }

    /// One element at rest, with a corner at the origin and one along each axis.
    pub fn unit() -> Self {
        let rest = vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];
        Self {
            tets: vec![[0, 1, 2, 3]],
            mid_nodes: Vec::new(),
            start: rest.clone(),
            displacement: vec![DVec3::ZERO; 4],
            rest,
        }
    }

    /// With a node on every edge, which is up to `bulge` off its middle along each axis.
    pub fn quadratic(mut self, bulge: f64) -> Self {
        let mut known = BTreeMap::new();
        for tet in &self.tets {
            self.mid_nodes.push(MID_EDGES.map(|edge| {
                let [a, b] = edge.map(|corner| tet[corner] as usize);
                *known.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                    let middle = self.rest[a].midpoint(self.rest[b]);
                    self.rest.push(middle + bulge * wave(middle * 5.0));
                    self.start
                        .push(self.start[a].midpoint(self.start[b]) + 0.02 * wave(middle * 7.0));
                    self.displacement.push(0.02 * wave(middle * 3.0));
                    self.rest.len() as u32 - 1
                })
            }));
        }
        self
    }

    /// The four or ten nodes of an element.
    pub fn nodes(&self, element: usize) -> Vec<usize> {
        let mid_nodes = self.mid_nodes.get(element).into_iter().flatten();
        let nodes = self.tets[element].iter().chain(mid_nodes);
        nodes.map(|&node| node as usize).collect()
    }

    /// One element alone, with its [`nodes`](Self::nodes) numbered in order.
    pub fn element(&self, element: usize) -> Self {
        let nodes = self.nodes(element);
        let own = |field: &[DVec3]| nodes.iter().map(|&node| field[node]).collect();
        Self {
            rest: own(&self.rest),
            tets: vec![[0, 1, 2, 3]],
            mid_nodes: vec![[4, 5, 6, 7, 8, 9]; self.mid_nodes.len().min(1)],
            start: own(&self.start),
            displacement: own(&self.displacement),
        }
    }

    pub fn elements(&self) -> Tetrahedra {
        if self.mid_nodes.is_empty() {
            Tetrahedra::new(&self.rest, &self.tets)
        } else {
            Tetrahedra::quadratic(&self.rest, &self.tets, &self.mid_nodes)
        }
    }
}

fn wave(p: DVec3) -> DVec3 {
    DVec3::new(p.y + p.x, p.z - p.y, p.x + p.z).map(f64::sin)
}

/// Materials with no averaged share, with a part and with all, side by side.
pub fn varied(element: usize) -> ElementMaterial {
    let mu = (1 + element % 5) as f64;
    ElementMaterial {
        lambda: mu * (2 * (element % 7)) as f64,
        mu,
        damping_time: (element % 3) as f64 * TIME_STEP,
    }
}
