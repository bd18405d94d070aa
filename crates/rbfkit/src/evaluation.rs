//! How well a model predicts, beside how well the base rate does.

use rbf_core::{Probabilities, Weights, metrics};
use rbf_data::{Dataset, Inputs, Outcomes, Target, Task};

use crate::{Error, Model, Result};

/// A measure of predictions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// The share of rows whose class is right.
    Accuracy,
    /// The area under the ROC curve, for two classes.
    Auc,
    /// The mean of −ln P(true class).
    LogLoss,
    /// The mean absolute error; for ordered classes, counted in classes.
    Mae,
    /// The root mean squared error.
    Rmse,
    /// The RMSE divided by the target's standard deviation.
    RelativeError,
}

impl Metric {
    /// Its name in JSON and in Python.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::Auc => "auc",
            Self::LogLoss => "log_loss",
            Self::Mae => "mae",
            Self::Rmse => "rmse",
            Self::RelativeError => "relative_error",
        }
    }
}

/// One metric, for the model and for the baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    /// What was measured.
    pub metric: Metric,
    /// Its value for the model.
    pub model: f64,
    /// Its value for always predicting the class shares and the commonest class, or the mean.
    pub baseline: f64,
}

/// How well some rows were predicted.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// How many rows.
    pub rows: usize,
    /// The metrics that suit the task and are defined on those rows. Of several targets, whose
    /// units differ, it holds only their mean relative error.
    pub figures: Vec<Figure>,
    /// If there are several targets, the name and the figures of each.
    pub by_target: Vec<(String, Vec<Figure>)>,
}

impl Model {
    /// Scores the model on `data`, which [`Dataset::with_schema`] read. The baseline is the base
    /// rate of that same data.
    pub fn evaluate(&self, data: &Dataset<'_>) -> Result<Evaluation> {
        if data.schema() != self.schema() {
            return Err(Error::OtherSchema);
        }
        let mut trial = Trial { rows: (0..data.rows()).collect(), ..Trial::default() };
        trial.model = Forecast::of(self, data.inputs())?;
        trial.baseline = Forecast::base_rate(data, &row_weights(data), data.rows());
        trial.evaluate(data)
    }
}

/// The weight of each row, which is 1 if none were given.
pub(crate) fn row_weights(data: &Dataset<'_>) -> Vec<f64> {
    match data.weights() {
        Weights::Equal => vec![1.0; data.rows()],
        Weights::Relative(weights) | Weights::Counts(weights) => weights.to_vec(),
    }
}

/// What was predicted for some rows.
#[derive(Clone, Default)]
pub(crate) struct Forecast {
    /// For one row after another: a number for each target, or a class's position.
    values: Vec<f64>,
    /// For classes, the probabilities of one row after another.
    probabilities: Vec<f64>,
}

impl Forecast {
    pub(crate) fn of(model: &Model, inputs: &Inputs<'_>) -> Result<Self> {
        Ok(match model.predict(inputs)? {
            Outcomes::Numbers(values) => Self { values, probabilities: Vec::new() },
            Outcomes::Vectors(y) => Self { values: y.into_row_major(), probabilities: Vec::new() },
            Outcomes::Classes(labels) => Self {
                values: labels.into_iter().map(|label| label as f64).collect(),
                probabilities: model.probabilities(inputs)?.into_row_major(),
            },
        })
    }

    /// The same forecast for each of `rows` rows, from the targets alone.
    pub(crate) fn base_rate(data: &Dataset<'_>, weights: &[f64], rows: usize) -> Self {
        let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let total: f64 = weights.iter().map(|weight| weight / largest).sum();
        let shares = weights.iter().map(|weight| weight / largest / total);
        match data.outcomes() {
            Outcomes::Numbers(y) => {
                let mean = shares.zip(y).map(|(share, y)| share * y).sum();
                Self { values: vec![mean; rows], probabilities: Vec::new() }
            }
            Outcomes::Vectors(y) => {
                let mean = |target| {
                    shares.clone().zip(y.iter_rows()).map(|(share, y)| share * y[target]).sum()
                };
                let means: Vec<f64> = (0..y.columns()).map(|target: usize| mean(target)).collect();
                Self { values: means.repeat(rows), probabilities: Vec::new() }
            }
            Outcomes::Classes(labels) => {
                let mut rates = vec![0.0; data.schema().target.classes.len()];
                shares.zip(labels).for_each(|(share, &label)| rates[label] += share);
                let commonest = (0..rates.len()).max_by(|&a, &b| rates[a].total_cmp(&rates[b]));
                let values = vec![commonest.unwrap_or(0) as f64; rows];
                Self { values, probabilities: rates.repeat(rows) }
            }
        }
    }

