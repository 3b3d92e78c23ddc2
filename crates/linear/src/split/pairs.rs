//! Arithmetic in single precision on two 3-vectors at a time, each held in four lanes.

use std::array::from_fn;

use crate::lanes::Portable;

/// A 3-vector, and a zero.
pub type Single = [f32; 4];

/// Two of those.
pub(crate) type Pair = [Single; 2];

/// An instruction set.
pub(crate) trait Pairs: Copy {
    type Held: Copy;

    fn hold(self, pair: &Pair) -> Self::Held;
    fn join(self, first: &Single, second: &Single) -> Self::Held;
    fn release(self, held: Self::Held) -> Pair;
    fn plus(self, a: Self::Held, b: Self::Held) -> Self::Held;
    fn times(self, a: Self::Held, b: Self::Held) -> Self::Held;
    /// `sum + a b`
    fn plus_times(self, sum: Self::Held, a: Self::Held, b: Self::Held) -> Self::Held;
    /// `(y, z, x)` of each vector.
    fn next(self, a: Self::Held) -> Self::Held;
    /// `(z, x, y)` of each vector.
    fn previous(self, a: Self::Held) -> Self::Held;

    #[inline(always)]
    fn every(self, value: f32) -> Self::Held {
        self.hold(&[[value; 4]; 2])
    }

    /// The sum of all lanes.
    #[inline(always)]
    fn total(self, held: Self::Held) -> f64 {
        let [a, b] = self.release(held);
        f64::from((a[0] + b[0]) + (a[1] + b[1]) + (a[2] + b[2]))
    }
}

#[inline(always)]
fn each(value: impl Fn(usize, usize) -> f32) -> Pair {
    from_fn(|half| from_fn(|lane| value(half, lane)))
}

impl Pairs for Portable {
    type Held = Pair;

    #[inline(always)]
    fn hold(self, pair: &Pair) -> Pair {
        *pair
    }

    #[inline(always)]
    fn join(self, first: &Single, second: &Single) -> Pair {
        [*first, *second]
    }

    #[inline(always)]
    fn release(self, held: Pair) -> Pair {
        held
    }

    #[inline(always)]
    fn plus(self, a: Pair, b: Pair) -> Pair {
        each(|half, lane| a[half][lane] + b[half][lane])
    }

    #[inline(always)]
    fn times(self, a: Pair, b: Pair) -> Pair {
        each(|half, lane| a[half][lane] * b[half][lane])
    }

    #[inline(always)]
    fn plus_times(self, sum: Pair, a: Pair, b: Pair) -> Pair {
        self.plus(sum, self.times(a, b))
    }

    #[inline(always)]
    fn next(self, a: Pair) -> Pair {
        a.map(|[x, y, z, spare]| [y, z, x, spare])
    }

    #[inline(always)]
    fn previous(self, a: Pair) -> Pair {
        a.map(|[x, y, z, spare]| [z, x, y, spare])
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::__m256;

    use pulp::bytemuck::{cast_slice, pod_read_unaligned};
    use pulp::{cast, x86::V3};

    use super::{Pair, Pairs, Single};

    impl Pairs for V3 {
        type Held = __m256;

        #[inline(always)]
        fn hold(self, pair: &Pair) -> __m256 {
            pod_read_unaligned(cast_slice(pair))
        }

        #[inline(always)]
        fn join(self, first: &Single, second: &Single) -> __m256 {
            let low = pod_read_unaligned(cast_slice(first));
            (self.avx)._mm256_set_m128(pod_read_unaligned(cast_slice(second)), low)
        }

        #[inline(always)]
        fn release(self, held: __m256) -> Pair {
            cast(held)
        }

        #[inline(always)]
        fn plus(self, a: __m256, b: __m256) -> __m256 {
            self.avx._mm256_add_ps(a, b)
        }

        #[inline(always)]
        fn times(self, a: __m256, b: __m256) -> __m256 {
            self.avx._mm256_mul_ps(a, b)
        }

        #[inline(always)]
        fn plus_times(self, sum: __m256, a: __m256, b: __m256) -> __m256 {
            self.fma._mm256_fmadd_ps(a, b, sum)
        }

        #[inline(always)]
        fn next(self, a: __m256) -> __m256 {
            self.avx._mm256_permute_ps::<0b11_00_10_01>(a)
        }

        #[inline(always)]
        fn previous(self, a: __m256) -> __m256 {
            self.avx._mm256_permute_ps::<0b11_01_00_10>(a)
        }
    }
}
