//! Scratch memory for cycles.

use glam::{DMat3, DVec3};

use super::{SHARE, Springs};
use crate::threads::share;
use crate::{SpareMatrix, Workspace};

/// Scratch memory for cycles of any size. What it held before never affects a result.
#[derive(Debug, Default)]
pub struct Cycles {
    pub(super) levels: Vec<Vectors>,
    /// Those of one level, and of the next.
    pub(super) springs: [Springs; 2],
    pub(super) room: Room,
}

impl Cycles {
    /// Gives back the memory of the levels, to make room for new coarse matrices.
    pub fn clear(&mut self) {
        self.levels.clear();
    }

    /// A block diagonal of zeros and no springs, to be filled for
    /// [`prepare`](super::Multigrid::prepare).
    pub fn begin(&mut self, size: usize) -> (&mut [DMat3], &mut Springs) {
        self.levels
            .resize_with(self.levels.len().max(1), Vectors::default);
        self.springs[0].clear();
        let diagonal = std::iter::repeat_n(DMat3::ZERO, size);
        (self.levels[0].hold(diagonal), &mut self.springs[0])
    }
}

/// What any level may use.
#[derive(Debug, Default)]
pub(super) struct Room {
    /// For vectors on the nodes of springs.
    pub part: Vec<DVec3>,
    pub factors: Workspace,
}

/// One level's share of a cycle.
#[derive(Debug, Default)]
pub(super) struct Vectors {
    /// Three vectors; or before those are needed, the level's diagonal, which is as large.
    blocks: Vec<DMat3>,
    /// A vector on the next level.
    pub coarse: Vec<DVec3>,
    /// What is factored on this level.
    pub matrix: SpareMatrix,
}

impl Vectors {
    pub fn hold(&mut self, diagonal: impl Iterator<Item = DMat3>) -> &mut [DMat3] {
        self.blocks.clear();
        self.blocks.extend(diagonal);
        &mut self.blocks
    }

    /// The diagonal that it holds, and the room for a matrix.
    pub fn diagonal(&mut self) -> (&[DMat3], &mut SpareMatrix) {
        (&self.blocks, &mut self.matrix)
    }

    /// Takes `x` as the residual, and leaves there a solution of zero.
    pub fn begin(&mut self, x: &mut [DVec3]) {
        self.blocks.resize(x.len(), DMat3::ZERO);
        let [residual, change, product] = self.parts().map(|own| own.chunks_mut(SHARE));
        let runs = x.chunks_mut(SHARE).zip(residual).zip(change.zip(product));
        share(runs, |((x, residual), (change, product))| {
            residual.copy_from_slice(x);
            [x, change, product]
                .into_iter()
                .for_each(|own| own.fill(DVec3::ZERO));
        });
    }

    /// The residual plus the product; the last change of the solution; and the product `A change`.
    pub fn parts(&mut self) -> [&mut [DVec3]; 3] {
        let size = self.blocks.len();
        let (residual, rest) = bytemuck::cast_slice_mut(&mut self.blocks).split_at_mut(size);
        let (change, product) = rest.split_at_mut(size);
        [residual, change, product]
    }
}