    fn append(&mut self, other: Self) {
        self.values.extend(other.values);
        self.probabilities.extend(other.probabilities);
    }

    /// Each metric that suits the task, for one of the targets; NaN where it is undefined.
    fn measure(
        &self,
        truth: &[f64],
        (target, position): (&Target, usize),
        weights: &[f64],
    ) -> Result<Vec<(Metric, f64)>> {
        let (weights, classes) = (Some(weights), target.classes.len());
        let values: Vec<f64> =
            self.values.iter().copied().skip(position).step_by(target.names().count()).collect();
        let mae = (Metric::Mae, metrics::mean_absolute_error(truth, &values, weights)?);
        if classes == 0 {
            let rmse = metrics::root_mean_squared_error(truth, &values, weights)?;
            let relative = metrics::relative_error(truth, &values, weights)?;
            return Ok(vec![(Metric::Rmse, rmse), mae, (Metric::RelativeError, relative)]);
        }
        let labels = |values: &[f64]| values.iter().map(|&it| it as usize).collect::<Vec<_>>();
        let (truth, predicted) = (labels(truth), labels(&values));
        let probabilities = Probabilities::from_row_major(self.probabilities.clone(), classes)?;
        let ranking = if classes == 2 {
            let positive: Vec<bool> = truth.iter().map(|&label| label == 1).collect();
            let scores: Vec<f64> = probabilities.rows().map(|row| row[1]).collect();
            (Metric::Auc, metrics::auc(&positive, &scores, weights).unwrap_or(f64::NAN))
        } else if target.task == Task::Ordinal {
            mae
        } else {
            (Metric::Mae, f64::NAN)
        };
        Ok(vec![
            (Metric::Accuracy, metrics::accuracy(&truth, &predicted, weights)?),
            ranking,
            (Metric::LogLoss, metrics::log_loss(&truth, &probabilities, weights)?),
        ])
    }
}

/// Some rows of a data set, and what the model and the baseline predicted for them.
#[derive(Default)]
pub(crate) struct Trial {
    pub(crate) rows: Vec<usize>,
    pub(crate) model: Forecast,
    pub(crate) baseline: Forecast,
}

impl Trial {
    pub(crate) fn merge(mut self, other: Self) -> Self {
        self.rows.extend(other.rows);
        self.model.append(other.model);
        self.baseline.append(other.baseline);
        self
    }

    pub(crate) fn evaluate(&self, data: &Dataset<'_>) -> Result<Evaluation> {
        let (rows, target) = (self.rows.len(), &data.schema().target);
        if target.others.is_empty() {
            return Ok(Evaluation { rows, figures: self.figures(data, 0)?, by_target: Vec::new() });
        }
        let named =
            |(position, name): (usize, &String)| Ok((name.clone(), self.figures(data, position)?));
        let by_target: Vec<(String, Vec<Figure>)> =
            target.names().enumerate().map(named).collect::<Result<_>>()?;
        let metric = Metric::RelativeError;
        let errors =
            by_target.iter().flat_map(|(_, figures)| figures).filter(|it| it.metric == metric);
        let count = errors.clone().count();
        let mean = |of: fn(&Figure) -> f64| errors.clone().map(of).sum::<f64>() / count as f64;
        let mean = Figure { metric, model: mean(|it| it.model), baseline: mean(|it| it.baseline) };
        Ok(Evaluation { rows, figures: Vec::from_iter((count > 0).then_some(mean)), by_target })
    }

    /// The figures of the target at some position.
    fn figures(&self, data: &Dataset<'_>, position: usize) -> Result<Vec<Figure>> {
        /// A constant ranks nothing; pooling the base rates of several folds would suggest it does.
        const CHANCE_AUC: f64 = 0.5;
        let truth = |&row: &usize| match data.outcomes() {
            Outcomes::Numbers(numbers) => numbers[row],
            Outcomes::Classes(labels) => labels[row] as f64,
            Outcomes::Vectors(vectors) => vectors[row][position],
        };
        let truth: Vec<f64> = self.rows.iter().map(truth).collect();
        let all_weights = row_weights(data);
        let weights: Vec<f64> = self.rows.iter().map(|&row| all_weights[row]).collect();
        let target = (&data.schema().target, position);

        let model = self.model.measure(&truth, target, &weights)?;
        let baseline = self.baseline.measure(&truth, target, &weights)?;
        let figures = model.into_iter().zip(baseline).map(|((metric, model), (_, baseline))| {
            let baseline = if metric == Metric::Auc { CHANCE_AUC } else { baseline };
            Figure { metric, model, baseline }
        });
        Ok(figures.filter(|figure| figure.model.is_finite()).collect())
    }
}
