//! Sample weights, and the evidence they stand for.

use crate::{Error, Result};

/// Above 2⁵³ a total of counts is no longer exact, so it is no count of real rows.
const MAX_TOTAL_COUNT: usize = 1 << (if usize::BITS < 64 { 31 } else { 53 });

/// How much each row counts. A weight of zero is the same as leaving the row out.
#[derive(Clone, Copy, Debug, Default)]
pub enum Weights<'a> {
    /// Every row counts alike.
    #[default]
    Equal,
    /// Importance, on any scale. Uneven weights add no evidence, so they cannot cause overfitting.
    Relative(&'a [f64]),
    /// How often each row was really observed. Repeated rows are then taken at face value too,
    /// so a count of 3 equals three rows with a count of 1.
    Counts(&'a [f64]),
}

/// The rows that carry weight.
#[derive(Clone, Debug, PartialEq)]
pub struct WeightedRows {
    /// Their positions in the input, rising.
    pub rows: Vec<usize>,
    /// Their weights, which sum to the effective number of rows: (Σw)²/Σw², or Σw for counts.
    pub weights: Vec<f64>,
}

impl Weights<'_> {
    /// Checks the weights of `rows` rows, drops the zeros and rescales the rest.
    pub fn resolve(&self, rows: usize) -> Result<WeightedRows> {
        if rows == 0 {
            return Err(Error::NoRows);
        }
        let (Self::Relative(given) | Self::Counts(given)) = *self else {
            return Ok(WeightedRows { rows: (0..rows).collect(), weights: vec![1.0; rows] });
        };
        let largest = largest_weight(given, rows)?;
        let (rows, mut weights): (Vec<usize>, Vec<f64>) =
            given.iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0).unzip();
        if let Self::Counts(_) = self {
            let total: f64 = weights.iter().sum();
            Error::check_limit("counted rows", MAX_TOTAL_COUNT, total as usize)?;
        } else {
            // Dividing by the largest first keeps the squares in range.
            weights.iter_mut().for_each(|weight| *weight /= largest);
            let squares: f64 = weights.iter().map(|weight| weight * weight).sum();
            let scale = weights.iter().sum::<f64>() / squares;
            weights.iter_mut().for_each(|weight| *weight *= scale);
        }
        Ok(WeightedRows { rows, weights })
    }
}

/// Checks that there is one usable weight per row, and returns the largest.
pub(crate) fn largest_weight(weights: &[f64], rows: usize) -> Result<f64> {
    Error::check_length("weights", rows, weights.len())?;
    if let Some(row) = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
        return Err(Error::Weight { row, value: weights[row] });
    }
    let largest = weights.iter().copied().fold(0.0, f64::max);
    if largest > 0.0 { Ok(largest) } else { Err(Error::ZeroWeights) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_weights_sum_to_the_effective_rows_on_any_scale() {
        for scale in [1e-300, 1.0, 1e300] {
            let resolved = Weights::Relative(&[scale, 0.0, 3.0 * scale]).resolve(3).unwrap();
            assert_eq!(resolved.rows, [0, 2]);
            assert!((resolved.weights[0] - 0.4).abs() < 1e-15);
            assert!((resolved.weights[1] - 1.2).abs() < 1e-15);
        }
    }

    #[test]
    fn counts_keep_their_size() {
        assert_eq!(Weights::Counts(&[2.0, 5.0]).resolve(2).unwrap().weights, [2.0, 5.0]);
    }

    #[test]
    fn unusable_weights_are_errors() {
        let error = |weights: &[f64]| Weights::Relative(weights).resolve(2).unwrap_err();
        assert_eq!(error(&[1.0, -1.0]), Error::Weight { row: 1, value: -1.0 });
        assert!(matches!(error(&[f64::NAN, 1.0]), Error::Weight { row: 0, .. }));
        assert_eq!(error(&[0.0, 0.0]), Error::ZeroWeights);
        assert!(matches!(error(&[1.0]), Error::Length { expected: 2, found: 1, .. }));
        assert!(matches!(Weights::Counts(&[1e300]).resolve(1), Err(Error::Limit { .. })));
    }
}
