//! How well predictions match the truth. Every metric takes optional weights, on any scale.

use rayon::prelude::*;

use crate::weights::largest_weight;
use crate::{Classes, Error, Probabilities, Result};

/// The share of rows whose predicted class is the true one.
pub fn accuracy(truth: &[usize], predicted: &[usize], weights: Option<&[f64]>) -> Result<f64> {
    Error::check_length("predictions", truth.len(), predicted.len())?;
    Ok(Shares::new(weights, truth.len())?.mean(|row| f64::from(truth[row] == predicted[row])))
}

/// The area under the ROC curve: the chance that a positive row outscores a negative one, a tie
/// counting half.
pub fn auc(positive: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Result<f64> {
    Error::check_length("scores", positive.len(), scores.len())?;
    let shares = Shares::new(weights, scores.len())?;
    // Adding zero turns -0 into 0.
    let mut ranked: Vec<(f64, usize)> = scores.iter().map(|score| score + 0.0).zip(0..).collect();
    ranked.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let (mut positives, mut negatives, mut wins) = (0.0, 0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let weight_of = |class: bool| -> f64 {
            let rows = tied.iter().filter(|&&(_, row)| positive[row] == class);
            rows.map(|&(_, row)| shares.of(row)).sum()
        };
        let (tied_positives, tied_negatives) = (weight_of(true), weight_of(false));
        wins += tied_positives * (negatives + tied_negatives / 2.0);
        positives += tied_positives;
        negatives += tied_negatives;
    }
    let pairs = positives * negatives;
    if pairs > 0.0 { Ok(wins / pairs) } else { Err(Error::SingleClass) }
}

/// The mean of −ln P(true class). As in scikit-learn, a probability counts as at least machine
/// epsilon, so that the loss is finite.
pub fn log_loss(
    truth: &[usize],
    predicted: &Probabilities,
    weights: Option<&[f64]>,
) -> Result<f64> {
    Error::check_length("rows of probabilities", truth.len(), predicted.rows().len())?;
    Classes::with_count(truth, predicted.classes())?;
    let shares = Shares::new(weights, truth.len())?;
    Ok(shares.mean(|row| -predicted[row][truth[row]].max(f64::EPSILON).ln()))
}

/// The mean size of the errors.
pub fn mean_absolute_error(
    truth: &[f64],
    predicted: &[f64],
    weights: Option<&[f64]>,
) -> Result<f64> {
    Error::check_length("predictions", truth.len(), predicted.len())?;
    Ok(Shares::new(weights, truth.len())?.mean(|row| (predicted[row] - truth[row]).abs()))
}

/// The root of the mean squared error.
pub fn root_mean_squared_error(
    truth: &[f64],
    predicted: &[f64],
    weights: Option<&[f64]>,
) -> Result<f64> {
    Error::check_length("predictions", truth.len(), predicted.len())?;
    Ok(Shares::new(weights, truth.len())?.root_mean_square(|row| predicted[row] - truth[row]))
}

/// J = √(Σ(ŷ − y)² / Σ(y − ȳ)²): 0 is perfect, and 1 is no better than the mean. R² is 1 − J².
/// It is not finite if the truth is constant.
pub fn relative_error(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<f64> {
    let error = root_mean_squared_error(truth, predicted, weights)?;
    let shares = Shares::new(weights, truth.len())?;
    // Measured from one of the values, a constant truth has a spread of exactly zero.
    let origin = shares.rows().next().map_or(0.0, |row| truth[row]);
    let mean = shares.mean(|row| truth[row] - origin);
    Ok(error / shares.root_mean_square(|row| truth[row] - origin - mean))
}

/// Checked weights, scaled so that the largest is 1.
struct Shares<'a> {
    weights: Option<&'a [f64]>,
    largest: f64,
    rows: usize,
}

impl<'a> Shares<'a> {
    fn new(weights: Option<&'a [f64]>, rows: usize) -> Result<Self> {
        if rows == 0 {
            return Err(Error::NoRows);
        }
        let largest = weights.map_or(Ok(1.0), |weights| largest_weight(weights, rows))?;
        Ok(Self { weights, largest, rows })
    }

    fn of(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row] / self.largest)
    }

    /// The rows that carry weight.
    fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.rows).filter(|&row| self.of(row) > 0.0)
    }

    fn mean(&self, value: impl Fn(usize) -> f64) -> f64 {
        let total: f64 = self.rows().map(|row| self.of(row)).sum();
        self.rows().map(|row| self.of(row) * value(row)).sum::<f64>() / total
    }

    fn root_mean_square(&self, value: impl Fn(usize) -> f64) -> f64 {
        // Dividing by the largest first keeps the squares in range.
        let scale = self.rows().map(|row| value(row).abs()).fold(f64::MIN_POSITIVE, f64::max);
        scale * self.mean(|row| (value(row) / scale).powi(2)).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn assert_near(found: Result<f64>, expected: f64) {
        assert!((found.clone().unwrap() / expected - 1.0).abs() < 1e-12, "{found:?} ≠ {expected}");
    }

    #[test]
    fn class_metrics_match_hand_calculations() {
        let (truth, weights) = ([0, 1, 1], Some(&[1.0, 3.0, 0.0][..]));
        assert_near(accuracy(&truth, &[1, 1, 0], None), 1.0 / 3.0);
        assert_near(accuracy(&truth, &[1, 1, 0], weights), 0.75);
        let predicted = Probabilities::from_row_major(vec![0.5, 0.5, 0.75, 0.25, 1.0, 0.0], 2);
        assert_near(log_loss(&truth, &predicted.clone().unwrap(), weights), 1.75 * 2_f64.ln());
        assert_near(log_loss(&truth, &predicted.unwrap(), None), 55.0 / 3.0 * 2_f64.ln());
    }

    #[test]
    fn numeric_metrics_match_hand_calculations_at_any_scale() {
        for scale in [1e-200, 1.0, 1e200] {
            let truth = [0.0, 4.0 * scale, f64::NAN];
            let predicted = [scale, scale, 0.0];
            let weights = Some(&[3.0 * scale, scale, 0.0][..]);
            assert_near(mean_absolute_error(&truth, &predicted, weights), 1.5 * scale);
            assert_near(root_mean_squared_error(&truth, &predicted, weights), 3_f64.sqrt() * scale);
            assert_near(relative_error(&truth, &predicted, weights), 1.0);
        }
        assert_eq!(relative_error(&[0.1; 3], &[0.2; 3], None), Ok(f64::INFINITY));
    }

    #[test]
    fn unusable_inputs_are_errors() {
        assert_eq!(accuracy(&[], &[], None), Err(Error::NoRows));
        assert_eq!(auc(&[true, false], &[1.0, 2.0], Some(&[1.0, 0.0])), Err(Error::SingleClass));
        assert!(matches!(mean_absolute_error(&[1.0], &[], None), Err(Error::Length { .. })));
        let predicted = Probabilities::from_row_major(vec![0.5, 0.5], 2).unwrap();
        assert!(matches!(log_loss(&[2], &predicted, None), Err(Error::Label { .. })));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn auc_counts_every_pair(
            mut rows in prop::collection::vec((any::<bool>(), -3..3, 0.1..2.0), 0..30),
        ) {
            rows.extend([(true, 0, 1.0), (false, 0, 1.0)]);
            let (mut wins, mut pairs) = (0.0, 0.0);
            for above in rows.iter().filter(|row| row.0) {
                for below in rows.iter().filter(|row| !row.0) {
                    pairs += above.2 * below.2;
                    wins += above.2 * below.2 * f64::from(1 + above.1.cmp(&below.1) as i8) / 2.0;
                }
            }
            let (positive, scores, weights): (Vec<_>, Vec<_>, Vec<_>) =
                rows.iter().map(|row| (row.0, f64::from(row.1), row.2)).collect();
            assert_near(auc(&positive, &scores, Some(&weights)), wins / pairs);
        }
    }
}
