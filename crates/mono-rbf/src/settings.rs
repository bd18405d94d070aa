//! What the user states before a fit.

use rbf_core::{Classes, FitOptions, MatrixView, Method, Result, Target};

use crate::{Classifier, Regressor};

/// The most columns that a fit takes. Each needs some 20 kB of tables, however few the rows.
pub const MAX_COLUMNS: usize = 100_000;
/// The most ordered classes that a fit takes. Beyond that, the target is better seen as a number.
pub const MAX_CLASSES: usize = 1000;
/// The codes of an [`Effect::Categorical`] column lie below this.
pub const MAX_LEVELS: usize = 4096;

/// Growth usually stops paying long before; this bounds the model's size when it does not.
const DEFAULT_MAX_ROUNDS: usize = 24;

/// How a column may move the prediction while the other columns stay as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Effect {
    /// The prediction never falls as the column rises.
    Increasing,
    /// The prediction never rises as the column rises.
    Decreasing,
    /// The prediction may do either.
    #[default]
    Free,
    /// The column holds whole-number codes from 0, in no order. At prediction, any other value is
    /// a category that training did not see.
    Categorical,
}

impl Effect {
    pub(crate) fn is_constrained(self) -> bool {
        matches!(self, Self::Increasing | Self::Decreasing)
    }
}

/// Settings of the monotone network.
///
/// The network's score is f = Σ wᵤ·u(x). A unit u is an integrated Gaussian of one column, or a
/// chain of up to four of them joined by AND (a product) and OR. Each follows its column's
/// [`Effect`], and wᵤ ≥ 0 wherever a constrained column is involved, so f is monotone everywhere.
///
/// A fit minimises loss + (λ/2)·Σ wᵤ²/vᵤ, where vᵤ is a fixed prior variance. The loss is half the
/// squared error for numbers, and the negative log-likelihood of P(y ≤ k) = σ(tₖ − f) for classes.
/// It chooses λ from the data, and adds chains for as long as they pay.
#[derive(Clone, Debug, PartialEq)]
pub struct Monotone {
    /// One for each column. If empty, every column is free.
    pub effects: Vec<Effect>,
    /// The most rounds of growth, each of which adds up to 16 units. With 0 the model is additive.
    pub max_rounds: usize,
    /// Seeds the sampling of rows.
    pub seed: u64,
}

impl Default for Monotone {
    fn default() -> Self {
        Self::new([])
    }
}

impl Monotone {
    /// The default settings, with one effect for each column.
    pub fn new(effects: impl IntoIterator<Item = Effect>) -> Self {
        Self { effects: effects.into_iter().collect(), max_rounds: DEFAULT_MAX_ROUNDS, seed: 0 }
    }

    /// Fits a [`Regressor`] to numbers, or a [`Classifier`] to ordered [`Classes`].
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
}

impl Method for Monotone {
    type Regressor = Regressor;
    type Classifier = Classifier;

    fn fit_numbers(&self, x: MatrixView, y: &[f64], options: FitOptions) -> Result<Regressor> {
        Regressor::fit(self, x, y, options)
    }

    fn fit_classes(&self, x: MatrixView, y: Classes, options: FitOptions) -> Result<Classifier> {
        Classifier::fit(self, x, y, options)
    }
}
