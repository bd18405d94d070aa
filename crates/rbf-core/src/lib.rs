#![doc = include_str!("../README.md")]

mod classes;
pub mod cluster;
mod copies;
mod dense;
mod error;
pub mod folds;
mod kernel;
pub mod levels;
mod matrix;
pub mod metrics;
mod network;
mod observations;
mod options;
pub mod ridge;
mod scaling;
pub mod sigmoid;
mod softmax;
mod target;
mod tiles;
mod weights;

pub use classes::{Classes, Probabilities};
pub use copies::{RowIdentity, copy_discount, row_fingerprints};
pub use dense::Matrix;
pub use error::{Error, Result};
pub use kernel::{Basis, Units, squared_distances, vectorised};
pub use matrix::MatrixView;
pub use network::{Classifier, Interpolation, Layer, Network, Placement, Rbf, Regressor};
pub use observations::Observation;
pub use options::{FitOptions, Observer};
pub use scaling::Scaling;
pub use softmax::Softmax;
pub use target::{Method, Target};
pub use tiles::Tiles;
pub use weights::{WeightedRows, Weights};
