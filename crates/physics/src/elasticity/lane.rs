//! One number for each of several elements, in a vector register.
//!
//! Only the function that `pulp` dispatches to is compiled with vector instructions. So whatever
//! computes with a [`Lane`] is `#[inline(always)]` and uses no closure: left as a call, it would
//! turn each instruction into a call too.

use std::ops::{Add, Div, Mul, Neg, Sub};

use pulp::{Simd, bytemuck};

/// Elements stored side by side: a multiple of every register's width.
pub const BATCH: usize = 8;

/// As many `f64` as the instruction set `S` holds in a register; one for `pulp::Scalar`.
#[derive(Clone, Copy)]
pub struct Lane<S: Simd> {
    simd: S,
    values: S::f64s,
}

/// The outcome of a comparison, per element.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd> {
    simd: S,
    bits: S::m64s,
}

impl<S: Simd> Lane<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        let values = simd.splat_f64s(value);
        Self { simd, values }
    }

    /// The register-sized part of a batch with the given index.
    #[inline(always)]
    pub fn load(simd: S, batch: &[f64; BATCH], part: usize) -> Self {
        let values = bytemuck::cast_slice(batch)[part];
        Self { simd, values }
    }

    /// From a register of the same width.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn from_register(simd: S, register: impl bytemuck::Pod) -> Self {
        let values = bytemuck::cast(register);
        Self { simd, values }
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn register<T: bytemuck::Pod>(self) -> T {
        bytemuck::cast(self.values)
    }

    #[inline(always)]
    fn with(self, values: S::f64s) -> Self {
        Self { values, ..self }
    }

    /// A constant on the same instruction set.
    #[inline(always)]
    pub fn constant(self, value: f64) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn get(&self, element: usize) -> f64 {
        bytemuck::cast_slice(std::slice::from_ref(&self.values))[element]
    }

    #[inline(always)]
    pub fn set(&mut self, element: usize, value: f64) {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut self.values))[element] = value;
    }

    /// `self + a b`, fused where the processor can.
    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        self.with(self.simd.mul_add_e_f64s(a.values, b.values, self.values))
    }

    /// `self - a b`, fused where the processor can.
    #[inline(always)]
    pub fn sub_product(self, a: Self, b: Self) -> Self {
        let Self { simd, values } = self;
        self.with(simd.negate_mul_add_e_f64s(a.values, b.values, values))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.with(self.simd.sqrt_f64s(self.values))
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        self.constant(1.0) / self
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.with(self.simd.abs_f64s(self.values))
    }

    /// The larger of `self` and `floor`. A NaN stays one.
    #[inline(always)]
    pub fn at_least(self, floor: f64) -> Self {
        let floor = self.constant(floor);
        floor.exceeds(self).select(floor, self)
    }

    /// Minus one below zero, and one otherwise.
    #[inline(always)]
    pub fn sign(self) -> Self {
        let negative = self.constant(0.0).exceeds(self);
        negative.select(self.constant(-1.0), self.constant(1.0))
    }

    /// `self`, moved out of the interval from `-floor` to `floor`.
    #[inline(always)]
    pub fn away_from_zero(self, floor: f64) -> Self {
        self.abs().at_least(floor) * self.sign()
    }

    #[inline(always)]
    pub fn exceeds(self, other: Self) -> Mask<S> {
        let Self { simd, values } = self;
        let bits = simd.greater_than_f64s(values, other.values);
        Mask { simd, bits }
    }

    /// The sum over the elements.
    #[inline(always)]
    pub fn total(self) -> f64 {
        self.simd.reduce_sum_f64s(self.values)
    }
}

impl<S: Simd> Mask<S> {
    #[inline(always)]
    pub fn select(self, if_true: Lane<S>, if_false: Lane<S>) -> Lane<S> {
        let Self { simd, bits } = self;
        if_true.with(simd.select_f64s(bits, if_true.values, if_false.values))
    }

    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        let bits = self.simd.or_m64s(self.bits, other.bits);
        Self { bits, ..self }
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.simd.first_true_m64s(self.bits) < S::F64_LANES
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $name for Lane<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(self.simd.$instruction(self.values, other.values))
            }
        }

        impl<S: Simd> $name<f64> for Lane<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.constant(other))
            }
        }
    };
}

operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);

impl<S: Simd> Neg for Lane<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.with(self.simd.neg_f64s(self.values))
    }
}
