#![doc = include_str!("../README.md")]

mod bounded;
mod cholesky;
mod error;
mod kernels;
mod matrix;
mod problem;
mod solution;
mod tolerance;

pub use bounded::BoundedQp;
pub use error::{Error, Result};
pub use matrix::MatrixView;
pub use solution::{Solution, Status};
