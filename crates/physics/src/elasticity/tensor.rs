//! Vectors and 3 x 3 matrices whose entries are lanes.

use std::ops::{Add, Index, IndexMut, Mul, Sub};

use glam::{DMat3, DVec3};
use pulp::Simd;

use super::lane::{Lane, Mask};

/// An array of an expression's values at 0, 1 and 2. Unlike a closure, it is sure to be inlined.
macro_rules! three {
    ($index:ident => $value:expr) => {
        three!($index in 0 1 2 => $value)
    };
    ($index:ident in $($each:literal)* => $value:expr) => {
        [$({
            let $index: usize = $each;
            $value
        }),*]
    };
}
pub(super) use three;

/// For each axis, the other two in cyclic order.
pub const OTHER_AXES: [[usize; 2]; 3] = [[1, 2], [2, 0], [0, 1]];

#[derive(Clone, Copy)]
pub struct Vector<S: Simd>(pub [Lane<S>; 3]);

/// Stored and indexed by columns.
#[derive(Clone, Copy)]
pub struct Matrix<S: Simd>(pub [Vector<S>; 3]);

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn get(&self, element: usize) -> DVec3 {
        DVec3::from_array(three!(i => self[i].get(element)))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Lane<S> {
        (self[0] * other[0])
            .add_product(self[1], other[1])
            .add_product(self[2], other[2])
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(three!(k => {
            let [i, j] = OTHER_AXES[k];
            (self[i] * other[j]).sub_product(self[j], other[i])
        }))
    }

    /// `self + factor other`.
    #[inline(always)]
    pub fn add_scaled(self, other: Self, factor: Lane<S>) -> Self {
        Self(three!(i => self[i].add_product(other[i], factor)))
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, if_true: Self, if_false: Self) -> Self {
        Self(three!(i => mask.select(if_true[i], if_false[i])))
    }
}

impl<S: Simd> Matrix<S> {
    #[inline(always)]
    pub fn get(&self, element: usize) -> DMat3 {
        let [x, y, z] = three!(column => self[column].get(element));
        DMat3::from_cols(x, y, z)
    }

    /// `value` times the identity.
    #[inline(always)]
    pub fn scalar(value: Lane<S>) -> Self {
        Self::symmetric([value; 3], [value.constant(0.0); 3])
    }

    /// From the entries xx, yy, zz and yz, zx, xy.
    #[inline(always)]
    pub fn symmetric([xx, yy, zz]: [Lane<S>; 3], [yz, zx, xy]: [Lane<S>; 3]) -> Self {
        Self([
            Vector([xx, xy, zx]),
            Vector([xy, yy, yz]),
            Vector([zx, yz, zz]),
        ])
    }

    #[inline(always)]
    pub fn transpose(self) -> Self {
        Self(three!(j => Vector(three!(i => self[i][j]))))
    }

    /// `(A + A^T) / 2`.
    #[inline(always)]
    pub fn symmetric_part(self) -> Self {
        let across = three!(k => {
            let [i, j] = OTHER_AXES[k];
            (self[i][j] + self[j][i]) * 0.5
        });
        Self::symmetric(three!(i => self[i][i]), across)
    }

    /// `A^T A`.
    #[inline(always)]
    pub fn gram(self) -> Self {
        let across = three!(k => self[OTHER_AXES[k][0]].dot(self[OTHER_AXES[k][1]]));
        Self::symmetric(three!(i => self[i].dot(self[i])), across)
    }

    /// The derivative of the determinant.
    #[inline(always)]
    pub fn cofactor(self) -> Self {
        Self(three!(k => self[OTHER_AXES[k][0]].cross(self[OTHER_AXES[k][1]])))
    }

    #[inline(always)]
    pub fn determinant(self) -> Lane<S> {
        self[0].dot(self[1].cross(self[2]))
    }

    #[inline(always)]
    pub fn trace(self) -> Lane<S> {
        self[0][0] + self[1][1] + self[2][2]
    }

    /// The sum of the products of like entries.
    #[inline(always)]
    pub fn contract(self, other: Self) -> Lane<S> {
        self[0].dot(other[0]) + self[1].dot(other[1]) + self[2].dot(other[2])
    }

    /// `A diag(factors)`.
    #[inline(always)]
    pub fn scale_columns(self, factors: Vector<S>) -> Self {
        Self(three!(j => self[j] * factors[j]))
    }

    /// `self + factor other`.
    #[inline(always)]
    pub fn add_scaled(self, other: Self, factor: Lane<S>) -> Self {
        Self(three!(j => self[j].add_scaled(other[j], factor)))
    }

    /// `A + value I`.
    #[inline(always)]
    pub fn add_diagonal(mut self, value: Lane<S>) -> Self {
        for i in 0..3 {
            self[i][i] = self[i][i] + value;
        }
        self
    }

    /// `A + left right^T`.
    #[inline(always)]
    pub fn add_outer(self, left: Vector<S>, right: Vector<S>) -> Self {
        Self(three!(j => self[j].add_scaled(left, right[j])))
    }
}

impl<S: Simd> Mul<Vector<S>> for Matrix<S> {
    type Output = Vector<S>;

    #[inline(always)]
    fn mul(self, vector: Vector<S>) -> Vector<S> {
        (self[0] * vector[0])
            .add_scaled(self[1], vector[1])
            .add_scaled(self[2], vector[2])
    }
}

impl<S: Simd> Mul for Matrix<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(three!(j => self * other[j]))
    }
}

macro_rules! linear_space {
    ($name:ident of $part:ident) => {
        impl<S: Simd> Index<usize> for $name<S> {
            type Output = $part<S>;

            #[inline(always)]
            fn index(&self, index: usize) -> &$part<S> {
                &self.0[index]
            }
        }

        impl<S: Simd> IndexMut<usize> for $name<S> {
            #[inline(always)]
            fn index_mut(&mut self, index: usize) -> &mut $part<S> {
                &mut self.0[index]
            }
        }

        impl<S: Simd> Add for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self(three!(i => self[i] + other[i]))
            }
        }

        impl<S: Simd> Sub for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self(three!(i => self[i] - other[i]))
            }
        }

        impl<S: Simd> Mul<Lane<S>> for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: Lane<S>) -> Self {
                Self(three!(i => self[i] * factor))
            }
        }
    };
}

linear_space!(Vector of Lane);
linear_space!(Matrix of Vector);
