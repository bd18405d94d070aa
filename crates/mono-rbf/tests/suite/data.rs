//! Seeded tables with a known truth.

use mono_rbf::{Classes, Classifier, FitOptions, MatrixView, Monotone, Weights};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

#[derive(Clone, Debug)]
pub struct Table {
    pub values: Vec<f64>,
    pub columns: usize,
}

impl Table {
    /// Cells drawn evenly from [−1, 1).
    pub fn uniform(rows: usize, columns: usize, seed: u64) -> Self {
        let mut random = random(seed);
        let values = (0..rows * columns).map(|_| random.random_range(-1.0..1.0)).collect();
        Self { values, columns }
    }

    pub fn view(&self) -> MatrixView<'_> {
        MatrixView::from_row_major(&self.values, self.columns).unwrap()
    }

    pub fn rows(&self) -> std::slice::Chunks<'_, f64> {
        self.values.chunks(self.columns)
    }

    pub fn map<T>(&self, of_row: impl FnMut(&[f64]) -> T) -> Vec<T> {
        self.rows().map(of_row).collect()
    }

    /// A table with each row replaced, perhaps by one of another length.
    pub fn with_rows(&self, of_row: impl FnMut(&[f64]) -> Vec<f64>) -> Self {
        let rows = self.map(of_row);
        Self { columns: rows[0].len(), values: rows.concat() }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let row = |&row: &usize| &self.values[row * self.columns..][..self.columns];
        Self { values: rows.iter().flat_map(row).copied().collect(), columns: self.columns }
    }
}

pub fn select<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

pub fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// Classes drawn from P(y ≤ k) = σ(thresholdₖ − score).
pub fn draw_classes(scores: &[f64], thresholds: &[f64], seed: u64) -> Vec<usize> {
    let mut random = random(seed);
    let class = |score: &f64| {
        let lot: f64 = random.random();
        thresholds.iter().filter(|&threshold| lot > logistic(threshold - score)).count()
    };
    scores.iter().map(class).collect()
}

/// Two classes that depend on the first two of eight columns.
pub fn binary_task(rows: usize, seed: u64) -> (Table, Vec<usize>) {
    let x = Table::uniform(rows, 8, seed);
    let labels = draw_classes(&x.map(|row| 2.0 * row[0] - row[1]), &[2.0], seed + 1);
    (x, labels)
}

pub fn fit_weighted(x: &Table, labels: &[usize], weights: Weights) -> Classifier {
    Monotone::default().fit_with(x.view(), Classes::new(labels), FitOptions::from(weights)).unwrap()
}

pub fn fit_classes(x: &Table, labels: &[usize]) -> Classifier {
    fit_weighted(x, labels, Weights::Equal)
}

pub fn log_loss(model: &Classifier, x: &Table, labels: &[usize]) -> f64 {
    let probabilities = model.probabilities(x.view()).unwrap();
    let losses = probabilities.rows().zip(labels).map(|(row, &label)| -row[label].ln());
    losses.sum::<f64>() / labels.len() as f64
}

/// The root of the mean squared difference.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    (a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / a.len() as f64).sqrt()
}

/// How far apart two classifiers' probabilities are on `x`.
pub fn disagreement(a: &Classifier, b: &Classifier, x: &Table) -> f64 {
    let [a, b] = [a, b].map(|model| model.probabilities(x.view()).unwrap().into_row_major());
    distance(&a, &b)
}
