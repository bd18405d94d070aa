#![doc = include_str!("../README.md")]

mod atomic;
mod error;
mod evaluation;
mod file;
mod guarantee;
mod method;
mod model;
mod monotone;
pub mod qp;
mod validation;

pub use atomic::write_atomically;
pub use error::{Error, Result};
pub use evaluation::{Evaluation, Figure, Metric};
pub use file::FORMAT_VERSION;
pub use guarantee::{Constraint, Direction, Guarantee};
pub use method::Method;
pub use model::Model;
pub use monotone::Monotone;
pub use rbf_core::{Error as MethodError, MatrixView, Observer, Probabilities, Weights};
pub use rbf_data as data;
pub use validation::{Split, Validation};
