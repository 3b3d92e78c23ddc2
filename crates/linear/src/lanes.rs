//! Arithmetic on 3-vectors held in four lanes, with the instruction set chosen at run time.
//!
//! The fourth lane holds whatever is cheapest to load. No operation moves it into another lane,
//! so it never reaches a result.

use glam::DVec3;

/// A 3-vector and a spare lane, aligned so that it never straddles cache lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Quad(pub [f64; 4]);

/// A 3 x 3 block, by columns.
pub(crate) type Block = [f64; 9];

impl Quad {
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; 4])
    }

    #[inline(always)]
    pub fn new(vector: DVec3) -> Self {
        Self([vector.x, vector.y, vector.z, vector.z])
    }

    #[inline(always)]
    pub fn vector(self) -> DVec3 {
        DVec3::new(self.0[0], self.0[1], self.0[2])
    }

    /// Each of the three components, in every lane.
    #[inline(always)]
    pub fn splats(vector: DVec3) -> [Self; 3] {
        [
            Self::splat(vector.x),
            Self::splat(vector.y),
            Self::splat(vector.z),
        ]
    }
}

/// Writes the columns of a block. Each spare lane is overwritten by the next column.
#[inline(always)]
pub(crate) fn store(block: &mut Block, columns: [Quad; 3]) {
    block[..4].copy_from_slice(&columns[0].0);
    block[3..7].copy_from_slice(&columns[1].0);
    block[6..].copy_from_slice(&columns[2].0[..3]);
}

/// An instruction set.
pub(crate) trait Lanes: Copy {
    /// The columns of a block.
    fn load(self, block: &Block) -> [Quad; 3];
    /// The columns of a block in single precision, and its rows.
    fn widen(self, block: &[f32; 9]) -> [[Quad; 3]; 2];
    /// `a + b`
    fn add(self, a: Quad, b: Quad) -> Quad;
    /// `a b`
    fn multiply(self, a: Quad, b: Quad) -> Quad;
    /// `sum + a b`
    fn add_product(self, sum: Quad, a: Quad, b: Quad) -> Quad;
    /// `sum - a b`
    fn subtract_product(self, sum: Quad, a: Quad, b: Quad) -> Quad;

    /// `sum - B x`, from the columns of `B` and the splats of `x`.
    #[inline(always)]
    fn subtract_combination(self, sum: Quad, columns: [Quad; 3], x: [Quad; 3]) -> Quad {
        let sum = self.subtract_product(sum, columns[0], x[0]);
        let sum = self.subtract_product(sum, columns[1], x[1]);
        self.subtract_product(sum, columns[2], x[2])
    }

    /// `B x`, from the columns of `B` and the splats of `x`.
    #[inline(always)]
    fn combination(self, columns: [Quad; 3], x: [Quad; 3]) -> Quad {
        let sum = self.multiply(columns[0], x[0]);
        let sum = self.add_product(sum, columns[1], x[1]);
        self.add_product(sum, columns[2], x[2])
    }
}

