//! The inverses of the blocks on a diagonal, in single precision.

use std::ops::Range;

use glam::{DMat3, DVec3};

use super::pairs::{Pairs, Single};
use super::{narrow, widen};

/// The inverses of the blocks of a diagonal; zero in the web.
#[derive(Clone, Debug, Default)]
pub struct Inverses {
    /// `xx, yy, zz`, and `xy, yz, zx`.
    pub(super) parts: [Vec<Single>; 2],
}

/// Those of some nodes.
#[derive(Clone, Copy, Debug)]
pub struct Window<'a>([&'a [Single]; 2]);

impl Inverses {
    /// Makes room for so many, each of which must then be written.
    pub fn resize(&mut self, size: usize) {
        for part in &mut self.parts {
            part.truncate(size);
            part.resize(size.next_multiple_of(2), [0.0; 4]);
        }
    }

    /// Takes all of some others, for these of its nodes.
    pub fn copy(&mut self, nodes: Range<usize>, source: &Self) {
        for (own, source) in self.parts.iter_mut().zip(&source.parts) {
            own[nodes.clone()].copy_from_slice(&source[..nodes.len()]);
        }
    }

    /// Inverts a symmetric block, which must not be nearly singular. False unless it is positive definite.
    #[inline]
    pub fn set(&mut self, node: usize, block: &DMat3) -> bool {
        let [a, b, c] = [block.x_axis, block.y_axis, block.z_axis];
        let (first, last) = (b.cross(c), a.x * b.y - a.y * a.y);
        let scale = a.dot(first).recip();
        self.parts[0][node] = narrow(DVec3::new(first.x, a.x * c.z - a.z * a.z, last) * scale);
        self.parts[1][node] = narrow(DVec3::new(first.y, a.y * a.z - a.x * b.z, first.z) * scale);
        a.x > 0.0 && last > 0.0 && scale > 0.0 && scale.is_finite()
    }

    /// Lets a node move only along the axes that are 1 in `free`.
    pub fn hold(&mut self, node: usize, free: DVec3) {
        let pairs = free * DVec3::new(free.y, free.z, free.x);
        for (part, kept) in self.parts.iter_mut().zip([free, pairs]) {
            part[node] = narrow(widen(part[node]) * kept);
        }
    }

    /// Leaves a node to the web.
    pub fn clear(&mut self, node: usize) {
        self.parts.iter_mut().for_each(|part| part[node] = [0.0; 4]);
    }

    /// Those of these nodes, counted from the first of them.
    pub fn window(&self, nodes: Range<usize>) -> Window<'_> {
        Window([&self.parts[0][nodes.clone()], &self.parts[1][nodes]])
    }
}

impl Window<'_> {
    /// Those of two nodes, times their `vectors`.
    #[inline(always)]
    pub(super) fn times<L: Pairs>(self, lanes: L, [a, b]: [usize; 2], vectors: L::Held) -> L::Held {
        let [along, across] = self.0;
        let (along, across) = (
            lanes.join(&along[a], &along[b]),
            lanes.join(&across[a], &across[b]),
        );
        times(lanes, [along, across], vectors)
    }
}

#[inline(always)]
pub(super) fn times<L: Pairs>(lanes: L, [along, across]: [L::Held; 2], x: L::Held) -> L::Held {
    let product = lanes.previous(lanes.times(across, x));
    let product = lanes.plus_times(product, across, lanes.next(x));
    lanes.plus_times(product, along, x)
}
