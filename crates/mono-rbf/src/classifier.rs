//! The model for two or more ordered classes.

use rbf_core::sigmoid::logistic;
use rbf_core::{Classes, Error, FitOptions, MatrixView, Probabilities, Result};

use crate::fit::{self, Loss};
use crate::network::UncheckedNetwork;
use crate::{MAX_CLASSES, Monotone, Network};

/// Predicts one of two or more ordered classes, by P(y ≤ k) = σ(tₖ − score).
///
/// The score, every P(y ≥ k) and the predicted class are monotone in every constrained column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "UncheckedClassifier"))]
pub struct Classifier {
    classes: usize,
    /// The classes that had rows, rising. The others have probability 0.
    seen: Vec<usize>,
    /// The score that parts each seen class from the next.
    thresholds: Vec<f64>,
    network: Network,
}

#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
struct UncheckedClassifier {
    classes: usize,
    seen: Vec<usize>,
    thresholds: Vec<f64>,
    network: UncheckedNetwork,
}

impl TryFrom<UncheckedClassifier> for Classifier {
    type Error = Error;

    fn try_from(unchecked: UncheckedClassifier) -> Result<Self> {
        let UncheckedClassifier { classes, seen, thresholds, network } = unchecked;
        Error::check_limit("classes", MAX_CLASSES, classes)?;
        Error::check_model(
            !thresholds.is_empty() && seen.len() == thresholds.len() + 1,
            format_args!("{} thresholds cannot part {} classes", thresholds.len(), seen.len()),
        )?;
        Error::check_model(
            seen.is_sorted_by(|a, b| a < b) && seen[thresholds.len()] < classes,
            "the classes are out of order or out of range",
        )?;
        Error::check_model(
            thresholds.is_sorted() && thresholds.iter().all(|t| t.is_finite()),
            "the thresholds are not finite and in order, which breaks the monotone guarantee",
        )?;
        Ok(Self { classes, seen, thresholds, network: network.check(0.0)? })
    }
}

impl Classifier {
    /// Each row's median class. Of two classes that is the likelier; of more, unlike the
    /// likeliest, it is monotone, and it is off by the fewest classes on average.
    pub fn predict<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Vec<usize>> {
        let class = |score| self.seen[self.thresholds.partition_point(|&t| t < score)];
        Ok(self.scores(x)?.into_iter().map(class).collect())
    }

    /// Each row's probability of each class. They sum to exactly 1.
    pub fn probabilities<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Probabilities> {
        let scores = self.scores(x)?;
        let mut values = vec![0.0; scores.len() * self.classes];
        for (row, score) in values.chunks_exact_mut(self.classes).zip(scores) {
            let mut below = 0.0;
            for (&class, threshold) in self.seen.iter().zip(&self.thresholds) {
                // Rounding to a multiple of 2⁻⁵² makes every sum and difference of these exact,
                // so P(y ≥ k) stays monotone however the user adds it up.
                let at_most = (logistic(threshold - score) + 1.0) - 1.0;
                row[class] = at_most - below;
                below = at_most;
            }
            row[self.seen[self.thresholds.len()]] = 1.0 - below;
        }
        Probabilities::from_row_major(values, self.classes)
    }

    /// Each row's score: the log-odds of any class or higher, up to a constant.
    pub fn scores<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Vec<f64>> {
        self.network.scores(x.into())
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The units behind the score.
    pub fn network(&self) -> &Network {
        &self.network
    }

    pub(crate) fn fit(
        settings: &Monotone,
        x: MatrixView<'_>,
        y: Classes<'_>,
        options: FitOptions<'_>,
    ) -> Result<Self> {
        let (labels, classes) = (y.labels(), y.count());
        Error::check_length("labels", x.rows(), labels.len())?;
        Error::check_limit("classes", MAX_CLASSES, classes)?;
        let rows = options.weights.resolve(x.rows())?;

        let mut has_rows = vec![false; classes];
        rows.rows.iter().for_each(|&row| has_rows[labels[row]] = true);
        let seen: Vec<usize> = (0..classes).filter(|&class| has_rows[class]).collect();
        if seen.len() < 2 {
            return Err(Error::SingleClass);
        }
        let rank = |&row: &usize| seen.partition_point(|&class| class < labels[row]) as f32;
        let targets = rows.rows.iter().map(rank).collect();

        let loss = Loss::Ordinal { classes: seen.len() };
        let (network, thresholds) = fit::run(settings, x, rows, targets, loss, options)?;
        UncheckedClassifier { classes, seen, thresholds, network }.try_into()
    }
}
