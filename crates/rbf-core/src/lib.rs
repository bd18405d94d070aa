#![doc = include_str!("../README.md")]

mod classes;
mod copies;
mod error;
pub mod folds;
pub mod levels;
mod matrix;
pub mod metrics;
mod options;
pub mod sigmoid;
mod target;
mod weights;

pub use classes::{Classes, Probabilities};
pub use copies::{RowIdentity, copy_discount, row_fingerprints};
pub use error::{Error, Result};
pub use matrix::MatrixView;
pub use options::{FitOptions, Observer};
pub use target::{Method, Target};
pub use weights::{WeightedRows, Weights};
