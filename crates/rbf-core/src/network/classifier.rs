//! The model of classes.

use super::{Network, Rbf};
use crate::ridge::{MAX_OUTPUTS, Ridge};
use crate::{
    Classes, Error, FitOptions, Matrix, MatrixView, Observation, Probabilities, Result, Softmax,
};

/// Predicts one of two or more classes, with probabilities calibrated on left-out rows.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "UncheckedClassifier"))]
pub struct Classifier {
    /// Whether each class had rows, and so has an output. The others have probability 0.
    present: Vec<bool>,
    softmax: Softmax,
    network: Network,
}

#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
struct UncheckedClassifier {
    present: Vec<bool>,
    softmax: Softmax,
    network: Network,
}

impl TryFrom<UncheckedClassifier> for Classifier {
    type Error = Error;

    fn try_from(
        UncheckedClassifier { present, softmax, network }: UncheckedClassifier,
    ) -> Result<Self> {
        let with_rows = present.iter().filter(|&&present| present).count();
        Error::check_length("outputs", with_rows, network.outputs())?;
        softmax.check(with_rows)?;
        Ok(Self { present, softmax, network })
    }
}

impl Classifier {
    /// Each row's likeliest class.
    pub fn predict<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Vec<usize>> {
        Ok(self.probabilities(x)?.likeliest())
    }

    /// Each row's probability of each class.
    pub fn probabilities<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Probabilities> {
        let of_outputs = self.softmax.probabilities(self.network.predict(x)?)?;
        let mut of_classes = Matrix::zeros(of_outputs.rows().len(), self.classes());
        for (row, values) in of_classes.iter_rows_mut().zip(of_outputs.rows()) {
            let cells = row.iter_mut().zip(&self.present).filter(|&(_, &present)| present);
            cells.zip(values).for_each(|((cell, _), &value)| *cell = value);
        }
        Ok(of_classes.into())
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.present.len()
    }

    /// The units behind the probabilities, with an output for each class that had rows.
    pub fn network(&self) -> &Network {
        &self.network
    }

    pub(super) fn fit(
        settings: &Rbf,
        x: MatrixView,
        y: Classes,
        options: FitOptions,
    ) -> Result<Self> {
        Error::check_length("labels", x.rows(), y.labels().len())?;
        Error::check_limit("classes", MAX_OUTPUTS, y.count())?;
        let numbers: Vec<f64> = y.labels().iter().map(|&label| label as f64).collect();
        let numbers = MatrixView::from_row_major(&numbers, 1)?;
        let observations = Observation::distinct(x, numbers, options.weights, settings.seed)?;

        let mut present = vec![false; y.count()];
        observations.iter().for_each(|seen| present[y.labels()[seen.row]] = true);
        let classes: Vec<usize> = (0..y.count()).filter(|&class| present[class]).collect();
        if classes.len() < 2 {
            return Err(Error::SingleClass);
        }
        // A label of no present class has weight 0, and is never read.
        let output = |label| classes.binary_search(label).unwrap_or_default();
        let outputs: Vec<usize> = y.labels().iter().map(output).collect();
        let targets = Classes::new(&outputs);

        let ridge = Ridge { reported_rows: Ridge::default().judged_rows, ..Ridge::default() };
        let (network, readout) = settings.train(x, &targets, &observations, ridge, options)?;
        let softmax = Softmax::fit(&readout.residuals, targets, &observations)?;
        UncheckedClassifier { present, softmax, network }.try_into()
    }
}
