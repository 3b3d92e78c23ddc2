//! Runs a kernel over a chunk, a register of elements at a time, on the chosen instruction set.

use glam::{DMat3, DVec3};
use pulp::{Arch, Simd, WithSimd};

use super::element::{Element, Linear};
use super::lane::{BATCH, Lane};
use super::layout::{Batch, Batches, Chunk};
use super::material::{Lame, Materials};
use super::quadratic::Quadratic;
use super::tensor::{Matrix, Vector, three};

/// Work that is done for every element.
pub trait Kernel<E = Linear> {
    /// Must be `#[inline(always)]`.
    fn visit<S: Simd>(&mut self, group: Group<'_, S, E>);
}

/// Visits every element of the chunk, and hands the kernel back.
pub fn sweep<K: Kernel + Kernel<Quadratic>>(instructions: Arch, chunk: &Chunk, kernel: K) -> K {
    match &chunk.batches {
        Batches::Linear(_) => sweep_linear(instructions, chunk, kernel),
        Batches::Quadratic(batches) => {
            sweep_batches(instructions, batches, chunk.first_batch, kernel)
        }
    }
}

/// As [`sweep`], for work that only linear elements have.
pub fn sweep_linear<K: Kernel>(instructions: Arch, chunk: &Chunk, kernel: K) -> K {
    let Batches::Linear(batches) = &chunk.batches else {
        return kernel;
    };
    sweep_batches(instructions, batches, chunk.first_batch, kernel)
}

/// As [`sweep`], for a chunk's batches, the `first` of which has that index in the mesh.
pub fn sweep_batches<E, K: Kernel<E>>(
    instructions: Arch,
    batches: &[E],
    first: usize,
    kernel: K,
) -> K {
    instructions.dispatch(Sweep {
        batches,
        first,
        kernel,
    })
}

struct Sweep<'a, E, K> {
    batches: &'a [E],
    first: usize,
    kernel: K,
}

impl<E, K: Kernel<E>> WithSimd for Sweep<'_, E, K> {
    type Output = K;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> K {
        const { assert!(BATCH.is_multiple_of(S::F64_LANES)) };
        let mut kernel = self.kernel;
        for (batch, index) in self.batches.iter().zip(self.first..) {
            for part in 0..BATCH / S::F64_LANES {
                kernel.visit(Group {
                    simd,
                    batch,
                    index,
                    part,
                    point: 0,
                });
            }
        }
        kernel
    }
}

/// The elements of a batch that share a register, at one of their integration points.
pub struct Group<'a, S: Simd, E = Linear> {
    pub simd: S,
    pub batch: &'a E,
    /// Of the batch, in the mesh.
    pub index: usize,
    part: usize,
    point: usize,
}

impl<S: Simd, E> Clone for Group<'_, S, E> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Simd, E> Copy for Group<'_, S, E> {}

impl<S: Simd, E> Group<'_, S, E> {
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
    pub fn load(self, values: &[f64; BATCH]) -> Lane<S> {
        Lane::load(self.simd, values, self.part)
    }

    #[inline(always)]
    pub fn lame(self, materials: &Materials) -> Lame<S> {
        let batch = materials.batch(self.index);
        Lame {
            lambda: self.load(&batch.lambda),
            mu: self.load(&batch.mu),
        }
    }

    #[inline(always)]
    pub fn damping_time(self, materials: &Materials) -> Lane<S> {
        self.load(&materials.batch(self.index).damping_time)
    }

    #[inline(always)]
    pub fn averaged_lambda(self, materials: &Materials) -> Lane<S> {
        self.load(&materials.batch(self.index).averaged_lambda)
    }
}

impl<S: Simd, E: Element> Group<'_, S, E> {
    /// The same elements at another integration point. A kernel is handed them at the first.
    #[inline(always)]
    pub fn at(self, point: usize) -> Self {
        Self { point, ..self }
    }

    #[inline(always)]
    pub fn volume(self) -> Lane<S> {
        self.load(&self.batch.point(self.point).volume)
    }

    /// The gradients of barycentric coordinates 1 to 3, as columns.
    #[inline(always)]
    pub fn shape(self) -> Matrix<S> {
        let shape = &self.batch.point(self.point).shape;
        Matrix(three!(node => Vector(three!(i => self.load(&shape[node][i])))))
    }

    /// The edges of the point's tetrahedron in a gathered field, as columns.
    #[inline(always)]
    pub fn edges(self, field: &E::Field<S>) -> Matrix<S> {
        E::edges(field, self.point)
    }

    /// The gradient of the field that has the given [`edges`](Self::edges).
    #[inline(always)]
    pub fn differentiate(self, edges: Matrix<S>) -> Matrix<S> {
        edges * self.shape().transpose()
    }

    #[inline(always)]
    pub fn gather(self, field: &[DVec3]) -> E::Field<S> {
        E::gather(self, field)
    }
}

impl<S: Simd, const N: usize, const P: usize, const B: usize> Group<'_, S, Batch<N, P, B>>
where
    Batch<N, P, B>: Element,
{
    /// A nodal field at one of each element's nodes.
    #[inline(always)]
    pub fn at_node(self, field: &[DVec3], node: usize) -> Vector<S> {
        Vector::read(self.simd, field, |element| {
            self.batch.nodes[self.place(element)][node] as usize
        })
    }

    /// The index in the mesh of one of each element's nodes.
    #[inline(always)]
    pub fn node_number(self, node: usize) -> Lane<S> {
        let mut number = Lane::splat(self.simd, 0.0);
        for element in 0..S::F64_LANES {
            number.set(element, self.batch.nodes[self.place(element)][node].into());
        }
        number
    }

    /// Adds to one of each element's nodes, among those of its chunk.
    #[inline(always)]
    pub fn add_at_node(self, node: usize, share: &Vector<S>, field: &mut [DVec3]) {
        share.add_to(field, |element| {
            self.batch.local_nodes[self.place(element)][node].into()
        });
    }

    /// Adds one of each element's blocks to those of its chunk.
    #[inline(always)]
    pub fn scatter(self, which: usize, block: &Matrix<S>, blocks: &mut [DMat3]) {
        block.add_to(self.simd, blocks, |element| {
            self.batch.local_slots[self.place(element)][which].into()
        });
    }
}
