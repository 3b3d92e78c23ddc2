//! Each query against a certificate of its answer, brute force or published ground truth.

mod calm;
mod candidates;
mod closest;
mod cone;
mod crossing;
mod field;
mod ground_truth;
mod rigid;
mod shapes;
mod sweep;
