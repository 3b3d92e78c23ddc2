//! Cells side by side in a batch, and the modes of a field on them.
//!
//! On a cell with coordinates `s` from -1 to 1, a trilinear field is `sum_k m_k s^k / 8`. The bits of
//! `k` say which of the three coordinates are in the product `s^k`, and `m_k` is the sum of the
//! corners' values, each times `s^k` there. A change of `s` across the cell is 2 and its side is `h`,
//! so the gradient of the field is its [`edges`](Group::edges_of) over `4 h`.

use glam::DVec3;
use pulp::Simd;

use crate::elasticity::lane::{BATCH, Lane};
use crate::elasticity::sweep::Group;
use crate::elasticity::tensor::{Matrix, OTHER_AXES, Vector, three};

/// The modes that no uniform strain has, with their weights in the hourglass energy.
pub const HOURGLASS: [(usize, f64); 4] = [(3, 1.0), (5, 1.0), (6, 1.0), (7, 0.5)];

/// A few cells. The last batch of a grid is filled up with copies that have no volume.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Cubes {
    /// Of the material in each.
    pub volume: [f64; BATCH],
    /// The `s` of its centre, which is the integration point.
    pub point: [[f64; BATCH]; 3],
    /// By corner: places in the chunk's nodes.
    pub local_nodes: [[u16; BATCH]; 8],
}

/// The `m_k`, or the derivatives of an energy by them. The first, a translation, counts for nothing.
pub type Modes<S> = [Vector<S>; 8];

const EDGES: [[usize; 2]; 12] = crate::GridCells::EDGES;

/// Runs a statement for each of the [`EDGES`]. Unlike a loop, it is sure to be unrolled.
macro_rules! along_edges {
    ($low:ident, $high:ident => $body:expr) => {
        along_edges!($low, $high in 0 1 2 3 4 5 6 7 8 9 10 11 => $body)
    };
    ($low:ident, $high:ident in $($edge:literal)* => $body:expr) => {
        $({
            let [$low, $high] = EDGES[$edge];
            $body;
        })*
    };
}

impl<S: Simd> Group<'_, S, Cubes> {
    #[inline(always)]
    pub fn filled(self) -> Lane<S> {
        self.load(&self.batch.volume)
    }

    #[inline(always)]
    pub fn point(self) -> Vector<S> {
        Vector(three!(axis => self.load(&self.batch.point[axis])))
    }

    #[inline(always)]
    pub fn zeros(self) -> Modes<S> {
        [Vector([self.filled().constant(0.0); 3]); 8]
    }

    /// The modes of a field on the chunk's nodes.
    #[inline(always)]
    pub fn modes(self, field: &[DVec3]) -> Modes<S> {
        let mut modes = self.zeros();
        for (mode, nodes) in modes.iter_mut().zip(&self.batch.local_nodes) {
            *mode = Vector::read(self.simd, field, |cell| nodes[self.place(cell)].into());
        }
        // Differences come first, so that round-off does not grow with distance from the origin.
        let origin = modes[0];
        for mode in &mut modes {
            *mode = *mode - origin;
        }
        along_edges!(low, high => (modes[low], modes[high]) = (modes[high] + modes[low], modes[high] - modes[low]));
        modes
    }

    /// Adds to a chunk's gradient, given the derivatives by the modes.
    #[inline(always)]
    pub fn spread(self, mut slopes: Modes<S>, gradient: &mut [DVec3]) {
        along_edges!(low, high => (slopes[low], slopes[high]) = (slopes[low] - slopes[high], slopes[low] + slopes[high]));
        for (slope, nodes) in slopes.iter().zip(&self.batch.local_nodes) {
            slope.add_to(gradient, |cell| nodes[self.place(cell)].into());
        }
    }

    /// Eight times the derivatives of a field by `s` at the integration point, as columns.
    #[inline(always)]
    pub fn edges_of(self, modes: &Modes<S>) -> Matrix<S> {
        let point = self.point();
        Matrix(three!(k => {
            let [i, j] = OTHER_AXES[k];
            let twisted = modes[1 << k | 1 << i].add_scaled(modes[7], point[j]);
            modes[1 << k].add_scaled(twisted, point[i]).add_scaled(modes[1 << k | 1 << j], point[j])
        }))
    }

    /// Adds to the derivatives by the modes what follows from those by the edges.
    #[inline(always)]
    pub fn add_by_edges(self, by_edges: Matrix<S>, slopes: &mut Modes<S>) {
        let point = self.point();
        three!(k => {
            let [i, j] = OTHER_AXES[k];
            slopes[1 << k] = slopes[1 << k] + by_edges[k];
            slopes[7 - (1 << k)] = slopes[7 - (1 << k)].add_scaled(by_edges[i], point[j]).add_scaled(by_edges[j], point[i]);
            slopes[7] = slopes[7].add_scaled(by_edges[k], point[i] * point[j]);
        });
    }
}
