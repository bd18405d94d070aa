//! The self-tuning network.
//!
//! [`Rbf`] holds the settings. Small pilot networks choose the columns' scales and the basis
//! (`tuning`), on centres that a rule draws from the rows (`placement`). That gives a hidden
//! [`Layer`], and a ridge readout makes it a [`Network`].

mod classifier;
mod interpolation;
mod layer;
mod model;
mod placement;
mod regressor;
mod settings;
mod tuning;

pub use classifier::Classifier;
pub use interpolation::Interpolation;
pub use layer::Layer;
pub use model::Network;
pub use placement::Placement;
pub use regressor::Regressor;
pub use settings::Rbf;