/// Plain arithmetic, for any processor.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Lanes for Portable {
    #[inline(always)]
    fn load(self, b: &Block) -> [Quad; 3] {
        [
            Quad([b[0], b[1], b[2], b[3]]),
            Quad([b[3], b[4], b[5], b[6]]),
            Quad([b[6], b[7], b[8], b[8]]),
        ]
    }

    #[inline(always)]
    fn widen(self, block: &[f32; 9]) -> [[Quad; 3]; 2] {
        let b = block.map(f64::from);
        [
            self.load(&b),
            [0, 1, 2].map(|i| Quad([b[i], b[i + 3], b[i + 6], 0.0])),
        ]
    }

    #[inline(always)]
    fn add(self, Quad(a): Quad, Quad(b): Quad) -> Quad {
        Quad([a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]])
    }

    #[inline(always)]
    fn multiply(self, Quad(a): Quad, Quad(b): Quad) -> Quad {
        Quad([a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]])
    }

    #[inline(always)]
    fn add_product(self, sum: Quad, a: Quad, b: Quad) -> Quad {
        self.add(sum, self.multiply(a, b))
    }

    #[inline(always)]
    fn subtract_product(self, Quad(sum): Quad, a: Quad, b: Quad) -> Quad {
        let Quad(p) = self.multiply(a, b);
        Quad([sum[0] - p[0], sum[1] - p[1], sum[2] - p[2], sum[3] - p[3]])
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::__m256d;

    use pulp::bytemuck::{cast_slice, pod_read_unaligned};
    use pulp::{cast, x86::V3};

    use super::{Block, Lanes, Quad};

    #[inline(always)]
    fn read(block: &Block, first: usize) -> __m256d {
        pod_read_unaligned(cast_slice(&block[first..first + 4]))
    }

    impl Lanes for V3 {
        /// Read as numbers, the overlapping columns would be pieced together lane by lane.
        #[inline(always)]
        fn load(self, block: &Block) -> [Quad; 3] {
            let last = self
                .avx2
                ._mm256_permute4x64_pd::<0b11_11_10_01>(read(block, 5));
            [
                Quad(cast(read(block, 0))),
                Quad(cast(read(block, 3))),
                Quad(cast(last)),
            ]
        }

        #[inline(always)]
        fn widen(self, block: &[f32; 9]) -> [[Quad; 3]; 2] {
            let avx = self.avx;
            let a = avx._mm256_cvtps_pd(pod_read_unaligned(cast_slice(&block[..4])));
            let b = avx._mm256_cvtps_pd(pod_read_unaligned(cast_slice(&block[3..7])));
            let c = avx._mm256_cvtps_pd(pod_read_unaligned(cast_slice(&block[5..])));
            let c = self.avx2._mm256_permute4x64_pd::<0b11_11_10_01>(c);
            let (even, odd) = (avx._mm256_unpacklo_pd(a, b), avx._mm256_unpackhi_pd(a, b));
            [
                [Quad(cast(a)), Quad(cast(b)), Quad(cast(c))],
                [
                    Quad(cast(avx._mm256_permute2f128_pd::<0x20>(even, c))),
                    Quad(cast(avx._mm256_permute2f128_pd::<0x20>(
                        odd,
                        avx._mm256_unpackhi_pd(c, c),
                    ))),
                    Quad(cast(avx._mm256_permute2f128_pd::<0x31>(even, c))),
                ],
            ]
        }

        #[inline(always)]
        fn add(self, a: Quad, b: Quad) -> Quad {
            Quad(cast(self.add_f64x4(cast(a.0), cast(b.0))))
        }

        #[inline(always)]
        fn multiply(self, a: Quad, b: Quad) -> Quad {
            Quad(cast(self.mul_f64x4(cast(a.0), cast(b.0))))
        }

        #[inline(always)]
        fn add_product(self, sum: Quad, a: Quad, b: Quad) -> Quad {
            Quad(cast(self.mul_add_f64x4(cast(a.0), cast(b.0), cast(sum.0))))
        }

        #[inline(always)]
        fn subtract_product(self, sum: Quad, a: Quad, b: Quad) -> Quad {
            Quad(cast(self.negate_mul_add_f64x4(
                cast(a.0),
                cast(b.0),
                cast(sum.0),
            )))
        }
    }
}

/// Calls `kernel(lanes, arguments..)` with the best instruction set of this processor.
///
/// Only code that is inlined into the call may use that set, hence `#[inline(always)]` on kernels.
macro_rules! dispatch {
    ($kernel:ident($($argument:expr),* $(,)?)) => {
        'chosen: {
            #[cfg(target_arch = "x86_64")]
            if let Some(lanes) = pulp::x86::V3::try_new() {
                break 'chosen lanes.vectorize(
                    #[inline(always)]
                    || $kernel(lanes, $($argument),*),
                );
            }
            break 'chosen $kernel($crate::lanes::Portable, $($argument),*);
        }
    };
}
pub(crate) use dispatch;
