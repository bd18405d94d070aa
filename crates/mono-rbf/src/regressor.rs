//! The model for numeric targets.

use rbf_core::levels::mean_and_deviation;
use rbf_core::{Error, FitOptions, MatrixView, Result};

use crate::fit::{self, Loss};
use crate::network::UncheckedNetwork;
use crate::{Monotone, Network};

/// Predicts a number, monotonically in every constrained column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "UncheckedRegressor"))]
pub struct Regressor {
    intercept: f64,
    network: Network,
}

#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
struct UncheckedRegressor {
    intercept: f64,
    network: UncheckedNetwork,
}

impl TryFrom<UncheckedRegressor> for Regressor {
    type Error = Error;

    fn try_from(UncheckedRegressor { intercept, network }: UncheckedRegressor) -> Result<Self> {
        Ok(Self { intercept, network: network.check(intercept)? })
    }
}

impl Regressor {
    /// One prediction for each row.
    pub fn predict<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Vec<f64>> {
        let mut predictions = self.network.scores(x.into())?;
        predictions.iter_mut().for_each(|score| *score += self.intercept);
        Ok(predictions)
    }

    /// The units behind the predictions.
    pub fn network(&self) -> &Network {
        &self.network
    }

    pub(crate) fn fit(
        settings: &Monotone,
        x: MatrixView<'_>,
        y: &[f64],
        options: FitOptions<'_>,
    ) -> Result<Self> {
        Error::check_length("targets", x.rows(), y.len())?;
        let rows = options.weights.resolve(x.rows())?;
        if let Some(&row) = rows.rows.iter().find(|&&row| !y[row].is_finite()) {
            return Err(Error::Target { row, value: y[row] });
        }
        let kept = rows.rows.iter().map(|&row| y[row]);
        let (mean, deviation) = mean_and_deviation(kept.clone(), &rows.weights);
        let scale = if deviation > 0.0 { deviation } else { 1.0 };
        let targets = kept.map(|value| ((value - mean) / scale) as f32).collect();

        let (mut network, offsets) = fit::run(settings, x, rows, targets, Loss::Squared, options)?;
        network.units.iter_mut().for_each(|unit| unit.weight *= scale);
        UncheckedRegressor { intercept: mean - scale * offsets[0], network }.try_into()
    }
}
