//! The models of numeric targets.

use super::{Network, Rbf};
use crate::ridge::{MAX_OUTPUTS, Ridge};
use crate::{Error, FitOptions, MatrixView, Observation, Result, Scaling, Tiles};

/// Predicts one number.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Network"))]
pub struct Regressor(Network);

impl TryFrom<Network> for Regressor {
    type Error = Error;

    fn try_from(network: Network) -> Result<Self> {
        Error::check_length("outputs", 1, network.outputs())?;
        Ok(Self(network))
    }
}

impl Regressor {
    /// One prediction for each row.
    pub fn predict<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Vec<f64>> {
        Ok(self.0.predict(x)?.into_row_major())
    }

    /// The units behind the predictions.
    pub fn network(&self) -> &Network {
        &self.0
    }
}

/// Fits standardised targets, so that none outvotes the others in the tuning by its units.
pub fn fit(settings: &Rbf, x: MatrixView, y: MatrixView, options: FitOptions) -> Result<Network> {
    Error::check_limit("targets", MAX_OUTPUTS, y.columns())?;
    let observations = Observation::distinct(x, y, options.weights, settings.seed)?;
    let scaling = Scaling::standard(y, &observations)?;
    let ridge = Ridge { separate_outputs: true, ..Ridge::default() };
    let targets = Standardised { y, scaling: &scaling };
    settings.train(x, &targets, &observations, ridge, options)?.0.in_units_of(&scaling)
}

struct Standardised<'a> {
    y: MatrixView<'a>,
    scaling: &'a Scaling,
}

impl Tiles for Standardised<'_> {
    fn shape(&self) -> (usize, usize) {
        self.y.shape()
    }

    fn fill(&self, rows: &[usize], tile: &mut [f64]) {
        tile.copy_from_slice(self.scaling.take(self.y, rows.iter().copied()).as_row_major());
    }
}
