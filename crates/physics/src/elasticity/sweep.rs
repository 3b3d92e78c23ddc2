//! Runs a kernel over a chunk, a register of elements at a time, on the chosen instruction set.

use glam::{DMat3, DVec3};
use pulp::{Arch, Simd, WithSimd};

use super::lane::{BATCH, Lane};
use super::layout::{Batch, Chunk};
use super::material::{Lame, Materials};
use super::tensor::{Matrix, Vector, three};

/// Work that is done for every element.
pub trait Kernel {
    /// Must be `#[inline(always)]`.
    fn visit<S: Simd>(&mut self, group: Group<'_, S>);
}

/// Visits every element of the chunk, and hands the kernel back.
pub fn sweep<K: Kernel>(instructions: Arch, chunk: &Chunk, kernel: K) -> K {
    instructions.dispatch(Sweep { chunk, kernel })
}

struct Sweep<'a, K> {
    chunk: &'a Chunk,
    kernel: K,
}

impl<K: Kernel> WithSimd for Sweep<'_, K> {
    type Output = K;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> K {
        const { assert!(BATCH.is_multiple_of(S::F64_LANES)) };
        let Self { chunk, mut kernel } = self;
        for (batch, index) in chunk.batches.iter().zip(chunk.first_batch..) {
            for part in 0..BATCH / S::F64_LANES {
                kernel.visit(Group {
                    simd,
                    batch,
                    index,
                    part,
                });
            }
        }
        kernel
    }
}

/// The elements of a batch that share a register.
#[derive(Clone, Copy)]
pub struct Group<'a, S: Simd> {
    simd: S,
    pub batch: &'a Batch,
    /// Of the batch, in the mesh.
    index: usize,
    part: usize,
}

impl<S: Simd> Group<'_, S> {
    /// An element's place in the batch.
    #[inline(always)]
    pub fn place(self, element: usize) -> usize {
        self.part * S::F64_LANES + element
    }

    /// An element's place in the mesh's spatial order; past its end for one that fills up a batch.
    #[inline(always)]
    pub fn rank(self, element: usize) -> usize {
        self.index * BATCH + self.place(element)
    }

    #[inline(always)]
    fn load(self, values: &[f64; BATCH]) -> Lane<S> {
        Lane::load(self.simd, values, self.part)
    }

    #[inline(always)]
    pub fn volume(self) -> Lane<S> {
        self.load(&self.batch.volume)
    }

    /// The gradients of the shape functions of nodes 1 to 3, as columns.
    #[inline(always)]
    pub fn shape(self) -> Matrix<S> {
        Matrix(three!(node => Vector(three!(i => self.load(&self.batch.shape[node][i])))))
    }

    #[inline(always)]
    pub fn lame(self, materials: &Materials) -> Lame<S> {
        let batch = &materials.batches[self.index];
        Lame {
            lambda: self.load(&batch.lambda),
            mu: self.load(&batch.mu),
        }
    }

    #[inline(always)]
    pub fn damping_time(self, materials: &Materials) -> Lane<S> {
        self.load(&materials.batches[self.index].damping_time)
    }

    #[inline(always)]
    pub fn averaged_lambda(self, materials: &Materials) -> Lane<S> {
        self.load(&materials.batches[self.index].averaged_lambda)
    }

    /// Adds one of each element's ten blocks to those of its chunk.
    #[inline(always)]
    pub fn scatter(self, which: usize, block: &Matrix<S>, blocks: &mut [DMat3]) {
        for element in 0..S::F64_LANES {
            let target = self.batch.local_slots[self.place(element)][which];
            let [x, y, z] = three!(column => block[column].get(element));
            blocks[usize::from(target)] += DMat3::from_cols(x, y, z);
        }
    }

    /// A nodal field at nodes 1 to 3, less its value at node 0, as columns.
    #[inline(always)]
    pub fn edges(self, field: &[DVec3]) -> Matrix<S> {
        let origin = self.gather(field, 0);
        Matrix(three!(edge => self.gather(field, edge + 1) - origin))
    }

    /// The gradient of the field that has the given [`edges`](Self::edges).
    #[inline(always)]
    pub fn differentiate(self, edges: Matrix<S>) -> Matrix<S> {
        edges * self.shape().transpose()
    }

    #[inline(always)]
    fn gather(self, field: &[DVec3], node: usize) -> Vector<S> {
        let mut vector = Vector([Lane::splat(self.simd, 0.0); 3]);
        for element in 0..S::F64_LANES {
            let value = field[self.batch.nodes[self.place(element)][node] as usize];
            vector[0].set(element, value.x);
            vector[1].set(element, value.y);
            vector[2].set(element, value.z);
        }
        vector
    }
}
