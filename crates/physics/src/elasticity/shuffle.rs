//! Moves numbers between a mesh's lists, where those of a node lie together, and lanes, where those of
//! an element do. Left to itself, the compiler does that one number at a time, and through memory.

use glam::{DMat3, DVec3};
use pulp::Simd;

use super::lane::Lane;
use super::tensor::{Matrix, Vector};

impl<S: Simd> Vector<S> {
    /// The entry of a field at each element's `node`.
    #[inline(always)]
    pub fn read(simd: S, field: &[DVec3], node: impl Fn(usize) -> usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(wide) = avx2::of(simd) {
            return avx2::read(wide, simd, field, node);
        }
        let mut vector = Self([Lane::splat(simd, 0.0); 3]);
        for element in 0..S::F64_LANES {
            let value = field[node(element)];
            vector[0].set(element, value.x);
            vector[1].set(element, value.y);
            vector[2].set(element, value.z);
        }
        vector
    }

    /// Adds to the entry of a field at each element's `node`, one element after another.
    #[inline(always)]
    pub fn add_to(&self, field: &mut [DVec3], node: impl Fn(usize) -> usize) {
        for element in 0..S::F64_LANES {
            field[node(element)] += self.get(element);
        }
    }
}

impl<S: Simd> Matrix<S> {
    /// Adds to the block in each element's `slot`, likewise.
    #[inline(always)]
    pub fn add_to(&self, simd: S, blocks: &mut [DMat3], slot: impl Fn(usize) -> usize) {
        #[cfg(target_arch = "x86_64")]
        if let Some(wide) = avx2::of(simd) {
            return avx2::add_to(wide, self, blocks, slot);
        }
        for element in 0..S::F64_LANES {
            blocks[slot(element)] += self.get(element);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::any::Any;
    use std::arch::x86_64::__m256d;

    use pulp::bytemuck::{bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};
    use pulp::x86::V3;

    use super::{DMat3, DVec3, Lane, Matrix, Simd, Vector};

    /// It is decided as the kernel is compiled.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S) -> Option<V3> {
        (&simd as &dyn Any).downcast_ref().copied()
    }

    /// Two numbers of each of two vectors, from the `first` on.
    #[inline(always)]
    fn halves(wide: V3, [low, high]: [&[f64; 3]; 2], first: usize) -> __m256d {
        let low = pod_read_unaligned(cast_slice(&low[first..first + 2]));
        (wide.avx)._mm256_set_m128d(pod_read_unaligned(cast_slice(&high[first..first + 2])), low)
    }

    #[inline(always)]
    pub fn read<S: Simd>(
        wide: V3,
        simd: S,
        field: &[DVec3],
        node: impl Fn(usize) -> usize,
    ) -> Vector<S> {
        let even = [field[node(0)].as_ref(), field[node(2)].as_ref()];
        let odd = [field[node(1)].as_ref(), field[node(3)].as_ref()];
        let (first, second, avx) = (halves(wide, even, 0), halves(wide, odd, 0), wide.avx);
        let z = avx._mm256_unpackhi_pd(halves(wide, even, 1), halves(wide, odd, 1));
        Vector([
            Lane::from_register(simd, avx._mm256_unpacklo_pd(first, second)),
            Lane::from_register(simd, avx._mm256_unpackhi_pd(first, second)),
            Lane::from_register(simd, z),
        ])
    }

    #[inline(always)]
    fn transposed<S: Simd>(wide: V3, [a, b, c, d]: [Lane<S>; 4]) -> [__m256d; 4] {
        let (avx, [a, b, c, d]) = (
            wide.avx,
            [a.register(), b.register(), c.register(), d.register()],
        );
        let even = [avx._mm256_unpacklo_pd(a, b), avx._mm256_unpacklo_pd(c, d)];
        let odd = [avx._mm256_unpackhi_pd(a, b), avx._mm256_unpackhi_pd(c, d)];
        [
            avx._mm256_permute2f128_pd::<0x20>(even[0], even[1]),
            avx._mm256_permute2f128_pd::<0x20>(odd[0], odd[1]),
            avx._mm256_permute2f128_pd::<0x31>(even[0], even[1]),
            avx._mm256_permute2f128_pd::<0x31>(odd[0], odd[1]),
        ]
    }

    #[inline(always)]
    fn add(wide: V3, sums: &mut [f64], part: __m256d) {
        let sum = (wide.avx)._mm256_add_pd(pod_read_unaligned(cast_slice(sums)), part);
        cast_slice_mut(sums).copy_from_slice(bytes_of(&sum));
    }

    #[inline(always)]
    pub fn add_to<S: Simd>(
        wide: V3,
        Matrix([x, y, z]): &Matrix<S>,
        blocks: &mut [DMat3],
        slot: impl Fn(usize) -> usize,
    ) {
        let first = transposed(wide, [x[0], x[1], x[2], y[0]]);
        let second = transposed(wide, [y[1], y[2], z[0], z[1]]);
        for element in 0..4 {
            let block: &mut [f64; 9] = blocks[slot(element)].as_mut();
            add(wide, &mut block[..4], first[element]);
            add(wide, &mut block[4..8], second[element]);
            block[8] += z[2].get(element);
        }
    }
}
