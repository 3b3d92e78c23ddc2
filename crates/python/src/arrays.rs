//! Results as numpy arrays that own their memory.

use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyArray2, ToPyArray};
use pyo3::prelude::*;

pub type Vector<'py> = Bound<'py, PyArray1<f64>>;
pub type Matrix<'py> = Bound<'py, PyArray2<f64>>;
pub type Indices<'py> = Bound<'py, PyArray2<i64>>;

pub fn vector<'py>(py: Python<'py>, numbers: &[f64]) -> Vector<'py> {
    PyArray1::from_slice(py, numbers)
}

pub fn matrix<'py, const N: usize>(py: Python<'py>, rows: &[[f64; N]]) -> Matrix<'py> {
    ArrayView2::from(rows).to_pyarray(py)
}

/// Signed, because differences of unsigned indices wrap round without a word.
pub fn indices<'py, const N: usize>(py: Python<'py>, rows: &[[u32; N]]) -> Indices<'py> {
    ArrayView2::from(rows).mapv(i64::from).to_pyarray(py)
}
