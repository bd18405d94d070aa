#![doc = include_str!("../README.md")]

mod atom;
mod classifier;
mod fit;
mod network;
mod plan;
mod regressor;
mod scoring;
mod settings;

pub use classifier::Classifier;
pub use network::Network;
pub use rbf_core::{
    Classes, Error, FitOptions, MatrixView, Observer, Probabilities, Result, Target, Weights,
};
pub use regressor::Regressor;
pub use settings::{Effect, MAX_CLASSES, MAX_COLUMNS, MAX_LEVELS, Monotone};
