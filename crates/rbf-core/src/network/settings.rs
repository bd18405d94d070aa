//! What the user may state before a fit.

use super::{Classifier, Layer, Network, Placement, Regressor, regressor, tuning};
use crate::ridge::{MAX_UNITS, Readout, Ridge};
use crate::{
    Classes, Error, FitOptions, MatrixView, Method, Observation, Observer, Result, Target, Tiles,
};

/// Time grows with the square of the units, and on most tables accuracy has levelled off by here.
const DEFAULT_MAX_UNITS: usize = 1000;

/// Settings of the self-tuning RBF network.
///
/// Each output is f(x) = b + s·u + Σⱼ αⱼ·φ(‖u − cⱼ‖/width), where u is x with its columns scaled.
/// The weights come from ridge regression, on the targets or on one-hot classes. Leave-one-out
/// error chooses the columns' scales, the basis φ, its width and the ridge.
#[derive(Clone, Debug, PartialEq)]
pub struct Rbf {
    /// The most units. A table with fewer distinct rows gets one for each.
    pub max_units: usize,
    /// Where the centres go.
    pub placement: Placement,
    /// Seeds the choice of centres and of the rows that tuning looks at.
    pub seed: u64,
}

impl Default for Rbf {
    fn default() -> Self {
        Self { max_units: DEFAULT_MAX_UNITS, placement: Placement::default(), seed: 0 }
    }
}

impl Rbf {
    /// Fits a [`Regressor`] to a slice of numbers, a [`Classifier`] to [`Classes`], or a
    /// [`Network`] to a [`MatrixView`] with a column for each of several numeric targets.
    pub fn fit<'x, Y: Target<Self>>(&self, x: impl Into<MatrixView<'x>>, y: Y) -> Result<Y::Model> {
        self.fit_with(x, y, FitOptions::default())
    }

    /// [`fit`](Self::fit) with sample weights or an observer.
    pub fn fit_with<'x, Y: Target<Self>>(
        &self,
        x: impl Into<MatrixView<'x>>,
        y: Y,
        options: FitOptions<'_>,
    ) -> Result<Y::Model> {
        y.fit(self, x.into(), options)
    }

    /// The first half of a fit, for methods that build on the network; [`Layer::fit`] is the
    /// second. The observations must be shuffled, as [`Observation::distinct`] leaves them. Those
    /// of weight 0 take no part in the tuning, but may become centres.
    pub fn tune(
        &self,
        x: MatrixView<'_>,
        targets: &dyn Tiles,
        observations: &[Observation],
        observer: Option<&dyn Observer>,
    ) -> Result<Layer> {
        Error::check_setting("max_units", self.max_units, 1..=MAX_UNITS)?;
        Observation::check(observations, x.rows())?;
        tuning::tune(self, x, targets, observations, FitOptions { observer, ..Default::default() })
    }

    /// Both halves of a fit.
    pub(super) fn train(
        &self,
        x: MatrixView<'_>,
        targets: &dyn Tiles,
        observations: &[Observation],
        ridge: Ridge<'_>,
        options: FitOptions<'_>,
    ) -> Result<(Network, Readout)> {
        /// Tuning takes about as long as the readout of this many rows.
        const TUNING_ROWS: f64 = 5000.0;
        let tuning_share = TUNING_ROWS / (2.0 * TUNING_ROWS + observations.len() as f64);
        let tuning = options.stage(0.0, tuning_share);
        let layer = self.tune(x, targets, observations, Some(&tuning))?;
        let readout = options.stage(tuning_share, 1.0);
        layer.fit(x, targets, observations, &Ridge { observer: Some(&readout), ..ridge })
    }
}

impl Method for Rbf {
    type Regressor = Regressor;
    type Classifier = Classifier;

    fn fit_numbers(&self, x: MatrixView, y: &[f64], options: FitOptions) -> Result<Regressor> {
        regressor::fit(self, x, MatrixView::from_row_major(y, 1)?, options)?.try_into()
    }

    fn fit_classes(&self, x: MatrixView, y: Classes, options: FitOptions) -> Result<Classifier> {
        Classifier::fit(self, x, y, options)
    }
}

impl Target<Rbf> for MatrixView<'_> {
    type Model = Network;

    fn fit(self, settings: &Rbf, x: MatrixView, options: FitOptions) -> Result<Network> {
        regressor::fit(settings, x, self, options)
    }
}
