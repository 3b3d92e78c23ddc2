//! A mesh of uneven elements, and materials for it.

use super::*;

/// A block that is crumpled more and more along x. Its last node belongs to no element.
pub struct Block {
    pub rest: Vec<DVec3>,
    pub tets: Vec<[u32; 4]>,
    pub start: Vec<DVec3>,
    pub displacement: Vec<DVec3>,
}

impl Block {
    /// With `side` nodes along each axis.
    pub fn new(side: u32) -> Self {
        let [x, y, z] = [1, side, side * side];
        let lattice = |node| glam::uvec3(node % side, node / y % side, node / z);
        let wave = |p: DVec3| DVec3::new(p.y + p.x, p.z - p.y, p.x + p.z).map(f64::sin);
        let points = (0..=side * z).map(|node| lattice(node).as_dvec3());
        let rest: Vec<_> = points.map(|p| p + 0.1 * wave(p)).collect();
        let paths = [[x, y], [x, z], [y, x], [y, z], [z, x], [z, y]];
        let tets = (0..side * z)
            .filter(|&node| lattice(node).max_element() < side - 1)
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
        }
    }

    pub fn elements(&self) -> Tetrahedra {
        Tetrahedra::new(&self.rest, &self.tets)
    }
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
