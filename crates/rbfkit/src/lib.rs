#![doc = include_str!("../README.md")]

mod atomic;
mod encoding;
mod error;
mod evaluation;
mod file;
mod guarantee;
mod method;
mod model;
mod monotone;
mod network;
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
pub use rbf_core::ridge::MAX_UNITS;
pub use rbf_core::{
    Basis, Error as MethodError, FitOptions, Matrix, MatrixView, Observer, Placement,
    Probabilities, Rbf, Units, Weights, cluster,
};
pub use rbf_data as data;
pub use validation::{Split, Validation};
