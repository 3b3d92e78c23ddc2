//! Each query against a certificate of its answer, brute force or published ground truth.

mod candidates;
mod closest;
mod cone;
mod crossing;
mod ground_truth;
mod rigid;
mod shapes;
mod sweep;
