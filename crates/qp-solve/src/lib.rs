#![doc = include_str!("../README.md")]

mod audit;
mod basis;
mod bounded;
mod certificate;
mod cholesky;
mod dual;
mod error;
mod feasibility;
mod kernels;
mod least_squares;
mod matrix;
mod problem;
mod qp;
mod solution;
mod solver;
mod stack;
mod tolerance;
mod unboundedness;

pub use bounded::BoundedQp;
pub use certificate::Certificate;
pub use error::{Error, Result};
pub use least_squares::{ClosedForm, Icls, NnlsSolution, nnls, nnls_many};
pub use matrix::MatrixView;
pub use qp::Qp;
pub use solution::{Constraint, Residuals, Side, Solution, Status};
pub use solver::Solver;
